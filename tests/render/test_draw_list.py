"""The draw list is updated piecemeal. Whatever happens, it must equal one worked out from nothing."""

import copy
import random

import esper
import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.render import RenderSystem, draw_list
from ecs_sprites.render.attributes import ATTRIBUTES
from ecs_sprites.render.extract import extractor
from ecs_sprites.render.passes import sprite_pass
from ecs_sprites.render.pictures import SoftwareSystem, system_for
from ecs_sprites.stage.sprite.component import FRAME
from tests.render.helper import GREEN, RED, difference, inked, noise, packed_picture, pixel, solid, world_with


def expected_order(world):
    """(uid, position, frame, colour) of each entity, sorted in the obvious way."""
    y_sorted = {layer.order for layer in world.layers.values() if layer.y_sort}
    rows = []
    for table in world._store.tables_with(es.Transform, es.SpriteRef):
        fields = (es.SpriteRef.layer, es.Transform.position, FRAME, es.SpriteRef.color)
        columns = [table.read(field).tolist() for field in fields]
        for uid, layer, position, frame, color in zip(table.uids.tolist(), *columns, strict=False):
            if not world._store.handle(uid, table).alive:  # esper is to delete it
                continue
            place = uid if table.uid is None else table.uid
            rows.append(((layer, position[1] * (layer in y_sorted), place, uid), position, frame, color))
    return [(key[-1], *rest) for key, *rest in sorted(rows)]


def listed(system):
    back_end = system._back_end
    count = back_end.scene.rows.count
    if not count:
        return []
    position, frame, color = (
        np.resize(back_end.rows.items[name], count).view(ATTRIBUTES[name].dtype).reshape(count, -1)
        for name in ("position", "frame", "color")
    )
    parts = (back_end.scene.rows.uids(), position, frame[:, 0], color)
    return list(zip(*(part.tolist() for part in parts), strict=True))


class Mischief:
    """Changes a world at random, in every way that could leave a copy of it stale."""

    def __init__(self, seed, far=0):
        self.dice, self.far = random.Random(seed), far
        self.world = world_with((48, 32), art=[noise(4, 6, n, (0, 200, 255)) for n in range(3)])
        self.world.add_layer("sorted", order=1, y_sort=True)
        self.things, self.views, self.snapshot = [], [], None

    def options(self):
        dice, far = self.dice, self.far
        options = {
            "position": {"min": [-9 - far, -9 - far], "max": [50 + far, 36 + far]},
            "layer": dice.choice([-1, 0, 1, 1, 2, {"min": 0, "max": 2}]),
            "color": dice.choice(["red", "white", {"choice": ["lime", "blue"]}]),
            "frame": dice.choice([0, 2, {"min": 0, "max": 2}]),
            "velocity": (dice.randrange(-99, 99), 60),
            "flip_x": dice.choice([True, {"choice": [True, False]}]),
            "scale": dice.choice([1, 2, 9]),
            "visible": dice.random() < 0.8,
        }
        return {k: v for k, v in options.items() if k == "position" or dice.random() < 0.4}

    def act(self):
        world, dice = self.world, self.dice
        self.things = [thing for thing in self.things if thing.alive]
        thing = dice.choice(self.things) if self.things else None
        is_group, kind = isinstance(thing, es.Group), dice.randrange(14)
        if kind == 0 or thing is None:
            self.things.append(world.spawn("art", **self.options()))
        elif kind == 1:
            count, static = dice.choice([0, 1, 3, 12, 70]), dice.random() < 0.5
            self.things.append(world.spawn_many("art", count, static=static, **self.options()))
        elif kind == 2:
            thing.despawn(slice(0, None, dice.randrange(2, 9))) if is_group else thing.despawn()
        elif kind == 3 and is_group and thing.has(es.Motion):
            thing.spawn(dice.randrange(6), **self.options())
        elif kind in (4, 5):
            key, value = dice.choice([*self.options().items()])
            for part in (thing.transform, thing.sprite_ref):
                if hasattr(part, key):
                    setattr(part, key, value)
        elif kind == 6 and is_group:
            owner, key = dice.choice(
                [("transform", "position"), ("sprite_ref", "color"), ("sprite_ref", "layer")]
            )
            self.views = [*self.views[-1:], getattr(getattr(thing, owner), key)[::2]]
        elif kind == 7:
            for view in self.views:
                if view.base.flags.writeable:
                    view[...] = dice.randrange(3) * (1 if view.ndim == 1 else 20)
            del self.views[: dice.randrange(2)]
        elif kind == 8:
            with world.activate():
                esper.delete_entity(thing.id, immediate=dice.random() < 0.5)
        elif kind == 9 and (one := thing[0] if is_group and len(thing) else thing).has(es.Motion):
            one.remove(es.Motion)
        elif kind == 10 and dice.random() < 0.3:
            if self.snapshot is None:
                self.snapshot = world.snapshot()
            else:
                world.restore(self.snapshot)
        elif kind == 11 and "later" not in world.layers and dice.random() < 0.3:
            world.add_layer("later", order=2, y_sort=dice.random() < 0.5, parallax=0.5)
        elif kind == 12 and self.far:
            x, y = world.camera.position
            world.camera.set(position=(x + dice.randrange(-20, 21), y + 3), zoom=dice.choice([1, 1, 0.5, 2]))
        else:
            world.step()


