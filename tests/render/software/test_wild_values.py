"""Nothing in its input takes the rasteriser out of bounds. Stray reads show on the sanitized build."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import NOBODY
from ecs_sprites.render.attributes import ATTRIBUTES, ITEMS
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.pictures import system_for
from ecs_sprites.stage.camera.view import View
from tests.render.helper import WHITE, inked, world_with
from tests.render.software.scenes import add_styled, random_scene

FLOATS = [
    np.nan,
    np.inf,
    -np.inf,
    1e30,
    -1e30,
    3e38,
    1e-40,
    0,
    2**31,
    -(2**31),
    2**24,
    65536,
    -65535.5,
    1e6,
    -70,
]
INTEGERS = [-1, -2, 2**31 - 1, -(2**31), 2**30, 5, 6, 1000]
GUARD = 0xA5A5A5A5


def spoil(random, array, share):
    """Give a share of the numbers wild values."""
    if array.dtype.kind == "u":
        wild = random.integers(0, np.iinfo(array.dtype).max, array.shape, array.dtype, endpoint=True)
    else:
        wild = random.choice(FLOATS if array.dtype.kind == "f" else INTEGERS, array.shape).astype(array.dtype)
    np.copyto(array, wild, where=random.random(array.shape) < share)


@pytest.mark.parametrize("seed", range(150))
def test_wild_rows_tables_and_cameras_stay_inside_the_picture(seed):
    random, (world, _) = np.random.default_rng(seed), random_scene(seed)
    if seed % 2:
        add_styled(world, seed)
    system = system_for(world, "software")
    system.pack()
    back_end, view = system._back_end, system._back_end.scene.view
    rows, count, share = back_end.rows.items, back_end.scene.rows.count, random.choice([0.02, 0.2])
    for name, items in rows.items():
        rows[name] = (
            np.resize(items, count) if random.random() < 0.7 else items.copy()
        )  # with nothing to spare
        spoil(random, rows[name].view(ATTRIBUTES[name].dtype), share)
    back_end.texels.words = back_end.texels.words[: back_end.texels._used].copy()
    if seed % 3 == 1:
        for table in (back_end.frames.frames, back_end.frames.sprites, back_end.frames.layers):
            spoil(random, table, share / 2)
        spoil(random, back_end.texels.words, share)
    if seed % 7 == 2:
        view = View(view.size, tuple(random.choice([*FLOATS, 1], 2)), random.choice(FLOATS), 30 * (seed % 2))
    (width, height), job = world.size, sprite_pass(back_end.scene, None, "stretch", None)._replace(view=view)
    for min_alpha in (0, 100):
        guarded = np.full((height + 140, width + 140), GUARD, np.uint32)
        picture, bare = guarded[70:-70, 70:-70], np.zeros((height, width), np.uint32)
        back_end._rasterise(picture, job, 0, min_alpha)
        back_end._rasterise(bare, job, 0, min_alpha)
        assert np.array_equal(picture, bare)
        picture[:] = GUARD
        assert (guarded == GUARD).all()


@pytest.mark.parametrize("value", FLOATS[:6])
@pytest.mark.parametrize("field", ["position", "scale", "rotation", "matrix"])
def test_a_wild_value_written_through_a_view_leaves_other_sprites_alone(field, value):
    world = world_with()
    group = world.spawn_many("dot", 3, position=[(0, 0), (0, 0), (9, 9)], color=["black", "black", WHITE])
    getattr(group.transform, field)[:2] = value
    group.sprite_ref.frame[:] = [2**31 - 1, -7, -(2**31)]
    with np.errstate(all="ignore"):
        assert inked(world, "software") == (9, 9, 4, 4)


@pytest.mark.parametrize("table", ["frames", "sprites", "layers", "words"])
def test_an_empty_table_draws_nothing(table):
    world = world_with()
    world.spawn("dot")
    assert inked(world, "software")
    back_end = system_for(world, "software")._back_end
    owner = back_end.texels if table == "words" else back_end.frames
    setattr(owner, table, getattr(owner, table)[:0])
    assert inked(world, "software") is None


def test_too_short_an_attribute_is_refused():
    world = world_with()
    world.spawn_many("dot", 3)
    world.render("software")
    back_end = system_for(world, "software")._back_end
    back_end.rows.items["crop"] = np.zeros(2, ITEMS["crop"])
    with pytest.raises(ValueError, match="each row"):
        back_end.top_rows(1)


def test_a_world_with_no_art_has_a_picture_and_no_owners():
    world = es.World((1, 1), background="white")
    assert world.render_array("software").tolist() == [[list(WHITE)]]
    assert world.render_owners().index.tolist() == [[NOBODY]]
