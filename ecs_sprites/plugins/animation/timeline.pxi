# Sums on the one time line on which all tracks lie. None of this touches a table.

cdef struct Playhead:  # where a row is on it now
    int64_t at, fraction  # the second is in 1/RATE_ONE ticks
    int64_t rate

cdef struct Ring:  # the search for a ring of actions that a state machine sends a row round
    int64_t laps  # how many times the events of the present action count
    int64_t track, left  # an action that it entered earlier, and the ticks that it had to go then
    int64_t rounds


cdef inline int64_t skip_laps(Ring* ring, int32_t track, int64_t left, bint is_forced) noexcept:
    """A row enters `track` with `left` ticks to go. Returns what is left once whole laps are skipped.

    This is Brent's cycle search. Parameters are fixed during a step, so a row that comes back to a track with
    no queue or trigger used in between will keep coming back. It then goes round once more for all the laps.
    """
    cdef int64_t period = max(ring.left - left, 1)
    ring.rounds, ring.track = ring.rounds + 1, 0 if is_forced else ring.track
    if track == ring.track:
        ring.laps = max(left // period, 1) if ring.laps == 1 else 1
        ring.left = left = left - (ring.laps - 1) * period
    elif ring.laps == 1 and not ring.rounds & (ring.rounds - 1):
        ring.track, ring.left = track, left
    return left


cdef inline int64_t deadline_of(int64_t now, int64_t* remaining, int64_t rate) noexcept:
    """DEADLINE for a slot that has `remaining` (in 1/RATE_ONE ticks) left, which becomes SLACK."""
    if rate <= 0:
        return INT64_MAX
    cdef int64_t wait = remaining[0] // rate + (remaining[0] % rate > 0)
    remaining[0] = wait * rate - remaining[0]
    return now + wait


cdef inline Py_ssize_t first_above(int64_t* sorted, Py_ssize_t low, Py_ssize_t high, int64_t value) noexcept:
    """The first place from `low` that holds more than `value`; `high` if none before it does."""
    if low >= high or sorted[low] > value:  # which it mostly does
        return low
    cdef Py_ssize_t half, left = high - low
    while left > 1:  # with no branch to mispredict
        half = left >> 1
        low += half & -<Py_ssize_t>(sorted[low + half] <= value)
        left -= half
    return low + 1


cdef class Timeline:
    """The arrays of `Tracks`, by the same names."""

    cdef int64_t now
    cdef list arrays
    cdef size_t slots, tracks, sprites
    cdef int32_t* track
    cdef int32_t* frame
    cdef int32_t* turn
    cdef int32_t* turned
    cdef int64_t* start
    cdef int64_t* end
    cdef NextSlot* next_slots
    cdef int32_t* first
    cdef int32_t* last
    cdef int32_t* loop
    cdef int32_t* first_marks
    cdef int64_t* marks
    cdef uint8_t* compass

    cdef void* hold(self, object array, object kind) except NULL:
        self.arrays.append(asarray(array, kind, "C"))
        return address(self.arrays[len(self.arrays) - 1], 0)

    cdef int use(self, object tracks) except -1:
        old, self.arrays = self.arrays, []
        self.track, self.frame = <int32_t*>self.hold(tracks.track, INT), <int32_t*>self.hold(tracks.frame, INT)
        self.turn, self.turned = <int32_t*>self.hold(tracks.turn, INT), <int32_t*>self.hold(tracks.turned, INT)
        self.start, self.end = <int64_t*>self.hold(tracks.start, LONG), <int64_t*>self.hold(tracks.end, LONG)
        self.first, self.last = <int32_t*>self.hold(tracks.first, INT), <int32_t*>self.hold(tracks.last, INT)
        self.loop, self.next_slots = <int32_t*>self.hold(tracks.loop, INT), <NextSlot*>self.hold(tracks.onward, LONG)
        self.first_marks = <int32_t*>self.hold(tracks.first_marks, INT)
        self.marks, self.compass = <int64_t*>self.hold(tracks.marks, LONG), <uint8_t*>self.hold(tracks.compass, "u1")
        self.slots, self.tracks, self.sprites = len(tracks.track), len(tracks.first), len(tracks.compass)
        return 0

    @cython.final
    cdef inline int32_t slot_at(self, int32_t first, int32_t last, int64_t at) noexcept:
        return first_above(self.end, first, last, at)

    @cython.final
    cdef int32_t slot_in(self, size_t track, int64_t ticks, int64_t* left) except -1:
        """The slot that shows `ticks` into `track`, and the ticks that it has `left`."""
        if track >= self.tracks:
            raise IndexError("no such track")
        cdef int32_t slot = self.first[track], loop = self.loop[track]
        cdef int64_t cycle, end = self.end[self.last[track]], at = self.start[slot] + ticks
        if at >= end and loop >= 0:
            cycle = max(end - self.start[loop], 1)
            at = end - cycle + (at - end) % cycle
        slot = self.slot_at(slot, self.last[track], at)
        left[0] = self.end[slot] - min(at, end)
        return slot

    @cython.final
    cdef inline int64_t length(self, int32_t track) noexcept:
        return self.end[self.last[track]] - self.start[self.first[track]]

    @cython.final
    cdef inline int64_t when(self, Playhead* head, int64_t point) noexcept:
        """The first world tick at which `head` had reached `point`. In two parts, as a product could overflow."""
        cdef int64_t past = head.at - point
        return self.now - past // head.rate * RATE_ONE - (past % head.rate * RATE_ONE + head.fraction) // head.rate
