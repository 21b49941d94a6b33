"""Triggers: events for what begins and ends overlapping."""

import copy
from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.ecs import (
    DEFINING,
    MATCHING,
    NONE,
    Clock,
    EventKind,
    Handle,
    Match,
    Phase,
    Plugin,
    Report,
    Reports,
    Store,
    System,
    by_value,
    exists,
    uid_of,
)
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, SaveError
from ecs_sprites.kernels.indices import missing_pairs
from ecs_sprites.plugins.spatial import Side, overlaps
from ecs_sprites.spec import Keys, ListOf, Number, String
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform

_SHAPES = {"box_a": String(), "box_b": String(), "radius_a": Number(0), "radius_b": Number(0)}
_IDS = ListOf(Number(0, whole=True))
_SPEC = Keys({"name": String(), "number": Number(0, whole=True), "a": _IDS, "b": _IDS, **_SHAPES})
_NO_PAIRS = np.empty((3, 0), np.int64)


class _Watch:
    """`keys` fit `_SPEC`. `pairs` has sorted columns: two ids, and the first one's group."""

    def __init__(self, store: Store, keys: Mapping[str, Any], pairs: np.ndarray) -> None:
        self.store, self.keys, self.pairs = store, keys, pairs
        self.sides = {side: [*map(store.handle, keys[side])] for side in "ab" if side in keys}

    def look(self) -> None:
        try:
            sides, pairs = self._overlapping(self.sides)
        except EcsSpritesError:  # one has gone, or has lost its shape
            self.sides = {side: [*filter(exists, each)] for side, each in self.sides.items()}
            sides, pairs = self._overlapping({side: self._shaped(side) for side in self.sides})
        if pairs is not _NO_PAIRS or self.pairs.size:
            before, self.pairs = self.pairs, pairs
            for kind, own, others in (("exited", before, pairs), ("entered", pairs, before)):
                if len(some := missing_pairs(own, others)):
                    self._report(kind, own[:, some], sides[0])

    def _shaped(self, side: str) -> list[Any]:
        needed = (Transform,) if f"radius_{side}" in self.keys else (Transform, SpriteRef)
        return [each for each in self.sides[side] if all(map(each.has, needed))]

    def _overlapping(self, sides: Mapping[str, list[Any]]) -> tuple[list[Any], np.ndarray]:
        targets = [each[0] if len(each) == 1 else each for each in sides.values()]
        i, j = _overlaps(self.store, targets[0], targets[1] if targets[1:] else None, self.keys)
        if not len(i):
            return targets, _NO_PAIRS
        a, b = Side(self.store, targets[0], "a"), Side(self.store, targets[-1], "b")
        pairs = np.stack((a.uids()[i], b.uids()[j], a.gather(_groups, _NO_PAIRS[0])[i]))
        if any(isinstance(each, list) for each in targets):  # in any order, and perhaps with one twice
            pairs = pairs[:, np.lexsort(pairs[1::-1])]
            pairs = np.ascontiguousarray(pairs[:, np.append(True, np.diff(pairs[:2]).any(axis=0))])
        return targets, pairs

    def _report(self, kind: str, pairs: np.ndarray, first: Any) -> None:
        side, now = Side(self.store, first, "a"), self.store.resource(Clock).now
        uids, positions = side.uids(), np.full((pairs.shape[1], 2), np.nan, np.float32)
        if len(uids):
            order = uids.argsort(kind="stable")
            at = order[np.minimum(uids.searchsorted(pairs[0], sorter=order), len(uids) - 1)]
            here = uids[at] == pairs[0]
            positions[here] = side.positions()[at[here]]
        for group, some in by_value(pairs[2]):
            ids, others = pairs[:2, some]
            arrays = ids, np.full_like(ids, now), np.ones_like(ids), others
            places = positions[some], np.full((len(ids), 2), np.nan, np.float32)
            report = Report(kind, self.keys.get("name"), int(group), *arrays, *places)
            self.store.resource(Reports).pending.append(report)


