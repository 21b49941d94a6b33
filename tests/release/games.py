"""The worlds whose results release 1.0 (commit 914152a) pinned in tests/fixtures/release1.

``python -m tests.release.games FOLDER``, run with that release installed, wrote the fixtures. Never write
them again. Before changing a shipped scene, copy it as it was beside the fixtures and point `SCENES` there.
"""

import hashlib
import json
import runpy
import sys
from pathlib import Path

import numpy as np

import ecs_sprites as es

ROOT = Path(__file__).resolve().parents[2]
PINNED = ROOT / "tests/fixtures/release1"
RELEASED = ROOT / "tests/fixtures/release1_scenes"
"""Scenes that have changed since, as they were."""
SCENES = {
    path: (RELEASED if (RELEASED / path).exists() else ROOT / "scenes") / path
    for path in (
        *("showcase.toml", "swarm.toml", "features.toml", "horde/scene.toml", "horde/over.toml"),
        *("platformer/scene.toml", "pong/title.toml", "pong/play.toml", "pong/pause.toml", "pong/over.toml"),
    )
} | {"starter.toml": ROOT / "ecs_sprites/starter/scene.toml"}
GAMES = {
    "pong": (ROOT / "scenes/pong/game.py", ["start", "up", "down", "up"]),
    "horde": (RELEASED / "horde/game.py", ["left", "attack", "up", "attack"]),
    "platformer": (RELEASED / "platformer/game.py", ["right", "right", "jump", "fire", "right"]),
}
"""Each game's script, and the actions that its recording holds in turn."""
SAVES = ("busy", "platformer")
STEPS = 45


def sines():
    """A digest of what numpy's inexact functions give here. Hashes are promised only where it is the same."""
    values = [np.linspace(-7, 7, 999, dtype=dtype) for dtype in (np.float32, np.float64)]
    results = [f(x) for x in values for f in (np.sin, np.cos, np.exp2, np.arctan)]
    return hashlib.sha256(b"".join(each.tobytes() for each in results)).hexdigest()


def run(world, steps=STEPS):
    for _ in range(steps):
        world.step()
    return world


def picture(world):
    """At most 480x270 of the view, to keep the fixtures small."""
    image = world.render("software")
    return image.crop((0, 0, min(image.width, 480), min(image.height, 270)))


def file_name(scene):
    return scene.removesuffix(".toml").replace("/", "_")


def new_game(name):
    return runpy.run_path(str(GAMES[name][0]))["game"]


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


def world_to_save(name):
    if name == "busy":
        return run(busy_world())
    game = new_game(name)
    game.input.press("right")
    return run(game, 150).world


def _pin(folder):
    hashes = {"sines": sines()}
    for scene, path in SCENES.items():
        world = run(es.load_scene(path))
        hashes[scene] = world.state_hash()
        picture(world).save(folder / f"{file_name(scene)}.png", optimize=True)
    for name in SAVES:
        world = world_to_save(name)
        world.save(folder / f"{name}.esw")
        world = es.load_world(folder / f"{name}.esw")
        hashes[f"{name}.esw"] = [world.state_hash(), run(world).state_hash()]
        picture(world).save(folder / f"{name}_later.png", optimize=True)
    for name, (_, actions) in GAMES.items():
        game = new_game(name)
        with game.record_input(folder / f"{name}.input.json"):
            for number, action in enumerate(actions):
                game.input.press(action)
                game.input.screen_pointer = (number * 10.5, 7)
                run(game, 40).step(0.01)
                game.input.release()
    (folder / "hashes.json").write_text(json.dumps(hashes, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    _pin(Path(sys.argv[1]))
