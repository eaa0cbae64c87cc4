/* The loops of command_runs.py over one column. In C, so that each size of leaf gets its own. */

#include <stdint.h>
#include <string.h>

#define COVEY_RUN_LENGTH 256

typedef struct {
    char *start;     /* commands of one kind and bundle, and so of one size */
    int64_t stride;
    int32_t length;
    int32_t count;   /* those that have an effect; for each of them: */
    int64_t entities[COVEY_RUN_LENGTH];
    int32_t commands[COVEY_RUN_LENGTH]; /* its distance from `start` */
    int32_t holes[COVEY_RUN_LENGTH];    /* the row that it leaves */
    int32_t lasts[COVEY_RUN_LENGTH];    /* the row that fills that one */
    int32_t targets[COVEY_RUN_LENGTH];  /* the row that it gets */
} CoveyRun;

#define COVEY_FOR_SIZE(size, LOOP) \
    switch (size) {                \
    case 1: LOOP(uint8_t) break;   \
    case 2: LOOP(uint16_t) break;  \
    case 4: LOOP(uint32_t) break;  \
    default: LOOP(uint64_t)        \
    }

static inline void covey_move_leaves(const CoveyRun *run, char *own, char *heir, int size) {
    const int32_t count = run->count;
#define COVEY_MOVE(Leaf)                                                             \
    for (int32_t at = 0; at < count; at++) {                                         \
        if (heir) ((Leaf *)heir)[run->targets[at]] = ((Leaf *)own)[run->holes[at]];  \
        ((Leaf *)own)[run->holes[at]] = ((Leaf *)own)[run->lasts[at]];               \
    }
    COVEY_FOR_SIZE(size, COVEY_MOVE)
}

/* `first` is the leaf in the run's first command; or, unless `varies`, the one value for all. */
static inline void covey_gather_leaves(
    const CoveyRun *run, const int32_t *rows, char *column, const char *first, int varies, int size
) {
    const int32_t count = run->count, mask = varies ? -1 : 0;
#define COVEY_GATHER(Leaf)                                                             \
    for (int32_t at = 0; at < count; at++)                                             \
        memcpy((Leaf *)column + rows[at], first + (run->commands[at] & mask), sizeof(Leaf));
    COVEY_FOR_SIZE(size, COVEY_GATHER)
}
