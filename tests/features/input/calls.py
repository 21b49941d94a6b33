"""Random calls: input."""


def setup(play):
    play.world.input.bind("jump", "space")


def call_press(play):
    play.choice([play.world.input.press, play.world.input.release])(play.choice(["jump", "space", "z"]))


def call_rebind(play):
    play.world.input.bind("jump", play.choice(["space", "z"]))
    play.world.input.screen_pointer = play.point()
