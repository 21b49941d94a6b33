/* The short way for small, upright, unfiltered sprites at any scale, and for outlines.
 *
 * Along each axis, such a sprite's pixels show its texels in one of a few patterns, or *maps*, which depend on
 * where within a pixel it starts. A *cached sprite* is a cell with its columns mapped, and with bits for its ink
 * and its solid pixels. Its lines are mapped as it is drawn.
 *
 * The cache is emptied for each picture, so it is never stale. When it is full, a sprite is drawn as any other
 * quad is, to the same bytes.
 */
#pragma once
#include "fragments.h"

enum {
    CACHED_SIDE = 32 * (MARGIN_STRIPS - 1),  /* pixels, at most */
    CACHED_TEXELS = 255,  /* each way, at most */
    CACHE_WORDS = 1 << 20,
    SLOT_BITS = 12,
    SCALE_BITS = 10,
    OUTLINE_WORDS = 1 << 17,  /* of the largest outlined cell */
    NO_MAP = 1,  /* in place of the start of one */
};

typedef struct {
    int count, is_plain;  /* pixels, and whether each shows the next texel */
    uint32_t texels[];  /* and two vectors more */
} Map;

typedef struct {
    const uint32_t *source;
    uint32_t map;
    int width, step, lines;  /* `step` and `lines` are the words of a line of texels, and of a column of bits */
    int is_hard, has_solid;
    uint32_t *bits;  /* for each strip of 32 pixels, a column of those with ink and then one of the solid ones */
    uint32_t texels[];
} CachedSprite;

typedef struct {
    int record;
    uint32_t outline;
    Paint paint;
    uint32_t texels[];
} Outlined;

/* Each table has the starts in `words` of what was made, or 0. What loses its slot is made again. */
typedef struct {
    uint32_t used;
    uint32_t maps[1 << SLOT_BITS], sprites[1 << SLOT_BITS], outlined[1 << SLOT_BITS];
    uint32_t scale_keys[1 << SCALE_BITS];
    uint32_t scales[1 << SCALE_BITS][64];  /* a map for each 64th of a pixel at which a sprite may start */
    uint32_t frame[OUTLINE_WORDS], spare[OUTLINE_WORDS];
    uint32_t words[CACHE_WORDS];
} Cache;

INLINE void start_cache(Cache *cache) {
    memset(cache, 0, offsetof(Cache, scales));
    cache->used = 8;
}

INLINE uint32_t slot_of(uint32_t key, int bits) { return key * 0x9E3779B1u >> (32 - bits); }
INLINE void *cached(const Cache *cache, uint32_t start) { return (void *)(cache->words + start); }

INLINE int is_half_full(const Cache *cache) { return cache->used > CACHE_WORDS / 2; }

/* The start of so many new bytes, or 0 if there is no room. */
INLINE uint32_t reserve(Cache *cache, size_t bytes) {
    const uint32_t start = cache->used, words = (bytes + 31) / 32 * 8;
    if (words > CACHE_WORDS - start) return 0;
    cache->used += words;
    return start;
}

/* Whether `slot` holds what `matches` asks for. It looks at a few, and else leaves `slot` at one to replace. */
#define FIND(table, size, slot, matches) ({ \
    int found = 0; \
    for (int tries = 0; table[slot] && !(found = (matches)) && tries < 3; tries++) slot = (slot + 1) % (size); \
    found; \
})

