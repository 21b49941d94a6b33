# The rasteriser's vertex stage: shaders/sprite.vertex.glsl, for one row of the draw list.
# Users keep pictures to test against, so the order and precision of this arithmetic matter.

from libc.math cimport ceilf, fabsf, floorf, isnan, sqrtf
from libc.stdint cimport int16_t, int32_t, uint32_t
from libc.string cimport memset

from ecs_sprites.kernels.pixels cimport (
    CIRCLE, CUTOUT, LINE, OPAQUE, Attribute, Cell, Form, Lens, Paint, Quad, Style, project,
)


cdef enum:
    ON_SCREEN_BIT = 31  # of `style`
    MOST_SHAPING = 32

cdef enum:
    OWN_FILTER, NEAREST_FILTER, LINEAR_FILTER, SMOOTH_FILTER

cdef enum:
    ANCHOR_FRACTION = 1
    ANCHOR_PIXELS = 2

cdef struct Packed:
    # A small field, which shares a word with others.
    Attribute word
    uint32_t shift, mask

cdef struct Rows:
    int first, count  # those from `first` up to `count` are drawn
    Attribute shaping[MOST_SHAPING]  # the attributes, other than those in `UNSHAPING`, that rows do not share
    int shaping_count
    bint has_outlines, has_matrices  # whether any row may have one
    # raster.pyx fills these by their order in `ATTRIBUTES` and `PACKED`.
    Attribute position, sprite, frame, style, color, scale, rotation, anchor, crop, matrix_x, matrix_y, flash
    Attribute outline, form
    Packed layer, cutoff, blend, filter, flip_x, flip_y, visible, shape, tiled

cdef struct FrameRecord:
    double trimmed[4]
    double anchor[2]
    double size[2]
    double start, width, height, unused  # of its cell
    double borders[4]

cdef struct SpriteRecord:
    double first, last, filter, first_halved

cdef struct LayerRecord:
    double parallax[2]
    double on_screen, unused

cdef struct Scene:
    Rows rows
    const FrameRecord *frames
    const SpriteRecord *sprites
    const LayerRecord *layers
    const uint32_t *texels
    Py_ssize_t frame_count, sprite_count, layer_count, texel_count, lowest_layer
    Lens lens
    int min_alpha
    bint clears
    uint32_t background
    bint is_crowded  # whether it pays for cached sprites to hide and be hidden


cdef inline const float *floats_of(Attribute attribute, int row) noexcept nogil:
    return <const float *>(attribute.first + attribute.step * row)


cdef inline uint32_t word_of(Attribute attribute, int row) noexcept nogil:
    return (<const uint32_t *>(attribute.first + attribute.step * row))[0]


cdef inline int bits_of(Packed field, int row) noexcept nogil:
    return word_of(field.word, row) >> field.shift & field.mask


cdef inline float rounded(float value) noexcept nogil:
    return floorf(value + <float>0.5)


cdef inline Paint paint_of(const Scene *scene, int row) noexcept nogil:
    cdef Paint paint
    paint.tint, paint.flash = word_of(scene.rows.color, row), word_of(scene.rows.flash, row)
    paint.blend, paint.cutoff = bits_of(scene.rows.blend, row), bits_of(scene.rows.cutoff, row)
    paint.min_alpha, paint.row = scene.min_alpha, row
    return paint


cdef inline bint find_cell(const Scene *scene, int record, Cell *cell) noexcept nogil:
    """False if it does not lie within the texels."""
    cdef const FrameRecord *frame = &scene.frames[record]
    cdef double area = frame.width * frame.height
    if not (2 <= frame.width < 2**22 and 2 <= frame.height < 2**22 and area < 2.0**31):
        return False
    if not 0 <= frame.start <= scene.texel_count - area:
        return False
    cell[0] = Cell(scene.texels + <Py_ssize_t>frame.start, <int>frame.width, <int>frame.height)
    return True


cdef inline bint find_corners(const Scene *scene, int row, const Form *form, Quad *quad) noexcept nogil:
    """False if the row shows nowhere in the picture."""
    cdef const Rows *rows = &scene.rows
    return project(
        quad, form, &scene.lens, floats_of(rows.position, row), floats_of(rows.scale, row),
        floats_of(rows.rotation, row)[0], floats_of(rows.matrix_x, row), floats_of(rows.matrix_y, row),
    )


