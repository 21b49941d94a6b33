# The rasteriser's C. looks.h includes all the rest but the light.

from libc.stdint cimport uint32_t, uint64_t


cdef extern from "looks.h" nogil:
    enum:
        OPAQUE, CUTOUT, CIRCLE, LINE, MOST_LINES, FRAGMENT, LOOK_BITS, UNSIZED, BLOCK "BLOCK_ROWS"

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

    ctypedef struct Form:
        float box[4]
        float edges[4]
        float centre[2]
        float cosine, sine
        int record
        bint linear, as_trimmed, is_styled

    ctypedef struct Quad:
        Form form
        float x[4]
        float y[4]
        int left, top, right, bottom
        bint slides
        float edges[4]
        Style style

    ctypedef struct Lens:
        float shift[2]
        float turn[2]
        float half_view[2]
        float stretch[2]
        float size[2]
        bint snap

    ctypedef struct Hidden:
        uint32_t *words

    ctypedef struct Fragments:
        int count

    ctypedef struct Cache:
        pass

    ctypedef struct Map:
        int count

    ctypedef struct CachedSprite:
        int width
        bint has_solid, is_solid

    ctypedef struct Attribute:
        const char *first
        Py_ssize_t step

    ctypedef struct Art:
        Cell cell
        bint can_be_cached
        int margins

    ctypedef struct Look:
        uint32_t sprite, frame, style
        int row
        bint is_shaded
        int across, down
        Form form
        Art art

    ctypedef struct Found:
        uint32_t sprites[3][64]
        uint32_t lines[3][64]

    ctypedef struct Looks:
        uint32_t is_used[1]
        Look slots[1]
        Found found[1]

    ctypedef struct Entry:
        int left, top, right, bottom

    ctypedef struct Block:
        uint32_t slots[1]
        int edges[4][1]

    uint64_t bits_at(const uint32_t *words, int place)
    int lowest_bit "__builtin_ctzll"(uint64_t bits)
    void prefetch "__builtin_prefetch"(const void *address)

    bint hides(const Paint *paint)
    Paint unshaded(Paint paint)
    void fill(const Band *band, int left, int top, int right, int bottom, uint32_t color)
    bint is_block(const Style *style)

    int hidden_length(int width)
    void start_hidden(Hidden *hidden, int width, int lines)
    bint all_is_hidden(Hidden *hidden)
    bint box_shows(Hidden *hidden, int left, int top, int right, int bottom, bint marks)

    bint is_upright(const Quad *quad)
    bint project(
        Quad *quad, const Form *form, const Lens *lens, const float *position, const float *scale,
        float degrees, const float *across, const float *down,
    )
    bint slide(
        const Form *form, const Lens *lens, const float *position, const float *offsets, const float *scale,
        int *edges, int *box,
    )

    bint has_room(const Fragments *stack, int width, int lines)
    void draw_quad(
        const Band *band, const Quad *quad, Cell cell, const Paint *paint, Hidden *hidden, Fragments *stack
    )
    void blend_fragments(const Band *band, const Fragments *stack, int first, int end, const Paint *paint)
    void draw_block(const Band *band, const Quad *quad, const Paint *paint)

    void start_cache(Cache *cache, Cache *first)
    bint is_half_full(const Cache *cache)
    uint32_t reserve(Cache *cache, size_t size)
    void *cached(const Cache *cache, uint32_t start)
    bint can_be_cached(Cell cell)
    int margins_of(const float *box, Cell cell)
    bint drop_margins(int margins, Cell cell, int *edges, int *box)
    uint32_t sprite_of(Cache *cache, Cell cell, const int *edges, uint32_t *lines)
    bint sprite_is_surely_hidden(
        const Hidden *hidden, const Band *band, const CachedSprite *sprite, const Map *map, int x, int y
    )
    uint64_t lines_seen(
        Hidden *hidden, const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, bint marks
    )
    void lay_sprite(
        const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, uint64_t lines,
        const Paint *paint,
    )
    bint lay_plain_sprite(
        const Band *band, const CachedSprite *sprite, const Map *map, int x, int y, uint64_t lines
    )
    bint is_only_outlined(const Quad *quad)
    bint take_outline(Cache *cache, Quad *quad, Cell *cell, Paint *paint)

    uint32_t LOOK_SLOT(uint32_t sprite, uint32_t frame, uint32_t style)
    uint64_t find_slots(
        Block *block, const Looks *looks, int front, int count, Attribute sprites, Attribute frames,
        Attribute styles, Attribute rotations,
    )
    uint64_t slide_block(
        Entry *entries, uint32_t *reached, Block *block, uint64_t *known, const Looks *looks,
        const Lens *lens, const Band *part, int shift, int front, int count, Attribute positions,
        Attribute scales,
    )


cdef extern from "lighting.h" nogil:
    ctypedef struct Light:
        pass

    ctypedef struct Laying:
        Band target
        const Light *lights
        int count, columns, lines
        bint replaces
        float ambient[3]

    size_t laying_bytes(const Laying *laying)
    void start_laying(const Laying *laying, void *memory)
    void lay_band(const Laying *laying, const Band *layer, void *memory)