/* `length` is in 64ths of a pixel, and below 0 if flipped. The first pixel's centre is 63.5 - `phase` of them in. */
OUT_OF_LINE uint32_t new_map(Cache *cache, int texels, int length, int phase) {
    const int size = length < 0 ? -length : length, count = (phase + size) >> 6;
    const float rate = (float)texels / (2 * size), margin = (texels + 2) * 0x1p-20f;
    uint32_t places[CACHED_SIDE + 2 * LANES];
    Words doubtful = {0}, shifted = {0}, sum = {0};
    for (int at = 0; at < count; at += LANES) {
        const Words pixel = smaller(lane_numbers() + (uint32_t)at, (Words){0} + (uint32_t)(count - 1));
        const Words away = pixel * 128 + (uint32_t)(127 - 2 * phase);
        const Floats place = floats(length < 0 ? (uint32_t)(2 * size) - away : away) * rate + 1;
        const Words texel = truncated(place);
        /* On the edge between two texels, `draw_quad` would round one way or the other. */
        doubtful |= truncated(place - margin) ^ truncated(place + margin);
        shifted |= texel ^ (pixel + 1), sum += texel * (pixel * pixel + 77);
        store(places + at, texel);
    }
    if (!count || any(doubtful)) return NO_MAP;
    uint32_t key = count;
    for (int lane = 0; lane < LANES; lane++) key += sum[lane];
    uint32_t slot = slot_of(key, SLOT_BITS);
    Map *map;
    if (FIND(cache->maps, 1 << SLOT_BITS, slot, (map = cached(cache, cache->maps[slot]))->count == count && !memcmp(map->texels, places, count * 4)))
        return cache->maps[slot];
    const uint32_t start = reserve(cache, sizeof(Map) + (count + 2 * LANES) * 4);
    if (!start) return NO_MAP;
    map = cached(cache, start);
    map->count = count, map->is_plain = !any(shifted);
    for (int at = 0; at < count; at += LANES) store(map->texels + at, load(places + at));
    store(map->texels + count, (Words){0} + places[count - 1]);
    return cache->maps[slot] = start;
}

/* The map of so many texels between two edges, which are in 64ths of a pixel. */
INLINE uint32_t map_of(Cache *cache, int texels, int from, int to) {
    const int length = to - from, phase = (least(from, to) + 32) & 63;
    const uint32_t key = (uint32_t)length * 256 + texels;
    uint32_t slot = slot_of(key, SCALE_BITS);
    if (!FIND(cache->scale_keys, 1 << SCALE_BITS, slot, cache->scale_keys[slot] == key)) {
        /* Sprites with a scale of their own would only push out the rest. */
        if (cache->scale_keys[slot]) return NO_MAP;
        cache->scale_keys[slot] = key;
        memset(cache->scales[slot], 0, sizeof cache->scales[slot]);
    }
    uint32_t *map = cache->scales[slot] + phase;
    if (!*map) *map = new_map(cache, texels, length, phase);
    return *map;
}

OUT_OF_LINE uint32_t new_sprite(Cache *cache, Cell cell, uint32_t columns) {
    const Map *map = cached(cache, columns);
    const int step = in_vectors(map->count), lines = cell.height + LANES, strips = (step + 31) / 32;
    /* A sprite that is clipped on the left is read past the end of each line. */
    const int texels = step * cell.height + LANES, bits = strips * 2 * lines;
    const uint32_t start = reserve(cache, sizeof(CachedSprite) + (texels + bits) * 4);
    if (!start) return 0;
    CachedSprite *sprite = cached(cache, start);
    *sprite = (CachedSprite){cell.texels, columns, map->count, step, lines, 0, 0, sprite->texels + texels};
    memset(sprite->bits, 0, bits * 4);
    uint32_t soft = 0, solids = 0;
    for (int x = 0; x < step; x += LANES) {
        const Picks picks = picks_of(load(map->texels + x), cell.width);
        const Words wanted = first_lanes(map->count - x);
        uint32_t *column = sprite->bits + x / 32 * 2 * lines;
        for (int y = 0; y < cell.height; y++) {
            const Words colors = pick(cell.texels + y * cell.width, &picks) & wanted;
            const uint32_t ink = top_bits((Words)(colors != 0)), solid = solid_bits(colors);
            store(sprite->texels + y * step + x, colors);
            column[y] |= ink << x % 32, column[lines + y] |= solid << x % 32;
            soft |= ink ^ solid, solids |= solid;
        }
    }
    sprite->is_hard = !soft, sprite->has_solid = solids != 0;
    return start;
}

/* The cached sprite for a cell with those edges, or 0. `lines` gets its map for them. */
INLINE uint32_t sprite_of(Cache *cache, Cell cell, const int *edges, uint32_t *lines) {
    const unsigned most = CACHED_SIDE * 64, across = edges[2] - edges[0] + most, down = edges[3] - edges[1] + most;
    if (across > 2 * most || down > 2 * most) return 0;
    const uint32_t columns = map_of(cache, cell.width - 2, edges[0], edges[2]);
    *lines = map_of(cache, cell.height - 2, edges[1], edges[3]);
    if (columns == NO_MAP || *lines == NO_MAP) return 0;
    uint32_t slot = slot_of((uint32_t)(uintptr_t)cell.texels * 31 + columns, SLOT_BITS);
    const CachedSprite *sprite;
    if (FIND(cache->sprites, 1 << SLOT_BITS, slot, (sprite = cached(cache, cache->sprites[slot]))->source == cell.texels && sprite->map == columns && sprite->lines == cell.height + LANES))
        return cache->sprites[slot];
    return cache->sprites[slot] ? 0 : (cache->sprites[slot] = new_sprite(cache, cell, columns));
}

