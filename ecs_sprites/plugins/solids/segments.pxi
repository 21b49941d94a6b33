# The outlines of a grid's cells.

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
    cdef const long long[::1] owners = grid.shapes.owners
    if owners is not None:
        if owners.shape[0] != segments.shape[0]:
            raise ValueError("the shapes disagree")
        cells.owners = &owners[0]
    return numbers, starts, segments, owners


cdef inline bint _has_outline(const Cells *grid, Py_ssize_t cell) noexcept nogil:
    return 0 < grid.outlines[cell] < grid.outline_count and grid.kinds[cell]


cdef inline Py_ssize_t _cell_at(const Cells *grid, int axis, double pixel, int after) noexcept nogil:
    return clipped(whole_below((pixel - grid.origin[axis]) / grid.size[axis]) + after, grid.shape[axis])


cdef void _each_segment(
    const Cells *grid, int number, bint drop,
    const Box *box, const double *move, const double *until, Visit visit, void *context
) noexcept nogil:
    """Row by row in the direction of the move, and in each only where the box passes."""
    cdef double top = box.low[1] - grid.margin, bottom = box.high[1] + grid.margin, x, y, enter, leave, length
    cdef Py_ssize_t first = _cell_at(grid, 1, top + min(move[1], 0.0), 0)
    cdef Py_ssize_t end = _cell_at(grid, 1, bottom + max(move[1], 0.0), 1), turn, row, column, cell
    cdef const double *ends
    cdef Piece piece
    cdef int n
    piece.solid, piece.grid = NULL, number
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
            if not _has_outline(grid, cell) or (drop and grid.kinds[cell] == ONE_WAY):
                continue
            piece.is_one_way, piece.cell = grid.kinds[cell] == ONE_WAY, cell
            for n in range(grid.starts[grid.outlines[cell]], grid.starts[grid.outlines[cell] + 1]):
                ends = grid.segments + 5 * n
                if piece.is_one_way and (ends[2] == ends[0] or (ends[4] and ends[2] < ends[0])):
                    continue  # it does not face up
                piece.box.low[0], piece.box.high[0] = x + min(ends[0], ends[2]), x + max(ends[0], ends[2])
                piece.box.low[1], piece.box.high[1] = y + min(ends[1], ends[3]), y + max(ends[1], ends[3])
                if not (
                    piece.box.low[0] <= box.high[0] + max(move[0], 0.0)
                    and piece.box.high[0] >= box.low[0] + min(move[0], 0.0)
                ):
                    continue
                piece.segment, piece.uid = n, grid.owners[n] if grid.owners else -1
                piece.normal[0], piece.normal[1] = ends[3] - ends[1], ends[0] - ends[2]
                piece.slants, piece.offset = piece.normal[0] != 0 and piece.normal[1] != 0, 0
                if piece.slants:
                    length = sqrt(piece.normal[0] * piece.normal[0] + piece.normal[1] * piece.normal[1])
                    piece.normal[0], piece.normal[1] = piece.normal[0] / length, piece.normal[1] / length
                    piece.offset = piece.normal[0] * (x + ends[0]) + piece.normal[1] * (y + ends[1])
                visit(&piece, context)


cdef bint _encloses(const Cells *grid, double x, double y, int kinds, Piece *found) noexcept nogil:
    """Whether an outline winds round a point. `found` gets its cell, and the segment to the point's right."""
    cdef Py_ssize_t row, column, cell
    cdef const double *ends
    cdef double across, down, gap, nearest
    cdef int n, winding
    for row in range(_cell_at(grid, 1, y - grid.margin, 0), _cell_at(grid, 1, y + grid.margin, 1)):
        for column in range(_cell_at(grid, 0, x - grid.margin, 0), _cell_at(grid, 0, x + grid.margin, 1)):
            cell, winding, nearest = row * <Py_ssize_t> grid.shape[0] + column, 0, INFINITY
            if not (_has_outline(grid, cell) and grid.kinds[cell] & kinds):
                continue
            across, down = x - grid.origin[0] - column * grid.size[0], y - grid.origin[1] - row * grid.size[1]
            found.cell, found.segment = cell, grid.starts[grid.outlines[cell]]
            for n in range(grid.starts[grid.outlines[cell]], grid.starts[grid.outlines[cell] + 1]):
                ends = grid.segments + 5 * n
                if ends[4] and (ends[1] <= down) != (ends[3] <= down):
                    gap = ends[0] + (down - ends[1]) * (ends[2] - ends[0]) / (ends[3] - ends[1]) - across
                    if gap > 0:
                        winding += 1 if ends[3] > ends[1] else -1
                    if 0 < gap < nearest and ends[3] > ends[1]:
                        nearest, found.segment = gap, n
            if winding:
                found.uid = grid.owners[found.segment] if grid.owners else -1
                return True
    return False
