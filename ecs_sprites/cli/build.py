"""``ecs-sprites build``: a game as a folder that runs with no Python, or in a browser."""

import argparse
import os
import sys
from pathlib import Path

from ecs_sprites.errors import InvalidValueError, UsageError, printable

HELP = "turn a game and the files that it reads into a folder that runs with no Python, or in a browser"
EXAMPLE = "ecs-sprites build game.py --name mygame"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("script", metavar="SCRIPT", help="the Python file that starts the game; with --web, also a scene")
    add("--name", help="the program's name (default: the script's)")
    add("-o", "--output", metavar="FOLDER", help="where to write (default: dist/NAME, or dist/NAME-web)")
    add("--add", action="append", default=[], metavar="PATH", help="a file or folder to take as well")
    add("--icon", metavar="IMAGE", help="the program's icon on Windows")
    add("--console", action="store_true", help="on Windows, show a console beside the window")
    add("--web", action="store_true", help="build for a browser: a folder, and a zip of it for itch.io")
    add("--serve", action="store_true", help="with --web, then open it in your browser from this machine")
    add("--runtime", metavar="FILE", help="with --web, the runtime that an earlier build made")


def run(args: argparse.Namespace) -> int:
    """List the game's files, and build."""
    script = Path(os.path.abspath(args.script))
    name = args.name or script.stem
    if script.suffix not in (".py", ".pyw", *[".toml"] * args.web):
        raise InvalidValueError(f"expected the game's Python script, such as game.py, got {args.script}")
    if name.startswith((".", "_internal")) or set(name) & set('/\\:*?"<>|'):
        raise InvalidValueError(f"expected a name that a file can have, got {name!r}", key=("--name",))
    for option in ("icon", "console") if args.web else ("serve", "runtime"):
        if getattr(args, option):
            raise UsageError(f"--{option} {'does not go' if args.web else 'goes only'} with --web")
    (_for_the_web if args.web else _for_the_desktop)(args, script, name)
    return 0


def _for_the_desktop(args: argparse.Namespace, script: Path, name: str) -> None:
    from ecs_sprites.shipping.freezing import check_freezing, freeze

    folder = Path(args.output or Path("dist", name))
    check_freezing(folder)
    places = _listed(script, args.add)
    options = [f"--icon={os.path.abspath(args.icon)}"] if args.icon else []
    options += ["--windowed"] if sys.platform == "win32" and not args.console else []
    print(f"Building with these {len(places):,} files. It takes a minute or so.", flush=True)
    freeze(script, places, folder, name, options)
    program = folder / (name + ".exe" * (sys.platform == "win32"))
    print(f"Wrote {printable(folder)}. Hand over the whole folder; {printable(program)} starts the game.")


def _for_the_web(args: argparse.Namespace, script: Path, name: str) -> None:
    from ecs_sprites.web.runtime import find_runtime, read_runtime
    from ecs_sprites.web.serving import serve
    from ecs_sprites.web.site import check_site_output, make_site, write_site, zip_of

    folder = Path(args.output or Path("dist", f"{name}-web"))
    check_site_output(folder)
    places = _listed(script, args.add)
    runtime = Path(args.runtime or find_runtime())
    files, problems = make_site(script, places, read_runtime(runtime), args.name)
    for problem in problems:
        print(f"warning: {printable(problem)}", file=sys.stderr)
    write_site(files, folder)
    archive = f"{printable(zip_of(folder).name)} ({zip_of(folder).stat().st_size / 1e6:.1f} MB)"
    print(f"Built with the runtime {printable(runtime)}")
    print(f"Wrote {printable(folder)} for any static host, and beside it {archive} for itch.io.")
    if args.serve:
        serve(folder)


def _listed(script: Path, added: list[str]) -> dict[Path, Path]:
    """Print the game's files, and give each its place in the build."""
    from ecs_sprites.shipping.gathering import gather
    from ecs_sprites.shipping.privacy import places_in_build

    files, left_out = gather(script, map(Path, added))
    places = places_in_build(script, files)
    for path in sorted(files):
        print(f"  {printable(os.path.relpath(path, script.parent))}")
    for path, reason in sorted(left_out.items()):
        shown = printable(os.path.relpath(path, script.parent))
        print(f"Left out {shown}, which is {reason}. --add takes it.", file=sys.stderr)
    return places
