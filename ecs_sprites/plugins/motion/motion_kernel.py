# cython: infer_types=True
# mypy: ignore-errors
# build: avx2
"""Velocity, spin and edges, for all tables at once."""

from typing import Any

import cython
from cython.cimports.ecs_sprites.kernels.tables import (
    ColumnMemory,
    FieldLayout,
    TableMemory,
    is_default,
    look_ahead,
    value_at,
)
from cython.cimports.libc.math import copysignf, fabsf, fmodf, isfinite, isnan, sqrt

WRAP = cython.declare(cython.int, 1)
BOUNCE = cython.declare(cython.int, 2)
DESPAWN = cython.declare(cython.int, 3)


def move(tables: list[Any], fields: tuple[Any, ...], step: cython.float, window: Any) -> list[Any]:
    """Move every row on by `step` seconds. Returns each table that has rows to despawn, with their uids.

    `fields` are position, rotation, velocity, acceleration, spin, edges and bounds.
    """
    position: FieldLayout
    velocity: FieldLayout
    acceleration: FieldLayout
    spin: FieldLayout
    edges: FieldLayout
    position, rotation, velocity, acceleration, spin, edges, bounds = fields
    view = cython.declare(cython.float[4], [0, 0, window[0], window[1]])
    leaving = []
    table: TableMemory
    place: cython.Py_ssize_t
    for place, table in enumerate(tables):
        look_ahead(tables, place, position, velocity, edges)
        if not is_default(table, spin):
            _turn(_floats(table.writable(table.need(rotation))), table.need(spin), table.count, step)
        if not is_default(table, acceleration):
            _add(
                _floats(table.writable(table.need(velocity))), table.need(acceleration), 0, table.count, step
            )
        speeds, kinds = table.need(velocity), table.need(edges)
        if speeds.is_default and (kinds.is_default or _all_inside(table, position, bounds, view)):
            continue  # which leaves the column's revision alone, for the index of a static group
        at = _floats(table.writable(table.need(position)))
        if kinds.is_default:
            _add(at, speeds, 0, table.count, step)
        elif (uids := _move_within(table, at, speeds, kinds, table.need(bounds), view, step)) is not None:
            leaving.append((table, uids))
    return leaving


def slow_down(tables: list[Any], fields: tuple[Any, ...], step: cython.float) -> None:
    """Change velocities so that they have had drag and top speeds once `move` has added the acceleration.

    `fields` are velocity, acceleration, drag and top speed.
    """
    velocity, acceleration, drag, top_speed = fields
    table: TableMemory
    for table in tables:
        if (is_default(table, drag) and is_default(table, top_speed)) or step <= 0:
            continue
        drags, tops = table.need(drag), table.need(top_speed)
        speeds, gains = _floats(table.writable(table.need(velocity))), table.need(acceleration)
        last: cython.double = 0
        kept: cython.double = 1
        gained: cython.double = step
        for row in range(table.count):
            rate: cython.double = _floats(value_at(drags, row))[0]
            if rate != last:
                last, kept = rate, _decay(rate * step)
                gained = (1 - kept) / rate if rate * step > 1e-6 else step
            gain, most = _floats(value_at(gains, row)), max(_floats(value_at(tops, row))[0], 0)
            x = speeds[2 * row] * kept + gain[0] * gained
            y = speeds[2 * row + 1] * kept + gain[1] * gained
            if (length := sqrt(x * x + y * y)) > most:
                x, y = x * most / length, y * most / length
            elif kept == 1:
                continue
            elif length < 1e-6:  # or it would sink into the slow, subnormal numbers
                x = y = 0
            speeds[2 * row] = cython.cast(cython.float, x) - gain[0] * step
            speeds[2 * row + 1] = cython.cast(cython.float, y) - gain[1] * step


@cython.cfunc
@cython.exceptval(check=False)
def _decay(x: cython.double) -> cython.double:
    """exp(-x), in operations that give the same bits everywhere; 1 unless x is positive."""
    x = x / 1024 if x > 0 else 0
    x = 1 / (1 + x * (1 + x * (0.5 + x / 6)))
    for _ in range(10):
        x *= x
    return x


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _floats(at: cython.p_char) -> cython.p_float:
    return cython.cast(cython.p_float, at)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _plus(value: cython.float, change: cython.float) -> cython.float:
    """The sum; but a change of zero leaves -0.0 as it is, just as skipping a column of zeros does."""
    zero: cython.float = 0
    return value - (zero - change)


