"""``meta.ecs_sprites``: what ``ecs-sprites pack`` adds to TexturePacker JSON, so that nothing is lost."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from ecs_sprites.assets.action import TIMING_KEYS, Action
from ecs_sprites.assets.directions import turns_from
from ecs_sprites.assets.formats.sheets import Fields
from ecs_sprites.assets.machine import MACHINE_SPEC, Machine
from ecs_sprites.assets.naming import UntimedAction
from ecs_sprites.assets.options import BORDERS, BOX, POINT
from ecs_sprites.assets.paths import composed
from ecs_sprites.assets.sprite import FILTERS, Frame, SpriteDef
from ecs_sprites.errors import FileError, suggest, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Keys, ListOf, Number, Spec, String

KEY = "ecs_sprites"
FORMAT = 1

_FRAME = Keys(
    {"key": String(), "name": String(), "anchor": POINT, "duration": Number(0), "nine_slice": BORDERS},
    required=("key",),
    others=Spec(),
)
_ACTION = Keys({"frames": ListOf(Spec()), "step_rate": Number(), **TIMING_KEYS}, required=("frames",))
_SPEC = Keys(
    {
        "name": String(),
        "filter": String(FILTERS),
        "frames": ListOf(_FRAME, least=1),
        "actions": Keys(others=_ACTION),
        "action_order": ListOf(String()),
        "untimed": ListOf(String()),
        "boxes": Keys(others=Keys(others=BOX)),
        "points": Keys(others=Keys(others=POINT)),
        "body": BOX,
        "machine": MACHINE_SPEC,
        "sounds": Keys(others=String()),
    },
    required=("frames",),
    others=Spec(),
)


def check_format(meta: Fields) -> None:
    """Refuse an atlas from a later version, before anything else in it can be misread."""
    if (found := meta.whole("format", FORMAT)) > FORMAT:
        raise FileError(
            f"atlas format {found} is newer than format {FORMAT}, which this version reads; "
            "upgrade ecs-sprites",
            key=(*meta.key, "format"),
        )


def rebuild(meta: Mapping[str, Any], stored: Sequence[Frame]) -> SpriteDef:
    """The sprite that was packed, from the frames on its pages."""
    meta = {key: value for key, value in meta.items() if value is not None}
    _SPEC.check(meta)
    limits.check("frames", len(meta["frames"]), "frames in the atlas")
    by_key = {composed(frame.name): frame for frame in stored} | {frame.name: frame for frame in stored}
    frames = []
    for number, entry in enumerate(meta["frames"]):
        key = entry["key"] if entry["key"] in by_key else composed(entry["key"])
        if key not in by_key:
            raise FileError(f"no page has the frame {key!r}{suggest(key, by_key)}", key=("frames", number))
        anchor = _floats(entry["anchor"]) if "anchor" in entry else by_key[key].anchor
        own = {"name": entry.get("name", key), "anchor": anchor, "duration": entry.get("duration")}
        frame = dataclasses.replace(by_key[key], **own)
        with under_key("frames", number):
            frames.append(frame.sliced(entry["nine_slice"]) if "nine_slice" in entry else frame)
    actions, untimed = {}, set(meta.get("untimed", ()))
    for name, options in meta.get("actions", {}).items():
        with under_key("actions", name):
            actions[name] = (UntimedAction if name in untimed else Action)(**options)
    actions = {name: actions[name] for name in meta.get("action_order", ()) if name in actions} | actions
    with under_key("machine"):
        machine = Machine(meta["machine"], actions) if "machine" in meta else None
    return SpriteDef(
        tuple(frames),
        actions,
        name=meta.get("name", ""),
        filter=meta.get("filter", FILTERS[0]),
        boxes=_by_frame(meta, "boxes", len(frames)),
        points=_by_frame(meta, "points", len(frames)),
        body=_floats(meta["body"]) if "body" in meta else None,
        machine=machine,
        sounds=meta.get("sounds", {}),
        **turns_from(meta),
    )


def _by_frame(meta: Mapping[str, Any], kind: str, count: int) -> dict[str, dict[int, Any]]:
    numbers = {str(number): number for number in range(count)}
    marks = {}
    for name, values in meta.get(kind, {}).items():
        for frame in values:
            if frame not in numbers:
                raise FileError(f"no frame {frame}; they run from 0 to {count - 1}", key=(kind, name))
        marks[name] = {numbers[frame]: _floats(value) for frame, value in values.items()}
    return marks


def _floats(numbers: Sequence[float]) -> Any:
    return tuple(map(float, numbers))
