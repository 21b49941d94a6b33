# build: avx2
"""Light for the rasteriser's pictures: shaders/light.glsl and shaders/coat.glsl.

A light map has, for each line, its red, its green and its blue.
"""

from libc.stdint cimport int32_t, uint32_t
from libc.stdlib cimport free, malloc


cdef extern from * nogil:
    """
    /* In C, for `restrict`, without which the loop is not vectorised. */
    static inline void add_line(
        float *restrict reds, float *restrict greens, float *restrict blues, int left, int right,
        float centre, float reach, float per_square, const float *color
    ) {
        const float red = color[0], green = color[1], blue = color[2];
        for (int x = left; x < right; x++) {
            const float along = (float)x + 0.5f - centre, rest = reach - along * along * per_square;
            const float inside = rest > 0 ? rest : 0, share = inside * inside;
            reds[x] += red * share, greens[x] += green * share, blues[x] += blue * share;
        }
    }
    """
    void add_line(
        float *reds, float *greens, float *blues, int left, int right,
        float centre, float reach, float per_square, const float *color,
    )


cdef inline int bounded(float value, int low, int high) noexcept nogil:
    """NaN gives `low`."""
    return high if value > high else <int>value if value > low else low


def shine(float[:, :, ::1] light not None, const float[:, ::1] lights not None, ambient, int top, int bottom):
    """Fill lines of a light map. Each of `lights` is x, y and a radius in pixels, and from 4 on a colour."""
    if light.shape[1] != 3 or lights.shape[1] != 8 or not 0 < light.shape[2] <= 2**24:
        raise ValueError("the light map or the lights have the wrong shape")
    cdef int width = light.shape[2], x, y, channel, left, right
    cdef Py_ssize_t number
    cdef float[3] base = ambient
    cdef float at_x, at_y, radius, per_square, along, share, reach, half = 0.5, one = 1
    cdef float *line
    cdef const float *color
    top, bottom = max(top, 0), min(bottom, light.shape[0])
    with nogil:
        for y in range(top, bottom):
            for channel in range(3):
                line, share = &light[y, channel, 0], base[channel]
                for x in range(width):
                    line[x] = share
        for number in range(lights.shape[0]):
            at_x, at_y, radius = lights[number, 0], lights[number, 1], lights[number, 2]
            color = &lights[number, 4]
            per_square = one / (radius * radius)
            left, right = bounded(at_x - radius, 0, width), bounded(at_x + radius + one, 0, width)
            for y in range(bounded(at_y - radius, top, bottom), bounded(at_y + radius + one, top, bottom)):
                along = <float>y + half - at_y
                reach, line = one - along * along * per_square, &light[y, 0, 0]
                add_line(line, line + width, line + 2 * width, left, right, at_x, reach, per_square, color)


cdef inline uint32_t lit(uint32_t pixel, int shift, float light) noexcept nogil:
    cdef float level = <float><int32_t>(pixel >> shift & 255) * light + <float>0.5
    level = level if level > 0 else 0
    return <uint32_t><int32_t>(level if level < 255 else 255) << shift


cdef inline uint32_t over(uint32_t pixel, uint32_t behind, int shift) noexcept nogil:
    cdef uint32_t kept = (behind >> shift & 255) * (255 - (pixel >> 24)) + 128
    cdef uint32_t level = (pixel >> shift & 255) + ((kept + (kept >> 8)) >> 8)
    return (level if level < 255 else 255) << shift


def lay(
    uint32_t[:, :] target not None,
    const uint32_t[:, :] coat not None,
    const float[:, :, ::1] light not None,
    bint replaces,
    int top,
    int bottom,
):
    """Multiply lines of `coat` by a light map that is stretched to fit, and lay them over `target`."""
    cdef Py_ssize_t height = target.shape[0], width = target.shape[1], x, y, channel, source, known = -1
    if (coat.shape[0], coat.shape[1]) != (height, width) or light.shape[1] != 3:
        raise ValueError("the pictures or the light map have the wrong shape")
    if not (width and light.shape[0] and light.shape[2]):
        raise ValueError("the pictures or the light map are empty")
    if width > 1 and not target.strides[1] == coat.strides[1] == 4:
        raise ValueError("each line of a picture must be one piece of memory")
    cdef float *stretched = <float *>malloc(5 * width * sizeof(float))
    if not stretched:
        raise MemoryError
    cdef uint32_t *columns = <uint32_t *>(stretched + 3 * width)
    cdef uint32_t *shaded = columns + width
    cdef const float *shares = stretched
    cdef const uint32_t *pixels
    cdef uint32_t *line
    cdef uint32_t pixel, behind
    with nogil:
        for x in range(width):
            columns[x] = (2 * x + 1) * light.shape[2] // (2 * width)
        for y in range(max(top, 0), min(bottom, height)):
            source = (2 * y + 1) * light.shape[0] // (2 * height)
            if light.shape[2] == width:
                shares = &light[source, 0, 0]
            elif source != known:
                for channel in range(3):
                    for x in range(width):
                        stretched[channel * width + x] = light[source, channel, columns[x]]
            known, pixels, line = source, &coat[y, 0], &target[y, 0]
            for x in range(width):
                pixel = pixels[x]
                shaded[x] = (
                    lit(pixel, 0, shares[x]) | lit(pixel, 8, shares[width + x])
                    | lit(pixel, 16, shares[2 * width + x]) | pixel & 0xFF000000U
                )
            if replaces:
                for x in range(width):
                    line[x] = shaded[x]
            else:
                for x in range(width):
                    pixel, behind = shaded[x], line[x]
                    line[x] = (
                        over(pixel, behind, 0) | over(pixel, behind, 8)
                        | over(pixel, behind, 16) | over(pixel, behind, 24)
                    )
    free(stretched)
