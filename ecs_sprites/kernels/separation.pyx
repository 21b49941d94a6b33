# build: avx2
"""The pushes that part overlapping circles.

Circles of about one size are sorted into cells as wide as the largest of them. The cells wrap round a table,
so its size follows their number and not how far they are spread. Smaller circles look the larger ones up.
"""

from libc.math cimport fabsf, sqrt, sqrtf
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from ecs_sprites.kernels.tables cimport ColumnMemory, TableMemory, address, value_at

import numpy as np

from ecs_sprites.kernels.threads import run_in_parts

cdef extern from "contacts.h" nogil:
    ctypedef struct Circle:
        float x, y, radius, heading_x, heading_y, push_x, push_y, contacts, ahead, on_top
    ctypedef struct Run:
        int start, end
        float weight
    void SOON(const void *)
    void add_contacts(Circle *, int, const Run *, int, const float *, const float *, const float *)

cdef enum:
    SAMPLE = 32  # the most that are looked at in a row of three cells
    SIZES = 8  # classes, each of half the radius of the last; the smallest takes all the rest

cdef float FAR = 1e9, TINY = 1e-3, BRAKING = 4

cdef struct Bins:
    double per_pixel
    uint32_t width, mask
    int count
    int *ends  # of each cell's run, after a 0
    int *order
    uint32_t *cells
    float *xs
    float *ys
    float *radii


cdef inline uint32_t _mixed(uint32_t bits) noexcept nogil:
    bits = (bits ^ bits >> 16) * <uint32_t> 0x45D9F3B
    bits = (bits ^ bits >> 16) * <uint32_t> 0x45D9F3B
    return bits ^ bits >> 16


cdef inline uint32_t _cell(const Bins *bins, float x, float y) noexcept nogil:
    # The sums are positive, so that the casts round down.
    cdef uint32_t column = <uint32_t> <int64_t> (x * bins.per_pixel + 1e12)
    return (<uint32_t> <int64_t> (y * bins.per_pixel + 1e12) * bins.width + column) & bins.mask


cdef inline void _run(const Bins *bins, uint32_t first, uint32_t last, uint32_t salt, Run *run) noexcept nogil:
    run.start, run.end, run.weight = bins.ends[first], bins.ends[last + 1], 1
    cdef int count = run.end - run.start
    if count > SAMPLE:
        run.start += _mixed(salt) % <uint32_t> (count - SAMPLE + 1)
        run.end, run.weight = run.start + SAMPLE, <float> count / SAMPLE


cdef inline int _runs_round(const Bins *bins, uint32_t cell, uint32_t salt, Run *runs) noexcept nogil:
    """Those of the nine cells round one: three, or more where the table wraps."""
    cdef int row, count = 0
    cdef uint32_t first, last
    for row in range(3):
        first = (cell + (row - 1) * bins.width - 1) & bins.mask
        last = (first + 2) & bins.mask
        if last < first:
            _run(bins, first, bins.mask, salt, runs + count)
            first, count = 0, count + 1
        _run(bins, first, last, salt + row, runs + count)
        count += 1
    return count


