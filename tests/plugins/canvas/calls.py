"""Random calls: canvases."""


def setup(play):
    play.world.add_canvas("slate", (8, 8))


def call_paint(play):
    canvas = play.world.canvases["slate"]
    canvas.fill("red", (play.randrange(8), 0, 2, 2)) if play.chance(0.5) else canvas.paste("s")


def call_show_a_canvas(play):
    play.world.spawn("slate", position=play.point())
