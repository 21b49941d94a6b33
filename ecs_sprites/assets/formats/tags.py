"""Aseprite's tags and slices, which mean the same in its own files and in its JSON."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.images import check_size
from ecs_sprites.assets.naming import playback, played_in_turn
from ecs_sprites.assets.sprite import Frame, Point, Rect, SpriteDef
from ecs_sprites.errors import FileError, UnknownNameError, suggest, under_key
from ecs_sprites.limiting import limits

DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
_ANCHOR_NAMES = ("anchor", "pivot", "origin")
_MARKS_PER_FRAME = 16
"""Slices hold across frames, so a small file can ask for many; this many times `limits.frames` are let in."""


class Tag(NamedTuple):
    """Frames `first` to `last` inclusive; a `repeat` of 0 is endless."""

    name: str
    first: int
    last: int
    direction: str
    repeat: int


class SliceKey(NamedTuple):
    """A slice from `frame` until its next key. `pivot` and `center` are measured from the box's corner."""

    frame: int
    box: Rect
    pivot: Point | None
    center: Rect | None = None
    """The middle part, if it is a nine-slice."""


Slice = tuple[str, Sequence[SliceKey]]
"""The name and the keys of a rectangle that may move from frame to frame."""


def _unused_name(name: str, taken: Collection[str]) -> str:
    """`name`, or failing that a variant: Aseprite lets tags and slices share one."""
    for candidate in (name, *(f"{name}_{number}" for number in range(2, 20))):
        if candidate not in taken:
            return candidate
    return f"{name}#{len(taken)}"


def _tag_action(tag: Tag, frames: Sequence[Frame], span: range) -> Action:
    """The action of `tag`, whose frame numbers count within `span` of `frames`."""
    if not 0 <= tag.first <= tag.last < len(span):
        covered = f"frames {tag.first} to {tag.last}"
        raise FileError(f"tag {tag.name!r} covers {covered}, but they run from 0 to {len(span) - 1}")
    if tag.direction not in DIRECTIONS:
        hint = suggest(tag.direction, DIRECTIONS)
        raise FileError(f"tag {tag.name!r} has the unknown direction {tag.direction!r}{hint}")
    numbers = span[tag.first : tag.last + 1]
    with under_key(tag.name):
        return Action(
            numbers,
            durations=[frames[number].duration or 0 for number in numbers],
            reverse=tag.direction.endswith("reverse"),
            **playback(len(numbers), tag.repeat, tag.direction.startswith("pingpong")),
        )


def tagged_actions(frames: Sequence[Frame], tags: Iterable[tuple[Tag, range]]) -> dict[str, Action]:
    """An action for each tag and the frames that it counts within; with no tags, one of all the frames."""
    actions: dict[str, Action] = {}
    shown = 0
    for tag, span in tags:
        action = actions[_unused_name(tag.name, actions)] = _tag_action(tag, frames, span)
        shown += len(action.frames) * (action.repeat or 1)
        limits.check("frames", shown // _MARKS_PER_FRAME, "frames in all the tags, in sixteens")
    return actions or played_in_turn(frames)


def with_slices(
    frames: list[Frame], actions: dict[str, Action], title: str, slices: list[Slice], spans: list[range]
) -> SpriteDef:
    """A sprite with a box for each slice and a point for each pivot, in each of `spans` of its frames.

    The anchor is the pivot (or centre) of a slice called anchor, pivot or origin; else the first pivot.
    If just one slice is a nine-slice, its middle part is that of the frames.
    """
    marks = len(slices) * len(frames)
    limits.check("frames", marks // _MARKS_PER_FRAME, "slices times frames, in sixteens")
    boxes: dict[str, dict[int, Any]] = {}
    points: dict[str, dict[int, Point]] = {}
    centers: dict[str, dict[int, Rect]] = {}
    for wanted, keys in slices:
        name = _unused_name(wanted, boxes)
        boxes[name] = {}
        keys = sorted(keys, key=lambda key: key.frame)
        for key, following in zip(keys, [*keys[1:], None], strict=False):
            x, y, width, height = key.box
            if width <= 0 or height <= 0:  # hidden from here on
                continue
            held = [n for span in spans for n in span[key.frame : following.frame if following else None]]
            boxes[name].update(dict.fromkeys(held, tuple(map(float, key.box))))
            if key.center is not None:
                centers.setdefault(name, {}).update(dict.fromkeys(held, key.center))
            pivot = key.pivot or ((width / 2, height / 2) if name.lower() in _ANCHOR_NAMES else None)
            if pivot is not None:
                point = (float(x + pivot[0]), float(y + pivot[1]))
                points.setdefault(name, {}).update(dict.fromkeys(held, point))
    boxes = {name: by_frame for name, by_frame in boxes.items() if by_frame}
    points = {name: by_frame for name, by_frame in points.items() if by_frame}
    anchors = points[min(points, key=lambda name: name.lower() not in _ANCHOR_NAMES)] if points else {}
    for number, anchor in anchors.items():
        frames[number] = dataclasses.replace(frames[number], anchor=anchor)
    for name in centers if len(centers) == 1 else ():
        for number, center in centers[name].items():
            frames[number] = _with_center(frames[number], center, boxes[name][number])
    body = next((box for name in boxes if name.lower() == "body" for box in boxes[name].values()), None)
    return SpriteDef(tuple(frames), actions, title, boxes=boxes, points=points, body=body, centers=centers)


def cut_to_slice(sprite: SpriteDef, name: str) -> SpriteDef:
    """`sprite` with each frame cut down to the slice `name`, and with that slice's borders and pivot."""
    if name not in sprite.boxes:
        raise UnknownNameError(f"the source has no slice {name!r}{suggest(name, sprite.boxes)}")
    boxes, frames = sprite.boxes[name], []
    for number, whole in enumerate(sprite.frames):
        x, y, width, height = map(round, boxes.get(number) or next(iter(boxes.values())))
        check_size(width, height, "slice")
        left, top = x - whole.offset[0], y - whole.offset[1]
        pixels = whole.pixels[max(top, 0) : max(top + height, 0), max(left, 0) : max(left + width, 0)]
        offset = (max(-left, 0), max(-top, 0)) if pixels.size else (0, 0)
        pivot = sprite.points.get(name, {}).get(number)
        anchor = pivot and (pivot[0] - x, pivot[1] - y)
        frame = Frame(whole.name, pixels, (width, height), offset, anchor, whole.duration)
        center = sprite.centers.get(name, {}).get(number)
        frames.append(frame if center is None else _with_center(frame, center, (0, 0)))
    return SpriteDef(tuple(frames), sprite.actions, sprite.name, filter=sprite.filter)


def _with_center(frame: Frame, center: Rect, corner: Sequence[float]) -> Frame:
    """Aseprite lets a slice overhang the canvas, so its middle part is clipped."""
    ends = np.clip(np.cumsum(np.reshape(center, (2, 2)), axis=0) + corner[:2], 0, frame.size)
    return frame.sliced([*ends[0], *(frame.size - ends.max(axis=0))])
