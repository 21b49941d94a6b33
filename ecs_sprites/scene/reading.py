"""Reading a scene file and those that it includes into checked sections."""

import re
from collections import defaultdict
from typing import Any

from ecs_sprites.assets.confinement import reading_scene, real_path
from ecs_sprites.assets.files import Location, parse_toml, read_text, resolve, warn
from ecs_sprites.ecs.catalog import Plugins
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.errors import EcsSpritesError, FileError, InvalidValueError, KeyPath, UnknownNameError
from ecs_sprites.limiting import limits
from ecs_sprites.scene.entries import Entry, Mistakes, SceneFile
from ecs_sprites.scene.locating import syntax_hint
from ecs_sprites.scene.schema import FORMAT, SETTINGS, scene_spec
from ecs_sprites.spec import Keys, ListOf


def read_scene(path: Any, plugins: Plugins, mistakes: Mistakes) -> tuple[dict[str, Any], list[Plugin]]:
    """Read the scene at `path`, noting what is wrong with it. It raises if that file itself is of no use.

    A section of plain keys gives an entry, in which a later file replaces single keys; so do the top-level
    keys, as "settings". Tables by name give a dict, in which it replaces whole tables, and a list adds up.
    With them come the plugins whose keys it has.
    """
    reader = _SceneReader(plugins, mistakes)
    try:
        with reading_scene(None):  # the way to it may lead through any folder, but reading it is confined
            file = resolve(".", path)
        reader.read(file, ())
    except EcsSpritesError as error:
        mistakes.add_placed(0, error)
        mistakes.raise_if_any()
    return reader.scene, reader.used


