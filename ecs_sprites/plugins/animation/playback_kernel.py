# cython: infer_types=True
# mypy: ignore-errors
"""Frame timers, and starting actions. `plugins.animation` says what the columns and the tracks' tables are.

What happens is noted as rows of four numbers: one of the kinds below, a uid, a slot and a world tick.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.ecs_sprites.kernels.tables import (
    TableMemory,
    address,
    column_at,
    is_default,
    look_ahead,
    prefetch,
    revision_of,
    value_at,
)
from cython.cimports.ecs_sprites.plugins.animation.deadlines import NextSlot, find_due, step_due
from cython.cimports.libc.math import rint
from cython.cimports.libc.stdint import INT64_MAX, int32_t, int64_t
from cython.cimports.libc.string import memcpy

NOTE_KINDS = ("interrupted", "finished", "looped", "entered")
INTERRUPTED = cython.declare(cython.int, 0)
FINISHED = cython.declare(cython.int, 1)
LOOPED = cython.declare(cython.int, 2)
ENTERED = cython.declare(cython.int, 3)
MOST_STEPS = cython.declare(cython.int, 8)
"""A row that is more frames behind than this is left to the closed form."""
asarray = np.asarray


class FrameTimers:
    """Plays the tracks that `use` was last given."""

    def __init__(
        self, owner: Any, library: list[Any], fields: tuple[Any, ...], rate_one: int64_t, most_speed: float
    ) -> None:
        """`fields` are sprite, frame, slot, deadline, slack, rate, queue, done, speed, paused and facing.

        For `quick_play.py`, `owner` gives `clock`, `tracks`, `queues`, `log_notes` and `log_one`.
        `library` is the list of sprites, which may have grown since `use`.
        """
        self.sprite_field, self.frame_field, self.slot_field, self.deadline_field, self.slack_field = fields[
            :5
        ]
        self.rate_field, self.queue_field, self.done_field, self.speed_field, self.paused_field = fields[5:10]
        self.facing_field = fields[10]
        self.rate_one, self.most_speed, self.known = rate_one, most_speed, -1
        self.owner, self.library, self.lookups = owner, library, {}

    def use(
        self, by_slot: tuple[np.ndarray, ...], by_track: tuple[np.ndarray, ...], turned: np.ndarray
    ) -> None:
        """By slot: track, frame, next, ticks, is_last, is_marked, turn, onward. By track: first and loop."""
        kinds = ("i4", "i4", "i4", "i8", "?", "?", "i4", "i8", "i4", "i4", "i4")
        arrays = [
            np.ascontiguousarray(*pair) for pair in zip((*by_slot, *by_track, turned), kinds, strict=True)
        ]
        self.slots = self.tracks = 0
        self.track = cython.cast(cython.pointer(int32_t), address(arrays[0], 1))
        self.frame = cython.cast(cython.pointer(int32_t), address(arrays[1], 1))
        self.following = cython.cast(cython.pointer(int32_t), address(arrays[2], 1))
        self.ticks = cython.cast(cython.pointer(int64_t), address(arrays[3], 1))
        self.is_last, self.is_marked = address(arrays[4], 1), address(arrays[5], 1)
        self.turn = cython.cast(cython.pointer(int32_t), address(arrays[6], 1))
        self.next_slots = cython.cast(cython.pointer(NextSlot), address(arrays[7], 32 * len(arrays[7])))
        self.first = cython.cast(cython.pointer(int32_t), address(arrays[8], 1))
        self.loop = cython.cast(cython.pointer(int32_t), address(arrays[9], 1))
        self.turned = cython.cast(cython.pointer(int32_t), address(arrays[10], 36))
        self.known, self.lookups = len(self.library), {}
        self.arrays, self.slots, self.tracks = arrays, min(map(len, by_slot)), min(map(len, by_track))

    def is_stale(self) -> bool:
        """Whether there are sprites that `use` has not been told of."""
        return self.known != len(self.library)

    def take_notes(self) -> Any:
        """What has happened since the last call, as bytes; None if nothing has."""
        many, self.noted = self.noted, 0
        return cython.cast(cython.p_char, self.note_at)[: 32 * many] if many else None

    def sync(self, tables: list[Any], now: int64_t) -> Any:
        """Apply changes of speed and pause. Returns the first table with a speed that is out of range."""
        table: TableMemory
        for table in tables:
            is_plain: cython.bint = is_default(table, self.speed_field) and is_default(
                table, self.paused_field
            )
            if is_plain and is_default(table, self.rate_field):
                continue
            speeds, paused = table.need(self.speed_field), table.need(self.paused_field)
            if table.synced != (revision := revision_of(speeds) + revision_of(paused) + table.epoch):
                if not self._retime(table, 0, table.count, now):
                    return table
                table.synced = revision
        return None

    def sync_row(self, table: TableMemory, row: cython.Py_ssize_t, now: int64_t) -> bool:
        """The same for one row. Says whether its speed is in range."""
        return 0 <= row < table.count and self._retime(table, row, row + 1, now)

    def advance(self, tables: list[Any], now: int64_t, pairs: np.ndarray, with_machines: Any) -> list[Any]:
        """Bring rows up to `now`. Returns each table that has rows left for the closed form, with those rows.

        `pairs` has the first track and the rest of each queue. A state machine chooses what follows an action
        in the tables that are among `with_machines`.
        """
        nodes: cython.size_t = len(pairs)
        pairs = np.ascontiguousarray(pairs, np.int32)
        lists = cython.cast(cython.pointer(int32_t), address(pairs, nodes * 8))
        any_machines: cython.bint = len(with_machines) > 0
        place: cython.Py_ssize_t
        due, left_over = cython.declare(cython.int[1028]), []
        table: TableMemory
        for place, table in enumerate(tables):
            look_ahead(tables, place, self.deadline_field, self.slot_field, self.frame_field)
            deadlines = table.need(self.deadline_field)
            if not deadlines.stride and long_at(deadlines, 0) > now:
                continue
            if (
                table.static
                and table.idle_until > now
                and table.idle_revision == deadlines.version + table.epoch
            ):
                continue
            behind: list = None
            has_machine: cython.bint = any_machines and table in with_machines
            start: cython.Py_ssize_t
            for start in range(0, table.count, 1024):
                at = cython.cast(
                    cython.pointer(int64_t),
                    table.writable(deadlines) if not deadlines.stride else deadlines.at,
                )
                many: cython.int = find_due(at + start, min(1024, table.count - start), now, due)
                many = self._step_simple(table, start, due, many, now, has_machine) if many else 0
                if many:
                    self._open(table)
                for index in range(many):
                    if not self._step(start + due[index], now, lists, nodes, has_machine):
                        behind = [] if behind is None else behind
                        behind.append(start + due[index])
            if behind is not None:
                left_over.append((table, np.array(behind, np.intp)))
            elif table.static:
                table.idle_until, table.idle_revision = INT64_MAX, deadlines.version + table.epoch
                for row in range(table.count):
                    table.idle_until = min(table.idle_until, long_at(deadlines, row))
        return left_over

    def start(self, table: TableMemory, rows: Any, tracks: Any, now: int64_t) -> None:
        """Start a track, or one for each, on `rows`."""
        self.play(table, rows, tracks, None, None, now, True)

    def play(
        self,
        table: TableMemory,
        rows: Any,
        tracks: Any,
        queues: Any,
        pairs: Any,
        now: int64_t,
        restart: cython.bint,
    ) -> None:
        """The same, but only where the track is new, unless `restart`.

        With `queues`, one or one each, the rows get them and a start ends a pause. `advance` has `pairs`.
        """
        is_play: cython.bint = queues is not None
        rows, tracks = asarray(rows, np.intp, "C"), asarray(tracks, np.int32, "C")
        queues, pairs = (
            asarray(queues if is_play else 0, np.int32, "C"),
            asarray(pairs if is_play else (), np.int32, "C"),
        )
        many: cython.Py_ssize_t = len(rows)
        nodes: cython.size_t = len(pairs)
        each: cython.Py_ssize_t = tracks.ndim > 0
        own: cython.Py_ssize_t = queues.ndim > 0
        at = cython.cast(cython.p_Py_ssize_t, address(rows, many * cython.sizeof(cython.Py_ssize_t)))
        track = cython.cast(cython.pointer(int32_t), address(tracks, 4 * (many if each else 1)))
        queue = cython.cast(cython.pointer(int32_t), address(queues, 4 * (many if own else 1)))
        lists = cython.cast(cython.pointer(int32_t), address(pairs, 8 * nodes))
        self._open(table)
        for index in range(many):
            if not (
                0 <= at[index] < table.count
                and 0 < cython.cast(cython.size_t, track[index * each]) < self.tracks
            ):
                raise IndexError("no such row or track")
            prefetch(value_at(self.shown, at[index]))
            prefetch(value_at(self.queues, at[index]))
            prefetch(value_at(self.deadlines, at[index]))
        for index in range(many):
            row, node = at[index], cython.cast(cython.size_t, queue[index * own])
            if is_play:
                table.put(self.queues, row, queue + index * own)
            if restart or self._track_of(row) != track[index * each]:
                self._start(row, track[index * each], now, is_play)
            elif (
                value_at(self.done, row)[0]
                and 0 < node < nodes
                and 0 < cython.cast(cython.size_t, lists[2 * node]) < self.tracks
            ):
                table.put(self.queues, row, lists + 2 * node + 1)  # it had finished, so the next is due
                self._start(row, lists[2 * node], now, False)

    def _open(self, table):
        self.table, self.shown, self.deadlines = (
            table,
            table.need(self.slot_field),
            table.need(self.deadline_field),
        )
        self.slacks, self.rates = table.need(self.slack_field), table.need(self.rate_field)
        self.queues, self.done = table.need(self.queue_field), table.need(self.done_field)
        self.speeds, self.paused = table.need(self.speed_field), table.need(self.paused_field)
        self.facings = table.need(self.facing_field)
        if column_at(table, self.sprite_field) != cython.NULL:
            self.sprites, self.frames = table.need(self.sprite_field), table.need(self.frame_field)
        else:
            self.sprites = self.frames = None
        return 0

    def _track_of(self, row):
        slot: cython.size_t = int_at(self.shown, row)
        return self.track[slot] if slot < self.slots else 0

    def _note(self, kind, row, slot, tick):
        if self.noted == self.room:
            self._grow_notes()
        at = self.note_at + 4 * self.noted
        at[0], at[1], at[2], at[3] = kind, self.table.uid_at[row], slot, tick
        self.noted += 1
        return 0

    def _grow_notes(self):
        notes = np.empty((2 * self.room + 64, 4), np.int64)
        if self.noted:
            notes[: self.noted] = self.notes[: self.noted]
        self.note_at, self.notes, self.room = (
            cython.cast(cython.pointer(int64_t), address(notes, 0)),
            notes,
            len(notes),
        )
        return 0

    def _set_timer(self, row, now, remaining, rate):
        deadline: int64_t = INT64_MAX
        if rate > 0:
            wait: int64_t = remaining // rate + (remaining % rate > 0)
            deadline, remaining = now + wait, wait * rate - remaining
        self.table.put(self.deadlines, row, cython.address(deadline))
        return self.table.put(self.slacks, row, cython.address(remaining))

    def _show(self, row, slot):
        if self.frames is None:
            raise KeyError(self.frame_field)
        self.table.put(self.shown, row, cython.address(slot))
        return self.table.put(self.frames, row, self._frame_of(row, slot))

    def _frame_of(self, row, slot):
        if self.facings.is_default or not self.turn[slot]:
            return self.frame + slot
        facing: cython.uchar = value_at(self.facings, row)[0]
        return self.turned + 9 * cython.cast(cython.size_t, self.turn[slot]) + min(facing, 8)

    def _start(self, row, track, now, resumes):
        no: cython.char = 0
        old: cython.size_t = int_at(self.shown, row)
        if 0 < old < self.slots and not value_at(self.done, row)[0]:
            self._note(INTERRUPTED, row, old, now)
        slot = self.first[track]
        while True:
            if self.is_marked[slot]:
                self._note(ENTERED, row, slot, now)
            if self.ticks[slot] or self.is_last[slot]:
                break
            slot += 1
        self._show(row, slot)
        self.table.put(self.done, row, cython.address(no))
        if resumes and value_at(self.paused, row)[0]:
            self.table.put(self.paused, row, cython.address(no))
        return self._set_timer(row, now, self.ticks[slot] * self.rate_one, int_at(self.rates, row))

    def _step_simple(self, table, start, due, many, now, has_machine):
        """Move on those of `due` that need only their next slot at speed 1; keep and count the others."""
        if not is_default(table, self.rate_field) or not column_at(table, self.frame_field):
            return many
        deadlines = cython.cast(cython.pointer(int64_t), table.writable(table.need(self.deadline_field)))
        slots = cython.cast(cython.pointer(int32_t), table.writable(table.need(self.slot_field)))
        frames = cython.cast(cython.pointer(int32_t), table.writable(table.need(self.frame_field)))
        while self.room < self.noted + many + 1:
            self._grow_notes()
        moved = cython.declare(cython.int[1024])
        turned: cython.int = 0 if is_default(table, self.facing_field) else many
        memcpy(moved, due, turned * cython.sizeof(cython.int))
        stops: cython.int = has_machine or not is_default(table, self.queue_field)
        note = end = self.note_at + 4 * self.noted
        many = step_due(
            deadlines + start,
            slots + start,
            frames + start,
            due,
            many,
            self.next_slots,
            self.slots,
            now,
            stops,
            cython.address(end),
        )
        self.noted += (end - note) // 4
        # Uids with no gaps need not be fetched.
        is_run: cython.bint = (
            end > note and table.uid_at[table.count - 1] - table.uid_at[0] == table.count - 1
        )
        while note < end:
            row: cython.Py_ssize_t = start + note[1]
            note[0], note[1] = LOOPED, table.uid_at[0] + row if is_run else table.uid_at[row]
            note += 4
        if turned:
            self._open(table)
        for index in range(turned):
            row = start + moved[index]
            if deadlines[row] > now and cython.cast(cython.size_t, slots[row]) < self.slots:
                frames[row] = self._frame_of(row, slots[row])[0]
        return many

    def _step(self, row, now, lists, nodes, has_machine):
        """Take one row through the slots that are over, and say whether that brought it up to `now`."""
        rate, yes = cython.cast(int64_t, int_at(self.rates, row)), cython.cast(cython.char, 1)
        for _ in range(MOST_STEPS):
            began, left = long_at(self.deadlines, row), cython.cast(cython.size_t, int_at(self.shown, row))
            if began > now:
                return True
            if not 0 < left < self.slots or rate <= 0:  # only a damaged column can have such a row due
                self._set_timer(row, now, 0, 0)
                return True
            slot = self.following[left]
            if self.is_last[left]:
                node = cython.cast(cython.size_t, int_at(self.queues, row))
                if 0 < node < nodes and 0 < cython.cast(cython.size_t, lists[2 * node]) < self.tracks:
                    self._note(FINISHED, row, left, began)
                    self.table.put(self.queues, row, lists + 2 * node + 1)
                    slot = self.first[lists[2 * node]]
                elif has_machine:
                    return False
                elif self.loop[self.track[left]] >= 0:
                    self._note(LOOPED, row, left, began)
                else:
                    self._note(FINISHED, row, left, began)
                    self._show(row, left)
                    self.table.put(self.done, row, cython.address(yes))
                    self._set_timer(row, now, 0, 0)
                    return True
            if self.is_marked[slot]:
                self._note(ENTERED, row, slot, began)
            self._show(row, slot)
            self._set_timer(row, began, self.ticks[slot] * self.rate_one - long_at(self.slacks, row), rate)
        return long_at(self.deadlines, row) > now

    def _retime(self, table, start, end, now):
        self._open(table)
        for row in range(start, end if self.speeds.stride else min(end, start + 1)):
            if not 0 <= cython.cast(cython.p_double, value_at(self.speeds, row))[0] <= self.most_speed:
                return False
        is_shared: cython.bint = (
            not (self.speeds.stride or self.paused.stride or self.rates.stride) and end - start == table.count
        )
        rate: int32_t = 0
        for row in range(start, end):
            speed = cython.cast(cython.p_double, value_at(self.speeds, row))[0]
            rate = 0 if value_at(self.paused, row)[0] else cython.cast(int32_t, rint(speed * self.rate_one))
            if rate == int_at(self.rates, row):
                if is_shared:
                    return True
                continue
            if int_at(self.shown, row) > 0 and not value_at(self.done, row)[0]:
                deadline, slack = long_at(self.deadlines, row), long_at(self.slacks, row)
                remaining = (
                    slack if deadline == INT64_MAX else (deadline - now) * int_at(self.rates, row) - slack
                )
                self._set_timer(row, now, remaining, rate)
            if not is_shared:
                table.put(self.rates, row, cython.address(rate))
        if is_shared and end > start:
            self.rates.refill(np.array(rate, np.int32))
        return True
