"""What every reader yields: a sprite's frames, actions, anchor and boxes."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ecs_sprites.assets.action import Action, unrolled_bytes
from ecs_sprites.assets.budget import ENTRY_BYTES, FRAME_BYTES, spend
from ecs_sprites.assets.directions import Turns, check_turns
from ecs_sprites.assets.machine import Machine
from ecs_sprites.ecs import Pair
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.limiting import limits

if TYPE_CHECKING:
    from PIL import Image

Point = tuple[float, float]
Rect = tuple[float, float, float, float]
"""x, y, width and height in pixels, from the top left corner of the untrimmed frame."""
Borders = tuple[int, int, int, int]
"""Left, top, right and bottom: the pixels at each side of a frame that keep their size when it is sized."""

_MOST_SHOWN = 256
FILTERS = ("nearest", "linear", "smooth")
ANCHORS: dict[str, Point] = {
    "top-left": (0, 0),
    "top": (0.5, 0),
    "top-right": (1, 0),
    "left": (0, 0.5),
    "center": (0.5, 0.5),
    "right": (1, 0.5),
    "bottom-left": (0, 1),
    "bottom": (0.5, 1),
    "bottom-right": (1, 1),
}


@dataclass(frozen=True, eq=False)
class Frame:
    """One picture: upright RGBA `pixels`, which lie at `offset` in a transparent frame of `size`."""

    name: str
    pixels: np.ndarray
    """Height x width x 4 bytes, not premultiplied. Either side may be 0 for a blank frame."""
    size: tuple[int, int]
    offset: tuple[int, int] = (0, 0)
    anchor: Point | None = None
    """In pixels on the untrimmed frame; None leaves it to the sprite."""
    duration: float | None = None
    """Seconds, if its file times each frame; an action that is given no timing uses it."""
    index: int | None = None
    """Its number among the frames that share its name, in a libGDX atlas."""
    nine_slice: Borders | None = None

    def __post_init__(self) -> None:
        # The offset stays a plain tuple, because Pillow's `paste` joins another to it with `+=`.
        object.__setattr__(self, "size", Pair(self.size))

    def sliced(self, borders: Sequence[float]) -> Frame:
        """A copy with `borders` as its `nine_slice`, which must fit in it."""
        left, top, right, bottom = map(int, borders)
        if min(borders) < 0 or left + right > self.size[0] or top + bottom > self.size[1]:
            raise InvalidValueError(
                f"the nine-slice borders {[left, top, right, bottom]} (left, top, right, bottom) do not fit "
                f"in the frame {self.name!r}, which is {self.size[0]}x{self.size[1]}"
            )
        return replace(self, nine_slice=(left, top, right, bottom))


@dataclass(frozen=True, eq=False, repr=False)
class SpriteDef:
    """A sprite's art and animation, with no GL in it. Make one with `load_sprite`."""

    frames: tuple[Frame, ...]
    actions: Mapping[str, Action] = field(default_factory=dict)
    name: str = ""
    """What its file calls it, or else the file's stem."""
    anchor: str | Point = "center"
    """For the frames that have none of their own: a name, or a point in pixels."""
    filter: str = "nearest"
    boxes: Mapping[str, Mapping[int, Rect]] = field(default_factory=dict)
    """For each name, the box on each frame number that has one."""
    points: Mapping[str, Mapping[int, Point]] = field(default_factory=dict)
    """For each name, the point on each frame number that has one, in pixels from its top left corner."""
    body: Rect | None = None
    """The box that doesn't change with the frame, measured on frame 0. None means the whole frame."""
    machine: Machine | None = None
    sounds: Mapping[str, str] = field(default_factory=dict)
    """For a marker, the name of the sound that it plays."""
    centers: Mapping[str, Mapping[int, Rect]] = field(default_factory=dict)
    """For each box that is a nine-slice in an Aseprite file, its middle part, from the box's corner."""
    directions: tuple[str, ...] = ()
    """Those that the art shows. It also faces the mirror images of these."""
    turns: Turns = field(default_factory=dict)
    """For each action that differs by direction, its frames in each of `directions`."""

    def __post_init__(self) -> None:
        if not self.frames:
            raise InvalidValueError("a sprite needs at least one frame")
        for name, action in self.actions.items():
            if max(action.frames) >= len(self.frames):
                message = f"frame {max(action.frames)} is past the sprite's {len(self.frames)} frames"
                raise InvalidValueError(message, key=("actions", name, "frames"))
        limits.check("load_bytes", table_bytes(self), "bytes in the sprite's frames and repeated actions")
        if self.directions or self.turns:
            check_turns(self.directions, self.turns, self.actions, len(self.frames))
        markers = dict.fromkeys(marker for action in self.actions.values() for marker in action.markers)
        for marker in self.sounds:
            if marker not in markers:
                message = f"no action has a marker {marker!r}{suggest(marker, markers)}"
                raise UnknownNameError(message, key=("sounds", marker))

    @cached_property
    def frame_names(self) -> list[str]:
        """One name for each frame, in order."""
        return [frame.name for frame in self.frames]

    def frame_number(self, frame: str | int) -> int:
        """The number of a frame given by name (the first that has it) or by number."""
        if isinstance(frame, str):
            if frame not in self._numbers:
                raise UnknownNameError(f"unknown frame {frame!r}{suggest(frame, self._numbers)}")
            return self._numbers[frame]
        if not isinstance(frame, int | np.integer) or not 0 <= frame < len(self.frames):
            raise UnknownNameError(f"no frame {frame!r}; they run from 0 to {len(self.frames) - 1}")
        return operator.index(frame)

    def image(self, frame: str | int = 0) -> Image.Image:
        """A frame as a new RGBA image, upright and at its untrimmed size."""
        from PIL import Image

        found = self.frames[self.frame_number(frame)]
        image = Image.new("RGBA", found.size)
        if found.pixels.size:
            image.paste(Image.fromarray(np.ascontiguousarray(found.pixels)), found.offset)
        return image

    def anchor_of(self, frame: str | int = 0) -> Point:
        """A frame's anchor in pixels from its untrimmed top left corner."""
        found = self.frames[self.frame_number(frame)]
        if found.anchor is not None:
            return found.anchor
        if isinstance(self.anchor, str):
            across, down = ANCHORS[self.anchor]
            return (found.size[0] * across, found.size[1] * down)
        return self.anchor

    @cached_property
    def _bodies(self) -> list[Rect]:
        """Each frame's body box, from its anchor. Undeclared, it is the same throughout an action."""
        like = {
            frame: each.frames[0]
            for name, each in reversed(list(self.actions.items()))
            for frames in self.turns.get(name, [each.frames])
            for frame in frames
        }
        boxes = []
        for number in range(len(self.frames)):
            model = 0 if self.body else like.get(number, number)
            x, y, width, height = self.body or (0, 0, *self.frames[model].size)
            anchor_x, anchor_y = self.anchor_of(model)
            boxes.append((x - anchor_x, y - anchor_y, width, height))
        return boxes

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in reversed(list(enumerate(self.frame_names)))}

    def _repr_png_(self) -> bytes:
        """What a notebook shows: its contact sheet, or that of its first frames."""
        from ecs_sprites.assets.contact_sheet import contact_sheet
        from ecs_sprites.assets.images import png_bytes

        first = SpriteDef(self.frames[:_MOST_SHOWN], name=self.name, anchor=self.anchor)
        return png_bytes(contact_sheet(self if len(self.frames) <= _MOST_SHOWN else first))

    def __repr__(self) -> str:
        return f"<SpriteDef {self.name!r}: {len(self.frames)} frames, actions {list(self.actions)}>"


