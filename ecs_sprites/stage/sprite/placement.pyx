"""The boxes and points of frames in world pixels, from a table's columns."""

cimport cython
from libc.math cimport M_PI, cos, rint, sin

from ecs_sprites.kernels.access cimport HandleMemory
from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, column_at

import numpy as np

cdef Py_ssize_t[PLACING_COLUMNS] ROW_BYTES = [8, 8, 4, 24, 1, 1, 12, 8, 1, 4, 4]
cdef float[2] SIGNS = [1, -1]
cdef float[3] LEFT_ANCHOR = [0, 0.5, 1]

cdef enum:
    LINE = 3  # among the shapes


@cython.final
cdef class FrameRects:
    """One rectangle for each frame of every sprite, with the frames' own anchors and sizes.

    A sprite's run from its `firsts` to its `lasts`, which are the same if its frames make no difference.
    `fields` are those that place a frame, in the enum's order.
    """

    def __init__(self, rects, frames, firsts, lasts, tuple fields):
        if rects.shape != frames.shape or rects.shape[1] != 4 or firsts.shape != lasts.shape:
            raise ValueError("the shapes disagree")
        if not ((firsts >= 0) & (firsts <= lasts) & (lasts < len(rects))).all():
            raise ValueError("a sprite has no frames")
        if [(<FieldLayout?> field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields that place a frame")
        self.rects, self.frames, self.firsts, self.lasts, self.fields = rects, frames, firsts, lasts, fields

    cdef int read(self, TableMemory table, Looks *out) except -1:
        """Find the table's columns, which stay there until one is next written to."""
        cdef void *column
        cdef int n
        out.has_sprite = column_at(table, <FieldLayout> self.fields[SPRITE]) != NULL
        for n in range(PLACING_COLUMNS if out.has_sprite else FLIP_X):
            column = column_at(table, <FieldLayout> self.fields[n])
            if not column:
                raise KeyError(self.fields[n])
            out.column[n].data = (<ColumnMemory> column).at
            out.column[n].step = (<ColumnMemory> column).stride
            out.column[n].is_default = (<ColumnMemory> column).is_default and not out.column[n].step
        return 0

    cdef bint is_alike(self, const Looks *looks) noexcept nogil:
        """Whether rows differ in nothing but their positions."""
        cdef int n
        if not looks.has_sprite:
            return True
        for n in range(SCALE, FRAME):
            if looks.column[n].step:
                return False
        n = (<const int *> looks.column[SPRITE].data)[0]
        if looks.column[FRAME].step and 0 <= n < self.firsts.shape[0]:
            return self.firsts[n] == self.lasts[n]
        return True

    cdef void place(self, const Looks *looks, Py_ssize_t row, Placed *out) noexcept nogil:
        """With no sprite, or an unknown one, it is a point at the position."""
        cdef int sprite = (<const int *> floats_at(looks, SPRITE, row))[0] if looks.has_sprite else -1
        if not 0 <= sprite < self.firsts.shape[0]:
            out[0] = Placed(0, 0, 0, 0, 1, 0, 0, 1, 0, 0, False, False)
            return
        cdef int frame = _frame_at(self, looks, row, sprite)
        out[0] = _scaled(&self.rects[frame, 0], looks, row)
        if _is_plain(looks):
            return
        cdef const float *own = &self.frames[frame, 0]
        cdef const float *given
        cdef float sized[4]
        if not looks.column[SIZE].is_default:
            given = floats_at(looks, SIZE, row)
            _resize(given[0], own, 0, sized, &out.u, &out.width)
            _resize(given[1], own, 1, sized, &out.v, &out.height)
            own = sized
        if not (looks.column[ANCHOR].is_default and looks.column[SHAPE].is_default):
            given = floats_at(looks, ANCHOR, row)
            if given[2] == 0 and (<const char *> floats_at(looks, SHAPE, row))[0] == LINE:
                given = LEFT_ANCHOR
            out.u = out.u + own[0] - _anchor(given, own, 0)
            out.v = out.v + own[1] - _anchor(given, own, 1)
        cdef float a = out.a, b = 0, c = 0, d = out.d, cosine = 1, sine = 0
        cdef double angle
        out.has_matrix = not looks.column[MATRIX].is_default
        out.is_turned = out.has_matrix or not looks.column[ROTATION].is_default
        if out.is_turned:
            angle = <double> floats_at(looks, ROTATION, row)[0] * (M_PI / 180)
            if angle != 0:  # rounded, so that quarter turns come out exact
                cosine = <float> (rint(cos(angle) * 1e12) / 1e12)
                sine = <float> (rint(sin(angle) * 1e12) / 1e12)
            a, b, c, d = a * cosine, -d * sine, a * sine, d * cosine
        if out.has_matrix:
            given = floats_at(looks, MATRIX, row)
            out.right, out.down = given[2], given[5]
            a, b, c, d = (
                given[0] * a + given[1] * c,
                given[0] * b + given[1] * d,
                given[3] * a + given[4] * c,
                given[3] * b + given[4] * d,
            )
        out.a, out.b, out.c, out.d = a, b, c, d

    def bounds(self, TableMemory table not None, const Py_ssize_t[:] rows):
        """Shape (4, n): left, top, right and bottom for `rows` of the `count`, or for all."""
        cdef bint is_all = rows is None
        cdef Py_ssize_t n, row, count = table.count, total = count if is_all else rows.shape[0]
        result = np.empty((4, total), np.float32)
        if not total:
            return result
        _checked(0, count)
        cdef Looks looks
        self.read(table, &looks)
        cdef float[:, ::1] out = result
        cdef Placed placed
        cdef Edges edges
        cdef float origin[2]
        cdef bint alike = self.is_alike(&looks)
        self.place(&looks, 0, &placed)
        if alike and is_all and looks.column[POSITION].step and not placed.is_turned:
            _upright(placed, floats_at(&looks, POSITION, 0), total, &out[0, 0])
            return result
        cdef bint is_plain = not alike and _is_plain(&looks)
        cdef int sprite
        cdef Placed plain
        for n in range(total):
            row = n if is_all else _checked(rows[n], count)
            sprite = (<const int *> floats_at(&looks, SPRITE, row))[0] if is_plain else -1
            if 0 <= sprite < self.firsts.shape[0]:  # as `place`, but in registers
                plain = _scaled(&self.rects[_frame_at(self, &looks, row, sprite), 0], &looks, row)
                edges = edges_of(&plain, floats_at(&looks, POSITION, row)[0], floats_at(&looks, POSITION, row)[1])
            else:
                if not alike:
                    self.place(&looks, row, &placed)
                world_origin(&looks, row, &placed, origin)
                edges = edges_of(&placed, origin[0], origin[1])
            out[0, n], out[1, n], out[2, n], out[3, n] = edges.left, edges.top, edges.right, edges.bottom
        return result

    def corners(self, TableMemory table not None, const Py_ssize_t[:] rows):
        """Shape (n, 4, 2): the corners, clockwise on the art from its top left."""
        cdef bint is_all = rows is None
        cdef Py_ssize_t n, row, count = table.count, total = count if is_all else rows.shape[0]
        result = np.empty((total, 4, 2), np.float32)
        cdef float[:, :, ::1] out = result
        cdef Placed placed
        cdef float origin[2]
        cdef Looks looks
        self.read(table, &looks)
        for n in range(total):
            row = n if is_all else _checked(rows[n], count)
            self.place(&looks, row, &placed)
            world_origin(&looks, row, &placed, origin)
            corners_of(&placed, origin, &out[n, 0, 0])
        return result

    def box(self, HandleMemory entity not None):
        """One entity's x, y, width and height; None if any is NaN, and False if it takes more to tell."""
        cdef Py_ssize_t row = entity.row()
        cdef Looks looks
        if row < 0 or not column_at(entity._table, <FieldLayout> self.fields[POSITION]):
            return False
        self.read(entity._table, &looks)
        if not looks.has_sprite:
            return False
        cdef Placed placed
        cdef float origin[2]
        self.place(&looks, row, &placed)
        world_origin(&looks, row, &placed, origin)
        cdef Edges edges = edges_of(&placed, origin[0], origin[1])
        cdef float width = edges.right - edges.left, height = edges.bottom - edges.top
        return (edges.left, edges.top, width, height) if width == width and height == height else None


cdef inline bint _is_plain(const Looks *looks) noexcept nogil:
    """Whether the frames are only scaled and flipped."""
    return (
        looks.column[SIZE].is_default & looks.column[ANCHOR].is_default & looks.column[SHAPE].is_default
        & looks.column[MATRIX].is_default & looks.column[ROTATION].is_default
    )


cdef inline int _frame_at(FrameRects rects, const Looks *looks, Py_ssize_t row, int sprite) noexcept nogil:
    cdef int frame = (<const int *> floats_at(looks, FRAME, row))[0]
    return rects.firsts[sprite] + max(min(frame, rects.lasts[sprite] - rects.firsts[sprite]), 0)


cdef inline Placed _scaled(const float *rect, const Looks *looks, Py_ssize_t row) noexcept nogil:
    """The signs come from a table, as a branch on each row's flip could not be predicted."""
    cdef const float *scale = floats_at(looks, SCALE, row)
    cdef float a = scale[0] * SIGNS[(<const char *> floats_at(looks, FLIP_X, row))[0] != 0]
    cdef float d = scale[1] * SIGNS[(<const char *> floats_at(looks, FLIP_Y, row))[0] != 0]
    return Placed(rect[0], rect[1], rect[2], rect[3], a, 0, 0, d, 0, 0, False, False)


cdef inline void _resize(
    float size, const float *own, int axis, float *sized, float *start, float *length
) noexcept nogil:
    """Along one axis, stretch a frame's anchor and side, and a rectangle on it, to an entity's size."""
    cdef double ratio = 1
    if size == size and own[2 + axis] > 0:
        ratio = <double> max(size, <float> 0) / own[2 + axis]
    sized[axis], sized[2 + axis] = <float> (own[axis] * ratio), <float> (own[2 + axis] * ratio)
    start[0], length[0] = <float> (start[0] * ratio), <float> (length[0] * ratio)


cdef inline float _anchor(const float *given, const float *own, int axis) noexcept nogil:
    """An entity's anchor is a fraction of the frame's size, or pixels, or else the frame's own."""
    return given[axis] * own[2 + axis] if given[2] == 1 else given[axis] if given[2] == 2 else own[axis]


cdef inline Py_ssize_t _checked(Py_ssize_t row, Py_ssize_t count) except -1:
    if not 0 <= row < count:
        raise IndexError(f"no row {row} in {count}")
    return row


cdef void _upright(Placed placed, const float *position, Py_ssize_t count, float *out) noexcept nogil:
    """The usual case, in a loop that the compiler can vectorise."""
    cdef Py_ssize_t n
    cdef Edges edges
    placed.is_turned = False
    for n in range(count):
        edges = edges_of(&placed, position[2 * n], 0)
        out[n], out[2 * count + n] = edges.left, edges.right
    for n in range(count):
        edges = edges_of(&placed, 0, position[2 * n + 1])
        out[count + n], out[3 * count + n] = edges.top, edges.bottom
