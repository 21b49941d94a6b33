"""Objects that stop bodies."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import ecs_sprites as es
from tests.assets.tiled.helper import H, V, layer, load, noise, picture, properties, save, sheet, tag, tmx

NOTCHED = tag("polygon", points="0,0 0,20 40,20 40,0 30,0 30,15 10,15 10,0")
INSIDE = {
    "": lambda x, y: (x > 0) & (x < 40) & (y > 0) & (y < 20),
    tag("ellipse"): lambda x, y: np.hypot(x / 20 - 1, y / 10 - 1) < 1,
    tag("capsule"): lambda x, y: np.hypot(x - np.clip(x, 10, 30), y - 10) < 10,
    NOTCHED: lambda x, y: INSIDE[""](x, y) & ~((x > 10) & (x < 30) & (y < 15)),
}


def walls(folder, *things, inner="", tileset="", **options):
    path = tmx(folder, tileset, tag("objectgroup", inner + "".join(things), name="walls"))
    return load(path, (64, 64), **options)[0]


@pytest.mark.parametrize("shape", INSIDE, ids=["rectangle", "ellipse", "capsule", "polygon"])
@pytest.mark.parametrize("rotation", [0, 90, 33, -140])
def test_each_shape_is_solid_where_it_is_drawn(tmp_path, shape, rotation):
    thing = tag("object", shape, id=1, x=30, y=10, width=40, height=20, rotation=rotation)
    world = walls(tmp_path, thing, solid="walls", position=(100, 0))
    own = np.random.default_rng(0).uniform(-5, 45, (2, 2000))
    nearby = [INSIDE[shape](*np.add(own, [[x], [y]])) for x in (-0.3, 0.3) for y in (-0.3, 0.3)]
    clear = np.ptp(np.array(nearby, int), axis=0) == 0
    points = (own[0] + own[1] * 1j) * np.exp(1j * np.radians(rotation)) + 130 + 10j
    assert_array_equal(world.solid_at(np.c_[points.real, points.imag])[clear], nearby[0][clear])


def test_rectangles_lines_and_large_ellipses_stop_things_but_points_and_texts_do_not(tmp_path):
    world = walls(
        tmp_path,
        tag("object", id=1, x=40, y=0, width=10, height=16),
        tag("object", tag("ellipse"), id=2, x=40, y=100, width=400, height=400),
        tag("object", tag("polyline", points="0,0 0,16"), id=3, x=40, y=600),
        tag("object", id=4, x=40, y=700, width=0, height=16),
        tag("object", tag("point"), id=5, x=40, y=808),
        tag("object", tag("text", "Hi"), id=6, x=40, y=800, width=20, height=16),
        inner=properties(solid=True),
    )
    places = [(8, y) for y in (8, 608, 708, 808)]
    heroes = world.spawn_many(
        None, 4, shape="rect", size=8, position=places, velocity=(100, 0), collide="slide"
    )
    world.step(1)
    assert heroes.transform.position[:, 0] == pytest.approx([36, 36, 36, 108], abs=0.01)
    assert world.raycast((0, 180), (240, 180)).point == pytest.approx((80, 180), abs=0.35)


@pytest.mark.parametrize("shape", ["", tag("polygon", points="0,0 16,0 16,16 0,16")])
def test_an_object_s_own_properties_come_before_its_layer_s(tmp_path, shape):
    owns = ({}, {"solid": False}, {"solid": True}, {"one_way": True}, {"solid": "one_way"})
    things = [
        tag("object", shape + properties(**own), id=n, x=n * 20, width=16, height=16)
        for n, own in enumerate(owns)
    ]
    points = [(n * 20 + 8, 8) for n in range(5)]
    for options, plain in (({}, 0), ({"solid": "walls"}, 2), ({"one_way": "walls"}, 1)):
        world = walls(tmp_path, *things, **options)
        kinds = world.solid_at(points).astype(int) + world.solid_at(points, one_way=True)
        assert kinds.tolist() == [plain, 0, 2, 1, 1]


@pytest.mark.parametrize("shape", ["", tag("ellipse")])
def test_a_solid_goes_with_its_entity_through_moves_despawns_restores_and_saves(tmp_path, shape):
    things = (tag("object", shape, id=n, name=f"door{n}", x=n * 20, width=16, height=8) for n in range(2))
    world, points = walls(tmp_path, *things, solid="walls"), [(8, 4), (28, 4), (16, 48)]
    before = world.snapshot()
    assert world.solid_at(points).tolist() == [True, True, False]
    world["door0"].despawn()
    assert world.solid_at(points).tolist() == [False, True, False]
    world["door1"].transform.position, world["door1"].transform.rotation = (20, 40), 90
    world.save(tmp_path / "saved")
    for each in (world, es.load_world(tmp_path / "saved")):
        assert each.solid_at(points).tolist() == [False, False, True]
    world.restore(before)
    assert world.solid_at(points).tolist() == [True, True, False]
    world.maps["level"].remove()
    assert not world.solid_at(points).any()


@pytest.mark.parametrize("alignment", ["unspecified", "center"])
@pytest.mark.parametrize("flip", [0, H, V, H | V])
@pytest.mark.parametrize("rotation", [0, 90])
def test_a_tile_object_is_solid_by_its_shape_wherever_that_is_drawn(tmp_path, alignment, flip, rotation):
    pixels = noise(8, 12) & 127 | np.uint8([0, 0, 0, 255])
    pixels[7:11, 1:3, 0] = 255
    save(tmp_path / "tree.png", pixels)
    trunk = properties(solid=True) + tag("objectgroup", tag("object", x=1, y=7, width=2, height=4))
    inner = tag("tileoffset", x=1, y=-1) + tag("image", source="tree.png") + tag("tile", trunk, id=0)
    tileset = tag("tileset", inner, firstgid=1, tilewidth=8, tileheight=12, objectalignment=alignment)
    tree = tag("object", id=1, gid=1 | flip, x=20, y=40, width=16, height=36, rotation=rotation)
    points = np.indices((64, 64))[::-1].reshape(2, -1).T + 0.5
    world = walls(tmp_path, tree, tileset=tileset)
    assert world.solid_at(points).sum() == 48
    assert_array_equal(world.solid_at(points), picture(world)[..., 0].ravel() == 255)
    whole = walls(tmp_path, tree, tileset=tileset, shapes=False)
    assert_array_equal(whole.solid_at(points), picture(whole)[..., 3].ravel() == 255)


def test_a_collision_shape_may_come_from_a_template_beside_its_tileset(tmp_path):
    folder = tmp_path / "art"
    shaped = tag("tile", tag("objectgroup", tag("object", id=1, template="ramp.tx", x=0, y=16)), id=0)
    text, _ = sheet(folder, shaped, (16, 16))
    (folder / "set.tsx").write_text(text)
    (folder / "ramp.tx").write_text(tag("template", tag("object", tag("polygon", points="0,0 16,-16 16,0"))))
    path = tmx(tmp_path, tag("tileset", firstgid=1, source="art/set.tsx"), layer([[1]]), size=(16, 16))
    assert load(path, solid="ground")[0].solid_at([(4, 4), (12, 12)]).tolist() == [False, True]
    (folder / "ramp.tx").unlink()
    assert load(path)[0].entity_count == 1
    with pytest.raises(es.FileError, match=r"shapes of tile 1 cannot be read: .*ramp\.tx"):
        load(path, solid="ground")


def test_a_solid_kind_comes_from_a_tile_an_object_or_a_layer(tmp_path):
    tileset, _ = sheet(tmp_path, tag("tile", properties(solid_kind="water"), id=1))
    things = tag("object", properties(solid_kind="water"), id=1, x=0, y=8, width=4, height=4)
    things += tag("object", tag("ellipse"), id=2, x=0, y=12, width=4, height=4)
    parts = layer([[1], [2]]), tag("objectgroup", things)
    world, _ = load(
        tmx(tmp_path, tileset, tag("group", properties(solid=True, solid_kind="rock") + "".join(parts)))
    )
    for passes, stopped in (("water", [1, 0, 0, 1]), ("rock", [0, 1, 1, 0])):
        options = {"shape": "rect", "size": 1, "velocity": (20, 0), "collide": "despawn", "passes": [passes]}
        shots = [world.spawn(position=(-9, y), **options) for y in (2, 6, 10, 14)]
        world.step(1)
        assert [not each.alive for each in shots] == stopped
    with pytest.raises(es.InvalidValueError, match=r"level\.tmx.*solid_kind"):
        load(tmx(tmp_path, layer([[0]], inner=properties(solid_kind="long" * 99))))


@pytest.mark.parametrize("shape", ["", tag("ellipse")])
def test_a_ray_names_the_object_that_it_hit(tmp_path, shape):
    things = (tag("object", shape, id=n, name=f"rock{n}", x=n * 20, width=16, height=8) for n in range(3))
    world = walls(tmp_path, *things, solid="walls")
    world["rock0"].despawn()
    assert [world.raycast((x, -9), (x, 9)).entity for x in (8, 28, 48)] == [
        None,
        world["rock1"],
        world["rock2"],
    ]


DECKS = {
    "polygon": tag("polygon", points="0,0 80,0 60,20 20,20"),
    "polyline": tag("polyline", points="0,0 80,0"),
    "capsule": tag("capsule"),
    "ramp": tag("polygon", points="0,20 80,-20 80,20"),
}


def deck_world(folder, shape, **options):
    thing = tag("object", DECKS[shape], id=1, name="deck", x=100, y=100, width=80, height=20)
    wall = tag("object", tag("polyline", points="0,0 0,-300"), id=2, x=400, y=200)
    world = walls(folder, thing, wall, **(options or {"solid": "walls"}))
    return world, world["deck"]


def faller(world, at, **keys):
    return world.spawn(shape="rect", size=8, position=at, acceleration=(0, 900), collide="slide", **keys)


def run(world, steps):
    for _ in range(steps):
        world.step()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("shape", INSIDE, ids=["rectangle", "ellipse", "capsule", "polygon"])
def test_a_shape_is_scaled_and_flipped_with_its_entity(tmp_path, shape, seed):
    rng = np.random.default_rng(seed)
    thing = tag("object", shape, id=1, name="it", x=30, y=10, width=40, height=20, rotation=90)
    world, factors = walls(tmp_path, thing, solid="walls"), rng.uniform(1, 3, 2) * rng.choice([1, -1], 2)
    entity = world["it"]
    entity.transform.scale = np.multiply(entity.transform.scale, (factors[0], abs(factors[1])))
    entity.sprite_ref.flip_y = bool(factors[1] < 0)
    own = rng.uniform(-5, 45, (2, 2000))
    nearby = [INSIDE[shape](*np.add(own, [[x], [y]])) for x in (-0.3, 0.3) for y in (-0.3, 0.3)]
    clear = np.ptp(np.array(nearby, int), axis=0) == 0
    points = np.c_[30 - own[1] * factors[1], 10 + own[0] * factors[0]]
    assert_array_equal(world.solid_at(points)[clear], nearby[0][clear])


@pytest.mark.parametrize("how", ["velocity", "tween", "by hand", "one way"])
@pytest.mark.parametrize("shape", DECKS)
def test_a_shape_carries_what_stands_on_it(tmp_path, shape, how):
    world, deck = deck_world(tmp_path, shape, **({"one_way": "walls"} if how == "one way" else {}))
    riders = [
        faller(world, (120, 70)),
        faller(world, (150, 70), solid=True),
        faller(world, (150, 50), solid=True),
    ]
    aside = world.spawn(shape="rect", size=8, position=(600, 96), collide="slide")
    run(world, 40)
    offsets = [each.transform.position - deck.transform.position for each in riders]
    for velocity in np.random.default_rng([len(shape), len(how)]).uniform(-150, 150, (4, 2)):
        if how == "tween":
            world.tween(deck, "position", by=velocity / 4, duration=0.25)
        elif how != "by hand":
            deck.motion.velocity = velocity
        for _ in range(15):
            if how == "by hand":
                deck.transform.position += velocity / 60
            world.step()
            for rider, offset in zip(riders, offsets, strict=True):
                assert rider.transform.position - deck.transform.position == pytest.approx(offset, abs=0.05)
            assert riders[0].get(es.Body).floor == deck
    assert aside.transform.position == (600, 96)


def test_a_rider_goes_with_a_shape_that_turns_or_grows_but_not_through_a_wall_or_on_a_jump(tmp_path):
    world, deck = deck_world(tmp_path, "polygon")
    rider = faller(world, (140, 90))
    run(world, 20)
    world.tween(deck, "scale", to=(160, 20), duration=0.5)
    run(world, 31)
    assert rider.transform.position == pytest.approx((180, 96), abs=0.01)
    world.tween(deck, "rotation", to=-20, duration=1)
    run(world, 61)
    assert rider.transform.position == pytest.approx((175.2, 67.2), abs=1.5) and rider.get(es.Body).on_floor
    deck.motion.velocity = (600, 0)
    run(world, 25)
    assert rider.transform.position.x == pytest.approx(396, abs=0.01)
    deck.motion.velocity = (0, 0)
    run(world, 20)
    deck.transform.position -= (200, 0)
    world.step()
    assert rider.transform.position.x == pytest.approx(396, abs=0.01)


def test_a_shape_pushes_a_body_with_no_gravity_and_does_not_carry_it(tmp_path):
    world, deck = deck_world(tmp_path, "capsule")
    beside, ahead = (
        world.spawn(shape="rect", size=8, position=at, collide="slide") for at in ((140, 96), (190, 110))
    )
    deck.motion.velocity = (60, 0)
    run(world, 30)
    assert beside.transform.position == (140, 96)
    assert ahead.transform.position == pytest.approx((214, 110), abs=0.01)


def test_a_ride_goes_on_alike_after_a_restore(tmp_path):
    world, deck = deck_world(tmp_path, "ramp")
    faller(world, (140, 70))
    world.tween(deck, "position", by=(40, -30), duration=0.25, mode="pingpong")
    run(world, 40)
    start = world.snapshot()
    run(world, 25)
    end = world.state_hash()
    world.restore(start)
    run(world, 25)
    assert world.state_hash() == end
