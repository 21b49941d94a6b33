# Part of raster.pyx: many small pictures of one draw list. They share their cache, and each looks only at
# the rows whose boxes in the world meet it.

from libc.math cimport NAN, isnan

from ecs_sprites.kernels.looks cimport aim_look
from ecs_sprites.kernels.quads cimport layer_of

cdef enum:
    BUNCH = 32  # rows that share a box, which saves looking at theirs

cdef struct Bunch:
    float left[BUNCH]
    float top[BUNCH]
    float right[BUNCH]
    float bottom[BUNCH]

cdef struct Extent:
    float left, top, right, bottom


cdef class ManyViews:
    """What `model` would draw, in each of `targets`, with its view at each of `shifts`. It is not turned."""

    cdef Rasteriser model
    cdef uint32_t[:, :, :] targets
    cdef const double[:, :] shifts
    cdef Bunch *bunches
    cdef Extent *extents
    cdef int count

    def __init__(self, Rasteriser model not None, uint32_t[:, :, :] targets not None, shifts):
        self.model, self.targets, self.shifts = model, targets, shifts
        sizes = (targets.shape[0], targets.shape[1], targets.shape[2], self.shifts.shape[1])
        if sizes != (self.shifts.shape[0], model.target.shape[0], model.target.shape[1], 2):
            raise ValueError("there must be a shift for each picture, and all must have the model's size")
        if targets.shape[2] > 1 and targets.strides[2] != 4:
            raise ValueError("each line of a picture must be one piece of memory")
        self.count = max(model.scene.rows.count - model.scene.rows.first + BUNCH - 1, 0) // BUNCH
        self.bunches = <Bunch *>malloc((self.count + 1) * sizeof(Bunch))
        self.extents = <Extent *>malloc((self.count + 1) * sizeof(Extent))
        if not (self.bunches and self.extents):
            raise MemoryError
        measure(model.scene, self.bunches, self.extents, self.count)

    def __dealloc__(self):
        free(self.bunches)
        free(self.extents)

    def draw(self, int first, int end):
        """Draw the pictures from `first` up to `end`, without the GIL."""
        cdef Scene scene = self.model.scene
        cdef Py_ssize_t step = self.targets.strides[1] // 4
        cdef Band band = Band(NULL, step, self.targets.shape[2], 0, self.targets.shape[1])
        cdef bint clears = self.model.background is not None
        cdef uint32_t background = self.model.background if clears else 0
        cdef Workspace workspace = take_workspace()
        cdef Scratch *scratch = workspace.scratch
        cdef int *rows = <int *>malloc((<size_t>self.count * BUNCH + 1) * sizeof(int))
        cdef int view, place, found
        try:
            if not rows:
                raise MemoryError
            with nogil:
                for view in range(max(first, 0), min(end, self.targets.shape[0])):
                    band.pixels = &self.targets[view, 0, 0]
                    scene.lens.shift[0], scene.lens.shift[1] = self.shifts[view, 0], self.shifts[view, 1]
                    if clears:
                        fill(&band, 0, 0, band.width, band.bottom, background)
                    found = rows_near(&scene, self.bunches, self.extents, self.count, rows)
                    for place in range(found):
                        paint_row(&scene, band, scratch, rows[place])
        finally:
            put_back(workspace)
            free(rows)


cdef inline void paint_row(const Scene *scene, Band band, Scratch *scratch, int row) noexcept nogil:
    cdef Placed placed
    cdef Entry entry
    aim_look(&scratch.looks, scene, row)
    placed.look = sliding_look(scene, scratch, row)
    if not slide_look(scene, row, &entry, &placed):
        locate_any(scene, scratch, row, &entry, &placed)
    if not reaches(&entry, &band):
        return
    find_in_cache(&scratch.cache, &entry, &placed)
    cdef int end = min(entry.bottom, band.bottom)
    band.top = max(entry.top, 0)
    mark_cached(&entry, &placed)
    while band.top < end:
        band.bottom = min(band.top + <int>MOST_LINES, end)
        paint_entry(scene, &band, scratch, &entry, row, ~<uint64_t>0)
        band.top = band.bottom


