"""A small game that uses each kind of state."""

import enum
from dataclasses import dataclass, field

import esper
import numpy as np

import ecs_sprites as es
from tests.scene import helper
from tests.sprites import CLIP, ONCE, make_sprite


class Health(es.Component):
    points = es.Field(np.int32, default=3)


class Mood(enum.Enum):
    CALM = 1
    ANGRY = 2


@dataclass
class Brain:
    target: object = None
    mood: Mood = Mood.CALM
    notes: list = field(default_factory=list)


CLASSES = [Health, Mood, Brain]
SAVED = helper.FIXTURE.with_name("world") / "world.esw"
SAVED_CLASSES = [helper.Health, Mood, Brain]


def build(seed=0):
    world = es.World((64, 48), seed, background="#123456", title="kept")
    actions = {
        "walk": {**CLIP, "markers": {"step": [0, 2]}},
        "hurt": ONCE,
        "run": {**CLIP, "mode": "pingpong"},
    }
    machine = {"parameters": {"fast": False}, "transitions": [{"from": "walk", "to": "run", "when": "fast"}]}
    world.add_sprite("s", make_sprite(actions=actions, machine=machine, boxes={"hit": {1: [0, 0, 2, 2]}}))
    world.add_layer("ground", y_sort=True)
    anywhere, moving = {"min": [0, 0], "max": [64, 48]}, {"min": [-30, -30], "max": [30, 30]}
    options = {"position": anywhere, "velocity": moving, "edges": "bounce", "phase": {"min": 0, "max": 1}}
    crowd = world.spawn_many("s", 30, Health, name="crowd", speed={"min": 0.5, "max": 2}, **options)
    world.spawn("s", Brain(crowd[0], notes=[{"a", "b", "c"}]), name="hero", position=(9, 9))
    with world.activate():
        esper.create_entity(Brain(world["hero"]))
    return world


def rules(world, dt):
    crowd, brain = world["crowd"], world["hero"].get(Brain)
    stepped = crowd.events("marker", "step")
    crowd.get(Health).points[stepped] -= 1
    crowd.animator.play("hurt", "walk", where=stepped[::2])
    crowd.animator.set(fast=world.random.random(len(crowd)) < 0.02)
    crowd.despawn(crowd.get(Health).points <= 0)
    if world.random.random() < 0.3:
        brain.target = crowd[crowd.spawn(2)[0]]
        brain.mood = Mood.ANGRY
        brain.notes.append(world.spawn("s", action="hurt", despawn_when_finished=True).id)
    world.camera.position = (len(crowd), len(brain.notes))


def setup(world):
    world.add_system(rules)
    return world


def final_hash(seed):
    world = setup(build(seed))
    for _ in range(40):
        world.step(0.05)
    return world.state_hash()


def played(world, snapshot=None):
    if snapshot is not None:
        world.restore(snapshot)
    for _ in range(10):
        world.step(0.05)
    return world.snapshot()
