"""One reader for each art format, and the choice among them. Each yields a `SpriteDef`."""

from __future__ import annotations

from dataclasses import dataclass

from PIL import Image

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.files import read_bytes
from ecs_sprites.assets.images import IMAGE_SUFFIXES, decode_image, pixels_of
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef

ASEPRITE_SUFFIXES = frozenset((".aseprite", ".ase"))
ART_SUFFIXES = IMAGE_SUFFIXES | ASEPRITE_SUFFIXES | {".sprite", ".atlas", ".json", ".xml"}


@dataclass
class Request:
    """The options that must be known while a file is read."""

    layers: tuple[str, ...] | None = None
    layers_used: bool = False


def read_art(file: Location, request: Request) -> SpriteDef:
    """Read one art file."""
    return SpriteDef((whole_frame(file.stem, decode_image(read_bytes(file), file)),), name=file.stem)


def read_pillow(image: Image.Image) -> SpriteDef:
    """Read a Pillow image."""
    return SpriteDef((whole_frame("0", pixels_of(image)),))
