"""Sprites that face several ways: each action has one timing, and a list of frames for each direction."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from ecs_sprites.assets.action import Action
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.spec import Keys, ListOf, Number, String

COMPASS = ("right", "left", "down", "up", "down_right", "down_left", "up_right", "up_left")
"""Of two that are equally near to a vector, the earlier wins."""
DIRECTIONS_SPEC = ListOf(
    String(COMPASS),
    least=1,
    doc="The directions that the art shows, in its order. A side that is left out is the other, mirrored.",
)
Turns = Mapping[str, Sequence[Sequence[int]]]
_TURNS = Keys(others=ListOf(ListOf(Number(0, whole=True))))


def mirrored(direction: str) -> str:
    """The direction that a mirror shows."""
    return direction.replace("left", "right") if "left" in direction else direction.replace("right", "left")


def plain_turns(directions: Sequence[str], turns: Turns) -> dict[str, Any]:
    """The keys that a file holds them under, if there are any."""
    lists = {name: [list(frames) for frames in each] for name, each in turns.items()}
    return {"directions": list(directions), "turns": lists} if directions else {}


def turns_from(data: Mapping[str, Any]) -> dict[str, Any]:
    """The reverse of `plain_turns`, as arguments of `SpriteDef`."""
    directions, turns = data.get("directions", ()), data.get("turns", {})
    ListOf(String(COMPASS)).check(directions, ("directions",))
    _TURNS.check(turns, ("turns",))
    return {"directions": tuple(directions), "turns": {k: tuple(map(tuple, v)) for k, v in turns.items()}}


def check_turns(directions: Sequence[str], turns: Turns, actions: Mapping[str, Action], frames: int) -> None:
    """Refuse `turns` that do not fit the rest of a sprite."""
    turns_from({"directions": directions, "turns": turns})
    for name, lists in turns.items():
        if not (
            name in actions
            and 0 < len(lists) == len(directions)
            and tuple(lists[0]) == actions[name].frames
            and all(len(each) == len(lists[0]) and max(each) < frames for each in lists)
        ):
            raise InvalidValueError("its frames by direction do not fit the sprite", key=("actions", name))


class Turning:
    """Finds each direction's frames during a load: in actions named for them, or in equal shares."""

    def __init__(
        self, directions: Sequence[str], turns: Turns, declared: Mapping[str, Any], in_columns: bool
    ) -> None:
        self.directions, self.turns, self._in_columns = tuple(directions), dict(turns), in_columns
        self._plain = {name for name, keys in declared.items() if not keys.get("directional", True)}
        endings = "|".join(each.replace("_", "[ _-]?") for each in directions)
        self._named = re.compile(rf"(.*?[^ _/-])(?:[ _/-]|(?<=[a-z])(?=[A-Z]))((?i:{endings}))")

    def spread(self, declared: Mapping[str, Any], brought: Mapping[str, Action]) -> dict[str, Any]:
        """The declared actions, with the timing that is given for "walk" moved to the file's "walk_left"."""
        groups, found = self._groups(brought), dict[str, Any]()
        for name, keys in declared.items():
            is_shared = name in groups and name not in brought and "frames" not in keys
            for each in groups[name].values() if is_shared else [name]:
                own = {key: value for key, value in keys.items() if key != "directional"}
                found[each] = found.get(each, {}) | own
        return found

    def share(self, name: str, frames: list[int]) -> list[int]:
        """The first direction's part of the frames that are declared for an action."""
        self.turns.pop(name, None)
        count = len(self.directions)
        if count < 2 or name in self._plain or self._groups([name]):
            return frames
        if len(frames) % count:
            raise InvalidValueError(
                f"{len(frames)} frames cannot be shared among {count} directions; "
                "set directional = false if all directions show the same"
            )
        each = len(frames) // count
        shares = [frames[n::count] if self._in_columns else frames[n * each :][:each] for n in range(count)]
        self.turns[name] = tuple(map(tuple, shares))
        return shares[0]

    def merge(self, actions: dict[str, Action]) -> dict[str, Action]:
        """`actions` with "walk_left", "walk_up" and so on made into one "walk"."""
        groups = self._groups(actions)
        drawn = {direction for group in groups.values() for direction in group}
        if not self.turns:
            self.directions = tuple(x for x in self.directions if x in drawn or mirrored(x) not in drawn)
        merged: dict[str, tuple[str, Action]] = {}
        for name, group in groups.items():
            if len(group) == 1 < len(self.directions):  # such as "sit_down"
                continue
            if missing := [each for each in self.directions if each not in group]:
                message = f"there are {', '.join(group.values())}, but no {name} for {', '.join(missing)}"
                raise InvalidValueError(message, key=("directions",))
            if name in actions:
                message = f"{', '.join(group.values())} would become {name!r}, which is already an action"
                raise InvalidValueError(message, key=("directions",))
            parts = [actions[group[each]] for each in self.directions]
            timed = max(parts, key=lambda part: len(part.frames))
            count = len(timed.frames)
            lists = [tuple(x.frames[n * len(x.frames) // count] for n in range(count)) for x in parts]
            markers = {k: v for x in parts if len(x.frames) == count for k, v in x.markers.items()}
            own: dict[str, Any] = {"frames": lists[0], "markers": {**markers, **timed.markers}}
            action = type(timed)(**timed.options() | own)
            self.turns[name] = tuple(lists)
            merged |= dict.fromkeys(group.values(), (name, action))
        if len(self.directions) > 1 and not self.turns:
            message = (
                f'no action has frames for each; declare one, or name some as "walk_{self.directions[0]}"'
            )
            raise InvalidValueError(message, key=("directions",))
        return dict(merged.get(name, (name, action)) for name, action in actions.items())

    def _groups(self, names: Any) -> dict[str, dict[str, str]]:
        """For "walk", the name of its action in each direction."""
        groups: dict[str, dict[str, str]] = {}
        for name in names if self.directions else ():
            if name not in self._plain and name not in self.turns and (found := self._named.fullmatch(name)):
                letters = re.sub("[ _-]", "", found[2]).casefold()
                for direction in self.directions:
                    if direction.replace("_", "") == letters:
                        groups.setdefault(found[1], {})[direction] = name
        return groups
