"""Starting, stopping and moving playback on any rows of a table."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from ecs_sprites.ecs import Clock, Resource, Store, Table, by_value, coerce
from ecs_sprites.plugins.animation.columns import (
    DEADLINE,
    DONE,
    FACING,
    PAUSED,
    QUEUE,
    RATE,
    SLACK,
    SLOT,
    SPEED,
    TRIGGERS,
)
from ecs_sprites.plugins.animation.event_log import EventLog
from ecs_sprites.plugins.animation.playback_kernel import FrameTimers
from ecs_sprites.plugins.animation.records import Notes, Span, known
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.stage.sprite import FRAME, SPRITE, Library
from ecs_sprites.timebase import MAX_SPEED, NEVER, RATE_ONE


def rate_of(speed: Any, paused: Any) -> np.ndarray:
    """The whole number that stands for a speed."""
    return np.where(paused, 0, np.rint(speed * RATE_ONE)).astype(np.int32)


def timer(now: Any, remaining: Any, rate: Any) -> tuple[np.ndarray, np.ndarray]:
    """DEADLINE and SLACK for slots that have `remaining` (in 1/RATE_ONE ticks) left to show at `now`."""
    if np.count_nonzero(rate) == rate.size:
        wait = -(-remaining // rate)
        return now + wait, wait * rate - remaining
    wait = -(-remaining // np.maximum(rate, 1))
    return np.where(rate > 0, now + wait, NEVER), np.where(rate > 0, wait * rate - remaining, remaining)


def slot_at(tracks: Tracks, track: Any, ticks: Any) -> tuple[Any, Any]:
    """The slot that shows `ticks` into `track`, and the ticks that it has left."""
    last, loop = tracks.last[track], tracks.loop[track]
    end = tracks.end[last]
    at = tracks.start[tracks.first[track]] + ticks
    if np.count_nonzero(at >= end):
        cycle = np.maximum(end - tracks.start[loop], 1)
        at = np.where(at < end, at, np.where(loop < 0, end, end - cycle + (at - end) % cycle))
    slot = np.minimum(tracks.end.searchsorted(at, "right"), last)
    return slot, tracks.end[slot] - at


class Playback(Resource):
    """The animator's commands. `rows` are always distinct row numbers of a compacted table."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.clock = store.resource(Clock)
        self.log = store.resource(EventLog)
        self.queues = store.resource(Queues)
        fields = (SPRITE, FRAME, SLOT, DEADLINE, SLACK, RATE, QUEUE, DONE, SPEED, PAUSED, FACING)
        self._timers = FrameTimers(self, store.resource(Library).sprites, fields, RATE_ONE, MAX_SPEED)

    @property
    def tracks(self) -> Tracks:
        return Tracks.of(self.store)

    @property
    def timers(self) -> FrameTimers:
        """The kernel, with the tracks as they are now."""
        if self._timers.is_stale():
            tracks = self.tracks
            by_slot = (
                tracks.track,
                tracks.frame,
                tracks.next,
                tracks.ticks,
                tracks.is_last,
                tracks.is_marked,
                tracks.turn,
                tracks.onward,
            )
            self._timers.use(by_slot, (tracks.first, tracks.loop), tracks.turned)
        return self._timers

    def sync(self, tables: list[Table], row: int | None = None) -> None:
        """Apply changes of speed and pause. Time passes only in a step, so doing it this late loses none."""
        if row is None:
            wrong = self._timers.sync(tables, self.clock.now)
        else:
            wrong = None if self._timers.sync_row(tables[0], row, self.clock.now) else tables[0]
        if wrong is not None:
            coerce(SPEED, wrong.read(SPEED), None, wrong.count)

    def advance(
        self, tables: list[Table], with_machines: Collection[Table]
    ) -> list[tuple[Table, np.ndarray]]:
        """Bring rows up to the clock, and return those that are too far behind or wait for their machines."""
        behind = self.timers.advance(tables, self.clock.now, self.queues.pairs, with_machines)
        self.log_notes()
        return behind

    def frames(self, table: Table, rows: np.ndarray, slot: Any) -> Any:
        """The frames that `rows` show in `slot`."""
        tracks = self.tracks
        return (
            tracks.frame[slot] if table.untouched(FACING) else tracks.frames(slot, table.read(FACING, rows))
        )

    def remaining(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """What each row's slot has left to show, in 1/RATE_ONE ticks."""
        deadline, slack = table.read(DEADLINE, rows), table.read(SLACK, rows)
        held = deadline == NEVER
        return np.where(
            held, slack, np.where(held, 0, deadline - self.clock.now) * table.read(RATE, rows) - slack
        )

    def elapsed(self, table: Table, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's track, and the whole ticks that it is into it."""
        tracks, slot = self.tracks, table.read(SLOT, rows)
        track = tracks.track[slot]
        return track, tracks.end[slot] - tracks.start[tracks.first[track]] + -self.remaining(
            table, rows
        ) // RATE_ONE

    def play(self, table: Table, rows: np.ndarray, actions: Sequence[str | int], restart: bool) -> None:
        """Play `actions` in turn, leaving the first alone where it is already the current one."""
        shared = table.uniform(SPRITE)
        track, queue = self.sequence(table.read(SPRITE, rows) if shared is None else shared, actions)
        self.timers.play(table, rows, track, queue, self.queues.pairs, self.clock.now, restart)
        self.log_notes()

    def enqueue(self, table: Table, rows: np.ndarray, actions: Sequence[str | int]) -> None:
        """Add `actions` to the end of each row's queue."""
        sprites = table.read(SPRITE, rows)
        lists = [self.tracks.resolve(action, sprites) for action in actions]
        queue = np.empty(len(rows), np.int32)
        for key, picked in by_value(table.read(QUEUE, rows).astype(np.int64) << 32 | sprites):
            added = [tracks[picked][0] for tracks in lists]
            queue[picked] = self.queues.node([*self.queues.tracks(key >> 32), *added])
        table.assign(QUEUE, rows, queue)
        self._start_waiting(table, rows)

    def sequence(self, sprites: np.ndarray, actions: Sequence[str | int]) -> tuple[Any, Any]:
        """For each of `sprites`, or for all at once, the first action's track and the queue of the others."""
        if sprites.ndim and sprites.size and sprites.strides == (0,):
            sprites = sprites[0]
        resolve = self.tracks.resolve
        first, *rest = [resolve(action, sprites) for action in actions]
        if not rest or not sprites.ndim:
            return first, self.queues.node(rest)
        queue = np.empty(len(sprites), np.int32)
        for _, picked in by_value(sprites):
            queue[picked] = self.queues.node([tracks[picked][0] for tracks in rest])
        return first, queue

    def start(self, table: Table, rows: np.ndarray, track: Any, ticks: Any = None) -> None:
        """Switch to `track`, from its start or, with no markers, from `ticks` into it."""
        if ticks is None:
            self.timers.start(table, rows, track, self.clock.now)
            self.log_notes()
        else:
            self.interrupt(table, rows)
            self.place(table, rows, track, ticks)

    def note_start(self, table: Table, rows: np.ndarray, track: Any, slot: Any) -> None:
        """Note that `rows` have just entered `track`, as far as `slot`."""
        tracks = self.tracks
        if tracks.markers and np.count_nonzero(tracks.has_markers[track]):
            self.log.pending.append(Span(table, rows, tracks.first[track], slot, 1, self.clock.now))

    def place(self, table: Table, rows: np.ndarray, track: Any, ticks: Any) -> Any:
        """Put `rows` at `ticks` into `track`, with no events, and return their slots."""
        slot, left = slot_at(self.tracks, track, ticks)
        table.assign(SLOT, rows, slot)
        table.assign(FRAME, rows, self.frames(table, rows, slot))
        table.assign(DONE, rows, False)
        rate = table.uniform(RATE)
        self.set_timer(table, rows, left * RATE_ONE, table.read(RATE, rows) if rate is None else rate)
        return slot

    def stop(self, table: Table, rows: np.ndarray) -> None:
        """Leave `rows` with no action and no queue, on the frame that they show."""
        self.interrupt(table, rows)
        for field in (SLOT, DEADLINE, SLACK, QUEUE, DONE):
            table.assign(field, rows, field.default)

    def follow_sprite(self, table: Table, rows: np.ndarray) -> None:
        """After a change of sprite, let playing rows start the action of the same name, or else the first."""
        tracks, sprites = self.tracks, table.read(SPRITE, rows)
        new = tracks.lookup(0)[sprites]
        for old, picked in by_value(tracks.track[table.read(SLOT, rows)]):
            same = tracks.lookup(tracks.names[old])[sprites[picked]] if old else 0
            new[picked] = np.where(same, same, new[picked] if old else 0)
        self.stop(table, rows)
        table.assign(TRIGGERS, rows, 0)
        self.start(table, rows[new > 0], new[new > 0])

    def interrupt(self, table: Table, rows: np.ndarray) -> None:
        """Note an interruption on those of `rows` that are in the middle of an action."""
        slot = table.read(SLOT, rows)
        playing = (slot > 0) & ~table.read(DONE, rows)
        if np.count_nonzero(playing):
            track = self.tracks.track[slot[playing]]
            self.log.pending.append(known("interrupted", table, rows[playing], track, self.clock.now))

    def set_timer(self, table: Table, rows: np.ndarray, remaining: Any, rate: np.ndarray) -> None:
        """Make the slots of `rows` end when `remaining` has passed at `rate`."""
        deadline, slack = timer(self.clock.now, remaining, rate)
        table.assign(DEADLINE, rows, deadline)
        table.assign(SLACK, rows, slack if np.count_nonzero(slack) else 0)

    def log_one(self, notes: bytes, uid: int) -> None:
        """Note what a call did to one entity. Calls on different ones share a record, to be read at once."""
        pending = self.log.pending
        last = pending[-1] if pending else None
        if type(last) is Notes and last.entities is not None and uid not in last.entities:
            last.parts.append(notes)
            last.entities.add(uid)
        else:
            pending.append(Notes(notes, uid))

    def log_notes(self) -> None:
        """Note what the kernel has done since the last call."""
        if (notes := self._timers.take_notes()) is not None:
            self.log.pending.append(Notes(notes))

    def _start_waiting(self, table: Table, rows: np.ndarray) -> None:
        rows = rows[table.read(DONE, rows) | (table.read(SLOT, rows) == 0)]
        if len(rows):
            track, rest = self.queues.pairs[table.read(QUEUE, rows)].T
            table.assign(QUEUE, rows, rest)
            self.start(table, rows, track)
