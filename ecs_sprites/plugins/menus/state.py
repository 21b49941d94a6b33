"""Menus as plain data."""

from __future__ import annotations

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import Resource, Store
from ecs_sprites.errors import InvalidValueError, KeyPath, UnknownNameError, suggest, under_key
from ecs_sprites.spec import Color, Either, Flag, Keys, ListOf, Number, String

ITEM_SPEC = Keys(
    {
        "name": String(doc="What the game knows it by."),
        "text": String(doc="What the player reads; its name by default, unless it has an icon."),
        "icon": String(doc="A sprite that is drawn before its text."),
        "frame": Either((String(), Number(0, whole=True)), doc="The icon's frame; its first by default."),
        "kind": String(("button", "toggle", "slider"), doc="A button by default."),
        "value": Either((Flag(), Number()), doc="A toggle's true or false, or a slider's number."),
        "min": Number(doc="A slider's left end; 0 by default."),
        "max": Number(doc="A slider's right end; 1 by default."),
        "step": Number(above=0, doc="What a slider moves by; a tenth of its range by default."),
        "enabled": Flag(doc="False greys it out, and the focus skips it."),
    },
    required=("name",),
)
_LISTS = {"position": float, "item_size": float, "choices": str, "passes": str}
_PIXELS = Number(0, 65536)
COLORS = {"color": "#c8cce0", "focus_color": "#ffd860", "button_color": "#343858", "panel_color": "#181a2ce8"}
SOUNDS = {"move": String(doc="Plays as the player moves on."), "choose": String(doc="Plays on a choice.")}
MENU_SPEC = Keys(
    {
        "items": ListOf(
            Either((ITEM_SPEC, String())),
            doc="Its buttons, toggles and sliders. A string is a button's name.",
        ),
        "position": ListOf(Number(), 2, doc="Its centre on the screen; the view's centre by default."),
        "direction": String(("column", "row"), doc="How the items line up; a column by default."),
        "columns": Number(1, 1000, whole=True, doc="How many items lie side by side."),
        "rows": Number(1, 1000, whole=True, doc="How many rows show at once; by default, all that fit."),
        "item_size": ListOf(_PIXELS, 2, doc="Each item's width and height; by default they suit the items."),
        "gap": Number(0, 65536, doc="Pixels between the items; twice that lies round them."),
        "scale": Number(high=256, above=0, doc="The scale of its text; 1 by default."),
        "font": String(doc="The font of its text."),
        "panel": String(doc="A nine-slice sprite behind it all, in place of a plain rectangle."),
        "button": String(doc="A nine-slice sprite behind each item, in place of a plain rectangle."),
        "color": Color(doc="The colour of its text."),
        "focus_color": Color(doc="The colour of the item that has the focus."),
        "button_color": Color(doc="The colour, or the tint, behind each item."),
        "panel_color": Color(doc="The colour, or the tint, of the panel."),
        "sounds": Keys(SOUNDS, doc="Sounds for moving and for choosing."),
        "back": String(doc="The item that Esc or a pad's B chooses."),
        "visible": Flag(doc="A hidden menu takes no input."),
    },
    required=("items",),
)
_PLAY_SPEC = Keys(
    {
        "focus": String(),
        "chosen": String(),
        "held": Number(0, whole=True),
        "dragging": Flag(),
        "clicked": String(),
        "first": Number(0, whole=True),
        "pointer": ListOf(Number(), 2),
    }
)


@dataclass
class Item:
    """A button, toggle or slider."""

    name: str
    text: str
    kind: str = "button"
    value: Any = False
    min: float = 0
    max: float = 1
    step: float = 0.1
    enabled: bool = True
    icon: str | None = None
    frame: str | int = 0

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any]) -> Item:
        """From those of `ITEM_SPEC`, which have been checked."""
        item = cls(**{"text": "" if "icon" in keys else keys["name"], **plain_keys(keys)})
        if not 0 < item.max - item.min < 1e300:
            raise InvalidValueError(f"expected more than min, {item.min}, got {item.max}", key=("max",))
        if "step" not in keys:
            whole = type(item.max - item.min) is int and (item.max - item.min) % 10 == 0
            item.step = (item.max - item.min) // 10 if whole else (item.max - item.min) / 10
        if "value" in keys and (item.kind != "button" or item.value is not False):
            item.set(item.value)
        elif item.kind == "slider":
            item.value = item.min
        return item

    def state(self) -> dict[str, Any]:
        """The keys that it would not have from its name alone."""
        plain = vars(Item(self.name, "" if self.icon else self.name))
        numbers = ("value", "min", "max", "step") if self.kind == "slider" else ()  # 1 is not 1.0 to a game
        return {key: each for key, each in vars(self).items() if each != plain[key] or key in numbers}

    def set(self, value: Any) -> None:
        """Give it a value that suits its kind."""
        if self.kind == "button":
            raise InvalidValueError('a button has no value; give kind = "toggle" or "slider"', key=("value",))
        (Flag() if self.kind == "toggle" else Number(self.min, self.max)).check(value, ("value",))
        self.value = value.item() if hasattr(value, "item") else value

    def slide_to(self, value: float) -> None:
        """Go to the nearest whole number of steps from the left end."""
        steps = round(min((min(max(value, self.min), self.max) - self.min) / self.step, 1e15))
        self.value = self.max if value >= self.max else min(round(self.min + steps * self.step, 10), self.max)


