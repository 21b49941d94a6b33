# One box moved in a straight line, sliding along what it hits.

cdef enum:  # the bits of a body's sides
    LEFT = 1
    TOP = 2
    RIGHT = 4
    BOTTOM = 8
    CRUSHED = 16
    PINNED_SHIFT = 5  # the rest hold 0, or 1 + the side by which it is crushed

cdef enum:  # the bits of a gait; with none, a box climbs slopes and keeps its speed across
    BOUNCES = 1  # it stops at a slope
    GLIDES = 2  # it has no down, and loses the part of its move that goes into a surface
    SLIPS = 4  # as it glides, it goes round a corner that it nearly misses
    PUSHES = 8  # it does not slip round what can be pushed
    SIDEWAYS = 16  # it keeps its speed up or down instead
    STEPS = 32  # this is its own move in a step
    AVOIDS = 64  # as it slips, it steps round a walker that comes at it

cdef struct Trip:
    double start[2]
    double end[2]
    double move[2]  # what it set out to do
    double heading[2]  # what is left of that for later steps
    Box box  # at the start
    int sides
    bint held[2]  # whether the move was cut short or bent on that axis
    bint is_calm  # its box was free and unchanged at the start
    Contact contacts[2]  # the first on each axis that has a bit in `sides`; `when` is of the whole move


cdef inline int side_of(int axis, double normal) noexcept nogil:
    return (RIGHT if normal < 0 else LEFT) << axis


cdef inline bint has_contact(const Trip *trip, int axis) noexcept nogil:
    return (trip.sides & (LEFT | RIGHT) << axis) != 0


cdef inline void contact_at(const Box *box, int side, long long other, Contact *contact) noexcept nogil:
    """A hit at the middle of a side: 0 to 3, clockwise from the left."""
    cdef int axis = side & 1
    contact.axis, contact.when, contact.other, contact.solid, contact.is_slope = axis, 0, other, NULL, False
    contact.normal[axis], contact.normal[1 - axis] = 1 if side < 2 else -1, 0
    contact.point[axis] = box.low[axis] if side < 2 else box.high[axis]
    contact.point[1 - axis] = (box.low[1 - axis] + box.high[1 - axis]) / 2


cdef inline Box as_last_moved(const Box *own, const float *last) noexcept nogil:
    """A box that has changed since is fitted when it next moves."""
    cdef Box box = own[0]
    cdef int axis
    if last[0] <= last[2] and last[1] <= last[3]:
        for axis in range(2):
            if last[axis] != <float> own.low[axis] or last[axis + 2] != <float> own.high[axis]:
                box.low[axis], box.high[axis] = last[axis], last[axis + 2]
    return box


cdef double STEEPEST = 1.52
"""The drop, for each pixel across, of the steepest slope that can be walked on."""


cdef void travel(
    Obstacles solids, const Box *own, float *last, int pinned, const Passage *passage, int gait, Trip *trip
) noexcept nogil:
    """Move the box `own`, which is measured from `trip.start`, after freeing it from any solid that it is in.

    `last` is NULL, or the four edges that the box had the last time, which it is given now.
    """
    cdef Box box = shifted(own, trip.start[0], trip.start[1]), old
    cdef const double *move = trip.move
    cdef double[2] push = [0, 0]
    cdef int axis, stuck
    cdef bint has_changed = False
    trip.sides, trip.held[0], trip.held[1] = 0, False, False
    trip.end[0], trip.end[1] = trip.start[0] + move[0], trip.start[1] + move[1]
    if last:
        for axis in range(2):
            has_changed |= last[axis] != <float> own.low[axis] or last[axis + 2] != <float> own.high[axis]
    trip.is_calm = not has_changed
    if not (isfinite(box.low[0] + box.high[0] + move[0]) and isfinite(box.low[1] + box.high[1] + move[1])):
        return
    if pinned and last:
        old = as_last_moved(own, last)
        old = shifted(&old, trip.start[0], trip.start[1])
        if solids.inside(&old, passage) == IN_ENTITY:
            trip.is_calm = False
            _travel_crushed(solids, &old, (pinned - 1) & 3, passage, gait, trip)
            return
    stuck = solids.inside(&box, passage)
    if stuck:
        trip.is_calm = False
        _way_out(solids, &box, passage, push)
    if has_changed and _refit(solids, &box, last, trip.start, passage, push):
        stuck = 0
    else:
        box = shifted(&box, push[0], push[1])
        if has_changed:
            for axis in range(2):
                last[axis], last[axis + 2] = <float> own.low[axis], <float> own.high[axis]
    if push[0] != 0 or push[1] != 0:
        stuck, trip.start[0], trip.start[1] = 0, trip.start[0] + push[0], trip.start[1] + push[1]
    trip.box = widened(solids, &box)
    slide(solids, passage, gait & ~SLIPS if stuck else gait, trip)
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


