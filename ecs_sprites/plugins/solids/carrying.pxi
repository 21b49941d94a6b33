# What solid entities do to bodies as they move.

cdef enum:
    ROUNDS = 64  # how often a push can pass from a solid to a body that is not, and on to a solid
    MOVES = 16  # how often one solid body can be come to in a round

cdef double JUMP = 64
"""Pixels, and as many for each 60th of a second. A solid that outruns its velocity by more has jumped."""

cdef struct Shove:
    # What the entities that have moved do to one box.
    Box box
    const Solid *solid  # NULL if it is not solid itself
    bint falls
    int sides  # those that have touched anything in this step
    double slack
    double carried[2]
    long long carrier
    double needs[4]  # by the side that is pushed, how far the box must give way; or -INFINITY
    const Solid *pushers[4]
    void *rows
    Py_ssize_t row
    Passage passage
    Trip trip

cdef struct Call:
    # A solid that has moved, to those that it may carry or push.
    void *bodies
    const Solid *mover
    double slack


cdef list _settle(Bodies bodies, list tables, double seconds):
    """Solid bodies go first, each after what it stands on, and then the others, which may push solids on."""
    cdef SolidIndex index = bodies.index
    cdef list despawned = []
    cdef Box reach
    cdef int n, count
    tables = [*tables, *bodies.partly_solid]
    _find_starts(bodies, seconds)
    index.keeps_before = True
    for _ in range(ROUNDS):
        bodies.pusher.round_mark = _new_mark(index)
        bodies.heap.reserve(index.count)
        for n in range(index.listed_count):
            _call_near(bodies, index.solids + index.listed[n])
        while bodies.heap.count:
            _shove_solid(bodies, index.solids + bodies.heap.take(), despawned)
        bodies.pusher.round_mark = _new_mark(index)
        if _find_reach(index, &reach):
            count = 0
            for table in tables:
                count = _shove_rows(bodies, bodies.columns_of(table), &reach, count, despawned)
            bodies.heap.reserve(count)
            for n in range(count):
                bodies.heap.add(0, 0, (<Shove *> bodies.queue.room(0))[n].passage.own, n)
            while bodies.heap.count:
                _push_on(bodies, <Shove *> bodies.queue.room(0) + bodies.heap.take(), despawned)
        _write_positions(bodies)
        _end_round(bodies)
        if not index.listed_count:
            break
    index.keeps_before = False
    return despawned


cdef inline long long _new_mark(SolidIndex index) noexcept:
    index.marks += 1
    return index.marks


cdef int _find_starts(Bodies bodies, double seconds) except -1:
    """One that is new or has jumped was where it is."""
    cdef Solid *solid
    cdef Columns rows
    cdef const Box *settled
    cdef double reach
    cdef bint is_near
    cdef int n, axis
    for n in range(bodies.index.listed_count):
        solid = bodies.index.solids + bodies.index.listed[n]
        rows = <Columns> bodies.solid_tables[solid.table]
        settled, is_near = <const Box *> rows.at(SETTLED_BOX, solid.row), solid.flags != 0
        for axis in range(2):
            reach = JUMP * max(seconds * 60, 1.0)
            if rows.column[VELOCITY] and 0 < seconds < INFINITY:
                reach += fabs((<const float *> rows.at(VELOCITY, solid.row))[axis]) * seconds
            is_near &= fabs(solid.box.low[axis] - settled.low[axis]) <= min(reach, 1e30)
            is_near &= fabs(solid.box.high[axis] - settled.high[axis]) <= min(reach, 1e30)
        if is_near:
            solid.before = settled[0]
            bodies.index.stretch(solid)
    return 0


