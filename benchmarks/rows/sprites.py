"""Crowds of sprites in each kind of look.

pygame-ce's turned, scaled, tinted and outlined sprites are baked beforehand, and so is its list of blits.
Ours takes in every position again in each frame. Skia's `drawAtlas` samples the art as it draws, as we do.
"""

from __future__ import annotations

from functools import cache, partial

import numpy as np
import pygame
from PIL import Image

import ecs_sprites as es
from benchmarks.rows import materials
from benchmarks.rows.materials import BACKGROUND, SIZE, creature, on_screen, surface
from benchmarks.rows.racing import EXACT, Peer, Run, Times


def crowd(
    run: Run,
    count: int,
    side: int,
    *,
    turn: bool = False,
    scales: tuple[float, float] | None = None,
    linear: bool = False,
    tint: bool = False,
    fade: bool = False,
    additive: bool = False,
    outline: bool = False,
    soft: bool = False,
    moving: bool = False,
) -> Times:
    """With `moving`, pygame-ce's list is made in each frame from arrays, the least that a game could do."""
    random, count, kinds = np.random.default_rng(1), run.size(count), 8 if side <= 32 else 2
    art = [
        materials.glow(side, (255 - 25 * n, 90, 30 * n), 0.25) if additive else creature(side, n, soft)
        for n in range(kinds)
    ]
    at, frame = random.integers(0, SIZE, (count, 2)).astype(np.float32), random.integers(0, kinds, count)
    angle = random.integers(0, 72, count) * 5 + 2 if turn else np.zeros(count, int)
    pixels = random.integers(side * scales[0], side * scales[1], count) if scales else np.full(count, side)
    # The peer bakes each whole size. Ours is a quarter of a pixel off, as a scale that is tweened would be.
    scale = (pixels + 0.25) / side if scales else np.ones(count)
    palette = np.column_stack([random.integers(60, 256, (16, 3)), random.integers(60, 220, 16)])
    palette[:, 3] = palette[:, 3] if fade else 255
    color = palette[random.integers(0, 16, count)] if tint else np.full((count, 4), 255)

    world = es.World(SIZE, background=BACKGROUND)
    world.add_sprite("art", es.load_sprite(art))
    keys = {
        "rotation": (turn, angle),
        "scale": (scales, scale),
        "color": (tint, color.astype(np.uint8)),
        "filter": (linear, "linear"),
        "blend": (additive, "additive"),
        "outline": (outline, "white"),
    }
    given = {key: value for key, (wanted, value) in keys.items() if wanted}
    group = world.spawn_many("art", count, position=at, frame=frame, **given)

    screen, bake = materials.open_screen(), cache(partial(baked, art, linear, outline))
    looks = list(map(bake, frame.tolist(), angle.tolist(), pixels.tolist(), map(tuple, color.tolist())))
    offsets = np.array([offset for _, offset in looks])

    def blitter(technique: materials.Technique) -> Peer:
        prepare, flags = technique
        shown = list(map(cache(prepare), (image for image, _ in looks)))
        blits = list(zip(shown, map(tuple, (at.astype(int) + offsets).tolist()), strict=True))

        def draw(number: int) -> None:
            screen.fill(BACKGROUND)
            if moving:
                places = zip(*(at.astype(int) + offsets).T.tolist(), strict=True)
                screen.fblits(zip(shown, places, strict=True), flags)
            else:
                screen.fblits(blits, flags)

        return on_screen(draw)

    ways = materials.techniques(is_hard=not (linear or fade or soft))
    if additive:
        ways = {"additive blits": (materials.on_black, pygame.BLEND_RGB_ADD)}
    peers = {name: blitter(way) for name, way in ways.items()}
    if not (outline or moving or count > 20_000):
        peers[EXACT] = atlas_peer(
            art, at, frame, angle, scale, color if tint else color[:0], linear, additive
        )
    tolerance = 0.33 if turn or scales else 0.06  # a baked sprite lies up to a pixel off
    return run.race_pictures(world, lambda number: setattr(group.transform, "position", at), peers, tolerance)


