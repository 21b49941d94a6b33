"""Sprites whose pixels can be painted on while the world runs."""

from __future__ import annotations

from ecs_sprites.ecs.plugin import MATCHING, Plugin
from ecs_sprites.ecs.store import Store
from ecs_sprites.plugins.canvas.canvas import CANVAS, Canvases, Surface, match_canvases
from ecs_sprites.plugins.sprite.drawing import PAINTED


def _surface_of(store: Store, number: int) -> Surface | None:
    canvases = store.resource(Canvases)
    is_canvas = canvases.library.sprites[number].name == CANVAS
    return canvases.surface(canvases.library.names[number]) if is_canvas else None


PLUGIN = Plugin("canvas", resources=(Canvases,), hooks={MATCHING: match_canvases, PAINTED: _surface_of})