cdef int _end_round(Bodies bodies) except -1:
    """Note where the solids are. Those that other bodies have just pushed stay listed, for another round."""
    cdef SolidIndex index = bodies.index
    cdef Solid *solid
    cdef Columns rows
    cdef Box nowhere = Box([NAN, NAN], [NAN, NAN])
    cdef unsigned char steps = 2  # one that is moved between steps must not count as still in the next
    cdef double gone
    cdef int n, axis, kept = 0
    for n in range(index.listed_count):
        solid = index.solids + index.listed[n]
        rows = _own(bodies, <Columns> bodies.solid_tables[solid.table])
        rows.put(SETTLED_BOX, solid.row, &solid.box if solid.flags else &nowhere)
        for axis in range(2 if solid.flags else 0):
            gone = solid.box.low[axis] - solid.before.low[axis]
            if gone * (solid.box.high[axis] - solid.before.high[axis]) > 0:  # not only grown
                rows.put(MOVED_LATELY, solid.row, &steps)
        solid.before = solid.origin if solid.round_mark == bodies.pusher.round_mark else solid.box
        solid.is_listed = solid.flags and not _are_same(&solid.before, &solid.box)
        if solid.is_listed:
            index.listed[kept] = index.listed[n]
            kept += 1
        if solid.flags:
            index.stretch(solid)
    index.listed_count = kept
    return 0


cdef inline void _cover(Box *box, const Box *other) noexcept nogil:
    cdef int axis
    for axis in range(2):
        box.low[axis], box.high[axis] = (
            min(box.low[axis], other.low[axis]), max(box.high[axis], other.high[axis])
        )


cdef bint _find_reach(SolidIndex index, Box *reach) noexcept:
    """The box round all the moves, if there are any."""
    cdef const Solid *solid
    cdef int n
    reach[0] = Box([INFINITY, INFINITY], [-INFINITY, -INFINITY])
    for n in range(index.listed_count):
        solid = index.solids + index.listed[n]
        if solid.flags & PUSHABLE or (solid.flags and not _are_same(&solid.before, &solid.box)):
            _cover(reach, &solid.before)
            _cover(reach, &solid.box)
    return reach.low[0] <= reach.high[0]


cdef void _call_near(Bodies bodies, const Solid *mover) noexcept nogil:
    """Queue the solid bodies that a move concerns."""
    if not (mover.flags and bodies.index.givers) or _are_same(&mover.before, &mover.box):
        return
    cdef Box swept = mover.box
    cdef Passage passage = passage_of(mover)
    cdef double[2] still = [0, 0]
    cdef double whole = 1
    _cover(&swept, &mover.before)
    cdef Call call = Call(<void *> bodies, mover, bodies.obstacles.slack_at(&swept))
    passage.drop = False
    # Those that it was well inside all along, as in a heap, are neither carried nor pushed.
    bodies.obstacles.each_entity(&swept, still, &whole, &passage, &mover.before, _answer, &call)


cdef void _answer(const Piece *piece, void *context) noexcept nogil:
    cdef Call *call = <Call *> context
    cdef Solid *solid = piece.solid
    cdef const Box *was = &call.mover.before
    if solid.is_queued or not solid.flags & GIVES_WAY:
        return
    if _overlap(&solid.box, was, 4 * call.slack) and _overlap(&solid.before, was, 4 * call.slack):
        return
    (<Bodies> call.bodies).pusher.join_round(solid)
    if solid.moves < MOVES and (
        solid.is_short or _pushed_side(call.mover, solid, &solid.origin, call.slack) >= 0
        or (solid.flags & FALLS and _stands_on(call.mover, &solid.origin, call.slack))
    ):  # the lowest first, and of those the one that leads
        solid.is_queued = True
        (<Bodies> call.bodies).heap.add(
            -floor(solid.origin.high[1] * 4 + 0.5), -solid.origin.low[0] * _way_across(call.mover),
            solid.uid,
            <int> (solid - (<Bodies> call.bodies).index.solids),
        )


cdef inline bint _overlap(const Box *one, const Box *other, double slack) noexcept nogil:
    return (
        min(one.high[0] - other.low[0], other.high[0] - one.low[0]) > slack
        and min(one.high[1] - other.low[1], other.high[1] - one.low[1]) > slack
    )


