import runpy

import numpy as np
import pytest

import ecs_sprites as es
from tests.window import ROOT, screen  # noqa: F401

SCRIPT = ROOT / "scenes" / "pong" / "game.py"


def new_game():
    return runpy.run_path(str(SCRIPT))["game"]


def press(game, key):
    game.input.tap(key)
    game.step()


def text(game, name):
    return game.world[name].get(es.Text).text


def play_out(game, aim):
    """Steer the paddle's middle to `aim(ball)` until the game is over."""
    for _ in range(60 * 300):
        if game.stack != ("play",):
            return
        gap = aim(game.world["ball"]) - game.world["player"].transform.position[1]
        game.input.release()
        if abs(gap) > 2:
            game.input.press("down" if gap > 0 else "up")
        game.step()
    pytest.fail("the game did not end")


def with_the_edge(ball):
    """Where the ball will arrive, and a little aside for a steep return."""
    (x, y), (across, down) = ball.transform.position, ball.motion.velocity
    if across > 0:
        return 90
    arrives = 8 + 164 - abs((y + down * max(x - 24, 0) / -across - 8) % 328 - 164)
    return arrives + (14 if arrives < 90 else -14)


def test_a_good_player_wins_and_the_match_replays(tmp_path):
    game = new_game()
    with game.record_input(tmp_path / "match.json"):
        assert game.stack == ("title",)
        press(game, "space")
        play_out(game, with_the_edge)
    assert (game.stack, text(game, "verdict")) == (("over",), "YOU WIN")
    assert text(game, "score").startswith("5 - ")
    assert new_game().replay_input(tmp_path / "match.json")
    press(game, "enter")
    assert (game.stack, text(game, "player_score")) == (("play",), "0")


def test_a_player_who_dodges_loses():
    game = new_game()
    press(game, "space")
    play_out(game, lambda ball: 0 if with_the_edge(ball) > 90 else 180)
    assert (text(game, "verdict"), text(game, "score")) == ("GAME OVER", "0 - 5")


def test_pause_holds_the_ball_dims_the_court_and_can_give_up():
    game = new_game()
    press(game, "space")
    ball, bright = game.world["ball"], game.render().getpixel((16, 90))
    press(game, "p")
    position = ball.transform.position
    for _ in range(10):
        game.step()
    assert (game.stack, ball.transform.position) == (("play", "pause"), position)
    assert 60 < game.render().getpixel((16, 90))[2] < bright[2] / 2
    press(game, "escape")
    game.step()
    assert ball.transform.position != position
    press(game, "p")
    press(game, "q")
    assert game.stack == ("title",)


def paddle_y(image):
    """The middle of the bright blue paddle in logical pixels, if it is there."""
    column = np.asarray(image.resize((320, 180), 0)).astype(int)[5:175, 14:18]
    rows = ((column[..., 2] > 170) & (column[..., 2] > column[..., 0] + 60)).any(axis=1).nonzero()[0]
    return rows.mean() + 5 if len(rows) > 16 else None


def test_in_a_real_window(screen):  # noqa: F811
    with screen.run(SCRIPT) as app:
        app.wait_for(lambda image: image.getpixel((0, 0)) == (0x22, 0x1A, 0x3F))
        assert app.title == "Pong"
        app.tap("space")
        app.wait_for(paddle_y)
        app.key_down("Up")
        app.wait_for(lambda image: (paddle_y(image) or 90) < 24)
        app.key_up("Up")
        app.tap("Escape")
        app.wait_for(lambda image: paddle_y(image) is None)
        app.tap("p")
        app.wait_for(lambda image: (paddle_y(image) or 90) < 24)
        app.tap("p")
        app.wait_for(lambda image: paddle_y(image) is None)
        app.tap("q")
        app.wait_for(lambda image: image.getpixel((0, 0)) == (0x22, 0x1A, 0x3F))
        app.tap("Escape")
        assert app.wait_exit() == 0 and app.output == ""
