/* Shading and blending: shaders/sprite.fragment.glsl, and the blend after it. */
#pragma once
#include "vectors.h"

enum { ALPHA, ADDITIVE, OPAQUE, CUTOUT, MULTIPLY, SCREEN };

/* How one sprite is laid on the picture. With `min_alpha`, its `row` is written in place of its colours. */
typedef struct {
    uint32_t tint, flash;
    int blend, cutoff, min_alpha, row;
} Paint;

/* Some lines of a picture. `pixels` is the picture's first, and `step` the words from one line to the next.
 */
typedef struct {
    uint32_t *pixels;
    ptrdiff_t step;
    int width, top, bottom;
} Band;

INLINE uint32_t *pixel_at(const Band *band, int x, int y) { return band->pixels + y * band->step + x; }

/* ---- Shading. A clear texel stays clear, unless the blend makes the whole frame solid. ---- */

/* Each channel times a factor in 255ths: one for red and blue, and one for green and alpha. */
INLINE Words scaled(Words colors, Words even, Words odd) {
    const Halves halves = (Halves)colors;
    return (Words)(over_255((halves & 255) * (Halves)even) | over_255((halves >> 8) * (Halves)odd) << 8);
}

/* PLAIN and TINTED are short ways to what FADED would give, and that to what ANY would. */
enum { PLAIN, TINTED, FADED, ANY };

/* What shading needs of a paint, worked out once. */
typedef struct {
    int way, cuts, cutoff;
    uint32_t tint;
    float gains[3], glare[3], opacity, flash;
} Shader;

INLINE float channel_of(uint32_t color, int channel) { return (float)(color >> 8 * channel & 255) / 255; }

INLINE void prepare_shader(Shader *shader, const Paint *paint) {
    shader->cuts = paint->blend == OPAQUE || paint->blend == CUTOUT, shader->tint = paint->tint;
    shader->way = paint->tint >> 24 < 255 ? FADED : paint->tint == 0xFFFFFFFF ? PLAIN : TINTED;
    if (shader->cuts || paint->flash >> 24) shader->way = ANY;
    if (shader->way < FADED) return;
    shader->cutoff = paint->blend == OPAQUE ? 0 : paint->cutoff, shader->opacity = channel_of(paint->tint, 3);
    for (int n = 0; n < 3; n++) shader->gains[n] = channel_of(paint->tint, n) * shader->opacity;
    if (shader->way < ANY) return;
    for (int n = 0; n < 3; n++) shader->glare[n] = channel_of(paint->flash, n);
    shader->flash = channel_of(paint->flash, 3);
}

/* Cut-out, tint and flash. Users keep pictures to test against, so the order and precision matter. */
INLINE Words shade_in_floats(Words colors, const Shader *shader, int cuts, int flashes) {
    typedef double Doubles __attribute__((vector_size(LANES * 8)));
    const float opacity = shader->opacity;
    Floats alpha = floats(colors >> 24), gain = all(1);
    if (cuts) {
        const Words solid = (Words)(alpha >= (float)shader->cutoff);
        gain = (Floats)(solid & (Words)(255 / at_least(alpha, gain)));
        alpha = floats(solid & 255);
    }
    Words shaded = truncated(alpha * opacity + 0.5f) << 24;
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        Floats plane = floats(byte_of(colors, channel)) * gain * shader->gains[channel];
        if (flashes && cuts) {
            const Doubles wide = __builtin_convertvector(plane, Doubles);
            const Doubles full =
                __builtin_convertvector(alpha, Doubles) * (double)opacity * (double)shader->glare[channel];
            plane = __builtin_convertvector(wide + (full - wide) * (double)shader->flash, Floats);
        } else if (flashes) {
            plane += (shader->glare[channel] * (alpha * opacity) - plane) * shader->flash;
        }
        shaded |= (cuts ? truncated(plane + 0.5f) & 255 : truncated(plane + 0.5f)) << 8 * channel;
    }
    return shaded;
}

OUT_OF_LINE Words shade_any(Words colors, const Shader *shader) {
    return shade_in_floats(colors, shader, shader->cuts, shader->flash > 0);
}

INLINE Words shade(Words colors, const Shader *shader, int way) {
    if (way == PLAIN) return colors;
    const Words tint = (Words){0} + shader->tint;
    if (way == TINTED) return scaled(colors, tint & 0xFF00FF, tint >> 8 & 0xFF00FF);
    return way == FADED ? shade_in_floats(colors, shader, 0, 0) : shade_any(colors, shader);
}

