"""Crowds that find their way round solid cells and keep apart."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ecs_sprites.core.feature import FAULTS, EntityRules, Feature, Section
from ecs_sprites.core.lookup import all_below
from ecs_sprites.core.store import Store
from ecs_sprites.features.crowds.component import FLOW, Crowd
from ecs_sprites.features.crowds.fields import FIELD_SPEC, FlowFields, load_fields
from ecs_sprites.features.crowds.system import FlowSystem, SeparationSystem
from ecs_sprites.spec import Keys


def _faults(store: Store) -> Iterator[str]:
    for table in store.tables_with(Crowd):
        if not all_below(table.read(FLOW), len(store.resource(FlowFields).named) + 1):
            yield "an entity follows an unknown flow field"


class _CrowdRules(EntityRules):
    def begin(self, entries: list[Any]) -> None:
        for entry in self.spawner.declared["flow"].values():
            goal = entry.values.get("goal", [])
            for name in [goal] if isinstance(goal, str) else goal:
                if isinstance(name, str):
                    self.spawner.knows(entry, "goal", name)


FEATURE = Feature(
    components=(Crowd,),
    resources=(FlowFields,),
    systems=(FlowSystem, SeparationSystem),
    hooks={FAULTS: _faults},
    sections=(
        Section(
            "flow_fields",
            Keys(others=FIELD_SPEC, doc="Flow fields by name, for entities to follow."),
            load_fields,
            keyword="flow",
            resource=FlowFields,
        ),
    ),
    rules=_CrowdRules,
)
