"""Every action of every sprite as flat tables, and the queues of actions that wait to play."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

import ecs_sprites.plugins.animation.animation as kernel
from ecs_sprites.assets.action import Action, schedule_of
from ecs_sprites.assets.directions import COMPASS, mirrored
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs import Resource, Store, Table, extended
from ecs_sprites.errors import InvalidValueError, LimitError, UnknownNameError, suggest
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.animation.columns import FACING, QUEUE
from ecs_sprites.stage.sprite import SPRITE, Library
from ecs_sprites.timebase import MAX_TICKS

_NO_SLOTS = np.zeros(0, np.int32)
_NOT_PLAIN = -(2**62)
"""In place of the ticks of a next slot that is an event to enter, or of none."""
_QUEUE_ROOM = 128
_PICKS = (str, int, np.integer)
_FACINGS, _MIRRORED = len(COMPASS) + 1, 16
PLAIN_EVENTS = ("interrupted", "finished", "looped")
"""In the kernel's order, which is also that of one entity's events at one tick."""


class Tracks(Resource):
    """A track is one action of one sprite, unrolled into a run of slots that each show one frame.

    Track 0 and slot 0 stand for no action. All tracks lie end to end on one time line, so that one sorted
    search finds the slot for any time in any track.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.library = store.resource(Library)
        self.actions: list[Action | None] = [None]
        self.names = np.array([None], object)
        self.first = np.zeros(1, np.int32)
        self.last = np.zeros(1, np.int32)
        self.loop = np.full(1, -1, np.int32)
        """The slot that an endless track goes back to; -1 for a track that finishes."""
        self.has_markers = np.zeros(1, bool)
        self.first_marks = np.zeros(2, np.int32)
        """Where each track's `marks` begin; one more entry ends the last."""
        # By slot:
        self.track = np.zeros(1, np.int32)
        self.frame = np.zeros(1, np.int32)
        self.place = np.zeros(1, np.int32)
        self.ticks, self.start, self.end = (np.zeros(1, np.int64) for _ in range(3))
        self.turn = np.zeros(1, np.int32)
        """The slot's row in `turned`; 0 if it has one frame for all directions."""
        self.onward = np.array([[_NOT_PLAIN, 0, 0, 1]], np.int64)
        """For the kernel: the next slot's ticks, number and frame, and whether this one is the last."""
        self.turned = np.zeros((1, _FACINGS), np.int32)
        """A frame for each value of FACING."""
        self.compass = np.zeros((0, _FACINGS), np.uint8)
        """By sprite and FACING, the direction that shows, plus _MIRRORED; 0 with no directions."""
        self.any_directions = False
        self.events: dict[tuple[str, str | None], int] = {(x, None): n for n, x in enumerate(PLAIN_EVENTS)}
        """A number for each kind of event, and for each marker's name."""
        self.marks = np.zeros(0, np.int64)
        """Slots that have a marker or begin a lap, plus the event's number << 32. A track's are sorted."""
        self.known_names: set[str] = set()
        self.by_sprite: list[dict[str, int]] = []
        self._slots_of: dict[str, np.ndarray] = {}
        self._lookups: dict[str | int, np.ndarray] = {}

    @classmethod
    def of(cls, store: Store) -> Tracks:
        """The world's tracks, brought up to date with its sprites."""
        tracks = store.resource(cls)
        if len(tracks.by_sprite) != len(tracks.library.sprites):
            tracks._compile()
        return tracks

    def lookup(self, action: str | int) -> np.ndarray:
        """For each sprite, its track with that name or number; 0 where it has none."""
        if type(action) is not str and (isinstance(action, bool) or not isinstance(action, _PICKS)):
            raise UnknownNameError(f"expected an action's name or number, got {action!r}")
        known = self._lookups.get(action, _NO_SLOTS)
        if len(known) < len(self.by_sprite):
            added = self.by_sprite[len(known) :]
            if isinstance(action, str):
                found = [tracks.get(action, 0) for tracks in added]
            else:
                found = [[*t.values()][action] if 0 <= action < len(t) else 0 for t in added]
            known = self._lookups[action] = extended(known, found)
        return known

    def slots_of(self, actions: tuple[str | int, ...]) -> np.ndarray:
        """For each slot, whether it is in one of `actions`, which some sprite must have."""
        if len(actions) == 1 and type(actions[0]) is str and actions[0] in self._slots_of:
            return self._slots_of[actions[0]]
        wanted = np.zeros(len(self.names), bool)
        for action in actions:
            if not (found := self.lookup(action)).any():
                raise UnknownNameError(f"no sprite has an action {action!r}{suggest(action, self.names[1:])}")
            wanted[found[found > 0]] = True
        if len(actions) == 1 and type(actions[0]) is str:
            return self._slots_of.setdefault(actions[0], wanted[self.track])
        return wanted[self.track]

    def resolve(self, action: str | int, sprites: Any) -> np.ndarray:
        """The track that `action` means for each of `sprites`, all of which must have it."""
        tracks = self.lookup(action)[sprites]
        if not (tracks.all() if tracks.ndim else tracks):
            sprite = int(np.ravel(sprites)[np.argmin(tracks)])
            known = suggest(action, self.by_sprite[sprite])
            raise UnknownNameError(f"sprite {self.library.names[sprite]!r} has no action {action!r}{known}")
        return tracks

    def frames(self, slots: Any, facings: Any) -> np.ndarray:
        """The frames that `slots` show to rows with those values of FACING."""
        turn = self.turn[slots]
        return np.where(turn, self.turned[turn, np.minimum(facings, _FACINGS - 1)], self.frame[slots])

    def shown(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The value of FACING for the direction that each row shows; 0 if its sprite has none."""
        return self.compass[table.read(SPRITE, rows), table.read(FACING, rows)] % _MIRRORED

    def length(self, tracks: Any) -> Any:
        """Ticks until each track finishes or first loops."""
        return self.end[self.last[tracks]] - self.start[self.first[tracks]]

    def ticks_to_place(self, tracks: np.ndarray, places: np.ndarray) -> np.ndarray:
        """Ticks from each track's start until it first shows that place in its frame list."""
        ticks = np.empty(len(tracks), np.int64)
        for track in np.unique(tracks).tolist():
            action, picked = self.actions[track], tracks == track
            assert action is not None
            count, wanted = len(action.frames), places[picked]
            if not np.isin(wanted, np.arange(count)).all():
                raise InvalidValueError(f"{self.names[track]!r} has places 0 to {count - 1}", key=("frame",))
            slots = self.first[track] + (count - 1 - wanted if action.reverse else wanted).astype(np.intp)
            ticks[picked] = self.start[slots] - self.start[self.first[track]]
        return ticks

    def _compile(self) -> None:
        added = self.library.sprites[len(self.by_sprite) :]
        actions = [action for sprite in added for action in sprite.actions.values()]
        if int(self.end[-1]) + sum(int(schedule_of(action).ticks.sum()) for action in actions) > MAX_TICKS:
            raise LimitError("the actions of this world's sprites last more than a century in all")
        self._slots_of.clear()
        for sprite in added:
            compass, drawn = _compass(sprite)
            self.compass = extended(self.compass, [compass])
            self.any_directions |= bool(sprite.directions)
            turns = {name: np.array(lists)[drawn].T for name, lists in sprite.turns.items()}
            self.by_sprite.append({k: self._add(k, x, turns.get(k)) for k, x in sprite.actions.items()})

    def _add(self, name: str, action: Action, turned: np.ndarray | None) -> int:
        """Put an action's track at the end of every table, and return its number."""
        schedule, track, first = schedule_of(action), len(self.actions), len(self.track)
        slots = np.arange(first, first + len(schedule.places), dtype=np.int64)
        last, loop = int(slots[-1]), -1 if schedule.loop_slot is None else first + schedule.loop_slot
        following = np.append(slots[1:], last if loop < 0 else loop)
        frames, ends = np.array(action.frames)[schedule.places], self.end[-1] + schedule.ticks.cumsum()
        marks = [(self.events["looped", None] << 32) + slots[schedule.loops]]
        for marker, places in action.markers.items():
            number = self.events.setdefault(("marker", marker), len(self.events))
            marks.append((number << 32) + slots[np.isin(schedule.places, places)])
        marked = np.sort(np.concatenate(marks))
        is_plain = ~np.isin(following, marked & 0xFFFFFFFF) & (following != slots)
        ticks = np.where(is_plain, schedule.ticks[following - first], _NOT_PLAIN)
        rows: dict[str, Any] = {
            "names": [name],
            "first": [first],
            "last": [last],
            "loop": [loop],
            "has_markers": [any(map(len, marks[1:]))],
            "first_marks": [len(self.marks) + len(marked)],
            "marks": marked,
            "track": [track] * len(slots),
            "frame": frames,
            "turn": [0] * len(slots) if turned is None else len(self.turned) + schedule.places,
            "turned": () if turned is None else turned,
            "place": schedule.places,
            "ticks": schedule.ticks,
            "start": ends - schedule.ticks,
            "end": ends,
            "onward": np.stack((ticks, following, frames[following - first], slots == last), axis=1),
        }
        for table, values in rows.items():
            setattr(self, table, extended(getattr(self, table), values))
        self.actions.append(action)
        self.known_names.add(name)
        return track


def _compass(sprite: SpriteDef) -> tuple[list[int], list[int]]:
    """A sprite's row of `Tracks.compass`, and for each FACING the place in its directions of the art."""
    own = sprite.directions
    if not own:
        return [0] * _FACINGS, []
    offered = sum({1 << COMPASS.index(each) + 1 for one in own for each in (one, mirrored(one))})
    first = COMPASS.index(own[0]) + 1
    shown = [COMPASS[kernel.nearest(offered, facing or first, first) - 1] for facing in range(_FACINGS)]
    return (
        [COMPASS.index(each) + 1 + _MIRRORED * (each not in own) for each in shown],
        [own.index(each if each in own else mirrored(each)) for each in shown],
    )


class Queues(Resource):
    """Linked lists of tracks, shared by the rows that wait for the same ones. Node 0 is the empty list."""

    state_key = "queues"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._pairs: np.ndarray
        self._nodes: dict[tuple[int, int], int]
        self._room = _QUEUE_ROOM
        self.set_state(None)

    def node(self, tracks: Sequence[Any]) -> int:
        """The node for `tracks` in turn."""
        node = 0
        for track in reversed(tracks):
            if (pair := (int(track), node)) not in self._nodes:
                self.store.will_change(self)
                self._nodes[pair] = len(self._nodes)
            node = self._nodes[pair]
        return node

    def tracks(self, node: int) -> list[int]:
        """The tracks that `node` stands for."""
        found, pairs = [], self.pairs
        while node:
            track, node = pairs[node].tolist()
            found.append(track)
        return found

    @property
    def pairs(self) -> np.ndarray:
        """Each node's first track and the node for the rest."""
        if len(self._pairs) != len(self._nodes):
            self._pairs = np.array(list(self._nodes), np.int32)
        return self._pairs

    def prune(self) -> None:
        """Drop the nodes that no row waits for, if there are many. This renumbers the others."""
        if len(self._nodes) <= self._room:
            return
        tables = [table for table in self.store.tables_with(QUEUE.owner) if not table.untouched(QUEUE)]
        pairs, is_kept = self.pairs, np.zeros(len(self._nodes), bool)
        reached = np.concatenate([[0], *(distinct(table.read(QUEUE)) for table in tables)])
        while len(reached := reached[~is_kept[reached]]):
            is_kept[reached] = True
            reached = pairs[reached, 1]
        numbers, kept = is_kept.cumsum(dtype=np.int32) - 1, pairs[is_kept]
        kept[:, 1] = numbers[kept[:, 1]]
        for table in tables:
            table.assign(QUEUE, None, numbers[table.read(QUEUE)])
        self.set_state(kept)
        self._room = 2 * len(kept) + _QUEUE_ROOM

    def digests(self, nodes: np.ndarray) -> np.ndarray:
        """For each of `nodes`, a number that goes by its tracks alone; 0 for the empty list."""
        found = [0]
        for track, rest in self.pairs[1:].tolist():
            digest = hashlib.blake2b(f"{track} {found[rest]}".encode(), digest_size=8).digest()
            found.append(int.from_bytes(digest, "little", signed=True))
        return np.array(found, np.int64)[nodes, ...]

    def hashed_state(self) -> Any:
        return None  # the rows' digests stand for it

    def get_state(self) -> Any:
        return self.pairs if len(self._nodes) > 1 else None

    def set_state(self, state: Any) -> None:
        self._pairs = np.zeros((1, 2), np.int32) if state is None else state
        self._nodes = {(track, rest): node for node, (track, rest) in enumerate(self._pairs.tolist())}
