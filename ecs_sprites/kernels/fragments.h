/* Drawing any quad. It is cut into strips 32 pixels wide, and each line of a strip into four *fragments*.
 *
 * From front to back, only the fragments that can be seen are sampled. Their solid pixels hide what is behind,
 * and their colours wait on a stack, to be blended from back to front.
 */
#pragma once
#include "corners.h"
#include "hiding.h"

enum { FRAGMENT = 8, MOST_FRAGMENTS = 1 << 16, ENDS_SOLID_STRIP = 1 << 30, WIDE = 160 };

typedef struct {
    int count;
    uint32_t places[MOST_FRAGMENTS];  /* x * MOST_LINES + the line of the band */
    uint32_t colors[MOST_FRAGMENTS * FRAGMENT];
} Fragments;

/* Whether it is an upright rectangle, with coordinates so small that its edges come out exact. */
INLINE int is_near(const Quad *quad) {
    const float *x = quad->x, *y = quad->y, far = 0x1p16f;
    return is_upright(quad) && fabsf(x[0]) < far && fabsf(x[1]) < far && fabsf(y[0]) < far && fabsf(y[2]) < far;
}

/* A large upright quad finds each column's texel by itself. Others take steps from the first. */
INLINE int is_large(const Quad *quad) {
    return !quad->form.is_styled && (double)(quad->right - quad->left) * (quad->bottom - quad->top) > 64 * 64;
}

/* How colours are found. Every line of an upright quad crosses the same columns. */
enum { UPRIGHT, UPRIGHT_FILTERED, TURNED, TURNED_FILTERED, STYLED };

INLINE int method_of(const Quad *quad) {
    const Style *style = &quad->style;
    if (quad->form.is_styled) {
        const int is_sized = !style->shape && !(style->outline >> 24) && style->spread[0] == 0 && style->spread[1] == 0;
        return is_sized && is_near(quad) ? UPRIGHT + quad->form.linear : STYLED;
    }
    const int upright = quad->x[0] == quad->x[2] && quad->y[0] == quad->y[1] && (is_large(quad) || is_near(quad));
    return (upright ? UPRIGHT : TURNED) + quad->form.linear;
}

/* A quad's lines in a band, from `top`. */
typedef struct {
    int top, count;
    int lefts[STRIP_WORDS], rights[STRIP_WORDS];  /* turned: the pixels covered */
    float u[STRIP_WORDS], v[STRIP_WORDS], du, dv;  /* turned: the place in the art at `lefts`, and its step */
    uint32_t starts[STRIP_WORDS], weights[STRIP_WORDS];  /* upright: the line of the cell, and the next one's share */
    Axis axes[2];
} Lines;

