# The moves that bodies make themselves.
#
# Bodies that are not solid all move against the solids as they were. Solid ones, and any that push, wait in
# a queue and then move one at a time, each against the others as they are by then, so no two take one place.

cdef struct Mover:
    void *rows
    Py_ssize_t row
    Solid *solid  # NULL if it is not solid
    int gait, response
    bint falls
    float speed[2]  # its velocity, with the step's `gain`
    float gain[2]
    void *out  # the `Stops` of its table in a step; otherwise its byte of the result, or NULL
    Trip trip


@cython.final
cdef class Stops:
    """The rows of a table that do more than stop, and their velocities afterwards."""

    cdef Block uids, velocities
    cdef Py_ssize_t count

    cdef int add(self, long long uid, const float *after) except -1:
        if not self.count:
            self.uids, self.velocities = Block(), Block()
        (<long long *> self.uids.room(8 * self.count + 8))[self.count] = uid
        memcpy(<char *> self.velocities.room(8 * self.count + 8) + 8 * self.count, after, 8)
        self.count += 1
        return 0

    cdef tuple arrays(self):
        uids = np.frombuffer((<char *> self.uids.room(0))[: 8 * self.count], np.int64)
        return (
            uids,
            np.frombuffer((<char *> self.velocities.room(0))[: 8 * self.count], np.float32).reshape(-1, 2)
        )


cdef list _hold(Bodies bodies, list tables, float seconds):
    cdef Columns rows
    cdef Obstacles solids = bodies.obstacles
    cdef Ground ground = _ground(solids)
    cdef Stops stops
    cdef Mover mover
    cdef Mover *queued
    cdef const float *velocity
    cdef const float *acceleration
    cdef float *position
    cdef float *last
    cdef Py_ssize_t row
    cdef int n, axis, count = 0
    cdef list all_stops = []
    for rows in tables:
        if not (rows.column[RESPONSE] and rows.column[VELOCITY]):
            raise ValueError("expected tables of bodies that move")
        all_stops.append(stops := Stops())
        position, last = <float *> _own(bodies, rows).write(LOCATION), <float *> rows.write(LAST_BOX)
        rows.look(bodies.rects)
        rows.note_steering()
        mover.rows, mover.out = <void *> rows, <void *> stops
        row = -1
        while True:
            row = _skip_free(solids, &ground, rows, row + 1, seconds) if rows.first < 0 else row + 1
            if row >= rows.table.count:
                break
            mover.row, mover.response, mover.solid = (
                row, rows.byte(RESPONSE, row, 0), bodies.solid_of(rows, row)
            )
            if mover.response >= RESPONSES:
                last[4 * row] = NAN
                continue
            velocity, acceleration = (
                <const float *> rows.at(VELOCITY, row), <const float *> rows.at(ACCELERATION, row)
            )
            for axis in range(2):
                mover.gain[axis] = acceleration[axis] * seconds
                mover.speed[axis] = velocity[axis] + mover.gain[axis]
                mover.trip.move[axis] = <float> (mover.speed[axis] * seconds)
            mover.falls = rows.falls(row)
            mover.gait = STEPS | _gait(mover.response, mover.falls)
            if mover.solid:
                mover.solid.move = [0, 0]
                if not _is_at_goal(rows, row, &mover.solid.box):  # those who meet there would dodge for ever
                    mover.solid.move, mover.gait = [mover.trip.move[0], mover.trip.move[1]], mover.gait | AVOIDS
                if _sleeps_on(bodies, rows, &mover):
                    continue
            elif _go(bodies, rows, &mover, position, last):
                _end_step(bodies, rows, &mover, position, seconds)
                continue
            count = _wait(bodies, &mover, count)
    queued = _take_turns(bodies, count)
    for n in range(count):
        rows = <Columns> queued[n].rows
        _end_step(bodies, rows, queued + n, <float *> rows.write(LOCATION), seconds)
    _write_positions(bodies)
    return [(rows.table, *stops.arrays()) for rows, stops in zip(tables, all_stops) if stops.count]


