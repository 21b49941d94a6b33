# build: avx2
"""The rasteriser. A band of the picture is drawn in two passes, and bands don't depend on each other.

From front to back, it finds the rows of the draw list that can be seen. From back to front, it paints them.
"""

from libc.math cimport INFINITY, ceil, fabsf
from libc.stdint cimport uint32_t
from libc.stdlib cimport free, malloc
from libc.string cimport memset

from ecs_sprites.kernels.looks cimport Looks, keep_look, place_by_look, start_looks
from ecs_sprites.kernels.pixels cimport (
    LANES, Cell, Paint, filter_line, find_columns, hides, is_block, lay, lay_styled, pick_columns, sample_span,
)
from ecs_sprites.kernels.quads cimport (
    MOST_SHAPING, Attribute, FrameRecord, LayerRecord, Packed, Quad, Rows, Scene, SpriteRecord,
    find_cell, is_upright, make_quad, nudge, paint_of,
)
from ecs_sprites.kernels.stamps cimport (
    Hidden, Stamp, Stamps, all_is_hidden, box_shows, first_pixel, stamp_of, stamp_shows,
    start_hidden, start_stamps,
)

UNSHAPING = ("position", "color", "flash", "sprite", "frame", "style")
"""Attributes that don't change a stamp, or that a look holds itself. Rows of a look agree in the rest."""

cdef enum:
    BLOCK = 256  # rows of the draw list at a time
    CHUNK = 2048  # pixels of a line at a time
    LARGE = 64 * 64  # pixels; an upright quad with more finds its texels by a shorter formula

cdef struct Band:
    uint32_t *pixels  # of the whole picture
    Py_ssize_t step
    int width, top, bottom

cdef struct Seen:
    const Stamp *stamp  # or NULL
    int row, x, y, right, bottom

cdef struct Scratch:
    Looks looks
    Stamps stamps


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
            side, scene.size[axis] = view.size[axis], target.shape[1 - axis]
            scene.half_view[axis], scene.stretch[axis] = side / 2, scene.size[axis] / side
            scene.shift[axis], scene.turn[axis] = view.shift[axis], view.turn[axis]
        scene.snap, scene.min_alpha, scene.lowest_layer = view.snap, min_alpha, lowest_layer
        if count < 1 or not (frames.shape[0] and sprites.shape[0] and layers.shape[0] and texels.shape[0]):
            return
        scene.frames, scene.frame_count = <const FrameRecord *>&frames[0, 0, 0], frames.shape[0]
        scene.sprites, scene.sprite_count = <const SpriteRecord *>&sprites[0, 0], sprites.shape[0]
        scene.layers, scene.layer_count = <const LayerRecord *>&layers[0, 0], layers.shape[0]
        scene.texels, scene.texel_count = &texels[0], texels.shape[0]
        self._find_attributes(rows, packed, count)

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

    cdef Attribute _attribute(self, values, int count, Py_ssize_t size) except *:
        cdef const unsigned char[::1] memory = values.view("u1")
        if memory.shape[0] != size and memory.shape[0] < size * count:
            raise ValueError("an attribute has neither one value nor one for each row")
        self.held.append(values)
        return Attribute(<const char *>&memory[0], size if memory.shape[0] > size else 0)

    cdef Packed _packed(self, given, int count, place) except *:
        name, shift, bits = place
        return Packed(self._attribute(given[name], count, 4), shift % 32, (1 << bits) - 1)

    def draw(self, int top, int bottom):
        """Draw the lines from `top` up to `bottom`, without the GIL."""
        top, bottom = max(top, 0), min(bottom, <int>self.scene.size[1])
        if top >= bottom:
            return
        cdef Py_ssize_t step = self.target.strides[0] // 4
        cdef Band band = Band(&self.target[0, 0], step, self.target.shape[1], top, bottom)
        cdef bint clears = self.background is not None
        cdef uint32_t background = self.background if clears else 0
        cdef Seen *seen = <Seen *>malloc((<size_t>self.scene.rows.count + 1) * sizeof(Seen))
        cdef Scratch *scratch = <Scratch *>malloc(sizeof(Scratch))
        cdef Hidden hidden
        cdef int count
        try:
            if not (start_hidden(&hidden, band.width, bottom - top) and seen and scratch):
                raise MemoryError
            with nogil:
                start_looks(&scratch.looks)
                start_stamps(&scratch.stamps)
                count = find_seen(&self.scene, &band, scratch, &hidden, seen)
                if clears and not all_is_hidden(&hidden):
                    clear(&band, background)
                paint_seen(&self.scene, &band, seen, count)
        finally:
            free(hidden.words)
            free(scratch)
            free(seen)


