"""Adding one sound to a mix.

It keeps the GIL. numpy would let go of it at every operation, and the sound thread would wait for a busy
game each time.
"""


def add_frames(float[:, ::1] out, const short[:, :] frames, double start, double step, before, after):
    """Add to each row `i` of `out` the stereo `frames` at ``1 + start + i * step``, by cubic interpolation.

    The gains of left and right go evenly from the pair `before` to the pair `after`.
    """
    cdef Py_ssize_t count = out.shape[0], row, at
    cdef double place, t, a, b, c, d, gain, slope
    cdef int side
    if out.shape[1] != 2 or frames.shape[1] != 2:
        raise ValueError("expected stereo frames")
    if not (start >= 0 and step > 0 and start + count * step + 3 < frames.shape[0]):
        raise IndexError("too few frames")
    for side in range(2):
        gain = before[side]
        slope = (after[side] - gain) / max(count, 1)
        for row in range(count):
            place = start + row * step
            at = <Py_ssize_t>place
            t = place - at
            a, b, c, d = frames[at, side], frames[at + 1, side], frames[at + 2, side], frames[at + 3, side]
            b += 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))
            out[row, side] += b * (gain + slope * row)


def to_samples(const float[:, ::1] mixed, short[:, ::1] out):
    """Round `mixed` into `out`, cutting off what is too loud."""
    cdef Py_ssize_t row, side
    cdef float value
    if mixed.shape[0] != out.shape[0] or mixed.shape[1] != out.shape[1]:
        raise ValueError("the shapes differ")
    for row in range(out.shape[0]):
        for side in range(out.shape[1]):
            value = mixed[row, side]
            value = min(value, 32767) if value > -32768 else -32768
            out[row, side] = <short>(value + 0.5 if value > 0 else value - 0.5)
