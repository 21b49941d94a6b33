"""All that stops bodies in a world: grids of cells, and solid entities."""

from collections.abc import Sequence

import numpy as np

import ecs_sprites.plugins.solids.bodies as bodies
from ecs_sprites.ecs import Clock, Reports, Resource, Store, Table
from ecs_sprites.kernels.tables import tables_version, with_rows
from ecs_sprites.plugins.hierarchy import HierarchySystem
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.solids.component import KERNEL_FIELDS, RESPONSES, Body, SolidBox
from ecs_sprites.plugins.solids.grids import CellGrid
from ecs_sprites.plugins.solids.kinds import packed
from ecs_sprites.stage.sprite import Geometry, SpriteRef
from ecs_sprites.stage.transform import Transform

GRIDS = "grids"
"""A signal, whose hooks return their grids of solid cells."""
CARRYING = "carrying"
"""A signal, with a step's seconds. Its hooks carry bodies along with their grids that have moved."""
Move = tuple[Table, np.ndarray, np.ndarray]
"""A compacted table, some of its rows as intp, and float64 pixels of shape (n, 2). Both are contiguous."""


class Solids(Resource):
    """It keeps no state, but what it has worked out from the grids and the solid entities."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._geometry, self._reports = store.resource(Geometry), store.resource(Reports)
        self._kernel = bodies.Bodies(KERNEL_FIELDS)
        self.known_grids: list[CellGrid] = []
        """Those that the kernel has, in its order."""
        self._versions: list[int] = []
        self.has_carriers = False
        """Whether the shapes of any of those go with entities."""
        self.stops: list[tuple[Table, np.ndarray, np.ndarray]] = []
        """Within a step: a table, the uids of rows that do more than stop, and their velocities or NaN."""
        # Listing the tables at each call would make a `move` for each of many groups quadratic.
        self._tables_version = -1
        self._solid_tables: list[Table] = []
        self._other_bodies: list[Table] = []
        self._unsettled: list[Table] = []

    @property
    def grids(self) -> list[CellGrid]:
        """All of them, as they are now. They may overlap, and differ in origin and size."""
        return [grid for grids in self.store.send(GRIDS) for grid in grids]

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
            self.has_carriers = any(each.shapes and each.shapes.owners is not None for each in grids)
        return self._updated(is_fitted)

    def place_new(self) -> None:
        """Note where the new solid entities are, before something moves them."""
        if (kernel := self._updated(True)).has_moved:
            kernel.place_new()

    def _updated(self, is_fitted: bool) -> bodies.Bodies:
        if self._tables_version != tables_version():
            self._list_tables()
        for table in self._unsettled:
            table.compact()
        self._kernel.update(self._solid_tables, self._geometry.rects(), is_fitted)
        return self._kernel

    def _list_tables(self) -> None:
        solid = self._solid_tables = self.store.tables_with(SolidBox, Transform, SpriteRef)
        known = set(solid)
        self._other_bodies = [each for each in self.store.tables_with(Body, Transform) if each not in known]
        self._unsettled = [each for each in solid if each.excerpts or each.blanks]
        self._tables_version = tables_version()

    def falling(self, table: Table) -> np.ndarray:
        """A mask of the rows of a compacted table that have gravity."""
        return self._kernel.falling(table) if Transform in table.components else np.ones(table.count, bool)

    def carry(self, moves: Sequence[Move], carriers: Sequence[CellGrid]) -> None:
        """Move the riders of some grids that have just moved, and free any body that those have run into."""
        self.store.resource(HierarchySystem).take_writes()
        self.kernel().carry(list(moves), [self.known_grids.index(each) for each in carriers])
        self.settle(self.kernel(), np.inf, self.store.resource(Clock).now)  # what stands on solid riders
        tables = self.store.tables_with(Body, Transform)
        colliding = [(each, np.flatnonzero(each.read(Body.collide) < len(RESPONSES))) for each in tables]
        self.move_all([(table, rows, np.zeros((len(rows), 2))) for table, rows in colliding])
        self.store.resource(HierarchySystem).forget_writes()

    def move_all(self, moves: Sequence[Move]) -> None:
        """Slide rows along solids. They push nothing, and no two solid ones end up in each other."""
        if moves:
            self.kernel().move(list(moves), False)

    def hold(self, seconds: float, start: int, ticks: int) -> None:
        """Stop the bodies that motion would take into a solid, in a step of `ticks` from `start`."""
        kernel = self.kernel()
        if self.has_carriers:
            self.store.send(CARRYING, seconds)
            kernel = self.kernel()
        kernel.begin_step(self.store.tables_with(Body, Transform))
        kernel = self.settle(kernel, seconds, start)  # what tweens and users have moved
        if kernel.has_solid_bodies and (versions := [x.version for x in self.known_grids]) != self._versions:
            kernel.wake()
            self._versions = versions
        tables = self.store.tables_with(Body, Transform, Motion)
        hits, self.stops = kernel.hold(tables, seconds, self._reports.wanted("collided"))
        self._report(hits, start, ticks)

    def settle(self, kernel: bodies.Bodies, seconds: float, time: int) -> bodies.Bodies:
        """Have the solid entities carry and push bodies, as far as they have moved in the last `seconds`.

        `time` is the tick of the hits. If `seconds` is infinite, no move is taken for a jump. It takes
        and returns the kernel, up to date.
        """
        if not kernel.has_moved:
            return kernel
        hits, despawned = kernel.settle(
            with_rows(self._other_bodies), seconds, self._reports.wanted("collided")
        )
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
            at = start + (own["when"] * ticks).astype(np.int64)
            rows, others, points, normals = (own[key] for key in ("row", "other", "point", "normal"))
            self._reports.note("collided", table, rows, at, others=others, positions=points, normals=normals)
