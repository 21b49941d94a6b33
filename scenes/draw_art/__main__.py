"""Draw the art of the example scenes and the starter project: `python scenes/draw_art [FOLDER]`."""

from __future__ import annotations

import argparse
from pathlib import Path

import creatures
import hero
from canvas import Canvas


def pictures() -> dict[str, Canvas]:
    """Every image, by its path from the root of the repository."""
    return {
        "scenes/art/hero.png": hero.hero(),
        "scenes/art/bat.png": creatures.bat(),
        "scenes/art/swarm.png": creatures.moth(),
        "scenes/art/slime.png": creatures.slime(),
        "scenes/art/skeleton.png": creatures.skeleton(),
    }


def main() -> None:
    """Write every file under the folder named on the command line."""
    parser = argparse.ArgumentParser(prog="python scenes/draw_art", description=__doc__)
    repository = Path(__file__).resolve().parents[2]
    parser.add_argument("folder", nargs="?", type=Path, default=repository, help="default: the repository")
    root = parser.parse_args().folder
    for name, canvas in pictures().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        canvas.image().save(root / name, optimize=True)


if __name__ == "__main__":
    main()