cdef inline double _way_across(const Solid *solid) noexcept nogil:
    return (solid.box.low[0] - solid.before.low[0] + solid.box.high[0] - solid.before.high[0]) / 2


cdef inline bint _stands_on(const Solid *mover, const Box *box, double slack) noexcept nogil:
    return (
        fabs(box.high[1] - mover.before.low[1]) <= 3 * slack
        and min(box.high[0] - mover.before.low[0], mover.before.high[0] - box.low[0]) > slack
        and (_way_across(mover) != 0 or mover.box.low[1] != mover.before.low[1])
    )


cdef inline int _pushed_side(
    const Solid *mover, const Solid *solid, const Box *box, double slack
) noexcept nogil:
    """Solid bodies slide round each other, so one pushes another only if it was put into it."""
    if solid != NULL and mover.flags & GIVES_WAY and not _overlap(&mover.box, &solid.box, 2 * slack):
        return -1
    return pushed_side(mover, box, slack)


cdef inline bint _beats(double one, long long uid, double other, long long other_uid) noexcept nogil:
    return one > other or (one == other and uid < other_uid)


cdef int _followed_side(const Solid *crate, const Shove *shove) noexcept nogil:
    """The side by which a body is in a crate that it pushed and followed, and that has come back; or -1."""
    cdef const Box *box = &shove.box
    cdef double depth, least = INFINITY
    cdef int side, axis, found = -1
    if _overlap(&crate.box, box, shove.slack) and _overlap(&crate.before, box, shove.slack):
        for side in range(4):
            axis = side & 1
            depth = crate.box.high[axis] - box.low[axis] if side < 2 else box.high[axis] - crate.box.low[axis]
            if shove.sides & 1 << side and depth < least:
                found, least = side, depth
    return -1 if crate.flags & PLATFORM else found


cdef void _feel(const Piece *piece, void *context) noexcept nogil:
    cdef Shove *shove = <Shove *> context
    cdef const Box *box = &shove.box
    cdef double need = piece.box.low[1] - box.high[1]
    # Solid bodies move in turns, so one that is in the air may have come to where another's top was.
    cdef bint may_ride = shove.solid == NULL or shove.sides & BOTTOM or not piece.solid.flags & GIVES_WAY
    if shove.falls and may_ride and _stands_on(piece.solid, box, shove.slack) and (
        shove.carrier < 0 or _beats(-need, piece.uid, -shove.carried[1], shove.carrier)
    ):  # of those that it stood on, the highest carries it
        shove.carrier, shove.carried[0], shove.carried[1] = piece.uid, _way_across(piece.solid), need
    cdef int axis, side = _pushed_side(piece.solid, shove.solid, box, shove.slack)
    if side < 0 and shove.solid == NULL and piece.solid.flags & PUSHABLE and not shove.sides & CRUSHED:
        side = _followed_side(piece.solid, shove)
    if side >= 0:
        axis = side & 1
        need = piece.box.high[axis] - box.low[axis] if side < 2 else box.high[axis] - piece.box.low[axis]
        if (
            not shove.pushers[side]
            or _beats(need, piece.uid, shove.needs[side], shove.pushers[side].uid)
        ):
            shove.needs[side], shove.pushers[side] = need, piece.solid


cdef bint _find_move(Obstacles solids, Shove *shove) noexcept nogil:
    """Set the move of its trip, and say whether anything carries or pushes it."""
    cdef double[2] still = [0, 0]
    cdef double whole = 1, least, most
    cdef int axis
    shove.slack, shove.carrier, shove.carried = solids.slack_at(&shove.box), -1, [0, 0]
    shove.needs, shove.pushers = [-INFINITY, -INFINITY, -INFINITY, -INFINITY], [NULL, NULL, NULL, NULL]
    cdef const Box *deep = &shove.box if shove.solid else NULL
    solids.each_entity(&shove.box, still, &whole, &shove.passage, deep, _feel, shove)
    for axis in range(2):
        least, most = shove.needs[axis], -shove.needs[axis + 2]
        shove.trip.move[axis] = (
            (least + most) / 2 if least > most else min(max(shove.carried[axis], least), most)
        )
    return shove.carrier >= 0 or _is_pushed(shove, 0) or _is_pushed(shove, 1)


