"""Random calls: triggers."""

import ecs_sprites as es


def call_watch(play):
    a = [play.target(es.SpriteRef, es.Transform) for _ in range(play.choice([1, 3]))]
    b = {"b": play.target(es.Transform), "radius_b": 20} if play.chance(0.7) else {}
    play.world.watch(a, name=play.choice("ab"), **b)


def call_unwatch(play):
    play.world.unwatch(play.choice("abc"))


def look_at_triggers(play):
    play.world.event_positions("entered")
    play.group(es.Transform).events("exited", "a")
