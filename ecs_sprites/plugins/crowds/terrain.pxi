# Where a body of one size can stand and step, as a lattice of nodes that is worked out a chunk at a time.
#
# Among whole cells, a node is where a block of cells that holds the body fits: a cell's middle, or its corner if the
# block is an even number wide. Near any other solid a node is rough. It then moves to the nearest place in its cell
# where the body fits, and is linked to the neighbours that the body really can reach.

cdef enum:
    SIDE = 32  # of a chunk, in nodes
    AREA = SIDE * SIDE
    WIDEST = 32  # a larger body counts as one of this many cells
    NOOK = 6  # nodes

cdef enum:
    OPEN = 1
    OUTSIDE = 2  # of the grids
    BY_WALL = 4  # a neighbour is shut
    ROUGH = 8  # near a solid that is not a whole cell
    UNPLACED = 16  # so `OPEN` is not certain yet
    UNLINKED = 32

cdef struct Chunk:
    unsigned char flags[AREA]
    unsigned short links[AREA]  # bits of `link`
    unsigned int breaks[2][SIDE]  # of each row and each column: the nodes that no straight line may cross
    float *costs  # or NULL
    Point *spots  # where each rough node is

cdef struct Extent:
    # Along one axis, what bodies of nearly one size have in common.
    double least, most
    int span  # in cells


# A node's number is its row, shifted, and then its column.

cdef inline int column_of(Terrain terrain, int at) noexcept:
    return at & (1 << terrain.shift) - 1


cdef inline int row_of(Terrain terrain, int at) noexcept:
    return at >> terrain.shift


cdef inline int chunk_number(Terrain terrain, int at) noexcept:
    return row_of(terrain, at) >> 5 << terrain.shift - 5 | column_of(terrain, at) >> 5


cdef inline int in_chunk(Terrain terrain, int at) noexcept:
    return (row_of(terrain, at) & 31) << 5 | at & 31


cdef inline int link(int across, int down) noexcept:
    return 1 << 3 * down + across + 4


cdef inline int beside(Terrain terrain, int at, int across, int down) noexcept:
    return at + across + down * (1 << terrain.shift)


cdef inline bint has_node(Terrain terrain, int column, int row) noexcept:
    return 0 <= column < terrain.width and 0 <= row < terrain.height


cdef inline Chunk *chunk_of(Terrain terrain, int at) except NULL:
    cdef Chunk *chunk = terrain.chunks[chunk_number(terrain, at)]
    return chunk if chunk else terrain.make(chunk_number(terrain, at))


cdef inline int flags_of(Terrain terrain, int at) except -1:
    cdef int flags = chunk_of(terrain, at).flags[in_chunk(terrain, at)]
    return terrain.place(at) if flags & UNPLACED else flags


cdef inline int links_of(Terrain terrain, int at) except -1:
    cdef Chunk *chunk = chunk_of(terrain, at)
    cdef int own = in_chunk(terrain, at)
    return terrain.join(at) if chunk.flags[own] & UNLINKED else chunk.links[own]


cdef inline double cost_of(Terrain terrain, int at) except -1:
    cdef Chunk *chunk = chunk_of(terrain, at)
    return chunk.costs[in_chunk(terrain, at)] if chunk.costs else 1


cdef inline Point middle_of(Terrain terrain, int column, int row) noexcept:
    return Point(
        terrain.bounds.low.x + (column + 0.5) * terrain.size.x, terrain.bounds.low.y + (row + 0.5) * terrain.size.y
    )


cdef inline Point spot_of(Terrain terrain, int at) noexcept:
    """Where an open node is, once `flags_of` has told that it is open."""
    cdef Chunk *chunk = terrain.chunks[chunk_number(terrain, at)]
    if chunk.flags[in_chunk(terrain, at)] & ROUGH:
        return chunk.spots[in_chunk(terrain, at)]
    return middle_of(terrain, column_of(terrain, at), row_of(terrain, at))


cdef inline int node_at(Terrain terrain, Point point) noexcept:
    """The node whose cell has the point, or else the nearest."""
    cdef double x = (point.x - terrain.bounds.low.x) * terrain.per_pixel.x
    cdef double y = (point.y - terrain.bounds.low.y) * terrain.per_pixel.y
    x, y = x if x > 0 else 0, y if y > 0 else 0
    return <int> min(y, terrain.height - 1.0) << terrain.shift | <int> min(x, terrain.width - 1.0)


