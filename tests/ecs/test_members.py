"""Members that gain or lose a component, and stay in their group."""

import copy
import pickle
import random

import esper
import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs import Table
from tests.sprites import CLIP, assert_sound, make_world


class Burning(es.Component):
    left = es.Field(np.float32, default=3)


class Health(es.Component):
    points = es.Field(np.int32, default=10)


def bats_in(world, count=4):
    places = [(10 + 20 * n, 10) for n in range(count)]
    return world.spawn_many("s", count, Health, position=places, rotation=range(count), name="bats")


def only(world, *kinds, **keys):
    (found,) = world.query(*kinds, **keys)
    return found


def test_a_member_that_gains_or_loses_a_component_stays_a_member():
    world = make_world()
    bats, shot = bats_in(world), world.spawn("s", position=(30, 10))
    hot, ghost, other = bats[1], bats[2], bats[2]
    kept = other.get(Health)
    assert hot.add(Burning, left=5).left == 5 and ghost.remove(Health).points == 10
    assert [(bat.has(Burning), bat.has(Health)) for bat in bats] == [(0, 1), (1, 1), (0, 0), (0, 1)]
    assert (hot.group, bats.index(hot), world.overlaps(shot, bats).b.tolist()) == (bats, 1, [1])
    for read in (lambda: bats[0].get(Burning), lambda: other.get(Health), lambda: kept.points):
        with pytest.raises(es.UnknownNameError, match="has no"):
            read()
    with pytest.raises(es.UnknownNameError, match=r"only some .* world.query\(es.Entity, Burning\)"):
        bats.get(Burning)
    bats.get(Health).points -= 1
    assert ghost.add(Health).points == 10 and hot.get(Health).points == 9
    new = bats[bats.spawn()[0]]
    assert new.has(Health) and not new.has(Burning) and not bats.has(Burning)
    assert_sound(world)
    bats.despawn()
    assert not hot.alive and not list(world.query(Burning))


def test_a_group_whose_members_are_alike_again_is_as_it_was():
    world = make_world()
    bats = bats_in(world)
    before = world.state_hash()
    bats[1].add(Burning), bats[2].remove(Health)
    assert world.state_hash() != before
    bats[1].remove(Burning), bats[2].add(Health)
    assert world.state_hash() == before and only(world, es.Entity, Health)[0] is bats


def test_new_members_may_bring_a_component_and_the_group_may_take_it_on():
    world = make_world()
    bats = bats_in(world, 1)
    bats.spawn(2, Burning(left=[1, 2]))
    bats.spawn(1)
    assert [bat.has(Burning) for bat in bats] == [False, True, True, False]
    assert only(world, Burning)[0].left.tolist() == [1, 2]
    assert bats.add(Burning).left.tolist() == [3] * 4 and bats[0].has(Burning)
    assert_sound(world)


def test_esper_sees_the_member_and_not_its_group():
    world = make_world()
    bats = bats_in(world)
    with world.activate():
        esper.add_component(bats[1].id, Burning(left=7))
        esper.remove_component(bats[1].id, Health)
        world.restore(world.snapshot())
        assert [(id, each.left) for id, each in esper.get_component(Burning)] == [(bats[1].id, 7)]
        assert [id for id, _ in esper.get_component(Health)] == [bats.id]


def test_a_querys_block_takes_every_call_that_a_group_does():
    world = make_world(a=CLIP, b={**CLIP, "markers": {"hit": 1}})
    bats, shot = bats_in(world), world.spawn("s", position=(70, 10))
    bats[1].add(Burning), bats[3].add(Burning)
    (block,) = only(world, es.Entity, Burning, without=es.Text)[:1]
    assert list(block) == [bats[1], bats[3]] and block.index(bats[3]) == 1 and bats[0] not in block
    assert world.overlaps(shot, block).b.tolist() == [1] and not world.overlaps(block, bats)
    assert block.box().tolist() == bats.box()[1::2].tolist()
    block.animator.play("b")
    block.sprite_ref.color = "red"
    world.tween(block, "rotation", to=90, duration=0.25)
    world.after(0.1, "ash", target=block, where=[0])
    world.move(block, (0, 5))
    bats[3].remove(Burning)
    world.step(0.25)
    assert bats.animator.action.tolist() == ["a", "b", "a", "b"]
    assert bats.transform.rotation.tolist() == [0, 90, 2, 90]
    assert bats.transform.position[:, 1].tolist() == [10, 15, 10, 15]
    assert bats.sprite_ref.color[:, 1].tolist() == [255, 0, 255, 0]
    assert (bats.events("marker").tolist(), bats.events("timer").tolist()) == ([1, 3], [1])
    assert block.events("marker").tolist() == [0]
    block.despawn()
    assert bats.transform.position[:, 0].tolist() == [10, 50, 70]
    assert_sound(world)


