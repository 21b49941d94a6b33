"""Buttons, toggles and sliders in a column or a row."""

from collections.abc import Mapping

import numpy as np

from ecs_sprites.ecs import MATCHING, RESTORED, Builder, Entry, Match, Phase, Plugin, Section, Store
from ecs_sprites.plugins.menus.controls import Menu, MenuItem, add_menu, check_menu
from ecs_sprites.plugins.menus.drawing import MenuPen
from ecs_sprites.plugins.menus.layout import MenuLayout
from ecs_sprites.plugins.menus.state import COLORS, MENU_SPEC, SOUNDS, Menus, plain_keys
from ecs_sprites.plugins.menus.system import MenuSystem, is_chosen, start_system
from ecs_sprites.spec import Keys
from ecs_sprites.stage.sprite import GONE, Library, Renumbering


def _load(build: Builder, entries: dict[str, Entry]) -> None:
    broken = {name for _, name in build.broken}
    for name, entry in entries.items():
        if entry.lost:
            continue
        icons = [item.get("icon") for item in entry.values["items"] if isinstance(item, Mapping)]
        if broken.isdisjoint((*map(entry.values.get, ("panel", "button", "font")), *icons)):
            with build.mistakes.noting(entry):
                add_menu(build.store, name, entry.values)


def _match_sprites(store: Store, match: Match) -> None:
    """An icon shows the same frame, whatever number that has now."""
    menus, library = match.saved.resource(Menus), match.saved.resource(Library)
    numbers, art = match.saved.resource(Renumbering), match.art.resource(Library).usable
    for menu in menus.named.values():
        for _, sprite, _ in menu.sprites():
            if sprite not in art:
                match.lose(f"the sprite {sprite!r}")
        for item in (item for item in menu.items if item.icon in art and item.icon in library.ids):
            number = library.ids[str(item.icon)]
            old = np.array([number]), np.array([library.sprites[number].frame_number(item.frame)])
            numbers.require(match, *old)
            if (new := int(numbers.frames_of(*old)[0])) != GONE:
                item.frame = new if isinstance(item.frame, int) else art[str(item.icon)].frames[new].name
    match.states[Menus.state_key] = menus.get_state()


PLUGIN = Plugin(
    "menus",
    resources=(Menus,),
    systems={Phase.INPUT - 1: [MenuSystem]},
    hooks={RESTORED: start_system, MATCHING: _match_sprites},
    sections=(Section("menus", Keys(others=MENU_SPEC, doc="Menus by name."), _load, after_entities=True),),
)
