"""A typed program. It runs, but for `mistakes`, where a checker must flag just the lines marked wrong."""

from pathlib import Path
from typing import Any, assert_type

import esper
import numpy as np
from numpy.typing import NDArray

import ecs_sprites as es
from ecs_sprites import Pairs, Vector

Floats = NDArray[np.float32]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]


class Health(es.Component):
    points = es.Field(np.float32, default=10)


class Tag:
    label = "plain"


class Idle(esper.Processor):
    def process(self, dt: float) -> None: ...


world = es.World()
art = es.load_sprite(np.full((4, 8, 4), 255, np.uint8), grid=(4, 4), fps=12, anchor="center", mode=None)
world.add_sprite("bat", es.load_sprite(art, actions={"fly": {"frames": [0, 1]}}, points={"tip": (1, 1)}))
world.spawn("bat", Health(), Tag(), es.Body(), name="hero", position=(1, 2), color="plum", lifetime=3)
world.spawn_many("bat", 3, es.Body, name="bats", rotation=[0, 1, 2], lifetime={"min": 1, "max": 2})
hero, bats = world.entity_named("hero"), world.group_named("bats")
label = world.spawn(text=3, font=None, parent=hero, tweens=[{"property": "alpha", "to": 0, "duration": 1}])
bats.spawn(2, sprite="bat", position=np.zeros((2, 2)), edges="wrap", color=["red", "blue"], action="fly")


def reading() -> None:
    assert_type(hero.transform.position, Vector[float])
    assert_type(hero.transform.position.x, float)
    assert_type(2 * (hero.transform.position - (1, 2)) / 3 + hero.motion.velocity, Vector[float])
    assert_type((1, 2) - -hero.transform.position, Vector[float])
    assert_type(hero.transform.rotation, float)
    assert_type(hero.sprite_ref.color[0], int)
    assert_type(hero.sprite_ref.alpha, int)
    assert_type(hero.animator.action, str | None)
    assert_type(hero.animator.playing("fly"), bool)
    assert_type(hero.get(es.Body).on_floor, bool)
    assert_type(hero.get(es.Lifetime).remaining, float)
    assert_type(hero.box(), tuple[float, float, float, float] | None)
    assert_type(hero.get(Health), Health)
    assert_type(hero.get(Tag), Tag)
    assert_type(label.get(es.Text).text, str)
    assert_type(label.get(es.Attachment).parent, es.Entity | None)
    assert_type(bats.transform.position, Floats)
    assert_type(bats.sprite_ref.color, NDArray[np.uint8])
    assert_type(bats.animator.playing("fly"), Mask)
    assert_type(bats.get(es.Body).on_floor, Mask)
    assert_type(bats.get(es.Lifetime).remaining, NDArray[np.floating])
    assert_type(bats.box(), NDArray[np.floating])
    assert_type(bats[0].transform.rotation, float)


def writing() -> None:
    hero.transform.position = (1, 2.5)
    hero.transform.position.x += 1
    hero.transform.position += (0, 5)
    hero.transform.position -= np.ones(2)
    hero.transform.position[1] = np.float32(3)
    hero.transform.scale = 2
    hero.transform.scale *= 1.5
    hero.transform.rotation = {"min": 0, "max": 360}
    hero.sprite_ref.color = "plum"
    assert_type(hero.sprite_ref.color, Vector[int])
    hero.sprite_ref.alpha -= 1
    hero.sprite_ref.flip_x = np.True_
    hero.sprite_ref.anchor = hero.sprite_ref.crop = hero.motion.edges = None
    hero.get(es.Lifetime).remaining += 1
    hero.get(Health).points -= 1
    label.get(es.Text).text = 12
    bats.transform.position = (0, 0)
    bats.transform.position[:, 0] += 1
    bats.transform.position += hero.transform.position
    bats.transform.rotation += 0.5
    bats.motion.velocity = hero.transform.position - bats.transform.position
    bats.sprite_ref.color = "plum"
    bats.sprite_ref.alpha -= 1
    bats.sprite_ref.flip_x = bats.motion.velocity[:, 0] < 0


def either(transform: es.Transform) -> Any:
    return transform.position[0]


def asking() -> None:
    either(hero.transform)
    either(bats.transform)
    for block, transform, body, health in world.query(es.Entity, es.Transform, es.Body, Health):
        assert_type(block, es.Block)
        assert_type(transform.rotation, Floats)
        assert_type(body.on_wall, Mask)
        assert_type(health, Health)
    for (motion,) in world.query(es.Motion, without=Health):
        assert_type(motion.spin, Floats)
    assert_type(world.nearest(bats, hero), int | None)
    assert_type(world.nearest(bats, hero.transform.position, radius=9), int | None)
    assert_type(world.nearest(bats, bats), Indices)
    assert_type(world.within(bats, (0, 0), 5), Indices)
    assert_type(world.within(bats, [(0, 0), (1, 1)], 5), Pairs)
    assert_type(world.tweening(hero), bool)
    assert_type(world.tweening(bats, "alpha"), Mask)
    assert_type(world.solid_at((0, 0)), bool)
    assert_type(world.solid_at([(0, 0)]), Mask)
    assert not world.solid_at(bats.transform.position).any()
    assert_type(world.add_system(Idle()), Idle)


@world.add_system
def count(world: es.World, dt: float) -> int:
    return world.steps


@world.on("finished")
def describe(event: es.Event) -> str:
    return event.kind


def mistakes(event: es.Event) -> None:
    assert_type(count(world, 0.1), int)
    assert_type(world.on("looped", describe)(event), str)
    es.load_sprite(Path("bat.png"), parts=Path("parts.toml"))
    count(world)  # wrong
    describe("finished")  # wrong
    world.add_system(describe)  # wrong
    world.on("finished", count)  # wrong
    world.spawn("bat", postion=(1, 2))  # wrong
    world.spawn("bat", position="left")  # wrong
    world.spawn("bat", rotation=[1, 2])  # wrong
    world.spawn_many("bat", 2, edges="warp")  # wrong
    world.spawn_many("bat", 2, colour="red")  # wrong
    bats.spawn(2, velocty=(1, 2))  # wrong
    es.load_sprite("bat.png", gird=16)  # wrong
    es.load_sprite("bat.png", fps="fast")  # wrong
    hero.transform.position = 3  # wrong
    hero.transform.rotation = "left"  # wrong
    print(hero.transform.rotation[0])  # wrong
    print(hero.transform.position.z)  # wrong
    world.tween(hero, "alpha", to=0, duraton=1)  # wrong
    world.tween(hero, Health.points, to=0, easing="quad")  # wrong
    world.draw_circle((0, 0), "large")  # wrong
    world.draw_text("hello", (0, 0), colour="red")  # wrong
    world.add_layer("hud", on_screen=True)  # wrong
    world.overlaps(bats, where_a="all")  # wrong
    world.after("soon", "bell")  # wrong
    world.spawn(art)  # wrong
    print(hero.transform.position + "up")  # wrong
    print(hero.animator.action.upper())  # wrong
    print(hero.box()[0])  # wrong
    hero.get(es.Body).on_floor.any()  # wrong
    hero.get(es.Body).on_floor = True  # wrong
    print(bats.transform.position.x)  # wrong
    print(bats[world.nearest(bats, hero)])  # wrong
    world.entity_named("hero").spawn(1)  # wrong
    print(world.group_named("bats").group)  # wrong
    world.query(Tag)
    world.query("Tag")  # wrong
    for (motion,) in world.query(es.Motion):
        print(motion.position)  # wrong


reading()
writing()
asking()
