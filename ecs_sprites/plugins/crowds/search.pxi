# Shortest paths over a terrain's nodes.
#
# A search spreads from the goals in order of distance, and only as far as it has been asked. Each node then aims at
# the furthest node on its path with nothing in the rectangle between them, so open ground is crossed in straight lines.

cdef enum:
    BUCKETS = 256

cdef struct Node:
    double distance
    int parent  # for a goal's node, -1 less the goal's number
    int aim  # negative until it is asked for

cdef struct Page:
    Node nodes[AREA]
    float targets[AREA][3]  # where one heads from each node and the rest from there, if fixed and known; or NaN

cdef struct Pile:
    int *nodes
    int count, room


cdef inline Page *page_of(Search search, int at) except NULL:
    cdef Page *page = search.pages[chunk_number(search.terrain, at)]
    return page if page else search.make(chunk_number(search.terrain, at))


cdef inline Node *node_of(Search search, int at) except NULL:
    return &page_of(search, at).nodes[in_chunk(search.terrain, at)]


cdef inline int aim_of(Search search, int at) except -2:
    """The node that one heads for, or -1 with no path."""
    cdef int aim = node_of(search, at).aim
    return aim if aim >= 0 else search.find_aim(at)


cdef enum:
    NO_AIM = -1  # these stand in for a node's aim
    WAITING = -2
    CUT_OFF = -3

cdef int[8] ACROSS = [-1, 0, 1, 0, -1, -1, 1, 1]
cdef int[8] DOWN = [0, -1, 0, 1, -1, 1, -1, 1]


cdef inline int _put(Pile *pile, int at) except -1:
    cdef void *larger
    if pile.count == pile.room:
        larger = PyMem_Realloc(pile.nodes, (2 * <size_t> pile.room + 64) * sizeof(int))
        if not larger:
            raise MemoryError
        pile.nodes, pile.room = <int *> larger, 2 * pile.room + 64
    pile.nodes[pile.count] = at
    pile.count += 1
    return 0


