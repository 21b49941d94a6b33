"""The tables of a scene, each knowing where its keys were written, and the list of mistakes found in them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ecs_sprites.assets.files import Location
from ecs_sprites.ecs.templates import merge_keys
from ecs_sprites.errors import (
    EcsSpritesError,
    FileError,
    InvalidValueError,
    KeyPath,
    LimitError,
    SceneError,
    UnknownNameError,
    suggest,
)
from ecs_sprites.limiting import limits
from ecs_sprites.scene.locating import KeyLines

_FEW_NAMES = 50
_COMPARISONS = 20_000


@dataclass(eq=False)
class SceneFile:
    """One file of a scene. `order` is its place among the files as they were opened."""

    file: Location
    text: str
    order: int

    @cached_property
    def lines(self) -> KeyLines:
        return KeyLines(self.text)


Origin = tuple[SceneFile, KeyPath]


@dataclass
class Entry:
    """A table that was written at `key` in `source`, less the keys that had mistakes."""

    source: SceneFile
    key: KeyPath
    values: dict[str, Any] = field(default_factory=dict)
    lost: set[str] = field(default_factory=set)
    """The keys that were taken out, misspelt ones under their likely spelling too; "*" for any key."""
    origins: dict[KeyPath, Origin] = field(default_factory=dict)
    """Where keys that came from a template or from another file were written."""
    later: dict[str, Any] = field(default_factory=dict)
    """An entity's keys that wait until all entities have been spawned."""

    def origin_of(self, key: KeyPath) -> Origin:
        """The file and the whole key path of `key` in this table."""
        for depth in range(len(key), 0, -1):
            if key[:depth] in self.origins:
                source, start = self.origins[key[:depth]]
                return source, (*start, *key[depth:])
        return self.source, (*self.key, *key)

    def place_of(self, key: KeyPath) -> str:
        """The file and line of `key`, for a message."""
        source, key = self.origin_of(key)
        return f"{source.file}:{source.lines.line_of(key)}"

    def lacks(self, key: str) -> bool:
        """Whether `key` is missing through a mistake that has been reported."""
        return key not in self.values and (key in self.lost or "*" in self.lost)

    def lose(self, *keys: str) -> None:
        """Take out those of `keys` that it has."""
        for key in keys:
            if key in self.values:
                del self.values[key]
                self.lost.add(key)

    def put_off(self, *keys: str) -> None:
        """Move those of `keys` that it has to `later`."""
        self.later.update({key: self.values.pop(key) for key in keys if key in self.values})

    def over(self, base: Entry) -> Entry:
        """This table filled in from `base`, knowing where each key was written."""
        inherited = {k: v for k, v in base.values.items() if k == "components" or k not in self.lost}
        values = {**self.values, **merge_keys(inherited, self.values)}
        origins = dict(self.origins)
        origins.update({(key,): base.origin_of((key,)) for key in values.keys() - self.values.keys()})
        own = self.values.get("components", {})
        for name, fields in values.get("components", {}).items():
            for key in (("components", name), *(("components", name, each) for each in fields)):
                is_own = name in own and (len(key) == 2 or key[2] in own[name])
                origins[key] = (self if is_own else base).origin_of(key)
        return Entry(self.source, self.key, values, self.lost | base.lost, origins)


class Mistakes:
    """Everything that is wrong with one scene, each thing once."""

    def __init__(self) -> None:
        self.names_are_missing = False
        """Whether a file or section could not be read, so that an unknown name may well be declared there."""
        self._found: dict[tuple[int, KeyPath, str], tuple[int, EcsSpritesError]] = {}
        self._comparisons_left = _COMPARISONS

    def add(self, entry: Entry, error: EcsSpritesError) -> None:
        """Note `error`, whose key path starts inside `entry`."""
        if error.file is not None:
            error.message, error.key = str(error), ()
        if not error.key and "source" in entry.values and isinstance(error, FileError | LimitError):
            error.key = ("source",)
        source, error.key = entry.origin_of(error.key)
        error.file, error.line = str(source.file), source.lines.line_of(error.key)
        self.add_placed(source.order, error)

    @contextmanager
    def noting(self, entry: Entry) -> Iterator[None]:
        """Note any error of ours that ends the block, as `add` does, and go on."""
        try:
            yield
        except EcsSpritesError as error:
            self.add(entry, error)

    def add_placed(self, order: int, error: EcsSpritesError) -> None:
        """Note an error that has its file and line already."""
        error.__context__ = error.__cause__ = None  # their frames would keep a half-built world alive
        self._found.setdefault((order, error.key, error.message), (order, error.with_traceback(None)))

    def add_unknown(self, entry: Entry, key: KeyPath, kind: str, name: str, known: Collection[str]) -> None:
        """Note that there is no `kind` called `name`, unless an earlier mistake may be why."""
        if self.names_are_missing:
            return
        # A suggestion for each of many wrong names, among many right ones, would take quadratic time.
        self._comparisons_left -= len(known) if len(known) > _FEW_NAMES else 0
        affordable = len(known) <= _FEW_NAMES or self._comparisons_left + len(known) > 0
        hint = suggest(name, known) if affordable else ""
        self.add(entry, UnknownNameError(f"unknown {kind} {name!r}{hint}", key=key))

    def raise_if_any(self) -> None:
        """Raise them all as one `SceneError`, by file and line."""
        if self._found:
            found = sorted(self._found.values(), key=lambda pair: (pair[0], pair[1].line or 0))
            raise SceneError(error for _, error in found)


class SceneTemplates:
    """A scene's templates. `filled` has each with the keys of those that it builds on."""

    def __init__(self, declared: dict[str, Entry], mistakes: Mistakes) -> None:
        self._declared, self._mistakes = declared, mistakes
        self.filled, self._depths = dict[str, Entry](), dict[str | None, int]()
        for name in declared:
            self._fill_chain(name)
        self.filled = {name: self.filled[name] for name in declared}

    def apply(self, entry: Entry) -> Entry:
        """`entry` with its template's keys in place of the key ``template``."""
        name = entry.values.pop("template", None)
        if name in self.filled:
            return entry.over(self.filled[name])
        if name is not None:
            self._mistakes.add_unknown(entry, ("template",), "template", name, self._declared)
        if name is not None or "template" in entry.lost:
            entry.lost.add("*")
        return entry

    def _fill_chain(self, name: str | None) -> None:
        chain: dict[str, Entry] = {}
        while name is not None and name in self._declared and name not in self.filled:
            if name in chain:
                names = list(chain)
                circle = " > ".join([*names[names.index(name) :][:20], name])
                error = InvalidValueError(f"the templates form a cycle: {circle}", key=("template",))
                self._mistakes.add(chain[names[-1]], error)
                chain[names[-1]].lose("template")
                break
            chain[name] = self._declared[name]
            name = chain[name].values.get("template")
        for name, entry in reversed(chain.items()):
            depth = self._depths[name] = self._depths.get(entry.values.get("template"), 0) + 1
            try:
                limits.check("nesting", depth, "depth of templates")
            except LimitError as over:
                entry.lose("template")
                if depth == limits.nesting + 1:
                    over.key = ("template",)
                    self._mistakes.add(entry, over)
            self.filled[name] = self.apply(entry)
