"""pygame-ce: slotted objects, and one `fblits` call on surfaces with an RLE colour key, its quickest."""

from __future__ import annotations

from operator import attrgetter
from typing import Any

import numpy as np
import pygame

from benchmarks import workloads as work
from benchmarks.contenders import objects

KEY = (255, 0, 255)


def open_window() -> Any:
    pygame.display.init()
    return pygame.display.set_mode((work.WIDTH, work.HEIGHT), pygame.HIDDEN, 32)


def keyed(source: pygame.Surface) -> pygame.Surface:
    """With a colour key and run lengths in place of alpha, for hard-edged art."""
    out = pygame.Surface(source.get_size()).convert()
    out.fill(KEY)
    out.blit(source, (0, 0))
    out.set_colorkey(KEY, pygame.RLEACCEL)
    return out


class Sprite:
    __slots__ = (*objects.STATE, "position", "texture")

    def __init__(self, texture: Any, position: tuple[float, float]) -> None:
        self.texture, self.position = texture, position


class Library(objects.Library):
    def __init__(self) -> None:
        *self.textures, self.shot_texture = (
            keyed(pygame.image.frombytes(image.tobytes(), image.size, "RGBA"))
            for image in (*work.art(), work.shot_art())
        )
        self.lists: list[Any] = [[], []]
        self.screen: Any = pygame.display.get_surface()

    def make(self, texture: Any, x: float, y: float, shot: bool = False) -> Any:
        sprite = Sprite(texture, (x, y))
        self.lists[shot].append(sprite)
        return sprite

    def discard(self, sprite: Any) -> None:
        pass  # `sort` takes the list of the living

    def sort(self, sprites: list[Any]) -> None:
        self.lists[0] = sorted(sprites, key=attrgetter("py"))

    def upload(self) -> None:
        pass

    def draw(self) -> None:
        self.screen.fill("black")
        for sprites in self.lists:
            self.screen.fblits(map(attrgetter("texture", "position"), sprites))

    def pixels(self) -> np.ndarray:
        return pygame.surfarray.array3d(self.screen)