cdef inline bint find_form(const Scene *scene, int row, Quad *quad) noexcept nogil:
    """Set a quad's form and style. False if the row can show nothing."""
    cdef Paint paint = paint_of(scene, row)
    cdef uint32_t number = word_of(scene.rows.sprite, row)
    cdef uint32_t slot = number << 1 ^ <uint32_t>(<int32_t>number >> 31)
    if slot >= <size_t>scene.sprite_count or not bits_of(scene.rows.visible, row) or not paint.tint >> 24:
        return False
    cdef const SpriteRecord *sprite = &scene.sprites[slot]
    cdef int index = <int32_t>word_of(scene.rows.frame, row), side
    cdef int filtering = bits_of(scene.rows.filter, row)
    cdef double record = min(sprite.first + max(index, 0), sprite.last)
    if not 0 <= record < scene.frame_count:
        return False
    quad.form.record = <int>record
    if filtering == OWN_FILTER:
        filtering = NEAREST_FILTER + (sprite.filter == 1) + 2 * (sprite.filter == 2)
    quad.form.linear = filtering != NEAREST_FILTER
    cdef const FrameRecord *frame = &scene.frames[quad.form.record]
    cdef const float *size = floats_of(scene.rows.form, row)
    cdef float whole[4]  # the anchor and the size
    whole = [<float>frame.anchor[0], <float>frame.anchor[1], <float>frame.size[0], <float>frame.size[1]]
    quad.form.is_styled = (
        not (isnan(size[0]) and isnan(size[1])) or filtering == SMOOTH_FILTER
        or word_of(scene.rows.outline, row) >> 24 != 0 or bits_of(scene.rows.shape, row) != 0
    )
    if not quad.form.is_styled:
        _find_box(frame, paint, quad)
    elif not _restyle(scene, row, sprite, filtering, whole, quad):
        return False
    if not _crop(floats_of(scene.rows.crop, row), quad):
        return False
    _find_edges(&scene.rows, row, whole, &quad.form)
    for side in range(0 if quad.form.is_styled else 4):
        quad.form.box[side] -= <float>frame.trimmed[side & 1] - <float>1
    aim(scene, row, &quad.form)
    return True


cdef inline void _find_box(const FrameRecord *frame, Paint paint, Quad *quad) noexcept nogil:
    """The part of the frame that is drawn."""
    cdef float *box = quad.form.box
    cdef float end
    cdef int axis
    cdef bint whole = paint.blend == OPAQUE or (paint.blend == CUTOUT and paint.cutoff == 0)
    for axis in range(4):
        box[axis] = <float>frame.trimmed[axis]
    quad.form.as_trimmed = not whole
    if whole or quad.form.linear:
        for axis in range(2):
            end = <float>frame.size[axis]
            box[axis] = 0 if whole else max(box[axis] - <float>1, <float>0)
            box[axis + 2] = end if whole else min(box[axis + 2] + <float>1, end)


cdef inline bint _restyle(
    const Scene *scene, int row, const SpriteRecord *sprite, int filtering, float *whole, Quad *quad
) noexcept nogil:
    """shaders/styled.vertex.glsl. It changes `whole` to suit the row's size. False if nothing shows."""
    cdef const Rows *rows = &scene.rows
    cdef const float *form = floats_of(rows.form, row)
    cdef const FrameRecord *frame = &scene.frames[quad.form.record]
    cdef Style *style = &quad.style
    cdef float density[2]
    cdef float margin
    cdef int axis
    memset(style, 0, sizeof(Style))
    style.shape, style.tiled = bits_of(rows.shape, row), bits_of(rows.tiled, row)
    style.outline, style.radius, style.line_width = word_of(rows.outline, row), form[2], form[3]
    cdef float zoom = _find_density(scene, row, density)
    if style.shape:
        style.density = sqrtf(density[0] * density[1])
        if zoom < 1 and (style.line_width > 0 or style.outline >> 24):
            style.line_width = _thickened(form[3] if form[3] > 0 else 1, zoom, style.density)
        if bits_of(rows.filter, row) == OWN_FILTER:
            quad.form.linear = style.shape == CIRCLE or style.radius > 0
    style.linear, quad.form.as_trimmed = quad.form.linear, False
    for axis in range(2):
        style.side[axis] = whole[2 + axis]
        style.size[axis] = whole[2 + axis] = style.side[axis] if isnan(form[axis]) else form[axis]
        if not (style.size[axis] > 0 and (style.shape or style.side[axis] > 0)):
            return False
        if style.shape and zoom < 1:
            style.size[axis] = whole[2 + axis] = _thickened(style.size[axis], zoom, density[axis])
        whole[axis] = whole[axis] * style.size[axis] / max(style.side[axis], <float>1)
        style.borders[axis], style.borders[axis + 2] = frame.borders[axis], frame.borders[axis + 2]
        margin = <int>(style.outline >> 24 != 0)
        if style.shape:
            margin = quad.form.linear / max(density[axis], <float>1e-6)
        quad.form.box[axis], quad.form.box[axis + 2] = -margin, style.size[axis] + margin
    if style.shape == LINE:
        whole[0], whole[1] = 0, style.size[1] / 2
    if style.shape:
        return True
    if filtering == SMOOTH_FILTER and not _choose_half(scene, sprite, density, quad):
        return False
    frame = &scene.frames[quad.form.record]
    for axis in range(2):
        style.factor[axis], style.shift[axis] = frame.size[axis] / style.side[axis], 1 - frame.trimmed[axis]
    return True


