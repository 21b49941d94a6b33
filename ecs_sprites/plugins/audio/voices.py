"""The effects that are playing, as the game's steps see them."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs import Resource, Store, rows_of
from ecs_sprites.plugins.audio.hearing import Places, places_in
from ecs_sprites.plugins.audio.mix import PITCH, VOLUME, Mix
from ecs_sprites.stage.transform import Transform


class Shot(NamedTuple):
    """An effect that plays once, with the seconds that are `left` of it."""

    number: int
    name: str
    bus: str
    left: float


class Looping(NamedTuple):
    """An effect that repeats: at the entity or group whose uid it `follows`, at `points`, or nowhere."""

    number: int
    name: str
    volume: float
    pitch: float
    follows: int | None
    points: np.ndarray | None


class Voices(Resource):
    """They are in snapshots and saves, because a game can ask whether one is playing."""

    state_key = "voices"
    count: int
    """How many voices there have been, and so the number of the last."""
    shots: list[Shot]
    loops: list[Looping]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.new_loops: set[int] = set()
        """The numbers of those that the next `played` will list."""
        self.set_state(None)

    def advance(self, seconds: float, mix: Mix) -> None:
        """Let time pass."""
        if self.shots:
            self.shots = [
                each if mix.holds(each.bus) else Shot(each.number, each.name, each.bus, each.left - seconds)
                for each in self.shots
                if each.left > seconds + 1e-9 or mix.holds(each.bus)
            ]

    def live_loops(self) -> list[Looping]:
        """The loops, less those whose entity has gone."""
        return [each for each in self.loops if each.follows is None or self._has_position(each.follows)]

    def places_of(self, loop: Looping) -> Places | None:
        """Where a live loop is now."""
        if loop.follows is not None:
            return places_in(*rows_of(self.store.handle(loop.follows)))
        return None if loop.points is None else Places(loop.points)

    def _has_position(self, uid: int) -> bool:
        table = self.store.groups.get(uid)
        if table is None and (place := self.store.locate(uid)) is not None:
            table = place[0]
        return table is not None and Transform in table.components

    def get_state(self) -> Any:
        if not (self.count or self.shots):
            return None
        return {"count": self.count, "shots": [*map(list, self.shots)], "loops": [*map(list, self.loops)]}

    def set_state(self, state: Any) -> None:
        state = state or {"count": 0, "shots": (), "loops": ()}
        self.count = int(state["count"])
        self.shots = [Shot(int(n), str(name), str(bus), float(left)) for n, name, bus, left in state["shots"]]
        self.loops = [_checked(*each) for each in state["loops"]]

    def hashed_state(self) -> Any:
        return None

    def close(self) -> None:
        # An effect outlasts its scene and can still be stopped, but no step will count it down.
        self.shots, self.loops = [each._replace(left=0) for each in self.shots], []


def _checked(
    number: int, name: str, volume: float, pitch: float, follows: int | None, points: Any
) -> Looping:
    """A loop from a file, which may be damaged."""
    VOLUME.check(volume, ("volume",))
    PITCH.check(pitch, ("pitch",))
    points = None if points is None else np.array(points, float).reshape(-1, 2)
    return Looping(int(number), str(name), volume, pitch, None if follows is None else int(follows), points)
