# Part of raster.pyx: drawing in bands that fit the processor's cache, each in two passes.
#
# On many servers no load starts until it is known where each earlier store goes. So the loops here gather
# what they find as bits, and do not append it to lists.

cdef enum:
    MOST_BANDS = 32  # at once, with a bit for each in a word
    BATCH = 32 * BLOCK  # rows between looks at whether a band is full
    AHEAD = 12  # entries that are fetched before they are needed
    BAND_PIXELS = 150_000  # at most, unless the picture is very wide
    KEPT_BYTES = 1 << 23  # of a workspace's lists, between pictures


cdef class Workspace:
    """The memory that one thread draws with. Nothing that it holds is used for a second picture."""

    cdef Scratch *scratch
    cdef void *memory
    cdef void *lists
    cdef size_t room

    def __cinit__(self):
        self.memory = calloc(1, sizeof(Scratch) + 64)
        if not self.memory:
            raise MemoryError
        self.scratch = <Scratch *>(<uintptr_t>self.memory // 64 * 64 + 64)

    def __dealloc__(self):
        free(self.memory)
        free(self.lists)

    cdef make_room(self, int rows, int width):
        cdef size_t count = max(rows, 0) + BLOCK, row_bytes = sizeof(Entry) + sizeof(Seen) + sizeof(uint32_t)
        cdef uint64_t needed = <uint64_t>count * row_bytes + hidden_length(width) * sizeof(uint32_t)
        if needed > self.room:
            free(self.lists)
            self.lists = malloc(needed) if <size_t>needed == needed else NULL
            self.room = needed if self.lists else 0
            if not self.lists:
                raise MemoryError
        self.scratch.entries = <Entry *>self.lists
        self.scratch.seen = <Seen *>(self.scratch.entries + count)
        self.scratch.reached = <uint32_t *>(self.scratch.seen + count)
        self.scratch.hidden.words = self.scratch.reached + count


# Fresh memory would cost a small picture more than its drawing does.
cdef list spare_workspaces = []


cdef Workspace take_workspace():
    cdef Workspace workspace = spare_workspaces.pop() if spare_workspaces else Workspace()
    start_looks(&workspace.scratch.looks)
    start_cache(&workspace.scratch.cache)
    return workspace


cdef put_back(Workspace workspace):
    if workspace.room > KEPT_BYTES:
        free(workspace.lists)
        workspace.lists, workspace.room = NULL, 0
    spare_workspaces.append(workspace)


cdef void draw_bands(
    const Scene *scene, Band part, Scratch *scratch, const uint32_t *background
) noexcept nogil:
    """Draw some lines of the picture, over `background` unless that is NULL."""
    cdef int shift = 6 if part.width * <int>MOST_LINES <= BAND_PIXELS else 5
    cdef int end = part.bottom, rows = scene.rows.count - scene.rows.first, number, placed, first, seen
    cdef Band band = part
    memset(scratch.hidden.words, 255, hidden_length(part.width) * sizeof(uint32_t))
    while part.top < end:
        part.bottom, placed = min(part.top + (<int>MOST_BANDS << shift), end), 0
        for number in range(((part.bottom - part.top - 1) >> shift) + 1):
            band.top = part.top + (number << shift)
            band.bottom = min(band.top + (1 << shift), part.bottom)
            start_hidden(&scratch.hidden, band.width, band.bottom - band.top)
            scratch.stack.count = seen = first = 0
            # Rows are placed only as they are needed, so that those behind a full picture cost nothing.
            while first < rows and not all_is_hidden(&scratch.hidden):
                while placed < min(first + <int>BATCH, rows):
                    place_block(scene, &part, shift, scratch, placed)
                    placed += BLOCK
                seen = find_seen(scene, &band, number, scratch, first, min(first + <int>BATCH, placed), seen)
                first += BATCH
            if background and not (scratch.stack.count and all_is_hidden(&scratch.hidden)):
                fill(&band, 0, band.top, band.width, band.bottom, background[0])
            paint_seen(scene, &band, scratch, seen)
        part.top = part.bottom


cdef int find_seen(
    const Scene *scene, const Band *band, int number, Scratch *scratch, int first, int end, int count
) noexcept nogil:
    """Add the rows of some entries that can be seen in a band to the `count` so far. Gives the new count."""
    cdef int places[BATCH]
    cdef Seen found[BATCH]
    cdef const Entry *entry
    cdef const CachedSprite *sprite
    cdef Paint paint
    cdef uint64_t bits
    cdef int length = 0, place, row
    cdef bint shows
    while first < end:
        bits = bits_at(scratch.reached + first, number)
        while bits:
            places[length] = first + lowest_bit(bits)
            length, bits = length + 1, bits & bits - 1
        first += BLOCK
    for place in range(length):
        entry, row = &scratch.entries[places[place]], scene.rows.count - 1 - places[place]
        prefetch(&scratch.entries[places[min(place + <int>AHEAD, length - 1)]])
        found[place].fragments = -1
        if entry.right < 0 and not scene.is_crowded:
            shows = True
        elif entry.right < 0:
            sprite, paint = <CachedSprite *>cached(&scratch.cache, -entry.right), paint_of(scene, row)
            shows = sprite_shows(
                &scratch.hidden, band, sprite, <Map *>cached(&scratch.cache, entry.bottom),
                entry.left, entry.top, hides(&paint) & sprite.has_solid,
            )
        else:
            shows = box_shows(
                &scratch.hidden, max(entry.left, 0), max(entry.top, band.top) - band.top,
                min(entry.right, band.width), min(entry.bottom, band.bottom) - band.top, False,
            ) and sample_row(scene, band, scratch, entry, row, &found[place].fragments)
        found[place].row = row | (shows - 1)
    for place in range(length):
        scratch.seen[count] = found[place]
        count += found[place].row >= 0
    return count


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
    if not find_look(scene, scratch, paint.row, quad, &art, paint, True):
        return False
    cell[0] = art.cell
    return find_corners(scene, paint.row, &quad.form, quad)


cdef void paint_seen(const Scene *scene, const Band *band, Scratch *scratch, int count) noexcept nogil:
    cdef Seen seen
    cdef Paint paint
    cdef int place
    for place in range(count - 1, -1, -1):
        seen = scratch.seen[place]
        prefetch(&scratch.entries[scene.rows.count - 1 - scratch.seen[max(place - <int>AHEAD, 0)].row])
        if seen.fragments < 0:
            paint_entry(scene, band, scratch, &scratch.entries[scene.rows.count - 1 - seen.row], seen.row)
        else:
            paint = paint_of(scene, seen.row)
            blend_fragments(band, &scratch.stack, seen.fragments, scratch.stack.count, &paint)
            scratch.stack.count = seen.fragments


cdef inline void paint_entry(
    const Scene *scene, const Band *band, Scratch *scratch, const Entry *entry, int row
) noexcept nogil:
    cdef Paint paint = paint_of(scene, row)
    if entry.right > 0:
        paint_quad(scene, band[0], scratch, paint)
        return
    if word_of(scene.rows.outline, row) >> 24:
        paint = unshaded(paint)
    lay_sprite(
        band, <CachedSprite *>cached(&scratch.cache, -entry.right),
        <Map *>cached(&scratch.cache, entry.bottom), entry.left, entry.top, &paint,
    )


cdef void paint_quad(const Scene *scene, Band band, Scratch *scratch, Paint paint) noexcept nogil:
    cdef Quad quad
    cdef Cell cell
    if not prepare(scene, scratch, &quad, &cell, &paint):
        return
    if is_filled_box(&quad):
        draw_block(&band, &quad, &paint)
        return
    cdef int end = min(band.bottom, quad.bottom)
    band.top = max(band.top, quad.top)
    while band.top < end:  # the bands of `ManyViews` are whole pictures
        band.bottom = min(band.top + <int>MOST_LINES, end)
        draw_quad(&band, &quad, cell, &paint, NULL, NULL)
        band.top = band.bottom
