# The rasteriser's C: vectors.h, sampling.h, pixels.h, styled.h, hiding.h, fragments.h and sprite_cache.h.

from libc.stdint cimport uint32_t


cdef extern from "sprite_cache.h" nogil:
    enum:
        OPAQUE, CUTOUT, CIRCLE, LINE, MOST_LINES
    const float NUDGE

    ctypedef struct Paint:
        uint32_t tint, flash
        int blend, cutoff, min_alpha, row

    ctypedef struct Band:
        uint32_t *pixels
        Py_ssize_t step
        int width, top, bottom

    ctypedef struct Cell:
        const uint32_t *texels
        int width, height

    ctypedef struct Style:
        float size[2]
        float side[2]
        float borders[4]
        float factor[2]
        float shift[2]
        float spread[2]
        float radius, line_width, density
        int shape, tiled, linear
        uint32_t outline

    ctypedef struct Slide:
        float edges[4]
        float centre[2]
        float zoom

    ctypedef struct Quad:
        float x[4]
        float y[4]
        float box[4]
        int left, top, right, bottom, record
        bint linear, as_trimmed, slides, is_styled
        Slide slide
        Style style

    ctypedef struct Hidden:
        uint32_t *words

    ctypedef struct Fragments:
        int count

    ctypedef struct Cache:
        pass

    ctypedef struct Map:
        pass

    ctypedef struct CachedSprite:
        bint has_solid

    bint hides(const Paint *paint)
    Paint unshaded(Paint paint)
    void fill(const Band *band, int left, int top, int right, int bottom, uint32_t color, const Paint *paint)
    bint is_block(const Style *style)

    int hidden_length(int width)
    void start_hidden(Hidden *hidden, int width, int lines)
    bint all_is_hidden(Hidden *hidden)
    bint box_shows(Hidden *hidden, int left, int top, int right, int bottom, bint marks)

    bint is_upright(const Quad *quad)
    bint has_room(const Fragments *stack, int width, int lines)
    void draw_quad(
        const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack
    )
    void blend_fragments(const Band *band, const Fragments *stack, int first, int end, const Paint *paint)
    void draw_block(const Band *band, const Quad *quad, const Paint *paint)

    void start_cache(Cache *cache)
    void *cached(const Cache *cache, uint32_t start)
    bint can_be_cached(Cell cell)
    uint32_t sprite_of(Cache *cache, Cell cell, const int *edges, uint32_t *lines)
    bint sprite_shows(
        Hidden *hidden, const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, bint marks
    )
    void lay_sprite(const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, const Paint *paint)
    bint is_only_outlined(const Quad *quad)
    bint take_outline(Cache *cache, Quad *quad, Cell *cell, Paint *paint)
