"""Sprites, shapes and texts that are drawn for one frame, with no entity."""

from ecs_sprites.ecs import RESTORED, Phase, Plugin
from ecs_sprites.plugins.one_offs.polylines import draw_polyline
from ecs_sprites.plugins.one_offs.queue import OneOffs
from ecs_sprites.plugins.one_offs.saving import queue_again, queued_draws
from ecs_sprites.plugins.one_offs.shapes import draw_circle, draw_line, draw_rect
from ecs_sprites.stage.sprite import DRAWING, extension

# After a restore, what is queued was for a frame of another history.
PLUGIN = Plugin(
    "one_offs",
    systems={Phase.BEGIN: [OneOffs]},
    hooks={
        RESTORED: lambda store: store.resource(OneOffs).close(),
        DRAWING: extension(f"{__name__}.extracting.OneOffsExtension"),
    },
)
