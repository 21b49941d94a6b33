"""``ecs-sprites render``: a picture or a recording of a scene, with no window."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from ecs_sprites.atomic import atomic_write
from ecs_sprites.cli import arguments
from ecs_sprites.cli.arguments import amount, counted, is_among, open_scene, whole_number
from ecs_sprites.errors import FileError, InvalidValueError, printable

if TYPE_CHECKING:
    from ecs_sprites.world import World

HELP = "draw a scene to a PNG, or record it to a GIF, WebP or APNG"
EXAMPLE = "ecs-sprites render scene.toml -o clip.gif --duration 4 --fps 25"

_SUFFIXES = (".png", ".gif", ".webp", ".apng")
_DURATION, _FPS = 3.0, 25.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    arguments.add_scene_arguments(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="OUT", help="a .png, .gif, .webp or .apng file")
    add("--time", type=amount, default=0.0, metavar="T", help="seconds to run first (default: 0)")
    add(
        "--duration",
        type=amount,
        metavar="T",
        help=f"seconds to record (default: {_DURATION:g}; for a .png, one still picture)",
    )
    add("--fps", type=amount, metavar="N", help=f"frames a second of a recording (default: {_FPS:g})")
    arguments.add_backend_argument(parser, "where there is one")
    add("--scale", type=whole_number(1), default=1, metavar="N", help="times as wide and high (default: 1)")


def run(args: argparse.Namespace) -> int:
    """Write the file, and print a line about it."""
    from ecs_sprites.assets.files import recording_reads
    from ecs_sprites.limiting import limits

    output = Path(args.output)
    if output.suffix.lower() not in _SUFFIXES:
        raise FileError(f"the name must end in one of {', '.join(_SUFFIXES)}", file=args.output)
    is_still = output.suffix.lower() == ".png" and args.duration is None
    if is_still and args.fps is not None:
        raise InvalidValueError("--fps is for a recording; give --duration too")
    with recording_reads() as inputs:
        world = open_scene(args)
    with world:
        if not os.path.isdir(output.parent):
            raise FileError(f"cannot write: there is no folder {output.parent}", file=str(output))
        if is_among(output, inputs):
            raise FileError("is part of the scene, and will not be overwritten", file=str(output))
        width, height = (side * args.scale for side in world.size)
        limits.check("image_pixels", width * height, "pixels in the picture")
        _advance(world, args.time)
        if is_still:
            picture = world.render(args.backend, scale=args.scale)
            with atomic_write(output) as stream:
                picture.save(stream, "PNG")
            print(f"{printable(args.output)}: {width}x{height}, at {args.time:g} s")
        else:
            from ecs_sprites.render.recording import record

            duration = _DURATION if args.duration is None else args.duration
            fps = _FPS if args.fps is None else args.fps
            frames = record(world, output, duration, fps, backend=args.backend, scale=args.scale)
            length = f"{duration:g} s in {counted(frames, 'frame')}"
            print(f"{printable(args.output)}: {width}x{height}, {length}")
    return 0


def _advance(world: World, seconds: float) -> None:
    """Take the fixed steps that a window would, and then a shorter one for what is left."""
    from ecs_sprites.progress import progress_bar
    from ecs_sprites.timebase import TICKS_PER_SECOND, ticks_nearest

    steps, left = divmod(ticks_nearest(seconds, "--time"), ticks_nearest(1 / world.step_rate))
    with progress_bar("Running", steps) as bar:
        for _ in range(steps):
            world.step()
            bar.update()
    if left:
        world.step(left / TICKS_PER_SECOND)
