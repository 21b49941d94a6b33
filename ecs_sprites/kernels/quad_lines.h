/* Which pixels of each line a quad covers, and which places in its art they show. */
#pragma once
#include "corners.h"
#include "hiding.h"

/* Whether it is an upright rectangle, with coordinates so small that its edges come out exact. */
INLINE int is_near(const Quad *quad) {
    const float *x = quad->x, *y = quad->y, far = 0x1p16f;
    return is_upright(quad) && fabsf(x[0]) < far && fabsf(x[1]) < far && fabsf(y[0]) < far
        && fabsf(y[2]) < far;
}

/* A large upright quad finds each column's texel by itself. Others take steps from the first. */
INLINE int is_large(const Quad *quad) {
    return !quad->form.is_styled && (double)(quad->right - quad->left) * (quad->bottom - quad->top) > 64 * 64;
}

/* How colours are found. Every line of an upright quad crosses the same columns. */
enum { UPRIGHT, UPRIGHT_FILTERED, TURNED, TURNED_FILTERED, STYLED, SHAPE, BLOCK };

INLINE int method_of(const Quad *quad) {
    const Style *style = &quad->style;
    if (quad->form.is_styled) {
        if (style->shape) return is_block(style) ? BLOCK : SHAPE;
        const int is_sized = !(style->outline >> 24) && style->spread[0] == 0 && style->spread[1] == 0;
        return is_sized && is_near(quad) ? UPRIGHT + quad->form.linear : STYLED;
    }
    const int upright =
        quad->x[0] == quad->x[2] && quad->y[0] == quad->y[1] && (is_large(quad) || is_near(quad));
    return (upright ? UPRIGHT : TURNED) + quad->form.linear;
}

/* A quad's lines in a band, from `top`. */
typedef struct {
    int top, count;
    int lefts[MOST_LINES], rights[MOST_LINES]; /* turned: the pixels covered */
    float u[MOST_LINES], v[MOST_LINES], du, dv; /* turned: the place in the art at `lefts`, and its step */
    uint32_t starts[MOST_LINES],
        weights[MOST_LINES]; /* upright: the line of the cell, and the next one's share */
    Axis axes[2];
} Lines;

/* The pixels whose centres are in the quad. Quads with a common edge share none and miss none. */
OUT_OF_LINE void find_turned_lines(Lines *restrict lines, const Quad *restrict quad) {
    const double x[4] = {quad->x[0], quad->x[1], quad->x[3], quad->x[2]};
    const double y[4] = {quad->y[0], quad->y[1], quad->y[3], quad->y[2]};
    const double ux = x[1] - x[0], uy = y[1] - y[0], vx = x[3] - x[0], vy = y[3] - y[0];
    const double area = ux * vy - uy * vx;
    const double per_u = (quad->form.box[2] - quad->form.box[0]) / area;
    const double per_v = (quad->form.box[3] - quad->form.box[1]) / area;
    const double back = NUDGE * quad->form.linear, first_u = quad->form.box[0], first_v = quad->form.box[1];
    const double left = quad->left, right = area == 0 ? left : quad->right;
    const int top = lines->top, count = in_vectors(lines->count);
    lines->du = (float)(vy * per_u), lines->dv = (float)(-uy * per_v);
    for (int n = 0; n < count; n++) {
        const double at = top + n + 0.5;
        double low = right + 0.5, high = left + 0.5;
#pragma GCC unroll 4
        for (int a = 0; a < 4; a++) {
            /* This form gives the same bits whichever way round the edge is. */
            const int b = (a + 1) & 3;
            const double before = at - y[a], after = y[b] - at;
            const double where = (x[a] * after + x[b] * before) / (y[b] - y[a]);
            const double crossing = before * after > 0 ? where : NAN;
            low = crossing < low ? crossing : low, high = crossing > high ? crossing : high;
        }
        low -= 0.5, high -= 0.5;
        low = low > left ? low : left, high = high < right ? high : right;
#ifdef __AVX2__
        low = ceil(low), high = ceil(high);
#else
        low = (int)low + ((int)low < low ? 1.0 : 0.0), high = (int)high + ((int)high < high ? 1.0 : 0.0);
#endif
        const double across = low + 0.5 + back - x[0], down = at + back - y[0];
        lines->lefts[n] = (int)low, lines->rights[n] = (int)high;
        lines->u[n] = (float)(first_u + (across * vy - down * vx) * per_u);
        lines->v[n] = (float)(first_v + (down * ux - across * uy) * per_v);
    }
}

