# How near a body can come to a point that it may have no path to.

@cython.final
cdef class _Best:
    cdef Terrain terrain
    cdef Search search  # from the start
    cdef Point half, goal, found
    cdef double reach  # the furthest that a place in a cell is from its node
    cdef double gap, length  # of what was found: to the goal, and from the start
    cdef bint stays_inside

    cdef int consider(self, int at) except -1:
        cdef int flags = flags_of(self.terrain, at)
        if not flags & OPEN or (self.stays_inside and flags & OUTSIDE):
            return 0
        cdef Walls walls = self.terrain.walls
        cdef Point spot = spot_of(self.terrain, at), end = self.goal
        cdef Rect cell = grown(cells_of(self.terrain, at, at), walls.slack, walls.slack)
        cdef Route route
        if apart(spot, self.goal) - self.reach > self.gap:
            return 0
        walls.gather(cell, self.half)
        if not (walls.nearest_free(cell, self.half, &end) and walls.route(spot, end, self.half, cell, &route)):
            end = spot
        cdef double gap = apart(end, self.goal)
        if gap < self.gap + walls.slack and self.search.settle(at):
            if gap < self.gap - walls.slack or node_of(self.search, at).distance < self.length:
                self.found, self.gap, self.length = end, gap, node_of(self.search, at).distance
        return 0


cdef bint nearest_reachable(Terrain terrain, Point start, Point half, Point goal, Point *found) except -1:
    """It tries rings of nodes round the goal; or if the body is shut in, the nodes that are shut in with it."""
    cdef Point able = half
    cdef int n, own, ring, column, row, at = terrain.locate(start, &able, False)
    if at < 0 or not fabs(goal.x) + fabs(goal.y) < 1e12:
        return False
    cdef _Best best = _Best()
    cdef Search search = Search(terrain, [(at, 0)])
    best.terrain, best.search, best.half, best.goal, best.gap = terrain, search, half, goal, INFINITY
    best.reach = hypot(terrain.size.x, terrain.size.y) + 2 * terrain.walls.slack
    best.stays_inside = search.stays_inside and terrain.area.is_inside(goal, Point(0, 0))
    if not holds(terrain.bounds, goal) and search.settle(node_at(terrain, goal)):
        found[0] = goal
        return True
    at = node_at(terrain, goal)
    for ring in range(max(terrain.width, terrain.height)):
        if (ring - 1) * min(terrain.size.x, terrain.size.y) - best.reach > best.gap:
            break
        if not (search.waiting or search.late):
            break
        for row in range(max(row_of(terrain, at) - ring, 0), min(row_of(terrain, at) + ring + 1, terrain.height)):
            column = column_of(terrain, at) - ring
            while column <= column_of(terrain, at) + ring:
                if has_node(terrain, column, row):
                    best.consider(row << terrain.shift | column)
                column += 1 if abs(row - row_of(terrain, at)) == ring else 2 * ring
    if not (search.waiting or search.late):
        for n in range(search.page_count):
            for own in range(AREA if search.pages[n] else 0):
                if search.pages[n].nodes[own].distance < INFINITY:
                    column = (n & (1 << terrain.shift - 5) - 1) * SIDE + own % SIDE
                    best.consider((n >> terrain.shift - 5) * SIDE + own // SIDE << terrain.shift | column)
    found[0] = best.found
    return best.gap < INFINITY
