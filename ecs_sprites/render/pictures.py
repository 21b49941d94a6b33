"""Pictures of a world. "auto" takes the rasteriser where GL is missing, or is software and so slower."""

from __future__ import annotations

import random
import warnings
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np

from ecs_sprites.assets.images import check_size
from ecs_sprites.colors import Rgba, parse_color
from ecs_sprites.ecs.handles import Handle, store_of
from ecs_sprites.ecs.store import Store
from ecs_sprites.ecs.world import BaseWorld
from ecs_sprites.errors import EcsSpritesWarning, InvalidValueError, RenderError, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.render.passes import camera_pass, sprite_pass
from ecs_sprites.render.software.back_end import SoftwareBackEnd, SoftwareFramebuffer
from ecs_sprites.render.system import Renderers, RenderSystem
from ecs_sprites.spec import Keys, ListOf, Number, String, as_points
from ecs_sprites.stage.camera import CAMERA_SPEC, CameraState, View
from ecs_sprites.stage.sprite import MATERIALS, NEEDS_GL, Layers
from ecs_sprites.stage.transform import Transform, select

if TYPE_CHECKING:
    from ecs_sprites.hints import Color

_BACKENDS = ("auto", "gl", "software")
OPTIONS = Keys({"backend": String(_BACKENDS), "scale": Number(1, 64, whole=True)})
_VIEWS_OPTIONS = Keys(
    {**OPTIONS.keys, "size": ListOf(Number(1, whole=True), 2), "zoom": CAMERA_SPEC.keys["zoom"]}
)
_warned = False


class RecentSystems:
    """Those that keep their GL objects between pictures. A dropped world may wait long for the collector.

    There is room for a few at first, and one more each time that a system returns after losing its place.
    """

    def __init__(self, room: int = 4, most: int = 256) -> None:
        self._room, self._most = room, most
        self._kept: weakref.WeakKeyDictionary[RenderSystem, None] = weakref.WeakKeyDictionary()
        self._closed: weakref.WeakSet[RenderSystem] = weakref.WeakSet()
        self._dice = random.Random(0)

    def use(self, system: RenderSystem) -> None:
        """Keep `system`, and close another if there is no room."""
        if system in self._closed:
            self._closed.remove(system)
            self._room = min(self._room + 1, self._most)
        self._kept.pop(system, None)
        if len(self._kept) >= self._room and (others := list(self._kept)):
            # Of too many worlds that are drawn in turn, the oldest would always be the next one needed.
            loser = others[0] if self._room < self._most else self._dice.choice(others)
            del self._kept[loser]
            self._closed.add(loser)
            loser.close()
        self._kept[system] = None


_recent = RecentSystems()


class SoftwareSystem(RenderSystem):
    """Packs for the software back end, and draws in `framebuffer`."""

    def __init__(self, world: BaseWorld, framebuffer: SoftwareFramebuffer | None = None) -> None:
        super().__init__(world)
        self._framebuffer = framebuffer

    def _new_back_end(self, store: Store) -> SoftwareBackEnd:
        return SoftwareBackEnd(store, self._framebuffer)


def system_for(world: BaseWorld, backend: str) -> RenderSystem:
    """The world's own render system for pictures: "gl", "software", or "owners", which takes no one-offs."""
    systems = store_of(world).resource(Renderers).offscreen
    if backend not in systems:
        systems[backend] = RenderSystem(world) if backend == "gl" else SoftwareSystem(world)
        systems[backend]._takes_one_offs = backend != "owners"
    if backend == "gl":
        _recent.use(systems[backend])
    return systems[backend]


def picture(
    world: BaseWorld, backend: str, scale: int = 1, background: Color | None = None, **overlays: float
) -> np.ndarray:
    """The world as a new array of RGBA bytes. `overlays` are attributes of `RenderSystem`."""
    # The full checks would take a tenth of a small frame.
    if type(backend) is not str or backend not in _BACKENDS or type(scale) is not int or not 0 < scale <= 64:
        OPTIONS.check({"backend": backend, "scale": scale})
    store, color = store_of(world), world.background if background is None else _parsed(background)
    size = (store.size[0] * int(scale), store.size[1] * int(scale))
    if size[0] * size[1] > limits.image_pixels:
        check_size(*size, "picture")
    with store.resource(Renderers):
        if backend == "software":
            return _picture(system_for(world, backend), size, color, overlays)
        with _chosen(store, backend, size) as backend:
            return _picture(system_for(world, backend), size, color, overlays)


