# Part of raster.pyx: sorting rows into bands that fit the processor's cache, and drawing each in two passes.

cdef enum:
    BLOCK = 256  # rows of the draw list at a time
    MOST_BANDS = 32  # that rows are sorted into at once
    BAND_PIXELS = 150_000  # at most, unless the picture is very wide
    KEPT_ENTRIES = 1 << 15  # the room that a band keeps between pictures

cdef struct Entry:
    # A row that reaches a band.
    int row, left, top
    uint32_t sprite  # its start in the cache, or else:
    int right, bottom  # for a cached sprite, `right` is the start of the map of its lines

cdef enum:
    ON_STACK = 1  # in place of a sprite: `left` and `right` are the first and the end of its fragments

cdef struct Placed:
    Entry entry
    int edges[4]
    Cell cell  # with no texels, unless it can be cached

cdef struct Bin:
    Entry *entries  # from front to back
    int count, room

cdef struct Scratch:
    Looks looks
    Bin bins[MOST_BANDS]
    Hidden hidden
    Fragments stack
    Cache cache


cdef class Workspace:
    """The memory that one thread draws with. Nothing in it outlasts a call of `draw`."""

    cdef Scratch *scratch

    def __cinit__(self):
        self.scratch = <Scratch *>calloc(1, sizeof(Scratch))
        if not self.scratch:
            raise MemoryError

    def __dealloc__(self):
        if self.scratch:
            free_bins(self.scratch, 0)
        free(self.scratch)


cdef list spare_workspaces = []
# Fresh memory would cost a small picture more than its drawing does.


cdef Workspace take_workspace():
    cdef Workspace workspace = spare_workspaces.pop() if spare_workspaces else Workspace()
    start_looks(&workspace.scratch.looks)
    start_cache(&workspace.scratch.cache)
    return workspace


cdef put_back(Workspace workspace):
    free_bins(workspace.scratch, KEPT_ENTRIES)
    spare_workspaces.append(workspace)


cdef void free_bins(Scratch *scratch, int kept) noexcept nogil:
    cdef int number
    for number in range(MOST_BANDS):
        if scratch.bins[number].room > kept:
            free(scratch.bins[number].entries)
            scratch.bins[number] = Bin(NULL, 0, 0)


cdef bint draw_bands(const Scene *scene, Band part, Scratch *scratch, const uint32_t *background) noexcept nogil:
    """Draw some lines of the picture, over `background` unless that is NULL. False if memory ran out."""
    cdef int shift = 6 if part.width * <int>MOST_LINES <= BAND_PIXELS else 5
    cdef int end = part.bottom, number, unsorted, seen, at
    cdef Band band = part
    cdef Bin *bin
    while part.top < end:
        part.bottom, unsorted = min(part.top + (<int>MOST_BANDS << shift), end), scene.rows.count
        for number in range(MOST_BANDS):
            scratch.bins[number].count = 0
        for number in range(((part.bottom - part.top - 1) >> shift) + 1):
            band.top = part.top + (number << shift)
            band.bottom, bin = min(band.top + (1 << shift), part.bottom), &scratch.bins[number]
            start_hidden(&scratch.hidden, band.width, band.bottom - band.top)
            scratch.stack.count = seen = at = 0
            # Rows are sorted only as they are needed, so that those behind a full picture cost nothing.
            while not all_is_hidden(&scratch.hidden) and (at < bin.count or unsorted > scene.rows.first):
                if at == bin.count:
                    bin.count = at = seen
                    unsorted = sort_rows(scene, &part, band.top, shift, scratch, unsorted)
                    if unsorted < 0:
                        return False
                seen = find_seen(scene, &band, scratch, bin.entries, seen, at, min(at + <int>BLOCK, bin.count))
                at = min(at + <int>BLOCK, bin.count)
            if background:
                fill(&band, 0, band.top, band.width, band.bottom, background[0], NULL)
            paint_seen(scene, &band, scratch, bin.entries, seen)
        part.top = part.bottom
    return True