cdef int find_seen(
    const Scene *scene, const Band *band, Scratch *scratch, Hidden *hidden, Seen *seen
) noexcept nogil:
    """Fill `seen` from front to back, and return how many there are."""
    cdef Seen block[BLOCK]
    cdef Seen one
    cdef bint covers
    cdef int count = 0, end = scene.rows.count, found, row, place
    # Two short loops with few branches let the processor work on several rows at once.
    while end > scene.rows.first and not all_is_hidden(hidden):
        found = 0
        for row in range(end - 1, max(end - BLOCK, scene.rows.first) - 1, -1):
            found += locate(scene, band, scratch, row, &block[found])
        for place in range(found):
            seen[count] = one = block[place]
            if one.stamp:
                covers = hides(paint_of(scene, one.row))
                count += stamp_shows(hidden, one.stamp, one.x, one.y - band.top, covers)
            else:
                count += box_shows(hidden, one.x, one.y - band.top, one.right, one.bottom - band.top)
        end -= BLOCK
    return count


cdef inline bint locate(
    const Scene *scene, const Band *band, Scratch *scratch, int row, Seen *seen
) noexcept nogil:
    """False if the row is not in the band."""
    cdef Quad quad
    cdef int x = 0, y = 0
    cdef const Stamp *stamp = place_by_look(&scratch.looks, scene, row, &x, &y)
    if not stamp:
        if not make_quad(scene, row, &quad):
            return False
        stamp = stamp_of(&scratch.stamps, scene, &quad)
        if not stamp:
            y = max(quad.top, band.top)
            seen[0] = Seen(NULL, row, quad.left, y, quad.right, min(quad.bottom, band.bottom))
            return seen.bottom > seen.y
        keep_look(&scratch.looks, &scene.rows, row, &quad, stamp)
        x, y = first_pixel(quad.x), first_pixel(quad.y)
    seen[0] = Seen(stamp, row, x, y, x + stamp.width, y + stamp.height)
    return (seen.right > 0) & (x < band.width) & (seen.bottom > band.top) & (y < band.bottom)


cdef inline uint32_t *pixel_at(const Band *band, int x, int y) noexcept nogil:
    return band.pixels + y * band.step + x


cdef void clear(const Band *band, uint32_t color) noexcept nogil:
    cdef int x, y, width = band.width
    cdef uint32_t *line
    for y in range(band.top, band.bottom):
        line = pixel_at(band, 0, y)
        for x in range(width):
            line[x] = color


cdef void paint_seen(const Scene *scene, const Band *band, const Seen *seen, int count) noexcept nogil:
    cdef Quad quad
    cdef Cell cell = Cell(NULL, 0, 0)
    cdef Paint paint
    cdef int place
    for place in range(count - 1, -1, -1):
        paint = paint_of(scene, seen[place].row)
        if seen[place].stamp:
            paint_stamp(band, seen[place].stamp, seen[place].x, seen[place].y, &paint)
        elif not make_quad(scene, paint.row, &quad):
            continue
        elif quad.is_styled:
            if is_block(&quad.style) and is_upright(&quad):
                paint_block(band, &quad, &paint)
            elif quad.style.shape or find_cell(scene, quad.record, &cell):
                paint_turned(band, &quad, cell, &paint)
        elif find_cell(scene, quad.record, &cell):
            if quad.x[0] == quad.x[2] and quad.y[0] == quad.y[1] and (is_large(&quad) or is_near(&quad)):
                paint_upright(band, &quad, cell, &paint)
            else:
                paint_turned(band, &quad, cell, &paint)


cdef inline void paint_stamp(
    const Band *band, const Stamp *stamp, int x, int y, const Paint *paint
) noexcept nogil:
    # Its clear padding is laid too, as whole vectors are quicker.
    cdef int left = max(x, 0), right = min(x + stamp.step, band.width)
    cdef int top = max(y, band.top), bottom = min(y + stamp.height, band.bottom)
    cdef const uint32_t *texels = stamp.texels + (top - y) * stamp.step + (left - x)
    lay(pixel_at(band, left, top), band.step, texels, stamp.step, right - left, bottom - top, paint)


cdef void paint_block(const Band *band, const Quad *quad, const Paint *paint) noexcept nogil:
    """An upright, filled rectangle: one line of white, laid on all its lines."""
    cdef uint32_t white[CHUNK]
    cdef int left = quad.left, top = max(quad.top, band.top), count
    memset(white, 255, min(quad.right - left, <int>CHUNK) * sizeof(uint32_t))
    while left < quad.right:
        count = min(quad.right - left, <int>CHUNK)
        lay(pixel_at(band, left, top), band.step, white, 0, count, min(quad.bottom, band.bottom) - top, paint)
        left += count


cdef inline bint is_large(const Quad *quad) noexcept nogil:
    return <double>(quad.right - quad.left) * (quad.bottom - quad.top) > <int>LARGE


cdef inline bint is_near(const Quad *quad) noexcept nogil:
    """Whether it is an upright rectangle, with coordinates so small that its edges come out exact."""
    cdef float furthest = max(fabsf(quad.x[0]), fabsf(quad.x[1]), fabsf(quad.y[0]), fabsf(quad.y[2]))
    return is_upright(quad) and furthest < 2**16