cdef void slide(Obstacles solids, const Passage *passage, int gait, Trip *trip) noexcept nogil:
    """Fill in `trip` from its start, its box and its move."""
    cdef double[2] went = [0, 0]
    trip.sides, trip.held[0], trip.held[1] = 0, False, False
    trip.heading[0], trip.heading[1] = 0, 0
    if trip.move[0] != 0 or trip.move[1] != 0:
        if gait & GLIDES:
            _glide(solids, passage, gait, went, trip)
        else:
            _climb(solids, passage, gait, went, trip)
    trip.end[0], trip.end[1] = trip.start[0] + went[0], trip.start[1] + went[1]


cdef void _climb(Obstacles solids, const Passage *passage, int gait, double *went, Trip *trip) noexcept nogil:
    """A floor or a ceiling leaves the move across as it is, and a wall the move up or down."""
    cdef const double *move = trip.move
    cdef double[2] left = [move[0], move[1]]
    cdef double[2] facing = [0, 0]
    cdef double time = 0, slack
    cdef bint met_slope = False, stops
    cdef Box near
    cdef Contact hit
    cdef int axis, other, turn
    for turn in range(64):
        near = shifted(&trip.box, went[0], went[1])
        solids.first_hit(&near, left, passage, &hit)
        for axis in range(2):
            went[axis] += left[axis] * min(hit.when, 1.0)
        if hit.when > 1:
            break
        if hit.is_slope and gait & SIDEWAYS:
            hit.axis = fabs(hit.normal[0]) < 0.55
        axis, other = hit.axis, 1 - hit.axis
        hit.when = time = time + (1 - time) * hit.when
        met_slope |= hit.is_slope
        note(trip, &hit)
        if facing[axis] * hit.normal[axis] < 0 or turn == 63:  # wedged, as between a slope and a ceiling
            hit.axis, hit.normal[other], hit.normal[axis] = other, -1 if left[other] > 0 else 1, 0
            note(trip, &hit)
            slack = solids.slack_at(&near)
            went[other] += hit.normal[other] * min(slack, max(went[other] * -hit.normal[other], 0.0))
            break
        facing[axis] = hit.normal[axis]
        _close_gap(&trip.box, &hit, went)
        stops = hit.is_slope and gait & BOUNCES != 0
        if trip.held[other] or move[other] == 0 or stops:
            trip.held[other] |= stops
            break
        left[other] = move[other] - went[other]
        left[axis] = -left[other] * hit.normal[other] / hit.normal[axis]
    if solids.has_outlines and not gait & (BOUNCES | SIDEWAYS) and move[1] > 0 and went[0] != 0:
        _keep_to_slope(solids, &trip.box, passage, met_slope, went, trip)


cdef void note(Trip *trip, const Contact *hit) noexcept nogil:
    if not has_contact(trip, hit.axis):
        trip.contacts[hit.axis] = hit[0]
    trip.held[hit.axis] = True
    trip.sides |= side_of(hit.axis, hit.normal[hit.axis])


cdef inline void _close_gap(const Box *box, const Contact *hit, double *went) noexcept nogil:
    """Put it exactly on what it hit, so that rounding does not add up."""
    if hit.is_slope:
        went[hit.axis] -= hit.line / hit.normal[hit.axis]
    else:
        went[hit.axis] = hit.line - (box.high[hit.axis] if hit.normal[hit.axis] < 0 else box.low[hit.axis])


cdef void _keep_to_slope(
    Obstacles solids, const Box *box, const Passage *passage, bint met_slope, double *went, Trip *trip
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
        note(trip, &hit)


cdef double room(
    Obstacles solids, const Box *box, int axis, double distance, const Passage *passage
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