@pytest.fixture
def low_thresholds(monkeypatch):
    monkeypatch.setattr(draw_list, "LARGE_GROUP", 8)


@pytest.mark.parametrize("seed", range(30))
def test_the_list_is_always_in_the_obvious_order_and_never_stale(low_thresholds, seed):
    mischief = Mischief(seed)
    system = SoftwareSystem(mischief.world)
    for _ in range(120):
        for _ in range(mischief.dice.choice([0, 1, 1, 1, 3])):
            mischief.act()
        system.pack()
        assert listed(system) == expected_order(mischief.world)


@pytest.mark.parametrize("seed", range(8))
def test_a_kept_renderer_that_culls_draws_what_a_new_one_does(low_thresholds, monkeypatch, backend, seed):
    mischief = Mischief(seed, far=60)
    world = mischief.world
    for _ in range(70):
        mischief.act()
        mischief.act()
        with monkeypatch.context() as patch:
            patch.setattr(extractor, "LEAST_STATIC", 2)
            patch.setattr(extractor, "LEAST_MOVING", 64)
            kept = world.render_array(backend)
        fresh = SoftwareSystem(world)
        fresh.pack()
        assert difference(kept, packed_picture(fresh, world.background)).max() <= 2


@pytest.mark.parametrize("static", [False, True])
def test_a_write_through_a_view_taken_earlier_is_drawn(backend, static):
    world = world_with()
    group = world.spawn_many("dot", 5000, position={"min": [500, 0], "max": [9000, 9000]}, static=static)
    column, colors = group.transform.position[:, 0], group.sprite_ref.color
    group.transform.position[77, 1] = 5
    for _ in range(3):
        assert inked(world, backend) is None
    column[77] = 8
    assert inked(world, backend) == (8, 5, 4, 4)
    colors[77] = RED
    column[77] = 9
    del column, colors  # a last write, by a view that is gone before the next frame
    assert (inked(world, backend), pixel(world, backend, 9, 5)) == ((9, 5, 4, 4), RED)


def test_a_frame_number_out_of_range_shows_the_nearest_of_its_own(backend):
    world = world_with(art=[solid(RED), solid(GREEN)], later=solid((0, 0, 255, 255)))
    group = world.spawn_many("art", 2, position=[(0, 0), (4, 0)])
    group.sprite_ref.frame[:] = (-5, 2**31 - 1)
    assert [pixel(world, backend, x, 0) for x in (0, 4)] == [RED, GREEN]


