# From a point in one area to the place that a body heads for next.

@cython.final
cdef class _Guide:
    """For bodies of one size in one area."""

    cdef Terrain terrain
    cdef Search search
    cdef const double[:, :] goals
    cdef unsigned char[::1] is_aside  # whether a goal is best come at from its node
    cdef double rest  # from the edge of the area to the nearest goal, if all are beyond it
    cdef bint can_refine  # whether the area has finer cells for bodies this large
    cdef bint is_doubtful  # whether finer cells might show a path from anywhere that these do not
    cdef _Guide finer
    cdef object cache

    def __cinit__(self, Terrain terrain, const double[:, :] goals, cache):
        cdef int n, at
        cdef Point goal, half
        self.terrain, self.goals, self.rest, self.cache = terrain, goals, INFINITY, cache
        self.can_refine = terrain.area.finer is not None and max(terrain.across.span, terrain.down.span) <= WIDEST // 2
        self.is_doubtful = (  # a wall can part the room in a cell, and the cell's one node is on one side
            min(terrain.across.least, terrain.down.least) > 0 and max(terrain.size.x, terrain.size.y)
            > max(2 * min(terrain.half.x, terrain.half.y) + terrain.area.thinnest, 4.0)
        )
        self.is_aside, starts = np.zeros(goals.shape[0], np.uint8), np.zeros((goals.shape[0], 2))
        cdef double[:, ::1] out = starts
        for n in range(goals.shape[0]):
            goal, half = self.goal(n), terrain.half
            out[n, 0] = at = terrain.locate(goal, &half, self.can_refine)
            self.is_doubtful |= terrain.is_nook(at, goal, terrain.half)
            if at >= 0:
                self.is_aside[n] = at != node_at(terrain, goal) or flags_of(terrain, at) & ROUGH != 0
                if not holds(terrain.bounds, goal):  # in whole cells, so that a small move needs no new search
                    out[n, 1] = rint(apart(goal, spot_of(terrain, at)) / terrain.size.x) * terrain.size.x
                self.rest = min(self.rest, out[n, 1])
        for n in range(goals.shape[0]):
            out[n, 1] = max(out[n, 1] - self.rest, 0.0)
        self.search = <Search?> cache.search_from(terrain, starts)

    cdef _Guide closer_look(self, int at, Point point, Point size):
        """For a body with no path from its node: the guide for finer cells if those might show one, or else None."""
        cdef Point most = Point(self.terrain.across.most, self.terrain.down.most)
        if not (self.can_refine and (self.is_doubtful or self.terrain.is_nook(at, point, self.half_of(size)))):
            return None
        if self.finer is None:
            self.finer = _guide_for(self.terrain.area.finer, most, most, self.goals, self.cache)
        return self.finer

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
            at = terrain.locate(point, &half, self.can_refine)
        aim = -1 if at < 0 else aim_of(self.search, at)
        if aim < 0:
            return self.find_closely(at, point, size, stride, heading)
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

    cdef double find_closely(self, int at, Point point, Point size, double stride, Heading *heading) except -1:
        cdef _Guide finer = self.closer_look(at, point, size)
        cdef double found = INFINITY if finer is None else finer.find(point, size, stride, heading)
        heading.is_fixed = False
        return found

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
        cdef int left = min(column_of(terrain, own), column_of(terrain, at)) - 1
        cdef int top = row_of(terrain, min(own, at)) - 1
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
        cdef int n, at = terrain.locate(point, &able, self.can_refine)
        cdef bint is_free_to_cut = terrain.area.costs is None
        if at < 0 or aim_of(self.search, at) < 0:
            finer = self.closer_look(at, point, size)
            return -1 if finer is None else (<_Guide> finer).trace(point, size, points)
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


cdef _Guide _guide_for(Area area, Point most, Point size, const double[:, :] goals, cache):
    """For a body of that `size`, which is rounded to `most`."""
    return _Guide(<Terrain?> cache.terrain_for(area, (most.x, most.y), size.x, size.y), goals, cache)
