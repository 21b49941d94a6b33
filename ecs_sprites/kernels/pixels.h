/* The rasteriser's work on pixels, several at a time: shaders/sprite.fragment.glsl, and the blend after it.
 *
 * A pixel is premultiplied RGBA in one word. The vectors are the compiler's own, and so suit any processor.
 * Where AVX2 has a shorter way, it gives the same bits.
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

typedef uint32_t Words __attribute__((vector_size(LANES * 4)));
typedef int32_t Ints __attribute__((vector_size(LANES * 4)));
typedef uint16_t Halves __attribute__((vector_size(LANES * 4)));
typedef uint8_t Bytes __attribute__((vector_size(LANES * 4)));
typedef float Floats __attribute__((vector_size(LANES * 4)));

enum { ALPHA, ADDITIVE, OPAQUE, CUTOUT, MULTIPLY, SCREEN };

/* How one sprite is laid on the picture. With `min_alpha`, its `row` is written in place of its colours. */
typedef struct {
    uint32_t tint, flash;
    int blend, cutoff, min_alpha, row;
} Paint;

/* A frame's texels, with their border. */
typedef struct {
    const uint32_t *texels;
    int width, height;
} Cell;

INLINE Words load(const void *from) { Words words; memcpy(&words, from, sizeof words); return words; }
INLINE void store(void *to, Words words) { memcpy(to, &words, sizeof words); }
INLINE Words choose(Ints mask, Words yes, Words no) { return (yes & (Words)mask) | (no & ~(Words)mask); }
INLINE Floats floats(Words whole) { return __builtin_convertvector((Ints)whole, Floats); }
INLINE Words truncated(Floats real) { return (Words)__builtin_convertvector(real, Ints); }
INLINE Words lane_numbers(void) { return load((const uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7}); }

/* `over_255` rounds. `clearness` is 255 less the alpha, in both halves of a word.
 * `_some` take from 1 to LANES - 1. */
