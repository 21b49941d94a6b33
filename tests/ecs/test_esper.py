"""An esper user's habits, on our entities. These are also the contract with esper's internals."""

import random
from dataclasses import dataclass

import esper
import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import CLIP, assert_sound, make_world


class Score(es.Component):
    points = es.Field(np.int32)


@dataclass
class Tag:
    label: str = ""


def test_spawned_entities_and_groups_are_esper_entities():
    world = make_world()
    hero, group = world.spawn("s", Tag("hero")), world.spawn_many("s", 3)
    with world.activate():
        assert esper.component_for_entity(hero.id, es.Transform) is hero.transform
        assert [(id, tag.label) for id, (_, tag) in esper.get_components(es.Animator, Tag)] == [
            (hero.id, "hero")
        ]
        for _, transform in esper.get_component(es.Transform):
            transform.position += (1, 2)
        assert len(esper.get_component(es.Transform)) == 2
        member = group[1].id
        assert esper.component_for_entity(member, es.Transform).position == hero.transform.position == (1, 2)
        assert (len(esper.get_component(es.Transform)), world.entity(member)) == (2, group[1])
        group[1].add(Tag("member")), group[2].add(Score)
        for _, (transform, _) in esper.get_components(es.Transform, es.Motion):
            transform.position += (1, 0)
        assert group.transform.position[:, 0].tolist() == [2, 2, 2]
        assert [id for id, _ in esper.get_components(es.Transform, Score)] == [group[2].id]
        assert sorted(id for id, _ in esper.get_components(es.Transform, Tag)) == [hero.id, member]


def test_create_entity_with_our_components():
    world = make_world(a=CLIP, b=CLIP)
    transform = es.Transform(position=(1, 1))
    with world.activate():
        id = esper.create_entity(es.Animator("b"), transform, es.SpriteRef("s"), Tag())
        later = esper.create_entity()
        for component in (es.SpriteRef("s"), es.Transform(), es.Animator(), es.Motion(velocity=(10, 0))):
            esper.add_component(later, component)
    transform.position = (3, 4)
    world.step(0.2)
    assert (world.entity(id).transform.position, world.entity(id).animator.frame) == ((3, 4), 2)
    assert (world.entity(later).transform.position, world.entity(later).sprite_ref.frame) == ((2, 0), 2)


def test_a_refused_component_leaves_esper_whole():
    world = make_world()
    with world.activate():
        with pytest.raises(es.UnknownNameError):
            esper.create_entity(es.Transform(), es.SpriteRef("missing"), Tag())
        id = esper.create_entity(Tag())
        with pytest.raises(es.InvalidValueError):
            esper.add_component(id, es.Transform(position=(1, 2, 3)))
        assert (esper.get_component(es.Transform), len(esper.get_component(Tag))) == ([], 1)
    assert_sound(world)


@pytest.mark.parametrize("kind", [es.Transform, es.SpriteRef, es.Animator, es.Motion])
def test_a_removed_component_keeps_its_values_and_can_come_back(kind):
    world = make_world(a=CLIP, b=CLIP)
    hero = world.spawn("s", position=(1, 2), action="b", color="red", anchor="top", edges="wrap", phase=0.5)
    with world.activate():
        removed = esper.remove_component(hero.id, kind)
        assert not list(world.query(kind))
        world.step(0)
        esper.add_component(hero.id, removed)
    assert (hero.transform.position, hero.sprite_ref.color, hero.sprite_ref.anchor) == (
        (1, 2),
        (255, 0, 0, 255),
        "top",
    )
    assert (hero.animator.action, hero.motion.edges) == ("b", "wrap")
    assert kind is es.SpriteRef or hero.animator.frame == 2


def test_a_deferred_delete_waits_for_the_end_of_the_step():
    world = make_world()
    hero, seen = world.spawn("s", position=(1, 2)), []

    class Reaper(esper.Processor):
        def process(self, dt):
            for id, transform in esper.get_component(es.Transform):
                esper.delete_entity(id)
                seen.append((transform.position, hero.alive))

    world.add_system(Reaper())
    world.step()
    assert (seen, world._store.entity_count()) == ([((1, 2), False)], 0)


@pytest.mark.parametrize("immediate", [False, True])
def test_delete_and_despawn_in_either_order(immediate):
    world = make_world()
    first, second = world.spawn("s"), world.spawn("s")
    id = second.id
    with world.activate():
        esper.delete_entity(first.id, immediate)
        first.despawn()
        second.despawn()
        esper.delete_entity(id)
    world.step()
    world.step()
    assert world.entity_count == 0
    assert_sound(world)


def test_worlds_leave_each_other_and_the_users_world_alone():
    esper.switch_world("mine")
    try:
        mine, known = esper.create_entity(Tag()), esper.list_worlds()
        worlds = make_world(), make_world()
        heroes = [world.spawn("s") for world in worlds]
        worlds[0].add_system(lambda world, dt: worlds[1].step(dt * 2))
        worlds[0].step(0.1)
        assert [hero.animator.frame for hero in heroes] == [1, 2]
        assert (esper.current_world, list(esper.get_entities()), esper.list_worlds()) == (
            "mine",
            [mine],
            known,
        )
    finally:
        esper.switch_world("default")
        esper.delete_world("mine")


