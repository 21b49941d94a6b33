"""An entity that makes particles."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs import (
    Component,
    Field,
    Option,
    PendingSpawn,
    place_of,
    qualified_name,
    store_of,
    stored,
    uid_of,
)
from ecs_sprites.errors import UsageError, under_key
from ecs_sprites.plugins.emitters.settings import EMITTER_SPEC, particle_parts, plan_of
from ecs_sprites.timebase import NEVER

if TYPE_CHECKING:
    from ecs_sprites.entities import Group

PARTICLES = Field(np.int64, default=-1)
"""The uid of the group that its particles go to, by which its plan is kept."""
BEGAN = Field(np.int64)
"""The world tick that its times count from."""
NEXT = Field(np.int64, default=NEVER)
"""The world tick before which it has nothing left to emit."""
PREVIOUS = Field(np.float32, 2, default=np.nan)
"""Where it was at the last step's emission; NaN if it was not emitting."""
EMITTERS_ADDED = "emitters added"
"""A signal, with a table, its new emitters' rows, their particles' uid, and the plan if that is new."""
_SHARED = "_particles"
"""The one key of the settings that a group's later members inherit, so that they join its particles."""


class Emitter(Component):
    """Makes particles at the entity's position. The members of a group share one group of particles."""

    _particles, _began, _next, _previous = PARTICLES, BEGAN, NEXT, PREVIOUS

    emitting = Field(np.bool_, default=True)
    """While it is false, the rate and the bursts make nothing. Their time still passes."""
    _takes = (Option("emitter", EMITTER_SPEC, "settings"), emitting)

    @property
    def particles(self) -> Group:
        """The `Group` of its particles."""
        target = self._attached()
        uids = np.ravel(stored(target, PARTICLES))
        if not len(uids):
            settings = place_of(target)[0].template.get(qualified_name(Emitter), {}).get("settings") or {}
            uids = np.ravel(settings.get(_SHARED, -1))
        if (uids != uids[0]).any() or int(uids[0]) not in store_of(target).groups:
            raise UsageError(f"{target!r} does not have exactly one group of particles")
        return store_of(target).handle(int(uids[0]))

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        store, settings = pending.store, values.get("settings")
        if "emitting" in values:
            pending.put(cls.emitting, values["emitting"])
        if settings is None:
            return
        if isinstance(settings, Mapping) and type(uid := settings.get(_SHARED)) is int:
            pending.after.append(lambda table, rows: store.send(EMITTERS_ADDED, table, rows, uid))
            return
        with under_key("emitter"):
            EMITTER_SPEC.check(settings)
            name = settings.get("name")
            if name is not None and (name in store.uid_named or name == pending.name):
                raise UsageError(f"there is already an entity called {name!r}", key=("name",))
            parts = particle_parts(store, settings)
            plan = plan_of(store, settings, parts, pending.count or 1)
        whole_group = pending.onto is not None and pending.onto[1] is None

        def start(table: Any, rows: np.ndarray) -> None:
            shared = table.uid is not None and (whole_group or table.uid not in store.groups)
            group = store.create_group(parts, 0, name)
            store.link.register(group)
            if shared:
                table.template[qualified_name(Emitter)]["settings"] = {_SHARED: uid_of(group)}
            owner = table.uid if shared else None
            store.send(EMITTERS_ADDED, table, rows, uid_of(group), {**plan, "owner": owner})

        pending.after.append(start)
