"""Body boxes moved in straight lines, sliding along what they hit."""

from libc.math cimport NAN, isfinite

from ecs_sprites.kernels.obstacles cimport Box, Contact, Obstacles, shifted
from ecs_sprites.kernels.placement cimport Edges, FrameRects, Looks, Placed, edges_of
from ecs_sprites.kernels.tables cimport TableMemory

import numpy as np

cdef enum:
    LEFT = 1
    TOP = 2
    RIGHT = 4
    BOTTOM = 8

cdef enum:
    SLIDE, BOUNCE, TURN, DESPAWN, RESPONSES

cdef struct Trip:
    double start[2]  # once out of any solid
    double end[2]
    int sides


cdef inline Box _own_box(FrameRects rects, const Looks *looks, Py_ssize_t row) noexcept:
    """From the position, which is added in double precision, or a resting box would shiver."""
    cdef Placed placed
    cdef Box box
    rects.place(looks, row, &placed)
    cdef Edges edges = edges_of(&placed, 0, 0)
    box.low[0], box.low[1], box.high[0], box.high[1] = edges.left, edges.top, edges.right, edges.bottom
    return shifted(&box, placed.right, placed.down)


cdef inline int _side(int axis, double move) noexcept nogil:
    return (RIGHT if move > 0 else LEFT) << axis


cdef void _travel(Obstacles solids, const Box *own, const double *move, bint drop, Trip *trip) noexcept nogil:
    cdef Box near, box = shifted(own, trip.start[0], trip.start[1])
    cdef double went[2]
    cdef double left[2]
    cdef double widening
    cdef Contact hit
    cdef int axis, turn
    trip.sides = 0
    trip.end[0], trip.end[1] = trip.start[0] + move[0], trip.start[1] + move[1]
    if not (isfinite(box.low[0] + box.high[0] + move[0]) and isfinite(box.low[1] + box.high[1] + move[1])):
        return
    if solids.inside(&box):
        solids.way_out(&box, went)
        box = shifted(&box, went[0], went[1])
        trip.start[0] += went[0]
        trip.start[1] += went[1]
    for axis in range(2):  # so that even a point cannot pass between two cells
        widening = max(2 * solids.slack - (box.high[axis] - box.low[axis]) / 2, 0.0)
        box.low[axis] -= widening
        box.high[axis] += widening
        went[axis], left[axis] = 0, move[axis]
    for turn in range(2):
        near = shifted(&box, went[0], went[1])
        solids.first_hit(&near, left, drop, &hit)
        for axis in range(2):
            went[axis] += left[axis] * min(hit.when, 1.0)
        if hit.when > 1:
            break
        axis = hit.axis
        went[axis] = hit.line - (box.high[axis] if move[axis] > 0 else box.low[axis])
        trip.sides |= _side(axis, move[axis])
        left[axis], left[1 - axis] = 0, move[1 - axis] - went[1 - axis]
        if move[1 - axis] == 0:
            break
    trip.end[0], trip.end[1] = trip.start[0] + went[0], trip.start[1] + went[1]


def move(
    Obstacles solids not None,
    TableMemory table not None,
    FrameRects rects not None,
    float[:, ::1] position not None,
    const unsigned char[:] drop not None,
    const Py_ssize_t[:] rows not None,
    const double[:, :] by not None,
):
    """Move each of `rows` by its own pair of `by`, and return the bits of the sides that hit."""
    cdef Py_ssize_t n, row, count = table.count
    if position.shape[0] != count or (position.shape[1], drop.shape[0], by.shape[0], by.shape[1]) != (2, count, rows.shape[0], 2):
        raise ValueError("the shapes disagree")
    result = np.zeros(rows.shape[0], np.uint8)
    cdef unsigned char[::1] sides = result
    cdef double offset[2]
    cdef Trip trip
    cdef Box own
    cdef Looks looks
    rects.read(table, &looks)
    for n in range(rows.shape[0]):
        row = rows[n]
        if not 0 <= row < count:
            raise IndexError(f"no row {row} in {count}")
        own = _own_box(rects, &looks, row)
        trip.start[0], trip.start[1], offset[0], offset[1] = position[row, 0], position[row, 1], by[n, 0], by[n, 1]
        _travel(solids, &own, offset, drop[row], &trip)
        position[row, 0], position[row, 1], sides[n] = <float> trip.end[0], <float> trip.end[1], trip.sides
    return result


def hold(
    Obstacles solids not None,
    TableMemory table not None,
    FrameRects rects not None,
    float[:, ::1] position not None,
    float[:, ::1] velocity not None,
    const float[:, :] acceleration not None,
    const unsigned char[:] response not None,
    const unsigned char[:] drop not None,
    unsigned char[::1] sides not None,
    float seconds,
):
    """Take each body as far as it can go on the axes where it will hit, and keep motion from moving it on those.

    Returns the rows that do more than slide, and their velocities afterwards: NaN on an axis that stays as it is.
    """
    cdef Py_ssize_t row, found = 0, count = table.count
    if not (
        count == position.shape[0] == velocity.shape[0] == acceleration.shape[0] == response.shape[0] == drop.shape[0] == sides.shape[0]
        and 2 == position.shape[1] == velocity.shape[1] == acceleration.shape[1]
    ):
        raise ValueError("the shapes disagree")
    found_rows, found_velocities = np.empty(count, np.intp), np.empty((count, 2), np.float32)
    cdef Py_ssize_t[::1] rows = found_rows
    cdef float[:, ::1] after = found_velocities
    cdef float gain[2]
    cdef float speed[2]
    cdef double offset[2]
    cdef Trip trip
    cdef Box own
    cdef int axis
    cdef bint rebounds
    cdef Looks looks
    rects.read(table, &looks)
    cdef bint alike = rects.is_alike(&looks)
    for row in range(count):
        if row == 0 or not alike:
            own = _own_box(rects, &looks, row)
        sides[row] = 0
        if response[row] >= RESPONSES:
            continue
        for axis in range(2):
            gain[axis] = acceleration[row, axis] * seconds
            speed[axis] = velocity[row, axis] + gain[axis]
            trip.start[axis], offset[axis] = position[row, axis], <float> (speed[axis] * seconds)
        _travel(solids, &own, offset, drop[row], &trip)
        sides[row], rebounds = trip.sides, False
        for axis in range(2):
            after[found, axis] = NAN
            if not trip.sides & (LEFT | RIGHT) << axis:
                position[row, axis] = <float> trip.start[axis]
                continue
            position[row, axis], velocity[row, axis] = <float> trip.end[axis], 0 - gain[axis]  # motion adds the gain
            if response[row] == BOUNCE or (response[row] == TURN and axis == 0):
                after[found, axis], rebounds = -speed[axis], True
        if rebounds or (trip.sides and response[row] == DESPAWN):
            rows[found] = row
            found += 1
    return found_rows[:found], found_velocities[:found]