cdef void _sort(Bins *bins, const Circle *circles, int total, float least, float most) noexcept nogil:
    """Take in the circles whose radii are from `least` to `most`."""
    cdef float left = FAR, top = FAR, right = -FAR, bottom = -FAR
    cdef int n, place
    cdef const Circle *circle
    bins.count, bins.mask, bins.per_pixel = 0, 255, 0.5 / most
    for n in range(total):
        circle = circles + n
        if least <= circle.radius <= most:
            left, right = min(left, circle.x), max(right, circle.x)
            top, bottom = min(top, circle.y), max(bottom, circle.y)
            bins.count += 1
    while bins.mask < 2 * <uint32_t> bins.count:
        bins.mask = 2 * bins.mask + 1
    cdef double shape = (right - left + 6 * <double> most) / (bottom - top + 6 * <double> most)
    bins.width = <uint32_t> sqrt(bins.mask * min(max(shape, 1 / 16.0), 16.0)) | 1
    memset(bins.ends, 0, (bins.mask + <size_t> 3) * sizeof(int))
    for n in range(total):
        if least <= circles[n].radius <= most:
            bins.cells[n] = _cell(bins, circles[n].x, circles[n].y)
            bins.ends[bins.cells[n] + 2] += 1
    place = 0
    for n in range(2, <int> bins.mask + 3):
        place += bins.ends[n]
        bins.ends[n] = place
    for n in range(total):
        if least <= circles[n].radius <= most:
            bins.order[bins.ends[bins.cells[n] + 1]] = n
            bins.ends[bins.cells[n] + 1] += 1
    for n in range(bins.count):
        circle = circles + bins.order[n]
        bins.xs[n], bins.ys[n], bins.radii[n] = circle.x, circle.y, circle.radius
    for n in range(bins.count, bins.count + 8):
        bins.xs[n] = bins.ys[n] = bins.radii[n] = bins.order[n] = 0


cdef inline void _touch(Circle *circle, const Circle *other, float length, float weight) noexcept nogil:
    cdef float x = circle.x - other.x, y = circle.y - other.y, reach = circle.radius + other.radius
    cdef float share
    circle.contacts += weight
    if length > <float> 1e-6:
        share = weight * (reach - length) / (length * reach)
        circle.push_x += x * reach * share
        circle.push_y += y * reach * share
        circle.ahead += max((x * circle.heading_x + y * circle.heading_y) * -share, <float> 0)
    else:
        circle.on_top += weight * reach


cdef class _Sorted:
    """Circles in their cells, for threads to share."""

    cdef Bins bins
    cdef Circle *circles
    cdef object held  # their memory, for a thread that outlasts an interrupt

    def meet(self, int start, int stop):
        """Sum the contacts that some of them have with the others."""
        cdef const Bins *bins = &self.bins
        cdef Run runs[6]
        cdef int n, count
        with nogil:
            for n in range(start, stop):
                SOON(self.circles + bins.order[n + 8])
                count = _runs_round(bins, _cell(bins, bins.xs[n], bins.ys[n]), 3 * <uint32_t> n, runs)
                add_contacts(self.circles + bins.order[n], n, runs, count, bins.xs, bins.ys, bins.radii)


cdef void _meet_smaller(const Bins *bins, Circle *circles, int total, float least) noexcept nogil:
    """Sum the contacts between the sorted circles and the smaller ones."""
    cdef Run runs[6]
    cdef int n, run, place
    cdef uint32_t salt = 0  # not from `n`, which counts rows that have no radius if their column has an array
    cdef float x, y, length
    cdef Circle *circle
    for n in range(total):
        circle = circles + n
        if not 0 < circle.radius < least:
            continue
        salt += 3
        for run in range(_runs_round(bins, _cell(bins, circle.x, circle.y), salt, runs)):
            for place in range(runs[run].start, runs[run].end):
                x, y = circle.x - bins.xs[place], circle.y - bins.ys[place]
                length = sqrtf(x * x + y * y)
                if length < circle.radius + bins.radii[place]:
                    _touch(circle, circles + bins.order[place], length, runs[run].weight)
                    _touch(circles + bins.order[place], circle, length, runs[run].weight)


cdef inline void _push(const Circle *circle, uint32_t salt, const float *velocity, float seconds, double *out) noexcept:
    cdef float x = circle.push_x, y = circle.push_y, across, down, length
    if circle.on_top:  # those on one spot each take a direction of their own
        salt = _mixed(salt + 1)
        across, down = <float> ((salt & 0xFFFF) - 32767.5), <float> ((salt >> 16) - 32767.5)
        length = circle.on_top / sqrtf(across * across + down * down)
        x, y = x + across * length, y + down * length
    # Half of each overlap; less among many contacts, or a packed crowd would shiver.
    cdef float scale = <float> 1.875 / max(circle.contacts, <float> 3.75)
    scale = min(scale, circle.radius / max(sqrtf(x * x + y * y), TINY * TINY))
    # It also gives up some of the step that it is about to take into others, or those behind would crush them.
    cdef float waits = min(BRAKING * circle.ahead, <float> 1) * seconds
    out[0], out[1] = x * scale, y * scale
    if waits:
        out[0], out[1] = x * scale - velocity[0] * waits, y * scale - velocity[1] * waits


