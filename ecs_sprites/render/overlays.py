"""What is drawn on the screen besides the world: figures, boxes, a message, the cursor, and a colour."""

import math
import textwrap
from collections import deque
from collections.abc import Mapping
from time import perf_counter
from typing import Any

import numpy as np

from ecs_sprites.assets.fonts import built_in_font
from ecs_sprites.assets.fonts.font import font_state
from ecs_sprites.assets.fonts.layout import lay_out
from ecs_sprites.assets.fonts.typeface import Typeface
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.colors import parse_color
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.resource import Clock
from ecs_sprites.ecs.table import Table
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.render.extract.source import Source
from ecs_sprites.stage.camera import View
from ecs_sprites.stage.sprite import ANCHOR_FRACTION, BODY, FRAME, OUTLINING, SPRITE, Geometry, SpriteRef
from ecs_sprites.stage.transform import Transform
from ecs_sprites.timebase import TICKS_PER_SECOND

_FONT = Typeface(font_state(built_in_font()), quiet=True)
_PIXEL = SpriteDef((Frame("pixel", np.full((1, 1, 4), 255, np.uint8), (1, 1)),), anchor="top-left")
_PANEL, _WHITE = (12, 12, 24, 208), (255, 255, 255, 255)
_BODY_COLOR, _BOX_COLOR, _ANCHOR_COLOR, _POINT_COLOR = "#40ff70", "#ff4050", "#ffe040", "#40e0ff"
_SOLID_COLOR = "#ff60ff"
_LEAST_ZOOM = 0.25
"""A further view that is zoomed out more than this is a minimap, which boxes would fill."""
MOST_BOXES = 2000
"""Of each table, only so many of the entities in view are outlined."""


