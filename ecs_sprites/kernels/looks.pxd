# Rows of a crowd differ in position and colour, but have few looks. Once one upright row with a look has been
# through the vertex stage, the others need only be placed.

from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memset

from ecs_sprites.kernels.pixels cimport Cell, Quad, Slide
from ecs_sprites.kernels.quads cimport Attribute, Rows, Scene, find_centre, floats_of, word_of


cdef extern from * nogil:
    """
    #include <math.h>
    #include <string.h>
    /* `_project` on all four edges at once, in 64ths of a pixel. 0 if floats are too coarse out there. */
    static inline int place_edges(
        const float *position, int snap, const float *edges, const float *centre, float zoom,
        const float *stretch, const float *picture, int *placed
    ) {
        typedef float Edges __attribute__((vector_size(16)));
        typedef int Steps __attribute__((vector_size(16)));
        typedef unsigned long long Longs __attribute__((vector_size(16)));
        #define TWICE(pair) ({ unsigned long long both; memcpy(&both, pair, 8); (Edges)(Longs){both, both}; })
        Edges at = TWICE(position), offsets;
        if (snap) for (int edge = 0; edge < 4; edge++) at[edge] = floorf(at[edge] + 0.5f);
        memcpy(&offsets, edges, sizeof offsets);
        at = (zoom * (at + offsets - TWICE(centre)) * TWICE(stretch) + TWICE(picture) * 0.5f) * 64 + 0.5f;
        const Longs near = (Longs)((Edges)((Steps)at & 0x7FFFFFFF) < 0x1p22f);
        if (~(near[0] & near[1])) return 0;
        Steps steps = __builtin_convertvector(at, Steps);
        steps += __builtin_convertvector(steps, Edges) > at;
        memcpy(placed, &steps, sizeof steps);
        return 1;
    }
    """
    bint place_edges(
        const float *position, bint snap, const float *edges, const float *centre, float zoom,
        const float *stretch, const float *picture, int *placed,
    )


cdef enum:
    LOOK_BITS = 10

cdef struct Look:
    uint32_t sprite, frame, style
    int row  # the one that it was taken from
    Slide slide
    bint is_shaded  # whether `cell` has that row's colour and flash in it
    Cell cell  # with no texels, unless it can be cached

cdef struct Looks:
    char is_used[1 << LOOK_BITS]
    Look slots[1 << LOOK_BITS]


cdef inline void start_looks(Looks *looks) noexcept nogil:
    memset(looks.is_used, 0, sizeof(looks.is_used))


cdef inline uint32_t _slot(const Rows *rows, int row) noexcept nogil:
    cdef uint32_t style = word_of(rows.style, row), outline
    if rows.shaping_count or rows.has_outlines:
        style += word_of(rows.scale, row) // 16 * 7 + word_of(rows.form, row) // 16 * 11
        outline = word_of(rows.outline, row)
        style += outline + word_of(rows.color, row) * 13 if outline >> 24 else 0
    cdef uint32_t mixed = (word_of(rows.sprite, row) * 97 + (style ^ style >> 15)) * 0x9E3779B1U
    return ((mixed >> (32 - LOOK_BITS)) + word_of(rows.frame, row)) & ((1 << LOOK_BITS) - 1)


cdef inline const Look *keep_look(
    Looks *looks, const Rows *rows, int row, const Quad *quad, bint is_shaded, Cell cell
) noexcept nogil:
    cdef uint32_t slot = _slot(rows, row)
    looks.is_used[slot] = True
    looks.slots[slot] = Look(
        word_of(rows.sprite, row), word_of(rows.frame, row), word_of(rows.style, row),
        row, quad.slide, is_shaded, cell,
    )
    return &looks.slots[slot]


cdef inline void aim_look(Looks *looks, const Scene *scene, int row) noexcept nogil:
    """Make a row's look, if it is known, serve a camera that has moved since."""
    find_centre(scene, row, looks.slots[_slot(&scene.rows, row)].slide.centre)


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


cdef inline bint place_look(const Look *look, const Scene *scene, int row, int *edges) noexcept nogil:
    """Find a row's left, top, right and bottom edges, as the art has them. False if it is too far out."""
    return place_edges(
        floats_of(scene.rows.position, row), scene.snap, look.slide.edges, look.slide.centre, look.slide.zoom,
        scene.stretch, scene.size, edges,
    )
