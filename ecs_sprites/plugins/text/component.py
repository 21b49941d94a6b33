"""Text on an entity, and the strings that a world keeps for it."""

from __future__ import annotations

import hashlib
import math
import reprlib
import struct
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts import Font
from ecs_sprites.assets.fonts.layout import letters_of
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.ecs import (
    ChoiceField,
    ColorField,
    Component,
    Declared,
    Each,
    Handle,
    Pair,
    PairField,
    PendingSpawn,
    Resource,
    Store,
    Table,
    contents_of,
    place_of,
    read_only,
    store_of,
    stored,
)
from ecs_sprites.errors import UnknownNameError, suggest, under_key
from ecs_sprites.plugins.animation import Animator
from ecs_sprites.plugins.text.fonts import DEFAULT_FONT, Fonts
from ecs_sprites.spec import Number, Spec, String
from ecs_sprites.stage.sprite import BLANK, Library, SpriteRef

_DIGEST, _as_key = hashlib.blake2b(digest_size=8), struct.Struct("<q").unpack


def give_blank_sprite(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    """Give `BLANK` to new rows that have text and no sprite. It joins the world when it is first needed."""
    if Text in parts and parts.setdefault(SpriteRef, {}).get("sprite") is None:
        store.resource(Library).need(BLANK, _blank_sprite)
        parts[SpriteRef]["sprite"] = BLANK
        parts.setdefault(Animator, {})


def _blank_sprite() -> SpriteDef:
    return SpriteDef((Frame("blank", np.zeros((0, 0, 4), np.uint8), (0, 0)),), name=BLANK)


class Strings(Resource):
    """Strings by a 64-bit digest, which is what columns hold. Those that no row has are dropped in time."""

    state_key = "strings"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.queued: list[Table] = []
        """Tables outside the store whose strings are needed too."""
        self.known: dict[int, str] = {0: ""}
        self._room = 256

    def key_of(self, text: str) -> int:
        """The digest of `text`, which `known` has from now on."""
        digest = _DIGEST.copy()
        digest.update(text.encode("utf-8", "surrogatepass"))
        key = _as_key(digest.digest())[0] if text else 0
        self.known[key] = text
        return key

    def tidy(self) -> None:
        """Drop unused strings if there are many. Not to be called while a key is on its way to a row."""
        if len(self.known) > self._room:
            self.known = self._used([*self.store.tables, *self.queued])
            for name in self.store.resource(Fonts).named:
                self.key_of(name)  # one-off draws keep the digests of fonts
            self._room = 2 * len(self.known) + 256

    def _used(self, tables: Iterable[Table]) -> dict[int, str]:
        keys = {0}
        for table in tables:
            for field in table.columns:
                if isinstance(field, _StringField):
                    shared = table.uniform(field)
                    keys.update(
                        table.read(field).tolist() if shared is None else [int(shared)][: table.count]
                    )
        return {key: self.known[key] for key in keys & self.known.keys()}

    def get_state(self) -> Any:
        if len(self.known) == 1:
            return None
        for table in self.store.tables:
            table.compact()
        return sorted(self._used(self.store.tables).values())[1:] or None

    def set_state(self, state: Any) -> None:
        for text in state or ():
            self.key_of(text)


class _StringField(Declared):
    reads_as, also_takes = ("str", "NDArray[Any]"), "Real"

    def _written(self) -> tuple[Spec, Spec | None]:
        return String(), None

    def __get__(self, view: Any, owner: type | None = None) -> Any:
        if view is None:
            return self
        target = contents_of(view)
        if isinstance(target, Mapping):
            return target.get(self.name, self._spelt(""))
        strings = stored(target, self)
        return strings if isinstance(strings, str) else read_only(strings)

    def __set__(self, view: Component, value: Any) -> None:
        if isinstance(target := contents_of(view), Handle):
            strings = store_of(target).resource(Strings)
            strings.tidy()
            if type(value) is str and self is Text.text:  # as for a score in every step: nothing to check
                table, row = place_of(target, Text)
                return table.assign(self, row, strings.key_of(value))
        super().__set__(view, value)

    def _spelt(self, stored: str) -> str:
        return stored

    def _stored(self, text: Any, store: Store) -> str:
        if isinstance(text, bool) or not isinstance(text, str | int | float | np.number):
            raise self._error(f"expected a string or a number, got {reprlib.repr(text)}")
        return str(text)

    def _parse(self, value: Any, store: Store | None) -> Any:
        assert store is not None
        key_of = store.resource(Strings).key_of
        if isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim):
            return np.array([key_of(self._stored(each, store)) for each in value], np.int64)
        return np.int64(key_of(self._stored(value, store)))

    def _coerce(self, value: Any, store: Store | None, count: int | None) -> np.ndarray:
        if isinstance(value, Mapping) and value.keys() != {"choice"}:
            raise self._error(f"expected a string, or a list under choice, got {reprlib.repr(value)}")
        return super()._coerce(value, store, count)

    def _portable(self, value: np.ndarray, store: Store) -> Any:
        known = store.resource(Strings).known
        if not value.ndim:
            return self._spelt(known.get(int(value), ""))
        return np.array([self._spelt(known.get(key, "")) for key in value.tolist()], object)