def pushes(list tables not None, tuple fields not None, float seconds):
    """For each table with rows to push: it, the rows and their pushes. `fields` are position, velocity and radius.

    A table need not have velocities.
    """
    cdef TableMemory table
    cdef Py_ssize_t row, total = sum([table.count for table in tables]), n = 0
    if total >= 2**28:
        raise ValueError("too many circles")
    cdef Py_ssize_t room = total + 8
    held = np.empty(total * sizeof(Circle), np.uint8), np.empty(5 * room + 4 * total + 260, np.int32)
    cdef Circle *circles = <Circle *> address(held[0], 0)
    cdef Circle *circle
    cdef Bins bins
    bins.order = <int *> address(held[1], 0)
    bins.cells, bins.xs = <uint32_t *> (bins.order + room), <float *> (bins.order + 2 * room)
    bins.ys, bins.radii, bins.ends = bins.xs + room, bins.xs + 2 * room, bins.order + 5 * room
    cdef ColumnMemory positions, velocities, radii
    cdef const float *pair
    cdef float still[2]
    cdef float length, least, smallest = FAR, most = 0
    still[0] = still[1] = 0
    for table in tables:
        positions, velocities, radii = table.need(fields[0]), table.columns.get(fields[1]), table.need(fields[2])
        for row in range(table.count):
            circle, pair, n = circles + n, <const float *> value_at(positions, row), n + 1
            circle[0] = Circle(pair[0], pair[1], (<const float *> value_at(radii, row))[0], 0, 0, 0, 0, 0, 0, 0)
            if not (fabsf(circle.x) < FAR and fabsf(circle.y) < FAR and TINY <= circle.radius < FAR):
                circle.radius = 0
                continue
            smallest, most = min(smallest, circle.radius), max(most, circle.radius)
            pair = &still[0] if velocities is None else <float *> value_at(velocities, row)
            length = sqrtf(pair[0] * pair[0] + pair[1] * pair[1])
            if TINY < length < FAR:
                length = 1 / length
                circle.heading_x, circle.heading_y = pair[0] * length, pair[1] * length
    cdef int size
    cdef _Sorted in_cells = _Sorted()
    in_cells.circles, in_cells.held = circles, held
    for size in range(SIZES):
        if not most:
            break
        least = most / 2 if size < SIZES - 1 else smallest
        _sort(&bins, circles, total, least, most)
        in_cells.bins = bins
        run_in_parts(in_cells.meet, bins.count, 8000)
        if smallest < least:
            _meet_smaller(&bins, circles, total, least)
        most = 0
        for n in range(total if smallest < least else 0):
            if circles[n].radius < least:
                most = max(most, circles[n].radius)

    found_rows, found_pushes, found = np.empty(total + 1, np.intp), np.empty((total + 1, 2)), []
    cdef Py_ssize_t[::1] rows = found_rows
    cdef double[:, ::1] by = found_pushes
    cdef Py_ssize_t start, end = 0, first = 0
    for table in tables:
        start, velocities = end, table.columns.get(fields[1])
        for row in range(table.count):
            rows[end] = row
            end += circles[first + row].contacts > 0
        for n in range(start, end):
            pair = &still[0] if velocities is None else <float *> value_at(velocities, rows[n])
            _push(circles + first + rows[n], <uint32_t> table.serial_at[rows[n]], pair, seconds, &by[n, 0])
        first += table.count
        if end > start:
            found.append((table, found_rows[start:end], found_pushes[start:end]))
    return found
