cdef enum:
    LEAF = 8  # the most items in a node that has no children
    DEPTH = 64  # room for a stack of nodes

cdef struct Item:
    float edge[4]  # left, top, right, bottom; never NaN
    int index

cdef struct Node:
    float edge[4]
    int start, stop  # its run of items
    int lowest  # their lowest index


cdef class Block:
    cdef void *data
    cdef Py_ssize_t size
    cdef void *room(self, Py_ssize_t size) except NULL


cdef class BoxTree:
    cdef Block memory
    cdef Item *items
    cdef Node *nodes  # from 1; the children of n are 2n and 2n + 1
    cdef Py_ssize_t node_count
    cdef int build(self, Item *items, int count, bint reorder=*) except -1


cdef inline bint is_leaf(const Node *node) noexcept nogil:
    return node.stop - node.start <= LEAF


cdef extern from *:
    """
    #ifdef __SSE2__
    #include <xmmintrin.h>
    static inline int edges_overlap(const float *a, const float *b) {
        __m128 one = _mm_loadu_ps(a), other = _mm_loadu_ps(b);
        return _mm_movemask_ps(_mm_cmplt_ps(_mm_movelh_ps(one, other), _mm_movehl_ps(one, other))) == 15;
    }
    #else
    static inline int edges_overlap(const float *a, const float *b) {
        return (a[0] < b[2]) & (a[1] < b[3]) & (b[0] < a[2]) & (b[1] < a[3]);
    }
    #endif
    """
    bint edges_overlap(const float *a, const float *b) noexcept nogil
