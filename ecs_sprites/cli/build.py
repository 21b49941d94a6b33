"""``ecs-sprites build``: a game as a folder that runs with no Python."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from ecs_sprites.errors import InvalidValueError, printable

HELP = "freeze a game and the files that it reads into a folder that runs with no Python"
EXAMPLE = "ecs-sprites build game.py --name mygame"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("script", metavar="SCRIPT", help="the Python file that starts the game")
    add("--name", help="the program's name (default: the script's)")
    add("-o", "--output", metavar="FOLDER", help="where to write (default: dist/NAME)")
    add("--add", action="append", default=[], metavar="PATH", help="a file or folder to take as well")
    add("--icon", metavar="IMAGE", help="the program's icon on Windows")
    add("--console", action="store_true", help="on Windows, show a console beside the window")


def run(args: argparse.Namespace) -> int:
    """List the game's files, and build."""
    from ecs_sprites.shipping.freezing import check_output, freeze
    from ecs_sprites.shipping.gathering import gather
    from ecs_sprites.shipping.privacy import places_in_build

    script = Path(os.path.abspath(args.script))
    name = args.name or script.stem
    if script.suffix not in (".py", ".pyw"):
        raise InvalidValueError(f"expected the game's Python script, such as game.py, got {args.script}")
    if name.startswith((".", "_internal")) or set(name) & set('/\\:*?"<>|'):
        raise InvalidValueError(f"expected a name that a file can have, got {name!r}", key=("--name",))
    folder = Path(args.output or Path("dist", name))
    check_output(folder)
    files, left_out = gather(script, map(Path, args.add))
    places = places_in_build(script, files)
    options = [f"--icon={os.path.abspath(args.icon)}"] if args.icon else []
    options += ["--windowed"] if sys.platform == "win32" and not args.console else []
    for path in sorted(files):
        print(f"  {printable(os.path.relpath(path, script.parent))}")
    for path, reason in sorted(left_out.items()):
        shown = printable(os.path.relpath(path, script.parent))
        print(f"Left out {shown}, which is {reason}. --add takes it.", file=sys.stderr)
    print(f"Building with these {len(files):,} files. It takes a minute or so.", flush=True)
    freeze(script, places, folder, name, options)
    program = folder / (name + ".exe" * (sys.platform == "win32"))
    print(f"Wrote {printable(folder)}. Hand over the whole folder; {printable(program)} starts the game.")
    return 0
