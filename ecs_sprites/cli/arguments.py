"""Arguments that the commands for scenes share."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ecs_sprites.world import World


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


def whole_number(least: int) -> Callable[[str], int]:
    """A reader of whole numbers from `least`."""

    def read(text: str) -> int:
        try:
            if int(text) >= least:
                return int(text)
        except ValueError:
            pass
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
