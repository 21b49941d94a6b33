from ecs_sprites.plugins.crowds.detours cimport Point, Rect, Route, Walls, grown, spanning

cdef enum:
    SIDE = 32  # of a chunk, in nodes
    AREA = SIDE * SIDE
    WIDEST = 32  # a larger body counts as one of this many cells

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


cdef class Area:
    cdef Walls walls
    cdef Point origin, size
    cdef Rect bounds, inside
    cdef const double[:, :, :] maps
    cdef int margin
    cdef bint is_rough
    cdef const float[:, ::1] costs
    cdef Point cost_origin, cost_size
    cdef double cheapest, dearest

    cdef bint is_inside(self, Point point, Point half) noexcept
    cdef Extent extent(self, int axis, double length) noexcept
    cdef Rect reach(self, int wide, int high) noexcept


cdef class Terrain:
    cdef Area area
    cdef Walls walls
    cdef Rect bounds
    cdef Point size, per_pixel, half, block
    cdef Extent across, down
    cdef int width, height, shift, chunk_count
    cdef Chunk **chunks
    cdef readonly Py_ssize_t nodes  # that it has worked out

    cdef Chunk *make(self, int number) except NULL
    cdef int place(self, int at) except -1
    cdef int join(self, int at) except -1
    cdef bint is_plain(self, int start, int axis, int length) except -1
    cdef int locate(self, Point point, Point *half) except -2
    cdef bint route(self, Point start, Point end, Point half, Route *route) except -1
    cdef bint sees(self, Point start, Point end, Point half) except -1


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