cdef list _move(Bodies bodies, list moves, bint is_willed):
    cdef const Py_ssize_t *numbers
    cdef const double *by
    cdef char *sides = NULL
    cdef Columns rows
    cdef Mover mover
    cdef Mover *queued
    cdef float *position
    cdef float *last
    cdef float *at
    cdef Obstacles solids = bodies.obstacles
    cdef Ground ground = _ground(solids)
    cdef Box own
    cdef double x, y
    cdef Py_ssize_t n, row, many
    cdef int count = 0
    cdef list results = []
    for table, given_rows, given_moves in moves:
        rows, many = bodies.columns_of(table), len(given_rows)
        numbers = <const Py_ssize_t *> address(given_rows, many * sizeof(Py_ssize_t))
        by = <const double *> address(given_moves, 2 * many * sizeof(double))
        if is_willed:
            results.append(result := np.zeros(many, np.uint8))
            sides = address(result, many)
        position = <float *> _own(bodies, rows).write(LOCATION)
        last = <float *> rows.write(LAST_BOX) if rows.column[LAST_BOX] else NULL
        rows.look(bodies.rects)
        mover.rows, mover.speed, mover.gain, own = <void *> rows, [0, 0], [0, 0], rows.shared_box
        for n in range(many):
            row, x, y = numbers[n], by[2 * n], by[2 * n + 1]
            if not 0 <= row < rows.table.count:
                raise IndexError(f"no row {row}")
            mover.solid, at = bodies.solid_of(rows, row), position + 2 * row
            if not rows.is_alike:
                own = rows.own_box(row)
            if (
                mover.solid == NULL and _has_box(last + 4 * row if last else NULL, &own)
                and _is_open(solids, &ground, &own, at, x, y)
            ):
                at[0], at[1] = <float> (at[0] + x), <float> (at[1] + y)
                continue
            mover.row, mover.trip.move, mover.out = row, [x, y], sides + n if sides else NULL
            mover.falls = rows.falls(mover.row)
            mover.falls |= is_willed and not rows.column[RESPONSE]  # the caller's move may have gravity in it
            mover.gait = (0 if mover.falls else GLIDES) | PUSHES * is_willed
            if is_willed and not mover.falls and rows.byte(RESPONSE, mover.row, RESPONSES) == SLIDE:
                mover.gait |= SLIPS
            if not mover.solid and _go(bodies, rows, &mover, position, last):
                _end_move(&mover, position)
            else:
                count = _wait(bodies, &mover, count)
    queued = _take_turns(bodies, count)
    for n in range(count):
        _end_move(queued + n, <float *> (<Columns> queued[n].rows).write(LOCATION))
    _write_positions(bodies)
    return results


cdef inline bint _is_at_goal(Columns rows, Py_ssize_t row, const Box *box) noexcept:
    cdef float rank = (<const float *> rows.at(RANK, row))[0] if rows.column[RANK] else 0
    return 0 < fabs(rank) <= max(box.high[0] - box.low[0], box.high[1] - box.low[1])


cdef inline int _gait(int response, bint falls) noexcept nogil:
    if response == BOUNCE:
        return BOUNCES
    return (0 if response == DESPAWN else PUSHES) | (0 if falls else GLIDES | SLIPS * (response == SLIDE))


cdef bint _go(Bodies bodies, Columns rows, Mover *mover, const float *position, float *last) noexcept:
    """Make its trip, and say whether that is all. It is not if there is something to push."""
    cdef Box own = rows.own_box(mover.row)
    cdef Passage passage = rows.passage(mover.row)
    last, passage.through = last + 4 * mover.row if last else NULL, bodies.through
    mover.trip.start = [position[2 * mover.row], position[2 * mover.row + 1]]
    if mover.solid:
        mover.trip.start = [mover.solid.at[0], mover.solid.at[1]]
        if _has_box(last, &own) and _is_clear(
            bodies.obstacles, &own, mover.solid.at, mover.trip.move[0], mover.trip.move[1], passage.own
        ):
            mover.trip.sides, mover.trip.held, mover.trip.is_calm = 0, [False, False], True
            mover.trip.end[0] = mover.trip.start[0] + mover.trip.move[0]
            mover.trip.end[1] = mover.trip.start[1] + mover.trip.move[1]
            return True
    travel(
        bodies.obstacles, &own, last, rows.byte(SIDES, mover.row, 0) >> PINNED_SHIFT, &passage, mover.gait,
        &mover.trip,
    )
    return not (mover.trip.sides and (_can_push(mover, 0) or _can_push(mover, 1)))


