"""Rectangles, circles and lines, as entities and as one-off draws."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.plugin import SPAWNING, EntityRules, Plugin
from ecs_sprites.ecs.store import Store
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.sprite.component import SpriteRef
from ecs_sprites.plugins.sprite.library import Library
from ecs_sprites.plugins.text.component import BLANK

SHAPE = "<shape>"
"""The sprite, of one clear pixel, that gives shapes their boxes."""
_CLEAR = Frame("0", np.zeros((1, 1, 4), np.uint8), (1, 1))


def _give_sprite(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    looks = parts.get(SpriteRef)
    if not looks or looks.get("shape") is None:
        return
    if (own := looks.get("sprite")) is not None and not (isinstance(own, str) and own == BLANK):
        return
    if looks.get("size") is None:
        raise InvalidValueError("a shape needs a size: its width and height in pixels", key=("shape",))
    store.resource(Library).need(SHAPE, partial(SpriteDef, (_CLEAR,), name=SHAPE))
    looks["sprite"] = SHAPE
    parts.setdefault(Animator, {})


class _ShapeRules(EntityRules):
    stands_for = (("shape", "sprite"),)

    def for_trial(self, values: dict[str, Any]) -> dict[str, Any]:
        return {"size": 1, **values} if "shape" in values else values


PLUGIN = Plugin(hooks={SPAWNING: _give_sprite}, rules=_ShapeRules)
