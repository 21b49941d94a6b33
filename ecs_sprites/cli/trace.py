"""A world's states and events as plain records. A group is summed up, so its size costs no lines."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.ecs.events.reports import NONE, Reports
from ecs_sprites.ecs.handles import place_of, store_of, uid_of
from ecs_sprites.plugins.animation import SLOT, Animator, EventLog, Tracks
from ecs_sprites.stage.sprite import SpriteRef
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import TICKS_PER_SECOND
from ecs_sprites.world import World

Record = dict[str, Any]
_LONE = -1


class Trace:
    """Call `events` after every step. With `members`, those of groups get records of their own."""

    def __init__(self, world: World, members: bool) -> None:
        self._world, self._store, self._members = world, store_of(world), members
        self._names = dict(self._store.name_of)  # an entity's last event comes when it is gone
        self._membership = self._present_membership()

    def states(self) -> Iterator[Record]:
        """A record for each entity and group, in spawn order."""
        store = self._store
        tables = [table for table in store.tables_with(Transform) if table.uid is None]
        lone = {uid: table for table in tables for uid in table.uids[: table.count].tolist()}
        start = {"step": self._world.steps, "time": self._world.time}
        for uid in sorted([*lone, *store.groups]):
            if uid in lone:
                state = _entity_state(store.handle(uid, lone[uid]))
                yield {"type": "entity", **start, **self._who(uid), **state}
                continue
            group = store.handle(uid)
            yield {"type": "group", **start, **self._who(uid), **self._group_state(group)}
            for member in group if self._members else ():
                who = {**self._who(uid_of(member)), "group": uid}
                yield {"type": "entity", **start, **who, **_entity_state(member)}

    def events(self) -> list[Record]:
        """The last step's events in time order; one record for all that are alike in one group."""
        return sorted([*self._animation_events(), *self._reports()], key=lambda record: record["time"])

    def _reports(self) -> Iterator[Record]:
        for report in self._store.resource(Reports).last:
            what = {"kind": report.kind, "action": None, "marker": report.name}
            if report.group != NONE and not self._members and len(report.uids):
                sums = {"members": len(report.uids), "count": int(report.counts.sum())}
                yield {**self._event(report.ticks.min()), **self._who(report.group), **what, **sums}
                continue
            for at, uid in enumerate(report.uids.tolist()):
                who: Record = {"id": None, "name": None} if uid == NONE else self._who(uid)
                who.update({} if report.group == NONE else {"group": report.group})
                own = {"count": int(report.counts[at]), "position": _numbers(report.positions[at])}
                yield {**self._event(report.ticks[at]), **who, **what, **own}

    def _animation_events(self) -> list[Record]:
        log = self._store.resource(EventLog)
        before, self._membership = self._membership, self._present_membership()
        labels, label, uid, track, ticks, count = log.merge(log.last, None)
        if not len(uid):
            return []
        group = np.maximum(_groups_of(uid, *before), _groups_of(uid, *self._membership))
        summed = (group != _LONE) & (not self._members)
        actions = Tracks.of(self._store).names
        owner = np.unique(np.where(summed, group, uid), return_inverse=True)[1]
        alike = (owner * len(labels) + label) * len(actions) + track
        _, firsts, index, sizes = np.unique(alike, return_index=True, return_inverse=True, return_counts=True)
        totals = np.zeros(len(firsts), np.int64)
        np.add.at(totals, index, count)
        records = []
        for first, size, total in sorted(zip(firsts.tolist(), sizes.tolist(), totals.tolist(), strict=True)):
            kind, marker = labels[label[first]]
            record = self._event(ticks[first])
            if summed[first]:
                record.update(self._who(int(group[first])), members=size)
            else:
                record.update(self._who(int(uid[first])))
                if group[first] != _LONE:
                    record["group"] = int(group[first])
            what = {"kind": kind, "action": actions[track[first]], "marker": marker, "count": total}
            records.append(record | what)
        return records

    def _event(self, tick: int) -> Record:
        return {"type": "event", "step": self._world.steps, "time": int(tick) / TICKS_PER_SECOND}

    def _who(self, uid: int) -> Record:
        return {"id": uid, "name": self._names.get(uid)}

    def _present_membership(self) -> tuple[np.ndarray, np.ndarray]:
        """The uids of the animated members of groups in order, and the uid of the group of each."""
        tables = [table for table in self._store.tables_with(Animator) if table.uid is not None]
        uids = np.concatenate([[_LONE], *(table.uids[: table.count] for table in tables)])
        groups = np.repeat([_LONE, *(table.uid for table in tables)], [1, *(table.count for table in tables)])
        order = uids.argsort(kind="stable")
        return uids[order], groups[order]

    def _group_state(self, group: Any) -> Record:
        table, _ = place_of(group)
        state: Record = {"count": table.count, "extent": None, "actions": {}}
        if table.count and Transform in table.components:
            position = table.read(Transform.position)
            low, high = position.min(axis=0), position.max(axis=0)
            state["extent"] = {"min": _numbers(low), "max": _numbers(high)}
        if table.count and Animator in table.components:
            tracks = Tracks.of(self._store)
            playing = np.bincount(tracks.track[table.read(SLOT)])
            for track in playing[1:].nonzero()[0] + 1:
                name = tracks.names[track]
                state["actions"][name] = state["actions"].get(name, 0) + int(playing[track])
        return state


def _groups_of(uids: np.ndarray, members: np.ndarray, groups: np.ndarray) -> np.ndarray:
    at = members.searchsorted(uids, "right") - 1
    return np.where(members[at] == uids, groups[at], _LONE)


def _entity_state(entity: Any) -> Record:
    transform = entity.transform
    state = {
        "position": _numbers(transform.position),
        "rotation": _numbers([transform.rotation])[0],
        "scale": _numbers(transform.scale),
    }
    if entity.has(SpriteRef):
        look = entity.sprite_ref
        state.update(sprite=look.sprite, frame=look.frame, visible=look.visible)
    if entity.has(Animator):
        state.update(action=entity.animator.action, finished=entity.animator.finished)
    return state


def _numbers(values: Any) -> list[float | None]:
    """32-bit floats in as few digits as tell them apart; None for what JSON cannot hold."""
    return [float(str(np.float32(value))) if math.isfinite(value) else None for value in values]
