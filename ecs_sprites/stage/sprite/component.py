"""What an entity looks like."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import FILTERS, SpriteDef
from ecs_sprites.ecs import (
    ChoiceField,
    ColorField,
    Component,
    Declared,
    Each,
    NameField,
    PendingSpawn,
    RectField,
    Store,
    by_value,
    coerce,
    place_of,
    read_only,
    rows_of,
    store_of,
    stored,
)
from ecs_sprites.errors import InvalidValueError, UsageError, under_key
from ecs_sprites.spec import Either, Number, Spec, String, as_array
from ecs_sprites.stage.sprite.fields import LENGTH, AnchorField, SizeField
from ecs_sprites.stage.sprite.layers import LayerField
from ecs_sprites.stage.sprite.library import Library
from ecs_sprites.stage.sprite.palettes import PaletteField


class _SpriteField(Declared):
    def _written(self) -> tuple[Spec, Spec | None]:
        return String(), None

    def _parse(self, value: Any, store: Store | None) -> Any:
        if store is None:
            raise UsageError("a sprite's name needs a world")
        library = store.resource(Library)
        if type(value) is str and value in library.ids:
            return np.array(library.ids[value], np.int32)
        with under_key("sprite"):
            if not isinstance(value, list | tuple | np.ndarray):
                return np.int32(library.id_of(value))
            names, index = np.unique(np.asarray(value, str), return_inverse=True)
            return np.array([library.id_of(name) for name in names.tolist()], np.int32)[index]


class _FrameField(Declared):
    def _written(self) -> tuple[Spec, Spec | None]:
        return Either((String(), INDEX)), INDEX


class _MaterialField(NameField):
    def names(self, store: Store) -> Mapping[int, str]:
        return {key: name for named in store.send(MATERIALS) for key, name in named.items()}


class _AlphaField(Declared):
    def _numbers(self, value: Any) -> np.ndarray:
        array = as_array(value)
        return super()._numbers(np.rint(array) if array.dtype.kind == "f" else value)  # as in 255 * 0.3


INDEX = Number(0, 2**31 - 1, whole=True)
SPRITE = _SpriteField(np.int32, doc="The name of one of the world's sprites.", drawn="always")
"""The sprite's number in the `Library`."""
FRAME = _FrameField(np.int32, doc="A frame's name or number. With no action, it stays on it.", drawn="always")
ALPHA = _AlphaField(
    np.uint8, name="alpha", doc="Opacity from 0 to 255, in place of the colour's.", tween=True
)
MATERIALS = "materials"
"""A signal. A hook returns the names of materials, by what the column holds for each."""
BLANK = "<text>"
"""The sprite, with no pixels, of entities that show only text. They need one for their colour and layer."""
SHAPE = "<shape>"
"""The sprite, of one clear pixel, that gives shapes their boxes."""
SPRITE_CHANGED = "sprite changed"
"""A signal, with a table and the rows that have just been given another sprite."""


