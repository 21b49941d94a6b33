"""Focus and choices, from keys, pads and the pointer."""

from __future__ import annotations

import esper

from ecs_sprites.core.schedule import Phase, System
from ecs_sprites.core.store import Store
from ecs_sprites.features.audio.state import AudioState
from ecs_sprites.features.input.names import ACTION, KEY
from ecs_sprites.features.input.state import InputState
from ecs_sprites.features.menus.drawing import draw_menus
from ecs_sprites.features.menus.state import Menus, MenuState, track_of
from ecs_sprites.features.one_offs.queue import OneOffs

_WAYS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
BINDINGS = {
    **{f"menu_{way}": (way, f"pad_{way}", f"pad_left_stick_{way}") for way in _WAYS},
    "menu_choose": ("enter", "num_enter", "space", "pad_a"),
    "menu_back": ("escape", "pad_b"),
}
_CLICK = KEY + "mouse_left"
_FIRST_REPEAT, _REPEAT = 0.4, 0.1  # seconds


def start_system(store: Store) -> None:
    """Add the system once a world has a menu, so that one without pays nothing."""
    if MenuSystem not in store.resources and store.resource(Menus).named:
        store.resource(OneOffs).painters.append(draw_menus)
        with store.link:
            esper.add_processor(store.resource(MenuSystem), MenuSystem.priority)


class MenuSystem(System):
    """Runs before the game's systems. It counts steps, so it works while the world's time is stopped."""

    priority = Phase.INPUT - 1

    def process(self, dt: float) -> None:
        menus, keys = list(self.store.resource(Menus).named.values()), self.store.resource(InputState)
        top = next((menu for menu in reversed(menus) if menu.visible), None)
        for menu in menus:
            menu.chosen = None
            if menu is top and (before := menu.focused) is not None:
                menu.focus = before
                self._follow_pointer(menu, keys)
                self._follow_keys(menu, keys)
                if menu.chosen is not None or menu.focus != before:
                    slid = menu.chosen is None or menu.items[menu.focus].kind == "slider"
                    self._sound(menu.options.get("sounds", {}).get("move" if slid else "choose"))
            else:
                menu.held, menu.dragging, menu.pointer = 0, False, None

    def _follow_pointer(self, menu: MenuState, keys: InputState) -> None:
        (x, y), clicked = keys.pointer, _CLICK in keys.pressed
        moved, menu.pointer = menu.pointer not in (None, [x, y]), [x, y]
        menu.dragging &= _CLICK in keys.on and menu.items[menu.focus].kind == "slider"
        if not (moved or clicked):
            return
        rects = menu.layout(self.store.size)[1]
        for place, (left, top, width, height) in enumerate(() if menu.dragging else rects):
            if left <= x < left + width and top <= y < top + height and menu.items[place].enabled:
                menu.focus = place
                if clicked:
                    # A click on a slider's text must not throw it to its left end.
                    on_track = x >= track_of(rects[place])[0] - height / 2
                    menu.dragging = on_track and menu.items[place].kind == "slider"
                    _choose(menu)
        if menu.dragging:
            item, (left, right) = menu.items[menu.focus], track_of(rects[menu.focus])
            _slide(menu, item.min + (item.max - item.min) * (x - left) / max(right - left, 1))

    def _follow_keys(self, menu: MenuState, keys: InputState) -> None:
        pressed = [way for way in _WAYS if f"{ACTION}menu_{way}" in keys.pressed]
        held = [way for way in _WAYS if f"{ACTION}menu_{way}" in keys.on]
        # A key that was down before the menu opened, to walk with, never begins to repeat.
        menu.held = 1 if pressed else menu.held + 1 if held and menu.held else 0
        late = menu.held - 1 - round(_FIRST_REPEAT * self.store.step_rate)
        repeats = late >= 0 and late % max(round(_REPEAT * self.store.step_rate), 1) == 0
        for way in pressed or (held if repeats else ()):
            along, across = _WAYS[way] if menu.options.get("direction") == "row" else _WAYS[way][::-1]
            item = menu.items[menu.focus]
            if along:
                menu.focus, menu.dragging = menu.next_enabled(menu.focus, along) or 0, False
            elif item.kind == "slider":
                _slide(menu, item.value + item.step * (-across if way in ("up", "down") else across))
            elif item.kind == "toggle" and pressed:
                _choose(menu)
        if ACTION + "menu_choose" in keys.pressed:
            _choose(menu)
        elif ACTION + "menu_back" in keys.pressed:
            for place, item in enumerate(menu.items):
                if item.name == menu.options.get("back") and item.enabled:
                    menu.focus = place
                    _choose(menu)

    def _sound(self, name: str | None) -> None:
        if name in (audio := self.store.resource(AudioState)).named:
            audio.ask(name, None)


def _choose(menu: MenuState) -> None:
    item = menu.items[menu.focus]
    if item.kind == "toggle":
        item.value = not item.value
    if item.kind != "slider":
        menu.chosen = item.name


def _slide(menu: MenuState, value: float) -> None:
    item = menu.items[menu.focus]
    before = item.value
    item.slide_to(value)
    if item.value != before:
        menu.chosen = item.name
