"""The solid entities in a tree, in which one can be moved without a look at the others."""

cimport cython
from libc.math cimport INFINITY, fabs
from libc.string cimport memset

from ecs_sprites.plugins.spatial.boxtree cimport Node, is_leaf
from ecs_sprites.plugins.solids.cells cimport grown, shifted
from ecs_sprites.plugins.solids.walks cimport set_edges, touches


@cython.final
cdef class SolidIndex:
    """No answer depends on the shape of the tree, which is no part of a world's state."""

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
