# The solid entities in a tree, in which one can be moved without a look at the others.

cdef enum:  # the bits of a solid's flags
    PRESENT = 1  # it is switched on, and has a sound box
    PLATFORM = 2  # it is one-way
    GIVES_WAY = 4  # it is a body too, or can be pushed
    PUSHABLE = 8
    FALLS = 16  # something pulls it down
    DROPS = 32  # through platforms
    WALKS = 64  # it slides, and nothing pulls it down

cdef enum:
    KIND_BYTES = 32
    PASSES_BYTES = 128

cdef struct Solid:
    Box box
    Box before  # where it has moved from, while solids carry and push; otherwise `box`
    long long uid, parent
    const char *kind
    const char *passes
    int flags
    int pinned  # 0, or 1 + the side by which it is crushed
    Box own  # `box`, from its position
    float at[2]  # its position, once motion has moved it
    float stored[2]  # what its column is to hold
    double move[2]  # what it sets out to do in this step
    int table, row, slot, leaf
    bint is_listed, is_unwritten
    # While it sleeps, the move `rest` is known to leave it where it is, on `floor`.
    bint sleeps
    double rest
    long long floor
    # What a call keeps for it, which counts only while the mark is that call's.
    long long row_mark, round_mark, step_mark
    double need
    int mover, moves
    Box origin
    double forced[2]
    bint is_queued, is_short


cdef inline bint names(const char *passes, const char *kind) noexcept nogil:
    """Whether `kind` is among `passes`, in which a zero ends each name, and an empty name ends them all."""
    cdef int at = 0, n
    while kind[0] and at < PASSES_BYTES and passes[at]:
        n = 0
        while n < KIND_BYTES and at + n < PASSES_BYTES and passes[at + n] == kind[n]:
            if not kind[n]:
                return True
            n += 1
        while at < PASSES_BYTES and passes[at]:
            at += 1
        at += 1
    return False


