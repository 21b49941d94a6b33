# All that stops boxes: whole cells, the outlines of tiles, and solid entities.

cdef struct Passage:
    # What a box passes through.
    long long own  # the entity with this uid, and its children
    long long parent  # that of a solid that is pushing
    const char *kind  # the entities that pass this kind
    const char *passes  # these kinds
    bint drop  # all that is one-way
    int through  # the entities that have one of these flags
    const Box *pushed  # unless NULL, the entities that have just run into a box there,
    int unless  # except those that have one of these flags

cdef enum:
    IN_CELLS = 1
    IN_ENTITY = 2


cdef inline Passage plain_passage() noexcept nogil:
    return Passage(-1, -1, b"", b"", False, 0, NULL, 0)


cdef inline bint lets_through(const Solid *solid, const Passage *passage) noexcept nogil:
    """If either of two passes the other, neither stops or pushes the other."""
    return (
        solid.uid == passage.own or solid.uid == passage.parent or solid.parent == passage.own >= 0
        or solid.flags & passage.through
        or (passage.drop and solid.flags & PLATFORM)
        or names(passage.passes, solid.kind) or names(solid.passes, passage.kind)
    )


cdef struct Search:
    const Box *box
    const double *move
    const Passage *passage
    double slack
    Contact *hit
    int found
    double until

cdef double[2] STILL = [0, 0]