class Overlay:
    """Rows in screen pixels that are written afresh for each frame."""

    def __init__(self, scene: Extractor) -> None:
        self._scene = scene
        self._source = Source(Table((Transform, SpriteRef), 0), on_screen=True)
        self._unit = max(scene.store.size[1] // 360, 1)

    def start(self) -> None:
        """Remove all rows."""
        self._source.table.count = 0
        self._source.table.epoch += 1

    def sources(self) -> list[Source]:
        """What there is to draw, polled."""
        self._source.poll()
        return [self._source] if self._source.count else []

    def add(self, count: int, values: Mapping[Field, Any]) -> None:
        """Add `count` rows. Unless `values` name a sprite, each is one white pixel."""
        arrays = {field: np.asarray(value, field.dtype) for field, value in values.items()}
        if SPRITE not in arrays:
            arrays[SPRITE] = np.asarray(self._scene.number_of(_PIXEL), SPRITE.dtype)
        self._source.table.append(np.full(count, -1), arrays)

    def rectangle(self, x: float, y: float, width: float, height: float, color: Any) -> None:
        """A filled rectangle."""
        self.add(1, {Transform.position: (x, y), Transform.scale: (width, height), SpriteRef.color: color})

    def text(self, text: str, x: float, y: float, align: float = 0) -> None:
        """White text in the built-in font, with the share `align` of its width to the left of `x`."""
        unit = self._unit
        forms, corners, _, size = lay_out(_FONT, text, align)
        corners = (corners[:, :2] - (int(size[0] * align), 0)) * unit + (x, y)
        sprites = [self._scene.number_of(form.sprite) for form in forms]
        places: dict[Field, Any] = {Transform.position: corners, Transform.scale: (unit, unit)}
        self.add(len(forms), {SPRITE: sprites, SpriteRef.color: _WHITE, **places})

    def figures(self, rows: list[tuple[str, str]]) -> None:
        """A panel of labels and values at the top left, with as many as fit."""
        across, down = (side // self._unit for side in self._scene.store.size)
        rows = rows[: max((down - 4) // _FONT.line_height, 1)]
        letters = max((across - 12) // 6 - max(len(value) for _, value in rows), 1)
        rows = [(label[: min(letters, 24)], value) for label, value in rows]
        labels, values = ("\n".join(column) for column in zip(*rows, strict=True))
        (left, height), (right, _), unit = (
            lay_out(_FONT, labels).size,
            lay_out(_FONT, values).size,
            self._unit,
        )
        width = (left + right + 12) * unit
        self.rectangle(0, 0, width, (height + 4) * unit, _PANEL)
        self.text(labels, 3 * unit, 2 * unit)
        self.text(values, width - 2 * unit, 2 * unit, 1)

    def banner(self, message: str) -> None:
        """A message across the bottom."""
        (width, height), unit = self._scene.store.size, self._unit
        columns, most = max(width // unit // 6 - 1, 4), max(height // unit // 10 - 1, 1)
        lines = [part for line in message.split("\n") for part in textwrap.wrap(line, columns) or [""]]
        lines = lines if len(lines) <= most else [*lines[: most - 1], "..."]
        top = height - (len(lines) * 10 + 6) * unit
        self.rectangle(0, top, width, height - top, _PANEL)
        align = 0.5 if len(lines) == 1 else 0
        self.text("\n".join(lines), width // 2 if align else 3 * unit, top + 3 * unit, align)

    def cursor(self, name: str, pointer: tuple[float, float]) -> None:
        """The sprite called `name` with its anchor at `pointer`, playing its first action on world time."""
        library, frame = self._scene.library, 0
        number = library.id_of(name)
        if action := next(iter(library.sprites[number].actions.values()), None):
            frame = action.frame_at(self._scene.store.resource(Clock).now / TICKS_PER_SECOND)
        self.add(1, {SPRITE: number, FRAME: frame, Transform.position: np.floor(pointer)})

    def boxes(self) -> None:
        """Outline the solids and the boxes of the entities in view, and mark their anchors and points."""
        scene = self._scene
        for _, view in scene.cameras:
            if view is not scene.view and view.zoom < _LEAST_ZOOM:
                continue
            tables, plain = set(scene.store.tables), view.of_layer(None)  # so no glyphs or one-off draws
            further = scene.store.send(OUTLINING, tables, plain.box())
            for source in (each for each in scene.sources if each.table in tables):
                table = source.table
                rows = np.arange(table.count) if source.rows is None else source.rows
                rows = rows[source.whole(SpriteRef.visible)[rows]]
                layers = table.read(SpriteRef.layer, rows)
                self._boxes_of(table, rows[~np.isin(layers, list(scene.layers))], plain)
                for layer in scene.layers.values():
                    self._boxes_of(table, rows[layers == layer.order], view.of_layer(layer))
            for edges in (each for each in further if each is not None):
                self._edges(edges[: 8 * MOST_BOXES].reshape(-1, 2, 2), plain)

    def _edges(self, edges: np.ndarray, view: View) -> None:
        starts, ends = np.stack(view.to_screen(edges[..., 0].T, edges[..., 1].T), axis=-1)
        self._lines(starts, ends - starts, np.ones(len(edges)), _SOLID_COLOR)

    def _boxes_of(self, table: Table, rows: np.ndarray, view: View) -> None:
        if not len(rows):
            return
        geometry, library, seen = self._scene.store.resource(Geometry), self._scene.library, view.box()
        with np.errstate(invalid="ignore", over="ignore"):
            left, top, right, bottom = geometry.bounds(table, rows)
            rows = rows[(right >= seen[0]) & (bottom >= seen[1]) & (left <= seen[2]) & (top <= seen[3])]
            rows = rows[:MOST_BOXES]
            sprites = [library.sprites[number] for number in np.unique(table.read(SPRITE, rows)).tolist()]
            for name in dict.fromkeys(name for sprite in sprites for name in (BODY, *sprite.boxes)):
                corners = geometry.corners(table, rows, name)
                corners = np.stack(view.to_screen(corners[..., 0], corners[..., 1]), axis=-1)
                self._outline(corners, _BODY_COLOR if name == BODY else _BOX_COLOR)
            self._mark(view.to_screen(*table.read(Transform.position, rows).T), _ANCHOR_COLOR)
            for name in dict.fromkeys(name for sprite in sprites for name in sprite.points):
                self._mark(view.to_screen(*geometry.points(table, rows, name).T), _POINT_COLOR)

    def _outline(self, corners: np.ndarray, color: str) -> None:
        """Lines one pixel wide, just inside each four corners."""
        corners = corners[np.isfinite(corners).all(axis=(1, 2))]
        sides = np.roll(corners, -1, axis=1) - corners
        clockwise = sides[:, 0, 0] * sides[:, 1, 1] >= sides[:, 0, 1] * sides[:, 1, 0]
        self._lines(corners.reshape(-1, 2), sides.reshape(-1, 2), np.where(clockwise, 1, -1).repeat(4), color)

    def _lines(self, starts: np.ndarray, sides: np.ndarray, widths: np.ndarray, color: str) -> None:
        lines: dict[Field, Any] = {
            Transform.position: starts,
            Transform.scale: np.stack((np.hypot(*sides.T), widths), axis=-1),
            Transform.rotation: np.degrees(np.arctan2(sides[:, 1], sides[:, 0])),
        }
        self.add(len(sides), {**lines, SpriteRef.color: parse_color(color)})

    def _mark(self, points: tuple[np.ndarray, np.ndarray], color: str) -> None:
        centred: dict[Field, Any] = {
            SpriteRef.anchor: (0.5, 0.5, ANCHOR_FRACTION),
            SpriteRef.color: parse_color(color),
        }
        for size in ((5, 1), (1, 5)):
            places = {Transform.position: np.stack(points, axis=-1), Transform.scale: size}
            self.add(len(points[0]), {**places, **centred})


class Statistics:
    """The figures of the statistics overlay, averaged so that they can be read."""

    def __init__(self) -> None:
        self._frames: deque[float] = deque(maxlen=60)
        self._times: dict[str, float] = {}

    def rows(self, scene: Extractor, timings: Mapping[str, float]) -> list[tuple[str, str]]:
        """Count a frame, and return labels and values. `timings` are seconds by system.

        The slowest come first, but those that are about as slow keep their order, so that they hold still.
        """
        self._frames.append(perf_counter())
        span = self._frames[-1] - self._frames[0]
        self._times = {name: self._times.get(name, now) * 0.9 + now * 0.1 for name, now in timings.items()}
        return [
            ("FPS", f"{(len(self._frames) - 1) / span:.0f}" if span else "-"),
            ("entities", f"{scene.store.entity_count():,}"),
            ("sprites", f"{sum(source.count for source in scene.sources):,}"),
            *(
                (name.removesuffix("System") or name, f"{seconds * 1000:.2f} ms")
                for name, seconds in sorted(
                    self._times.items(), key=lambda each: -round(math.log2(each[1] + 1e-9))
                )
                if seconds >= 5e-6
            ),
        ]