INLINE int can_be_cached(Cell cell) {
    return least(cell.width, cell.height) > 2 && greatest(cell.width, cell.height) <= CACHED_TEXELS + 2;
}

/* Filtering changes nothing where texels lie exactly on pixels, as those of text mostly do. Such a quad takes in
 * its cell's border on some sides, which is clear there. This gives 16, and a bit for each of those. */
INLINE int margins_of(const float *box, Cell cell) {
    return 16 | (box[0] == 0) | (box[1] == 0) << 1 | (box[2] == cell.width) << 2 | (box[3] == cell.height) << 3;
}

/* Take those margins off a filtered quad's `edges` and `box`. False, with no change, unless it is so placed. */
INLINE int drop_margins(int margins, Cell cell, int *edges, int *box) {
    const int left = margins & 1, top = margins >> 1 & 1, right = margins >> 2 & 1, bottom = margins >> 3 & 1;
    if ((edges[0] | edges[1]) & 63 || edges[2] - edges[0] != (cell.width - 2 + left + right) * 64) return 0;
    if (edges[3] - edges[1] != (cell.height - 2 + top + bottom) * 64) return 0;
    box[0] += left, box[1] += top, box[2] -= right, box[3] -= bottom;
    for (int side = 0; side < 4; side++) edges[side] = box[side] * 64;
    return 1;
}

/* Whether a cached sprite at `x`, `y` can be seen in a band that it reaches. With `marks`, it hides what is behind. */
INLINE int sprite_shows(
    Hidden *hidden, const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, int marks
) {
    const int top = greatest(y, band->top), count = least(y + map->count, band->bottom) - top, lines = sprite->lines;
    const uint32_t *places = map->texels + (top - y), *bits = sprite->bits;
    uint32_t *words = hidden_at(hidden, x, top - band->top);
    Words seen = {0};
    for (int left = sprite->width; left > 0; left -= 32, words += STRIP_WORDS, bits += 2 * lines) {
        for (int n = 0; n < count; n += LANES) {
            const Words wanted = first_lanes(count - n);
            Words ink, solid;
            if (map->is_plain) {
                ink = load(bits + places[n]), solid = load(bits + lines + places[n]);
            } else {
                const Picks picks = picks_of(load(places + n), lines);
                ink = pick(bits, &picks), solid = pick(bits + lines, &picks);
            }
            seen |= ink & wanted & ~hidden_bits(words + n, x);
            if (marks) hide(words + n, x, solid & wanted);
        }
    }
    return any(seen);
}

INLINE void lay_in_way(
    uint32_t *to, ptrdiff_t to_step, const uint32_t *from, int step, const uint32_t *places, int lines, int width,
    const Paint *paint, const Shader *shader, int way, int blend
) {
    for (int line = 0; line < lines; line++, to += to_step) {
        const uint32_t *colors = from + places[line] * step;
        for (int at = 0; at < width; at += LANES)
            store(to + at, blended(shade(load(colors + at), shader, way), load(to + at), paint, blend));
    }
}