@cython.cfunc
@cython.exceptval(check=False)
def _turn(
    angles: cython.p_float, spins: ColumnMemory, count: cython.Py_ssize_t, step: cython.float
) -> cython.void:
    for row in range(count):
        spin = _floats(value_at(spins, row))[0]
        angles[row] = _plus(angles[row], spin * step)
        if fabsf(angles[row]) > 3600 and spin != 0:  # or float32 would lose the small steps
            angles[row] = fmodf(angles[row], 360)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _add(
    pairs: cython.p_float,
    rates: ColumnMemory,
    start: cython.Py_ssize_t,
    end: cython.Py_ssize_t,
    step: cython.float,
) -> cython.void:
    rate = _floats(rates.at)
    if rates.stride:
        for index in range(2 * start, 2 * end):
            pairs[index] = _plus(pairs[index], rate[index] * step)
    elif not rates.is_default:
        x, y = rate[0] * step, rate[1] * step
        for row in range(start, end):
            pairs[2 * row] = _plus(pairs[2 * row], x)
            pairs[2 * row + 1] = _plus(pairs[2 * row + 1], y)


@cython.cfunc
def _all_inside(
    table: TableMemory, position: FieldLayout, bounds: FieldLayout, view: cython.p_float
) -> cython.bint:
    places, rects = table.need(position), table.need(bounds)
    for row in range(table.count):
        at, rect = _floats(value_at(places, row)), _floats(value_at(rects, row))
        rect = view if isnan(rect[0]) else rect
        if at[0] < rect[0] or at[1] < rect[1] or at[0] >= rect[0] + rect[2] or at[1] >= rect[1] + rect[3]:
            return False
    return True


@cython.cfunc
def _move_within(
    table: TableMemory,
    at: cython.p_float,
    speeds: ColumnMemory,
    kinds: ColumnMemory,
    bounds: ColumnMemory,
    view: cython.p_float,
    step: cython.float,
) -> list:
    leaving: list = None
    is_shared = not (kinds.stride or bounds.stride)
    rect = view if bounds.stride or isnan(_floats(bounds.at)[0]) else _floats(bounds.at)
    low, high = cython.declare(cython.float[32]), cython.declare(cython.float[32])
    index: cython.Py_ssize_t
    for index in range(32 if table.count >= 16 else 0):
        low[index], high[index] = rect[index & 1], rect[index & 1] + rect[2 + (index & 1)]
    start: cython.Py_ssize_t
    for start in range(0, table.count, 16):
        end = min(start + 16, table.count)
        if is_shared and end - start == 16:
            _add(at, speeds, start, start + 16, step)
            inside: cython.int = 0
            for index in range(32):
                inside += (at[2 * start + index] > low[index]) & (at[2 * start + index] < high[index])
            if inside == 32:
                continue
        else:
            _add(at, speeds, start, end, step)
        for row in range(start, end):
            own = _floats(value_at(bounds, row))
            own, kind = view if isnan(own[0]) else own, cython.cast(cython.int, value_at(kinds, row)[0])
            axis: cython.int
            for axis in range(2):
                x, least = at[2 * row + axis], own[axis]
                most = least + own[2 + axis]
                if not (x < least or x >= most) or not isfinite(x):
                    continue
                width = most - least
                width = (
                    cython.cast(cython.float, 1e-30) if width < cython.cast(cython.float, 1e-30) else width
                )
                if kind == WRAP:
                    x = _remainder(x - least, width) + least
                    at[2 * row + axis] = x if x < most else least  # rounding can land on the far edge
                elif kind == BOUNCE:
                    x = _remainder(x - least, width + width)
                    at[2 * row + axis] = least + (width + width - x if x > width else x)
                    if x > width and _floats(value_at(speeds, row))[axis] != 0:
                        _floats(table.writable(speeds))[2 * row + axis] *= -1
                elif kind == DESPAWN and (x < least or x > most):
                    leaving = [] if leaving is None else leaving
                    leaving.append(table.uid_at[row])
                    break
    return leaving


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _remainder(x: cython.float, width: cython.float) -> cython.float:
    """numpy's ``%``, for a positive `width`."""
    rest = fmodf(x, width)
    return rest + width if rest < 0 else copysignf(rest, 1)
