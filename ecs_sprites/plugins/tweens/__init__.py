"""Gradual changes of a field's value."""

from __future__ import annotations

from typing import Any

from ecs_sprites.ecs import EntityRules, EventKind, Phase, Plugin, events_section
from ecs_sprites.plugins.tweens.commands import stop_tweens, tween, tweening
from ecs_sprites.plugins.tweens.component import TWEENS, Tweens
from ecs_sprites.plugins.tweens.reading import Tween, read_tweens
from ecs_sprites.plugins.tweens.settings import ResourceTweens, SettingsTweens, tweens_of
from ecs_sprites.plugins.tweens.system import RunningTweens, TweenReportSystem, TweenSystem
from ecs_sprites.plugins.tweens.targets import Target, find_target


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
    sections=(events_section(_EVENTS),),
)