#ifdef __AVX2__
INLINE int any(Words words) { return !_mm256_testz_si256((__m256i)words, (__m256i)words); }
INLINE Words add_saturated(Words a, Words b) { return (Words)_mm256_adds_epu8((__m256i)a, (__m256i)b); }
INLINE Halves over_255(Halves product) {
    return (Halves)_mm256_mulhi_epu16((__m256i)(product + 128), _mm256_set1_epi16(257));
}
INLINE Words clearness(Words colors) {
    return (Words)_mm256_shuffle_epi8((__m256i)~colors, (__m256i)(lane_numbers() % 4 * 0x40004 + 0x80038003));
}
INLINE Words load_some(const uint32_t *from, int count) {
    return (Words)_mm256_maskload_epi32((const int *)from, (__m256i)((Ints)lane_numbers() < count));
}
INLINE void store_some(uint32_t *to, Words words, int count) {
    _mm256_maskstore_epi32((int *)to, (__m256i)((Ints)lane_numbers() < count), (__m256i)words);
}
#else
INLINE int any(Words words) { return (words[0] | words[1] | words[2] | words[3]) != 0; }
INLINE Words add_saturated(Words a, Words b) {
    Bytes sum = (Bytes)a + (Bytes)b;
    return (Words)(sum | (Bytes)(sum < (Bytes)a));
}
INLINE Halves over_255(Halves product) { product += 128; return (product + (product >> 8)) >> 8; }
INLINE Words clearness(Words colors) { return ~colors >> 24 | ~colors >> 24 << 16; }
INLINE Words load_some(const uint32_t *from, int count) {
    return (Words){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
}
INLINE void store_some(uint32_t *to, Words words, int count) {
    to[0] = words[0];
    if (count > 1) to[1] = words[1];
    if (count > 2) to[2] = words[2];
}
#endif

/* ---- Sampling ---- */

INLINE Words gather(const uint32_t *texels, Words index) {
    Words found = {0};
    for (int lane = 0; lane < LANES; lane++) found[lane] = texels[index[lane]];
    return found;
}

/* To between the centres of the first and last texel. NaN goes to the first. */
INLINE Floats inside(Floats at, int side) {
    const Floats low = (Floats){0} + 0.5f, high = (Floats){0} + ((float)side - 0.5f);
    at = (Floats)choose(at > low, (Words)at, (Words)low);
    return (Floats)choose(at < high, (Words)at, (Words)high);
}

/* `share` 256ths of the way from one colour to another. */
INLINE Words mix(Words first, Words second, Words share) {
    const Halves a = (Halves)first, b = (Halves)second;
    const Halves more = (Halves)(share | share << 16), less = 256 - more;
    const Halves even = (a & 255) * less + (b & 255) * more + 128;
    const Halves odd = (a >> 8) * less + (b >> 8) * more + 128;
    return (Words)(even >> 8 | (odd & 0xFF00));
}

INLINE Words sample(Cell cell, Floats u, Floats v, int linear) {
    u = inside(u, cell.width), v = inside(v, cell.height);
    if (!linear) return gather(cell.texels, truncated(v) * cell.width + truncated(u));
    u -= 0.5f, v -= 0.5f;
    const Words column = truncated(u), line = truncated(v), upper = line * cell.width + column;
    const Words across = truncated((u - floats(column)) * 256 + 0.5f);
    const Words down = truncated((v - floats(line)) * 256 + 0.5f);
    /* A neighbour with no weight may be outside the cell. */
    const Words next = (Words)(across != 0) & 1, lower = upper + ((Words)(down != 0) & cell.width);
    return mix(mix(gather(cell.texels, upper), gather(cell.texels, upper + next), across),
               mix(gather(cell.texels, lower), gather(cell.texels, lower + next), across), down);
}

/* These round `count` up to whole vectors. */
static void find_columns(uint32_t *out, int count, Cell cell, const float *u) {
    for (int at = 0; at < count; at += LANES)
        store(out + at, truncated(inside((Floats)load(u + at), cell.width)));
}

INLINE void pick_columns(uint32_t *out, int count, Cell cell, const uint32_t *columns, int line) {
    const uint32_t *texels = cell.texels + line * cell.width;
    for (int at = 0; at < count; at += LANES) {
#ifdef __AVX2__
        /* Unless the art is shrunk, all that a vector needs lies in one. */
        int first = columns[at] < columns[at + LANES - 1] ? columns[at] : columns[at + LANES - 1];
        first = first < cell.width - LANES ? first : cell.width - LANES;
        const Words places = load(columns + at) - (uint32_t)first;
        if (first >= 0 && !any(places / LANES)) {
            const __m256i near = (__m256i)load(texels + first);
            store(out + at, (Words)_mm256_permutevar8x32_epi32(near, (__m256i)places));
            continue;
        }
#endif
        store(out + at, gather(texels, load(columns + at)));
    }
}

static void filter_line(uint32_t *out, int count, Cell cell, const float *u, float v) {
    for (int at = 0; at < count; at += LANES)
        store(out + at, sample(cell, (Floats)load(u + at), (Floats){0} + v, 1));
}

static void sample_span(
    uint32_t *out, int first, int count, Cell cell, float u, float v, float du, float dv, int linear
) {
    for (int at = 0; at < count; at += LANES) {
        const Floats along = floats(lane_numbers() + (uint32_t)(first + at));
        store(out + at, sample(cell, u + along * du, v + along * dv, linear));
    }
}

/* ---- Shading and blending ---- */

/* Each channel times a factor in 255ths: one for red and blue, and one for green and alpha. */
INLINE Words scaled(Words colors, Words even, Words odd) {
    const Halves halves = (Halves)colors;
    return (Words)(over_255((halves & 255) * (Halves)even) | over_255((halves >> 8) * (Halves)odd) << 8);
}

INLINE float channel_of(uint32_t color, int channel) { return (float)(color >> 8 * channel & 255) / 255; }

/* Cut-out, tint and flash. Pictures are pinned to the byte, and so to this order and precision. */
INLINE Words shade(Words colors, Paint paint) {
    typedef double Doubles __attribute__((vector_size(LANES * 8)));
    const int cuts = paint.blend == OPAQUE || paint.blend == CUTOUT;
    const float opacity = channel_of(paint.tint, 3), flash = channel_of(paint.flash, 3);
    Floats alpha = floats(colors >> 24), gain = (Floats){0} + 1;
    if (cuts) {
        const Words solid = (Words)(alpha >= (float)(paint.blend == OPAQUE ? 0 : paint.cutoff));
        gain = (Floats)(solid & (Words)(255 / (Floats)choose(alpha > 1, (Words)alpha, (Words)gain)));
        alpha = floats(solid & 255);
    }
    Words shaded = truncated(alpha * opacity + 0.5f) << 24;
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        const float glare = channel_of(paint.flash, channel);
        const float tint = channel_of(paint.tint, channel) * opacity;
        Floats plane = floats(colors >> 8 * channel & 255) * gain * tint;
        if (paint.flash >> 24 && cuts) {
            const Doubles wide = __builtin_convertvector(plane, Doubles);
            const Doubles full = __builtin_convertvector(alpha, Doubles) * (double)opacity * (double)glare;
            plane = __builtin_convertvector(wide + (full - wide) * (double)flash, Floats);
        } else if (paint.flash >> 24) {
            plane += (glare * (alpha * opacity) - plane) * flash;
        }
        shaded |= (truncated(plane + 0.5f) & 255) << 8 * channel;
    }
    return shaded;
}