OUT_OF_LINE void lay_sprite(const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, const Paint *paint) {
    const int left = greatest(x, 0), top = greatest(y, band->top), lines = least(y + map->count, band->bottom) - top;
    /* Its clear padding is laid too, as whole vectors are quicker. */
    const int step = sprite->step, width = least(x + step, band->width) - left, most = width & -LANES;
    const uint32_t *from = sprite->texels + (left - x), *places = map->texels + (top - y);
    const int blend = blend_of(paint);
    uint32_t *to = pixel_at(band, left, top);
    Shader shader;
    prepare_shader(&shader, paint);
    const int way = shader.way;
    /* Each LAY is a copy of the loop, from which the compiler drops the branches that its case rules out. */
#define LAY(width, way, blend) lay_in_way(to, band->step, from, step, places, lines, width, paint, &shader, way, blend)
    if (blend == ALPHA && way == PLAIN && sprite->is_hard) {
        if (most == 16) LAY(16, PLAIN, HARD);
        else if (most == 24) LAY(24, PLAIN, HARD);
        else LAY(most, PLAIN, HARD);
    }
    else if (blend == ALPHA && way == PLAIN) LAY(most, PLAIN, ALPHA);
    else if (blend == ALPHA && way == TINTED) LAY(most, TINTED, ALPHA);
    else if (blend == ALPHA && way == FADED) LAY(most, FADED, ALPHA);
    else if (blend == ADDITIVE && way == PLAIN) LAY(most, PLAIN, ADDITIVE);
    else if (blend == ADDITIVE && way == FADED) LAY(most, FADED, ADDITIVE);
    else LAY(most, way, blend);
#undef LAY
    for (int line = 0; width > most && line < lines; line++, to += band->step) {
        const Words colors = shade(load(from + places[line] * step + most) & first_lanes(width - most), &shader, way);
        put(to + most, band->width - left - most, colors, paint, blend);
    }
}

/* ---- Outlines ---- */

/* Whether a styled quad shows its frame texel for texel, with an outline round it. */
INLINE int is_only_outlined(const Quad *quad) {
    const Style *style = &quad->style;
    if (!quad->form.is_styled || style->shape || style->linear || !(style->outline >> 24)) return 0;
    for (int axis = 0; axis < 2; axis++) {
        const float side = style->side[axis], low = style->borders[axis], high = style->borders[axis + 2];
        if (!(style->size[axis] == side && side >= 1 && side < 4096 && side == (int)side)) return 0;
        if (!(low >= 0 && high >= 0 && low + high < side && fabsf(style->shift[axis]) < 4096)) return 0;
    }
    return (style->side[0] + 6 + 2 * 8) * (style->side[1] + 7) <= OUTLINE_WORDS;
}

/* The whole frame, shaded, with its outline and then a border. */
OUT_OF_LINE void make_outlined(uint32_t *to, uint32_t *frame, const Style *style, Cell cell, const Paint *paint) {
    const int width = (int)style->side[0], height = (int)style->side[1], step = in_vectors(width) + 2 * LANES + 4;
    const Words edge = edge_of(style->outline, paint);
    Shader shader;
    prepare_shader(&shader, paint);
    memset(frame, 0, step * (height + 6) * 4);
    for (int x = 0; x < width; x += LANES) {
        const Picks picks = picks_of(nearest(floats(lane_numbers() + (uint32_t)x) + style->shift[0], cell.width), cell.width);
        for (int y = 0; y < height; y++) {
            const int line = least(greatest(y + (int)style->shift[1], 0), cell.height - 1);
            store(frame + (y + 3) * step + x + 3, pick(cell.texels + line * cell.width, &picks) & first_lanes(width - x));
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

/* Make a quad that `is_only_outlined` a plain one, of another cell. False if that lasts only until the next call. */
OUT_OF_LINE int take_outline(Cache *cache, Quad *quad, Cell *cell, Paint *paint) {
    const Style *style = &quad->style;
    const int width = (int)style->side[0] + 4, height = (int)style->side[1] + 4;
    const Outlined key = {quad->form.record, style->outline, {paint->tint, paint->flash, paint->blend, paint->cutoff, 0, 0}};
    uint32_t slot = slot_of(((key.record * 61 + key.outline) * 61 + paint->tint) * 61 + paint->flash, SLOT_BITS), start = 0;
    uint32_t *texels = cache->spare;
    const int found = FIND(cache->outlined, 1 << SLOT_BITS, slot, !memcmp(cached(cache, cache->outlined[slot]), &key, sizeof key));
    if (found) start = cache->outlined[slot];
    else if (!cache->outlined[slot]) start = cache->outlined[slot] = reserve(cache, sizeof key + (width * height + LANES) * 4);
    if (start) texels = ((Outlined *)memcpy(cached(cache, start), &key, sizeof key))->texels;
    if (!found) make_outlined(texels, cache->frame, style, *cell, paint);
    quad->form.as_trimmed = quad->form.box[0] == -1 && quad->form.box[1] == -1 && quad->form.box[2] == width - 3 && quad->form.box[3] == height - 3;
    for (int side = 0; side < 4; side++) quad->form.box[side] += 2;
    quad->form.is_styled = 0, *cell = (Cell){texels, width, height}, *paint = unshaded(*paint);
    return start != 0;
}
