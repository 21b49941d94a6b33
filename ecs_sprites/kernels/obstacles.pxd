cdef enum:
    EMPTY, ONE_WAY, SOLID

cdef struct Cells:
    const unsigned char *kinds
    double origin[2]
    double size[2]
    double shape[2]  # columns and rows

cdef struct Box:
    double low[2]
    double high[2]

cdef struct Contact:
    double when  # the fraction of the move; more than 1 if there is none
    double line  # where the side that hit stops
    int axis


cdef class Obstacles:
    cdef list held
    cdef Cells *grids
    cdef int grid_count
    cdef double slack
    cdef void first_hit(self, const Box *box, const double *move, bint drop, Contact *hit) noexcept nogil
    cdef bint inside(self, const Box *box) noexcept nogil
    cdef void way_out(self, const Box *box, double *push) noexcept nogil


cdef inline Box shifted(const Box *box, double x, double y) noexcept nogil:
    cdef Box out
    out.low[0], out.low[1], out.high[0], out.high[1] = box.low[0] + x, box.low[1] + y, box.high[0] + x, box.high[1] + y
    return out
