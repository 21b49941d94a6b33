# Getting a box out of the solids that it starts in.

cdef enum:
    BURIED = 16  # in more entities than this, no way out is looked for

cdef double EASING = 2
"""The pixels in a step by which a crushed body comes out again, once there is room."""

cdef struct Escape:
    void *solids
    const Box *box
    const Passage *passage
    double slack, until, shortest
    double push[2]
    int count  # of the entities that it is in
    long long oldest
    double depths[4]  # by side, how far they reach into it


cdef void _survey(Obstacles solids, const Box *box, const Passage *passage, Escape *escape) noexcept nogil:
    escape.solids, escape.box, escape.passage, escape.slack = (
        <void *> solids, box, passage, solids.slack_at(box)
    )
    escape.until, escape.shortest, escape.push, escape.count = 1, INFINITY, [0, 0], 0
    escape.oldest, escape.depths = -1, [0, 0, 0, 0]
    solids.each_entity(box, STILL, &escape.until, passage, NULL, _note_depth, escape)


cdef void _note_depth(const Piece *piece, void *context) noexcept nogil:
    cdef Escape *escape = <Escape *> context
    cdef int axis
    if piece.is_one_way or not overlaps_piece(piece, escape.box, 2 * escape.slack):
        return
    escape.oldest = min(escape.oldest, piece.uid) if escape.count else piece.uid
    escape.count += 1
    for axis in range(2):
        escape.depths[axis] = max(escape.depths[axis], piece.box.high[axis] - escape.box.low[axis])
        escape.depths[axis + 2] = max(escape.depths[axis + 2], escape.box.high[axis] - piece.box.low[axis])
    if escape.count > BURIED:
        escape.until, escape.oldest, escape.depths = -1, -1, [0, 0, 0, 0]


cdef void _way_out(Obstacles solids, const Box *box, const Passage *passage, double *push) noexcept nogil:
    """The shortest push along one axis that frees it, of a cell or its own size at most; or 0."""
    cdef Escape escape
    cdef Walk walk
    cdef const Cells *grid
    cdef double length
    cdef int n, way, axis
    _survey(solids, box, passage, &escape)
    if escape.count > BURIED:
        return
    solids.walk_grids(&walk)
    while (n := next_item(&walk, box, STILL, 1)) >= 0:
        grid = solids.grids + n
        for way in range(4):  # up, left, right, down
            axis = way == 0 or way == 3
            if way < 2:
                length = end_cell(grid, axis, box.high[axis], escape.slack) - 1
                length = grid.origin[axis] + length * grid.size[axis] - box.high[axis]
            else:
                length = first_cell(grid, axis, box.low[axis], escape.slack) + 1
                length = grid.origin[axis] + length * grid.size[axis] - box.low[axis]
            _try_push(&escape, axis, length, escape.count)
    solids.each_segment(box, STILL, &escape.until, passage, _try_leaving, &escape)
    solids.each_entity(box, STILL, &escape.until, passage, NULL, _try_leaving, &escape)
    push[0], push[1] = escape.push[0], escape.push[1]


cdef void _try_leaving(const Piece *piece, void *context) noexcept nogil:
    """Try the four pushes that just take the box past this piece."""
    cdef Escape *escape = <Escape *> context
    if piece.is_one_way or not overlaps_piece(piece, escape.box, -4 * escape.slack):
        return
    cdef Spans spans = spans_of(piece, escape.box)
    cdef double length, one, other
    cdef int way, axis
    for way in range(4):
        axis = way == 0 or way == 3
        length = spans.low[axis] if way < 2 else spans.high[axis]
        if piece.slants:
            one, other = spans.low[2] / piece.normal[axis], spans.high[2] / piece.normal[axis]
            length = max(length, min(one, other)) if way < 2 else min(length, max(one, other))
        if fabs(length) <= max(escape.box.high[axis] - escape.box.low[axis], 16.0):
            _try_push(escape, axis, length, piece.solid != NULL)


cdef void _try_push(Escape *escape, int axis, double length, bint needs_clear_way) noexcept nogil:
    cdef double[2] push = [0 if axis else length, length if axis else 0]
    cdef Box moved = shifted(escape.box, push[0], push[1])
    cdef Contact hit
    if not fabs(length) <= escape.shortest:
        return
    # Of pushes of one length, entities' are ordered, since the order in which they come is not.
    if fabs(length) == escape.shortest and not (
        needs_clear_way
        and (push[1] < escape.push[1] or (push[1] == escape.push[1] and push[0] < escape.push[0]))
    ):
        return
    if (<Obstacles> escape.solids).inside(&moved, escape.passage):
        return
    if needs_clear_way:  # or an entity could squeeze it through a thin wall
        (<Obstacles> escape.solids).first_hit(escape.box, push, escape.passage, &hit)
        if (1 - hit.when) * fabs(length) > 3 * escape.slack:
            return
    escape.shortest, escape.push[0], escape.push[1] = fabs(length), push[0], push[1]


cdef void _travel_crushed(
    Obstacles solids, Box *box, int side, const Passage *passage, int gait, Trip *trip
) noexcept nogil:
    """A crushed box goes no deeper into what has come in by its `side`, and comes out as room is made."""
    cdef int axis = side & 1
    cdef double away = 1 if side < 2 else -1, slack = solids.slack_at(box), way = 0
    cdef bint presses = trip.move[axis] * away < 0
    cdef Escape escape
    cdef Contact hit
    cdef Box front = box[0]
    _survey(solids, box, passage, &escape)
    if side < 2:
        front.low[axis] = box.high[axis] - 4 * slack
    else:
        front.high[axis] = box.low[axis] + 4 * slack
    if gait & STEPS and not solids.inside(&front, passage):
        way = room(solids, box, axis, away * min(escape.depths[side], EASING), passage)
        box[0] = shifted(box, 0 if axis else way, way if axis else 0)
        trip.start[axis] += way
    if presses:
        trip.move[axis] = 0
    trip.box = widened(solids, box)
    slide(solids, passage, gait & ~SLIPS, trip)
    if presses:
        contact_at(&trip.box, side, escape.oldest, &hit)
        note(trip, &hit)
    box[0] = shifted(box, trip.end[0] - trip.start[0], trip.end[1] - trip.start[1])
    if solids.inside(box, passage):
        trip.sides |= CRUSHED | (side + 1) << PINNED_SHIFT


cdef bint _refit(
    Obstacles solids, Box *box, float *last, const double *position, const Passage *passage, double *push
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
    if solids.inside(&core, passage):  # it was put here
        return False
    cdef bint is_fine = not solids.inside(&target, passage)
    moved = core
    for axis in range(2):
        way = target.high[axis] - moved.high[axis]  # the feet go all the way, past any platform
        if not axis:
            way = min(max(target.low[0] - moved.low[0], 0.0), way)
        is_fine = is_fine and fabs(room(solids, &moved, axis, way, passage) - way) <= slack
        moved = shifted(&moved, 0 if axis else way, way if axis else 0)
    if is_fine:
        return False
    for axis in range(2):
        size = box.high[axis] - box.low[axis]
        way = size + fabs(box.low[axis] - core.low[axis]) + 1
        before = core.low[axis] + room(solids, &core, axis, -way, passage)
        after = core.high[axis] + room(solids, &core, axis, way, passage)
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
