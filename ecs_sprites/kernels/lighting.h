/* Light for the rasteriser's pictures, a line at a time: shaders/light.glsl and shaders/coat.glsl.
 *
 * A line of light has its reds, then its greens and then its blues, each `step` floats, in whole vectors.
 */
#pragma once
#include "pixels.h"
#include "sampling.h"

typedef struct {
    float x, y, radius, unused, color[4];
} Light;

/* NaN gives `low`. */
INLINE int bounded(float value, int low, int high) { return value > high ? high : value > low ? (int)value : low; }

/* Copy those of `lights` that reach the lines from `top` up to `bottom`, and return how many there are. */
static int lights_near(Light *near, const Light *lights, int count, int top, int bottom) {
    int found = 0;
    for (int n = 0; n < count; n++) {
        near[found] = lights[n];
        found += (lights[n].radius > 0) & (lights[n].y - lights[n].radius < bottom) & (lights[n].y + lights[n].radius > top);
    }
    return found;
}

static void shine(float *line, int step, int y, const float *ambient, const Light *lights, int count) {
    for (int channel = 0; channel < 3; channel++)
        for (int x = 0; x < step; x += LANES) store(line + channel * step + x, (Words)all(ambient[channel]));
    for (int n = 0; n < count; n++) {
        const Light light = lights[n];
        const float per_square = 1 / (light.radius * light.radius), down = (float)y + 0.5f - light.y;
        const float reach = 1 - down * down * per_square;
        if (!(reach > 0)) continue;
        const float half = __builtin_sqrtf(reach) * light.radius + 1;
        const int left = bounded(light.x - half, 0, step) & -LANES, right = bounded(light.x + half, 0, step);
        Floats centres = floats(lane_numbers() + (uint32_t)left) + 0.5f;
        for (int x = left; x < right; x += LANES, centres += LANES) {
            const Floats along = centres - light.x, rest = at_least(reach - along * along * per_square, all(0));
#pragma GCC unroll 3
            for (int channel = 0; channel < 3; channel++) {
                float *sum = line + channel * step + x;
                store(sum, (Words)((Floats)load(sum) + light.color[channel] * (rest * rest)));
            }
        }
    }
}

/* For each vector of a line of `width` pixels, its places in a line of `length`. */
static void find_stretch(Picks *stretch, int width, int length) {
    for (int x = 0; x < width; x += LANES) {
        uint32_t columns[LANES];
        for (int n = 0; n < LANES; n++) columns[n] = (2 * (int64_t)least(x + n, width - 1) + 1) * length / (2 * width);
        stretch[x / LANES] = picks_of(load(columns), length);
    }
}

INLINE Words lit(Words pixels, const float *light, int step, int x, const Picks *stretch) {
    Words result = pixels & 0xFF000000;
#pragma GCC unroll 3
    for (int channel = 0; channel < 3; channel++) {
        const uint32_t *line = (const uint32_t *)light + channel * step;
        const Floats share = (Floats)(stretch ? pick(line, stretch + x / LANES) : load(line + x));
        const Floats level = floats(pixels >> 8 * channel & 255) * share + 0.5f;
        result |= truncated(at_most(at_least(level, all(0)), all(255))) << 8 * channel;
    }
    return result;
}

/* Multiply a line of `from` by a line of light, which is stretched unless `stretch` is NULL. */
static void lay_lit(uint32_t *to, const uint32_t *from, int width, const float *light, int step, const Picks *stretch, int replaces) {
    const int most = width & -LANES, rest = width - most;
    for (int x = 0; x < most; x += LANES) {
        const Words pixels = lit(load(from + x), light, step, x, stretch);
        store(to + x, replaces ? pixels : over(pixels, load(to + x)));
    }
    if (!rest) return;
    const Words pixels = lit(load_some(from + most, rest), light, step, most, stretch);
    store_some(to + most, replaces ? pixels : over(pixels, load_some(to + most, rest)), rest);
}
