"""Entities as upright boxes, circles or turned boxes, and whether two of those overlap."""

cimport cython
from libc.math cimport INFINITY, fabsf

from ecs_sprites.kernels.access cimport HandleMemory
from ecs_sprites.plugins.spatial.boxtree cimport edges_overlap
from ecs_sprites.stage.sprite.placement cimport (
    POSITION, Edges, FrameRects, Looks, Placed, corners_of, edges_of, floats_at, world_origin
)
from ecs_sprites.kernels.tables cimport FieldLayout, TableMemory, column_at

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


def parts_of(store, targets, FieldLayout position not None):
    """For a list of entities and groups: (table, rows or None) pairs, and where each member is among those rows.

    None if one is a mistake or out of date, or its table has gaps.
    """
    cdef HandleMemory handle
    cdef TableMemory table, last = None
    cdef Py_ssize_t n, row, count = 0, place = 0
    cdef list parts = [], places = [], rows, own
    cdef dict lone = {}
    for each in targets:
        if not isinstance(each, HandleMemory):
            return None
        handle = <HandleMemory> each
        table, row = handle._table, handle.row()
        if handle._store is not store or table.retired or table.removed or not column_at(table, position):
            return None
        if row >= 0:
            if table is not last:
                last, (rows, own) = table, lone.setdefault(table, ([], []))
            rows.append(row)
            own.append(count)
            count += 1
        elif type(each)._select(each) != (table, None):
            return None
        else:
            parts.append((table, None))
            places.append((count, count + table.count))
            count += table.count
    result = np.empty(count, np.intp)
    cdef Py_ssize_t[::1] order = result
    for start, stop in places:
        for n in range(<Py_ssize_t> start, <Py_ssize_t> stop):
            order[n], place = place, place + 1
    for table, (rows, own) in lone.items():
        parts.append((table, np.array(rows, np.intp)))
        for n in own:
            order[n], place = place, place + 1
    return parts, result


cdef struct Reader:
    # What is known of the table of the last entity that was read.
    void *table
    Looks looks
    Placed placed
    bint is_alike
    double radius  # negative for a box


def one_meets(geometry, a, b, box_a, box_b, radius_a, radius_b, bint exact):
    """For an entity against another, or against a list of entities: two arrays of indices, or () for no pairs.

    None for any other query, and if it takes a closer look, as a mistake does.
    """
    cdef bint is_swapped = type(a) is list or type(a) is tuple
    if is_swapped:
        a, b, box_a, box_b, radius_a, radius_b = b, a, box_b, box_a, radius_b, radius_a
    if not (isinstance(a, HandleMemory) and (<HandleMemory> a).row() >= 0):
        return None
    if isinstance(b, HandleMemory):
        if (<HandleMemory> b).row() < 0:
            return None
        b = (b,)
    elif not (type(b) is list or type(b) is tuple):
        return None
    cdef HandleMemory first = <HandleMemory> a, second
    cdef FrameRects rects, other_rects
    try:
        rects = geometry.rects() if box_a is None else geometry.rects(box_a)
        other_rects = rects if box_b is box_a else geometry.rects() if box_b is None else geometry.rects(box_b)
    except Exception:
        return None
    cdef Reader reader
    cdef Outline one, other
    cdef float corners[16]
    cdef Py_ssize_t n = -1
    cdef list found = []
    store = geometry.store
    if not (first._store is store and _start(&reader, box_a, radius_a)):
        return None
    if not (_fetch(rects, &reader, first, corners if exact else NULL, &one) and _start(&reader, box_b, radius_b)):
        return None
    for each in b:
        n += 1
        if type(each) is not type(a):
            return None
        second = <HandleMemory> each
        if second._store is not store or not _fetch(
            other_rects, &reader, second, corners + 8 if exact else NULL, &other
        ):
            return None
        if edges_overlap(one.edge, other.edge) and _has_area(&one) and _has_area(&other):
            if (first._row != second._row or first._table is not second._table) and outlines_meet(&one, &other):
                found.append(n)
    if not found:
        return ()
    indices, zeros = np.array(found, np.intp), np.zeros(len(found), np.intp)
    return (indices, zeros) if is_swapped else (zeros, indices)


cdef inline bint _has_area(const Outline *shape) noexcept nogil:
    return shape.edge[0] < shape.edge[2] and shape.edge[1] < shape.edge[3]


