"""Random calls: velocity and edges."""

import ecs_sprites as es


def options(play):
    edges = play.choice(["bounce", "wrap", "despawn"])
    return {
        "velocity": {"min": (-40, -40), "max": (40, 40)},
        "acceleration": (0, 30),
        "spin": 9,
        "drag": {"min": 0, "max": 3},
        "max_speed": 30,
        "edges": edges,
    }


def call_push(play):
    play.target(es.Motion).motion.velocity = (play.randrange(-50, 50), play.randrange(-50, 50))
