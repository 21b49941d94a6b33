# Rows of a crowd differ in position and colour, but have few looks. Once one row with a look has been through
# the vertex stage and got a stamp, the others need only be placed.

from libc.stdint cimport uint32_t
from libc.string cimport memcmp

from ecs_sprites.kernels.quads cimport Attribute, Quad, Rows, Scene, Slide, find_centre, floats_of, word_of
from ecs_sprites.kernels.stamps cimport Stamp


cdef extern from * nogil:
    """
    #include <math.h>
    #include <string.h>
    /* `_project` and `first_pixel` on all four edges at once. 0 if they round to another size. */
    static inline int place_edges(
        const float *position, int snap, const float *edges, const float *centre, float zoom,
        const float *stretch, const float *picture, int across, int down, int *x, int *y
    ) {
        typedef float Edges __attribute__((vector_size(16)));
        typedef int Steps __attribute__((vector_size(16)));
        #define TWICE(pair) (Edges){pair[0], pair[1], pair[0], pair[1]}
        Edges at = TWICE(position), offsets;
        if (snap) for (int edge = 0; edge < 4; edge++) at[edge] = floorf(at[edge] + 0.5f);
        memcpy(&offsets, edges, sizeof offsets);
        at = (zoom * (at + offsets - TWICE(centre)) * TWICE(stretch) + TWICE(picture) * 0.5f) * 64 + 0.5f;
        const Steps near = (at > -0x1p22f) & (at < 0x1p22f);
        const Edges wrong_size = {1e9f, 1e9f, -1e9f, -1e9f};
        at = (Edges)(((Steps)at & near) | ((Steps)wrong_size & ~near));
        Steps steps = __builtin_convertvector(at, Steps);
        steps += __builtin_convertvector(steps, Edges) > at;
        *x = ((across < 0 ? steps[2] : steps[0]) + 32) >> 6;
        *y = ((down < 0 ? steps[3] : steps[1]) + 32) >> 6;
        return (steps[2] - steps[0] == across * 64) & (steps[3] - steps[1] == down * 64);
    }
    """
    bint place_edges(
        const float *position, bint snap, const float *edges, const float *centre, float zoom,
        const float *stretch, const float *picture, int across, int down, int *x, int *y,
    )


cdef enum:
    LOOK_BITS = 10

cdef struct Look:
    const Stamp *stamp  # NULL while the slot is free
    uint32_t sprite, frame, style
    int row  # the one that it was taken from
    Slide slide

cdef struct Looks:
    Look slots[1 << LOOK_BITS]


cdef inline void start_looks(Looks *looks) noexcept nogil:
    cdef int slot
    for slot in range(1 << LOOK_BITS):
        looks.slots[slot].stamp = NULL


cdef inline Look *_slot(Looks *looks, const Rows *rows, int row) noexcept nogil:
    cdef uint32_t style = word_of(rows.style, row) + word_of(rows.scale, row) // 16 * 7
    cdef uint32_t mixed = (word_of(rows.sprite, row) * 97 + (style ^ style >> 15)) * 0x9E3779B1U
    return &looks.slots[((mixed >> (32 - LOOK_BITS)) + word_of(rows.frame, row)) & ((1 << LOOK_BITS) - 1)]


cdef inline void keep_look(
    Looks *looks, const Rows *rows, int row, const Quad *quad, const Stamp *stamp
) noexcept nogil:
    if quad.slides:
        _slot(looks, rows, row)[0] = Look(
            stamp, word_of(rows.sprite, row), word_of(rows.frame, row), word_of(rows.style, row),
            row, quad.slide,
        )


cdef inline void aim_look(Looks *looks, const Scene *scene, int row) noexcept nogil:
    """Make a row's look, if it is known, serve a camera that has moved since."""
    find_centre(scene, row, _slot(looks, &scene.rows, row).slide.centre)


cdef inline const Stamp *place_by_look(
    Looks *looks, const Scene *scene, int row, int *x, int *y
) noexcept nogil:
    """The row's stamp and where it starts, perhaps outside the picture. NULL if its look is not known."""
    cdef const Rows *rows = &scene.rows
    cdef const Look *look = _slot(looks, rows, row)
    cdef const Stamp *stamp = look.stamp
    cdef Attribute other
    cdef int number, word
    if not stamp or look.frame != word_of(rows.frame, row):
        return NULL
    if look.sprite != word_of(rows.sprite, row) or look.style != word_of(rows.style, row):
        return NULL
    for number in range(rows.shaping_count):
        other = rows.shaping[number]
        for word in range(other.step // 4):
            if memcmp(floats_of(other, row) + word, floats_of(other, look.row) + word, 4):
                return NULL
    if not place_edges(
        floats_of(rows.position, row), scene.snap, look.slide.edges, look.slide.centre, look.slide.zoom,
        scene.stretch, scene.size, stamp.across, stamp.down, x, y,
    ):
        return NULL
    return stamp
