"""From a world to its draw list, with no GL."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.colors import Rgba
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.growing import extended
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.packing import poll_all, worth_culling
from ecs_sprites.kernels.tables import is_unused, touched
from ecs_sprites.plugins.camera.state import CameraState
from ecs_sprites.plugins.camera.view import View
from ecs_sprites.plugins.camera.views import Views
from ecs_sprites.plugins.display.display import DisplayState
from ecs_sprites.plugins.display.history import BLENDED, History
from ecs_sprites.plugins.hierarchy.inheritance import Inheritance
from ecs_sprites.plugins.lights.lighting import LightingState
from ecs_sprites.plugins.one_offs.following import DrawnOn, followed
from ecs_sprites.plugins.one_offs.queue import OneOffs
from ecs_sprites.plugins.shaders.shaders import Effects, Materials
from ecs_sprites.plugins.sprite.component import SPRITE, SpriteRef
from ecs_sprites.plugins.sprite.layers import Layer, Layers
from ecs_sprites.plugins.sprite.library import Library
from ecs_sprites.plugins.text.component import Text
from ecs_sprites.plugins.transform.component import Transform
from ecs_sprites.render.draw_list import DrawList, Sink, SortKeys
from ecs_sprites.render.extract.culling import LEAST_MOVING, LEAST_STATIC, Box, Culler, radius_of
from ecs_sprites.render.extract.glyphs import OWN_FIELDS, Glyphs
from ecs_sprites.render.extract.lights import Lights, find_lights
from ecs_sprites.render.extract.materials import Stretch, find_stretches
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.extract.styles import Styles
from ecs_sprites.render.extract.swaps import Copies


class Extractor:
    """Each frame, call `begin` and then `finish`.

    Fonts and overlays are not in the world's library, whose numbers are state. They are `extras`, and have
    the numbers -1, -2 and so on.
    """

    def __init__(self, store: Store, sink: Sink) -> None:
        self.store = store
        self.takes_one_offs = True
        self.library = store.resource(Library)
        self.extras: list[SpriteDef] = []
        self.rows = DrawList(sink)
        self.sources: list[Source] = []
        self.styles, self.copies = Styles(self.library), Copies(store, self.number_of)
        self.layers: dict[int, Layer] = {}
        """The named layers by number. Replaced on every change."""
        self._camera, self._display = store.resource(CameraState), store.resource(DisplayState)
        self.view = self._camera.view()
        self._views, self._lighting = store.resource(Views), store.resource(LightingState)
        self.cameras: list[tuple[dict[str, Any], View]] = []
        """The settings and the view of each camera that is shown."""
        self.background: Rgba = (0, 0, 0, 0)
        """The world's, for views that have none of their own."""
        self.lights: Lights | None = None
        self.runs_glsl = False
        self.styled: list[range] = []
        """With GLSL, the parts of the list that take the longest shader."""
        self.stretches: list[Stretch] = []
        """The rows that have materials."""
        self.materials, self.effects = store.resource(Materials), store.resource(Effects)
        self._layers, self._revision = store.resource(Layers), -1
        self._one_offs, self._history = store.resource(OneOffs), store.resource(History)
        self._y_sorted: list[int] = []
        self._inheritance = Inheritance(store)
        self._inputs: tuple[list[Table], list[Table]] = ([], [])
        self._sprites: dict[Table, Source] = {}
        self._texts: dict[Table, Glyphs] = {}
        self._cullers: dict[Source, Culler] = {}
        self._last_seen: tuple[Any, Box] = (None, (0, 0, 0, 0))
        self._numbers: dict[SpriteDef, int] = {}
        self._radii, self._measured = np.zeros(1), (0, 0)

    def number_of(self, sprite: SpriteDef) -> int:
        """The number of a sprite that is not in the library."""
        if sprite not in self._numbers:
            self.extras.append(sprite)
            self._numbers[sprite] = -len(self.extras)
        return self._numbers[sprite]

    def begin(self, fraction: float = 1, instead: Sequence[View] = ()) -> None:
        """Catch up with the world, `fraction` of the way through the last step.

        Rows may be left out that lie outside the box round all the cameras' views, or round those `instead`.
        """
        if self._revision != self._layers.revision:
            self._revision = self._layers.revision
            self.layers = {layer.order: layer for layer in self._layers.named.values()}
            self._y_sorted = sorted(order for order, layer in self.layers.items() if layer.y_sort)
        blends = fraction < 1 and self._display.values["interpolate"]
        self.cameras = []
        for camera in (self._camera, *self._views.named.values()):
            view = self._history.view(camera, fraction) if blends else camera.view()
            if camera is self._camera:
                self.view = view
            if camera.values["shown"]:
                self.cameras.append((camera.values, view))
        self._find_tables()
        self.sources = sources = list(self._sprites.values())
        drawn = self._drawn_columns(fraction if blends else 1)
        self.lights = find_lights(
            self._lighting, self._history if blends else None, fraction, self._inheritance
        )
        if drawn:
            for table, source in self._sprites.items():
                source.poll(drawn.get(table))
        else:
            poll_all(sources)
        for table, glyphs in self._texts.items():
            columns = drawn.get(table, {})
            if SPRITE in columns:  # text takes no palette
                columns = {field: column for field, column in columns.items() if field is not SPRITE}
            glyphs.update(columns)
            glyphs.source.poll()
            sources.append(glyphs.source)
            for edit in glyphs.edits if glyphs.source in self._cullers else ():
                self._cullers[glyphs.source].notice(np.arange(edit.start, edit.stop))
        if not is_unused(SpriteRef.filter):
            self.styles.find_smooth(sources)
        for source in worth_culling(sources, LEAST_STATIC, LEAST_MOVING):
            if source not in self._cullers:
                self._cullers[source] = Culler(source, self._radii_of, self._seen)
            source.show(self._cullers[source].rows(instead))
        if self.store.link.dying():
            self._hide(self.store.link.doomed())

    def finish(self, under: Sequence[Source] = (), over: Sequence[Source] = ()) -> None:
        """Write the draw list, with polled sources that go `under` and `over` all of the world's."""
        self.rows.update([*under], self.sources, [*over], self._y_sorted, self._sort_keys())
        for glyphs in self._texts.values():
            while glyphs.edits:
                self.rows.rewrite(glyphs.source, glyphs.edits.pop(), OWN_FIELDS)
        if self.runs_glsl:
            self.styled = self.styles.find_runs(self.rows)
        self.stretches = []
        if self.materials.named and self.runs_glsl:
            self.stretches = find_stretches(self.store, self.rows, self._tables_of_sources())
        if self._one_offs.tables and self.takes_one_offs:
            self._one_offs.clear(in_step=False)

    def _tables_of_sources(self) -> list[tuple[Source, Table]]:
        """Each source, with the table of its entities."""
        pairs = [(source, table) for table, source in self._sprites.items()]
        return pairs + [(glyphs.source, table) for table, glyphs in self._texts.items()]

    def _sort_keys(self) -> SortKeys:
        keys: SortKeys = {}
        children = self._inheritance.looks
        if self._y_sorted and (children or not is_unused(SpriteRef.sort_offset)):
            sprites, texts = self._inputs
            tables = sprites + [table for table in texts if SpriteRef in table.components]
            for table in {*children, *touched(tables, SpriteRef.sort_offset)}:
                for source in (self._sprites.get(table), table in self._texts and self._texts[table].source):
                    if source and (source.layer is None or source.layer in self._y_sorted):
                        rows = source.rows if source.owners is None else table.find_many(source.serials())
                        keys[source] = self._inheritance.sort_keys(table, rows)
        return keys

    def _hide(self, serials: np.ndarray) -> None:
        """Leave out what esper is to delete. Deleting it now would make drawing change the world."""
        for source in self.sources:
            hidden = np.isin(source.serials(), serials)
            if hidden.any():
                source.show(np.flatnonzero(~hidden) if source.rows is None else source.rows[~hidden])

    def _find_tables(self) -> None:
        sprites, texts = self.store.tables_with(Transform, SpriteRef), self.store.tables_with(Transform, Text)
        for paint in self._one_offs.painters if self.takes_one_offs else ():
            paint(self.store)
        if self._one_offs.tables:
            self._one_offs.flush()
        for (_, is_text), table in self._one_offs.tables.items():
            if table.count and self.takes_one_offs:
                (texts if is_text else sprites).append(table)
        if (sprites, texts) != self._inputs:
            self._inputs = (sprites, texts)
            self._sprites = {table: self._sprites.get(table) or Source(table) for table in sprites}
            self._texts = {
                table: self._texts.get(table) or Glyphs(self.store, table, self.number_of) for table in texts
            }
            kept = {*self._sprites.values(), *(glyphs.source for glyphs in self._texts.values())}
            self._cullers = {source: culler for source, culler in self._cullers.items() if source in kept}

    def _drawn_columns(self, fraction: float) -> dict[Table, dict[Field, np.ndarray]]:
        """For some tables, the columns that are drawn in place of their own."""
        drawn, positions = {}, {}
        if fraction < 1 or self.copies.palettes.named:
            drawn = {table: self._drawn_as(table, fraction) for table in {**self._sprites, **self._texts}}
        elif self._one_offs.tables and any(self._one_offs.owners.values()):
            following = [table for table in (*self._sprites, *self._texts) if DrawnOn in table.components]
            drawn = {table: self._drawn_as(table, 1) for table in following}
        if drawn:
            positions = {
                t: each[Transform.position] for t, each in drawn.items() if Transform.position in each
            }
        self._inheritance.update(self._y_sorted, positions)
        for table, visible in self._inheritance.visible.items():
            drawn.setdefault(table, {})[SpriteRef.visible] = visible
        return drawn

    def _drawn_as(self, table: Table, fraction: float) -> dict[Field, np.ndarray]:
        columns: dict[Field, np.ndarray | None] = {}
        if fraction < 1:
            columns = {field: self._history.between(table, field, max(fraction, 0)) for field in BLENDED}
        if self.copies.palettes.named and table in self._sprites:
            columns[SPRITE] = self.copies.sprites_of(table)
        if DrawnOn in table.components and (noted := set().union(*self._one_offs.owners.values())):
            # A lone entity changes its table when it gains a component.
            tables = (
                each for each in self.store.tables_with(Transform) if each in noted or each.serial is None
            )
            columns[Transform.position] = followed(table, tables, partial(self._positions, fraction=fraction))
        return {
            field: np.ascontiguousarray(column) for field, column in columns.items() if column is not None
        }

    def _positions(self, table: Table, fraction: float) -> np.ndarray:
        between = self._history.between(table, Transform.position, max(fraction, 0)) if fraction < 1 else None
        return table.read(Transform.position) if between is None else between

    def _seen(self, layer: int | None, instead: Sequence[View]) -> Box:
        """The box of world pixels that is seen on a layer; for None, on any."""
        views, moves = instead or [view for _, view in self.cameras] or [self.view], None
        if layer is not None:  # a map's layers mostly share one box
            named = self.layers.get(layer)
            moves = ((1.0, 1.0), False) if named is None else (named.parallax, named.screen)
        if (moves, self._revision, views) != self._last_seen[0]:
            self._last_seen = (moves, self._revision, views), self._box_round(layer, views)
        return self._last_seen[1]

    def _box_round(self, layer: int | None, views: Sequence[View]) -> Box:
        layers = (None, *self.layers.values()) if layer is None else (self.layers.get(layer),)
        boxes = [view.of_layer(each).box() for view in views for each in layers]
        if any(each is not None and each.screen for each in layers):
            boxes.append((0, 0, *self.store.size))
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return min(lefts), min(tops), max(rights), max(bottoms)

    def _radii_of(self, numbers: np.ndarray) -> np.ndarray:
        # Interleaved as in the frame table, so that both lists can grow.
        sprites, (known, known_extras) = self.library.sprites, self._measured
        if self._measured != (len(sprites), len(self.extras)):
            more = 2 * max(len(sprites), len(self.extras)) + 1 - len(self._radii)
            radii = self._radii = extended(self._radii, np.zeros(max(more, 0)))
            radii[2 * known : 2 * len(sprites) : 2] = [radius_of(each) for each in sprites[known:]]
            extras = [radius_of(each) for each in self.extras[known_extras:]]
            radii[2 * known_extras + 1 : 2 * len(self.extras) : 2] = extras
            self._measured = len(sprites), len(self.extras)
        return self._radii.take((numbers << 1) ^ (numbers >> 31), mode="clip")
