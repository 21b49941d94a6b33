from libc.stdint cimport uint32_t


cdef extern from "pixels.h" nogil:
    enum:
        LANES
        OPAQUE
        CUTOUT

    ctypedef struct Paint:
        uint32_t tint, flash
        int blend, cutoff, min_alpha, row

    ctypedef struct Cell:
        const uint32_t *texels
        int width, height

    void find_columns(uint32_t *out, int count, Cell cell, const float *u)
    void pick_columns(uint32_t *out, int count, Cell cell, const uint32_t *columns, int line)
    void filter_line(uint32_t *out, int count, Cell cell, const float *u, float v)
    void sample_span(
        uint32_t *out, int first, int count, Cell cell, float u, float v, float du, float dv, bint linear
    )
    bint hides(Paint paint)
    void lay(
        uint32_t *to, Py_ssize_t to_step, const uint32_t *texels, Py_ssize_t step, int width, int height,
        const Paint *paint,
    )
    bint shows_through(
        uint32_t *hidden, Py_ssize_t step, const uint32_t *ink, const uint32_t *solid, int lines, int shift,
        bint marks,
    )


cdef extern from "styled.h" nogil:
    enum:
        CIRCLE
        LINE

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

    bint is_block(const Style *style)
    void lay_styled(
        uint32_t *to, uint32_t *room, int first, int count, const Style *style, Cell cell,
        float u, float v, float du, float dv, const Paint *paint,
    )
