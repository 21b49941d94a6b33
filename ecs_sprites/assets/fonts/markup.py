"""Colour within a line: ``[color=red]hot[/color]``, and ``[[`` for a bracket."""

import re
import unicodedata

from ecs_sprites.colors import Rgba, parse_color
from ecs_sprites.errors import InvalidValueError

_TAG = r"(\[\[|\[/color\]|\[color=[^\[\]\n]{1,40}\])"  # not compiled here, which would slow every first text
Span = tuple[int, int, Rgba]
"""The first letter, the one after the last, and their colour."""


def letters_of(text: str, markup: bool) -> tuple[str, list[Span]]:
    """The letters to show, and those that have a colour. What is not a sound tag stays as it is written."""
    if not markup:
        return _composed(text), []
    pieces, spans, colors, at = [], [], list[Rgba](), 0
    for index, piece in enumerate(re.split(_TAG, text)):
        if index % 2:
            if piece == "[/color]" and colors:
                colors.pop()
                continue
            if piece.startswith("[color=") and (color := _color(piece[7:-1])):
                colors.append(color)
                continue
            piece = "[" if piece == "[[" else piece
        pieces.append(_composed(piece))
        if colors:
            spans.append((at, at + len(pieces[-1]), colors[-1]))
        at += len(pieces[-1])
    return "".join(pieces), spans


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n")


def _color(name: str) -> Rgba | None:
    try:
        return parse_color(name.strip(" '\""))
    except InvalidValueError:
        return None
