"""Menus as games read them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ecs_sprites.ecs import Store
from ecs_sprites.errors import UnknownNameError, UsageError, suggest, under_key
from ecs_sprites.plugins.audio import AudioState
from ecs_sprites.plugins.input import InputState
from ecs_sprites.plugins.menus.drawing import LAYER
from ecs_sprites.plugins.menus.layout import MenuLayout
from ecs_sprites.plugins.menus.state import Item, Menus, MenuState
from ecs_sprites.plugins.menus.system import BINDINGS, start_system
from ecs_sprites.plugins.text import DEFAULT_FONT, Fonts
from ecs_sprites.spec import Flag, String
from ecs_sprites.stage.sprite import Layers, Library


def add_menu(store: Store, name: str, keys: Mapping[str, Any]) -> Menu:
    """`World.add_menu`."""
    String().check(name, ("name",))
    menus = store.resource(Menus).named
    if name in menus:
        raise UsageError(f"there is already a menu called {name!r}")
    menus[name] = check_menu(store, {"items": (), **keys})
    start_system(store)
    return Menu(store, name)


def check_menu(store: Store, keys: Mapping[str, Any]) -> MenuState:
    """A menu whose art and sounds the world has. The world gains the layer and the actions that it needs."""
    menu, library = MenuState.from_keys(keys), store.resource(Library)
    for path, sprite, frame in menu.sprites():
        with under_key(*path):
            library.sprites[library.id_of(sprite)].frame_number(frame)
    for key, sound in keys.get("sounds", {}).items():
        with under_key("sounds", key):
            store.resource(AudioState).get(sound)
    fonts = {DEFAULT_FONT, *store.resource(Fonts).named}
    if (font := keys.get("font", DEFAULT_FONT)) not in fonts:
        raise UnknownNameError(f"unknown font {font!r}{suggest(font, fonts)}", key=("font",))
    if LAYER not in (layers := store.resource(Layers)).named:
        layers.add(LAYER, order=32000, screen=True)
    state = store.resource(InputState)
    for action, usual in BINDINGS.items():
        if action not in state.bindings and (action != "menu_back" or "back" in keys):
            state.bind(action, state.rebound.get(action, usual))
    return menu


class Menu:
    """Buttons, toggles and sliders. ``menu[name]`` is one of them, and iterating gives all."""

    __slots__ = ("_menus", "_name")

    def __init__(self, store: Store, name: str) -> None:
        self._menus, self._name = store.resource(Menus), name
        self._state()

    @property
    def chosen(self) -> str | None:
        """The name of the button that was pressed, or the toggle or slider that changed, in this step."""
        return self._state().chosen if self._name in self._menus.named else None

    @property
    def focus(self) -> str | None:
        """The name of the item that has the focus; None if none is enabled."""
        place = self._state().focused
        return None if place is None else self._state().items[place].name

    @focus.setter
    def focus(self, name: str) -> None:
        state = self._state()
        state.focus, state.dragging = self._place_of(name), False
        state.first = MenuLayout(state, self._menus.store.size).first

    @property
    def visible(self) -> bool:
        """Whether it is drawn. Of the visible menus, the last that was added gets the input."""
        return self._name in self._menus.named and self._state().visible

    @visible.setter
    def visible(self, visible: bool) -> None:
        Flag().check(visible, ("visible",))
        self._state().options = dict(sorted({**self._state().options, "visible": bool(visible)}.items()))

    @property
    def items(self) -> tuple[MenuItem, ...]:
        """Its items. Assign a list of them, or of their keys, to change which it has."""
        return tuple(self)

    @items.setter
    def items(self, items: Iterable[MenuItem | Mapping[str, Any]]) -> None:
        self.set(items=items)

    def set(self, **keys: Any) -> None:
        """Change any keys of `World.add_menu`; None is the default. If one is wrong, none changes.

        The focus stays on the item of its name, or else at its place.
        """
        old, items = self._state(), keys.get("items", self)
        if isinstance(items, Iterable) and not isinstance(items, str | Mapping):
            items = [{"name": x.name, **x._item().state()} if isinstance(x, MenuItem) else x for x in items]
        keys = {**old.options, **keys, "items": items}
        new = check_menu(self._menus.store, {key: each for key, each in keys.items() if each is not None})
        places = {item.name: place for place, item in enumerate(new.items)}
        nearest = max(min(old.focus, len(places) - 1), 0)
        old.focus = places.get(old.items[old.focus].name, nearest) if old.items else 0
        for item in old.items:
            self._menus.store.note_removed("menus", self._name, item.name)
        old.options, old.items = new.options, new.items
        old.dragging &= self.focus == old.clicked

    def remove(self) -> None:
        """Take it out of the world. Its name is then free."""
        self._state()
        del self._menus.named[self._name]
        self._menus.store.note_removed("menus", self._name)

    def __getitem__(self, name: str) -> MenuItem:
        self._place_of(name)
        return MenuItem(self, name)

    def __contains__(self, item: object) -> bool:
        name = item.name if isinstance(item, MenuItem) else item
        return any(each.name == name for each in self._state().items)

    def __iter__(self) -> Iterator[MenuItem]:
        return iter([MenuItem(self, item.name) for item in self._state().items])

    def __repr__(self) -> str:
        return f"<Menu {self._name!r}>"

    def _state(self) -> MenuState:
        name, named = self._name, self._menus.named
        if not isinstance(name, str) or name not in named:
            raise UnknownNameError(f"no menu is called {name!r}{suggest(name, named)}")
        return named[name]

    def _place_of(self, name: str) -> int:
        names = [item.name for item in self._state().items]
        if name not in names:
            raise UnknownNameError(f"the menu {self._name!r} has no item {name!r}{suggest(name, names)}")
        return names.index(name)


class MenuItem:
    """One button, toggle or slider of a `Menu`."""

    __slots__ = ("_menu", "_name")

    def __init__(self, menu: Menu, name: str) -> None:
        self._menu, self._name = menu, name

    @property
    def name(self) -> str:
        """What the game knows it by."""
        return self._name

    @property
    def text(self) -> str:
        """What the player reads."""
        return self._item().text

    @text.setter
    def text(self, text: str) -> None:
        String().check(text, ("text",))
        self._item().text = text

    @property
    def value(self) -> Any:
        """A toggle's bool or a slider's number; None for a button."""
        return None if self._item().kind == "button" else self._item().value

    @value.setter
    def value(self, value: float | bool) -> None:
        self._item().set(value)

    @property
    def enabled(self) -> bool:
        """Whether it can have the focus."""
        return self._item().enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        Flag().check(enabled, ("enabled",))
        self._item().enabled = bool(enabled)

    def __repr__(self) -> str:
        return f"<MenuItem {self._name!r}>"

    def _item(self) -> Item:
        return self._menu._state().items[self._menu._place_of(self._name)]