@cython.final
cdef class Search:
    """The distances to the nearest of some nodes. Its results do not depend on what was asked before.

    `goals` has pairs of a node, or -1, and the distance that it starts with.
    """

    cdef readonly Terrain terrain
    cdef Page **pages
    cdef int page_count, floods
    cdef Pile buckets[BUCKETS]  # a ring, which sorts the nodes that wait by their distance
    cdef Pile spare
    cdef list late  # the buckets and nodes of goals that have yet to join in, the first last
    cdef int64_t waiting, done  # the buckets before `done` are empty for good
    cdef int64_t work
    cdef readonly Py_ssize_t nodes  # that it has memory for
    cdef double per_bucket
    cdef bint stays_inside

    def __cinit__(self, Terrain terrain not None, goals):
        cdef int n, at
        cdef double distance
        cdef Node *node
        self.terrain, self.stays_inside, self.late = terrain, True, []
        self.pages = <Page **> PyMem_Calloc(terrain.chunk_count, sizeof(Page *))
        if not self.pages:
            raise MemoryError
        self.page_count = terrain.chunk_count
        self.per_bucket = 1 / max(
            min(terrain.size.x, terrain.size.y) * terrain.area.cheapest,
            (terrain.size.x + terrain.size.y) * terrain.area.dearest / (BUCKETS - 2),
        )
        for n, (number, distance) in enumerate(goals):
            at = int(number)
            if at < 0 or row_of(terrain, at) >= terrain.height or not 0 <= distance * self.per_bucket < 1e18:
                continue
            node = node_of(self, at)
            if flags_of(terrain, at) & OPEN and distance < node.distance:
                node.distance, node.parent = distance, -1 - n
                self.late.append((<int64_t> (distance * self.per_bucket), at))
                self.stays_inside &= not flags_of(terrain, at) & OUTSIDE
        self.late.sort(reverse=True)

    def __dealloc__(self):
        cdef int n
        for n in range(self.page_count):
            if self.pages[n]:
                PyMem_Free(self.pages[n])
        for n in range(BUCKETS):
            PyMem_Free(self.buckets[n].nodes)
        PyMem_Free(self.pages)
        PyMem_Free(self.spare.nodes)

    cdef Page *make(self, int number) except NULL:
        cdef Page *page = <Page *> PyMem_Malloc(sizeof(Page))
        cdef int n
        if not page:
            raise MemoryError
        for n in range(AREA):
            page.nodes[n] = Node(INFINITY, 0, NO_AIM)
        for n in range(AREA):
            page.targets[n][0] = page.targets[n][1] = page.targets[n][2] = NAN
        self.pages[number], self.nodes = page, self.nodes + AREA
        return page

    cdef bint settle(self, int at) except -1:
        """Search until a node's distance is final, and say whether it has a path."""
        cdef Node *node = node_of(self, at)
        cdef int64_t start = self.work, patience = 256
        while not node.distance * self.per_bucket < self.done:
            if node.aim == CUT_OFF or not (self.waiting or self.late):
                return False
            _empty_bucket(self)
            if self.work - start > patience:
                _flood(self, at, patience // 8)
                patience *= 2
        return True

    cdef int find_aim(self, int start) except -2:
        cdef Terrain terrain = self.terrain
        cdef int aim, child, at = start
        if not self.settle(start):
            return -1
        self.spare.count = 0
        while node_of(self, at).aim < 0:
            if node_of(self, at).parent < 0:
                node_of(self, at).aim = at
            else:
                _put(&self.spare, at)
                at = node_of(self, at).parent
        while self.spare.count:
            self.spare.count -= 1
            child, aim = self.spare.nodes[self.spare.count], node_of(self, at).aim
            if cost_of(terrain, at) != cost_of(terrain, child) or not _is_plain(terrain, child, aim):
                aim = at
            node_of(self, child).aim, at = aim, child
        return node_of(self, start).aim


cdef inline bint _is_plain(Terrain terrain, int at, int aim) except -1:
    """Whether the rectangle from a node to its parent's aim has no breaks. If that is far, the parent's had none."""
    cdef int n, across = column_of(terrain, aim) - column_of(terrain, at)
    cdef int down = row_of(terrain, aim) - row_of(terrain, at)
    if abs(across) > 2 or abs(down) > 2:
        return terrain.is_plain(at, 0, across) and terrain.is_plain(at, 1, down)
    for n in range(min(down, 0), max(down, 0) + 1):
        if not terrain.is_plain(beside(terrain, at, 0, n), 0, across):
            return False
    return True


cdef inline int _queue(Search search, int at, Node *node, int64_t bucket) except -1:
    _put(search.buckets + (bucket & BUCKETS - 1), at)
    node.aim = WAITING
    search.waiting += 1
    return 0


cdef int _empty_bucket(Search search) except -1:
    cdef Terrain terrain = search.terrain
    cdef double lengths[8]
    cdef double length, cost = 1
    cdef int turn = 0, at, to, way, links, own
    cdef int64_t bucket
    cdef bint is_central, is_shut_out, has_costs = terrain.area.costs is not None
    cdef Node *node
    cdef Node *other
    for way in range(8):
        lengths[way] = sqrt((ACROSS[way] * terrain.size.x) ** 2 + (DOWN[way] * terrain.size.y) ** 2)
    if not search.waiting:
        search.done = max(search.done, search.late[len(search.late) - 1][0])
    while search.late and search.late[len(search.late) - 1][0] <= search.done:
        at = search.late.pop()[1]
        if node_of(search, at).parent < 0 and node_of(search, at).aim == NO_AIM:
            _queue(search, at, node_of(search, at), search.done)
    cdef Pile *pile = search.buckets + (search.done & BUCKETS - 1)
    while turn < pile.count:
        at, turn = pile.nodes[turn], turn + 1
        node, own = node_of(search, at), in_chunk(terrain, at)
        if node.aim != WAITING:  # it was reached again by a shorter path
            continue
        node.aim, links = NO_AIM, links_of(terrain, at)
        is_central = 0 < own & 31 < 31 and 0 < own >> 5 < 31
        # The margin lets in those who start there. It is no way round for those who are inside.
        is_shut_out = search.stays_inside and chunk_of(terrain, at).flags[own] & OUTSIDE
        if has_costs:
            cost = cost_of(terrain, at)
        for way in range(8):
            if not links & link(ACROSS[way], DOWN[way]):
                continue
            to = beside(terrain, at, ACROSS[way], DOWN[way])
            other = node + ACROSS[way] + 32 * DOWN[way] if is_central else node_of(search, to)
            length = node.distance + (lengths[way] * (cost + cost_of(terrain, to)) / 2 if has_costs else lengths[way])
            if length < other.distance and not (is_shut_out and not flags_of(terrain, to) & OUTSIDE):
                bucket = <int64_t> (length * search.per_bucket)
                if other.aim != WAITING or other.distance * search.per_bucket >= bucket + 1:
                    _queue(search, to, other, bucket)
                other.distance, other.parent = length, at
    search.waiting, search.work, search.done = search.waiting - turn, search.work + turn, search.done + 1
    pile.count = 0
    return 0


cdef int _flood(Search search, int start, int64_t most) except -1:
    """If a node is shut in with fewer than `most` others and no goal, say so. That saves searching everywhere."""
    cdef Terrain terrain = search.terrain
    cdef Pile *found = &search.spare
    cdef int turn = 0, at, to, way, links
    cdef bint is_shut_in
    cdef Node *node = node_of(search, start)
    if node.distance < INFINITY:
        return 0
    search.floods += 1  # an unreached node has no parent, so this can mark it there
    found.count, node.parent = 0, search.floods
    _put(found, start)
    while turn < found.count:
        at, turn = found.nodes[turn], turn + 1
        links, is_shut_in = links_of(terrain, at), search.stays_inside and not flags_of(terrain, at) & OUTSIDE
        for way in range(8):
            to = beside(terrain, at, ACROSS[way], DOWN[way])
            if not links & link(ACROSS[way], DOWN[way]) or (is_shut_in and flags_of(terrain, to) & OUTSIDE):
                continue
            node = node_of(search, to)
            if node.distance < INFINITY or found.count > most:
                return 0
            if node.parent != search.floods:
                node.parent = search.floods
                _put(found, to)
    for turn in range(found.count):
        node_of(search, found.nodes[turn]).aim = CUT_OFF
    return 0
