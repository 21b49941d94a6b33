"""Menus as one-off draws, queued for each picture."""

from __future__ import annotations

from typing import Any

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import Store
from ecs_sprites.plugins.menus.layout import MenuLayout, Rect, track_of
from ecs_sprites.plugins.menus.state import COLORS, Item, Menus, MenuState
from ecs_sprites.plugins.one_offs import OneOffs, draw_rect
from ecs_sprites.stage.sprite import Library

LAYER = "menus"


def draw_menus(store: Store) -> None:
    """Queue every visible menu."""
    for menu in store.resource(Menus).named.values():
        if menu.visible:
            _MenuDrawing(store, menu).draw()


class _MenuDrawing:
    def __init__(self, store: Store, menu: MenuState) -> None:
        self.store, self.menu, self.options = store, menu, menu.options
        self.scale = menu.options.get("scale", 1)

    def draw(self) -> None:
        layout, focus = MenuLayout(self.menu, self.store.size), self.menu.focused
        self.plate(layout.panel, "panel")
        for rect, key in zip(layout.scroll_bar() or (), ("button_color", "color"), strict=False):
            self.rect(rect, self.color(key))
        for place, rect in layout.rects.items():
            item, focused = self.menu.items[place], place == focus
            *rgb, alpha = self.color("focus_color" if focused else "color")
            ink = (*rgb, alpha if item.enabled else alpha // 3)
            self.plate(rect, "button")
            if focused:
                self.rect(rect, ink, width=max(self.scale // 1, 1))
            self.content(item, rect, ink)

    def content(self, item: Item, rect: Rect, ink: Any) -> None:
        (x, y, width, height), unit = rect, self.scale
        (left, right), middle = track_of(rect), y + height // 2
        start = 2 * x + width - right
        if item.icon is not None and width < 2 * height:
            self.icon(item, rect)
            self.text(
                item.text,
                (x + width - unit, y + height - 5 * unit),
                ink,
                "right",
                outline=self.color("panel_color"),
            )
            return
        if item.icon is not None:
            self.icon(item, (x + unit, y, height, height) if item.text or item.kind != "button" else rect)
            start = x + height + 3 * unit
        elif item.kind == "button":
            self.text(item.text, (x + width // 2, middle), ink, "center")
            return
        self.text(item.text, (start, middle), ink, "left")
        if item.kind == "toggle":
            self.rect((right - 8 * unit, middle - 4 * unit, 8 * unit, 8 * unit), ink, width=unit)
            if item.value:
                self.rect((right - 6 * unit, middle - 2 * unit, 4 * unit, 4 * unit), ink)
        elif item.kind == "slider":
            filled = round((right - left) * (item.value - item.min) / (item.max - item.min))
            self.rect((left, middle - unit, right - left, 2 * unit), (*ink[:3], ink[3] // 4))
            self.rect((left, middle - unit, filled, 2 * unit), ink)
            self.rect((left + filled - 2 * unit, middle - 4 * unit, 4 * unit, 8 * unit), ink)

    def icon(self, item: Item, rect: Rect) -> None:
        """At the menu's scale, or smaller if that would not fit."""
        (x, y, width, height), library = rect, self.store.resource(Library)
        sprite = library.sprites[library.id_of(item.icon)]
        size = sprite.frames[sprite.frame_number(item.frame)].size
        scale = min(self.scale, width / max(size[0], 1), height / max(size[1], 1))
        at = (x + (width - size[0] * scale) // 2, y + (height - size[1] * scale) // 2)
        keys = {"frame": item.frame, "scale": scale, "anchor": "top-left", "layer": LAYER}
        self.store.resource(OneOffs).add(
            item.icon, at, {**keys, "alpha": 255 if item.enabled else 85}, is_text=False
        )

    def color(self, key: str) -> tuple[int, ...]:
        return tuple(parse_color(self.options.get(key, COLORS[key])))

    def plate(self, rect: Rect, part: str) -> None:
        if part not in self.options:
            self.rect(rect, self.color(f"{part}_color"))
            return
        size, tint = (
            (rect[2] / self.scale, rect[3] / self.scale),
            self.options.get(f"{part}_color", (255,) * 4),
        )
        keys = {"size": size, "scale": self.scale, "anchor": "top-left", "color": tuple(tint), "layer": LAYER}
        self.store.resource(OneOffs).add(self.options[part], rect[:2], keys, is_text=False)

    def rect(self, rect: Rect, color: Any, width: float = 0) -> None:
        draw_rect(self.store, rect, width, {"color": color, "layer": LAYER})

    def text(self, text: str, at: tuple[float, float], color: Any, align: str, **more: Any) -> None:
        keys = {"color": color, "align": align, "anchor": align, "scale": self.scale, "layer": LAYER}
        self.store.resource(OneOffs).add(
            text, at, {**keys, **more, "font": self.options.get("font")}, is_text=True
        )
