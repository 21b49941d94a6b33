# A tween's record, and the inner loops over runs of them.

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.math cimport isfinite, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp

from ecs_sprites.plugins.tweens.numbers cimport keep, load

cdef enum:
    ONCE, LOOP, PINGPONG
cdef enum:
    RUN = 256

cdef struct Record:
    int64_t uid, begin
    int64_t zero  # when its progress is 0; before `begin` if it has a phase
    int64_t duration
    int64_t cutoff  # when a later tween takes over
    int32_t place, row
    int32_t rank  # higher for each further tween of one entity
    int32_t repeat  # passes; 0 for no end
    uint8_t relative, easing, mode, gone

cdef struct Run:  # tweens that are alike in their last 8 bytes, and so are worked out together
    Record like
    bint may_be_unset  # whether the field's default is no number to start from
    Py_ssize_t count, finished
    double eased[RUN]  # at first, the ticks
    double durations[RUN]
    double* values[RUN]
    char* cells[RUN]
    int last[RUN]  # those that have finished

cdef struct Steady:  # RUN records that are alike and just go on, with the little that a step needs of them
    int64_t until  # the first tick at which that may not be so; 0 if it is not
    int32_t last_row
    int32_t rows[RUN]
    double zeros[RUN]
    double durations[RUN]

cdef struct Source:  # one value for all, or one for each
    char* at
    Py_ssize_t stride
    int64_t one


cdef inline int read(Source* source, object array, Py_ssize_t size, Py_ssize_t count) except -1:
    """Point `source` at a contiguous array, which the caller keeps."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    source.at, source.stride = <char*>view.buf, 0 if view.len == size else size
    cdef bint fits = view.len == size or view.len == size * count
    PyBuffer_Release(&view)
    if not fits:
        raise ValueError("an array has the wrong length")
    return 0


cdef inline object wholes(Source* source, object value, Py_ssize_t count):
    if type(value) is int:
        source.one, source.at, source.stride = value, <char*>&source.one, 0
        return None
    value = value[...].astype("i8", "C", "unsafe", True, False)
    read(source, value, 8, count)
    return value


cdef inline int64_t whole(Source* source, Py_ssize_t index) noexcept:
    return (<int64_t*>(source.at + index * source.stride))[0]


cdef inline void write(Run* run, int kind, Py_ssize_t first, Py_ssize_t width, double low, double high) noexcept:
    cdef Py_ssize_t i, part
    cdef double base
    cdef double* goal
    cdef double* memo
    for part in range(width):
        for i in range(0 if run.like.relative else run.count):
            goal, memo = run.values[i] + part, run.values[i] + width + part
            if isnan(memo[0]):
                memo[0] = load(run.cells[i], kind, first + part)
                if run.may_be_unset and not isfinite(memo[0]):
                    memo[0] = goal[0]
            keep(run.cells[i], kind, first + part, goal[0] + (memo[0] - goal[0]) * (1 - run.eased[i]), low, high)
        for i in range(run.count if run.like.relative else 0):
            goal, memo = run.values[i] + part, run.values[i] + width + part
            if goal[0] != 0:
                base = load(run.cells[i], kind, first + part) - memo[0]
                base = keep(run.cells[i], kind, first + part, base + goal[0] * run.eased[i], low, high) - base
                memo[0] = 0 if isnan(base) else base


cdef inline void examine(Steady* steady, Record* tweens, int64_t now) noexcept:
    """Make `steady` hold for RUN `tweens`, if it can."""
    cdef double until = 2.0 ** 52  # doubles hold these ticks exactly
    cdef Record* tween
    cdef int i
    steady.until = steady.last_row = 0
    for i in range(RUN):
        tween = tweens + i
        if tween.gone or tween.begin > now or tween.place != tweens.place or tween.row < 0:
            return
        if memcmp(&tween.repeat, &tweens.repeat, 8) or not -(2.0 ** 52) < tween.zero < 2.0 ** 52:
            return
        steady.rows[i], steady.last_row = tween.row, max(steady.last_row, tween.row)
        steady.zeros[i], steady.durations[i] = tween.zero, tween.duration
        until = min(until, <double>tween.cutoff)
        if tween.mode == ONCE or tween.repeat:
            until = min(until, steady.zeros[i] + steady.durations[i] * (1 if tween.mode == ONCE else tween.repeat))
    steady.until = <int64_t>max(until, 0)
