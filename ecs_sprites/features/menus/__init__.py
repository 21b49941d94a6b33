"""Buttons, toggles and sliders in a column or a row."""

from __future__ import annotations

from ecs_sprites.core.feature import RESTORED, Feature, Section
from ecs_sprites.features.menus.controls import add_menu
from ecs_sprites.features.menus.state import MENU_SPEC, Menus
from ecs_sprites.features.menus.system import start_system
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Entry
from ecs_sprites.spec import Keys


def _load(build: Builder, entries: dict[str, Entry]) -> None:
    broken = {name for _, name in build.broken}
    for name, entry in entries.items():
        if not entry.lost and broken.isdisjoint(map(entry.values.get, ("panel", "button", "font"))):
            with build.mistakes.noting(entry):
                add_menu(build.store, name, entry.values)


FEATURE = Feature(
    resources=(Menus,),
    hooks={RESTORED: start_system},
    sections=(Section("menus", Keys(others=MENU_SPEC, doc="Menus by name."), _load, after_entities=True),),
)
