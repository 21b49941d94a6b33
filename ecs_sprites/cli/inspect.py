"""``ecs-sprites inspect``: what a piece of art holds."""

from __future__ import annotations

import argparse
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ecs_sprites.cli.arguments import add_art_arguments, art_options, counted, is_among
from ecs_sprites.errors import FileError, printable

if TYPE_CHECKING:
    from ecs_sprites.assets.action import Action
    from ecs_sprites.assets.sprite import SpriteDef

HELP = "list the frames and actions of a piece of art, or draw them on a contact sheet"
EXAMPLE = "ecs-sprites inspect art/hero.png --grid 32x32 --sheet frames.png"
_ACTION_KEYS = ("frames", "durations", "mode", "reverse", "repeat", "loop_from")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    add = parser.add_argument
    add("sources", nargs="+", metavar="SOURCE", help="an art file, a glob, or a folder with its subfolders")
    add("--json", action="store_true", help="print JSON, with a digest of each frame's pixels")
    add("--sheet", metavar="OUT.png", help="draw a labelled contact sheet with anchors, boxes and points")
    add_art_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Print the listing, and draw the sheet if one is asked for."""
    from ecs_sprites.assets.files import recording_reads
    from ecs_sprites.assets.loader import load_sprite

    with recording_reads() as read:
        sprite = load_sprite(args.sources, **art_options(args))
    if args.sheet is not None:
        _save_sheet(sprite, args.sheet, read)
    print(json.dumps(_as_data(sprite), indent=2) if args.json else "\n".join(_listing(sprite)))
    return 0


def _save_sheet(sprite: SpriteDef, file: str, inputs: Iterable[Path]) -> None:
    from ecs_sprites.assets.contact_sheet import contact_sheet
    from ecs_sprites.atomic import atomic_write

    if not file.lower().endswith(".png"):
        raise FileError("the name of a contact sheet must end in .png", file=file)
    if is_among(file, inputs):
        raise FileError("is one of the inputs, so it is never overwritten; choose another name", file=file)
    sheet = contact_sheet(sprite)
    with atomic_write(file) as stream:
        sheet.save(stream, "PNG")


def _as_data(sprite: SpriteDef) -> dict[str, Any]:
    from ecs_sprites.assets.directions import plain_turns
    from ecs_sprites.assets.sprite import plain_marks

    return {
        "name": sprite.name,
        "filter": sprite.filter,
        "frames": [
            {
                "name": frame.name,
                "size": list(frame.size),
                "anchor": [float(value) for value in sprite.anchor_of(number)],
                "sha256": _digest(sprite, number),
            }
            for number, frame in enumerate(sprite.frames)
        ],
        "actions": {
            name: {
                **{key: getattr(action, key) for key in _ACTION_KEYS},
                "markers": {marker: list(places) for marker, places in action.markers.items()},
            }
            for name, action in sprite.actions.items()
        },
        "boxes": plain_marks(sprite.boxes),
        "points": plain_marks(sprite.points),
        "body": sprite.body,
        "machine": sprite.machine.options if sprite.machine else None,
        **plain_turns(sprite.directions, sprite.turns),
    }


def _digest(sprite: SpriteDef, number: int) -> str:
    """Of the untrimmed RGBA bytes. The colour under alpha 0 counts as black, as trimming may drop it."""
    import numpy as np

    pixels = np.array(sprite.image(number))
    pixels[pixels[..., 3] == 0] = 0
    return hashlib.sha256(pixels.tobytes()).hexdigest()


def _listing(sprite: SpriteDef) -> Iterator[str]:
    counts = f"{counted(len(sprite.frames), 'frame')}, {counted(len(sprite.actions), 'action')}"
    yield f"{printable(sprite.name)}: {counts}"
    marks: list[list[str]] = [[] for _ in sprite.frames]
    for name, by_frame in (*sprite.boxes.items(), *sprite.points.items()):
        for number, values in by_frame.items():
            marks[number].append(f"{name} [{_numbers(values)}]")
    rows = (
        (str(n), each.name, "{}x{}".format(*each.size), _numbers(sprite.anchor_of(n)), "; ".join(marks[n]))
        for n, each in enumerate(sprite.frames)
    )
    yield from _table(("frame", "name", "size", "anchor", "boxes and points"), rows)
    if sprite.body is not None:
        yield f"\nbody [{_numbers(sprite.body)}]"
    actions = map(_action_row, sprite.actions, sprite.actions.values())
    yield from _table(("action", "mode", "timing", "length", "markers", "frames"), actions)


def _action_row(name: str, action: Action) -> tuple[str, ...]:
    from ecs_sprites.assets.contact_sheet import frame_ranges

    mode = action.mode + ", reversed" * action.reverse
    mode += f", {action.repeat} times" if action.repeat else ""
    mode += f", from {action.loop_from}" if action.loop_from else ""
    shortest, longest = min(action.durations), max(action.durations)
    timing = (
        f"{action.fps:.4g} fps" if shortest == longest else f"{shortest * 1000:g} to {longest * 1000:g} ms"
    )
    markers = "; ".join(f"{marker} at {_numbers(places)}" for marker, places in action.markers.items())
    return name, mode, timing, f"{action.length:.4g} s", markers, frame_ranges(action.frames)


def _table(headings: Sequence[str], body: Iterable[Sequence[str]]) -> Iterator[str]:
    """Aligned lines after a blank one, without the columns that have nothing in them."""
    rows = [headings, *([printable(cell) for cell in row] for row in body)]
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    if columns:
        yield ""
    for row in zip(*columns, strict=True):
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _numbers(values: Iterable[float]) -> str:
    return ", ".join(f"{value:g}" for value in values)
