"""One-off draws in a frame."""

import numpy as np

from ecs_sprites.ecs import Table
from ecs_sprites.plugins.one_offs.queue import NOBODY, DrawnOn, OneOffs
from ecs_sprites.plugins.text import TextExtension
from ecs_sprites.stage.transform import Transform


class OneOffsExtension(TextExtension):
    """Shows what is queued, and then drops what was queued for one frame."""

    _texts: list[Table]

    def prepare(self) -> None:
        scene, queue, self._texts = self.scene, self.store.resource(OneOffs), []
        if not scene.takes_one_offs:
            return
        for paint in queue.painters:
            paint(self.store)
        if not queue.tables:
            return
        queue.flush()
        noted = set().union(*queue.owners.values())
        for (_, is_text), table in queue.tables.items():
            if table.count:
                (self._texts if is_text else scene.tables).append(table)
            if table.count and noted:
                scene.drawn_as(table)[Transform.position] = self._followed(table, noted)

    def extract(self) -> None:
        self.show(self._texts)

    def finish(self) -> None:
        queue = self.store.resource(OneOffs)
        if queue.tables and self.scene.takes_one_offs:
            queue.clear(in_step=False)

    def _followed(self, queued: Table, noted: set[Table]) -> np.ndarray:
        """The positions of one-offs that may be on entities. NaN, which is not drawn, if one is gone."""
        uids, offsets = queued.read(DrawnOn.uid), queued.read(Transform.position)
        origins = np.full(offsets.shape, np.nan, np.float32)
        origins[uids == NOBODY] = 0
        # A lone entity changes its table when it gains a component.
        for table in [t for t in self.store.tables_with(Transform) if t in noted or t.uid is None]:
            rows = table.find_many(uids)
            if (found := np.flatnonzero(rows >= 0)).size:
                positions = self.scene.positions_of(table).take(rows.take(found), 0)
                origins.view(np.uint64)[found, 0] = positions.view(np.uint64)[:, 0]
        with np.errstate(all="ignore"):
            return origins + offsets
