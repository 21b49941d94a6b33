from ecs_sprites.plugins.spatial.boxtree cimport Block
from ecs_sprites.plugins.solids.obstacles cimport Obstacles, Passage
from ecs_sprites.plugins.solids.solid_index cimport DROPS, FALLS, Solid
from ecs_sprites.plugins.solids.travel cimport SIDEWAYS, Trip

cdef struct Turn:
    # The least goes first. The uid breaks ties, so that the order of tables and trees does not count.
    double first, second
    long long uid
    int index


cdef class Heap:
    cdef Block memory
    cdef Turn *turns
    cdef int count
    cdef int reserve(self, int most) except -1
    cdef void add(self, double first, double second, long long uid, int index) noexcept nogil
    cdef int take(self) noexcept nogil


cdef struct Link:
    Solid *solid
    float at[2]
    double forced


cdef class Pusher:
    cdef Heap heap
    cdef Block memory
    cdef Link *links
    cdef int count
    cdef long long round_mark
    cdef int reserve(self, int most) except -1
    cdef bint go_on(
        self, Obstacles solids, const Passage *passage, bint falls, int axis, int flag, Trip *trip
    ) noexcept nogil
    cdef void join_round(self, Solid *solid) noexcept nogil


cdef inline Passage passage_of(const Solid *solid) noexcept nogil:
    return Passage(solid.uid, solid.kind, solid.passes, solid.flags & DROPS != 0, 0, NULL, 0)


cdef inline int pushed_gait(bint falls, int axis) noexcept nogil:
    """What is pushed keeps up with the push, as far as slopes let it."""
    return SIDEWAYS if axis and not falls else 0
