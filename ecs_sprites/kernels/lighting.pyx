# build: avx2
"""Laying a lit layer on a picture. The light is worked out a line at a time, and never kept."""

from libc.stdint cimport int64_t, uint32_t, uintptr_t
from libc.stdlib cimport free, malloc


cdef extern from "lighting.h" nogil:
    ctypedef struct Light:
        pass

    ctypedef struct Picks:
        pass

    int in_vectors(int count)
    int lights_near(Light *near, const Light *lights, int count, int top, int bottom)
    void shine(float *line, int step, int y, const float *ambient, const Light *lights, int count)
    void find_stretch(Picks *stretch, int width, int length)
    void lay_lit(
        uint32_t *to, const uint32_t *pixels, int width, const float *light, int step, const Picks *stretch,
        bint replaces,
    )

cdef enum:
    LINES = 16  # that share a list of the lights near them


def lay(
    uint32_t[:, :] target not None,
    const uint32_t[:, :] layer not None,
    const float[:, ::1] lights not None,
    ambient,
    size,
    bint replaces,
    int top,
    int bottom,
):
    """Multiply lines of `layer` by the light, and lay them over `target`.

    The light has `size` pixels, and is stretched to fit. Each of `lights` is x, y and a radius in those
    pixels, and from 4 on a colour.
    """
    if (layer.shape[0], layer.shape[1]) != (target.shape[0], target.shape[1]) or lights.shape[1] != 8:
        raise ValueError("the pictures or the lights have the wrong shape")
    if not all([0 < side <= 2**24 for side in (target.shape[0], target.shape[1], *size)]):
        raise ValueError("the pictures or the light are empty or too large")
    if target.shape[1] > 1 and not target.strides[1] == layer.strides[1] == 4:
        raise ValueError("each line of a picture must be one piece of memory")
    cdef int height = target.shape[0], width = target.shape[1], columns = size[0], lines = size[1]
    cdef int step = in_vectors(columns), count = len(lights), found = 0
    cdef int y, source, known = -1, listed_until = 0
    cdef const Light *every = <const Light *>&lights[0, 0] if count else NULL
    cdef float[3] base = ambient
    cdef size_t stretch_bytes = in_vectors(width) // in_vectors(1) * sizeof(Picks)
    cdef void *memory = malloc(64 + stretch_bytes + 3 * step * sizeof(float) + <size_t>count * sizeof(Light))
    if not memory:
        raise MemoryError
    cdef Picks *stretch = <Picks *>(<uintptr_t>memory // 64 * 64 + 64)
    cdef float *light = <float *>(<char *>stretch + stretch_bytes)
    cdef Light *near = <Light *>(light + 3 * step)
    with nogil:
        if columns == width:
            stretch = NULL
        else:
            find_stretch(stretch, width, columns)
        for y in range(max(top, 0), min(bottom, height)):
            source = (2 * <int64_t>y + 1) * lines // (2 * height)
            if source >= listed_until:
                listed_until = source + LINES
                found = lights_near(near, every, count, source, listed_until)
            if source != known:
                shine(light, step, source, base, near, found)
            known = source
            lay_lit(&target[y, 0], &layer[y, 0], width, light, step, stretch, replaces)
    free(memory)
