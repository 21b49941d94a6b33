"""Gradual changes of a field's value."""

from typing import Any

from ecs_sprites.ecs import Builder, EntityRules, Entry, EventKind, Phase, Plugin, Section, events_section
from ecs_sprites.errors import under_key
from ecs_sprites.plugins.tweens.commands import TWEENS, Tweens, stop_tweens, tween, tweening
from ecs_sprites.plugins.tweens.reading import Tween, read_tweens
from ecs_sprites.plugins.tweens.settings import ResourceTweens, tweens_of
from ecs_sprites.plugins.tweens.system import RunningTweens, TweenReportSystem, TweenSystem
from ecs_sprites.plugins.tweens.targets import find_target
from ecs_sprites.spec import Keys
from ecs_sprites.stage.camera import Camera


def _load_camera(build: Builder, entry: Entry) -> None:
    with build.mistakes.noting(entry):
        for index, keys in enumerate(entry.values.get("tweens", ())):
            with under_key("tweens", index):
                tweens_of(build.store, Camera(build.store)).tween(keys["property"], keys)


class _TweenRules(EntityRules):
    needs = (("sprite", Tweens), ("lifetime", Tweens))

    def for_trial(self, values: dict[str, Any]) -> dict[str, Any]:
        return {"lifetime": 1, **values}  # which a tween with no duration goes by


_EVENTS = {"tweened": EventKind("An event when a tween has had its full time.", optional=True)}
PLUGIN = Plugin(
    "tweens",
    components=(Tweens,),
    resources=(RunningTweens, ResourceTweens),
    systems={Phase.TWEENS: [TweenSystem, ResourceTweens], Phase.TIMERS: [TweenReportSystem]},
    rules=_TweenRules,
    events=_EVENTS,
    sections=(
        events_section(_EVENTS),
        Section("camera", Keys({"tweens": TWEENS.spec}), _load_camera, after_entities=True),
    ),
)