class _FontField(_StringField):
    also_takes = "None"

    def _spelt(self, stored: str) -> str:
        return stored or DEFAULT_FONT

    def _stored(self, text: Any, store: Store) -> str:
        names = [DEFAULT_FONT, *store.resource(Fonts).named]
        if text is not None and (not isinstance(text, str) or text not in names):
            with under_key("font"):
                raise UnknownNameError(f"unknown font {text!r}{suggest(text, names)}")
        return "" if text in (None, DEFAULT_FONT) else text


class _WrapField(Declared):
    also_takes = "None"

    def _parse(self, value: Any, store: Store | None) -> Any:
        if value is True:
            raise self._error("expected a width in pixels, got True")
        return 0 if value is None else value


class Text(Component):
    """Text at an entity's position. Its `Transform` and `SpriteRef` apply to the text as to one picture."""

    text = _StringField(np.int64, doc="Text to show; a line ends at each newline.")
    font = _FontField(np.int64, doc="The name of its font; the built-in one by default.")
    align = ChoiceField(
        "left",
        "center",
        "right",
        doc="How its lines line up; with no anchor, also which side is at its position.",
    )

    wrap = _WrapField(
        doc="The most pixels that a line may be wide, before scaling; 0 for no limit.",
        within=Number(0, 2**24),
    )
    markup = Declared(bool, doc="Read [color=red] and [/color] in its text; false by default.")
    shadow = ColorField(doc="The colour of its text's shadow; transparent by default.")
    shadow_offset = PairField(default=1, doc="Pixels from the text to its shadow; [1, 1] by default.")
    reveal = Declared(
        default=1e9, doc="How many of its text's characters are shown; all by default.", tween=True
    )

    @property
    def size(self) -> Each[tuple[int, int]]:
        """Width and height of all its lines in pixels, before scaling, and without outline or shadow."""
        store, (table, row) = store_of(self._attached()), place_of(self._attached(), Text)
        if row is not None:
            return Pair(_size(store, table, row))
        return read_only(sizes_of(store, table, None).astype(np.float32))

    @property
    def length(self) -> Each[int]:
        """The number of its characters, without markup: the least `reveal` that shows them all."""
        store, (table, row) = store_of(self._attached()), place_of(self._attached(), Text)
        if row is not None:
            return _length(store, table, row)
        return read_only(lengths_of(store, table, None))

    @classmethod
    def _prepare(cls, pending: PendingSpawn, values: Mapping[str, Any]) -> None:
        pending.store.resource(Strings).tidy()
        super()._prepare(pending, values)


def wording_of(store: Store, table: Table, row: int) -> tuple[Font, str, float, bool]:
    """One row's font, text, wrap and markup."""
    known, wrap = store.resource(Strings).known, float(table.cell(Text.wrap, row))
    font = store.resource(Fonts).get(known.get(int(table.cell(Text.font, row)), ""))
    text = known.get(int(table.cell(Text.text, row)), "")
    return font, text, wrap if 0 < wrap < math.inf else 0, bool(table.cell(Text.markup, row))


def sizes_of(store: Store, table: Table, rows: np.ndarray | None) -> np.ndarray:
    """The width and height of each row's text."""
    samples, which = _wordings(table, rows)
    return np.array([_size(store, table, row) for row in samples], np.int64).reshape(-1, 2)[which]


def lengths_of(store: Store, table: Table, rows: np.ndarray | None) -> np.ndarray:
    """The number of characters in each row's text, without markup."""
    samples, which = _wordings(table, rows)
    return np.array([_length(store, table, row) for row in samples], np.int64)[which]


def _wordings(table: Table, rows: np.ndarray | None) -> tuple[list[int], np.ndarray]:
    """One row for each distinct text, font, wrap and markup; and which of those each of `rows` is like."""
    wrap = table.read(Text.wrap, rows).view(np.int32).astype(np.int64) * 2 + table.read(Text.markup, rows)
    keys = table.read(Text.text, rows) + table.read(Text.font, rows) * 3 + wrap  # sums of digests differ too
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return (firsts if rows is None else rows[firsts]).tolist(), which


def _length(store: Store, table: Table, row: int) -> int:
    text = store.resource(Strings).known.get(int(table.cell(Text.text, row)), "")
    return len(letters_of(text, bool(table.cell(Text.markup, row)))[0])


def _size(store: Store, table: Table, row: int) -> tuple[int, int]:
    font, text, wrap, markup = wording_of(store, table, row)
    return font.measure(text, wrap=wrap, markup=markup)
