import itertools
import runpy

import numpy as np
import pytest

import ecs_sprites as es
from tests.window import ROOT, screen  # noqa: F401

SCRIPT = ROOT / "scenes" / "platformer" / "game.py"


def new_game():
    return runpy.run_path(str(SCRIPT))["game"]


def actions_over(game, steps):
    """The hero's actions in turn, over so many steps."""
    seen = []
    for _ in range(steps):
        game.step()
        seen.append(game.world["hero"].animator.action)
    return [action for action, _ in itertools.groupby(seen)]


@pytest.fixture
def game():
    """A game whose hero has arrived."""
    started = new_game()
    assert actions_over(started, 60) == ["beam", "land", "idle"]
    return started


def deadly(world, x, y):
    """Whether a fall from there meets a hazard before any ground."""
    below = [(x, down) for down in range(int(y) + 1, 272, 8)]
    hazard = world.maps["level"].layers["hazards"].tile_at(below) > 0
    return hazard.any() and not world.solid_at(below[: hazard.argmax()], one_way=True).any()


def play_one_step(game):
    """Run right, shoot beetles, and jump at walls, gaps and spikes."""
    world, keys = game.world, game.input
    hero, hazards = world["hero"], world.maps["level"].layers["hazards"]
    (x, y), body = hero.transform.position, hero.get(es.Body)
    across, down = (world["beetles"].transform.position - (x, y)).T
    in_line = across[(across > 0) & (across < 110) & (abs(down) < 8)]
    threat = (
        len(in_line) and not world.solid_at([(x + on, y - 10) for on in range(0, int(min(in_line)), 8)]).any()
    )
    if threat and world.steps % 8 == 0:
        keys.tap("fire")
    gap = deadly(world, x + 2, y)
    if body.on_floor and not keys.held("jump") and (body.on_wall or gap or hazards.tile_at((x + 20, y - 4))):
        keys.press("jump")
    elif hero.motion.velocity[1] >= 0:
        keys.release("jump")
    overshoots = hero.motion.velocity[1] > 0 and not gap and deadly(world, x + 20, y)
    (keys.release if overshoots or (threat and body.on_floor) else keys.press)("right")
    game.step()


def test_a_play_through_reaches_the_goal_and_replays(game, tmp_path):
    world, seen = game.world, set()
    with game.record_input(tmp_path / "run.json"):
        while "goal" in world:
            play_one_step(game)
            seen.add(world["hero"].animator.action)
            assert world.time < 40, f"stuck at {world['hero'].transform.position}"
    assert "beam" not in seen  # it never had to start again
    assert seen >= {"run", "jump", "shoot"}
    assert world["banner"].get(es.Text).text.startswith("YOU MADE IT")
    assert int(world["score"].get(es.Text).text) == 20 - len(world["coins"]) > 5
    assert len(world["beetles"]) < 4
    assert world.camera.position == pytest.approx((1680, 135))
    again = new_game()
    actions_over(again, 60)
    again.replay_input(tmp_path / "run.json")
    assert again.world.state_hash() == world.state_hash()
    game.input.tap("again")
    game.step()
    assert "goal" in game.world


def test_the_machine_chooses_each_action(game):
    game.input.tap("fire")
    assert actions_over(game, 30) == ["shoot", "idle"]
    game.input.press("left")
    assert actions_over(game, 5) == ["run"]
    game.input.press("jump")
    assert actions_over(game, 10) == ["run", "jump"]
    game.input.tap("fire")
    game.input.release("left")
    assert actions_over(game, 60) == ["jump_shoot", "jump", "idle"]


