/* The move loop in plain C, over tables of columns. REAL is the type that it computes in. */
#include <stdint.h>

typedef struct {
    int64_t count;
    float *x, *y, *speed_x, *speed_y;
} Table;

static inline void move(int64_t count, float *restrict x, float *restrict y,
                        const float *restrict speed_x, const float *restrict speed_y,
                        REAL delta) {
    for (int64_t row = 0; row < count; row++) {
        x[row] += speed_x[row] * delta;
        y[row] += speed_y[row] * delta;
    }
}

/* Frames are looped over here, so that the cost of a call from Python is spread over them. */
void run_frames(const Table *tables, int64_t table_count, int64_t frames, double delta) {
    for (int64_t frame = 0; frame < frames; frame++) {
        for (const Table *table = tables; table < tables + table_count; table++)
            move(table->count, table->x, table->y, table->speed_x, table->speed_y, delta);
        /* A game uses each frame's result, so the compiler may not merge frames. */
        __asm__ volatile("" ::: "memory");
    }
}
