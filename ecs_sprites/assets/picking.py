"""What a user picks: frames by number, name, range, pattern or grid cell, and layers by name or pattern."""

import fnmatch
import itertools
import re
import sys
from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ecs_sprites.assets.cutting import Cells
from ecs_sprites.assets.naming import without_extension
from ecs_sprites.assets.paths import composed, is_pattern, natural_key
from ecs_sprites.assets.sprite import Frame
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest, under_key
from ecs_sprites.limiting import limits

_RANGE = re.compile(r"\s*([0-9]{1,18})\s*(?:[-\u2013]\s*([0-9]{1,18})\s*)?")


class FramePicker:
    """Turns what a user writes for `frames` into frame numbers."""

    def __init__(self, frames: Sequence[Frame], cells: Cells) -> None:
        self._frames, self._cells = frames, cells

    def pick(self, wanted: Any) -> list[int]:
        """The numbers of one choice, or of a list of them."""
        if isinstance(wanted, str | int | np.integer):
            return self._one(wanted)
        numbers: list[int] = []
        for index, item in enumerate(wanted):
            with under_key(index):
                numbers += self._one(item) if isinstance(item, str | int | np.integer) else self._cell(*item)
                limits.check("frames", len(numbers), "frames of an action")
        return numbers

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        """Each frame's name, and its nicknames: "run_1" for "run_1.png", or for "run" with index 1."""
        names: dict[str, list[int]] = {}
        nicknames: dict[str, list[int]] = {}
        for number, frame in sorted(enumerate(self._frames), key=lambda pair: pair[1].index or 0):
            name = composed(frame.name)
            names.setdefault(name, []).append(number)
            nickname = without_extension(name) if frame.index is None else f"{name}_{frame.index}"
            nicknames.setdefault(nickname, []).append(number)
        return nicknames | names

    @cached_property
    def _sorted_names(self) -> list[str]:
        return sorted(self._by_name)

    def _one(self, wanted: Any) -> list[int]:
        text = composed(str(wanted))
        if isinstance(wanted, str) and text in self._by_name:
            return list(self._by_name[text])
        if (span := _span(text)) is not None:
            count = len(self._frames)
            if (last := max(span[0], span[-1])) >= count:
                raise UnknownNameError(f"no frame {last}; there are {count}, from 0 to {count - 1}")
            return list(span)
        # Only names that start as the pattern does are tried, so that many patterns cost linear time.
        start = re.split(r"[*?\[]", text)[0]
        first, last = (bisect_left(self._sorted_names, end) for end in (start, start + chr(sys.maxunicode)))
        matches = re.compile(fnmatch.translate(text)).match
        names = sorted(filter(matches, self._sorted_names[first:last]), key=natural_key)
        if not names:
            hint = suggest(text, dict.fromkeys(frame.name for frame in self._frames))
            problem = "no frame matches" if is_pattern(text) else "unknown frame"
            raise UnknownNameError(f"{problem} {text!r}{hint}")
        return list(dict.fromkeys(number for name in names for number in self._by_name[name]))

    def _cell(self, column: Any, row: Any) -> list[int]:
        if not self._cells:
            raise InvalidValueError("a [column, row] cell needs grid")
        columns, rows = _span(str(column)), _span(str(row))
        if columns is None or rows is None:
            raise InvalidValueError(f'expected numbers or ranges such as "0-3", got [{column!r}, {row!r}]')
        numbers = []
        for cell in ((across, down) for down in rows for across in columns):
            if cell not in self._cells:
                wide, high = (max(each[axis] for each in self._cells) + 1 for axis in (0, 1))
                raise UnknownNameError(f"no cell {list(cell)} in the grid of {wide} columns and {high} rows")
            numbers.append(self._cells[cell])
        return numbers


def _span(text: str) -> range | None:
    found = _RANGE.fullmatch(text)
    if found is None:
        return None
    first, last = int(found[1]), int(found[2] or found[1])
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


class LayerChoice:
    """The `layers` option, which may apply to several files; None draws the layers that are visible."""

    def __init__(self, wanted: str | Sequence[str] | None = None) -> None:
        self.wanted = None if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)
        self._offered, self._matched = dict[str, None](), set[str]()

    def asks_for(self, name: str, path: str) -> bool:
        """Whether the option names the layer, which a file offers, or has a pattern that fits it."""
        pairs = itertools.product(self.wanted or (), (composed(name), composed(path)))
        asking = {x for x, each in pairs if each == composed(x) or fnmatch.fnmatchcase(each, composed(x))}
        self._offered[path] = None
        self._matched |= asking
        return bool(asking)

    def check(self) -> None:
        """Raise if something that was asked for is in none of the files read."""
        for wanted in self.wanted or ():
            if not self._offered:
                raise InvalidValueError("only .aseprite and .ase files have layers")
            if wanted not in self._matched:
                raise UnknownNameError(f"unknown layer {wanted!r}{suggest(wanted, self._offered)}")
