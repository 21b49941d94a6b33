"""Art and worlds that the tests of drawing share."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np

import ecs_sprites as es
from ecs_sprites.render.passes import sprite_pass

ROOT = Path(__file__).resolve().parents[2]
RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WHITE, BLACK, CLEAR = (255, 255, 255, 255), (0, 0, 0, 255), (0, 0, 0, 0)
DRAW_CALLS = [
    *("glDrawArrays", "glDrawElements", "glDrawArraysInstanced", "glDrawElementsInstanced"),
    *("glMultiDrawArrays", "glMultiDrawElements"),
]


def solid(color, width=4, height=None):
    return np.full((height or width, width, 4), color, np.uint8)


def noise(width, height, seed=0, alphas=(255,)):
    """Random colours, never black, with alphas drawn from `alphas`."""
    random = np.random.default_rng(seed)
    pixels = random.integers(1, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = random.choice(alphas, (height, width))
    return pixels


def world_with(size=(32, 24), background="black", anchor="top-left", **arts):
    """A world with a sprite for each keyword: an array, or a list of them. "dot" is 4x4 and white."""
    world = es.World(size, background=background)
    for name, art in {"dot": solid(WHITE), **arts}.items():
        world.add_sprite(name, es.load_sprite(art, anchor=anchor))
    return world


def pixel(world, backend, x, y):
    return world.render(backend).getpixel((x, y))


def inked(world, backend):
    """x, y, width and height of the box round all that is not the background; None if nothing is."""
    ys, xs = (world.render_array(backend) != world.background).any(axis=2).nonzero()
    return (xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1) if len(xs) else None


def difference(first, second):
    """For each pixel, the largest difference of a channel."""
    return np.abs(np.asarray(first, int) - np.asarray(second, int)).max(axis=-1)


def run_python(code, **environment):
    """Run `code` in a new process, with no display unless one is given."""
    inherited = {key: value for key, value in os.environ.items() if key != "DISPLAY"}
    command, env = [sys.executable, "-c", code], {**inherited, **environment}
    done = subprocess.run(command, env=env, cwd=ROOT, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


def packed_picture(system, background):
    """What a render system last packed, as premultiplied pixels."""
    return system._back_end.picture(sprite_pass(system._back_end.scene, None, "stretch", background))
