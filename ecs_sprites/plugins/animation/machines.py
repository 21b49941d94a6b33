"""State machines, as flat tables that one kernel runs for the rows of any sprites."""

from __future__ import annotations

from typing import Any

import numpy as np

from ecs_sprites.assets.machine import Machine
from ecs_sprites.ecs import Resource, Store, Table, extended
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.plugins.animation.columns import DONE, PAUSED, QUEUE, SLOT, TRIGGERS, parameter_field
from ecs_sprites.plugins.animation.machines_kernel import COMPARISONS, SWITCHES, TransitionTables
from ecs_sprites.plugins.animation.playback import Playback
from ecs_sprites.stage.sprite import SPRITE, Library


class Machines(Resource):
    """Runs the machines of a world's sprites."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.library = store.resource(Library)
        self.playback = store.resource(Playback)
        self._has_machine = np.zeros(0, bool)
        self._firsts, self._sources = np.zeros(1, np.int64), np.zeros(0, np.int64)
        self._transitions, self._conditions = np.zeros((1, 6), np.int64), np.zeros((0, 4))
        self._parameters: list[Any] = []
        self._tables: Any = None
        self._declared: dict[tuple[str, str], np.ndarray] = {}

    def exist(self) -> bool:
        """Whether any sprite has a machine."""
        if len(self._has_machine) != len(self.library.sprites):
            self._compile()
        return self._tables is not None

    def used_in(self, table: Table) -> bool:
        """Whether any row's sprite has a machine."""
        return self.exist() and table.derive("has a machine", (SPRITE,), self._any_in)

    def evaluate(self, table: Table) -> None:
        """Take each row's best transition that is due now, and drop the triggers that nothing waits for."""
        playback = self.playback
        taken = self._tables.evaluate(table, playback.tracks.track)
        if taken is None:
            return
        rows, targets, in_phase = taken[0].astype(np.intp), taken[1], taken[2] == SWITCHES.index("phase")
        table.assign(QUEUE, rows, 0)
        if in_phase.any():
            track, elapsed = playback.elapsed(table, rows[in_phase])
            old, new = playback.tracks.length(track), playback.tracks.length(targets[in_phase])
            # Equal lengths carry the time over exactly; other ratios to within a tick.
            ticks = np.where(old == new, elapsed, (elapsed * (new / old) + 0.5).astype(np.int64))
            playback.start(table, rows[in_phase], targets[in_phase], ticks)
            rows, targets = rows[~in_phase], targets[~in_phase]
        if len(rows):
            playback.start(table, rows, targets)

    def at_end(self, table: Table, rows: np.ndarray, track: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The track that follows each row's ending `track` (0 for none), and whether a trigger chose it."""
        return self._tables.at_end(table, np.asarray(rows, np.int64), np.asarray(track, np.int32))

    def parameter(self, table: Table, rows: np.ndarray, name: str) -> np.ndarray:
        """The value of parameter `name` on each row."""
        unset, field = self._declaring(table, rows, name, "parameter"), parameter_field(name)
        if field not in table.columns:
            return unset
        values = table.read(field, rows)
        return np.where(np.isnan(values), unset, values)

    def set_parameters(self, table: Table, rows: np.ndarray, values: dict[str, np.ndarray]) -> None:
        """Set parameters, after checking that every row's machine has them all."""
        for name in values:
            self._declaring(table, rows, name, "parameter")
        for name, value in values.items():
            table.add_column(parameter_field(name))
            table.assign(parameter_field(name), rows, value)

    def trigger(self, table: Table, rows: np.ndarray, name: str) -> None:
        """Raise a trigger until the next step."""
        bits = np.uint64(1) << self._declaring(table, rows, name, "trigger").astype(np.uint64)
        if len(rows):
            table.write(TRIGGERS)[rows] |= bits

    def _any_in(self, table: Table) -> bool:
        shared = table.uniform(SPRITE)
        return bool(self._has_machine.take(table.read(SPRITE) if shared is None else shared).any())

    def _declaring(self, table: Table, rows: np.ndarray, name: str, what: str) -> np.ndarray:
        """For each row, that parameter's starting value or that trigger's number. All must have it."""
        sprites, known = self.library.sprites, self._declared.get((what, name), np.zeros(0))
        if len(known) < len(sprites):
            added = [_declared(sprite.machine, what).get(name, np.nan) for sprite in sprites[len(known) :]]
            known = self._declared[what, name] = extended(known, added)
        values = known.take(table.read(SPRITE, rows))
        if np.isnan(values).any():
            sprite = table.read(SPRITE, rows)[np.isnan(values)].min()
            hint = suggest(name, _declared(sprites[sprite].machine, what))
            raise UnknownNameError(f"sprite {self.library.names[sprite]!r} has no {what} {name!r}{hint}")
        return values

    def _compile(self) -> None:
        for number in range(len(self._has_machine), len(self.library.sprites)):
            machine = self.library.sprites[number].machine
            if machine is not None:
                self._add(machine, self.playback.tracks.by_sprite[number])
            self._firsts = extended(self._firsts, [len(self._transitions) - 1])
            self._has_machine = extended(self._has_machine, [machine is not None])
        if len(self._transitions) > 1:
            arrays = (self._firsts, self._transitions, self._sources, self._conditions)
            self._tables = TransitionTables(*arrays, self._parameters, (SPRITE, SLOT, PAUSED, DONE, TRIGGERS))

    def _add(self, machine: Machine, tracks: dict[str, int]) -> None:
        for each in machine.transitions:
            self._sources = extended(self._sources, [tracks[name] for name in each.sources or ()])
            for name, comparison, number in each.conditions:
                condition = (len(self._parameters), COMPARISONS[comparison], number, machine.parameters[name])
                self._conditions = extended(self._conditions, [condition])
                self._parameters.append(parameter_field(name))
            trigger = -1 if each.trigger is None else machine.triggers.index(each.trigger)
            self._transitions[-1, 2:] = (
                tracks[each.target],
                trigger,
                SWITCHES.index(each.switch),
                each.sources is None,
            )
            self._transitions = extended(
                self._transitions, [(len(self._sources), len(self._conditions), 0, 0, 0, 0)]
            )


def _declared(machine: Machine | None, what: str) -> dict[str, float]:
    if machine is None:
        return {}
    return (
        machine.parameters if what == "parameter" else {name: at for at, name in enumerate(machine.triggers)}
    )