cdef void paint_upright(const Band *band, const Quad *quad, Cell cell, const Paint *paint) noexcept nogil:
    """Every line crosses the same columns. Unless the quad is large, this gives what `paint_turned` would."""
    cdef float u[CHUNK]
    cdef uint32_t columns[CHUNK]
    cdef uint32_t sampled[CHUNK]
    cdef double centre = 0.5 + nudge() * quad.linear
    cdef double wide = <double>quad.x[1] - quad.x[0], tall = <double>quad.y[2] - quad.y[0]
    cdef float box_width = quad.box[2] - quad.box[0], box_height = quad.box[3] - quad.box[1], v
    cdef double per_u = box_width / (wide * tall), per_v = box_height / (wide * tall)
    cdef int left = quad.left, top = max(quad.top, band.top), bottom = min(quad.bottom, band.bottom)
    cdef float first_u = <float>(quad.box[0] + (left + centre - quad.x[0]) * tall * per_u)
    cdef float du = <float>(tall * per_u)
    cdef int count, step, x, y, line, last_line, waiting = 0
    cdef bint large = is_large(quad)
    while left < quad.right:
        count, last_line = min(quad.right - left, <int>CHUNK), -1
        step = (count + LANES - 1) & -LANES
        for x in range(step):
            if large:
                u[x] = <float>(quad.box[0] + (left + x + centre - quad.x[0]) * (box_width / wide))
            else:
                u[x] = first_u + <float>(left - quad.left + x) * du
        find_columns(columns, count, cell, u)
        for y in range(top, bottom):
            if large:
                v = <float>(quad.box[1] + (y + centre - quad.y[0]) * (box_height / tall))
            else:
                v = <float>(quad.box[1] + (y + centre - quad.y[0]) * wide * per_v)
            line = <int>min(v, <float>(cell.height - 1)) if v > 0 else 0
            if quad.linear:
                filter_line(sampled + waiting * step, count, cell, u, v)
            elif line != last_line or not large:
                pick_columns(sampled + waiting * step, count, cell, columns, line)
            last_line, waiting = line, waiting + 1
            # A small quad's lines are laid together. A large one's go singly, and serve again if they repeat.
            if large or (waiting + 1) * step > CHUNK or y + 1 == bottom:
                lay(pixel_at(band, left, y + 1 - waiting), band.step, sampled, step, count, waiting, paint)
                waiting = 0
        left += count


cdef void paint_turned(const Band *band, const Quad *quad, Cell cell, const Paint *paint) noexcept nogil:
    """The pixels whose centres are in the quad. Quads with a common edge share none and miss none."""
    cdef uint32_t sampled[CHUNK]
    cdef double ux = <double>quad.x[1] - quad.x[0], uy = <double>quad.y[1] - quad.y[0]
    cdef double vx = <double>quad.x[2] - quad.x[0], vy = <double>quad.y[2] - quad.y[0]
    cdef double area = ux * vy - uy * vx
    if area == 0:
        return
    cdef double per_u = (quad.box[2] - quad.box[0]) / area, per_v = (quad.box[3] - quad.box[1]) / area
    cdef double back = nudge() * quad.linear, low, high, across, down
    cdef float u, v, du = <float>(vy * per_u), dv = <float>(-uy * per_v)
    cdef int y, left, right, done, count
    cdef uint32_t *to
    for y in range(max(quad.top, band.top), min(quad.bottom, band.bottom)):
        low, high = INFINITY, -INFINITY
        cross(quad, 0, 1, y + 0.5, &low, &high)
        cross(quad, 1, 3, y + 0.5, &low, &high)
        cross(quad, 3, 2, y + 0.5, &low, &high)
        cross(quad, 2, 0, y + 0.5, &low, &high)
        left = <int>min(max(ceil(low - 0.5), <double>quad.left), <double>quad.right)
        right = <int>min(max(ceil(high - 0.5), <double>quad.left), <double>quad.right)
        across, down = left + 0.5 + back - quad.x[0], y + 0.5 + back - quad.y[0]
        u = <float>(quad.box[0] + (across * vy - down * vx) * per_u)
        v = <float>(quad.box[1] + (down * ux - across * uy) * per_v)
        done = 0
        while left + done < right:
            count = min(right - left - done, <int>CHUNK)
            to = pixel_at(band, left + done, y)
            if quad.is_styled:
                lay_styled(to, sampled, done, count, &quad.style, cell, u, v, du, dv, paint)
            else:
                sample_span(sampled, done, count, cell, u, v, du, dv, quad.linear)
                lay(to, 0, sampled, 0, count, 1, paint)
            done += count


cdef inline void cross(const Quad *quad, int a, int b, double y, double *low, double *high) noexcept nogil:
    """Widen a span to where the edge from corner `a` to `b` crosses the line at `y`."""
    cdef double from_y = quad.y[a], to_y = quad.y[b], x
    if (from_y < y) != (to_y < y):
        # This form gives the same bits whichever way round the edge is.
        x = (quad.x[a] * (to_y - y) + quad.x[b] * (y - from_y)) / (to_y - from_y)
        low[0], high[0] = min(low[0], x), max(high[0], x)


include "many_views.pxi"
