# Part of raster.pyx: drawing in bands that fit the processor's cache, each in two passes.
#
# On many servers no load starts until it is known where each earlier store goes. So the loops here gather
# what they find as bits, and do not append it to lists.

cdef enum:
    MOST_BANDS = 32  # at once, with a bit for each in a word
    AHEAD = 12  # entries that are fetched before they are needed
    BAND_PIXELS = 150_000  # at most, unless the picture is very wide

cdef struct Job:
    const Scene *scene
    Placing placing
    Scratch *scratches
    Laying laying


cdef int draw_picture(const Scene *scene, Band picture, Laying laying, double work) except -1:
    cdef int threads = threads_for(work), thread, lines = picture.bottom
    cdef size_t count = max(scene.rows.count - scene.rows.first, 0) + <size_t>BLOCK
    cdef size_t batches = count // BATCH + 1, hidden = hidden_length(picture.width) * sizeof(uint32_t)
    cdef size_t own = (count * sizeof(Seen) + hidden + laying_bytes(&laying) + 127) // 64 * 64
    cdef Workspace workspace = take_workspace(
        threads, <uint64_t>own * threads + <uint64_t>count * (sizeof(Entry) + 8) + batches * sizeof(int)
    )
    cdef Job job
    cdef Placing *placing = &job.placing
    cdef Scratch *scratch
    job.scene, job.scratches, job.laying, placing.part = scene, workspace.scratches, laying, picture
    # Threads end together only if each has several bands.
    placing.shift = 5 + (picture.width * <int>MOST_LINES <= BAND_PIXELS and lines > (threads - 1) * 256)
    placing.entries = <Entry *>(workspace.lists + own * threads)
    placing.reached = <uint32_t *>(placing.entries + count)
    placing.is_placed = <int *>(placing.reached + 2 * count)
    for thread in range(threads):
        scratch = &workspace.scratches[thread]
        scratch.entries, scratch.reached = placing.entries, placing.reached
        scratch.quads = placing.reached + count
        scratch.seen = <Seen *>(workspace.lists + own * thread)
        scratch.hidden.words = <uint32_t *>(scratch.seen + count)
        scratch.spare = <char *>scratch.hidden.words + hidden
    while placing.part.top < lines:
        placing.part.bottom = min(placing.part.top + (<int>MOST_BANDS << placing.shift), lines)
        placing.taken = 0
        memset(placing.is_placed, 0, batches * sizeof(int))
        run_in_parts(draw_band, &job, placing.part.bottom - placing.part.top, 1 << placing.shift, threads)
        placing.part.top = placing.part.bottom
    return put_back(workspace)