cdef inline float _thickened(float length, float zoom, float density) noexcept nogil:
    """Zooming out never makes a shape, or its edge, thinner than one of the picture's pixels."""
    return max(length, min(length / zoom, <float>1 / density))


cdef inline float _find_density(const Scene *scene, int row, float *density) noexcept nogil:
    """About how many of the picture's pixels a pixel of the row's size takes, along each of its axes.

    Gives the part of that which is due to the camera and the window.
    """
    cdef const float *scale = floats_of(scene.rows.scale, row)
    cdef const float *across = floats_of(scene.rows.matrix_x, row)
    cdef const float *down = floats_of(scene.rows.matrix_y, row)
    cdef float cosine = scene.lens.turn[0], sine = scene.lens.turn[1]
    cdef float zoom = sqrtf(cosine * cosine + sine * sine) if _moves(scene, row) else <float>1
    cdef float stretch = min(scene.lens.stretch[0], scene.lens.stretch[1])
    cdef float both = sqrtf(fabsf(across[0] * down[1] - across[1] * down[0])) * zoom * stretch
    density[0], density[1] = fabsf(scale[0]) * both, fabsf(scale[1]) * both
    return zoom * stretch


cdef inline bint _choose_half(
    const Scene *scene, const SpriteRecord *sprite, const float *density, Quad *quad
) noexcept nogil:
    """Take the copy of the frame that has between one and two texels to a pixel. False if there is none."""
    cdef Style *style = &quad.style
    cdef bint stretches = not style.tiled
    cdef float texels[2]
    cdef float side = min(max(style.side[0], style.side[1]), <float>2**30)
    cdef int level = 0, axis
    for axis in range(4):
        stretches &= style.borders[axis] == 0
    for axis in range(2):
        texels[axis] = (style.side[axis] / style.size[axis] if stretches else <float>1) / density[axis]
    while max(texels[0], texels[1]) > <float>1.99 and side > 1 and sprite.first_halved > 0:
        texels[0], texels[1], side, level = texels[0] / 2, texels[1] / 2, ceilf(side / 2), level + 1
    for axis in range(2):
        style.spread[axis] = min(max(texels[axis] - <float>1, <float>0), <float>1) / 2
    cdef double record = quad.form.record
    if level:
        record += sprite.first_halved - sprite.first + (level - 1) * (sprite.last - sprite.first + 1)
    if not 0 <= record < scene.frame_count:
        return False
    quad.form.record = <int>record
    return True


cdef inline bint _crop(const float *crop, Quad *quad) noexcept nogil:
    """False if nothing is left."""
    cdef float *box = quad.form.box
    cdef float end
    cdef int axis
    if not (isnan(crop[0]) or isnan(crop[1]) or isnan(crop[2]) or isnan(crop[3])):
        quad.form.as_trimmed = False
        for axis in range(2):
            end = crop[axis] + crop[axis + 2]
            box[axis] = max(box[axis], crop[axis])
            box[axis + 2] = box[axis + 2] if box[axis + 2] < end else end
    return box[2] > box[0] and box[3] > box[1]


cdef inline void _find_edges(const Rows *rows, int row, const float *whole, Form *form) noexcept nogil:
    cdef const float *anchor = floats_of(rows.anchor, row)
    cdef int side, flips
    cdef float pivot[2]
    pivot = [whole[0], whole[1]]
    if anchor[2] == <int>ANCHOR_PIXELS:
        pivot = [anchor[0], anchor[1]]
    elif anchor[2] == <int>ANCHOR_FRACTION:
        pivot = [anchor[0] * whole[2], anchor[1] * whole[3]]
    for side in range(4):
        flips = bits_of(rows.flip_y if side & 1 else rows.flip_x, row)
        form.edges[side] = (form.box[side] - pivot[side & 1]) * (1 - 2 * flips)


cdef inline const LayerRecord *layer_of(const Scene *scene, int row) noexcept nogil:
    cdef Py_ssize_t number = <int16_t>bits_of(scene.rows.layer, row) - scene.lowest_layer
    return &scene.layers[min(max(number, 0), scene.layer_count - 1)]


cdef inline bint _moves(const Scene *scene, int row) noexcept nogil:
    """Whether the camera has any effect on it."""
    return layer_of(scene, row).on_screen == 0 and not word_of(scene.rows.style, row) >> ON_SCREEN_BIT


cdef inline void aim(const Scene *scene, int row, Form *form) noexcept nogil:
    """Tell a form how the camera sees its row's layer."""
    cdef const LayerRecord *layer = layer_of(scene, row)
    cdef bint in_world = _moves(scene, row)
    cdef float shift
    cdef int axis
    for axis in range(2):
        shift = scene.lens.shift[axis] * <float>layer.parallax[axis] if in_world else <float>0
        form.centre[axis] = (rounded(shift) if scene.lens.snap else shift) + scene.lens.half_view[axis]
    form.cosine = scene.lens.turn[0] if in_world else <float>1
    form.sine = scene.lens.turn[1] if in_world else <float>0
