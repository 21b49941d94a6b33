# Rows of a crowd differ in position, scale, rotation and colour, but have few looks. Once one row with a look
# has been through the vertex stage, the others need only their corners found.

from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memset

from ecs_sprites.kernels.pixels cimport Cell, Form
from ecs_sprites.kernels.quads cimport Attribute, Rows, Scene, aim, floats_of, word_of


cdef enum:
    LOOK_BITS = 10
    UNSIZED = 1 << 30

cdef struct Art:
    Cell cell
    bint can_be_cached
    int margins  # 0, or for a filtered quad what `margins_of` gives

cdef struct Found:
    # A look's cached sprites and maps of lines, or 0. Rounding gives it up to three sizes each way, and it
    # may start at any 64th of a pixel.
    uint32_t sprites[3][64]
    uint32_t lines[3][64]

cdef struct Look:
    uint32_t sprite, frame, style
    int row  # the one that it was taken from
    bint is_shaded  # whether its cell has that row's colour and flash in it
    Form form  # which is not styled
    Art art
    Found *found
    int across, down  # less 1, the size in 64ths of a pixel that its `Found` is for; or UNSIZED

cdef struct Looks:
    char is_used[1 << LOOK_BITS]
    Look slots[1 << LOOK_BITS]
    Found found[1 << LOOK_BITS]


cdef inline void start_looks(Looks *looks) noexcept nogil:
    memset(looks.is_used, 0, sizeof(looks.is_used))


cdef inline uint32_t _slot(const Rows *rows, int row) noexcept nogil:
    cdef uint32_t style = word_of(rows.style, row), outline
    if rows.has_outlines:
        outline = word_of(rows.outline, row)
        style += outline + word_of(rows.color, row) * 13 if outline >> 24 else 0
    cdef uint32_t mixed = (word_of(rows.sprite, row) * 97 + (style ^ style >> 15)) * 0x9E3779B1U
    return ((mixed >> (32 - LOOK_BITS)) + word_of(rows.frame, row)) & ((1 << LOOK_BITS) - 1)


cdef inline void keep_look(
    Looks *looks, const Rows *rows, int row, bint is_shaded, const Form *form, const Art *art
) noexcept nogil:
    cdef uint32_t slot = _slot(rows, row)
    looks.is_used[slot] = True
    looks.slots[slot] = Look(
        word_of(rows.sprite, row), word_of(rows.frame, row), word_of(rows.style, row),
        row, is_shaded, form[0], art[0], &looks.found[slot], UNSIZED, UNSIZED,
    )


cdef inline void aim_look(Looks *looks, const Scene *scene, int row) noexcept nogil:
    """Make a row's look, if it is known, serve a camera that has moved since."""
    aim(scene, row, &looks.slots[_slot(&scene.rows, row)].form)


cdef inline const Look *look_of(const Looks *looks, const Rows *rows, int row) noexcept nogil:
    """NULL if it is not known."""
    cdef uint32_t slot = _slot(rows, row)
    cdef const Look *look = &looks.slots[slot]
    cdef Attribute other
    cdef int number, word
    if not looks.is_used[slot] or look.frame != word_of(rows.frame, row):
        return NULL
    if look.sprite != word_of(rows.sprite, row) or look.style != word_of(rows.style, row):
        return NULL
    for number in range(rows.shaping_count):
        other = rows.shaping[number]
        for word in range(other.step // 4):
            if memcmp(floats_of(other, row) + word, floats_of(other, look.row) + word, 4):
                return NULL
    if look.is_shaded and (
        word_of(rows.color, row) != word_of(rows.color, look.row)
        or word_of(rows.flash, row) != word_of(rows.flash, look.row)
    ):
        return NULL
    return look


cdef inline bint has_matrix(const Rows *rows, int row) noexcept nogil:
    """Whether its matrix changes anything."""
    cdef const float *across = floats_of(rows.matrix_x, row)
    cdef const float *down = floats_of(rows.matrix_y, row)
    return not (across[0] == down[1] == 1 and across[1] == across[2] == down[0] == down[2] == 0)
