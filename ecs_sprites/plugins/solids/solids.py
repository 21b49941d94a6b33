"""All that stops bodies in a world: grids of cells, and solid entities."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import ecs_sprites.plugins.solids.bodies as bodies
from ecs_sprites.ecs import Reports, Resource, Store, Table
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids.component import (
    FLOOR,
    KNOWN_SIDES,
    LAST_BOX,
    MOVED_LATELY,
    SETTLED_BOX,
    SIDES,
    Body,
    SolidBox,
)
from ecs_sprites.plugins.solids.grids import CellGrid
from ecs_sprites.plugins.solids.kinds import packed
from ecs_sprites.stage.sprite import Geometry, SpriteRef
from ecs_sprites.stage.transform import Transform

GRIDS = "grids"
"""A signal, whose hooks return their grids of solid cells."""
_FIELDS = (
    *(SolidBox.solid_kind, Body.passes, SolidBox.solid, SolidBox.pushable, SETTLED_BOX, Body.collide),
    *(Body.drop, SIDES, Motion.acceleration, Transform.position, LAST_BOX, KNOWN_SIDES, FLOOR),
    *(MOVED_LATELY, Motion.velocity),
)
"""In the kernel's order."""
Move = tuple[Table, np.ndarray, np.ndarray]
"""A compacted table, some of its rows, and float64 pixels of shape (n, 2)."""


class Solids(Resource):
    """It keeps no state, but what it has worked out from the grids and the solid entities."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._geometry, self._reports = store.resource(Geometry), store.resource(Reports)
        self._kernel = bodies.Bodies(_FIELDS)
        self.known_grids: list[CellGrid] = []
        """Those that the kernel has, in its order."""
        self._versions: list[int] = []

    @property
    def grids(self) -> list[CellGrid]:
        """All of them, as they are now. They may overlap, and differ in origin and size."""
        return [grid for grids in self.store.send(GRIDS) for grid in grids]

    def grids_for(self, passes: Sequence[str]) -> list[CellGrid]:
        """Those that are of none of these kinds."""
        return [grid for grid in self.grids if grid.solid_kind not in passes]

    def standing(self, passes: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The edges (n, 4) and uids of the entities that stop everyone and stand still, oldest first."""
        boxes, uids = self.kernel(is_fitted=False).standing(packed(passes))
        order = uids.argsort()
        return boxes[order], uids[order]

    def kernel(self, *, is_fitted: bool = True) -> bodies.Bodies:
        """With the solids as they are now. If it `is_fitted`, a body has the box that it last moved with."""
        if (grids := self.grids) != self.known_grids:
            self._kernel.use_grids(grids)
            self.known_grids = grids
        tables = self.store.tables_with(SolidBox, Transform, SpriteRef)
        self._kernel.update(tables, self._geometry.rects(), is_fitted)
        return self._kernel

    def move_all(self, moves: Sequence[Move]) -> None:
        """Slide rows along solids. They push nothing, and no two solid ones end up in each other."""
        if moves:
            self.kernel().move(list(moves), False)

    def hold(self, seconds: float, start: int, ticks: int) -> list[tuple[Table, np.ndarray, np.ndarray]]:
        """Stop the bodies that motion would take into a solid, in a step of `ticks` from `start`.

        Gives a table, the uids of rows that do more than stop, and their later velocities or NaN.
        """
        kernel = self.kernel()
        kernel.begin_step(self.store.tables_with(Body, Transform))
        kernel = self.settle(kernel, seconds, start)  # what tweens and users have moved
        if (
            kernel.has_solid_bodies
            and (versions := [grid.version for grid in self.known_grids]) != self._versions
        ):
            kernel.wake()
            self._versions = versions
        tables = self.store.tables_with(Body, Transform, Motion)
        hits, stops = kernel.hold(tables, seconds, self._reports.wanted("collided"))
        self._report(hits, start, ticks)
        return stops

    def settle(self, kernel: bodies.Bodies, seconds: float, time: int) -> bodies.Bodies:
        """Have the solid entities carry and push bodies, as far as they have moved in the last `seconds`.

        `time` is the tick of the hits. If `seconds` is infinite, no move is taken for a jump. It takes
        and returns the kernel, up to date.
        """
        if not kernel.has_moved:
            return kernel
        tables = self.store.tables_with(Body, Transform)
        hits, despawned = kernel.settle(tables, seconds, self._reports.wanted("collided"))
        self._report(hits, time, 0)
        by_table: dict[Table, set[int]] = {}
        for table, uid in despawned:
            by_table.setdefault(table, set()).add(uid)
        for table, uids in by_table.items():
            table.compact()  # some may have gone with their parents
            self.store.despawn_rows(table, table.find_many(sorted(uids), skip=True))
        return self.kernel() if despawned else kernel

    def _report(self, hits: list[tuple[Table, np.ndarray]], start: int, ticks: int) -> None:
        for table, own in hits:
            self._reports.note(
                "collided",
                table,
                own["row"],
                start + (own["when"] * ticks).astype(np.int64),
                others=own["other"],
                positions=own["point"],
                normals=own["normal"],
            )
