"""What the processor can do."""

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


def has_avx2():
    """Whether it runs AVX2 and the bit instructions that came with it."""
    return cpu_has_avx2()
