"""Components that come and go between the systems of one step."""

import pytest

import ecs_sprites as es
from tests.sprites import CLIP, assert_sound, make_world


def busy_world():
    """In its next step, bodies hit, tweens and timers end, lifetimes run out and particles are made."""
    world = make_world(a={**CLIP, "markers": {"m": 1}})
    world.add_grid(["####"], 16, position=(0, 32))
    world.flow_field((90, 0), name="out")
    world.enable_events("expired", "tweened", "collided")
    keys = {
        "tweens": [{"property": "rotation", "to": 9, "duration": 0.05}],
        "timers": [{"name": "t", "after": 0.05}],
        "emitter": {"sprite": "s", "rate": 60, "lifetime": 1},
        "velocity": (0, 600),
        "light_radius": 9,
        "text": "x",
        "face_velocity": True,
    }
    lift = world.spawn("s", position=(70, 20), solid=True, velocity=(0, -90), lifetime=9, text="y")
    targets = [
        lift,
        world.spawn("s", position=(8, 20), collide="bounce", lifetime=9, **keys),
        world.spawn_many("s", 2, position=[(24, 20), (70, 10)], collide="despawn", lifetime=0.1, **keys),
        world.spawn_many("s", 2, position=[(40, 20), (41, 20)], collide="turn", separation=3, **keys),
        world.spawn_many("s", 2, position=[(40, 0), (41, 0)], collide="slide", flow="out")[1],
    ]
    targets.append(world.spawn("s", parent=targets[1], drag=1))
    return world, targets


KINDS = [kind for plugin in es.World._plugins.every() for kind in plugin.components]
GAPS = sorted({at - 0.25 for x in es.World._plugins.every() for at in x.systems.values() if at < 10**6})


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_a_built_in_component_may_come_or_go_between_any_two_systems(kind):
    def swap(world, dt):
        for each in targets:
            try:
                if each.alive and each.has(kind):
                    each.remove(kind)
                elif each.alive:
                    each.add(kind("s") if kind is es.SpriteRef else kind)
            except (es.UsageError, es.InvalidValueError):
                pass  # such as a solid with no sprite

    world, targets = busy_world()
    start = world.snapshot()
    for priority in GAPS:
        world.restore(start)
        world.add_system(swap, priority)
        world.step(0.1)
        assert_sound(world)
        world.step(0.1)
        world.remove_system(swap)
        assert world.time == 0.2
