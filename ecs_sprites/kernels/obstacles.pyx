"""What stops boxes: grids of solid cells.

A box is followed from one grid line to the next, so nothing is skipped at any speed. An overlap of less than
`slack` counts as touching, which absorbs the rounding of float32 positions: a box that rests on a floor is
neither inside it nor caught on the seams between its tiles.
"""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from libc.math cimport INFINITY, fabs


cdef inline double _whole_below(double value) noexcept nogil:
    """floor, which is a call on processors before SSE4."""
    if not fabs(value) < 4e15:
        return value
    cdef double whole = <double> <long long> value
    return whole - (whole > value)


cdef inline double _first(const Cells *grid, int axis, double low, double slack) noexcept nogil:
    """The first cell that a box is in."""
    return _whole_below((low - (grid.origin[axis] - slack)) / grid.size[axis])


cdef inline double _end(const Cells *grid, int axis, double high, double slack) noexcept nogil:
    """The cell after the last that a box is in."""
    return -_whole_below(-((high - (grid.origin[axis] + slack)) / grid.size[axis]))


cdef inline Py_ssize_t _clipped(double cell, double most) noexcept nogil:
    return <Py_ssize_t> (min(cell, most) if cell > 0 else 0)


cdef inline bint _blocked(const Cells *grid, const double *first, const double *end, int kinds) noexcept nogil:
    """Whether a block of cells has one of `kinds`, which are bits."""
    cdef Py_ssize_t left = _clipped(first[0], grid.shape[0]), right = _clipped(end[0], grid.shape[0])
    cdef Py_ssize_t row, column
    cdef const unsigned char *cells
    for row in range(_clipped(first[1], grid.shape[1]), _clipped(end[1], grid.shape[1])):
        cells = grid.kinds + row * <Py_ssize_t> grid.shape[0]
        for column in range(left, right):
            if cells[column] & kinds:
                return True
    return False


cdef inline void _hit_cells(
    const Cells *grid, const Box *box, const double *move, bint drop, double slack, Contact *hit
) noexcept nogil:
    cdef double line[2]
    cdef double pixel[2]
    cdef double times[2]
    cdef double first[2]
    cdef double end[2]
    cdef double time
    cdef int axis, other
    for axis in range(2):  # the next line that the leading edge meets; those outside the grid are skipped
        if move[axis] > 0:
            line[axis] = max(_end(grid, axis, box.high[axis], slack), 0.0)
        else:
            line[axis] = min(_first(grid, axis, box.low[axis], slack), grid.shape[axis])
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
        first[other] = line[other] if move[other] < 0 else _first(grid, other, box.low[other] + move[other] * time, slack)
        end[other] = line[other] if move[other] > 0 else _end(grid, other, box.high[other] + move[other] * time, slack)
        first[axis] = line[axis] - (move[axis] < 0)
        end[axis] = first[axis] + 1
        if _blocked(grid, first, end, SOLID | ONE_WAY if axis and move[1] > 0 and not drop else SOLID):
            hit.when, hit.axis, hit.line = time, axis, pixel[axis]
            return
        line[axis] += 1 if move[axis] > 0 else -1


@cython.final
cdef class Obstacles:
    """`grids` have `kinds`, which it goes on reading as they change, an `origin` and a cell `size`."""

    def __cinit__(self, grids):
        cdef const unsigned char[:, ::1] kinds
        cdef Cells *cells
        cdef double reach = 0
        cdef int axis
        self.held, self.grids = [], <Cells *> PyMem_Calloc(len(grids) + 1, sizeof(Cells))
        if not self.grids:
            raise MemoryError
        for grid in grids:
            kinds, cells = grid.kinds, self.grids + self.grid_count
            if not kinds.shape[0] or not kinds.shape[1]:
                continue
            self.held.append(kinds)
            cells.kinds = &kinds[0, 0]
            for axis in range(2):
                cells.origin[axis], cells.size[axis] = grid.origin[axis], grid.size[axis]
                cells.shape[axis] = kinds.shape[1 - axis]
                reach = max(
                    reach, fabs(cells.origin[axis]), fabs(cells.origin[axis] + cells.size[axis] * cells.shape[axis])
                )
            self.grid_count += 1
        self.slack = 2.0**-10 + reach * 2.0**-22  # a few times the rounding of a float32 position there

    def __dealloc__(self):
        PyMem_Free(self.grids)

    cdef void first_hit(self, const Box *box, const double *move, bint drop, Contact *hit) noexcept nogil:
        """What a finite box meets first on its way. It can leave what it starts in."""
        cdef int n
        hit.when = INFINITY
        for n in range(self.grid_count):
            _hit_cells(self.grids + n, box, move, drop, self.slack, hit)

    cdef bint inside(self, const Box *box) noexcept nogil:
        """Whether it overlaps a solid."""
        cdef double first[2]
        cdef double end[2]
        cdef int n, axis
        for n in range(self.grid_count):
            for axis in range(2):
                first[axis] = _first(self.grids + n, axis, box.low[axis], self.slack)
                end[axis] = _end(self.grids + n, axis, box.high[axis], self.slack)
            if _blocked(self.grids + n, first, end, SOLID):
                return True
        return False

    cdef void way_out(self, const Box *box, double *push) noexcept nogil:
        """The shortest push along one axis, of a cell at most, that frees it from solids; or 0."""
        cdef double length, shortest = INFINITY
        cdef const Cells *grid
        cdef Box moved
        cdef int n, way, axis
        push[0] = push[1] = 0
        for n in range(self.grid_count):
            grid = self.grids + n
            for way in range(4):  # up, left, right, down
                axis = way == 0 or way == 3
                if way < 2:
                    length = _end(grid, axis, box.high[axis], self.slack) - 1
                    length = grid.origin[axis] + length * grid.size[axis] - box.high[axis]
                else:
                    length = _first(grid, axis, box.low[axis], self.slack) + 1
                    length = grid.origin[axis] + length * grid.size[axis] - box.low[axis]
                moved = shifted(box, 0 if axis else length, length if axis else 0)
                if fabs(length) < shortest and not self.inside(&moved):
                    shortest, push[axis], push[1 - axis] = fabs(length), length, 0
