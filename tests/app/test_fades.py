import pytest

import ecs_sprites as es


def make():
    game = es.Director()
    for name, color in (("title", (200, 0, 0)), ("play", (0, 200, 0)), ("pause", (0, 0, 0, 0))):
        game.add(name, lambda color=color, **_: es.World((4, 4), background=color, step_rate=10))
    return game


def films(game, steps):
    seen = []
    for _ in range(steps):
        game.step()
        seen.append((game.stack[-1], game.render("software").getpixel((1, 1))[:3]))
    return seen


def test_the_scene_changes_under_full_cover():
    game = make()
    with game.fade(0.4, "blue"):
        game.switch("play", fade="a keyword of the game's own")
    assert films(game, 5) == [
        ("title", (100, 0, 128)),
        ("play", (0, 0, 255)),
        ("play", (0, 100, 128)),
        ("play", (0, 200, 0)),
        ("play", (0, 200, 0)),
    ]


def test_a_system_that_asks_in_every_step_gets_one_fade_and_it_replays(tmp_path):
    def paused():
        game = make()
        game.push("pause")

        @game.world.add_system
        def leave(world, dt):
            if world.input.held("q"):
                with game.fade(0.6):
                    game.pop()
                    game.switch("play")
            if world.input.pressed("p"):
                game.pop()

        return game

    game = paused()
    with game.record_input(tmp_path / "run.json"):
        game.input.press("q")
        game.step()
        game.input.press("p")
        assert [name for name, _ in films(game, 3)] == ["pause", "play", "play"]
    assert game.stack == ("play",) and paused().replay_input(tmp_path / "run.json")


def test_a_fade_that_begins_as_another_ends_does_not_jump():
    game = make()
    with game.fade(0.8):
        game.switch("play")
    films(game, 6)
    with game.fade(0.8):
        game.switch("title")
    assert films(game, 2) == [("play", (0, 50, 0)), ("title", (0, 0, 0))]


def test_no_time_is_a_cut_and_a_mistake_starts_nothing():
    game = make()
    with pytest.raises(es.UnknownNameError), game.fade():
        game.switch("play")
        game.push("plya")
    assert films(game, 9)[-1] == ("title", (200, 0, 0))
    with game.fade(0):
        game.switch("play")
    assert game.stack == ("play",)


def test_fullscreen_is_the_players_and_no_scene_or_save_takes_it_back(tmp_path):
    (tmp_path / "scene.toml").write_text("window.fullscreen = true")
    game = es.Director()
    game.add("any", tmp_path / "scene.toml")
    assert game.world.display.fullscreen
    snapshot = game.world.snapshot()
    game.push("any")
    game.world.display.fullscreen = False
    game.pop()
    game.world.restore(snapshot)
    game.switch("any")
    assert not game.world.display.fullscreen


def test_a_saved_game_can_be_faded_to(tmp_path):
    game = make()
    game.switch("play")
    game.save(tmp_path / "a.esw")
    game.switch("title")
    with game.fade(0.4):
        game.load(tmp_path / "a.esw")
    assert [name for name, _ in films(game, 2)] == ["title", "play"]
