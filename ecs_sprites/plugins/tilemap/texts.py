"""What to spawn for a map's text objects."""

import io
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import ImageFont

from ecs_sprites.assets.fonts import Font
from ecs_sprites.assets.fonts.font import font_state
from ecs_sprites.assets.sprite import ANCHORS
from ecs_sprites.assets.tiled.model import Object
from ecs_sprites.plugins.text import DEFAULT_FONT, Fonts

_SHARES = {"center": 0.5, "right": 1, "bottom": 1}
_ANCHOR_NAMES = {point: name for name, point in ANCHORS.items()}


class _Face(NamedTuple):
    name: str
    size: float
    """Pixels in an em, which for a font of pictures is a line."""
    families: set[str]
    style: str
    characters: frozenset[str]


def faces_of(fonts: Fonts) -> list[_Face]:
    """What `text_keys` chooses from."""
    return [_face(name, fonts.get(name)) for name in dict.fromkeys([DEFAULT_FONT, *fonts.named])]


def text_keys(each: Object, faces: list[_Face]) -> tuple[dict[str, Any], np.ndarray]:
    """A text's spawn options, with the nearest font at its size; and where in its box its anchor is."""
    text, face = each.text, min(faces, key=lambda face: _distance(face, each.text))
    scale = text.get("pixelsize", 16) / face.size
    align = text.get("halign", "left").replace("justify", "left")
    shares = _SHARES.get(align, 0), _SHARES.get(text.get("valign", ""), 0)
    wrap = min(each.size[0] / scale, 2**24) if text.get("wrap") else 0
    keys = {"text": text["text"], "font": face.name, "scale": scale, "align": align, "wrap": wrap}
    return {**keys, "anchor": _ANCHOR_NAMES[shares]}, np.multiply(each.size, shares)


def _face(name: str, font: Font) -> _Face:
    source, family, style = font_state(font).get("outlines"), None, None
    if source:
        with suppress(OSError):  # a font of colour pictures opens only at its own sizes
            family, style = ImageFont.truetype(io.BytesIO(source["file"].tobytes())).getname()
    size, families = source["size"] if source else font.line_height, {_plain(name), _plain(family or name)}
    return _Face(name, size, families, f"{name} {style}".lower(), frozenset(font.characters))


def _plain(name: str) -> str:
    """A family's name, however it is spelt, and without the size or style that a font's name may add."""
    return re.sub(r"[\W_\d]|bold|italic|oblique|regular", "", name.casefold())


def _distance(face: _Face, text: Mapping[str, Any]) -> tuple[float, ...]:
    is_bold, is_italic = "bold" in face.style, "italic" in face.style or "oblique" in face.style
    family = text.get("fontfamily", "sans-serif")
    return (
        family != face.name and _plain(family) not in face.families,
        len(set("".join(text["text"].split())) - face.characters),
        (is_bold != text.get("bold", False)) + (is_italic != text.get("italic", False)),
        abs(math.log(text.get("pixelsize", 16) / face.size)),
    )
