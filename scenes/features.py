"""features.toml, with what only code can add: python scenes/features.py"""

from pathlib import Path

import numpy as np

import ecs_sprites as es

HERE = Path(__file__).parent
VIGNETTE = "vec4 shade(vec2 uv) { return art(uv) * vec4(vec3(1.0 - 0.5 * dot(uv - 0.5, uv - 0.5)), 1); }"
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
        orbit = np.c_[22 * np.cos(turns), 6 * np.sin(turns) - 16]
        world.draw_sprite("coin", orbit, on=world["walker"], layer="light")

        slimes = world["slimes"]
        health = 0.6 + 0.4 * np.sin(world.time + np.arange(len(slimes)) * 2)
        world.draw_rect((-8, -21, 16, 4), on=slimes, color="#191126", corner_radius=1.5, layer="light")
        colors = np.where(health[:, None] < 0.4, (247, 95, 84), (183, 227, 116))
        world.draw_rect((-7, -20, 14 * health, 2), on=slimes, color=colors, layer="light")
        nearest = slimes[world.nearest(slimes, (x, y))]
        world.draw_circle(nearest, 12, width=1, scale=(1, 0.4), color="#ffc94d", layer="floor")
        world.draw_line(world["walker"], nearest, color="#ffc94d70", filter="linear", layer="floor")
        world.draw_text("F3: statistics   F4: boxes", (8, 258), outline="#191126", layer="hud")

    return world


class Charm(es.Component):
    """What the material in shimmer.glsl reads from each sprite."""

    hue = es.Field()


def add_shaders(world: es.World) -> es.World:
    """A material and an effect, which need GL."""
    world.add_material("shimmer", HERE / "shimmer.glsl", inputs={"hue": Charm.hue})
    world.add_effect("vignette", code=VIGNETTE)
    world.add_sprite("crystal", es.load_sprite(HERE / "art/crystal.png", grid=(16, 32), fps=8))
    world.spawn_many(
        "crystal",
        3,
        Charm(hue=[0.95, 0.35, 0.6]),
        material="shimmer",
        position=[(70, 170), (160, 168), (200, 192)],
        layer="light",
        light_radius=56,
        light_color=["#ff4080", "#30c060", "#4070ff"],
    )
    return world


if __name__ == "__main__":
    es.run(add_shaders(make_world()))
