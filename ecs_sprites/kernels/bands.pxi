# Part of raster.pyx: drawing in bands that fit the processor's cache, each in two passes.
#
# On many servers no load starts until it is known where each earlier store goes. So the loops here gather
# what they find as bits, and do not append it to lists.

cdef enum:
    MOST_BANDS = 32  # at once, with a bit for each in a word
    BATCH = 16 * BLOCK  # rows between looks at whether a band is full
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
    cdef bint is_dense
    cdef Band band = part
    memset(scratch.hidden.words, 255, hidden_length(part.width) * sizeof(uint32_t))
    while part.top < end:
        part.bottom, placed = min(part.top + (<int>MOST_BANDS << shift), end), 0
        for number in range(((part.bottom - part.top - 1) >> shift) + 1):
            band.top = part.top + (number << shift)
            band.bottom = min(band.top + (1 << shift), part.bottom)
            start_hidden(&scratch.hidden, band.width, band.bottom - band.top)
            scratch.stack.count = seen = first = is_dense = 0
            # Rows are placed only as they are needed, so that those behind a full picture cost nothing.
            while first < rows and not all_is_hidden(&scratch.hidden):
                while placed < min(first + <int>BATCH, rows):
                    place_block(scene, &part, shift, scratch, placed)
                    placed += BLOCK
                seen = find_seen(
                    scene, &band, number, scratch, first, min(first + <int>BATCH, placed), seen, &is_dense
                )
                first += BATCH
            if background and needs_clearing(scene, &band, scratch):
                fill(&band, 0, band.top, band.width, band.bottom, background[0])
            paint_seen(scene, &band, scratch, seen)
        part.top = part.bottom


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
        if entry.right > 0:
            found[place].lines = box_shows(
                &scratch.hidden, max(entry.left, 0), max(entry.top, band.top) - band.top,
                min(entry.right, band.width), min(entry.bottom, band.bottom) - band.top, False,
            ) and sample_row(scene, band, scratch, entry, row, &found[place].fragments)
        elif scene.is_crowded:
            sprite, paint = sprite_in(scratch, entry), paint_of(scene, row)
            found[place].lines = lines_seen(
                &scratch.hidden, band, sprite, lines_in(scratch, entry), entry.left, entry.top,
                hides(&paint) & sprite.has_solid,
            )
        elif sprite_in(scratch, entry).is_solid:  # tiles, which may leave nothing to clear
            paint = paint_of(scene, row)
            if hides(&paint):
                hide_sprite(
                    &scratch.hidden, band, sprite_in(scratch, entry), lines_in(scratch, entry),
                    entry.left, entry.top,
                )
        shown += found[place].lines != 0
    for place in range(length if shown < length else 0):
        scratch.seen[count] = found[place]
        count += scratch.seen[count].lines != 0
    is_dense[0] = 2 * shown < reaching
    return found - scratch.seen + shown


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


cdef inline void paint_entry(
    const Scene *scene, const Band *band, Scratch *scratch, const Entry *entry, int row, uint64_t lines
) noexcept nogil:
    cdef const Rows *rows = &scene.rows
    cdef bint is_plain = not (
        ~word_of(rows.color, row) | word_of(rows.flash, row) >> 24
        | bits_of(rows.blend, row) | scene.min_alpha
    )
    if not (entry.right < 0 and is_plain and lay_plain_sprite(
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
