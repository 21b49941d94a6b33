"""Menus as one-off draws, queued for each picture."""

from collections.abc import Mapping
from typing import Any

from ecs_sprites.colors import Rgba, parse_color
from ecs_sprites.ecs import Store
from ecs_sprites.plugins.menus.layout import MenuLayout, Rect, track_of
from ecs_sprites.plugins.menus.state import COLORS, Item, Menus
from ecs_sprites.plugins.one_offs import OneOffs, draw_rect
from ecs_sprites.stage.sprite import Library

LAYER = "menus"


class MenuPen:
    """Draws the parts of a menu or a box of dialogue, in the style of its `options`."""

    def __init__(self, store: Store, options: Mapping[str, Any]) -> None:
        self.store, self.options, self.scale = store, options, options.get("scale", 1)

    def color(self, key: str) -> Rgba:
        """One of `COLORS`."""
        return parse_color(self.options.get(key, COLORS[key]))

    def rect(self, rect: Rect, color: Rgba, width: float = 0) -> None:
        """Filled, or an edge."""
        draw_rect(self.store, rect, width, {"color": color, "layer": LAYER})

    def sprite(self, name: str, at: tuple[float, float], **keys: object) -> None:
        """With its top left corner `at` that point."""
        self.store.resource(OneOffs).add(name, at, {**keys, "anchor": "top-left", "layer": LAYER}, False)

    def text(self, text: str, at: tuple[float, float], color: Rgba, **keys: object) -> None:
        """In the style's font and scale."""
        keys |= {"color": color, "font": self.options.get("font"), "scale": self.scale, "layer": LAYER}
        self.store.resource(OneOffs).add(text, at, keys, True)

    def plate(self, rect: Rect, part: str) -> None:
        """The "panel" or a "button": its sprite, or else a rectangle."""
        if part not in self.options:
            return self.rect(rect, self.color(f"{part}_color"))
        size, tint = (rect[2] / self.scale, rect[3] / self.scale), self.options.get(f"{part}_color", "white")
        return self.sprite(self.options[part], rect[:2], size=size, scale=self.scale, color=parse_color(tint))


def draw_menus(store: Store) -> None:
    """Queue every visible menu."""
    for menu in (each for each in store.resource(Menus).named.values() if each.visible):
        pen, layout, focus = MenuPen(store, menu.options), MenuLayout(menu, store.size), menu.focused
        pen.plate(layout.panel, "panel")
        for rect, key in zip(layout.scroll_bar() or (), ("button_color", "color"), strict=False):
            pen.rect(rect, pen.color(key))
        for place, rect in layout.rects.items():
            item, color = menu.items[place], pen.color("focus_color" if place == focus else "color")
            ink = color if item.enabled else (*color[:3], color[3] // 3)
            pen.plate(rect, "button")
            if place == focus:
                pen.rect(rect, ink, max(pen.scale // 1, 1))
            _draw_item(pen, item, rect, ink)


def _draw_item(pen: MenuPen, item: Item, rect: Rect, ink: Rgba) -> None:
    (x, y, width, height), unit = rect, pen.scale
    (left, right), middle = track_of(rect), y + height // 2
    start, align = 2 * x + width - right, "left"
    if item.icon is not None and width < 2 * height:
        _draw_icon(pen, item, rect)
        corner = x + width - unit, y + height - 5 * unit
        pen.text(item.text, corner, ink, align="right", anchor="right", outline=pen.color("panel_color"))
        return
    if item.icon is not None:
        _draw_icon(pen, item, (x + unit, y, height, height) if item.text or item.kind != "button" else rect)
        start = x + height + 3 * unit
    elif item.kind == "button":
        start, align = x + width // 2, "center"
    pen.text(item.text, (start, middle), ink, align=align, anchor=align)
    if item.kind == "toggle":
        pen.rect((right - 8 * unit, middle - 4 * unit, 8 * unit, 8 * unit), ink, unit)
        if item.value:
            pen.rect((right - 6 * unit, middle - 2 * unit, 4 * unit, 4 * unit), ink)
    elif item.kind == "slider":
        filled = round((right - left) * (item.value - item.min) / (item.max - item.min))
        pen.rect((left, middle - unit, right - left, 2 * unit), (*ink[:3], ink[3] // 4))
        pen.rect((left, middle - unit, filled, 2 * unit), ink)
        pen.rect((left + filled - 2 * unit, middle - 4 * unit, 4 * unit, 8 * unit), ink)


def _draw_icon(pen: MenuPen, item: Item, rect: Rect) -> None:
    """At the menu's scale, or smaller if that would not fit."""
    (x, y, width, height), library = rect, pen.store.resource(Library)
    sprite = library.sprites[library.id_of(item.icon)]
    size = sprite.frames[sprite.frame_number(item.frame)].size
    scale = min(pen.scale, width / max(size[0], 1), height / max(size[1], 1))
    at = (x + (width - size[0] * scale) // 2, y + (height - size[1] * scale) // 2)
    pen.sprite(str(item.icon), at, frame=item.frame, scale=scale, alpha=255 if item.enabled else 85)