/* Along one axis of an upright quad, the places in the art of a vector of pixels. */
INLINE Floats places_at(const Quad *quad, int axis, int first, double rate) {
    typedef double Doubles __attribute__((vector_size(LANES * 8)));
    const double start = first + 0.5 + NUDGE * quad->form.linear - (axis ? quad->y : quad->x)[0];
    const Doubles away = __builtin_convertvector((Ints)lane_numbers(), Doubles) + start;
    return __builtin_convertvector((double)quad->form.box[axis] + away * rate, Floats);
}

OUT_OF_LINE void find_upright_lines(Lines *lines, const Quad *quad, Cell cell, int linear) {
    const double rate = (quad->form.box[3] - quad->form.box[1]) / ((double)quad->y[2] - quad->y[0]);
    for (int n = 0; n < lines->count; n += LANES) {
        Floats v = places_at(quad, 1, lines->top + n, rate);
        Halves weight = {0};
        if (quad->form.is_styled) v = in_cell(lines->axes + 1, v, quad->style.tiled);
        store(
            lines->starts + n,
            (linear ? lower(v, cell.height, &weight) : nearest(v, cell.height)) * cell.width
        );
        if (linear) store(lines->weights + n, (Words)weight);
    }
}

/* The columns of the cell that a vector of an upright quad crosses. */
typedef struct {
    Picks picks;
    Halves weight;
} Columns;

OUT_OF_LINE void find_columns(
    Columns *columns, int count, const Lines *lines, const Quad *quad, Cell cell, int x, int linear
) {
    const double rate = (quad->form.box[2] - quad->form.box[0]) / ((double)quad->x[1] - quad->x[0]);
    const float first = (float)(quad->form.box[0] + (quad->left + 0.5 + NUDGE * linear - quad->x[0]) * rate);
    const int large = is_large(quad);
    for (int n = 0; n < count; n++, x += LANES) {
        Floats u = large ? places_at(quad, 0, x, rate)
                         : first + floats(lane_numbers() + (uint32_t)(x - quad->left)) * (float)rate;
        if (quad->form.is_styled) u = in_cell(lines->axes, u, quad->style.tiled);
        const Words places = linear ? lower(u, cell.width, &columns[n].weight) : nearest(u, cell.width);
        columns[n].picks = picks_of(places, cell.width - linear);
    }
}

INLINE Words
upright_colors(const Lines *lines, const Columns *columns, Cell cell, unsigned line, int linear) {
    const uint32_t *texels = cell.texels + lines->starts[line];
    if (!linear) return pick(texels, &columns->picks);
    const Pairs upper = pick_pairs(texels, &columns->picks);
    const Pairs under = pick_pairs(texels + cell.width, &columns->picks);
    return bilinear(upper, under, columns->weight, (Halves)((Words){0} + lines->weights[line]));
}

OUT_OF_LINE void find_axes(Axis *axes, const Style *style) {
    axes[0] = axis_of(style, 0), axes[1] = axis_of(style, 1);
}

INLINE void start_lines(Lines *lines, const Band *band, const Quad *quad) {
    lines->top = greatest(quad->top, band->top);
    lines->count = least(quad->bottom, band->bottom) - lines->top;
    if (quad->form.is_styled && !quad->style.shape) find_axes(lines->axes, &quad->style);
}
