"""Playing actions, on one entity or on any part of a group."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import repeat
from typing import TYPE_CHECKING, Any, Self

import numpy as np

import ecs_sprites.plugins.animation.animation as kernel
from ecs_sprites.ecs import (
    FRACTION,
    SECONDS,
    Component,
    Declared,
    Each,
    Field,
    Handle,
    Pair,
    PendingSpawn,
    Row,
    Table,
    by_value,
    coerce,
    place_of,
    read_only,
    rows_of,
    store_of,
    stored,
)
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.kernels.indices import distinct, look_up
from ecs_sprites.plugins.animation.columns import (
    DEADLINE,
    DESPAWN,
    DONE,
    FACE_VELOCITY,
    FACING,
    PAUSED,
    QUEUE,
    RATE,
    SLACK,
    SLOT,
    SPEED,
    TRIGGERS,
    parameter_field,
)
from ecs_sprites.plugins.animation.machines import Machines
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.plugins.animation.starting import (
    ACTION,
    PHASE,
    action_list,
    by_member,
    phase_ticks,
    prepare_playback,
)
from ecs_sprites.plugins.animation.tracks import Tracks
from ecs_sprites.spec import as_numbers, as_points
from ecs_sprites.stage.sprite import SPRITE, SpriteRef
from ecs_sprites.stage.transform import Transform, check_target
from ecs_sprites.timebase import TICKS_PER_SECOND, to_ticks

play_one, track_of = kernel.play_one, kernel.track_of
_DIRECTIONS = np.array(FACING.choices, object)


class Animator(Component):
    """Plays a sprite's actions.

    On a group, what is read is an array with an item for each member, and `where` picks the members that a
    call applies to: a mask, indices, a slice or entities. Actions are given by name or number; a numpy
    array of those has one for each member.
    """

    _slot, _deadline, _slack, _rate = SLOT, DEADLINE, SLACK, RATE
    _queue, _done, _triggers = QUEUE, DONE, TRIGGERS
    speed, paused, despawn_when_finished = SPEED, PAUSED, DESPAWN
    _facing, face_velocity = FACING, FACE_VELOCITY
    _takes = (ACTION, PHASE, SPEED, PAUSED, DESPAWN, FACING, FACE_VELOCITY)
    _repeats = frozenset({"action"})

    def _play(
        self, *actions: Any, where: Any = True, restart: bool = False, despawn: bool | None = None
    ) -> Self:
        """Play `actions` in turn; an endless one that is not last plays one cycle.

        If the first is the current action it is left running (or finished), unless `restart` is true.
        Starting an action ends a pause. `despawn` sets `despawn_when_finished`.
        It returns the animator, which a script can yield.
        """
        if where is True and despawn is None and len(actions) == 1 and play_one(self, actions[0], restart):
            return self
        playback, table, batches = self._open_batches(where, actions)
        for rows, sequence in batches:
            playback.play(table, rows, sequence, restart)
            if despawn is not None:
                table.assign(DESPAWN, rows, despawn)
        return self

    if TYPE_CHECKING:
        play = _play

    def enqueue(self, *actions: Any, where: Any = True) -> Self:
        """Play `actions` after all that is queued; at once, if nothing is playing. It returns itself."""
        playback, table, batches = self._open_batches(where, actions)
        for rows, sequence in batches:
            playback.enqueue(table, rows, sequence)
        return self

    def face(self, vectors: Any, *, where: Any = True) -> None:
        """Show the direction nearest to a vector, or to one for each member, keeping the phase.

        A zero vector changes nothing. Pass an entity to face towards it.
        """
        playback, table, rows = self._open(where, in_order=True)
        if isinstance(vectors, Handle):
            check_target(playback.store, vectors, "vectors")
            place_of(self._attached(), Transform)
            seen, own = stored(vectors, Transform.position), stored(self._attached(), Transform.position)
            if seen.ndim > 1 and seen.shape != own.shape:
                raise InvalidValueError(f"{vectors!r} has no member for each", key=("vectors",))
            _, table, rows = self._open(where, in_order=True)
            vectors = seen - own if own.ndim == 1 else (seen - own)[rows]
        with np.errstate(over="ignore"):
            vectors = as_points(vectors, "vectors", np.float32)
        if where is not True and vectors.shape == (table.count, 2) and len(rows) != table.count:
            vectors = vectors[rows]
        if vectors.shape not in ((2,), (len(rows), 2)):
            message = f"expected shape (2,) or {(len(rows), 2)}, got {vectors.shape}"
            raise InvalidValueError(message, key=("vectors",))
        if len(rows) and not playback.tracks.any_directions:
            raise UsageError('no sprite has directions; give one some, as in directions=["right"]')
        playback.timers.face(table, rows, vectors)

    @property
    def facing(self) -> Each[str | None]:
        """The direction that shows, such as "left"; None if the sprite has none. It may be assigned to."""
        if self._target is None:
            return self._values.get("facing")
        playback, table, rows = self._open(True)
        return self._result(_DIRECTIONS[playback.tracks.shown(table, rows)])

    @facing.setter
    def facing(self, direction: Any) -> None:
        if self._target is None:
            self._values["facing"] = direction
            return
        playback, table, rows = self._open(True)
        codes = coerce(
            FACING, direction, playback.store, None if isinstance(self._target, Row) else len(rows)
        )
        if not codes.all():
            raise InvalidValueError("expected a direction, got None", key=("facing",))
        table.assign(FACING, rows, codes)
        playback.timers.show_facings(table, rows)

    @property
    def facing_vector(self) -> Each[tuple[float, float]]:
        """`facing` as x and y with a length of 1; zero if the sprite has no directions."""
        playback, table, rows = self._open(True)
        vectors = kernel.VECTORS[playback.tracks.shown(table, rows)]
        return Pair(vectors[0].tolist()) if isinstance(self._target, Row) else read_only(vectors)

    def pause(self, *, where: Any = True) -> None:
        """Hold the current frame, keeping the time that it has left."""
        _, table, rows = self._open(where)
        table.assign(PAUSED, rows, True)

    def resume(self, *, where: Any = True) -> None:
        """End a pause."""
        _, table, rows = self._open(where)
        table.assign(PAUSED, rows, False)

    def stop(self, *, where: Any = True) -> None:
        """End the action and empty the queue. The frame stays, and `action` becomes None."""
        playback, table, rows = self._open(where)
        playback.timers.stop(table, rows)

    def seek(self, time: Any = None, *, frame: Any = None, phase: Any = None, where: Any = True) -> None:
        """Jump, with no events, to `time` seconds, place `frame` or fraction `phase` of the action."""
        given = {k: v for k, v in (("time", time), ("frame", frame), ("phase", phase)) if v is not None}
        if len(given) != 1:
            raise InvalidValueError("give exactly one of time, frame and phase")
        playback, table, rows, values = self._open_with(where, given)
        tracks, (value,) = playback.tracks, values.values()
        track = tracks.track[table.read(SLOT, rows)]
        if not track.all():
            raise UsageError("cannot seek where no action is playing")
        if phase is not None:
            FRACTION.check_all(value, ("phase",))
            ticks = phase_ticks(value, tracks.length(track))
        elif time is None:
            ticks = tracks.ticks_to_place(track, np.broadcast_to(value, rows.shape))
        else:
            SECONDS.check_all(value, ("time",))
            ticks = to_ticks(value)
        playback.timers.seek(table, rows, ticks)

    def set(self, *, where: Any = True, **parameters: Any) -> None:
        """Set parameters of the sprite's state machine to numbers, booleans or arrays of them."""
        playback, table, rows, values = self._open_with(where, parameters)
        playback.store.resource(Machines).set_parameters(table, rows, values)

    def get(self, parameter: str) -> Each[float]:
        """A parameter of the sprite's state machine, as a number."""
        playback, table, rows = self._open(True)
        return self._result(playback.store.resource(Machines).parameter(table, rows, parameter))

    def trigger(self, name: str, *, where: Any = True) -> None:
        """Raise a trigger of the sprite's state machine for the next step."""
        playback, table, rows = self._open(where)
        playback.store.resource(Machines).trigger(table, rows, name)

    def playing(self, *actions: str | int) -> Each[bool]:
        """Whether the current action, finished or not, is one of `actions`. Quicker than `action`."""
        if (track := track_of(self)) >= 0:
            tracks = store_of(self._target).resource(Tracks)
            if all(type(action) is str and action in tracks.known_names for action in actions):
                return tracks.names[track] in actions
        tracks, slots = self._slots()
        return self._result(look_up(tracks.slots_of(actions), slots))

    @property
    def action(self) -> Each[str | None]:
        """The current action's name, or None."""
        if self._target is None:
            return self._values.get("action")
        if (track := track_of(self)) >= 0:
            return store_of(self._target).resource(Tracks).names[track]
        tracks, slots = self._slots()
        return self._result(tracks.names[tracks.track[slots]])

    @property
    def frame(self) -> Each[int]:
        """The frame's place in the action, from 0. `sprite_ref.frame` is its number in the sprite."""
        if track_of(self) >= 0:
            return store_of(self._target).resource(Tracks).place.item(self._slot)
        tracks, slots = self._slots()
        return self._result(tracks.place.take(slots))

    @property
    def finished(self) -> Each[bool]:
        """Whether the last action of the sequence has had its full time."""
        return self._done if isinstance(self._target, Row) else read_only(stored(self._attached(), DONE))

    @property
    def time(self) -> Each[float]:
        """Seconds into the current action; into its current cycle, if it is endless."""
        playback, table, rows = self._open(True)
        return self._result(playback.timers.elapsed(table, rows) / TICKS_PER_SECOND)

    @property
    def progress(self) -> Each[float]:
        """`time` as a fraction of the action's length, from 0 to 1."""
        playback, table, rows = self._open(True)
        track, ticks = playback.tracks.track[table.read(SLOT, rows)], playback.timers.elapsed(table, rows)
        return self._result(ticks / np.maximum(playback.tracks.length(track), 1))

    @property
    def queue(self) -> Each[tuple[str, ...]]:
        """The names of the actions that wait, as a tuple."""
        playback, table, rows = self._open(True)
        queues = np.empty(len(rows), object)
        for node, picked in by_value(table.read(QUEUE, rows)):
            names = np.empty((), object)
            names[()] = tuple(playback.tracks.names[playback.queues.tracks(node)])
            queues[picked] = names
        return self._result(queues)

    def _playback(self, table: Table) -> Playback:
        playback = store_of(self._target).resource(Playback)
        table.timers = playback.timers
        return playback

    def _slots(self) -> tuple[Tracks, np.ndarray]:
        target = self._attached()
        table, row = place_of(target, Animator)
        return self._playback(table).tracks, table.read(SLOT) if row is None else table.cell(SLOT, row)

    def _result(self, values: Any) -> Any:
        if not isinstance(self._target, Row):
            return read_only(values)
        return values.item() if isinstance(values, np.ndarray | np.generic) else values

    def _open(self, where: Any, in_order: bool = False) -> tuple[Playback, Table, np.ndarray]:
        target = self._attached()
        table, row = place_of(target, Animator)
        if not table.holds(SpriteRef, row):
            place_of(target, SpriteRef)  # which raises
        playback = self._playback(table)
        if row is not None and where is True:  # it need not wait for the table to be compacted
            playback.sync([table], row)
            return playback, table, np.array([row])
        table, rows = rows_of(target, where)
        playback.sync([table])
        return playback, table, rows if where is True or in_order else distinct(rows)

    def _open_batches(self, where: Any, actions: Any) -> tuple[Playback, Table, list[tuple[np.ndarray, Any]]]:
        """Also sort the rows by the actions that they are given."""
        sequence = action_list(actions[0] if len(actions) == 1 else actions)
        is_shared = not any(map(isinstance, sequence, repeat(np.ndarray)))
        playback, table, rows = self._open(where, in_order=not is_shared)
        batches = [(rows, sequence)] if is_shared else by_member(sequence, rows, table.count)
        for kind in table.uneven.keys() & (Animator, SpriteRef) if table.uneven else ():
            batches = [(picked[table.holders(kind)[picked]], own) for picked, own in batches]
        if is_shared:
            return playback, table, batches if len(batches[0][0]) else []
        for picked, own in batches:  # so that a wrong name changes nothing
            for action in own:
                playback.tracks.resolve(action, table.read(SPRITE, picked))
        return playback, table, [(distinct(picked), own) for picked, own in batches if len(picked)]

    def _open_with(self, where: Any, given: dict[str, Any]) -> tuple[Playback, Table, np.ndarray, Any]:
        """Also check numbers, of which there may be one, one for each picked row, or one for each row."""
        playback, table, rows = self._open(where, in_order=True)
        values = {}
        for name, value in given.items():
            array = as_numbers(value, np.dtype(float), (name,))
            if where is not True and array.shape == (table.count,) != rows.shape:
                array = array[rows]
            values[name] = coerce(Declared(np.float64, name=name), array, None, len(rows))
        return playback, table, rows, values

    def _current_values(self) -> dict[str, Any]:
        values = super()._current_values()
        table, row = place_of(self._attached())
        if not table.untouched(FACING):
            values["facing"] = stored(self._attached(), FACING)
        if row is not None and SPRITE in table.columns:
            values.update(action=self.action and [self.action, *self.queue], phase=self.progress)
        return values

    @classmethod
    def _inherit(cls, own: Mapping[str, Any], given: Mapping[Any, Mapping[str, Any]]) -> dict[str, Any]:
        if "frame" in given.get(SpriteRef, ()):  # they stay on it, unless they are given an action too
            own = {name: value for name, value in own.items() if name != "action"}
        return super()._inherit(own, given)

    @classmethod
    def _column_named(cls, name: str) -> Field | None:
        kind, _, parameter = name.partition(":")
        return parameter_field(parameter) if kind == "parameter" else super()._column_named(name)

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        for name in values:
            if name in cls._fields:
                pending.put(cls._fields[name], values[name])
        if "facing" in values:
            pending.put(FACING, values["facing"])
        prepare_playback(pending, values)
        if "facing" in values and pending.get(SPRITE) is not None:
            pending.after.append(pending.store.resource(Playback).timers.show_facings)


if not TYPE_CHECKING:
    Animator.play = kernel.quick_play(Animator)
