"""Focus and choices, from keys, pads and the pointer."""

from ecs_sprites.ecs import Store, System
from ecs_sprites.plugins.audio import AudioState
from ecs_sprites.plugins.input import ACTION, KEY, InputState
from ecs_sprites.plugins.menus.drawing import draw_menus
from ecs_sprites.plugins.menus.layout import MenuLayout, Rect, track_of
from ecs_sprites.plugins.menus.state import Menus, MenuState
from ecs_sprites.plugins.one_offs import OneOffs

_DIRECTIONS = {"up": (0, -1), "down": (0, 1), "left": (-1, 0), "right": (1, 0)}
BINDINGS = {
    **{f"menu_{way}": (way, f"pad_{way}", f"pad_left_stick_{way}") for way in _DIRECTIONS},
    "menu_choose": ("enter", "num_enter", "space", "pad_a"),
    "menu_back": ("escape", "pad_b"),
}
_CLICK = KEY + "mouse_left"
_ENTER = frozenset((KEY + "enter", KEY + "num_enter"))
_ALT = frozenset(KEY + key for key in ("alt", "left_alt", "right_alt"))
_FIRST_REPEAT, _REPEAT = 0.4, 0.1  # seconds


def start_system(store: Store) -> None:
    """Add the system once a world has a menu, so that one without pays nothing."""
    if MenuSystem not in store.resources and store.resource(Menus).named:
        store.resource(OneOffs).painters.append(draw_menus)
        store.resource(MenuSystem)
        store.wake(MenuSystem)


class MenuSystem(System):
    """Runs before the game's systems. It counts steps, so it works while the world's time is stopped."""

    wakes_for = ()

    def process(self, dt: float) -> None:
        menus, keys = self.store.resource(Menus), self.store.resource(InputState)
        top = menus.top
        for menu in menus.named.values():
            menu.chosen = None
            if menu is top and (before := menu.focused) is not None:
                if menu.focus != before:
                    menu.focus, menu.first = before, MenuLayout(menu, self.store.size).first
                self._follow_pointer(menu, keys)
                self._follow_wheel(menu, keys)
                self._follow_keys(menu, keys)
                if menu.focus != before:
                    menu.first = MenuLayout(menu, self.store.size).first
                if menu.chosen is not None or menu.focus != before:
                    slid = menu.chosen is None or menu.items[menu.focus].kind == "slider"
                    sound = menu.options.get("sounds", {}).get("move" if slid else "choose")
                    self.store.resource(AudioState).cue(sound)
            else:
                menu.held, menu.dragging, menu.pointer, menu.clicked = 0, False, None, None
        if top and _CLICK in keys.pressed and _holds(MenuLayout(top, self.store.size).panel, keys.pointer):
            keys.spend({_CLICK})

    def _follow_pointer(self, menu: MenuState, keys: InputState) -> None:
        (x, y), clicked = keys.pointer, _CLICK in keys.pressed
        moved, menu.pointer = menu.pointer not in (None, [x, y]), [x, y]
        menu.dragging &= _CLICK in keys.on and menu.items[menu.focus].kind == "slider"
        let_go = menu.clicked is not None and _CLICK not in keys.on
        if not (moved or clicked or let_go):
            return
        rects, under = MenuLayout(menu, self.store.size).rects, None
        for place, rect in () if menu.dragging else rects.items():
            if _holds(rect, keys.pointer) and menu.items[place].enabled:
                menu.focus, under = place, menu.items[place].name
                if clicked:
                    # A click on a slider's text must not throw it to its left end.
                    on_track = x >= track_of(rect)[0] - rect[3] / 2
                    menu.dragging = on_track and menu.items[place].kind == "slider"
        if clicked:
            menu.clicked = under
        if menu.dragging and menu.focus in rects:
            item, (left, right) = menu.items[menu.focus], track_of(rects[menu.focus])
            _slide(menu, item.min + (item.max - item.min) * (x - left) / max(right - left, 1))
        if _CLICK not in keys.on:
            if under is not None and under == menu.clicked:
                _choose(menu)
            menu.clicked = None

    def _follow_wheel(self, menu: MenuState, keys: InputState) -> None:
        if way := (KEY + "wheel_down" in keys.pressed) - (KEY + "wheel_up" in keys.pressed):
            layout = MenuLayout(menu, self.store.size)
            first = max(min(layout.first + way, layout.lines - layout.shown), 0)
            if enabled := [place for place in layout.places(first) if menu.items[place].enabled]:
                menu.first, menu.focus = first, min(enabled, key=lambda place: abs(place - menu.focus))

    def _follow_keys(self, menu: MenuState, keys: InputState) -> None:
        pressed, held = _directions(keys, keys.pressed), _directions(keys, keys.on)
        # A key that was down before the menu opened, to walk with, never begins to repeat.
        menu.held = 1 if pressed else menu.held + 1 if held and menu.held else 0
        late = menu.held - 1 - round(_FIRST_REPEAT * self.store.step_rate)
        repeats = late >= 0 and late % max(round(_REPEAT * self.store.step_rate), 1) == 0
        is_row = menu.options.get("direction") == "row"
        columns = 1 if is_row else menu.options.get("columns", 1)
        for way in pressed or (held if repeats else ()):
            along, across = _DIRECTIONS[way] if is_row else _DIRECTIONS[way][::-1]
            item = menu.items[menu.focus]
            if along:
                menu.focus, menu.dragging = menu.next_in_column(menu.focus, along, columns), False
            elif item.kind == "slider":
                _slide(menu, item.value + item.step * (-across if is_row else across))
            elif columns > 1:
                menu.focus = menu.next_enabled(menu.focus, across) or 0
            elif item.kind == "toggle" and pressed:
                _choose(menu)
        if is_chosen(keys):
            _choose(menu)
        elif ACTION + "menu_back" in keys.pressed:
            for place, item in enumerate(menu.items):
                if item.name == menu.options.get("back") and item.enabled:
                    menu.focus = place
                    _choose(menu)


def is_chosen(keys: InputState) -> bool:
    """Whether the key that chooses went down for this step. Alt+Enter is the window's."""
    is_alt_enter = not _ENTER.isdisjoint(keys.pressed) and not _ALT.isdisjoint(keys.on | keys.pressed)
    return ACTION + "menu_choose" in keys.pressed and not is_alt_enter


def _holds(rect: Rect, point: tuple[float, float]) -> bool:
    return rect[0] <= point[0] < rect[0] + rect[2] and rect[1] <= point[1] < rect[1] + rect[3]


def _directions(keys: InputState, signals: frozenset[str]) -> list[str]:
    """The directions among `signals`, less any that a stick is only leaning to."""
    found = [way for way in _DIRECTIONS if f"{ACTION}menu_{way}" in signals]
    if found and keys.strengths:
        far = {way: keys.strength(f"{ACTION}menu_{way}") for way in _DIRECTIONS}
        strongest = max(far, key=far.__getitem__)
        return [way for way in found if way == strongest or far[way] in (0, 1)]
    return found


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
