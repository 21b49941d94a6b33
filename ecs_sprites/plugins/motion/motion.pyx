# build: avx2
"""Velocity, spin, edges and lifetimes, for all tables at once."""

from libc.math cimport copysignf, fabsf, fmodf, isfinite, isnan, sqrt
from libc.stdint cimport int64_t

from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, column_at, is_default, look_ahead, value_at

cdef enum:
    WRAP = 1
    BOUNCE = 2
    DESPAWN = 3


def move(list tables, tuple fields, float step, window):
    """Move every row on by `step` seconds. Returns each table that has rows to despawn, with their uids.

    `fields` are position, rotation, velocity, acceleration, spin, edges and bounds.
    """
    cdef FieldLayout position, rotation, velocity, acceleration, spin, edges, bounds
    cdef TableMemory table
    cdef void* speeds
    cdef void* kinds
    cdef Py_ssize_t place
    cdef float* at
    cdef float[4] view = [0, 0, window[0], window[1]]
    cdef list leaving = []
    position, rotation, velocity, acceleration, spin, edges, bounds = fields
    for place, table in enumerate(tables):
        look_ahead(tables, place, position, velocity, edges)
        if not is_default(table, spin):
            turn(<float*>table.writable(table.need(rotation)), table.need(spin), table.count, step)
        if not is_default(table, acceleration):
            add(<float*>table.writable(table.need(velocity)), table.need(acceleration), 0, table.count, step)
        speeds, kinds = need(table, velocity), need(table, edges)
        if (<ColumnMemory>speeds).is_default and (is_default(table, edges) or all_inside(table, position, bounds, view)):
            continue  # which leaves the column's revision alone, for the index of a static group
        at = <float*>table.writable(<ColumnMemory>need(table, position))
        if (<ColumnMemory>kinds).is_default:
            add(at, <ColumnMemory>speeds, 0, table.count, step)
            continue
        uids = move_within(table, at, <ColumnMemory>speeds, <ColumnMemory>kinds, <ColumnMemory>need(table, bounds), view, step)
        if uids is not None:
            leaving.append((table, uids))
    return leaving


def slow_down(list tables, tuple fields, float step):
    """Change velocities so that they have had drag and top speeds once `move` has added the acceleration.

    `fields` are velocity, acceleration, drag and top speed.
    """
    cdef FieldLayout velocity, acceleration, drag, top_speed
    cdef TableMemory table
    cdef ColumnMemory drags, tops, gains
    cdef Py_ssize_t row
    cdef double last, kept, gained, rate, most, x, y, length
    cdef float* speeds
    cdef float* gain
    velocity, acceleration, drag, top_speed = fields
    for table in tables:
        if (is_default(table, drag) and is_default(table, top_speed)) or step <= 0:
            continue
        drags, tops, gains = table.need(drag), table.need(top_speed), table.need(acceleration)
        speeds, last, kept, gained = <float*>table.writable(table.need(velocity)), 0, 1, step
        for row in range(table.count):
            rate = (<float*>value_at(drags, row))[0]
            if rate != last:
                last, kept = rate, decay(rate * step)
                gained = (1 - kept) / rate if rate * step > 1e-6 else step
            gain, most = <float*>value_at(gains, row), max((<float*>value_at(tops, row))[0], 0)
            x = speeds[2 * row] * kept + gain[0] * gained
            y = speeds[2 * row + 1] * kept + gain[1] * gained
            length = sqrt(x * x + y * y)
            if length > most:
                x, y = x * most / length, y * most / length
            elif kept == 1:
                continue
            elif length < 1e-6:  # or it would sink into the slow, subnormal numbers
                x = y = 0
            speeds[2 * row] = <float>x - gain[0] * step
            speeds[2 * row + 1] = <float>y - gain[1] * step


def with_due(list tables, FieldLayout field not None, int64_t now):
    """Those of `tables` in which some row's tick in `field` has come."""
    cdef list found = []
    cdef TableMemory table
    cdef ColumnMemory column
    cdef Py_ssize_t row
    if field.size != 8:
        raise ValueError("this is not a field of ticks")
    for table in tables:
        column = table.need(field)
        for row in range(table.count if column.stride else min(table.count, 1)):
            if (<int64_t*>value_at(column, row))[0] <= now:
                found.append(table)
                break
    return found


cdef inline void* need(TableMemory table, FieldLayout field) except NULL:
    """`TableMemory.need` with no reference to count, which among many small tables would cost the most."""
    cdef void* column = column_at(table, field)
    if not column:
        raise KeyError(field)
    return column


