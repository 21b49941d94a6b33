"""What an entity looks like."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from ecs_sprites.animation.columns import FRAME, SLOT, SPRITE
from ecs_sprites.animation.library import Library
from ecs_sprites.animation.playback import Playback, by_value
from ecs_sprites.assets.sprite import ANCHORS, SpriteDef
from ecs_sprites.components.fields import ChoiceField, ColorField, RectField
from ecs_sprites.components.layers import LayerField
from ecs_sprites.errors import InvalidValueError, UsageError, suggest, under_key
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.draft import Draft
from ecs_sprites.storage.field import Field, read_only
from ecs_sprites.storage.store import Store

ANCHOR_OF_SPRITE, ANCHOR_FRACTION, ANCHOR_PIXELS = range(3)
_ALPHA = Field(np.uint8)
_ALPHA.name = "alpha"


class _AnchorField(Field):
    """x, y, and which of the ANCHOR_ kinds they are."""

    _spreads = False

    def _parse(self, value: Any, store: Store | None) -> Any:
        if value is None:
            return self.default
        if isinstance(value, str):
            if value not in ANCHORS:
                raise self._error(f"unknown anchor {value!r}{suggest(value, ANCHORS)}")
            return (*ANCHORS[value], ANCHOR_FRACTION)
        points = self._numbers(value)
        if isinstance(value, _Stored):
            return points
        if points.shape[-1:] != (2,):
            raise self._error(f"expected a name, or pixels of shape (2,) or (count, 2), got {points.shape}")
        return np.concatenate((points, np.full((*points.shape[:-1], 1), ANCHOR_PIXELS)), axis=-1)

    def _present(self, value: np.ndarray, view: Component) -> Any:
        x, y, kind = value.tolist()
        names = {point: name for name, point in ANCHORS.items()}
        return (x, y) if kind == ANCHOR_PIXELS else names[x, y] if kind == ANCHOR_FRACTION else None

    def _present_many(self, column: np.ndarray) -> np.ndarray:
        return read_only(np.where(column[:, 2:] == ANCHOR_PIXELS, column[:, :2], np.nan))

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        return value.copy().view(_Stored)


class _Stored(np.ndarray):
    """Anchors as the column holds them."""


class SpriteRef(Component, _keywords=True):
    """Which sprite and frame an entity shows, and how."""

    _options = (
        *("sprite", "frame", "color", "alpha", "flip_x", "flip_y", "visible", "layer", "anchor"),
        *("blend", "cutoff", "flash", "filter", "crop"),
    )
    _sprite = SPRITE
    _frame = FRAME

    color = ColorField(255)
    """Multiplies the art, alpha included. RGBA, 0-255."""
    flip_x = Field(np.bool_)
    """Mirrors left and right, about the anchor."""
    flip_y = Field(np.bool_)
    """Mirrors top and bottom, about the anchor."""
    visible = Field(np.bool_, default=True)
    layer = LayerField(np.int16)
    """Higher numbers are drawn on top. A layer's name may be assigned."""
    anchor = _AnchorField(np.float32, 3)
    """A name or a point in pixels, in place of the sprite's own; None for that."""
    blend = ChoiceField("alpha", "additive", "opaque", "cutout")
    cutoff = Field(np.uint8, default=128)
    """With the cutout blend, pixels of at least this alpha (0-255) are solid and the rest are left out."""
    flash = ColorField(0)
    """A colour that replaces the art's, as far as its alpha says. RGBA, 0-255."""
    filter = ChoiceField(None, "nearest", "linear")
    """In place of the sprite's own; None for that."""
    crop = RectField()
    """The only part that is drawn, where it was: x, y, width, height on the untrimmed frame. Or None."""

    @property
    def sprite(self) -> Any:
        """The sprite's name. Another one starts the action of the same name there, or else its first."""
        if self._target is None:
            return self._values.get("sprite")
        names, ids = self._target._store.resource(Library).names, self._target._copy(SPRITE)
        return read_only(np.array(names, object)[ids]) if ids.ndim else names[ids]

    @sprite.setter
    def sprite(self, name: Any) -> None:
        if self._target is None:
            self._values["sprite"] = name
            return
        store = self._target._store
        table, rows = self._target._rows()
        ids = np.broadcast_to(SPRITE._coerce(name, store, self._count()), rows.shape)
        changed = ids != table.read(SPRITE, rows)
        rows = rows[changed]
        if len(rows):
            table.assign(SPRITE, rows, ids[changed])
            table.assign(FRAME, rows, 0)
            if SLOT in table.columns:
                store.resource(Playback).follow_sprite(table, rows)

    @property
    def frame(self) -> Any:
        """The sprite's frame number, which a playing action keeps changing. A name may be assigned."""
        return self._values.get("frame", 0) if self._target is None else self._frame

    @frame.setter
    def frame(self, frame: Any) -> None:
        if self._target is None:
            self._values["frame"] = frame
        else:
            sprites = self._target._copy(SPRITE)
            self._frame = _frame_numbers(self._target._store, sprites, frame, self._count())

    @property
    def alpha(self) -> Any:
        """The alpha of `color`, 0-255."""
        if self._target is None and "alpha" in self._values:
            return self._values["alpha"]
        color = self.color
        return color[:, 3] if isinstance(color, np.ndarray) else color[3]

    @alpha.setter
    def alpha(self, alpha: Any) -> None:
        if self._target is None:
            self._values["alpha"] = alpha
        else:
            table, row = self._target._need(SpriteRef)
            value = _ALPHA._coerce(alpha, self._target._store, self._count())
            table.write(SpriteRef.color)[slice(None) if row is None else row, 3] = value

    @property
    def definition(self) -> SpriteDef:
        """The sprite itself, with its frames and actions. A group's members must all have the same one."""
        target = self._attached()
        ids = np.ravel(target._copy(SPRITE))
        if not len(ids) or (ids != ids[0]).any():
            raise UsageError(f"{target!r} does not have exactly one sprite")
        return target._store.resource(Library).sprites[ids[0]]

    def _count(self) -> int | None:
        table, row = self._attached()._need(SpriteRef)
        return table.count if row is None else None

    def _current_values(self) -> dict[str, Any]:
        return {**super()._current_values(), "sprite": self.sprite, "frame": self._attached()._copy(FRAME)}

    @classmethod
    def _draft(cls, draft: Draft, values: Mapping[str, Any]) -> None:
        if "sprite" not in values:
            raise InvalidValueError("a SpriteRef needs the name of a sprite", key=("sprite",))
        for name, value in values.items():
            if name == "sprite":
                draft.put(SPRITE, value)
            elif name == "frame":
                numbers = _frame_numbers(draft.store, draft.values[SPRITE], value, draft.count)
                draft.note(cls, name, value, numbers.ndim > 0)
                draft.values[FRAME] = numbers
            elif name == "alpha":
                alpha = _ALPHA._coerce(value, draft.store, draft.count)
                draft.note(cls, name, value, alpha.ndim > 0)
                color = draft.values.get(cls.color, cls.color.default)
                color = np.broadcast_arrays(color, alpha[..., None])[0].copy()
                color[..., 3] = alpha
                draft.values[cls.color] = color
            else:
                draft.put(cls._fields[name], value)
        if draft.onto is not None and SLOT in draft.onto[0].columns:
            draft.after.append(draft.store.resource(Playback).follow_sprite)


def _frame_numbers(store: Store, sprites: np.ndarray, frame: Any, count: int | None) -> np.ndarray:
    library = store.resource(Library)
    if isinstance(frame, str):
        numbers = np.empty(sprites.size, np.int32)
        with under_key("frame"):
            for sprite, picked in by_value(sprites.reshape(-1)):
                numbers[picked] = library.sprites[sprite].frame_number(frame)
        return numbers.reshape(sprites.shape)
    numbers = FRAME._coerce(frame, store, count)
    wrong = (numbers < 0) | (numbers >= library.frame_counts(sprites))
    if wrong.any():
        sprite, number = (np.broadcast_to(each, wrong.shape)[wrong].flat[0] for each in (sprites, numbers))
        with under_key("frame"):
            library.sprites[sprite].frame_number(int(number))
    return numbers