def untrimmed(frame: Frame) -> np.ndarray:
    """The pixels of `frame` with their transparent margins."""
    (width, height), (x, y) = frame.size, frame.offset
    if frame.pixels.shape[:2] == (height, width):
        return frame.pixels
    limits.check("image_pixels", width * height, "pixels in an untrimmed frame")
    spend(4 * width * height, "the untrimmed frames")
    pixels = np.zeros((height, width, 4), np.uint8)
    pixels[y : y + frame.pixels.shape[0], x : x + frame.pixels.shape[1]] = frame.pixels
    return pixels


def body_boxes(sprite: SpriteDef) -> list[Rect]:
    """Each frame's body box, in pixels from its anchor."""
    return sprite._bodies


def plain_marks(marks: Mapping[str, Mapping[int, Sequence[float]]]) -> dict[str, dict[str, list[float]]]:
    """Boxes or points by name and frame number, as JSON can hold them."""
    return {name: {str(n): list(by_frame[n]) for n in sorted(by_frame)} for name, by_frame in marks.items()}


def mark_count(sprite: SpriteDef) -> int:
    """How many boxes and points there are on all the frames of `sprite`."""
    return sum(map(len, (*sprite.boxes.values(), *sprite.points.values())))


def table_bytes(sprite: SpriteDef) -> int:
    """About how much memory `sprite` takes in a world, apart from its pixels."""
    actions = sum(map(unrolled_bytes, sprite.actions.values()))
    return FRAME_BYTES * len(sprite.frames) + ENTRY_BYTES * mark_count(sprite) + actions


def fitted_body(sprite: SpriteDef) -> Rect | None:
    """The box, on frame 0, round all that is not transparent in any frame; None if nothing is."""
    corners = []
    for number, frame in enumerate(sprite.frames):
        columns, rows = (np.flatnonzero(frame.pixels[..., 3].any(axis=axis)) for axis in (0, 1))
        if len(rows):
            shift = np.add(frame.offset, sprite.anchor_of(0)) - sprite.anchor_of(number)
            corners += [np.add(shift, (columns[0], rows[0])), np.add(shift, (columns[-1] + 1, rows[-1] + 1))]
    if not corners:
        return None
    x, y, width, height = map(float, (*np.min(corners, axis=0), *np.ptp(corners, axis=0)))
    return x, y, width, height