def baked(
    art: list[np.ndarray],
    linear: bool,
    outline: bool,
    frame: int,
    degrees: int,
    side: int,
    color: tuple[int, ...],
) -> tuple[pygame.Surface, tuple[int, int]]:
    """One look, trimmed, and its corner from its middle."""
    out = surface(art[frame])
    out.fill(color, special_flags=pygame.BLEND_RGBA_MULT)
    if side != out.get_width():
        out = (pygame.transform.smoothscale if linear else pygame.transform.scale)(out, (side, side))
    if degrees:
        out = (
            pygame.transform.rotozoom(out, -degrees, 1) if linear else pygame.transform.rotate(out, -degrees)
        )
    if outline:
        ring = pygame.mask.from_surface(out).convolve(pygame.Mask((3, 3), fill=True))
        inner, out = out, ring.to_surface(setcolor="white", unsetcolor=(0, 0, 0, 0)).convert_alpha()
        out.blit(inner, (1, 1))
    box = out.get_bounding_rect()
    return out.subsurface(box).copy(), (box.x - out.get_width() // 2, box.y - out.get_height() // 2)


def atlas_peer(
    art: list[np.ndarray],
    at: np.ndarray,
    frame: np.ndarray,
    angle: np.ndarray,
    scale: np.ndarray,
    tints: np.ndarray,
    linear: bool,
    additive: bool,
) -> Peer:
    import skia

    side, sheet = len(art[0]), np.hstack([np.pad(each, ((1, 1), (1, 1), (0, 0))) for each in art])
    premultiplied = np.frombuffer(Image.fromarray(sheet).convert("RGBa").tobytes(), np.uint8).reshape(
        sheet.shape
    )
    atlas = skia.Image.fromarray(premultiplied.copy(), skia.kRGBA_8888_ColorType, skia.kPremul_AlphaType)
    cos, sin = scale * np.cos(np.radians(angle)), scale * np.sin(np.radians(angle))
    corner = at - np.column_stack([cos - sin, sin + cos]) * side / 2
    arguments = (
        atlas.convert(skia.kN32_ColorType, skia.kPremul_AlphaType),
        [skia.RSXform(*each) for each in np.column_stack([cos, sin, corner]).tolist()],
        [skia.Rect.MakeXYWH(1 + n * (side + 2), 1, side, side) for n in frame.tolist()],
        [skia.Color(*each) for each in tints.tolist()],
        skia.BlendMode.kModulate,
        skia.SamplingOptions(skia.FilterMode.kLinear if linear else skia.FilterMode.kNearest),
        None,
        skia.Paint(BlendMode=skia.BlendMode.kPlus if additive else skia.BlendMode.kSrcOver),
    )
    return materials.with_skia(lambda canvas: canvas.drawAtlas(*arguments))


def zoomed(run: Run, zoom: float) -> Times:
    """100,000 sprites at a zoom that is not whole. pygame-ce draws them unzoomed, and stretches that."""
    random, count, art = np.random.default_rng(1), run.size(100_000), [creature(16, n) for n in range(8)]
    size = int(SIZE[0] / zoom), int(SIZE[1] / zoom)
    at, frame = random.integers(0, size, (count, 2)).astype(np.float32), random.integers(0, 8, count)
    world = es.World(SIZE, background=BACKGROUND)
    world.add_sprite("art", es.load_sprite(art))
    world.camera.set(zoom=zoom, position=(size[0] / 2, size[1] / 2))
    group = world.spawn_many("art", count, position=at, frame=frame)
    screen, small = materials.open_screen(), pygame.Surface(size).convert()
    shown = [materials.keyed(surface(each)) for each in art]
    blits = [(shown[n], tuple(p)) for n, p in zip(frame.tolist(), (at.astype(int) - 8).tolist(), strict=True)]

    def draw(number: int) -> None:
        small.fill(BACKGROUND)
        small.fblits(blits)
        pygame.transform.scale(small, SIZE, screen)

    peers = {"RLE colour key, stretched": on_screen(draw)}
    return run.race_pictures(world, lambda number: setattr(group.transform, "position", at), peers, 0.33)
