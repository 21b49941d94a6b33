"""Where things were before the last step, to draw them between steps."""

import numpy as np

from ecs_sprites.ecs import Field, Store, System, Table
from ecs_sprites.stage.camera import CameraState, View, cameras_of
from ecs_sprites.stage.display.display import DisplayState
from ecs_sprites.stage.transform import Transform

BLENDED = (Transform.position, Transform.rotation, Transform.scale)


class History(System):
    """The camera and the transforms as they were before the last step, to draw what lies between."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tables: dict[Table, tuple[np.ndarray, dict[Field, tuple[int, np.ndarray]]]] = {}
        self._display = store.resource(DisplayState)
        self._views: dict[CameraState, View] = {}
        self._generations = store.generations
        """A restore makes another, and then what was noted is not this history's."""

    def process(self, dt: float) -> None:
        """Before all other systems, note the present if the display interpolates."""
        known, self.tables, self._views = self.tables, {}, {}
        if not self._display.values["interpolate"]:
            return
        self._views = {camera: camera.view() for camera in cameras_of(self.store)}
        self._generations = self.store.generations
        for table in self.store.tables_with(Transform):
            if not table.static:
                old, copies = known[table][1] if table in known else {}, {}
                for field in BLENDED:
                    revision, shared = table.revision(field), table.uniform(field)
                    if field in old and old[field][0] == revision:
                        copies[field] = old[field]
                    else:
                        copies[field] = (revision, table.read(field).copy() if shared is None else shared)
                self.tables[table] = (table.uids[: table.count], copies)

    def view(self, camera: CameraState, fraction: float) -> View:
        """A camera's view, `fraction` of the way from the noted one to what it is now."""
        old, now = self._views.get(camera), camera.view()
        if old is None or old.size != now.size or self._generations is not self.store.generations:
            return now
        x, y = (new - was for new, was in zip(now.shift, old.shift, strict=True))
        if max(abs(x), abs(y)) > self._jump():
            return now
        back = 1 - fraction
        return now._replace(
            shift=now.since(old, back),
            zoom=now.zoom - (now.zoom - old.zoom) * back,
            rotation=now.rotation - ((now.rotation - old.rotation + 180) % 360 - 180) * back,
        )

    def between(self, table: Table, field: Field, fraction: float) -> np.ndarray | None:
        """A column `fraction` of the way from what was noted to what it is; None if that is what it is."""
        if table not in self.tables:
            return None
        uids, copies = self.tables[table]
        revision, old = copies[field]
        shared = table.uniform(field)
        if revision == table.revision(field) or shared is old:
            return None
        now = table.read(field)
        with np.errstate(invalid="ignore", over="ignore"):
            if np.array_equal(uids, table.uids[: table.count]):
                change = now - old
            else:
                rows = np.minimum(np.searchsorted(uids, table.uids[: table.count]), len(uids) - 1)
                change = now - (old.take(rows, axis=0) if old.ndim > len(field.shape) else old)
                change[uids.take(rows) != table.uids[: table.count]] = 0
            if field is Transform.rotation:
                change -= np.round(change / 360) * 360
            # A wrap or a teleport is not a movement to show, nor is a sprite's turning over by its scale.
            smooth = np.abs(change) <= (self._jump() if field is Transform.position else 1e30)
            if field is Transform.scale:
                smooth &= (now - change) * now >= 0
            if not smooth.all():
                change[np.flatnonzero(~smooth) // change[0].size] = 0
            change *= np.float32(fraction - 1)
            return change + now

    def _jump(self) -> float:
        return min(self.store.size) / 2 / self.store.resource(CameraState).values["zoom"]