def _overlaps(store: Store, a: Any, b: Any, keys: Mapping[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    box_a, box_b, radius_a, radius_b = map(keys.get, _SHAPES)
    return overlaps(store, a, b, box_a, box_b, radius_a, radius_b, True, True, True)


def _groups(table: Any, rows: np.ndarray | None) -> np.ndarray:
    group = NONE if table.uid is None else table.uid
    return np.full(table.count if rows is None else len(rows), group, np.int64)


class Triggers(System):
    """Looks once everything has moved, children too."""

    state_key, wakes_for = "triggers", ()
    watches: list[_Watch]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    def watch(self, a: Any, b: Any, given: Mapping[str, Any]) -> None:
        """`World.watch`."""
        keys = {key: each for key, each in given.items() if each is not None}
        _SPEC.check(keys)
        _overlaps(self.store, a, b, keys)  # which checks them
        keys = {key: each if isinstance(each, str) else float(each) for key, each in keys.items()}
        for side, target in (("a", a), ("b", b))[: 1 if b is None else 2]:
            keys[side] = [*map(uid_of, [target] if isinstance(target, Handle) else target)]
            if -1 in keys[side]:
                raise InvalidValueError("a query's block does not last; give entities or groups", key=(side,))
        if not any(each.keys == {**keys, "number": each.keys["number"]} for each in self.watches):
            keys["number"] = number = self.counts.get(keys.get("name", ""), 0)
            if not self.store.resource(Clock).steps:
                self.counts[keys.get("name", "")] = number + 1
            self.watches.append(_Watch(self.store, keys, _NO_PAIRS))
            self.store.wake(Triggers)

    def unwatch(self, name: str | None) -> None:
        """`World.unwatch`."""
        if name is not None:
            String().check(name, ("name",))
        self.watches = [each for each in self.watches if name not in (None, each.keys.get("name"))]

    def process(self, dt: float) -> None:
        for each in self.watches:
            each.look()
        self.watches = [each for each in self.watches if all(each.sides.values())]

    def get_state(self) -> Any:
        watches = [[copy.deepcopy(each.keys), each.pairs] for each in self.watches]
        return {"counts": dict(self.counts), "watches": watches} if self.counts or watches else None

    def set_state(self, state: Any) -> None:
        self.counts: dict[str, int] = dict(state["counts"]) if state else {}
        """How many of each name the setups have made, by which a load knows a patch's."""
        self.watches = []
        for keys, pairs in state["watches"] if state else ():
            _SPEC.check(keys)
            if (pairs.dtype, pairs.shape[:-1]) != (np.int64, (3,)) or not {"a", "number"} <= keys.keys():
                raise SaveError("a trigger is damaged")
            self.watches.append(_Watch(self.store, copy.deepcopy(keys), np.array(pairs, order="C")))
            self.store.wake(Triggers)

    def close(self) -> None:
        self.set_state(None)


def _define(store: Store, defined: dict[str, Any]) -> None:
    defined[Triggers.state_key] = [each.keys for each in store.resource(Triggers).watches]


def _match(store: Store, match: Match) -> None:
    """A save gains the triggers that a patch added, and the entities that it added to the others."""
    if not (own := match.defined.get(Triggers.state_key)):
        return
    state = match.saved.resource(Triggers).get_state() or {"counts": {}, "watches": []}
    saved = {(keys.get("name", ""), keys["number"]): keys for keys, _ in state["watches"]}
    for keys in own:
        name, sides = keys.get("name", ""), [side for side in "ab" if side in keys]
        if keys["number"] >= state["counts"].get(name, 0) and (name, keys["number"]) not in saved:
            ids = {side: [match.added.get(n, match.saved_id(n)) for n in keys[side]] for side in sides}
            state["watches"].append([keys | {x: [n for n in ids[x] if n >= 0] for x in sides}, _NO_PAIRS])
            state["counts"][name] = keys["number"] + 1
        for side in saved.get((name, keys["number"]), {}).keys() & sides:
            saved[name, keys["number"]][side] += [match.added[n] for n in keys[side] if n in match.added]
    match.states[Triggers.state_key] = state


PLUGIN = Plugin(
    "triggers",
    resources=(Triggers,),
    systems={Phase.HIERARCHY - 50: [Triggers]},
    events={
        "entered": EventKind("An event when two watched entities begin to overlap."),
        "exited": EventKind("An event when they part, or one goes.", fatal=True),
    },
    hooks={DEFINING: _define, MATCHING: _match},
)
