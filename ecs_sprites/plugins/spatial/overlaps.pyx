"""The overlapping pairs of two sets of shapes, in a time that follows the shapes and the pairs.

The smaller set is sorted into a grid, and each shape of the other looks there. That is quickest for the usual
case of similar sizes, evenly spread. Once too many of the candidates have missed, a tree takes over.
"""

# build: avx2
cimport cython
from libc.math cimport INFINITY, sqrt
from libc.string cimport memset

from ecs_sprites.plugins.spatial.boxtree cimport DEPTH, Block, BoxTree, Item, Node, edges_overlap, is_leaf
from ecs_sprites.plugins.spatial.outlines cimport (
    CIRCLE, UPRIGHT, Outline, Shapes, circles_meet, edges_at, outline_at, outlines_meet
)
from ecs_sprites.kernels.tables cimport prefetch

import numpy as np

cdef enum:
    SEVERAL = 0xFFFF

ctypedef fused Index:
    int
    Py_ssize_t

cdef struct Ruler:
    float origin, scale, last


cdef inline int _cell(Ruler ruler, float value) noexcept nogil:
    """It never falls as the value rises, which is all that a search relies on."""
    value = (value - ruler.origin) * ruler.scale
    value = value if value > 0 else 0
    return <int> (value if value < ruler.last else ruler.last)


cdef inline Ruler _ruler(double low, double high, double cells) noexcept nogil:
    """For that many cells between bounds that are under 1e30."""
    return Ruler(<float> low, <float> (cells / max(high - low, 1e-20)), <float> (cells - 1))


cdef inline float _before(float edge, double size) noexcept nogil:
    """No box of at most `size` that reaches past `edge` starts before this."""
    return <float> (edge - size * 1.001)


