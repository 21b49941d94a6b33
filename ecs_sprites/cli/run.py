"""``ecs-sprites run``: a scene in a window."""

import argparse

from ecs_sprites.cli.arguments import add_backend_argument, add_scene_arguments, open_scene, whole_number

HELP = "show a scene in a window (Esc closes, P pauses), or with no display, record a GIF of it"
EXAMPLE = "ecs-sprites run scene.toml --watch"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add_scene_arguments(parser)
    add = parser.add_argument
    add("--frames", type=whole_number(1), metavar="N", help="stop after this many frames")
    add("--stats", action="store_true", help="show FPS, sprites and time per system, as F3 does")
    add("--boxes", action="store_true", help="show anchors and boxes, as F4 does")
    add_backend_argument(parser, "where there is a GPU")
    add("--watch", action="store_true", help="reload when a file that the scene reads changes")
    add("--record", metavar="FILE", help="write the input to a file, to replay it")
    add("--replay", metavar="FILE", help="take the input from a recording, and check the state at its end")


def run(args: argparse.Namespace) -> int:
    """Run the scene until its window is closed."""
    from ecs_sprites.app import window
    from ecs_sprites.app.director import Director

    director = Director()
    director.add(args.scene, lambda: open_scene(args))
    names = ("frames", "stats", "boxes", "watch", "record", "replay", "backend")
    with director:
        # A recording of the world itself also replays through `World.replay_input`.
        window.run(director if args.watch else director.world, **{name: vars(args)[name] for name in names})
    return 0
