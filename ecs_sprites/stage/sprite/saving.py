"""Sprites as plain data, so that a saved world needs no other file."""

import dataclasses
import hashlib
from typing import Any

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.directions import plain_turns, turns_from
from ecs_sprites.assets.machine import Machine
from ecs_sprites.assets.options import BORDERS
from ecs_sprites.assets.sprite import ANCHORS, FILTERS, Frame, SpriteDef
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Either, ListOf, Number, String

_POINT, _RECT = ListOf(Number(), 2), ListOf(Number(), 4)
_WHOLE_PAIR = ListOf(Number(0, whole=True), 2)
_ANCHOR = Either((String(tuple(ANCHORS)), _POINT))
LEFT_OUT, _FREED = "<left out>", "<freed"
"""How the `SpriteDef.name` begins of one whose pixels a save does not hold, and of one that was freed."""
_NO_PIXELS = np.zeros((0, 0, 4), np.uint8)


def bare(sprite: SpriteDef, name: str) -> SpriteDef:
    """`sprite` with no pixels."""
    frames = tuple(dataclasses.replace(frame, pixels=_NO_PIXELS) for frame in sprite.frames)
    return dataclasses.replace(sprite, frames=frames, name=name)


def is_bare(sprite: SpriteDef) -> bool:
    """Whether its pixels were left out or freed."""
    return sprite.name.startswith((LEFT_OUT, _FREED))


def freed_name(sprite: SpriteDef) -> str:
    """What `sprite` is called once it is freed: by that, the same pixels are known again."""
    if is_bare(sprite):
        return sprite.name
    digest = hashlib.sha256()
    for frame in sprite.frames:
        digest.update(repr((frame.name, frame.size, frame.offset, frame.pixels.shape)).encode())
        digest.update(frame.pixels.tobytes())
    return f"{_FREED} {digest.hexdigest()}>"


def sprite_data(sprite: SpriteDef) -> dict[str, Any]:
    """Everything in `sprite`."""
    return {
        "name": sprite.name,
        "pixels": np.concatenate([frame.pixels.reshape(-1) for frame in sprite.frames]),
        "frames": [
            (f.name, f.pixels.shape[:2], f.size, f.offset, f.anchor, f.duration, f.index)
            for f in sprite.frames
        ],
        "actions": {name: action.options() for name, action in sprite.actions.items()},
        "anchor": sprite.anchor,
        "filter": sprite.filter,
        "boxes": sprite.boxes,
        "points": sprite.points,
        "body": sprite.body,
        "machine": sprite.machine and sprite.machine.options,
        "sounds": dict(sprite.sounds),
        "nine_slices": {n: frame.nine_slice for n, frame in enumerate(sprite.frames) if frame.nine_slice},
        **plain_turns(sprite.directions, sprite.turns),
    }


def sprite_from(data: dict[str, Any]) -> SpriteDef:
    """The sprite that `sprite_data` described. The data comes from a file, so it is checked."""
    limits.check("frames", len(data["frames"]), "frames of a sprite")
    frames, at, pixels = [], 0, data["pixels"].astype(np.uint8, casting="equiv", copy=False)
    for name, shape, size, offset, anchor, duration, index in data["frames"]:
        String().check(name)
        _WHOLE_PAIR.check(shape)
        _WHOLE_PAIR.check(size)
        ListOf(Number(-(2**24), 2**24, whole=True), 2).check(offset)
        _POINT.check((0, 0) if anchor is None else anchor)
        limits.check("image_pixels", max(size[0], 1) * max(size[1], 1), "pixels in a frame")
        end = at + shape[0] * shape[1] * 4
        frames.append(Frame(name, pixels[at:end].reshape(*shape, 4), size, offset, anchor, duration, index))
        at = end
    for number, borders in data.get("nine_slices", {}).items():
        Number(0, len(frames) - 1, whole=True).check(number)
        BORDERS.check(borders)
        frames[number] = frames[number].sliced(borders)
    _ANCHOR.check(data["anchor"])
    String(FILTERS).check(data["filter"])
    _RECT.check((0, 0, 0, 0) if data["body"] is None else data["body"])
    for spec, shapes in ((_RECT, data["boxes"]), (_POINT, data["points"])):
        for by_frame in shapes.values():
            ListOf(Number(0, len(frames) - 1, whole=True)).check(list(by_frame))
            ListOf(spec).check(list(by_frame.values()))
    actions = {name: Action(**options) for name, options in data["actions"].items()}
    ListOf(String()).check([*actions, *data["boxes"], *data["points"]])
    machine = None if data["machine"] is None else Machine(data["machine"], actions)
    plain = {key: data[key] for key in ("name", "anchor", "filter", "boxes", "points", "body")}
    sounds = data.get("sounds", {})
    ListOf(String()).check(list(sounds.values()))
    return SpriteDef(tuple(frames), actions, machine=machine, sounds=sounds, **plain, **turns_from(data))
