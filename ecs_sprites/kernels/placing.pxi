# Part of raster.pyx: finding where each row lies in the picture, and whether it has a cached sprite.

cdef extern from "spinning.h" nogil:
    int read_shared(int *number)
    int take_next(int *counter)
    void publish(int *number, int value)
    void spin(unsigned turns)

cdef enum:
    BATCH = 1024  # rows that a thread takes to place, and between looks at whether a band is full

cdef struct Placed:
    int edges[4]
    Art art
    Look *look  # or NULL
    uint32_t sprite, lines  # their starts in the cache, or 0

cdef struct Seen:
    int row
    int fragments  # where the row's own start on the stack; or -1
    uint64_t lines  # a bit for each line of the band in which a cached sprite shows

cdef struct Placing:
    # What the threads share, for some lines of the picture.
    Band part
    int shift  # a band has `1 << shift` lines
    Entry *entries  # for each row, from the front
    uint32_t *reached  # the same, with a bit for each band that it reaches
    int *is_placed  # for each batch
    int taken  # how many batches some thread has started on

cdef struct Scratch:
    # One thread's.
    bint is_started
    Entry *entries  # the `Placing`'s
    uint32_t *reached
    uint32_t *quads  # or NULL; for each shape from the front, the start of its quad in the cache, or 0
    Seen *seen
    void *spare
    Hidden hidden
    Looks looks
    Fragments stack
    Cache cache


cdef inline void place_batch(
    const Scene *scene, Placing *placing, Scratch *scratch, int batch
) noexcept nogil:
    """Return once a batch is placed. While another thread is at it, this one places the next."""
    cdef int rows = scene.rows.count - scene.rows.first, batches = (rows - 1) // <int>BATCH + 1, own, first
    cdef unsigned turns = 0
    while not read_shared(&placing.is_placed[batch]):
        if read_shared(&placing.taken) < batches and (own := take_next(&placing.taken)) < batches:
            first = own * <int>BATCH
            while first < min((own + 1) * <int>BATCH, rows):
                place_block(scene, &placing.part, placing.shift, scratch, first)
                first += BLOCK
            publish(&placing.is_placed[own], True)
        else:
            turns += 1
            spin(turns)


cdef void place_block(
    const Scene *scene, const Band *part, int shift, Scratch *scratch, int first
) noexcept nogil:
    """Fill in the entries from `first`, for bands of `1 << shift` lines."""
    cdef const Rows *rows = &scene.rows
    cdef Entry *entries = scratch.entries + first
    cdef uint32_t *reached = scratch.reached + first
    cdef int front = rows.count - 1 - first, count = min(front + 1 - rows.first, <int>BLOCK), place, side
    cdef uint64_t known = 0, todo
    cdef Block block
    cdef Placed placed
    if rows.shaping_count or rows.has_outlines or rows.has_matrices:
        for place in range(count):
            placed.look = sliding_look(scene, scratch, front - place)
            block.slots[place] = placed.look - scratch.looks.slots if placed.look else 0
            known |= <uint64_t>(placed.look != NULL) << place
    else:
        known = find_slots(
            &block, &scratch.looks, front, count, rows.sprite, rows.frame, rows.style, rows.rotation
        )
    todo = slide_block(
        entries, reached, &block, &known, &scratch.looks, &scene.lens, part, shift, front, count,
        rows.position, rows.scale,
    )
    while todo:
        place, todo = lowest_bit(todo), todo & todo - 1
        placed.look = &scratch.looks.slots[block.slots[place]]
        placed.art, placed.sprite = placed.look.art, 0
        for side in range(4):
            placed.edges[side] = block.edges[side][place]
        find_in_cache(scratch, &entries[place], &placed)
        mark_cached(&entries[place], &placed)
    todo = ~known & ~<uint64_t>0 >> (64 - count)
    while todo:
        place, todo = lowest_bit(todo), todo & todo - 1
        locate(scene, scratch, front - place, &entries[place], &placed)
        if reaches(&entries[place], part):
            reached[place] = (
                (2U << ((min(entries[place].bottom, part.bottom) - 1 - part.top) >> shift))
                - (1U << (max(entries[place].top - part.top, 0) >> shift))
            )
            find_in_cache(scratch, &entries[place], &placed)
            mark_cached(&entries[place], &placed)


cdef inline void mark_cached(Entry *entry, const Placed *placed) noexcept nogil:
    entry.right = -<int>placed.sprite if placed.sprite else entry.right
    entry.bottom = <int>placed.lines if placed.sprite else entry.bottom


cdef inline bint reaches(const Entry *entry, const Band *band) noexcept nogil:
    cdef bint across = min(entry.right, band.width) > max(entry.left, 0)
    return across & (min(entry.bottom, band.bottom) > max(entry.top, band.top))


cdef void locate(const Scene *scene, Scratch *scratch, int row, Entry *entry, Placed *placed) noexcept nogil:
    placed.look = sliding_look(scene, scratch, row)
    if not slide_look(scene, scratch, row, entry, placed):
        locate_any(scene, scratch, row, entry, placed)


