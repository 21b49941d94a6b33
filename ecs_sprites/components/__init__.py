"""The built-in components. They are imported in the order in which their starting values are worked out."""

# isort: off
from ecs_sprites.components.transform import Transform
from ecs_sprites.components.sprite_ref import SpriteRef
from ecs_sprites.components.animator import Animator
from ecs_sprites.components.motion import Motion

__all__ = ["Animator", "Motion", "SpriteRef", "Transform"]