@cython.final
cdef class Obstacles:
    """It goes on reading the cells of `grids`, which are `CellGrid`s, as they change.

    `boxes` are the finite edges of solids that stand still, in shape (n, 4).
    """

    cdef list held
    cdef Block grid_memory, item_memory
    cdef BoxTree grid_tree
    cdef Cells *grids
    cdef Nearby nearby  # the grids round the last box that `is_clear` was asked about
    cdef int grid_count
    cdef bint has_outlines
    cdef double slack
    cdef SolidIndex entities

    def __cinit__(self, grids, const double[:, :] boxes=None):
        cdef const unsigned char[:, ::1] kinds
        cdef Cells *cells
        cdef Box box
        cdef double reach = 0
        cdef int axis
        cdef bytes name
        self.held, self.grid_memory, self.item_memory, self.grid_tree = [], Block(), Block(), BoxTree()
        self.grids = <Cells *> self.grid_memory.room(len(grids) * sizeof(Cells))
        cdef Item *items = <Item *> self.item_memory.room(len(grids) * sizeof(Item))
        for grid in grids:
            kinds, cells, name = grid.kinds, self.grids + self.grid_count, (grid.solid_kind or "").encode()
            self.held.append((kinds, name))
            cells.kinds, cells.solid_kind = &kinds[0, 0] if kinds.size else NULL, name
            cells.outlines, cells.owners, cells.margin = NULL, NULL, 0
            if grid.outlines is not None and kinds.size:
                self.held.append(_take_outlines(cells, grid))
                self.has_outlines = True
            for axis in range(2):
                cells.origin[axis], cells.size[axis] = grid.origin[axis], grid.size[axis]
                cells.shape[axis], cells.per_pixel[axis] = kinds.shape[1 - axis], 1 / cells.size[axis]
                box.low[axis] = cells.origin[axis]
                box.high[axis] = cells.origin[axis] + cells.size[axis] * cells.shape[axis]
                reach = max(reach, fabs(box.low[axis]), fabs(box.high[axis]))
            box = grown(&box, cells.margin)
            set_edges(items[self.grid_count].edge, &box)
            items[self.grid_count].index = self.grid_count
            self.grid_count += 1
        self.nearby.count = -1
        if self.grid_count:
            self.grid_tree.build(items, self.grid_count)
        self.slack = _slack(min(reach, 65536.0))  # a grid that is far off must not coarsen the others
        self.entities = SolidIndex() if boxes is None else _index_of(boxes)

    def at(self, const double[:, :] points not None, bint one_way):
        """Whether each point is in a solid; or in a `one_way` one too."""
        if points.shape[1] != 2:
            raise ValueError("expected pairs")
        result = np.zeros(points.shape[0], np.uint8)
        cdef unsigned char[::1] out = result
        cdef Passage passage = plain_passage()
        cdef Search search
        cdef Piece piece
        cdef Walk walk
        cdef Box box
        cdef Py_ssize_t n
        cdef int grid
        search.box, passage.drop = &box, not one_way
        for n in range(points.shape[0]):
            box.low[0] = box.high[0] = points[n, 0]
            box.low[1] = box.high[1] = points[n, 1]
            search.found, search.until = 0, 1
            self.walk_grids(&walk)
            while not search.found and (grid := next_item(&walk, &box, STILL, 1)) >= 0:
                search.found = self.covers(self.grids + grid, box.low[0], box.low[1], SOLID | one_way, &piece)
            if not search.found:
                self.each_entity(&box, STILL, &search.until, &passage, NULL, _holds_point, &search)
            out[n] = search.found
        return result.view(bool)

    cdef double slack_at(self, const Box *box) noexcept nogil:
        """Bodies can be anywhere, however small the grids are."""
        return max(self.slack, _slack(max(-box.low[0], -box.low[1], box.high[0], box.high[1])))

    cdef void walk_grids(self, Walk *walk) noexcept nogil:
        begin_walk(walk, self.grid_tree.nodes, self.grid_tree.items, self.grid_count)
        walk.is_lone, walk.nearby = self.grid_count == 1, &self.nearby

    cdef void each_segment(
        self, const Box *box, const double *move, const double *until, const Passage *passage, Visit visit,
        void *context,
    ) noexcept nogil:
        """A visit may shrink `until`, and ends the search by making it negative."""
        if not self.has_outlines:
            return
        cdef Box wider = grown(box, 4 * self.slack_at(box))
        cdef Walk walk
        cdef int n
        self.walk_grids(&walk)
        while (n := next_item(&walk, &wider, move, until[0])) >= 0:
            if self.grids[n].outlines and not names(passage.passes, self.grids[n].solid_kind):
                _each_segment(self.grids + n, n, passage.drop, &wider, move, until, visit, context)

    cdef void each_entity(
        self, const Box *box, const double *move, const double *until, const Passage *passage,
        const Box *deep, Visit visit, void *context,
    ) noexcept nogil:
        """It may leave out those that the box `deep`, if any, is well inside. That makes a heap cheap."""
        if not self.entities.present:
            return
        cdef double slack = self.slack_at(box)
        cdef Box wider = grown(box, 4 * slack)
        cdef Piece piece
        cdef Walk walk
        cdef int n
        begin_walk(&walk, self.entities.tree.nodes, self.entities.items, self.entities.present)
        if deep:
            walk.cores, walk.deep = self.entities.cores, grown(deep, -8 * slack)
        piece.slants, piece.offset, piece.normal[0], piece.normal[1] = False, 0, 0, 0
        while (n := next_item(&walk, &wider, move, until[0])) >= 0:
            piece.solid = self.entities.solids + n
            if not lets_through(piece.solid, passage):
                piece.box, piece.uid = piece.solid.box, piece.solid.uid
                piece.is_one_way = piece.solid.flags & PLATFORM != 0
                visit(&piece, context)

    cdef bint is_clear(self, const Box *box, const double *move, long long own) noexcept nogil:
        """A quick look, which can tell that there is nothing at all near a short move."""
        cdef double margin = 8 * self.slack_at(box)
        cdef Box wider
        cdef int n
        for n in range(2):
            # The lesser and the greater of the move and 0, with no branch.
            wider.low[n] = box.low[n] + ((move[n] / 2 - fabs(move[n]) / 2) - margin)
            wider.high[n] = box.high[n] + ((move[n] / 2 + fabs(move[n]) / 2) + margin)
        if self.grid_count == 1 and not self.entities.present:
            return not _has_cells(self.grids, &wider)
        return self.is_empty(&wider, own)

    cdef bint is_empty(self, const Box *box, long long own) noexcept nogil:
        cdef Walk walk
        cdef int n
        if self.grid_count > NEARBY:
            _find_nearby(self, box)
        self.walk_grids(&walk)
        while (n := next_item(&walk, box, STILL, 1)) >= 0:
            if _has_cells(self.grids + n, box):
                return False
        if self.entities.present:
            begin_walk(&walk, self.entities.tree.nodes, self.entities.items, self.entities.present)
            while (n := next_item(&walk, box, STILL, 1)) >= 0:
                if self.entities.solids[n].uid != own:
                    return False
        return True

    cdef void first_hit(
        self, const Box *box, const double *move, const Passage *passage, Contact *hit
    ) noexcept nogil:
        """What a finite box meets first on its way. It can leave what it starts in."""
        cdef Search search
        cdef Walk walk
        cdef int n = 0
        search.slack = self.slack_at(box)
        cdef Box wider = grown(box, 4 * search.slack)
        hit.when = hit.rank = INFINITY
        hit.other, hit.solid = -1, NULL
        self.walk_grids(&walk)
        while (n := next_item(&walk, &wider, move, hit.when)) >= 0:
            if not names(passage.passes, self.grids[n].solid_kind):
                hit_cells(self.grids + n, box, move, passage.drop, search.slack, hit)
        if self.has_outlines or self.entities.present:
            search.box, search.move, search.passage, search.hit = box, move, passage, hit
            hit.rank += 2 * instant(move, search.slack)  # a cell's corner may be a seam too
            self.each_segment(box, move, &hit.rank, passage, _try_hit, &search)
            self.each_entity(box, move, &hit.rank, passage, box, _try_hit, &search)

    cdef bint covers(self, const Cells *grid, double x, double y, int kinds, Piece *found) noexcept nogil:
        """Whether a point is in a whole cell, or within an outline, of one of `kinds`; and in which."""
        cdef double[2] first = [
            whole_below((x - grid.origin[0]) / grid.size[0]), whole_below((y - grid.origin[1]) / grid.size[1])
        ]
        cdef double[2] end = [first[0] + 1, first[1] + 1]
        if blocked(grid, first, end, kinds):
            found.cell, found.segment, found.uid = (
                <Py_ssize_t> (first[1] * grid.shape[0] + first[0]), 0, -1
            )
            return True
        return grid.outlines and _encloses(grid, x, y, kinds, found)

    cdef int inside(self, const Box *box, const Passage *passage) noexcept nogil:
        """What it overlaps that is solid: 0, or bits."""
        cdef double first[2]
        cdef double end[2]
        cdef Search search
        cdef Piece piece
        cdef Walk walk
        cdef const Cells *grid
        cdef int n, axis
        search.box, search.slack, search.found, search.until = box, self.slack_at(box), 0, 1
        self.walk_grids(&walk)
        while not search.found and (n := next_item(&walk, box, STILL, 1)) >= 0:
            grid = self.grids + n
            if names(passage.passes, grid.solid_kind):
                continue
            for axis in range(2):
                first[axis] = first_cell(grid, axis, box.low[axis], search.slack)
                end[axis] = end_cell(grid, axis, box.high[axis], search.slack)
            if blocked(grid, first, end, SOLID) or grid.outlines and _encloses(
                grid, (box.low[0] + box.high[0]) / 2, (box.low[1] + box.high[1]) / 2, SOLID, &piece
            ):
                search.found = IN_CELLS
        if self.has_outlines and not search.found:
            self.each_segment(box, STILL, &search.until, passage, _try_overlap, &search)
        search.until = 1
        self.each_entity(box, STILL, &search.until, passage, NULL, _try_overlap, &search)
        return search.found


