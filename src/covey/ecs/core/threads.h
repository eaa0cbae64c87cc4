/* What threads need beyond CPython's locks, for GCC, Clang and MSVC. Atomics are sequentially
   consistent. */
#ifndef COVEY_THREADS_H
#define COVEY_THREADS_H

#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>

static __inline int64_t covey_add(int64_t *place, int64_t amount) {
    return _InterlockedExchangeAdd64((volatile __int64 *)place, amount) + amount;
}
static __inline int64_t covey_exchange(int64_t *place, int64_t value) {
    return _InterlockedExchange64((volatile __int64 *)place, value);
}
static __inline int64_t covey_load(int64_t *place) {
    return _InterlockedCompareExchange64((volatile __int64 *)place, 0, 0);
}
#else
static inline int64_t covey_add(int64_t *place, int64_t amount) {
    return __atomic_add_fetch(place, amount, __ATOMIC_SEQ_CST);
}
static inline int64_t covey_exchange(int64_t *place, int64_t value) {
    return __atomic_exchange_n(place, value, __ATOMIC_SEQ_CST);
}
static inline int64_t covey_load(int64_t *place) {
    return __atomic_load_n(place, __ATOMIC_SEQ_CST);
}
#endif

/* covey_yield lets another thread run. covey_now is a monotonic clock, in nanoseconds. */
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>
#define covey_yield() ((void)SwitchToThread())

static __inline int64_t covey_now(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart / rate.QuadPart * 1000000000
        + count.QuadPart % rate.QuadPart * 1000000000 / rate.QuadPart;
}
#else
#include <sched.h>
#include <time.h>
#define covey_yield() ((void)sched_yield())

static inline int64_t covey_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
#endif

/* The Runner whose Python function this thread is in, and the thread's number in its pool. */
#ifdef _MSC_VER
#define COVEY_THREAD_LOCAL static __declspec(thread)
#else
#define COVEY_THREAD_LOCAL static __thread __attribute__((unused))
#endif
COVEY_THREAD_LOCAL void *covey_running;
COVEY_THREAD_LOCAL int covey_thread_number;
#define covey_set_running(runner) ((void)(covey_running = (runner)))
#define covey_set_thread_number(thread) ((void)(covey_thread_number = (thread)))

#endif
