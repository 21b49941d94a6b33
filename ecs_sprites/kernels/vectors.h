/* Vectors of pixels. A pixel is premultiplied RGBA in one word.
 *
 * The vectors are the compiler's own, and so suit any processor. Where AVX2 has a shorter way, it gives the
 * same bits.
 */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#ifdef __AVX2__
#include <immintrin.h>
#define LANES 8
#else
#define LANES 4
#endif
#define INLINE static inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define OUT_OF_LINE static __attribute__((noinline, unused))

typedef uint32_t Words __attribute__((vector_size(LANES * 4)));
typedef int32_t Ints __attribute__((vector_size(LANES * 4)));
typedef uint16_t Halves __attribute__((vector_size(LANES * 4)));
typedef uint8_t Bytes __attribute__((vector_size(LANES * 4)));
typedef float Floats __attribute__((vector_size(LANES * 4)));

INLINE int least(int a, int b) { return a < b ? a : b; }
INLINE int greatest(int a, int b) { return a > b ? a : b; }
INLINE int in_vectors(int count) { return (count + LANES - 1) & -LANES; }

INLINE Words load(const void *from) {
    Words words;
    memcpy(&words, from, sizeof words);
    return words;
}
INLINE void store(void *to, Words words) { memcpy(to, &words, sizeof words); }
INLINE Words choose(Ints mask, Words yes, Words no) { return (yes & (Words)mask) | (no & ~(Words)mask); }
INLINE Floats either(Ints mask, Floats yes, Floats no) { return (Floats)choose(mask, (Words)yes, (Words)no); }
INLINE Floats all(float value) { return value - (Floats){0}; }
INLINE Floats floats(Words whole) { return __builtin_convertvector((Ints)whole, Floats); }
INLINE Words truncated(Floats real) { return (Words)__builtin_convertvector(real, Ints); }
INLINE Words lane_numbers(void) { return load((const uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}); }
INLINE Words first_lanes(int count) { return (Words)((Ints)lane_numbers() < count); }

/* `any` is whether a bit is set, `top_bits` has that of each word, and `used_bytes` a bit for each byte but
 * 0. `by_top_bit` takes the words of `colors` that have it. `bits_from` sets the bits from each place up.
 * `at_least` and `at_most` give `limit` for NaN. `over_255` rounds.
 * `clearness` is 255 less the alpha, in both halves of a word. `_some` take from 1 to LANES - 1.
 * `between` goes from `a` to `b`, rounded, by the 256ths that `weight_of` was given.
 * `packed` makes pixels of three channels, each cut to a whole number from 0 to 255, and 0 for NaN. */
