/* Atomic integers for GCC, Clang and MSVC. Every operation is sequentially consistent. */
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

/* Let another thread run, for use while spinning. */
#ifdef _WIN32
__declspec(dllimport) int __stdcall SwitchToThread(void);
#define covey_yield() ((void)SwitchToThread())
#else
#include <sched.h>
#define covey_yield() ((void)sched_yield())
#endif

#endif
