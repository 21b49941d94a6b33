"""Which way sprites with directions face."""

from __future__ import annotations

from typing import Any

import numpy as np

import ecs_sprites.plugins.animation.facing_kernel as facing
from ecs_sprites.ecs import Resource, Store, Table
from ecs_sprites.plugins.animation.columns import FACING, SLOT
from ecs_sprites.plugins.animation.tracks import MIRRORED, Tracks
from ecs_sprites.stage.sprite import FRAME, SPRITE, SpriteRef

_NAMES = np.array(FACING.choices, object)
_SIGNS = [(("right" in each) - ("left" in each), ("down" in each) - ("up" in each)) for each in _NAMES[1:]]
_VECTORS = np.array([(0, 0), *(np.divide(each, np.hypot(*each)) for each in _SIGNS)], np.float32)


class Facing(Resource):
    """Turning changes a row's frame and flip and leaves its slot alone, so it keeps its phase."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._kernel: Any = None
        self._known = -1

    @property
    def kernel(self) -> Any:
        """With the tracks as they are now."""
        tracks = Tracks.of(self.store)
        if self._known != len(tracks.by_sprite):
            fields = (SPRITE, SLOT, FRAME, SpriteRef.flip_x, FACING)
            self._kernel = facing.Compass(fields, tracks.compass, tracks.turn, tracks.turned)
            self._known = len(tracks.by_sprite)
        return self._kernel

    def refresh(self, table: Table, rows: np.ndarray) -> None:
        """Show the directions of `rows`, whose sprite or facing has been set."""
        if not table.untouched(FACING):
            self.kernel.refresh(table, np.asarray(rows, np.intp))

    def names(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The direction that each row shows; None if its sprite has none."""
        return _NAMES[self._shown(table, rows)]

    def vectors(self, table: Table, rows: np.ndarray) -> np.ndarray:
        """The same as x and y with a length of 1; or zero."""
        return _VECTORS[self._shown(table, rows)]

    def _shown(self, table: Table, rows: np.ndarray) -> np.ndarray:
        return Tracks.of(self.store).compass[table.read(SPRITE, rows), table.read(FACING, rows)] % MIRRORED