/* The paint for colours that are shaded already. */
INLINE Paint unshaded(Paint paint) {
    paint.tint = 0xFFFFFFFF, paint.flash = 0;
    if (paint.blend == OPAQUE || paint.blend == CUTOUT) paint.blend = ALPHA;
    return paint;
}

/* ---- Blending. A clear colour changes nothing. ---- */

/* Beside the blends: the last row is wanted, or each colour is either clear or solid. */
enum { ROWS = -1, HARD = -2 };

INLINE int blend_of(const Paint *paint) {
    if (paint->min_alpha) return ROWS;
    return paint->blend == ADDITIVE || paint->blend == MULTIPLY || paint->blend == SCREEN ? paint->blend
                                                                                          : ALPHA;
}

/* Whether a texel of full alpha leaves nothing of what was under it. */
INLINE int hides(const Paint *paint) {
    return paint->tint >> 24 == 255
        && (paint->blend == ALPHA || paint->blend == CUTOUT || paint->blend == OPAQUE);
}

/* Rounded and saturated as GL does it. */
INLINE Words over(Words colors, Words under) {
    const Words rest = clearness(colors);
    return add_saturated(colors, scaled(under, rest, rest));
}

INLINE Words blended(Words colors, Words under, const Paint *paint, int blend) {
    if (blend == ALPHA) return over(colors, under);
    if (blend == ADDITIVE) return add_saturated(colors & 0xFFFFFF, under);
    if (blend == HARD) return by_top_bit(colors, under);
    if (blend == ROWS)
        return choose((Ints)(colors >> 24) >= paint->min_alpha, (Words){0} + (uint32_t)paint->row, under);
    if (blend == SCREEN)
        return add_saturated(colors, scaled(under, ~colors & 0xFF00FF, ~colors >> 8 & 0xFF00FF));
    const Words kept = add_saturated(colors, (~colors >> 24) * 0x10101);
    return scaled(under, kept & 0xFF00FF, (kept >> 8 & 0xFF) | 0xFF0000);
}

/* Blend a vector into a line that has `room` pixels left. */
OUT_OF_LINE void put_any(uint32_t *to, int room, Words colors, const Paint *paint, int blend) {
    if (room <= 0) return;
    colors = blended(colors, room < LANES ? load_some(to, room) : load(to), paint, blend);
    if (room < LANES) store_some(to, colors, room);
    else store(to, colors);
}

INLINE void put(uint32_t *to, int room, Words colors, const Paint *paint, int blend) {
    if (room >= LANES && blend == ALPHA) store(to, blended(colors, load(to), paint, ALPHA));
    else if (room >= LANES && blend == ADDITIVE) store(to, blended(colors, load(to), paint, ADDITIVE));
    else put_any(to, room, colors, paint, blend);
}

/* Set a box within a band to one colour. */
OUT_OF_LINE void fill(const Band *band, int left, int top, int right, int bottom, uint32_t color) {
    const Words colors = (Words){0} + color;
    const ptrdiff_t step = band->step;
    ptrdiff_t width = right - left;
    if (width == step) width *= bottom - top, bottom = top + 1;
    uint32_t *line = pixel_at(band, left, top);
    for (int y = top; y < bottom; y++, line += step) {
        if (width < LANES) {
            store_some(line, colors, width);
            continue;
        }
        store(line, colors), store(line + width - LANES, colors);
        /* Stores that straddle two lines of the cache take twice as long. */
#pragma GCC unroll 4
        for (ptrdiff_t at = -(uintptr_t)line / 4 % LANES; at < width - LANES; at += LANES)
            store(line + at, colors);
    }
}

/* Lay one shaded colour on a box within a band. */
OUT_OF_LINE void lay_color(
    const Band *band, int left, int top, int right, int bottom, uint32_t color, const Paint *paint
) {
    const Words colors = (Words){0} + color;
    const int blend = blend_of(paint);
    if (blend == ALPHA && color >> 24 == 255) return fill(band, left, top, right, bottom, color);
    const ptrdiff_t most = (right - left) & -LANES, rest = right - left - most;
    const ptrdiff_t room = band->width - left - most;
    for (int y = top; y < bottom; y++) {
        uint32_t *to = pixel_at(band, left, y);
        for (ptrdiff_t at = 0; at < most; at += LANES) put(to + at, LANES, colors, paint, blend);
        if (rest) put(to + most, room, colors & first_lanes(rest), paint, blend);
    }
}
