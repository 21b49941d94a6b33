"""From any point to the nearest goal: where a body of any size heads, how far it has to go, and its whole path."""

cimport cython
from libc.math cimport INFINITY, NAN, ceil, copysignf, fabs, rint, sqrtf

from ecs_sprites.kernels.detours cimport Point, Rect, Route, apart, clip, grown, holds
from ecs_sprites.kernels.reachable cimport nearest_reachable
from ecs_sprites.kernels.search cimport Node, Page, Search, aim_of, node_of
from ecs_sprites.kernels.tables cimport prefetch
from ecs_sprites.kernels.terrain cimport (
    BY_WALL, OPEN, OUTSIDE, ROUGH, Area, Terrain, cells_of, column_of, cost_of, flags_of, has_node, link,
    links_of, middle_of, node_at, row_of, spot_of,
)

import numpy as np

cdef enum:
    BATCH = 128

cdef double FAR = 1e12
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


@cython.final
cdef class _Guide:
    """For bodies of one size in one area."""

    cdef Terrain terrain
    cdef Search search
    cdef const double[:, :] goals
    cdef unsigned char[::1] is_aside  # whether a goal is best come at from its node
    cdef double rest  # from the edge of the area to the nearest goal, if all are beyond it

    def __cinit__(self, Terrain terrain, const double[:, :] goals, cache):
        cdef int n, at
        cdef Point goal, half
        self.terrain, self.goals, self.rest = terrain, goals, INFINITY
        self.is_aside, starts = np.zeros(goals.shape[0], np.uint8), np.zeros((goals.shape[0], 2))
        cdef double[:, ::1] out = starts
        for n in range(goals.shape[0]):
            goal, half = self.goal(n), terrain.half
            out[n, 0] = at = terrain.locate(goal, &half)
            if at >= 0:
                self.is_aside[n] = at != node_at(terrain, goal) or flags_of(terrain, at) & ROUGH != 0
                if not holds(terrain.bounds, goal):  # in whole cells, so that a small move needs no new search
                    out[n, 1] = rint(apart(goal, spot_of(terrain, at)) / terrain.size.x) * terrain.size.x
                self.rest = min(self.rest, out[n, 1])
        for n in range(goals.shape[0]):
            out[n, 1] = max(out[n, 1] - self.rest, 0.0)
        self.search = <Search?> cache.search_from(terrain, starts)

    cdef inline Point goal(self, int number) noexcept:
        return Point(self.goals[number, 0], self.goals[number, 1])

    cdef inline int goal_at(self, int at) except -2:
        """The number of the goal at a node that has a path, or -1."""
        cdef int goal = -1 - node_of(self.search, at).parent
        return goal if 0 <= goal < self.goals.shape[0] else -1

    cdef inline Point half_of(self, Point size) noexcept:
        """With the size rounded up to a sixteenth of a pixel, which undoes the rounding of a box's edges."""
        cdef double least = 4 * self.terrain.walls.slack
        return Point(
            min(max(ceil(size.x * 16) / 32, least), self.terrain.half.x),
            min(max(ceil(size.y * 16) / 32, least), self.terrain.half.y),
        )

    cdef inline double find(self, Point point, Point size, double stride, Heading *heading) except -1:
        """Infinity with no path; or else the distance if `stride` is negative, and otherwise 0.

        `stride` is the length of the step that will be taken, or 0 if that is not known.
        """
        cdef Terrain terrain = self.terrain
        cdef Point half
        cdef int goal, aim, at = node_at(terrain, point)
        prefetch(node_of(self.search, at))
        cdef int flags = flags_of(terrain, at)
        cdef bint is_plain = flags & (OPEN | ROUGH) == OPEN and fabs(point.x) + fabs(point.y) < FAR
        if not is_plain:
            half = self.half_of(size)
            at = terrain.locate(point, &half)
        aim = -1 if at < 0 else aim_of(self.search, at)
        if aim < 0:
            return INFINITY
        heading.stops = heading.is_fixed = False
        if is_plain and stride >= 0 and aim != at and flags & BY_WALL:
            return self.along_walls(point, at, node_of(self.search, aim).parent < 0, stride, heading)
        if not is_plain:
            aim = self.pick_a_way(point, half, at, heading)
        cdef const Node *node = node_of(self.search, at if aim < 0 else aim)
        goal = -1 - node.parent
        if is_plain:
            heading.rest = node.distance
            if 0 <= goal < self.goals.shape[0] and (aim == at or not self.is_aside[goal]):
                heading.to, heading.stops = self.goal(goal), True
            else:
                heading.to, heading.is_fixed = spot_of(terrain, aim), goal < 0
        if stride >= 0:
            return 0
        cdef double cost = 1
        if terrain.area.costs is not None:
            cost = (cost_of(terrain, at) + cost_of(terrain, at if aim < 0 else aim)) / 2
        if aim < 0 or (is_plain and heading.stops):
            return apart(point, heading.to) * cost
        return self.rest + node.distance + apart(point, heading.to if is_plain else spot_of(terrain, aim)) * cost

    cdef int along_walls(self, Point point, int at, bint sees_goal, double stride, Heading *heading) except -1:
        """Beside whole cells it goes from node to node, and lines up early for a corner that could catch its box."""
        cdef Terrain terrain = self.terrain
        cdef int parent = node_of(self.search, at).parent, links = links_of(terrain, at), side, corners = 0
        cdef int across = column_of(terrain, parent) - column_of(terrain, at)
        cdef int down = row_of(terrain, parent) - row_of(terrain, at)
        heading.to = spot_of(terrain, parent)
        cdef double offset = point.x - heading.to.x if down else point.y - heading.to.y
        for side in range(-1, -1 if across and down else 2, 2):
            if links & (link(side, 0) if down else link(0, side)):
                if not links & (link(side, down) if down else link(across, side)):
                    corners |= 2 if (side > 0) == (offset > 0) else 1
        heading.is_fixed, heading.rest = not corners, node_of(self.search, parent).distance
        if corners & 2:
            heading.rest += apart(point, heading.to)
            stride = max(2 * fabs(offset), stride if stride > 0 else (terrain.size.y if down else terrain.size.x) / 4)
            if down:
                heading.to.y = min(max(heading.to.y, point.y - stride), point.y + stride)
            else:
                heading.to.x = min(max(heading.to.x, point.x - stride), point.x + stride)
            heading.rest -= apart(point, heading.to)
        if corners or not sees_goal:
            heading.rest = -heading.rest
        return 0

    cdef int pick_a_way(self, Point point, Point half, int at, Heading *heading) except -2:
        """Among rough solids it heads for the best node that it can get to. Gives that node, or -1 for a goal."""
        cdef Terrain terrain = self.terrain
        cdef Route route
        cdef int best = self.best_near(point, half, at) if half.x else at
        cdef int goal = self.goal_at(best)
        if goal < 0 and apart(point, spot_of(terrain, best)) < 2 * terrain.walls.slack:
            best = node_of(self.search, best).parent
            goal = self.goal_at(best)
        heading.to, heading.stops = spot_of(terrain, best), True
        if goal >= 0 and (
            (half.x and terrain.route(point, self.goal(goal), half, &route))
            or (  # it has no room there, so it comes as near as the walls let it
                (best == at or apart(point, self.goal(goal)) <= apart(heading.to, self.goal(goal)))
                and terrain.route(point, self.goal(goal), Point(0, 0), &route)
            )
        ):
            heading.to, best = self.goal(goal), best if route.count else -1
        else:
            terrain.route(point, heading.to, half, &route)
        heading.rest = 0 if best < 0 else node_of(self.search, best).distance
        if route.count:
            heading.to, heading.rest = route.corners[0], -heading.rest - apart(route.corners[0], heading.to)
        elif best >= 0 and apart(heading.to, middle_of(terrain, column_of(terrain, best), row_of(terrain, best))):
            heading.rest = -heading.rest
        return best

    cdef int best_near(self, Point point, Point half, int at) except -1:
        """Of the nodes round a point and its node `at`, the one nearest to a goal that it has a route to."""
        cdef Terrain terrain = self.terrain
        cdef int own = node_at(terrain, point), each, n, best, column, row, count = 0
        cdef int nodes[16]
        cdef double distances[16]
        cdef Route route
        cdef bint is_shut_in = self.search.stays_inside and not flags_of(terrain, at) & OUTSIDE
        cdef int left = min(column_of(terrain, own), column_of(terrain, at)) - 1, top = row_of(terrain, min(own, at)) - 1
        for row in range(top, top + 3 + (row_of(terrain, own) != row_of(terrain, at))):
            for column in range(left, left + 3 + (column_of(terrain, own) != column_of(terrain, at))):
                if has_node(terrain, column, row):
                    nodes[count] = each = row << terrain.shift | column
                    distances[count] = node_of(self.search, each).distance
                    if distances[count] < node_of(self.search, at).distance:  # so it is settled too
                        count += not (is_shut_in and flags_of(terrain, each) & OUTSIDE)
        terrain.walls.gather(grown(cells_of(terrain, own, at), terrain.size.x, terrain.size.y), half)
        while count:
            best = 0
            for n in range(count):
                best = n if distances[n] < distances[best] else best
            if terrain.walls.route(
                point, spot_of(terrain, nodes[best]), half, cells_of(terrain, own, nodes[best]), &route
            ):
                return nodes[best]
            count -= 1
            nodes[best], distances[best] = nodes[count], distances[count]
        return at

    cdef int trace(self, Point point, Point size, list points) except -2:
        """Add the corners after `point`, as far as the goal or the area's edge. Gives the goal's number, or -1."""
        cdef Terrain terrain = self.terrain
        cdef Point half = self.half_of(size), able = half, last = point
        cdef int n, at = terrain.locate(point, &able)
        cdef bint is_free_to_cut = terrain.area.costs is None
        if at < 0 or aim_of(self.search, at) < 0:
            return -1
        cdef list corners = []  # each with whether it may be cut
        while True:
            if flags_of(terrain, at) & ROUGH:
                self.add_route(last, spot_of(terrain, at), half, corners)
            last = spot_of(terrain, at)
            is_end = not corners or aim_of(self.search, at) == at
            corners.append((last, is_end or (is_free_to_cut and flags_of(terrain, at) & ROUGH)))
            if aim_of(self.search, at) == at:
                break
            at = aim_of(self.search, at)
        cdef int goal = self.goal_at(at)
        if goal < 0:
            return -1
        if self.is_aside[goal]:
            self.add_route(last, self.goal(goal), half, corners)
        corners.append((self.goal(goal), False))
        for n in range(len(corners) - 1):
            if not (corners[n][1] and terrain.sees(point, corners[n + 1][0], half)):
                point = corners[n][0]
                points.append((point.x, point.y))
        return goal

    cdef int add_route(self, Point start, Point end, Point half, list corners) except -1:
        cdef Route route
        cdef int n
        self.terrain.route(start, end, half, &route)
        for n in range(route.count):
            corners.append((route.corners[n], self.terrain.area.costs is None))
        return 0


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
        cdef double wide = right - left - _rounding(left, top), high = bottom - top - _rounding(left, top)
        return Point(wide if wide > self.narrowest else self.narrowest, high if high > self.narrowest else self.narrowest)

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
            if guide.terrain.area is found and guide.terrain.across.most == most.x and guide.terrain.down.most == most.y:
                return guide
        guide = _Guide(<Terrain?> self.cache.terrain_for(found, (most.x, most.y), size.x, size.y), self.goals, self.cache)
        self.guides.append(guide)
        return guide

    def distances(self, const float[:, :] low not None, const float[:, :] high not None):
        """For each body, the cost of its path; infinity if it has none."""
        result = np.empty(_boxes(low, high))
        cdef double[::1] out = result
        cdef Py_ssize_t n
        cdef Heading heading
        cdef Point point, size
        cdef _Guide guide = None
        for n in range(low.shape[0]):
            point = Point((low[n, 0] + high[n, 0]) * <float> 0.5, (low[n, 1] + high[n, 1]) * <float> 0.5)
            size = self.size_of(low[n, 0], low[n, 1], high[n, 0], high[n, 1])
            if guide is None or not _serves(guide.terrain, point, size):
                guide = self.guide_at(point, size, None)
            out[n] = self.straight(point, &heading) if guide is None else guide.find(point, size, -1, &heading)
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
        cdef Shortcut known = _shortcut(None, 0)
        while start < count:
            stop = min(start + BATCH, count)
            # In three loops, so that most wait neither for memory nor for a mispredicted branch.
            for n in range(stop - start):
                xs[n] = (low[start + n, 0] + high[start + n, 0]) * <float> 0.5
                ys[n] = (low[start + n, 1] + high[start + n, 1]) * <float> 0.5
                targets[n] = _target(
                    &known, xs[n], ys[n], high[start + n, 0] - low[start + n, 0], high[start + n, 1] - low[start + n, 1]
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
                if self.areas and (guide is None or not _serves(guide.terrain, Point(x, y), size)):
                    guide = self.guide_at(Point(x, y), size, None)
                    known = _shortcut(guide, self.narrowest)
                if (
                    self.straight(Point(x, y), &heading) if guide is None
                    else guide.find(Point(x, y), size, max(0.0, speeds[n] * seconds), &heading)
                ) == INFINITY:
                    lost[lost_count], lost_count, out[n, 0], out[n, 1], ranks[n] = n, lost_count + 1, 0, 0, 0
                    continue
                if heading.is_fixed:
                    target = _target(&known, x, y, high[n, 0] - low[n, 0], high[n, 1] - low[n, 1])
                    if target != UNKNOWN:
                        target[0], target[1], target[2] = <float> heading.to.x, <float> heading.to.y, <float> heading.rest
                x, y = <float> heading.to.x - x, <float> heading.to.y - y
                ranks[n] = _head(x, y, <float> heading.rest, speeds[n], seconds * heading.stops, &out[n, 0])
            start = stop
        return result[:lost_count]

    def path(self, double left, double top, double right, double bottom, bint must_fit):
        """The points from the middle of a box to its goal, both included; or None.

        Unless the box `must_fit` there, a goal that is beside a wall will do.
        """
        cdef Point point = Point((left + right) / 2, (top + bottom) / 2), size = self.size_of(left, top, right, bottom)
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
        cdef Point start = Point((left + right) / 2, (top + bottom) / 2), size = self.size_of(left, top, right, bottom)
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


cdef Shortcut _shortcut(_Guide guide, double narrowest) noexcept:
    cdef Shortcut out = Shortcut(Point(0, 0), Point(0, 0), Point(0, 0), 0, 0, 0, 0, NULL, 0)
    if guide is None:
        return out
    cdef Terrain terrain = guide.terrain
    cdef Rect bounds = terrain.bounds
    cdef double most = _rounding(max(-bounds.low.x, bounds.high.x) + terrain.block.x, max(-bounds.low.y, bounds.high.y) + terrain.block.y)
    return Shortcut(
        bounds.low, terrain.per_pixel, Point(terrain.width, terrain.height),
        -1 if narrowest > terrain.across.least else <float> (terrain.across.least + 2 * most),
        -1 if narrowest > terrain.down.least else <float> (terrain.down.least + 2 * most),
        <float> (terrain.across.most + _rounding(0, 0) / 2), <float> (terrain.down.most + _rounding(0, 0) / 2),
        guide.search.pages, terrain.shift - 5,
    )


cdef inline float *_target(const Shortcut *known, double x, double y, float wide, float high) noexcept:
    """Where the fixed heading of a body's node is kept; or `UNKNOWN` if that takes a closer look."""
    x, y = (x - known.origin.x) * known.per_pixel.x, (y - known.origin.y) * known.per_pixel.y
    if not (
        0 <= x < known.counts.x and 0 <= y < known.counts.y
        and known.narrowest < wide <= known.widest and known.lowest < high <= known.highest
    ):
        return UNKNOWN
    cdef int column = <int> x, row = <int> y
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
