"""Formats that are not read: what each is called, and what to do with it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from ecs_sprites.assets.paths import Place
from ecs_sprites.errors import FileError

_SHEET = "export a PNG sprite sheet, or one PNG for each frame"
_ATLAS = "export the atlas as TexturePacker JSON or Starling XML, or cut its image with grid or rects"
_BAKE = "skeletal animation cannot be played, so export each animation as a sequence of PNG images"
_IMAGE = "export it as PNG"
_ZIP = "unpack it, or make a zip archive"
_FORMATS = (
    (rb'"(app": *"LDtk|defaultGridSize"|layerInstances")', "an LDtk file", "have LDtk export Tiled maps"),
    (rb'"ogmoVersion"', "an Ogmo Editor file", "only Tiled maps can be read"),
    (rb"\A\s*return\s*\{[^{]*tiledversion", "a Tiled export in Lua", "use the .tmx or .tmj file"),
    (rb'"type":\s*"world"\s*\}\s*\Z', "a Tiled world", "add each of its maps by itself, with its position"),
    (
        rb"\A\s*\[gd_(resource|scene)\b",
        "a Godot resource",
        "load the images that it names, with grid or rects",
    ),
    (rb"\A(GDPC|UnityFS\0)", "a game engine's package", "use the images that it was made from"),
    (rb"\A%YAML[^!]*!u!|\AfileFormatVersion:", "a Unity asset", "load its image, with grid or rects"),
    (rb'"(resourceType":\s*"GM|\$GM\w+")', "a GameMaker resource", "load the PNG images beside it"),
    (rb"\Abplist0|<plist\b", "a property list (plist)", _ATLAS),
    (rb'"SubTexture"\s*:\s*\[', "a DragonBones atlas", f"{_BAKE}, or cut its image with rects"),
    (rb'"armature"\s*:\s*\[|\ADBDT', "a DragonBones skeleton", _BAKE),
    (rb'"spine"\s*:\s*"\d|"bones"\s*:\s*\[\s*[{\]]', "a Spine skeleton", _BAKE),
    (rb"(?s)\A(.{8}|\x1c.{27})[\x04-\x10][2-4]\.\d\.\d", "a binary Spine skeleton", _BAKE),
    (rb'<spriter_data\b|"scon_version"', "a Spriter skeleton", _BAKE),
    (rb'"ATLAS"\s*:\s*\{\s*"SPRITES"', "an Adobe Animate texture atlas", "export a Starling sprite sheet"),
    (rb'"piskel"\s*:\s*\{', "a Piskel document", _SHEET),
    (rb"\A8BPS", "a Photoshop document", _SHEET),
    (rb"\Agimp xcf", "a GIMP document", _SHEET),
    (rb"<svg\b", "an SVG drawing", _IMAGE),
    (rb"\A(\xabKTX|PVR\x03|CCZ!|\x13\xab\xa1\x5c)", "a KTX, PVR or ASTC texture", _IMAGE),
    (rb"(?s)\A.{4}ftyp", "an AVIF or HEIC image, or a video", _IMAGE),
    (rb"\A(7z\xbc\xaf|Rar!|\x1f\x8b)", "a 7z, RAR or gzip archive", _ZIP),
)


@contextmanager
def naming_foreign(data: bytes, file: Place) -> Iterator[None]:
    """If the block cannot read `file`, and its `data` is of a well-known other format, say that instead."""
    try:
        yield
    except FileError as error:
        if error.file in (None, str(file)):
            start = data[:65536].removeprefix(b"\xef\xbb\xbf")
            for mark, name, advice in _FORMATS:
                if re.search(mark, start):
                    raise FileError(f"is {name}, which is not supported; {advice}", file=str(file)) from None
        raise