def _picture(
    system: RenderSystem, size: tuple[int, int], color: Rgba, overlays: dict[str, float]
) -> np.ndarray:
    system.show_stats = system.show_boxes = False
    for name, value in overlays.items():
        setattr(system, name, value)
    back_end = system._pack()
    return _finished(back_end.picture(sprite_pass(back_end.scene, size, "stretch", color)), color, system)


def many_pictures(
    world: BaseWorld, centres: Any, size: Any, backend: str, zoom: Any, layers: Any, background: Any
) -> np.ndarray:
    """`World.render_views`."""
    store = store_of(world)
    _VIEWS_OPTIONS.check({"backend": backend, "size": size, "zoom": zoom})
    if isinstance(centres, Handle):
        table, rows = select(store, centres, True, "centres")
        centres = table.read(Transform.position, rows)
    points, size = as_points(centres, "centres").reshape(-1, 2), (int(size[0]), int(size[1]))
    if not (np.abs(points) < 1e30).all():
        raise InvalidValueError("expected finite points", key=("centres",))
    layers = None if layers is None else store.resource(Layers).checked(layers)
    color = world.background if background is None else _parsed(background)
    if not len(points):
        return np.empty((0, size[1], size[0], 4), np.uint8)
    check_size(size[0], size[1] * len(points), "picture of all the views")
    shifts = points - np.array(size) / 2
    view = View(size, zoom=float(zoom), snap=store.resource(CameraState).values["snap"])
    is_plain = backend == "auto" and not any(store.send(MATERIALS))
    with store.resource(Renderers), _chosen(store, "software" if is_plain else backend, size) as backend:
        system = system_for(world, backend)
        system.show_stats = system.show_boxes = False
        ends = [view._replace(shift=tuple(end.tolist())) for end in (shifts.min(0), shifts.max(0))]
        back_end = system._pack(ends)
        pixels = back_end.pictures(camera_pass(back_end.scene, view, layers, color), shifts)
    return _finished(pixels.reshape(-1, size[0], 4), color, system).reshape(pixels.shape)


def _finished(pixels: np.ndarray, background: Rgba, system: RenderSystem) -> np.ndarray:
    if background[3] < 255:
        return _straight(pixels)
    if type(system) is RenderSystem:  # a GL driver may round an alpha down
        pixels[..., 3] = 255
    return pixels


def _parsed(background: Color) -> Rgba:
    with under_key("background"):
        return parse_color(background)


def has_glsl(store: Store) -> bool:
    """Whether a world has materials or effects, which only GL can draw."""
    return any(store.send(NEEDS_GL))


@contextmanager
def _chosen(store: Store, backend: str, size: tuple[int, int]) -> Iterator[str]:
    """The back end to use; if that is GL, with a context for the length of the block."""
    if backend == "software":
        yield backend
        return
    from ecs_sprites.render.gl.context import offscreen_context

    global _warned
    with ExitStack() as stack:
        try:
            stack.enter_context(offscreen_context(any_thread=backend == "gl"))
            from ecs_sprites.render.gl.back_end import check_picture
            from ecs_sprites.render.gl.pyglet_link import is_software, renderer_name

            if backend == "gl" or has_glsl(store) or not is_software(renderer_name()):
                check_picture(size)
                backend = "gl"
        except RenderError as error:
            if backend == "gl":
                raise
            if not _warned:
                _warned = True
                warnings.warn(f"{error}; drawing with the software back end", EcsSpritesWarning, stacklevel=5)
        if backend == "auto":
            stack.close()
            backend = "software"
        yield backend


def _straight(pixels: np.ndarray) -> np.ndarray:
    """Premultiplied pixels, with straight alpha."""
    from PIL import Image

    # Additive light over nothing has colour and no alpha. It gets the least alpha that can carry it.
    pixels[..., 3] = np.maximum(
        np.maximum(pixels[..., 0], pixels[..., 1]), np.maximum(pixels[..., 2], pixels[..., 3])
    )
    return np.array(Image.frombytes("RGBa", pixels.shape[1::-1], pixels.tobytes()).convert("RGBA"))
