import gc
import tracemalloc
import weakref

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import NOBODY
from tests.sprites import CLIP, assert_sound, make_sprite, make_world


class Health(es.Component):
    points = es.Field(np.float32, default=10)
    resist = es.Field(np.int16, 3)


def test_a_dead_handle_never_reaches_the_next_owner():
    world = make_world()
    old = world.spawn("s", position=(1, 1))
    transform, position = old.transform, old.transform.position
    old.despawn()
    world.step()
    new = world.spawn("s", position=(5, 5))
    for use in (
        lambda: transform.position,
        lambda: setattr(transform, "position", (9, 9)),
        lambda: position.__setitem__(0, 9),
        lambda: old.animator.play("clip"),
        lambda: old.add(Health),
        lambda: old.id,
    ):
        with pytest.raises(es.DeadEntityError):
            use()
    assert (new.transform.position, old.alive, old == new) == ((5, 5), False, False)


def test_despawning_twice_is_harmless():
    world = make_world()
    entity, group = world.spawn("s"), world.spawn_many("s", 3)
    member = group[0]
    for gone in (entity, entity, member, member):
        gone.despawn()
    assert len(group) == 2
    group.delete()
    group.delete()
    world.step()
    assert world.entity_count == 0


def test_despawn_while_iterating():
    world = make_world()
    group, visited = world.spawn_many("s", 10, rotation=range(10)), []
    for member in group:
        visited.append(member.transform.rotation)
        member.despawn()
    assert (visited, len(group)) == (list(range(10)), 0)


def test_churn_keeps_memory_flat():
    world = make_world()
    group = world.spawn_many("s", 50)

    def churn(rounds):
        for round in range(rounds):
            world.spawn("s", name="one").despawn()
            group.despawn(group.spawn(2)) if round % 10 == 0 else None
            world.step() if round % 100 == 0 else None
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    churn(9000)
    tracemalloc.start()
    try:
        assert -churn(200) + churn(1000) < 20_000
    finally:
        tracemalloc.stop()
    assert world._store.tables_with()[0].capacity < 200


def test_dropped_worlds_are_collected():
    def use_one():
        world = make_world()
        world.spawn_many("s", 10)[0].add(Health)
        world.add_system(lambda _, dt: world.spawn("s"))
        world.step()
        return weakref.ref(world._store)

    stores = [use_one() for _ in range(100)]
    gc.collect()
    assert not any(store() for store in stores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"position": np.zeros((4, 2))}, r"position: .*\(5, 2\).*\(4, 2\)"),
        ({"rotation": np.zeros((5, 2))}, r"rotation: .*\(5,\).*\(5, 2\)"),
        ({"postion": (1, 2)}, "did you mean position"),
        ({"action": "clp"}, "did you mean clip"),
        ({"color": (1, 2, 300)}, "color: expected whole numbers from 0 to 255"),
        ({"frame": 8}, "frame: no frame 8"),
        ({"layer": "hud"}, "unknown layer"),
        ({"rotation": 1e300}, "rotation: .*too large"),
        ({"phase": 2}, "phase"),
        ({"name": "taken"}, "already"),
        ({"velocity": {"min": 1}}, "expected min and max"),
    ],
)
def test_a_bad_spawn_names_the_field_and_changes_nothing(options, message):
    world = make_world()
    world.spawn("s", name="taken")
    before = world.state_hash()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.spawn_many("s", 5, **{"position": {"min": [0, 0], "max": [9, 9]}, **options})
    assert world.state_hash() == before


@pytest.mark.parametrize(
    ("count", "error"), [(10**10, es.LimitError), (-1, es.InvalidValueError), (1.5, es.InvalidValueError)]
)
def test_an_impossible_count(count, error):
    with pytest.raises(error):
        make_world().spawn_many("s", count)


def test_one_entitys_vectors_act_as_tuples_and_write_through():
    entity = make_world().spawn("s", position=(1, 2), color="red", scale=2, alpha=7)
    before = entity.transform.position
    entity.transform.position += (1, 1)
    entity.transform.position[0] += 10
    entity.transform.position.y *= 2
    entity.sprite_ref.color[1] = 5
    assert (before, entity.transform.position, entity.transform.scale) == ((1, 2), (12, 6), (2, 2))
    assert (entity.sprite_ref.color, before * 2 - (1, 1)) == ((255, 5, 0, 7), (1, 3))
    for bad in ((1, "a"), (1, 2, 3), 5, None):
        with pytest.raises(es.InvalidValueError, match="position"):
            entity.transform.position = bad
    assert entity.transform.position == (12, 6)
    with pytest.raises(AttributeError):
        entity.transform.postion = (0, 0)


def test_group_arrays_write_through_and_members_see_them():
    group = make_world().spawn_many("s", 3, position=(1, 1))
    member = group[2]
    group.transform.position[:, 1] += [0, 1, 2]
    group.transform.position += 1
    group.sprite_ref.alpha[2] = 9
    group.sprite_ref.flip_x = [False, False, True]
    assert (member.transform.position, member.sprite_ref.alpha, member.sprite_ref.flip_x) == ((2, 4), 9, True)
    group.despawn([0])
    group.spawn(100)
    member.transform.position = (7, 7)
    assert (group.index(member), group.transform.position[1].tolist(), member.group) == (1, [7, 7], group)


