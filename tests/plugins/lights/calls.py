"""Random calls: light."""

import ecs_sprites as es


def call_change_the_lighting(play):
    play.world.lighting.set(
        ambient=play.choice(["white", "#203050"]), layers=play.choice([None, [0], [5, "stage"]])
    )


def call_spawn_lights(play):
    play.world.spawn_many(None, 3, position=play.point(), light_radius={"min": 1, "max": 30})


def call_fade_a_light(play):
    play.world.tween(play.one(es.Light), "light_color", to="red", duration=0.3)


def call_fade_the_ambient_light(play):
    play.world.tween(play.world.lighting, "ambient", to=play.choice(["white", "navy"]), duration=0.3)
