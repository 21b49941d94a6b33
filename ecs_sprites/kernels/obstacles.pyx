"""All that stops boxes: whole cells, the outlines of tiles, and solid entities."""

cimport cython
from libc.math cimport INFINITY, fabs, sqrt

from ecs_sprites.kernels.boxtree cimport DEPTH, Item, Node, is_leaf
from ecs_sprites.kernels.cells cimport (
    ONE_WAY, SOLID, blocked, clipped, end_cell, first_cell, hit_cells, shifted, whole_below
)
from ecs_sprites.kernels.pieces cimport Spans, hit_piece, instant, overlaps_piece, pushed_side, spans_of

import numpy as np

cdef struct Search:
    void *solids
    const Box *box
    const double *move
    Passage passage
    double slack
    Contact *hit
    int found
    double *push
    double shortest

cdef double[2] STILL = [0, 0]
cdef double WHOLE_WAY = 1


@cython.final
cdef class Obstacles:
    """It goes on reading the cells of `grids`, which are `CellGrid`s, as they change."""

    def __cinit__(self, grids):
        cdef const unsigned char[:, ::1] kinds
        cdef Cells *cells
        cdef double far, reach = 0
        cdef int axis
        self.held, self.grid_memory, self.item_memory = [], Block(), Block()
        self.grids = <Cells *> self.grid_memory.room(len(grids) * sizeof(Cells))
        for grid in grids:
            kinds, cells = grid.kinds, self.grids + self.grid_count
            if not kinds.shape[0] or not kinds.shape[1]:
                continue
            self.held.append(kinds)
            cells.kinds, cells.outlines, cells.margin = &kinds[0, 0], NULL, 0
            for axis in range(2):
                cells.origin[axis], cells.size[axis] = grid.origin[axis], grid.size[axis]
                cells.shape[axis], cells.per_pixel[axis] = kinds.shape[1 - axis], 1 / cells.size[axis]
                far = cells.origin[axis] + cells.size[axis] * cells.shape[axis]
                reach = max(reach, fabs(cells.origin[axis]), fabs(far))
            if grid.outlines is not None:
                self.held.append(_take_outlines(cells, grid))
                self.has_outlines = True
            self.grid_count += 1
        self.slack = _slack(reach)

    def place(self, boxes, boxes_before, kinds, serials):
        """Take the solid entities: finite boxes (n, 4) as they are and as they were, and their kinds."""
        cdef int n, side, count = len(serials)
        if not (boxes.shape == boxes_before.shape == (count, 4) and kinds.shape == (count,)):
            raise ValueError("the shapes disagree")
        cdef bint is_new = count != self.entity_count or self.refits >= 60
        self.entity_count, self.refits = 0, 0 if is_new else self.refits + 1
        self.boxes, self.boxes_before, self.kinds, self.serials = boxes, boxes_before, kinds, serials
        cdef Item *items = <Item *> self.item_memory.room(count * sizeof(Item))
        cdef double one, other
        for n in range(count):
            items[n].index = n if is_new else items[n].index
            for side in range(4):
                one, other = self.boxes[items[n].index, side], self.boxes_before[items[n].index, side]
                one = min(one, other) if side < 2 else max(one, other)
                items[n].edge[side] = <float> (one + fabs(one) * (-2e-7 if side < 2 else 2e-7))
        if count:
            self.tree = BoxTree() if is_new else self.tree
            self.tree.build(items, count, is_new)  # an old order serves while they have not moved far
        self.entity_count = count

    def at(self, const double[:, :] points not None, bint one_way):
        """Whether each point is in a solid; or in a `one_way` one too."""
        if points.shape[1] != 2:
            raise ValueError("expected pairs")
        result = np.zeros(points.shape[0], np.uint8)
        cdef unsigned char[::1] out = result
        cdef Search search
        cdef Box box
        cdef Py_ssize_t n
        cdef int grid
        search.box, search.passage.drop = &box, not one_way
        for n in range(points.shape[0]):
            box.low[0] = box.high[0] = points[n, 0]
            box.low[1] = box.high[1] = points[n, 1]
            search.found = 0
            for grid in range(self.grid_count):
                search.found |= self.covers(self.grids + grid, box.low[0], box.low[1], SOLID | one_way)
            if self.entity_count and not search.found:
                self.each_piece(&box, STILL, &WHOLE_WAY, _holds_point, &search)
            out[n] = search.found
        return result.view(bool)

    cdef double slack_at(self, const Box *box) noexcept nogil:
        """Entities can be anywhere, however small the grids are."""
        if not self.entity_count:
            return self.slack
        return max(self.slack, _slack(max(-box.low[0], -box.low[1], box.high[0], box.high[1])))

    cdef void each_piece(
        self, const Box *box, const double *move, const double *until, Visit visit, void *context
    ) noexcept nogil:
        """Visit all that a box touches before the fraction `until` of its move, which may shrink."""
        cdef Box wider = box[0]
        cdef double slack = 4 * self.slack_at(box)
        cdef int n, index, top = self.entity_count > 0
        for n in range(2):
            wider.low[n] -= slack
            wider.high[n] += slack
        for n in range(self.grid_count):
            if self.grids[n].outlines:
                _each_segment(self.grids + n, &wider, move, until, visit, context)
        cdef Py_ssize_t stack[DEPTH]
        cdef Py_ssize_t number
        cdef const Node *node
        cdef Piece piece
        stack[0], piece.slants, piece.offset, piece.normal[0], piece.normal[1] = 1, False, 0, 0, 0
        while top:
            top -= 1
            number = stack[top]
            node = self.tree.nodes + number
            if not crosses(node.edge, &wider, move, until[0]):
                continue
            if not is_leaf(node):
                stack[top], stack[top + 1] = 2 * number + 1, 2 * number
                top += 2
                continue
            for n in range(node.start, node.stop):
                if crosses(self.tree.items[n].edge, &wider, move, until[0]):
                    index = self.tree.items[n].index
                    piece.box = (<const Box *> &self.boxes[index, 0])[0]
                    piece.before = <const Box *> &self.boxes_before[index, 0]
                    piece.is_one_way, piece.serial = self.kinds[index] & ONE_WAY, self.serials[index]
                    piece.gives_way = self.kinds[index] & GIVES_WAY
                    visit(&piece, context)

    cdef bint is_clear(self, const Box *box, const double *move) noexcept nogil:
        """A quick look, which can tell that there is nothing at all near a short move."""
        cdef Py_ssize_t first[2]
        cdef Py_ssize_t end[2]
        cdef Py_ssize_t row, column
        cdef const Cells *grid
        cdef const unsigned char *top
        cdef const unsigned char *bottom
        cdef double low, high, margin = 8 * self.slack_at(box)
        cdef int n, axis, found = 0
        cdef Box wider = box[0]
        for axis in range(2):
            # The lesser and the greater of the move and 0, with no branch.
            wider.low[axis] += (move[axis] / 2 - fabs(move[axis]) / 2) - margin
            wider.high[axis] += (move[axis] / 2 + fabs(move[axis]) / 2) + margin
        for n in range(self.grid_count):
            grid = self.grids + n
            for axis in range(2):
                low = (wider.low[axis] - grid.margin - grid.origin[axis]) * grid.per_pixel[axis]
                high = (wider.high[axis] + grid.margin - grid.origin[axis]) * grid.per_pixel[axis]
                first[axis], end[axis] = clipped(low, grid.shape[axis]), clipped(high + 1, grid.shape[axis])
                if end[axis] - first[axis] > 8:
                    return False
            if (<size_t> (end[0] - first[0] - 1) | <size_t> (end[1] - first[1] - 1)) < 2:
                # One cell or two each way, where the ends of loops could not be predicted.
                top = grid.kinds + first[1] * <Py_ssize_t> grid.shape[0]
                bottom = grid.kinds + (end[1] - 1) * <Py_ssize_t> grid.shape[0]
                found |= top[first[0]] | top[end[0] - 1] | bottom[first[0]] | bottom[end[0] - 1]
                continue
            for row in range(first[1], end[1]):
                for column in range(first[0], end[0]):
                    found |= grid.kinds[row * <Py_ssize_t> grid.shape[0] + column]
        return not (found or (self.entity_count and crosses(self.tree.nodes[1].edge, &wider, STILL, 1)))

    cdef void first_hit(
        self, const Box *box, const double *move, Passage passage, Contact *hit
    ) noexcept nogil:
        """What a finite box meets first on its way. It can leave what it starts in."""
        cdef int n
        cdef Search search
        hit.when = hit.rank = INFINITY
        hit.other = -1
        for n in range(self.grid_count):
            hit_cells(self.grids + n, box, move, passage.drop, self.slack, hit)
        if self.has_outlines or self.entity_count:
            search.box, search.move, search.passage, search.hit = box, move, passage, hit
            search.slack = self.slack_at(box)
            hit.rank += 2 * instant(move, search.slack)  # a cell's corner may be a seam too
            self.each_piece(box, move, &hit.rank, _try_hit, &search)

    cdef bint covers(self, const Cells *grid, double x, double y, int kinds) noexcept nogil:
        """Whether a point is in a whole cell, or within an outline, of one of `kinds`."""
        cdef double[2] first = [
            whole_below((x - grid.origin[0]) / grid.size[0]), whole_below((y - grid.origin[1]) / grid.size[1])
        ]
        cdef double[2] end = [first[0] + 1, first[1] + 1]
        return blocked(grid, first, end, kinds) or (grid.outlines and _encloses(grid, x, y, kinds))

    cdef int inside(self, const Box *box, long long own) noexcept nogil:
        """What it overlaps that is solid: 0, or bits."""
        cdef double first[2]
        cdef double end[2]
        cdef Search search
        cdef const Cells *grid
        cdef int n, axis
        search.found = 0
        for n in range(self.grid_count):
            grid = self.grids + n
            for axis in range(2):
                first[axis] = first_cell(grid, axis, box.low[axis], self.slack)
                end[axis] = end_cell(grid, axis, box.high[axis], self.slack)
            if blocked(grid, first, end, SOLID) or (
                grid.outlines
                and _encloses(grid, (box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2, SOLID)
            ):
                search.found = IN_CELLS
        if self.has_outlines or self.entity_count:
            search.box, search.passage.own, search.slack = box, own, self.slack_at(box)
            self.each_piece(box, STILL, &WHOLE_WAY, _try_overlap, &search)
        return search.found

    cdef void way_out(self, const Box *box, long long own, double *push) noexcept nogil:
        """The shortest push along one axis that frees it, of a cell or its own size at most; or 0."""
        cdef Search search
        cdef const Cells *grid
        cdef double length
        cdef int n, way, axis
        search.solids, search.box, search.push, search.shortest = <void *> self, box, push, INFINITY
        search.passage, search.slack = Passage(False, own, NULL, False), self.slack_at(box)
        push[0] = push[1] = 0
        for n in range(self.grid_count):
            grid = self.grids + n
            for way in range(4):  # up, left, right, down
                axis = way == 0 or way == 3
                if way < 2:
                    length = end_cell(grid, axis, box.high[axis], self.slack) - 1
                    length = grid.origin[axis] + length * grid.size[axis] - box.high[axis]
                else:
                    length = first_cell(grid, axis, box.low[axis], self.slack) + 1
                    length = grid.origin[axis] + length * grid.size[axis] - box.low[axis]
                _try_push(&search, axis, length, self.entity_count and self.inside(box, own) & IN_ENTITY)
        self.each_piece(box, STILL, &WHOLE_WAY, _try_leaving, &search)


cdef inline double _slack(double reach) noexcept nogil:
    """A few times the rounding of a float32 position that far out."""
    return 1.0 / 1024 + reach * (1.0 / 4194304)


cdef _take_outlines(Cells *cells, grid):
    cdef const int[:, ::1] numbers = grid.outlines
    cdef const int[::1] starts = grid.shapes.starts
    cdef const double[:, ::1] segments = grid.shapes.segments
    if grid.outlines.shape != grid.kinds.shape or segments.shape[1] != 5 or not segments.shape[0]:
        raise ValueError("the shapes disagree")
    if not 0 <= grid.shapes.starts.min() <= grid.shapes.starts.max() <= segments.shape[0]:
        raise ValueError("an outline has no segments")
    cells.outlines, cells.starts, cells.segments = &numbers[0, 0], &starts[0], &segments[0, 0]
    cells.outline_count, cells.margin = starts.shape[0] - 1, grid.shapes.margin
    return numbers, starts, segments


cdef inline bint _has_outline(const Cells *grid, Py_ssize_t cell) noexcept nogil:
    return 0 < grid.outlines[cell] < grid.outline_count and grid.kinds[cell]


cdef inline Py_ssize_t _cell_at(const Cells *grid, int axis, double pixel, int after) noexcept nogil:
    return clipped(whole_below((pixel - grid.origin[axis]) / grid.size[axis]) + after, grid.shape[axis])


cdef void _each_segment(
    const Cells *grid, const Box *box, const double *move, const double *until, Visit visit, void *context
) noexcept nogil:
    """Row by row in the direction of the move, and in each only where the box passes."""
    cdef double top = box.low[1] - grid.margin, bottom = box.high[1] + grid.margin, x, y, enter, leave, length
    cdef Py_ssize_t first = _cell_at(grid, 1, top + min(move[1], 0.0), 0)
    cdef Py_ssize_t end = _cell_at(grid, 1, bottom + max(move[1], 0.0), 1), turn, row, column, cell
    cdef const double *ends
    cdef Piece piece
    cdef int n
    piece.before, piece.serial, piece.gives_way = NULL, -1, False
    for turn in range(end - first):
        row = first + turn if move[1] >= 0 else end - 1 - turn
        y, enter, leave = grid.origin[1] + row * grid.size[1], 0, 1
        if move[1] != 0:
            enter, leave = (y - bottom) / move[1], (y + grid.size[1] - top) / move[1]
            enter, leave = max(min(enter, leave), 0.0), min(max(enter, leave), 1.0)
        if enter > until[0]:
            return
        enter, leave = enter * move[0], min(leave, until[0]) * move[0]
        for column in range(
            _cell_at(grid, 0, box.low[0] - grid.margin + min(enter, leave), 0),
            _cell_at(grid, 0, box.high[0] + grid.margin + max(enter, leave), 1),
        ):
            cell, x = row * <Py_ssize_t> grid.shape[0] + column, grid.origin[0] + column * grid.size[0]
            if not _has_outline(grid, cell):
                continue
            piece.is_one_way = grid.kinds[cell] == ONE_WAY
            for n in range(grid.starts[grid.outlines[cell]], grid.starts[grid.outlines[cell] + 1]):
                ends = grid.segments + 5 * n
                if piece.is_one_way and (ends[2] == ends[0] or (ends[4] and ends[2] < ends[0])):
                    continue  # it does not face up
                piece.box.low[0], piece.box.high[0] = x + min(ends[0], ends[2]), x + max(ends[0], ends[2])
                piece.box.low[1], piece.box.high[1] = y + min(ends[1], ends[3]), y + max(ends[1], ends[3])
                piece.normal[0], piece.normal[1] = ends[3] - ends[1], ends[0] - ends[2]
                piece.slants, piece.offset = piece.normal[0] != 0 and piece.normal[1] != 0, 0
                if piece.slants:
                    length = sqrt(piece.normal[0] * piece.normal[0] + piece.normal[1] * piece.normal[1])
                    piece.normal[0], piece.normal[1] = piece.normal[0] / length, piece.normal[1] / length
                    piece.offset = piece.normal[0] * (x + ends[0]) + piece.normal[1] * (y + ends[1])
                visit(&piece, context)


cdef bint _encloses(const Cells *grid, double x, double y, int kinds) noexcept nogil:
    """Whether an outline winds round a point."""
    cdef Py_ssize_t row, column, cell
    cdef const double *ends
    cdef double across, down
    cdef int n, winding
    for row in range(_cell_at(grid, 1, y - grid.margin, 0), _cell_at(grid, 1, y + grid.margin, 1)):
        for column in range(_cell_at(grid, 0, x - grid.margin, 0), _cell_at(grid, 0, x + grid.margin, 1)):
            cell, winding = row * <Py_ssize_t> grid.shape[0] + column, 0
            if not (_has_outline(grid, cell) and grid.kinds[cell] & kinds):
                continue
            across, down = x - grid.origin[0] - column * grid.size[0], y - grid.origin[1] - row * grid.size[1]
            for n in range(grid.starts[grid.outlines[cell]], grid.starts[grid.outlines[cell] + 1]):
                ends = grid.segments + 5 * n
                if ends[4] and (ends[1] <= down) != (ends[3] <= down):
                    if across < ends[0] + (down - ends[1]) * (ends[2] - ends[0]) / (ends[3] - ends[1]):
                        winding += 1 if ends[3] > ends[1] else -1
            if winding:
                return True
    return False


cdef void _holds_point(const Piece *piece, void *context) noexcept nogil:
    cdef Search *search = <Search *> context
    if piece.before and not (piece.is_one_way and search.passage.drop):
        search.found |= (
            piece.box.low[0] <= search.box.low[0] < piece.box.high[0]
            and piece.box.low[1] <= search.box.low[1] < piece.box.high[1]
        )


cdef void _try_hit(const Piece *piece, void *context) noexcept nogil:
    cdef Search *search = <Search *> context
    if (piece.is_one_way and search.passage.drop) or (piece.before and piece.serial == search.passage.own):
        return
    if search.passage.pushes and piece.gives_way:
        return
    if not (search.passage.pushed and pushed_side(piece, search.passage.pushed, search.slack) >= 0):
        hit_piece(piece, search.box, search.move, search.slack, search.hit)


cdef void _try_overlap(const Piece *piece, void *context) noexcept nogil:
    cdef Search *search = <Search *> context
    if not (piece.is_one_way or (piece.before and piece.serial == search.passage.own)):
        if overlaps_piece(piece, search.box, 2 * search.slack):
            search.found |= IN_ENTITY if piece.before else IN_CELLS


cdef void _try_leaving(const Piece *piece, void *context) noexcept nogil:
    """Try the four pushes that just take the box past this piece."""
    cdef Search *search = <Search *> context
    if piece.is_one_way or (piece.before and piece.serial == search.passage.own):
        return
    cdef Spans spans = spans_of(piece, search.box)
    cdef double length, one, other
    cdef int way, axis
    for way in range(4):
        axis = way == 0 or way == 3
        length = spans.low[axis] if way < 2 else spans.high[axis]
        if piece.slants:
            one, other = spans.low[2] / piece.normal[axis], spans.high[2] / piece.normal[axis]
            length = max(length, min(one, other)) if way < 2 else min(length, max(one, other))
        if fabs(length) <= max(search.box.high[axis] - search.box.low[axis], 16.0):
            _try_push(search, axis, length, piece.before != NULL)


cdef void _try_push(Search *search, int axis, double length, bint needs_clear_way) noexcept nogil:
    cdef double[2] push = [0 if axis else length, length if axis else 0]
    cdef Box moved = shifted(search.box, push[0], push[1])
    cdef Contact hit
    if not fabs(length) <= search.shortest:
        return
    # Of pushes of one length, entities' are ordered, since the order in which they come is not.
    if fabs(length) == search.shortest and not (
        needs_clear_way
        and (push[1] < search.push[1] or (push[1] == search.push[1] and push[0] < search.push[0]))
    ):
        return
    if (<Obstacles> search.solids).inside(&moved, search.passage.own):
        return
    if needs_clear_way:  # or an entity could squeeze it through a thin wall
        (<Obstacles> search.solids).first_hit(search.box, push, search.passage, &hit)
        if (1 - hit.when) * fabs(length) > 3 * search.slack:
            return
    search.shortest, search.push[0], search.push[1] = fabs(length), push[0], push[1]
