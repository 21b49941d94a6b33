"""Comparing a picture with one that was approved."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.atomic import atomic_write

UPDATE_VARIABLE = "ECS_SPRITES_UPDATE_GOLDEN"


def assert_image(
    actual: Any, golden: str | os.PathLike[str], *, tolerance: int = 0, max_pixels: int = 0
) -> None:
    """Fail unless `actual` (a world, a director, an image or an array) looks like the PNG file `golden`.

    A pixel differs if a channel is off by more than `tolerance` levels, and `max_pixels` may differ. On
    failure, ``NAME.actual.png`` and ``NAME.diff.png`` are written beside `golden`. A world is drawn by the
    software back end. With ``ECS_SPRITES_UPDATE_GOLDEN=1`` in the environment, `golden` is written.
    """
    __tracebackhide__ = True
    image = (
        actual.render(backend="software") if hasattr(actual, "render_array") else load_sprite(actual).image()
    )
    path = Path(golden)
    actual_path, diff_path = (path.with_name(f"{path.stem}.{part}.png") for part in ("actual", "diff"))
    if os.environ.get(UPDATE_VARIABLE) == "1":
        _write(image, path)
    if not path.exists():
        _write(image, actual_path)
        raise AssertionError(
            f"{path} does not exist; look at {actual_path}, then run with {UPDATE_VARIABLE}=1"
        )
    expected = load_sprite(path).image()
    size = (max(image.width, expected.width), max(image.height, expected.height))
    wanted, got = (np.array(each.crop((0, 0, *size))) for each in (expected, image))
    off = np.abs(wanted.astype(np.int16) - got).max(axis=-1)
    off[(wanted[..., 3] == 0) & (got[..., 3] == 0)] = 0  # the colour of a transparent pixel cannot be seen
    wrong = off > tolerance
    if image.size == expected.size and wrong.sum() <= max_pixels:
        for stale in (actual_path, diff_path):
            stale.unlink(missing_ok=True)
        return
    marked = np.array(Image.fromarray(got).convert("L").point(lambda level: level // 3).convert("RGBA"))
    marked[wrong] = (255, 0, 255, 255)
    _write(image, actual_path)
    _write(Image.fromarray(np.concatenate((wanted, got, marked), axis=1)), diff_path)
    if image.size != expected.size:
        fault = (
            f"the picture is {image.width}x{image.height}, and {path} is {expected.width}x{expected.height}"
        )
    else:
        fault = f"{wrong.sum()} of {wrong.size} pixels differ from {path}, by up to {off.max()} levels"
    raise AssertionError(f"{fault}; {diff_path} shows expected, actual and the difference")


def _write(image: Image.Image, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(path) as stream:
        image.save(stream, "PNG")
