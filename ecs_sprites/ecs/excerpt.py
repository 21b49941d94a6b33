"""Some rows of a table as a table of their own, for a query that only some members of a group answer."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.table import Table

if TYPE_CHECKING:
    from ecs_sprites.ecs.component import Component
    from ecs_sprites.ecs.esper_link import EsperLink

Kinds = frozenset[type["Component"]]
Hiding = tuple["EsperLink", tuple[type, ...]] | None


class Excerpt(Table):
    """A copy of the rows of `source` that have all of `needed` and none of `excluded`.

    Whoever uses either table compacts it first, and that carries across what has been written to the other.
    With a `link` and some plain components, it leaves out the entities that are `hidden` by those.
    """

    source: Table

    def __init__(self, source: Table, needed: Kinds, excluded: Kinds, link: Hiding) -> None:
        super().__init__((), source.uid)
        self.source, self.static, self.lent = source, source.static, True
        self._needed, self._excluded, self._link = needed, excluded, link
        self._rows, self._rows_epoch = np.empty(0, np.intp), -1
        self._picked_at: Any = None
        self._taken: dict[Any, int] = {}
        """The revisions of the source's columns when they were last copied."""
        self._given: dict[Any, int] = {}
        """The revisions of its own columns when they were last written back."""
        self._before: dict[Field, np.ndarray] = {}
        """Its values at that time. Only those that differ are written back, as the source changes too."""

    @classmethod
    def of(cls, source: Table, needed: Kinds, excluded: Kinds, link: Hiding) -> Table:
        """The one that `source` keeps for such queries, brought up to date."""
        key = (needed, excluded, link)
        excerpt = source.excerpts.get(key) or source.excerpts.setdefault(key, cls(source, *key))
        excerpt.compact()
        return excerpt

    def origin(self, rows: Any) -> tuple[Table, Any]:
        self.write_back()
        self.source.compact()
        return self.source, self.source.find_many(self.uids.take(rows))

    def write_back(self) -> None:
        """Give the source what has been written here."""
        for field in self.changed(self._given):
            if self.untouched(field) and field not in self._before:
                continue
            now, rows = self.read(field), self._source_rows()
            bits = f"u{field.dtype.itemsize}"
            differs = now.view(bits) != self._before.get(field, field.default).view(bits)
            if field.owner in self.source.components and differs.any():
                self._before[field] = now.copy()
                self.source.add_column(field)
                kept = rows >= 0
                if field.owner in self.source.uneven and self.source.count:
                    kept &= self.source.holders(field.owner, rows)
                if not kept.all():
                    now, differs, rows = now[kept], differs[kept], rows[kept]
                self.source.assign_safely(field, rows, np.where(differs, now, self.source.read(field, rows)))

    def update_views(self) -> bool:
        """Bring the views that users keep up to date, and say whether there are any."""
        viewed = self.viewed()
        for field in viewed if viewed and (self._source_rows() >= 0).all() else ():
            self._take(field)
        return bool(viewed)

    def _settle(self) -> None:
        source = self.source
        if self.retired:
            return
        source.compact()
        masks = [mask for kind in (*self._needed, *self._excluded) if (mask := source.uneven.get(kind))]
        state = (source.epoch, [source.revision(mask) for mask in masks])
        if state != self._picked_at or self._link is not None:
            self._pick()
            self._picked_at = state
        if changed := source.changed(self._taken):
            for field in changed:
                self._take(field)
            self.changed(self._given)
        source.lent = True  # whoever asked may be about to take a view

    def _take(self, field: Field) -> None:
        source = self.source
        is_shared = field in self.columns and field in source.columns
        if is_shared and not (self.untouched(field) and source.untouched(field)):
            one = source.uniform(field)
            self._before[field] = source.read(field, self._source_rows()) if one is None else one
            self.assign(field, None, self._before[field])

    def _source_rows(self) -> np.ndarray:
        """Where its rows are in the source; -1 for those that have gone."""
        if self._rows_epoch != self.source.epoch:
            self._rows, self._rows_epoch = self.source.find_many(self.uids[: self.count]), self.source.epoch
        return self._rows

    def _pick(self) -> None:
        source = self.source
        masks = [source.holders(kind) for kind in self._needed]
        masks += [~source.holders(kind) for kind in self._excluded]
        if self._link is not None and (gone := self._link[0].hidden(self._link[1])) is not None:
            masks.append(~np.isin(source.uids[: source.count], gone))
        rows = masks.pop().nonzero()[0] if masks else np.arange(source.count)
        for mask in masks:
            rows = rows[mask[rows]]
        self._mirror_columns()
        uids = source.uids.take(rows)
        if not np.array_equal(uids, self.uids[: self.count]):
            self.remove(np.arange(self.count))
            self.append(uids, {})
            self._taken.clear()
        self._rows, self._rows_epoch = rows, source.epoch

    def _mirror_columns(self) -> None:
        source = self.source
        kinds = source.components.keys() - self._excluded
        for kind in self.components.keys() - kinds - self._needed:
            self.remove_component(kind)
            self._before = {field: each for field, each in self._before.items() if field.owner is not kind}
        for kind in [kind for kind in source.components if kind in kinds and kind not in self.components]:
            self.add_component(kind)
        for kind in [kind for kind, mask in self.uneven.items() if source.uneven.get(kind) is not mask]:
            self._before.pop(self.uneven[kind], None)
            self.make_even(kind)
        for field in source.columns.keys() - self.columns.keys():
            is_mask = source.uneven.get(field.owner) is field
            if field.owner in kinds and not (is_mask and field.owner in self._needed):
                self.add_column(field)
        self.blanks = False  # the source sees to that
        for revisions, table in ((self._taken, source), (self._given, self)):
            if len(revisions) > len(table.columns):
                revisions.clear()
