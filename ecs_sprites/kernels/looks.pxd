# Keeping and finding the looks of looks.h.

from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memset

from ecs_sprites.kernels.pixels cimport LOOK_SLOT, UNSIZED, Art, Attribute, Form, Look, Looks
from ecs_sprites.kernels.quads cimport Rows, Scene, aim, floats_of, word_of


cdef inline void start_looks(Looks *looks) noexcept nogil:
    memset(looks.is_used, 0, sizeof(looks.is_used))


cdef inline uint32_t _slot(const Rows *rows, int row) noexcept nogil:
    cdef uint32_t style = word_of(rows.style, row), outline
    if rows.has_outlines:
        outline = word_of(rows.outline, row)
        style += outline + word_of(rows.color, row) * 13 if outline >> 24 else 0
    return LOOK_SLOT(word_of(rows.sprite, row), word_of(rows.frame, row), style)


cdef inline void keep_look(
    Looks *looks, const Rows *rows, int row, bint is_shaded, const Form *form, const Art *art
) noexcept nogil:
    cdef uint32_t slot = _slot(rows, row)
    looks.is_used[slot] = ~0U
    looks.slots[slot] = Look(
        word_of(rows.sprite, row), word_of(rows.frame, row), word_of(rows.style, row),
        row, is_shaded, UNSIZED, UNSIZED, form[0], art[0],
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
