"""From any point to the nearest goal: where a body of any size heads, how far it has to go, and its whole path."""

cimport cython
from cpython.mem cimport PyMem_Calloc, PyMem_Free, PyMem_Malloc, PyMem_Realloc
from libc.math cimport INFINITY, NAN, ceil, copysignf, fabs, floor, hypot, rint, sqrt, sqrtf
from libc.stdint cimport int64_t, uint64_t

from ecs_sprites.kernels.tables cimport prefetch
from ecs_sprites.plugins.solids.bodies cimport Box, Piece, blocks, each_wall
from ecs_sprites.plugins.spatial.boxtree cimport Block

import numpy as np

from ecs_sprites.plugins.solids.bodies import Obstacles

cdef double FAR = 1e12

include "detours.pxi"
include "terrain.pxi"
include "search.pxi"
include "reachable.pxi"

cdef enum:
    BATCH = 128

cdef float[3] UNKNOWN = [NAN, NAN, NAN]

cdef struct Heading:
    Point to
    double rest  # the distance from there on; negative where walls may leave room for only one
    bint stops  # a step must not go past it
    bint is_fixed  # the same from anywhere in its node, whatever the goals' exact places

cdef struct Shortcut:
    # From a body to the heading that a guide has kept for its node.
    Point origin, per_pixel, counts
    float narrowest, lowest, widest, highest
    Page **pages
    int shift

include "guide.pxi"


