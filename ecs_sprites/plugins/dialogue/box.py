"""The box of a speech: its keys, its pages and its picture."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts.font import typeface_of
from ecs_sprites.assets.fonts.layout import lay_out, letters_of
from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import Store
from ecs_sprites.plugins.menus import COLORS, MENU_SPEC, SOUNDS, MenuPen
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
        "sounds": Keys(
            {"type": String(doc="Plays as letters appear."), **SOUNDS}, doc="Sounds, by their cause."
        ),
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
        shown = [each.replace("[", "[[") for each in letters]
        for first, end, color in spans:
            shown[first:end] = (f"[color=#{bytes(color).hex()}]{each}[/color]" for each in shown[first:end])
        return ["".join(shown[part]).rstrip() for part in self._parts(text, self.wrap, self.lines, markup)]

    def wrapped(self, text: str, width: float) -> str:
        """Plain `text`, in lines that are at most so many screen pixels wide."""
        letters, wrap = letters_of(text, False)[0], max(width / self.scale, 1)
        return "\n".join(letters[part].rstrip() for part in self._parts(text, wrap, 1, False))

    def _parts(self, text: str, wrap: float, most_lines: int, markup: bool) -> list[slice]:
        forms, places, _, _ = lay_out(typeface_of(self.font), text, 0, wrap, markup)
        lines = np.rint((places[:, 1] + 1 - [form.y for form in forms]) / self.font.line_height)
        parts = np.maximum(lines, 0) // most_lines
        starts = (int(places[parts == part, 2].min()) for part in np.unique(parts)[1:])
        return [slice(*ends) for ends in pairwise((0, *starts, None))]

    def draw(self, page: str, letters: int, prompt: int | None) -> None:
        """Queue it with so many letters of `page`, and the mark that asks for a key `prompt` pixels down."""
        (x, y, width, height), scale, art = self.rect, self.scale, self.store.resource(Library).usable
        known = {"panel": art.keys(), "portrait": art.keys(), "font": self.store.resource(Fonts).named.keys()}
        # A save may name art that the game no longer has.
        keys = {key: each for key, each in self.keys.items() if key not in known or each in known[key]}
        pen, top = MenuPen(self.store, {**keys, "scale": scale}), y + self.pad
        pen.plate(self.rect, "panel")
        if "panel" not in keys:
            pen.rect(self.rect, pen.color("button_color"), scale)
        if "portrait" in keys:
            sprite = art[keys["portrait"]]
            frame = next((action.frames[0] for action in sprite.actions.values()), 0)  # as an entity starts
            across, down = sprite.frames[frame].size
            zoom = self.inner / max(across, down, 1)
            zoom = zoom // 1 or zoom
            at = x + self.pad + (self.inner - across * zoom) // 2, top + (self.inner - down * zoom) // 2
            pen.sprite(keys["portrait"], at, frame=frame, scale=zoom)
        if "speaker" in keys:
            color = parse_color(keys.get("speaker_color", pen.color("focus_color")))
            pen.text(keys["speaker"], (self.left, top), color)
            top += self.line
        pen.text(page, (self.left, top), pen.color("color"), wrap=self.wrap, markup=True, reveal=letters)
        for row in () if prompt is None else range(3):
            left, top = x + width - (10 - row) * scale, y + height - (9 - row - (prompt or 0)) * scale
            pen.rect((left, top, (5 - 2 * row) * scale, scale), pen.color("focus_color"))
