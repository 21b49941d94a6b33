# build: avx2
"""The rasteriser. A band of the picture is drawn in two passes, and bands don't depend on each other.

From front to back, it finds the rows of the draw list that can be seen. From back to front, it paints them.
"""

from cpython.buffer cimport PyBUF_RECORDS, PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport INFINITY, fabsf
from libc.stdint cimport uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcmp, memset

from ecs_sprites.kernels.cpu cimport run_in_parts, threads_for
from ecs_sprites.kernels.looks cimport has_matrix, keep_look, look_of, start_looks
from ecs_sprites.kernels.pixels cimport *
from ecs_sprites.kernels.quads cimport (
    MOST_SHAPING, FrameRecord, LayerRecord, Packed, Rows, Scene, SpriteRecord,
    bits_of, find_cell, find_corners, find_form, floats_of, paint_of, word_of,
)

cdef dict ATTRIBUTES = dict(
    position=8, sprite=4, frame=4, style=4, color=4, scale=8, rotation=4, anchor=12, crop=16, matrix_x=12,
    matrix_y=12, flash=4, outline=4, form=16,
)  # and the bytes of each
cdef tuple PACKED = ("layer", "cutoff", "blend", "filter", "flip_x", "flip_y", "visible", "shape", "tiled")
# Attributes that don't change a form, or that a look holds itself. Rows of a look agree in the rest.
cdef frozenset UNSHAPING = frozenset(
    ("position", "scale", "rotation", "matrix_x", "matrix_y", "color", "flash", "sprite", "frame", "style")
)

cdef double CLEARING = 0.06, CROWDED = 1, LAYING = 0.4  # nanoseconds for each of the picture's pixels
cdef double LIGHT = 10_000  # and for each light

include "placing.pxi"
include "workspaces.pxi"
include "bands.pxi"
include "many_views.pxi"


