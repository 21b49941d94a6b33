"""Sprites whose pixels can be painted on while the world runs."""

from ecs_sprites.ecs import MATCHING, Plugin, Store
from ecs_sprites.plugins.canvas.canvas import CANVAS, Canvas, Canvases, Surface, match_canvases
from ecs_sprites.stage.sprite import PAINTED


def _surface_of(store: Store, number: int) -> Surface | None:
    canvases = store.resource(Canvases)
    is_canvas = canvases.library.sprites[number].name == CANVAS
    return canvases.surface(canvases.library.names[number]) if is_canvas else None


PLUGIN = Plugin("canvas", resources=(Canvases,), hooks={MATCHING: match_canvases, PAINTED: _surface_of})