@cython.final
cdef class SolidIndex:
    """No answer depends on the shape of the tree, which is no part of a world's state."""

    cdef Block solid_memory, item_memory, core_memory, sleeper_memory, list_memory
    cdef BoxTree tree
    cdef Solid *solids
    cdef Item *items
    cdef Core *cores
    cdef int *sleepers  # how many each node has
    cdef int *listed  # those that may have moved since they last carried and pushed
    cdef int count, present, givers, pushables, listed_count, changes
    cdef double wear
    cdef bint keeps_before
    cdef long long marks

    def __cinit__(self):
        self.solid_memory, self.item_memory, self.core_memory = Block(), Block(), Block()
        self.sleeper_memory, self.list_memory, self.tree = Block(), Block(), BoxTree()

    cdef int clear(self, int count) except -1:
        """Make room for so many `solids`, to be filled in before `build`."""
        self.count = self.present = self.givers = self.pushables = self.listed_count = 0
        self.solids = <Solid *> self.solid_memory.room(count * sizeof(Solid))
        self.items = <Item *> self.item_memory.room(count * sizeof(Item))
        self.listed = <int *> self.list_memory.room(count * sizeof(int))
        memset(self.solids, 0, count * sizeof(Solid))
        self.count = count
        return 0

    cdef int build(self) except -1:
        cdef int n, present = 0
        self.present = self.givers = self.pushables = self.changes = 0
        for n in range(self.count):
            if self.solids[n].flags & PRESENT:
                self.givers += self.solids[n].flags & GIVES_WAY != 0
                self.pushables += self.solids[n].flags & PUSHABLE != 0
                self.items[present].index = n
                set_edges(self.items[present].edge, &self.solids[n].box)
                present += 1
        if present:
            self.tree.build(self.items, present)
            self.cores = <Core *> self.core_memory.room(self.tree.node_count * sizeof(Core))
            self.sleepers = <int *> self.sleeper_memory.room(self.tree.node_count * sizeof(int))
            self.refit(1)
        self.present, self.wear = present, 0
        return 0

    cdef int tidy(self) except -1:
        """Shrink the nodes or sort them anew, once the moves since the last time are enough to pay for it."""
        if self.wear > self.present:
            self.build()
        elif self.present and self.changes > self.present // 2:
            self.refit(1)
            self.changes = 0
        return 0

    cdef void refit(self, int number) noexcept nogil:
        cdef Node *node = self.tree.nodes + number
        cdef float *core = self.cores[number].edge
        cdef Solid *solid
        cdef int n, axis
        for axis in range(2):
            node.edge[axis], node.edge[axis + 2], core[axis], core[axis + 2] = (
                INFINITY, -INFINITY, -INFINITY, INFINITY
            )
        self.sleepers[number] = 0
        if is_leaf(node):
            for n in range(node.start, node.stop):
                solid = self.solids + self.items[n].index
                solid.slot, solid.leaf = n, number
                _take_in(node.edge, core, self.items[n].edge, self.items[n].edge)
                self.sleepers[number] += solid.sleeps
            return
        for n in range(2 * number, 2 * number + 2):
            self.refit(n)
            _take_in(node.edge, core, self.tree.nodes[n].edge, self.cores[n].edge)
            self.sleepers[number] += self.sleepers[n]

    cdef void list_one(self, Solid *solid) noexcept nogil:
        if not solid.is_listed:
            solid.is_listed, self.listed[self.listed_count] = True, <int> (solid - self.solids)
            self.listed_count += 1

    cdef void stretch(self, Solid *solid) noexcept nogil:
        """Have the tree find it anywhere from its `before` to its `box`."""
        cdef float *edge = self.items[solid.slot].edge
        cdef float core[4]
        cdef float before[4]
        cdef int number = solid.leaf
        set_edges(edge, &solid.box)
        set_edges(core, &solid.box)
        set_edges(before, &solid.before)
        _take_in(edge, core, before, before)
        while number and _take_in(self.tree.nodes[number].edge, self.cores[number].edge, edge, core):
            number >>= 1
        self.changes += 1

    cdef void put(self, Solid *solid, const Box *box) noexcept nogil:
        """Give one that is present another box, and wake those that touch it before or after."""
        cdef Box near
        cdef double size = box.high[0] - box.low[0] + box.high[1] - box.low[1]
        cdef double way = fabs(box.low[0] - solid.box.low[0]) + fabs(box.low[1] - solid.box.low[1])
        cdef double margin = 0.25 + 4e-6 * (fabs(box.low[0]) + fabs(box.low[1]) + size + way)
        if self.sleepers[1]:
            near = grown(&solid.box, margin)
            self.wake_near(&near, 1)
            near = grown(box, margin)
            self.wake_near(&near, 1)
        self.wear += way / size if way < 4 * size else 4
        solid.box = box[0]
        if not self.keeps_before:
            solid.before = box[0]
        self.list_one(solid)
        self.stretch(solid)

    cdef void shift(self, Solid *solid, double x, double y) noexcept nogil:
        """Move it to a position, and leave to motion what that has still to add."""
        cdef float[2] to = [<float> x, <float> y]
        cdef Box box = shifted(&solid.own, to[0], to[1])
        cdef int axis
        if (to[0] == solid.at[0] and to[1] == solid.at[1]) or not fabs(x) + fabs(y) < 1e30:
            return
        for axis in range(2):
            solid.stored[axis] = <float> (to[axis] - (<double> solid.at[axis] - solid.stored[axis]))
            solid.at[axis] = to[axis]
        solid.is_unwritten = True
        self.put(solid, &box)

    cdef void set_sleep(self, Solid *solid, bint sleeps) noexcept nogil:
        cdef int number = solid.leaf if solid.sleeps != sleeps else 0
        solid.sleeps = sleeps
        while number:
            self.sleepers[number] += 1 if sleeps else -1
            number >>= 1

    cdef void wake_near(self, const Box *box, int number) noexcept nogil:
        cdef const Node *node = self.tree.nodes + number
        cdef int n
        if not (self.sleepers[number] and touches(node.edge, box)):
            return
        if not is_leaf(node):
            self.wake_near(box, 2 * number)
            self.wake_near(box, 2 * number + 1)
            return
        for n in range(node.start, node.stop):
            if touches(self.items[n].edge, box):
                self.set_sleep(self.solids + self.items[n].index, False)

    cdef void wake_all(self) noexcept nogil:
        cdef int n
        if self.present and self.sleepers[1]:
            for n in range(self.count):
                self.solids[n].sleeps = False
            memset(self.sleepers, 0, self.tree.node_count * sizeof(int))


cdef inline bint _take_in(
    float *edge, float *core, const float *other, const float *other_core
) noexcept nogil:
    """Grow `edge` and shrink `core` for one more item or node, and say whether either has changed."""
    cdef bint changes = False
    cdef int low, high
    for low in range(2):
        high = low + 2
        changes |= (other[low] < edge[low]) | (other[high] > edge[high])
        changes |= (other_core[low] > core[low]) | (other_core[high] < core[high])
        edge[low], edge[high] = min(edge[low], other[low]), max(edge[high], other[high])
        core[low], core[high] = max(core[low], other_core[low]), min(core[high], other_core[high])
    return changes
