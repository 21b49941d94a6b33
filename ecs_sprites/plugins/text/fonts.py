"""The fonts that a world has."""

from typing import Any

from ecs_sprites.assets.fonts import Font, built_in_font, load_font_from
from ecs_sprites.assets.fonts.font import baked, font_from, font_state, has_file, is_baked
from ecs_sprites.ecs import Builder, Entry, Resource, Store
from ecs_sprites.errors import InvalidValueError, UsageError

DEFAULT_FONT = "default"


class Fonts(Resource):
    """The fonts that have been added, by name."""

    state_key = "fonts"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, Font] = {}
        """Replaced on every change and never edited."""

    def add(self, name: str, font: Font) -> Font:
        """Add `font`. It may take the place of the built-in one, or of one that a save held as pixels."""
        if not isinstance(name, str) or not name or not isinstance(font, Font):
            raise InvalidValueError(f"expected a name and a font from load_font, got {name!r} and {font!r}")
        if name in self.named and not is_baked(self.named[name]):
            raise UsageError(f"there is already a font called {name!r}")
        self.named = {**self.named, name: font}
        return font

    def get(self, name: str) -> Font:
        """The font called `name`, or else the default."""
        return self.named.get(name) or self.named.get(DEFAULT_FONT) or built_in_font()

    def get_state(self) -> Any:
        return {name: font_state(font) for name, font in self.named.items()} or None

    def hashed_state(self) -> Any:
        return None  # art, as sprites are; and FreeType's pixels differ from one machine to the next

    def to_plain(self, state: Any) -> Any:
        """A font's file may be licensed, so a save has only the pixels of the glyphs that are needed."""
        texts = self._texts() if any(has_file(self.named[name]) for name in state) else []
        return {name: baked(self.named[name], texts) for name in state}

    def _texts(self) -> list[str]:
        store = self.store
        waiting = [each.hashed_state() for each in list(store.resources.values()) if each.state_key]
        waiting += [table.template for table in store.tables]
        texts = set()
        while waiting:
            if isinstance(each := waiting.pop(), str):
                texts.add(each)
            elif isinstance(each, dict | list | tuple):
                waiting += each.values() if isinstance(each, dict) else each
        return sorted(text for text in texts if not text.isascii())

    def without_art(self, state: Any) -> Any:
        return None

    def set_state(self, state: Any) -> None:
        if state:
            # As with sprites, none is taken away or replaced.
            self.named = {
                **{k: font_from(v) for k, v in state.items() if k not in self.named},
                **self.named,
            }


def load_fonts(build: Builder, entries: dict[str, Entry]) -> None:
    """Add a scene's ``[fonts]``."""
    fonts = build.store.resource(Fonts)
    for name, entry in entries.items():
        if entry.lost:
            build.broken.add(("font", name))
            continue
        keys = {key: value for key, value in entry.values.items() if key != "source"}
        with build.naming("font", name, entry):
            named = {DEFAULT_FONT: built_in_font(), **fonts.named}
            fonts.add(name, load_font_from(entry.source.file.parent, entry.values.get("source"), keys, named))
