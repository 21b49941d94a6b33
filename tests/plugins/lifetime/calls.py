"""Random calls: lifetimes."""

import ecs_sprites as es


def options(play):
    return {"lifetime": {"min": 0.1, "max": 2}}


def call_give_a_lifetime(play):
    play.target().add(es.Lifetime(play.random()))