/* The pixels whose centres are in the quad. Quads with a common edge share none and miss none. */
OUT_OF_LINE void find_turned_lines(Lines *restrict lines, const Quad *restrict quad) {
    const double x[4] = {quad->x[0], quad->x[1], quad->x[3], quad->x[2]};
    const double y[4] = {quad->y[0], quad->y[1], quad->y[3], quad->y[2]};
    const double ux = x[1] - x[0], uy = y[1] - y[0], vx = x[3] - x[0], vy = y[3] - y[0], area = ux * vy - uy * vx;
    const double per_u = (quad->form.box[2] - quad->form.box[0]) / area, per_v = (quad->form.box[3] - quad->form.box[1]) / area;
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
            const double before = at - y[a], after = y[b] - at, where = (x[a] * after + x[b] * before) / (y[b] - y[a]);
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

INLINE void find_upright_lines(Lines *lines, const Quad *quad, Cell cell, int linear) {
    const double rate = (quad->form.box[3] - quad->form.box[1]) / ((double)quad->y[2] - quad->y[0]);
    for (int n = 0; n < lines->count; n += LANES) {
        Floats v = places_at(quad, 1, lines->top + n, rate);
        Halves weight = {0};
        if (quad->form.is_styled) v = in_cell(lines->axes + 1, v, quad->style.tiled);
        store(lines->starts + n, (linear ? lower(v, cell.height, &weight) : nearest(v, cell.height)) * cell.width);
        if (linear) store(lines->weights + n, (Words)weight);
    }
}

/* The columns of the cell that a vector of an upright quad crosses. */
typedef struct {
    Picks picks;
    Halves weight;
} Columns;

INLINE void find_columns(Columns *columns, int count, const Lines *lines, const Quad *quad, Cell cell, int x, int linear) {
    const double rate = (quad->form.box[2] - quad->form.box[0]) / ((double)quad->x[1] - quad->x[0]);
    const float first = (float)(quad->form.box[0] + (quad->left + 0.5 + NUDGE * linear - quad->x[0]) * rate);
    const int large = is_large(quad);
    for (int n = 0; n < count; n++, x += LANES) {
        Floats u = large ? places_at(quad, 0, x, rate) : first + floats(lane_numbers() + (uint32_t)(x - quad->left)) * (float)rate;
        if (quad->form.is_styled) u = in_cell(lines->axes, u, quad->style.tiled);
        const Words places = linear ? lower(u, cell.width, &columns[n].weight) : nearest(u, cell.width);
        columns[n].picks = picks_of(places, cell.width - linear);
    }
}

INLINE Words upright_colors(const Lines *lines, const Columns *columns, Cell cell, unsigned line, int linear) {
    const uint32_t *texels = cell.texels + lines->starts[line];
    if (!linear) return pick(texels, &columns->picks);
    const Pairs upper = pick_pairs(texels, &columns->picks), under = pick_pairs(texels + cell.width, &columns->picks);
    return bilinear(upper, under, columns->weight, (Halves)((Words){0} + lines->weights[line]));
}

INLINE void start_lines(Lines *lines, const Band *band, const Quad *quad) {
    lines->top = greatest(quad->top, band->top), lines->count = least(quad->bottom, band->bottom) - lines->top;
    if (quad->form.is_styled) lines->axes[0] = axis_of(&quad->style, 0), lines->axes[1] = axis_of(&quad->style, 1);
}

/* Set `open` to the bits of a strip that the quad covers and nothing hides. `todo` gets a bit for each
 * fragment that has any. False if there are none. */
INLINE int find_open(
    uint32_t *open, uint64_t *todo, const Lines *lines, const Quad *quad, const uint32_t *hidden, int x, int upright
) {
    const Words columns = (Words){0} + (~0u >> greatest(32 - (quad->right - x), 0));
    uint64_t found = 0, some = 0;
    for (int n = 0; n < lines->count; n += LANES) {
        Words bits = columns;
        if (!upright) bits = bits_from(load(lines->lefts + n) - (uint32_t)x) & ~bits_from(load(lines->rights + n) - (uint32_t)x);
        bits &= first_lanes(lines->count - n);
        if (hidden) bits &= ~hidden_bits(hidden + n, x);
        store(open + n, bits);
        some = (n & 15 ? some : 0) | (uint64_t)used_bytes(bits) << (n & 15) * 4;
        todo[n >> 4] = some, found |= some;
    }
    return found != 0;
}

enum { PARTS = FRAGMENT / LANES, STRIP_FRAGMENTS = 4 * MOST_LINES };

/* Each loop is short, so that the processor can work on several fragments at once. */
INLINE void draw_by_method(
    const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack, int method
) {
    const int upright = method <= UPRIGHT_FILTERED, linear = method == UPRIGHT_FILTERED || method == TURNED_FILTERED;
    const int blend = blend_of(paint);
    const Band picture = *band;
    Lines lines;
    Shader shader;
    prepare_shader(&shader, paint);
    start_lines(&lines, band, quad);
    if (upright) find_upright_lines(&lines, quad, cell, linear);
    else find_turned_lines(&lines, quad);
    const Words edge = method == STYLED ? edge_of(quad->style.outline, paint) : (Words){0};
    const int top = lines.top, way = method == STYLED ? PLAIN : shader.way;
    for (int left = quad->left; left < quad->right; left += 32) {
        uint32_t open[MOST_LINES], solid[MOST_LINES], *words = hidden ? hidden_at(hidden, left, top - picture.top) : NULL;
        uint64_t todo[MOST_LINES / 16];
        uint32_t numbers[STRIP_FRAGMENTS];  /* line * 4 + the place in the line */
        Columns columns[4 * PARTS];
        Taps taps[STRIP_FRAGMENTS * PARTS];
        int count = 0;
        if (!find_open(open, todo, &lines, quad, words, left, upright)) continue;
        if (upright) find_columns(columns, 4 * PARTS, &lines, quad, cell, left, linear);
        for (int some = 0; some * 16 < lines.count; some++) {
            for (uint64_t rest = todo[some]; rest; rest &= rest - 1, count++) {
                const unsigned number = numbers[count] = some * 64 + __builtin_ctzll(rest), line = number / 4;
                for (int part = 0; !upright && part < PARTS; part++) {
                    const uint32_t x = left + number % 4 * FRAGMENT + part * LANES;
                    const Floats along = floats(lane_numbers() + (x - lines.lefts[line]));
                    const Floats u = lines.u[line] + along * lines.du, v = lines.v[line] + along * lines.dv;
                    Taps *own = taps + count * PARTS + part;
                    if (method == STYLED) own->places = styled_colors(&quad->style, lines.axes, cell, u, v, edge, &shader);
                    else find_taps(own, cell, u, v, linear);
                }
            }
        }
        const int first = hidden ? stack->count : 0;
        for (int n = 0; hidden && n < MOST_LINES; n += LANES) store(solid + n, (Words){0});
        for (int n = 0; n < count; n++) {
            const unsigned number = numbers[n], line = number / 4, x = left + number % 4 * FRAGMENT;
            uint32_t solids = 0;
#pragma GCC unroll 2
            for (int part = 0, at = 0; part < PARTS; part++, at += LANES) {
                Words colors;
                if (upright) colors = upright_colors(&lines, columns + number % 4 * PARTS + part, cell, line, linear);
                else colors = method == STYLED ? taps[n * PARTS + part].places : read_taps(taps + n * PARTS + part, cell, linear);
                colors = shade(colors, &shader, way) & lanes_of(((const uint8_t *)open)[number] >> at);
                if (hidden) store(stack->colors + (first + n) * FRAGMENT + at, colors), solids |= solid_bits(colors) << at;
                else put(pixel_at(&picture, x + at, top + line), picture.width - x - at, colors, paint, blend);
            }
            if (hidden) ((uint8_t *)solid)[number] = solids, stack->places[first + n] = x * MOST_LINES + top - picture.top + line;
        }
        if (!hidden) continue;
        stack->count += count;
        for (int n = 0; n < lines.count; n += LANES) hide(words + n, left, load(solid + n));
    }
}

/* A wide, upright quad goes a line at a time, as that is how its texels lie in memory, and a whole strip at once. */
INLINE void draw_wide_by_method(
    const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack, int linear
) {
    enum { STRIPS = 64, VECTORS = 32 / LANES };
    const int blend = blend_of(paint);
    const Band picture = *band;
    Lines lines;
    Shader shader;
    prepare_shader(&shader, paint);
    start_lines(&lines, band, quad);
    find_upright_lines(&lines, quad, cell, linear);
    const int way = shader.way;
    int count = hidden ? stack->count : 0;
    for (int left = quad->left & -32; left < quad->right; left += 32 * STRIPS) {
        const int strips = least((quad->right - left + 31) / 32, STRIPS);
        Columns columns[STRIPS * VECTORS];
        uint32_t covered[STRIPS];
        find_columns(columns, strips * VECTORS, &lines, quad, cell, left, linear);
        for (int strip = 0, x = left; strip < strips; strip++, x += 32)
            covered[strip] = ~0u << greatest(quad->left - x, 0) & ~0u >> greatest(x + 32 - quad->right, 0);
        for (int line = 0, y = lines.top; line < lines.count; line++, y++) {
            uint32_t *words = hidden ? hidden_at(hidden, left, y - picture.top) : NULL;
            for (int strip = 0, x = left; strip < strips; strip++, x += 32) {
                const uint32_t open = hidden ? covered[strip] & ~words[strip * STRIP_WORDS] : covered[strip];
                if (!open) continue;
                Words colors[VECTORS], ink = {0};
                uint32_t solids = 0;
#pragma GCC unroll 8
                for (int n = 0; n < VECTORS; n++) colors[n] = upright_colors(&lines, columns + strip * VECTORS + n, cell, line, linear);
                if (way != PLAIN) shade_all(colors, VECTORS, &shader);
#pragma GCC unroll 8
                for (int n = 0; n < VECTORS; n++) {
                    if (~covered[strip]) colors[n] &= lanes_of(covered[strip] >> n * LANES);
                    ink |= colors[n];
                }
                if (!any(ink)) continue;
#pragma GCC unroll 8
                for (int n = 0; n < VECTORS; n++) {
                    const int at = x + n * LANES;
                    if (!hidden) put(pixel_at(&picture, at, y), picture.width - at, colors[n], paint, blend);
                    else store(stack->colors + count * FRAGMENT + n * LANES, colors[n]), solids |= solid_bits(colors[n]) << n * LANES;
                }
                if (!hidden) continue;
                words[strip * STRIP_WORDS] |= solids;
                for (int n = 0; n < 4; n++) stack->places[count + n] = (x + n * FRAGMENT) * MOST_LINES + y - picture.top;
                stack->places[count + 3] |= ~solids ? 0 : ENDS_SOLID_STRIP;
                count += 4;
            }
        }
    }
    if (hidden) stack->count = count;
}

/* A copy for each way to go, from which the compiler drops the branches that the others need. */
#define METHOD(name, draw, method, copies) \
    OUT_OF_LINE void name(const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack) { \
        if (copies && !hidden) draw(band, quad, cell, paint, NULL, NULL, method); \
        else draw(band, quad, cell, paint, hidden, stack, method); \
    }
METHOD(draw_upright, draw_by_method, UPRIGHT, 1)
METHOD(draw_upright_filtered, draw_by_method, UPRIGHT_FILTERED, 0)
METHOD(draw_turned, draw_by_method, TURNED, 1)
METHOD(draw_turned_filtered, draw_by_method, TURNED_FILTERED, 0)
METHOD(draw_styled, draw_by_method, STYLED, 0)
METHOD(draw_wide, draw_wide_by_method, 0, 1)
METHOD(draw_wide_filtered, draw_wide_by_method, 1, 0)

/* Whether the stack has room for all the fragments of a box. */
INLINE int has_room(const Fragments *stack, int width, int lines) {
    return (width / FRAGMENT + 8) * lines <= MOST_FRAGMENTS - stack->count;
}

/* With `hidden`, put what shows of a quad on the stack; its paint must be one that `hides`. Without, blend it now. */
INLINE void draw_quad(const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack) {
    const int is_wide = quad->right - quad->left >= WIDE;
    switch (method_of(quad)) {
    case UPRIGHT: (is_wide ? draw_wide : draw_upright)(band, quad, cell, paint, hidden, stack); break;
    case UPRIGHT_FILTERED: (is_wide ? draw_wide_filtered : draw_upright_filtered)(band, quad, cell, paint, hidden, stack); break;
    case TURNED: draw_turned(band, quad, cell, paint, hidden, stack); break;
    case TURNED_FILTERED: draw_turned_filtered(band, quad, cell, paint, hidden, stack); break;
    default: draw_styled(band, quad, cell, paint, hidden, stack);
    }
}

INLINE void blend_in_way(const Band *band, const Fragments *stack, int first, int end, const Paint *paint, int blend) {
    const Band picture = *band;
    for (int n = end - 1; n >= first; n--) {
        const uint32_t place = stack->places[n], x = place % ENDS_SOLID_STRIP / MOST_LINES;
        uint32_t *to = pixel_at(&picture, x, picture.top + place % MOST_LINES);
        if (blend == ALPHA && place & ENDS_SOLID_STRIP) {
            n -= 3;
            for (int at = 0; at < 32; at += LANES) store(to - 24 + at, load(stack->colors + n * FRAGMENT + at));
            continue;
        }
        for (int at = 0; at < FRAGMENT; at += LANES)
            put(to + at, picture.width - x - at, load(stack->colors + n * FRAGMENT + at), paint, blend);
    }
}

/* Blend the fragments from `end` back to `first`. */
OUT_OF_LINE void blend_fragments(const Band *band, const Fragments *stack, int first, int end, const Paint *paint) {
    if (paint->min_alpha) blend_in_way(band, stack, first, end, paint, ROWS);
    else blend_in_way(band, stack, first, end, paint, ALPHA);
}

/* An upright, filled rectangle has one colour. */
INLINE void draw_block(const Band *band, const Quad *quad, const Paint *paint) {
    Shader shader;
    prepare_shader(&shader, paint);
    const uint32_t color = shade(~(Words){0}, &shader, shader.way)[0];
    fill(band, quad->left, greatest(quad->top, band->top), quad->right, least(quad->bottom, band->bottom), color, paint);
}
