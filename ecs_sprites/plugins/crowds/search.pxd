from libc.stdint cimport int64_t

from ecs_sprites.plugins.spatial.boxtree cimport Block
from ecs_sprites.plugins.crowds.terrain cimport AREA, Terrain, chunk_number, in_chunk

cdef enum:
    BUCKETS = 256

cdef struct Node:
    double distance
    int parent  # for a goal's node, -1 less the goal's number
    int aim  # negative until it is asked for

cdef struct Page:
    Node nodes[AREA]
    float targets[AREA][3]  # where one heads from each node and the rest from there, if fixed and known; or NaN

cdef struct Pile:
    int *nodes
    int count, room


cdef class Search:
    cdef readonly Terrain terrain
    cdef Page **pages
    cdef int page_count, floods
    cdef Pile buckets[BUCKETS]  # a ring, which sorts the nodes that wait by their distance
    cdef Pile spare
    cdef list late  # the buckets and nodes of goals that have yet to join in, the first last
    cdef int64_t waiting, done  # the buckets before `done` are empty for good
    cdef int64_t work
    cdef readonly Py_ssize_t nodes  # that it has memory for
    cdef double per_bucket
    cdef bint stays_inside

    cdef Page *make(self, int number) except NULL
    cdef bint settle(self, int at) except -1
    cdef int find_aim(self, int start) except -2


cdef inline Page *page_of(Search search, int at) except NULL:
    cdef Page *page = search.pages[chunk_number(search.terrain, at)]
    return page if page else search.make(chunk_number(search.terrain, at))


cdef inline Node *node_of(Search search, int at) except NULL:
    return &page_of(search, at).nodes[in_chunk(search.terrain, at)]


cdef inline int aim_of(Search search, int at) except -2:
    """The node that one heads for, or -1 with no path."""
    cdef int aim = node_of(search, at).aim
    return aim if aim >= 0 else search.find_aim(at)