class _SceneReader:
    def __init__(self, plugins: Plugins, mistakes: Mistakes) -> None:
        self.plugins, self.mistakes, self.used = plugins, mistakes, list[Plugin]()
        self.scene: dict[str, Any] = {}
        self.opened: set[Any] = set()
        self.over_limit = False

    def use(self, plugins: list[Plugin]) -> None:
        """Know the keys of `plugins` too."""
        self.used = sorted({*self.used, *plugins}, key=self.plugins.rank_of)
        self.spec = scene_spec(*self.used)
        tables = {name: each for name, each in self.spec.keys.items() if isinstance(each, Keys)}
        self.named = [name for name, each in tables.items() if isinstance(each.others, Keys)]
        self.merged = [name for name in tables if name not in self.named]
        self.listed = [name for name, each in self.spec.keys.items() if isinstance(each, ListOf)]
        self.window_keys = tables["window"].keys
        self.scene = {name: {} for name in self.named} | {name: [] for name in self.listed} | self.scene

    def read(self, file: Location, includers: tuple[Location, ...]) -> None:
        source = SceneFile(file, "", len(self.opened))
        self.opened.add(real_path(file))
        source.text = read_text(file)
        if not source.text.strip():
            warn(file, "the file is empty")
        try:
            data = parse_toml(source.text, file)
        except FileError as error:
            error.message += syntax_hint(source.text, error.line or 1, error.message)
            raise
        self.use(self.plugins.for_keys(_keys_in(data)))
        errors = list(self.spec.errors(data))
        if errors:  # what was meant may be any plugin's
            self.use(self.plugins.every())
            errors = list(self.spec.errors(data))
        if includers and _is_foreign(file, includers[0], [key in self.spec.keys for key in data]):
            raise FileError("is not a scene", file=str(file))  # its mistakes would quote a private file
        version = data.get("format", FORMAT)
        if type(version) is int and version > FORMAT:
            message = f"this is a format {version} scene, and this ecs_sprites reads format {FORMAT}"
            line = source.lines.line_of(("format",))
            raise FileError(f"{message}; upgrade it", key=("format",), file=str(file), line=line)
        whole = Entry(source, (), data)
        lost = self.check(whole, errors)
        included = data.get("include", [])
        for index, written in enumerate(included) if isinstance(included, list) else [(None, included)]:
            if isinstance(written, str):
                self.include(whole, ("include",) if index is None else ("include", index), written, includers)
        self.take(source, data, lost)

    def include(self, whole: Entry, key: KeyPath, written: str, includers: tuple[Location, ...]) -> None:
        chain = (*includers, whole.source.file)
        order = len(self.opened)
        try:
            file = resolve(whole.source.file.parent, written)
            identity = real_path(file)
            if identity in self.opened:  # once is enough, however many files ask for it
                places = [real_path(each) for each in chain]
                if identity in places:
                    circle = " > ".join(each.name for each in (*chain[places.index(identity) :], file))
                    cycle = InvalidValueError(f"the includes form a cycle: {circle}", key=key)
                    self.mistakes.add(whole, cycle)
            elif not self.over_limit:
                self.over_limit = True
                limits.check("nesting", len(chain), "depth of includes")
                limits.check("includes", len(self.opened), "included files")
                self.over_limit = False
                self.read(file, chain)
        except EcsSpritesError as error:
            self.mistakes.names_are_missing = True
            if error.line is None:
                error.message, error.file, error.key = str(error), None, key
                self.mistakes.add(whole, error)
            else:
                self.mistakes.add_placed(order, error)

    def check(self, whole: Entry, errors: list[EcsSpritesError]) -> dict[KeyPath, set[Any]]:
        """Note one file's breaches of the schema, and return the keys that each table loses."""
        lost: dict[KeyPath, set[Any]] = defaultdict(set)
        for error in errors:
            key, section = error.key, str(error.key[0])
            needed = re.fullmatch(r"needs the key (\w+)", error.message)
            if needed and needed[1] in lost[key]:
                continue  # it is there, misspelt
            depth = 0 if len(key) == 1 else 1 if section in self.merged else 2
            lost[key[:depth]].add(key[depth] if len(key) > depth else "*")
            is_window_key = len(key) == 1 and section in self.window_keys
            suggested = re.fullmatch(r"unknown key; did you mean (\w+)\?", error.message)
            meant = suggested[1] if suggested and not is_window_key else None
            if meant is not None:
                lost[key[:-1]].add(meant)
            is_table = len(key) == 1 and isinstance(whole.values[section], dict)
            is_stray = is_table and meant is None and section not in self.spec.keys
            has_names = len(key) == 1 and (meant or section) in ("include", *self.named, *self.listed)
            if is_stray or has_names or "include" in (section, key[-1]):
                self.mistakes.names_are_missing = True
            if is_table and section in self.listed:
                error.message = f"expected a list of tables; write [[{section}]], with double brackets"
            elif isinstance(error, UnknownNameError) and key[-1] in (*SETTINGS, "format", "include"):
                error.message = "unknown key here; it goes at the top of the file, before the first [table]"
            elif is_window_key:
                error.message = "unknown key here; it goes under [window]"
            self.mistakes.add(whole, error)
        return lost

    def take(self, source: SceneFile, data: dict[str, Any], lost: dict[KeyPath, set[Any]]) -> None:
        def entry(table: Any, *key: str | int) -> Entry:
            gone = set(lost.get(key, ()))
            if not isinstance(table, dict):
                return Entry(source, key, {}, {"*"})
            return Entry(source, key, {k: v for k, v in table.items() if k not in gone}, gone)

        def section(name: str, kind: type) -> Any:
            return data[name] if isinstance(data.get(name), kind) else kind()

        tables = {name: entry(section(name, dict), name) for name in self.merged}
        tables["settings"] = entry({key: data[key] for key in SETTINGS if key in data})
        for name, table in tables.items():
            earlier = self.scene.get(name)
            self.scene[name] = table if earlier is None else _key_by_key(table, earlier)
        for name in self.named:
            self.scene[name] |= {key: entry(table, name, key) for key, table in section(name, dict).items()}
        for name in self.listed:
            self.scene[name] += [entry(table, name, index) for index, table in enumerate(section(name, list))]


def _keys_in(value: Any) -> set[str]:
    """The keys of a file's tables, at any depth."""
    keys, items = (set(value), value.values()) if isinstance(value, dict) else (set(), value)
    return keys.union(*(_keys_in(item) for item in items if isinstance(item, dict | list)))


def _is_foreign(file: Location, scene: Location, keys_known: list[bool]) -> bool:
    """Whether an included file lies outside the scene's folder, and at least half its keys are unknown."""
    is_outside = not real_path(file).is_relative_to(real_path(scene.parent))
    return is_outside and 0 < len(keys_known) >= 2 * sum(keys_known)


def _key_by_key(later: Entry, earlier: Entry) -> Entry:
    kept: list[KeyPath] = [(key,) for key in earlier.values if key not in later.values]
    origins = {key: earlier.origin_of(key) for key in kept}
    values = {**earlier.values, **later.values}
    return Entry(later.source, later.key, values, earlier.lost | later.lost, origins)