cdef int sort_rows(const Scene *scene, const Band *part, int top, int shift, Scratch *scratch, int end) noexcept nogil:
    """Add some rows before `end` to the bins of the bands from `top` down. Gives the first, or -1 for no memory."""
    cdef Placed block[BLOCK]
    cdef Entry entry
    cdef Bin *bin
    cdef Band rest = Band(NULL, 0, part.width, top, part.bottom)
    cdef int start = max(end - <int>BLOCK, scene.rows.first), found = 0, row, place, first, last, number
    for number in range((top - part.top) >> shift, min(((part.bottom - part.top - 1) >> shift) + 1, <int>MOST_BANDS)):
        if not make_room(&scratch.bins[number], BLOCK):
            return -1
    # Short loops with few branches let the processor work on several rows at once.
    for row in range(end - 1, start - 1, -1):
        found += locate(scene, &rest, scratch, row, &block[found])
    for place in range(found):
        first = (max(block[place].entry.top, top) - part.top) >> shift
        last = (min(block[place].entry.bottom, part.bottom) - 1 - part.top) >> shift
        entry = entry_of(&scratch.cache, &block[place])
        bin = &scratch.bins[last]
        bin.entries[bin.count] = entry
        bin.count += last > first
        bin = &scratch.bins[first]
        bin.entries[bin.count] = entry
        bin.count += 1
        for number in range(first + 1, last):
            bin = &scratch.bins[number]
            bin.entries[bin.count] = entry
            bin.count += 1
    return start


cdef inline bint make_room(Bin *bin, int more) noexcept nogil:
    if bin.room - bin.count >= more:
        return True
    if bin.room > 1 << 25:
        return False
    cdef Entry *entries = <Entry *>realloc(bin.entries, max(2 * bin.room, 2 * more) * sizeof(Entry))
    if entries:
        bin.entries, bin.room = entries, max(2 * bin.room, 2 * more)
    return entries != NULL


cdef inline bint locate(const Scene *scene, const Band *band, Scratch *scratch, int row, Placed *placed) noexcept nogil:
    """False if the row is not in the band."""
    cdef const Look *look = look_of(&scratch.looks, &scene.rows, row)
    cdef int *edges = placed.edges
    if not (look and place_look(look, scene, row, edges)):
        look = locate_anew(scene, band, scratch, row, placed)
    cdef Entry *entry = &placed.entry
    if look:
        entry.left, entry.right = (min(edges[0], edges[2]) + 32) >> 6, (max(edges[0], edges[2]) + 32) >> 6
        entry.top, entry.bottom = (min(edges[1], edges[3]) + 32) >> 6, (max(edges[1], edges[3]) + 32) >> 6
        placed.cell = look.cell
    entry.row = row
    return (min(entry.right, band.width) > max(entry.left, 0)) & (min(entry.bottom, band.bottom) > max(entry.top, band.top))


cdef const Look *locate_anew(const Scene *scene, const Band *band, Scratch *scratch, int row, Placed *placed) noexcept nogil:
    """The row's new look, with its edges placed; or NULL, with its box."""
    cdef Quad quad
    cdef Cell cell = Cell(NULL, 0, 0)
    cdef Paint paint
    cdef bint is_shaded = False
    placed.entry, placed.cell = Entry(row, 0, 0, 0, 0, 0), cell
    if not make_quad(scene, row, &quad):
        return NULL
    placed.entry = Entry(row, quad.left, quad.top, 0, quad.right, quad.bottom)
    if not quad.slides or quad.top >= band.bottom or quad.bottom <= band.top:
        return NULL
    if find_cell(scene, quad.record, &cell) and can_be_cached(cell):
        if is_only_outlined(&quad):
            paint, is_shaded = paint_of(scene, row), True
            if not take_outline(&scratch.cache, &quad, &cell, &paint):
                return NULL
    if not (quad.as_trimmed and can_be_cached(cell)):
        cell.texels = NULL
    cdef const Look *look = keep_look(&scratch.looks, &scene.rows, row, &quad, is_shaded, cell)
    return look if place_look(look, scene, row, placed.edges) else NULL


cdef inline Entry entry_of(Cache *cache, const Placed *placed) noexcept nogil:
    cdef Entry entry = placed.entry
    cdef uint32_t lines = 0
    entry.sprite = sprite_of(cache, placed.cell, placed.edges, &lines) if placed.cell.texels else 0
    if entry.sprite:
        entry.right = lines
    return entry


