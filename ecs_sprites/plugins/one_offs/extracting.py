"""One-off draws in a frame."""

from ecs_sprites.ecs import Table
from ecs_sprites.plugins.one_offs.following import followed
from ecs_sprites.plugins.one_offs.queue import OneOffs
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
                # A lone entity changes its table when it gains a component.
                owners = (t for t in self.store.tables_with(Transform) if t in noted or t.uid is None)
                scene.drawn_as(table)[Transform.position] = followed(table, owners, scene.positions_of)

    def extract(self) -> None:
        self.show(self._texts)

    def finish(self) -> None:
        queue = self.store.resource(OneOffs)
        if queue.tables and self.scene.takes_one_offs:
            queue.clear(in_step=False)
