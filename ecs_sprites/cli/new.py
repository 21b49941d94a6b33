"""``ecs-sprites new``: a small game to start from."""

import argparse
import os
from contextlib import ExitStack, suppress
from pathlib import Path

from ecs_sprites.atomic import atomic_write
from ecs_sprites.cli.schema import schema_text
from ecs_sprites.errors import FileError, printable

HELP = "write a starter game: a scene, its art, a script and a test"
EXAMPLE = "ecs-sprites new mygame"

# The scripts end in .in, so that tools don't take them for modules of this package.
_STARTER = ("scene.toml", "game.py.in", "test_game.py.in", "art/hero.png", "art/coin.png")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("folder", metavar="FOLDER", help="where to write; no file there is ever replaced")


def run(args: argparse.Namespace) -> int:
    """Write the files, and say what to try."""
    from importlib import resources

    folder, starter = Path(args.folder), resources.files("ecs_sprites") / "starter"
    files = {folder / name.removesuffix(".in"): starter.joinpath(name).read_bytes() for name in _STARTER}
    files[folder / "scene.schema.json"] = schema_text().encode("utf-8")
    taken = [path.relative_to(folder).as_posix() for path in files if os.path.lexists(path)]
    if taken:
        raise FileError(f"already has {', '.join(taken)}; nothing was written", file=args.folder)
    try:
        _write_all(files)
    except OSError as error:
        reason = f"{error.strerror}: {error.filename}"
        raise FileError(f"cannot be made ({reason}); nothing was written", file=args.folder) from None
    place = f'"{folder}"' if " " in str(folder) else folder
    print(f"Wrote a starter game to {printable(folder)}. Next:\n")
    print(f"  cd {printable(place)}")
    print("  python game.py                     # play: the arrow keys run, and space swings the sword")
    print("  python -m pytest                   # test it with no window (pip install pytest)")
    print("  ecs-sprites run scene.toml --watch # see the scene change as you edit it")
    return 0


def _write_all(files: dict[Path, bytes]) -> None:
    """Write every file, or leave nothing behind."""
    with ExitStack() as undo:
        for path, data in files.items():
            for folder in reversed(path.parents):
                if not folder.is_dir():
                    folder.mkdir()
                    undo.callback(_remove, folder)
            path.touch(exist_ok=False)  # so that a file which has appeared since the check is safe too
            undo.callback(_remove, path)
            with atomic_write(path) as stream:
                stream.write(data)
        undo.pop_all()


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.rmdir() if path.is_dir() else path.unlink()
