"""Fill and time of the packer beside rectangle-packer, on a seeded set and on any folders of images.

    python -m benchmarks.packing [FOLDER...] [--tiny]

Times are processor seconds. Every layout is checked for overlaps before it is reported.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import io
import json
import random
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.cli import pack as pack_command
from ecs_sprites.packing import Page, Place, pack, pack_rects

Size = tuple[int, int]
METHODS = ("auto", "maxrects", "skyline", "bisection")
LEAST_FILL, MOST_TIME_SHARE, MOST_GROWTH = 0.96, 0.5, 15


def seeded_sizes(count: int, largest: int) -> list[Size]:
    """Many small frames and a few large ones, as in a game's art."""
    rng = random.Random(1)
    sides = [6 + (largest - 6) * rng.random() ** 2 for _ in range(count)]
    return [(round(side * rng.uniform(0.6, 1.4)), round(side * rng.uniform(0.6, 1.4))) for side in sides]


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The result of `work`, and its least time."""
    seconds = []
    for _ in range(repeats):
        start = time.process_time()
        result = work()
        seconds.append(time.process_time() - start)
    return result, max(min(seconds), 1e-6)


def checked_fill(sizes: Sequence[Size], places: Sequence[Place], page_sizes: Sequence[Size]) -> float:
    """The share of the pages that is covered, counted pixel by pixel."""
    pages = [np.zeros((height, width), bool) for width, height in page_sizes]
    for size, place in zip(sizes, places, strict=True):
        width, height = size[::-1] if place.rotated else size
        pages[place.page][place.y : place.y + height, place.x : place.x + width] = True
    covered = sum(np.count_nonzero(page) for page in pages)
    if covered != sum(width * height for width, height in sizes):
        raise SystemExit("a layout has rectangles that overlap or leave their page")
    return float(covered / sum(page.size for page in pages))


def run_peer(sizes: list[Size]) -> tuple[float, float, list[Size]] | None:
    """rectangle-packer's fill, time and page; None if it is not installed."""
    try:
        import rpack
    except ImportError:
        return None
    corners, seconds = timed(lambda: rpack.pack(sizes))
    pages = [rpack.bbox_size(sizes, corners)]
    return checked_fill(sizes, [Place(x, y) for x, y in corners], pages), seconds, pages


def run_command(folder: Path) -> tuple[float, float, list[Size]]:
    """The whole of `pack`, reading and writing included, with its fill taken from the files it wrote."""
    parser = argparse.ArgumentParser()
    pack_command.add_arguments(parser)
    with tempfile.TemporaryDirectory() as output, contextlib.redirect_stdout(io.StringIO()):
        options = ["-o", f"{output}/atlas.json", "--tight", "--padding", "0", "--no-trim"]
        _, seconds = timed(lambda: pack_command.run(parser.parse_args([str(folder), *options])))
        documents = [json.loads(file.read_bytes()) for file in Path(output).glob("*.json")]
    pages = [(document["meta"]["size"]["w"], document["meta"]["size"]["h"]) for document in documents]
    stored = {
        (Place(at["x"], at["y"], page=page), (at["w"], at["h"]))
        for page, document in enumerate(documents)
        for at in (entry["frame"] for entry in document["frames"].values())
    }
    places, sizes = zip(*stored, strict=True)
    return checked_fill(sizes, places, pages), seconds, pages


def compare(title: str, sizes: list[Size], folder: Path | None = None) -> None:
    """Print a table of tight, unpadded, upright layouts of one set."""
    print(f"\n{title}: {len(sizes):,} rectangles")
    peer = run_peer(sizes)
    rows = {"rectangle-packer": peer} if peer else {}
    for method in METHODS:
        layout, seconds = timed(functools.partial(pack_rects, sizes, tight=True, method=method))
        rows[method] = checked_fill(sizes, layout.places, layout.page_sizes), seconds, layout.page_sizes
    if folder is not None:
        rows["pack command"] = run_command(folder)
    print(f"  {'':18}{'fill':>8}{'seconds':>9}{'area/peer':>11}{'time/peer':>11}  pages")
    area = {name: sum(width * height for width, height in row[2]) for name, row in rows.items()}
    for name, (fill, seconds, pages) in rows.items():
        ratios = (
            f"{area[name] / area['rectangle-packer']:11.4f}{seconds / peer[1]:11.3f}" if peer else " " * 22
        )
        print(f"  {name:18}{fill:8.2%}{seconds:9.3f}{ratios}  {' '.join(f'{w}x{h}' for w, h in pages)}")
    if peer is None:
        print("  rectangle-packer is not installed, so there are no ratios; it is in the bench extra")
    elif folder is not None:
        fill, seconds, _ = rows["pack command"]
        met = fill >= LEAST_FILL and seconds < peer[1] * MOST_TIME_SHARE
        print(f"  target, {LEAST_FILL:.0%} in half the peer's time: {'met' if met else 'MISSED'}")


def scaling(count: int, repeats: int) -> None:
    """Print how the time grows from `count` frames to ten times as many, with default options."""
    noise = np.random.default_rng(1)
    sizes = seeded_sizes(10 * count, 48)
    images = [noise.integers(1, 256, (height, width, 4), np.uint8) for width, height in sizes]

    def batch(frames: int) -> Any:
        return pack(images[:frames]).regions.values()

    def one_at_a_time(frames: int) -> Any:
        page = Page(4096, 4096)
        return [page.add(image) for image in images[:frames]]

    print(f"\nScaling from {count:,} to {10 * count:,} frames (target: at most {MOST_GROWTH} times)")
    for name, work in (("pack", batch), ("Page.add", one_at_a_time)):
        _, few = timed(functools.partial(work, count), repeats)
        regions, many = timed(functools.partial(work, 10 * count), repeats)
        pages = dict(sorted((region.page, region.page_size) for region in regions))
        checked_fill(sizes, [Place(r.x, r.y, r.rotated, r.page) for r in regions], list(pages.values()))
        verdict = "met" if many <= few * MOST_GROWTH else "MISSED"
        print(f"  {name:18}{few:8.3f} s{many:8.3f} s{many / few:7.1f} times  {verdict}")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER", help="images to pack as well")
    parser.add_argument("--tiny", action="store_true", help="small sets, only to see that it runs")
    args = parser.parse_args(argv)
    compare("Seeded set", seeded_sizes(20 if args.tiny else 300, 128))
    for folder in args.folders:
        compare(str(folder), [frame.size for frame in load_sprite(folder).frames], folder)
    scaling(*((30, 1) if args.tiny else (1000, 3)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
