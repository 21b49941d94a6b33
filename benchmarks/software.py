"""The software back end beside pygame-ce's `fblits`: the time to draw one frame of the swarm.

    python -m benchmarks.software [--tiny]

Ours is a whole `world.render("software")`, down to the Pillow image. pygame-ce's is a fill and one `fblits`
call on a list that is already made. The two pictures must be the same.
"""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable
from time import perf_counter

import numpy as np
from PIL import Image

import ecs_sprites as es
from benchmarks import workloads as work

SIZE = (work.WIDTH, work.HEIGHT)


def compare(count: int, alpha: int, repeats: int) -> tuple[float, float]:
    """The median milliseconds that we and pygame-ce take for `count` sprites whose art has that `alpha`."""
    import pygame

    frames = [np.array(image) for image in work.art()]
    for frame in frames:
        frame[..., 3] = np.minimum(frame[..., 3], alpha)
    places, _, phase = work.swarm_start(count)
    places, shown = places.astype(int) - work.SIDE // 2, (phase * work.FRAMES).astype(int)

    world = es.World(SIZE)
    world.add_sprite("moth", es.load_sprite(frames, anchor="top-left"))
    group = world.spawn_many("moth", count, frame=shown)

    def ours() -> Image.Image:
        group.transform.position = places  # so that the draw list is written again, as when they move
        return world.render("software")

    screen = pygame.display.set_mode(SIZE, pygame.HIDDEN, 32)
    surfaces = [pygame.image.frombytes(f.tobytes(), f.shape[1::-1], "RGBA").convert_alpha() for f in frames]
    blits = [(surfaces[n], tuple(place)) for n, place in zip(shown.tolist(), places.tolist(), strict=True)]

    def theirs() -> None:
        screen.fill("black")
        screen.fblits(blits)

    picture = np.array(ours())[..., :3].astype(int)
    theirs()
    # The two round each translucent layer differently, by up to a level.
    worst = np.abs(picture - pygame.surfarray.array3d(screen).swapaxes(0, 1)).max()
    if worst > (0 if alpha == 255 else 4) or not picture.any():
        raise SystemExit(f"the pictures of {count} sprites differ by {worst} levels, or are empty")
    mine, other = np.median([(timed(ours), timed(theirs)) for _ in range(repeats)], axis=0)
    return mine, other


def timed(draw: Callable[[], object]) -> float:
    start = perf_counter()
    draw()
    return (perf_counter() - start) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="small sizes, to see that all runs")
    tiny = parser.parse_args().tiny
    os.environ.update(PYGAME_HIDE_SUPPORT_PROMPT="1", SDL_VIDEODRIVER="dummy")
    print("| Sprites | Art | Software back end | pygame-ce `fblits` | Our time over theirs |")
    print("|---|---|---|---|---|")
    for count in (200,) if tiny else (1000, 10_000, 100_000):
        for name, alpha in (("solid or clear", 255), ("translucent", 128)):
            ours, theirs = compare(count, alpha, 2 if tiny else 9)
            print(
                f"| {count:,} | {name} | {ours:.1f} ms | {theirs:.1f} ms | {ours / theirs:.1f} |", flush=True
            )


if __name__ == "__main__":
    main()
