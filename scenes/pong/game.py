"""Pong against the computer: python scenes/pong/game.py"""

from pathlib import Path

import numpy as np

import ecs_sprites as es

HERE = Path(__file__).parent
WINNING_SCORE = 5
PLAYER_SPEED, COMPUTER_SPEED, SERVE_SPEED, TOP_SPEED = 170, 85, 120, 330  # pixels a second

game = es.Director()


def on_press(world, action, function):
    world.add_system(lambda world, dt: world.input.pressed(action) and function())


@game.scene("title", HERE / "title.toml")
def title(world):
    on_press(world, "start", lambda: game.switch("play"))


@game.scene("play", HERE / "play.toml")
def play(world):
    ball, player, computer = world["ball"], world["player"], world["computer"]
    scores = [world[name].get(es.Text) for name in ("player_score", "computer_score")]
    on_press(world, "pause", lambda: game.push("pause"))

    def serve(direction):
        ball.transform.position = (160, 90)
        ball.motion.velocity = (direction * SERVE_SPEED, world.random.uniform(-70, 70))

    @world.add_system
    def move_paddles(world, dt):
        chase = np.clip((ball.transform.position[1] - computer.transform.position[1]) / 8, -1, 1)
        steer = world.input.axis("up", "down")
        for paddle, speed in ((player, steer * PLAYER_SPEED), (computer, chase * COMPUTER_SPEED)):
            x, y = paddle.transform.position
            paddle.transform.position = (x, np.clip(y + speed * dt, 20, 160))

    @world.add_system
    def move_ball(world, dt):
        (x, y), (across, _) = ball.transform.position, ball.motion.velocity
        paddle = player if across < 0 else computer
        if world.overlaps(ball, paddle):
            down = (y - paddle.transform.position[1]) * 9  # the further from its middle, the steeper
            ball.motion.velocity = (np.clip(-1.08 * across, -TOP_SPEED, TOP_SPEED), down)
        elif not -20 < x < 340:
            scorer = scores[1] if x < 0 else scores[0]
            scorer.text = str(int(scorer.text) + 1)
            serve(np.sign(across))
            if int(scorer.text) == WINNING_SCORE:
                game.switch("over", mine=int(scores[0].text), theirs=int(scores[1].text))

    serve(-1)


@game.scene("pause", HERE / "pause.toml")
def pause(world):
    def leave():
        game.pop()
        game.switch("title")

    on_press(world, "pause", game.pop)
    on_press(world, "quit", leave)


@game.scene("over", HERE / "over.toml")
def over(world, mine, theirs):
    world["verdict"].get(es.Text).text = "YOU WIN" if mine > theirs else "GAME OVER"
    world["score"].get(es.Text).text = f"{mine} - {theirs}"
    on_press(world, "start", lambda: game.switch("play"))


if __name__ == "__main__":
    es.run(game)
