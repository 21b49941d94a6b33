# Small, upright sprites at a whole scale look the same wherever they lie. Each is sampled once, as a stamp.
# Stamps know their solid pixels, so a pass from front to back can leave out the sprites that those hide.

from libc.math cimport ceilf, fabsf
from libc.stdint cimport uint32_t
from libc.stdlib cimport abs, malloc
from libc.string cimport memset

from ecs_sprites.kernels.pixels cimport LANES, Cell, shows_through
from ecs_sprites.kernels.quads cimport Quad, Scene, find_cell, is_upright


cdef enum:
    STAMP_SIDE = 64  # at most
    MOST_STAMPS = 2048
    STAMP_SLOTS = 2 * MOST_STAMPS
    STAMP_WORDS = 1 << 20  # for all stamps together

cdef struct Stamp:
    int record, across, down  # its key: the frame, and its size in pixels, which is negative if flipped
    int width, height
    int step  # the width and the height, in whole vectors
    int lines
    bint has_solid
    uint32_t *texels
    uint32_t *bits  # for each strip of 32 pixels, `lines` words of those with ink and then of the solid ones

cdef struct Stamps:
    Stamp *slots[STAMP_SLOTS]
    Stamp made[MOST_STAMPS]
    int count, words_used
    uint32_t words[STAMP_WORDS]

cdef struct Hidden:
    # A bit for each pixel of a band, in strips 32 pixels wide. A margin of set bits saves clipping.
    uint32_t *words
    uint32_t *origin
    Py_ssize_t step, length, first_open
    bint is_used


cdef inline void start_stamps(Stamps *stamps) noexcept nogil:
    memset(stamps.slots, 0, sizeof(stamps.slots))
    stamps.count = stamps.words_used = 0


cdef inline const Stamp *stamp_of(Stamps *stamps, const Scene *scene, const Quad *quad) noexcept nogil:
    """NULL if the quad can't be stamped, or there is no more room."""
    cdef float wide = quad.x[1] - quad.x[0], tall = quad.y[2] - quad.y[0]
    if not (
        quad.as_trimmed
        and is_upright(quad)
        and fabsf(wide) <= <int>STAMP_SIDE and fabsf(tall) <= <int>STAMP_SIDE
        and quad.right < 2**16 and quad.bottom < 2**16  # further out, floats lose the nudge
    ):
        return NULL
    cdef int across = <int>wide, down = <int>tall
    if across != wide or down != tall:
        return NULL
    cdef uint32_t slot = <uint32_t>(quad.record * 9 + across * 613 + down * 1319) % STAMP_SLOTS
    cdef Stamp *stamp = stamps.slots[slot]
    while stamp:
        if stamp.record == quad.record and stamp.across == across and stamp.down == down:
            return stamp
        slot = (slot + 1) % STAMP_SLOTS
        stamp = stamps.slots[slot]
    stamps.slots[slot] = _new_stamp(stamps, scene, quad.record, across, down)
    return stamps.slots[slot]


cdef inline Stamp *_new_stamp(
    Stamps *stamps, const Scene *scene, int record, int across, int down
) noexcept nogil:
    cdef Cell cell
    cdef int width = abs(across), height = abs(down), x, y
    cdef int step = (width + LANES - 1) & -LANES, lines = (height + LANES - 1) & -LANES
    cdef int words = step * height + (width + 31) // 32 * 2 * lines
    if stamps.count == MOST_STAMPS or stamps.words_used + words > STAMP_WORDS:
        return NULL
    if not find_cell(scene, record, &cell) or min(cell.width, cell.height) < 3:
        return NULL
    if width % (cell.width - 2) or height % (cell.height - 2):
        return NULL
    cdef Stamp *stamp = &stamps.made[stamps.count]
    cdef uint32_t *texels = &stamps.words[stamps.words_used]
    stamp[0] = Stamp(record, across, down, width, height, step, lines, False, texels, texels + step * height)
    stamps.count += 1
    stamps.words_used += words
    memset(texels, 0, words * sizeof(uint32_t))
    cdef int columns[STAMP_SIDE]
    cdef const uint32_t *line
    cdef uint32_t texel
    for x in range(width):
        columns[x] = _texel(x, across, cell.width)
    for y in range(height):
        line = cell.texels + _texel(y, down, cell.height) * cell.width
        for x in range(width):
            texels[y * step + x] = texel = line[columns[x]]
            stamp.bits[(x >> 5) * 2 * lines + y] |= <uint32_t>(texel != 0) << (x & 31)
            stamp.bits[(x >> 5) * 2 * lines + lines + y] |= <uint32_t>(texel >> 24 == 255) << (x & 31)
            stamp.has_solid |= texel >> 24 == 255
    return stamp


cdef inline int _texel(int pixel, int length, int side) noexcept nogil:
    """Along one axis, the place in a cell that a stamp's pixel shows."""
    return 1 + (pixel if length > 0 else -length - 1 - pixel) * (side - 2) // abs(length)


cdef inline int first_pixel(const float *corners) noexcept nogil:
    """Where a quad's stamp starts along one axis."""
    return <int>ceilf(min(corners[0], corners[3]) - <float>0.5)


cdef inline bint start_hidden(Hidden *hidden, int width, int height) noexcept nogil:
    """False if there is no memory."""
    cdef Py_ssize_t margin = STAMP_SIDE // 32, strip, line
    cdef uint32_t past_the_edge = ~<uint32_t>0 << (width & 31)
    hidden.step = height + 2 * STAMP_SIDE
    hidden.length = (width // 32 + 2 * margin + 1) * hidden.step
    hidden.first_open, hidden.is_used = 0, False
    hidden.words = <uint32_t *>malloc(hidden.length * sizeof(uint32_t))
    if not hidden.words:
        return False
    hidden.origin = hidden.words + margin * hidden.step + STAMP_SIDE
    memset(hidden.words, 255, hidden.length * sizeof(uint32_t))
    for strip in range((width + 31) // 32):
        for line in range(height):
            hidden.origin[strip * hidden.step + line] = 0 if strip < width // 32 else past_the_edge
    return True


cdef inline bint all_is_hidden(Hidden *hidden) noexcept nogil:
    while hidden.first_open < hidden.length and not ~hidden.words[hidden.first_open]:
        hidden.first_open += 1
    return hidden.first_open == hidden.length


cdef inline bint stamp_shows(Hidden *hidden, const Stamp *stamp, int x, int y, bint hides) noexcept nogil:
    """Whether a stamp that reaches into the band can be seen. If it `hides`, what is behind no longer can."""
    cdef bint marks = hides and stamp.has_solid, shows = False
    if not (marks or hidden.is_used):
        return True
    hidden.is_used = True
    cdef uint32_t *words = hidden.origin + (x >> 5) * hidden.step + y
    cdef const uint32_t *ink
    cdef int strip
    for strip in range((stamp.width + 31) >> 5):
        ink = stamp.bits + strip * 2 * stamp.lines
        shows |= shows_through(
            words + strip * hidden.step, hidden.step, ink, ink + stamp.lines, stamp.lines, x & 31, marks
        )
    return shows


cdef inline bint box_shows(const Hidden *hidden, int left, int top, int right, int bottom) noexcept nogil:
    """False only if all of a box within the band is hidden."""
    cdef int strip, line
    for strip in range(left >> 5, (right + 31) >> 5):
        for line in range(top, bottom):
            if ~hidden.origin[strip * hidden.step + line]:
                return True
    return False
