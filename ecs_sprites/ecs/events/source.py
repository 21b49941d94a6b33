"""Events that are too many to note one by one, and are worked out only when they are read."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table


class EventBatch(NamedTuple):
    """Events of one kind and name, as parallel arrays. `tracks` are places in their source's `actions`."""

    kind: str
    name: str | None
    uids: np.ndarray
    tracks: np.ndarray
    ticks: np.ndarray
    counts: np.ndarray


class Merged(NamedTuple):
    """Events in order, with repeats merged. `labels[label[i]]` is the kind and name of event i."""

    labels: list[tuple[str, str | None]]
    label: np.ndarray
    uids: np.ndarray
    tracks: np.ndarray
    ticks: np.ndarray
    counts: np.ndarray


class EventSource(Resource):
    """It keeps records of its own. They pile up in `pending`, and become `last` when a step ends.

    A world has one source, which the kinds of event that it makes name. This base never has any event.
    """

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.pending: list[Any] = []
        self.last: list[Any] = []

    @property
    def actions(self) -> np.ndarray:
        """The name of each action that events can have."""
        return np.empty(0, object)

    def find(self, records: list[Any], kind: str | None = None, name: str | None = None) -> list[EventBatch]:
        """The matching events in `records`, in the order that they were noted."""
        return []

    def check(self, kind: str, name: str | None, action: str | None) -> None:
        """Refuse a filter that nothing could match."""

    def is_name(self, name: str) -> bool:
        """Whether its events can have that name."""
        return False

    def rows(self, table: Table, kind: str, name: str | None, action: str | None) -> np.ndarray:
        """The sorted rows of a compacted table that had a matching event in the last step."""
        return np.empty(0, np.intp)

    def keep_last(self, keep: Callable[[EventBatch], np.ndarray]) -> None:
        """Drop the last step's events but those in the masks that `keep` gives."""

    def note_despawn(self) -> None:
        """Some waiting events may now be of entities that have gone."""

    def publish(self) -> None:
        """End the step."""
        self.last, self.pending = self.pending, []

    def merge(self, records: list[Any], keep: Any = None) -> Merged:
        """All the events in `records` in time order, ties in spawn order. `keep` masks each `EventBatch`."""
        founds = self.find(records)
        if keep is not None:
            founds = [pick(found, keep(found)) for found in founds]
        labels = list(dict.fromkeys((found.kind, found.name) for found in founds))
        label = np.repeat([labels.index(found[:2]) for found in founds], [len(f.uids) for f in founds])
        uids, tracks, ticks, counts = (
            np.concatenate([np.empty(0, np.int64), *(found[part] for found in founds)])
            for part in (2, 3, 4, 5)
        )
        label = label.astype(np.intp)
        if not len(label):
            return Merged(labels, label, uids, tracks, ticks, counts)
        order = np.lexsort((ticks, label, tracks, uids))
        keys = np.stack((label, tracks, uids))[:, order]
        starts = np.flatnonzero(np.append(True, (keys[:, 1:] != keys[:, :-1]).any(axis=0)))
        firsts, totals = order[starts], np.add.reduceat(counts[order], starts)
        final = np.lexsort((firsts, uids[firsts], ticks[firsts]))
        firsts = firsts[final]
        return Merged(labels, label[firsts], uids[firsts], tracks[firsts], ticks[firsts], totals[final])


def pick(found: EventBatch, mask: np.ndarray) -> EventBatch:
    """The events in `found` that `mask` selects."""
    return EventBatch(found.kind, found.name, *(array[mask] for array in found[2:]))
