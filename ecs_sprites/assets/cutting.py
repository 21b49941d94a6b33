"""Cutting images into frames: by a grid, by rectangles or by named parts."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ecs_sprites.assets.budget import FRAME_BYTES, spend
from ecs_sprites.assets.files import in_file, parse_json, parse_toml, read_text
from ecs_sprites.assets.options import PARTS_SPEC
from ecs_sprites.assets.paths import Place, natural_key, resolve
from ecs_sprites.assets.sprite import ANCHORS, Frame, SpriteDef, untrimmed
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.limiting import limits

_Cell = tuple[int, int]
Cells = dict[_Cell, int]
"""The frame number of each column and row of a grid."""

GRID_KEYS = ("grid", "margin", "spacing", "origin", "rows")
CUTTING_KEYS = (*GRID_KEYS, "rects", "parts")


def crop(pixels: np.ndarray, rect: Sequence[int], what: str = "the rectangle") -> np.ndarray:
    """A view of `rect` (x, y, width, height), which must lie inside `pixels`."""
    x, y, width, height = map(int, rect)
    full_height, full_width = pixels.shape[:2]
    if min(x, y, width, height) < 0 or x + width > full_width or y + height > full_height:
        place = f"{width}x{height} at ({x}, {y})"
        raise InvalidValueError(f"{what}, {place}, is outside its {full_width}x{full_height} image")
    return pixels[y : y + height, x : x + width]


def whole_frame(name: str, pixels: np.ndarray, duration: float | None = None) -> Frame:
    """An untrimmed frame."""
    return Frame(name, pixels, (pixels.shape[1], pixels.shape[0]), duration=duration)


def cut(sheets: SpriteDef, options: Mapping[str, Any], folder: Place) -> tuple[SpriteDef, Cells]:
    """The frames that `options` cut from `sheets`: the grid's cells, then rects, then parts."""
    frames: list[Frame] = []
    cells: Cells = {}
    prefix = f"{sheets.name}_" if sheets.name else ""
    for key in GRID_KEYS:
        if key in options and "grid" not in options:
            raise InvalidValueError("needs grid, the size of a cell", key=(key,))
    for key in ("rects", "parts"):
        if key in options and len(sheets.frames) > 1:
            raise InvalidValueError(f"needs a source of one image, not {len(sheets.frames)}", key=(key,))
    images = [untrimmed(sheet) for sheet in sheets.frames]
    if "grid" in options:
        for cell, pixels in _grid(images, options):
            cells[cell] = len(frames)
            frames.append(whole_frame(f"{prefix}{len(frames)}", pixels))
    for index, rect in enumerate(options.get("rects", ())):
        with under_key("rects", index):
            frames.append(_part(f"{prefix}{len(frames)}", images[0], rect))
    if "parts" in options:
        with under_key("parts"):
            frames += _declared_parts(images[0], options["parts"], folder)
    return SpriteDef(tuple(frames), name=sheets.name, anchor=sheets.anchor, filter=sheets.filter), cells


def _grid(images: list[np.ndarray], options: Mapping[str, Any]) -> Iterator[tuple[_Cell, np.ndarray]]:
    (width, height), margin, spacing, origin = (
        np.broadcast_to(options.get(key, 0), 2).tolist() for key in GRID_KEYS[:4]
    )
    left, top = origin[0] + margin[0], origin[1] + margin[1]
    across, down = width + spacing[0], height + spacing[1]
    with under_key("grid"):
        for image in images:
            crop(image, (left, top, width, height), "the first cell")
        shapes = [
            ((image.shape[1] - left - width) // across + 1, (image.shape[0] - top - height) // down + 1)
            for image in images
        ]
        total = sum(options["rows"]) if "rows" in options else sum(a * b for a, b in shapes)
        limits.check("frames", total, "frames in the grid")
        spend(FRAME_BYTES * total, "the grid's frames")
    if not total:
        raise InvalidValueError("a sprite needs at least one frame", key=("rows",))
    # Rows run on from one image to the next, and past the end of the last, where crop refuses them.
    lines = itertools.chain(
        ((image, line) for image, (_, count) in zip(images, shapes, strict=True) for line in range(count)),
        ((images[-1], line) for line in itertools.count(shapes[-1][1])),
    )
    counts = options.get("rows", (columns for columns, count in shapes for _ in range(count)))
    for row, (count, (image, line)) in enumerate(zip(counts, lines, strict=False)):
        with under_key("rows", row):
            for column in range(count):
                rect = (left + column * across, top + line * down, width, height)
                yield (column, row), crop(image, rect, f"cell [{column}, {row}]")


def _declared_parts(image: np.ndarray, parts: Any, folder: Place) -> list[Frame]:
    if not isinstance(parts, str):
        return _parts(image, parts)
    file = resolve(folder, parts)
    text = read_text(file)
    is_json = text.lstrip().startswith("{") or file.suffix == ".json"
    listed = parse_json(text, file) if is_json else parse_toml(text, file)
    wrapped = isinstance(listed, dict) and list(listed) == ["parts"]
    with in_file(file), under_key(*(["parts"] if wrapped else [])):
        listed = listed["parts"] if wrapped else listed
        PARTS_SPEC.check(listed)
        spend(FRAME_BYTES * len(listed), "the parts")
        return _parts(image, listed)


def _parts(image: np.ndarray, parts: Any) -> list[Frame]:
    named = list(parts.items() if isinstance(parts, Mapping) else enumerate(parts))
    if not named:
        raise InvalidValueError("lists no parts")
    if all(str(name).isdigit() for name, _ in named):
        named.sort(key=lambda part: natural_key(str(part[0])))
    frames = []
    for name, part in named:
        with under_key(name):
            declared = part if isinstance(part, Mapping) else {"rect": part}
            frames.append(_part(str(name), image, declared["rect"], declared.get("anchor")))
    return frames


def _part(name: str, image: np.ndarray, rect: Sequence[int], anchor: Any = None) -> Frame:
    width, height = int(rect[2]), int(rect[3])
    if min(width, height) < 1:
        raise InvalidValueError(f"expected [x, y, width, height], got a size of {width}x{height}")
    if isinstance(anchor, str):
        anchor = (width * ANCHORS[anchor][0], height * ANCHORS[anchor][1])
    point = None if anchor is None else (float(anchor[0]), float(anchor[1]))
    return Frame(name, crop(image, rect), (width, height), anchor=point)
