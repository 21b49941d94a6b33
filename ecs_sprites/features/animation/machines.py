"""State machines evaluated on arrays: the loops here are over transitions, never over rows."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.assets.machine import Machine, Transition
from ecs_sprites.core.growing import extended
from ecs_sprites.core.lookup import by_value
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.features.animation.columns import DONE, PAUSED, QUEUE, SLOT, TRIGGERS, parameter_field
from ecs_sprites.features.animation.playback import Playback
from ecs_sprites.features.sprite.component import SPRITE
from ecs_sprites.features.sprite.library import Library

_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Machines(Resource):
    """Runs the machines of a world's sprites."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.library = store.resource(Library)
        self.playback = store.resource(Playback)
        self._has_machine = np.zeros(0, bool)
        self._any = False

    def exist(self) -> bool:
        """Whether any sprite has a machine."""
        if len(self._has_machine) != len(self.library.sprites):
            added = [sprite.machine is not None for sprite in self.library.sprites[len(self._has_machine) :]]
            self._has_machine, self._any = extended(self._has_machine, added), self._any or any(added)
        return self._any

    def used_in(self, table: Table) -> bool:
        """Whether any row's sprite has a machine."""
        return self.exist() and len(self._rows(table)) > 0

    def evaluate(self, table: Table) -> None:
        """Take each row's best transition that is due now, and drop the triggers that nothing waits for."""
        playback, rows = self.playback, self._rows(table)
        if not table.untouched(PAUSED):
            rows = rows[~table.read(PAUSED, rows)]
        track = playback.tracks.track[table.read(SLOT, rows)]
        done, kept = table.read(DONE, rows), np.zeros(len(rows), np.uint64)
        for transition, target, bit, won in self._winners(table, rows, track, at_end=False):
            if transition.switch == "end":
                kept[won[~done[won]]] = bit
                won = won[done[won]]
            if len(won):
                self._switch(table, rows[won], target, transition.switch == "phase")
        if not table.untouched(TRIGGERS):
            table.write(TRIGGERS)[rows] = kept

    def at_end(self, table: Table, rows: np.ndarray, track: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The track that follows each row's ending `track` (0 for none), and whether a trigger chose it."""
        following, triggered = np.zeros(len(rows), np.int32), np.zeros(len(rows), bool)
        for _, target, bit, won in self._winners(table, rows, track, at_end=True):
            following[won], triggered[won] = target, bit != 0
            table.assign(TRIGGERS, rows[won], 0)
        return following, triggered

    def parameter(self, table: Table, rows: np.ndarray, name: str) -> np.ndarray:
        """The value of parameter `name` on each row."""
        values = np.empty(len(rows))
        for machine, picked in self._declaring(table, rows, name, "parameter"):
            values[picked] = self._read(table, rows[picked], machine, name)
        return values

    def set_parameters(self, table: Table, rows: np.ndarray, values: dict[str, np.ndarray]) -> None:
        """Set parameters, after checking that every row's machine has them all."""
        for name in values:
            self._declaring(table, rows, name, "parameter")
        for name, value in values.items():
            table.add_column(parameter_field(name))
            table.assign(parameter_field(name), rows, value)

    def trigger(self, table: Table, rows: np.ndarray, name: str) -> None:
        """Raise a trigger until the next step."""
        for machine, picked in self._declaring(table, rows, name, "trigger"):
            table.write(TRIGGERS)[rows[picked]] |= _bit(machine, name)

    def _rows(self, table: Table) -> np.ndarray:
        return table.derive("machine rows", (SPRITE,), self._find_rows)

    def _find_rows(self, table: Table) -> np.ndarray:
        shared = table.uniform(SPRITE)
        if shared is None:
            return self._has_machine.take(table.read(SPRITE)).nonzero()[0]
        return np.arange(table.count if self._has_machine[shared] else 0)

    def _declaring(self, table: Table, rows: np.ndarray, name: str, what: str) -> list[tuple[Machine, Any]]:
        found = []
        for sprite, picked in by_value(table.read(SPRITE, rows)):
            machine = self.library.sprites[sprite].machine
            names = () if machine is None else machine.triggers if what == "trigger" else machine.parameters
            if machine is None or name not in names:
                owner = self.library.names[sprite]
                raise UnknownNameError(f"sprite {owner!r} has no {what} {name!r}{suggest(name, names)}")
            found.append((machine, picked))
        return found

    def _winners(
        self, table: Table, rows: np.ndarray, track: np.ndarray, *, at_end: bool
    ) -> Iterator[tuple[Transition, int, np.uint64, np.ndarray]]:
        """Each transition that is the first to match some rows, with their places in `rows`."""
        for sprite, picked in by_value(table.read(SPRITE, rows)):
            machine, tracks = self.library.sprites[sprite].machine, self.playback.tracks.by_sprite[sprite]
            if machine is None:
                continue
            places = np.arange(len(rows))[picked]
            current, raised = track[places], table.read(TRIGGERS, rows[places])
            values = {name: self._read(table, rows[places], machine, name) for name in machine.parameters}
            open_ = current > 0
            for transition in machine.transitions:
                if at_end and transition.switch != "end":
                    continue
                target, bit = tracks[transition.target], _bit(machine, transition.trigger)
                match = open_ & (raised & bit > 0) if bit else open_.copy()
                if transition.sources is not None:
                    match &= np.logical_or.reduce([current == tracks[name] for name in transition.sources])
                if not bit and (transition.sources is None or transition.switch != "end"):
                    # Only a trigger restarts the current action; a condition that holds keeps it playing.
                    holding = match & (current == target)
                else:
                    holding = None
                for name, comparison, number in transition.conditions:
                    match &= _COMPARE[comparison](values[name], number)
                open_ &= ~match
                won = places[match if holding is None else match & ~holding]
                if len(won):
                    yield transition, target, bit, won

    def _switch(self, table: Table, rows: np.ndarray, target: int, keep_phase: bool) -> None:
        playback, ticks = self.playback, None
        if keep_phase:
            track, elapsed = playback.elapsed(table, rows)
            ticks = np.empty(len(rows), np.int64)
            for source, picked in by_value(track):
                old, new = int(playback.tracks.length(source)), int(playback.tracks.length(target))
                # Equal lengths carry the time over exactly; other ratios to within a tick.
                scaled = elapsed[picked] if old == new else elapsed[picked] * (new / old) + 0.5
                ticks[picked] = scaled
        table.assign(QUEUE, rows, 0)
        playback.start(table, rows, np.int32(target), ticks)

    @staticmethod
    def _read(table: Table, rows: np.ndarray, machine: Machine, name: str) -> Any:
        field = parameter_field(name)
        if field not in table.columns:
            return machine.parameters[name]
        values = table.read(field, rows)
        return np.where(np.isnan(values), machine.parameters[name], values)


def _bit(machine: Machine, trigger: str | None) -> np.uint64:
    return np.uint64(0 if trigger is None else 1 << machine.triggers.index(trigger))
