# The move of a box that has no down.

cdef double HEAD_ON = 0.4
"""A move goes straight at a wall while it has no more than this along the wall for each pixel into it."""


cdef void _glide(Obstacles solids, const Passage *passage, int gait, double *went, Trip *trip) noexcept nogil:
    cdef double[2] left = [trip.move[0], trip.move[1]]
    cdef double[2] last = [0, 0]  # the normal of the surface that it slides along
    cdef double time = 0, into
    cdef Box near = trip.box
    cdef Contact hit
    cdef int axis, turn
    for turn in range(64):
        solids.first_hit(&near, left, passage, &hit)
        for axis in range(2):
            went[axis] += left[axis] * min(hit.when, 1.0)
        if hit.when > 1:
            return
        hit.when = time = time + (1 - time) * hit.when
        if hit.is_slope:
            went[0], went[1] = went[0] - hit.line * hit.normal[0], went[1] - hit.line * hit.normal[1]
            into = fabs(hit.normal[1]) - fabs(hit.normal[0])
            hit.axis = (
                into > 0 if fabs(into) > 1e-6 else trip.move[1] * hit.normal[1] < trip.move[0] * hit.normal[0]
            )
        else:
            _close_gap(&trip.box, &hit, went)
        note(trip, &hit)
        trip.held[1 - hit.axis] |= hit.is_slope
        near = shifted(&trip.box, went[0], went[1])
        into = min(trip.move[0] * hit.normal[0] + trip.move[1] * hit.normal[1], 0.0)
        for axis in range(2):
            trip.heading[axis] = trip.move[axis] - into * hit.normal[axis]
            left[axis] = trip.heading[axis] * (1 - time)
        if gait & SLIPS and not hit.is_slope and _slip(solids, &near, &hit, passage, gait, &time, went, trip):
            near, gait, last = shifted(&trip.box, went[0], went[1]), gait & ~SLIPS, [0, 0]
            trip.held[0] = trip.held[1] = True
            for axis in range(2):
                trip.heading[axis], left[axis] = trip.move[axis], trip.move[axis] * (1 - time)
        elif into == 0 or trip.heading[0] * last[0] + trip.heading[1] * last[1] < 1e-9 * into:  # in a corner
            trip.heading, trip.held = [0, 0], [True, True]
            return
        else:
            last = [hit.normal[0], hit.normal[1]]
        if left[0] == 0 and left[1] == 0:
            return


cdef bint _slip(
    Obstacles solids, const Box *box, const Contact *hit, const Passage *passage, int gait, double *time,
    double *went, const Trip *trip,
) noexcept nogil:
    """Take a box along the face that it has hit towards an opening, at its own pace, if one is near.

    One that slides along the face anyway looks only as far as it is about to slide.
    """
    cdef int axis = hit.axis, other = 1 - axis, way
    cdef double size = box.high[other] - box.low[other], slack = solids.slack_at(box)
    cdef double pace = sqrt(trip.move[0] * trip.move[0] + trip.move[1] * trip.move[1])
    cdef double reach = min(size / 2, max(size / 4, 4.0)) + slack, best = 0, found
    cdef const Solid *solid = <const Solid *> hit.solid
    cdef Passage looking = passage[0]
    if gait & PUSHES:
        looking.through |= PUSHABLE
        if solid and solid.flags & PUSHABLE:
            return _slip_to_push(solids, box, hit, passage, &looking, gait, time, went, trip)
    if min(box.high[other] - hit.span[0], hit.span[1] - box.low[other]) <= slack:  # it met the far doorpost
        return _enter(solids, box, hit, passage, 0, went)
    if gait & AVOIDS and solid != NULL and _comes_at(solid, axis, trip.move):
        # Each takes the shorter way, or else the one to its own right.
        best, found = hit.span[1] - box.low[other], hit.span[0] - box.high[other]
        if best + found > slack or (best + found >= -slack and (trip.move[axis] > 0) == axis):
            best = found
        best = room(solids, box, other, best, passage)
        best = best if fabs(best) > slack else 0
    elif fabs(trip.move[other]) > HEAD_ON * fabs(trip.move[axis]):
        pace = fabs(trip.move[other])
        best = _opening(solids, box, hit, &looking, trip.move[other] > 0, pace * (1 - time[0]))
    else:
        for way in range(2):
            found = _opening(solids, box, hit, &looking, way, reach)
            if found:
                best, reach = found, fabs(found)
    if best == 0 or fabs(room(solids, box, other, best, passage) - best) > slack:
        return False
    found = min(fabs(best), pace * (1 - time[0]))
    went[other] += copysign(found, best)
    time[0] = 1 if found < fabs(best) else min(time[0] + found / pace, 1.0)
    if found == fabs(best):
        _enter(solids, box, hit, passage, best, went)
    return True


cdef bint _enter(
    Obstacles solids, const Box *box, const Contact *hit, const Passage *passage, double offset, double *went
) noexcept nogil:
    """Put it a hair into an opening, or it could slide past one that it only just fits."""
    cdef Box moved = shifted(box, offset if hit.axis else 0, 0 if hit.axis else offset)
    cdef double hair = -4 * solids.slack_at(box) * hit.normal[hit.axis]
    if room(solids, &moved, hit.axis, hair, passage) != hair:
        return False
    went[hit.axis] += hair
    return True


cdef bint _slip_to_push(
    Obstacles solids, const Box *box, const Contact *hit, const Passage *passage, const Passage *looking,
    int gait, double *time, double *went, const Trip *trip,
) noexcept nogil:
    """It has hit what can be pushed, and slips only if a wall is in its way as well."""
    cdef Contact wall
    _probe(solids, box, hit, looking, 0, &wall)
    if wall.when > 1 or wall.is_slope or wall.axis != hit.axis:
        return False
    return _slip(solids, box, &wall, passage, gait, time, went, trip)


cdef inline bint _comes_at(const Solid *solid, int axis, const double *move) noexcept nogil:
    """Whether it is a walker too, and the two go more against each other than across."""
    return (
        solid.flags & WALKS and solid.move[axis] * move[axis] < 0
        and fabs(solid.move[1 - axis]) < fabs(solid.move[axis])
        and fabs(move[1 - axis]) < fabs(move[axis])
    )


cdef double _opening(
    Obstacles solids, const Box *box, const Contact *hit, const Passage *passage, int way, double reach
) noexcept nogil:
    """How far along the face the box must go to get on, back or for `way` 1 forwards; 0 if past `reach`."""
    cdef int other = 1 - hit.axis, turn
    cdef double offset
    cdef Contact next = hit[0]
    for turn in range(8):
        offset = next.span[way] - (box.low[other] if way else box.high[other])
        if not 0 < (offset if way else -offset) <= reach:
            break
        _probe(solids, box, hit, passage, offset, &next)
        if next.when > 1 or (next.is_slope and next.normal[other] * offset > 0):
            return offset
        if next.is_slope or next.axis != hit.axis:
            break
    return 0


cdef inline void _probe(
    Obstacles solids, const Box *box, const Contact *hit, const Passage *passage, double offset,
    Contact *found
) noexcept nogil:
    """What is just beyond the face that was hit, `offset` further along it."""
    cdef double depth = 0.25 + 8 * solids.slack_at(box)
    cdef double[2] move = [-hit.normal[0] * depth, -hit.normal[1] * depth]
    cdef Box moved = shifted(box, offset if hit.axis else 0, 0 if hit.axis else offset)
    solids.first_hit(&moved, move, passage, found)
