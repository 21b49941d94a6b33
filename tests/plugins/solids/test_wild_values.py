"""No value that can be written through a view upsets the kernels of boxes, queries and bodies."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.plugins.solids.test_shapes import RAMP, random_tiles, shaped_world
from tests.sprites import make_sprite

WILD = [0, -0.0, 1, -1, 7.5, 40, 1e-40, 1e9, -1e9, 1e30, -1e30, 3e38, -3e38, np.inf, -np.inf, np.nan]


def wild_group(world, rng, count, **options):
    group = world.spawn_many("s", count, position=rng.uniform(0, 99, (count, 2)), **options)
    transform, motion = group.transform, group.motion
    for owner, name in (
        *((transform, name) for name in ("position", "scale", "rotation", "matrix")),
        *((motion, name) for name in ("velocity", "acceleration")),
    ):
        if rng.random() < 0.6:
            view = getattr(owner, name)
            view[...] = np.where(rng.random(view.shape) < 0.2, rng.choice(WILD, view.shape), view)
    group.sprite_ref.frame[:] = rng.choice([0, 1, -1, 99, 2**31 - 1, -(2**31)], count)
    return group


@pytest.mark.parametrize("seed", range(25))
def test_wild_values_do_no_lasting_harm(seed, tmp_path):
    rng = np.random.default_rng(seed)
    world = shaped_world(tmp_path, [RAMP], random_tiles(rng, (6, 6), 0.3, 1), position=(0, 9))
    world.enable_events("collided")
    world.add_sprite("s", make_sprite(boxes={"hit": {"1": [0, 0, 2, 2]}}))
    world.add_grid(np.pad(rng.random((5, 6)) < 0.2, 1, constant_values=True))
    with np.errstate(all="ignore"):
        for count in (0, 1, 300):
            group = wild_group(world, rng, count, collide=str(rng.choice(["slide", "bounce", "despawn"])))
            assert group.box("hit").shape == (count, 4) and group.corners().shape == (count, 4, 2)
            radii, few = np.abs(rng.choice(WILD[:-1], count)), wild_group(world, rng, 12)
            for pairs in (
                world.overlaps(group, few, exact=True),
                world.overlaps(group, few, radius_a=radii, exact=bool(seed % 2)),
                world.within(few, group, radii),
            ):
                assert (np.diff(pairs.a * 12 + pairs.b) > 0).all() and (pairs.a < count).all()
            assert (np.diff(world.overlaps(group), axis=0) > 0).all()
            assert (world.nearest(group, [group, few], k=3) < count).all()
            world.spawn_many("s", 0, solid=True)
            few.add(es.SolidBox, pushable=seed % 3 == 0)
            if seed % 4 < 2:
                few.add(es.Body)
            world.knock(few, rng.choice(WILD[:9], (12, 2)), 1)
            ends = rng.choice(WILD, (count, 2))
            assert not np.isnan(world.raycast(group, ends, few, one_way=True).distance).any()
            assert (world.raycast(ends, (9, 9), group, radius=radii).index < count).all()
            assert world.solid_at(ends).shape == (count,)
            world.move(few, rng.choice(WILD[:11], (12, 2)))
            world.move(group, rng.choice(WILD[:11], (len(group), 2)))
        for _ in range(3):
            world.step()
        for (block,) in list(world.query(es.Entity)):
            if block.has(es.Body) or block.has(es.SolidBox):
                block.despawn()
    sound = world.spawn("s", position=(50, -20), velocity=(0, 9000), collide="slide")
    world.step()
    assert sound.box() == (48, -4, 4, 4)
