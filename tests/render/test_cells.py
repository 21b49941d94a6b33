"""Frames' cells, beside those that Pillow and numpy make."""

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.kernels.packing import make_cell
from tests.render.helper import noise


def premultiplied(pixels):
    return np.frombuffer(Image.fromarray(pixels).convert("RGBa").tobytes(), np.uint32).reshape(
        pixels.shape[:2]
    )


def test_every_level_is_premultiplied_as_pillow_does_it():
    level, alpha = np.mgrid[:256, :256]
    pixels = np.dstack([level, 255 - level, level * 7 % 256, alpha]).astype(np.uint8)
    assert np.array_equal(make_cell(pixels, 0, 0, 256, 256, False)[1][1:-1, 1:-1], premultiplied(pixels))


@pytest.mark.parametrize("seed", range(60))
def test_a_cell_is_the_inked_part_of_its_frame_with_one_pixel_round_it(seed):
    (width, height, across, down), (x, y) = np.random.default_rng(seed).integers(1, 9, 4), divmod(seed, 9)
    pixels, frame = noise(width, height, seed, (0, 0, 0, 90, 255))[::-1], Image.new("RGBA", (across, down))
    frame.paste(Image.fromarray(pixels), (x - 3, y - 4))
    box, cell = make_cell(pixels, x - 3, y - 4, across, down, True)
    left, top, right, bottom = frame.getbbox() or (0, 0, 0, 0)
    assert box == (left, top, right, bottom)
    assert np.array_equal(
        cell, np.pad(premultiplied(np.array(frame)), 1, "edge")[top : bottom + 2, left : right + 2]
    )
