"""Crowds that find their way round solids and keep apart."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    DEFINING,
    FAULTS,
    MATCHING,
    EntityRules,
    Match,
    Phase,
    Plugin,
    Store,
    all_below,
)
from ecs_sprites.plugins.crowds.component import FLOW, Crowd
from ecs_sprites.plugins.crowds.fields import FOLLOWERS, SECTION, FlowField, FlowFields, flow_field
from ecs_sprites.plugins.crowds.system import FlowSystem, SeparationSystem
from ecs_sprites.plugins.solids import SolidBox


def _faults(store: Store) -> Iterator[str]:
    for table in store.tables_with(Crowd):
        if not all_below(table.read(FLOW), len(store.resource(FlowFields).named) + 1):
            yield "an entity follows an unknown flow field"


def _followers(store: Store) -> list[np.ndarray]:
    tables = store.tables_with(Crowd, SolidBox)
    return [table.uids[: table.count][table.read(FLOW) != 0] for table in tables]


def _define(store: Store, defined: dict[str, Any]) -> None:
    defined[FlowFields.state_key] = store.resource(FlowFields).get_state() or []


def _match(store: Store, match: Match) -> None:
    """The game gains the fields of its setup that the save lacks. They go last, so columns stay right."""
    saved = match.states.get(FlowFields.state_key) or []
    names = {each["name"] for each in saved}
    added = [each for each in match.defined.get(FlowFields.state_key, ()) if each["name"] not in names]
    match.states[FlowFields.state_key] = [*saved, *added] or None


class _CrowdRules(EntityRules):
    def begin(self, entries: list[Any]) -> None:
        for entry in self.spawner.declared["flow"].values():
            goal = entry.values.get("goal", [])
            for name in [goal] if isinstance(goal, str) else goal:
                if isinstance(name, str):
                    self.spawner.knows(entry, "goal", name)


PLUGIN = Plugin(
    "crowds",
    components=(Crowd,),
    resources=(FlowFields,),
    systems={Phase.STEERING: [FlowSystem], Phase.STEERED: [SeparationSystem]},
    hooks={FAULTS: _faults, DEFINING: _define, MATCHING: _match, FOLLOWERS: _followers},
    sections=(SECTION,),
    rules=_CrowdRules,
)
