# Rows of solid bodies, pushed along by a box that runs into the first.

cdef struct Turn:
    # The least goes first. The uid breaks ties, so that the order of tables and trees does not count.
    double first, second
    long long uid
    int index


cdef struct Link:
    Solid *solid
    float at[2]
    double forced


cdef inline Passage passage_of(const Solid *solid) noexcept nogil:
    return Passage(solid.uid, solid.parent, solid.kind, solid.passes, solid.flags & DROPS != 0, 0, NULL, 0)


cdef inline int pushed_gait(bint falls, int axis) noexcept nogil:
    """What is pushed keeps up with the push, as far as slopes let it."""
    return SIDEWAYS if axis and not falls else 0


cdef struct Front:
    # A box that is to go `need` along `axis`, for which those ahead must make room.
    void *heap
    const Solid *first
    const Passage *passage
    const Solid *solid  # NULL for the box that pushes
    Box box
    int axis, flag
    double sign, need, slack
    long long mark
    bint is_opposed


@cython.final
cdef class Heap:
    cdef Block memory
    cdef Turn *turns
    cdef int count

    def __cinit__(self):
        self.memory = Block()

    cdef int reserve(self, int most) except -1:
        """Empty it, and make room for so many at once."""
        self.turns, self.count = <Turn *> self.memory.room(most * sizeof(Turn)), 0
        return 0

    cdef void add(self, double first, double second, long long uid, int index) noexcept nogil:
        cdef Turn turn = Turn(first, second, uid, index)
        cdef int at = self.count
        self.count += 1
        while at and _is_before(&turn, self.turns + (at - 1) // 2):
            self.turns[at] = self.turns[(at - 1) // 2]
            at = (at - 1) // 2
        self.turns[at] = turn

    cdef int take(self) noexcept nogil:
        """The index of the least, of which there must be one."""
        cdef int index = self.turns[0].index, at = 0, child = 1
        self.count -= 1
        cdef Turn last = self.turns[self.count]
        while child < self.count:
            child += child + 1 < self.count and _is_before(self.turns + child + 1, self.turns + child)
            if not _is_before(self.turns + child, &last):
                break
            self.turns[at] = self.turns[child]
            at, child = child, 2 * child + 1
        self.turns[at] = last
        return index


cdef inline bint _is_before(const Turn *one, const Turn *other) noexcept nogil:
    if one.first != other.first:
        return one.first < other.first
    return one.second < other.second if one.second != other.second else one.uid < other.uid


@cython.final
cdef class Pusher:
    """`links` has those that the last push reached, the nearest first."""

    cdef Heap heap
    cdef Block memory
    cdef Link *links
    cdef int count
    cdef long long round_mark

    def __cinit__(self):
        self.heap, self.memory = Heap(), Block()

    cdef int reserve(self, int most) except -1:
        self.heap.reserve(most)
        self.links, self.count = <Link *> self.memory.room(most * sizeof(Link)), 0
        return 0

    cdef void join_round(self, Solid *solid) noexcept nogil:
        """Note where it is, if this round of carrying and pushing has not come to it before."""
        if solid.round_mark != self.round_mark:
            solid.round_mark, solid.origin, solid.forced = self.round_mark, solid.box, [0, 0]
            solid.moves, solid.is_short = 0, False

    cdef bint go_on(
        self, Obstacles solids, const Passage *passage, bint falls, int axis, int flag, Trip *trip
    ) noexcept nogil:
        """If a solid with `flag` cut a trip short on `axis`, push it and all behind it, and follow them.

        Says whether the box got all the way. Each goes by sliding, so none ends up in another.
        """
        self.count = 0
        cdef const Solid *met = <const Solid *> trip.contacts[axis].solid if has_contact(trip, axis) else NULL
        cdef double rest = trip.move[axis] - (trip.end[axis] - trip.start[axis])
        if met == NULL or not met.flags & flag:
            return False
        if fabs(rest) <= solids.slack_at(&met.box):  # it has only just got there
            return True
        if not rest * trip.contacts[axis].normal[axis] < 0:
            return False
        cdef Trip further
        cdef Contact hit
        cdef Passage past = passage[0]
        further.box = shifted(&trip.box, trip.end[0] - trip.start[0], trip.end[1] - trip.start[1])
        further.start, further.move = [trip.end[0], trip.end[1]], [0 if axis else rest, rest if axis else 0]
        cdef double slack = solids.slack_at(&further.box), way = rest
        past.through |= flag
        solids.first_hit(&further.box, further.move, &past, &hit)
        if hit.when <= 1 and not hit.is_slope:
            way *= hit.when
        if fabs(way) <= slack:
            return False
        for _ in range(2):  # if some can't go all the way, none must go further than they do
            further.move[axis] = way
            _find_row(self, solids, &further.box, passage, axis, way, flag)
            _move_row(self, solids, axis, way, flag)
            slide(solids, passage, pushed_gait(falls, axis), &further)
            if fabs(way - (further.end[axis] - further.start[axis])) <= 3 * slack:
                trip.end[0], trip.end[1] = further.end[0], further.end[1]
                trip.held[1 - axis] |= further.held[1 - axis]
                return fabs(rest - way) <= 3 * slack
            _put_back(self, solids, axis)
            way = further.end[axis] - further.start[axis]
            if way * rest <= slack * fabs(rest):
                break
        return False


cdef void shoulder(
    Pusher pusher, Obstacles solids, const Solid *walker, const Passage *passage, int axis, Trip *trip
) noexcept nogil:
    """Push back a walker that keeps this one from a doorway in the wall on `axis`, or both would wedge there."""
    cdef int other = 1 - axis
    cdef const Solid *met = <const Solid *> trip.contacts[other].solid
    cdef const Solid *wall = <const Solid *> trip.contacts[axis].solid
    cdef double move = trip.move[other], pace = fabs(trip.move[0]) + fabs(trip.move[1])
    if met == NULL or not met.flags & WALKS or met.move[other] * move >= 0 or (wall and wall.flags & GIVES_WAY):
        return
    cdef Box box = shifted(&trip.box, trip.end[0] - trip.start[0], trip.end[1] - trip.start[1])
    cdef double slack = solids.slack_at(&box), sign = copysign(1, trip.move[axis])
    cdef double lead = box.high[axis] - met.box.high[axis] if sign > 0 else met.box.low[axis] - box.low[axis]
    if met.move[axis] * sign > 2 * slack and lead <= slack and met.uid < walker.uid:
        return  # of two that press on the wall, the older goes first
    cdef Passage looking = passage[0]
    looking.through |= WALKS
    cdef double way = _opening(solids, &box, &trip.contacts[axis], &looking, move > 0, box.high[other] - box.low[other])
    if way:
        trip.move[other] = trip.end[other] - trip.start[other] + copysign(min(fabs(way), pace / 2), way)
        pusher.go_on(solids, passage, False, other, WALKS, trip)
        trip.move[other], trip.is_calm = move, False


cdef void _find_row(
    Pusher pusher, Obstacles solids, const Box *box, const Passage *passage, int axis, double way, int flag
) noexcept nogil:
    """Fill in the links, each with how far it must go."""
    cdef Front front
    cdef Passage own = passage[0]
    cdef double[2] move = [0, 0]
    cdef double whole = 1
    cdef Solid *solid = NULL
    solids.entities.marks += 1
    front.heap, front.first, front.mark = <void *> pusher.heap, solids.entities.solids, solids.entities.marks
    front.axis, front.flag, front.sign = axis, flag, 1 if way > 0 else -1
    front.passage = &own
    front.box, front.need, front.solid, pusher.count = box[0], fabs(way), NULL, 0
    while True:
        move[axis], front.slack, front.is_opposed = (
            front.sign * front.need, solids.slack_at(&front.box), False
        )
        solids.each_entity(&front.box, move, &whole, &own, NULL, _reach, &front)
        if solid != NULL and (front.is_opposed or solid.pinned == 1 + axis + 2 * (way > 0)):
            solid.need = 0
        if not pusher.heap.count:
            return
        solid = solids.entities.solids + pusher.heap.take()
        pusher.join_round(solid)
        pusher.links[pusher.count].solid, pusher.links[pusher.count].forced = solid, solid.forced[axis]
        pusher.links[pusher.count].at = [solid.at[0], solid.at[1]]
        pusher.count += 1
        front.box, front.need, front.solid, own = solid.box, solid.need, solid, passage_of(solid)


cdef void _reach(const Piece *piece, void *context) noexcept nogil:
    cdef Front *front = <Front *> context
    cdef Solid *solid = piece.solid
    cdef const Box *box = &front.box
    cdef int axis = front.axis, other = 1 - axis
    cdef bint is_down = axis and front.sign > 0
    if not solid.flags & front.flag:
        if front.solid != NULL and front.flag == GIVES_WAY:  # one that nothing stops is coming the other way
            front.is_opposed |= (
                pushed_side(solid, &front.solid.origin, front.slack) == axis + 2 * (front.sign > 0)
            )
        return
    if front.passage.pushed != NULL and not solid.flags & front.passage.unless:
        if pushed_side(solid, front.passage.pushed, front.slack) >= 0:  # it is behind, however far it has got
            return
    cdef double gap = (
        solid.box.low[axis] - box.high[axis] if front.sign > 0 else box.low[axis] - solid.box.high[axis]
    )
    if (
        not -3 * front.slack <= gap < front.need
        or min(box.high[other] - solid.box.low[other], solid.box.high[other] - box.low[other]) <= front.slack
        or (solid.flags & PLATFORM and not is_down)
    ):
        return
    if solid.row_mark != front.mark:
        solid.row_mark, solid.need = front.mark, 0
        (<Heap> front.heap).add(
            solid.box.low[axis] if front.sign > 0 else -solid.box.high[axis], 0, solid.uid,
            <int> (solid - front.first),
        )
    solid.need = max(solid.need, front.need - (gap if gap > front.slack else 0))


cdef void _move_row(Pusher pusher, Obstacles solids, int axis, double way, int flag) noexcept nogil:
    """The farthest first, so that each finds room."""
    cdef Solid *solid
    cdef Passage passage
    cdef Trip trip
    cdef int n
    for n in range(pusher.count - 1, -1, -1):
        solid = pusher.links[n].solid
        passage = passage_of(solid)
        if flag == GIVES_WAY:
            passage.pushed, passage.unless = &solid.origin, GIVES_WAY
        trip.box, trip.start, trip.move = widened(solids, &solid.box), [solid.at[0], solid.at[1]], [0, 0]
        trip.move[axis] = solid.need if way > 0 else -solid.need
        slide(solids, &passage, pushed_gait(solid.flags & FALLS, axis), &trip)
        solids.entities.shift(solid, trip.end[0], trip.end[1])
        solid.forced[axis] = solid.box.low[axis] - solid.origin.low[axis]


cdef void _put_back(Pusher pusher, Obstacles solids, int axis) noexcept nogil:
    cdef Link *link
    cdef int n
    for n in range(pusher.count):
        link = pusher.links + n
        solids.entities.shift(link.solid, link.at[0], link.at[1])
        link.solid.forced[axis] = link.forced
    pusher.count = 0
