"""The exact tick and place at which each particle is born, and its motion since."""

cimport cython
from libc.math cimport NAN, fabsf, isfinite, isnan
from libc.stdint cimport INT64_MAX, int64_t

from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, address, column_at, value_at

import numpy as np

from ecs_sprites.timebase import TICKS_PER_SECOND

cdef int64_t SECOND = TICKS_PER_SECOND
cdef float STEADY = 2
"""Pixels. Particles that come a step or more apart look evenly spread while their emitter moves less in one."""
cdef object empty = np.empty, WHOLE = np.dtype(np.int64), REAL = np.dtype(np.float32)

cdef enum:
    POSITION, ROTATION, VELOCITY, ACCELERATION, SPIN, EDGES, ENDS, DEADLINE, PARENT
    PARTICLES, BEGAN, NEXT, EMITTING, PREVIOUS
cdef list ROW_BYTES = [8, 4, 8, 8, 4, 1, 8, 8, 8, 8, 8, 8, 1, 8]

cdef enum:  # a timing: so many particles in so many seconds; and then each burst's count, time and interval
    MANY, PER, LONGEST, DURATION, BURSTS

cdef struct Span:  # times count from when the emitter began
    Py_ssize_t row
    int64_t began, first, last
    float velocity[2]  # what it is taken to have moved at in the step


