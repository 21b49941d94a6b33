# build: avx2
"""The rasteriser. A band of the picture is drawn in two passes, and bands don't depend on each other.

From front to back, it finds the rows of the draw list that can be seen. From back to front, it paints them.
"""

from libc.math cimport INFINITY, fabsf
from libc.stdint cimport uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport calloc, free, malloc
from libc.string cimport memcmp, memset
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer

from ecs_sprites.kernels.looks cimport (
    UNSIZED, Art, Found, Look, Looks, has_matrix, keep_look, look_of, start_looks,
)
from ecs_sprites.kernels.pixels cimport *
from ecs_sprites.kernels.quads cimport (
    MOST_SHAPING, Attribute, FrameRecord, LayerRecord, Packed, Rows, Scene, SpriteRecord,
    bits_of, find_cell, find_corners, find_form, floats_of, paint_of, word_of,
)

UNSHAPING = (
    "position", "scale", "rotation", "matrix_x", "matrix_y", "color", "flash", "sprite", "frame", "style"
)
"""Attributes that don't change a form, or that a look holds itself. Rows of a look agree in the rest."""

cdef double CLEARING = 0.04, CROWDED = 1  # nanoseconds for each of the picture's pixels

include "placing.pxi"
include "bands.pxi"


cdef class Rasteriser:
    """A draw list's rows from `first` up to `count`, to be drawn in `target`: lines of premultiplied words.

    `rows` has an array for each attribute, of one item or of at least `count`. `packed` has each small
    field's attribute, lowest bit and number of bits. `frames`, `sprites`, `layers` and `lowest_layer` are the
    frame table's, and `view` has `size`, `shift`, `turn` and `snap`. `background` is the word to start from,
    or None to draw over what is there. With `min_alpha`, each pixel gets the number of the last row that has
    that much alpha there, in place of a colour.
    """

    cdef Scene scene
    cdef uint32_t[:, :] target
    cdef object background
    cdef list held
    cdef readonly double work
    """About how many nanoseconds `draw` will take for the whole picture."""

    def __init__(
        self,
        uint32_t[:, :] target not None,
        rows,
        packed,
        int first,
        int count,
        const double[:, :, ::1] frames not None,
        const double[:, ::1] sprites not None,
        const double[:, ::1] layers not None,
        int lowest_layer,
        const uint32_t[::1] texels not None,
        view,
        background,
        int min_alpha=0,
    ):
        cdef Scene *scene = &self.scene
        cdef float side
        cdef int axis
        if (frames.shape[1], frames.shape[2], sprites.shape[1], layers.shape[1]) != (4, 4, 4, 4):
            raise ValueError("the frame table has the wrong shape")
        if not (0 < target.shape[0] <= 2**24 and 0 < target.shape[1] <= 2**24):
            raise ValueError("the picture is empty or too large")
        if target.shape[1] > 1 and target.strides[1] != 4:
            raise ValueError("each line of the picture must be one piece of memory")
        self.target, self.background, self.held = target, background, [frames, sprites, layers, texels]
        scene.rows.first, scene.rows.count, scene.rows.shaping_count = max(first, 0), 0, 0
        for axis in range(2):
            side, scene.lens.size[axis] = view.size[axis], target.shape[1 - axis]
            scene.lens.half_view[axis], scene.lens.stretch[axis] = side / 2, scene.lens.size[axis] / side
            scene.lens.shift[axis], scene.lens.turn[axis] = view.shift[axis], view.turn[axis]
        scene.lens.snap, scene.min_alpha, scene.lowest_layer = view.snap, min_alpha, lowest_layer
        self.work = CLEARING * scene.lens.size[0] * scene.lens.size[1]
        if count < 1 or not (frames.shape[0] and sprites.shape[0] and layers.shape[0] and texels.shape[0]):
            return
        scene.frames, scene.frame_count = <const FrameRecord *>&frames[0, 0, 0], frames.shape[0]
        scene.sprites, scene.sprite_count = <const SpriteRecord *>&sprites[0, 0], sprites.shape[0]
        scene.layers, scene.layer_count = <const LayerRecord *>&layers[0, 0], layers.shape[0]
        scene.texels, scene.texel_count = &texels[0], texels.shape[0]
        self._find_attributes(rows, packed, count)
        self.work += estimate(scene)
        scene.is_crowded = self.work > CROWDED * scene.lens.size[0] * scene.lens.size[1]

    cdef _find_attributes(self, given, packed, int count):
        cdef Rows *rows = &self.scene.rows
        rows.position = self._attribute(given["position"], count, 8)
        rows.sprite = self._attribute(given["sprite"], count, 4)
        rows.frame = self._attribute(given["frame"], count, 4)
        rows.style = self._attribute(given["style"], count, 4)
        rows.color = self._attribute(given["color"], count, 4)
        rows.scale = self._attribute(given["scale"], count, 8)
        rows.rotation = self._attribute(given["rotation"], count, 4)
        rows.anchor = self._attribute(given["anchor"], count, 12)
        rows.crop = self._attribute(given["crop"], count, 16)
        rows.matrix_x = self._attribute(given["matrix_x"], count, 12)
        rows.matrix_y = self._attribute(given["matrix_y"], count, 12)
        rows.flash = self._attribute(given["flash"], count, 4)
        rows.outline = self._attribute(given["outline"], count, 4)
        rows.form = self._attribute(given["form"], count, 16)
        rows.shape = self._packed(given, count, packed["shape"])
        rows.tiled = self._packed(given, count, packed["tiled"])
        rows.layer = self._packed(given, count, packed["layer"])
        rows.cutoff = self._packed(given, count, packed["cutoff"])
        rows.blend = self._packed(given, count, packed["blend"])
        rows.filter = self._packed(given, count, packed["filter"])
        rows.flip_x = self._packed(given, count, packed["flip_x"])
        rows.flip_y = self._packed(given, count, packed["flip_y"])
        rows.visible = self._packed(given, count, packed["visible"])
        shaping = [values for name, values in given.items() if len(values) > 1 and name not in UNSHAPING]
        if len(shaping) > MOST_SHAPING:
            raise ValueError("there are too many attributes")
        for number, values in enumerate(shaping):
            rows.shaping[number] = self._attribute(values, count, values.itemsize)
        rows.shaping_count, rows.count = len(shaping), count
        rows.has_outlines = rows.outline.step or word_of(rows.outline, 0) >> 24
        rows.has_matrices = rows.matrix_x.step or rows.matrix_y.step or has_matrix(rows, 0)

    cdef Attribute _attribute(self, values, int count, Py_ssize_t size) except *:
        cdef Py_buffer memory  # a memoryview would take longer than a small picture's sprites
        PyObject_GetBuffer(values, &memory, PyBUF_SIMPLE)
        cdef Attribute attribute = Attribute(<const char *>memory.buf, size if memory.len > size else 0)
        cdef bint fits = memory.len == size or memory.len >= size * count
        PyBuffer_Release(&memory)
        if not fits:
            raise ValueError("an attribute has neither one value nor one for each row")
        self.held.append(values)
        return attribute

    cdef Packed _packed(self, given, int count, place) except *:
        name, shift, bits = place
        return Packed(self._attribute(given[name], count, 4), shift % 32, (1 << bits) - 1)

    def draw(self, int top, int bottom):
        """Draw the lines from `top` up to `bottom`, without the GIL."""
        top, bottom = max(top, 0), min(bottom, <int>self.scene.lens.size[1])
        if top >= bottom:
            return
        cdef Py_ssize_t step = self.target.strides[0] // 4
        cdef Band band = Band(&self.target[0, 0], step, self.target.shape[1], top, bottom)
        cdef uint32_t color = self.background or 0
        cdef const uint32_t *background = NULL if self.background is None else &color
        cdef Workspace workspace = take_workspace()
        workspace.make_room(self.scene.rows.count - self.scene.rows.first, band.width)
        with nogil:
            draw_bands(&self.scene, band, workspace.scratch, background)
        put_back(workspace)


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


include "many_views.pxi"
