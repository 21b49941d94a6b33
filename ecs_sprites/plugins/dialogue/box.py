"""The box of a speech: its keys, its pages and its picture."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts.font import typeface_of
from ecs_sprites.assets.fonts.layout import lay_out
from ecs_sprites.assets.fonts.markup import letters_of
from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import Store
from ecs_sprites.plugins.menus import COLORS, LAYER, MENU_SPEC
from ecs_sprites.plugins.one_offs import OneOffs, draw_rect
from ecs_sprites.plugins.text import Fonts
from ecs_sprites.spec import Color, Flag, Keys, ListOf, Number, String
from ecs_sprites.stage.sprite import Library

MENU_KEYS = ("font", "scale", "panel", "button", *COLORS)
STYLE_SPEC = Keys(
    {
        **{key: MENU_SPEC.keys[key] for key in MENU_KEYS},
        "speaker_color": Color(doc="The colour of the speaker's name; focus_color by default."),
        "side": String(("bottom", "top"), doc="Where the box is; at the bottom by default."),
        "lines": Number(1, 1000, whole=True, doc="The lines of a page; 3 by default."),
        "margin": Number(0, 65536, doc="Pixels between the box and the view's edges."),
        "speed": Number(0, 10**9, doc="Letters a second; 40 by default, and 0 for all at once."),
        "markup": Flag(doc="Read [color=red] and [/color] in its text; false by default."),
        "sounds": Keys(dict.fromkeys(("type", "move", "choose"), String()), doc="Sounds, by what happens."),
        "passes": ListOf(
            String(), doc="Keys and actions that the game still sees; Esc and Start by default."
        ),
    },
    doc="How the boxes of world.say look.",
)


class SpeechBox:
    """Where the parts are, in screen pixels. `keys` are those of `STYLE_SPEC`, `speaker` and `portrait`."""

    def __init__(self, store: Store, keys: Mapping[str, Any]) -> None:
        self.store, self.keys, self.lines = store, keys, keys.get("lines", 3)
        self.scale = scale = keys.get("scale", max(min(store.size) // 180, 1))
        self.font = store.resource(Fonts).get(keys.get("font", ""))
        self.pad, self.line, margin = 6 * scale, self.font.line_height * scale, keys.get("margin", 4 * scale)
        self.inner = self.line * (self.lines + ("speaker" in keys))
        width, height = store.size[0] - 2 * margin, self.inner + 2 * self.pad
        top = margin if keys.get("side") == "top" else store.size[1] - margin - height
        self.rect = margin, top, width, height
        self.left = margin + self.pad + (self.inner + self.pad) * ("portrait" in keys)
        self.wrap = max((margin + width - 2 * self.pad - self.left) / scale, 1)

    def pages(self, text: str) -> list[str]:
        """`text` cut where the box is full. The pages are in markup, so any other bracket is doubled."""
        markup = self.keys.get("markup", False)
        letters, spans = letters_of(text, markup)
        forms, places, _, _ = lay_out(typeface_of(self.font), text, 0, self.wrap, markup)
        lines = np.rint((places[:, 1] + 1 - [form.y for form in forms]) / self.font.line_height)
        pages = np.maximum(lines, 0) // self.lines
        starts = [0, *(int(places[pages == page, 2].min()) for page in np.unique(pages)[1:]), len(letters)]
        shown = [each.replace("[", "[[") for each in letters]
        for first, end, color in spans:
            shown[first:end] = (f"[color=#{bytes(color).hex()}]{each}[/color]" for each in shown[first:end])
        return ["".join(shown[a:b]).rstrip() for a, b in pairwise(starts)]

    def draw(self, page: str, letters: int, prompt: int | None) -> None:
        """Queue it with so many letters of `page`, and the mark that asks for a key `prompt` pixels down."""
        keys, (x, y, width, height), scale = self.keys, self.rect, self.scale
        queue, art = self.store.resource(OneOffs), self.store.resource(Library).usable
        colors = {key: tuple(parse_color(keys.get(key, usual))) for key, usual in COLORS.items()}
        if keys.get("panel") in art:
            looks = {"size": (width / scale, height / scale), "scale": scale, "anchor": "top-left"}
            tint = colors["panel_color"] if "panel_color" in keys else "white"
            queue.add(keys["panel"], (x, y), {**looks, "color": tint, "layer": LAYER}, False)
        else:
            draw_rect(self.store, self.rect, 0, {"color": colors["panel_color"], "layer": LAYER})
            draw_rect(self.store, self.rect, scale, {"color": colors["button_color"], "layer": LAYER})
        if keys.get("portrait") in art:
            sprite = art[keys["portrait"]]
            frame = next((action.frames[0] for action in sprite.actions.values()), 0)  # as an entity starts
            size = sprite.frames[frame].size
            zoom = self.inner / max(*size, 1)
            zoom = zoom // 1 or zoom
            at = [
                each + self.pad + (self.inner - side * zoom) // 2
                for each, side in zip((x, y), size, strict=True)
            ]
            queue.add(
                keys["portrait"],
                at,
                {"frame": frame, "scale": zoom, "anchor": "top-left", "layer": LAYER},
                False,
            )
        font = keys.get("font") if keys.get("font") in self.store.resource(Fonts).named else None
        looks, top = {"font": font, "scale": scale, "layer": LAYER}, y + self.pad
        if "speaker" in keys:
            color = tuple(parse_color(keys.get("speaker_color", colors["focus_color"])))
            queue.add(keys["speaker"], (self.left, top), {**looks, "color": color}, True)
            top += self.line
        looks |= {"color": colors["color"], "wrap": self.wrap, "markup": True, "reveal": letters}
        queue.add(page, (self.left, top), looks, True)
        for row in () if prompt is None else range(3):
            left, top = x + width - (10 - row) * scale, y + height - (9 - row - (prompt or 0)) * scale
            mark = left, top, (5 - 2 * row) * scale, scale
            draw_rect(self.store, mark, 0, {"color": colors["focus_color"], "layer": LAYER})