cdef inline bint _is_pushed(const Shove *shove, int axis) noexcept nogil:
    return shove.pushers[axis] != NULL or shove.pushers[axis + 2] != NULL


cdef inline void _give_way(Obstacles solids, Shove *shove) noexcept nogil:
    shove.passage.pushed = &shove.box
    slide(solids, &shove.passage, pushed_gait(shove.falls, not _is_pushed(shove, 0)), &shove.trip)


cdef int _shove_solid(Bodies bodies, Solid *solid, list despawned) except -1:
    """It may come here again, so its move is reckoned from where the round found it."""
    cdef Shove shove
    cdef int axis, n
    cdef double forced
    cdef const Link *link
    solid.is_queued, solid.moves = False, solid.moves + 1
    shove.rows, shove.row = <void *> bodies.solid_tables[solid.table], solid.row
    shove.box, shove.solid, shove.falls = solid.origin, solid, solid.flags & FALLS != 0
    shove.sides = (<Columns> shove.rows).byte(SIDES, solid.row, BOTTOM)
    shove.sides |= (<Columns> shove.rows).byte(KNOWN_SIDES, solid.row, 0)
    shove.passage = passage_of(solid)
    shove.passage.unless = GIVES_WAY
    if not _find_move(bodies.obstacles, &shove):
        return 0
    for axis in range(2):
        forced = solid.forced[axis]
        if forced and not _is_pushed(&shove, axis):
            shove.trip.move[axis] = (
                max(shove.trip.move[axis], forced) if forced > 0 else min(shove.trip.move[axis], forced)
            )
        elif forced * shove.trip.move[axis] > 0 and fabs(forced) > fabs(shove.trip.move[axis]):
            shove.trip.move[axis] = forced
        forced = solid.box.low[axis] - solid.origin.low[axis]
        shove.trip.move[axis] -= forced
        shove.needs[axis], shove.needs[axis + 2] = shove.needs[axis] - forced, shove.needs[axis + 2] + forced
    shove.trip.box, shove.trip.start = widened(bodies.obstacles, &solid.box), [solid.at[0], solid.at[1]]
    if solid.moves > 1 and max(fabs(shove.trip.move[0]), fabs(shove.trip.move[1])) <= shove.slack:
        shove.trip.move = [0, 0]
    _give_way(bodies.obstacles, &shove)
    for axis in range(1, -1, -1):
        if _is_pushed(&shove, axis):
            bodies.pusher.go_on(bodies.obstacles, &shove.passage, shove.falls, axis, GIVES_WAY, &shove.trip)
            for n in range(bodies.pusher.count):
                link = bodies.pusher.links + n
                if link.at[0] != link.solid.at[0] or link.at[1] != link.solid.at[1]:
                    _call_near(bodies, link.solid)
    solid.is_short = shove.trip.sides != 0
    if <float> shove.trip.end[0] != solid.at[0] or <float> shove.trip.end[1] != solid.at[1]:
        bodies.index.shift(solid, shove.trip.end[0], shove.trip.end[1])
        _call_near(bodies, solid)
    solid.pinned = _note_pushes(bodies, &shove, despawned) or solid.pinned
    return 0