def test_run_and_shoot_keeps_the_stride_and_fires_from_the_muzzle(game):
    hero, shots, strides = game.world["hero"], game.world["shots"], []
    game.input.press("left")
    for step in range(45):
        if step == 5:
            game.input.tap("fire")
            x, y = hero.point("muzzle")
            assert x == pytest.approx(hero.transform.position[0] - 11)
        game.step()
        strides.append((hero.animator.action, hero.animator.frame))
        if step == 5:
            assert shots.transform.position.tolist() == [pytest.approx([x - 280 / 60, y])]
    assert [action for action, _ in itertools.groupby(a for a, _ in strides)] == ["run", "run_shoot", "run"]
    assert [frame for _, frame in strides] == [(step + 1) * 14 // 60 % 8 for step in range(45)]
    assert len(shots) == 0  # it burst on the wall


@pytest.mark.parametrize(
    ("place", "checkpoint"), [((328, 200), (72, 224)), ((1016, 220), (824, 176)), (None, (72, 224))]
)
def test_water_spikes_and_beetles_send_the_hero_back(game, place, checkpoint):
    hero = game.world["hero"]
    hero.transform.position = place or game.world["beetles"].transform.position[0]
    assert actions_over(game, 90)[-3:] == ["beam", "land", "idle"]
    assert tuple(hero.transform.position) == checkpoint


def test_beetles_stay_on_their_ledges(game):
    beetles = game.world["beetles"]
    start = beetles.transform.position.copy()
    game.world.time_scale = 4
    actions_over(game, 300)
    x, y = beetles.transform.position.T
    by_the_slope = (start[:, 0] > 352) & (start[:, 0] < 592)
    assert y[~by_the_slope].tolist() == start[~by_the_slope, 1].tolist()
    assert y[by_the_slope] == pytest.approx(np.interp(x[by_the_slope] + 7, (512, 544), (224, 192)), abs=0.01)
    assert (abs(beetles.motion.velocity[:, 0]) == 24).all()


def test_the_hero_runs_up_the_slope_and_down_without_leaving_the_ground(game):
    hero = game.world["hero"]
    game.world["beetles"].despawn()
    hero.transform.position = (490, 224)
    for key, height in (("right", 192), ("left", 224)):
        game.input.release()
        game.input.press(key)
        assert actions_over(game, 35) == ["run"]
        assert hero.transform.position[1] == height


def test_the_lift_takes_the_hero_to_the_roof(game):
    hero, lift = game.world["hero"], game.world["lift"]
    game.world["beetles"].despawn()
    hero.transform.position = (1078, 224)
    actions_over(game, 215)
    game.input.press("jump")
    assert actions_over(game, 60)[-2:] == ["jump", "idle"]
    for _ in range(115):
        game.step()
        assert hero.transform.position[1] == pytest.approx(lift.transform.position[1], abs=0.01)
        assert hero.animator.action == "idle"
    game.input.press("right")
    actions_over(game, 40)
    assert hero.transform.position[0] > 1104 and hero.transform.position[1] <= 96


def test_landing_on_a_beetle_defeats_it(game):
    hero, beetles = game.world["hero"], game.world["beetles"]
    hero.transform.position = beetles.transform.position[0] - (0, 20)
    assert "beam" not in actions_over(game, 60)
    assert len(beetles) == 7


def test_in_a_real_window(screen):  # noqa: F811
    def hero_at(x):
        def found(image):
            pixels = np.array(image.resize((480, 270), 0).crop((x - 8, 200, x + 8, 224)))
            return (pixels == (181, 183, 210)).all(axis=2).sum() > 12  # the robot's steel

        return found

    with screen.run(SCRIPT) as app:
        image = app.wait_for(hero_at(72), "the hero to arrive")
        assert not any(hero_at(x)(image) for x in (139, 203))
        app.key_down("Right")
        app.wait_for(hero_at(139), "the hero to reach the crate")
        for _ in range(15):  # a step or more each, to come to a stop: a running jump clears the wall too
            app.wait_for(lambda image, last=app.last_image: image != last, "the next frame")
        app.key_down("space")
        app.wait_for(hero_at(203), "the hero to jump it and stop at the wall")
        assert app.output == ""