cdef inline bint _can_push(const Mover *mover, int axis) noexcept nogil:
    """To stand on what falls is not to push it."""
    if not (mover.gait & PUSHES and has_contact(&mover.trip, axis)):
        return False
    cdef const Solid *met = <const Solid *> mover.trip.contacts[axis].solid
    return (
        met != NULL and met.flags & PUSHABLE and not (axis and met.flags & FALLS and mover.trip.move[1] > 0)
    )


cdef inline int _wait(Bodies bodies, const Mover *mover, int count) except -1:
    (<Mover *> bodies.queue.room((count + 1) * sizeof(Mover)))[count] = mover[0]
    return count + 1


cdef inline bint _stands(const Mover *mover) noexcept nogil:
    """Whether nothing but this step's pull takes it down."""
    return mover.falls and fabs(mover.speed[1] - mover.gain[1]) < mover.gain[1] / 2


cdef Mover *_take_turns(Bodies bodies, int count) except NULL:
    """Those that stand go from the top down, before what they stand on moves; others after those ahead."""
    cdef Mover *queued = <Mover *> bodies.queue.room(0)
    cdef Mover *mover
    cdef Solid *solid
    cdef const double *move
    cdef double height, lead
    cdef long long mark = _new_mark(bodies.index)
    cdef int n
    bodies.heap.reserve(count)
    for n in range(count):
        mover = queued + n
        solid, move, height, lead = mover.solid, mover.trip.move, INFINITY, 0
        if solid:
            # One that only stands comes first of all, as if it slept.
            height = floor(solid.box.high[1] * 4 + 0.5) if _stands(mover) else 1e31
            lead = (solid.box.low[0] + solid.box.high[0]) * move[0]
            lead += (solid.box.low[1] + solid.box.high[1]) * move[1]
            lead = -lead / (fabs(move[0]) + fabs(move[1])) if isfinite(lead) and lead else 0
            if _stands(mover) and move[0] == 0:
                height, lead = -INFINITY, height
            elif _stands(mover):
                lead = solid.box.low[0] if move[0] < 0 else -solid.box.low[0]
        bodies.heap.add(height, lead, (<Columns> mover.rows).table.uid_at[mover.row], n)
    while bodies.heap.count:
        n = bodies.heap.take()
        _take_turn(bodies, queued, n, mark)
    return queued


cdef int _take_turn(Bodies bodies, Mover *queued, int number, long long mark) except -1:
    cdef Mover *mover = queued + number
    cdef Columns rows = <Columns> mover.rows
    cdef Passage passage = rows.passage(mover.row)
    cdef Solid *solid = mover.solid
    cdef Trip *trip = &mover.trip
    cdef Box box
    cdef int axis
    if solid:
        _go(
            bodies, rows, mover, <const float *> rows.write(LOCATION),
            <float *> rows.write(LAST_BOX) if rows.column[LAST_BOX] else NULL,
        )
    for axis in range(2):
        if not _can_push(mover, axis):
            continue
        box = shifted(&trip.box, trip.end[0] - trip.start[0], trip.end[1] - trip.start[1])
        trip.is_calm = False
        if solid or not bodies.obstacles.inside(&box, &passage):  # another may have pushed the crate its way
            if bodies.pusher.go_on(bodies.obstacles, &passage, mover.falls, axis, PUSHABLE, trip):
                trip.heading[axis] = trip.move[axis]
    if not solid:
        return 0
    if mover.gait & AVOIDS and mover.gait & SLIPS and has_contact(trip, 0) and has_contact(trip, 1):
        for axis in range(2):
            shoulder(bodies.pusher, bodies.obstacles, solid, &passage, axis, trip)
    _arrive(bodies, rows, mover)
    solid.step_mark, solid.mover = mark, number
    for axis in range(2 if mover.gait & STEPS else 0):
        if has_contact(trip, axis) and trip.heading[axis] == 0:
            _meet(bodies, mover, axis, queued, mark)
    return 0


