"""Sprites, shapes and texts that are drawn for one frame, with no entity. They are not part of the state."""

from collections.abc import Callable, Mapping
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
    place_of,
    uid_of,
)
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.text import Strings, Text
from ecs_sprites.spec import as_numbers
from ecs_sprites.stage.sprite import ALPHA, LENGTH, SpriteRef
from ecs_sprites.stage.transform import Transform, check_target

NOBODY = -1
FIRST_UID = 2**46
"""Above every entity's, so that a one-off is on top within its layer."""
_SPRITE_KEYS = {key: kind for kind in (Transform, SpriteRef) for key in options_of(kind)}
_TEXT_KEYS = {**_SPRITE_KEYS, **dict.fromkeys(options_of(Text), Text)}
del _TEXT_KEYS["sprite"], _TEXT_KEYS["frame"]
_MOST_UNCHECKED = 1024


class DrawnOn(Component):
    """With an entity's uid, a one-off's position is an offset from that entity's."""

    uid = Field(np.int64, default=NOBODY)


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
            store, self._clock, self._style, self._prepare, self._owner_from, FIRST_UID
        )
        """Takes draws of one thing each, in plain numbers. Many become rows at once."""
        self._merged: tuple[list[kernel.Style], Values, Values] = [], {}, {}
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
        options = dict(options)
        owner: int | np.ndarray = NOBODY
        if (target := options.pop("on", None)) is not None:
            self._drop_undrawn()
            check_target(self.store, target, "on")
            table, row = place_of(target)
            owner = uid_of(target) if row is not None else table.uids[: table.count].copy()
            self.owners[self.store.stepping].add(table)
        return options, owner

    def flush(self) -> None:
        """Bring `tables` up to date."""
        for key, waiting in self._waiting.items():
            if not waiting.count:
                continue
            draws = waiting.draws
            values = self._style_values(list(waiting.styles), draws["style"])
            values[Transform.position] = draws["position"]
            if waiting.has_colors:
                values[SpriteRef.color] = draws["color"]
            if waiting.has_shapes:
                values[SpriteRef.size], values[Transform.rotation] = draws["size"], draws["rotation"]
            if self.owners[key[0]]:
                values[DrawnOn.uid] = draws["owner"]
            if key[1]:
                self._strings.tidy()
                values[Text.text] = np.array(list(map(self._strings.key_of, waiting.texts)), np.int64)
            waiting.clear()
            self.tables[key].append(draws["uid"].copy(), values)

    def clear(self, *, in_step: bool) -> None:
        """Forget those that were queued inside a step, or those that were not."""
        self.owners[in_step].clear()
        for key, table in self.tables.items():
            if key[0] == in_step:
                self._waiting[key].clear()
                if table.count:
                    table.count = 0
                    table.epoch += 1

    def close(self) -> None:
        self.clear(in_step=True)
        self.clear(in_step=False)
        self.singles.forget_styles()  # a restore may give names other numbers

    def _drop_undrawn(self) -> None:
        """A loop that steps and never draws must not pile them up."""
        if not self.store.stepping and self._clock.steps != self._step:
            self.clear(in_step=False)
            self._step = self._clock.steps

    def _prepare(self, is_text: bool) -> kernel.Waiting:
        self._drop_undrawn()
        table = self._table(self.store.stepping, is_text)
        waiting = self._waiting[self.store.stepping, is_text]
        limits.check("entities", table.count + waiting.count + 1, "one-off draws")
        self.singles.room = min(limits.entities - table.count - waiting.count, _MOST_UNCHECKED)
        return waiting

    def _style(self, what: Any, edge: Any, options: dict[str, Any], is_text: bool) -> kernel.Style | None:
        """A set of options, which are checked once. None if they might change."""
        if not all(map(_is_constant, options.values())):
            return None
        if edge is not None:
            options = shape_options(what[0], what[1], edge, options)
        elif not is_text:
            options = {**options, "sprite": what}
        values = self.checked(options, is_text, None)
        own = (SpriteRef.color, SpriteRef.size, Transform.rotation)
        return kernel.Style(values, *(values.get(field, field.default).tolist() for field in own))

    def _style_values(self, styles: list[kernel.Style], which: np.ndarray) -> dict[Field, np.ndarray]:
        """Each field of those styles: one value if they agree, or else one for each of `which`."""
        if len(styles) == 1:
            return dict(styles[0].values)
        if styles != self._merged[0]:  # most frames use those of the last
            shared, stacked = {}, {}
            for field in {field for style in styles for field in style.values}:
                each = [style.values.get(field, field.default) for style in styles]
                if len({value.tobytes() for value in each}) == 1:
                    shared[field] = each[0]
                else:
                    stacked[field] = np.array(each)
            self._merged = styles, shared, stacked
        return {**self._merged[1], **{field: each.take(which, 0) for field, each in self._merged[2].items()}}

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
    return value is None or type(value) in (bool, str, int, float)
