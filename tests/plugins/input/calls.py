"""Random calls: input."""


def setup(play):
    play.world.input.bind("jump", "space")


def call_press(play):
    play.choice([play.world.input.press, play.world.input.release])(play.choice(["jump", "space", "z"]))


def call_rebind(play):
    play.world.input.bind("jump", play.choice(["space", "z"]))
    play.world.input.screen_pointer = play.point()


def call_pad_and_text(play):
    play.world.input.press("pad1_left_trigger", strength=play.choice([0.25, 1]))
    play.world.input.type(play.choice(["", "a"]))
    play.world.input.rebind(play.choice([None, "jump"]))
