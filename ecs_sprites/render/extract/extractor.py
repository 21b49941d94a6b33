"""From a world to its draw list, with no GL."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.colors import Rgba
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.lookup import extended
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.packing import poll_all
from ecs_sprites.kernels.tables import is_unused
from ecs_sprites.render.draw_list import DrawList, Sink
from ecs_sprites.render.extract.culling import LEAST_MOVING, LEAST_STATIC, Box, Culler, radius_of
from ecs_sprites.render.extract.extension import Extension, Lights, Stretch
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.extract.styles import Styles
from ecs_sprites.render.extract.swaps import Copies
from ecs_sprites.stage.camera import CameraState, View, Views
from ecs_sprites.stage.display import BLENDED, DisplayState, History
from ecs_sprites.stage.sprite import DRAWING, SPRITE, Layer, Layers, Library, SortKeys, SpriteRef, sort_keys
from ecs_sprites.stage.transform import Transform

if TYPE_CHECKING:
    from ecs_sprites.assets.glsl import ShaderDef


class Extractor:
    """Each frame, call `begin` and then `finish`. Plugins take part through an `Extension` each.

    Fonts and overlays are not in the world's library, whose numbers are state. They are `extras`, and have
    the numbers -1, -2 and so on.
    """

    def __init__(self, store: Store, sink: Sink) -> None:
        self.store = store
        self.takes_one_offs, self.runs_glsl = True, False
        self.library = store.resource(Library)
        self.extras: list[SpriteDef] = []
        self.rows = DrawList(sink)
        self.styles, self.copies = Styles(self.library), Copies(store, self.number_of)
        self.layers: dict[int, Layer] = {}
        """The named layers by number. Replaced on every change."""
        self.y_sorted: list[int] = []
        self._camera, self._display = store.resource(CameraState), store.resource(DisplayState)
        self.view = self._camera.view()
        self.cameras: list[tuple[dict[str, Any], View]] = []
        """The settings and the view of each camera that is shown."""
        self.background: Rgba = (0, 0, 0, 0)
        """The world's, for views that have none of their own."""
        self.tables: list[Table] = []
        """Those whose rows are this frame's sprites."""
        self.parts: dict[Source, Table] = {}
        """Further sources, such as glyphs, each with the table of the entities that they are parts of."""
        self.sources: list[Source] = []
        """Those of both."""
        self.drawn: dict[Table, dict[Field, np.ndarray]] = {}
        """What `drawn_as` has given in this frame."""
        self.sort_keys: dict[Table, SortKeys] = {}
        """For the tables that are not y-sorted by their own positions."""
        self.shown: dict[Table, np.ndarray] = {}
        """For the tables in which an ancestor hides some rows: whether each row's ancestors are visible."""
        self.lights: Lights | None = None
        self.styled: list[range] = []
        """With GLSL, the parts of the list that take the longest shader."""
        self.stretches: list[Stretch] = []
        """The rows that have materials."""
        self.materials: list[ShaderDef] = []
        self.effects: list[ShaderDef] = []
        self._layers, self._revision = store.resource(Layers), -1
        self._views, self._history, self._fraction = store.resource(Views), store.resource(History), 1.0
        self._extensions: dict[object, Extension] = {}
        self._before: list[Callable[[], None]] = []
        self._after: list[Callable[[], None]] = []
        self._sprites: dict[Table, Source] = {}
        self._cullers: dict[Source, Culler] = {}
        self._boxes: dict[object, Box] = {}
        """What is seen in this frame, by how a layer moves."""
        self._numbers: dict[SpriteDef, int] = {}
        self._radii, self._measured = np.zeros(1), (0, 0)

    def number_of(self, sprite: SpriteDef) -> int:
        """The number of a sprite that is not in the library."""
        if sprite not in self._numbers:
            self.extras.append(sprite)
            self._numbers[sprite] = -len(self.extras)
        return self._numbers[sprite]

    def drawn_as(self, table: Table) -> dict[Field, np.ndarray]:
        """The contiguous columns that are drawn in place of a table's in this frame. Add to it at will."""
        if table not in self.drawn:
            self.drawn[table] = {}
            for field in BLENDED if self._fraction < 1 else ():
                if (column := self._history.between(table, field, self._fraction)) is not None:
                    self.drawn[table][field] = np.ascontiguousarray(column)
        return self.drawn[table]

    def positions_of(self, table: Table) -> np.ndarray:
        """Where a table's rows are drawn."""
        positions = self.drawn_as(table).get(Transform.position)
        return table.read(Transform.position) if positions is None else positions

    def entities(self) -> dict[Source, Table]:
        """Each source, with the table of its entities."""
        return {source: table for table, source in self._sprites.items()} | self.parts

    def begin(self, fraction: float = 1, instead: Sequence[View] = ()) -> None:
        """Catch up with the world, `fraction` of the way through the last step.

        Rows may be left out that lie outside the box round all the cameras' views, or round those `instead`.
        """
        self._fraction = max(fraction, 0) if fraction < 1 and self._display.values["interpolate"] else 1
        store, layers = self.store, self._layers
        if self._revision != layers.revision:
            self._revision = layers.revision
            self.layers = {layer.order: layer for layer in layers.named.values()}
            self.y_sorted = sorted(order for order, layer in self.layers.items() if layer.y_sort)
        self.cameras, self._boxes = [], {}
        for camera in (self._camera, *self._views.named.values()):
            view = self._history.view(camera, self._fraction) if self._fraction < 1 else camera.view()
            if camera is self._camera:
                self.view = view
            if camera.values["shown"]:
                self.cameras.append((camera.values, view))
        if len(store.hooks.get(DRAWING, ())) != len(self._extensions):
            self._extend()
        self.tables = store.tables_with(Transform, SpriteRef)
        self.drawn, self.parts, self.sort_keys, self.shown = {}, {}, {}, {}
        for table in self.tables if self._fraction < 1 else ():
            self.drawn_as(table)
        for stage in self._before:
            stage()
        for source, culler in self._poll().items():
            source.show(culler.rows(self._seen(source.layer, instead)))
        if store.link.dying():
            self._hide(store.link.pending_despawns())

    def finish(self, under: list[Source], over: list[Source]) -> None:
        """Write the draw list, with polled sources that go `under` and `over` all of the world's."""
        self.rows.update(under, self.sources, over, self.y_sorted, self._sort_keys() if self.y_sorted else {})
        for source in self.parts:
            while source.edits:
                self.rows.rewrite(source, source.edits.pop())
        if self.runs_glsl:
            self.styled = self.styles.find_runs(self.rows)
        for finish in self._after:
            finish()

    def _extend(self) -> None:
        """Meet the plugins that the world has gained."""
        hooks = self.store.hooks[DRAWING]
        self._extensions = {hook: self._extensions.get(hook) or hook(self.store, self) for hook in hooks}
        prepares, extracts, self._after = (
            [getattr(each, name) for each in self._extensions.values() if _overrides(each, name)]
            for name in ("prepare", "extract", "finish")
        )
        self._before = prepares + extracts

    def _poll(self) -> dict[Source, Culler]:
        """Returns the sources that are large enough to cull."""
        if self.tables != list(self._sprites):
            self._sprites = {table: self._sprites.get(table) or Source(table) for table in self.tables}
        for table in self.tables if self.copies.palettes.named else ():
            if (copies := self.copies.sprites_of(table)) is not None:
                self.drawn[table] = {**self.drawn_as(table), SPRITE: copies}
        self.sources = [*self._sprites.values(), *self.parts]
        large = poll_all(self.sources, self.drawn, LEAST_STATIC, LEAST_MOVING)
        if large != list(self._cullers):
            self._cullers = {each: self._cullers.get(each) or Culler(each, self._radii_of) for each in large}
        if not is_unused(SpriteRef.filter):
            self.styles.find_smooth(self.sources)
        return self._cullers

    def _sort_keys(self) -> dict[Source, SortKeys]:
        keys, has_offsets = {}, not is_unused(SpriteRef.sort_offset)
        for source, table in self.entities().items() if self.sort_keys or has_offsets else ():
            is_moved = table in self.sort_keys or (
                has_offsets and SpriteRef in table.components and not table.untouched(SpriteRef.sort_offset)
            )
            if is_moved and (source.layer is None or source.layer in self.y_sorted):
                rows = source.rows if source.owners is None else table.find_many(source.uids())
                keys[source] = sort_keys(table, rows, self.positions_of(table), self.sort_keys)
        return keys

    def _hide(self, uids: np.ndarray) -> None:
        """Leave out what esper is to delete. Deleting it now would make drawing change the world."""
        for source in self.sources:
            hidden = np.isin(source.uids(), uids)
            if hidden.any():
                source.show(np.flatnonzero(~hidden) if source.rows is None else source.rows[~hidden])

    def _seen(self, layer: int | None, instead: Sequence[View]) -> Box:
        """The box of world pixels that is seen on a layer; for None, on any."""
        named = self.layers.get(layer)  # type: ignore[arg-type]
        moves = layer is None or (named and (named.parallax, named.screen))  # a map's layers mostly agree
        if moves not in self._boxes:
            boxes: list[Box] = []
            for each in (None, *self.layers.values()) if layer is None else (named,):
                for view in instead or [view for _, view in self.cameras] or [self.view]:
                    boxes.append((view.of_layer(each) if each or view.snap else view).box())
                if each and each.screen:
                    boxes.append((0, 0, *self.store.size))
            self._boxes[moves] = boxes[0] if len(boxes) == 1 else _round(boxes)
        return self._boxes[moves]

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


def _overrides(extension: Extension, name: str) -> bool:
    return getattr(type(extension), name) is not getattr(Extension, name)


def _round(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)
