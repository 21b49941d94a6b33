import random

import esper
import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import CLIP, assert_sound, make_sprite, make_world


def matrix(position, rotation, scale, flip_x, flip_y):
    cos, sin = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    x, y = np.broadcast_to(scale, 2) * np.where((flip_x, flip_y), -1, 1)
    return np.array([[cos * x, -sin * y, position[0]], [sin * x, cos * y, position[1]], [0, 0, 1]])


def seen(entity):
    flips = (
        (entity.sprite_ref.flip_x, entity.sprite_ref.flip_y) if entity.has(es.SpriteRef) else (False, False)
    )
    return matrix(entity.transform.position, entity.transform.rotation, entity.transform.scale, *flips)


def random_pose(rng):
    return {
        "position": (rng.uniform(-9, 9), rng.uniform(-9, 9)),
        "rotation": rng.uniform(-180, 180),
        "scale": rng.choice([0.5, 1, 1.5, -1]),
        "flip_x": rng.random() < 0.4,
        "flip_y": rng.random() < 0.4,
    }


@pytest.mark.parametrize("seed", range(15))
def test_random_forests_match_products_of_matrices(seed):
    rng, world = random.Random(seed), make_world()
    groups = [world.spawn_many("s", 0, parent=None) for _ in range(2)]
    parents, local = {}, {}

    def expected(entity):
        return local[entity] if parents[entity] is None else expected(parents[entity]) @ local[entity]

    def descends(entity, ancestor):
        return entity is not None and (entity == ancestor or descends(parents[entity], ancestor))

    for _ in range(70):
        entity, other = (rng.choice([*local, None]) for _ in range(2))
        roll = rng.random()
        if roll < 0.5 or entity is None:
            pose, group = random_pose(rng), rng.choice([*groups, None, None])
            if rng.random() < 0.2:
                pose.update(flip_x=False, flip_y=False)
                new = world.spawn(parent=other, **{k: v for k, v in pose.items() if "flip" not in k})
            elif group is None:
                new = world.spawn("s", parent=other, **pose)
            else:
                new = group[group.spawn(parent=other, **pose)[0]]
            parents[new], local[new] = other, matrix(**pose)
        elif roll < 0.7 and descends(other, entity):
            with pytest.raises(es.UsageError, match="cycle"):
                world.attach(entity, other)
        elif roll < 0.7 and other is not None:
            world.attach(entity, other)
            local[entity], parents[entity] = np.linalg.inv(expected(other)) @ expected(entity), other
        elif roll < 0.8:
            world.detach(entity)
            local[entity], parents[entity] = expected(entity), None
        elif roll < 0.85:
            entity.despawn()
            for gone in [each for each in local if descends(each, entity)]:
                del local[gone]
        elif parents[entity] is None:
            entity.transform.position = local[entity][:2, 2] = (rng.uniform(-9, 9), 3.0)
            world.step()
        assert world.entity_count == len(local)
        for each in local:
            np.testing.assert_allclose(seen(each), expected(each), atol=2e-3)
    assert_sound(world)


def test_local_values_are_in_the_attachment_and_tweens_and_motion_act_on_them():
    world = make_world()
    ship = world.spawn("s", name="ship", position=(50, 20), rotation=90, velocity=(10, 0))
    turret = world.spawn("s", parent="ship", position=(4, 0), spin=30, velocity=(1, 0))
    world.tween(turret, "scale", to=2, duration=1)
    assert turret.transform.position == (50, 24)
    world.step(1)
    local = turret.get(es.Attachment)
    assert (local.parent, local.position, local.rotation, local.scale) == (ship, (5, 0), 30, (2, 2))
    assert (turret.transform.position, turret.transform.rotation) == ((60, 25), 120)
    local.position = (0, 1)
    world.step(0)
    assert turret.transform.position == (59, 20)
    assert world.children(ship) == [turret]


def test_a_child_spawned_just_after_a_despawn_gets_its_own_tweens():
    world = make_world()
    parent, grow = world.spawn(position=(5, 5)), [{"property": "scale", "start": 3, "to": 4, "duration": 1}]
    world.spawn("s", parent=parent, tweens=grow).despawn()
    child = world.spawn("s", parent=parent, tweens=grow)
    assert (child.transform.position, child.transform.scale) == ((5, 5), (3, 3))


