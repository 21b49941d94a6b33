"""Random calls: timers and hit-stop."""

import ecs_sprites as es


def options(play):
    return {"timers": [{"name": play.choice("ab"), "every": {"min": 0.05, "max": 0.3}, "repeat": 4}]}


def call_start_a_timer(play):
    target = play.target(es.Transform) if play.chance(0.7) else None
    start = play.choice([play.world.after, play.world.every])
    start(play.choice([0.05, 0.4]), play.choice("abc"), target=target)


def call_cancel_timers(play):
    play.world.cancel_timers(
        play.choice("abc"), target=play.target(es.Transform) if play.chance(0.7) else None
    )


def call_hit_stop(play):
    play.world.hit_stop(0.03)


def look_at_timers(play):
    play.world.time_left("a")
    play.world.time_left("b", target=play.target(es.Transform))
    play.world.event_positions("timer")
