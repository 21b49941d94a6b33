"""The part of `World` that draws."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.components import SpriteRef
from ecs_sprites.components.camera import Camera
from ecs_sprites.components.canvas import Canvas, Canvases
from ecs_sprites.components.display import Display
from ecs_sprites.components.one_offs import OneOffs
from ecs_sprites.components.text import BLANK, Fonts, Text, blank_sprite
from ecs_sprites.systems.base import System
from ecs_sprites.systems.camera import CameraSystem, FrameSystem
from ecs_sprites.world.core import WorldCore
from ecs_sprites.world.entities import Entity, Group

if TYPE_CHECKING:
    from ecs_sprites.assets.fonts import Font
    from ecs_sprites.render.owners import Owners


class DrawingPart(WorldCore):
    """The camera, text, canvases, and pictures of the world."""

    _SYSTEMS: tuple[type[System], ...] = (FrameSystem, CameraSystem)

    @cached_property
    def _camera(self) -> Camera:
        return Camera(self._store)

    @property
    def camera(self) -> Camera:
        """Which part of the world is seen."""
        return self._camera

    @property
    def display(self) -> Display:
        """How the view is shown in a window."""
        return Display(self._store)

    @property
    def sprites(self) -> Mapping[str, SpriteDef]:
        """The sprites, by name."""
        return MappingProxyType({name: sprite for name, sprite in super().sprites.items() if name != BLANK})

    @property
    def fonts(self) -> Mapping[str, Font]:
        """The fonts by name, among them "default"."""
        fonts = self._store.resource(Fonts)
        return MappingProxyType({"default": fonts.get("default"), **fonts.named})

    def add_font(self, name: str, font: Font) -> Font:
        """Make a font from `load_font` available under `name`. "default" replaces the built-in one."""
        return self._store.resource(Fonts).add(name, font)

    @property
    def canvases(self) -> Mapping[str, Canvas]:
        """The canvases, by name."""
        canvases = self._store.resource(Canvases)
        return MappingProxyType({name: Canvas(canvases, name) for name in canvases.names()})

    def add_canvas(
        self,
        name: str,
        size: tuple[int, int] | None = None,
        *,
        source: Any = None,
        frame: str | int = 0,
        color: Any = "transparent",
        **options: Any,
    ) -> Canvas:
        """Add a sprite called `name` that can be painted on.

        It starts as `size` pixels of `color`, or as a `frame` of `source`: a sprite, its name or an image.
        The options are `anchor` and `filter`.
        """
        options = options if size is None else {**options, "size": size}
        return self._store.resource(Canvases).add(name, source, frame, color, options)

    def draw_sprite(self, sprite: str, position: Any, **options: Any) -> None:
        """Draw a frame of `sprite` once, with no entity, at `position` or at each of an array of them.

        `options` are those of `Transform` and `SpriteRef`. Called from a system, it shows until the next
        step; called outside a step, in the next frame that is drawn.
        """
        self._store.resource(OneOffs).add({**options, "sprite": sprite, "position": position}, is_text=False)

    def draw_text(self, text: Any, position: Any, **options: Any) -> None:
        """Draw `text` once, as `draw_sprite` does a sprite. The options also include `font` and `align`."""
        self._store.resource(OneOffs).add({**options, "text": text, "position": position}, is_text=True)

    def render(
        self,
        backend: str = "auto",
        *,
        scale: int = 1,
        background: Any = None,
        stats: bool = False,
        boxes: bool = False,
    ) -> Image.Image:
        """The view as an RGBA image, with no window. `backend` is "gl", "software" or "auto".

        `scale` draws it as a window so many times larger would. `background` takes the place of the world's.
        `stats` and `boxes` switch on the two overlays.
        """
        from ecs_sprites.render.pictures import picture

        return picture(self, backend, scale, background, show_stats=stats, show_boxes=boxes)

    def render_array(self, backend: str = "auto", *, scale: int = 1, background: Any = None) -> np.ndarray:
        """The picture that `render` gives, as height x width x 4 bytes."""
        from ecs_sprites.render.pictures import picture

        return np.array(picture(self, backend, scale, background))

    def render_owners(self, min_alpha: int = 128) -> Owners:
        """Which entity owns each pixel of the view: the topmost whose alpha there is at least `min_alpha`."""
        from ecs_sprites.render.owners import find_owners

        return find_owners(self, min_alpha)

    def spawn(self, sprite: Any = None, *components: Any, name: str | None = None, **options: Any) -> Entity:
        if sprite is None:
            sprite = self._sprite_for_text(components, options)
        return super().spawn(sprite, *components, name=name, **options)

    def spawn_many(
        self,
        sprite: Any,
        count: int,
        *components: Any,
        name: str | None = None,
        static: bool = False,
        **options: Any,
    ) -> Group:
        if sprite is None:
            sprite = self._sprite_for_text(components, options)
        return super().spawn_many(sprite, count, *components, name=name, static=static, **options)

    spawn.__doc__, spawn_many.__doc__ = WorldCore.spawn.__doc__, WorldCore.spawn_many.__doc__

    def _sprite_for_text(self, components: tuple[Any, ...], options: dict[str, Any]) -> str | None:
        """A sprite with no pixels, if the entity has text and needs one to have a colour and a layer."""
        has_text = not options.keys().isdisjoint(Text._options)
        for component in components:
            if isinstance(component, SpriteRef) and component.sprite is not None:
                return None
            has_text = has_text or component is Text or isinstance(component, Text)
        return blank_sprite(self._store) if has_text else None