/* Rounded and saturated as GL does it. */
INLINE Words over(Words colors, Words under) {
    const Words rest = clearness(colors);
    return add_saturated(colors, scaled(under, rest, rest));
}

/* Whether a texel of full alpha leaves nothing of what was under it. */
INLINE int hides(Paint paint) {
    return paint.tint >> 24 == 255 && (paint.blend == ALPHA || paint.blend == CUTOUT);
}

/* Most sprites are PLAIN or TINTED, which are short ways to what ANY would give. */
enum { PLAIN, TINTED, ANY };

INLINE Words painted(Words colors, Words under, Paint paint, int way) {
    const Words tint = (Words){0} + paint.tint, row = (Words){0} + (uint32_t)paint.row;
    if (way == PLAIN) return over(colors, under);
    if (way == TINTED) return over(scaled(colors, tint & 0xFF00FF, tint >> 8 & 0xFF00FF), under);
    colors = shade(colors, paint);
    if (paint.min_alpha) return choose((Ints)(colors >> 24) >= paint.min_alpha, row, under);
    switch (paint.blend) {
    case ADDITIVE: return add_saturated(colors & 0xFFFFFF, under);
    case MULTIPLY: {
        const Words kept = add_saturated(colors, (~colors >> 24) * 0x10101);
        return scaled(under, kept & 0xFF00FF, (kept >> 8 & 0xFF) | 0xFF0000);
    }
    case SCREEN: return add_saturated(colors, scaled(under, ~colors & 0xFF00FF, ~colors >> 8 & 0xFF00FF));
    default: return over(colors, under);
    }
}

INLINE void lay_in_way(
    uint32_t *to, ptrdiff_t to_step, const uint32_t *from, ptrdiff_t from_step, int width, int height,
    Paint paint, int way
) {
    const int rest = width & (LANES - 1), most = width - rest;
    for (int line = 0; line < height; line++) {
        uint32_t *under = to + line * to_step;
        const uint32_t *colors = from + line * from_step;
        for (int at = 0; at < most; at += LANES)
            store(under + at, painted(load(colors + at), load(under + at), paint, way));
        if (rest) {
            const Words last = load_some(colors + most, rest);
            store_some(under + most, painted(last, load_some(under + most, rest), paint, way), rest);
        }
    }
}

/* Lay a rectangle of texels on the picture. Each step is the words from one line to the next. */
static void lay(
    uint32_t *to, ptrdiff_t to_step, const uint32_t *from, ptrdiff_t from_step, int width, int height,
    const Paint *paint
) {
#define LAY(way) lay_in_way(to, to_step, from, from_step, width, height, *paint, way)
    /* Each LAY is a copy of the loop, from which the compiler drops the branches that its case rules out. */
    const int usual = !(paint->flash >> 24) && !paint->min_alpha;
    if (usual && paint->blend == ALPHA && paint->tint == 0xFFFFFFFF) LAY(PLAIN);
    else if (usual && paint->blend == ALPHA && paint->tint >> 24 == 255) LAY(TINTED);
    else if (usual && paint->blend == ALPHA) LAY(ANY);
    else if (usual && paint->blend == ADDITIVE) LAY(ANY);
    else LAY(ANY);
}

/* ---- Hiding ---- */

/* `hidden`, `ink` and `solid` have a bit for each pixel and a word for each line, of a strip 32 pixels wide.
 * The last two lie `shift` pixels to the right, and so reach into the strip that is `step` words further on.
 * Says whether any ink is not hidden, and with `marks`, hides what is solid. */
INLINE int shows_through(
    uint32_t *hidden, ptrdiff_t step, const uint32_t *ink, const uint32_t *solid,
    int lines, int shift, int marks
) {
    Words seen = {0};
    for (int at = 0; at < lines; at += LANES) {
        const Words bits = load(ink + at);
        seen |= bits << shift & ~load(hidden + at);
        seen |= bits >> 1 >> (31 - shift) & ~load(hidden + step + at);
    }
    for (int at = 0; marks && at < lines; at += LANES) {
        const Words bits = load(solid + at);
        store(hidden + at, load(hidden + at) | bits << shift);
        store(hidden + step + at, load(hidden + step + at) | bits >> 1 >> (31 - shift));
    }
    return any(seen);
}
