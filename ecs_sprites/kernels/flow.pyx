"""Shortest ways over cells.

A node is a place where a body of `span` cells fits: a cell's centre, or its corner if the span is even. A search
spreads from the goals in order of distance, and only as far as it has been asked. Each node then aims at the
furthest node on its way with nothing in the rectangle between them, so open ground is crossed in straight lines.
"""

cimport cython
from libc.math cimport INFINITY, NAN, fabs, sqrt, sqrtf
from libc.stdint cimport int64_t

from ecs_sprites.kernels.tables cimport address, prefetch

import numpy as np

cdef enum:
    OPEN = 1
    OUTSIDE = 2  # in the margin round the cells
    BY_WALL = 4

cdef enum:
    OWN, BEYOND, MOVED  # a point is in its node, is past the margin, or is too near a wall to have one

cdef enum:
    BUCKETS = 256

cdef double FAR = 1e12

cdef struct Node:
    double distance
    int before, after  # in its bucket; `after` is -1 in none
    int parent  # for a goal's node, -1 less the goal's number
    int aim  # -1 until it is asked for

cdef struct Way:
    double x, y  # where to head
    bint is_last
    bint is_fixed  # the same from anywhere in its node, whatever the goals' exact places


cdef void _sum_up(const unsigned char[:, ::1] marks, int[:, ::1] sums) noexcept:
    cdef int x, y, total
    for y in range(marks.shape[0]):
        total = 0
        for x in range(marks.shape[1]):
            total += marks[y, x] != 0
            sums[y + 1, x + 1] = sums[y, x + 1] + total


cdef inline bint _is_clear(const int *sums, int width, int x, int y, int far_x, int far_y) noexcept:
    """Whether the rectangle with these corners, both included, has no marks."""
    cdef int left = min(x, far_x), right = max(x, far_x) + 1
    cdef const int *top = sums + min(y, far_y) * (width + 1)
    cdef const int *bottom = sums + (max(y, far_y) + 1) * (width + 1)
    return bottom[right] - bottom[left] == top[right] - top[left]


