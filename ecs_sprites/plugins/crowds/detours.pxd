from libc.math cimport sqrt

from ecs_sprites.plugins.spatial.boxtree cimport Block
from ecs_sprites.plugins.solids.obstacles cimport Obstacles

cdef enum:
    MOST_CORNERS = 48  # that one route considers

cdef struct Point:
    double x, y

cdef struct Rect:
    Point low, high

cdef struct Wall:
    # A box; or with a normal, the slanted segment across it.
    Point low, high, normal
    double offset

cdef struct Route:
    int count
    Point corners[MOST_CORNERS]  # between its ends


cdef class Walls:
    cdef Obstacles solids
    cdef list grids
    cdef Block memory
    cdef Wall *near
    cdef int count
    cdef double slack

    cdef int gather(self, Rect middles, Point half) except -1
    cdef double free_share(self, Point start, Point end, Point half) noexcept
    cdef bint is_free(self, Point point, Point half) noexcept
    cdef bint nearest_free(self, Rect area, Point half, Point *point) noexcept
    cdef bint route(self, Point start, Point end, Point half, Rect area, Route *route) noexcept


cdef inline double apart(Point a, Point b) noexcept nogil:
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))


cdef inline Point between(Point a, Point b, double share) noexcept nogil:
    return Point(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share)


cdef inline Rect spanning(Point a, Point b) noexcept nogil:
    return Rect(Point(min(a.x, b.x), min(a.y, b.y)), Point(max(a.x, b.x), max(a.y, b.y)))


cdef inline Rect grown(Rect rect, double x, double y) noexcept nogil:
    return Rect(Point(rect.low.x - x, rect.low.y - y), Point(rect.high.x + x, rect.high.y + y))


cdef inline bint holds(Rect rect, Point point) noexcept nogil:
    return rect.low.x <= point.x < rect.high.x and rect.low.y <= point.y < rect.high.y


cdef inline bint narrow(double start, double move, double low, double high, double *shares) noexcept nogil:
    """Keep the part of a move, from `shares[0]` to `shares[1]`, that is between two bounds. Say if any is left."""
    if move == 0:
        return low < start < high
    low, high = (low - start) / move, (high - start) / move
    shares[0], shares[1] = max(shares[0], min(low, high)), min(shares[1], max(low, high))
    return shares[0] < shares[1]


cdef inline bint clip(Rect rect, Point start, Point end, double *shares) noexcept nogil:
    """Whether a line crosses a rectangle, and the shares of it at which it enters and leaves."""
    shares[0], shares[1] = 0, 1
    return narrow(start.x, end.x - start.x, rect.low.x, rect.high.x, shares) and narrow(
        start.y, end.y - start.y, rect.low.y, rect.high.y, shares
    )
