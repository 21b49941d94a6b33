"""libGDX and Spine ``.atlas`` text, in the old syntax (``xy``, ``orig``) and the new (``bounds``)."""

import re
from dataclasses import dataclass, field

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.decoding import unpremultiplied
from ecs_sprites.assets.files import in_file
from ecs_sprites.assets.formats.sheets import Fields, Sheets, region
from ecs_sprites.assets.naming import UntimedAction, without_extension
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.errors import FileError

_ANTICLOCKWISE_QUARTERS = {"false": 0, "true": 1, "0": 0, "90": 1, "180": 2, "270": 3, "-90": 3, "360": 0}
_FIELD = re.compile(r"(\w+)\s*:(?![\\/])(.*)")  # but not C:\art\page.png


@dataclass
class _Paragraph:
    """A name and the ``key: value`` lines under it: a page or a region."""

    name: str
    line: int
    after_gap: bool
    values: dict[str, str] = field(default_factory=dict)
    lines: dict[str, int] = field(default_factory=dict)

    @property
    def is_page(self) -> bool:
        if self.values.keys() & {"xy", "bounds", "orig", "offset", "offsets", "rotate", "index"}:
            return False
        return self.after_gap or without_extension(self.name) != self.name

    def numbers(self, key: str, count: int, default: tuple[int, ...] | None = None) -> tuple[int, ...]:
        if key not in self.values:
            if default is None:
                raise FileError(f"region {self.name} needs bounds, or xy and size")
            return default
        found = re.fullmatch(r"\s*,\s*".join([r"([-+]?[0-9]{1,9})"] * count) + ",?", self.values[key])
        if found is None:
            message = f"expected {count} whole number{'s' * (count > 1)}, got {self.values[key][:60]!r}"
            raise FileError(message, key=(self.name, key), line=self.lines[key])
        return tuple(map(int, found.groups()))


def read(text: str, file: Location) -> SpriteDef:
    """Read every page and region. Regions of one name, with indices, are an action."""
    sheets = Sheets(file)
    blocks = _blocks(text)
    pages = sum(block.is_page for block in blocks)
    page = None
    for block in blocks:
        with in_file(file, block.line):
            if block.is_page:
                page = _page(sheets, block, alone=pages == 1)
            elif page is None:
                raise FileError(f"region {block.name} comes before the name of any page image")
            else:
                _add_region(sheets, page, block)
    if not sheets.frames:
        raise FileError("has no regions")
    runs: dict[str, list[tuple[int, int]]] = {}
    for number, frame in enumerate(sheets.frames):
        if frame.index is not None:
            runs.setdefault(frame.name, []).append((frame.index, number))
    actions: dict[str, Action] = {name: UntimedAction([n for _, n in sorted(x)]) for name, x in runs.items()}
    return sheets.sprite(actions, (n for n, frame in enumerate(sheets.frames) if frame.index is None))


def _blocks(text: str) -> list[_Paragraph]:
    blocks: list[_Paragraph] = []
    after_gap = True
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if found := _FIELD.fullmatch(line):
            if not blocks:  # a header, which says nothing about the pictures
                continue
            key, block = found[1].lower(), blocks[-1]
            if key in block.values and key in ("xy", "bounds", "size"):
                raise FileError(f"{block.name} has {key} twice; a region's name is missing", line=number)
            block.values[key], block.lines[key] = found[2].strip(), number
        elif line:
            blocks.append(_Paragraph(line, number, after_gap))
        after_gap = not line
    return blocks


def _page(sheets: Sheets, block: _Paragraph, alone: bool) -> np.ndarray:
    about = Fields(block.values, (block.name,))
    width, height = block.numbers("size", 2, (0, 0))
    page = sheets.page(sheets.file, block.name, (width, height), about.number("scale", 1), alone)
    return unpremultiplied(page) if about.flag("pma") else page


def _add_region(sheets: Sheets, page: np.ndarray, block: _Paragraph) -> None:
    if "bounds" in block.values:
        x, y, width, height = block.numbers("bounds", 4)
    else:
        x, y, width, height = *block.numbers("xy", 2), *block.numbers("size", 2)
    old_offsets = (*block.numbers("offset", 2, (0, 0)), *block.numbers("orig", 2, (0, 0)))
    left, bottom, full_width, full_height = block.numbers("offsets", 4, old_offsets)
    if not full_width and not full_height:
        full_width, full_height = width, height
    rotate = block.values.get("rotate", "false").lower()
    if rotate not in _ANTICLOCKWISE_QUARTERS:
        message = f"expected true, false or a multiple of 90 degrees, got {rotate!r}"
        raise FileError(message, key=(block.name, "rotate"), line=block.lines["rotate"])
    quarters = _ANTICLOCKWISE_QUARTERS[rotate]
    rect = (x, y, height, width) if quarters % 2 else (x, y, width, height)
    (index,) = block.numbers("index", 1, (-1,))
    pixels, offset = region(page, block.name, rect, -quarters), (left, full_height - height - bottom)
    size = (full_width, full_height)
    sheets.add(Frame(block.name, pixels, size, offset, index=index if index >= 0 else None))
    if "split" in block.values:  # left, right, top, bottom
        sheets.slice_last(lambda: [block.numbers("split", 4)[side] for side in (0, 2, 1, 3)])
