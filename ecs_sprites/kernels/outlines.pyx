"""Entities as upright boxes, circles or turned boxes, and whether two of those overlap."""

cimport cython
from libc.math cimport INFINITY, fabsf

from ecs_sprites.kernels.access cimport HandleMemory
from ecs_sprites.kernels.boxtree cimport edges_overlap
from ecs_sprites.kernels.placement cimport (
    POSITION, Edges, FrameRects, Looks, Placed, corners_of, edges_of, floats_at, world_origin
)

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


cdef inline Edges _square(float x, float y, double radius) noexcept nogil:
    """Wider than rounding can take away, so that the exact test sees every pair that it would pass."""
    cdef float reach = <float> (radius * 1.00001 + 1e-30) if radius < 1e38 else <float> INFINITY
    cdef float across = reach + fabsf(x) * <float> 3e-7, down = reach + fabsf(y) * <float> 3e-7
    return Edges(x - across, y - down, x + across, y + down)


cdef _squares(const float[:, :] centres, const double[:] radii):
    result = np.empty((4, centres.shape[0]), np.float32)
    cdef float[:, ::1] out = result
    cdef Py_ssize_t n
    cdef Edges edges
    for n in range(centres.shape[0]):
        edges = _square(centres[n, 0], centres[n, 1], radii[n])
        out[0, n], out[1, n], out[2, n], out[3, n] = edges.left, edges.top, edges.right, edges.bottom
    return result


def two_meet(geometry, a, b, box_a, box_b, radius_a, radius_b, bint exact):
    """Whether two entities overlap. None if they aren't two, or it takes a closer look, as a mistake does."""
    if not (isinstance(a, HandleMemory) and isinstance(b, HandleMemory)):
        return None
    cdef HandleMemory first = <HandleMemory> a, second = <HandleMemory> b
    cdef Py_ssize_t row = first.row(), other_row = second.row()
    if row < 0 or other_row < 0 or not (first._store is second._store is geometry.store):
        return None
    cdef Outline one, other
    cdef float corners[16]
    try:
        rects = geometry.rects() if box_a is None else geometry.rects(box_a)
        if not _fetch(rects, first, row, box_a, radius_a, corners if exact else NULL, &one):
            return None
        if box_b is not box_a:
            rects = geometry.rects() if box_b is None else geometry.rects(box_b)
        if not _fetch(rects, second, other_row, box_b, radius_b, corners + 8 if exact else NULL, &other):
            return None
    except Exception:
        return None
    return (
        (row != other_row or first._table is not second._table)
        and one.edge[0] < one.edge[2] and one.edge[1] < one.edge[3]
        and other.edge[0] < other.edge[2] and other.edge[1] < other.edge[3]
        and edges_overlap(one.edge, other.edge)
        and outlines_meet(&one, &other)
    )


cdef bint _fetch(
    FrameRects rects, HandleMemory entity, Py_ssize_t row, box, radius, float *corners, Outline *out
) except -1:
    cdef Looks looks
    cdef Placed placed
    cdef float origin[2]
    cdef Edges edges
    rects.read(entity._table, &looks)
    if radius is not None:
        if box is not None or not (type(radius) is int or type(radius) is float):
            return False
        out.kind, out.radius = CIRCLE, radius
        if not 0 <= out.radius < 1e18:
            return False
        out.x, out.y = floats_at(&looks, POSITION, row)[0], floats_at(&looks, POSITION, row)[1]
        edges = _square(<float> out.x, <float> out.y, out.radius)
    elif looks.has_sprite:
        rects.place(&looks, row, &placed)
        world_origin(&looks, row, &placed, origin)
        edges, out.kind, out.corners = edges_of(&placed, origin[0], origin[1]), UPRIGHT, corners
        if corners:
            out.kind = TURNED
            corners_of(&placed, origin, corners)
    else:
        return False
    out.edge = [edges.left, edges.top, edges.right, edges.bottom]
    return True


cdef bint outlines_meet(const Outline *a, const Outline *b) noexcept nogil:
    """For two whose upright boxes overlap."""
    if b.kind == CIRCLE:
        if a.kind == CIRCLE:
            return circles_meet(a.x - b.x, a.y - b.y, a.radius + b.radius, False)
        a, b = b, a
    if a.kind == CIRCLE and b.kind == TURNED:
        return _circle_meets_turned(a.x, a.y, a.radius, b.corners)
    cdef double across, down
    if a.kind == CIRCLE:
        across, down = max(b.edge[0] - a.x, a.x - b.edge[2]), max(b.edge[1] - a.y, a.y - b.edge[3])
        return (across < 0 and down < 0) or circles_meet(max(across, 0.0), max(down, 0.0), a.radius, False)
    if a.kind == TURNED and b.kind == TURNED:
        return _reaches(a.corners, b.corners) and _reaches(b.corners, a.corners)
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