cdef void draw_band(void *shared, int thread, int start, int stop) noexcept nogil:
    cdef Job *job = <Job *>shared
    cdef const Scene *scene = job.scene
    cdef Scratch *scratch = &job.scratches[thread]
    cdef Band band = job.placing.part
    cdef int rows = scene.rows.count - scene.rows.first, number = start >> job.placing.shift
    cdef int first = 0, seen = 0
    cdef bint is_dense = False
    if start_scratch(scratch, job.scratches):
        memset(scratch.hidden.words, 255, hidden_length(band.width) * sizeof(uint32_t))
        start_laying(&job.laying, scratch.spare)
    band.top, band.bottom, scratch.stack.count = band.top + start, band.top + stop, 0
    start_hidden(&scratch.hidden, band.width, stop - start)
    # Rows are placed only as they are needed, so that those behind a full picture cost nothing.
    while first < rows and not all_is_hidden(&scratch.hidden):
        place_batch(scene, &job.placing, scratch, first // <int>BATCH)
        seen = find_seen(scene, &band, number, scratch, first, min(first + <int>BATCH, rows), seen, &is_dense)
        first += BATCH
    if scene.clears and needs_clearing(scene, &band, scratch):
        fill(&band, 0, band.top, band.width, band.bottom, scene.background)
    paint_seen(scene, &band, scratch, seen)
    lay_band(&job.laying, &band, scratch.spare)


cdef inline bint needs_clearing(const Scene *scene, const Band *band, Scratch *scratch) noexcept nogil:
    # Clearing also brings the band into the processor's cache, where a crowd's small sprites want it.
    if scene.is_crowded and scratch.stack.count < band.width // <int>FRAGMENT * (band.bottom - band.top):
        return True
    return not all_is_hidden(&scratch.hidden)


cdef int find_seen(
    const Scene *scene, const Band *band, int number, Scratch *scratch, int first, int end, int count,
    bint *is_dense,
) noexcept nogil:
    """Add the rows of some entries that can be seen in a band to the `count` so far. Gives the new count.

    `is_dense` says whether most of the last entries were hidden.
    """
    cdef int places[BATCH]
    cdef Seen *found = scratch.seen + count
    cdef const Entry *entry
    cdef const CachedSprite *sprite
    cdef Paint paint
    cdef Entry run = Entry(0, 0, 0, 0)
    cdef uint64_t bits
    cdef int length = 0, shown = 0, place, row
    while first < end:
        bits = bits_at(scratch.reached + first, number)
        while bits:
            places[length] = first + lowest_bit(bits)
            prefetch(&scratch.entries[places[length]])
            length, bits = length + 1, bits & bits - 1
        first += BLOCK
    cdef int reaching = length
    if is_dense[0]:
        length = drop_hidden(band, scratch, places, length)
    for place in range(length):
        entry, row = &scratch.entries[places[place]], scene.rows.count - 1 - places[place]
        prefetch(&scratch.entries[places[min(place + <int>AHEAD, length - 1)]])
        found[place] = Seen(row, -1, ~<uint64_t>0)
        if entry.right > 0 and (scene.is_crowded or entry.right - entry.left >= band.width // 2):
            found[place].lines = box_shows(
                &scratch.hidden, max(entry.left, 0), max(entry.top, band.top) - band.top,
                min(entry.right, band.width), min(entry.bottom, band.bottom) - band.top, False,
            ) and sample_row(scene, band, scratch, entry, row, &found[place].fragments)
        elif entry.right > 0:
            pass  # where there is no crowd, it is quicker to draw a small row than to find what it hides
        elif scene.is_crowded:
            sprite, paint = sprite_in(scratch, entry), paint_of(scene, row)
            found[place].lines = lines_seen(
                &scratch.hidden, band, sprite, lines_in(scratch, entry), entry.left, entry.top,
                hides(&paint) & sprite.has_solid,
            )
        elif sprite_in(scratch, entry).is_solid:
            paint = paint_of(scene, row)
            if hides(&paint):
                add_to_run(&run, band, scratch, entry)
        shown += found[place].lines != 0
    hide_run(&run, band, scratch)
    for place in range(length if shown < length else 0):
        scratch.seen[count] = found[place]
        count += scratch.seen[count].lines != 0
    is_dense[0] = 2 * shown < reaching
    return found - scratch.seen + shown


cdef inline void add_to_run(
    Entry *run, const Band *band, Scratch *scratch, const Entry *entry
) noexcept nogil:
    """Solid tiles that lie side by side hide one box, and may leave nothing to clear."""
    cdef int right = entry.left + sprite_in(scratch, entry).width
    cdef int bottom = entry.top + lines_in(scratch, entry).count
    if right != run.left or entry.top != run.top or bottom != run.bottom:
        hide_run(run, band, scratch)
        run.top, run.right, run.bottom = entry.top, right, bottom
    run.left = entry.left


cdef void hide_run(const Entry *run, const Band *band, Scratch *scratch) noexcept nogil:
    box_shows(
        &scratch.hidden, max(run.left, 0), max(run.top, band.top) - band.top, min(run.right, band.width),
        min(run.bottom, band.bottom) - band.top, True,
    )


cdef inline const CachedSprite *sprite_in(const Scratch *scratch, const Entry *entry) noexcept nogil:
    return <CachedSprite *>cached(&scratch.cache, -entry.right)


cdef inline const Map *lines_in(const Scratch *scratch, const Entry *entry) noexcept nogil:
    return <Map *>cached(&scratch.cache, entry.bottom)


cdef int drop_hidden(const Band *band, const Scratch *scratch, int *places, int length) noexcept nogil:
    """Take out of `places` the small cached sprites whose boxes are hidden. Gives how many are left."""
    cdef const Entry *entry
    cdef uint64_t bits
    cdef int first = 0, kept = 0, place
    while first < length:
        bits = 0
        for place in range(first, min(first + 64, length)):
            entry = &scratch.entries[places[place]]
            prefetch(&scratch.entries[places[min(place + 2 * <int>AHEAD, length - 1)]])
            bits |= <uint64_t>(entry.right > 0 or not sprite_is_surely_hidden(
                &scratch.hidden, band, sprite_in(scratch, entry), lines_in(scratch, entry),
                entry.left, entry.top,
            )) << (place - first)
        while bits:
            places[kept] = places[first + lowest_bit(bits)]
            kept, bits = kept + 1, bits & bits - 1
        first += 64
    return kept


cdef bint sample_row(
    const Scene *scene, const Band *band, Scratch *scratch, const Entry *entry, int row, int *fragments
) noexcept nogil:
    """If a row can hide others, do so, and put its colours on the stack. False if none can be seen."""
    cdef Paint paint = paint_of(scene, row)
    cdef Quad quad
    cdef Cell cell
    cdef int top = max(entry.top, band.top), bottom = min(entry.bottom, band.bottom)
    cdef int width = min(entry.right, band.width) - max(entry.left, 0)
    if not (hides(&paint) and has_room(&scratch.stack, width, bottom - top)):
        return True
    if not prepare(scene, scratch, &quad, &cell, &paint):
        return False
    if is_filled_box(&quad):
        return box_shows(&scratch.hidden, quad.left, top - band.top, quad.right, bottom - band.top, True)
    fragments[0] = scratch.stack.count
    draw_quad(band, &quad, cell, &paint, &scratch.hidden, &scratch.stack)
    return scratch.stack.count > fragments[0]


cdef inline bint is_filled_box(const Quad *quad) noexcept nogil:
    return quad.form.is_styled and is_block(&quad.style) and is_upright(quad)


cdef bint prepare(const Scene *scene, Scratch *scratch, Quad *quad, Cell *cell, Paint *paint) noexcept nogil:
    """The quad and the cell of a paint's row. False if there is nothing to draw."""
    cdef const Look *look = look_of(&scratch.looks, &scene.rows, paint.row)
    cdef Art art
    if look:
        quad.form, cell[0] = look.form, look.art.cell
        if look.is_shaded:
            paint[0] = unshaded(paint[0])
        return find_corners(scene, paint.row, &look.form, quad)
    cdef int place = scene.rows.count - 1 - paint.row
    if scratch.quads and bits_of(scene.rows.shape, paint.row) and scratch.quads[place]:
        quad[0], cell[0] = (<Quad *>cached(&scratch.cache, scratch.quads[place]))[0], Cell(NULL, 0, 0)
        return True
    if not find_look(scene, scratch, paint.row, quad, &art, paint, True):
        return False
    cell[0] = art.cell
    return find_corners(scene, paint.row, &quad.form, quad)


cdef void paint_seen(const Scene *scene, const Band *band, Scratch *scratch, int count) noexcept nogil:
    cdef Seen seen
    cdef Paint paint
    cdef int place, front = scene.rows.count - 1
    for place in range(count - 1, -1, -1):
        seen = scratch.seen[place]
        prefetch(&scratch.entries[front - scratch.seen[max(place - <int>AHEAD, 0)].row])
        if seen.fragments < 0:
            paint_entry(scene, band, scratch, &scratch.entries[front - seen.row], seen.row, seen.lines)
        else:
            paint = paint_of(scene, seen.row)
            blend_fragments(band, &scratch.stack, seen.fragments, scratch.stack.count, &paint)
            scratch.stack.count = seen.fragments


cdef inline bint is_plain(const Scene *scene, int row) noexcept nogil:
    cdef const Rows *rows = &scene.rows
    cdef uint32_t shading = ~word_of(rows.color, row) | word_of(rows.flash, row) >> 24
    return not (shading | bits_of(rows.blend, row) | scene.min_alpha)


cdef inline void paint_entry(
    const Scene *scene, const Band *band, Scratch *scratch, const Entry *entry, int row, uint64_t lines
) noexcept nogil:
    if not (entry.right < 0 and is_plain(scene, row) and lay_plain_sprite(
        band, sprite_in(scratch, entry), lines_in(scratch, entry), entry.left, entry.top, lines
    )):
        paint_any(scene, band, scratch, entry, row, lines)


cdef void paint_any(
    const Scene *scene, const Band *band, Scratch *scratch, const Entry *entry, int row, uint64_t lines
) noexcept nogil:
    cdef Paint paint = paint_of(scene, row)
    cdef Quad quad
    cdef Cell cell
    if entry.right < 0:
        if word_of(scene.rows.outline, row) >> 24:
            paint = unshaded(paint)
        lay_sprite(
            band, sprite_in(scratch, entry), lines_in(scratch, entry), entry.left, entry.top, lines, &paint
        )
    elif not prepare(scene, scratch, &quad, &cell, &paint):
        return
    elif is_filled_box(&quad):
        draw_block(band, &quad, &paint)
    else:
        draw_quad(band, &quad, cell, &paint, NULL, NULL)
