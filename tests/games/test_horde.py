import runpy
import shutil
import subprocess
import sys
import wave

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.cli import main
from tests.window import ROOT, screen  # noqa: F401

SCRIPT = ROOT / "scenes" / "horde" / "game.py"


def launch():
    return runpy.run_path(str(SCRIPT))["game"]


def new_game():
    game = launch()
    game.switch("play")
    return game


def tap(game, *keys):
    for key in keys:
        game.input.tap(key)
        game.step()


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
    ahead.animator.speed = 1  # each has a random one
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
    assert game.world.audio.current_music == "calm"
    tap(game, "enter")
    run(game, 16)
    assert (game.stack, len(game.world["enemies"])) == (("play",), 10_000)


def test_a_pad_plays_it_from_the_title_to_a_win_and_the_recording_replays(tmp_path):
    game, heard, rewards = launch(), set(), 0
    with game.record_input(tmp_path / "win.json"):
        tap(game, "pad1_a")
        run(game, 16)
        world = game.world
        hero, enemies = world["hero"], world["enemies"]
        while game.stack[-1] != "over" and world.time < 300:
            game.input.release()
            if game.stack[-1] == "level":
                tap(game, *["pad1_left"] * (rewards % 3 == 2), "pad1_a")
                rewards += 1
                continue
            target = world.nearest(enemies, hero, where=~enemies.animator.playing("die"))
            if target is not None:
                x, y = enemies[target].transform.position - hero.transform.position
                ways = ["right" if x > 0 else "left"] * (abs(x) > abs(y) / 2)
                ways += ["down" if y > 0 else "up"] * (abs(y) > abs(x) / 2)
                game.input.press("pad1_x", *(f"pad1_left_stick_{way}" for way in ways))
            for _ in range(3):
                if game.stack == ("play",):
                    game.step()
                    heard.update(each.name for each in world.audio.played)
    assert text(game.world, "verdict").startswith("YOU WIN IN ") and text(world, "score") == "0 LEFT"
    assert rewards == 9 and heard >= {"swing", "slay"}
    assert launch().replay_input(tmp_path / "win.json")


def test_a_saved_fight_continues_in_another_run_as_it_would_have():
    game, unbroken = new_game(), new_game()
    for each in (game, unbroken):
        each.input.press("attack")
        run(each, 60)
        tap(each, "pause")
    tap(game, "menu_up", "enter")
    run(game, 16)
    assert game.stack == ("title",)
    tap(unbroken, "escape")
    game = launch()
    assert game.world.menu("title").focus == "continue"
    game.input.press("space")
    tap(game, "enter")
    while game.stack == ("title",):
        game.step()
    for each in (game, unbroken):
        run(each, 60)
    assert len(game.world["enemies"]) < 10_000
    assert np.array_equal(*(each.world["enemies"].transform.position for each in (game, unbroken)))


def test_a_damaged_save_is_not_offered():
    runpy.run_path(str(SCRIPT))["data"].slot("battle").write_bytes(b"PK")
    assert launch().world.menu("title").focus == "play"


def test_settings_hold_in_the_next_run():
    game = launch()
    tap(game, "menu_down", "enter", "menu_left", "menu_up", "menu_up", "enter", "k", "escape")
    assert game.stack == ("title",)
    game = launch()
    tap(game, "enter")
    run(game, 16)
    assert game.world.audio.volumes["music"] == 0.7 and game.world.audio.current_music == "battle"
    assert game.input.bindings["attack"] == ("k", "pad_x", "pad_right_trigger")


def test_the_script_reproduces_every_sound(tmp_path):
    def samples(path):
        with wave.open(str(path)) as file:
            return np.frombuffer(file.readframes(-1), "<i2").astype(int)

    subprocess.run([sys.executable, ROOT / "scenes/make_sounds.py", tmp_path], check=True)
    committed = sorted((SCRIPT.parent / "sounds").iterdir())
    assert [path.name for path in committed] == sorted(path.name for path in tmp_path.iterdir())
    for path in committed:
        assert abs(samples(path) - samples(tmp_path / path.name)).max() <= 1


def pixels(image):
    return np.asarray(image.resize((640, 360), 0)).astype(int)


def health(image):
    """How many logical pixels of the health bar are red."""
    row = pixels(image)[18, 12:132]
    return int((row[:, 0] > row[:, 2] + 60).sum())


def focus_on(y):
    """Whether the menu's item with its top edge there has the focus."""
    return lambda image: (pixels(image)[y, 230:410, :3] == (255, 216, 96)).all()


def test_it_is_built_and_played_elsewhere_with_real_keys(screen, tmp_path):  # noqa: F811
    def score(image):
        return (pixels(image)[8:30, 480:] == 255).all(axis=2).tobytes()

    pytest.importorskip("PyInstaller")
    assert main(["build", str(SCRIPT), "-o", str(tmp_path / "dist")]) == 0
    program = shutil.move(tmp_path / "dist", tmp_path / "elsewhere") / "game"
    with screen.start([program], {"DISPLAY": screen.display, "HOME": str(tmp_path)}, tmp_path) as app:
        app.wait_for(focus_on(209), "the title")
        assert app.title == "Horde"
        app.tap("Return")
        first = app.wait_for(lambda image: health(image) == 120, "the fight")
        app.key_down("space")
        app.wait_for(lambda image: score(image) != score(first), "a kill")
        app.key_up("space")
        app.tap("Escape")
        app.wait_for(focus_on(146), "the pause")
        app.tap("Up")
        app.wait_for(focus_on(222), "save and leave")
        app.tap("Return")
        app.wait_for(focus_on(175), "the title, at continue")
        app.tap("Return")
        app.wait_for(lambda image: health(image) > 0 and score(image) != score(first), "the saved fight")
        app.wait_for(focus_on(205), "the end")
        app.tap("Escape")
        app.wait_for(focus_on(175), "the title")
        app.tap("Up")
        app.wait_for(focus_on(277), "quit")
        app.tap("Return")
        assert app.wait_exit() == 0 and "Traceback" not in app.output
    assert list(tmp_path.glob(".local/share/*Horde/**/battle*"))