def test_a_static_map_sends_only_what_is_near_the_view_and_seldom(calls):
    world = world_with((320, 180))
    places = np.stack(np.meshgrid(np.arange(500), np.arange(500)), axis=-1).reshape(-1, 2) * 4
    world.spawn_many("dot", len(places), position=places, static=True)
    world.camera.position = (600, 600)
    system, uploads = RenderSystem(world), calls("glBufferSubData")
    for frame in range(100):
        world.camera.position = (600 + frame * 2, 600)
        system.pack()
    assert 80 * 45 <= system._back_end.scene.rows.count < 2 * 80 * 45
    assert 2 <= len(uploads) <= 6
    assert (world.render_array("gl") == 255).all()


def test_moving_sprites_are_culled_when_most_are_out_of_view():
    world = world_with((100, 100))
    group = world.spawn_many("dot", 10_000, position={"min": [0, 0], "max": [1000, 1000]}, velocity=(9, 9))
    system = SoftwareSystem(world)
    system.pack()
    assert system._back_end.scene.rows.count < 300
    group.transform.position[:] /= 10
    system.pack()
    assert system._back_end.scene.rows.count == 10_000


def test_only_changed_columns_are_uploaded_and_straight_from_the_table(calls):
    world = world_with()
    world.add_layer("hud", order=1, screen=True)
    group = world.spawn_many("dot", 50_000, position={"min": [0, 0], "max": [30, 20]}, velocity=(1, 0))
    label = world.spawn(text="0", layer="hud", color="red").get(es.Text)
    system = RenderSystem(world)
    system.pack()
    uploads = calls("glBufferSubData")
    system.pack()
    assert uploads == []
    world.step()
    label.text = "12345"
    system.pack()
    large = [(size, address) for _, _, size, address in uploads if size > 1000]
    assert large == [(50_000 * 8, group._table.read(es.Transform.position).ctypes.data)]


def test_a_deferred_esper_delete_leaves_no_ghost_even_inside_a_step(backend):
    world, seen = world_with(), []
    entity = world.spawn("dot")
    assert inked(world, backend)
    world.add_system(lambda world, dt: (esper.delete_entity(entity.id), seen.append(inked(world, backend))))
    world.step()
    assert seen == [None]


def test_a_pass_cut_into_batches_draws_the_same_picture(backend):
    world = world_with((40, 30))
    world.add_sprite("mist", es.load_sprite(np.full((5, 5, 4), 200, np.uint8)))
    spread = {"position": {"min": (0, 0), "max": (40, 30)}, "color": {"min": "black", "max": "white"}}
    world.spawn_many("mist", 50, rotation=30, flip_x={"choice": [True, False]}, **spread)
    whole = world.render_array(backend)
    back_end = system_for(world, backend)._back_end
    job = sprite_pass(back_end.scene, None, "stretch", world.background)
    first, rest = (job.batches[0]._replace(rows=rows) for rows in (range(20), range(20, 50)))
    assert np.array_equal(back_end.picture(job._replace(batches=(first, rest))), whole)
    assert not np.array_equal(back_end.picture(job._replace(batches=(rest, first))), whole)
    assert np.array_equal(world.render_array(backend), whole)


@pytest.mark.parametrize("seed", range(4))
def test_a_culled_static_group_that_changes_looks_like_a_fresh_one(seed):
    rng, world = np.random.default_rng(seed), es.World((48, 48))
    world.add_sprite("dot", es.load_sprite(np.full((2, 2, 4), 255, np.uint8)))
    group = world.spawn_many("dot", 300, position=rng.uniform(0, 200, (300, 2)), static=True)
    for _ in range(60):
        for change in rng.integers(0, 8, 2):
            count = int(rng.integers(1, 60))
            if change < 3:
                group.spawn(count, position=rng.uniform(0, 200, (count, 2)))
            elif change < 6:
                group.despawn(rng.integers(0, len(group), count if len(group) > 200 else 1))
            elif change == 6:
                group[count].transform.position = tuple(rng.uniform(0, 48, 2))
            else:
                world.camera.position = tuple(rng.uniform(24, 34, 2))
        fresh = copy.deepcopy(world)
        assert (world.render_array("software") == fresh.render_array("software")).all()
