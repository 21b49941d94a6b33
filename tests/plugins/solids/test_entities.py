"""Entities that are solid, and the events of hits."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.plugins.solids.test_solids import assert_moves_as_the_model

FALLS = {"acceleration": (0, 900), "collide": "slide"}


def box(world, x, y, width=10, height=10, **options):
    return world.spawn("dot", position=(x, y), scale=(width, height), **options)


def run(world, steps):
    for _ in range(steps):
        world.step()


def hits(world):
    return [(e.entity, e.other, e.position, e.normal) for e in world.events if e.kind == "collided"]


@pytest.mark.parametrize("seed", range(6))
def test_moves_equal_an_exact_model(world, seed):
    rng = np.random.default_rng(seed)
    low, size = rng.integers(-30, 120, (24, 2)), rng.integers(1, 22, (24, 2))
    kinds = [[True, True, "one_way", False][n] for n in rng.integers(0, 4, 24)]
    world.spawn_many("dot", 20, position=low[:20], scale=size[:20], solid=kinds[:20])
    for n in range(20, 24):
        box(world, *low[n], *size[n], solid=kinds[n])
    each = zip(low.tolist(), size.tolist(), kinds, strict=True)
    assert_moves_as_the_model(world, rng, [(a, b, kind == "one_way") for a, b, kind in each if kind])


@pytest.mark.parametrize("origin", [0, 250_000.7])
def test_sliding_never_catches_on_a_seam(world, origin):
    along = np.arange(30) * 16
    for places in (np.c_[along, np.full(30, 480)], np.c_[np.full(30, -16), along]):
        world.spawn_many("dot", 30, position=places + origin, scale=16, solid=True)
    walker = box(world, origin, origin + 470, velocity=(120, 0), **FALLS)
    climber = box(world, origin, origin + 400, velocity=(0, -120), acceleration=(-900, 0), collide="slide")
    for _ in range(150):
        world.step()
        assert walker.get(es.Body).on_floor and climber.get(es.Body).on_left
    assert (tuple(walker.motion.velocity), tuple(climber.motion.velocity)) == ((120, 0), (0, -120))


@pytest.mark.parametrize("solid", [True, "one_way"])
@pytest.mark.parametrize("how", ["velocity", "tween", "assigned", "move", "parent"])
def test_a_rider_keeps_its_place_however_the_platform_moves(world, solid, how):
    rng, deck = np.random.default_rng(0), box(world, 0, 50, 400, 4, solid=solid)
    rider, walker = box(world, 5.5, 40, **FALLS), box(world, 20, 40, velocity=(30, 0), **FALLS)
    if how == "parent":
        world.attach(deck, crane := world.spawn(position=(0, 0)))
    world.step()
    for step in range(2, 100):
        by = rng.normal(size=2) * rng.choice([0, 0.01, 2, 15])
        if how in ("velocity", "parent"):
            (deck if how == "velocity" else crane).motion.velocity = (
                by * 60 * (20 if how == "velocity" else 1)
            )
        elif how == "tween":
            world.tween(deck, "position", by=by, duration=1 / 60)
        elif how == "move":
            world.move(deck, by * 20)
        else:
            deck.transform.position += by
        before = np.array(deck.transform.position)
        world.step()
        at = before if how == "parent" else deck.transform.position  # a parent moves it after the bodies
        assert np.subtract(rider.transform.position, at) == pytest.approx((5.5, -10), abs=0.01)
        assert np.subtract(walker.transform.position, at) == pytest.approx((20 + step / 2, -10), abs=0.01)
        assert rider.get(es.Body).on_floor and not rider.get(es.Body).crushed


@pytest.mark.parametrize("seed", range(4))
def test_a_push_equals_one_made_in_tiny_steps(world, seed):
    rng = np.random.default_rng(seed)
    by, low = rng.uniform(-150, 150, 2), rng.uniform(-12, 22, (300, 2))
    low += by * rng.uniform(0, 1.1, (300, 1))
    low = np.float32(low[((low + 6 < -0.1) | (low > (20.1, 8.1))).any(axis=1)]).astype(float)
    bodies = world.spawn_many("dot", len(low), position=low, scale=6, collide="slide")
    box(world, 0, 0, 20, 8, solid=True, velocity=by * 60)
    world.step()
    expected, untouched = low.copy(), np.ones(len(low), bool)
    for at in np.linspace(0, 1, 4000)[:, None] * by:
        depths = np.minimum(low + 6 - at, at + (20, 8) - low)  # noqa: RUF005
        for n in np.flatnonzero(untouched & (depths > 0).all(axis=1)):
            axis, untouched[n] = depths[n].argmin(), False
            expected[n, axis] = by[axis] + (20, 8)[axis] if by[axis] > 0 else by[axis] - 6
    assert (np.abs(bodies.transform.position - expected).max(axis=1) < 1e-3).mean() > 0.98  # but for corners
    assert 0.2 < untouched.mean() < 0.8


@pytest.mark.parametrize("seed", range(6))
def test_among_moving_solids_a_body_is_in_none_unless_crushed_and_never_leaves_the_room(world, seed):
    rng = np.random.default_rng(seed)
    world.add_grid(np.pad(np.zeros((60, 60)), 1, constant_values=1), 4, position=(-4, -4))
    extent = rng.integers(2, 50, (6, 2))
    movers = world.spawn_many(
        "dot",
        6,
        position=rng.uniform(20, 240, (6, 2)),
        scale=extent,
        velocity=rng.normal(size=(6, 2)) * rng.choice([0, 40, 400], (6, 2)),
        edges="bounce",
        bounds=(-20, -20, 280, 280),
        solid=True,
    )
    options = {"collide": rng.choice(["slide", "bounce"], 200), "acceleration": (0, 400 * (seed % 2))}
    bodies = world.spawn_many("dot", 200, position=(5, 5), scale=8, **options)
    crushed = 0
    for step in range(240):
        if step % 20 == 0:
            bodies.motion.velocity = rng.normal(size=(200, 2)) * rng.choice([0, 90, 5000], (200, 1))
        world.step()
        low, at = bodies.transform.position.astype(float), movers.transform.position
        assert ((low > -0.01) & (low < 232.01)).all()
        depths = np.minimum(low[:, None] + 8 - at, at + extent - low[:, None]).min(axis=2).max(axis=1)
        assert bodies.get(es.Body).crushed[depths > 0.01].all()
        crushed += bodies.get(es.Body).crushed.mean() / 240
    assert 0 < crushed < 0.15


def test_a_piston_crushes_a_body_against_a_wall_that_holds(world):
    box(world, 40, -50, 1, 100, solid=True)
    piston, body = (
        box(world, -30, -20, 40, 50, solid=True, velocity=(60, 0)),
        box(world, 15, 0, collide="slide"),
    )
    run(world, 20)
    assert body.box()[0] == pytest.approx(30) and body.get(es.Body).on_left and not body.get(es.Body).crushed
    for _ in range(12):
        world.step()
        assert body.box() == pytest.approx((30, 0, 10, 10)) and body.get(es.Body).crushed
    piston.despawn()
    world.step()
    assert not body.get(es.Body).crushed


def test_a_solid_that_jumps_or_wraps_takes_nothing_along(world):
    deck, rider = box(world, 600, 50, 60, 4, solid=True, edges="wrap"), box(world, 620, 40, collide="slide")
    bystander = box(world, 300, 48, collide="slide")
    world.step()
    deck.motion.velocity = (3000, 0)
    world.step()
    deck.motion.velocity, deck.transform.position = (0, 0), (500, 50)
    world.step()
    assert (rider.box()[:2], bystander.box()[:2]) == ((620, 40), (300, 48))


def test_a_one_way_entity_lifts_and_lets_through(world):
    deck = box(world, 0, 50, 60, 4, solid="one_way", velocity=(30, -60))
    beside, above = box(world, 65, 44, collide="slide"), box(world, 20, 30, collide="slide")
    run(world, 30)
    assert beside.box()[:2] == (65, 44) and above.box()[1] == pytest.approx(10)
    above.get(es.Body).drop = True
    run(world, 10)
    assert above.box()[1] == pytest.approx(10)
    x, y = deck.transform.position
    assert (world.solid_at((x + 1, y + 1)), world.solid_at((x + 1, y + 1), one_way=True)) == (False, True)


def test_crates_stack_and_ride_together(world):
    deck = box(world, 0, 100, 60, 4, solid=True)
    crates = world.spawn_many("dot", 3, position=[(9, 80), (12, 50), (7, 20)], scale=10, solid=True, **FALLS)
    run(world, 60)
    deck.motion.velocity = (45, -30)
    run(world, 60)
    assert crates.transform.position.ravel() == pytest.approx([54, 60, 57, 50, 52, 40], abs=0.01)


def test_a_door_opens_and_a_growing_solid_pushes(world):
    door, body = box(world, 20, 0, solid=True), box(world, 5, 0, collide="slide")
    assert world.move(body, (30, 0)).right
    door.get(es.SolidBox).solid = False
    assert not world.move(body, (20, 0)).right
    door.get(es.SolidBox).solid = True
    world.step()
    door.transform.scale = (50, 10)
    world.step()
    assert body.box()[0] == 70


def test_solids_are_in_scenes_and_a_ride_goes_on_after_a_load(world, tmp_path):
    world.sprites["dot"].image().save(tmp_path / "dot.png")
    (tmp_path / "s.toml").write_text(
        """events.collided = true
        sprites.dot.source = "dot.png"
        templates.deck = { sprite = "dot", scale = [40, 4], solid = "one_way" }
        entities = [
            { template = "deck", name = "deck", position = [0, 9], velocity = [9, 5] },
            { sprite = "dot", name = "rider", acceleration = [0, 900], collide = "slide" },
        ]"""
    )
    world = es.load_scene(tmp_path / "s.toml")
    world.step(0.5)
    assert [hit[:2] for hit in hits(world)] == [(world["rider"], world["deck"])]
    world["deck"].transform.position += (3, 0)
    world.save(tmp_path / "w.esw")
    twin = es.load_world(tmp_path / "w.esw")
    run(world, 9), run(twin, 9)
    assert twin.state_hash() == world.state_hash() and world["rider"].transform.position[0] > 8


def test_mistakes_are_named(world):
    with pytest.raises(es.InvalidValueError, match=r"^solid: .*no sprite"):
        world.spawn(solid=True)
    with pytest.raises(es.InvalidValueError, match=r"^solid: .*did you mean one_way"):
        world.spawn("dot", solid="one-way")


def test_a_hit_is_reported_once_with_its_place_and_time_and_only_if_asked_for(world):
    world.add_grid(["....", "####"])
    wall, ball = box(world, 40, -50, 4, 66, solid=True), box(world, 10, 0, velocity=(0, 60), **FALLS)
    state = world.snapshot()
    world.step(0.1)
    quiet = world.state_hash()
    assert not hits(world)
    world.restore(state)
    world.enable_events("collided")
    world.step(0.1)
    assert hits(world) == [(ball, None, (15, 16), (0, -1))] and world.state_hash() == quiet
    assert [event.time for event in world.events if event.kind == "collided"] == pytest.approx([0.04])
    ball.motion.velocity = (400, 0)
    world.step(0.1)
    assert hits(world) == [(ball, wall, (40, 11), (-1, 0))]
    ball.motion.velocity = (400, 0)
    world.step(0.1)
    assert not hits(world)


def test_a_handler_hears_of_a_shot_that_a_hit_despawns(world):
    heard, wall = [], box(world, 40, -50, 4, 100, solid=True, velocity=(-60, 0))
    world.on("collided", lambda event: heard.append((event.other, event.position)))
    shots = world.spawn_many(
        None,
        3,
        position=[(0, 5), (39.5, 7), (0, 99)],
        velocity=[(9e3, 0), (0, 0), (9e3, 0)],
        collide="despawn",
    )
    world.step()
    assert len(shots) == 1 and [other for other, _ in heard] == [wall, wall]
    assert np.ravel([at for _, at in heard]) == pytest.approx([40, 5, 39.5, 7], abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_every_kind_of_write_to_a_solid_is_seen_at_once(world, seed):
    """Only the tables that tell of a write are looked at."""

    class Tag(es.Component):
        pass

    rng, kept = np.random.default_rng(seed), []
    spawn = lambda: world.spawn_many("dot", 3, position=rng.uniform(0, 99, (3, 2)), scale=9, solid=True)  # noqa: E731
    groups, parent, points = [spawn() for _ in range(5)], world.spawn(), rng.uniform(0, 99, (3000, 2))
    groups.append(world.spawn_many("dot", 2, parent=parent, position=[(0, 0), (30, 0)], scale=9, solid=True))

    def through_a_query():
        for transform, _ in world.query(es.Transform, Tag):
            transform.position += 3

    writes = [
        lambda group: setattr(group.transform, "position", rng.uniform(0, 99, (len(group), 2))),
        lambda group: setattr(group.transform, "scale", rng.uniform(5, 20)),
        lambda group: setattr(group.transform, "rotation", rng.uniform(0, 90)),
        lambda group: setattr(group[0].transform, "position", rng.uniform(0, 99, 2)),
        lambda group: setattr(group[0].get(es.SolidBox), "solid", bool(rng.integers(2))),
        lambda group: kept.append(groups[0].transform.position),
        lambda group: [np.add(view, 2, out=view) for view in kept[-1:] if view.flags.writeable],
        lambda group: kept.clear(),
        lambda group: group.spawn(position=rng.uniform(0, 99, 2)),
        lambda group: len(group) > 1 and group[0].despawn(),
        lambda group: groups.append(spawn()),
        lambda group: group[0].add(Tag()),
        lambda group: through_a_query(),
        lambda group: world.move(group, rng.uniform(-9, 9, 2)),
        lambda group: (setattr(parent.transform, "position", rng.uniform(0, 99, 2)), world.step()),
    ]
    for choice in rng.integers(len(writes), size=150):
        writes[choice](groups[rng.integers(len(groups))])
        found = world.solid_at(points)
        boxes = np.array([each.box() for group in groups for each in group if each.get(es.SolidBox).solid])
        depths = np.minimum(points[:, None] - boxes[:, :2], boxes[:, :2] + boxes[:, 2:] - points[:, None])
        depth = depths.min(axis=2).max(axis=1)
        assert (found == (depth > 0))[np.abs(depth) > 1e-3].all()


@pytest.mark.parametrize("solid", [False, True])
@pytest.mark.parametrize("offset", [4, 11])
@pytest.mark.parametrize("speed", [0, 60, -60])
def test_a_solid_child_leaves_its_parent_alone_and_stops_others(solid, offset, speed):
    world = es.World()
    hero = world.spawn(shape="rect", size=16, collide="slide", solid=solid, velocity=(speed, 0))
    world.spawn(shape="rect", size=(6, 40), position=(offset, 0), parent=hero, solid=True)
    arrow = world.spawn(shape="rect", size=2, position=(90, 15), velocity=(-200, 0), collide="despawn")
    for _ in range(60):
        world.step()
    assert hero.transform.position == pytest.approx((speed, 0), abs=1e-3) and not arrow.alive


def test_a_child_stands_on_its_solid_parent():
    world = es.World()
    deck = world.spawn(shape="rect", size=(64, 8), solid=True)
    rider = world.spawn(shape="rect", size=8, position=(0, -20), collide="slide", acceleration=(0, 900))
    world.attach(rider, deck)
    for _ in range(60):
        world.step()
    assert -8.25 <= rider.transform.position.y <= -8  # a child stops within one step of its fall