@cython.final
cdef class Paths:
    """To `goals` through `areas`, which lie far apart, for bodies at least twice `clearance` wide.

    `cache` gives the terrain for an area and a size, and the search from the goals' nodes there.
    Bodies are the rows of `low` and `high`, which are the corners of their boxes.
    """

    cdef list areas, guides
    cdef const double[:, :] goals
    cdef double narrowest
    cdef object cache

    def __cinit__(self, areas, const double[:, :] goals not None, double clearance, cache):
        _pairs(goals.shape[0], goals.shape[1])
        self.areas, self.guides = [<Area?> each for each in areas], []
        self.goals, self.narrowest, self.cache = goals, 2 * clearance, cache

    cdef inline Point size_of(self, double left, double top, double right, double bottom) noexcept:
        cdef double least = self.narrowest
        cdef double wide = right - left - _rounding(left, top), high = bottom - top - _rounding(left, top)
        return Point(wide if wide > least else least, high if high > least else least)

    cdef double straight(self, Point point, Heading *heading) noexcept:
        cdef double length, least = INFINITY
        cdef int n
        for n in range(self.goals.shape[0]):
            length = apart(point, Point(self.goals[n, 0], self.goals[n, 1]))
            if length < min(least, FAR):
                least, heading[0] = length, Heading(Point(self.goals[n, 0], self.goals[n, 1]), 0, True, False)
        return least

    cdef _Guide guide_at(self, Point point, Point size, list passed):
        """For the area that has the point, or else the first on the line to the nearest goal; or None."""
        cdef Area area, found = None
        cdef _Guide guide
        cdef Heading heading
        cdef Rect bounds
        cdef double shares[2]
        cdef double first = INFINITY, length = NAN
        for area in self.areas:
            if passed is not None and area in passed:
                continue
            bounds = area.reach(area.extent(0, size.x).span, area.extent(1, size.y).span)
            if holds(bounds, point):
                found = area
                break
            length = length if length == length else self.straight(point, &heading)
            if length < INFINITY and clip(bounds, point, heading.to, shares) and shares[0] < first:
                found, first = area, shares[0]
        if found is None:
            return None
        cdef Point most = Point(found.extent(0, size.x).most, found.extent(1, size.y).most)
        for guide in self.guides:
            if guide.terrain.area is found:
                if guide.terrain.across.most == most.x and guide.terrain.down.most == most.y:
                    return guide
        guide = _guide_for(found, most, size, self.goals, self.cache)
        self.guides.append(guide)
        return guide

    def distances(self, const float[:, :] low not None, const float[:, :] high not None):
        """For each body, the cost of its path; infinity if it has none."""
        result = np.empty(_boxes(low, high))
        cdef double[::1] out = result
        cdef Py_ssize_t n, start = 0, stop
        cdef Heading heading
        cdef Point point, size
        cdef _Guide guide = None
        while start < low.shape[0]:
            stop = min(start + BATCH, low.shape[0]) if start else 1  # the first finds a guide for the others
            _known_distances(guide, self.narrowest, low, high, start, stop, &out[start])
            for n in range(start, stop):
                if out[n] >= 0:
                    continue
                point = Point((low[n, 0] + high[n, 0]) * <float> 0.5, (low[n, 1] + high[n, 1]) * <float> 0.5)
                size = self.size_of(low[n, 0], low[n, 1], high[n, 0], high[n, 1])
                if guide is None or not _serves(guide.terrain, point, size):
                    guide = self.guide_at(point, size, None)
                out[n] = self.straight(point, &heading) if guide is None else guide.find(point, size, -1, &heading)
            start = stop
        return result

    def steer(
        self,
        const float[:, :] low not None,
        const float[:, :] high not None,
        const float[:] speeds not None,
        double seconds,
        float[:, ::1] out not None,
        float[::1] ranks not None,
    ):
        """Write for each body a velocity along its path, which does not pass the goal in `seconds`.

        Its rank is how far it has to go, made negative in a tight place. Gives the numbers of those with no path.
        """
        cdef Py_ssize_t n, lost_count = 0, count = _boxes(low, high)
        if speeds.shape[0] != count or ranks.shape[0] != count or _pairs(out.shape[0], out.shape[1]) != count:
            raise ValueError("the shapes disagree")
        result = np.empty(count, np.intp)
        cdef Py_ssize_t[::1] lost = result
        cdef Py_ssize_t start = 0, stop
        cdef float x, y
        cdef float xs[BATCH]
        cdef float ys[BATCH]
        cdef float *targets[BATCH]
        cdef float *target
        cdef Heading heading
        cdef Point size
        cdef _Guide guide = None
        cdef Terrain terrain = None
        cdef bint has_areas = len(self.areas) > 0
        cdef Shortcut known = _shortcut(None, 0)
        while start < count:
            stop = min(start + BATCH, count)
            # In three loops, so that most wait neither for memory nor for a mispredicted branch.
            for n in range(stop - start):
                xs[n] = (low[start + n, 0] + high[start + n, 0]) * <float> 0.5
                ys[n] = (low[start + n, 1] + high[start + n, 1]) * <float> 0.5
                targets[n] = _target(
                    &known, xs[n], ys[n],
                    high[start + n, 0] - low[start + n, 0], high[start + n, 1] - low[start + n, 1]
                )
                prefetch(targets[n])
            for n in range(stop - start):
                x, y = targets[n][0] - xs[n], targets[n][1] - ys[n]
                ranks[start + n] = _head(x, y, targets[n][2], speeds[start + n], 0, &out[start + n, 0])
            for n in range(start, stop):
                if out[n, 0] == out[n, 0]:
                    continue
                x, y = xs[n - start], ys[n - start]
                size = self.size_of(low[n, 0], low[n, 1], high[n, 0], high[n, 1])
                if has_areas and (guide is None or not _serves(terrain, Point(x, y), size)):
                    guide = self.guide_at(Point(x, y), size, None)
                    known, terrain = _shortcut(guide, self.narrowest), None if guide is None else guide.terrain
                if (
                    self.straight(Point(x, y), &heading) if guide is None
                    else guide.find(Point(x, y), size, max(0.0, speeds[n] * seconds), &heading)
                ) == INFINITY:
                    lost[lost_count], lost_count, out[n, 0], out[n, 1], ranks[n] = n, lost_count + 1, 0, 0, 0
                    continue
                if heading.is_fixed:
                    target = _target(&known, x, y, high[n, 0] - low[n, 0], high[n, 1] - low[n, 1])
                    if target != UNKNOWN:
                        target[0], target[1] = <float> heading.to.x, <float> heading.to.y
                        target[2] = <float> heading.rest
                x, y = <float> heading.to.x - x, <float> heading.to.y - y
                ranks[n] = _head(x, y, <float> heading.rest, speeds[n], seconds * heading.stops, &out[n, 0])
            start = stop
        return result[:lost_count]

    def path(self, double left, double top, double right, double bottom, bint must_fit):
        """The points from the middle of a box to its goal, both included; or None.

        Unless the box `must_fit` there, a goal that is beside a wall will do.
        """
        cdef Point point = Point((left + right) / 2, (top + bottom) / 2)
        cdef Point size = self.size_of(left, top, right, bottom)
        cdef Heading heading
        cdef _Guide guide
        cdef int goal
        if self.straight(point, &heading) == INFINITY:
            return None
        points, passed = [(point.x, point.y)], []
        while (guide := self.guide_at(point, size, passed)) is not None:
            goal = guide.trace(point, size, points)
            if goal < 0:
                return None
            heading.to, point = guide.goal(goal), Point(points[len(points) - 1][0], points[len(points) - 1][1])
            if holds(guide.terrain.bounds, heading.to):
                if must_fit and not guide.terrain.sees(point, heading.to, guide.half_of(size)):
                    return None
                break
            passed.append(guide.terrain.area)
        return np.array([*points, (heading.to.x, heading.to.y)])

    def nearest(self, double left, double top, double right, double bottom):
        """Where the middle of a box can come nearest to a goal: a point for each area that might have it."""
        cdef Point start = Point((left + right) / 2, (top + bottom) / 2)
        cdef Point size = self.size_of(left, top, right, bottom)
        cdef Point goal, found
        cdef _Guide guide
        cdef int n
        points = []
        for n in range(self.goals.shape[0]):
            goal = Point(self.goals[n, 0], self.goals[n, 1])
            for guide in dict.fromkeys([self.guide_at(goal, size, None), self.guide_at(start, size, None)]):
                if guide is None:
                    found = goal
                elif not nearest_reachable(guide.terrain, start, guide.half_of(size), goal, &found):
                    continue
                points.append((apart(found, goal), found.x, found.y))
        return [point[1:] for point in sorted(points)]


