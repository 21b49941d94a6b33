"""Random calls: tweens."""

import ecs_sprites as es


def some_tween(play):
    name, goal = play.choice([("position", (3, 4)), ("alpha", 9), ("scale", {"min": 1, "max": 2})])
    timing = {"duration": 0.3, "delay": play.choice([0, 0.1]), "mode": play.choice(["once", "pingpong"])}
    return {"property": name, play.choice(["to", "by"]): goal, **timing}


def options(play):
    return {"tweens": [some_tween(play)]}


def call_tween(play):
    target = play.target(es.Transform, es.SpriteRef)
    play.world.tween(target, where=play.where(target), **some_tween(play))


def call_tween_another_field(play):
    target, name = play.choice([(es.Motion, "spin"), (es.Animator, "speed"), (es.SpriteRef, "cutoff")])
    play.world.tween(play.target(es.Transform, target), name, by=2, duration=0.2, repeat=2, mode="pingpong")


def call_ask_for_events(play):
    play.world.enable_events(play.choice(["tweened", "expired"]), enabled=play.chance(0.8))


def call_stop_tweens(play):
    play.world.stop_tweens(play.target(es.Transform))
