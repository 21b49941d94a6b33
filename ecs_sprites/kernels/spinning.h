/* What threads that share a job tell each other, and waiting for that without going to sleep. */
#pragma once
#if !defined(_WIN32) && !defined(__wasm__)
#include <sched.h>
#define give_way() sched_yield()
#else
#define give_way() (void)0
#endif

enum { SPINS = 4000 }; /* about as long as it takes to sleep and wake again */

#define read_shared(number) __atomic_load_n(number, __ATOMIC_ACQUIRE)
#define take_next(counter) __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED)
#define publish(number, value) __atomic_store_n(number, value, __ATOMIC_RELEASE)

/* After so many turns, the other thread may itself be waiting for this core. */
static inline void spin(unsigned turns) {
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
    if (turns > SPINS) give_way();
}
