"""Whether the cost of a change follows the size of the change, and not that of the world.

    python -m benchmarks.changes [--tiny]

Each case runs at two sizes, ten times apart. A ratio near 1 means that the size does not matter.
"""

from __future__ import annotations

import argparse
import gc
from collections.abc import Callable
from time import perf_counter

import numpy as np

import ecs_sprites as es
from ecs_sprites.render import RenderSystem
from ecs_sprites.render.pictures import system_for


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return (perf_counter() - start) * 1000


def packer(world: es.World) -> RenderSystem:
    world.render("gl")  # makes a context
    system = RenderSystem(world)
    system.pack()
    return system


def one_text(count: int, grouped: bool = False) -> float:
    """The median step and pack when, each time, another text among `count` changes its wording and length."""
    with es.World((1280, 720)) as world:
        places = np.random.default_rng(0).uniform(0, world.size, (count, 2))
        texts = [f"unit {number}" for number in range(count)]
        if grouped:
            entities = list(world.spawn_many(None, count, text=texts, position=places))
        else:
            entities = [world.spawn(text=text, position=at) for text, at in zip(texts, places, strict=True)]
        system = packer(world)

        def frame(number: int) -> None:
            entities[number * 7 % count].get(es.Text).text = f"unit {number**3}"
            world.step()
            system.pack()

        return float(np.median([timed(frame, number) for number in range(100)]))


def add_then_spawn(count: int, packing: bool = False) -> float:
    """The mean time to add a sprite, spawn it, ask for its box and step; or also to pack."""
    art = np.random.default_rng(0).integers(1, 256, (count, 8, 16, 4), np.uint8)
    sprites = [es.load_sprite(each, grid=(8, 8)) for each in art]
    with es.World((1280, 720)) as world:
        system = packer(world)

        def add(number: int) -> None:
            world.add_sprite(str(number), sprites[number])
            entity = world.spawn(str(number))
            entity.box()
            world.step()
            if packing:
                system.pack()
            entity.despawn()

        return sum(timed(add, number) for number in range(count)) / count


def large_sprites(count: int, backend: str = "gl") -> float:
    """The worst frame while one sprite of 256 pixels a side is added in each."""
    with es.World((1280, 720)) as world:
        system = packer(world) if backend == "gl" else system_for(world, backend)
        art, times = np.full((256, 256, 4), 255, np.uint8), []

        def frame(name: str, sprite: es.SpriteDef) -> None:
            world.add_sprite(name, sprite)
            world.spawn(name)
            world.step()
            system.pack()

        for number in range(count):
            art[0, 0, :2] = divmod(number, 256)
            times.append(timed(frame, str(number), es.load_sprite(art.copy())))
        return max(times)


def one_tile(count: int) -> float:
    """The median change of one tile, step and pack, on a square map of about `count` tiles."""
    es.World().render("gl")  # which chooses how pyglet starts, before the next line imports it
    from benchmarks.contenders.ours import TileMap

    scene, rng = TileMap(count), np.random.default_rng(0)
    with scene.world as world:
        layer, system = next(iter(world.maps.values())).layers["ground"], packer(world)

        def frame(number: int) -> None:
            layer.set_tile(tuple(rng.integers(0, scene.side, 2).tolist()), number % 2 * 3)
            world.step()
            system.pack()

        return float(np.median([timed(frame, number) for number in range(60)]))


def draw_text(count: int) -> float:
    """The least time for each of `count` calls a frame, with their share of the pack."""
    with es.World((1280, 720)) as world:
        system = packer(world)

        def frame() -> None:
            for number in range(count):
                world.draw_text(number % 100, (number % 1280, 9), color="gold")
            system.pack()

        return min(timed(frame) for _ in range(9)) / count


CASES: dict[str, tuple[Callable[[int], float], int]] = {
    "one text changes among still ones": (one_text, 1000),
    "the same in a group": (lambda count: one_text(count, grouped=True), 1000),
    "`add_sprite` then `spawn`, each": (add_then_spawn, 500),
    "the same with a pack": (lambda count: add_then_spawn(count, packing=True), 500),
    "256 px sprites added while running, worst frame": (large_sprites, 100),
    "the same in software": (lambda count: large_sprites(count, "software"), 100),
    "one tile of a map changes": (one_tile, 100_000),
    "`draw_text`, each": (draw_text, 1000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="small sizes, to see that all runs")
    tiny = parser.parse_args().tiny
    gc.disable()  # its pauses grow with the number of objects, whoever made them
    print("| Case | Sizes | ms | Ratio |")
    print("|---|---|---|--:|")
    for name, (case, size) in CASES.items():
        size = size // 50 if tiny else size
        small, large = case(size), case(size * 10)
        print(
            f"| {name} | {size:,}, {size * 10:,} | {small:.3g}, {large:.3g} | {large / small:.1f} |",
            flush=True,
        )
        gc.collect()


if __name__ == "__main__":
    main()
