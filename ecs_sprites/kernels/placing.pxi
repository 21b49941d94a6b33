# Part of raster.pyx: finding where each row lies in the picture, and whether it has a cached sprite.

cdef enum:
    BLOCK = 64  # rows of the draw list at a time, with a bit for each in a word

cdef struct Entry:
    int left, top, right, bottom  # of a row's pixels, perhaps outside the picture
    uint32_t sprite, lines  # the starts in the cache of its sprite and the map of its lines; or 0

cdef struct Placed:
    int edges[4]
    Art art

cdef struct Seen:
    int row
    int fragments  # where the row's own start on the stack; or -1

cdef struct Scratch:
    Entry *entries  # for each row, from the front
    uint32_t *reached  # the same, with a bit for each band that it reaches
    Seen *seen
    Hidden hidden
    Looks looks
    Fragments stack
    Cache cache


cdef void place_block(const Scene *scene, const Band *part, int shift, Scratch *scratch, int first) noexcept nogil:
    """Fill in the entries from `first`, for bands of `1 << shift` lines."""
    cdef Placed placed[BLOCK]
    cdef Entry *entries = scratch.entries + first
    cdef uint32_t *reached = scratch.reached + first
    cdef int front = scene.rows.count - 1 - first, count = min(front + 1 - scene.rows.first, <int>BLOCK), place
    cdef Band band = part[0]
    cdef uint64_t wanted = 0
    cdef bint is_in
    # Short loops with few branches let the processor work on several rows at once.
    for place in range(count):
        locate(scene, scratch, front - place, &entries[place], &placed[place])
    for place in range(count):
        is_in = reaches(&entries[place], &band)
        reached[place] = -<uint32_t>is_in & (
            (2U << ((min(entries[place].bottom, band.bottom) - 1 - band.top) >> shift & 31))
            - (1U << (max(entries[place].top - band.top, 0) >> shift & 31))
        )
        wanted |= <uint64_t>(is_in & placed[place].art.can_be_cached) << place
    for place in range(count, BLOCK):
        reached[place] = 0
    while wanted:
        place = lowest_bit(wanted)
        wanted &= wanted - 1
        find_in_cache(&scratch.cache, &entries[place], &placed[place])


cdef inline bint reaches(const Entry *entry, const Band *band) noexcept nogil:
    cdef bint across = min(entry.right, band.width) > max(entry.left, 0)
    return across & (min(entry.bottom, band.bottom) > max(entry.top, band.top))


cdef inline void locate(const Scene *scene, Scratch *scratch, int row, Entry *entry, Placed *placed) noexcept nogil:
    cdef const Rows *rows = &scene.rows
    cdef const Look *look = look_of(&scratch.looks, rows, row)
    entry.sprite = 0
    if (
        look and look.form.sine == 0 and (not rows.has_transforms or is_untransformed(rows, row))
        and slide(
            &look.form, &scene.lens, floats_of(rows.position, row), look.form.edges, floats_of(rows.scale, row),
            placed.edges, &entry.left,
        )
    ):
        placed.art = look.art
    else:
        locate_any(scene, scratch, row, look, entry, placed)


cdef void locate_any(
    const Scene *scene, Scratch *scratch, int row, const Look *look, Entry *entry, Placed *placed
) noexcept nogil:
    cdef Quad quad
    cdef Paint paint
    cdef const Form *form = &quad.form
    if look:
        form, placed.art = &look.form, look.art
    elif not find_look(scene, scratch, row, &quad, &placed.art, &paint, False):
        form = NULL
    if not (form and find_corners(scene, row, form, &quad)):
        entry.left = entry.top = entry.right = entry.bottom = placed.art.can_be_cached = 0
        return
    entry.left, entry.top, entry.right, entry.bottom = quad.left, quad.top, quad.right, quad.bottom
    placed.art.can_be_cached = quad.slides and placed.art.can_be_cached and slide(
        form, &scene.lens, floats_of(scene.rows.position, row), quad.edges, NULL, placed.edges, &entry.left
    )


cdef bint find_look(
    const Scene *scene, Scratch *scratch, int row, Quad *quad, Art *art, Paint *paint, bint draws
) noexcept nogil:
    """Work out a row's form, art and paint, and keep them if they can serve others. False if it shows nothing."""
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
        # An outline is made only for a row that is in the picture, and once the cache is full only to draw it.
        if not draws and (is_half_full(&scratch.cache) or not find_corners(scene, row, &quad.form, quad)):
            return True
        if not take_outline(&scratch.cache, quad, &art.cell, paint):
            return True
    if not quad.form.is_styled:
        art.can_be_cached = quad.form.as_trimmed and can_be_cached(art.cell)
        art.margins = margins_of(quad.form.box, art.cell) if quad.form.linear else 0
        keep_look(&scratch.looks, &scene.rows, row, is_shaded, &quad.form, art)
    return True


cdef inline void find_in_cache(Cache *cache, Entry *entry, Placed *placed) noexcept nogil:
    cdef Cell cell = placed.art.cell
    if placed.art.can_be_cached and (not placed.art.margins or drop_margins(placed.art.margins, cell, placed.edges, &entry.left)):
        entry.sprite = sprite_of(cache, cell, placed.edges, &entry.lines)