cdef int _shove_rows(Bodies bodies, Columns rows, const Box *reach, int count, list despawned) except -1:
    """Those of a table that are not solid. One that runs into a solid body is queued, and counted."""
    cdef Box wider = grown(reach, 8 * bodies.obstacles.slack_at(reach))
    cdef const float *position
    cdef const Solid *met
    cdef Shove shove
    cdef Py_ssize_t row
    cdef int axis
    cdef bint waits
    if not rows.column[RESPONSE]:
        raise ValueError("expected a table of bodies")
    rows.look(bodies.rects)
    shove.rows, shove.solid = <void *> rows, NULL
    for row in range(rows.table.count):
        if rows.byte(RESPONSE, row, 0) >= RESPONSES or bodies.solid_of(rows, row):
            continue
        position, shove.box = <const float *> rows.at(LOCATION, row), rows.fitted_box(row)
        shove.box = shifted(&shove.box, position[0], position[1])
        if not (
            shove.box.low[0] <= wider.high[0] and shove.box.high[0] >= wider.low[0]
            and shove.box.low[1] <= wider.high[1] and shove.box.high[1] >= wider.low[1]
            and isfinite(shove.box.low[0] + shove.box.low[1] + shove.box.high[0] + shove.box.high[1])
        ):
            continue
        shove.box, shove.row = widened(bodies.obstacles, &shove.box), row
        shove.falls, shove.passage, shove.sides = rows.falls(row), rows.passage(row), rows.byte(SIDES, row, 0)
        if not _find_move(bodies.obstacles, &shove):
            continue
        shove.trip.box, shove.trip.start, waits = shove.box, [position[0], position[1]], False
        _give_way(bodies.obstacles, &shove)
        for axis in range(2):
            met = <const Solid *> shove.trip.contacts[axis].solid if has_contact(&shove.trip, axis) else NULL
            waits |= met != NULL and met.flags & GIVES_WAY != 0 and _is_pushed(&shove, axis)
        if waits and rows.byte(RESPONSE, row, 0) != DESPAWN:
            (<Shove *> bodies.queue.room((count + 1) * sizeof(Shove)))[count] = shove
            count += 1
        else:
            _end_shove(bodies, &shove, despawned)
    return count


cdef int _push_on(Bodies bodies, Shove *shove, list despawned) except -1:
    cdef int axis
    shove.passage.pushed = &shove.box
    for axis in range(1, -1, -1):
        if _is_pushed(shove, axis):
            bodies.pusher.go_on(bodies.obstacles, &shove.passage, shove.falls, axis, GIVES_WAY, &shove.trip)
    return _end_shove(bodies, shove, despawned)


cdef int _end_shove(Bodies bodies, Shove *shove, list despawned) except -1:
    cdef float[2] position = [<float> shove.trip.end[0], <float> shove.trip.end[1]]
    (<Columns> shove.rows).put(LOCATION, shove.row, position)
    _note_pushes(bodies, shove, despawned)
    return 0


cdef int _note_pushes(Bodies bodies, const Shove *shove, list despawned) except -1:
    """Set its sides, and give 1 + the one by which it is crushed, or 0."""
    cdef Columns rows = <Columns> shove.rows
    cdef Contact contact
    cdef double gone
    cdef char *sides
    cdef int side, pinned = 0
    if not (rows.column[RESPONSE] and (_is_pushed(shove, 0) or _is_pushed(shove, 1))):
        return 0
    for side in range(4):
        if shove.pushers[side]:
            contact_at(&shove.box, side, shove.pushers[side].uid, &contact)
            bodies.touch(_own(bodies, rows) if shove.solid else rows, shove.row, &contact)
            gone = contact.normal[side & 1] * (shove.trip.end[side & 1] - shove.trip.start[side & 1])
            if shove.needs[side] - gone > 2 * shove.slack and not shove.pushers[side].flags & PLATFORM:
                pinned = side + 1
    if pinned:
        sides = rows.write(SIDES) + shove.row
        sides[0] = <char> (sides[0] & (CRUSHED - 1) | CRUSHED | pinned << PINNED_SHIFT)
    if rows.byte(RESPONSE, shove.row, 0) == DESPAWN:
        despawned.append((rows.table, shove.passage.own))
    return pinned
