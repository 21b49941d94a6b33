"""A labelled picture of a sprite's frames, with their anchors, boxes and points."""

import itertools
import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.limiting import limits

_PAPER, _CARD, _TEXT, _FAINT = "#1b1e2b", "#262a3b", "#e8eaf2", "#949bb4"
_CHECKS = np.array([(68, 73, 94, 255), (82, 88, 111, 255)], np.uint8)
_ANCHOR_COLOR, _BODY_COLOR = "#ffffff", "#b9c0d8"
_MARK_COLORS = ("#ff6b6b", "#4fd8ff", "#ffd43b", "#69db7c", "#e599f7", "#ffa94d")
_MARGIN, _GAP, _INSET, _LINE = 16, 8, 8, 17
_ART_SIDE, _LEAST_CARD_WIDTH, _LEAST_SHEET_WIDTH = 144, 128, 520
_LONE_ART_SIDE, _NOTE_WIDTH = 1200, 400
_MOST_LEGEND_LINES = 40
_FONT, _TITLE_FONT = ImageFont.load_default(12), ImageFont.load_default(17)


@dataclass(frozen=True)
class _Mark:
    """A box (four values), a point or an anchor (two), in a frame's pixels."""

    kind: str
    name: str
    color: str
    values: Sequence[float]


def frame_ranges(frames: Sequence[int]) -> str:
    """Spell (0, 1, 2, 5) as ``0-2, 5``."""
    runs = [list(run) for _, run in itertools.groupby(enumerate(frames), lambda each: each[1] - each[0])]
    return ", ".join(f"{run[0][1]}-{run[-1][1]}" if len(run) > 1 else str(run[0][1]) for run in runs)


