"""``ecs-sprites pack``: art in, atlas pages and TexturePacker JSON out."""

from __future__ import annotations

import argparse
from typing import TYPE_CHECKING, Any

from ecs_sprites.cli.arguments import add_art_arguments, art_options, counted
from ecs_sprites.errors import printable

if TYPE_CHECKING:
    from ecs_sprites.assets.packing.saving import AtlasFiles

HELP = "pack art into atlas pages and TexturePacker hash JSON"
EXAMPLE = "ecs-sprites pack art/ -o atlas.json --tight"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="an art file, a glob, or a folder with its subfolders")
    add("-o", "--output", required=True, metavar="ATLAS.json", help="the JSON file; pages go beside it")
    add("--tight", action="store_true", help="make pages as small as can be found, not powers of two")
    add("--padding", type=int, default=1, metavar="N", help="pixels on every side of each frame (default: 1)")
    add("--no-extrude", action="store_true", help="leave the padding clear instead of repeating edge pixels")
    add("--no-trim", action="store_true", help="keep transparent margins")
    add("--no-merge", action="store_true", help="store identical frames apart")
    add("--rotate", action="store_true", help="turn frames a quarter where that saves room")
    add("--max-size", type=int, default=4096, metavar="N", help="a page's longest side (default: 4096)")
    add(
        "--method",
        choices=("auto", "maxrects", "skyline", "bisection", "guillotine"),
        default="auto",
        help="how places are chosen; guillotine is bisection (default: auto)",
    )
    add("--force", action="store_true", help="replace files that are not an earlier atlas, but never inputs")
    add_art_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Pack the sources, and print a line about the result."""
    from ecs_sprites.assets.budget import one_load
    from ecs_sprites.assets.files import recording_reads
    from ecs_sprites.assets.loader import load_sprite
    from ecs_sprites.assets.packing.saving import AtlasFiles, save_atlas
    from ecs_sprites.progress import progress_bar

    with one_load():
        sources, file_count = _without_old_atlas(args.sources, AtlasFiles(args.output))
        with progress_bar("Reading", file_count) as bar, recording_reads(bar.update) as read:
            sprite = load_sprite(sources, **art_options(args))
    with progress_bar("Packing") as bar:
        atlas = save_atlas(
            sprite,
            args.output,
            force=args.force,
            protect=read,
            progress=lambda share: bar.update(share - bar.n),
            max_size=args.max_size,
            tight=args.tight,
            padding=args.padding,
            extrude=not args.no_extrude,
            trim=not args.no_trim,
            merge=not args.no_merge,
            rotate=args.rotate,
            method=args.method,
        )
    counts = f"{counted(len(sprite.frames), 'frame')} on {counted(len(atlas.pages), 'page')}"
    sizes = ", ".join(dict.fromkeys(f"{page.width}x{page.height}" for page in atlas.pages))
    print(f"{printable(args.output)}: {counts} ({sizes}), {atlas.fill:.1%} full")
    return 0


def _without_old_atlas(written: list[str], output: AtlasFiles) -> tuple[list[Any], int]:
    """The sources, less what an earlier run left in their folders; and about how many files they hold."""
    from ecs_sprites.assets import paths
    from ecs_sprites.assets.sources import art_among

    sources: list[Any] = []
    file_count = 0
    for source in written:
        is_glob = paths.is_pattern(source) and paths.find(".", source) is None
        files = paths.glob(".", source) if is_glob else paths.files_under(paths.resolve(".", source))
        kept = [file for file in files if not output.wrote(file.path)]
        file_count += len(kept)
        if len(kept) < len(files) and (not is_glob or source.endswith("*")):
            kept = art_among(kept)
        # A source that is nothing but the old atlas was meant as an input, and saving will refuse it.
        sources += kept if 0 < len(kept) < len(files) else [source]
    return sources, file_count
