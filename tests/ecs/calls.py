"""Random calls: entities, groups, components, esper and time."""

from contextlib import suppress
from dataclasses import dataclass, field

import esper
import numpy as np

import ecs_sprites as es


class Charge(es.Component):
    volts = es.Field(np.int32, default=3)


@dataclass
class Memory:
    friend: object = None
    notes: list = field(default_factory=list)


CLASSES = [Charge, Memory]


def drain(world, dt):
    for (charge,) in world.query(Charge):
        charge.volts -= 1
    for transform, charge in world.query(es.Transform, Charge, without=es.Lifetime):
        transform.rotation[charge.volts % 2 == 0] += 1


def setup(play):
    play.world.add_system(drain)
    play.world.add_template("drifter", sprite="s", velocity={"min": (-9, -9), "max": (9, 9)})


def call_step(play):
    play.world.step(play.choice([None, None, 0, 0.03, 0.25]))


def call_spawn(play):
    name = play.choice([None, None, "ann", "bob"])
    play.world.spawn(play.choice("st"), position=play.point(), name=name, **play.options())


def call_spawn_many(play):
    anywhere, own = {"min": (0, 0), "max": (64, 48)}, [Charge] * play.randrange(2)
    keys = {"name": play.choice([None, None, "flock"]), "static": play.chance(0.1), **play.options()}
    play.world.spawn_many(play.choice("st"), play.randrange(5), *own, position=anywhere, **keys)


call_step.weight, call_spawn.weight, call_spawn_many.weight = 10, 4, 4


def call_spawn_from(play):
    play.world.spawn_from("drifter", position=play.point())


def call_grow(play):
    with suppress(es.InvalidValueError):  # its options may need a component that it has lost
        play.group().spawn(play.randrange(3))


def call_despawn(play):
    play.one().despawn()


def call_despawn_members(play):
    group = play.group()
    group.despawn(play.where(group))


def call_delete_group(play):
    play.group().delete()


def call_add_component(play):
    play.target().add(play.choice([Charge(volts=play.randrange(9)), Memory(play.one(), [{1, "a"}])]))


def call_remove_component(play):
    kind = play.choice([Charge, Memory, es.Transform, es.SpriteRef, es.Animator, es.Motion, es.Lifetime])
    play.target().remove(kind)


def call_change_a_member(play):
    group = play.group()
    if len(group):
        member = group[play.randrange(len(group))]
        kind = play.choice([Charge, *(x for each in es.World._plugins.every() for x in each.components)])
        with suppress(es.InvalidValueError):  # such as a solid with no sprite
            member.remove(kind) if member.has(kind) else member.add(
                kind("s") if kind is es.SpriteRef else kind
            )
        assert member in group


def call_write_through_a_view(play):
    play.group(es.Transform).transform.position[::2, 0] += 1


def call_delete_through_esper(play):
    with play.world.activate():
        esper.delete_entity(play.target().id, immediate=play.chance(0.3))


def call_scale_time(play):
    play.world.time_scale = play.choice([1, 1, 0.5, 2])


def call_paint_the_background(play):
    if play.world.steps:  # the setup's is no state
        play.world.background = play.choice(["navy", "black"])


def call_draw_a_number(play):
    play.world.random.random()


def look_at_the_world(play):
    return play.world.state_hash(), play.world.entity_count, list(play.world), repr(play.world)


def look_through_queries(play):
    kinds = [play.choice([Charge, es.Transform, es.Motion, es.Lifetime]) for _ in range(2)]
    return [
        (repr(block), repr(view)) for block, view in play.world.query(es.Entity, kinds[0], without=kinds[1])
    ]


def look_at_columns(play):
    """Reading a group's field gives it an array, where one value had served."""
    for block in (play.group(), es.Block(play.world._store, -1, -1, play.one()._table)):
        for kind in block._select()[0].components_of(None):
            for name in kind._fields:
                if not name.startswith("_"):
                    getattr(block.get(kind), name)
