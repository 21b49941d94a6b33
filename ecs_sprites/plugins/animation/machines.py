"""State machines, as flat tables that one kernel runs for the rows of any sprites."""

import numpy as np

import ecs_sprites.plugins.animation.animation as kernel
from ecs_sprites.assets.machine import Machine
from ecs_sprites.ecs import Field, Resource, Store, Table, extended
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.plugins.animation.columns import TRIGGERS, parameter_field
from ecs_sprites.plugins.animation.tracks import Tracks
from ecs_sprites.stage.sprite import SPRITE, Library


class Machines(Resource):
    """The machines of a world's sprites."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.library = store.resource(Library)
        self._firsts, self._sources = np.zeros(1, np.int64), np.zeros(0, np.int64)
        self._transitions, self._conditions = np.zeros((1, 6), np.int64), np.zeros((0, 3))
        self._parameters: list[Field] = []
        self._compiled: kernel.Machines | None = None
        self._declared: dict[tuple[str, str], np.ndarray] = {}

    def compiled(self) -> kernel.Machines | None:
        """The kernel that runs them; None while no sprite has one."""
        if len(self._firsts) <= len(self.library.sprites):
            for number in range(len(self._firsts) - 1, len(self.library.sprites)):
                if (machine := self.library.sprites[number].machine) is not None:
                    self._add(machine, Tracks.of(self.store).by_sprite[number])
                self._firsts = extended(self._firsts, [len(self._transitions) - 1])
            if len(self._transitions) > 1:
                arrays = (self._firsts, self._transitions, self._sources, self._conditions)
                self._compiled = kernel.Machines(*arrays, self._parameters)
        return self._compiled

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

    def _add(self, machine: Machine, tracks: dict[str, int]) -> None:
        for each in machine.transitions:
            self._sources = extended(self._sources, [tracks[name] for name in each.sources or ()])
            for name, comparison, number in each.conditions:
                condition = (kernel.COMPARISONS[comparison], number, machine.parameters[name])
                self._conditions = extended(self._conditions, [condition])
                self._parameters.append(parameter_field(name))
            trigger = -1 if each.trigger is None else machine.triggers.index(each.trigger)
            switch, ends = kernel.SWITCHES.index(each.switch), (len(self._sources), len(self._conditions))
            self._transitions[-1, 2:] = tracks[each.target], trigger, switch, each.sources is None
            self._transitions = extended(self._transitions, [(*ends, 0, 0, 0, 0)])


def _declared(machine: Machine | None, what: str) -> dict[str, float]:
    if machine is None:
        return {}
    return machine.parameters if what == "parameter" else {x: at for at, x in enumerate(machine.triggers)}
