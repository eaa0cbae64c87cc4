/* The four systems of in_a_row.py, as four loops over columns. */
#include <stdint.h>

#define LOOP __attribute__((noinline)) static void

LOOP fall(int64_t count, float *restrict speed_y, float delta) {
    for (int64_t row = 0; row < count; row++) speed_y[row] -= 9.8f * delta;
}

LOOP drag(int64_t count, float *restrict speed_x, float *restrict speed_y, float delta) {
    for (int64_t row = 0; row < count; row++) {
        speed_x[row] *= 1 - 0.5f * delta;
        speed_y[row] *= 1 - 0.5f * delta;
    }
}

LOOP move(int64_t count, float *restrict x, float *restrict y, const float *restrict speed_x,
          const float *restrict speed_y, float delta) {
    for (int64_t row = 0; row < count; row++) {
        x[row] += speed_x[row] * delta;
        y[row] += speed_y[row] * delta;
    }
}

static inline float within(float value) {
    value = value < -50 ? -50 : value;
    return value > 50 ? 50 : value;
}

LOOP confine(int64_t count, float *restrict x, float *restrict y) {
    for (int64_t row = 0; row < count; row++) {
        x[row] = within(x[row]);
        y[row] = within(y[row]);
    }
}

typedef struct {
    int64_t count;
    float *x, *y, *speed_x, *speed_y;
} Table;

void run_frames(const Table *tables, int64_t table_count, int64_t frames, double delta) {
    for (int64_t frame = 0; frame < frames; frame++) {
        for (const Table *each = tables; each < tables + table_count; each++) {
            fall(each->count, each->speed_y, delta);
            drag(each->count, each->speed_x, each->speed_y, delta);
            move(each->count, each->x, each->y, each->speed_x, each->speed_y, delta);
            confine(each->count, each->x, each->y);
        }
    }
}
