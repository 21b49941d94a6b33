"""`load_sprite`: read a source, then apply the options of ``[sprites.NAME]`` to it."""

from __future__ import annotations

import dataclasses
import os
import warnings
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ecs_sprites.assets.action import Action, only_pace, overlaid, unrolled_bytes
from ecs_sprites.assets.budget import ENTRY_BYTES, afford, one_load, spend
from ecs_sprites.assets.cutting import CUTTING_KEYS, Cells, cut
from ecs_sprites.assets.directions import Turning
from ecs_sprites.assets.images import keyed
from ecs_sprites.assets.machine import Machine
from ecs_sprites.assets.naming import DEFAULT_ACTION, UntimedAction
from ecs_sprites.assets.options import SHARED_TIMING, SPRITE_SPEC
from ecs_sprites.assets.paths import Place
from ecs_sprites.assets.picking import FramePicker, LayerChoice
from ecs_sprites.assets.sources import Joiner, read_source
from ecs_sprites.assets.sprite import Frame, SpriteDef, fitted_body
from ecs_sprites.colors import parse_color
from ecs_sprites.errors import EcsSpritesWarning, InvalidValueError, UnknownNameError, suggest, under_key

if TYPE_CHECKING:
    from ecs_sprites.declared_hints import SpriteKeywords

# The grid and the colour key also apply to an action's own source; rows, rects and parts don't.
_ACTION_SOURCE_KEYS = ("grid", "margin", "spacing", "origin", "color_key")


def load_sprite(source: Any = None, **options: Unpack[SpriteKeywords]) -> SpriteDef:
    """Load a sprite's art. `options` are the keys of a scene's ``[sprites.NAME]`` table.

    `source` is a file, a folder, a glob, ``"art.zip/hero.png"``, a Pillow image, a numpy array, a list of
    those, or a `SpriteDef` to make a changed copy of. It may be left out if each action has its own.
    """
    return load_sprite_from(".", source, options)


@one_load()
def load_sprite_from(folder: Place, source: Any, options: Mapping[str, Any]) -> SpriteDef:
    """As `load_sprite`, with paths relative to `folder`. Key paths start inside the sprite's table."""
    options, own_sources = _checked(options)
    layers = LayerChoice(options.get("layers"))
    if source is None and not own_sources:
        raise InvalidValueError("needs the key source")
    for key in ("rows", "rects", "parts", "slice"):
        if source is None and key in options:
            raise InvalidValueError("needs the sprite's own source", key=(key,))
    main, cells = (None, {}) if source is None else _art(folder, source, options, layers)
    shared = {key: options[key] for key in _ACTION_SOURCE_KEYS if key in options}
    own_art = {}
    for name, own_source in own_sources.items():
        with under_key("actions", name):
            own_art[name] = _art(folder, own_source, shared, layers)
    with under_key("layers"):
        layers.check()

    joiner = Joiner()
    with under_key("source"):
        if main is not None:
            joiner.add(main)
        starts = {name: joiner.add(art) for name, (art, _) in own_art.items()}
    picker = FramePicker(joiner.frames, cells)
    turning = _turning(main, options, own_art)
    picked: dict[str, list[int]] = {}
    listed = 0
    for name, declared in options.get("actions", {}).items():
        with under_key("actions", name, "frames"):
            if name in own_art:
                art, own_cells = own_art[name]
                wanted = declared.get("frames", range(len(art.frames)))
                picked[name] = [starts[name] + n for n in FramePicker(art.frames, own_cells).pick(wanted)]
            elif "frames" in declared:
                picked[name] = picker.pick(declared["frames"])
            if name in picked:
                listed += len(picked[name])
                picked[name] = turning.share(name, picked[name])
            afford(ENTRY_BYTES * listed, "the actions")
    actions = turning.merge(_actions(main.actions if main else {}, picked, joiner.frames, options))
    base = main or next(iter(own_art.values()))[0]
    with under_key("actions"):
        spend(sum(map(unrolled_bytes, actions.values())), "the actions and their repeats")
    return _finished(base, joiner, actions, picker, turning, options)