cdef inline Rect cells_of(Terrain terrain, int one, int other) noexcept:
    """The rectangle round the cells of two nodes."""
    cdef Point a = middle_of(terrain, column_of(terrain, one), row_of(terrain, one))
    cdef Point b = middle_of(terrain, column_of(terrain, other), row_of(terrain, other))
    return grown(spanning(a, b), terrain.size.x / 2, terrain.size.y / 2)




cdef Rect _rect(edges):
    return Rect(Point(edges[0], edges[1]), Point(edges[2], edges[3]))


@cython.final
cdef class Area:
    """`walls` within `bounds`, on cells of `size` with a corner at `origin`, and `margin` more cells all round.

    Paths stay `inside` a rectangle and the clockwise corners (n, 4, 2) of `maps`, if both their ends are there.
    Unless it `is_rough`, every wall is made of whole cells.
    `costs` is None, or has `values` by [row, column] with their own `origin` and `size`.
    """

    cdef Walls walls
    cdef Point origin, size
    cdef Rect bounds, inside
    cdef const double[:, :, :] maps
    cdef int margin
    cdef bint is_rough
    cdef const float[:, ::1] costs
    cdef Point cost_origin, cost_size
    cdef double cheapest, dearest
    cdef public Area finer  # None, or the same with cells half as wide
    cdef public double thinnest  # no wall is thinner

    def __cinit__(self, Walls walls not None, origin, size, bounds, inside, maps, int margin, bint is_rough, costs):
        self.walls, self.margin, self.is_rough, self.costs = walls, margin, is_rough, None
        self.origin, self.size = Point(origin[0], origin[1]), Point(size[0], size[1])
        self.bounds, self.inside, self.cheapest, self.dearest = _rect(bounds), _rect(inside), 1, 1
        self.maps = maps
        if maps.shape[1:] != (4, 2):
            raise ValueError("expected four corners")
        if costs is not None:
            self.costs, self.cheapest, self.dearest = costs.values, costs.cheapest, costs.dearest
            self.cost_origin = Point(costs.origin[0], costs.origin[1])
            self.cost_size = Point(costs.size[0], costs.size[1])
        if not (0 < self.cheapest <= 1 <= self.dearest < FAR and 0 < min(size) <= max(size) < FAR and margin >= 0):
            raise ValueError("a cost or a size is out of range")

    cdef bint is_inside(self, Point point, Point half) noexcept:
        """Whether a box is within the rectangle, or its middle is on a map."""
        cdef int n, side, after
        if holds(grown(self.inside, 1e-6 * self.size.x - half.x, 1e-6 * self.size.y - half.y), point):
            return True
        for n in range(self.maps.shape[0]):
            for side in range(4):
                after = side + 1 & 3
                if (self.maps[n, after, 0] - self.maps[n, side, 0]) * (point.y - self.maps[n, side, 1]) <= (
                    self.maps[n, after, 1] - self.maps[n, side, 1]
                ) * (point.x - self.maps[n, side, 0]):
                    break
            else:
                return True
        return False

    cdef Extent extent(self, int axis, double length) noexcept:
        """Among whole cells only the number of cells matters. Elsewhere it is the pixels, to five binary digits."""
        cdef double cell = self.size.y if axis else self.size.x, unit = cell
        length = min(length, WIDEST * cell) if length > 1e-9 else 1e-9
        cdef int span = <int> max(ceil(length / cell), 1.0)
        if self.is_rough:
            unit = 1 if cell >= 8 else cell / 16
            while length > 32 * unit:
                unit *= 2
        cdef double most = ceil(length / unit) * unit, least = max(most - unit, (span - 1) * cell)
        return Extent(least if least else -1, min(most, span * cell), span)

    cdef Rect reach(self, int wide, int high) noexcept:
        """The cells of all nodes, for a body that spans so many."""
        cdef Point origin = self.origin, size = self.size
        cdef double across = self.margin + 4 + (wide - 1) / 2.0, down = self.margin + 4 + (high - 1) / 2.0
        return Rect(
            Point(
                origin.x + (floor((self.bounds.low.x - origin.x) / size.x) - across) * size.x,
                origin.y + (floor((self.bounds.low.y - origin.y) / size.y) - down) * size.y,
            ),
            Point(
                origin.x + (ceil((self.bounds.high.x - origin.x) / size.x) + across) * size.x,
                origin.y + (ceil((self.bounds.high.y - origin.y) / size.y) + down) * size.y,
            ),
        )


cdef inline bint _is_whole(double cells) noexcept:
    return fabs(cells - rint(cells)) < 1e-6


cdef inline int _within(double index) noexcept:
    return <int> min(index, SIDE + 2.0) if index > 0 else 0


