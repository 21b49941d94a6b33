/* Which pixels of a band are hidden by something solid in front: a bit for each.
 *
 * The band is cut into strips 32 pixels wide, with a word for each line, so that a vector holds several lines.
 * What lies outside the band counts as hidden, which saves clipping.
 */
#pragma once
#include "vectors.h"

enum {
    MOST_LINES = 64,  /* of a band */
    STRIP_WORDS = MOST_LINES + 8,
    MARGIN_STRIPS = 5,  /* on each side */
};

typedef struct {
    uint32_t *words;
    int length, first_open;
} Hidden;

INLINE int hidden_length(int width) { return (width / 32 + 1 + 2 * MARGIN_STRIPS) * STRIP_WORDS; }

static void start_hidden(Hidden *hidden, int width, int lines) {
    hidden->length = hidden_length(width), hidden->first_open = 0;
    memset(hidden->words, 255, hidden->length * sizeof(uint32_t));
    for (int x = 0; x < width; x += 32) {
        uint32_t *strip = hidden->words + (x / 32 + MARGIN_STRIPS) * STRIP_WORDS;
        const uint32_t outside = width - x < 32 ? ~0u << (width - x) : 0;
        for (int line = 0; line < lines; line += LANES) store(strip + line, ~first_lanes(lines - line) | outside);
    }
}

INLINE int all_is_hidden(Hidden *hidden) {
    while (hidden->first_open < hidden->length && !any(~load(hidden->words + hidden->first_open)))
        hidden->first_open += LANES;
    return hidden->first_open == hidden->length;
}

INLINE uint32_t *hidden_at(const Hidden *hidden, int x, int line) {
    return hidden->words + ((x >> 5) + MARGIN_STRIPS) * STRIP_WORDS + line;
}

/* The 32 pixels from `x` on lie in two strips. `words` is from `hidden_at`. */
INLINE Words hidden_bits(const uint32_t *words, int x) {
    return load(words) >> (x & 31) | load(words + STRIP_WORDS) << 1 << (31 - (x & 31));
}

INLINE void hide(uint32_t *words, int x, Words bits) {
    store(words, load(words) | bits << (x & 31));
    store(words + STRIP_WORDS, load(words + STRIP_WORDS) | bits >> 1 >> (31 - (x & 31)));
}

/* Whether any of a box within the band can be seen. With `marks`, it is hidden from then on. */
INLINE int box_shows(Hidden *hidden, int left, int top, int right, int bottom, int marks) {
    Words seen = {0};
    for (int x = left; x < right; x += 32) {
        uint32_t *words = hidden_at(hidden, x, 0), columns = ~0u >> greatest(32 - (right - x), 0);
        for (int line = top; line < bottom; line += LANES) {
            const Words bits = first_lanes(bottom - line) & columns;
            seen |= bits & ~hidden_bits(words + line, x);
            if (marks) hide(words + line, x, bits);
        }
    }
    return any(seen);
}
