/* An outlined frame is made once for a picture, and then drawn as any other art is. */
#pragma once
#include "sprite_cache.h"

typedef struct {
    int record;
    uint32_t outline;
    Paint paint;
    uint32_t texels[];
} Outlined;

/* Whether a styled quad shows its frame texel for texel, with an outline round it. */
INLINE int is_only_outlined(const Quad *quad) {
    const Style *style = &quad->style;
    if (!quad->form.is_styled || style->shape || style->linear || !(style->outline >> 24)) return 0;
    for (int axis = 0; axis < 2; axis++) {
        const float side = style->side[axis], low = style->borders[axis], high = style->borders[axis + 2];
        if (!(style->size[axis] == side && side >= 1 && side < 4096 && side == (int)side)) return 0;
        if (!(low >= 0 && high >= 0 && low + high < side && fabsf(style->shift[axis]) < 4096)) return 0;
    }
    return (style->side[0] + 28) * (style->side[1] + 7) <= OUTLINE_WORDS; /* with the padding below */
}

/* The whole frame, shaded, with its outline and then a border. */
OUT_OF_LINE void make_outlined(
    uint32_t *to, uint32_t *frame, const Style *style, Cell cell, const Paint *paint
) {
    const int width = (int)style->side[0], height = (int)style->side[1];
    const int step = in_vectors(width) + 2 * LANES + 4;
    const Words edge = edge_of(style->outline, paint);
    Shader shader;
    prepare_shader(&shader, paint);
    memset(frame, 0, step * (height + 6) * 4);
    for (int x = 0; x < width; x += LANES) {
        const Picks picks =
            picks_of(nearest(floats(lane_numbers() + (uint32_t)x) + style->shift[0], cell.width), cell.width);
        for (int y = 0; y < height; y++) {
            const int line = least(greatest(y + (int)style->shift[1], 0), cell.height - 1);
            store(
                frame + (y + 3) * step + x + 3,
                pick(cell.texels + line * cell.width, &picks) & first_lanes(width - x)
            );
        }
    }
    for (int y = 0; y < height + 4; y++) {
        for (int x = 0; x < width + 4; x += LANES) {
            const uint32_t *corner = frame + y * step + x;
            const Words art = load(corner + step + 1);
            Words most = {0};
            for (int n = 0; n < 9; n++) most = greater(most, load(corner + n / 3 * step + n % 3) >> 24);
            store(to + y * (width + 4) + x, with_outline(art, most - (art >> 24), edge, &shader));
        }
    }
}

/* Make a quad that `is_only_outlined` a plain one, of a new cell. False if the next call spoils that. */
OUT_OF_LINE int take_outline(Cache *cache, Quad *quad, Cell *cell, Paint *paint) {
    const Style *style = &quad->style;
    const int width = (int)style->side[0] + 4, height = (int)style->side[1] + 4;
    const Outlined key = {
        quad->form.record, style->outline, {paint->tint, paint->flash, paint->blend, paint->cutoff, 0, 0}
    };
    const uint32_t mixed = ((key.record * 61 + key.outline) * 61 + paint->tint) * 61 + paint->flash;
    uint32_t slot = slot_of(mixed, SLOT_BITS), start = 0;
    uint32_t *texels = cache->spare;
    const int found = FIND(
        cache->outlined, 1 << SLOT_BITS, slot, !memcmp(cached(cache, cache->outlined[slot]), &key, sizeof key)
    );
    if (found) start = cache->outlined[slot];
    else if (!cache->outlined[slot])
        start = cache->outlined[slot] = reserve(cache, sizeof key + (width * height + LANES) * 4);
    if (start) texels = ((Outlined *)memcpy(cached(cache, start), &key, sizeof key))->texels;
    if (!found) make_outlined(texels, cache->frame, style, *cell, paint);
    quad->form.as_trimmed = quad->form.box[0] == -1 && quad->form.box[1] == -1
        && quad->form.box[2] == width - 3 && quad->form.box[3] == height - 3;
    for (int side = 0; side < 4; side++) quad->form.box[side] += 2;
    quad->form.is_styled = 0, *cell = (Cell){texels, width, height}, *paint = unshaded(*paint);
    return start != 0;
}
