from ecs_sprites.kernels.boxtree cimport Block, BoxTree
from ecs_sprites.kernels.cells cimport Box, Cells, Contact
from ecs_sprites.kernels.pieces cimport Piece

cdef struct Passage:
    # What a box passes through.
    bint drop  # all that is one-way
    long long own  # the solid entity with this serial
    const Box *pushed  # unless NULL, the entities that have just run into a box there
    bint pushes  # with `pushed`, also the entities that give way

ctypedef void (*Visit)(const Piece *piece, void *context) noexcept nogil


cdef class Obstacles:
    cdef list held
    cdef Block grid_memory, item_memory
    cdef Cells *grids
    cdef int grid_count, entity_count, refits
    cdef bint has_outlines
    cdef double slack
    cdef const double[:, ::1] boxes, boxes_before
    cdef const unsigned char[::1] kinds
    cdef const long long[::1] serials
    cdef BoxTree tree

    cdef double slack_at(self, const Box *box) noexcept nogil
    cdef void each_piece(
        self, const Box *box, const double *move, const double *until, Visit visit, void *context
    ) noexcept nogil
    cdef bint is_clear(self, const Box *box, const double *move) noexcept nogil
    cdef void first_hit(
        self, const Box *box, const double *move, Passage passage, Contact *hit
    ) noexcept nogil
    cdef bint covers(self, const Cells *grid, double x, double y, int kinds) noexcept nogil
    cdef int inside(self, const Box *box, long long own) noexcept nogil
    cdef void way_out(self, const Box *box, long long own, double *push) noexcept nogil


cdef enum:
    GIVES_WAY = 4  # a bit of an entity's kind
    IN_CELLS = 1
    IN_ENTITY = 2


cdef inline bint crosses(const float *edge, const Box *box, const double *move, double until) noexcept nogil:
    """Whether a box touches those edges before the fraction `until` of its move."""
    cdef double enter = 0, leave = min(until, 1.0), near, far
    cdef int axis
    for axis in range(2):
        near, far = edge[axis] - box.high[axis], edge[axis + 2] - box.low[axis]
        if move[axis] != 0:
            near, far = near / move[axis], far / move[axis]
            enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
        elif near > 0 or far < 0:
            return False
    return enter <= leave
