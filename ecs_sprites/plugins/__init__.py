"""The one list of plugins. A new one goes at the end, since the order is that of seeded random draws."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import DEFINING, MATCHING, RESUMING, Plugin, Plugins
from ecs_sprites.ecs.resource import Clock, Random
from ecs_sprites.ecs.schedule import TimeCheck
from ecs_sprites.ecs.templates import Templates, define_templates, match_templates
from ecs_sprites.plugins import (
    animation,
    audio,
    camera,
    camera_tweens,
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

PLUGINS = Plugins(
    Plugin(
        resources=(Clock, Random, Templates),
        systems=(TimeCheck,),
        hooks={DEFINING: define_templates, MATCHING: match_templates, RESUMING: vouch_for},
    ),
    patches.FIRST,
    transform.PLUGIN,
    sprite.PLUGIN,
    shaders.PLUGIN,
    animation.PLUGIN,
    motion.PLUGIN,
    lifetime.PLUGIN,
    hierarchy.PLUGIN,
    tweens.PLUGIN,
    text.PLUGIN,
    emitters.PLUGIN,
    canvas.PLUGIN,
    camera.PLUGIN,
    camera_tweens.PLUGIN,
    display.PLUGIN,
    one_offs.PLUGIN,
    input.PLUGIN,
    spatial.PLUGIN,
    solids.PLUGIN,
    tilemap.PLUGIN,
    audio.PLUGIN,
    shapes.PLUGIN,
    timers.PLUGIN,
    crowds.PLUGIN,
    facing.PLUGIN,
    lights.PLUGIN,
    menus.PLUGIN,
    patches.PLUGIN,
)
