# The nearest few of many points to each of many points.

from libc.math cimport fabs, isfinite, sqrt

import numpy as np

cdef struct Neighbour:
    double squared
    int index

cdef struct Slab:
    # A node's points lie between two parallel lines. On a curve, that is far tighter than its box.
    double x, y, low, high


cdef inline bint _is_before(Neighbour a, Neighbour b) noexcept nogil:
    return a.squared < b.squared or (a.squared == b.squared and a.index < b.index)


cdef inline void _replace_worst(Neighbour *heap, Py_ssize_t size, Neighbour new) noexcept nogil:
    cdef Py_ssize_t place = 0, child = 1
    while child < size:
        child += child + 1 < size and _is_before(heap[child], heap[child + 1])
        if not _is_before(new, heap[child]):
            break
        heap[place], place, child = heap[child], child, 2 * child + 1
    heap[place] = new


@cython.final
cdef class _Finder:
    cdef BoxTree tree
    cdef Item *items
    cdef Slab *slabs
    cdef Neighbour *best  # a heap, with the worst first
    cdef Py_ssize_t wanted
    cdef const long long[:] ids
    cdef bint has_ids
    cdef long long own, work
    cdef double x, y

    cdef void fit_slabs(self, Py_ssize_t number) noexcept:
        cdef const Node *node = self.tree.nodes + number
        cdef const Item *items = self.items
        cdef int n, first = node.start, last = node.start
        cdef int axis = node.edge[3] - node.edge[1] > node.edge[2] - node.edge[0]
        for n in range(node.start, node.stop):
            first = n if items[n].edge[axis] == node.edge[axis] else first
            last = n if items[n].edge[axis] == node.edge[axis + 2] else last
        cdef double x = <double> items[last].edge[1] - items[first].edge[1]
        cdef double y = <double> items[first].edge[0] - items[last].edge[0]
        cdef double along, length = sqrt(x * x + y * y) + 1e-300, low = 1e300, high = -1e300
        x, y = x / length, y / length
        for n in range(node.start, node.stop):
            along = x * items[n].edge[0] + y * items[n].edge[1]
            low, high = min(low, along), max(high, along)
        length = 1e-14 * (<double> max(-node.edge[0], node.edge[2]) + max(-node.edge[1], node.edge[3]))
        self.slabs[number] = Slab(x, y, low - length, high + length)
        if not is_leaf(node):
            self.fit_slabs(2 * number)
            self.fit_slabs(2 * number + 1)

    cdef inline Neighbour bound(self, Py_ssize_t number) noexcept:
        """Nothing in the node comes before this."""
        cdef const Node *node = self.tree.nodes + number
        cdef const Slab *slab = self.slabs + number
        cdef double across = max(node.edge[0] - self.x, self.x - node.edge[2], 0.0)
        cdef double down = max(node.edge[1] - self.y, self.y - node.edge[3], 0.0)
        cdef double along = slab.x * self.x + slab.y * self.y
        along = max(max(slab.low - along, along - slab.high) - 1e-14 * (fabs(self.x) + fabs(self.y)), 0.0)
        return Neighbour(max(across * across + down * down, along * along), node.lowest)

    cdef inline void scan(self, int start, int stop) noexcept:
        cdef Neighbour each
        cdef double across, down
        cdef int n
        self.work += stop - start
        for n in range(start, stop):
            across, down = self.items[n].edge[0] - self.x, self.items[n].edge[1] - self.y
            each = Neighbour(across * across + down * down, self.items[n].index)
            if _is_before(each, self.best[0]) and not (self.has_ids and self.ids[each.index] == self.own):
                _replace_worst(self.best, self.wanted, each)

    cdef void visit(self, Py_ssize_t number) noexcept:
        if is_leaf(self.tree.nodes + number):
            self.scan(self.tree.nodes[number].start, self.tree.nodes[number].stop)
            return
        cdef Neighbour near = self.bound(2 * number), far = self.bound(2 * number + 1)
        cdef bint is_second = _is_before(far, near)
        self.work += 2
        if is_second:
            near, far = far, near
        if _is_before(near, self.best[0]):
            self.visit(2 * number + is_second)
            if _is_before(far, self.best[0]):
                self.visit(2 * number + 1 - is_second)


def nearest(
    const float[:, :] points not None,
    const float[:, :] queries not None,
    Py_ssize_t wanted,
    double squared_reach,
    const long long[:] point_ids=None,
    const long long[:] query_ids=None,
):
    """Indices, shape (queries, wanted), nearest and then lowest first, -1 for none; and the work done.

    No query finds a point that has its own id, and whatever is not finite takes no part.
    """
    cdef Py_ssize_t n, place, total = points.shape[0], asking = queries.shape[0]
    cdef _Finder finder = _Finder()
    finder.has_ids, finder.ids = point_ids is not None and query_ids is not None, point_ids
    if points.shape[1] != 2 or queries.shape[1] != 2 or total >= 1 << 30 or wanted < 1:
        raise ValueError("the shapes disagree")
    if finder.has_ids and (point_ids.shape[0] != total or query_ids.shape[0] != asking):
        raise ValueError("the shapes disagree")
    result = np.full((asking, wanted), -1, np.intp)
    cdef Py_ssize_t[:, ::1] out = result
    cdef Block item_memory = Block(), slab_memory = Block(), heap_memory = Block()
    cdef Item *items = <Item *> item_memory.room(total * sizeof(Item))
    cdef int count = 0
    cdef float x, y
    for n in range(total):
        x, y = points[n, 0], points[n, 1]
        items[count].edge, items[count].index = [x, y, x, y], n
        count += (x - x == 0) & (y - y == 0)
    if not count:
        return result, 0
    finder.items, finder.wanted = items, min(wanted, count)
    finder.best = <Neighbour *> heap_memory.room(finder.wanted * sizeof(Neighbour))
    if asking > 64:  # fewer don't repay a tree
        finder.tree = BoxTree()
        finder.tree.build(items, count)
        finder.slabs = <Slab *> slab_memory.room(finder.tree.node_count * sizeof(Slab))
        finder.fit_slabs(1)
    for n in range(asking):
        x, y = queries[n, 0], queries[n, 1]
        if not (isfinite(x) and isfinite(y)):
            continue
        if n and not finder.has_ids and x == queries[n - 1, 0] and y == queries[n - 1, 1]:
            for place in range(finder.wanted):  # a pile asks once
                out[n, place] = out[n - 1, place]
            continue
        finder.x, finder.y, finder.own = x, y, query_ids[n] if finder.has_ids else 0
        for place in range(finder.wanted):
            finder.best[place] = Neighbour(squared_reach, count + total)
        if finder.tree is None:
            finder.scan(0, count)
        else:
            finder.visit(1)
        for place in range(finder.wanted - 1, -1, -1):
            out[n, place] = finder.best[0].index if finder.best[0].index < total else -1
            _replace_worst(finder.best, place, finder.best[place])
    return result, finder.work
