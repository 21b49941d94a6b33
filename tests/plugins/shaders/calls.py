"""Random calls: materials."""

import ecs_sprites as es

CODE = "uniform float amount; vec4 shade(vec2 uv) { return art(uv) * amount; }"


def setup(play):
    play.world.add_material("faint", code=CODE, enabled=False)


def call_change_a_material(play):
    play.world.materials["faint"]["amount"] = play.random()
    play.one(es.SpriteRef).sprite_ref.material = play.choice([None, "faint"])
