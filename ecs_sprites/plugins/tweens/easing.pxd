# Curves that take a tween's progress, from 0 to 1, to how far its value has gone.
# An easing is 3 times its curve plus its way, in the order of `tweens.EASINGS`.

from libc.math cimport M_PI, cos, fabs

cdef enum:
    SINE, QUAD, CUBIC, EXPO, BACK, ELASTIC, BOUNCE, LINEAR
cdef enum:
    IN, OUT, IN_OUT


cdef inline double hop(double x, double middle, double height) noexcept nogil:
    return height - (x - middle) * (x - middle)


cdef inline int ease(int easing, double* progress, double* y, Py_ssize_t count, object room) except -1:
    """Ease `progress` in place. `y` is room for as many numbers, and `room.exp2` raises 2 to those there."""
    cdef int curve = easing // 3, way = easing % 3
    cdef Py_ssize_t i
    cdef double t, known = -1, cosine = 0
    if curve >= LINEAR:
        return 0
    for i in range(count):  # where each is on the curve, which starts slowly
        y[i] = progress[i] if way == IN else 1 - progress[i] if way == OUT else 1 - fabs(2 * progress[i] - 1)
    if curve == SINE:
        for i in range(count):
            if y[i] != known:
                known, cosine = y[i], cos(y[i] * (M_PI / 2))
            y[i] = 1 - cosine
    elif curve == QUAD:
        for i in range(count):
            y[i] = y[i] * y[i]
    elif curve == CUBIC:
        for i in range(count):
            y[i] = y[i] * y[i] * y[i]
    elif curve == BACK:
        for i in range(count):
            y[i] = y[i] * y[i] * (2.70158 * y[i] - 1.70158)
    elif curve == BOUNCE:  # each hop twice as long and four times as high; the final one stops at its top
        for i in range(count):
            t = y[i] * 11
            y[i] = max(hop(t, 0.5, 0.25), hop(t, 2, 1), hop(t, 5, 4), hop(t, 11, 16)) / 16
    else:
        for i in range(count):
            y[i] *= 10
        room.exp2(count)
        for i in range(count):
            y[i] = (y[i] - 1) / 1023
        for i in range(count if curve == ELASTIC else 0):
            t = progress[i] if way == IN else 1 - progress[i] if way == OUT else 1 - fabs(2 * progress[i] - 1)
            if t != known:
                known, cosine = t, cos((1 - t) * (20 * M_PI / 3))
            y[i] *= cosine
    for i in range(count):
        t = y[i] / 2 if progress[i] < 0.5 else 1 - y[i] / 2
        progress[i] = y[i] if way == IN else 1 - y[i] if way == OUT else t
    return 0
