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

cdef struct Views:
    const Scene *scene
    Band first
    Py_ssize_t words  # of each picture
    const double *shifts
    Scratch *scratches
    Bunch *bunches
    Extent *extents
    int bunch_count


cdef int draw_pictures(const Scene *scene, Band first, const double *shifts, int count) except -1:
    """Pictures that lie end to end, with the view at each of `shifts`. It is not turned."""
    cdef Py_ssize_t words = first.step * first.bottom
    cdef int threads = threads_for(<double>count * words / 4), thread
    cdef size_t bunches = max(scene.rows.count - scene.rows.first + BUNCH - 1, 0) // BUNCH
    cdef size_t own = (bunches * BUNCH + 1) * sizeof(int)
    cdef Workspace workspace = take_workspace(
        threads, <uint64_t>bunches * (sizeof(Bunch) + sizeof(Extent)) + <uint64_t>own * threads
    )
    cdef Views views = Views(scene, first, words, shifts, workspace.scratches, NULL, NULL, bunches)
    views.bunches = <Bunch *>workspace.lists
    views.extents = <Extent *>(views.bunches + bunches)
    for thread in range(threads):
        workspace.scratches[thread].quads = NULL
        workspace.scratches[thread].spare = <char *>(views.extents + bunches) + own * thread
    measure(scene[0], views.bunches, views.extents, bunches)
    run_in_parts(draw_views, &views, count, 1, threads)
    return put_back(workspace)


cdef void draw_views(void *shared, int thread, int start, int stop) noexcept nogil:
    cdef const Views *views = <Views *>shared
    cdef Scene scene = views.scene[0]
    cdef Scratch *scratch = &views.scratches[thread]
    cdef Band band = views.first
    cdef int *rows = <int *>scratch.spare
    cdef int view, place
    start_scratch(scratch, views.scratches)
    for view in range(start, stop):
        band.pixels = views.first.pixels + view * views.words
        scene.lens.shift[0], scene.lens.shift[1] = views.shifts[2 * view], views.shifts[2 * view + 1]
        if scene.clears:
            fill(&band, 0, 0, band.width, band.bottom, scene.background)
        for place in range(rows_near(&scene, views.bunches, views.extents, views.bunch_count, rows)):
            paint_row(&scene, band, scratch, rows[place])


cdef inline void paint_row(const Scene *scene, Band band, Scratch *scratch, int row) noexcept nogil:
    cdef Placed placed
    cdef Entry entry
    aim_look(&scratch.looks, scene, row)
    locate(scene, scratch, row, &entry, &placed)
    if not reaches(&entry, &band):
        return
    find_in_cache(scratch, &entry, &placed)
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
