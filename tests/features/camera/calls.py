"""Random calls: the camera."""

import ecs_sprites as es


def call_move_the_camera(play):
    play.world.camera.set(position=play.point(), zoom=play.choice([1, 2]), smoothing=play.choice([0, 0.2]))


def call_follow(play):
    play.world.camera.follow(play.one(es.Transform))
