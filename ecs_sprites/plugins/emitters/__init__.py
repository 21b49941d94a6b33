"""Entities that make particles."""

from typing import Any

from ecs_sprites.ecs import REMOVING, RESTORED, STEPPING, EntityRules, Entry, Phase, Plugin, Store, Table
from ecs_sprites.errors import UsageError
from ecs_sprites.plugins.emitters.component import BEGAN, EMITTERS_ADDED, NEXT, PARTICLES, Emitter
from ecs_sprites.plugins.emitters.settings import NOT_FOR_PARTICLES
from ecs_sprites.plugins.emitters.system import EmitterSystem, Plans, emit
from ecs_sprites.plugins.hierarchy import ATTACHING
from ecs_sprites.plugins.lifetime import Lifetime
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform


def _refuse_particles(store: Store, table: Table) -> None:
    if table.uid in store.resource(Plans).by_group:
        raise UsageError("particles cannot have a parent; attach their emitter", key=("child",))


def _refuse_removal(store: Store, table: Table, component: type) -> None:
    options = {**table.template.get("es:Animator", {}), **table.template.get("es:Tweens", {})}
    looks = [SpriteRef] if options.get("action") is not None or options.get("tweens") else []
    if component in (Transform, Motion, Lifetime, *looks) and table.uid in store.resource(Plans).by_group:
        name = component.__name__
        raise UsageError(f"{store.handle(table.uid or 0)!r} holds particles, which need {name}")


def _wake(store: Store) -> None:
    if store.resource(Plans).by_group:  # particles may have outlived all emitters
        store.wake(EmitterSystem)


def _begin_step(store: Store, dt: float | None, ticks: int) -> None:
    if EmitterSystem in store.resources:
        store.resource(EmitterSystem).begin_step()


class _EmitterRules(EntityRules):
    nested = (("emitter", NOT_FOR_PARTICLES),)

    def adjust(self, entry: Entry) -> None:
        if "parent" in entry.later:  # only once it is placed is it known where prewarmed particles start
            entry.put_off("emitter")

    def finish(self, waiting: list[tuple[Entry, Any]]) -> None:
        for entry, child in waiting:
            if "emitter" in entry.later:
                with self.spawner.mistakes.noting(entry):
                    child.add(Emitter, settings=entry.later["emitter"])

    def for_trial(self, values: dict[str, Any]) -> dict[str, Any]:
        if "emitter" not in values:
            return values
        kept = {key: each for key, each in values["emitter"].items() if key not in ("name", "prewarm")}
        return {**values, "emitter": kept}


PLUGIN = Plugin(
    "emitters",
    components=(Emitter,),
    resources=(Plans,),
    systems={Phase.EMISSION: [EmitterSystem]},
    hooks={
        EMITTERS_ADDED: lambda store, *added: store.resource(EmitterSystem).start(*added),
        STEPPING: _begin_step,
        RESTORED: _wake,
        ATTACHING: _refuse_particles,
        REMOVING: _refuse_removal,
    },
    rules=_EmitterRules,
)
