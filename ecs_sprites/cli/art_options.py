"""The options that say how to read art, which `pack` and `inspect` share."""

from __future__ import annotations

import argparse
import re
from typing import Any

_KEYS = (
    "grid",
    "margin",
    "spacing",
    "origin",
    "rows",
    "parts",
    "color_key",
    "layers",
    "anchor",
    "filter",
    "fps",
)


def add_art_arguments(parser: argparse.ArgumentParser) -> None:
    """Add an option for each key of ``[sprites.NAME]`` that suits a command line."""
    add = parser.add_argument_group(
        "reading the art", "As the keys of a scene's [sprites.NAME]."
    ).add_argument
    add("--grid", type=_pair, metavar="WxH", help="cut each image into cells of this size, such as 32x32")
    add("--margin", type=_pair, metavar="N", help="pixels before the grid's first column and row")
    add("--spacing", type=_pair, metavar="N", help="pixels between the grid's cells")
    add("--origin", type=_pair, metavar="X,Y", help="where on the image the grid starts")
    add("--rows", type=_whole_numbers, metavar="N,N", help="how many frames each row of the grid has")
    add("--parts", metavar="FILE", help="a file of named rectangles to cut out")
    add("--color-key", metavar="COLOR", help='the colour that stands for transparent, or "corner"')
    add(
        "--layer",
        dest="layers",
        action="append",
        metavar="NAME",
        help="an Aseprite layer to draw; repeatable",
    )
    add("--anchor", type=_anchor, metavar="NAME|X,Y", help="every frame's anchor, such as bottom or 16,30")
    add("--filter", choices=("nearest", "linear", "smooth"), help="how the sprite is sampled when scaled")
    add("--fps", type=float, metavar="N", help="frames a second, for actions that the files don't time")


def art_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, for `load_sprite`."""
    return {key: getattr(args, key) for key in _KEYS if getattr(args, key) is not None}


def _whole_numbers(text: str) -> list[int]:
    try:
        return [int(part) for part in re.split("[xX,]", text)]
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"expected whole numbers, such as 32x32 or 3,4, not {text!r}"
        ) from None


def _pair(text: str) -> list[int]:
    numbers = _whole_numbers(text)
    return numbers * 2 if len(numbers) == 1 else numbers


def _anchor(text: str) -> str | list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        return text
