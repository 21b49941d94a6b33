"""The one list of features. A new one goes at the end, since the order is that of seeded random draws."""

from __future__ import annotations

from ecs_sprites.core.feature import DEFINING, MATCHING, RESUMING, Feature, Features
from ecs_sprites.core.resource import Clock, Random
from ecs_sprites.core.schedule import TimeCheck
from ecs_sprites.core.templates import Templates, define_templates, match_templates
from ecs_sprites.features import (
    animation,
    audio,
    camera,
    canvas,
    crowds,
    display,
    emitters,
    facing,
    hierarchy,
    input,
    lifetime,
    lights,
    menus,
    motion,
    one_offs,
    patches,
    shaders,
    shapes,
    solids,
    spatial,
    sprite,
    text,
    tilemap,
    timers,
    transform,
    tweens,
)
from ecs_sprites.state.invariants import vouch_for

FEATURES = Features(
    Feature(
        resources=(Clock, Random, Templates),
        systems=(TimeCheck,),
        hooks={DEFINING: define_templates, MATCHING: match_templates, RESUMING: vouch_for},
    ),
    patches.FIRST,
    transform.FEATURE,
    shaders.FEATURE,
    sprite.FEATURE,
    animation.FEATURE,
    motion.FEATURE,
    lifetime.FEATURE,
    hierarchy.FEATURE,
    tweens.FEATURE,
    text.FEATURE,
    emitters.FEATURE,
    canvas.FEATURE,
    camera.FEATURE,
    display.FEATURE,
    one_offs.FEATURE,
    input.FEATURE,
    spatial.FEATURE,
    solids.FEATURE,
    tilemap.FEATURE,
    audio.FEATURE,
    shapes.FEATURE,
    timers.FEATURE,
    crowds.FEATURE,
    facing.FEATURE,
    lights.FEATURE,
    menus.FEATURE,
    patches.FEATURE,
)
