"""Colours as users write them."""

import operator
import re
from typing import Any

from ecs_sprites.errors import InvalidValueError, suggest

Rgba = tuple[int, int, int, int]
_HEX = re.compile(r"#([0-9a-fA-F]{2}){3,4}")


def parse_color(value: Any) -> Rgba:
    """Turn ``"#rrggbb"``, ``"#rrggbbaa"``, a CSS name or three or four 0-255 integers into RGBA."""
    if isinstance(value, str):
        channels = list(bytes.fromhex(value[1:]) if _HEX.fullmatch(value) else _named(value))
    else:
        try:
            channels = [operator.index(channel) for channel in value]
        except TypeError:
            channels = []
    if len(channels) not in (3, 4) or not all(0 <= channel <= 255 for channel in channels):
        raise InvalidValueError(f"expected a colour name, #rrggbb or 3 or 4 integers 0-255, got {value!r}")
    red, green, blue, alpha = (*channels, 255)[:4]
    return (red, green, blue, alpha)


def _named(value: str) -> tuple[int, ...]:
    if value.lower() == "transparent":
        return (0, 0, 0, 0)
    from PIL import ImageColor

    try:
        return ImageColor.getrgb(value)
    except ValueError:
        hint = "; write #rrggbb or #rrggbbaa" if "#" in value else suggest(value, ImageColor.colormap)
        raise InvalidValueError(f"unknown colour {value!r}{hint}") from None
