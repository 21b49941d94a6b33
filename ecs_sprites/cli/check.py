"""``ecs-sprites check``: every mistake of each scene."""

import argparse
import sys
import warnings

from ecs_sprites.cli.arguments import add_root_argument
from ecs_sprites.errors import EcsSpritesWarning, SceneError, printable

HELP = "load scenes with their art, and report every mistake"
EXAMPLE = "ecs-sprites check scene.toml title.toml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("scenes", nargs="+", metavar="SCENE", help="a scene file")
    add_root_argument(parser)


def run(args: argparse.Namespace) -> int:
    """Print a line for each good scene and for each mistake."""
    return max([_check(path, args.root) for path in args.scenes])


def _check(path: str, root: str | None) -> int:
    from ecs_sprites.scene.building import build_scene
    from ecs_sprites.world import World

    with warnings.catch_warnings(record=True) as notes:
        warnings.simplefilter("always", EcsSpritesWarning)
        try:
            with build_scene(World, path, skip_components=True, root=root) as world:
                sprites, entities = len(world.sprites), world.entity_count
        except SceneError as error:
            print(error, file=sys.stderr)
            return 2
    for note in dict.fromkeys(printable(each.message) for each in notes):
        print(f"note: {note}", file=sys.stderr)
    counts = f"{sprites:,} sprite{'s' * (sprites != 1)}, {entities:,} entit{'y' if entities == 1 else 'ies'}"
    print(f"{printable(path)}: ok ({counts})", flush=True)
    return 0
