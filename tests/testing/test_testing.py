import pytest
from PIL import Image

from ecs_sprites import testing
from tests.sprites import CLIP, ONCE, make_world


def test_a_timeline_is_easy_to_assert_on_and_to_read():
    world = make_world(attack={**ONCE, "frames": [0, 1], "markers": {"hit": 1}}, idle=CLIP)
    world.spawn_many("s", 5)
    world.spawn("s", name="hero", action=["attack", "idle"])
    timeline = testing.record(world, "hero", 0.31)
    assert (timeline.actions, timeline.frames, timeline.times("marker", "hit")) == (
        ["attack", "idle"],
        [0, 1, 0, 1],
        [0.1],
    )
    assert (timeline.at(0.2).action, world.time) == ("idle", 0.31)
    assert str(timeline).splitlines() == [
        "    time  action  frame  events",
        "   0.000  attack      0",
        "   0.100  attack      1  marker hit",
        "   0.200  idle        0  finished attack",
        "   0.300  idle        1",
    ]


def test_a_timeline_outlives_its_entity():
    world = make_world(pop=ONCE)
    timeline = testing.record(world, world.spawn("s", despawn_when_finished=True), 1, dt=0.1)
    assert (timeline.times("finished"), timeline[-1].action) == ([0.4], None)


def test_step_until():
    world = make_world(pop=ONCE)
    entity = world.spawn("s")
    assert testing.step_until(world, lambda: entity.animator.finished) == 0.4
    with pytest.raises(AssertionError, match=r"after 0\.5 s \(30 steps\)"):
        testing.step_until(world, lambda: not entity.alive, limit=0.5)


def test_golden_images(tmp_path, monkeypatch):
    world, golden = make_world(), tmp_path / "golden" / "hero.png"
    hero = world.spawn("s", position=(10, 10))
    with pytest.raises(AssertionError, match="does not exist"):
        testing.assert_image(world, golden)
    with monkeypatch.context() as patch:
        patch.setenv("ECS_SPRITES_UPDATE_GOLDEN", "1")
        testing.assert_image(world, golden)
    hero.transform.position.x += 1
    with pytest.raises(AssertionError, match="8 of 5000 pixels differ"):
        testing.assert_image(world, golden)
    with Image.open(golden.with_name("hero.diff.png")) as diff:
        assert (diff.size, diff.getpixel((208, 10))) == ((300, 50), (255, 0, 255, 255))
    with pytest.raises(AssertionError, match="is 4x4"):
        testing.assert_image(world.sprites["s"].image(), golden)
    testing.assert_image(world, golden, max_pixels=8)
    assert list(golden.parent.iterdir()) == [golden]
