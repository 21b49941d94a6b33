"""``ecs-sprites simulate``: run a scene with no window, and print what happens as JSON Lines."""

import argparse
import json
from itertools import chain

from ecs_sprites.cli.arguments import add_scene_arguments, amount, open_scene, whole_number

HELP = "run a scene with no window, and print states, events and the state hash as JSON Lines"
EXAMPLE = "ecs-sprites simulate scene.toml --steps 120 --dt 1/60 --every 30"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_scene_arguments(parser)
    add = parser.add_argument
    add("--steps", type=whole_number(0), required=True, metavar="N", help="how many steps to take")
    add("--dt", type=amount, metavar="T", help="seconds in a step, such as 1/60 (default: the scene's step)")
    add("--every", type=whole_number(1), metavar="N", help="also print the states every N steps")
    add("--members", action="store_true", help="print each member of a group, as well as the group's summary")
    add("--hash-only", action="store_true", help="print only the last line")


def run(args: argparse.Namespace) -> int:
    """Print the lines."""
    from ecs_sprites.cli.trace import Trace
    from ecs_sprites.timebase import ticks_nearest

    if args.dt is not None:
        ticks_nearest(args.dt, "--dt")
    with open_scene(args) as world:
        trace = Trace(world, args.members)
        for step in range(args.steps + 1):
            if step:
                world.step(args.dt)
            if not args.hash_only:
                is_due = step in (0, args.steps) or (args.every and step % args.every == 0)
                for record in chain(trace.events(), trace.states() if is_due else ()):
                    print(json.dumps(record))
        last = {"type": "hash", "step": world.steps, "time": world.time, "state_hash": world.state_hash()}
        print(json.dumps(last))
    return 0
