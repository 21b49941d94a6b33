"""Pictures of a world, from whichever back end works."""

from __future__ import annotations

import warnings
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.images import check_size
from ecs_sprites.colors import parse_color
from ecs_sprites.core.handles import store_of
from ecs_sprites.core.store import Store
from ecs_sprites.core.world import BaseWorld
from ecs_sprites.errors import EcsSpritesWarning, RenderError, under_key
from ecs_sprites.render.gl.context import use_offscreen_context
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.system import Renderers, RenderSystem
from ecs_sprites.spec import Keys, Number, String

if TYPE_CHECKING:
    from ecs_sprites.render.software.back_end import SoftwareBackEnd

OPTIONS = Keys({"backend": String(("auto", "gl", "software")), "scale": Number(1, 64, whole=True)})
_KEPT = 4
"""So many worlds keep their GL objects between pictures. A dropped world may wait long for the collector."""
_recent: list[weakref.ref[RenderSystem]] = []
_warned = False


class SoftwareSystem(RenderSystem):
    """Packs for the software back end."""

    def _new_back_end(self, store: Store) -> SoftwareBackEnd:
        from ecs_sprites.render.software.back_end import SoftwareBackEnd

        return SoftwareBackEnd(store)


class OwnersSystem(SoftwareSystem):
    """Packs only what entities show, and leaves one-off draws for the next picture."""

    def _new_back_end(self, store: Store) -> SoftwareBackEnd:
        back_end = super()._new_back_end(store)
        back_end.scene.takes_one_offs = False
        return back_end


_SYSTEMS = {"gl": RenderSystem, "software": SoftwareSystem, "owners": OwnersSystem}


def system_for(world: BaseWorld, backend: str) -> RenderSystem:
    """The world's own render system for pictures, of one of the kinds in `_SYSTEMS`."""
    systems = store_of(world).resource(Renderers).offscreen
    if backend not in systems:
        systems[backend] = _SYSTEMS[backend](world)
    if backend == "gl":
        latest = weakref.ref(systems[backend])
        _recent[:] = [*(each for each in _recent if each != latest), latest]
        while len(_recent) > _KEPT:
            if (oldest := _recent.pop(0)()) is not None:
                oldest.close()
    return systems[backend]


def picture(
    world: BaseWorld, backend: str, scale: int = 1, background: Any = None, **overlays: Any
) -> Image.Image:
    """The world as an RGBA image. `overlays` are attributes of `RenderSystem`."""
    OPTIONS.check({"backend": backend, "scale": scale})
    size = (world.size[0] * int(scale), world.size[1] * int(scale))
    check_size(*size, "picture")
    with under_key("background"):
        color = world.background if background is None else parse_color(background)
    system = system_for(world, _choose(backend, size))
    vars(system).update({"show_stats": False, "show_boxes": False, **overlays})
    system.pack()
    job = sprite_pass(system._back_end.scene, size, "stretch", color)
    return _straight(system._back_end.picture(job), opaque=color[3] == 255)


def _choose(backend: str, size: tuple[int, int]) -> str:
    global _warned
    if backend == "software":
        return backend
    try:
        use_offscreen_context()
        from ecs_sprites.render.gl.back_end import check_picture

        check_picture(size)
    except RenderError as error:
        if backend == "gl":
            raise
        if not _warned:
            _warned = True
            warnings.warn(f"{error}; drawing with the software back end", EcsSpritesWarning, stacklevel=4)
        return "software"
    return "gl"


def _straight(pixels: np.ndarray, opaque: bool) -> Image.Image:
    """An image from premultiplied pixels."""
    if opaque:
        pixels[..., 3] = 255
        return Image.fromarray(pixels).copy()
    # Additive light over nothing has colour and no alpha. It gets the least alpha that can carry it.
    pixels[..., 3] = np.maximum(
        np.maximum(pixels[..., 0], pixels[..., 1]), np.maximum(pixels[..., 2], pixels[..., 3])
    )
    return Image.frombytes("RGBa", pixels.shape[1::-1], pixels.tobytes()).convert("RGBA")
