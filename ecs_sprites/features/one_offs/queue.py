"""Sprites, shapes and texts that are drawn for one frame, with no entity. They are not part of the state."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from ecs_sprites.core.component import Component, fields_of, options_of
from ecs_sprites.core.draft import Draft
from ecs_sprites.core.handles import Handle
from ecs_sprites.core.resource import Clock
from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.core.table import Table, Values
from ecs_sprites.core.vector import Vector
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.features.one_offs.following import NOBODY, DrawnOn, owners_of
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
_SCALARS = frozenset((str, int, float))
_PLAIN = (int, float, np.float32, np.float64, np.int32, np.int64)
_MOST_STYLES, _MOST_WAITING = 1024, 16384


class OneOffs(System):
    """What systems queue lasts until the next step, as a frame may have none; the rest, until drawn."""

    priority = Phase.BEGIN
    wakes_for = ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.tables: dict[tuple[bool, bool], Table] = {}
        """By whether they were queued in a step, and whether they are texts."""
        self.owners: dict[bool, set[Table]] = {True: set(), False: set()}
        """By whether they were queued in a step, the tables of the entities that they are on."""
        self.painters: list[Callable[[Store], None]] = []
        """Functions that queue draws for each picture, just before it is made."""
        self._serial = FIRST_SERIAL
        self._step = 0
        self._clock, self._strings = store.resource(Clock), store.resource(Strings)
        self._styles: dict[Hashable, int] = {}
        """For options that have been checked, their place in `_style_values`."""
        self._style_values: list[Values] = []
        self._waiting: dict[tuple[bool, bool], list[tuple[int, int, float, float, int, Any]]] = {}
        """By table, single draws: serial, style, x, y, owner, and text or form. Many become rows at once."""

    def process(self, dt: float) -> None:
        self.clear(in_step=True)

    def add(self, what: Any, position: Any, options: dict[str, Any], is_text: bool, form: Any = None) -> None:
        """Queue the text or sprite `what`, or one for each of several positions.

        A shape has no `what`. Its `form` is a width, height and angle, which need not be checked.
        """
        stepping = self.store.stepping
        if not stepping and self._clock.steps != self._step:
            self.clear(in_step=False)  # a loop that steps and never draws must not pile them up
            self._step = self._clock.steps
        key, style, owner = (stepping, is_text), None, NOBODY
        if what is None and not (is_text or form or options.get("size") is not None):
            raise UnknownNameError("unknown sprite None", key=("sprite",))
        if isinstance(position, Handle):
            position, options = (0, 0), {"on": position, **options}
        if "on" in options:
            options = dict(options)
            if (target := options.pop("on")) is not None:
                table, owner = owners_of(self.store, target)
                self.owners[stepping].add(table)
        if (form or type(what) in _SCALARS) and type(owner) is int and are_plain(position, 2):
            style = self._style(None if is_text else what, options, is_text)
        if style is None:
            given = {"size": form[:2], "rotation": form[2]} if form else {}
            given |= {**options, "text" if is_text else "sprite": what, "position": position}
            self._add_rows(key, given, owner)
            return
        if key not in self._waiting:
            self._table(*key)
            self._waiting[key] = []
        waiting = self._waiting[key]
        if len(waiting) + self.tables[key].count >= limits.entities:
            limits.check("entities", len(waiting) + self.tables[key].count + 1, "one-off draws")
        waiting.append((self._serial, style, position[0], position[1], owner, str(what) if is_text else form))
        self._serial += 1
        if len(waiting) >= _MOST_WAITING:
            self.flush()

    def flush(self) -> None:
        """Bring `tables` up to date."""
        while self._waiting:
            key, waiting = self._waiting.popitem()
            serials, styles, xs, ys, owners, extras = zip(*waiting, strict=True)
            used = {style: place for place, style in enumerate(set(styles))}
            values = dict(self._style_values[styles[0]])
            if len(used) > 1:
                which, each = [used[style] for style in styles], [self._style_values[style] for style in used]
                for field in {field for one in each for field in one}:
                    values[field] = np.array([one.get(field, field.default) for one in each]).take(which, 0)
            values[Transform.position] = np.array((xs, ys), np.float32).T
            if any(owner != NOBODY for owner in owners):
                values[DrawnOn.serial] = np.array(owners, np.int64)
            if not key[1] and any(extras):
                forms = np.array([form or (np.nan, np.nan, 0) for form in extras], np.float32)
                sizes = values.get(SpriteRef.size, SpriteRef.size.default)
                values[SpriteRef.size] = np.where(np.isnan(forms[:, :2]), sizes, forms[:, :2])
                values[Transform.rotation] = values.get(Transform.rotation, np.float32(0)) + forms[:, 2]
            if key[1]:
                self._strings.tidy()
                values[Text.text] = np.array([self._strings.key_of(text) for text in extras], np.int64)
            self.tables[key].append(np.array(serials, np.int64), values)

    def clear(self, *, in_step: bool) -> None:
        """Forget those that were queued inside a step, or those that were not."""
        self.owners[in_step].clear()
        for key, table in self.tables.items():
            if key[0] == in_step:
                self._waiting.pop(key, None)
                if table.count:
                    table.count = 0
                    table.epoch += 1

    def close(self) -> None:
        self.clear(in_step=True)
        self.clear(in_step=False)
        self._styles, self._style_values = {}, []  # a restore may give names other numbers

    def _style(self, sprite: Any, options: dict[str, Any], is_text: bool) -> int | None:
        """The number of a set of options, which are checked once. None if they might change."""
        key = (sprite, *options.items(), *map(type, options.values()))
        try:
            style = self._styles.get(key)
        except TypeError:
            return None
        if style is None and all(map(_is_constant, options.values())):
            values = self._checked(options if is_text else {**options, "sprite": sprite}, is_text, None)
            if len(self._styles) >= _MOST_STYLES:
                self.flush()
                self._styles, self._style_values = {}, []
            style = self._styles[key] = len(self._style_values)
            self._style_values.append(values)
        return style

    def _add_rows(self, key: tuple[bool, bool], options: dict[str, Any], owner: Any) -> None:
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
        values, table = self._checked(options, key[1], count), self._table(*key)
        values = {**values, DrawnOn.serial: np.asarray(owner, np.int64)}
        count = 1 if count is None else count
        limits.check("entities", table.count + count, "one-off draws")
        table.append(np.arange(self._serial, self._serial + count), values)
        self._serial += count

    def _checked(self, options: dict[str, Any], is_text: bool, count: int | None) -> Values:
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
        draft = Draft(self.store, parts, count)
        if "alpha" in looks:
            color = np.array(draft.coerce(SpriteRef.color, looks.get("color", "white")))
            alpha = draft.coerce(ALPHA, looks.pop("alpha"), SpriteRef)
            looks["color"] = np.broadcast_arrays(color, alpha[..., None])[0].copy()
            looks["color"][..., 3] = alpha
        for key, value in looks.items():
            draft.put(fields_of(SpriteRef)[key], value)
        return draft.values

    def _table(self, in_step: bool, is_text: bool) -> Table:
        if (in_step, is_text) not in self.tables:
            table = self.tables[in_step, is_text] = Table((Transform, SpriteRef, DrawnOn, *[Text] * is_text))
            self._strings.queued.append(table)
            self.store.wake(OneOffs)
        return self.tables[in_step, is_text]


def are_plain(numbers: Any, count: int) -> bool:
    """Whether it is plainly `count` numbers, which a column can hold."""
    if type(numbers) not in (tuple, list, Vector) or len(numbers) != count:
        return False
    for each in numbers:  # noqa: SIM110 - a generator would take twice as long
        if type(each) not in _PLAIN or not abs(each) < 1e15:
            return False
    return True


def _is_constant(value: Any) -> bool:
    if type(value) is tuple:
        return all(type(each) in (int, float) for each in value)
    return value is None or type(value) is bool or type(value) in _SCALARS
