"""Actions that no file spells out: those that numbered names imply, and the one of a plain animation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.images import IMAGE_SUFFIXES
from ecs_sprites.assets.paths import natural_key
from ecs_sprites.assets.sprite import Frame
from ecs_sprites.errors import under_key
from ecs_sprites.limiting import limits

DEFAULT_ACTION = "default"


class UntimedAction(Action):
    """An action whose file gives only its frames, so that the sprite's own timing keys apply."""


def without_extension(name: str) -> str:
    """`name` without the extension of an image file, if it has one."""
    stem, dot, suffix = name.rpartition(".")
    return stem if stem and dot + suffix.lower() in (*IMAGE_SUFFIXES, ".ase", ".aseprite", ".psd") else name


def numbered_actions(names: Iterable[tuple[int, str]]) -> dict[str, Action]:
    """An action for each run of two or more names that differ only in a last number, in its order.

    `names` pairs frame numbers with names, which may have folders: ``walk_01.png``, ``walk (1)``, ``walk/1``.
    """
    runs: dict[str, list[tuple[str, int]]] = {}
    for frame, name in names:
        stem = without_extension(name)
        stem = stem[:-1] if stem.endswith((")", "]")) else stem
        prefix = stem.rstrip("0123456789")
        if prefix != stem:
            runs.setdefault(prefix, []).append((stem[len(prefix) :], frame))
    runs = {prefix: run for prefix, run in runs.items() if len({digits for digits, _ in run}) > 1}
    short = {prefix: prefix.rstrip(" _-./\\([#") or DEFAULT_ACTION for prefix in runs}
    uses = Counter(short.values())
    return {
        short[prefix] if uses[short[prefix]] == 1 else prefix or DEFAULT_ACTION: UntimedAction(
            [frame for _, frame in sorted(run, key=lambda each: natural_key(each[0])[0])]
        )
        for prefix, run in runs.items()
    }


def played_in_turn(frames: Sequence[Frame], plays: int = 0) -> dict[str, Action]:
    """The one action of a file that times its frames; `plays` is how often it runs, 0 for endlessly."""
    if len(frames) < 2:
        return {}
    durations = [frame.duration or 0 for frame in frames]
    with under_key(DEFAULT_ACTION):
        return {
            DEFAULT_ACTION: Action(range(len(frames)), durations=durations, **playback(len(frames), plays))
        }


def playback(frames: int, plays: int, bounces: bool = False) -> dict[str, Any]:
    """`mode` and `repeat` for a file's count of plays. A count too large to unroll is meant as endless."""
    if plays == 1 and not bounces:
        return {"mode": "once"}
    finite = 0 < plays * frames <= limits.frames
    return {"mode": "pingpong" if bounces else "loop", "repeat": plays if finite else None}
