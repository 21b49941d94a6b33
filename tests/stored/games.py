"""The games whose saves and recordings are in tests/fixtures. Never write those files again."""

import runpy
from pathlib import Path

import numpy as np

import ecs_sprites as es

ROOT = Path(__file__).resolve().parents[2]
FORMAT_1, FORMAT_2 = ROOT / "tests/fixtures/format1/games", ROOT / "tests/fixtures/format2"


def run(world, steps=45):
    for _ in range(steps):
        world.step()
    return world


def new_game(name):
    return runpy.run_path(str(ROOT / "scenes" / name / "game.py"))["game"]


def busy_world():
    """Every random keyword at once, with text, children, tweens and emitters, and no use of sines."""

    def between(low, high):
        return {"min": low, "max": high}

    world = es.World((160, 90), seed=7, background="#203040")
    art = [np.full((6, 4 + n, 4), (60 * n, 255 - 50 * n, 90, 255 - 30 * n), np.uint8) for n in range(4)]
    actions = {
        "walk": {"frames": [0, 1, 2, 3], "fps": 9, "markers": {"foot": 1}},
        "jab": {"frames": [3, 1], "fps": 4, "mode": "once"},
    }
    world.add_sprite("bug", es.load_sprite(art, actions=actions))
    world.add_layer("stage", y_sort=True)
    fade = {"property": "alpha", "to": between(40, 120), "duration": between(1, 2), "mode": "pingpong"}
    hop = {"property": "position", "by": between((0, -9), (4, -3)), "duration": 1.5, "easing": "quad_out"}
    slide = {"property": "position", "to": (80, 40), "duration": 3, "easing": "back_in_out"}
    hero = world.spawn("bug", name="hero", position=(20, 60), layer="stage", tweens=[hop, slide])
    spray = {
        "rate": 40,
        "sprite": "bug",
        "lifetime": between(0.4, 1),
        "velocity": between((-30, -40), (30, 0)),
    }
    world.spawn_many(
        "bug",
        12,
        name="crowd",
        emitter={"bursts": [{"count": 2, "every": 0.5}], "text": {"choice": ["a", "b"]}, "velocity": (0, -9)},
        text={"choice": ["x", "yz", "é"]},
        tweens=[fade],
        parent=hero,
        lifetime=between(1, 9),
        velocity=between((-9, -9), (9, 9)),
        speed=between(0.5, 2),
        phase=between(0, 1),
        action={"choice": ["walk", ["jab", "walk"]]},
        color={"choice": ["red", "white"]},
        position=between((-15, -15), (15, 15)),
    )
    torch = world.spawn(
        position=(0, -8), parent=hero, emitter={**spray, "acceleration": (0, 60), "tweens": [fade]}
    )
    world.spawn("bug", position=(5, 0), parent=torch, flip_x=True)
    world.spawn_many("bug", 30, position=between((0, 0), (160, 90)), velocity=(50, -70), edges="bounce")
    world.spawn(text="Score 12\nLives 3", name="score", position=(158, 2), align="right")
    world.camera.follow(hero, dead_zone=(80, 40))
    return world


class Light(es.Component):
    """A game's own class, with the name of a built-in one."""

    fuel = es.Field(np.int32)


def village(font=None):
    """A world with each kind of state that format 2 added."""
    world = es.World((160, 90), seed=2, background="#304020")
    world.add_sprite("box", es.load_sprite(np.full((8, 8, 4), (200, 120, 60, 255), np.uint8)))
    world.add_palette("cold", {"#c8783c": "#3c78c8"})
    world.add_grid(["##########", *["#........#"] * 4, "##########"], 16, name="walls")
    world.add_template("crate", sprite="box", solid=True)
    world.spawn_from("crate", name="crate", position=(120, 60))
    hero = world.spawn("box", Light(fuel=7), name="hero", position=(40, 40), collide="slide", light_radius=30)
    world.flow_field(hero, name="hunt")
    walk = {"flow": "hunt", "flow_speed": 20, "separation": 4, "palette": "cold"}
    world.spawn_many("box", 3, name="pack", position=[(100, 24), (120, 24), (136, 40)], **walk)
    world.add_view("map", (120, 0, 40, 24), zoom=0.25)
    world.add_menu("pause", items=[{"name": "resume"}, {"name": "quit"}])
    world.add_effect("plain", code="vec4 shade(vec2 uv) { return art(uv); }")
    world.lighting.ambient = "#c0c0e0"
    world.input.bind("jump", "space")
    if font is not None:
        world.add_font("blocks", es.load_font(font, size=12))
        world.spawn(text="AB\u00c9", font="blocks", name="sign", position=(20, 64))
    return world


def village_to_save(font):
    world = village(font)
    world.input.rebind("jump", "j")
    world.input.press("j")
    world.every(0.5, "tick", target=world["hero"])
    world.after(9, "dusk")
    world.tween(world["hero"], Light.fuel, to=97, duration=1.5)
    world.tween(world["hero"], es.Light.radius, to=60, duration=1.5)
    run(world).hit_stop(0.25)
    return world
