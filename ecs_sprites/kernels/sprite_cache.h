/* The short way for small, upright, unfiltered sprites at any scale.
 *
 * Along each axis, such a sprite's pixels show its texels in one of a few patterns, or *maps*, which depend
 * on where within a pixel it starts. A *cached sprite* is a cell with its columns mapped, and with bits for
 * its ink and its solid pixels. Its lines are mapped as it is drawn.
 *
 * The cache is emptied for each picture, so it is never stale. When it is full, a sprite is drawn as any
 * other quad is, to the same bytes.
 */
#pragma once
#include "fragments.h"

enum {
    CACHED_SIDE = 32 * (MARGIN_STRIPS - 1), /* pixels, at most */
    CACHED_TEXELS = 255, /* each way, at most */
    CACHE_WORDS = 1 << 20,
    SLOT_BITS = 12,
    SCALE_BITS = 10,
    OUTLINE_WORDS = 1 << 17, /* of the largest outlined cell */
    NO_MAP = 1, /* in place of the start of one */
};

typedef struct {
    int count; /* of pixels */
    int is_plain,
        is_enlarged; /* whether each shows the next texel, and whether each shows that or the same */
    uint32_t texels[]; /* and two vectors more */
} Map;

typedef struct {
    const uint32_t *source;
    uint32_t map;
    int width, step,
        lines; /* `step` and `lines` are the words of a line of texels, and of a column of bits */
    int is_hard, has_solid, is_solid; /* the last is for all within the border */
    uint32_t
        *bits; /* for each strip of 32 pixels, a column of those with ink and then one of the solid ones */
    ALIGNED uint32_t texels[];
} CachedSprite;

/* One thread's. Each table has the starts of what was made, or 0. What loses its slot is made again.
 *
 * Starts are counted from the `words` of the first thread's cache, so that any thread can follow them. */
typedef struct {
    uint32_t *base, used, end;
    uint32_t maps[1 << SLOT_BITS], sprites[1 << SLOT_BITS], outlined[1 << SLOT_BITS];
    uint32_t scale_keys[1 << SCALE_BITS];
    uint32_t scales[1 << SCALE_BITS][64]; /* a map for each 64th of a pixel at which a sprite may start */
    uint32_t frame[OUTLINE_WORDS], spare[OUTLINE_WORDS];
    ALIGNED uint32_t words[CACHE_WORDS];
} Cache;

INLINE void start_cache(Cache *cache, Cache *first) {
    memset(cache, 0, offsetof(Cache, scales));
    const uint32_t start = cache->words - first->words;
    cache->base = first->words, cache->used = start + 16, cache->end = start + CACHE_WORDS;
}

INLINE uint32_t slot_of(uint32_t key, int bits) { return key * 0x9E3779B1u >> (32 - bits); }
INLINE void *cached(const Cache *cache, uint32_t start) { return cache->base + start; }

INLINE int is_half_full(const Cache *cache) { return cache->end - cache->used < CACHE_WORDS / 2; }

/* The start of so many new bytes, or 0 if there is no room. */
INLINE uint32_t reserve(Cache *cache, size_t bytes) {
    const uint32_t start = cache->used, words = (bytes + 63) / 64 * 16;
    if (words > cache->end - start) return 0;
    cache->used += words;
    return start;
}

/* Whether `slot` holds what `matches` asks for. It looks at a few, and else leaves `slot` at one to replace.
 */
#define FIND(table, size, slot, matches) \
    ({ \
        int found = 0; \
        for (int tries = 0; table[slot] && !(found = (matches)) && tries < 3; tries++) \
            slot = (slot + 1) % (size); \
        found; \
    })

/* `length` is in 64ths of a pixel, and below 0 if flipped. The first pixel's centre is 63.5 - `phase` of them
 * in. */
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
    if (FIND(
            cache->maps, 1 << SLOT_BITS, slot,
            (map = cached(cache, cache->maps[slot]))->count == count
                && !memcmp(map->texels, places, count * 4)
        ))
        return cache->maps[slot];
    const uint32_t start = reserve(cache, sizeof(Map) + (count + 2 * LANES) * 4);
    if (!start) return NO_MAP;
    map = cached(cache, start);
    map->count = count, map->is_plain = !any(shifted), map->is_enlarged = length > texels * 64;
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
    *sprite = (CachedSprite){cell.texels, columns, map->count, step, lines, 0, 0, 0, sprite->texels + texels};
    memset(sprite->bits, 0, bits * 4);
    uint32_t soft = 0, solids = 0, holes = 0;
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
            if (y > 0 && y < cell.height - 1) holes |= top_bits(wanted) ^ solid;
        }
    }
    sprite->is_hard = !soft, sprite->has_solid = solids != 0, sprite->is_solid = !holes;
    return start;
}