def test_upright_follows_the_position_alone():
    world = make_world()
    hero = world.spawn("s", position=(50, 20), rotation=45, scale=2, flip_x=True)
    label = world.spawn("s", parent=hero, position=(3, -9), upright=True)
    np.testing.assert_array_equal(seen(label), matrix((53, 11), 0, 1, False, False))


def socket_world():
    world = make_world()
    points = {"hand": {"0": [4, 2], "1": [3, 0]}}
    world.add_sprite("hero", make_sprite(actions={"clip": CLIP}, points=points))
    return world, world.spawn("hero", position=(10, 10))


def test_a_socket_follows_frame_and_flip_and_without_it_the_child_is_nowhere():
    world, hero = socket_world()
    sword = world.spawn("s", parent=hero, socket="hand", position=(1, 0))
    glow = world.spawn("s", parent=sword)
    assert glow.transform.position == (13, 10)
    hero.sprite_ref.flip_x = True
    world.step(0.1)
    assert (sword.transform.position, sword.sprite_ref.flip_x) == ((8, 8), True)
    world.step(0.1)
    assert np.isnan(glow.transform.position).all() and not world.overlaps(glow, hero)
    world.step(0.2)
    assert glow.transform.position == (7, 10)
    world.step(0.2)
    world.detach(sword)
    assert glow.transform.position == (9, 10)


def test_groups_follow_one_parent_or_one_each():
    world = make_world()
    bats = world.spawn_many("s", 3, position=[(0, 0), (10, 0), (20, 0)], velocity=(0, 1))
    shadows = world.spawn_many("s", 3, parent=bats, position=(0, 5))
    sparks = world.spawn_many("s", 1, parent=bats[1], position=(1, 0))
    sparks.spawn(1, position=(2, 0))
    shadows.spawn(1, parent=(bats, bats.spawn(1, position=(30, 0))))
    bats.despawn([0])
    world.step(1)
    assert shadows.transform.position.tolist() == [[10, 6], [20, 6], [30, 6]]
    assert sparks.transform.position.tolist() == [[11, 1], [12, 1]]
    bats.delete()
    assert (len(shadows), len(sparks)) == (0, 0)
    with pytest.raises(es.DeadEntityError, match=r"^parent: "):
        sparks.spawn(1)


def test_members_that_are_attached_stay_in_their_group():
    world = make_world()
    hero, coins = world.spawn("s", velocity=(1, 0)), world.spawn_many("s", 5, position=(7, 7), rotation=3)
    world.attach(coins[3], hero)
    world.attach(coins, hero, where=[1, 0], offset=[(1, 1), (2, 2)])
    world.step(1)
    assert coins.transform.position.tolist() == [[3, 2], [2, 1], [7, 7], [8, 7], [7, 7]]
    world.detach(coins, where=[0])
    hero.despawn()
    assert coins.transform.position.tolist() == [[3, 2], [7, 7], [7, 7]]
    assert coins.transform.rotation.tolist() == [3, 3, 3]
    assert_sound(world)


def delete_through_esper(world, parent, **how):
    with world.activate():
        esper.delete_entity(parent.id, **how)


@pytest.mark.parametrize(
    ("options", "remove"),
    [
        ({}, lambda world, parent: parent.despawn()),
        ({}, lambda world, parent: delete_through_esper(world, parent, immediate=True)),
        ({}, delete_through_esper),
        ({"lifetime": 0.5}, lambda world, parent: world.step(1)),
        ({"edges": "despawn", "velocity": (-9, 0)}, lambda world, parent: world.step(1)),
        ({"despawn_when_finished": True}, lambda world, parent: world.step(1)),
    ],
)
def test_descendants_go_with_the_parent_however_it_goes(options, remove):
    world = make_world(clip={**CLIP, "mode": "once"})
    empty = world.render("software").tobytes()
    parent = world.spawn("s", position=(5, 5), **options)
    children = world.spawn_many("s", 2, parent=parent, position=(20, 9), spin=1)
    world.spawn("s", parent=children[1], name="last")
    assert world.render("software").tobytes() != empty
    remove(world, parent)
    assert world.render("software").tobytes() == empty
    assert world.entity_count == 0 and "last" not in world
    assert_sound(world)


