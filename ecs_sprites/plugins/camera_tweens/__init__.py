"""Tweens of the camera and of further views."""

from __future__ import annotations

from ecs_sprites.ecs import Builder, Entry, Phase, Plugin, Section
from ecs_sprites.plugins.camera_tweens.tweening import CameraTweens, CameraTweenSystem, ViewTweens, tweens_of
from ecs_sprites.plugins.tweens import TWEENS
from ecs_sprites.spec import Keys


def _load(build: Builder, entry: Entry) -> None:
    with build.mistakes.noting(entry):
        build.store.resource(CameraTweens).tween_all(entry.values.get("tweens", []))


PLUGIN = Plugin(
    "camera_tweens",
    resources=(CameraTweens, ViewTweens),
    systems={Phase.CAMERA + 0.5: [CameraTweenSystem]},
    sections=(Section("camera", Keys({"tweens": TWEENS.spec}), _load, after_entities=True),),
)
