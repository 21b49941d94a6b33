"""``ecs-sprites stress``: how many sprites this machine can animate."""

from __future__ import annotations

import argparse
from collections.abc import Iterator
from time import perf_counter
from typing import TYPE_CHECKING

from ecs_sprites.cli.arguments import add_backend_argument, amount, whole_number

if TYPE_CHECKING:
    from ecs_sprites.app.stress import Search

HELP = "raise the number of animated sprites until 60 FPS is lost, and print it"
EXAMPLE = "ecs-sprites stress --headless --measure update"

_MEASURES = {
    "frame": "whole frame (step, pack, upload and draw)",
    "update": "update only (step, pack and upload; no draw)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add, count = parser.add_argument, whole_number(1)
    add("--headless", action="store_true", help="draw off screen, not in a window")
    add(
        "--measure", choices=(*_MEASURES, "both"), default="both", help="the whole frame, or all but the draw"
    )
    add("--fps", type=count, default=60, metavar="N", help="the frame rate to hold (default: 60)")
    add("--seconds", type=amount, default=60, metavar="T", help="stop after about this long (default: 60)")
    add("--max-count", type=count, default=8_000_000, metavar="N", help="go no higher (default: 8000000)")
    add_backend_argument(parser, "where there is a GPU")


def run(args: argparse.Namespace) -> int:
    """Print each count as it is tried, and then the limits."""
    from ecs_sprites.app.stress import Search, Stage, empty_swarm, trials
    from ecs_sprites.limiting import limits

    names = list(_MEASURES) if args.measure == "both" else [args.measure]
    searches = {name: Search(1 / args.fps, min(args.max_count, limits.entities)) for name in names}
    with Stage(empty_swarm(), args.headless, args.backend) as stage:
        print(f"Moving, animated 16 px sprites; {stage.name}", flush=True)

        def work() -> Iterator[int]:
            deadline = perf_counter() + args.seconds
            for done, (name, search) in enumerate(searches.items()):
                share = (deadline - perf_counter()) / (len(searches) - done)
                for count, seconds in trials(search, stage.world, getattr(stage, name), share):
                    if seconds is not None:
                        print(f"  {name:6} {count:>10,} sprites {seconds * 1000:8.2f} ms", flush=True)
                    yield count

        stage.play(work())
    for name, search in searches.items():
        print(f"{_MEASURES[name]}: {_verdict(search, args.fps)}")
    return 0


def _verdict(search: Search, fps: int) -> str:
    if search.fails is not None and search.next_count() is None:
        return f"{search.holds:,} sprites at {fps} FPS"
    why = "--max-count was reached" if search.holds == search.most else "stopped before the limit was found"
    return f"at least {search.holds:,} sprites at {fps} FPS ({why})" if search.holds else f"unknown ({why})"
