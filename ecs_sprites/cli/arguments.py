"""Arguments that commands share."""

from __future__ import annotations

import argparse
import math
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ecs_sprites.world import World

_ART_KEYS = "grid margin spacing origin rows parts color_key layers anchor filter fps"


def add_scene_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the scene file and its seed."""
    parser.add_argument("scene", metavar="SCENE", help="a scene file")
    parser.add_argument("--seed", type=whole_number(0), metavar="N", help="in place of the scene's seed")
    add_root_argument(parser)


def add_root_argument(parser: argparse.ArgumentParser) -> None:
    """Add the folder that confines a scene."""
    parser.add_argument("--root", metavar="FOLDER", help="refuse any file of the scene outside this folder")


def add_backend_argument(parser: argparse.ArgumentParser, auto: str) -> None:
    """Add the choice of what draws. `auto` says when that takes OpenGL."""
    parser.add_argument(
        "--backend",
        choices=("auto", "gl", "software"),
        default="auto",
        help=f"what draws it; auto takes OpenGL {auto} (default: auto)",
    )


def open_scene(args: argparse.Namespace) -> World:
    """Load the scene. Components that only a program can define are left out, with a warning."""
    from ecs_sprites.scene.building import build_scene
    from ecs_sprites.world import World

    return build_scene(World, args.scene, seed=args.seed, skip_components=True, root=args.root)


def is_among(path: str | Path, inputs: Iterable[Path]) -> bool:
    """Whether writing to `path` would replace one of `inputs`."""
    return os.path.exists(path) and any(os.path.exists(x) and os.path.samefile(x, path) for x in inputs)


def counted(count: int, noun: str) -> str:
    """Such as "1 frame" or "2 frames"."""
    return f"{count} {noun}{'s' * (count != 1)}"


def whole_number(least: int) -> Callable[[str], int]:
    """A reader of whole numbers from `least`."""

    def read(text: str) -> int:
        with suppress(ValueError):
            if int(text) >= least:
                return int(text)
        raise argparse.ArgumentTypeError(f"expected a whole number from {least}, got {text!r}")

    return read


def amount(text: str) -> float:
    """Read a number from 0 that is written as ``0.5`` or as ``1/60``."""
    above, slash, below = text.partition("/")
    try:
        value = float(above) / (float(below) if slash else 1)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"expected a number from 0, such as 0.5 or 1/60, got {text!r}")
    return value


def add_art_arguments(parser: argparse.ArgumentParser) -> None:
    """Add an option for each key of ``[sprites.NAME]`` that suits a command line."""
    group = parser.add_argument_group("reading the art", "As the keys of a scene's [sprites.NAME].")
    add = group.add_argument
    add("--grid", type=_pair, metavar="WxH", help="cut each image into cells of this size, such as 32x32")
    add("--margin", type=_pair, metavar="N", help="pixels before the grid's first column and row")
    add("--spacing", type=_pair, metavar="N", help="pixels between the grid's cells")
    add("--origin", type=_pair, metavar="X,Y", help="where on the image the grid starts")
    add("--rows", type=_whole_numbers, metavar="N,N", help="how many frames each row of the grid has")
    add("--parts", metavar="FILE", help="a file of named rectangles to cut out")
    add("--color-key", metavar="COLOR", help='the colour that stands for transparent, or "corner"')
    add("--layer", dest="layers", action="append", metavar="NAME", help="Aseprite layer to draw; repeatable")
    add("--anchor", type=_anchor, metavar="NAME|X,Y", help="every frame's anchor, such as bottom or 16,30")
    add("--filter", choices=("nearest", "linear", "smooth"), help="how the sprite is sampled when scaled")
    add("--fps", type=float, metavar="N", help="frames a second, for actions that the files don't time")


def art_options(args: argparse.Namespace) -> dict[str, Any]:
    """The options that were given, for `load_sprite`."""
    return {key: getattr(args, key) for key in _ART_KEYS.split() if getattr(args, key) is not None}


def _whole_numbers(text: str) -> list[int]:
    with suppress(ValueError):
        return [int(part) for part in re.split("[xX,]", text)]
    raise argparse.ArgumentTypeError(f"expected whole numbers, such as 32x32 or 3,4, not {text!r}")


def _pair(text: str) -> list[int]:
    numbers = _whole_numbers(text)
    return numbers * 2 if len(numbers) == 1 else numbers


def _anchor(text: str) -> str | list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        return text
