# Boxes against grids of whole cells. A box is followed from one grid line to the next, so nothing is skipped
# at any speed. An overlap of less than `slack` counts as touching, which absorbs the rounding of float32
# positions: a box that rests on a floor is neither inside it nor caught on the seams between its tiles.


cdef enum:
    EMPTY, ONE_WAY, SOLID

cdef struct Cells:
    const unsigned char *kinds
    double origin[2]
    double size[2]
    double per_pixel[2]  # cells
    double shape[2]  # columns and rows
    const int *outlines  # NULL, or each cell's number among `starts`; 0 for a whole cell
    const int *starts  # where each outline's run of `segments` begins
    Py_ssize_t outline_count
    const double *segments  # two points from the cell's corner, and 1 if they are part of a clockwise loop
    double margin  # the most that a segment reaches out of its cell
    const long long *owners  # NULL, or the uid of the entity that each segment belongs to
    const char *solid_kind

cdef struct Contact:
    double when  # the fraction of the move; more than 1 if there is none
    double rank  # the least is met first
    int axis  # 1 for a floor or a ceiling, 0 for a wall
    double line  # where the side that hit stops; on a slope, how far the box is from it at `when`
    bint is_slope
    double normal[2]
    double point[2]
    long long other  # an entity's uid, or -1
    void *solid  # its `Solid`, if it is a solid entity
    double span[2]  # from where to where the face that was hit lies in the way, on the other axis


cdef inline Box shifted(const Box *box, double x, double y) noexcept nogil:
    cdef Box out
    out.low[0], out.high[0] = box.low[0] + x, box.high[0] + x
    out.low[1], out.high[1] = box.low[1] + y, box.high[1] + y
    return out


cdef inline Box grown(const Box *box, double by) noexcept nogil:
    cdef Box out
    out.low[0], out.high[0] = box.low[0] - by, box.high[0] + by
    out.low[1], out.high[1] = box.low[1] - by, box.high[1] + by
    return out


cdef inline double whole_below(double value) noexcept nogil:
    """floor, which is a call on processors before SSE4."""
    if not fabs(value) < 4e15:
        return value
    cdef double whole = <double> <long long> value
    return whole - (whole > value)


cdef inline double first_cell(const Cells *grid, int axis, double low, double slack) noexcept nogil:
    """The first cell that a box is in."""
    return whole_below((low - (grid.origin[axis] - slack)) / grid.size[axis])


cdef inline double end_cell(const Cells *grid, int axis, double high, double slack) noexcept nogil:
    """The cell after the last that a box is in."""
    return -whole_below(-((high - (grid.origin[axis] + slack)) / grid.size[axis]))


cdef inline Py_ssize_t clipped(double cell, double most) noexcept nogil:
    return <Py_ssize_t> (min(cell, most) if cell > 0 else 0)


cdef inline bint blocked(const Cells *grid, const double *first, const double *end, int kinds) noexcept nogil:
    """Whether a block of cells has a whole one of `kinds`, which are bits."""
    cdef Py_ssize_t left = clipped(first[0], grid.shape[0]), right = clipped(end[0], grid.shape[0])
    cdef Py_ssize_t row, cell, columns = <Py_ssize_t> grid.shape[0]
    for row in range(clipped(first[1], grid.shape[1]), clipped(end[1], grid.shape[1])):
        for cell in range(row * columns + left, row * columns + right):
            if grid.kinds[cell] & kinds and not (grid.outlines and grid.outlines[cell]):
                return True
    return False


cdef inline void _find_span(
    const Cells *grid, const double *first, const double *end, int axis, int kinds, double *span
) noexcept nogil:
    """The pixels from the first to the last blocked one, in a line of cells along `axis`."""
    cdef double[2] at = [first[0], first[1]]
    cdef double[2] after = [end[0], end[1]]
    cdef Py_ssize_t n
    span[0] = INFINITY
    for n in range(clipped(first[axis], grid.shape[axis]), clipped(end[axis], grid.shape[axis])):
        at[axis], after[axis] = n, n + 1
        if blocked(grid, at, after, kinds):
            span[0] = min(span[0], grid.origin[axis] + n * grid.size[axis])
            span[1] = grid.origin[axis] + (n + 1) * grid.size[axis]


cdef inline void hit_cells(
    const Cells *grid, const Box *box, const double *move, bint drop, double slack, Contact *hit
) noexcept nogil:
    """Make `hit` the first whole cell on the way, if that is sooner."""
    cdef double line[2]
    cdef double pixel[2]
    cdef double times[2]
    cdef double first[2]
    cdef double end[2]
    cdef double time, gone
    cdef int axis, other, kinds
    for axis in range(2):  # the next line that the leading edge meets; those outside the grid are skipped
        if move[axis] > 0:
            line[axis] = max(end_cell(grid, axis, box.high[axis], slack), 0.0)
        else:
            line[axis] = min(first_cell(grid, axis, box.low[axis], slack), grid.shape[axis])
    while True:
        for axis in range(2):
            pixel[axis], times[axis] = grid.origin[axis] + line[axis] * grid.size[axis], INFINITY
            if move[axis] > 0 and line[axis] < grid.shape[axis]:
                times[axis] = max((pixel[axis] - box.high[axis]) / move[axis], 0.0)
            elif move[axis] < 0 and line[axis] > 0:
                times[axis] = max((pixel[axis] - box.low[axis]) / move[axis], 0.0)
        axis = times[1] < times[0]  # across first on a tie, so that a box lands on a ledge's corner
        other, time = 1 - axis, times[axis]
        if not (time <= 1 and time < hit.when):
            return
        # The leading side goes by the lines crossed, or a box could slip into a corner between two tests.
        gone = move[other] * time
        first[other] = end[other] = line[other]
        if move[other] >= 0:
            first[other] = first_cell(grid, other, box.low[other] + gone, slack)
        if move[other] <= 0:
            end[other] = end_cell(grid, other, box.high[other] + gone, slack)
        first[axis] = line[axis] - (move[axis] < 0)
        end[axis] = first[axis] + 1
        kinds = SOLID | ONE_WAY if axis and move[1] > 0 and not drop else SOLID
        if blocked(grid, first, end, kinds):
            hit.when = hit.rank = time
            hit.axis, hit.line, hit.is_slope, hit.other = axis, pixel[axis], False, -1
            hit.normal[axis], hit.normal[other] = -1 if move[axis] > 0 else 1, 0
            hit.point[axis], hit.point[other] = pixel[axis], (box.low[other] + box.high[other]) / 2 + gone
            hit.solid = NULL
            _find_span(grid, first, end, other, kinds, hit.span)
            return
        line[axis] += 1 if move[axis] > 0 else -1