cdef void _arrive(Bodies bodies, Columns rows, const Mover *mover) noexcept:
    """Put a solid where it will be. On an axis that is not held, motion is to move it, to the same bits."""
    cdef Solid *solid = mover.solid
    cdef const Trip *trip = &mover.trip
    cdef Box own = rows.fitted_box(mover.row) if solid.flags & GIVES_WAY else solid.own
    cdef float at[2]
    cdef int axis
    for axis in range(2):
        solid.stored[axis] = at[axis] = <float> trip.end[axis]
        if mover.gait & STEPS and not trip.held[axis]:
            solid.stored[axis] = <float> trip.start[axis]
            at[axis] = solid.stored[axis] + <float> trip.move[axis]
    cdef Box box = shifted(&own, at[0], at[1])
    solid.is_unwritten = True
    if not _is_sound(&box):
        rows.is_stale = True
        bodies.index.list_one(solid)
        return
    solid.own, solid.at = own, [at[0], at[1]]
    if not _are_same(&box, &solid.box):
        bodies.index.put(solid, &box)
    elif solid.stored[0] != (<const float *> rows.at(LOCATION, mover.row))[0] or (
        solid.stored[1] != (<const float *> rows.at(LOCATION, mover.row))[1]
    ):
        bodies.index.list_one(solid)
    elif mover.gait & STEPS and trip.is_calm and mover.response != DESPAWN and (
        trip.move[0] == 0
        and (trip.move[1] == 0 or (trip.sides == BOTTOM and _stands(mover) and mover.response != BOUNCE))
    ):
        solid.rest, solid.floor = trip.move[1], trip.contacts[1].other if trip.sides else -1
        bodies.index.set_sleep(solid, True)
        return
    bodies.index.set_sleep(solid, False)


cdef int _sleeps_on(Bodies bodies, Columns rows, const Mover *mover) except -1:
    """If its trip is known to be that of the step before, do what that does, and say so."""
    cdef Solid *solid = mover.solid
    if not (
        solid.sleeps and mover.trip.move[0] == 0 and mover.trip.move[1] == solid.rest and not solid.pinned
        and (solid.rest == 0 or _stands(mover) and rows.byte(KNOWN_SIDES, mover.row, 0) & BOTTOM)
        and (mover.response == SLIDE or mover.response == TURN or solid.rest == 0)
    ):
        bodies.index.set_sleep(solid, False)
        return False
    if solid.rest:
        rows.write(SIDES)[mover.row] |= BOTTOM
        (<float *> rows.write(VELOCITY))[2 * mover.row + 1] = 0 - mover.gain[1]
        if solid.floor >= 0:
            rows.put(FLOOR, mover.row, &solid.floor)
    return True


cdef void _meet(Bodies bodies, Mover *mover, int axis, Mover *queued, long long mark) noexcept nogil:
    """It has hit something, which may be a body that has just moved, with it or against it."""
    cdef Trip *trip = &mover.trip
    cdef Contact contact = trip.contacts[axis]
    cdef const Solid *solid = <const Solid *> contact.solid
    if solid == NULL or solid.step_mark != mark:
        return
    cdef Trip *other = &queued[solid.mover].trip
    cdef double rest = trip.move[axis] - (trip.end[axis] - trip.start[axis])
    if has_contact(other, axis):
        return
    if other.move[axis] * contact.normal[axis] > 0:  # so the other has run into this one too
        contact.other, contact.solid = mover.solid.uid, NULL
        contact.normal[axis], other.heading[axis] = -contact.normal[axis], 0
        note(other, &contact)
    elif other.move[axis] != 0 and fabs(rest) <= 3 * bodies.obstacles.slack_at(&solid.box):
        trip.heading[axis] = trip.move[axis]  # it only keeps up
        trip.sides &= ~side_of(axis, contact.normal[axis])


cdef inline void _end_move(const Mover *mover, float *position) noexcept nogil:
    if mover.out:
        (<unsigned char *> mover.out)[0] = mover.trip.sides
    if not mover.solid:
        position[2 * mover.row], position[2 * mover.row + 1] = (
            <float> mover.trip.end[0], <float> mover.trip.end[1]
        )


