"""What the atlas formats share: values that may be spelt as text, page images, and frames cut from them."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import Any

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.cutting import crop
from ecs_sprites.assets.decoding import read_image
from ecs_sprites.assets.files import warn
from ecs_sprites.assets.images import IMAGE_SUFFIXES, check_size
from ecs_sprites.assets.naming import numbered_actions
from ecs_sprites.assets.options import MAX_COORDINATE
from ecs_sprites.assets.paths import Location, find, resolve
from ecs_sprites.assets.sprite import Frame, Point, SpriteDef
from ecs_sprites.errors import EcsSpritesError, FileError, KeyPath
from ecs_sprites.limiting import limits

_LIKELY_SUFFIXES = (".png", *sorted(IMAGE_SUFFIXES - {".png"}))


class JsonObject(dict[str, Any]):
    """A JSON object that also keeps its pairs if a key is `repeated`."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.repeated = pairs if len(pairs) > len(self) else None


class Fields:
    """A table at `key` in a file. A missing or mistyped value is a `FileError` with its key path."""

    def __init__(self, values: Any, key: KeyPath = ()) -> None:
        if not isinstance(values, Mapping):
            raise FileError(f"expected a table, got {reprlib.repr(values)}", key=key)
        self.values, self.key = values, key

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def table(self, name: str) -> Fields:
        """The table called `name`; an empty one if it is absent."""
        return Fields(self.values[name] if name in self else {}, (*self.key, name))

    def items(self, name: str) -> list[Any]:
        """The list called `name`; an empty one if it is absent."""
        value = self._get(name, [])
        if not isinstance(value, list):
            raise self._mismatch(name, "a list")
        return value

    def tables(self, name: str) -> list[Fields]:
        """The tables in the list called `name`."""
        return [Fields(item, (*self.key, name, index)) for index, item in enumerate(self.items(name))]

    def rows(self, name: str, width: int) -> np.ndarray:
        """A list of lists, each of `width` numbers."""
        with suppress(TypeError, ValueError, OverflowError):
            rows = np.array(self._get(name, None), float)
            if rows.shape[1:] == (width,) and (np.abs(rows) <= MAX_COORDINATE).all():
                return rows
        raise self._mismatch(name, f"lists of {width} numbers")

    def entries(self, name: str) -> Iterator[tuple[str, Fields]]:
        """Named tables, from a table (repeated keys too) or from a list where each has a ``filename``."""
        value = self._get(name, None)
        if isinstance(value, JsonObject):
            for each, item in value.repeated or value.items():
                yield each, Fields(item, (*self.key, name, each))
        else:
            for index, entry in enumerate(self.tables(name)):
                yield entry.text("filename", entry.text("name", str(index))), entry

    def text(self, name: str, default: str | None = None) -> str:
        """A string, or a number as one."""
        value = self._get(name, default)
        if not isinstance(value, str | int | float) or isinstance(value, bool):
            raise self._mismatch(name, "a string")
        return str(value)

    def number(self, name: str, default: float | None = None) -> float:
        """A number of a size that art can have."""
        value = self._get(name, default)
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(value, bool) and abs(number := float(value)) <= MAX_COORDINATE:
                return number
        raise self._mismatch(name, "a number")

    def numbers(self, name: str, keys: Iterable[str]) -> Any:
        """The numbers under `keys` in the table called `name`, as a tuple; None if there is no such table."""
        return tuple(map(self.table(name).number, keys)) if name in self else None

    def whole(self, name: str, default: int | None = None) -> int:
        """A whole number."""
        number = self.number(name, default)
        if number != int(number):
            raise self._mismatch(name, "a whole number")
        return int(number)

    def flag(self, name: str) -> bool:
        """True or false; false if it is absent."""
        spelt = str(self._get(name, False)).strip().lower()
        if spelt not in ("true", "false", "1", "0"):
            raise self._mismatch(name, "true or false")
        return spelt in ("true", "1")

    def _get(self, name: str, default: Any) -> Any:
        value = self.values.get(name)
        if value is None and default is None:
            raise FileError(f"needs {name}", key=self.key)
        return default if value is None else value

    def _mismatch(self, name: str, expected: str) -> FileError:
        return FileError(f"expected {expected}, got {reprlib.repr(self.values[name])}", key=(*self.key, name))