/* The cached sprite for a cell with those edges, or 0. `lines` gets its map for them. */
INLINE uint32_t sprite_of(Cache *cache, Cell cell, const int *edges, uint32_t *lines) {
    const unsigned most = CACHED_SIDE * 64, across = edges[2] - edges[0] + most;
    const unsigned down = edges[3] - edges[1] + most;
    if (across > 2 * most || down > 2 * most) return 0;
    const uint32_t columns = map_of(cache, cell.width - 2, edges[0], edges[2]);
    *lines = map_of(cache, cell.height - 2, edges[1], edges[3]);
    if (columns == NO_MAP || *lines == NO_MAP) return 0;
    uint32_t slot = slot_of((uint32_t)(uintptr_t)cell.texels * 31 + columns, SLOT_BITS);
    const CachedSprite *sprite;
    if (FIND(
            cache->sprites, 1 << SLOT_BITS, slot,
            (sprite = cached(cache, cache->sprites[slot]))->source == cell.texels && sprite->map == columns
                && sprite->lines == cell.height + LANES
        ))
        return cache->sprites[slot];
    return cache->sprites[slot] ? 0 : (cache->sprites[slot] = new_sprite(cache, cell, columns));
}

INLINE int can_be_cached(Cell cell) {
    return least(cell.width, cell.height) > 2 && greatest(cell.width, cell.height) <= CACHED_TEXELS + 2;
}

/* Filtering changes nothing where texels lie exactly on pixels, as those of text mostly do. Such a quad takes
 * in its cell's border on some sides, which is clear there. This gives 16, and a bit for each of those. */
INLINE int margins_of(const float *box, Cell cell) {
    return 16 | (box[0] == 0) | (box[1] == 0) << 1 | (box[2] == cell.width) << 2
        | (box[3] == cell.height) << 3;
}

/* Take those margins off a filtered quad's `edges` and `box`. False, with no change, unless it is so placed.
 */
INLINE int drop_margins(int margins, Cell cell, int *edges, int *box) {
    const int left = margins & 1, top = margins >> 1 & 1, right = margins >> 2 & 1, bottom = margins >> 3 & 1;
    if ((edges[0] | edges[1]) & 63 || edges[2] - edges[0] != (cell.width - 2 + left + right) * 64) return 0;
    if (edges[3] - edges[1] != (cell.height - 2 + top + bottom) * 64) return 0;
    box[0] += left, box[1] += top, box[2] -= right, box[3] -= bottom;
    for (int side = 0; side < 4; side++) edges[side] = box[side] * 64;
    return 1;
}

INLINE int sprite_is_surely_hidden(
    const Hidden *hidden, const Band *band, const CachedSprite *sprite, const Map *map, int x, int y
) {
    if (sprite->width > 32 || map->count > MARGIN_LINES) return 0;
    return is_surely_hidden(hidden, x, y - band->top, sprite->width, map->count);
}

/* A bit for each line of a band in which a cached sprite shows. With `marks`, it hides what is behind. */
INLINE uint64_t lines_seen(
    Hidden *hidden, const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, int marks
) {
    /* Loops of one length are quicker than shorter ones that vary. */
    const int top = greatest(y, band->top - MARGIN_LINES);
    const int count = least(y + map->count, band->bottom + MARGIN_LINES) - top;
    const ptrdiff_t lines = sprite->lines;
    const uint32_t *places = map->texels + (top - y), *bits = sprite->bits;
    uint32_t *words = hidden_at(hidden, x, top - band->top);
    uint64_t seen = 0;
    for (int left = sprite->width; left > 0; left -= 32, words += STRIP_WORDS, bits += 2 * lines) {
        for (ptrdiff_t n = 0; n < count; n += LANES) {
            const Words inside = first_lanes(count - n);
            Words ink, solid;
            if (map->is_plain) {
                ink = load(bits + places[n]), solid = load(bits + lines + places[n]);
            } else {
                const Words wanted = load(places + n);
                const Picks picks = LANES > 4 && map->is_enlarged ? (Picks){wanted - places[n], places[n], 1}
                                                                  : picks_of(wanted, lines);
                ink = pick(bits, &picks), solid = pick(bits + lines, &picks);
            }
            /* No line outside the band shows, so the bits may wrap round. */
            const uint64_t some = top_bits((Words)((ink & inside & ~hidden_bits(words + n, x)) != 0));
            const unsigned shift = (top - band->top + n) & 63;
            seen |= some << shift | some >> (-shift & 63);
            if (marks) hide(words + n, x, solid & inside);
        }
    }
    return seen;
}

/* The part of a cached sprite that is in a band. */
typedef struct {
    uint32_t *to;
    const uint32_t *from, *places;
    ptrdiff_t to_step, step, height;
    uint64_t lines; /* a bit for each that is wanted */
} Patch;