cdef inline float _head(float x, float y, float rest, float speed, double seconds, float *velocity) noexcept:
    """Along a vector, but not past its end in `seconds`. Gives the rank."""
    cdef float length = sqrtf(x * x + y * y)
    cdef float scale = 0 if length <= <float> 1e-3 else speed / length
    if seconds and scale and speed * seconds > length:
        scale = <float> (1 / seconds)
    velocity[0], velocity[1] = x * scale, y * scale
    return rest + copysignf(length, rest)


cdef inline bint _serves(Terrain terrain, Point point, Point size) noexcept:
    return (
        (terrain.across.least < size.x) & (size.x <= terrain.across.most)
        & (terrain.down.least < size.y) & (size.y <= terrain.down.most)
    ) and holds(terrain.bounds, point)


cdef int _known_distances(
    _Guide guide, double narrowest, const float[:, :] low, const float[:, :] high, Py_ssize_t start, Py_ssize_t stop,
    double *out,
) except -1:
    """What `find` gives for a batch, on open ground with no costs and from nodes whose aims are known; or -1."""
    cdef Py_ssize_t n, row
    for n in range(stop - start):
        out[n] = -1
    if guide is None or guide.terrain.area.costs is not None:
        return 0
    cdef Terrain terrain = guide.terrain
    cdef Shortcut known = _shortcut(guide, narrowest)
    cdef Point[BATCH] points
    cdef int[BATCH] nodes, aims
    cdef const Chunk *chunk
    cdef const Page *page
    cdef const Node *node
    cdef int at, goal
    # In short loops, so that many bodies can wait for memory at once.
    for n in range(stop - start):
        row = start + n
        points[n] = Point((low[row, 0] + high[row, 0]) * <float> 0.5, (low[row, 1] + high[row, 1]) * <float> 0.5)
        nodes[n] = _node(&known, points[n].x, points[n].y, high[row, 0] - low[row, 0], high[row, 1] - low[row, 1])
    for n in range(stop - start):
        at, aims[n] = nodes[n], -1
        if at >= 0 and fabs(points[n].x) + fabs(points[n].y) < FAR:
            chunk, page = terrain.chunks[chunk_number(terrain, at)], known.pages[chunk_number(terrain, at)]
            if chunk and page and chunk.flags[in_chunk(terrain, at)] & (OPEN | ROUGH | UNPLACED) == OPEN:
                aims[n] = page.nodes[in_chunk(terrain, at)].aim
    for n in range(stop - start):
        if (at := aims[n]) < 0:
            continue
        node = &known.pages[chunk_number(terrain, at)].nodes[in_chunk(terrain, at)]
        goal = -1 - node.parent
        if 0 <= goal < guide.goals.shape[0] and (at == nodes[n] or not guide.is_aside[goal]):
            out[n] = apart(points[n], guide.goal(goal))
        else:
            out[n] = guide.rest + node.distance + apart(points[n], spot_of(terrain, at))
    return 0


