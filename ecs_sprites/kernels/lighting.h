/* Light for the rasteriser's pictures, a line at a time: shaders/light.glsl and shaders/composite.glsl.
 *
 * A line of light has its reds, then its greens and then its blues, each `step` floats, in whole vectors.
 */
#pragma once
#include "pixels.h"
#include "sampling.h"

typedef struct {
    float x, y, radius, per_square, color[4]; /* `lights_near` works out the fourth */
} Light;

/* From 0 to `high`. NaN gives 0. */
INLINE int bounded(float value, float high) {
    value = value > 0 ? value : 0;
    return (int)(value < high ? value : high);
}

/* Copy those of `lights` that reach the lines from `top` up to `bottom`, and return how many there are. */
static int lights_near(Light *near, const Light *lights, int count, int top, int bottom) {
    int found = 0;
    for (int n = 0; n < count; n++) {
        near[found] = lights[n], near[found].per_square = 1 / (lights[n].radius * lights[n].radius);
        found += (lights[n].radius > 0) & (lights[n].y - lights[n].radius < bottom)
            & (lights[n].y + lights[n].radius > top);
    }
    return found;
}

OUT_OF_LINE void shine(
    float *line, ptrdiff_t step, int y, const float *ambient, const Light *lights, int count
) {
    const Floats red = all(ambient[0]), green = all(ambient[1]), blue = all(ambient[2]);
    for (float *sum = line; sum < line + step; sum += LANES)
        store(sum, (Words)red), store(sum + step, (Words)green), store(sum + 2 * step, (Words)blue);
    for (int first = 0; first < count; first += 64) {
        /* The spans come first, so that no loop waits to learn its length. */
        const int some = least(count - first, 64);
        float reaches[64];
        int lefts[64], rights[64];
        for (int n = 0; n < some; n++) {
            const Light *light = lights + first + n;
            const float down = (float)y + 0.5f - light->y, reach = 1 - down * down * light->per_square;
            const float half = __builtin_sqrtf(reach) * light->radius + 1;
            reaches[n] = reach, lefts[n] = bounded(light->x - half, step) & -LANES,
            rights[n] = bounded(light->x + half, step);
        }
        for (int n = 0; n < some; n++) {
            const Light light = lights[first + n];
            const float reach = reaches[n], *end = line + rights[n];
            Floats centres = floats(lane_numbers() + (uint32_t)lefts[n]) + 0.5f;
            for (float *sum = line + lefts[n]; sum < end; sum += LANES, centres += LANES) {
                const Floats along = centres - light.x;
                const Floats rest = at_least(reach - along * along * light.per_square, all(0));
#pragma GCC unroll 3
                for (ptrdiff_t channel = 0; channel < 3; channel++) {
                    float *own = sum + channel * step;
                    store(own, (Words)((Floats)load(own) + light.color[channel] * (rest * rest)));
                }
            }
        }
    }
}

/* For each vector of a line of `width` pixels, its places in a line of `length`. */
static void find_stretch(Picks *stretch, int width, int length) {
    for (int x = 0; x < width; x += LANES) {
        uint32_t columns[LANES];
        for (int n = 0; n < LANES; n++)
            columns[n] = (2 * (int64_t)least(x + n, width - 1) + 1) * length / (2 * width);
        stretch[x / LANES] = picks_of(load(columns), length);
    }
}

INLINE Words lit(Words pixels, const float *light, ptrdiff_t step, ptrdiff_t x, const Picks *stretch) {
    Floats levels[3];
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        const uint32_t *line = (const uint32_t *)light + channel * step;
        const Floats share = (Floats)(stretch ? pick(line, stretch + (size_t)x / LANES) : load(line + x));
        levels[channel] = floats(byte_of(pixels, channel)) * share + 0.5f;
    }
    return packed(levels, pixels >> 24);
}

/* Multiply a line of `from` by a line of light, which is stretched unless `stretch` is NULL. */
OUT_OF_LINE void lay_lit(
    uint32_t *to, const uint32_t *from, int width, const float *light, ptrdiff_t step, const Picks *stretch,
    int replaces
) {
    const ptrdiff_t most = width & -LANES, rest = width - most;
    for (ptrdiff_t x = 0; x < most; x += LANES) {
        const Words pixels = lit(load(from + x), light, step, x, stretch);
        store(to + x, replaces ? pixels : over(pixels, load(to + x)));
    }
    if (!rest) return;
    const Words pixels = lit(load_some(from + most, rest), light, step, most, stretch);
    store_some(to + most, replaces ? pixels : over(pixels, load_some(to + most, rest)), rest);
}

/* How a layer is multiplied by the light and laid on `target`; there is nothing to do if that has no pixels.
 * The light has `columns` by `lines` pixels, and is stretched to fit. It is never kept. */
typedef struct {
    Band target;
    const Light *lights;
    int count, columns, lines, replaces;
    float ambient[3];
} Laying;

INLINE size_t stretch_bytes(const Laying *laying) {
    return in_vectors(laying->target.width) / LANES * sizeof(Picks);
}

/* The memory that each thread needs. */
INLINE size_t laying_bytes(const Laying *laying) {
    const size_t line = 3 * sizeof(float) * in_vectors(laying->columns);
    return 64 + stretch_bytes(laying) + line + laying->count * sizeof(Light);
}

INLINE char *aligned(void *memory) { return (char *)memory + -(uintptr_t)memory % 64; }

INLINE void start_laying(const Laying *laying, void *memory) {
    if (laying->target.width != laying->columns)
        find_stretch((Picks *)aligned(memory), laying->target.width, laying->columns);
}

OUT_OF_LINE void lay_band(const Laying *laying, const Band *layer, void *memory) {
    enum { LINES = 16 }; /* that share a list of the lights near them */
    const Band *target = &laying->target;
    const Picks *stretch = target->width == laying->columns ? NULL : (Picks *)aligned(memory);
    const int step = in_vectors(laying->columns);
    float *light = (float *)(aligned(memory) + stretch_bytes(laying));
    Light *near = (Light *)(light + 3 * step);
    for (int y = layer->top, known = -1, listed = 0, found = 0; target->pixels && y < layer->bottom; y++) {
        const int source = (2 * (int64_t)y + 1) * laying->lines / (2 * target->bottom);
        if (source >= listed)
            listed = source + LINES, found = lights_near(near, laying->lights, laying->count, source, listed);
        if (source != known) shine(light, step, known = source, laying->ambient, near, found);
        uint32_t *to = pixel_at(target, 0, y);
        lay_lit(to, pixel_at(layer, 0, y), target->width, light, step, stretch, laying->replaces);
    }
}
