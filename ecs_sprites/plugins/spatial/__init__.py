"""Finding entities by place: overlaps, neighbours and picking. It keeps no state."""

from ecs_sprites.ecs import Plugin
from ecs_sprites.plugins.spatial.queries import Pairs, nearest, overlaps, pick, within
from ecs_sprites.plugins.spatial.sides import Side, points_of

PLUGIN = Plugin("spatial")
