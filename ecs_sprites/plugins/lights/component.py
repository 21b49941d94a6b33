"""What makes an entity a light."""

from ecs_sprites.ecs import ColorField, Component, Declared
from ecs_sprites.spec import Number

FURTHEST, BRIGHTEST = 10**6, 100


class Light(Component):
    """Lights the sprites round an entity's position, fading smoothly to nothing at `radius`."""

    _idle = {"radius": 0}  # noqa: RUF012
    radius = Declared(
        default=64,
        keyword="light_radius",
        doc="World pixels that its light reaches; 64 by default.",
        within=Number(0, FURTHEST),
        tween=True,
    )
    color = ColorField(
        default=255, keyword="light_color", doc="The colour of its light; white by default.", tween=True
    )
    intensity = Declared(
        default=1,
        keyword="light_intensity",
        doc="Multiplies the colour of its light; 1 by default.",
        within=Number(0, BRIGHTEST),
        tween=True,
    )
