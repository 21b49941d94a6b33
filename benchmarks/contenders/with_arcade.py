"""Arcade: `BasicSprite`, its lightest sprite, in a `SpriteList`."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

import arcade
import numpy as np

from benchmarks import workloads as work
from benchmarks.contenders import objects
from benchmarks.contenders.base import gl_pixels


def open_window() -> Any:
    return arcade.Window(work.WIDTH, work.HEIGHT, visible=False, antialiasing=False)


class Sprite(arcade.BasicSprite):
    __slots__ = objects.STATE


class Library(objects.Library):
    def __init__(self) -> None:
        boxes = arcade.hitbox.algo_bounding_box
        self.textures = [arcade.Texture(image, hit_box_algorithm=boxes) for image in work.art()]
        self.shot_texture = arcade.Texture(work.shot_art(), hit_box_algorithm=boxes)
        self.lists: tuple[Any, Any] = (arcade.SpriteList(), arcade.SpriteList())

    def make(self, texture: Any, x: float, y: float, shot: bool = False) -> Any:
        sprite = Sprite(texture, 1.0, x, y)
        self.lists[shot].append(sprite)
        return sprite

    def discard(self, sprite: Any) -> None:
        self.lists[0].remove(sprite)

    def touch(self, one: Any, other: Any) -> bool:
        return arcade.check_for_collision(one, other)

    def sort(self, sprites: list[Any]) -> None:
        self.lists[0].sort(key=attrgetter("py"))

    def upload(self) -> None:
        for sprites in self.lists:
            sprites.write_sprite_buffers_to_gpu()

    def draw(self) -> None:
        window = arcade.get_window()
        window.clear()
        for sprites in self.lists:
            sprites.draw(pixelated=True)
        window.ctx.finish()

    def pixels(self) -> np.ndarray:
        return gl_pixels()
