# Shapes, and the exact tests of one against another.

cdef enum:
    UPRIGHT, CIRCLE, TURNED


cdef class Shapes:
    cdef readonly Py_ssize_t count
    cdef int kind
    cdef const float[:, ::1] edges
    cdef const float[:, :] centres
    cdef const double[:] radii
    cdef const float[:, :, ::1] corners


cdef inline bint edges_at(Shapes shapes, Py_ssize_t n, float *edge) noexcept nogil:
    """Fetch its upright box, and say whether that has any area."""
    cdef int side
    for side in range(4):
        edge[side] = shapes.edges[side, n]
    return (edge[0] < edge[2]) & (edge[1] < edge[3])


cdef inline bint circles_meet(Shapes a, int i, Shapes b, int j, bint touching) noexcept nogil:
    cdef double across = <double> a.centres[i, 0] - b.centres[j, 0]
    cdef double down = <double> a.centres[i, 1] - b.centres[j, 1]
    cdef double squared = across * across + down * down, reach = a.radii[i] + b.radii[j]
    return (squared < reach * reach) | (touching & (squared == reach * reach))


cdef bint shapes_meet(Shapes a, int i, Shapes b, int j) noexcept nogil