def test_a_chain_deeper_than_the_stack():
    world = make_world()
    links = world.spawn_many("s", 1200)
    world.attach(links, (links, slice(1, None)), where=slice(0, -1), offset=(1, 0))
    assert links.transform.position[:, 0].tolist() == list(range(1199, -1, -1))
    with pytest.raises(es.UsageError, match="cycle"):
        world.attach(links[-1], links[0])
    links[-1].despawn()
    assert len(links) == 0


def test_mistakes_change_nothing():
    world, hero = socket_world()
    pair, plain = world.spawn_many("s", 2), world.spawn("s")
    before = world.state_hash()
    for call, message in [
        (lambda: world.spawn("s", parent="nobody"), "^parent: no entity is called"),
        (lambda: world.spawn("s", parent=hero, socket="hnad"), "^socket: .*did you mean hand"),
        (lambda: world.spawn("s", parent=plain, socket="hand"), "^socket: sprite 's' has no point"),
        (lambda: world.spawn("s", socket="hand"), "^socket: a socket needs a parent"),
        (lambda: world.spawn_many("s", 3, parent=pair), "^parent: expected one parent, or one for each of 3"),
        (lambda: world.attach(hero, make_world().spawn("s")), "^parent: expected an entity or group of this"),
        (lambda: world.attach(hero, hero), "cycle"),
        (lambda: world.attach(pair, (pair, [1, 0])), "cycle"),
        (lambda: world.attach(plain, hero, offset=3), "^offset: "),
        (lambda: plain.add(es.Attachment(hero)), "world.attach"),
    ]:
        with pytest.raises(es.EcsSpritesError, match=message):
            call()
        assert world.state_hash() == before


@pytest.mark.parametrize("seed", range(20))
def test_a_large_group_is_placed_as_the_same_children_are_alone(seed):
    rng, world = np.random.default_rng(seed), make_world()
    wild = [0, 1, -3.5, 90, np.inf, np.nan, 1e30]
    keys = {"rotation": 30, "scale": (2, -1), "flip_x": True, "matrix": [[1, 2, 3], [4, 5, 6]]}
    parents = world.spawn_many("s", 40, **{key: value for key, value in keys.items() if rng.random() < 0.4})
    chosen = [np.arange(40), np.arange(40) // 20, np.sort(rng.integers(0, 40, 40))][seed % 3]
    own = {key: keys[key] for key in ("rotation", "scale", "flip_x") if rng.random() < 0.4}
    own["upright"], offsets = bool(rng.random() < 0.3), rng.integers(-9, 9, (40, 2))
    group = world.spawn_many("s", 40, parent=(parents, chosen), position=offsets, **own)
    lone = [
        world.spawn("s", parent=parents[at], position=tuple(xy), **own)
        for at, xy in zip(chosen, offsets, strict=True)
    ]
    for turn in range(3):
        parents.transform.position = rng.choice(wild, (40, 2))
        parents.transform.rotation = rng.choice(wild, 40 if turn == 2 else None)
        world.step()
        for name in ("position", "rotation", "scale"):
            alone = [getattr(each.transform, name) for each in lone]
            np.testing.assert_array_equal(getattr(group.transform, name), alone)
        assert group.sprite_ref.flip_x.tolist() == [each.sprite_ref.flip_x for each in lone]
    parents.despawn(slice(0, 40, 2))
    assert len(group) == sum(each.alive for each in lone) == (chosen % 2).sum()
    assert_sound(world)


def test_a_member_can_be_attached_where_only_another_has_an_attachment():
    world = make_world()
    hero, coins = world.spawn("s", velocity=(1, 0)), world.spawn_many("s", 2)
    coins[0].add(es.Attachment)
    world.attach(coins[1], hero)
    world.step(1)
    assert coins.transform.position.tolist() == [[0, 0], [1, 0]]


def test_a_parent_with_nothing_to_show_is_told_how_to_hide_its_children():
    world = es.World()
    with pytest.raises(es.InvalidValueError, match='text=""'):
        world.spawn(visible=False)
    panel = world.spawn(text="", visible=False)
    button = world.spawn(shape="rect", size=8, parent=panel)
    assert world.pick((0, 0)) is None
    panel.sprite_ref.visible = True
    assert world.pick((0, 0)) == button
