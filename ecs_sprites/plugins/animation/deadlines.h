/* The two loops that the frame timers spend their time in. */

#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Write the numbers of those of `count` deadlines that have come, and count them. `due` has 4 to spare. */
static inline int find_due(const int64_t *deadlines, int count, int64_t now, int *due) {
    size_t many = 0;
    int row = 0;
#ifdef __SSE2__
    /* For four bits that say which lie ahead, the places of the others, and how many those are. */
    static const int places[16][4] = {
        {0, 1, 2, 3}, {1, 2, 3}, {0, 2, 3}, {2, 3}, {0, 1, 3}, {1, 3}, {0, 3}, {3},
        {0, 1, 2},    {1, 2},    {0, 2},    {2},    {0, 1},    {1},    {0},    {0},
    };
    static const size_t counts[16] = {4, 3, 3, 2, 3, 2, 2, 1, 3, 2, 2, 1, 2, 1, 1, 0};
    __m128i time = _mm_set1_epi64x(now), first = _mm_setzero_si128();
    for (; row + 4 <= count; row += 4, first = _mm_add_epi32(first, _mm_set1_epi32(4))) {
        const __m128i *at = (const __m128i *)(deadlines + row);
        __m128 low = _mm_castsi128_ps(_mm_sub_epi64(time, _mm_loadu_si128(at)));
        __m128 high = _mm_castsi128_ps(_mm_sub_epi64(time, _mm_loadu_si128(at + 1)));
        int later = _mm_movemask_ps(_mm_shuffle_ps(low, high, _MM_SHUFFLE(3, 1, 3, 1)));
        __m128i found = _mm_add_epi32(first, _mm_loadu_si128((const __m128i *)places[later]));
        _mm_storeu_si128((__m128i *)(due + many), found);
        __builtin_prefetch((const char *)((uintptr_t)at + 4096));
        many += counts[later];
    }
#endif
    for (; row < count; row++) {
        due[many] = row;
        many += now - deadlines[row] >= 0;
    }
    return (int)many;
}

/* An event that happened `count` times to an entity, first at the world tick `tick`. */
typedef struct {
    int64_t uid, tick, count;
    int32_t slot, kind;
} Note;

/* What follows a slot. `ticks` is far below zero if going there is more than a change of frame. */
typedef struct {
    int64_t ticks, slot, frame, ends;
} NextSlot;

/* Move on those of `due` that need only their next slot, and keep and count the others. With `stops`, those are
   also the ones that end an action. Each loop is noted at `*notes`, with its row in the place of its uid. */
static inline int step_due(
    int64_t *deadlines, int32_t *slots, int32_t *frames, int *due, int many, const NextSlot *table, size_t known,
    int64_t now, int64_t stops, Note **notes
) {
    Note *note = *notes;
    int *kept = due;
    for (const int *at = due; at < due + many; at++) {
        size_t row = *at, left = (uint32_t)slots[row];
        /* The next block loads while this one is worked on. */
        __builtin_prefetch((const char *)((uintptr_t)(slots + row) + 4096));
        __builtin_prefetch((const char *)((uintptr_t)(frames + row) + 4096));
        left = left < known ? left : 0;
        const NextSlot next = table[left];
        int64_t began = deadlines[row];
        if (__builtin_expect(began + next.ticks <= now || next.ends & stops, 0)) {
            *kept++ = (int)row;
            continue;
        }
        deadlines[row] = began + next.ticks, slots[row] = (int32_t)next.slot, frames[row] = (int32_t)next.frame;
        /* Always written, and kept only for a loop: a branch here could not be predicted. */
        note->uid = row, note->slot = (int32_t)left, note->tick = began;
        note += next.ends & 1;
    }
    *notes = note;
    return (int)(kept - due);
}
