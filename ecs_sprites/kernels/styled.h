/* The art of sized, outlined and smooth sprites, and of shapes: shaders/styled.fragment.glsl. */
#pragma once
#include "pixels.h"
#include "sampling.h"

enum { CIRCLE = 2, LINE };

typedef struct {
    float size[2], side[2]; /* its own, and its frame's */
    float borders[4];
    float factor[2], shift[2]; /* from the frame to its cell */
    float spread[2]; /* of the smooth filter's four samples, in texels */
    float radius, line_width, density; /* of a shape; the last is pixels to a unit */
    int shape, tiled, linear;
    uint32_t outline;
} Style;

INLINE float larger(float value, float limit) { return value > limit ? value : limit; }
INLINE Floats length_of(Floats x, Floats y) { return root(x * x + y * y); }

/* Along one axis, from places within the size to places in the cell. */
typedef struct {
    float size, side, low, high, grow, period, rate, factor, shift;
} Axis;

INLINE Axis axis_of(const Style *style, int axis) {
    const float size = style->size[axis], side = style->side[axis];
    const float low = style->borders[axis], high = style->borders[axis + 2], middle = side - low - high;
    const float period = larger(middle, 1), grow = larger((low + high) / size, 1);
    const float rate = style->tiled ? 1 / period : middle / larger(size - low - high, 1e-6f);
    return (Axis){size, side, low, high, grow, period, rate, style->factor[axis], style->shift[axis]};
}

INLINE Floats in_cell(const Axis *axis, Floats at, int tiled) {
    Floats along = (at - axis->low) * axis->rate;
    if (tiled) {
        const Floats repeats = floats(truncated(at_most(at_least(along, all(0)), all(1e9f))));
        along = at - axis->low - repeats * axis->period;
    }
    const Floats first = at * axis->grow, last = axis->side - (axis->size - at) * axis->grow;
    along = at_most(at_least(axis->low + along, all(axis->low + 0.5f)), all(axis->side - axis->high - 0.5f));
    along = either(last > axis->side - axis->high, last, along);
    return either(first < axis->low, first, along) * axis->factor + axis->shift;
}

OUT_OF_LINE Words art_at(const Style *style, Cell cell, Floats x, Floats y) {
    const float across = style->spread[0], down = style->spread[1];
    if (across == 0 && down == 0) return sample(cell, x, y, style->linear);
    Words even = (Words){0} + 0x20002, odd = even;
    for (int n = 0; n < 4; n++) {
        const Words one = sample(cell, x + (n & 1 ? across : -across), y + (n & 2 ? down : -down), 1);
        even += one & 0xFF00FF, odd += one >> 8 & 0xFF00FF;
    }
    return (even >> 2 & 0xFF00FF) | (odd >> 2 & 0xFF00FF) << 8;
}

/* `ring` is how much of each pixel the outline has, in 255ths. */
INLINE Words outlined_art(const Style *style, const Axis *axes, Cell cell, Floats u, Floats v, Words *ring) {
    Floats places[2][3];
    Words is_in[2][3], art = {0}, most = {0};
    for (int axis = 0; axis < 2; axis++) {
        for (int n = 0; n < 3; n++) { /* the place itself comes last */
            const Floats at = (axis ? v : u) + (float)((n + 2) % 3 - 1);
            is_in[axis][n] = (Words)((at >= 0) & (at <= style->size[axis]));
            places[axis][n] = in_cell(axes + axis, at, style->tiled);
        }
    }
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++) {
            art = art_at(style, cell, places[0][x], places[1][y]);
            art &= is_in[0][x] & is_in[1][y];
            most = greater(art >> 24, most);
        }
    }
    *ring = most - (art >> 24);
    return art;
}

/* In 255ths, how much of each pixel is inside an edge that it lies so far `beyond`. */
INLINE Words covered(const Style *style, Floats beyond) {
    if (!style->linear) return (Words)(beyond <= 0) & 255;
    return truncated(at_most(at_least(0.5f - beyond * style->density, all(0)), all(1)) * 255 + 0.5f);
}

INLINE int is_quad(const Style *style) {
    return !style->linear && style->shape != CIRCLE && !(style->radius > 0);
}

/* Whether every pixel of its quad is white. */
INLINE int is_block(const Style *style) {
    return style->shape && is_quad(style) && !(style->line_width > 0) && !(style->outline >> 24);
}

/* Whether it is a filled circle with a hard edge. */
INLINE int is_disc(const Style *style) {
    return style->shape == CIRCLE && !style->linear && !(style->line_width > 0) && !(style->outline >> 24);
}

INLINE Floats from_middle(Floats at, float half) {
    return at_least((Floats)((Words)(at - half) & 0x7FFFFFFF), all(1e-4f));
}

INLINE Words disc_art(const Style *style, Floats u, Floats v) {
    const float wide = style->size[0] * 0.5f, tall = style->size[1] * 0.5f;
    const Floats across = from_middle(u, wide) * (1 / wide), down = from_middle(v, tall) * (1 / tall);
    return (Words)(across * across + down * down <= 0x1.000002p0f); /* the most whose root is 1 */
}

INLINE Words shape_art(const Style *style, Floats u, Floats v, Words *ring) {
    const float wide = style->size[0] * 0.5f, tall = style->size[1] * 0.5f, width = style->line_width;
    const Floats x = from_middle(u, wide), y = from_middle(v, tall);
    const int is_filled = !(width > 0) && !(style->outline >> 24);
    Floats beyond;
    if (style->shape == CIRCLE) {
        const Floats across = x * (1 / wide), down = y * (1 / tall), share = length_of(across, down);
        beyond = share * (share - 1) / length_of(across * (1 / wide), down * (1 / tall));
    } else {
        const float most = wide < tall ? wide : tall;
        const float radius = style->radius > most ? most : larger(style->radius, 0);
        const Floats across = x - wide + radius, down = y - tall + radius;
        beyond = length_of(at_least(across, all(0)), at_least(down, all(0)));
        beyond += at_most(at_least(across, down), all(0)) - radius;
    }
    const Words outer = is_quad(style) ? (Words){0} + 255 : covered(style, beyond);
    if (is_filled) return outer * 0x1010101;
    const Words inner = covered(style, beyond + (width > 0 ? width : 1));
    *ring = outer - inner;
    return (style->outline >> 24 ? inner : *ring) * 0x1010101;
}

/* The outline's premultiplied colour. */
INLINE Words edge_of(uint32_t outline, const Paint *paint) {
    const Words shown = (Words){0} + ((outline >> 24) * (paint->tint >> 24) + 127) / 255 * 0x10001;
    return scaled((Words){0} + (outline | 0xFF000000), shown, shown);
}

/* The tint and the flash leave the outline alone, so they come first. */
INLINE Words with_outline(Words art, Words ring, Words edge, const Shader *shader) {
    return add_saturated(shade(art, shader, shader->way), scaled(edge, ring * 0x10001, ring * 0x10001));
}

/* The shaded colours at places within a style's size. */
INLINE Words styled_colors(
    const Style *style, const Axis *axes, Cell cell, Floats u, Floats v, Words edge, const Shader *shader,
    int is_shape
) {
    const int is_outlined = style->outline >> 24 != 0;
    Words art, ring = {0};
    if (is_shape) art = shape_art(style, u, v, &ring);
    else if (is_outlined) art = outlined_art(style, axes, cell, u, v, &ring);
    else art = art_at(style, cell, in_cell(axes, u, style->tiled), in_cell(axes + 1, v, style->tiled));
    return is_outlined ? with_outline(art, ring, edge, shader) : shade(art, shader, shader->way);
}