cdef void each_wall(object obstacles, const Box *box, Visit visit, void *context) noexcept:
    """Visit the solid cells, the segments and the entities that a box touches."""
    cdef Obstacles solids = <Obstacles> obstacles
    cdef Passage passage = plain_passage()
    cdef double whole = 1
    cdef const Cells *grid
    cdef Py_ssize_t n, row, column, cell, left, right
    cdef Piece piece
    memset(&piece, 0, sizeof(Piece))
    for n in range(solids.grid_count):
        grid = solids.grids + n
        left, right = _cell_at(grid, 0, box.low[0], 0), _cell_at(grid, 0, box.high[0], 1)
        for row in range(_cell_at(grid, 1, box.low[1], 0), _cell_at(grid, 1, box.high[1], 1)):
            for column in range(left, right):
                cell = row * <Py_ssize_t> grid.shape[0] + column
                if grid.kinds[cell] & SOLID and not (grid.outlines and grid.outlines[cell]):
                    piece.box.low = [grid.origin[0] + column * grid.size[0], grid.origin[1] + row * grid.size[1]]
                    piece.box.high = [piece.box.low[0] + grid.size[0], piece.box.low[1] + grid.size[1]]
                    visit(&piece, context)
    solids.each_segment(box, STILL, &whole, &passage, visit, context)
    solids.each_entity(box, STILL, &whole, &passage, NULL, visit, context)


