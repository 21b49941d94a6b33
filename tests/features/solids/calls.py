"""Random calls: bodies."""

import ecs_sprites as es


def options(play):
    return {"collide": play.choice(["slide", "bounce", "turn", "despawn"])}


def call_move(play):
    play.world.move(play.target(es.Transform, es.SpriteRef), (play.randrange(-9, 9), play.randrange(20)))
