from ecs_sprites.plugins.spatial.boxtree cimport Block, BoxTree
from ecs_sprites.plugins.solids.cells cimport Box, Cells, Contact
from ecs_sprites.plugins.solids.pieces cimport Piece
from ecs_sprites.plugins.solids.solid_index cimport PLATFORM, Solid, SolidIndex, names
from ecs_sprites.plugins.solids.walks cimport Nearby, Walk

cdef struct Passage:
    # What a box passes through.
    long long own  # the entity with this uid
    const char *kind  # the entities that pass this kind
    const char *passes  # these kinds
    bint drop  # all that is one-way
    int through  # the entities that have one of these flags
    const Box *pushed  # unless NULL, the entities that have just run into a box there,
    int unless  # except those that have one of these flags

ctypedef void (*Visit)(const Piece *piece, void *context) noexcept nogil

cdef enum:
    IN_CELLS = 1
    IN_ENTITY = 2


cdef class Obstacles:
    cdef list held
    cdef Block grid_memory, item_memory
    cdef BoxTree grid_tree
    cdef Cells *grids
    cdef Nearby nearby  # the grids round the last box that `is_clear` was asked about
    cdef int grid_count
    cdef bint has_outlines
    cdef double slack
    cdef SolidIndex entities

    cdef double slack_at(self, const Box *box) noexcept nogil
    cdef void walk_grids(self, Walk *walk) noexcept nogil
    cdef void each_piece(
        self, const Box *box, const double *move, const double *until, Visit visit, void *context
    ) noexcept nogil
    cdef void each_segment(
        self, const Box *box, const double *move, const double *until, const Passage *passage, Visit visit,
        void *context,
    ) noexcept nogil
    cdef void each_entity(
        self, const Box *box, const double *move, const double *until, const Passage *passage,
        const Box *deep, Visit visit, void *context,
    ) noexcept nogil
    cdef bint is_clear(self, const Box *box, const double *move, long long own) noexcept nogil
    cdef bint is_empty(self, const Box *box, long long own) noexcept nogil
    cdef void first_hit(
        self, const Box *box, const double *move, const Passage *passage, Contact *hit
    ) noexcept nogil
    cdef bint covers(self, const Cells *grid, double x, double y, int kinds, Piece *found) noexcept nogil
    cdef bint blocks(self, const Box *box) noexcept nogil
    cdef int inside(self, const Box *box, const Passage *passage) noexcept nogil


cdef inline Passage plain_passage() noexcept nogil:
    return Passage(-1, b"", b"", False, 0, NULL, 0)


cdef inline bint lets_through(const Solid *solid, const Passage *passage) noexcept nogil:
    """If either of two passes the other, neither stops or pushes the other."""
    return (
        solid.uid == passage.own or solid.flags & passage.through
        or (passage.drop and solid.flags & PLATFORM)
        or names(passage.passes, solid.kind) or names(solid.passes, passage.kind)
    )