class Sheets:
    """The pages and frames of one atlas, as it is read."""

    def __init__(self, file: Location) -> None:
        self.file, self.frames, self._warned = file, list[Frame](), set[str]()
        self._pages = self._page_pixels = self._frame_pixels = 0
        stem, _, inner = file.stem.rpartition(".")
        self.name = stem if stem and inner.lower() in ("atlas", "ase", "aseprite", "png") else file.stem

    def warn_once(self, feature: str, message: str) -> None:
        """Warn about `feature`, unless another frame or page already has."""
        if feature not in self._warned:
            self._warned.add(feature)
            warn(self.file, message)

    def sprite(self, actions: dict[str, Action], loose: Iterable[int]) -> SpriteDef:
        """The frames with `actions`, and with those that the names of the `loose` frames imply."""
        for name, action in numbered_actions((n, self.frames[n].name) for n in loose).items():
            actions.setdefault(name, action)
        return SpriteDef(tuple(self.frames), actions, name=self.name)

    def slice_last(self, read_borders: Callable[[], Sequence[float]]) -> None:
        """Give the last frame nine-slice borders: left, top, right and bottom. Bad ones are a warning."""
        try:
            self.frames[-1] = self.frames[-1].sliced(read_borders())
        except EcsSpritesError as error:
            self.warn_once("nine-slice", f"its nine-slice borders are left out: {error.message}")

    def page(self, named_in: Location, written: str, size: Point, scale: float, alone: bool) -> np.ndarray:
        """The image that `named_in` calls `written` and says is `size` (0 where it doesn't say).

        Only a file that names one page `alone` may fall back on the image of its own stem.
        """
        if scale > 0 and scale != 1:
            message = f"scale {scale:g} is not applied: frames keep their stored size; give entities"
            self.warn_once("scale", f"{message} scale = {1 / scale:g} for the original size")
        self._pages += 1
        limits.check("atlas_pages", self._pages, "pages in the atlas")
        image = _find_page(named_in, written, alone)
        pixels = read_image(image)
        height, width = pixels.shape[:2]
        self._page_pixels += width * height
        limits.check("total_pixels", self._page_pixels, "pixels in the atlas's pages")
        if all(size) and size != (width, height):
            warn(named_in, f"says that {image.name} is {size[0]:g}x{size[1]:g}, but it is {width}x{height}")
        return pixels

    def add(self, frame: Frame) -> None:
        """Add a frame as its file gives it, with a size and an offset that may not fit its pixels."""
        name, pixels, size, offset, anchor = frame.name, frame.pixels, frame.size, frame.offset, frame.anchor
        height, width = pixels.shape[:2]
        if min(size) < 0:
            raise FileError(f"frame {name} has a size of {size[0]}x{size[1]}")
        if not pixels.size:
            size, offset = (max(size[0], 1), max(size[1], 1)), (0, 0)
        elif min(offset) < 0 or offset[0] + width > size[0] or offset[1] + height > size[1]:
            self.warn_once(
                "overhang",
                f"{name}, {width}x{height} at {offset}, overhangs its untrimmed size of "
                f"{size[0]}x{size[1]}; such frames are enlarged around their anchor",
            )
            left, top = min(offset[0], 0), min(offset[1], 0)
            x, y = anchor or (size[0] / 2, size[1] / 2)
            anchor = (x - left, y - top)
            size = (max(size[0], offset[0] + width) - left, max(size[1], offset[1] + height) - top)
            offset = (offset[0] - left, offset[1] - top)
        check_size(*size, "frame")
        self._frame_pixels += size[0] * size[1]
        limits.check("total_pixels", self._frame_pixels, "pixels in the sprite's frames")
        limits.check("frames", len(self.frames) + 1, "frames in the sprite")
        self.frames.append(Frame(name, pixels, size, offset, anchor, frame.duration, frame.index))


def region(page: np.ndarray, name: str, rect: tuple[int, int, int, int], clockwise: int = 0) -> np.ndarray:
    """The upright pixels of a frame that was turned `clockwise` quarters and stored in `rect`."""
    pixels = crop(page, rect, f"frame {name}")
    return np.rot90(pixels, clockwise) if clockwise else pixels


def _find_page(atlas: Location, written: str, alone: bool) -> Location:
    folder, path = atlas.parent, PureWindowsPath(written)
    beside = [path.name]
    if alone:
        stems = dict.fromkeys((atlas.stem, atlas.stem.rpartition(".")[0] or atlas.stem))
        beside += [stem + suffix for stem in stems for suffix in (path.suffix, *_LIKELY_SUFFIXES, "")]
    # An absolute path is where the image was on the artist's machine, so a copy beside the atlas comes first.
    for candidate in [*beside, written] if path.anchor else [written, *beside]:
        found = find(folder, candidate)
        if found is None or found == atlas or found.is_folder():
            continue
        if candidate not in (written, path.name) and found.suffix not in IMAGE_SUFFIXES:
            continue
        if written and candidate != written:
            warn(atlas, f"names its image {written}; using {found.name}, which is beside it")
        return found
    if not written:
        raise FileError(f"names no image, and there is no {atlas.stem}.png beside it")
    return resolve(folder, written)
