# What other kernels may ask of an `Obstacles`.

cdef struct Solid

cdef struct Box:
    double low[2]
    double high[2]

cdef struct Piece:
    Box box
    Solid *solid  # NULL for a segment or a cell
    bint slants, is_one_way
    double normal[2]
    double offset  # of its line, along the normal
    long long uid  # of the entity that it belongs to, or -1
    int grid, segment  # a segment's numbers
    Py_ssize_t cell

ctypedef void (*Visit)(const Piece *piece, void *context) noexcept nogil

cdef void each_wall(object obstacles, const Box *box, Visit visit, void *context) noexcept
cdef bint blocks(object obstacles, const Box *box) noexcept