cdef inline int _end_step(
    Bodies bodies, Columns rows, const Mover *mover, float *position, float seconds
) except -1:
    cdef const Trip *trip = &mover.trip
    cdef Solid *solid = mover.solid
    cdef Py_ssize_t row = mover.row
    cdef float after[2]
    cdef int axis, first
    for axis in range(2):
        if solid:
            solid.stored[axis] = (
                solid.at[axis] if trip.held[axis] and _is_sound(&solid.box) else solid.stored[axis]
            )
        else:
            position[2 * row + axis] = <float> (trip.end[axis] if trip.held[axis] else trip.start[axis])
    if solid:
        solid.pinned = trip.sides >> PINNED_SHIFT
    if rows.byte(SIDES, row, 0) >> PINNED_SHIFT:
        rows.write(SIDES)[row] &= (1 << PINNED_SHIFT) - 1
    if not (trip.held[0] | trip.held[1] | trip.sides):
        return 0
    first = has_contact(trip, 1)
    if first and has_contact(trip, 0):
        first = trip.contacts[1].when < trip.contacts[0].when
    if has_contact(trip, first):
        bodies.touch(rows, row, &trip.contacts[first])
    if has_contact(trip, 1 - first) and mover.response != DESPAWN:
        bodies.touch(rows, row, &trip.contacts[1 - first])
    rows.write(SIDES)[row] |= trip.sides
    if _respond(mover, first, seconds, after):
        (<Stops> mover.out).add(rows.table.uid_at[row], after)
    for axis in range(2):
        if trip.held[axis] and mover.speed[axis] != 0:  # motion adds the gain, which leaves 0
            (<float *> rows.write(VELOCITY))[2 * row + axis] = 0 - mover.gain[axis]
    return 0


cdef bint _respond(const Mover *mover, int first, float seconds, float *after) noexcept nogil:
    """Write the velocity that a body has once motion is over, and say whether anything is left to do then."""
    cdef const Trip *trip = &mover.trip
    cdef const float *speed = &mover.speed[0]
    cdef const float *gain = &mover.gain[0]
    cdef double arriving[2]
    cdef double into
    cdef const double *normal
    cdef int axis, turn, response = mover.response
    for axis in range(2):
        # Motion keeps (velocity + gain / 2)**2 - 2 * acceleration * position the same, and so must a bounce.
        arriving[axis], after[axis] = speed[axis], NAN
        if gain[axis] != 0 and (response == BOUNCE or response == TURN):
            into = <double> speed[axis] - gain[axis] / 2
            into = into * into + 2.0 * gain[axis] / seconds * (trip.end[axis] - trip.start[axis])
            arriving[axis] = copysign(sqrt(max(into, 0.0)), speed[axis])
        if trip.held[axis] and trip.heading[axis] != 0:
            after[axis] = (
                speed[axis] if trip.heading[axis]
                == trip.move[axis] else <float> (trip.heading[axis] / seconds)
            )
    for turn in range(2):
        axis = turn ^ first
        if not has_contact(trip, axis) or (trip.heading[axis] == trip.move[axis] != 0):
            continue
        normal = &trip.contacts[axis].normal[0]
        if response == BOUNCE:
            into = min(arriving[0] * normal[0] + arriving[1] * normal[1], 0.0)
            arriving[0] -= 2 * into * normal[0]
            arriving[1] -= 2 * into * normal[1]
        elif speed[axis] * normal[axis] > 0:  # a slope turned it further the way that it was going
            after[axis] = after[axis] if mover.gait & GLIDES else speed[axis]
        elif response == TURN and axis == 0:
            after[0] = <float> (-arriving[0] - gain[0] / 2)
            if mover.gait & GLIDES and not has_contact(trip, 1) and trip.held[1]:
                after[1] = speed[1]
    for axis in range(2):
        if response == BOUNCE and trip.held[axis]:
            after[axis] = <float> (arriving[axis] - gain[axis] / 2)
    return (
        after[0] == after[0] or after[1] == after[1] or (response == DESPAWN and trip.sides & (CRUSHED - 1))
    )