cdef int find_seen(
    const Scene *scene, const Band *band, Scratch *scratch, Entry *entries, int count, int first, int end
) noexcept nogil:
    """Move those of the entries from `first` up to `end` that can be seen to after the `count` found so far."""
    cdef const CachedSprite *sprite
    cdef Entry entry
    cdef Paint paint
    cdef int place
    for place in range(first, end):
        entries[count] = entry = entries[place]
        if entry.sprite:
            sprite, paint = <CachedSprite *>cached(&scratch.cache, entry.sprite), paint_of(scene, entry.row)
            count += sprite_shows(
                &scratch.hidden, band, sprite, <Map *>cached(&scratch.cache, entry.right),
                entry.left, entry.top, hides(&paint) & sprite.has_solid,
            )
        elif box_shows(
            &scratch.hidden, max(entry.left, 0), max(entry.top, band.top) - band.top,
            min(entry.right, band.width), min(entry.bottom, band.bottom) - band.top, False,
        ):
            count += sample_row(scene, band, scratch, &entries[count])
    return count


cdef bint sample_row(const Scene *scene, const Band *band, Scratch *scratch, Entry *entry) noexcept nogil:
    """If a row can hide others, do so, and put its colours on the stack. False if none can be seen."""
    cdef Paint paint = paint_of(scene, entry.row)
    cdef Quad quad
    cdef Cell cell
    cdef int top = max(entry.top, band.top), bottom = min(entry.bottom, band.bottom), first = scratch.stack.count
    if not (hides(&paint) and has_room(&scratch.stack, min(entry.right, band.width) - max(entry.left, 0), bottom - top)):
        return True
    if not prepare(scene, &scratch.cache, &quad, &cell, &paint):
        return False
    if is_filled_box(&quad):
        return box_shows(&scratch.hidden, quad.left, top - band.top, quad.right, bottom - band.top, True)
    draw_quad(band, &quad, cell, &paint, &scratch.hidden, &scratch.stack)
    entry.sprite, entry.left, entry.right = ON_STACK, first, scratch.stack.count
    return entry.right > first


cdef inline bint is_filled_box(const Quad *quad) noexcept nogil:
    return quad.is_styled and is_block(&quad.style) and is_upright(quad)


cdef inline bint prepare(const Scene *scene, Cache *cache, Quad *quad, Cell *cell, Paint *paint) noexcept nogil:
    """The quad and the cell of a paint's row. False if there is nothing to draw."""
    cell[0] = Cell(NULL, 0, 0)
    if not make_quad(scene, paint.row, quad):
        return False
    if quad.is_styled and quad.style.shape:
        return True
    if not find_cell(scene, quad.record, cell):
        return False
    if is_only_outlined(quad):
        take_outline(cache, quad, cell, paint)
    return True


cdef void paint_seen(const Scene *scene, const Band *band, Scratch *scratch, const Entry *entries, int count) noexcept nogil:
    cdef const Entry *entry
    cdef Quad quad
    cdef Cell cell
    cdef Paint paint
    cdef int place
    for place in range(count - 1, -1, -1):
        entry = &entries[place]
        paint = paint_of(scene, entry.row)
        if entry.sprite == ON_STACK:
            blend_fragments(band, &scratch.stack, entry.left, entry.right, &paint)
        elif entry.sprite:
            if word_of(scene.rows.outline, entry.row) >> 24:
                paint = unshaded(paint)
            lay_sprite(
                band, <CachedSprite *>cached(&scratch.cache, entry.sprite),
                <Map *>cached(&scratch.cache, entry.right), entry.left, entry.top, &paint,
            )
        elif prepare(scene, &scratch.cache, &quad, &cell, &paint):
            if is_filled_box(&quad):
                draw_block(band, &quad, &paint)
            else:
                draw_tall_quad(band[0], &quad, cell, &paint)


cdef inline void draw_tall_quad(Band band, const Quad *quad, Cell cell, const Paint *paint) noexcept nogil:
    """The bands of `ManyViews` are whole pictures."""
    cdef int end = min(band.bottom, quad.bottom)
    band.top = max(band.top, quad.top)
    while band.top < end:
        band.bottom = min(band.top + <int>MOST_LINES, end)
        draw_quad(&band, quad, cell, paint, NULL, NULL)
        band.top = band.bottom