cdef inline Look *sliding_look(const Scene *scene, Scratch *scratch, int row) noexcept nogil:
    """The row's look, if that is known and nothing turns it."""
    cdef const Rows *rows = &scene.rows
    if floats_of(rows.rotation, row)[0] != 0 or (rows.has_matrices and has_matrix(rows, row)):
        return NULL
    cdef const Look *look = look_of(&scratch.looks, rows, row)
    return <Look *>look if look != NULL and look.form.sine == 0 else NULL


cdef inline bint slide_look(
    const Scene *scene, Scratch *scratch, int row, Entry *entry, Placed *placed
) noexcept nogil:
    cdef const Look *look = placed.look
    if look == NULL or not slide(
        &look.form, &scene.lens, floats_of(scene.rows.position, row), look.form.edges,
        floats_of(scene.rows.scale, row), placed.edges, &entry.left,
    ):
        return False
    cdef const int *edges = placed.edges
    cdef unsigned across = edges[2] - edges[0] - look.across, down = edges[3] - edges[1] - look.down
    cdef const Found *found = &scratch.looks.found[look - scratch.looks.slots]
    if across < 3 and down < 3:
        placed.sprite = found.sprites[across][edges[0] & 63]
        placed.lines = found.lines[down][edges[1] & 63]
        if placed.sprite and placed.lines:
            placed.art.can_be_cached = False
            return True
    placed.sprite, placed.art = 0, look.art
    return True


cdef void locate_any(
    const Scene *scene, Scratch *scratch, int row, Entry *entry, Placed *placed
) noexcept nogil:
    cdef const Look *look = look_of(&scratch.looks, &scene.rows, row)
    cdef Quad quad
    cdef Paint paint
    cdef uint32_t start
    cdef const Form *form = &quad.form
    placed.sprite, placed.look = 0, NULL
    if look:
        form, placed.art = &look.form, look.art
    elif not find_look(scene, scratch, row, &quad, &placed.art, &paint, False):
        form = NULL
    if not (form and find_corners(scene, row, form, &quad)):
        entry.left = entry.top = entry.right = entry.bottom = placed.art.can_be_cached = 0
        return
    entry.left, entry.top, entry.right, entry.bottom = quad.left, quad.top, quad.right, quad.bottom
    # A shape has no look, which would save finding its form again.
    if not look and scratch.quads and bits_of(scene.rows.shape, row):
        start = 0 if is_half_full(&scratch.cache) else reserve(&scratch.cache, sizeof(Quad))
        scratch.quads[scene.rows.count - 1 - row] = start
        if start:
            (<Quad *>cached(&scratch.cache, start))[0] = quad
    placed.art.can_be_cached = quad.slides and placed.art.can_be_cached and slide(
        form, &scene.lens, floats_of(scene.rows.position, row), quad.edges, NULL, placed.edges, &entry.left
    )


cdef bint find_look(
    const Scene *scene, Scratch *scratch, int row, Quad *quad, Art *art, Paint *paint, bint draws
) noexcept nogil:
    """Work out a row's form, art and paint, and keep what can serve others. False if it shows nothing."""
    cdef bint is_shaded = False
    art[0], paint[0] = Art(Cell(NULL, 0, 0), False, 0), paint_of(scene, row)
    if not find_form(scene, row, quad):
        return False
    if quad.form.is_styled and quad.style.shape:
        return True
    if not find_cell(scene, quad.form.record, &art.cell):
        return False
    if is_only_outlined(quad):
        is_shaded = True
        # Only rows in the picture get an outline made, and once room is short only those that are drawn.
        if not draws and (is_half_full(&scratch.cache) or not find_corners(scene, row, &quad.form, quad)):
            return True
        if not take_outline(&scratch.cache, quad, &art.cell, paint):
            return True
    if not quad.form.is_styled:
        art.can_be_cached = quad.form.as_trimmed and can_be_cached(art.cell)
        art.margins = margins_of(quad.form.box, art.cell) if quad.form.linear else 0
        keep_look(&scratch.looks, &scene.rows, row, is_shaded, &quad.form, art)
    return True


cdef inline void find_in_cache(Scratch *scratch, Entry *entry, Placed *placed) noexcept nogil:
    cdef Cell cell = placed.art.cell
    cdef int margins = placed.art.margins
    if not placed.art.can_be_cached:
        return
    if margins and not drop_margins(margins, cell, placed.edges, &entry.left):
        return
    placed.sprite = sprite_of(&scratch.cache, cell, placed.edges, &placed.lines)
    if placed.look != NULL and placed.sprite != 0 and not margins:
        keep_found(placed.look, &scratch.looks.found[placed.look - scratch.looks.slots], placed)


cdef inline void keep_found(Look *look, Found *found, Placed *placed) noexcept nogil:
    cdef const int *edges = placed.edges
    if look.across == UNSIZED:
        look.across, look.down = edges[2] - edges[0] - 1, edges[3] - edges[1] - 1
        memset(found, 0, sizeof(Found))
    cdef unsigned across = edges[2] - edges[0] - look.across, down = edges[3] - edges[1] - look.down
    if across < 3 and down < 3:
        found.sprites[across][edges[0] & 63] = placed.sprite
        found.lines[down][edges[1] & 63] = placed.lines