@cython.final
cdef class Terrain:
    """`solid` and `costs` (or None) are by [row, column], with `margin` free cells all round, from `origin`.

    `is_rough` says that a solid cell may be solid only in part.
    """

    cdef int width, height, reach
    cdef double origin[2]
    cdef double size[2]
    cdef double shift[2]
    cdef double per_pixel[2]
    cdef double cheapest, dearest
    cdef bint is_rough
    cdef object held
    cdef unsigned char *flags
    cdef const float *costs
    cdef const int *solids  # sums of the solid cells
    cdef const int *breaks  # sums of the nodes that are shut or at which the cost changes

    def __cinit__(self, solid, costs, origin, size, span, int margin, bint is_rough):
        cdef int x, y, at, width = solid.shape[1], height = solid.shape[0], wide = span[0], high = span[1]
        if not (1 <= min(wide, high) and max(wide, high) // 2 + 2 <= margin < min(width, height) / 2.0):
            raise ValueError("the margin does not fit")
        if solid.size >= 2**30 or (costs is not None and costs.shape != solid.shape):
            raise ValueError("the shapes are wrong")
        self.width, self.height, self.reach, self.is_rough = width, height, max(wide, high), is_rough
        for x in range(2):
            self.origin[x], self.size[x], self.shift[x] = origin[x], size[x], 0 if span[x] % 2 else 0.5
            self.per_pixel[x] = 1 / self.size[x]
        self.cheapest, self.dearest = (1, 1) if costs is None else (costs.min(), costs.max())
        if not (0 < self.cheapest <= self.dearest < FAR and 0 < min(size) <= max(size) < FAR):
            raise ValueError("a cost or a size is out of range")
        costs = None if costs is None else np.ascontiguousarray(costs, np.float32)
        sums, marks = np.zeros((2, height + 1, width + 1), np.int32), np.zeros((2, height, width), np.uint8)
        self.held, self.costs = (sums, marks, costs), NULL if costs is None else <float *> address(costs, 0)
        self.solids, self.breaks = <const int *> address(sums[0], 0), <const int *> address(sums[1], 0)
        self.flags = <unsigned char *> address(marks[0], 0)
        cdef unsigned char *flags = self.flags
        cdef unsigned char *breaks = flags + width * height
        cdef int last_x = width - margin - wide % 2, last_y = height - margin - high % 2
        _sum_up(solid, sums[0])
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                at = y * width + x
                breaks[at] = not _is_clear(
                    self.solids,
                    width,
                    max(x - wide // 2, 0),
                    max(y - high // 2, 0),
                    min(x + (wide - 1) // 2, width - 1),
                    min(y + (high - 1) // 2, height - 1),
                )
                flags[at] = (OPEN if not breaks[at] else 0) | (
                    0 if margin <= x <= last_x and margin <= y <= last_y else OUTSIDE
                )
        for at in range(width + 1, width * (height - 1) - 1):
            x = breaks[at - 1] | breaks[at + 1] | breaks[at - width] | breaks[at + width]
            y = breaks[at - width - 1] | breaks[at - width + 1] | breaks[at + width - 1] | breaks[at + width + 1]
            flags[at] |= BY_WALL * (x | y)
        for at in range(width, width * height if self.costs else 0):
            breaks[at] |= self.costs[at] != self.costs[at - 1] or self.costs[at] != self.costs[at - width]
        _sum_up(marks[1], sums[1])

    cdef inline int clamped(self, int axis, double index) noexcept:
        index = index if index > 1 else 1
        return <int> min(index, (self.height if axis else self.width) - 2.0)

    cdef inline int cell(self, int axis, double at) noexcept:
        return self.clamped(axis, (at - self.origin[axis]) / self.size[axis])

    cdef inline int index(self, int axis, double at) noexcept:
        """The column or row of the nearest node."""
        return self.clamped(axis, (at - self.origin[axis]) * self.per_pixel[axis] + self.shift[axis])

    cdef inline double centre(self, int axis, int index) noexcept:
        return self.origin[axis] + (index + 0.5 - self.shift[axis]) * self.size[axis]

    cdef inline bint sees(self, double x, double y, double far_x, double far_y) noexcept:
        """Whether no solid cell is in the rectangle between two points."""
        cdef int left = self.cell(0, x), top = self.cell(1, y)
        return _is_clear(self.solids, self.width, left, top, self.cell(0, far_x), self.cell(1, far_y))

    cdef inline int locate(self, double x, double y, int *how) noexcept:
        """The node of a point, or -1."""
        if not (fabs(x) < FAR and fabs(y) < FAR):
            return -1
        cdef int column = self.index(0, x), row = self.index(1, y)
        cdef int node = row * self.width + column
        how[0] = OWN
        if not self.flags[node] & OPEN:
            how[0] = MOVED
            return self.nearest_open(x, y, column, row)
        if self.flags[node] & OUTSIDE:
            if fabs(x - self.centre(0, column)) > self.size[0] or fabs(y - self.centre(1, row)) > self.size[1]:
                how[0] = BEYOND
        return node

    cdef int nearest_open(self, double x, double y, int column, int row) noexcept:
        cdef bint is_free = self.sees(x, y, x, y)
        cdef int across, down, found = -1
        cdef double far_x, far_y, square, least = INFINITY
        if not (is_free or self.is_rough):
            return -1
        for down in range(max(row - self.reach, 1), min(row + self.reach + 1, self.height - 1)):
            for across in range(max(column - self.reach, 1), min(column + self.reach + 1, self.width - 1)):
                far_x, far_y = self.centre(0, across), self.centre(1, down)
                square = (far_x - x) * (far_x - x) + (far_y - y) * (far_y - y)
                if self.flags[down * self.width + across] & OPEN and square < least:
                    if not is_free or self.sees(x, y, far_x, far_y):
                        found, least = down * self.width + across, square
        return found

    def nodes(self, const double[:, :] points not None):
        """The node of each point, or -1."""
        result = np.empty(points.shape[0], np.int32)
        cdef int[::1] out = result
        cdef int n, how
        for n in range(_pairs(points.shape[0], points.shape[1])):
            out[n] = self.locate(points[n, 0], points[n, 1], &how)
        return result


cdef Py_ssize_t _pairs(Py_ssize_t rows, Py_ssize_t columns) except -1:
    if columns != 2:
        raise ValueError("expected pairs")
    return rows


@cython.final
cdef class Search:
    """The distances to the nearest of some nodes. Its results do not depend on what was asked before."""

    cdef readonly Terrain terrain
    cdef object held
    cdef Node *nodes  # followed by the heads of a ring of buckets, which sort them by distance
    cdef float *targets  # for each node, where one heads if that is fixed and known; or NaN
    cdef int count, waiting
    cdef int64_t done  # the buckets before this are empty for good
    cdef double per_bucket
    cdef bint stays_inside

    def __cinit__(self, Terrain terrain not None, const int[::1] goals not None):
        cdef int n, node
        self.terrain, self.count, self.stays_inside = terrain, terrain.width * terrain.height, True
        self.held = (
            np.empty((<Py_ssize_t> self.count + BUCKETS) * sizeof(Node), np.uint8),
            np.full((self.count, 2), NAN, np.float32),
        )
        self.nodes, self.targets = <Node *> address(self.held[0], 0), <float *> address(self.held[1], 0)
        self.per_bucket = 1 / max(
            min(terrain.size[0], terrain.size[1]) * terrain.cheapest,
            (terrain.size[0] + terrain.size[1]) * terrain.dearest / (BUCKETS - 2),
        )
        for n in range(self.count):
            self.nodes[n] = Node(INFINITY, -1, -1, -1, -1)
        for n in range(self.count, self.count + BUCKETS):
            self.nodes[n] = Node(INFINITY, n, n, -1, -1)
        for n in range(goals.shape[0]):
            node = goals[n]
            if 0 <= node < self.count and terrain.flags[node] & OPEN and self.nodes[node].distance:
                self.reach(node, -1 - n, 0)
                self.nodes[node].aim = node
                self.stays_inside &= not terrain.flags[node] & OUTSIDE

    cdef inline void unlink(self, Node *node) noexcept:
        self.nodes[node.before].after, self.nodes[node.after].before = node.after, node.before
        node.after = -1
        self.waiting -= 1

    cdef inline void reach(self, int at, int parent, double distance) noexcept:
        cdef Node *node = self.nodes + at
        cdef int head = self.count + <int> (<int64_t> (distance * self.per_bucket) & (BUCKETS - 1))
        if node.after >= 0:
            self.unlink(node)
        node.distance, node.parent, node.before, node.after = distance, parent, self.nodes[head].before, head
        self.nodes[node.before].after = self.nodes[head].before = at
        self.waiting += 1

    cdef inline void offer(self, int at, int step, double length, int need) noexcept:
        cdef const float *costs = self.terrain.costs
        if costs:
            length *= (<double> costs[at] + costs[at + step]) / 2
        length += self.nodes[at].distance
        if length < self.nodes[at + step].distance and self.terrain.flags[at + step] & need == need:
            self.reach(at + step, at, length)

    cdef void empty_bucket(self) noexcept:
        cdef const unsigned char *flags = self.terrain.flags
        cdef Node *head = self.nodes + self.count + (self.done & (BUCKETS - 1))
        cdef double across = self.terrain.size[0], down = self.terrain.size[1]
        cdef double slant = sqrt(across * across + down * down)
        cdef int at, x, y, need, width = self.terrain.width
        while head.after < self.count:
            at = head.after
            self.unlink(self.nodes + at)
            # The margin lets in those who start there. It is no way round for those who are inside.
            need = OPEN | (flags[at] & OUTSIDE if self.stays_inside else 0)
            for x in range(-1, 2, 2):
                self.offer(at, x, across, need)
                self.offer(at, x * width, down, need)
            for x in range(-1, 2, 2):
                for y in range(-1, 2, 2):
                    if flags[at + x] & flags[at + y * width] & OPEN:
                        self.offer(at, x + y * width, slant, need)
        self.done += 1

    cdef inline int aim_of(self, int at) noexcept:
        """The node that one heads for, or -1 with no way."""
        return self.nodes[at].aim if self.nodes[at].aim >= 0 else self.find_aim(at)

    cdef int find_aim(self, int start) noexcept:
        cdef Node *nodes = self.nodes
        cdef int aim, at = start, child = -1, width = self.terrain.width
        while self.waiting and not nodes[start].distance * self.per_bucket < self.done:
            self.empty_bucket()
        if nodes[start].distance == INFINITY:
            return -1
        while nodes[at].aim < 0:  # settled nodes are in no bucket, so `before` is free to hold the way back
            nodes[at].before, child, at = child, at, nodes[at].parent
        while child >= 0:
            aim = nodes[at].aim
            if not _is_clear(self.terrain.breaks, width, child % width, child // width, aim % width, aim // width):
                aim = at
            elif self.terrain.costs and self.terrain.costs[at] != self.terrain.costs[child]:
                aim = at
            nodes[child].aim, at, child = aim, child, nodes[child].before
        return nodes[start].aim


@cython.final
cdef class Ways:
    """From any point to `goals`, by a search from their nodes; with None for that, in straight lines."""

    cdef Search search
    cdef Terrain terrain
    cdef const double[:, :] goals
    cdef unsigned char[::1] is_moved

    def __cinit__(self, Search search, const double[:, :] goals not None):
        cdef int n, how = OWN
        self.search, self.goals = search, goals
        self.is_moved = np.zeros(_pairs(goals.shape[0], goals.shape[1]), np.uint8)
        if search is not None:
            self.terrain = search.terrain
            for n in range(goals.shape[0]):
                self.terrain.locate(goals[n, 0], goals[n, 1], &how)
                self.is_moved[n] = how == MOVED

    cdef inline int goal_at(self, int node) noexcept:
        """The number of the goal at a node that has a way, or -1."""
        cdef int goal = -1 - self.search.nodes[node].parent
        return goal if 0 <= goal < self.goals.shape[0] else -1

    cdef inline void to_goal(self, int goal, Way *way) noexcept:
        way.x, way.y, way.is_last, way.is_fixed = self.goals[goal, 0], self.goals[goal, 1], True, False

    cdef inline void to_node(self, int node, Way *way) noexcept:
        way.x, way.y = self.terrain.centre(0, node % self.terrain.width), self.terrain.centre(1, node // self.terrain.width)
        way.is_last = way.is_fixed = False

    cdef inline void to_next(self, int at, double x, double y, double stride, Way *way) noexcept:
        """Beside walls it goes from node to node, and lines up early for a corner that could catch its box."""
        cdef int parent = self.search.nodes[at].parent, width = self.terrain.width, side
        cdef bint is_down = parent - at == width or at - parent == width
        self.to_node(parent, way)
        side = 1 if is_down else width
        cdef const unsigned char *flags = self.terrain.flags
        cdef int corners = flags[at + side] & ~flags[parent + side] | flags[at - side] & ~flags[parent - side]
        way.is_fixed = not (corners & OPEN and (is_down or parent - at == 1 or at - parent == 1))
        if way.is_fixed:
            return
        cdef double offset = x - way.x if is_down else y - way.y
        side = side if offset > 0 else -side
        if flags[at + side] & ~flags[parent + side] & OPEN:
            stride = max(2 * fabs(offset), stride if stride > 0 else self.terrain.size[is_down] / 4)
            if is_down:
                way.y = min(max(way.y, y - stride), y + stride)
            else:
                way.x = min(max(way.x, x - stride), x + stride)

    cdef double straight(self, double x, double y, Way *way) noexcept:
        cdef double length, least = INFINITY
        cdef int n
        for n in range(self.goals.shape[0]):
            length = _length(self.goals[n, 0] - x, self.goals[n, 1] - y)
            if length < min(least, FAR):
                least = length
                self.to_goal(n, way)
        return least

    cdef inline double find(self, double x, double y, bint steers, double stride, Way *way) noexcept:
        """The distance, or infinity with no way. With `steers`, only that is told: it gives 0.

        `stride` is the length of the step that will be taken, or 0 if that is not known.
        """
        if self.search is None:
            return self.straight(x, y, way)
        cdef int how, goal, at = self.terrain.locate(x, y, &how)
        cdef int aim = -1 if at < 0 else self.search.aim_of(at)
        if aim < 0:
            return INFINITY
        cdef const Node *nodes = self.search.nodes
        if how == MOVED:
            goal = self.goal_at(nodes[aim].aim)
            if goal >= 0 and self.is_moved[goal] and nodes[at].distance <= self.near():
                if self.terrain.sees(x, y, self.goals[goal, 0], self.goals[goal, 1]):
                    self.to_goal(goal, way)
                    return _length(way.x - x, way.y - y)
            aim = at
            self.to_node(at, way)
        elif steers and how == OWN and aim != at and self.terrain.flags[at] & BY_WALL:
            self.to_next(at, x, y, stride, way)
        else:
            goal = self.goal_at(aim)
            if goal >= 0 and (aim == at or not self.is_moved[goal]):
                self.to_goal(goal, way)
            else:
                self.to_node(aim, way)
                way.is_fixed = goal < 0
        if steers:
            if way.is_fixed and not self.terrain.flags[at] & OUTSIDE:
                self.search.targets[2 * at], self.search.targets[2 * at + 1] = <float> way.x, <float> way.y
            return 0
        cdef const float *costs = self.terrain.costs
        return nodes[aim].distance + _length(way.x - x, way.y - y) * ((<double> costs[at] + costs[aim]) / 2 if costs else 1)

    cdef double near(self) noexcept:
        """How far apart the nodes of two neighbouring points can be, when both were moved."""
        return self.terrain.reach * (self.terrain.size[0] + self.terrain.size[1]) * self.terrain.dearest

    def distances(self, const float[:, :] points not None):
        """For each point, the cost of its way; infinity if it has none."""
        result = np.empty(_pairs(points.shape[0], points.shape[1]))
        cdef double[::1] out = result
        cdef Py_ssize_t n
        cdef Way way
        for n in range(points.shape[0]):
            out[n] = self.find(points[n, 0], points[n, 1], False, 0, &way)
        return result

    def steer(self, const float[:, :] points not None, const float[:] speeds not None, double seconds, float[:, ::1] out not None):
        """Write for each point a velocity along its way, which does not pass the goal in `seconds`."""
        cdef Py_ssize_t n, count = _pairs(points.shape[0], points.shape[1])
        if speeds.shape[0] != count or _pairs(out.shape[0], out.shape[1]) != count:
            raise ValueError("the shapes disagree")
        cdef float x, y, length, scale
        cdef float unknown = NAN
        cdef float *target = &unknown
        cdef float *targets = NULL if self.search is None else self.search.targets
        cdef Terrain terrain = self.terrain
        cdef Way way
        for n in range(count):
            if targets and n + 16 < count:
                x, y = points[n + 16, 0], points[n + 16, 1]
                prefetch(targets + 2 * <Py_ssize_t> (terrain.index(1, y) * terrain.width + terrain.index(0, x)))
            x, y = points[n, 0], points[n, 1]
            if targets:
                target = targets + 2 * <Py_ssize_t> (terrain.index(1, y) * terrain.width + terrain.index(0, x))
            if target[0] == target[0]:
                x, y, way.is_last = target[0] - x, target[1] - y, False
            elif self.find(x, y, True, speeds[n] * seconds, &way) < INFINITY:
                x, y = <float> way.x - x, <float> way.y - y
            else:
                x = y = 0
            length, scale = sqrtf(x * x + y * y), 0
            if length > <float> 1e-3:
                scale = speeds[n] / length
                if way.is_last and speeds[n] * seconds > length:
                    scale = <float> (1 / seconds)
            out[n, 0], out[n, 1] = x * scale, y * scale

    def path(self, double x, double y):
        """The points from one to its goal, both included; or None."""
        cdef Way way
        cdef int how, at, goal
        if self.find(x, y, False, 0, &way) == INFINITY:
            return None
        points = [(x, y)]
        if not way.is_last:
            at = self.terrain.locate(x, y, &how)
            at = at if how == MOVED else self.search.nodes[at].aim
            while True:
                goal = self.goal_at(at)
                if goal < 0 or self.is_moved[goal] or len(points) == 1:
                    self.to_node(at, &way)
                    points.append((way.x, way.y))
                if self.search.nodes[at].aim == at:
                    break
                at = self.search.nodes[at].aim
            if goal < 0:
                return None
            self.to_goal(goal, &way)
        return np.array([*points, (way.x, way.y)])


cdef inline double _length(double x, double y) noexcept:
    return sqrt(x * x + y * y)
