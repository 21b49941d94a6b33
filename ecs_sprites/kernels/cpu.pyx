"""What the processor can do, and sharing a loop among its cores."""

import os

from libc.stdlib cimport getenv

cdef extern from "threads.h":
    enum:
        MOST_THREADS
    void run_parts(Work work, void *job, int count, int step, int threads)
    void end_workers()
    void forget_workers()

cdef extern from *:
    """
    #ifdef __x86_64__
    #include <cpuid.h>
    static int cpu_has_avx2(void) {
        const unsigned avx = bit_OSXSAVE | bit_AVX | bit_POPCNT, avx2 = bit_AVX2 | bit_BMI | bit_BMI2;
        unsigned a, b, c, d;
        if (!__get_cpuid(1, &a, &b, &c, &d) || (c & avx) != avx) return 0;
        __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        if ((a & 6) != 6) return 0;  /* the system must save the wide registers */
        return __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & avx2) == avx2;
    }
    #else
    static int cpu_has_avx2(void) { return 0; }
    #endif
    """
    bint cpu_has_avx2()

THREAD_WORK = 60_000
"""The nanoseconds of work that pay for waking a thread."""
cdef int cores = 0


def has_avx2():
    """Whether it runs AVX2 and the bit instructions that came with it."""
    return cpu_has_avx2()


cdef int threads_for(double nanoseconds) except -1:
    """How many threads so much work repays. ECS_SPRITES_THREADS is the most, or else the cores up to 8."""
    global cores
    cdef double wanted = nanoseconds / THREAD_WORK
    if not wanted >= 2:
        return 1
    cdef const char *setting = getenv("ECS_SPRITES_THREADS")
    if setting and (text := setting.decode("utf-8", "replace").strip()):
        if not text.isdecimal() or int(text) < 1:
            raise ValueError(f"ECS_SPRITES_THREADS must be a whole number from 1 up, not {text!r}.")
        return <int>min(wanted, <double>min(int(text), <int>MOST_THREADS))
    if not cores:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return <int>min(wanted, cores, 8)  # beyond about 8, the kernels wait for memory


cdef void run_in_parts(Work work, void *job, int count, int step, int threads) noexcept:
    """Call `work`, without the GIL, on ranges of `step` items that cover `range(count)` once."""
    run_parts(work, job, count, step, min(threads, (count - 1) // step + 1))


def _before_fork():
    end_workers()


def _in_child():
    global cores
    cores = 0
    forget_workers()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_child=_in_child)
