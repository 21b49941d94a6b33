"""The art, and the ways in which pygame-ce and Skia can draw it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pygame

from benchmarks.contenders.with_pygame import keyed
from benchmarks.rows.racing import Peer
from benchmarks.workloads import HEIGHT, WIDTH

SIZE, BACKGROUND = (WIDTH, HEIGHT), (32, 36, 58)
FONT = Path(pygame.__file__).with_name(pygame.font.get_default_font())


def creature(side: int, frame: int = 0, soft: bool = False) -> np.ndarray:
    """A lopsided, shaded blob that covers about 60% of its frame. Unless soft, its alpha is 0 or 255."""
    y, x = (np.mgrid[:side, :side] + 0.5) / side * 2 - 1
    edge = 0.88 + 0.12 * np.sin(3 * np.arctan2(y, x) + frame * 0.8) - np.hypot(x, y)
    alpha = np.clip(edge * 8, 0, 1) if soft else edge > 0
    color = [140 + 110 * x, 140 + 110 * np.sin(3 * y + frame), np.full_like(x, 40 + 25 * frame % 200)]
    return np.dstack([*color, alpha * 255]).astype(np.uint8)


def glow(side: int, color: Sequence[int], strength: float = 1) -> np.ndarray:
    y, x = (np.mgrid[:side, :side] + 0.5) / side * 2 - 1
    share = np.clip(1 - x * x - y * y, 0, 1) ** 2 * strength
    return np.dstack([*(np.full_like(x, channel) for channel in color), share * 255 + 0.5]).astype(np.uint8)


def open_screen(size: tuple[int, int] = SIZE) -> pygame.Surface:
    pygame.display.init()
    pygame.font.init()
    return pygame.display.set_mode(size, 0, 32)


def screen_pixels() -> np.ndarray:
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)


def on_screen(draw: Callable[[int], object]) -> Peer:
    return Peer(draw, screen_pixels)


def surface(art: np.ndarray) -> pygame.Surface:
    return pygame.image.frombytes(art.tobytes(), art.shape[1::-1], "RGBA").convert_alpha()


def on_black(source: pygame.Surface) -> pygame.Surface:
    out = pygame.Surface(source.get_size()).convert()
    out.blit(source, (0, 0))
    return out


def run_length_alpha(source: pygame.Surface) -> pygame.Surface:
    out = source.copy()
    out.set_alpha(255, pygame.RLEACCEL)
    return out


Technique = tuple[Callable[[pygame.Surface], pygame.Surface], int]
"""What prepares a surface, and the flags to blit it with."""


def techniques(is_hard: bool) -> dict[str, Technique]:
    """Each way in which pygame-ce can lay art over the screen."""
    found: dict[str, Technique] = {
        "alpha blits": (lambda source: source, 0),
        "premultiplied blits": (pygame.Surface.premul_alpha, pygame.BLEND_PREMULTIPLIED),
        "RLE alpha": (run_length_alpha, 0),
    }
    return found | {"RLE colour key": (keyed, 0)} if is_hard else found


def with_skia(draw: Callable[[Any], object]) -> Peer:
    """`draw` is given a cleared canvas."""
    import skia

    target = skia.Surface(*SIZE)
    canvas = target.getCanvas()

    def whole(frame: int) -> None:
        canvas.clear(skia.Color(*BACKGROUND))
        draw(canvas)

    return Peer(whole, lambda: target.toarray(colorType=skia.kRGBA_8888_ColorType))
