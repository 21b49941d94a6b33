/* Reading texels. Nothing outside a cell is read, whatever the place. */
#pragma once
#include "vectors.h"

/* A frame's texels, with their border. It has at least two each way. */
typedef struct {
    const uint32_t *texels;
    int width, height;
} Cell;

INLINE Words gather(const uint32_t *texels, const uint32_t *at) {
#ifdef __AVX2__
#define ONE(n) _mm256_broadcast_ss((const float *)texels + at[n])
#define TWO(n) _mm256_blend_ps(ONE(n), ONE(n + 1), 2 << n)
    return (Words)_mm256_blend_ps(
        _mm256_blend_ps(TWO(0), TWO(2), 12), _mm256_blend_ps(TWO(4), TWO(6), 192), 240
    );
#undef ONE
#undef TWO
#else
    return (Words){texels[at[0]], texels[at[1]], texels[at[2]], texels[at[3]]};
#endif
}

/* Each texel, and the one to its right. */
typedef struct {
    Words left, right;
} Pairs;

INLINE Pairs gather_pairs(const uint32_t *texels, const uint32_t *at) {
#ifdef __AVX2__
#define ONE(n) _mm256_castpd_ps(_mm256_broadcast_sd((const double *)(texels + at[n])))
#define FOUR(n) \
    _mm256_blend_ps( \
        _mm256_blend_ps(ONE(n), ONE(n + 1), 12), _mm256_blend_ps(ONE(n + 4), ONE(n + 5), 192), 240 \
    )
    const __m256 a = FOUR(0), b = FOUR(2);
    return (Pairs){(Words)_mm256_shuffle_ps(a, b, 0x88), (Words)_mm256_shuffle_ps(a, b, 0xDD)};
#undef ONE
#undef FOUR
#else
    return (Pairs){gather(texels, at), gather(texels + 1, at)};
#endif
}

/* Which of a line's words a vector takes. Unless the art is shrunk, they lie within one vector from `first`.
 */
typedef struct {
    Words places;
    int first, is_near;
} Picks;

INLINE Picks picks_of(Words columns, int length) {
#ifdef __AVX2__
    const int first = least(least(columns[0], columns[LANES - 1]), length - LANES);
    const Words places = columns - (uint32_t)first;
    if (first >= 0 && !any(places / LANES)) return (Picks){places, first, 1};
#endif
    return (Picks){columns, 0, 0};
}

INLINE Words picked(const Picks *picks) { return picks->places + (uint32_t)picks->first; }

INLINE Words pick(const uint32_t *line, const Picks *picks) {
#ifdef __AVX2__
    if (__builtin_expect(picks->is_near, 1)) {
        return (Words)_mm256_permutevar8x32_epi32((__m256i)load(line + picks->first), (__m256i)picks->places);
    }
#endif
    return gather(line, (const uint32_t *)&picks->places);
}

INLINE Pairs pick_pairs(const uint32_t *line, const Picks *picks) {
    if (LANES > 4 && picks->is_near) return (Pairs){pick(line, picks), pick(line + 1, picks)};
    return gather_pairs(line, (const uint32_t *)&picks->places);
}

/* To between the centres of the first and last texel. NaN goes to the first. */
INLINE Floats inside(Floats at, int side) {
    return at_most(at_least(at, all(0.5f)), all((float)side - 0.5f));
}
INLINE Words nearest(Floats at, int side) { return truncated(inside(at, side)); }

/* The first of the two texels that a place lies between, and the weight of the second. */
INLINE Words lower(Floats at, int side, Halves *weight) {
    at = inside(at, side) - 0.5f;
    const Words first = truncated(at_most(at, all((float)(side - 2))));
    *weight = weight_of(truncated((at - floats(first)) * 256 + 0.5f));
    return first;
}

INLINE Words bilinear(Pairs upper, Pairs under, Halves across, Halves down) {
    const Halves a = (Halves)upper.left, b = (Halves)upper.right, c = (Halves)under.left;
    const Halves d = (Halves)under.right;
    const Halves even = between(between(a & 255, b & 255, across), between(c & 255, d & 255, across), down);
    const Halves odd = between(between(a >> 8, b >> 8, across), between(c >> 8, d >> 8, across), down);
    return (Words)(even | odd << 8);
}

/* Where a vector of samples reads. The weights are for filtering. */
typedef struct {
    Words places;
    Halves across, down;
} Taps;

INLINE void find_taps(Taps *taps, Cell cell, Floats u, Floats v, int linear) {
    if (linear)
        taps->places = lower(v, cell.height, &taps->down) * cell.width + lower(u, cell.width, &taps->across);
    else taps->places = nearest(v, cell.height) * cell.width + nearest(u, cell.width);
}

INLINE Words read_taps(const Taps *taps, Cell cell, int linear) {
    const uint32_t *at = (const uint32_t *)&taps->places;
    if (!linear) return gather(cell.texels, at);
    return bilinear(
        gather_pairs(cell.texels, at), gather_pairs(cell.texels + cell.width, at), taps->across, taps->down
    );
}

/* This keeps a value in memory. Loading its lanes from there is quicker than taking a vector apart. */
#define SPILL(name) __asm__("" : "+m"(name))

INLINE Words sample(Cell cell, Floats u, Floats v, int linear) {
    Taps taps;
    find_taps(&taps, cell, u, v, linear);
    SPILL(taps.places);
    return read_taps(&taps, cell, linear);
}
