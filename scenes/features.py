"""features.toml, with what only code can add, still in one draw call: python scenes/features.py"""

from pathlib import Path

import numpy as np

import ecs_sprites as es

MIST_WIDTH = 17_000  # wider than most GPUs' largest texture


def make_world() -> es.World:
    """The scene, with a huge image, a canvas, one-off draws and text that changes every step."""
    world = es.load_scene(Path(__file__).with_suffix(".toml"))

    y, x = np.indices((24, MIST_WIDTH))
    mist = np.full((*x.shape, 4), (190, 160, 255, 0), np.uint8)
    mist[..., 3] = np.sin(np.pi * y / 24) ** 2 * (40 + 30 * np.sin(x / 37) * np.sin(x / 91))
    world.add_sprite("mist", es.load_sprite(mist))
    drift = {"velocity": (-8, 0), "edges": "bounce", "bounds": (-7000, 0, 14000, 270)}
    world.spawn("mist", name="mist", position=(0, 178), layer="floor", **drift)

    tracks = world.add_canvas("tracks", (480, 4), anchor="left")
    world.spawn("tracks", position=(0, 232), layer="floor")

    @world.add_system
    def decorate(world: es.World, dt: float) -> None:
        x, y = world["walker"].transform.position
        if world.steps % 12 == 0:
            tracks.fill("transparent", (int(x), 0, 24, 4))
            tracks.fill("#2a1420", (int(x), world.steps % 24 // 6, 4, 2))
        world["score"].get(es.Text).text = f"Score {1250 + world.steps}\nLevel 3"
        turns = world.time * 2 + np.arange(3) * 2 * np.pi / 3
        world.draw_sprite("coin", np.c_[x + 22 * np.cos(turns), y - 16 + 6 * np.sin(turns)], layer="light")
        world.draw_text("F3: statistics   F4: boxes", (8, 258), layer="hud")

    return world


if __name__ == "__main__":
    es.run(make_world())
