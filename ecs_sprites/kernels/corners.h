/* A quad's four corners at once: the arithmetic of shaders/sprite.vertex.glsl. */
#pragma once
#include <math.h>
#include "styled.h"

/* What rows with one look have in common, whatever their position, scale and rotation. */
typedef struct {
    float box[4]; /* left, top, right and bottom of the part of the cell that is drawn */
    float edges[4]; /* the same from the anchor, and flipped */
    float centre[2]; /* the point of its layer that is in the middle of the view */
    float cosine, sine; /* of the camera, times its zoom */
    int record, linear;
    int as_trimmed; /* whether all of the cell within its border is drawn, and nothing else with any ink */
    int is_styled; /* and then `box` is within the style's size, not the cell */
} Form;

typedef struct {
    Form form;
    float x[4],
        y[4]; /* corners in the picture: the art's top left, top right, bottom left and bottom right */
    int left, top, right, bottom; /* of the pixels that it may cover */
    int slides; /* whether nothing is turned */
    float edges[4]; /* if so, from the sprite's position */
    Style style;
} Quad;

/* Pixels by which every quad is moved down and right, so that no edge meets a pixel's centre. */
#define NUDGE (1.0f / 128)

typedef float Four __attribute__((vector_size(16)));
typedef int32_t FourInts __attribute__((vector_size(16)));
typedef uint64_t TwoLongs __attribute__((vector_size(16)));
typedef double TwoDoubles __attribute__((vector_size(16)));

#ifdef __clang__
#define ORDER(from, ...)__builtin_shufflevector(from, from, __VA_ARGS__)
#else
#define ORDER(from, ...)__builtin_shuffle(from, (FourInts){__VA_ARGS__})
#endif

INLINE Four four(const void *from) {
    Four values;
    memcpy(&values, from, 16);
    return values;
}
INLINE Four twice(const float *pair) {
    uint64_t both;
    memcpy(&both, pair, 8);
    return (Four)(TwoLongs){both, both};
}
INLINE void keep(void *to, Four values) { memcpy(to, &values, 16); }
INLINE Four size_of(Four values) { return (Four)((FourInts)values & 0x7FFFFFFF); }
INLINE Four one_of(FourInts mask, Four yes, Four no) {
    return (Four)(((FourInts)yes & mask) | ((FourInts)no & ~mask));
}

#ifdef __AVX2__
INLINE int every(FourInts mask) { return _mm_movemask_ps((__m128)mask) == 15; }
INLINE Four lesser_of(Four a, Four b) { return _mm_min_ps(a, b); }
INLINE Four greater_of(Four a, Four b) { return _mm_max_ps(a, b); }
INLINE Four floor_of(Four values) { return _mm_floor_ps(values); }
#else
INLINE int every(FourInts mask) { return !~(((TwoLongs)mask)[0] & ((TwoLongs)mask)[1]); }
INLINE Four lesser_of(Four a, Four b) { return one_of(a < b, a, b); }
INLINE Four greater_of(Four a, Four b) { return one_of(a > b, a, b); }
INLINE Four floor_of(Four values) { return floored(values); }
#endif

INLINE int are_upright(Four x, Four y) {
    return every((x == ORDER(x, 2, 3, 0, 1)) & (y == ORDER(y, 1, 0, 3, 2)));
}
INLINE int is_upright(const Quad *quad) { return are_upright(four(quad->x), four(quad->y)); }

/* The cosine and the sine, exact for quarter turns. Maths libraries are slower, and differ in their last
 * bits. */
INLINE Four turn_of(double degrees) {
    if (!(fabs(degrees) < 0x1p30)) degrees = fmod(degrees, 360);
    const double shifted = degrees * (1.0 / 90) + 0x1.8p52; /* its lowest bits are the nearest whole number */
    const double angle = (degrees - (shifted - 0x1.8p52) * 90) * (3.14159265358979323846 / 180);
    const double a = angle * angle, b = a * a;
#define TERM(n, factorial) \
    (TwoDoubles) { 1.0 / factorial, 1.0 / factorial / (n + 1) }
    const TwoDoubles series = TERM(0, 1) - a * TERM(2, 2) + b * (TERM(4, 24) - a * TERM(6, 720))
        + b * b * (TERM(8, 40320) - a * TERM(10, 3628800) + b * TERM(12, 479001600));
#undef TERM
    uint64_t quarters;
    memcpy(&quarters, &shifted, 8);
    const float cosine = (float)series[0], sine = (float)(series[1] * angle);
    const float ring[7] = {sine, cosine, -sine, -cosine, sine};
    return (Four){ring[(quarters & 3) + 1], ring[quarters & 3]};
}