def test_esper_process_is_a_step_and_priorities_hold():
    world = make_world()
    hero, frames = world.spawn("s"), []

    class Late(esper.Processor):
        priority = -400

        def process(self, dt):
            frames.append(hero.animator.frame)

    world.add_system(Late())
    world.add_system(lambda world, dt: frames.append(hero.animator.frame))
    with world.activate():
        esper.process(0.1)
    assert (frames, world.time) == ([0, 1], 0.1)


def test_clear_database_frees_every_row():
    world = make_world()
    hero, group = world.spawn("s", name="hero"), world.spawn_many("s", 5)
    assert group[0].id
    with world.activate():
        esper.clear_database()
    assert (world.entity_count, hero.alive, group.alive, world.spawn("s", name="hero").id) == (
        0,
        False,
        False,
        1,
    )
    assert_sound(world)


@pytest.mark.parametrize("seed", range(8))
def test_random_habits_leave_no_ghost_and_no_leak(seed):
    rng, world = random.Random(seed), make_world()
    alive, dead, groups = {}, [], []  # `alive` maps each entity to the rotation that identifies it

    def kill(*entities):
        dead.extend(entities)
        for entity in entities:
            del alive[entity]

    with world.activate():
        for number in range(0, 3000, 10):
            action, entity = rng.randrange(13), rng.choice(list(alive)) if alive else None
            group = rng.choice(groups) if groups else None
            if action == 0 or entity is None:
                alive[world.spawn("s", rotation=number)] = number
            elif action == 1:
                alive[world.entity(esper.create_entity(es.Transform(rotation=number), Tag()))] = number
            elif action == 2 or group is None:
                groups.append(world.spawn_many("s", 3, rotation=range(number, number + 3)))
                alive.update(zip(groups[-1], range(number, number + 3), strict=True))
            elif action == 3:
                (row,) = group.spawn(1, rotation=number)
                alive[group[row]] = number
            elif action == 4:
                esper.add_component(rng.choice([entity, group]).id, rng.choice([Score, Tag])())
            elif action == 5:
                esper.try_remove_component(
                    rng.choice([entity, group]).id, rng.choice([Score, Tag, es.SpriteRef])
                )
            elif action == 6:
                esper.delete_entity(entity.id, immediate=rng.random() < 0.5)
                kill(entity)
            elif action == 7:
                entity.despawn()
                kill(entity)
            elif action == 8:
                mask = np.array([rng.random() < 0.3 for _ in range(len(group))], bool)
                kill(*(group[row] for row in np.flatnonzero(mask)))
                group.despawn(mask)
            elif action == 9 and rng.random() < 0.4:
                kill(*group)
                groups.remove(group)
                esper.delete_entity(group.id, immediate=rng.random() < 0.5)
            elif action == 10:
                world.restore(world.snapshot())
            else:
                world.step()
            found = sorted(value for (t,) in world.query(es.Transform) for value in t.rotation)
            assert found == sorted(alive.values())
            assert all(entity.transform.rotation == value for entity, value in alive.items())
            assert not any(entity.alive for entity in dead[-20:])
            assert_sound(world)


def test_a_query_that_esper_has_cached_loses_a_despawned_entity():
    world = make_world()
    first, second = world.spawn("s", Tag("first")), world.spawn("s", Tag("second"))
    with world.activate():
        assert len(esper.get_component(Tag)) == len(esper.get_components(Tag, es.Transform)) == 2
        first.despawn()
        assert [id for id, _ in esper.get_component(Tag)] == [second.id]
        assert [id for id, _ in esper.get_components(Tag, es.Transform)] == [second.id]


def test_a_query_takes_plain_components():
    world = make_world()
    hero, bare = world.spawn("s", Tag("hero"), rotation=1), world.spawn("s", rotation=2)
    crowd, others = world.spawn_many("s", 2, Tag("crowd"), rotation=3), world.spawn_many("s", 2, rotation=4)
    others[1].add(Tag("member")), crowd[0].add(Score), hero.add(Score)
    with world.activate():
        esper.create_entity(Tag("no row"))
        esper.delete_entity(world.spawn(None, Tag("deleted")).id)
    assert [tag.label for (tag,) in world.query(Tag)] == ["hero", "crowd", "member", "no row"]
    for transform, _ in world.query(es.Transform, Tag, without=Score):
        transform.rotation += 10
    assert (crowd.transform.rotation.tolist(), others.transform.rotation.tolist()) == ([3, 13], [4, 14])
    assert [each for each, _ in world.query(es.Entity, Tag)] == [hero, crowd, others[1]]
    rest = [each for block, _ in world.query(es.Entity, es.Transform, without=Tag) for each in block]
    assert sorted(rest, key=hash) == [bare, others[0]]
    for wrong in (hero, "Tag", es.Group):
        with pytest.raises(es.InvalidValueError, match="class of a component"):
            world.query(wrong)


def test_a_query_over_plain_components_leaves_out_what_goes_before_its_turn():
    world = make_world()
    first, second, third, last = (world.spawn(None, Tag(str(n))) for n in range(4))
    seen = []
    for (tag,) in world.query(Tag):
        seen.append(tag.label)
        second.despawn(), third.has(Tag) and third.remove(Tag)
    assert seen == ["0", "3"] and first.alive and last.alive