@dataclass
class MenuState:
    """One menu: its `options` are those of `MENU_SPEC`, less the items."""

    options: dict[str, Any]
    items: list[Item]
    focus: int = 0
    chosen: str | None = None
    held: int = 0
    """The steps for which a direction has been held since its press."""
    dragging: bool = False
    pointer: list[float] | None = None
    """Where it was in the last step. One that rests on an item must not take the focus back."""
    clicked: str | None = None
    """The item on which the mouse button went down, until it is let go."""
    first: int = 0
    """How many lines have scrolled out of view."""

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any]) -> MenuState:
        """Check those of `MENU_SPEC`."""
        MENU_SPEC.check(keys)
        items: dict[str, Item] = {}
        for place, given in enumerate(keys["items"]):
            each = {"name": given} if isinstance(given, str) else given
            with under_key("items", place):
                if (name := each["name"]) in items:
                    raise InvalidValueError(f"there is already an item called {name!r}", key=("name",))
                items[name] = Item.from_keys(each)
        if "rows" in keys and keys.get("direction") == "row":
            raise InvalidValueError("a row has one; give columns for how many items show", key=("rows",))
        if (back := keys.get("back")) not in (None, *items):
            raise UnknownNameError(f"no item is called {back!r}{suggest(back, items)}", key=("back",))
        return cls(plain_keys(keys), list(items.values()))

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> MenuState:
        """Check what `state` gave."""
        items = [{**keys, "name": name} for name, keys in state["items"].items()]
        menu = cls.from_keys({**state["options"], "items": items})
        play = {key: each for key, each in state.items() if key not in ("options", "items")}
        _PLAY_SPEC.check(play)
        vars(menu).update(copy.deepcopy(play))
        menu.focus = list(state["items"]).index(play["focus"]) if "focus" in play else 0
        return menu

    def state(self) -> dict[str, Any]:
        """Plain data, in which everything goes by its name."""
        items = {item.name: item.state() for item in self.items}
        play = {key: value for key in _PLAY_SPEC.keys if (value := getattr(self, key))}
        play |= {"focus": self.items[self.focus].name} if self.items else {}
        return copy.deepcopy({"options": self.options, "items": items, **dict(sorted(play.items()))})

    @property
    def visible(self) -> bool:
        """Whether it is drawn and may take input."""
        return self.options.get("visible", True)

    @property
    def focused(self) -> int | None:
        """The place of the item with the focus, which passes to the next when one is disabled."""
        return self.next_enabled(self.focus - 1, 1)

    def next_enabled(self, place: int, way: int) -> int | None:
        """The first enabled item after `place`, or before it if `way` is -1, going round."""
        places = ((place + way * far) % len(self.items) for far in range(1, len(self.items) + 1))
        return next((each for each in places if self.items[each].enabled), None)

    def next_in_column(self, place: int, way: int, columns: int) -> int:
        """The first enabled item below `place`, or above it if `way` is -1, going round."""
        lines = -(-len(self.items) // columns)
        for far in range(1, lines):
            line = (place // columns + way * far) % lines
            found = min(line * columns + place % columns, len(self.items) - 1)
            if self.items[found].enabled:
                return found
        return place

    def sprites(self) -> Iterator[tuple[KeyPath, str, str | int]]:
        """The sprites that it draws, each with its key and its frame."""
        yield from (((key,), self.options[key], 0) for key in ("panel", "button") if key in self.options)
        for place, item in enumerate(self.items):
            if item.icon is not None:
                yield ("items", place, "icon"), item.icon, item.frame


def plain_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Checked keys of a menu, an item or a dialogue as plain data, in order."""
    return {key: _plain(key, value) for key, value in sorted(keys.items()) if key != "items"}


def _plain(key: str, value: Any) -> Any:
    if key.endswith("color"):
        return list(parse_color(value))
    if key in _LISTS:
        return [*map(_LISTS[key], value)]
    return dict(value) if isinstance(value, Mapping) else value.item() if hasattr(value, "item") else value


class Menus(Resource):
    """The menus, in the order that they were added."""

    state_key = "menus"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, MenuState] = {}

    @property
    def top(self) -> MenuState | None:
        """The one that gets the input."""
        return next((menu for menu in reversed(self.named.values()) if menu.visible), None)

    def get_state(self) -> Any:
        return {name: menu.state() for name, menu in self.named.items()} or None

    def set_state(self, state: Any) -> None:
        self.named = {str(name): MenuState.from_state(each) for name, each in (state or {}).items()}
