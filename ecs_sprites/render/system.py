"""`RenderSystem`: a world, drawn in the current GL context."""

from __future__ import annotations

import sys
import threading
import weakref
from collections.abc import Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any

import esper

from ecs_sprites.colors import parse_color
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import InvalidValueError, RenderError, UsageError
from ecs_sprites.render.extract.source import Source
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.stage.camera import View
from ecs_sprites.stage.display import DisplayState
from ecs_sprites.stage.sprite import Library

if TYPE_CHECKING:
    from ecs_sprites.render.gl.back_end import GlBackEnd
    from ecs_sprites.render.overlays import Overlay, Statistics
    from ecs_sprites.render.software.back_end import SoftwareBackEnd


class RenderSystem(esper.Processor):
    """Draws `world` in whichever pyglet or Arcade window is current, and leaves GL as it was.

    It makes its GL objects when it first packs. Set the attributes before `pack`.
    """

    priority = -2000
    _takes_one_offs = True

    def __init__(self, world: BaseWorld) -> None:
        if not isinstance(world, BaseWorld):
            raise InvalidValueError(f"expected a World, got {world!r}")
        self.world = world
        self.fraction = 1.0
        """With `display.interpolate`, how far to draw from the last step but one (0) to the last (1)."""
        self.show_stats = False
        """Whether to show frames a second, the number of sprites and the time of each system."""
        self.show_boxes = False
        """Whether to show anchors, boxes and points."""
        self.message: str | None = None
        """Text for a banner across the bottom."""
        self.pointer: tuple[float, float] | None = None
        """Where, in logical pixels, to draw the sprite that `display.cursor` names."""
        self.veil: Any = None
        """A colour to lay over what is already in the window, under the world's sprites."""
        self.viewport: Viewport | None = None
        """Where the view lay in the framebuffer at the last `draw`."""
        self._display = store_of(world).resource(DisplayState)
        self._library = store_of(world).resource(Library)
        self._back_end: Any = None
        self._overlay_rows: tuple[Overlay, Overlay] | None = None
        self._statistics: Statistics | None = None
        self._times_world = False
        self._times: dict[str, float] = {}
        self._art_revision = 0
        self._renderers = store_of(world).resource(Renderers)
        self._renderers.systems.add(self)

    def pack(self) -> None:
        """Bring the vertex list and the atlas up to date, uploading only what has changed."""
        with self._renderers:
            self._pack()

    def _pack(self, instead: Sequence[View] = ()) -> GlBackEnd | SoftwareBackEnd:
        began, back_end = perf_counter(), self._back_end
        if back_end is None or not back_end.is_current or self._library.revision != self._art_revision:
            self._drop_back_end()
            self._art_revision = self._library.revision
            back_end = self._back_end = self._new_back_end(store_of(self.world))
            back_end.scene.takes_one_offs = self._takes_one_offs
        try:
            back_end.scene.background = self.world.background
            back_end.scene.begin(self.fraction, instead)
            is_plain = self.pointer is None and self.veil is None and self._statistics is None
            if self.show_stats or self.show_boxes or self.message or not is_plain:
                back_end.pack(*self._overlays())
            else:
                back_end.pack([], [])
        except BaseException:
            self._drop_back_end()  # it has missed some changes, and so must start again
            raise
        self._times["pack"] = perf_counter() - began
        return back_end

    def draw(self, size: tuple[int, int] | None = None, *, clear: bool = False) -> None:
        """Draw what was last packed: in one call, unless there are views, light or materials.

        The view is scaled, as `display.scaling` says, into the current viewport or into a framebuffer of
        `size` pixels. With `clear`, the world's background and black bars round it are painted first.
        """
        with self._renderers:
            if self._back_end is None or not self._back_end.is_current:
                self._pack()
            began, background = perf_counter(), self.world.background if clear else None
            self.viewport = self._back_end.draw(
                sprite_pass(self._back_end.scene, size, self._display.values["scaling"], background)
            )
        self._times["draw"] = perf_counter() - began

    def process(self, dt: float = 0) -> None:
        """`pack` and then `draw`."""
        self.pack()
        self.draw()

    def close(self) -> None:
        """Free its GL objects now. It makes new ones if it is used again."""
        self._drop_back_end()
        self._stop_statistics()

    def _new_back_end(self, store: Store) -> GlBackEnd | SoftwareBackEnd:
        if "pyglet.gl" not in sys.modules:
            raise RenderError("there is no current OpenGL context; open a pyglet or Arcade window first")
        from ecs_sprites.render.gl.back_end import GlBackEnd

        return GlBackEnd(store)

    def _drop_back_end(self) -> None:
        if self._back_end is not None:
            self._back_end.close()
        self._back_end = self._overlay_rows = None

    def _stop_statistics(self) -> None:
        if self._times_world:
            store_of(self.world).timings = None
        self._statistics, self._times_world = None, False

    def _overlays(self) -> tuple[list[Source], list[Source]]:
        from ecs_sprites.render.overlays import Overlay, Statistics

        scene = self._back_end.scene
        under, over = self._overlay_rows = self._overlay_rows or (Overlay(scene), Overlay(scene))
        under.start()
        over.start()
        if self.veil is not None:
            under.rectangle(0, 0, *self.world.size, parse_color(self.veil))
        if self.show_boxes:
            over.boxes()
        if self.show_stats:
            if scene.store.timings is None:
                scene.store.timings, self._times_world = {}, True
            self._statistics = self._statistics or Statistics()
            over.figures(self._statistics.rows(scene, {**scene.store.timings, **self._times}))
        else:
            self._stop_statistics()
        if self.message:
            over.banner(str(self.message))
        if self.pointer is not None and self._display.values["cursor"] is not None:
            over.cursor(self._display.values["cursor"], self.pointer)
        return under.sources(), over.sources()


class Renderers(Resource):
    """A world's render systems, so that closing the world closes them. Drawing is done ``with`` it."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.systems: weakref.WeakSet[RenderSystem] = weakref.WeakSet()
        self.offscreen: dict[str, Any] = {}
        """By back end, the one that makes the world's pictures."""
        self._lock = threading.RLock()

    def __enter__(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise UsageError("another thread is drawing this world; take turns, or give each thread a copy")

    def __exit__(self, *exception: object) -> None:
        self._lock.release()

    def close(self) -> None:
        for system in list(self.systems):
            system.close()