/* `lines` has a bit for each line of the band. */
INLINE Patch patch_of(
    const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, uint64_t lines
) {
    const int left = greatest(x, 0), top = greatest(y, band->top);
    const int height = least(y + map->count, band->bottom) - top;
    const uint32_t *from = sprite->texels + (left - x), *places = map->texels + (top - y);
    lines = height > 0 ? lines >> (top - band->top) & ~(uint64_t)0 >> (64 - height) : 0;
    return (Patch){pixel_at(band, left, top), from, places, band->step, sprite->step, height, lines};
}

INLINE void lay_in_way(
    Patch patch, ptrdiff_t width, const Paint *paint, const Shader *shader, int way, int blend
) {
    for (; patch.lines; patch.lines &= patch.lines - 1) {
        const ptrdiff_t line = __builtin_ctzll(patch.lines);
        const uint32_t *colors = patch.from + patch.places[line] * patch.step;
        uint32_t *to = patch.to + line * patch.to_step;
        for (ptrdiff_t at = 0; at < width; at += LANES)
            store(to + at, blended(shade(load(colors + at), shader, way), load(to + at), paint, blend));
    }
}

/* A sprite's clear padding is laid too, as whole vectors are quicker. */
OUT_OF_LINE void lay_sprite(
    const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, uint64_t lines,
    const Paint *paint
) {
    const Patch patch = patch_of(band, sprite, map, x, y, lines);
    const int room = band->width - greatest(x, 0), blend = blend_of(paint);
    const int width = least(sprite->step + least(x, 0), room), most = width & -LANES;
    Shader shader;
    prepare_shader(&shader, paint);
    const int way = shader.way;
    /* Each LAY is a copy of the loop, from which the compiler drops the branches that its case rules out. */
#define LAY(way, blend) lay_in_way(patch, most, paint, &shader, way, blend)
    if (blend == ALPHA && way == PLAIN) LAY(PLAIN, ALPHA);
    else if (blend == ALPHA && way == TINTED) LAY(TINTED, ALPHA);
    else if (blend == ALPHA && way == FADED) LAY(FADED, ALPHA);
    else if (blend == ADDITIVE && way == PLAIN) LAY(PLAIN, ADDITIVE);
    else if (blend == ADDITIVE && way == FADED) LAY(FADED, ADDITIVE);
    else LAY(way, blend);
#undef LAY
    for (int line = 0; width > most && line < patch.height; line++) {
        Words colors = load(patch.from + patch.places[line] * patch.step + most) & first_lanes(width - most);
        put(patch.to + line * patch.to_step + most, room - most, shade(colors, &shader, way), paint, blend);
    }
}

/* Copy lines of at least 16 pixels, in `pieces` of that many, of which the last may overlap. */
INLINE void copy_lines(Patch patch, ptrdiff_t width, ptrdiff_t pieces) {
#pragma GCC unroll 2
    for (ptrdiff_t line = 0; line < patch.height; line++, patch.to += patch.to_step) {
        const uint32_t *colors = patch.from + patch.places[line] * (pieces == 1 ? 16 : patch.step);
        for (ptrdiff_t n = 0; n < pieces; n++) {
            const ptrdiff_t first = n + 1 < pieces ? n * 16 : width - 16;
            __builtin_prefetch(patch.to + first + 64, 1); /* for a tile further along */
            for (int at = 0; at < 16; at += LANES) store(patch.to + first + at, load(colors + first + at));
        }
    }
}

INLINE void lay_hard(Patch patch, ptrdiff_t step) {
    patch.step = step;
    lay_in_way(patch, step, NULL, NULL, PLAIN, HARD);
}

/* `lay_sprite` with no tint or flash, and the usual blend. False, with nothing done, unless it is hard and
 * within the picture, as most are, or solid. */
INLINE int lay_plain_sprite(
    const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, uint64_t lines
) {
    const ptrdiff_t step = sprite->step, width = least(x + sprite->width, band->width) - greatest(x, 0);
    const Patch patch = patch_of(band, sprite, map, x, y, lines);
    if (sprite->is_solid && width >= 16) {
        if (step == 16) copy_lines(patch, 16, 1);
        else if (width <= 32) copy_lines(patch, width, 2);
        else if (width <= 48) copy_lines(patch, width, 3);
        else copy_lines(patch, width, (width + 15) / 16);
    } else if (!(sprite->is_hard && x >= 0 && x + step <= band->width)) return 0;
    else if (step == 16) lay_hard(patch, 16);
    else if (step == 24) lay_hard(patch, 24);
    else if (step == 32) lay_hard(patch, 32);
    else if (step == 40) lay_hard(patch, 40);
    else lay_hard(patch, step);
    return 1;
}
