"""One reader for each art format, and the choice among them. Each yields a `SpriteDef`.

Those that a plain picture does not need are imported when they are first used, for a quicker start.
"""

import io
import os
import re
from pathlib import Path

from PIL import Image

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.decoding import decoding, looks_like_image
from ecs_sprites.assets.files import decode_text, in_file, parse_json, parse_xml, read_bytes, warn
from ecs_sprites.assets.foreign import naming_foreign
from ecs_sprites.assets.formats.animated import read_picture
from ecs_sprites.assets.images import ASEPRITE_MAGIC, ASEPRITE_SUFFIXES, IMAGE_SUFFIXES, pixels_of
from ecs_sprites.assets.paths import Location, find
from ecs_sprites.assets.picking import LayerChoice
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError

_SUPPORTED = (
    "use PNG, GIF, WebP, BMP, TGA, JPEG, .aseprite, Aseprite or TexturePacker JSON, Starling XML, "
    ".atlas or .sprite"
)


def read_art(file: Location, layers: LayerChoice) -> SpriteDef:
    """Read one art file, telling its format by its content."""
    data = read_bytes(file)
    with in_file(file), naming_foreign(data, file):
        if not data:
            raise FileError("is empty")
        is_markup = re.match(rb'(\xef\xbb\xbf)?\s*(\{\s*"|<\?xml|<TextureAtlas)', data)
        suffix = "" if is_markup else file.suffix
        if looks_like_image(data) or (suffix in IMAGE_SUFFIXES and data[4:6] != ASEPRITE_MAGIC):
            return read_picture(data, file)
        if data[4:6] == ASEPRITE_MAGIC or suffix in ASEPRITE_SUFFIXES:
            from ecs_sprites.assets.formats import aseprite

            return aseprite.read(data, file, layers)
        return _read_text(data, file)


def read_pillow(image: Image.Image) -> SpriteDef:
    """A Pillow image. An animation is read whole, unless it has been moved on to a later frame."""
    path = os.fsdecode(getattr(image, "filename", None) or "")
    name = Path(path).stem
    with decoding():
        animated = getattr(image, "is_animated", False) and image.tell() == 0
    if animated:
        if path and (file := find(".", path)):
            return read_art(file, LayerChoice())
        if isinstance(stream := getattr(image, "fp", None), io.BytesIO) and not stream.closed:
            return read_picture(stream.getvalue(), Location(Path("image")))
        warn(name or "image", "only the first frame of this Pillow animation is read; give its file instead")
    return SpriteDef((whole_frame(name or "0", pixels_of(image)),), name=name)


def _read_text(data: bytes, file: Location) -> SpriteDef:
    from ecs_sprites.assets.formats import aseprite_json, libgdx, sprite_text, starling, texturepacker
    from ecs_sprites.assets.formats.sheets import JsonObject

    try:
        text = decode_text(data)
    except FileError as error:
        raise FileError(f"is not art of a supported format, and {error.message}; {_SUPPORTED}") from None
    start = text.lstrip()[:1]
    has_actions = re.search(r"(?m)^[ \t]*+\[[ \t]*+(//.*)?$", text)
    if file.suffix == ".sprite" and (has_actions or start not in "{<"):
        return sprite_text.read(text, file)
    commented = start == "/" and re.search(r"(?m)(^|\*/)[ \t]*+\{", text)
    if start == "{" or commented or (file.suffix == ".json" and start != "<"):
        document = parse_json(text, file, JsonObject)
        reader = aseprite_json if aseprite_json.recognises(document) else texturepacker
        return reader.read(document, file)
    if start == "<" or file.suffix == ".xml":
        return starling.read(parse_xml(data, file), file)
    if file.suffix == ".atlas" or re.search(r"(?m)^[ \t]*+(xy|bounds)[ \t]*+:", text):
        return libgdx.read(text, file)
    if has_actions:
        return sprite_text.read(text, file)
    raise FileError(f"is not art of a supported format; {_SUPPORTED}")
