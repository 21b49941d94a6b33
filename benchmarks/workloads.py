"""What every contender has to do, as seeded data, and the checks that it did."""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

WIDTH, HEIGHT = 1280, 720
DT = 1 / 60
FRAMES, FPS, SIDE = 8, 12, 16

FIELD = (2560, 1440)
"""The horde's ground, of which the top left quarter is in view."""
CHASE_SPEED, REACH, SHOT_SIDE = 30, 200, 4
HORDE_ACTIONS = {"walk": range(8), "attack": range(4), "hurt": range(4, 7)}
HIT_PLACE = 2


def art() -> list[Image.Image]:
    """The eight frames."""
    with Image.open(Path(__file__).parent.parent / "scenes" / "art" / "swarm.png") as sheet:
        return [sheet.convert("RGBA").crop((n * SIDE, 0, (n + 1) * SIDE, SIDE)) for n in range(FRAMES)]


def shot_art() -> Image.Image:
    return Image.new("RGBA", (SHOT_SIDE, SHOT_SIDE), "yellow")


def swarm_start(count: int, size: tuple[int, int] = (WIDTH, HEIGHT), seed: int = 1) -> tuple[np.ndarray, ...]:
    """Positions, velocities and phases."""
    rng = np.random.default_rng(seed)
    return rng.random((count, 2)) * size, rng.uniform(-90, 90, (count, 2)), rng.random(count)


def swarm_rows(count: int, *arguments: Any) -> list[list[float]]:
    """The same as Python numbers: x, y, vx, vy and seconds into the loop."""
    position, velocity, phase = swarm_start(count, *arguments)
    return np.column_stack((position, velocity, phase * FRAMES / FPS)).tolist()


def siege_start(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Which cells are solid, of about one for each body, and the bodies' positions in the free ones.

    Each block of 12 by 12 cells has one wall of 6, across or down, and its first row and column are free.
    """
    rng, blocks = np.random.default_rng(3), max(round(math.sqrt(count) / 12), 3)
    walls = np.zeros((12 * blocks, 12 * blocks), bool)
    for row, column in np.ndindex(blocks, blocks):
        block = walls[12 * row : 12 * row + 12, 12 * column : 12 * column + 12]
        line, first = rng.integers(2, 11), rng.integers(2, 6)
        (block if rng.random() < 0.5 else block.T)[line, first : first + 6] = True
    cells = rng.choice(np.argwhere(~walls), count)[:, ::-1]
    return walls, (cells + rng.uniform(0.25, 0.75, (count, 2))) * SIDE


def shot_count(enemies: int) -> int:
    return max(enemies // 40, 1)


def hero_at(step: int) -> tuple[float, float]:
    return 900 + 300 * math.cos(step * DT), 500 + 300 * math.sin(step * DT)


def churn(step: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The places in spawn order of the 1% that go in this step, and where their replacements appear."""
    rng = np.random.default_rng(step)
    gone = max(count // 100, 1)
    return np.sort(rng.choice(count, gone, replace=False)), rng.random((gone, 2)) * FIELD


def script_step(step: int, count: int) -> tuple[list[int], list[list[float]], list[list[int]]]:
    """The places of the 3 scripted entities that go, their replacements, and 5 pairs to test."""
    rng = np.random.default_rng(step)
    born = np.column_stack((rng.integers(0, HEIGHT, (3, 2)), rng.integers(-3, 4, (3, 2)))).astype(float)
    gone, firsts = np.sort(rng.choice(count, 3, replace=False))[::-1], rng.choice(count - 1, 5)
    return gone.tolist(), born.tolist(), np.column_stack((firsts, firsts + 1)).tolist()


def script_start(count: int) -> list[list[float]]:
    """x, y and pixels a step, in whole numbers so that all agree. Neighbours in the list start close."""
    rng = np.random.default_rng(3)
    places = rng.integers(0, HEIGHT, (count // 2 + 1, 2)).repeat(2, axis=0)[:count] + rng.integers(
        0, 20, (count, 2)
    )
    return (
        np.column_stack((places, rng.integers(-3, 4, (count // 2 + 1, 2)).repeat(2, axis=0)[:count]))
        .astype(float)
        .tolist()
    )


def check_swarm(count: int, steps: int, position: Any, frames: Any) -> None:
    """Every sprite must be where, and on the frame that, the closed form says."""
    start, velocity, phase = swarm_start(count)
    size = np.array((WIDTH, HEIGHT))
    off = np.abs((np.asarray(position) - start - velocity * steps * DT + size / 2) % size - size / 2)
    inside = (np.asarray(position) >= 0).all() and (np.asarray(position) <= size).all()
    if off.max() > 0.1 or not inside:
        raise SystemExit(f"sprites are up to {off.max():.2f} px from where they should be, or out of bounds")
    wrong = np.count_nonzero(np.asarray(frames) != (phase * FRAMES + steps * DT * FPS).astype(int) % FRAMES)
    if wrong > count // 10_000:  # float time may be on the other side of a boundary
        raise SystemExit(f"{wrong} of {count} sprites show the wrong frame")


def check_picture(pixels: np.ndarray, in_view: int) -> None:
    """About as much of the black window must be covered as that many scattered sprites would cover."""
    solid = np.mean([np.count_nonzero(np.asarray(frame)[..., 3]) for frame in art()])
    expected = 1 - math.exp(-in_view * solid / (WIDTH * HEIGHT))
    covered = pixels[..., :3].any(axis=-1).mean()
    if not 0.7 * expected < covered < 1.5 * expected:
        raise SystemExit(f"{covered:.2%} of the picture is covered, where {expected:.2%} is expected")