cdef void measure(Scene scene, Bunch *bunches, Extent *extents, int count) noexcept nogil:
    """Through a camera that changes nothing, onto a picture of no size, a quad's corners are the world's."""
    cdef Quad quad
    cdef Extent box
    cdef Extent *extent
    cdef const LayerRecord *layer
    cdef int number, place, row
    scene.lens.shift, scene.lens.half_view, scene.lens.size = [0, 0], [0, 0], [0, 0]
    scene.lens.turn, scene.lens.stretch = [1, 0], [1, 1]
    for number in range(count):
        extent = &extents[number]
        extent[0] = Extent(INFINITY, INFINITY, -INFINITY, -INFINITY)
        for place in range(BUNCH):
            row, quad.x[0] = scene.rows.first + number * BUNCH + place, NAN
            box = Extent(INFINITY, INFINITY, -INFINITY, -INFINITY)
            if row < scene.rows.count and find_form(&scene, row, &quad):
                find_corners(&scene, row, &quad.form, &quad)
            if not isnan(quad.x[0]):
                layer = layer_of(&scene, row)
                if layer.on_screen or layer.parallax[0] != 1 or layer.parallax[1] != 1:
                    box = Extent(-INFINITY, -INFINITY, INFINITY, INFINITY)
                else:
                    box.left = min(quad.x[0], quad.x[1], quad.x[2], quad.x[3])
                    box.top = min(quad.y[0], quad.y[1], quad.y[2], quad.y[3])
                    box.right = max(quad.x[0], quad.x[1], quad.x[2], quad.x[3])
                    box.bottom = max(quad.y[0], quad.y[1], quad.y[2], quad.y[3])
            bunches[number].left[place], bunches[number].top[place] = box.left, box.top
            bunches[number].right[place], bunches[number].bottom[place] = box.right, box.bottom
            extent.left = box.left if box.left < extent.left else extent.left
            extent.top = box.top if box.top < extent.top else extent.top
            extent.right = box.right if box.right > extent.right else extent.right
            extent.bottom = box.bottom if box.bottom > extent.bottom else extent.bottom


cdef int rows_near(
    const Scene *scene, const Bunch *bunches, const Extent *extents, int count, int *rows
) noexcept nogil:
    """Fill `rows` with those that may be in view, and return how many there are."""
    cdef float x = scene.lens.shift[0] + scene.lens.half_view[0]
    cdef float y = scene.lens.shift[1] + scene.lens.half_view[1]
    # The margin is for snapping, and for what floats lose far from the origin.
    cdef float margin = 1 + (fabsf(x) + fabsf(y)) / (1 << 20)
    cdef float across = (scene.lens.half_view[0] + 1) / scene.lens.turn[0] + margin
    cdef float down = (scene.lens.half_view[1] + 1) / scene.lens.turn[0] + margin
    cdef float left = x - across, top = y - down, right = x + across, bottom = y + down
    cdef const Bunch *bunch
    cdef const Extent *extent
    cdef int meets[BUNCH]
    cdef int number, place, some, found = 0
    for number in range(count):
        bunch, extent, some = &bunches[number], &extents[number], 0
        if (extent.left < right) & (extent.right > left) & (extent.top < bottom) & (extent.bottom > top):
            for place in range(BUNCH):
                meets[place] = (
                    (bunch.left[place] < right) & (bunch.right[place] > left)
                    & (bunch.top[place] < bottom) & (bunch.bottom[place] > top)
                )
                some |= meets[place]
            for place in range(BUNCH if some else 0):
                rows[found] = scene.rows.first + number * BUNCH + place
                found += meets[place]
    return found