def test_a_view_of_memory_that_was_given_up_refuses_writes():
    group = make_world().spawn_many("s", 3)
    stale = group.transform.position
    group.spawn(1000)
    with pytest.raises(ValueError, match="read-only"):
        stale[0] = 1


def test_new_members_start_from_the_groups_options():
    world = make_world(a=CLIP, b=CLIP)
    spread = {"min": [5, 5], "max": [6, 6]}
    group = world.spawn_many("s", 2, Health(points=3), position=[(1, 1), (2, 2)], velocity=spread, action="b")
    assert group.spawn(2, rotation=[8, 9]).tolist() == [2, 3]
    assert group.transform.position[2:].tolist() == [[0, 0], [0, 0]]
    assert ((group.motion.velocity >= 5) & (group.motion.velocity <= 6)).all()
    assert (group.get(Health).points.tolist(), set(group.animator.action)) == ([3] * 4, {"b"})


def test_random_options_are_seeded_and_cover_their_range():
    def spawn(seed):
        world = es.World(seed=seed)
        world.add_sprite("s", make_sprite())
        options = {
            "scale": {"min": 1, "max": 2},
            "frame": {"min": 0, "max": 7},
            "color": {"choice": ["red", "blue"]},
        }
        return world, world.spawn_many("s", 200, **options)

    world, group = spawn(1)
    assert world.state_hash() == spawn(1)[0].state_hash() != spawn(2)[0].state_hash()
    assert set(group.sprite_ref.frame) == set(range(8))
    assert (group.transform.scale[:, 0] == group.transform.scale[:, 1]).all()
    assert set(map(tuple, group.sprite_ref.color)) == {(255, 0, 0, 255), (0, 0, 255, 255)}


def test_query_sees_every_row_and_writes_through():
    world = make_world()
    lone, group = (
        world.spawn("s", Health, position=(0, 200)),
        world.spawn_many("s", 2, position=[(0, 0), (0, 200)]),
    )
    world.spawn("s", position=(0, 200))
    group.add(Health)
    for transform, health in world.query(es.Transform, Health):
        health.points[transform.position[:, 1] > 170] -= 1
    assert (lone.get(Health).points, group.get(Health).points.tolist()) == (9, [10, 9])
    for block, health in world.query(es.Entity, Health):
        block.despawn(health.points < 10)
    assert (lone.alive, len(group), world.entity_count) == (False, 1, 2)
    assert sum(len(t.position) for (t,) in world.query(es.Transform, without=Health)) == 1
    assert_sound(world)


def test_components_come_and_go_and_keep_the_rest():
    world = make_world()
    first, second = world.spawn("s", rotation=1), world.spawn("s", rotation=2)
    world.step(0.1)
    second.add(Health, resist=(1, 2, 3))
    health = first.add(Health(points=4))
    assert [t.rotation.tolist() for t, _ in world.query(es.Transform, Health)] == [[1, 2]]
    assert first.remove(Health) is health and health.points == 4 and not first.has(Health)
    assert (first.animator.frame, second.get(Health).resist) == (1, (1, 2, 3))
    with pytest.raises(es.UnknownNameError, match="no Health"):
        first.get(Health)
    with pytest.raises(es.UnknownNameError, match="did you mean points"):
        Health(point=1)


def test_names():
    world = make_world()
    hero = world.spawn("s", name="hero")
    assert (world["hero"], hero.name, list(world)) == (hero, "hero", ["hero"])
    with pytest.raises(es.UnknownNameError, match="did you mean hero"):
        world["her"]
    hero.despawn()
    assert "hero" not in world
    assert world.spawn("s", name="hero") != hero


def test_sprites_can_be_added_while_the_world_runs():
    world = make_world()
    old = world.spawn("s")
    world.step(0.15)
    world.add_sprite("t", make_sprite(actions={"x": {"frames": [6, 7], "fps": 20}}))
    new = world.spawn("t")
    world.step(0.05)
    assert (old.sprite_ref.frame, new.sprite_ref.frame) == (2, 7)


def test_an_exception_in_a_system_surfaces_and_the_world_goes_on():
    world = make_world()
    entity = world.spawn("s")

    @world.add_system
    def broken(world, dt):
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError) as caught:
        world.step(0.1)
    assert caught.traceback[-1].name == "broken"
    world.remove_system(broken)
    world.step(0.1)
    assert (world.time, entity.animator.frame) == (0.1, 1)


@pytest.mark.parametrize("count", [0, 2])
def test_a_group_gains_what_a_new_members_parent_and_lifetime_need(count):
    world = make_world()
    hero, group = world.spawn("s", position=(5, 5)), world.spawn_many("s", count)
    with pytest.raises(es.UnknownNameError):
        group.spawn(parent="nobody")
    assert not group.has(es.Attachment)
    child = group[group.spawn(parent=hero, position=(1, 0))[0]]
    group.spawn(lifetime=0.5)
    hero.transform.position = (10, 5)
    world.step(1)
    assert (child.transform.position, len(group), world.children(hero)) == ((11, 5), count + 1, [child])
    assert_sound(world)


