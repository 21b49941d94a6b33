"""A folder that runs a game with no Python."""

import subprocess
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from ecs_sprites.errors import UsageError
from ecs_sprites.shipping import hook_dirs
from ecs_sprites.shipping.output import check_output, replacing, write_file
from ecs_sprites.shipping.privacy import hide_home

_FILES = Path("_internal", "game_files")
# The game runs from its own files, laid out as they were, so that every path it spells still leads somewhere.
_LAUNCHER = """
import os, runpy, sys
script = os.path.join(sys._MEIPASS, {script!a})
os.chdir(os.path.dirname(script))
sys.path.insert(0, os.path.dirname(script))
sys.dont_write_bytecode = True
runpy.run_path(script, run_name="__main__")
sys.exit()
"""
# The player's GL driver loads these too, and fails if ours are older than the system's.
_SYSTEM_LIBRARIES = ("libstdc++.so.*", "libgcc_s.so.*", "libX*.so.*", "libxcb.so.*", "libfontconfig.so.*")


def check_freezing(folder: Path) -> None:
    """Refuse at once what `freeze` would fail on at its end."""
    if find_spec("PyInstaller") is None:
        raise UsageError("building needs the extra `build`: pip install pyinstaller")
    check_output(folder, _FILES)


def freeze(script: Path, places: Mapping[Path, Path], folder: Path, name: str, options: list[str]) -> None:
    """Write the program `name` to `folder`, with each file at its place. An older build goes last."""
    with replacing(folder) as built:
        work = built.parent
        launcher = work / "start_game.py"
        launcher.write_text(_LAUNCHER.format(script=str(_FILES.name / places[script])), "ascii")
        command = [sys.executable, "-m", "PyInstaller", f"--name={name}", "--log-level=WARN", *options]
        command += [f"--{each}path={work / each}" for each in ("dist", "work", "spec")]
        # The script is given only so that its imports are found: the launcher exits before it.
        command += ["--additional-hooks-dir", *hook_dirs(), str(launcher), str(script)]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            print(done.stderr, file=sys.stderr)
            raise UsageError("PyInstaller failed, as it says above")
        (work / "dist" / name).rename(built)
        for pattern in _SYSTEM_LIBRARIES:
            for library in (built / "_internal").glob(pattern):
                if not library.is_symlink():  # a link leads to a wheel's own copy, under a name of its own
                    library.unlink()
        hide_home(built / "_internal")
        for path, place in places.items():
            write_file(built / _FILES / place, path.read_bytes())
