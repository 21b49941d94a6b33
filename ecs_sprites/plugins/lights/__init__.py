"""An ambient colour, and entities that give light."""

from ecs_sprites.ecs import Builder, Entry, Plugin, Section
from ecs_sprites.plugins.lights.lighting import LIGHTING_SPEC, Light, Lighting, LightingState
from ecs_sprites.stage.sprite import DRAWING, extension


def _load(build: Builder, entry: Entry) -> None:
    if entry.values:
        with build.mistakes.noting(entry):
            Lighting(build.store).set(**entry.values)


PLUGIN = Plugin(
    "lights",
    components=(Light,),
    resources=(LightingState,),
    hooks={DRAWING: extension(f"{__name__}.extracting.LightsExtension")},
    sections=(Section("lighting", LIGHTING_SPEC, _load, after_entities=True),),
)
