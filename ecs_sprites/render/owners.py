"""Which entity owns each pixel of the view."""

from __future__ import annotations

import math
import reprlib
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ecs_sprites.assets.images import check_size
from ecs_sprites.ecs.handles import NOBODY, Handle, Row, store_of
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.render.pictures import system_for
from ecs_sprites.render.software.back_end import SoftwareBackEnd
from ecs_sprites.render.system import Renderers
from ecs_sprites.spec import Number

if TYPE_CHECKING:
    from ecs_sprites.entities import Entity


class Owners:
    """The entities that show in one picture, and where."""

    def __init__(self, index: np.ndarray, entities: list[Entity]) -> None:
        self.index = index
        """Height x width integers: the place in `entities` of each pixel's owner; `NOBODY` if it has none."""
        self.entities = entities
        """Those that own a pixel, in spawn order."""

    def at(self, x: float, y: float) -> Entity | None:
        """The owner of the pixel at a point of the screen, in logical pixels."""
        inside = 0 <= x < self.index.shape[1] and 0 <= y < self.index.shape[0]
        place = self.index[math.floor(y), math.floor(x)] if inside else NOBODY
        return None if place < 0 else self.entities[place]

    def mask(self, owner: Any) -> np.ndarray:
        """Height x width booleans: the pixels of an entity, or of a group's present members."""
        if not isinstance(owner, Handle):
            raise InvalidValueError(f"expected an entity or a group, got {reprlib.repr(owner)}")
        owns = [each == owner if isinstance(owner, Row) else each in owner for each in self.entities]  # type: ignore[operator]
        return np.array([False, *owns])[np.maximum(self.index, -1) + 1]

    def __repr__(self) -> str:
        return f"<Owners {self.index.shape[1]}x{self.index.shape[0]}: {len(self.entities)} entities>"


def find_owners(world: BaseWorld, min_alpha: int) -> Owners:
    """Drawn by the software back end, so that it is the same on every machine. One-off draws are left out."""
    Number(1, 255, whole=True).check(min_alpha, ("min_alpha",))
    check_size(*world.size, "picture")
    with store_of(world).resource(Renderers):
        back_end = cast(SoftwareBackEnd, system_for(world, "owners")._pack())
        uids = np.append(back_end.scene.rows.uids(), -1)[back_end.top_rows(min_alpha)]
    found, places = np.unique(np.append(-1, uids), return_inverse=True)
    index = np.where(places[1:], places[1:] - 1, NOBODY).astype(np.int32).reshape(uids.shape)
    return Owners(index, [store_of(world).handle(uid) for uid in found[1:].tolist()])