cdef class Rasteriser:
    """A draw list as it is now. A picture is lines of premultiplied words.

    `rows` has an array for each attribute, of one item or of at least `count`. `packed` has each small
    field's attribute, lowest bit and number of bits. `table` is the frame table. With `min_alpha`, each pixel
    gets the number of the last row that has that much alpha there, in place of a colour.
    """

    cdef Scene scene
    cdef list held
    cdef int count

    def __init__(self, dict rows not None, dict packed not None, int count, table, texels, int min_alpha):
        cdef Scene *scene = &self.scene
        self.held, scene.min_alpha, scene.lowest_layer = [], min_alpha, table.lowest_layer
        scene.frames = <FrameRecord *>self._items(table.frames, sizeof(FrameRecord), &scene.frame_count)
        scene.sprites = <SpriteRecord *>self._items(table.sprites, sizeof(SpriteRecord), &scene.sprite_count)
        scene.layers = <LayerRecord *>self._items(table.layers, sizeof(LayerRecord), &scene.layer_count)
        scene.texels = <uint32_t *>self._items(texels, 4, &scene.texel_count)
        if count > 0 and scene.frame_count and scene.sprite_count and scene.layer_count and scene.texel_count:
            self._find_attributes(rows, packed, count)

    cdef void *_items(self, values, Py_ssize_t size, Py_ssize_t *count) except? NULL:
        cdef Py_buffer memory  # a memoryview would take longer than a small picture's sprites
        PyObject_GetBuffer(values, &memory, PyBUF_SIMPLE)
        cdef void *first = memory.buf
        count[0] = memory.len // size
        PyBuffer_Release(&memory)
        self.held.append(values)
        return first

    cdef int _attribute(self, Attribute *attribute, values, int count, Py_ssize_t size) except -1:
        cdef Py_ssize_t length
        attribute.first = <const char *>self._items(values, size, &length)
        attribute.step = size if length > 1 else 0
        if length != 1 and length < count:
            raise ValueError("an attribute has neither one value nor one for each row")

    cdef int _find_attributes(self, dict given, dict packed, int count) except -1:
        cdef Rows *rows = &self.scene.rows
        cdef Attribute *attribute = &rows.position
        cdef Packed *field = &rows.layer
        cdef tuple place
        for name, size in ATTRIBUTES.items():
            self._attribute(attribute, given[name], count, size)
            attribute += 1
        for name in PACKED:
            place = packed[name]
            self._attribute(&field.word, given[place[0]], count, 4)
            field.shift, field.mask = <int>place[1] % 32, (1U << <int>place[2]) - 1
            field += 1
        for name, values in given.items():
            if len(values) > 1 and name not in UNSHAPING:
                if rows.shaping_count == MOST_SHAPING:
                    raise ValueError("there are too many attributes")
                self._attribute(&rows.shaping[rows.shaping_count], values, count, values.itemsize)
                rows.shaping_count += 1
        rows.has_outlines = rows.outline.step or word_of(rows.outline, 0) >> 24
        rows.has_matrices = rows.matrix_x.step or rows.matrix_y.step or has_matrix(rows, 0)
        self.count = count

    cdef int _aim(self, const Band *picture, span, view, background) except -1:
        cdef Scene *scene = &self.scene
        cdef float side
        cdef int axis
        size, shift, turn, scene.lens.snap = view.size, view.shift, view.turn, view.snap
        scene.rows.first, scene.rows.count = max(<int>span.start, 0), min(<int>span.stop, self.count)
        scene.clears, scene.background = background is not None, background or 0
        for axis in range(2):
            side, scene.lens.size[axis] = size[axis], picture.bottom if axis else picture.width
            scene.lens.half_view[axis], scene.lens.stretch[axis] = side / 2, scene.lens.size[axis] / side
            scene.lens.shift[axis], scene.lens.turn[axis] = shift[axis], turn[axis]

    def draw(self, picture, span, view, background, tuple light=None):
        """Draw a range of the rows, over the word `background`, or for None over what is there.

        `light` is a second picture on which to lay that one; whether to replace its pixels; and the light to
        multiply by: its size, its ambient colour, and for each light x, y, a radius, and from 4 on a colour.
        """
        cdef Band band = band_of(picture)
        cdef Laying laying
        cdef Py_ssize_t count
        memset(&laying, 0, sizeof(Laying))
        self._aim(&band, span, view, background)
        cdef double pixels = <double>band.width * band.bottom
        cdef double work = CLEARING * pixels + estimate(&self.scene)
        self.scene.is_crowded = work > CROWDED * pixels
        if light is not None:
            laying.target, laying.replaces = band_of(light[0]), light[1]
            laying.columns, laying.lines = light[2]
            laying.ambient[0], laying.ambient[1], laying.ambient[2] = light[3]
            laying.lights = <Light *>self._items(light[4], sizeof(Light), &count)
            laying.count, work = count, work + LAYING * pixels + LIGHT * count
            if laying.target.width != band.width or laying.target.bottom != band.bottom:
                raise ValueError("the pictures differ in size")
            if not (0 < laying.columns <= 2**24 and 0 < laying.lines <= 2**24):
                raise ValueError("the light is empty or too large")
        draw_picture(&self.scene, band, laying, work)

    def draw_many(self, pictures, span, view, background, shifts):
        """`draw` in each of `pictures`, with an unturned view at each of `shifts`, which are doubles."""
        cdef Band band = band_of(pictures[0])
        cdef Py_ssize_t count, room
        cdef const double *pairs = <double *>self._items(shifts, 2 * sizeof(double), &count)
        self._items(pictures, 4 * band.step * band.bottom, &room)
        if count != room:
            raise ValueError("there must be a shift for each picture")
        self._aim(&band, span, view, background)
        draw_pictures(&self.scene, band, pairs, count)


cdef Band band_of(picture) except *:
    """All of a picture, for as long as the caller keeps it."""
    cdef Py_buffer memory
    PyObject_GetBuffer(picture, &memory, PyBUF_RECORDS)
    cdef Band band = Band(<uint32_t *>memory.buf, 0, 0, 0, 0)
    if memory.ndim == 2 and memory.itemsize == 4 and max(memory.shape[0], memory.shape[1]) <= 2**24:
        if memory.shape[1] == 1 or memory.strides[1] == 4:
            band.step, band.bottom, band.width = memory.strides[0] // 4, memory.shape[0], memory.shape[1]
    PyBuffer_Release(&memory)
    if not (band.width and band.bottom):
        raise ValueError("a picture must be lines of words, and neither empty nor too large")
    return band


cdef double estimate(const Scene *scene) noexcept nogil:
    """About how many nanoseconds the rows would take if none were hidden, judged by a few of them."""
    cdef int count = max(scene.rows.count - scene.rows.first, 0), tried = min(count, 16), number, row
    cdef double total = 0, each
    cdef Quad quad
    for number in range(tried):
        row = scene.rows.first + <long long>number * count // tried
        total += 10
        if find_form(scene, row, &quad) and find_corners(scene, row, &quad.form, &quad):
            each = 0.15 if quad.slides and not (quad.form.linear or quad.form.is_styled) else 0.6
            total += 30 + each * (quad.right - quad.left) * (quad.bottom - quad.top)
    return total * count / max(tried, 1)
