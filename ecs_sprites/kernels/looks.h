/* Rows of a crowd differ in position, scale, rotation and colour, but have few *looks*. Once one row with a
 * look has been through the vertex stage, the others need only their corners found, and a vector of upright
 * ones is placed at once.
 */
#pragma once
#include "outline_cache.h"

enum {
    LOOK_BITS = 10,
    UNSIZED = 1 << 30,
    BLOCK_ROWS = 64, /* of the draw list at a time, with a bit for each in a word */
};

typedef struct {
    const char *first;
    ptrdiff_t step; /* in bytes; 0 where all rows share one value */
} Attribute;

typedef struct {
    Cell cell;
    int can_be_cached;
    int margins; /* 0, or for a filtered quad what `margins_of` gives */
} Art;

typedef struct {
    uint32_t sprite, frame, style;
    int row; /* the one that it was taken from */
    int is_shaded; /* whether its cell has that row's colour and flash in it */
    int across, down; /* less 1, the size in 64ths of a pixel that its `Found` is for; or UNSIZED */
    Form form; /* which is not styled */
    Art art;
} Look;

/* A look's cached sprites and maps of lines, or 0. Rounding gives it up to three sizes each way, and it may
 * start at any 64th of a pixel. */
typedef struct {
    uint32_t sprites[3][64], lines[3][64];
} Found;

typedef struct {
    uint32_t is_used[1 << LOOK_BITS];
    Look slots[1 << LOOK_BITS];
    Found found[1 << LOOK_BITS];
} Looks;

/* For words or for vectors. */
#define LOOK_SLOT(sprite, frame, style) \
    (((((sprite) * 97 + ((style) ^ (style) >> 15)) * 0x9E3779B1u >> (32 - LOOK_BITS)) + (frame)) \
     % (1 << LOOK_BITS))

/* A row's pixels, perhaps outside the picture. For a cached sprite, `right` is instead its start in the
 * cache, negated, and `bottom` is the start of the map of its lines. */
typedef struct {
    int left, top, right, bottom;
} Entry;

/* Some rows on their way to being placed, from the front. */
typedef struct {
    uint32_t slots[BLOCK_ROWS];
    int edges[4][BLOCK_ROWS]; /* as `slide` gives them */
} Block;

/* The index in words of a vector of rows, from `row` back to no further than `last`. */
INLINE Words places_back(Attribute attribute, int row, int last) {
    const Words back = smaller(lane_numbers(), (Words){0} + (uint32_t)(row - last));
    return ((uint32_t)(row - last) - back) * (uint32_t)(attribute.step / 4);
}

INLINE Words words_back(Attribute attribute, int row, int last) {
    const uint32_t *words = (const uint32_t *)(attribute.first + attribute.step * last);
    if (!attribute.step) return (Words){0} + words[0];
    Words places = places_back(attribute, row, last);
    SPILL(places);
    return gather(words, (uint32_t *)&places);
}

INLINE Pairs pairs_back(Attribute attribute, int row, int last) {
    const uint32_t *words = (const uint32_t *)(attribute.first + attribute.step * last);
    if (!attribute.step) return (Pairs){(Words){0} + words[0], (Words){0} + words[1]};
    Words places = places_back(attribute, row, last);
    SPILL(places);
    return gather_pairs(words, (uint32_t *)&places);
}

#define OF_LOOKS(member) gather_pairs((const uint32_t *)&looks->slots->member, (uint32_t *)&starts)

/* Find the slots of `count` rows from `front` back, where sprite, frame and style alone tell a look. Gives a
 * bit for each row whose look is known, and which has no rotation. */
INLINE uint64_t find_slots(
    Block *block, const Looks *looks, int front, int count, Attribute sprites, Attribute frames,
    Attribute styles, Attribute rotations
) {
    uint64_t known = 0;
    for (int n = 0, last = front + 1 - count; n < count; n += LANES) {
        const Words is_level = (Words)((Floats)words_back(rotations, front - n, last) == 0);
        if (!any(is_level)) continue;
        const Words sprite = words_back(sprites, front - n, last);
        const Words frame = words_back(frames, front - n, last), style = words_back(styles, front - n, last);
        const Words slot = LOOK_SLOT(sprite, frame, style);
        Words starts = slot * (uint32_t)(sizeof(Look) / 4);
        store(block->slots + n, slot);
        SPILL(starts);
        const Pairs own = OF_LOOKS(sprite);
        Words wrong = (own.left ^ sprite) | (own.right ^ frame) | ~gather(looks->is_used, block->slots + n);
        if (styles.step) wrong |= OF_LOOKS(style).left ^ style;
        known |= (uint64_t)top_bits((Words)(wrong == 0) & is_level & first_lanes(count - n)) << n;
    }
    return known;
}