cdef Shortcut _shortcut(_Guide guide, double narrowest) noexcept:
    cdef Shortcut out = Shortcut(Point(0, 0), Point(0, 0), Point(0, 0), 0, 0, 0, 0, NULL, 0)
    if guide is None:
        return out
    cdef Terrain terrain = guide.terrain
    cdef Rect bounds = terrain.bounds
    cdef double most = _rounding(
        max(-bounds.low.x, bounds.high.x) + terrain.block.x, max(-bounds.low.y, bounds.high.y) + terrain.block.y
    )
    return Shortcut(
        bounds.low, terrain.per_pixel, Point(terrain.width, terrain.height),
        -1 if narrowest > terrain.across.least else <float> (terrain.across.least + 2 * most),
        -1 if narrowest > terrain.down.least else <float> (terrain.down.least + 2 * most),
        <float> (terrain.across.most + _rounding(0, 0) / 2), <float> (terrain.down.most + _rounding(0, 0) / 2),
        guide.search.pages, terrain.shift - 5,
    )


cdef inline int _node(const Shortcut *known, double x, double y, float wide, float high) noexcept:
    """A body's node; or -1 if that takes a closer look."""
    x, y = (x - known.origin.x) * known.per_pixel.x, (y - known.origin.y) * known.per_pixel.y
    if not (
        0 <= x < known.counts.x and 0 <= y < known.counts.y
        and known.narrowest < wide <= known.widest and known.lowest < high <= known.highest
    ):
        return -1
    return <int> y << known.shift + 5 | <int> x


cdef inline float *_target(const Shortcut *known, double x, double y, float wide, float high) noexcept:
    """Where the fixed heading of a body's node is kept; or `UNKNOWN` if that takes a closer look."""
    cdef int at = _node(known, x, y, wide, high)
    if at < 0:
        return UNKNOWN
    cdef int column = at & (32 << known.shift) - 1, row = at >> known.shift + 5
    cdef Page *page = known.pages[row >> 5 << known.shift | column >> 5]
    return &page.targets[(row & 31) << 5 | column & 31][0] if page else &UNKNOWN[0]


cdef inline double _rounding(double x, double y) noexcept:
    """What the size of a box at that place may be out by, as its edges are float32."""
    return 1.0 / 1024 + (fabs(x) + fabs(y)) / 4194304


cdef Py_ssize_t _pairs(Py_ssize_t rows, Py_ssize_t columns) except -1:
    if columns != 2:
        raise ValueError("expected pairs")
    return rows


cdef Py_ssize_t _boxes(const float[:, :] low, const float[:, :] high) except -1:
    if _pairs(low.shape[0], low.shape[1]) != _pairs(high.shape[0], high.shape[1]):
        raise ValueError("the shapes disagree")
    return low.shape[0]