def test_a_block_is_empty_once_its_last_member_has_lost_the_component():
    world = make_world()
    bats = bats_in(world)
    for left in (1, 2):
        bats[left].add(Burning, left=left)
        for block, burning in world.query(es.Entity, Burning):
            assert burning.left.tolist() == [left]
            block[0].remove(Burning)
            burning.left -= 1
            assert len(block) == len(burning.left) == 0
    bats[0].add(Burning)
    assert only(world, Burning)[0].left.tolist() == [3]


def test_a_view_from_a_query_writes_through_for_as_long_as_it_is_kept():
    world = make_world()
    bats = bats_in(world)
    hot = bats[2]
    hot.add(Burning)
    position = only(world, es.Transform, Burning)[0].position
    position[0, 0] = 1
    assert hot.transform.position == (1, 10)
    bats.despawn([0])
    bats.motion.velocity = (0, 4)
    world.step(1)
    assert position.tolist() == [[1, 14]]
    position[0, 1] = 2
    assert bats.transform.position.tolist() == [[30, 14], [1, 2], [70, 14]]
    world.restore(world.snapshot())
    with pytest.raises(ValueError, match="read-only"):
        position[0] = 0


@pytest.mark.parametrize("seed", range(6))
def test_random_changes_equal_a_model_of_dictionaries(seed, tmp_path):
    rng, world, model, ids = random.Random(seed), make_world(), [], iter(range(10**6))
    world.spawn_many("s", 0, Health, name="bats")
    fields = {Health: "points", Burning: "left"}
    for _ in range(120):
        bats, action, kind = world["bats"], rng.randrange(10), rng.choice([Health, Burning])
        row, other = rng.randrange(len(model) or 1), Health if kind is Burning else Burning
        if action < 2 or not model:
            model.append({"x": next(ids), Health: 10})
            bats.spawn(position=(model[-1]["x"], 0))
        elif action < 5 and kind in model[row]:
            assert getattr(bats[row].remove(kind), fields[kind]) == model[row].pop(kind)
        elif action < 5:
            model[row][kind] = rng.randrange(99)
            bats[row].add(kind(model[row][kind]))
        elif action == 5:
            bats[row].despawn() if rng.random() < 0.5 else bats.despawn([row])
            del model[row]
        elif action < 8:
            without = rng.choice([(), (other,)])
            for transform, view in world.query(es.Transform, kind, without=without):
                getattr(view, fields[kind])[:] += 1
                transform.position[:, 0] += 1000
            for each in model:
                if kind in each and not any(map(each.__contains__, without)):
                    each[kind], each["x"] = each[kind] + 1, each["x"] + 1000
        elif action == 8:
            for block, view in world.query(es.Entity, kind):
                block.despawn(getattr(view, fields[kind]) % 7 == 0)
            model = [each for each in model if each.get(kind, 1) % 7]
        else:
            before, way = world.state_hash(), rng.randrange(8)
            if way == 0:
                world.save(tmp_path / "w")
                world = es.load_world(tmp_path / "w", list(fields))
            elif way < 3:
                world = copy.deepcopy(world) if way == 1 else pickle.loads(pickle.dumps(world))
            else:
                world.restore(world.snapshot())
            assert world.state_hash() == before
        if rng.random() < 0.5:
            values = [
                {"x": bat.transform.position.x}
                | {k: getattr(bat.get(k), name) for k, name in fields.items() if bat.has(k)}
                for bat in world["bats"]
            ]
            assert values == model
    assert_sound(world)


GAINS = [
    es.Lifetime(0.15),
    es.Text("hi"),
    es.Light(radius=9),
    es.Body("bounce"),
    es.SolidBox(),
    es.Crowd(separation=30),
    es.Emitter({"sprite": "s", "rate": 20, "lifetime": 1, "position": (0, 20)}),
]


@pytest.mark.parametrize(
    "change", [*GAINS, es.Motion, es.Animator, es.SpriteRef, es.Transform], ids=lambda each: repr(each)[:40]
)
def test_a_built_in_component_acts_on_a_member_as_on_a_lone_entity(change):
    def play(as_group):
        world = make_world()
        world.add_grid(["######"], 16, position=(0, 32))
        world.lighting.ambient = "gray"
        places = [(10, 20), (40, 20), (70, 20), (90, 20)]
        if as_group:
            group = world.spawn_many("s", 3, position=places[:3], velocity=(0, 40))
            bats = list(group)
        else:
            bats = [world.spawn("s", position=each, velocity=(0, 40)) for each in places[:3]]
        bats[1].remove(change) if isinstance(change, type) else bats[1].add(copy.deepcopy(change))
        if as_group:
            bats.append(group[group.spawn(position=places[3])[0]])
        else:
            bats.append(world.spawn("s", position=places[3], velocity=(0, 40)))
        stones = world.spawn_many(
            "s", 4, position=np.subtract(places, (0, 15)), velocity=(0, 90), collide="slide"
        )
        for _ in range(4):
            world.step(0.1)
        assert_sound(world)
        alive = [bat for bat in bats if bat.alive]
        seen = [tuple(bat.transform.position) for bat in alive if bat.has(es.Transform)]
        return (
            seen,
            stones.transform.position.tolist(),
            world.entity_count,
            world.render_array("software").tobytes(),
        )

    assert play(True) == play(False)


