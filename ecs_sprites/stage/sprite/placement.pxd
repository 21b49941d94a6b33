from libc.math cimport fabsf

from ecs_sprites.kernels.tables cimport TableMemory

cdef enum:
    POSITION, SCALE, ROTATION, MATRIX, FLIP_X, FLIP_Y, ANCHOR, SIZE, SHAPE, SPRITE, FRAME, PLACING_COLUMNS

cdef struct Strided:
    const char *data
    Py_ssize_t step  # bytes from one row to the next; 0 if all have one value
    bint is_default

cdef struct Looks:
    Strided column[PLACING_COLUMNS]
    bint has_sprite

cdef struct Placed:
    # A rectangle on the art, from the anchor, and the map from there to the world.
    float u, v, width, height
    float a, b, c, d
    float right, down  # the matrix's own shift
    bint is_turned, has_matrix

cdef struct Edges:
    float left, top, right, bottom


cdef class FrameRects:
    cdef const float[:, ::1] rects, frames
    cdef const int[::1] firsts, lasts
    cdef tuple fields
    cdef int read(self, TableMemory table, Looks *out) except -1
    cdef bint is_alike(self, const Looks *looks) noexcept nogil
    cdef void place(self, const Looks *looks, Py_ssize_t row, Placed *out) noexcept nogil


cdef inline const float *floats_at(const Looks *of, int column, Py_ssize_t row) noexcept nogil:
    return <const float *> (of.column[column].data + row * of.column[column].step)


cdef inline Edges edges_of(const Placed *p, float x, float y) noexcept nogil:
    """The upright box round it at a position. Saved games depend on the order of these sums."""
    cdef float half_u = p.width / 2, half_v = p.height / 2
    cdef float u = p.u + half_u, v = p.v + half_v
    cdef float across = fabsf(p.a) * half_u, down = fabsf(p.d) * half_v
    x, y = x + p.a * u, y + p.d * v
    if p.is_turned:
        x, y = x + p.b * v, y + p.c * u
        across, down = across + fabsf(p.b) * half_v, down + fabsf(p.c) * half_u
    return Edges(x - across, y - down, x + across, y + down)


cdef inline void world_origin(const Looks *of, Py_ssize_t row, const Placed *p, float *out) noexcept nogil:
    cdef const float *position = floats_at(of, POSITION, row)
    out[0] = position[0] + p.right if p.has_matrix else position[0]
    out[1] = position[1] + p.down if p.has_matrix else position[1]


cdef inline void corners_of(const Placed *p, const float *origin, float *out) noexcept nogil:
    """Four points, clockwise on the art from its top left."""
    cdef int n
    cdef float u, v
    for n in range(4):
        u = p.u + p.width if n == 1 or n == 2 else p.u
        v = p.v + p.height if n >= 2 else p.v
        out[2 * n], out[2 * n + 1] = origin[0] + p.a * u, origin[1] + p.d * v
        if p.is_turned:
            out[2 * n] += p.b * v
            out[2 * n + 1] += p.c * u