def test_new_members_can_start_from_a_template():
    ammo = type("Ammo", (es.Component,), {"left": es.Field()})
    world = make_world()
    group = world.spawn_many("s", 0, ammo, rotation=9, spin=1)
    world.add_template("shot", count=7, spin=2, velocity=(1, 0), components={"Ammo": {"left": 4}})
    member = group[group.spawn(2, template="shot", velocity=(3, 0))[1]]
    assert (len(group), member.transform.rotation, member.motion.spin) == (2, 9, 2)
    assert (member.motion.velocity, member.get(ammo).left) == ((3, 0), 4)
    with pytest.raises(es.UnknownNameError, match="did you mean shot"):
        group.spawn(template="shoot")


def test_a_dead_entity_has_no_name_to_give():
    world = make_world()
    slime, slimes = world.spawn(name="slime"), world.spawn_many("s", 1, name="slimes")
    slime.despawn(), slimes.delete()
    for each in (slime, slimes):
        with pytest.raises(es.DeadEntityError):
            each.name  # noqa: B018


@pytest.mark.parametrize(
    "change",
    [
        lambda world, group: group.despawn([0]),
        lambda world, group: (group[0].despawn(), world.step()),
        lambda world, group: (group.despawn([2, 3]), group.spawn(2)),
        lambda world, group: world.step(1),
    ],
)
def test_a_view_that_is_kept_over_a_despawn_reaches_no_other_member(change):
    world = make_world()
    group = world.spawn_many("s", 4, rotation=range(4), lifetime=[0.5, 9, 9, 9])
    whole, part = group.transform.rotation, group.transform.rotation[2:]
    change(world, group)
    assert whole.tolist() == [0, 1, 2, 3]
    with pytest.raises(ValueError, match="read-only"):
        whole[2] = 99
    part[0] = 99
    with pytest.raises(es.UsageError, match="a slice of rotation was written to"):
        world.step(0)
    assert 99 not in group.transform.rotation


def test_a_system_that_writes_to_an_old_slice_fails_its_own_step_and_no_other_worlds():
    def drift(world, dt):
        x = group.transform.position[:, 0]
        group.despawn(x == 0)
        x += 10

    world, other = make_world(), make_world()
    group = world.spawn_many("s", 3, position=[(0, 0), (1, 0), (2, 0)])
    y = group.transform.position[:, 1]
    world.add_system(drift)
    with pytest.raises(es.UsageError, match=r"slice of position .* read the attribute again"):
        world.step()
    assert (group.transform.position[:, 0].tolist(), world.steps) == ([1, 2], 1)
    y[1] = 7
    other.step()
    with pytest.raises(es.UsageError, match="slice of position"):
        world.snapshot()
    del y
    world.step()
    assert group.transform.position.tolist() == [[11, 0], [12, 0]] and not world._store.old_views


def test_a_querys_view_reaches_no_entity_that_joins_its_block():
    world = make_world()
    first, second = world.spawn(rotation=1), world.spawn(None, Health, rotation=2)
    ((view,),) = ((t.rotation,) for t, _ in world.query(es.Transform, Health))
    first.add(Health)
    with pytest.raises(ValueError, match="read-only"):
        view[0] = 9
    assert (first.transform.rotation, second.transform.rotation) == (1, 2)


def test_a_despawn_copies_no_column_of_which_no_view_is_kept():
    group = make_world().spawn_many("s", 4, rotation=range(4))
    memory = group._table.columns[es.Transform.rotation].data
    group.despawn(group.transform.rotation == 1)
    assert group._table.columns[es.Transform.rotation].data is memory


def test_a_searchs_miss_despawns_nobody_and_picks_nobody():
    group = make_world().spawn_many("s", 3, rotation=range(3))
    with pytest.raises(es.InvalidValueError, match="miss"):
        group.animator.pause(where=np.array([1, NOBODY]))
    group.despawn(np.array([1, NOBODY]))
    assert group.transform.rotation.tolist() == [0, 2]


@pytest.mark.parametrize(
    "path",
    ["transform.position", "sprite_ref.visible", "motion.velocity", "animator.play", "transform.position.x"],
)
def test_a_components_attribute_on_the_entity_itself_says_where_it_is(path):
    world, name = make_world(), path.split(".")[-1]
    for target, called in ((world.spawn("s"), "entity"), (world.spawn_many("s", 1), "group")):
        for use in (getattr, lambda *place: setattr(*place, 1)):
            with pytest.raises(AttributeError, match=f"did you mean {called}.{path}"):
                use(target, name)
        assert name not in dir(target)


def test_particles_that_are_the_first_to_use_a_plugin_are_as_later_ones():
    world = es.World()
    first, second = (world.spawn(emitter={"text": "+1", "rate": 9, "lifetime": 1}) for _ in range(2))
    assert [each.get(es.Emitter).particles.has(es.SpriteRef) for each in (first, second)] == [True, True]
