/* Which pixels of a band are hidden by something solid in front: a bit for each.
 *
 * The band is cut into strips 32 pixels wide, with a word for each line, so that a vector holds several
 * lines. What lies outside the band counts as hidden, which saves clipping.
 */
#pragma once
#include "vectors.h"

enum {
    MOST_LINES = 64, /* of a band */
    MARGIN_LINES = 32, /* above and below */
    STRIP_WORDS = MOST_LINES + 2 * MARGIN_LINES + 8,
    MARGIN_STRIPS = 5, /* on each side */
};

typedef struct {
    uint32_t *words;
    int strips, first_open;
} Hidden;

INLINE int hidden_length(int width) { return (width / 32 + 1 + 2 * MARGIN_STRIPS) * STRIP_WORDS; }

INLINE uint32_t *hidden_at(const Hidden *hidden, int x, int line) {
    return hidden->words + ((x >> 5) + MARGIN_STRIPS) * STRIP_WORDS + MARGIN_LINES + line;
}

/* For each band of a picture, once all of `words` has been set. */
static void start_hidden(Hidden *hidden, int width, int lines) {
    hidden->strips = (width + 31) / 32, hidden->first_open = 0;
    for (int x = 0; x < width; x += 32) {
        uint32_t *strip = hidden_at(hidden, x, 0);
        const uint32_t outside = width - x < 32 ? ~0u << (width - x) : 0;
        for (int line = 0; line < MOST_LINES; line += LANES)
            store(strip + line, ~first_lanes(lines - line) | outside);
    }
}

INLINE int all_is_hidden(Hidden *hidden) {
    for (; hidden->first_open < hidden->strips; hidden->first_open++) {
        Words open = {0};
        for (int line = 0; line < MOST_LINES; line += LANES)
            open |= ~load(hidden_at(hidden, hidden->first_open * 32, line));
        if (any(open)) return 0;
    }
    return 1;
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

/* A quicker test, for a box of at most 32 by MARGIN_LINES that reaches the band. It may miss a flat one. */
INLINE int is_surely_hidden(const Hidden *hidden, int x, int y, int width, int height) {
    const uint32_t *words = hidden_at(hidden, x, y);
    const ptrdiff_t last = greatest(height - LANES, 0);
    Words first = load(words + last), second = load(words + STRIP_WORDS + last);
    for (ptrdiff_t n = 0; n < last; n += LANES)
        first &= load(words + n), second &= load(words + STRIP_WORDS + n);
    const uint64_t columns = (uint64_t)(~0u >> (32 - width)) << (x & 31);
    return !any((~first & (uint32_t)columns) | (~second & (uint32_t)(columns >> 32)));
}
