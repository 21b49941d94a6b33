"""What makes an entity a light; the ambient colour; and the layers that light falls on."""

from typing import Any, ClassVar

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import ColorField, Component, Declared, Field, Settings, Store, Tweenable, setting
from ecs_sprites.spec import RGBA, Color, Keys, ListOf, Number
from ecs_sprites.stage.sprite import ANY_LAYER, Layers

FURTHEST, BRIGHTEST = 10**6, 100
DAYLIGHT = (255, 255, 255, 255)
LIGHTING_SPEC = Keys(
    {
        "ambient": Color(doc="The light that is everywhere; white by default."),
        "layers": ListOf(
            ANY_LAYER, doc="The layers that are lit; by default, the background and all but screen layers."
        ),
    },
    doc="The light that falls on sprites, besides that of entities.",
)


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


class LightingState(Settings):
    """The lighting's settings."""

    state_key = "lighting"

    DEFAULTS: ClassVar[dict[str, Any]] = {"ambient": DAYLIGHT, "layers": None}
    STATE_SPEC = Keys({"ambient": RGBA, "layers": ListOf(ANY_LAYER)})
    TWEENED: ClassVar[dict[str, Field]] = {"ambient": ColorField(default=255, tween=True)}


class Lighting(Tweenable):
    """A world's lighting. Each attribute may be assigned, or both at once with `set`."""

    __slots__ = ("_settings",)

    def __init__(self, store: Store) -> None:
        self._settings = store.resource(LightingState)

    ambient = setting("ambient", "The colour of the light that is everywhere.")
    layers = setting(
        "layers", "The lit layers' names or numbers; None for all but the screen's.", is_pair=False
    )

    def set(self, **keys: Any) -> None:
        """Change any of the attributes. If one is wrong, none changes."""
        LIGHTING_SPEC.check({k: v for k, v in keys.items() if v is not None or k != "layers"})
        if "ambient" in keys:
            keys["ambient"] = parse_color(keys["ambient"])
        if keys.get("layers") is not None:
            keys["layers"] = self._settings.store.resource(Layers).checked(keys["layers"])
        self._settings.values = {**self._settings.values, **keys}

    def __repr__(self) -> str:
        return f"<Lighting {self._settings.values}>"
