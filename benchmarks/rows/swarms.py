"""The swarm with its step, in windows of several sizes, and many small views."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame

import ecs_sprites as es
from benchmarks import workloads as work
from benchmarks.rows import materials
from benchmarks.rows.materials import SIZE, surface
from benchmarks.rows.racing import OURS, Run, Time, Times
from ecs_sprites.render.pictures import SoftwareSystem
from ecs_sprites.render.software.back_end import SoftwareFramebuffer


def swarm_world(count: int, alpha: int = 255) -> tuple[es.World, es.Group, list[np.ndarray]]:
    frames = [np.minimum(np.array(image), np.uint8((255, 255, 255, alpha))) for image in work.art()]
    position, velocity, phase = work.swarm_start(count)
    world, fly = es.World(SIZE), {"frames": list(range(work.FRAMES)), "fps": work.FPS}
    world.add_sprite("moth", es.load_sprite(frames, actions={"fly": fly}))
    group = world.spawn_many(
        "moth", count, position=position.round(), velocity=velocity, phase=phase, edges="wrap"
    )
    return world, group, frames


def swarm(run: Run, count: int, their_count: int | None = None, alpha: int = 255) -> Times:
    """Ours is a step and a picture. pygame-ce's is one `fblits` of a ready list, with no step or fill."""
    world, group, frames = swarm_world(run.size(count), alpha)
    screen, picture = materials.open_screen(), world.render_array("software")[..., :3].astype(int)
    places = list(map(tuple, (group.transform.position.astype(int) - work.SIDE // 2).tolist()))

    def ours() -> None:
        world.step(work.DT)
        world.render_array("software")

    sides = {OURS: ours}
    for name, (prepare, flags) in materials.techniques(is_hard=alpha == 255).items():
        shown = [prepare(surface(each)) for each in frames]
        blits = [(shown[n], at) for n, at in zip(group.sprite_ref.frame.tolist(), places, strict=True)]
        screen.fill("black")
        screen.fblits(blits, flags)
        # Each rounds a translucent layer in its own way, by up to a level.
        worst = np.abs(picture - materials.screen_pixels()).max()
        if worst > (0 if alpha == 255 else 4) or not picture.any():
            raise SystemExit(f"{run.name}: {name} is off by {worst} levels, or the pictures are empty")
        sides[name] = partial(screen.fblits, blits[:their_count], flags)
    return run.race(sides)


def resized(run: Run, size: tuple[int, int]) -> Times:
    """A step and a picture of 100,000 in another window, beside ours in the first, scaled by the pixels."""
    count = run.size(100_000)

    def frames(size: tuple[int, int]) -> Callable[[], None]:
        world, framebuffer = swarm_world(count)[0], SoftwareFramebuffer()
        system = SoftwareSystem(world, framebuffer)

        def frame() -> None:
            world.step(work.DT)
            system.pack()
            system.draw(size, clear=True)

        frame()
        assert framebuffer.pixels.shape == size[::-1]
        work.check_picture(framebuffer.pixels[..., None].view(np.uint8), count)
        return frame

    times, growth = run.race({OURS: frames(size), "first": frames(SIZE)}), np.prod(size) / np.prod(SIZE)
    return {
        OURS: times[OURS],
        f"ours at 1280x720, times {growth:.2f}": Time(*np.array(times["first"]) * growth),
    }


def many_views(run: Run, raw: bool) -> Times:
    """256 views of 84x84 with 16 sprites each, in a new array. pygame-ce copies RGB, or `raw` memory."""
    count, frames, random = (
        4 if run.tiny else 256,
        [np.array(each) for each in work.art()],
        np.random.default_rng(0),
    )
    corners = np.stack(np.divmod(np.arange(count), 16), axis=1) * 128
    places, numbers = random.integers(0, 84, (count, 16, 2)), random.integers(0, work.FRAMES, (count, 16))
    world, position = es.World(), (corners[:, None] + places).reshape(-1, 2)
    world.add_sprite("moth", es.load_sprite(frames))
    group = world.spawn_many("moth", count * 16, position=position, frame=numbers.ravel())

    def ours() -> np.ndarray:
        group.transform.position = position  # as if all had moved
        return world.render_views(corners + 42, (84, 84), "software")

    materials.open_screen()
    screen, shown = pygame.Surface((84, 84)).convert(), [materials.keyed(surface(each)) for each in frames]
    views = [
        [(shown[n], tuple(at)) for n, at in zip(*view, strict=True)]
        for view in zip(numbers.tolist(), (places - work.SIDE // 2).tolist(), strict=True)
    ]

    def theirs() -> np.ndarray:
        pictures = np.empty((count, 84, 84, 4 if raw else 3), np.uint8)
        for number, blits in enumerate(views):
            screen.fill(0)
            screen.fblits(blits)
            if raw:
                pictures[number].ravel()[:] = np.frombuffer(screen.get_buffer(), np.uint8)
            else:
                pygame.pixelcopy.surface_to_array(pictures[number].swapaxes(0, 1), screen)
        return pictures[..., 2::-1] if raw else pictures

    if not (np.array_equal(ours()[..., :3], theirs()) and theirs().any()):
        raise SystemExit(f"{run.name}: the views differ, or are empty")
    return run.race({OURS: ours, "RLE colour key": theirs})