/* A bit for each band of `1 << shift` lines of `part` that a box reaches. */
INLINE Words bands_reached(Words left, Words top, Words right, Words bottom, const Band *part, int shift) {
    const Words zero = {0};
    top = greater(top - (uint32_t)part->top, zero);
    bottom = smaller(bottom, zero + (uint32_t)part->bottom) - (uint32_t)part->top;
    const Ints is_in = ((Ints)smaller(right, zero + (uint32_t)part->width) > (Ints)greater(left, zero))
        & ((Ints)bottom > (Ints)top);
    return (Words)is_in & bits_from(top >> shift) & ~bits_from(((bottom - 1) >> shift) + 1);
}

/* `slide`, and a look in their `Found`, for the rows of a block that have bits in `known`. It sets all the
 * entries, but takes from `known` those that it could not place. Gives a bit for each of the others that
 * reaches the picture and has no cached sprite yet. */
OUT_OF_LINE uint64_t slide_block(
    Entry *restrict entries, uint32_t *restrict reached, Block *restrict block, uint64_t *known,
    const Looks *looks, const Lens *lens, const Band *part, int shift, int front, int count,
    Attribute positions, Attribute scales
) {
    uint64_t slid = 0, wanted = 0;
    int boxes[4][BLOCK_ROWS];
    for (int n = 0, last = front + 1 - count; n < BLOCK_ROWS; n += LANES) {
        Words is_slid = lanes_of(*known >> n);
        store(reached + n, (Words){0});
        if (!any(is_slid)) continue;
        const Words slot = load(block->slots + n) & is_slid;
        Words starts = slot * (uint32_t)(sizeof(Look) / 4), low[2], high[2], places[2];
        SPILL(starts);
        const Pairs at = pairs_back(positions, front - n, last), scale = pairs_back(scales, front - n, last);
        const Pairs near = OF_LOOKS(form.edges[0]), far = OF_LOOKS(form.edges[2]);
        const Pairs centre = OF_LOOKS(form.centre), turn = OF_LOOKS(form.cosine), size = OF_LOOKS(across);
        Words fits = is_slid &= (Words)((Floats)turn.right == 0);
#pragma GCC unroll 2
        for (int axis = 0; axis < 2; axis++) {
#define ALONG(pairs) (axis ? pairs.right : pairs.left)
            const Floats place = lens->snap ? floored((Floats)ALONG(at) + 0.5f) : (Floats)ALONG(at);
            Words edges[2];
#pragma GCC unroll 2
            for (int side = 0; side < 2; side++) {
                Floats edge = place + (Floats)(side ? ALONG(far) : ALONG(near)) * (Floats)ALONG(scale);
                edge = (Floats)turn.left * (edge - (Floats)ALONG(centre));
                edge = floored((edge * lens->stretch[axis] + lens->size[axis] * 0.5f) * 64 + 0.5f);
                is_slid &= (Words)((Floats)((Words)edge & 0x7FFFFFFF) < 0x1p22f);
                edges[side] = truncated((Floats)((Words)edge & is_slid));
                store(block->edges[axis + 2 * side] + n, edges[side]);
            }
            low[axis] = (Words)((Ints)(smaller(edges[0], edges[1]) + 32) >> 6);
            high[axis] = (Words)((Ints)(greater(edges[0], edges[1]) + 32) >> 6);
            const Words larger = edges[1] - edges[0] - ALONG(size), is_kept = (Words)(larger < 3);
            places[axis] = slot * (uint32_t)(sizeof(Found) / 4) + (larger & is_kept) * 64 + edges[0] % 64;
            fits &= is_kept;
#undef ALONG
        }
        SPILL(places);
        const Words sprite = gather(looks->found->sprites[0], (uint32_t *)places);
        const Words lines = gather(looks->found->lines[0], (uint32_t *)(places + 1));
        const Words bands = bands_reached(low[0], low[1], high[0], high[1], part, shift) & is_slid;
        const Ints is_cached = (Ints)fits & (sprite != 0) & (lines != 0);
        store(reached + n, bands), store(boxes[0] + n, low[0]), store(boxes[1] + n, low[1]);
        store(boxes[2] + n, choose(is_cached, -sprite, high[0]));
        store(boxes[3] + n, choose(is_cached, lines, high[1]));
        slid |= (uint64_t)top_bits(is_slid) << n;
        wanted |= (uint64_t)top_bits((Words)((bands != 0) & ~is_cached)) << n;
    }
    for (int n = 0; slid && n < BLOCK_ROWS; n++)
        entries[n] = (Entry){boxes[0][n], boxes[1][n], boxes[2][n], boxes[3][n]};
    *known = slid;
    return wanted;
}
#undef OF_LOOKS
