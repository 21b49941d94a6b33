"""One box moved in a straight line, sliding along what it hits."""

from libc.math cimport fabs, isfinite

from ecs_sprites.kernels.cells cimport shifted
from ecs_sprites.kernels.obstacles cimport IN_ENTITY

cdef double STEEPEST = 1.52
"""The drop, for each pixel across, of the steepest slope that can be walked on."""


cdef void travel(
    Obstacles solids, const Box *own, float *last, const double *move, Passage passage, bint follows,
    Trip *trip,
) noexcept nogil:
    """Move the box `own`, which is measured from `trip.start`, after freeing it from any solid that it is in.

    `last` is NULL, or the four edges that the box had the last time, which it is given now.
    """
    cdef Box box = shifted(own, trip.start[0], trip.start[1])
    cdef double[2] push = [0, 0]
    cdef int axis, stuck
    cdef bint has_changed = False
    trip.sides, trip.held[0], trip.held[1] = 0, False, False
    trip.end[0], trip.end[1] = trip.start[0] + move[0], trip.start[1] + move[1]
    if not (isfinite(box.low[0] + box.high[0] + move[0]) and isfinite(box.low[1] + box.high[1] + move[1])):
        return
    if last:
        for axis in range(2):
            has_changed |= last[axis] != <float> own.low[axis] or last[axis + 2] != <float> own.high[axis]
    if not has_changed and solids.is_clear(&box, move):
        return
    stuck = solids.inside(&box, passage.own)
    if stuck:
        solids.way_out(&box, passage.own, push)
    if has_changed and _refit(solids, &box, last, trip.start, passage, push):
        stuck = 0
    else:
        box = shifted(&box, push[0], push[1])
        if has_changed:
            for axis in range(2):
                last[axis], last[axis + 2] = <float> own.low[axis], <float> own.high[axis]
    if push[0] != 0 or push[1] != 0:
        stuck, trip.start[0], trip.start[1] = 0, trip.start[0] + push[0], trip.start[1] + push[1]
    box = widened(solids, &box)
    slide(solids, &box, move, passage, follows, trip)
    if stuck & IN_ENTITY:
        trip.sides |= CRUSHED


cdef Box widened(Obstacles solids, const Box *box) noexcept nogil:
    """So that even a point cannot pass between two cells."""
    cdef Box out = box[0]
    cdef double widening, slack = solids.slack_at(box)
    cdef int axis
    for axis in range(2):
        widening = max(2 * slack - (box.high[axis] - box.low[axis]) / 2, 0.0)
        out.low[axis] -= widening
        out.high[axis] += widening
    return out


cdef void slide(
    Obstacles solids, const Box *box, const double *move, Passage passage, bint follows, Trip *trip
) noexcept nogil:
    """Fill in `trip` from its start. Unless it `follows` slopes, it stops at one.

    A floor or a ceiling leaves the move across as it is, and a wall the move up or down.
    """
    cdef double[2] went = [0, 0]
    cdef double[2] left = [move[0], move[1]]
    cdef double[2] facing = [0, 0]
    cdef double time = 0, slack
    cdef bint met_slope = False
    cdef Box near
    cdef Contact hit
    cdef int axis, other, turn
    trip.sides, trip.held[0], trip.held[1] = 0, False, False
    for turn in range(64):
        near = shifted(box, went[0], went[1])
        solids.first_hit(&near, left, passage, &hit)
        for axis in range(2):
            went[axis] += left[axis] * min(hit.when, 1.0)
        if hit.when > 1:
            break
        axis, other = hit.axis, 1 - hit.axis
        hit.when = time = time + (1 - time) * hit.when
        met_slope |= hit.is_slope
        _note(trip, &hit)
        if facing[axis] * hit.normal[axis] < 0 or turn == 63:  # wedged, as between a slope and a ceiling
            hit.axis, hit.normal[other], hit.normal[axis] = other, -1 if left[other] > 0 else 1, 0
            _note(trip, &hit)
            slack = solids.slack_at(&near)
            went[other] += hit.normal[other] * min(slack, max(went[other] * -hit.normal[other], 0.0))
            break
        facing[axis] = hit.normal[axis]
        _close_gap(box, &hit, went)
        if trip.held[other] or move[other] == 0 or (hit.is_slope and not follows):
            trip.held[other] |= hit.is_slope and not follows
            break
        left[other] = move[other] - went[other]
        left[axis] = -left[other] * hit.normal[other] / hit.normal[axis]
    if solids.has_outlines and follows and move[1] > 0 and went[0] != 0:
        _keep_to_slope(solids, box, passage, met_slope, went, trip)
    trip.end[0], trip.end[1] = trip.start[0] + went[0], trip.start[1] + went[1]


