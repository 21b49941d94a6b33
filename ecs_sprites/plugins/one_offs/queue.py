"""Sprites, shapes and texts that are drawn for one frame, with no entity. They are not part of the state."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

import ecs_sprites.plugins.one_offs.singles as kernel
from ecs_sprites.ecs import (
    Clock,
    Component,
    Field,
    Handle,
    PendingSpawn,
    Store,
    System,
    Table,
    Values,
    fields_of,
    options_of,
)
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.one_offs.following import NOBODY, DrawnOn, owners_of
from ecs_sprites.plugins.text import Strings, Text
from ecs_sprites.spec import as_numbers
from ecs_sprites.stage.sprite import ALPHA, LENGTH, SpriteRef
from ecs_sprites.stage.transform import Transform

FIRST_UID = 2**46
"""Above every entity's, so that a one-off is on top within its layer."""
_SPRITE_KEYS = {key: kind for kind in (Transform, SpriteRef) for key in options_of(kind)}
_TEXT_KEYS = {**_SPRITE_KEYS, **dict.fromkeys(options_of(Text), Text)}
del _TEXT_KEYS["sprite"], _TEXT_KEYS["frame"]
_SCALARS = frozenset((str, int, float))
_MOST_STYLES, _MOST_UNCHECKED = 1024, 1024