def test_a_query_over_a_built_in_component_reads_only_its_holders_and_new_members(monkeypatch):
    def brighten():
        only(world, es.Light)[0].radius += 1
        return len(bats.spawn(2))

    def read(table, field, rows=None):
        sizes.append(0 if rows is None else len(rows))
        return Table.__base__.read(table, field, rows)

    world, sizes = make_world(), []
    bats = bats_in(world, 1000)
    bats[1].add(es.Light(radius=9))
    brighten(), brighten(), world.step()
    monkeypatch.setattr(Table, "read", read)
    brighten(), brighten(), world.step()
    assert max(sizes) == 2 and bats[1].get(es.Light).radius == 13
    assert np.flatnonzero(bats._table.read(es.Light.radius)).tolist() == [1]


def test_a_kept_view_does_not_wake_a_member_that_has_lost_the_component():
    world = make_world()
    bats = bats_in(world)
    bats[1].add(es.Light(radius=9)), bats[2].add(es.Light(radius=9))
    radius = only(world, es.Light)[0].radius
    bats[1].remove(es.Light), world.step()
    radius[:] = 20
    world.step()
    assert bats._table.read(es.Light.radius).tolist() == [0, 0, 20, 0]


def test_what_is_written_to_a_whole_group_passes_over_a_member_that_lacks_the_component():
    world = make_world(a=CLIP, b={"frames": [5, 6], "fps": 10})
    bats = bats_in(world, 2)
    bats[0].remove(es.Motion), bats[0].remove(es.Animator)
    bats.motion.velocity[:] = (8, 0)
    bats.animator.play("b")
    world.step(0.125)
    assert (bats.transform.position[:, 0].tolist(), bats.sprite_ref.frame.tolist()) == ([10, 31], [0, 6])
    with pytest.raises(es.UnknownNameError, match="has no Animator"):
        bats[0].animator.play("a")


def test_a_query_passes_over_what_esper_is_to_delete_and_deletes_nothing():
    world = make_world()
    bats, lone = bats_in(world, 3), world.spawn("s", Health, rotation=9)
    with world.activate():
        esper.delete_entity(bats[1].id), esper.delete_entity(lone.id)
    for (transform,) in world.query(es.Transform):
        assert transform.rotation.tolist() == [0, 2]
        transform.rotation += 10
    assert (bats.transform.rotation.tolist(), lone.transform.rotation) == ([10, 1, 12], 9)
    world.step()
    assert bats.transform.rotation.tolist() == [10, 12]


def test_indices_from_a_search_hold_while_a_delete_is_deferred():
    world = make_world()
    bats = bats_in(world, 3)
    with world.activate():
        esper.delete_entity(bats[0].id)
    found = world.within(bats, (20, 10), 12)
    world.render_views(bats, (4, 4), "software")
    world.tween(bats, "rotation", to=90, duration=0.5, where=found)
    assert (found.tolist(), len(bats)) == ([1], 3)
    world.step(1)
    assert bats.transform.rotation.tolist() == [90, 2]


def test_a_components_repr_shows_its_values():
    world = make_world()
    hero, bats = world.spawn("s", Burning(left=0.1), name="hero", position=(1.5, 2)), bats_in(world, 9)
    assert repr(hero.get(Burning)) == "<Burning of <Entity 'hero'>: left=0.1>"
    assert "position=[1.5, 2], rotation=0" in repr(hero.transform) and "sprite='s'" in repr(hero.sprite_ref)
    assert repr(Burning(left=np.array(0.1, np.float32))) == "Burning(left=0.1)"
    assert repr(bats.get(Health)).endswith(">: points=[10, 10, 10, ...]>")
    view = hero.get(Burning)
    hero.despawn()
    assert repr(view) == "<Burning of <Entity #0>>"


def test_a_member_with_no_sprite_has_no_box_and_any_member_can_get_a_parent():
    world = make_world()
    bats, shot = bats_in(world), world.spawn("s", position=(30, 10))
    bats[1].remove(es.SpriteRef), bats[0].add(es.Attachment)
    assert not world.overlaps(shot, bats)
    world.attach(bats[3], shot, offset=(1, 0))
    shot.transform.position = (0, 0)
    world.step()
    assert bats[3].transform.position == (1, 0)
