# Shapes, and the exact tests of one against another.

cdef enum:
    UPRIGHT, CIRCLE, TURNED

cdef struct Outline:
    int kind
    float edge[4]  # of the upright box round it
    double x, y, radius  # a circle's
    const float *corners  # a turned box's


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


cdef inline bint outline_at(Shapes shapes, Py_ssize_t n, Outline *out) noexcept nogil:
    """As `edges_at`, for the whole shape."""
    out.kind, out.radius = shapes.kind, 0
    if shapes.kind == CIRCLE:
        out.x, out.y, out.radius = shapes.centres[n, 0], shapes.centres[n, 1], shapes.radii[n]
    elif shapes.kind == TURNED:
        out.corners = &shapes.corners[n, 0, 0]
    return edges_at(shapes, n, out.edge)


cdef inline bint circles_meet(double across, double down, double reach, bint touching) noexcept nogil:
    cdef double squared = across * across + down * down
    return squared <= reach * reach if touching else squared < reach * reach


cdef bint outlines_meet(const Outline *a, const Outline *b) noexcept nogil
