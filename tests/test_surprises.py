"""Calls that look harmless, at the sizes and in the orders where they could do harm."""

import numpy as np
import pytest

import ecs_sprites as es
from tests.sprites import CLIP, make_sprite

FADE = {"property": "alpha", "to": 0, "duration": 1}


@pytest.fixture
def world():
    world = es.World((32, 32))
    world.add_sprite("s", make_sprite(actions={"idle": CLIP, "run": CLIP}))
    return world


def test_naming_a_layer_leaves_entities_with_no_layer_under_the_camera(world):
    world.spawn("s", position=(16, 16))
    world.camera.position = (20, 16)
    before = world.render("software")
    assert world.add_layer("hud", screen=True).order == 1
    assert world.render("software") == before


def test_a_search_that_finds_nothing_picks_nobody(world):
    group = world.spawn_many("s", 3)
    missed = world.nearest(group, (99, 99), radius=5)
    group.despawn(missed)
    group.despawn(world.pick((99, 99)))
    group.animator.play("run", where=missed)
    group[0].animator.play("run", where=missed)
    world.tween(group, where=missed, **FADE)
    with pytest.raises(es.InvalidValueError, match="miss"):
        group.animator.pause(where=world.nearest(group, [(0, 0), (99, 99)], radius=5))
    assert group.animator.action.tolist() == ["idle"] * 3 and not world.tweening(group).any()
    group.despawn(-1)
    assert len(group) == 2
    group.despawn()
    assert len(group) == 0


@pytest.mark.parametrize("count", [1, 2, 3])
def test_an_array_of_scales_is_one_for_each_member_at_any_count(world, count):
    scales = np.arange(2.0, count + 2)
    spawned, assigned, tweened, picked = (
        world.spawn_many("s", count, scale=each) for each in (scales, 1, 1, 1)
    )
    assigned.transform.scale = scales
    world.tween(tweened, "scale", to=scales, duration=0.5)
    world.tween(picked, "scale", to=scales, duration=0.5, where=[count - 1])
    world.step(1)
    for group in (spawned, assigned, tweened):
        assert group.transform.scale.tolist() == [[each, each] for each in scales]
    assert picked.transform.scale[-1].tolist() == [count + 1] * 2
    with pytest.raises(es.InvalidValueError, match="tuple"):
        assigned.transform.scale = np.ones(count + 1)


def test_one_pair_of_scales_still_serves_two_members(world):
    lone = world.spawn("s", scale=np.array([2, 3]))
    emitter = world.spawn(emitter={"sprite": "s", "scale": np.array([2, 3]), "name": "particles"})
    world.emit(emitter, 2)
    groups = [world.spawn_many("s", 2, scale=each) for each in ((2, 3), lone.transform.scale)]
    for group in (*groups, world.spawn_many("s", 2, lone.transform), world["particles"]):
        assert group.transform.scale.tolist() == [[2, 3]] * 2


def test_nobody_owns_a_pixel_once_the_last_sprite_has_gone(world):
    top, under = (world.spawn("s", position=(16, 16), layer=layer) for layer in (1, 0))
    assert world.render_owners().at(16, 16) == top
    top.despawn()
    under.despawn()
    assert world.render_owners().at(16, 16) is None


@pytest.mark.parametrize(
    "options",
    [
        {"action": ["run", "idle"], "lifetime": -1},
        {"emitter": {"sprite": "s", "action": ["run", "idle"], "lifetime": float("inf")}},
    ],
)
def test_a_failed_spawn_leaves_no_queue_behind(world, options):
    before = world.state_hash()
    with pytest.raises(es.InvalidValueError):
        world.spawn("s", **options)
    assert world.state_hash() == before
    assert world.spawn("s", action=["idle", "run"]).animator.queue == ("run",)


def test_particles_keep_what_they_need(world):
    world.spawn(emitter={"sprite": "s", "rate": 60, "name": "smoke"})
    with pytest.raises(es.UsageError, match="attach their emitter"):
        world.attach(world["smoke"], world.spawn("s"))
    with pytest.raises(es.UsageError, match="need Lifetime"):
        world["smoke"].remove(es.Lifetime)
    world.step()


def test_new_members_of_any_group_may_have_tweens(world):
    group = world.spawn_many("s", 1)
    group.spawn(1, tweens=[FADE])
    group.spawn(1)
    world.step(1)
    assert group.sprite_ref.color[:, 3].tolist() == [255, 0, 255]


def test_names_and_components_of_the_wrong_type_are_refused(world):
    for call in (lambda: world.add_layer([]), lambda: list(world.query(es.Transform, without=None))):
        with pytest.raises(es.InvalidValueError):
            call()


def test_a_misspelt_keyword_of_a_scene_names_the_scene():
    game = es.Director()
    game.add("cave", es.World, lambda world, door=0: None)
    with pytest.raises(es.UsageError, match=r"scene 'cave'.*'dor'"):
        game.switch("cave", dor=1)


@pytest.mark.parametrize("index", [(0.5, 1.0), (2, 0)])
def test_a_grid_says_how_it_is_indexed(index):
    grid = es.World().add_grid(["..#", "..."])
    for call in (lambda: grid[index], lambda: grid.__setitem__(index, True)):
        with pytest.raises(es.InvalidValueError, match=r"\[row, column\].*2 rows and 3 columns"):
            call()
