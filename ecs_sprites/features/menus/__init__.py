"""Buttons, toggles and sliders in a column or a row."""

from __future__ import annotations

from ecs_sprites.core.feature import MATCHING, RESTORED, Feature, Section
from ecs_sprites.core.store import Store
from ecs_sprites.features.menus.controls import add_menu
from ecs_sprites.features.menus.state import MENU_SPEC, Menus
from ecs_sprites.features.menus.system import start_system
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Entry
from ecs_sprites.spec import Keys
from ecs_sprites.state.matching import Match


def _load(build: Builder, entries: dict[str, Entry]) -> None:
    broken = {name for _, name in build.broken}
    for name, entry in entries.items():
        icons = () if entry.lost else (item.get("icon") for item in entry.values["items"])
        if not entry.lost and broken.isdisjoint(
            (*map(entry.values.get, ("panel", "button", "font")), *icons)
        ):
            with build.mistakes.noting(entry):
                add_menu(build.store, name, entry.values)


def _match_sprites(store: Store, match: Match) -> None:
    art = match.art.resource(Library).usable
    for menu in match.saved.resource(Menus).named.values():
        for _, sprite, frame in menu.sprites():
            if sprite not in art:
                match.lose(f"the sprite {sprite!r}")
            elif frame not in (*art[sprite].frame_names, *range(len(art[sprite].frames))):
                match.lose(f"the frame {frame!r} of the sprite {sprite!r}")


FEATURE = Feature(
    resources=(Menus,),
    hooks={RESTORED: start_system, MATCHING: _match_sprites},
    sections=(Section("menus", Keys(others=MENU_SPEC, doc="Menus by name."), _load, after_entities=True),),
)
