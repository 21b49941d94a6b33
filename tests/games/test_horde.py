import runpy

import numpy as np

import ecs_sprites as es
from tests.window import ROOT, screen  # noqa: F401

SCRIPT = ROOT / "scenes" / "horde" / "game.py"


def new_game():
    return runpy.run_path(str(SCRIPT))["game"]


def text(world, name):
    return world[name].get(es.Text).text


def run(game, steps):
    for _ in range(steps):
        game.step()


def test_the_hero_runs_the_horde_follows_and_so_does_the_camera():
    game = new_game()
    game.step()
    world = game.world
    hero, enemies = world["hero"], world["enemies"]
    assert (len(enemies), hero.animator.action, text(world, "score")) == (10_000, "idle", "10,000 LEFT")
    game.input.press("left")
    run(game, 30)
    assert (hero.animator.action, hero.sprite_ref.flip_x) == ("run", True)
    assert hero.transform.position[0] < world.camera.position[0] < 1000
    game.input.release()
    before = world.flow_fields["hunt"].distance(enemies)
    run(game, 30)
    assert np.mean(world.flow_fields["hunt"].distance(enemies) < before - 1) > 0.95
    sideways = np.abs(enemies.motion.velocity[:, 0]) > 0.01
    assert (enemies.sprite_ref.flip_x == (enemies.motion.velocity[:, 0] < 0))[sideways].all()


def test_walls_stop_everyone_and_the_horde_keeps_apart():
    game = new_game()
    game.step()
    world = game.world
    hero, enemies = world["hero"], world["enemies"]
    hero.transform.position = (900, 940)
    game.input.press("up")
    run(game, 240)
    assert hero.transform.position == (900, 904) and len(world["walls"]) == world.grids["walls"].cells.sum()
    position = enemies.transform.position
    assert not world.solid_at(position - (0, 4)).any()
    assert np.mean(np.hypot(*(position[world.nearest(enemies, enemies)] - position).T) < 6) < 0.01


def test_a_swing_kills_on_its_marker_and_the_dead_go_after_their_animation():
    game = new_game()
    game.step()
    world = game.world
    hero, enemies = world["hero"], world["enemies"]
    ahead, behind = enemies[0], enemies[1]
    ahead.transform.position, behind.transform.position = (1046, 1024), (990, 1024)
    game.input.tap("attack")
    run(game, 7)
    assert (hero.animator.action, ahead.animator.action, len(world["bolts"])) == ("attack", "walk", 0)
    run(game, 2)
    assert (ahead.animator.action, behind.animator.action, len(world["bolts"])) == ("die", "walk", 9)
    run(game, 18)
    assert hero.animator.action == "idle" and ahead.alive
    run(game, 15)
    assert not ahead.alive and behind.alive


def test_standing_still_loses_and_enter_starts_again():
    game = new_game()
    while game.stack == ("play",) and game.world.time < 30:
        game.step()
    assert text(game.world, "verdict") == "THE HORDE WINS"
    game.input.tap("enter")
    run(game, 2)
    assert (game.stack, len(game.world["enemies"])) == (("play",), 10_000)


def test_a_player_who_faces_the_nearest_enemy_wins():
    game = new_game()
    game.step()
    world = game.world
    hero, enemies = world["hero"], world["enemies"]
    world.input.press("attack")
    while game.stack == ("play",) and world.time < 300:
        world.input.release("left", "right", "up", "down")
        target = world.nearest(enemies, hero, where=~enemies.animator.playing("die"))
        if target is not None:
            x, y = enemies[target].transform.position - hero.transform.position
            across = ["right" if x > 0 else "left"] * (abs(x) > abs(y) / 2)
            world.input.press(*across, *["down" if y > 0 else "up"] * (abs(y) > abs(x) / 2))
        run(game, 3)
    assert text(game.world, "verdict").startswith("YOU WIN IN ")
    assert text(world, "score") == "0 LEFT"


def health(image):
    """How many logical pixels of the health bar are red."""
    row = np.asarray(image.resize((640, 360), 0)).astype(int)[18, 12:132]
    return int((row[:, 0] > row[:, 2] + 60).sum())


def test_in_a_real_window(screen):  # noqa: F811
    def score(image):
        return (np.asarray(image.resize((640, 360), 0))[8:30, 480:] == 255).all(axis=2).tobytes()

    with screen.run(SCRIPT) as app:
        first = app.wait_for(lambda image: health(image) == 120)
        assert app.title == "Horde"
        app.key_down("space")
        app.wait_for(lambda image: score(image) != score(first), "a kill")
        app.key_up("space")
        app.key_down("Left")
        app.wait_for(lambda image: 0 < health(image) < 120, "a wound")
        app.key_up("Left")
        app.wait_for(lambda image: health(image) == 0, "the end")
        app.wait_for(lambda image: app.tap("Return") or health(image) == 120, "a new game")
        app.tap("Escape")
        assert app.wait_exit() == 0 and app.output == ""
