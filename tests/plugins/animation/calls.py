"""Random calls: playback, state machines and events."""

import numpy as np

import ecs_sprites as es
from tests.plugins.sprite.calls import ACTIONS, SHAPES
from tests.sprites import make_sprite

NAMES = ["walk", "hurt", "run"]


def flip(event):
    if event.entity.has(es.SpriteRef):
        event.entity.sprite_ref.flip_y = not event.entity.sprite_ref.flip_y


def setup(play):
    play.world.on("finished", flip)
    actions = {
        name: {**keys, "frames": [*keys["frames"], *reversed(keys["frames"])]}
        for name, keys in ACTIONS.items()
    }
    play.world.add_sprite("turning", make_sprite(actions=actions, directions=["down", "left"], **SHAPES))


def options(play):
    return {
        "action": {"choice": ["run", ["hurt", "walk"], "hurt"]},
        "phase": {"min": 0, "max": 1},
        "speed": {"min": 0.5, "max": 2},
        "facing": {"choice": ["up", "right"]},
        "face_velocity": True,
        "despawn_when_finished": True,
    }


def call_play(play):
    target, actions = play.target(es.Animator), play.choices(NAMES, k=play.randint(1, 3))
    play.choice([target.animator.play, target.animator.enqueue])(*actions, where=play.where(target))


def call_play_each(play):
    group = play.group(es.Animator)
    group.animator.play(np.array(play.choices(NAMES, k=len(group))))


def call_face(play):
    target = play.target(es.Animator, es.SpriteRef)
    if play.chance(0.5):
        target.sprite_ref.sprite = "turning"
    target.animator.face((play.randint(-1, 1), play.randint(-1, 1)), where=play.where(target))


def call_control(play):
    target = play.target(es.Animator)
    getattr(target.animator, play.choice(["pause", "resume", "stop"]))(where=play.where(target))


def call_seek(play):
    play.target(es.Animator).animator.seek(phase=play.random())


def call_set_speed(play):
    play.target(es.Animator).animator.speed = play.choice([0, 0.3, 1, 7])


def call_machine(play):
    animator = play.target(es.Animator).animator
    animator.trigger("ouch") if play.chance(0.5) else animator.set(fast=play.chance(0.5))


def look_at_playback(play):
    animator = play.target(es.Animator).animator
    return list(play.world.events), animator.action, animator.progress, animator.queue, animator.speed
