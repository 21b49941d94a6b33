import copy
import pickle

import esper
import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import make_sprite, make_world


def pairs():
    world = make_world()
    world.add_sprite("p", make_sprite(points={"tip": {0: (5, 6)}}, anchor="top-left"))
    world.camera.position = world.input.screen_pointer = (3, -4)
    world.camera.dead_zone = (3, 4)
    entity = world.spawn("p", position=(3, -4), anchor=(1, 2))
    camera, keys = world.camera, world.input
    return [
        *(entity.transform.position, entity.point("tip"), entity.corners()[0], entity.sprite_ref.anchor),
        *(
            camera.position,
            camera.dead_zone,
            camera.screen_to_world((1, 2)),
            keys.pointer,
            keys.screen_pointer,
            world.size,
            world.add_canvas("c", (3, 4)).size,
        ),
    ]


@pytest.mark.parametrize(
    "sum",
    [
        "p + (1, 2)",
        "(1, 2) + p",
        "p - p",
        "p * 2",
        "2 * p",
        "p / 4",
        "p // 2",
        "p % 3",
        "p ** 2",
        "abs(p)",
        "-p",
    ],
)
def test_every_pair_does_arithmetic_as_an_array_does(sum):
    for pair in pairs():
        result = eval(sum, {"p": pair})
        assert [result.x, result.y] == eval(sum, {"p": np.array(pair)}).tolist()
        assert pair.length == pytest.approx(np.hypot(*pair)) and pair == tuple(pair)
        assert pickle.loads(pickle.dumps(pair)) == copy.deepcopy(pair) == pair


def test_pairs_that_were_tuples_still_serve_as_tuples():
    world = make_world()
    assert {world.camera.position: 1}[50, 25] == 1 and isinstance(world.input.pointer, tuple)
    assert (world.size + (10, 10), world.size * 2) == ((110, 60), (200, 100))  # noqa: RUF005
    assert world.camera.position + world.size == (150, 75)
    assert (world.size / 2, world.size.y, world.size - world.camera.position) == ((50, 25), 50, (50, 25))


def test_normalized_has_length_one_and_leaves_the_entity_alone():
    entity = make_world().spawn(position=(3, -4))
    assert entity.transform.position.normalized() == (0.6, -0.8) and entity.transform.position == (3, -4)
    assert entity.motion.velocity.normalized() == (0, 0)
    assert es.World((30, 40)).size.normalized() == (0.6, 0.8)


def test_an_item_of_a_pair_that_can_be_assigned_is_written_back():
    world = make_world()
    world.camera.position += (1, 0)
    world.camera.position.y += 2
    world.input.screen_pointer.x = 7
    assert (world.camera.position, world.input.screen_pointer) == ((51, 27), (7, 0))
    with pytest.raises(AttributeError, match="cannot be changed"):
        world.camera.screen_to_world((0, 0)).x = 1


@pytest.mark.parametrize("number", [11, np.float16(11), np.array(11)])
def test_a_remembered_position_writes_back_only_the_item_that_is_assigned(number):
    entity = make_world().spawn(position=(10, 10))
    home = entity.transform.position
    entity.transform.position = (50, 50)
    home.x = number
    assert (home, entity.transform.position) == ((11, 10), (11, 50))


def test_alpha_is_rounded():
    world = make_world()
    entity, group = world.spawn("s", alpha=255 * 0.3), world.spawn_many("s", 2)
    group.sprite_ref.alpha = np.array([0.1, 0.9]) * 255
    assert (entity.sprite_ref.alpha, group.sprite_ref.alpha.tolist()) == (76, [26, 230])
    for wrong in (255.6, np.nan):
        with pytest.raises(es.InvalidValueError, match="alpha"):
            entity.sprite_ref.alpha = wrong


@pytest.mark.parametrize("kept", [True, False])
@pytest.mark.parametrize("change", ["spawn", "restore", "remove"])
def test_a_write_through_a_slice_of_memory_that_has_moved_raises_once(change, kept):
    world = make_world()
    group = world.spawn_many("s", 8)
    snapshot, x, unused = world.snapshot(), group.motion.velocity[:, 0], group.transform.position[1:]
    {"spawn": lambda: group.spawn(99), "restore": lambda: world.restore(snapshot)}.get(
        change, lambda: group.remove(es.Motion)
    )()
    world.step()
    x += 5
    if not kept:
        del x
    with pytest.raises(es.UsageError, match="a slice of velocity was written to"):
        world.step()
    world.step()
    assert not unused.any()


def test_a_subclass_cannot_stand_for_a_built_in_component():
    class Place(es.Transform):
        pass

    world = make_world()
    with world.activate():
        entity = esper.create_entity(es.SpriteRef("s"))
        with pytest.raises(es.UsageError, match="a Place cannot stand for Transform"):
            esper.add_component(entity, Place(position=(1, 2)), type_alias=es.Transform)
        assert esper.get_component(es.Transform) == []
        esper.add_component(entity, Place(position=(1, 2)))
    assert world.entity(entity).get(Place).position == (1, 2)


def test_a_vector_is_made_from_numbers_and_its_angle_aims_a_sprite():
    assert es.Vector(3, 4) == es.Vector((3, 4)) == (3, 4)
    world = es.World()
    turret = world.spawn(rotation=es.Vector(-3, 4).angle)
    assert world.spawn(parent=turret, position=(5, 0)).transform.position == pytest.approx((-3, 4))
