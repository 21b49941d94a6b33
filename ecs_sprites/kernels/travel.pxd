from ecs_sprites.kernels.cells cimport Box, Contact
from ecs_sprites.kernels.obstacles cimport Obstacles, Passage

cdef enum:
    LEFT = 1
    TOP = 2
    RIGHT = 4
    BOTTOM = 8
    CRUSHED = 16

cdef struct Trip:
    double start[2]
    double end[2]
    int sides
    bint held[2]  # whether the move was cut short or bent on that axis
    Contact contacts[2]  # the first on each axis that has a bit in `sides`; `when` is of the whole move


cdef inline int side_of(int axis, double normal) noexcept nogil:
    return (RIGHT if normal < 0 else LEFT) << axis


cdef Box widened(Obstacles solids, const Box *box) noexcept nogil
cdef void slide(
    Obstacles solids, const Box *box, const double *move, Passage passage, bint follows, Trip *trip
) noexcept nogil
cdef void travel(
    Obstacles solids, const Box *own, float *last, const double *move, Passage passage, bint follows,
    Trip *trip,
) noexcept nogil