cdef double decay(double x) noexcept:
    """exp(-x), in operations that give the same bits everywhere; 1 unless x is positive."""
    x = x / 1024 if x > 0 else 0
    x = 1 / (1 + x * (1 + x * (0.5 + x / 6)))
    for _ in range(10):
        x *= x
    return x


cdef inline float plus(float value, float change) noexcept:
    """The sum; but a change of zero leaves -0.0 as it is, just as skipping a column of zeros does."""
    return value - (<float>0 - change)


cdef inline float remainder(float x, float width) noexcept:
    """numpy's ``%``, for a positive `width`."""
    cdef float rest = fmodf(x, width)
    return rest + width if rest < 0 else copysignf(rest, 1)


cdef void turn(float* angles, ColumnMemory spins, Py_ssize_t count, float step) noexcept:
    cdef Py_ssize_t row
    cdef float spin
    for row in range(count):
        spin = (<float*>value_at(spins, row))[0]
        angles[row] = plus(angles[row], spin * step)
        if fabsf(angles[row]) > 3600 and spin != 0:  # or float32 would lose the small steps
            angles[row] = fmodf(angles[row], 360)


cdef inline void add(float* pairs, ColumnMemory rates, Py_ssize_t start, Py_ssize_t end, float step) noexcept:
    cdef float* rate = <float*>rates.at
    cdef Py_ssize_t index
    cdef float x, y
    if rates.stride:
        for index in range(2 * start, 2 * end):
            pairs[index] = plus(pairs[index], rate[index] * step)
    elif not rates.is_default:
        x, y = rate[0] * step, rate[1] * step
        for index in range(start, end):
            pairs[2 * index] = plus(pairs[2 * index], x)
            pairs[2 * index + 1] = plus(pairs[2 * index + 1], y)


cdef inline float* bounds_of(ColumnMemory bounds, Py_ssize_t row, float* view) noexcept:
    cdef float* own = <float*>value_at(bounds, row)
    return view if isnan(own[0]) else own


cdef bint all_inside(TableMemory table, FieldLayout position, FieldLayout bounds, float* view) except -1:
    cdef ColumnMemory places = table.need(position), rects = table.need(bounds)
    cdef Py_ssize_t row
    cdef float* at
    cdef float* rect
    for row in range(table.count):
        at, rect = <float*>value_at(places, row), bounds_of(rects, row, view)
        if at[0] < rect[0] or at[1] < rect[1] or at[0] >= rect[0] + rect[2] or at[1] >= rect[1] + rect[3]:
            return False
    return True


cdef list move_within(
    TableMemory table, float* at, ColumnMemory speeds, ColumnMemory kinds, ColumnMemory bounds, float* view, float step
):
    cdef list leaving = None
    cdef bint is_shared = not (kinds.stride or bounds.stride)
    cdef float* rect = bounds_of(bounds, 0, view) if is_shared else view
    cdef float[32] low, high
    cdef Py_ssize_t index, start, end, row
    cdef int axis, inside, kind
    cdef float x, least, most, width
    for index in range(32 if table.count >= 16 else 0):
        low[index], high[index] = rect[index & 1], rect[index & 1] + rect[2 + (index & 1)]
    for start in range(0, table.count, 16):
        end = min(start + 16, table.count)
        if is_shared and end - start == 16:
            add(at, speeds, start, start + 16, step)
            inside = 0
            for index in range(32):
                inside += (at[2 * start + index] > low[index]) & (at[2 * start + index] < high[index])
            if inside == 32:
                continue
        else:
            add(at, speeds, start, end, step)
        for row in range(start, end):
            rect, kind = bounds_of(bounds, row, view), value_at(kinds, row)[0]
            for axis in range(2):
                x, least, most = at[2 * row + axis], rect[axis], rect[axis] + rect[2 + axis]
                if not (x < least or x >= most) or not isfinite(x):
                    continue
                width = <float>1e-30 if most - least < <float>1e-30 else most - least
                if kind == WRAP:
                    x = remainder(x - least, width) + least
                    at[2 * row + axis] = x if x < most else least  # rounding can land on the far edge
                elif kind == BOUNCE:
                    x = remainder(x - least, width + width)
                    at[2 * row + axis] = least + (width + width - x if x > width else x)
                    if x > width and (<float*>value_at(speeds, row))[axis] != 0:
                        (<float*>table.writable(speeds))[2 * row + axis] *= -1
                elif kind == DESPAWN and (x < least or x > most):
                    leaving = [] if leaving is None else leaving
                    leaving.append(table.uid_at[row])
                    break
    return leaving
