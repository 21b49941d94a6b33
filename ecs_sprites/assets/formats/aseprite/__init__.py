"""Aseprite's own files, ``.aseprite`` and ``.ase``."""

from ecs_sprites.assets.files import warn
from ecs_sprites.assets.formats.aseprite.composite import Compositor
from ecs_sprites.assets.formats.aseprite.parse import parse
from ecs_sprites.assets.formats.tags import tagged_actions, with_slices
from ecs_sprites.assets.layer_choice import LayerChoice
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import Frame, SpriteDef


def read(data: bytes, file: Location, layers: LayerChoice) -> SpriteDef:
    """Flatten each frame's layers, and read the tags and slices."""
    document = parse(data)
    across, down = document.pixel_ratio
    if across and down and across != down:
        warn(file, f"its pixel ratio of {across}:{down} is not applied; give entities that scale")
    compositor = Compositor(document, layers.shown(document.layers))
    frames = []
    for number, stored in enumerate(document.frames):
        pixels, offset = compositor.flatten(stored)
        name = f"{file.stem}_{number}" if len(document.frames) > 1 else file.stem
        frames.append(Frame(name, pixels, document.size, offset, duration=stored.milliseconds / 1000))
    span = range(len(frames))
    actions = tagged_actions(frames, ((tag, span) for tag in document.tags))
    return with_slices(SpriteDef(tuple(frames), actions, name=file.stem), document.slices, [span])
