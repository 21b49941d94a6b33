"""Sprites and texts that are drawn for one frame, with no entity. They are not part of the state."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, fields_of, options_of
from ecs_sprites.core.draft import Draft
from ecs_sprites.core.resource import Clock
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.features.sprite.component import ALPHA, SpriteRef
from ecs_sprites.features.text.component import Strings, Text
from ecs_sprites.features.transform.component import Transform
from ecs_sprites.limiting import limits
from ecs_sprites.spec import as_numbers

FIRST_SERIAL = 2**46
"""Above every entity's, so that a one-off is on top within its layer."""
_SPRITE_KEYS = {key: kind for kind in (Transform, SpriteRef) for key in options_of(kind)}
_TEXT_KEYS = {**_SPRITE_KEYS, **dict.fromkeys(options_of(Text), Text)}
del _TEXT_KEYS["sprite"], _TEXT_KEYS["frame"]


class OneOffs(System):
    """What systems queue lasts until the next step, as a frame may have none; the rest, until drawn."""

    priority = Phase.BEGIN

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tables: dict[tuple[bool, bool], Table] = {}
        """By whether they were queued in a step, and whether they are texts."""
        self._serial = FIRST_SERIAL
        self._step = 0

    def process(self, dt: float) -> None:
        if self.tables:
            self.clear(in_step=True)

    def add(self, options: dict[str, Any], is_text: bool) -> None:
        """Queue one, or one for each of several positions."""
        store, keys = self.store, _TEXT_KEYS if is_text else _SPRITE_KEYS
        parts: dict[type[Component], dict[str, Any]] = {}
        for key, value in options.items():
            if key not in keys:
                raise UnknownNameError(f"unknown option{suggest(key, keys)}", key=(key,))
            if isinstance(value, Mapping) and key != "crop":
                raise InvalidValueError("drawing cannot use the world's random numbers", key=(key,))
            parts.setdefault(keys[key], {})[key] = value
        positions = as_numbers(options["position"], Transform.position.dtype, ("position",))
        count = len(positions) if positions.ndim == 2 else None
        looks = parts.pop(SpriteRef, {}) if is_text else {}
        draft = Draft(store, parts, count)
        if "alpha" in looks:
            color = np.array(draft.coerce(SpriteRef.color, looks.get("color", "white")))
            alpha = draft.coerce(ALPHA, looks.pop("alpha"), SpriteRef)
            looks["color"] = np.broadcast_arrays(color, alpha[..., None])[0].copy()
            looks["color"][..., 3] = alpha
        for key, value in looks.items():
            draft.put(fields_of(SpriteRef)[key], value)
        steps = store.resource(Clock).steps
        if not store.stepping and steps != self._step:
            self.clear(in_step=False)  # a loop that steps and never draws must not pile them up
            self._step = steps
        table, count = self._table(store.stepping, is_text), 1 if count is None else count
        limits.check("entities", table.count + count, "one-off draws")
        table.append(np.arange(self._serial, self._serial + count), draft.values)
        self._serial += count

    def clear(self, *, in_step: bool) -> None:
        """Forget those that were queued inside a step, or those that were not."""
        for (queued_in_step, _), table in self.tables.items():
            if queued_in_step == in_step and table.count:
                table.count = 0
                table.epoch += 1

    def close(self) -> None:
        self.clear(in_step=True)
        self.clear(in_step=False)

    def _table(self, in_step: bool, is_text: bool) -> Table:
        if (in_step, is_text) not in self.tables:
            table = self.tables[in_step, is_text] = Table((Transform, SpriteRef, *[Text] * is_text))
            self.store.resource(Strings).queued.append(table)
        return self.tables[in_step, is_text]
