"""A balanced tree of upright boxes, each node with the box round its own.

It splits on whichever of the four edges varies most, so it also sorts boxes by size and by shape.
"""

cimport cython
from cpython.mem cimport PyMem_Free, PyMem_Realloc


@cython.final
cdef class Block:
    """Memory that is freed with it."""

    def __dealloc__(self):
        PyMem_Free(self.data)

    cdef void *room(self, Py_ssize_t size) except NULL:
        """At least `size` bytes, which keep what was there, though maybe in another place."""
        cdef void *larger
        if size > self.size or not self.data:
            size = max(size, self.size + self.size // 2, 64)
            larger = PyMem_Realloc(self.data, size)
            if not larger:
                raise MemoryError
            self.data, self.size = larger, size
        return self.data


@cython.final
cdef class BoxTree:
    cdef int build(self, Item *items, int count, bint reorder=True) except -1:
        """There is at least one of `items`, which must outlive its use. Any order is right, if slow."""
        self.node_count = 2
        while self.node_count // 2 * LEAF < count:
            self.node_count *= 2
        self.memory, self.items = self.memory or Block(), items
        self.nodes = <Node *> self.memory.room(self.node_count * sizeof(Node))
        _fill(self.nodes, 1, items, 0, count, reorder)
        return 0


cdef void _fill(
    Node *nodes, Py_ssize_t number, Item *items, int start, int stop, bint reorder
) noexcept nogil:
    cdef float low[4]
    cdef float high[4]
    cdef int n, side, widest = 0, lowest = items[start].index, middle = start + (stop - start) // 2
    for side in range(4):
        low[side] = high[side] = items[start].edge[side]
    for n in range(start + 1, stop):
        lowest = min(lowest, items[n].index)
        for side in range(4):
            low[side], high[side] = min(low[side], items[n].edge[side]), max(high[side], items[n].edge[side])
    cdef Node *node = nodes + number
    node.edge[0], node.edge[1], node.edge[2], node.edge[3] = low[0], low[1], high[2], high[3]
    node.start, node.stop, node.lowest = start, stop, lowest
    if is_leaf(node):
        return
    cdef double spread = 0
    for side in range(4):
        if <double> high[side] - low[side] > spread:
            widest, spread = side, <double> high[side] - low[side]
    if reorder:
        _select(items, start, stop - 1, middle, widest)
    _fill(nodes, 2 * number, items, start, middle, reorder)
    _fill(nodes, 2 * number + 1, items, middle, stop, reorder)


cdef void _select(Item *items, int first, int last, int middle, int side) noexcept nogil:
    """Quickselect, with scattered pivots so that no order of the items is slow."""
    cdef unsigned long long state = last
    cdef float pivot
    cdef int up, down
    while first < last:
        state = state * 6364136223846793005ULL + 1442695040888963407ULL
        pivot = items[first + <int> ((state >> 32) * <unsigned> (last - first + 1) >> 32)].edge[side]
        up, down = first, last
        while up <= down:
            while items[up].edge[side] < pivot:
                up += 1
            while items[down].edge[side] > pivot:
                down -= 1
            if up <= down:
                items[up], items[down] = items[down], items[up]
                up, down = up + 1, down - 1
        if middle <= down:
            last = down
        elif middle >= up:
            first = up
        else:
            return


include "nearest.pxi"