#ifdef __AVX2__
#define M(words) ((__m256i)(words))
INLINE int any(Words words) { return !_mm256_testz_si256(M(words), M(words)); }
INLINE uint32_t top_bits(Words words) { return _mm256_movemask_ps((__m256)words); }
INLINE uint32_t used_bytes(Words words) { return ~_mm256_movemask_epi8(M((Bytes)words == 0)); }
INLINE Words by_top_bit(Words colors, Words other) {
    return (Words)_mm256_blendv_ps((__m256)other, (__m256)colors, (__m256)colors);
}
INLINE Words smaller(Words a, Words b) { return (Words)_mm256_min_epi32(M(a), M(b)); }
INLINE Words greater(Words a, Words b) { return (Words)_mm256_max_epi32(M(a), M(b)); }
INLINE Words bits_from(Words place) {
    return (Words)_mm256_sllv_epi32(M(~(Words){0}), M(greater(place, (Words){0})));
}
INLINE Floats at_least(Floats value, Floats limit) { return _mm256_max_ps(value, limit); }
INLINE Floats at_most(Floats value, Floats limit) { return _mm256_min_ps(value, limit); }
INLINE Floats floored(Floats values) { return _mm256_floor_ps(values); }
INLINE Floats root(Floats squares) { return _mm256_sqrt_ps(squares); }
INLINE Words add_saturated(Words a, Words b) { return (Words)_mm256_adds_epu8(M(a), M(b)); }
INLINE Halves over_255(Halves product) {
    return (Halves)_mm256_mulhi_epu16(M(product + 128), _mm256_set1_epi16(257));
}
INLINE Words clearness(Words colors) {
    return (Words)_mm256_shuffle_epi8(M(~colors), M(lane_numbers() % 4 * 0x40004 + 0x80038003));
}
INLINE Words load_some(const uint32_t *from, int count) {
    return (Words)_mm256_maskload_epi32((const int *)from, M(first_lanes(count)));
}
INLINE void store_some(uint32_t *to, Words words, int count) {
    _mm256_maskstore_epi32((int *)to, M(first_lanes(count)), M(words));
}
INLINE Halves weight_of(Words share) { return -((Halves)(share | share << 16) << 7); }
INLINE Halves between(Halves a, Halves b, Halves weight) {
    return a + (Halves)_mm256_mulhrs_epi16(M(a - b), M(weight));
}
INLINE Words byte_of(Words words, int byte) {
    return (Words)_mm256_shuffle_epi8(M(words), M(lane_numbers() % 4 * 4 + (0x80808000 + byte)));
}
INLINE Words packed(const Floats *levels, Words alpha) {
#define LEVEL(n) _mm256_cvttps_epi32(_mm256_min_ps(all(255), levels[n]))
    const __m256i planes =
        _mm256_packus_epi16(_mm256_packs_epi32(LEVEL(0), LEVEL(1)), _mm256_packs_epi32(LEVEL(2), M(alpha)));
    return (Words)_mm256_shuffle_epi8(planes, M(lane_numbers() % 4 * 0x01010101 + 0x0C080400));
}
#undef LEVEL
#undef M
#else
INLINE int any(Words words) { return (words[0] | words[1] | words[2] | words[3]) != 0; }
INLINE uint32_t top_bits(Words words) {
    words = (Words)((Ints)words >> 31) & (Words){1, 2, 4, 8};
    return words[0] | words[1] | words[2] | words[3];
}
INLINE uint32_t used_bytes(Words words) {
    typedef uint64_t Longs __attribute__((vector_size(16)));
    const Longs flags = (Longs)((Bytes)words != 0) & 0x8040201008040201;
    return flags[0] * 0x0101010101010101 >> 56 | flags[1] * 0x0101010101010101 >> 56 << 8;
}
INLINE Words by_top_bit(Words colors, Words other) { return choose((Ints)colors >> 31, colors, other); }
INLINE Words smaller(Words a, Words b) { return choose((Ints)a < (Ints)b, a, b); }
INLINE Words greater(Words a, Words b) { return choose((Ints)a > (Ints)b, a, b); }
INLINE Words bits_from(Words place) {
    return ~(Words){0} << (greater(place, (Words){0}) & 31) & (Words)((Ints)place < 32);
}
INLINE Floats at_least(Floats value, Floats limit) { return either(value > limit, value, limit); }
INLINE Floats at_most(Floats value, Floats limit) { return either(value < limit, value, limit); }
INLINE Floats floored(Floats values) {
    const Ints has_fraction = (Floats)((Words)values & 0x7FFFFFFF) < 0x1p23f;
    const Words cut = truncated(either(has_fraction, values, all(0)));
    return either(has_fraction, floats(cut + (Words)(floats(cut) > values)), values);
}
INLINE Floats root(Floats squares) {
    for (int lane = 0; lane < LANES; lane++) squares[lane] = __builtin_sqrtf(squares[lane]);
    return squares;
}
INLINE Words add_saturated(Words a, Words b) {
    Bytes sum = (Bytes)a + (Bytes)b;
    return (Words)(sum | (Bytes)(sum < (Bytes)a));
}
INLINE Halves over_255(Halves product) {
    product += 128;
    return (product + (product >> 8)) >> 8;
}
INLINE Words clearness(Words colors) { return ~colors >> 24 | ~colors >> 24 << 16; }
INLINE Words load_some(const uint32_t *from, int count) {
    return (Words){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}
INLINE void store_some(uint32_t *to, Words words, int count) {
    to[0] = words[0];
    if (count > 1) to[1] = words[1];
    if (count > 2) to[2] = words[2];
}
INLINE Halves weight_of(Words share) { return (Halves)(share | share << 16); }
INLINE Halves between(Halves a, Halves b, Halves weight) { return ((a << 8) + (b - a) * weight + 128) >> 8; }
INLINE Words byte_of(Words words, int byte) { return words >> 8 * byte & 255; }
INLINE Words packed(const Floats *levels, Words alpha) {
#define LEVEL(n) truncated(at_most(at_least(levels[n], all(0)), all(255))) << 8 * n
    return LEVEL(0) | LEVEL(1) | LEVEL(2) | alpha << 24;
}
#undef LEVEL
#endif

/* A bit for each pixel of full alpha. */
INLINE uint32_t solid_bits(Words colors) { return top_bits((Words)((Bytes)colors == 255)); }

/* All ones in the lanes whose bits are set. */
INLINE Words lanes_of(uint32_t bits) {
    const Words own = load((const uint32_t[]){1, 2, 4, 8, 16, 32, 64, 128});
    return (Words)((own & bits) == own);
}

/* The bit at `place` of each of 64 words. */
INLINE uint64_t bits_at(const uint32_t *words, int place) {
    uint64_t bits = 0;
    for (int at = 0; at < 64; at += LANES) bits |= (uint64_t)top_bits(load(words + at) << (31 - place)) << at;
    return bits;
}