cdef inline void _note(Trip *trip, const Contact *hit) noexcept nogil:
    if not trip.held[hit.axis]:
        trip.contacts[hit.axis], trip.held[hit.axis] = hit[0], True
    trip.sides |= side_of(hit.axis, hit.normal[hit.axis])


cdef inline void _close_gap(const Box *box, const Contact *hit, double *went) noexcept nogil:
    """Put it exactly on what it hit, so that rounding does not add up."""
    if hit.is_slope:
        went[hit.axis] -= hit.line / hit.normal[hit.axis]
    else:
        went[hit.axis] = hit.line - (box.high[hit.axis] if hit.normal[hit.axis] < 0 else box.low[hit.axis])


cdef void _keep_to_slope(
    Obstacles solids, const Box *box, Passage passage, bint met_slope, double *went, Trip *trip
) noexcept nogil:
    """Bring a box that was on the floor back down to it, if a slope is why it has left it."""
    cdef double[2] down = [0, 3 * solids.slack_at(box)]
    cdef Contact hit
    if not (met_slope and trip.sides & BOTTOM):
        solids.first_hit(box, down, passage, &hit)
        if hit.when <= 1 and hit.axis:
            met_slope = hit.is_slope
        elif not trip.sides & BOTTOM:
            return
    cdef Box near = shifted(box, went[0], went[1])
    down[1] += fabs(went[0]) * STEEPEST + max(-went[1], 0.0)
    solids.first_hit(&near, down, passage, &hit)
    if hit.when <= 1 and hit.axis and (met_slope or hit.is_slope):
        went[1] += down[1] * hit.when
        _close_gap(box, &hit, went)
        hit.when = 1
        _note(trip, &hit)


cdef double _room(
    Obstacles solids, const Box *box, int axis, double distance, Passage passage
) noexcept nogil:
    """How much of `distance` it can go along `axis`."""
    cdef double[2] move = [0 if axis else distance, distance if axis else 0]
    cdef Box wide = widened(solids, box)
    cdef Contact hit
    solids.first_hit(&wide, move, passage, &hit)
    if hit.when > 1:
        return distance
    if hit.is_slope:
        return distance * hit.when
    return hit.line - (wide.high[axis] if distance > 0 else wide.low[axis])


cdef bint _refit(
    Obstacles solids, Box *box, float *last, const double *position, Passage passage, double *push
) noexcept nogil:
    """Let a box grow out of its `last` one, if `push` would leave it in a solid or on another side of one.

    Then it sets `push`, and `box` and `last` to as much of the box as has room, and gives True.
    """
    cdef Box core, moved, target = shifted(box, push[0], push[1])
    cdef double size, way, before, after, slack = solids.slack_at(box)
    cdef int axis
    for axis in range(2):  # the part of the old box, nearest the new one, that is no larger than that
        before, after = position[axis] + last[axis], position[axis] + last[axis + 2]
        size = min(box.high[axis] - box.low[axis], after - before)
        if not (size >= 0 and isfinite(before + after)):
            return False
        core.low[axis] = min(max(box.low[axis], before), after - size)
        core.high[axis] = core.low[axis] + size
    if solids.inside(&core, passage.own):  # it was put here
        return False
    cdef bint is_fine = not solids.inside(&target, passage.own)
    moved = core
    for axis in range(2):
        way = target.high[axis] - moved.high[axis]  # the feet go all the way, past any platform
        if not axis:
            way = min(max(target.low[0] - moved.low[0], 0.0), way)
        is_fine = is_fine and fabs(_room(solids, &moved, axis, way, passage) - way) <= slack
        moved = shifted(&moved, 0 if axis else way, way if axis else 0)
    if is_fine:
        return False
    for axis in range(2):
        size = box.high[axis] - box.low[axis]
        way = size + fabs(box.low[axis] - core.low[axis]) + 1
        before = core.low[axis] + _room(solids, &core, axis, -way, passage)
        after = core.high[axis] + _room(solids, &core, axis, way, passage)
        if size <= after - before or axis:  # with too little height, the feet stay on the floor
            push[axis] = min(max(before - box.low[axis], 0.0), after - box.high[axis])
        else:
            push[axis] = min(max(after - box.high[axis], 0.0), before - box.low[axis])
        core.low[axis] = max(box.low[axis] + push[axis], before)
        core.high[axis] = min(box.high[axis] + push[axis], after)
        last[axis] = <float> (core.low[axis] - position[axis] - push[axis])
        last[axis + 2] = <float> (core.high[axis] - position[axis] - push[axis])
    box[0] = core
    return True
