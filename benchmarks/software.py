"""The software back end beside pygame-ce's `fblits`, and beside release 1.0.

    python -m benchmarks.software [--tiny] [--release FOLDER]

Ours is a step of the swarm and `world.render_array("software")`. pygame-ce's is one `fblits` call on a list
that is already made, with no step and no fill. The two pictures must be the same.

It exits with 1 if a target is missed, except with --tiny, whose figures mean nothing.
"""

from __future__ import annotations

import argparse
import compileall
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from time import perf_counter

import numpy as np

import ecs_sprites as es
from benchmarks import workloads as work
from benchmarks.measure import ROOT

SIZE = (work.WIDTH, work.HEIGHT)
ALPHAS = {"solid": 255, "translucent": 128}
SWARMS = [
    # Our count, theirs, the art, and the least that our speed over theirs may be.
    *((count, count, art, None) for count in (1000, 10_000) for art in ALPHAS),
    (100_000, 100_000, "solid", 2),
    (100_000, 100_000, "translucent", 1.5),
    (1_000_000, 100_000, "solid", 1),
]
STARTS = {"the starter game": "ecs_sprites/starter/scene.toml", "the showcase": "scenes/showcase.toml"}
SHOWCASE = """
import statistics, sys, timeit, zlib, ecs_sprites as es
world = es.load_scene(sys.argv[1])
world.step(2)
def draw(): return world.render_array("software", scale=2)
print(zlib.crc32(draw()), statistics.median(timeit.repeat(draw, number=1, repeat=15)) * 1000)
"""
FIRST_FRAME = """
import os, sys, ecs_sprites as es
world = es.load_scene(sys.argv[1])
if sys.argv[2] == "picture":
    world.render("software")
    os._exit(0)
import pyglet.app
def run(interval):
    window = next(iter(pyglet.app.windows))
    flip, window.flip = window.flip, lambda: (flip(), pyglet.gl.glFinish(), os._exit(0))
    loop(interval)
loop, pyglet.app.run = pyglet.app.run, run
es.run(world)
sys.exit("no frame was shown")
"""