@cython.final
cdef class _Search:
    """The shapes that are looked for."""

    cdef Shapes shapes
    cdef Block item_memory, grid_memory, rounding_memory
    cdef Item *items
    cdef int count
    cdef float hull[4]
    cdef float widest, tallest
    cdef Ruler across, down
    cdef int *starts  # for each cell, the first item whose top left corner is in it
    cdef BoxTree tree
    cdef double *rounding  # for each node, the least radius
    cdef long long work

    def __cinit__(self, Shapes shapes):
        self.shapes, self.item_memory = shapes, Block()
        self.items = <Item *> self.item_memory.room(shapes.count * sizeof(Item))
        cdef float left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY, wide = 0, tall = 0
        cdef float *edge
        cdef int n, count = 0
        for n in range(shapes.count):
            edge = self.items[count].edge
            if edges_at(shapes, n, edge):
                self.items[count].index = n
                count += 1
                left, top = min(left, edge[0]), min(top, edge[1])
                right, bottom = max(right, edge[2]), max(bottom, edge[3])
                wide, tall = max(wide, edge[2] - edge[0]), max(tall, edge[3] - edge[1])
        self.hull = [left, top, right, bottom]
        self.count, self.widest, self.tallest = count, wide, tall

    cdef bint is_bounded(self) noexcept:
        return max(-self.hull[0], -self.hull[1], self.hull[2], self.hull[3]) < 1e29

    cdef int make_grid(self) except -1:
        cdef double width = self.hull[2] - self.hull[0], height = self.hull[3] - self.hull[1]
        cdef double cells = min(2.0 * self.count, 2.0**23)
        cdef int rows = <int> max(min(height / self.tallest, sqrt(cells * height / width), cells), 1.0)
        cdef int n, cell, columns = <int> (cells / rows)
        self.across = _ruler(self.hull[0], self.hull[2], columns)
        self.down = _ruler(self.hull[1], self.hull[3], rows)
        self.grid_memory = Block()
        cdef int *starts = <int *> self.grid_memory.room((rows * columns + 2 + self.count) * sizeof(int))
        cdef int *places = starts + rows * columns + 2
        memset(starts, 0, (rows * columns + 2) * sizeof(int))
        for n in range(self.count):
            cell = _cell(self.down, self.items[n].edge[1]) * columns
            places[n] = cell = cell + _cell(self.across, self.items[n].edge[0])
            starts[cell + 2] += 1
        for cell in range(2, rows * columns + 2):
            starts[cell] += starts[cell - 1]
        cdef Block memory = Block()
        cdef Item *items = <Item *> memory.room(self.count * sizeof(Item))
        for n in range(self.count):
            items[starts[places[n] + 1]] = self.items[n]
            starts[places[n] + 1] += 1
        self.item_memory, self.items, self.starts = memory, items, starts
        return 0

    cdef int make_tree(self) except -1:
        self.tree, self.rounding_memory = BoxTree(), Block()
        self.tree.build(self.items, self.count)
        self.rounding = <double *> self.rounding_memory.room(self.tree.node_count * sizeof(double))
        self.least_radius(1)
        return 0

    cdef double least_radius(self, Py_ssize_t number) noexcept:
        cdef const Node *node = self.tree.nodes + number
        cdef double least = INFINITY
        cdef int n
        if not is_leaf(node):
            least = min(self.least_radius(2 * number), self.least_radius(2 * number + 1))
        elif self.shapes.kind != CIRCLE:
            least = 0
        else:
            for n in range(node.start, node.stop):
                least = min(least, self.shapes.radii[self.items[n].index])
        self.rounding[number] = least
        return least

    cdef inline int scan(self, int start, int stop, const float *edge, int below, int *out) noexcept:
        """Write the indices, under `below`, of the items that overlap `edge`, and count them."""
        cdef const Item *items = self.items
        cdef Py_ssize_t n, found = 0
        cdef int index
        cdef float[4] box = [edge[0], edge[1], edge[2], edge[3]]
        for n in range(start, stop):
            index = items[n].index
            out[found] = index
            found += edges_overlap(box, items[n].edge) & (index < below)
        self.work += stop - start + 1
        return found

    cdef inline int in_grid(self, const float *edge, int end, int *out) noexcept:
        """As `scan`, among the first `end` items."""
        cdef int first = _cell(self.across, _before(edge[0], self.widest)), last = _cell(self.across, edge[2])
        cdef int row, found = 0, columns = <int> self.across.last + 1
        cdef const int *starts
        for row in range(_cell(self.down, _before(edge[1], self.tallest)), _cell(self.down, edge[3]) + 1):
            starts = self.starts + row * columns
            if starts[first] >= end:
                break
            found += self.scan(starts[first], min(starts[last + 1], end), edge, 1 << 30, out + found)
        return found

    cdef int in_tree(self, const float *edge, double radius, int below, int *out) noexcept:
        cdef Py_ssize_t stack[DEPTH]
        cdef Py_ssize_t number
        cdef const Node *node
        cdef double reach, across, down
        cdef int found = 0, top = 1
        stack[0] = 1
        while top:
            top -= 1
            number, self.work = stack[top], self.work + 1
            node = self.tree.nodes + number
            if not edges_overlap(edge, node.edge) or node.lowest >= below:
                continue
            reach = radius + self.rounding[number]  # circles leave the corners of their squares empty
            across = max(<double> edge[0] - node.edge[2], <double> node.edge[0] - edge[2]) + reach
            down = max(<double> edge[1] - node.edge[3], <double> node.edge[1] - edge[3]) + reach
            if across > 0 and down > 0 and across * across + down * down > reach * reach * 1.000000001:
                continue
            if is_leaf(node):
                found += self.scan(node.start, node.stop, edge, below, out + found)
            else:
                stack[top], stack[top + 1] = 2 * number + 1, 2 * number
                top += 2
        return found

    cdef int sift(self, Shapes many, int *kept, int *sole) except -1:
        """Write the indices of those of `many` that are near any item, and count them; -2 if it won't pay.

        Each cell says which item a box of the usual size could reach if it started there: none, one or SEVERAL.
        For each that is kept, `sole` gets the index of the one item that it overlaps, or -1 if a search must tell.
        """
        cdef int n, row, found = 0, count = many.count, side = <int> min(sqrt(2.0 * count), 1024.0)
        cdef const float *left = &many.edges[0, 0]
        cdef const float *top = &many.edges[1, 0]
        cdef const float *right = &many.edges[2, 0]
        cdef const float *bottom = &many.edges[3, 0]
        cdef float wide = 0, tall = 0
        for n in range(16):
            row = <int> (<long long> count * n // 16)
            if max(right[row] - left[row], bottom[row] - top[row]) < 1e29:
                wide = right[row] - left[row] if right[row] - left[row] > wide else wide
                tall = bottom[row] - top[row] if bottom[row] - top[row] > tall else tall
        wide, tall = wide * <float> 1.01, tall * <float> 1.01
        cdef double margin = 1.5 * (self.hull[2] - self.hull[0] + wide) / side  # leaves the rim clear
        cdef Ruler across = _ruler(self.hull[0] - wide - margin, self.hull[2] + margin, side)
        margin = 1.5 * (self.hull[3] - self.hull[1] + tall) / side
        cdef Ruler down = _ruler(self.hull[1] - tall - margin, self.hull[3] + margin, side)
        cdef Block memory = Block()
        cdef unsigned short *near = <unsigned short *> memory.room(2 * (side * side + 1))
        cdef int first, end, cell, own, unusual = side * side
        cdef long long painted = 0
        memset(near, 0, 2 * unusual)
        near[unusual] = SEVERAL
        for n in range(self.count):
            first = _cell(across, _before(self.items[n].edge[0], wide))
            end = _cell(across, self.items[n].edge[2]) + 1
            for row in range(
                _cell(down, _before(self.items[n].edge[1], tall)), _cell(down, self.items[n].edge[3]) + 1
            ):
                for cell in range(row * side + first, row * side + end):
                    near[cell] = SEVERAL if near[cell] else min(n + 1, SEVERAL)
                painted += end - first + 4
            if painted > 8 * <long long> count:
                return -2
        for n in range(count):  # apart from the next loop, so that this one is vectorised
            cell = _cell(down, top[n]) * side + _cell(across, left[n])
            kept[n] = unusual if (right[n] - left[n] > wide) | (bottom[n] - top[n] > tall) else cell
        for n in range(count):
            cell = kept[n]
            kept[found] = n
            sole[found] = own = near[cell]
            found += own != 0
        cdef const Item *item
        cdef float[4] box
        count, found = found, 0
        for row in range(count):
            n, own = kept[row], sole[row]
            item, box = self.items + (0 if own == SEVERAL else own - 1), [left[n], top[n], right[n], bottom[n]]
            kept[found], sole[found] = n, -1 if own == SEVERAL else item.index
            found += (own == SEVERAL) | edges_overlap(box, item.edge)
        return found


cdef inline void _start_loading(Shapes shapes, int n) noexcept:
    cdef int side
    for side in range(4):
        prefetch(&shapes.edges[side, n])
    if shapes.kind == CIRCLE:
        prefetch(&shapes.centres[n, 0])


cdef inline int _confirm(Shapes shapes, int *found, int candidates, Outline asker, bint touching) noexcept:
    """Keep those of `found` that meet `asker` itself and not just its upright box, and count them."""
    cdef int n, i, start, stop, count = 0
    cdef unsigned long long met
    cdef Outline each
    if shapes.kind == CIRCLE and asker.kind == CIRCLE:
        for start in range(0, candidates, 64):
            met, stop = 0, min(start + 64, candidates)
            for n in range(start, stop):  # with no store, which the next one's loads might have to wait for
                i = found[n]
                met |= <unsigned long long> circles_meet(
                    shapes.centres[i, 0] - asker.x, shapes.centres[i, 1] - asker.y,
                    shapes.radii[i] + asker.radius, touching,
                ) << n - start
            for n in range(start, stop):
                found[count] = found[n]
                count += met >> n - start & 1
        return count
    for n in range(candidates):
        i = found[count] = found[n]
        outline_at(shapes, i, &each)
        count += outlines_meet(&each, &asker)
    return count


cdef int _sort(const int *keys, const int *values, Py_ssize_t count, int below, Index *out) except -1:
    """A stable counting sort, into `out`: the keys, and then their values."""
    cdef Block memory = Block()
    cdef Py_ssize_t *starts = <Py_ssize_t *> memory.room((below + 1) * sizeof(Py_ssize_t))
    cdef Py_ssize_t n, place
    memset(starts, 0, (below + 1) * sizeof(Py_ssize_t))
    for n in range(count):
        starts[keys[n] + 1] += 1
    for n in range(below):
        starts[n + 1] += starts[n]
    for n in range(count):
        place = starts[keys[n]]
        starts[keys[n]] += 1
        out[place], out[count + place] = keys[n], values[n]
    return 0


def find_pairs(Shapes a not None, Shapes b, bint touching, double most):
    """Indices into `a` and `b`, shape (2, pairs) and sorted, and how many boxes were looked at.

    With no `b`, they are the pairs within `a`. `touching` counts for two circles. Past `most`
    pairs it stops, and gives their number in place of the indices.
    """
    cdef bint is_alone = b is None
    b = a if is_alone else b
    cdef bint is_swapped = b.count * 4 < a.count
    if is_swapped:
        a, b = b, a
    cdef _Search search = _Search(a)
    if not search.count or not b.count:
        return np.empty((2, 0), np.intp), 0
    cdef Block sifted = Block(), firsts = Block(), seconds = Block()
    cdef int *kept = NULL
    cdef int asking = -2
    if not is_alone and b.count >= 8 * search.count + 200 and search.is_bounded():
        kept = <int *> sifted.room(2 * b.count * sizeof(int))
        asking = search.sift(b, kept, kept + b.count)
    if asking < 0:
        kept, asking = NULL, b.count
    if search.count > 8 and search.is_bounded():
        search.make_grid()
    else:
        search.make_tree()
    cdef Py_ssize_t pair, total = 0, room = 0
    cdef long long budget = 30 * <long long> (search.count + asking)
    cdef int *ours = NULL
    cdef int *theirs = NULL
    cdef int *found
    cdef Outline asker
    cdef int turn = -1, n, j, count
    # Within one set, each item looks at those before it in the grid, which are still in the cache.
    cdef bint by_cell = is_alone and search.tree is None
    while turn + 1 < (search.count if by_cell else asking):
        turn += 1
        j = search.items[turn].index if by_cell else kept[turn] if kept else turn
        if by_cell and turn + 8 < search.count:
            _start_loading(b, search.items[turn + 8].index)
        if not outline_at(b, j, &asker):
            continue
        if total + search.count + 16 > room:
            room = total + total // 2 + search.count + asking + 16
            ours, theirs = <int *> firsts.room(room * sizeof(int)), <int *> seconds.room(room * sizeof(int))
        if search.tree is None and search.work > budget + 12 * total:
            search.make_tree()
            if by_cell:
                by_cell, turn, total = False, -1, 0
                continue
        found, n = ours + total, j if is_alone else 1 << 30
        if kept and kept[b.count + turn] >= 0:
            found[0], count = kept[b.count + turn], 1
        elif search.tree is None:
            count = search.in_grid(asker.edge, turn if by_cell else search.count, found)
        else:
            count = search.in_tree(asker.edge, asker.radius, n, found)
        if a.kind != UPRIGHT or b.kind != UPRIGHT:
            count = _confirm(a, found, count, asker, touching)
        for n in range(16):  # more than most need, as a loop of unknown length would be mispredicted
            theirs[total + n] = j
        for n in range(16, count):
            theirs[total + n] = j
        total += count
        if total > most:
            return total, search.work
    result = np.empty((2, total), np.intp)
    cdef Py_ssize_t[:, ::1] out = result
    for pair in range(total if by_cell else 0):
        ours[pair], theirs[pair] = max(ours[pair], theirs[pair]), min(ours[pair], theirs[pair])
    if total and (is_swapped or by_cell):
        found = <int *> sifted.room(2 * total * sizeof(int))
        _sort(ours, theirs, total, a.count, found)
        _sort(found + total, found, total, b.count, &out[0, 0])
    elif total:
        _sort(ours, theirs, total, a.count, &out[0, 0])
    return result, search.work
