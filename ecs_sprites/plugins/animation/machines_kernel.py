# cython: infer_types=True
# mypy: ignore-errors
"""Choosing transitions, for the state machines of all sprites at once."""

from typing import Any

import cython
import numpy as np
from cython.cimports.ecs_sprites.kernels.tables import (
    ColumnMemory,
    FieldLayout,
    TableMemory,
    column_at,
    value_at,
)
from cython.cimports.libc.math import isnan
from cython.cimports.libc.stdint import int32_t, int64_t, uint64_t

SWITCHES = ("now", "phase", "end")
COMPARISONS = {"<": 1, "==": 2, "<=": 3, ">": 4, "!=": 5, ">=": 6}
"""A bit for each outcome that passes: less, equal and greater."""
END = cython.declare(cython.int, 2)


@cython.final
@cython.cclass
class TransitionTables:
    """Ranges are from one row's number to the next row's, so `firsts` and `ways` have a row more.

    `firsts` has each sprite's first way. A way is a transition: its first source and first condition, its
    target, its trigger (-1 for none), its switch, and whether it leaves any action. `sources` are tracks. A
    condition is a place in `parameters`, a comparison, a number, and the value while the parameter is unset.
    `fields` are the sprite, slot, paused, done and triggers.
    """

    firsts: int64_t[::1]
    ways: int64_t[:, ::1]
    sources: int64_t[::1]
    conditions: cython.double[:, ::1]
    parameters: list
    fields: tuple

    def __init__(
        self, firsts: Any, ways: Any, sources: Any, conditions: Any, parameters: Any, fields: Any
    ) -> None:
        self.firsts, self.ways, self.sources, self.conditions = firsts, ways, sources, conditions
        self.parameters, self.fields = parameters, fields

    def evaluate(self, table: TableMemory, track_of: cython.const[int32_t][::1]) -> Any:
        """The row, target and switch of each transition that is due now; or None if there is none.

        It drops the triggers that nothing waits for.
        """
        sprite, slot, paused, done, trigger = self.fields
        sprites, slots, triggers = table.need(sprite), table.need(slot), table.need(trigger)
        pauses, dones = table.need(paused), table.need(done)
        taken: int32_t[:, ::1] = None
        count: cython.Py_ssize_t = 0
        for row in range(table.count):
            if value_at(pauses, row)[0] or not self._has_machine(sprites, row):
                continue
            at = cython.cast(cython.pointer(int32_t), value_at(slots, row))[0]
            track = track_of[at] if 0 <= at < track_of.shape[0] else 0
            raised = cython.cast(cython.pointer(uint64_t), value_at(triggers, row))[0]
            way = self._winner(table, sprites, row, track, raised, False)
            kept = cython.declare(uint64_t, 0)
            if way >= 0 and self.ways[way, 4] == END and not value_at(dones, row)[0]:
                kept = 0 if self.ways[way, 3] < 0 else cython.cast(uint64_t, 1) << self.ways[way, 3]
            elif way >= 0:
                if taken is None:
                    taken = np.empty((3, table.count - row), np.int32)
                taken[0, count], taken[1, count], taken[2, count] = row, self.ways[way, 2], self.ways[way, 4]
                count += 1
            if kept != raised:
                table.put(triggers, row, cython.address(kept))
        return np.asarray(taken)[:, :count] if count else None

    def at_end(
        self, table: TableMemory, rows: cython.const[int64_t][:], tracks: cython.const[int32_t][:]
    ) -> Any:
        """The track that follows each row's ending track (0 for none), and whether a trigger chose it."""
        sprites, triggers = table.need(self.fields[0]), table.need(self.fields[4])
        result = np.zeros((2, rows.shape[0]), np.int32)
        found: int32_t[:, ::1] = result
        none = cython.declare(uint64_t, 0)
        for index in range(min(rows.shape[0], tracks.shape[0])):
            row = rows[index]
            if 0 <= row < table.count and self._has_machine(sprites, row):
                raised = cython.cast(cython.pointer(uint64_t), value_at(triggers, row))[0]
                way = self._winner(table, sprites, row, tracks[index], raised, True)
                if way >= 0:
                    found[0, index], found[1, index] = self.ways[way, 2], self.ways[way, 3] >= 0
                    table.put(triggers, row, cython.address(none))
        return result[0], result[1] > 0

    @cython.cfunc
    @cython.inline
    @cython.exceptval(check=False)
    def _has_machine(self, sprites: ColumnMemory, row: cython.Py_ssize_t) -> cython.bint:
        sprite = cython.cast(cython.pointer(int32_t), value_at(sprites, row))[0]
        return 0 <= sprite < self.firsts.shape[0] - 1 and self.firsts[sprite] < self.firsts[sprite + 1]

    @cython.cfunc
    @cython.exceptval(check=False)
    def _winner(
        self,
        table: TableMemory,
        sprites: ColumnMemory,
        row: cython.Py_ssize_t,
        track: int32_t,
        raised: uint64_t,
        at_end: cython.bint,
    ) -> cython.Py_ssize_t:
        """The first way that matches, or -1 if none does or it changes nothing."""
        sprite = cython.cast(cython.pointer(int32_t), value_at(sprites, row))[0]
        for way in range(self.firsts[sprite], self.firsts[sprite + 1] if track > 0 else 0):
            trigger, waits, from_any = self.ways[way, 3], self.ways[way, 4] == END, self.ways[way, 5]
            matches: cython.bint = from_any
            for source in range(self.ways[way, 0], self.ways[way + 1, 0]):
                matches |= self.sources[source] == track
            if not matches or (at_end and not waits) or (trigger >= 0 and not (raised >> trigger) & 1):
                continue
            for condition in range(self.ways[way, 1], self.ways[way + 1, 1]):
                place = cython.cast(cython.Py_ssize_t, self.conditions[condition, 0])
                column = column_at(table, cython.cast(FieldLayout, self.parameters[place]))
                number, value = self.conditions[condition, 2], self.conditions[condition, 3]
                if column != cython.NULL:
                    own = cython.cast(cython.p_double, value_at(cython.cast(ColumnMemory, column), row))[0]
                    value = value if isnan(own) else own
                outcome: cython.int = 1 if value < number else 2 if value == number else 4
                matches &= cython.cast(cython.int, self.conditions[condition, 1]) & outcome != 0
            if matches:
                # Only a trigger restarts the current action; a condition that holds keeps it playing.
                return -1 if trigger < 0 and (from_any or not waits) and track == self.ways[way, 2] else way
        return -1
