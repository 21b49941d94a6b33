/* Drawing any quad. It is cut into strips 32 pixels wide, and each line of a strip into four *fragments*.
 *
 * From front to back, only the fragments that can be seen are sampled. Their solid pixels hide what is
 * behind, and their colours wait on a stack, to be blended from back to front.
 */
#pragma once
#include "quad_lines.h"

enum {
    FRAGMENT = 8, /* pixels */
    MOST_FRAGMENTS = 1 << 16,
    IN_SOLID_STRIP = 1 << 30, /* in a place: the fragment is one of four that are all solid */
    WIDE = 160, /* pixels, from which an upright quad goes by the line */
};

typedef struct {
    int count;
    uint32_t places[MOST_FRAGMENTS]; /* x * MOST_LINES + the line of the band */
    ALIGNED uint32_t colors[MOST_FRAGMENTS * FRAGMENT];
} Fragments;

/* Set `open` to the bits of a strip that the quad covers and nothing hides. `todo` gets a bit for each
 * fragment that has any. False if there are none. */
INLINE int find_open(
    uint32_t *open, uint64_t *todo, const Lines *lines, const Quad *quad, const uint32_t *hidden, int x,
    int upright
) {
    const Words columns = (Words){0} + (~0u >> greatest(32 - (quad->right - x), 0));
    uint64_t found = 0, some = 0;
    for (int n = 0; n < lines->count; n += LANES) {
        Words bits = columns;
        if (!upright)
            bits = bits_from(load(lines->lefts + n) - (uint32_t)x)
                & ~bits_from(load(lines->rights + n) - (uint32_t)x);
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
    const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack,
    int method
) {
    const int upright = method <= UPRIGHT_FILTERED, styled = method == STYLED || method == SHAPE;
    const int linear = method == UPRIGHT_FILTERED || method == TURNED_FILTERED, blend = blend_of(paint);
    const Band picture = *band;
    Lines lines;
    Shader shader;
    prepare_shader(&shader, paint);
    start_lines(&lines, band, quad);
    if (upright) find_upright_lines(&lines, quad, cell, linear);
    else find_turned_lines(&lines, quad);
    const int top = lines.top, way = method >= STYLED ? PLAIN : shader.way;
    const Style style = styled ? quad->style : (Style){0};
    const Words edge = styled ? edge_of(style.outline, paint) : (Words){0};
    const int disc = method == SHAPE && is_disc(&style);
    const Words block = method == BLOCK || disc ? shade(~(Words){0}, &shader, shader.way) : (Words){0};
    for (int left = quad->left; left < quad->right; left += 32) {
        uint32_t *words = hidden ? hidden_at(hidden, left, top - picture.top) : NULL;
        uint32_t open[MOST_LINES], solid[MOST_LINES];
        uint64_t todo[MOST_LINES / 16];
        if (!find_open(open, todo, &lines, quad, words, left, upright)) continue;

        /* List the fragments, and find what each reads. */
        uint32_t numbers[STRIP_FRAGMENTS]; /* line * 4 + the place in the line */
        Columns columns[4 * PARTS];
        Taps taps[STRIP_FRAGMENTS][PARTS];
        Words ready[STRIP_FRAGMENTS][PARTS];
        int count = 0;
        if (upright) find_columns(columns, 4 * PARTS, &lines, quad, cell, left, linear);
        for (int some = 0; some * 16 < lines.count; some++) {
            for (uint64_t rest = todo[some]; rest; rest &= rest - 1, count++) {
                const unsigned number = numbers[count] = some * 64 + __builtin_ctzll(rest), line = number / 4;
                for (int part = 0; !upright && method != BLOCK && part < PARTS; part++) {
                    const uint32_t x = left + number % 4 * FRAGMENT + part * LANES;
                    const Floats along = floats(lane_numbers() + (x - lines.lefts[line]));
                    const Floats u = lines.u[line] + along * lines.du, v = lines.v[line] + along * lines.dv;
                    if (disc) {
                        ready[count][part] = block & disc_art(&style, u, v);
                    } else if (styled) {
                        ready[count][part] =
                            styled_colors(&style, lines.axes, cell, u, v, edge, &shader, method == SHAPE);
                    } else {
                        find_taps(&taps[count][part], cell, u, v, linear);
                    }
                }
            }
        }

        /* Read and shade them. */
        const size_t first = hidden ? stack->count : 0;
        for (int n = 0; hidden && n < MOST_LINES; n += LANES) store(solid + n, (Words){0});
        for (ptrdiff_t n = 0; n < count; n++) {
            const unsigned number = numbers[n], line = number / 4, x = left + number % 4 * FRAGMENT;
            const Columns *own = columns + number % 4 * PARTS;
            uint32_t solids = 0;
#pragma GCC unroll 2
            for (int part = 0, at = 0; part < PARTS; part++, at += LANES) {
                Words colors = block;
                if (upright) colors = upright_colors(&lines, own + part, cell, line, linear);
                else if (styled) colors = ready[n][part];
                else if (method != BLOCK) colors = read_taps(&taps[n][part], cell, linear);
                colors = shade(colors, &shader, way) & lanes_of(((const uint8_t *)open)[number] >> at);
                if (hidden) {
                    store(stack->colors + (first + n) * FRAGMENT + at, colors);
                    solids |= solid_bits(colors) << at;
                } else {
                    put(pixel_at(&picture, x + at, top + line), picture.width - x - at, colors, paint, blend);
                }
            }
            if (!hidden) continue;
            ((uint8_t *)solid)[number] = solids;
            stack->places[first + n] = x * MOST_LINES + top - picture.top + line;
        }
        if (!hidden) continue;
        stack->count += count;
        for (int n = 0; n < lines.count; n += LANES) hide(words + n, left, load(solid + n));
    }
}

enum { STRIP_VECTORS = 32 / LANES };
#define EACH_VECTOR(n) _Pragma("GCC unroll 8") for (int n = 0; n < STRIP_VECTORS; n++)

/* Put a strip's line on the stack, or blend it. Gives a bit for each solid pixel. */
INLINE uint32_t take_strip(
    const Band *band, int x, int y, const Words *colors, const Paint *paint, Fragments *stack, int count
) {
    Words common = colors[0];
    uint32_t solids = 0;
    EACH_VECTOR(n) common &= colors[n];
    const int is_solid = solid_bits(common) == (1 << LANES) - 1;
    if (!stack) {
        uint32_t *to = pixel_at(band, x, y);
        const int blend = blend_of(paint), room = band->width - x;
        if (room >= 32 && blend == ALPHA && is_solid) EACH_VECTOR(n) store(to + n * LANES, colors[n]);
        else if (room >= 32 && blend == ALPHA)
            EACH_VECTOR(n) put(to + n * LANES, LANES, colors[n], paint, ALPHA);
        else if (room >= 32 && blend == ADDITIVE)
            EACH_VECTOR(n) put(to + n * LANES, LANES, colors[n], paint, ADDITIVE);
        else EACH_VECTOR(n) put_any(to + n * LANES, room - n * LANES, colors[n], paint, blend);
        return 0;
    }
    EACH_VECTOR(n) store(stack->colors + (size_t)count * FRAGMENT + n * LANES, colors[n]);
    FourInts places = (FourInts){0, 1, 2, 3} * FRAGMENT * MOST_LINES + (x * MOST_LINES + y - band->top);
    if (is_solid) places |= IN_SOLID_STRIP, solids = ~0u;
    else EACH_VECTOR(n) solids |= solid_bits(colors[n]) << n * LANES;
    keep(stack->places + count, (Four)places);
    return solids;
}

/* A wide, upright quad goes a line at a time, as that is how its texels lie in memory. */
INLINE void draw_wide_by_method(
    const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack,
    int linear
) {
    enum { STRIPS = 64 };
    const Band picture = *band;
    const Paint own = *paint;
    Lines lines;
    Shader shader;
    prepare_shader(&shader, paint);
    start_lines(&lines, band, quad);
    find_upright_lines(&lines, quad, cell, linear);
    const int way = shader.way;
    int count = hidden ? stack->count : 0;
    for (int left = quad->left & -32; left < quad->right; left += 32 * STRIPS) {
        const int strips = least((quad->right - left + 31) / 32, STRIPS);
        struct {
            Columns columns[STRIP_VECTORS];
            uint32_t covered, first;
            int is_copy; /* whether it is covered by 32 texels in a row, from `first` */
        } found[STRIPS], *strip;
        for (int n = 0, x = left; n < strips; n++, x += 32) {
            strip = found + n;
            find_columns(strip->columns, STRIP_VECTORS, &lines, quad, cell, x, linear);
            strip->covered = ~0u << greatest(quad->left - x, 0) & ~0u >> greatest(x + 32 - quad->right, 0);
            strip->first = picked(&strip->columns[0].picks)[0];
            Words gaps = {0};
            EACH_VECTOR(n)
                gaps |= picked(&strip->columns[n].picks) ^ (lane_numbers() + strip->first + n * LANES);
            strip->is_copy = !linear && !~strip->covered && !any(gaps);
        }
        for (int line = 0, y = lines.top; line < lines.count; line++, y++) {
            const uint32_t *texels = cell.texels + lines.starts[line];
            const uint32_t *ahead =
                cell.texels + lines.starts[least(line + 1, lines.count - 1)] + linear * cell.width;
            uint32_t *word = hidden ? hidden_at(hidden, left, y - picture.top) : NULL;
            for (int n = 0, x = left; n < strips; n++, x += 32) {
                strip = found + n;
                if (hidden && !(strip->covered & ~word[n * STRIP_WORDS])) continue;
                /* The processor would not fetch these early enough, across the pages that lie between. */
                for (int at = 0; at < 32; at += 16) {
                    __builtin_prefetch(ahead + strip->first + at);
                    __builtin_prefetch(pixel_at(&picture, x + at, y), 1, 2);
                }
                const Columns *columns = strip->columns;
                Words colors[STRIP_VECTORS], ink = {0};
                if (strip->is_copy) EACH_VECTOR(n) colors[n] = load(texels + strip->first + n * LANES);
                else EACH_VECTOR(n) colors[n] = upright_colors(&lines, columns + n, cell, line, linear);
                if (way == TINTED) EACH_VECTOR(n) colors[n] = shade(colors[n], &shader, TINTED);
                if (way == FADED) EACH_VECTOR(n) colors[n] = shade(colors[n], &shader, FADED);
                if (way == ANY) EACH_VECTOR(n) colors[n] = shade(colors[n], &shader, ANY);
                if (~strip->covered) EACH_VECTOR(n) colors[n] &= lanes_of(strip->covered >> n * LANES);
                EACH_VECTOR(n) ink |= colors[n];
                if (!any(ink)) continue;
                const uint32_t solids =
                    take_strip(&picture, x, y, colors, &own, hidden ? stack : NULL, count);
                if (hidden) word[n * STRIP_WORDS] |= solids, count += 4;
            }
        }
    }
    if (hidden) stack->count = count;
}

/* A copy for each method, from which the compiler drops the branches that the others need. */
#define METHOD(name, draw, method) \
    OUT_OF_LINE void name( \
        const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack \
    ) { \
        draw(band, quad, cell, paint, hidden, stack, method); \
    }
METHOD(draw_upright, draw_by_method, UPRIGHT)
METHOD(draw_upright_filtered, draw_by_method, UPRIGHT_FILTERED)
METHOD(draw_turned, draw_by_method, TURNED)
METHOD(draw_turned_filtered, draw_by_method, TURNED_FILTERED)
METHOD(draw_styled, draw_by_method, STYLED)
METHOD(draw_shape, draw_by_method, SHAPE)
METHOD(draw_turned_block, draw_by_method, BLOCK)
METHOD(draw_wide, draw_wide_by_method, 0)
METHOD(draw_wide_filtered, draw_wide_by_method, 1)

/* Whether the stack has room for all the fragments of a box. */
INLINE int has_room(const Fragments *stack, int width, int lines) {
    return (width / FRAGMENT + 8) * lines <= MOST_FRAGMENTS - stack->count;
}

/* With `hidden`, put what shows of a quad whose paint `hides` on the stack. Without, blend it. */
INLINE void draw_quad(
    const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack
) {
    const int is_wide = quad->right - quad->left >= WIDE;
    switch (method_of(quad)) {
    case UPRIGHT: (is_wide ? draw_wide : draw_upright)(band, quad, cell, paint, hidden, stack); break;
    case UPRIGHT_FILTERED:
        (is_wide ? draw_wide_filtered : draw_upright_filtered)(band, quad, cell, paint, hidden, stack);
        break;
    case TURNED: draw_turned(band, quad, cell, paint, hidden, stack); break;
    case TURNED_FILTERED: draw_turned_filtered(band, quad, cell, paint, hidden, stack); break;
    case SHAPE: draw_shape(band, quad, cell, paint, hidden, stack); break;
    case BLOCK: draw_turned_block(band, quad, cell, paint, hidden, stack); break;
    default: draw_styled(band, quad, cell, paint, hidden, stack);
    }
}

INLINE void blend_in_way(
    const Band *band, const Fragments *stack, int first, int end, const Paint *paint, int blend
) {
    const Band picture = *band;
    for (ptrdiff_t n = end - 1; n >= first; n--) {
        const uint32_t place = stack->places[n], x = place % IN_SOLID_STRIP / MOST_LINES;
        uint32_t *to = pixel_at(&picture, x, picture.top + place % MOST_LINES);
        if (blend == ALPHA && place & IN_SOLID_STRIP) {
            n -= 3;
            for (int at = 0; at < 32; at += LANES)
                store(to - 24 + at, load(stack->colors + n * FRAGMENT + at));
            continue;
        }
        for (int at = 0; at < FRAGMENT; at += LANES)
            put(to + at, picture.width - x - at, load(stack->colors + n * FRAGMENT + at), paint, blend);
    }
}

/* Blend the fragments from `end` back to `first`. */
OUT_OF_LINE void blend_fragments(
    const Band *band, const Fragments *stack, int first, int end, const Paint *paint
) {
    if (paint->min_alpha) blend_in_way(band, stack, first, end, paint, ROWS);
    else blend_in_way(band, stack, first, end, paint, ALPHA);
}

/* An upright, filled rectangle has one colour. */
INLINE void draw_block(const Band *band, const Quad *quad, const Paint *paint) {
    Shader shader;
    prepare_shader(&shader, paint);
    const uint32_t color = shade(~(Words){0}, &shader, shader.way)[0];
    lay_color(
        band, quad->left, greatest(quad->top, band->top), quad->right, least(quad->bottom, band->bottom),
        color, paint
    );
}
