"""One reader for each art format, and the choice among them. Each yields a `SpriteDef`."""

from __future__ import annotations

import re
from pathlib import Path

from PIL import Image

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.files import decode_text, in_file, parse_json, parse_xml, read_bytes
from ecs_sprites.assets.formats import (
    apng,
    aseprite,
    aseprite_json,
    gif,
    libgdx,
    sprite_text,
    starling,
    texturepacker,
    webp,
)
from ecs_sprites.assets.formats.aseprite import LayerChoice
from ecs_sprites.assets.formats.fields import json_object
from ecs_sprites.assets.images import IMAGE_SUFFIXES, decode_image, looks_like_image, pixels_of
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError

ASEPRITE_SUFFIXES = frozenset((".aseprite", ".ase"))
ART_SUFFIXES = IMAGE_SUFFIXES | ASEPRITE_SUFFIXES | {".sprite", ".atlas", ".json", ".xml"}
_SUPPORTED = (
    "use PNG, GIF, WebP, BMP, TGA, JPEG, .aseprite, Aseprite or TexturePacker JSON, Starling XML, "
    ".atlas or .sprite"
)


def read_art(file: Location, layers: LayerChoice) -> SpriteDef:
    """Read one art file, telling its format by its content."""
    data = read_bytes(file)
    with in_file(file):
        if not data:
            raise FileError("is empty")
        if looks_like_image(data):
            return _read_picture(data, file)
        if aseprite.recognises(data) or file.suffix in ASEPRITE_SUFFIXES:
            return aseprite.read(data, file, layers)
        if file.suffix in IMAGE_SUFFIXES:
            return _read_picture(data, file)
        return _read_text(decode_text(data), file)


def read_pillow(image: Image.Image) -> SpriteDef:
    """A Pillow image as it now is: of an animation, the frame that it is on."""
    name = Path(str(getattr(image, "filename", ""))).stem
    return SpriteDef((whole_frame(name or "0", pixels_of(image)),), name=name)


def _read_picture(data: bytes, file: Location) -> SpriteDef:
    for reader in (gif, apng, webp):
        if reader.recognises(data):
            return reader.read(data, file)
    return SpriteDef((whole_frame(file.stem, decode_image(data, file)),), name=file.stem)


def _read_text(text: str, file: Location) -> SpriteDef:
    start = text.lstrip()[:1]
    if file.suffix == ".sprite":
        return sprite_text.read(text, file)
    if start == "{" or file.suffix == ".json":
        document = parse_json(text, file, json_object)
        reader = aseprite_json if aseprite_json.recognises(document) else texturepacker
        return reader.read(document, file)
    if start == "<" or file.suffix == ".xml":
        return starling.read(parse_xml(text, file), file)
    if file.suffix == ".atlas" or re.search(r"(?m)^[ \t]*+(xy|bounds)[ \t]*+:", text):
        return libgdx.read(text, file)
    if re.search(r"(?m)^[ \t]*+\[[ \t]*+(//.*)?$", text):
        return sprite_text.read(text, file)
    raise FileError(f"is not art of a supported format; {_SUPPORTED}")