cdef inline int _round(const uint64_t *rows, int x, int y) noexcept:
    """The bits of the nine nodes round one, in the order of `link`."""
    return <int> (rows[y] >> x & 7 | (rows[y + 1] >> x & 7) << 3 | (rows[y + 2] >> x & 7) << 6)


cdef inline float _cost(Area area, Point point) noexcept:
    cdef double x = (point.x - area.cost_origin.x) / area.cost_size.x + 1e-6
    cdef double y = (point.y - area.cost_origin.y) / area.cost_size.y + 1e-6
    if not (0 <= x < area.costs.shape[1] and 0 <= y < area.costs.shape[0]):
        return 1
    cdef float cost = area.costs[<Py_ssize_t> y, <Py_ssize_t> x]
    return cost if area.cheapest <= cost <= area.dearest else 1  # an infinite one is among the walls


@cython.final
cdef class Terrain:
    """The nodes of an area for a body of `wide` by `high` pixels."""

    cdef Area area
    cdef Walls walls
    cdef Rect bounds
    cdef Point size, per_pixel, half, block
    cdef Extent across, down
    cdef int width, height, shift, chunk_count
    cdef Chunk **chunks
    cdef readonly Py_ssize_t nodes  # that it has worked out

    def __cinit__(self, Area area not None, double wide, double high):
        self.area, self.walls, self.size = area, area.walls, area.size
        self.across, self.down = area.extent(0, wide), area.extent(1, high)
        self.half = Point(self.across.most / 2, self.down.most / 2)
        self.half = Point(max(self.half.x, 4 * self.walls.slack), max(self.half.y, 4 * self.walls.slack))
        self.block = Point(self.across.span * self.size.x / 2, self.down.span * self.size.y / 2)
        self.bounds = area.reach(self.across.span, self.down.span)
        self.per_pixel = Point(1 / self.size.x, 1 / self.size.y)
        wide = rint((self.bounds.high.x - self.bounds.low.x) / self.size.x)
        high = rint((self.bounds.high.y - self.bounds.low.y) / self.size.y)
        if not (wide >= 1 and high >= 1 and (wide + SIDE) * (high + SIDE) < 2.0**30):
            raise ValueError("too many cells")
        self.width, self.height, self.shift = <int> wide, <int> high, 5
        while 1 << self.shift < self.width:
            self.shift += 1
        self.chunks = <Chunk **> PyMem_Calloc((self.height + 31) // 32 << self.shift - 5, sizeof(Chunk *))
        if not self.chunks:
            raise MemoryError
        self.chunk_count = (self.height + 31) // 32 << self.shift - 5

    def __dealloc__(self):
        cdef int n
        for n in range(self.chunk_count):
            if self.chunks[n]:
                PyMem_Free(self.chunks[n])
        PyMem_Free(self.chunks)

    cdef Chunk *make(self, int number) except NULL:
        cdef int left = (number & (1 << self.shift - 5) - 1) * SIDE, top = (number >> self.shift - 5) * SIDE
        cdef Area area = self.area
        cdef Point corner = middle_of(self, left - 1, top - 1), size = self.size, point
        # Bits for its nodes and those all round it.
        cdef uint64_t shut[SIDE + 2]
        cdef uint64_t rough[SIDE + 2]
        cdef uint64_t usable[SIDE + 2]
        cdef uint64_t is_rough = 0
        cdef int x, y, links, flags
        for y in range(SIDE + 2):
            shut[y] = rough[y] = 0
        self.walls.gather(
            grown(spanning(corner, middle_of(self, left + SIDE, top + SIDE)), 2 * size.x, 2 * size.y), self.block
        )
        for x in range(self.walls.count):
            _mark(self, self.walls.near + x, corner, shut, rough)
        for y in range(SIDE + 2):
            usable[y] = ~shut[y] & (<uint64_t> 2 << min(self.width - left, SIDE + 1)) - 1 - (left == 0)
            usable[y] *= 0 <= top + y - 1 < self.height
            is_rough |= rough[y]
        cdef size_t spots = AREA * sizeof(Point) if is_rough else 0
        cdef size_t costs = 0 if area.costs is None else AREA * sizeof(float)
        cdef Chunk *chunk = <Chunk *> PyMem_Calloc(sizeof(Chunk) + spots + costs, 1)
        if not chunk:
            raise MemoryError
        chunk.spots = <Point *> (chunk + 1)
        chunk.costs = <float *> (<char *> (chunk + 1) + spots) if costs else NULL
        cdef bint is_break
        cdef float cost
        for y in range(SIDE):
            for x in range(SIDE):
                point, links = middle_of(self, left + x, top + y), _round(usable, x, y)
                flags = OUTSIDE * (not area.is_inside(point, self.block)) | BY_WALL * (_round(shut, x, y) != 0)
                if links & link(0, 0):
                    flags |= OPEN | (ROUGH | UNPLACED | UNLINKED) * <int> (rough[y + 1] >> x + 1 & 1)
                    # No step cuts a corner.
                    links &= (0o777 if links & link(-1, 0) else 0o666) & (0o777 if links & link(1, 0) else 0o333)
                    links &= (0o777 if links & link(0, -1) else 0o770) & (0o777 if links & link(0, 1) else 0o077)
                    chunk.links[y * SIDE + x] = links & ~link(0, 0)
                chunk.flags[y * SIDE + x], is_break = flags, (shut[y + 1] | rough[y + 1]) >> x + 1 & 1
                if costs:
                    chunk.costs[y * SIDE + x] = cost = _cost(area, point)
                    is_break |= cost != _cost(area, Point(point.x - size.x, point.y))
                    is_break |= cost != _cost(area, Point(point.x, point.y - size.y))
                chunk.breaks[0][y] |= <unsigned int> is_break << x
                chunk.breaks[1][x] |= <unsigned int> is_break << y
        self.chunks[number], self.nodes = chunk, self.nodes + AREA
        return chunk

    cdef int place(self, int at) except -1:
        """Find a rough node's spot, or shut it. Gives its flags."""
        cdef Chunk *chunk = chunk_of(self, at)
        cdef int own = in_chunk(self, at)
        self.walls.gather(cells_of(self, at, at), self.half)
        chunk.spots[own] = middle_of(self, column_of(self, at), row_of(self, at))
        chunk.flags[own] &= ~UNPLACED
        if not self.walls.nearest_free(cells_of(self, at, at), self.half, chunk.spots + own):
            chunk.flags[own] &= ~(OPEN | UNLINKED)
            chunk.links[own] = 0
        chunk.flags[own] &= ~OUTSIDE
        chunk.flags[own] |= OUTSIDE * (not self.area.is_inside(chunk.spots[own], self.half))
        return chunk.flags[own]

    cdef int join(self, int at) except -1:
        """Find a rough node's links."""
        if not flags_of(self, at) & OPEN:
            return 0
        cdef Chunk *chunk = chunk_of(self, at)
        cdef int way, other, flags, own = in_chunk(self, at), links = chunk.links[own], doubtful = 0
        cdef Route route
        for way in range(9):
            if way != 4 and has_node(self, column_of(self, at) + way % 3 - 1, row_of(self, at) + way // 3 - 1):
                flags = flags_of(self, beside(self, at, way % 3 - 1, way // 3 - 1))
                if flags & ROUGH:
                    links, doubtful = links & ~(1 << way), doubtful | (flags & OPEN) << way
        self.walls.gather(grown(cells_of(self, at, at), self.size.x, self.size.y), self.half)
        for way in range(9):
            if doubtful >> way & 1:
                other = beside(self, at, way % 3 - 1, way // 3 - 1)
                if way & 1:
                    links |= self.walls.route(
                        spot_of(self, min(at, other)), spot_of(self, max(at, other)), self.half,
                        cells_of(self, at, other), &route,
                    ) << way
                else:
                    links |= (self.walls.free_share(spot_of(self, at), spot_of(self, other), self.half) == 1) << way
        chunk.links[own] = links
        chunk.flags[own] &= ~UNLINKED
        return links

    cdef bint is_nook(self, int at, Point point, Point half) except -1:
        """Whether a body at a free point has no node, for an `at` of -1, or can get to hardly any others."""
        cdef int nodes[NOOK]
        cdef int turn = 0, count = 1, way, n
        if not (self.area.is_rough and fabs(point.x) + fabs(point.y) < FAR):
            return False
        if at < 0:
            self.walls.gather(Rect(point, point), half)
            return self.walls.is_free(point, half)
        nodes[0] = at
        while turn < count:
            for way in range(9):
                if links_of(self, nodes[turn]) >> way & 1:
                    at = beside(self, nodes[turn], way % 3 - 1, way // 3 - 1)
                    for n in range(count):
                        if nodes[n] == at:
                            break
                    else:
                        if count == NOOK:
                            return False
                        nodes[count], count = at, count + 1
            turn += 1
        return True

    cdef bint is_plain(self, int start, int axis, int length) except -1:
        """Whether a node and `length` more, along a row or else a column and either way, have no breaks."""
        cdef int first, count, line, step = 1 << self.shift if axis else 1
        if length < 0:
            start, length = start + length * step, -length
        line, length = (start if axis else row_of(self, start)) & 31, length + 1
        while length:
            first = (row_of(self, start) if axis else start) & 31
            count = min(SIDE - first, length)
            if chunk_of(self, start).breaks[axis][line] >> first & (<uint64_t> 1 << count) - 1:
                return False
            start, length = start + count * step, length - count
        return True

    cdef int locate(self, Point point, Point *half, bint is_strict) except -2:
        """The nearest node that a body can get to from a point, or -1.

        If only a point can, `half` becomes 0. With `is_strict`, that is tried only for a body that overlaps a wall.
        """
        if not (fabs(point.x) < FAR and fabs(point.y) < FAR):
            return -1
        cdef int own = node_at(self, point), flags = flags_of(self, own)
        cdef int reach, turn, column, row, at, found = -1
        cdef double length, least = INFINITY
        cdef Route route
        if flags & (OPEN | ROUGH) == OPEN:
            return own
        for turn in range(2):
            if turn:
                half[0] = Point(0, 0)
            if flags & OPEN and self.route(point, spot_of(self, own), half[0], &route):
                return own
            self.walls.gather(Rect(point, point), half[0])
            if self.walls.free_share(point, point, half[0]) < 1:
                continue
            reach = max(self.across.span, self.down.span) if turn else 1
            for row in range(row_of(self, own) - reach, row_of(self, own) + reach + 1):
                for column in range(column_of(self, own) - reach, column_of(self, own) + reach + 1):
                    if has_node(self, column, row) and flags_of(self, row << self.shift | column) & OPEN:
                        at = row << self.shift | column
                        length = apart(point, spot_of(self, at))
                        if length < least and self.route(point, spot_of(self, at), half[0], &route):
                            found, least = at, length
            if found >= 0 or is_strict:
                break
        return found

    cdef bint route(self, Point start, Point end, Point half, Route *route) except -1:
        """`Walls.route` within the cells of two points that are close together."""
        cdef Rect cells = cells_of(self, node_at(self, start), node_at(self, end))
        self.walls.gather(cells, half)
        return self.walls.route(start, end, half, cells, route)

    cdef bint sees(self, Point start, Point end, Point half) except -1:
        """Whether a body can go straight between two points, at any distance."""
        cdef double shares[2]
        if not clip(self.bounds, start, end, shares):
            return True
        start, end = between(start, end, shares[0]), between(start, end, shares[1])
        cdef int n, count = 1 + <int> min(apart(start, end) / (4 * min(self.size.x, self.size.y)), 2.0**30)
        for n in range(count):
            self.walls.gather(
                spanning(between(start, end, <double> n / count), between(start, end, (n + 1.0) / count)), half
            )
            if self.walls.free_share(start, end, half) < 1:
                return False
        return True


cdef void _mark(Terrain terrain, const Wall *wall, Point corner, uint64_t *shut, uint64_t *rough) noexcept:
    """Set the bits of the nodes, from the one at `corner`, that a wall shuts or makes rough."""
    cdef Point origin = terrain.area.origin, size = terrain.size
    cdef bint is_whole = (
        not wall.normal.x and wall.high.x - wall.low.x > size.x / 2 and wall.high.y - wall.low.y > size.y / 2
        and _is_whole((wall.low.x - origin.x) / size.x) and _is_whole((wall.high.x - origin.x) / size.x)
        and _is_whole((wall.low.y - origin.y) / size.y) and _is_whole((wall.high.y - origin.y) / size.y)
    )
    cdef Point reach = Point(terrain.half.x + 1.5 * size.x, terrain.half.y + 1.5 * size.y), point
    if is_whole:
        reach = Point(terrain.block.x - size.x / 4, terrain.block.y - size.y / 4)
    cdef Rect near = grown(Rect(wall.low, wall.high), reach.x, reach.y)
    cdef int x, y, left = _within(ceil((near.low.x - corner.x) / size.x))
    cdef int right = _within(ceil((near.high.x - corner.x) / size.x))
    cdef double slant = fabs(wall.normal.x) * reach.x + fabs(wall.normal.y) * reach.y
    for y in range(_within(ceil((near.low.y - corner.y) / size.y)), _within(ceil((near.high.y - corner.y) / size.y))):
        if is_whole:
            shut[y] |= (<uint64_t> 1 << right) - (<uint64_t> 1 << left)
            continue
        for x in range(left, right):
            point = Point(corner.x + x * size.x, corner.y + y * size.y)
            if fabs(point.x * wall.normal.x + point.y * wall.normal.y - wall.offset) <= slant:
                rough[y] |= <uint64_t> 1 << x
