"""Tile maps, backdrops, lights, texts and shapes."""

from __future__ import annotations

import json
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pygame
from PIL import Image

import ecs_sprites as es
from benchmarks.contenders.with_pygame import KEY
from benchmarks.rows import materials
from benchmarks.rows.materials import BACKGROUND, SIZE, on_screen, surface
from benchmarks.rows.racing import EXACT, Peer, Run, Times
from benchmarks.workloads import HEIGHT, WIDTH

CHUNK = 512
"""The side in pixels of the pieces that pygame-ce bakes a tile layer into."""


def tile_world(columns: int = 160, lines: int = 100) -> tuple[es.World, list[np.ndarray], list[np.ndarray]]:
    """A world with a solid ground and things in 35% and 15% of the cells; its art; and its layers."""
    random, cells = np.random.default_rng(2), (lines, columns)
    ground = [random.integers(0, 50, (16, 16, 3)) + np.array((20 * n, 150 - 10 * n, 60)) for n in range(8)]
    art = [np.dstack([each, np.full((16, 16), 255)]).astype(np.uint8) for each in ground]
    art += [materials.creature(16, n) for n in range(8)]
    layers = [random.integers(1, 9, cells)]
    layers += [random.integers(9, 17, cells) * (random.random(cells) < share) for share in (0.35, 0.15)]
    tile, grid = {"tilewidth": 16, "tileheight": 16}, {"width": columns, "height": lines}
    tileset = {"firstgid": 1, "name": "t", "image": "t.png", "imagewidth": 256, "imageheight": 16, **tile}
    level = {"type": "map", "orientation": "orthogonal", **grid, **tile}
    level["tilesets"] = [tileset | {"columns": 16, "tilecount": 16}]
    level["layers"] = [
        {"type": "tilelayer", "id": n + 1, "name": f"l{n}", "data": each.ravel().tolist(), **grid}
        for n, each in enumerate(layers)
    ]
    world = es.World(SIZE, background=BACKGROUND)
    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(np.hstack(art)).save(Path(folder, "t.png"))
        Path(folder, "level.tmj").write_text(json.dumps(level), encoding="utf-8")
        world.add_map(Path(folder, "level.tmj"))
    return world, art, layers