def compare(count: int, their_count: int, alpha: int, repeats: int) -> tuple[float, float]:
    """The median milliseconds that we and pygame-ce take for so many sprites, whose art has that `alpha`."""
    import pygame

    frames = [np.array(image) for image in work.art()]
    for frame in frames:
        frame[..., 3] = np.minimum(frame[..., 3], alpha)
    position, velocity, phase = work.swarm_start(count)
    world = es.World(SIZE)
    fly = {"frames": list(range(work.FRAMES)), "fps": work.FPS}
    world.add_sprite("moth", es.load_sprite(frames, actions={"fly": fly}))
    group = world.spawn_many(
        "moth", count, position=position.round(), velocity=velocity, phase=phase, edges="wrap"
    )

    def ours() -> None:
        world.step(work.DT)
        world.render_array("software")

    screen = pygame.display.set_mode(SIZE, pygame.HIDDEN, 32)
    surfaces = [pygame.image.frombytes(f.tobytes(), f.shape[1::-1], "RGBA").convert_alpha() for f in frames]
    places = (group.transform.position.astype(int) - work.SIDE // 2).tolist()
    blits = [(surfaces[n], tuple(at)) for n, at in zip(group.sprite_ref.frame.tolist(), places, strict=True)]
    screen.fill("black")
    screen.fblits(blits)
    picture = world.render_array("software")[..., :3].astype(int)
    # The two round each translucent layer differently, by up to a level.
    worst = np.abs(picture - pygame.surfarray.array3d(screen).swapaxes(0, 1)).max()
    if worst > (0 if alpha == 255 else 4) or not picture.any():
        raise SystemExit(f"the pictures of {count} sprites differ by {worst} levels, or are empty")
    del blits[their_count:]
    mine, other = np.median(
        [(timed(ours), timed(lambda: screen.fblits(blits))) for _ in range(repeats)], axis=0
    )
    return mine, other


def many_views(count: int, raw: bool, repeats: int) -> tuple[float, float]:
    """The median milliseconds that we and pygame-ce take to put so many views of 84x84 in a new array.

    It copies RGB as `surfarray.array3d` does, or else `raw` memory, in its own order of channels.
    """
    import pygame

    frames, random = [np.array(image) for image in work.art()], np.random.default_rng(0)
    corners = np.stack(np.divmod(np.arange(count), 16), axis=1) * 128
    places, numbers = random.integers(0, 84, (count, 16, 2)), random.integers(0, work.FRAMES, (count, 16))
    world = es.World()
    world.add_sprite("moth", es.load_sprite(frames))
    position = (corners[:, None] + places).reshape(-1, 2)
    group = world.spawn_many("moth", count * 16, position=position, frame=numbers.ravel())

    def ours() -> np.ndarray:
        group.transform.position = position  # as if all had moved
        return world.render_views(corners + 42, (84, 84), "software")

    pygame.display.set_mode(SIZE, pygame.HIDDEN, 32)
    screen = pygame.Surface((84, 84), 0, 32)
    surfaces = [pygame.image.frombytes(f.tobytes(), f.shape[1::-1], "RGBA").convert_alpha() for f in frames]
    views = [
        [(surfaces[n], tuple(at)) for n, at in zip(*view, strict=True)]
        for view in zip(numbers.tolist(), (places - work.SIDE // 2).tolist(), strict=True)
    ]

    def theirs() -> np.ndarray:
        pictures = np.empty((count, 84, 84, 4 if raw else 3), np.uint8)
        for number, blits in enumerate(views):
            screen.fill(0)
            screen.fblits(blits)
            if raw:
                pictures[number].ravel()[:] = np.frombuffer(screen.get_buffer(), np.uint8)
            else:
                pygame.pixelcopy.surface_to_array(pictures[number].swapaxes(0, 1), screen)
        return pictures[..., 2::-1] if raw else pictures

    if not (np.array_equal(ours()[..., :3], theirs()) and ours()[..., :3].any()):
        raise SystemExit("the views differ, or are empty")
    mine, other = np.median([(timed(ours), timed(theirs)) for _ in range(repeats)], axis=0)
    return mine, other


def showcase(release: Path, repeats: int) -> tuple[float, float]:
    """The median milliseconds that this checkout and `release` take to draw its showcase at scale 2."""

    def run(folder: Path) -> list[str]:
        scene = str(release / "scenes" / "showcase.toml")
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return (
            subprocess.check_output([sys.executable, "-c", SHOWCASE, scene], cwd=folder, env=environment)
            .decode()
            .split()
        )

    results = np.array([(run(ROOT), run(release)) for _ in range(repeats)], float)
    if np.ptp(results[..., 0]):
        raise SystemExit("the pictures of the showcase differ")
    mine, other = np.median(results[..., 1], axis=0)
    return mine, other


def first_frame(release: Path, scene: str, where: str, repeats: int) -> tuple[float, float]:
    """The median milliseconds of each, from starting Python to a scene's first "picture" or "window"."""
    command = [sys.executable, "-c", FIRST_FRAME, str(release / scene), where]

    def run(folder: Path) -> float:
        environment = os.environ | {"PYTHONPATH": str(folder)}
        return timed(lambda: subprocess.run(command, cwd=folder, env=environment, check=True))

    for folder in (ROOT, release):
        compileall.compile_dir(folder / "ecs_sprites", quiet=1)  # as pip does
    mine, other = np.median([(run(ROOT), run(release)) for _ in range(repeats)], axis=0)
    return mine, other


def timed(draw: Callable[[], object]) -> float:
    start = perf_counter()
    draw()
    return (perf_counter() - start) * 1000


def print_row(name: str, peer: str, times: tuple[float, float], least: float | None) -> bool:
    """Returns whether the target is met."""
    ours, theirs = times
    met = least is None or theirs / ours >= least
    target = "" if least is None else f"{least}, {'met' if met else '**missed**'}"
    print(f"| {name} | {ours:.1f} | {peer} | {theirs:.1f} | {theirs / ours:.2f} | {target} |", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="small sizes, to see that all runs")
    parser.add_argument(
        "--release", type=Path, help="a checkout of release 1.0, for its rows; those need a display"
    )
    args = parser.parse_args()
    os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy")
    print(
        "| Picture | Ours, ms | Beside | Theirs, ms | Times their speed | Target |\n|---|--:|---|--:|--:|---|"
    )
    met = True
    for count, their_count, art, least in SWARMS:
        if args.tiny:
            count, their_count = count // 200, their_count // 200
        times = compare(count, their_count, ALPHAS[art], 2 if args.tiny else 21)
        met &= print_row(f"{count:,} {art}, with a step", f"`fblits` of {their_count:,}", times, least)
    count = 4 if args.tiny else 256
    for raw, peer, least in ((False, "an RGB array", 3), (True, "a copy of its BGRX memory", None)):
        times = many_views(count, raw, 2 if args.tiny else 51)
        met &= print_row(f"{count} views of 84x84, 16 sprites each", f"`fblits`, and {peer}", times, least)
    if args.release:
        times = showcase(args.release.resolve(), 1 if args.tiny else 3)
        met &= print_row("the showcase at scale 2", "release 1.0", times, 5)
        for name, scene in STARTS.items():
            for where, least in (("window", 1), ("picture", None)):
                times = first_frame(args.release.resolve(), scene, where, 1 if args.tiny else 15)
                met &= print_row(f"from the start to {name}'s first {where}", "release 1.0", times, least)
    return 0 if met or args.tiny else 1


if __name__ == "__main__":
    sys.exit(main())