def _checked(given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The valid options, and apart from them the sources of actions, which from Python needn't be text."""
    options = {
        key: os.fspath(value) if isinstance(value, os.PathLike) else value
        for key, value in given.items()
        if key != "source" and not (value is None and key in SPRITE_SPEC.keys)
    }
    own_sources = {}
    if isinstance(options.get("actions"), Mapping):
        actions = options["actions"] = dict(options["actions"])
        for name, declared in actions.items():
            if not isinstance(name, str):
                raise InvalidValueError(f"an action's name is a string, not {name!r}", key=("actions",))
            if isinstance(declared, Action):
                actions[name] = {k: v for k, v in declared.options().items() if k != "step_rate"}
            elif isinstance(declared, Mapping):
                actions[name] = {k: v for k, v in declared.items() if k != "source" and v is not None}
                if declared.get("source") is not None:
                    own_sources[name] = declared["source"]
    SPRITE_SPEC.check(options)
    return options, own_sources


def _turning(main: SpriteDef | None, options: dict[str, Any], own_art: Mapping[str, Any]) -> Turning:
    """Also puts the declared actions in `options` in the form that the rest of the loader takes."""
    brought, own, turns = (main.actions, main.directions, main.turns) if main else ({}, (), {})
    directions, declared = tuple(options.get("directions", own)), options.get("actions", {})
    if turns and directions != own:
        raise InvalidValueError(f"the source has its own: {', '.join(own)}", key=("directions",))
    if len(set(directions)) < len(directions):
        raise InvalidValueError("a direction is listed twice", key=("directions",))
    if "directions_in" in options and not directions:
        raise InvalidValueError("it needs directions", key=("directions_in",))
    is_bare = not turns and not own_art and {*brought, *declared} <= {DEFAULT_ACTION}
    if main and is_bare and len(directions) > 1:
        declared = {DEFAULT_ACTION: {"frames": range(len(main.frames)), **declared.get(DEFAULT_ACTION, {})}}
    turning = Turning(directions, turns, declared, options.get("directions_in") == "columns")
    options["actions"] = turning.spread(declared, {k: v for k, v in brought.items() if k not in own_art})
    return turning


def _art(folder: Place, source: Any, options: dict[str, Any], layers: LayerChoice) -> tuple[SpriteDef, Cells]:
    with under_key("source"):
        sprite = read_source(folder, source, layers)
    if "color_key" in options:
        sprite = dataclasses.replace(sprite, frames=_keyed(sprite.frames, options["color_key"]))
    if "slice" in options:
        from ecs_sprites.assets.formats.tags import cut_to_slice

        with under_key("slice"):
            sprite = cut_to_slice(sprite, options["slice"])
    key = next((key for key in CUTTING_KEYS if key in options), None)
    if key is None:
        return sprite, {}
    if len(sprite.frames) > 1 and any(type(action) is Action for action in sprite.actions.values()):
        raise InvalidValueError("the source brings its own frames and actions, and cannot be cut", key=(key,))
    return cut(sprite, options, folder)


def _keyed(frames: tuple[Frame, ...], key: Any) -> tuple[Frame, ...]:
    color = None if isinstance(key, str) and key == "corner" else parse_color(key)
    return tuple(
        dataclasses.replace(frame, pixels=keyed(frame.pixels, color or frame.pixels[0, 0]))
        if frame.pixels.size and (color or frame.pixels[0, 0, 3])
        else frame
        for frame in frames
    )


def _actions(
    brought: Mapping[str, Action], picked: dict[str, list[int]], frames: list[Frame], options: dict[str, Any]
) -> dict[str, Action]:
    """The file's actions and the declared ones, each with the most specific timing that is given."""
    declared = options.get("actions", {})
    shared = {key: options[key] for key in SHARED_TIMING if key in options}
    only_pace(shared)
    if not brought and not picked and (shared or DEFAULT_ACTION in declared):
        brought = {DEFAULT_ACTION: UntimedAction(range(len(frames)))}
    elif picked and list(brought) == [DEFAULT_ACTION] and DEFAULT_ACTION not in declared:
        brought = {}
    # The first action is the one that entities start in: a file's order counts, an implied one doesn't.
    timed = [name for name, action in brought.items() if not isinstance(action, UntimedAction)]
    actions = {}
    shared_applies = False
    for name in dict.fromkeys([*timed, *declared, *brought]):
        own = {key: value for key, value in declared.get(name, {}).items() if key != "frames"}
        takes_shared = name in picked or name not in timed or name == DEFAULT_ACTION
        shared_applies |= takes_shared
        changes = overlaid(shared if takes_shared else {}, own)
        with under_key("actions", name):
            if name in picked:
                durations = [frames[number].duration for number in picked[name]]
                from_file = {"durations": durations} if durations and None not in durations else {}
                actions[name] = Action(picked[name], **overlaid(from_file, changes))
            elif name not in brought:
                hint = suggest(name, brought) if brought else ""
                raise UnknownNameError(f"needs frames, as the source has no action of this name{hint}")
            elif changes:
                kept = brought[name].options()
                if "mode" in changes:
                    kept.pop("repeat", None)
                elif "repeat" in changes and kept["mode"] == "once":
                    kept["mode"] = "loop"
                actions[name] = Action(**overlaid(kept, changes))
            else:
                actions[name] = brought[name]
    if shared and not shared_applies:
        key = next(iter(shared))
        message = f"{key} has no effect, as the source times every action; set actions.NAME.{key}"
        warnings.warn(message, EcsSpritesWarning, stacklevel=5)
    return actions


def _finished(
    base: SpriteDef,
    joiner: Joiner,
    actions: dict[str, Action],
    picker: FramePicker,
    turning: Turning,
    options: Mapping[str, Any],
) -> SpriteDef:
    frames, anchor = joiner.frames, options.get("anchor", base.anchor)
    if "anchor" in options:
        frames = [f if f.anchor is None else dataclasses.replace(f, anchor=None) for f in frames]
    if "nine_slice" in options:
        with under_key("nine_slice"):
            frames = [frame.sliced(np.broadcast_to(options["nine_slice"], 4).tolist()) for frame in frames]
    for kind, marks in joiner.marks.items():
        for name, declared in options.get(kind, {}).items():
            with under_key(kind, name):
                marks[name] = _by_frame(declared, picker, len(frames))
                spend(ENTRY_BYTES * len(marks[name]), "the boxes and points")
    with under_key("body"):
        is_fitted = isinstance(options.get("body"), str)
        body = _floats(options["body"]) if "body" in options and not is_fitted else base.body
    with under_key("machine"):
        declaration = options.get("machine", base.machine.options if base.machine else None)
        machine = None if declaration is None else Machine(declaration, actions)
    sprite = SpriteDef(
        tuple(frames),
        actions,
        name=base.name,
        anchor=anchor if isinstance(anchor, str) else _floats(anchor),
        filter=options.get("filter", base.filter),
        body=body,
        machine=machine,
        sounds={**base.sounds, **options.get("sounds", {})},
        directions=turning.directions,
        turns=turning.turns,
        **joiner.marks,
    )
    return dataclasses.replace(sprite, body=fitted_body(sprite)) if is_fitted else sprite


def _by_frame(declared: Any, picker: FramePicker, count: int) -> dict[int, Any]:
    if not isinstance(declared, Mapping):
        return dict.fromkeys(range(count), _floats(declared))
    values: dict[int, Any] = {}
    for wanted, value in declared.items():
        with under_key(str(wanted)):
            frames = picker.pick(wanted if isinstance(wanted, int | np.integer) else str(wanted))
            values.update(dict.fromkeys(frames, _floats(value)))
    return dict(sorted(values.items()))


def _floats(numbers: Any) -> Any:
    """A point or a box as a tuple."""
    if any(side < 0 for side in numbers[2:]):
        raise InvalidValueError(f"expected [x, y, width, height] with no negative size, got {list(numbers)}")
    return tuple(map(float, numbers))