def tiles(run: Run, zoom: float) -> Times:
    """Three layers under a camera that pans."""
    (world, art, layers), side, screen = tile_world(), int(16 * zoom), materials.open_screen()
    world.camera.zoom = zoom
    scaled = [pygame.transform.scale(surface(each), (side, side)) for each in art]
    shown = np.array(
        [None, *(each.convert() for each in scaled[:8]), *map(materials.keyed, scaled[8:])], object
    )

    def corner(frame: int) -> tuple[int, int]:
        return 100 + frame % 200 * 3, 50 + frame % 200 * 2

    def scroll(frame: int) -> None:
        left, top = corner(frame)
        world.camera.position = ((left + WIDTH / 2) / zoom, (top + HEIGHT / 2) / zoom)

    def lay(target: pygame.Surface, layer: np.ndarray, left: int, top: int) -> None:
        (width, height), column, line = target.get_size(), left // side, top // side
        part = layer[line : (top + height - 1) // side + 1, column : (left + width - 1) // side + 1]
        y, x = part.nonzero()
        places = zip(((x + column) * side - left).tolist(), ((y + line) * side - top).tolist(), strict=True)
        target.fblits(zip(shown[part[y, x]].tolist(), places, strict=True))

    def by_tile(frame: int) -> None:
        for layer in layers:
            lay(screen, layer, *corner(frame))

    @cache
    def chunk(number: int, x: int, y: int) -> pygame.Surface:
        """The layers are kept apart, so that actors could go between them."""
        out = pygame.Surface((CHUNK, CHUNK)).convert()
        out.fill(KEY)
        lay(out, layers[number], x * CHUNK, y * CHUNK)
        if number:
            out.set_colorkey(KEY, pygame.RLEACCEL)
        return out

    def by_chunk(frame: int) -> None:
        left, top = corner(frame)
        screen.fblits(
            (chunk(number, x, y), (x * CHUNK - left, y * CHUNK - top))
            for number in range(3)
            for y in range(top // CHUNK, (top + HEIGHT) // CHUNK + 1)
            for x in range(left // CHUNK, (left + WIDTH) // CHUNK + 1)
        )

    return run.race_pictures(
        world, scroll, {"RLE tiles": on_screen(by_tile), "RLE chunks": on_screen(by_chunk)}
    )


def add_backdrop(world: es.World, seed: int, is_hills: bool = False) -> pygame.Surface:
    """A picture as large as the screen."""
    blotches = np.random.default_rng(seed).integers(60, 256, (18, 32, 4), np.uint8)
    art = np.array(Image.fromarray(blotches).convert("RGB").resize(SIZE).convert("RGBA"))
    if is_hills:
        depth = np.arange(HEIGHT)[:, None] - 100 * seed + 40 * np.sin(np.arange(WIDTH) / 60)
        art[..., 3] = np.clip(depth * 64, 0, 255)
    world.add_sprite(f"back{seed}", es.load_sprite([art], anchor="top-left"))
    world.spawn(f"back{seed}")
    return surface(art) if is_hills else surface(art).convert()


def backdrops(run: Run) -> Times:
    """A sky and three ranges of hills, as for parallax."""
    world, screen = es.World(SIZE, background=BACKGROUND), materials.open_screen()
    sky, *hills = (add_backdrop(world, seed, seed > 1) for seed in range(1, 5))
    boxes = [each.get_bounding_rect() for each in hills]
    trimmed = [(each.subsurface(box).copy(), box.topleft) for each, box in zip(hills, boxes, strict=True)]

    def blitter(technique: materials.Technique) -> Peer:
        prepare, flags = technique
        blits = [(prepare(each), at) for each, at in trimmed]
        return on_screen(lambda frame: (screen.blit(sky, (0, 0)), screen.fblits(blits, flags)))

    peers = {name: blitter(each) for name, each in materials.techniques(is_hard=False).items()}
    return run.race_pictures(world, lambda frame: None, peers)


def lights(run: Run, count: int = 50, radius: int = 120) -> Times:
    world, screen, random = (
        es.World(SIZE, background=BACKGROUND),
        materials.open_screen(),
        np.random.default_rng(4),
    )
    ground, light, ambient = add_backdrop(world, 3), pygame.Surface(SIZE).convert(), (30, 40, 60)
    at, colors = random.integers(0, SIZE, (count, 2)), random.integers(20, 110, (count, 3))
    world.lighting.ambient = ambient
    group = world.spawn_many(
        None, count, position=at, light_radius=radius, light_color=colors.astype(np.uint8)
    )
    glows = [materials.on_black(surface(materials.glow(2 * radius, color))) for color in colors]
    blits = list(zip(glows, map(tuple, (at - radius).tolist()), strict=True))

    def draw(frame: int) -> None:
        screen.blit(ground, (0, 0))
        light.fill(ambient)
        light.fblits(blits, pygame.BLEND_RGB_ADD)
        screen.blit(light, (0, 0), special_flags=pygame.BLEND_RGB_MULT)

    peers = {"baked glows": on_screen(draw)}
    return run.race_pictures(world, lambda frame: setattr(group.transform, "position", at), peers)


def texts(run: Run, as_entities: bool, count: int = 200) -> Times:
    """Labels that all change in each frame, and never come twice."""
    world, screen = es.World(SIZE, background=BACKGROUND), materials.open_screen()
    world.add_font("default", es.load_font(materials.FONT, size=16))
    font, at = (
        pygame.font.Font(materials.FONT, 16),
        [(10 + n % 8 * 158, 10 + n // 8 * 28) for n in range(count)],
    )
    labels = [world.spawn(text="", position=each).get(es.Text) for each in at if as_entities]

    def words(frame: int) -> list[str]:
        return [f"HP {100_000 + frame * count + n}" for n in range(count)]

    def change(frame: int) -> None:
        if as_entities:
            for label, text in zip(labels, words(frame), strict=True):
                label.text = text
        else:
            for place, text in zip(at, words(frame), strict=True):
                world.draw_text(text, place)

    def draw(frame: int) -> None:
        screen.fill(BACKGROUND)
        screen.fblits(
            [(font.render(text, True, "white"), p) for text, p in zip(words(frame), at, strict=True)]
        )

    return run.race_pictures(world, change, {"`Font.render`": on_screen(draw)}, 0.35)


def shapes(run: Run, count: int, soft: bool = False, singly: bool = False) -> Times:
    """A third each of rectangles, discs and lines."""
    import skia

    world, screen, random = (
        es.World(SIZE, background=BACKGROUND),
        materials.open_screen(),
        np.random.default_rng(5),
    )
    n, edge = run.size(count) // 3, "linear" if soft else "nearest"
    boxes = np.hstack([random.integers(0, SIZE, (n, 2)), random.integers(6, 40, (n, 2))])
    centres, radii = random.integers(0, SIZE, (n, 2)), random.integers(4, 20, n)
    starts = random.integers(0, SIZE, (n, 2))
    ends, colors = starts + random.integers(-60, 60, (n, 2)), random.integers(40, 256, (3, n, 3), np.uint8)
    inks = [list(map(tuple, kind)) for kind in colors.tolist()]
    rects = list(zip(inks[0], boxes.tolist(), strict=True))
    discs = list(zip(inks[1], centres.tolist(), radii.tolist(), strict=True))
    lines = list(zip(inks[2], starts.tolist(), ends.tolist(), strict=True))

    def together(frame: int) -> None:
        world.draw_rect(boxes, color=colors[0])
        world.draw_circle(centres, radii, color=colors[1], filter=edge)
        world.draw_line(starts, ends, width=2, color=colors[2], filter=edge)

    def one_by_one(frame: int) -> None:
        for color, box in rects:
            world.draw_rect(box, color=color)
        for color, centre, radius in discs:
            world.draw_circle(centre, radius, color=color, filter=edge)
        for color, start, end in lines:
            world.draw_line(start, end, width=2, color=color, filter=edge)

    circle, line = (
        (pygame.draw.aacircle, pygame.draw.aaline) if soft else (pygame.draw.circle, pygame.draw.line)
    )

    def draw(frame: int) -> None:
        screen.fill(BACKGROUND)
        for color, box in rects:
            screen.fill(color, box)
        for each in discs:
            circle(screen, *each)
        for each in lines:
            line(screen, *each, 2)

    pens = {
        ink: skia.Paint(Color=skia.Color(*ink), AntiAlias=soft, StrokeWidth=2)
        for kind in inks
        for ink in kind
    }
    skia_rects = [(skia.Rect.MakeXYWH(*box), pens[color]) for color, box in rects]
    skia_discs = [(*centre, radius, pens[color]) for color, centre, radius in discs]
    skia_lines = [(*start, *end, pens[color]) for color, start, end in lines]

    def paint(canvas: skia.Canvas) -> None:
        for call, kind in (
            (canvas.drawRect, skia_rects),
            (canvas.drawCircle, skia_discs),
            (canvas.drawLine, skia_lines),
        ):
            for each in kind:
                call(*each)

    peers = {"`pygame.draw`": on_screen(draw), EXACT: materials.with_skia(paint)}
    return run.race_pictures(world, one_by_one if singly else together, peers, 0.35)
