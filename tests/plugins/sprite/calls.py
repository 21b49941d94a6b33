"""Random calls: the sprites "s" and "t", which all features may use, and their looks."""

import ecs_sprites as es
from tests.sprites import CLIP, ONCE, make_sprite

ACTIONS = {
    "walk": {**CLIP, "markers": {"step": [0, 2]}},
    "hurt": {**ONCE, "frames": [4, 5]},
    "run": {**CLIP, "frames": [5, 6, 7], "mode": "pingpong"},
}
MACHINE = {
    "parameters": {"fast": False},
    "transitions": [{"from": "walk", "to": "run", "when": "fast"}, {"to": "hurt", "trigger": "ouch"}],
}
SHAPES = {"boxes": {"hit": {1: [0, 0, 2, 2]}}, "points": {"tip": {0: [4, 0], 1: [3, 1]}}}


def setup(play):
    play.world.add_sprite("s", make_sprite(actions=ACTIONS, machine=MACHINE, **SHAPES))
    play.world.add_sprite("t", make_sprite(size=(6, 3), actions=ACTIONS, **SHAPES))
    play.world.add_palette("ice", {"white": "cyan"})
    play.world.add_layer("stage", y_sort=True)


def options(play):
    colors = {"choice": ["red", "white"]}
    return {"layer": play.choice(["stage", 5]), "color": colors, "flip_x": True, "rotation": 30, "scale": 2}


def call_change_looks(play):
    name, value = play.choice([("sprite", play.choice("st")), ("frame", 0), ("alpha", 9), ("visible", False)])
    setattr(play.target(es.SpriteRef).sprite_ref, name, value)


def look_at_shapes(play):
    target = play.target(es.SpriteRef, es.Transform)
    return target.box(), target.corners()
