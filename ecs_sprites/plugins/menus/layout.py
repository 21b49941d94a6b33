"""Where a menu's parts are. No font or sprite has a say, so that a click replays on any machine."""

from ecs_sprites.plugins.menus.state import Item, MenuState

Rect = tuple[float, float, float, float]
"""x, y, width and height, in screen pixels."""
_LETTER, _HEIGHT, _LEAST_WIDTH, _CELL = 6, 16, 120, 22
"""Pixels at a scale of 1. The first is the width of most of the built-in font's letters."""


class MenuLayout:
    """The items lie in lines, which are rows unless the menu is one row. Only some of the lines may show."""

    def __init__(self, menu: MenuState, view: tuple[int, int]) -> None:
        options, scale = menu.options, menu.options.get("scale", 1)
        self.is_row = options.get("direction") == "row"
        self.per_line = 1 if self.is_row else options.get("columns", 1)
        self._count = len(menu.items)
        self.lines = max(-(-len(menu.items) // self.per_line), 1)
        self.gap = gap = options.get("gap", 3 * scale)
        width, height = options.get("item_size") or self._item_size(menu.items, scale, view[0])
        pitch, room = max((width if self.is_row else height) + gap, 1), view[0 if self.is_row else 1]
        fitting = self.lines if self.lines * pitch - gap <= room else max(int((room - 3 * gap) // pitch), 1)
        self.shown = options.get("columns" if self.is_row else "rows", fitting)
        line = (menu.focused or 0) // self.per_line
        self.first = max(min(max(menu.first, line + 1 - self.shown), line, self.lines - self.shown), 0)
        """The first line that shows: as near the last step's as keeps the focus in view."""

        across, down = (self.shown, 1) if self.is_row else (self.per_line, self.shown)
        spans = (width + gap) * across - gap, (height + gap) * down - gap
        centre = options.get("position", (view[0] / 2, view[1] / 2))
        x, y = (_start(*each, 2 * gap) for each in zip(centre, spans, view, strict=True))
        self.panel: Rect = (x - 2 * gap, y - 2 * gap, spans[0] + 4 * gap, spans[1] + 4 * gap)
        self.rects: dict[int, Rect] = {
            place: (x + at % across * (width + gap), y + at // across * (height + gap), width, height)
            for at, place in enumerate(self.places(self.first))
        }
        """Those of the items that show, by their places."""

    def places(self, first: int) -> range:
        """Those of the items that show, if the line `first` is the first that does."""
        return range(first * self.per_line, min((first + self.shown) * self.per_line, self._count))

    def scroll_bar(self) -> tuple[Rect, Rect] | None:
        """Its track and its thumb, in the panel's margin; None if all the lines show."""
        if self.shown >= self.lines:
            return None
        (x, y, width, height), gap = self.panel, self.gap
        length, thick = (width if self.is_row else height) - 4 * gap, max(2 * gap // 3, 1)
        size = max(length * self.shown // self.lines, 2 * thick)
        parts = (0, length), ((length - size) * self.first // (self.lines - self.shown), size)
        track, thumb = (
            (x + 2 * gap + at, y + height - gap - thick // 2, far, thick)
            if self.is_row
            else (x + width - gap - thick // 2, y + 2 * gap + at, thick, far)
            for at, far in parts
        )
        return track, thumb

    def _item_size(self, items: list[Item], scale: float, view_width: int) -> tuple[float, float]:
        """Squares for a grid or row of icons with a few letters each; or else room for the longest text."""
        if (self.is_row or self.per_line > 1) and all(each.icon and len(each.text) <= 3 for each in items):
            return _CELL * scale, _CELL * scale
        room = (view_width - 3 * self.gap) // self.per_line - self.gap
        wanted = max(map(_width_of, items), default=0) * scale
        least = _LEAST_WIDTH * scale if self.per_line == 1 else 0
        if self.is_row and len(items) * (least + self.gap) - self.gap > view_width:  # or it would scroll
            least = (view_width - 3 * self.gap) // len(items) - self.gap
        return max(min(wanted, room), least, _CELL * scale), _HEIGHT * scale


def _width_of(item: Item) -> int:
    text = _LETTER * max(map(len, item.text.split("\n"))) + _HEIGHT * bool(item.icon)
    return {"button": text + 8, "toggle": text + 28, "slider": 2 * text + 16}[item.kind]


def _start(centre: float, span: float, room: float, margin: float) -> float:
    """Where the items begin on one axis. Those that would stick out of the view are moved into it."""
    start = (centre - span / 2) // 1
    if 0 <= centre <= room and span <= room and not 0 <= start <= room - span:
        margin = min(margin, (room - span) // 2)
        return min(max(start, margin), room - span - margin) // 1
    return start


def track_of(rect: Rect) -> tuple[float, float]:
    """The left and right ends of a slider in an item's rectangle."""
    x, _, width, height = rect
    return x + width // 2, x + width - min(height, width / 2) // 2