def contact_sheet(sprite: SpriteDef) -> Image.Image:
    """Every frame on a card, under a key to the marks and a list of the actions.

    Frames share one whole-number zoom, but one that is much larger than the rest is shrunk to fit its card.
    """
    count = len(sprite.frames)
    marks = _marks(sprite)
    bounds = [_bounds(frame.size, own) for frame, own in zip(sprite.frames, marks, strict=True)]
    sizes = np.array([(right - left, bottom - top) for left, top, right, bottom in bounds])
    usual = np.percentile(sizes, 90, axis=0, method="higher")
    zoom = max(min(_ART_SIDE // usual.max(), 12), 1)
    largest = max(2 * _ART_SIDE, _LONE_ART_SIDE // count)
    stage = [min(math.ceil(side * zoom), largest) for side in usual]
    stage[0] = max(stage[0], _LEAST_CARD_WIDTH - 2 * _INSET)
    card = (stage[0] + 2 * _INSET, stage[1] + 3 * _INSET + 2 * _LINE)
    columns = min(count, max(math.ceil(math.sqrt(1.5 * count * card[1] / card[0])), 4))
    width = max(columns * (card[0] + _GAP) - _GAP + 2 * _MARGIN, _LEAST_SHEET_WIDTH)

    keys = list({(mark.kind, mark.name): mark for own in marks for mark in own}.values())
    notes = _action_lines(sprite)
    key_places = _flow(keys, width)
    notes_top = key_places[-1][1] + _LINE + _GAP
    note_columns = max(min((width - 2 * _MARGIN) // _NOTE_WIDTH, math.ceil(len(notes) / 4)), 1)
    note_rows, note_width = math.ceil(len(notes) / note_columns), (width - 2 * _MARGIN) // note_columns
    top = notes_top + note_rows * _LINE + (_GAP if notes else 0)
    height = top + math.ceil(count / columns) * (card[1] + _GAP) - _GAP + _MARGIN
    limits.check("image_pixels", width * height, f"pixels in a contact sheet of {count:,} frames")

    sheet = Image.new("RGB", (width, height), _PAPER)
    draw = ImageDraw.Draw(sheet)
    title = f"{sprite.name}: " * bool(sprite.name) + f"{count} frame{'s' * (count != 1)}"
    _write(draw, (_MARGIN, _MARGIN - 2), title, width - 2 * _MARGIN, _TEXT, _TITLE_FONT)
    for mark, (x, y) in zip(keys[:_MOST_LEGEND_LINES], key_places, strict=True):
        _draw_mark(draw, mark, (x, y + 3, x + 10, y + 13) if mark.kind == "box" else (x + 5, y + 8))
        _write(draw, (x + 17, y), mark.name, 200, _FAINT)
    for line, note in enumerate(notes):
        column, row = divmod(line, note_rows)
        _write(
            draw, (_MARGIN + column * note_width, notes_top + row * _LINE), note, note_width - _GAP, _FAINT
        )
    for number in range(count):
        row, column = divmod(number, columns)
        scale = min(zoom, *(room / side for room, side in zip(stage, sizes[number], strict=True)))
        scale = math.floor(scale) if scale >= 1 else scale
        picture = _card(sprite, number, marks[number], bounds[number], card, scale)
        sheet.paste(picture, (_MARGIN + column * (card[0] + _GAP), top + row * (card[1] + _GAP)))
    return sheet


def _marks(sprite: SpriteDef) -> list[list[_Mark]]:
    """What to draw over each frame."""
    marks: list[list[_Mark]] = [[] for _ in sprite.frames]
    if sprite.body is not None:
        marks[0].append(_Mark("box", "body", _BODY_COLOR, sprite.body))
    colors = itertools.cycle(_MARK_COLORS)
    for kind, named in (("box", sprite.boxes), ("point", sprite.points)):
        for (name, by_frame), color in zip(named.items(), colors, strict=False):
            for number, values in by_frame.items():
                marks[number].append(_Mark(kind, name, color, values))
    for number, own in enumerate(marks):
        own.append(_Mark("anchor", "anchor", _ANCHOR_COLOR, sprite.anchor_of(number)))
    return marks


def _bounds(size: tuple[int, int], marks: list[_Mark]) -> tuple[float, float, float, float]:
    """Left, top, right and bottom of a frame with its marks, which may lie outside it, up to a point."""
    xs, ys = [0.0, max(size[0], 1)], [0.0, max(size[1], 1)]
    for mark in marks:
        x, y, width, height = (*mark.values, 0, 0)[:4]
        xs += x, x + width
        ys += y, y + height
    reach = 2 * max(*size, 16)
    return max(min(xs), -reach), max(min(ys), -reach), min(max(xs), 2 * reach), min(max(ys), 2 * reach)


def _card(
    sprite: SpriteDef,
    number: int,
    marks: list[_Mark],
    bounds: tuple[float, float, float, float],
    size: tuple[int, int],
    scale: float,
) -> Image.Image:
    card = Image.new("RGB", size, _CARD)
    frame = sprite.frames[number]
    label_top = size[1] - _INSET - 2 * _LINE
    left = round((size[0] - (bounds[0] + bounds[2]) * scale) / 2)
    top = round((label_top - (bounds[1] + bounds[3]) * scale) / 2)
    width, height = (max(round(side * scale), 1) for side in frame.size)
    resample = Image.Resampling.NEAREST if scale >= 1 else Image.Resampling.BOX
    rows, columns = np.indices((height, width), sparse=True)
    backdrop = Image.fromarray(_CHECKS[(rows // 8 + columns // 8) % 2])
    backdrop.alpha_composite(sprite.image(number).resize((width, height), resample))
    card.paste(backdrop, (left, top))

    draw = ImageDraw.Draw(card)
    for mark in marks:
        x, y, across, down = (*(value * scale for value in mark.values), 0, 0)[:4]
        corners = (left + x, top + y, left + x + max(across - 1, 0), top + y + max(down - 1, 0))
        _draw_mark(draw, mark, [round(min(max(value, -20), max(size) + 20)) for value in corners])
    room = size[0] - 2 * _INSET
    detail = f"#{number}   {frame.size[0]}x{frame.size[1]}" + (f"   {scale:.0%}" if scale < 1 else "")
    _write(draw, (_INSET, label_top + 2), frame.name, room, _TEXT)
    _write(draw, (_INSET, label_top + 2 + _LINE), detail, room, _FAINT)
    return card


def _draw_mark(draw: ImageDraw.ImageDraw, mark: _Mark, at: Sequence[int]) -> None:
    x, y = at[:2]
    if mark.kind == "box":
        draw.rectangle(tuple(at), outline=mark.color)
    elif mark.kind == "point":
        draw.ellipse((x - 4, y - 4, x + 4, y + 4), fill=mark.color, outline="black")
    else:  # a dark edge keeps the cross clear on any art
        for color, arm, thickness in (("black", 6, 3), (mark.color, 5, 1)):
            draw.line((x - arm, y, x + arm, y), color, thickness)
            draw.line((x, y - arm, x, y + arm), color, thickness)


def _flow(keys: list[_Mark], width: int) -> list[tuple[int, int]]:
    """Places for the entries of the key, in lines under the title."""
    x, y = _MARGIN, _MARGIN + 26
    places = []
    for mark in keys[:_MOST_LEGEND_LINES]:
        length = 17 + min(math.ceil(_FONT.getlength(_drawable(mark.name))), 200)
        if x + length > width - _MARGIN:
            x, y = _MARGIN, y + _LINE
        places.append((x, y))
        x += length + 18
    return places


def _action_lines(sprite: SpriteDef) -> list[str]:
    lines = [
        f"{name}: frames {frame_ranges(action.frames)} ({action.mode}, {action.length:.3g} s)"
        for name, action in itertools.islice(sprite.actions.items(), _MOST_LEGEND_LINES)
    ]
    more = len(sprite.actions) - len(lines)
    return [*lines, f"and {more} more"] if more else lines


def _drawable(text: str) -> str:
    """`text` in what Pillow's own font has: ASCII, so accents are dropped."""
    text = unicodedata.normalize("NFKD", text if len(text) <= 400 else text[:200] + text[-200:])
    return "".join(each if " " <= each <= "~" else "?" for each in text if not unicodedata.combining(each))


def _write(
    draw: ImageDraw.ImageDraw,
    at: tuple[int, int],
    text: str,
    room: int,
    color: str,
    font: ImageFont.FreeTypeFont | ImageFont.ImageFont = _FONT,
) -> None:
    """Write one line. If it is too long its middle goes, as names mostly differ at their ends."""
    shown = text = _drawable(text)
    kept = len(text)
    while kept > 2 and (length := font.getlength(shown)) > room:
        kept = max(min(kept - 1, int(kept * room / length)), 2)
        shown = f"{text[: kept // 2]}...{text[kept // 2 - kept :]}"
    draw.text(at, shown, color, font)