@cython.cdivision(False)
cdef inline int64_t born_by(int64_t* timing, int64_t ticks) except? -1:
    """Particle k is born at k * PER / MANY seconds. Whole seconds are kept apart to stay within 64 bits."""
    ticks = max(ticks, 0)
    return (ticks // SECOND * timing[MANY] + ticks % SECOND * timing[MANY] // SECOND) // timing[PER]


@cython.cdivision(False)
cdef inline int64_t birth(int64_t* timing, int64_t* burst, int64_t number) except? -1:
    if burst != NULL:
        return burst[1] + number * burst[2]
    number *= timing[PER]
    return number // timing[MANY] * SECOND - -(number % timing[MANY] * SECOND) // timing[MANY]


@cython.cdivision(False)
cdef inline int64_t until(int64_t* timing, int64_t* burst, int64_t ticks) except? -1:
    """The number of the first birth after `ticks`, of the burst or else of the rate."""
    if burst == NULL:
        return born_by(timing, ticks) + 1
    return max((ticks - burst[1]) // burst[2] + 1, 0) if burst[2] else ticks >= burst[1]


cdef inline float seconds(int64_t ticks) noexcept:
    return <float>(<double>ticks / SECOND)


@cython.final
cdef class Nursery:
    """`fields` are in the order of the enum, and `size` is the view's."""

    cdef tuple fields
    cdef float jump[2]

    def __init__(self, tuple fields, size):
        if [(<FieldLayout?>field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields of emitters")
        self.fields, self.jump = fields, [size[0] / 2, size[1] / 2]

    cdef inline ColumnMemory column(self, TableMemory table, int field):
        return table.need(<FieldLayout>self.fields[field])

    cdef inline bint has(self, TableMemory table, int field) noexcept:
        return column_at(table, <FieldLayout>self.fields[field]) != NULL

    cdef inline bint uses(self, TableMemory table, int field) except -1:
        return self.has(table, field) and not self.column(table, field).is_default

    cdef inline int64_t whole(self, TableMemory table, int field, Py_ssize_t row) except? -1:
        return (<int64_t*>value_at(self.column(table, field), row))[0]

    cdef inline float* reals(self, TableMemory table, int field, Py_ssize_t row) except NULL:
        return <float*>value_at(self.column(table, field), row)

    def remember(self, list tables, bint only_new):
        """Note where the emitters that are emitting are; with `only_new`, those that have no note."""
        cdef TableMemory table
        cdef ColumnMemory positions, emitting, coming
        cdef Py_ssize_t row, part
        cdef float* previous
        cdef bint is_on
        for table in tables:
            positions, emitting = self.column(table, POSITION), self.column(table, EMITTING)
            coming, previous = self.column(table, NEXT), <float*>table.writable(self.column(table, PREVIOUS))
            for row in range(table.count):
                if not only_new or isnan(previous[2 * row]):
                    is_on = value_at(emitting, row)[0] and (<int64_t*>value_at(coming, row))[0] != INT64_MAX
                    for part in range(2):
                        previous[2 * row + part] = (<float*>value_at(positions, row))[part] if is_on else NAN

    def due(self, TableMemory table not None, int64_t end):
        """The rows that have a birth by the tick `end`, by the uid of their particles."""
        cdef dict found = {}
        cdef ColumnMemory coming = self.column(table, NEXT)
        cdef Py_ssize_t row
        for row in range(table.count):
            if (<int64_t*>value_at(coming, row))[0] <= end:
                found.setdefault(self.whole(table, PARTICLES, row), []).append(row)
        return found

    def births(self, TableMemory table not None, list rows, plan, int64_t end, int64_t step, double most):
        """The places and ticks, oldest first, of the particles of `rows` that are new and live at `end`.

        The step took `step` ticks. If there would be more than `most`, it gives their number instead.
        """
        cdef int64_t* timing = <int64_t*>address(plan, 8 * BURSTS)
        cdef Py_ssize_t index, kind, made = 0, count = len(rows), kinds = (len(plan) - BURSTS) // 3
        cdef int64_t number, low, high, tick, following, copy
        cdef int64_t* burst
        cdef double total = 0
        cdef bint is_dense = <double>timing[MANY] * step > <double>timing[PER] * SECOND, in_order = True
        memory = bytearray(count * sizeof(Span))
        cdef Span* spans = <Span*><char*>memory
        cdef Span* span
        for kind in range(kinds):
            is_dense |= 0 < timing[BURSTS + 3 * kind + 2] < step
        for index in range(count):
            span = spans + index
            span.row = rows[index]
            if not 0 <= span.row < table.count:
                raise IndexError("no such row")
            span.began = self.whole(table, BEGAN, span.row)
            span.first = max(self.whole(table, NEXT, span.row), end - timing[LONGEST] + 1) - span.began
            span.last = min(self.whole(table, ENDS, span.row), end) if self.has(table, ENDS) else end
            span.last = min(span.last - span.began, timing[DURATION])
            if not value_at(self.column(table, EMITTING), span.row)[0]:
                span.last = -1
            self.trace(table, span, step, 0 if is_dense else STEADY if timing[MANY] else NAN)
            for kind in range(-1 if timing[MANY] else 0, kinds):
                burst = NULL if kind < 0 else timing + BURSTS + 3 * kind
                low, high = until(timing, burst, span.first - 1), until(timing, burst, span.last)
                total += max(<double>high - <double>low, <double>(high - low) if high > low else 0) * (
                    1 if kind < 0 else max(burst[0], 1)
                )
        if total > most:
            return total
        cdef Py_ssize_t room = <Py_ssize_t>total
        origin_array, tick_array = empty((room, 2), REAL), empty(room, WHOLE)
        cdef float* origins = <float*>address(origin_array, 8 * room)
        cdef int64_t* ticks = <int64_t*>address(tick_array, 8 * room)
        cdef float* position
        for kind in range(-1 if timing[MANY] else 0, kinds):
            burst = NULL if kind < 0 else timing + BURSTS + 3 * kind
            for index in range(count):
                span = spans + index
                position = self.reals(table, POSITION, span.row)
                for number in range(until(timing, burst, span.first - 1), until(timing, burst, span.last)):
                    tick = birth(timing, burst, number) + span.began
                    for copy in range(min(1 if kind < 0 else burst[0], room - made)):
                        origins[2 * made] = position[0] - span.velocity[0] * seconds(end - tick)
                        origins[2 * made + 1] = position[1] - span.velocity[1] * seconds(end - tick)
                        ticks[made], in_order = tick, in_order and (not made or ticks[made - 1] <= tick)
                        made += isfinite(origins[2 * made]) and isfinite(origins[2 * made + 1])
                    if made == room:
                        break
        for index in range(count):
            following = INT64_MAX
            for kind in range(-1 if timing[MANY] else 0, kinds):
                burst = NULL if kind < 0 else timing + BURSTS + 3 * kind
                number = until(timing, burst, end - spans[index].began)
                if kind < 0 or burst[2] or not number:
                    following = min(following, birth(timing, burst, number))
            if following != INT64_MAX:
                following = INT64_MAX if following > timing[DURATION] else following + spans[index].began
            table.put(self.column(table, NEXT), spans[index].row, &following)
        if made < room:
            origin_array, tick_array = origin_array[:made], tick_array[:made]
        if not in_order:  # the youngest are drawn on top
            order = tick_array.argsort(kind="stable")
            origin_array, tick_array = origin_array.take(order, 0), tick_array.take(order)
        return origin_array, tick_array

    cdef int trace(self, TableMemory table, Span* span, int64_t step, float least) except -1:
        """Find the emitter's velocity, so that a fast one leaves a line and not clumps.

        It is its own, unless that leaves more than `least` pixels of its move in the step unexplained.
        """
        cdef float* position = self.reals(table, POSITION, span.row)
        cdef float* previous = self.reals(table, PREVIOUS, span.row)
        cdef bint has_own = self.uses(table, VELOCITY), is_other = False, is_jump = False, is_own = True
        cdef float* own = self.reals(table, VELOCITY, span.row) if has_own else NULL
        cdef bint is_free = has_own and not self.has(table, PARENT) and not self.uses(table, EDGES)
        cdef bint wraps = has_own and value_at(self.column(table, EDGES), span.row)[0] == 1
        cdef float dt = seconds(step), rest, blur
        cdef float moved[2]
        cdef int axis
        for axis in range(2):
            span.velocity[axis], moved[axis] = own[axis] if is_free else 0, position[axis] - previous[axis]
            if wraps and moved[axis] * own[axis] < 0:
                moved[axis] = own[axis] * dt
            rest, blur = fabsf(moved[axis] - span.velocity[axis] * dt), 0.01 + fabsf(position[axis]) * 3e-7
            is_own &= has_own and fabsf(moved[axis] - own[axis] * dt) <= blur
            is_other |= rest > least + blur
            is_jump |= not rest <= self.jump[axis]
        if step > 0 and is_other and (is_own or not is_jump):
            span.velocity[0], span.velocity[1] = moved[0] / dt, moved[1] / dt
        return 0

    def launch(self, TableMemory table not None, Py_ssize_t start, origins, births, push, int64_t now, int64_t end):
        """Give the rows from `start` on, which are as if born `now`, the state that they have at `end`.

        `push` is None, or what is added to their velocities. Returns their lifetimes, and whether any is over.
        """
        cdef Py_ssize_t row, index, axis, count = table.count - start
        if start < 0 or count < 0:
            raise IndexError("no such row")
        life_array = empty(count, WHOLE)
        cdef int64_t* lives = <int64_t*>address(life_array, 8 * count)
        cdef int64_t* ticks = <int64_t*>address(births, 8 * count)
        cdef float* places = <float*>address(origins, 8 * count)
        cdef float* pushes = NULL if push is None else <float*>address(push, 8 * count)
        cdef bint gains = self.uses(table, ACCELERATION), flies = self.uses(table, VELOCITY) or push is not None
        cdef bint is_over = False, spins = self.uses(table, SPIN), plays = self.uses(table, DEADLINE)
        cdef int64_t* ends = <int64_t*>table.writable(self.column(table, ENDS))
        cdef float* positions = <float*>table.writable(self.column(table, POSITION))
        cdef float* rotations = <float*>table.writable(self.column(table, ROTATION)) if spins else NULL
        cdef ColumnMemory velocities = self.column(table, VELOCITY), gain = self.column(table, ACCELERATION)
        cdef ColumnMemory spin = self.column(table, SPIN)
        cdef int64_t* deadlines = <int64_t*>table.writable(self.column(table, DEADLINE)) if plays else NULL
        cdef float age, gained
        cdef float* velocity
        if gains or push is not None:
            table.writable(velocities)
        for index in range(count):
            row, age = start + index, seconds(end - ticks[index])
            lives[index], velocity = ends[row] - now, <float*>value_at(velocities, row)
            ends[row] = ticks[index] + lives[index]
            is_over |= ends[row] <= end
            for axis in range(2):
                if pushes != NULL:
                    velocity[axis] += pushes[2 * index + axis]
                positions[2 * row + axis] += places[2 * index + axis]
                if flies:
                    positions[2 * row + axis] += velocity[axis] * age
                if gains:
                    gained = (<float*>value_at(gain, row))[axis] * age
                    positions[2 * row + axis] += gained * (age / <float>2)
                    velocity[axis] += gained
            if spins:
                rotations[row] += (<float*>value_at(spin, row))[0] * age
            if plays and ticks[index] > now and deadlines[row] != INT64_MAX:  # its action starts later
                deadlines[row] += ticks[index] - now
        return life_array, is_over