class SpriteRef(Component):
    """Which sprite and frame an entity shows, and how."""

    _sprite, _frame = SPRITE, FRAME
    _repeats = frozenset({"sprite", "color", "flip_x", "flip_y", "visible", "layer", "blend"})
    _idle = {"visible": False}  # noqa: RUF012
    color = ColorField(default=255, doc="Multiplies the art, alpha included.", tween=True, drawn="always")
    flip_x = Declared(bool, doc="Mirror left and right, about the anchor.", drawn="always", bits=1)
    flip_y = Declared(bool, doc="Mirror top and bottom, about the anchor.", drawn="always", bits=1)
    visible = Declared(
        bool, default=True, doc="Whether it is drawn; true by default.", drawn="always", bits=1
    )
    layer = LayerField(
        np.int16, doc="A layer's name or number; higher is on top.", tween=True, drawn="always", bits=16
    )
    sort_offset = Declared(doc="World pixels added to the y by which a y-sorted layer sorts it.", tween=True)
    anchor = AnchorField(
        shape=3, doc="In place of the sprite's: a name, or [x, y] in pixels.", drawn="shaped"
    )
    blend = ChoiceField(
        *("alpha", "additive", "opaque", "cutout", "multiply", "screen"),
        doc="How it is mixed with what is behind it; alpha by default.",
        drawn="shaded",
    )
    cutoff = Declared(
        np.uint8,
        default=128,
        doc="With the cutout blend, the least alpha that is drawn; 128 by default.",
        drawn="shaded",
        bits=8,
    )
    flash = ColorField(doc="A colour that replaces the art's, as far as its alpha says.", drawn="shaded")
    filter = ChoiceField(
        None, *FILTERS, doc="How it is sampled, in place of the sprite's filter.", drawn="shaded"
    )
    crop = RectField(doc="The only part of the frame that is drawn: [x, y, width, height].", drawn="shaped")
    outline = ColorField(doc="The colour of a line round it; transparent by default.", drawn="styled")
    size = SizeField(
        doc="Width and height in pixels, that the frame is stretched, sliced or tiled to, before scaling.",
        tween=True,
        drawn="styled",
        part_of="form",
    )
    tiled = Declared(bool, doc="Fill its size by repeating the art.", drawn="styled", bits=1)
    shape = ChoiceField(
        None, "rect", "circle", "line", doc="A shape of its size and colour, in place of art.", drawn="styled"
    )
    corner_radius = Declared(
        doc="Pixels by which a rect's or a line's corners are rounded.",
        within=LENGTH,
        tween=True,
        drawn="styled",
        part_of="form",
    )
    line_width = Declared(
        doc="Pixels of a shape's edge that are drawn, or that have the outline's colour; 0 fills it.",
        within=LENGTH,
        tween=True,
        drawn="styled",
        part_of="form",
    )
    palette = PaletteField(np.int64, doc="The name of a palette whose colours take the place of the art's.")
    material = _MaterialField(np.uint32, doc="The name of a material: GLSL that colours it.")
    _takes = (
        *(SPRITE, FRAME, color, ALPHA, flip_x, flip_y, visible, layer, anchor, blend, cutoff, flash, filter),
        *(crop, outline, size, tiled, shape, corner_radius, line_width, palette, material, sort_offset),
    )

    @property
    def sprite(self) -> Each[str]:
        """The sprite's name. Assigning another starts its action of the same name, or else its first."""
        if self._target is None:
            return self._values.get("sprite")
        names, ids = store_of(self._target).resource(Library).names, stored(self._target, SPRITE)
        return read_only(np.array(names, object)[ids]) if ids.ndim else names[ids]

    @sprite.setter
    def sprite(self, name: Any) -> None:
        if self._target is None:
            self._values["sprite"] = name
            return
        store = store_of(self._target)
        table, rows = rows_of(self._target)
        ids = np.broadcast_to(coerce(SPRITE, name, store, self._count()), rows.shape)
        changed = ids != table.read(SPRITE, rows)
        rows = rows[changed]
        if len(rows):
            table.assign(SPRITE, rows, ids[changed])
            table.assign(FRAME, rows, 0)
            store.send(SPRITE_CHANGED, table, rows)

    @property
    def frame(self) -> Each[int]:
        """The sprite's frame number, which a playing action keeps changing. A name may be assigned."""
        return self._values.get("frame", 0) if self._target is None else self._frame

    @frame.setter
    def frame(self, frame: Any) -> None:
        if self._target is None:
            self._values["frame"] = frame
        else:
            sprites = stored(self._target, SPRITE)
            self._frame = _frame_numbers(store_of(self._target), sprites, frame, self._count())

    @property
    def alpha(self) -> Each[int]:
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
            table, row = place_of(self._target, SpriteRef)
            value = coerce(ALPHA, alpha, store_of(self._target), self._count())
            table.write(SpriteRef.color)[slice(None) if row is None else row, 3] = value

    @property
    def definition(self) -> SpriteDef:
        """The sprite itself, with its frames and actions. A group's members must all have the same one."""
        target = self._attached()
        ids = np.ravel(stored(target, SPRITE))
        if not len(ids) or (ids != ids[0]).any():
            raise UsageError(f"{target!r} does not have exactly one sprite")
        return store_of(target).resource(Library).sprites[ids[0]]

    def _count(self) -> int | None:
        table, row = place_of(self._attached(), SpriteRef)
        return table.count if row is None else None

    def _current_values(self) -> dict[str, Any]:
        return {**super()._current_values(), "sprite": self.sprite, "frame": stored(self._attached(), FRAME)}

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        if "sprite" not in values:
            advice = '; a parent that only hides its children can have text=""' * ("visible" in values)
            raise InvalidValueError(f"a SpriteRef needs the name of a sprite{advice}", key=("sprite",))
        for name, value in values.items():
            if name == "sprite":
                pending.put(SPRITE, value)
            elif name == "frame":
                numbers = _frame_numbers(pending.store, pending.values[SPRITE], value, pending.count)
                pending.note(cls, name, value, numbers.ndim > 0)
                pending.values[FRAME] = numbers
            elif name == "alpha":
                alpha = pending.coerce(ALPHA, value, cls)
                color = pending.values.get(cls.color, cls.color.default)
                color = np.broadcast_arrays(color, alpha[..., None])[0].copy()
                color[..., 3] = alpha
                pending.values[cls.color] = color
            else:
                pending.put(cls._fields[name], value)
        if pending.onto is not None:
            pending.after.append(partial(pending.store.send, SPRITE_CHANGED))


def _frame_numbers(store: Store, sprites: np.ndarray, frame: Any, count: int | None) -> np.ndarray:
    library = store.resource(Library)
    if isinstance(frame, str):
        numbers = np.empty(sprites.size, np.int32)
        with under_key("frame"):
            for sprite, picked in by_value(sprites.reshape(-1)):
                numbers[picked] = library.sprites[sprite].frame_number(frame)
        return numbers.reshape(sprites.shape)
    numbers = coerce(FRAME, frame, store, count)
    wrong = (numbers < 0) | (numbers >= library.frame_counts(sprites))
    if wrong.any():
        sprite, number = (np.broadcast_to(each, wrong.shape)[wrong].flat[0] for each in (sprites, numbers))
        with under_key("frame"):
            library.sprites[sprite].frame_number(int(number))
    return numbers
