"""`World`, the front door. Each of its parts is a thin layer over the systems."""

from ecs_sprites.world.behaviour import BehaviourPart
from ecs_sprites.world.controls import ControlsPart
from ecs_sprites.world.drawing import DrawingPart
from ecs_sprites.world.events import EventsPart
from ecs_sprites.world.maps import MapsPart
from ecs_sprites.world.spatial import SpatialPart
from ecs_sprites.world.state import StatePart
from ecs_sprites.world.templates import TemplatesPart


class World(
    EventsPart, StatePart, DrawingPart, SpatialPart, BehaviourPart, MapsPart, ControlsPart, TemplatesPart
):
    """Sprites, entities and systems, with an esper context of their own. It needs no window and no GL."""