cdef bint _start(Reader *reader, box, radius) except -1:
    reader.table, reader.radius = NULL, -1
    if radius is None:
        return True
    if box is not None or not (type(radius) is int or type(radius) is float) or not 0 <= radius < 1e18:
        return False
    reader.radius = radius
    return True


cdef inline bint _fetch(
    FrameRects rects, Reader *reader, HandleMemory entity, float *corners, Outline *out
) except -1:
    cdef Py_ssize_t row = entity.row()
    cdef float origin[2]
    cdef Edges edges
    if row < 0:
        return False
    cdef bint is_new = reader.table != <void *> entity._table
    if is_new:
        if entity._table.uneven or not column_at(entity._table, <FieldLayout> rects.fields[POSITION]):
            return False
        rects.read(entity._table, &reader.looks)
        reader.table, reader.is_alike = <void *> entity._table, rects.is_alike(&reader.looks)
    if reader.radius >= 0:
        out.kind, out.radius = CIRCLE, reader.radius
        out.x, out.y = floats_at(&reader.looks, POSITION, row)[0], floats_at(&reader.looks, POSITION, row)[1]
        edges = _square(<float> out.x, <float> out.y, out.radius)
    elif reader.looks.has_sprite:
        if is_new or not reader.is_alike:
            rects.place(&reader.looks, row, &reader.placed)
        world_origin(&reader.looks, row, &reader.placed, origin)
        edges, out.kind, out.corners = edges_of(&reader.placed, origin[0], origin[1]), UPRIGHT, corners
        if corners and reader.placed.is_turned:
            out.kind = TURNED
            corners_of(&reader.placed, origin, corners)
    else:
        return False
    out.edge = [edges.left, edges.top, edges.right, edges.bottom]
    return True


def still_meet(
    Shapes a not None,
    const float[:, :, ::1] a_corners,
    const Py_ssize_t[:] i not None,
    Shapes b not None,
    const float[:, :, ::1] b_corners,
    const Py_ssize_t[:] j not None,
):
    """Which pairs of overlapping shapes still overlap when the boxes are turned to those corners, if given."""
    cdef Py_ssize_t n
    cdef Outline one, other
    if i.shape[0] != j.shape[0]:
        raise ValueError("the shapes disagree")
    result = np.empty(i.shape[0], np.uint8)
    cdef unsigned char[::1] out = result
    for n in range(i.shape[0]):
        _turned_at(a, a_corners, i[n], &one)
        _turned_at(b, b_corners, j[n], &other)
        out[n] = outlines_meet(&one, &other)
    return result.view(bool)


cdef inline int _turned_at(Shapes shapes, const float[:, :, ::1] corners, Py_ssize_t n, Outline *out) except -1:
    if not 0 <= n < shapes.count:
        raise IndexError(n)
    outline_at(shapes, n, out)
    if corners is not None:
        if corners.shape[0] != shapes.count or corners.shape[1] != 4 or corners.shape[2] != 2:
            raise ValueError("the shapes disagree")
        out.kind, out.corners = TURNED, &corners[n, 0, 0]
    return 0


cdef inline bint _slants(const Outline *shape) noexcept nogil:
    """If not, its edges are used, so that it touches just what it would if nothing were turned."""
    if shape.kind != TURNED:
        return False
    cdef const float *at = shape.corners
    return not ((at[1] == at[3] and at[2] == at[4]) or (at[0] == at[2] and at[3] == at[5]))


cdef bint outlines_meet(const Outline *a, const Outline *b) noexcept nogil:
    """For two whose upright boxes overlap."""
    if b.kind == CIRCLE:
        if a.kind == CIRCLE:
            return circles_meet(a.x - b.x, a.y - b.y, a.radius + b.radius, False)
        a, b = b, a
    if a.kind == CIRCLE and _slants(b):
        return _circle_meets_turned(a.x, a.y, a.radius, b.corners)
    cdef double across, down
    if a.kind == CIRCLE:
        across, down = max(b.edge[0] - a.x, a.x - b.edge[2]), max(b.edge[1] - a.y, a.y - b.edge[3])
        return (across < 0 and down < 0) or circles_meet(max(across, 0.0), max(down, 0.0), a.radius, False)
    if not _slants(a):
        a, b = b, a
    if not _slants(a):
        return True
    if _slants(b):
        return _reaches(a.corners, b.corners) and _reaches(b.corners, a.corners)
    cdef float[8] corners = [b.edge[0], b.edge[1], b.edge[2], b.edge[1], b.edge[2], b.edge[3], b.edge[0], b.edge[3]]
    return _reaches(a.corners, corners)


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