class OneOffs(System):
    """What systems queue lasts until the next step, as a frame may have none; the rest, until drawn."""

    wakes_for = ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tables: dict[tuple[bool, bool], Table] = {}
        """By whether they were queued in a step, and whether they are texts."""
        self.owners: dict[bool, set[Table]] = {True: set(), False: set()}
        """By whether they were queued in a step, the tables of the entities that they are on."""
        self.painters: list[Callable[[Store], None]] = []
        """Functions that queue draws for each picture, just before it is made."""
        self._step = 0
        self._clock, self._strings = store.resource(Clock), store.resource(Strings)
        self.singles = kernel.Singles(
            store, self._clock, self._add_style, self._prepare, self._owner_from, FIRST_UID
        )
        """Takes draws of one thing each, in plain numbers. Many become rows at once."""
        self._styles: list[Values] = []
        self._merged: tuple[list[Values], dict[Field, np.ndarray], dict[Field, np.ndarray]] = [], {}, {}
        """Some styles, the fields on which they agree, and each one's values of the others."""
        self._waiting: dict[tuple[bool, bool], kernel.Waiting] = {}

    def process(self, dt: float) -> None:
        self.clear(in_step=True)

    def add(self, what: Any, position: Any, options: dict[str, Any], is_text: bool) -> None:
        """Queue the text or sprite `what`, or one for each of several positions. A shape has no `what`."""
        if what is None and not (is_text or options.get("size") is not None):
            raise UnknownNameError("unknown sprite None", key=("sprite",))
        if isinstance(position, Handle):
            position, options = (0, 0), {"on": position, **options}
        if not self.singles.picture(what, position, options, is_text):
            options, owner = self._owner_from(options)
            given = {**options, "text" if is_text else "sprite": what, "position": position}
            self._add_rows(is_text, given, owner)

    def _owner_from(self, options: dict[str, Any]) -> tuple[dict[str, Any], Any]:
        """The options other than `on`, and the uid or uids of that."""
        options, owner = dict(options), NOBODY
        if (target := options.pop("on", None)) is not None:
            self._drop_undrawn()
            table, owner = owners_of(self.store, target)
            self.owners[self.store.stepping].add(table)
        return options, owner

    def flush(self) -> None:
        """Bring `tables` up to date."""
        for key, waiting in self._waiting.items():
            if not waiting.count:
                continue
            draws, texts = waiting.take()
            values = self._style_values(draws["style"])
            values[Transform.position] = draws["position"]
            if (has_color := draws["has_color"]).all():
                values[SpriteRef.color] = draws["color"]
            elif has_color.any():
                colors = values.get(SpriteRef.color, SpriteRef.color.default)
                values[SpriteRef.color] = np.where(has_color[:, None], draws["color"], colors)
            if self.owners[key[0]]:
                values[DrawnOn.uid] = draws["owner"]
            if key[1]:
                self._strings.tidy()
                values[Text.text] = np.array(list(map(self._strings.key_of, texts)), np.int64)
            elif not (is_sprite := np.isnan(draws["size"])).all():
                sizes = values.get(SpriteRef.size, SpriteRef.size.default)
                values[SpriteRef.size] = (
                    np.where(is_sprite, sizes, draws["size"]) if is_sprite.any() else draws["size"]
                )
                values[Transform.rotation] = values.get(Transform.rotation, np.float32(0)) + draws["rotation"]
            self.tables[key].append(draws["serial"].copy(), values)

    def clear(self, *, in_step: bool) -> None:
        """Forget those that were queued inside a step, or those that were not."""
        self.owners[in_step].clear()
        for key, table in self.tables.items():
            if key[0] == in_step:
                self._waiting[key].take()
                if table.count:
                    table.count = 0
                    table.epoch += 1

    def close(self) -> None:
        self.clear(in_step=True)
        self.clear(in_step=False)
        self.singles.styles, self._styles = {}, []  # a restore may give names other numbers

    def _drop_undrawn(self) -> None:
        """A loop that steps and never draws must not pile them up."""
        if not self.store.stepping and self._clock.steps != self._step:
            self.clear(in_step=False)
            self._step = self._clock.steps

    def _prepare(self, is_text: bool) -> kernel.Waiting:
        self._drop_undrawn()
        table, waiting = (
            self._table(self.store.stepping, is_text),
            self._waiting[self.store.stepping, is_text],
        )
        limits.check("entities", table.count + waiting.count + 1, "one-off draws")
        self.singles.room = min(limits.entities - table.count - waiting.count, _MOST_UNCHECKED)
        return waiting

    def _add_style(
        self, key: Hashable, what: Any, edge: Any, options: dict[str, Any], is_text: bool
    ) -> int | None:
        """The number of a set of options, which are checked once. None if they might change."""
        if not all(map(_is_constant, options.values())):
            return None
        if edge is not None:
            options = shape_options(what[0], what[1], edge, options)
        elif not is_text:
            options = {**options, "sprite": what}
        values = self.checked(options, is_text, None)
        if len(self._styles) >= _MOST_STYLES:
            self.flush()
            self.singles.styles, self._styles = {}, []
        self.singles.styles[key] = len(self._styles)
        self._styles.append(values)
        return len(self._styles) - 1

    def _style_values(self, styles: np.ndarray) -> dict[Field, np.ndarray]:
        """Each field of those styles: one value if they agree, or else one for each."""
        is_used = np.bincount(styles) > 0
        used = [self._styles[style] for style in is_used.nonzero()[0].tolist()]
        if len(used) == 1:
            return dict(used[0])
        if list(map(id, used)) != list(map(id, self._merged[0])):  # most frames use those of the last
            shared, stacked = {}, {}
            for field in {field for style in used for field in style}:
                each = [style.get(field, field.default) for style in used]
                if len({value.tobytes() for value in each}) == 1:
                    shared[field] = each[0]
                else:
                    stacked[field] = np.array(each)
            self._merged = used, shared, stacked
        which, (_, shared, stacked) = (is_used.cumsum() - 1).take(styles), self._merged
        return shared | {field: each.take(which, 0) for field, each in stacked.items()}

    def _add_rows(self, is_text: bool, options: dict[str, Any], owner: Any) -> None:
        self._drop_undrawn()
        self.flush()
        count = None
        if not isinstance(options["position"], Mapping):
            positions = as_numbers(options["position"], Transform.position.dtype, ("position",))
            count = len(positions) if positions.ndim == 2 else None
        if isinstance(owner, np.ndarray):
            if count not in (None, len(owner)):
                message = f"it has {len(owner)} members, but there are {count} things to draw"
                raise InvalidValueError(message, key=("on",))
            count = len(owner)
            if not isinstance(options["position"], Mapping) and positions.shape == (2,):
                options["position"] = tuple(positions.tolist())
        values, table = self.checked(options, is_text, count), self._table(self.store.stepping, is_text)
        values = {**values, DrawnOn.uid: np.asarray(owner, np.int64)}
        count = 1 if count is None else count
        limits.check("entities", table.count + count, "one-off draws")
        table.append(self.singles.uid + np.arange(count, dtype=np.int64), values)
        self.singles.uid, self.singles.room = self.singles.uid + count, 0

    def checked(self, options: dict[str, Any], is_text: bool, count: int | None) -> Values:
        """The columns' values for the options of `count` draws, or with None of one."""
        keys = _TEXT_KEYS if is_text else _SPRITE_KEYS
        parts: dict[type[Component], dict[str, Any]] = {}
        for key, value in options.items():
            if key not in keys:
                raise UnknownNameError(f"unknown option{suggest(key, keys)}", key=(key,))
            if isinstance(value, Mapping) and key != "crop":
                raise InvalidValueError("drawing cannot use the world's random numbers", key=(key,))
            parts.setdefault(keys[key], {})[key] = value
        is_shape = options.get("sprite") is None and options.get("shape") is not None
        looks = parts.pop(SpriteRef, {}) if is_text or is_shape else {}
        looks.pop("sprite", None)
        pending = PendingSpawn(self.store, parts, count)
        if "alpha" in looks:
            color = np.array(pending.coerce(SpriteRef.color, looks.get("color", "white")))
            alpha = pending.coerce(ALPHA, looks.pop("alpha"), SpriteRef)
            looks["color"] = np.broadcast_arrays(color, alpha[..., None])[0].copy()
            looks["color"][..., 3] = alpha
        for key, value in looks.items():
            pending.put(fields_of(SpriteRef)[key], value)
        return pending.values

    def _table(self, in_step: bool, is_text: bool) -> Table:
        if (in_step, is_text) not in self.tables:
            table = self.tables[in_step, is_text] = Table((Transform, SpriteRef, DrawnOn, *[Text] * is_text))
            self._waiting[in_step, is_text] = kernel.Waiting()
            self._strings.queued.append(table)
            self.store.wake(OneOffs)
        return self.tables[in_step, is_text]


def shape_options(shape: str, anchor: str, width: Any, given: dict[str, Any]) -> dict[str, Any]:
    """The options of a shape whose line is `width` wide."""
    for key in ("sprite", "frame", "shape", "size", "position", *["rotation"] * (shape == "line")):
        if key in given:
            raise UnknownNameError(f"a {shape} that is drawn once does not take this option", key=(key,))
    LENGTH.check_all(as_numbers(width, SpriteRef.size.dtype, ("width",)), ("width",))
    return {"shape": shape, "anchor": anchor, "line_width": width, **given}


def _is_constant(value: Any) -> bool:
    if type(value) is tuple:
        return all(type(each) in (int, float) for each in value)
    return value is None or type(value) is bool or type(value) in _SCALARS
