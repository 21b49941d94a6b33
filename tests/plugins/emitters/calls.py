"""Random calls: emitters."""

import ecs_sprites as es
from tests.plugins.tweens.calls import some_tween


def options(play):
    timing = play.choice([{"rate": 9, "prewarm": True}, {"bursts": [{"count": 2, "every": 0.2}]}])
    looks = play.choice([{"sprite": "t"}, {"text": "+1"}, {"sprite": "s", "tweens": [some_tween(play)]}])
    return {"emitter": {"lifetime": {"min": 0.1, "max": 0.4}, "velocity": (0, -9), **timing, **looks}}


def call_add_an_emitter(play):
    play.target(es.Transform).add(es.Emitter(options(play)["emitter"]))


def call_emit(play):
    play.world.emit(play.target(es.Emitter, es.Transform), 2)