cdef bint blocks(object obstacles, const Box *box) noexcept:
    """Whether a box overlaps anything solid, of any kind."""
    cdef Passage passage = plain_passage()
    return (<Obstacles> obstacles).inside(box, &passage) != 0


cdef inline double _slack(double reach) noexcept nogil:
    """A few times the rounding of a float32 position that far out."""
    return 1.0 / 1024 + reach * (1.0 / 4194304)


cdef SolidIndex _index_of(const double[:, :] boxes):
    cdef SolidIndex index = SolidIndex()
    cdef Solid *solid
    cdef int n
    if boxes.shape[1] != 4 or not (np.abs(boxes) < 1e30).all():
        raise ValueError("expected finite boxes")
    index.clear(boxes.shape[0])
    for n in range(index.count):
        solid = index.solids + n
        solid.box.low, solid.box.high = [boxes[n, 0], boxes[n, 1]], [boxes[n, 2], boxes[n, 3]]
        solid.before, solid.uid, solid.flags, solid.kind, solid.passes = solid.box, n, PRESENT, b"", b""
        solid.parent = -1
    index.build()
    return index


cdef void _find_nearby(Obstacles solids, const Box *box) noexcept nogil:
    cdef Nearby *nearby = &solids.nearby
    cdef Walk walk
    nearby.box, nearby.count = box[0], 0
    begin_walk(&walk, solids.grid_tree.nodes, solids.grid_tree.items, solids.grid_count)
    while next_item(&walk, box, STILL, 1) >= 0:
        if nearby.count == NEARBY:
            nearby.count = -1
            return
        nearby.items[nearby.count] = walk.items[walk.at - 1]
        nearby.count += 1


cdef inline bint _has_cells(const Cells *grid, const Box *box) noexcept nogil:
    """False only if all the cells that a box could meet are empty."""
    cdef Py_ssize_t first[2]
    cdef Py_ssize_t end[2]
    cdef Py_ssize_t row, column
    cdef const unsigned char *top
    cdef const unsigned char *bottom
    cdef double low, high
    cdef int axis, found = 0
    for axis in range(2):
        low = (box.low[axis] - grid.margin - grid.origin[axis]) * grid.per_pixel[axis]
        high = (box.high[axis] + grid.margin - grid.origin[axis]) * grid.per_pixel[axis]
        first[axis], end[axis] = clipped(low, grid.shape[axis]), clipped(high + 1, grid.shape[axis])
        if end[axis] - first[axis] > 8:
            return True
    if (<size_t> (end[0] - first[0] - 1) | <size_t> (end[1] - first[1] - 1)) < 2:
        # One cell or two each way, where the ends of loops could not be predicted.
        top = grid.kinds + first[1] * <Py_ssize_t> grid.shape[0]
        bottom = grid.kinds + (end[1] - 1) * <Py_ssize_t> grid.shape[0]
        return top[first[0]] | top[end[0] - 1] | bottom[first[0]] | bottom[end[0] - 1]
    for row in range(first[1], end[1]):
        for column in range(first[0], end[0]):
            found |= grid.kinds[row * <Py_ssize_t> grid.shape[0] + column]
    return found


cdef void _holds_point(const Piece *piece, void *context) noexcept nogil:
    cdef Search *search = <Search *> context
    if (
        piece.box.low[0] <= search.box.low[0] < piece.box.high[0]
        and piece.box.low[1] <= search.box.low[1] < piece.box.high[1]
    ):
        search.found, search.until = 1, -1


cdef void _try_hit(const Piece *piece, void *context) noexcept nogil:
    cdef Search *search = <Search *> context
    cdef const Box *pushed = search.passage.pushed
    if not (
        pushed and piece.solid and not piece.solid.flags & search.passage.unless
        and pushed_side(piece.solid, pushed, search.slack) >= 0
    ):
        hit_piece(piece, search.box, search.move, search.slack, search.hit)


cdef void _try_overlap(const Piece *piece, void *context) noexcept nogil:
    cdef Search *search = <Search *> context
    if not piece.is_one_way and overlaps_piece(piece, search.box, 2 * search.slack):
        search.found |= IN_ENTITY if piece.solid else IN_CELLS
        search.until = -1
