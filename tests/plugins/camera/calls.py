"""Random calls: the camera."""

import ecs_sprites as es


def call_move_the_camera(play):
    play.world.camera.set(position=play.point(), zoom=play.choice([1, 2]), smoothing=play.choice([0, 0.2]))


def call_follow(play):
    play.world.camera.follow(play.one(es.Transform))


def call_shake(play):
    play.world.camera.shake(3, 0.4)


def call_snap(play):
    play.world.camera.set(snap=play.chance(0.7), bounds=play.choice([None, (-9.5, -9, 99, 80.5)]))


def call_tween_the_camera(play):
    name, goal = play.choice([("zoom", 1), ("position", play.point()), ("rotation", 9)])
    play.world.tween(play.world.camera, name, duration=0.3, **{play.choice(["to", "by"]): goal})


def call_add_a_view(play):
    play.world.add_view(play.choice("ab"), (play.randrange(30), 4, 20, 16), zoom=0.5, layers=[0, "stage"])


def call_change_a_view(play):
    view = play.world.views[play.choice("ab")]
    view.follow(play.one(es.Transform), background=play.choice([None, "#00f8"]), shown=play.chance(0.8))
    view.snap = play.chance(0.5)
    view.shake(2, 0.2)


def call_tween_a_view(play):
    play.world.tween(play.world.views[play.choice("ab")], "position", to=play.point(), duration=0.3)
