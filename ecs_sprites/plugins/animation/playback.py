"""Starting and stopping actions on any rows of a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

import ecs_sprites.plugins.animation.animation as kernel
from ecs_sprites.ecs import Clock, Resource, Store, Table, by_value, coerce
from ecs_sprites.plugins.animation.columns import KERNEL_FIELDS, QUEUE, SLOT, SPEED, TRIGGERS
from ecs_sprites.plugins.animation.event_log import EventLog
from ecs_sprites.plugins.animation.tracks import Queues, Tracks
from ecs_sprites.stage.sprite import SPRITE, Library


class Playback(Resource):
    """The animator's commands. `rows` are always distinct row numbers of a compacted table."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.clock, self.log, self.queues = (
            store.resource(Clock),
            store.resource(EventLog),
            store.resource(Queues),
        )
        self._timers = kernel.FrameTimers(self, store.resource(Library).sprites, KERNEL_FIELDS)

    @property
    def tracks(self) -> Tracks:
        return Tracks.of(self.store)

    @property
    def timers(self) -> kernel.FrameTimers:
        """The kernel, with the tracks as they are now."""
        self._timers.refresh()
        return self._timers

    def sync(self, tables: list[Table], row: int | None = None) -> None:
        """Apply changes of speed and pause. Time passes only in a step, so doing it this late loses none."""
        timers, now = self._timers, self.clock.now
        wrong = timers.sync(tables, now) if row is None else timers.sync_row(tables[0], row, now)
        if wrong is not None:
            coerce(SPEED, wrong.read(SPEED), None, wrong.count)

    def play(self, table: Table, rows: np.ndarray, actions: Sequence[str | int], restart: bool) -> None:
        """Play `actions` in turn, leaving the first alone where it is already the current one."""
        shared = table.uniform(SPRITE)
        track, queue = self.sequence(table.read(SPRITE, rows) if shared is None else shared, actions)
        self.timers.play(table, rows, track, queue, restart)

    def enqueue(self, table: Table, rows: np.ndarray, actions: Sequence[str | int]) -> None:
        """Add `actions` to the end of each row's queue."""
        sprites = table.read(SPRITE, rows)
        lists = [self.tracks.resolve(action, sprites) for action in actions]
        queue = np.empty(len(rows), np.int32)
        for key, picked in by_value(table.read(QUEUE, rows).astype(np.int64) << 32 | sprites):
            added = [tracks[picked][0] for tracks in lists]
            queue[picked] = self.queues.node([*self.queues.tracks(key >> 32), *added])
        self.timers.enqueue(table, rows, queue)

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

    def follow_sprite(self, table: Table, rows: np.ndarray) -> None:
        """After a change of sprite, let playing rows start the action of the same name, or else the first."""
        tracks, timers, sprites = self.tracks, self.timers, table.read(SPRITE, rows)
        new = tracks.lookup(0)[sprites]
        for old, picked in by_value(tracks.track[table.read(SLOT, rows)]):
            same = tracks.lookup(tracks.names[old])[sprites[picked]] if old else 0
            new[picked] = np.where(same, same, new[picked] if old else 0)
        timers.stop(table, rows)
        table.assign(TRIGGERS, rows, 0)
        timers.restart(table, rows[new > 0], new[new > 0])
        timers.show_facings(table, rows)
