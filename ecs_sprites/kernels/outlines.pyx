"""Entities as upright boxes, circles or turned boxes, and whether two of those overlap."""

cimport cython
from libc.math cimport INFINITY, fabsf

import numpy as np


@cython.final
cdef class Shapes:
    """Boxes by their `edges` (4, n), and by their `corners` (n, 4, 2) if turning counts; or else circles."""

    def __init__(self, edges=None, corners=None, centres=None, radii=None):
        if edges is None:
            self.kind, self.centres, self.radii = CIRCLE, centres, radii
            if self.centres.shape[1] != 2 or self.radii.shape[0] != self.centres.shape[0]:
                raise ValueError("the shapes disagree")
            edges = _squares(self.centres, self.radii)
        elif corners is not None:
            if corners.shape != (edges.shape[1], 4, 2):
                raise ValueError("the shapes disagree")
            self.kind, self.corners = TURNED, corners
        self.edges = edges
        if self.edges.shape[0] != 4 or self.edges.shape[1] >= 1 << 30:
            raise ValueError("expected four edges for each of fewer than 2**30 shapes")
        self.count = self.edges.shape[1]


cdef _squares(const float[:, :] centres, const double[:] radii):
    """Wider than rounding can take away, so that the exact test sees every pair that it would pass."""
    result = np.empty((4, centres.shape[0]), np.float32)
    cdef float[:, ::1] out = result
    cdef Py_ssize_t n
    cdef float x, y, reach, across, down
    for n in range(centres.shape[0]):
        x, y = centres[n, 0], centres[n, 1]
        reach = <float> (radii[n] * 1.00001 + 1e-30) if radii[n] < 1e38 else <float> INFINITY
        across, down = reach + fabsf(x) * <float> 3e-7, reach + fabsf(y) * <float> 3e-7
        out[0, n], out[1, n], out[2, n], out[3, n] = x - across, y - down, x + across, y + down
    return result


cdef bint shapes_meet(Shapes a, int i, Shapes b, int j) noexcept nogil:
    """For two whose upright boxes overlap, and which are not both circles."""
    if b.kind == CIRCLE:
        return shapes_meet(b, j, a, i)
    if a.kind == CIRCLE and b.kind == TURNED:
        return _circle_meets_turned(a.centres[i, 0], a.centres[i, 1], a.radii[i], &b.corners[j, 0, 0])
    cdef double across, down
    if a.kind == CIRCLE:
        across = max(<double> b.edges[0, j] - a.centres[i, 0], <double> a.centres[i, 0] - b.edges[2, j])
        down = max(<double> b.edges[1, j] - a.centres[i, 1], <double> a.centres[i, 1] - b.edges[3, j])
        if across < 0 and down < 0:
            return True
        across, down = max(across, 0.0), max(down, 0.0)
        return across * across + down * down < a.radii[i] * a.radii[i]
    if a.kind == TURNED and b.kind == TURNED:
        return _reaches(&a.corners[i, 0, 0], &b.corners[j, 0, 0]) and _reaches(
            &b.corners[j, 0, 0], &a.corners[i, 0, 0]
        )
    return True


cdef inline double _leftness(const float *corners, int side, double x, double y) noexcept nogil:
    """How far a point is to one side of the line through an edge, times the edge's length."""
    cdef const float *start = corners + 2 * side
    cdef const float *end = corners + 2 * (side + 1 & 3)
    return (<double> end[0] - start[0]) * (y - start[1]) - (<double> end[1] - start[1]) * (x - start[0])


cdef bint _reaches(const float *corners, const float *other) noexcept nogil:
    """Whether it has area, and each of its edges has a corner of `other` on the inner side."""
    cdef double area = _leftness(corners, 0, corners[4], corners[5])
    cdef int side, n
    for side in range(4):
        for n in range(4):
            if _leftness(corners, side, other[2 * n], other[2 * n + 1]) * area > 0:
                break
        else:
            return False
    return True


cdef bint _circle_meets_turned(double x, double y, double radius, const float *corners) noexcept nogil:
    cdef double area = _leftness(corners, 0, corners[4], corners[5])
    cdef double run, rise, across, down, along
    cdef int side, within = 0
    if not (area < 0 or area > 0):
        return False
    for side in range(4):
        within += _leftness(corners, side, x, y) * area > 0
        across, down = x - corners[2 * side], y - corners[2 * side + 1]
        run = <double> corners[2 * side + 2 & 7] - corners[2 * side]
        rise = <double> corners[2 * side + 3 & 7] - corners[2 * side + 1]
        along = min(max((across * run + down * rise) / (run * run + rise * rise), 0.0), 1.0)
        across, down = across - along * run, down - along * rise
        if across * across + down * down < radius * radius:
            return True
    return within == 4