/* The camera and the picture. */
typedef struct {
    float shift[2], turn[2], half_view[2];
    float stretch[2]; /* the picture's pixels to one of the view's */
    float size[2]; /* of the picture */
    int snap;
} Lens;

/* Find a quad's corners, to 64ths of the picture's pixels. `across` and `down` are the rows of its matrix.
 * False if it covers no pixel. */
INLINE int project(
    Quad *quad, const Form *form, const Lens *lens, const float *position, const float *scale, float degrees,
    const float *across, const float *down
) {
    const float cosine = form->cosine, sine = form->sine;
    const Four at = lens->snap ? floor_of(twice(position) + 0.5f) : twice(position), size = twice(lens->size);
    const Four edges = four(form->edges) * twice(scale);
    Four a = ORDER(edges, 0, 2, 0, 2), b = ORDER(edges, 1, 1, 3, 3);
    if (degrees != 0) {
        const Four turn = turn_of(degrees), turned = a * turn[0] - b * turn[1];
        b = a * turn[1] + b * turn[0], a = turned;
    }
    Four u = across[0] * a + across[1] * b + across[2], v = down[0] * a + down[1] * b + down[2];
    keep(quad->edges, (Four){u[0], v[0], u[3], v[3]});
    quad->slides = (sine == 0) & are_upright(u, v);
    u = at[0] + u - form->centre[0], v = at[1] + v - form->centre[1];
    const Four x =
        floor_of(((cosine * u + sine * v) * lens->stretch[0] + size[0] * 0.5f) * 64 + 0.5f) / 64 + NUDGE;
    const Four y =
        floor_of(((cosine * v - sine * u) * lens->stretch[1] + size[1] * 0.5f) * 64 + 0.5f) / 64 + NUDGE;
    keep(quad->x, x), keep(quad->y, y);
    if (!every((size_of(x) < INFINITY) & (size_of(y) < INFINITY))) return 0;
    const Four first = {x[0], y[0], x[1], y[1]}, second = {x[2], y[2], x[3], y[3]};
    Four low = lesser_of(first, second), high = greater_of(first, second);
    low = lesser_of(low, ORDER(low, 2, 3, 0, 1)), high = greater_of(high, ORDER(high, 2, 3, 0, 1));
    const Four reach =
        lesser_of(greater_of((Four){low[0], low[1], high[2], high[3]} - 0.5f, (Four){0}), size);
    const FourInts pixels = -__builtin_convertvector(floor_of(-reach), FourInts);
    keep(&quad->left, (Four)pixels);
    return (pixels[2] > pixels[0]) & (pixels[3] > pixels[1]);
}

/* `project` where nothing is turned, for `offsets` from the position, times `scale`. It gives the `edges` in
 * 64ths, as the art has them, and the `box` of pixels, which is not clipped. False if floats are too coarse
 * out there. */
INLINE int slide(
    const Form *form, const Lens *lens, const float *position, const float *offsets, const float *scale,
    int *edges, int *box
) {
    Four at = lens->snap ? floor_of(twice(position) + 0.5f) : twice(position);
    at = form->cosine * (at + (scale ? four(offsets) * twice(scale) : four(offsets)) - twice(form->centre));
    at = floor_of((at * twice(lens->stretch) + twice(lens->size) * 0.5f) * 64 + 0.5f);
    if (!every(size_of(at) < 0x1p22f)) return 0;
    const Four other = ORDER(at, 2, 3, 0, 1), low = lesser_of(at, other), high = greater_of(at, other);
    keep(edges, (Four)__builtin_convertvector(at, FourInts));
    keep(
        box, (Four)((__builtin_convertvector(((Four){low[0], low[1], high[2], high[3]}), FourInts) + 32) >> 6)
    );
    return 1;
}
