"""Random calls: shapes, sizes and palettes."""

import ecs_sprites as es


def call_spawn_a_shape(play):
    play.world.spawn(shape=play.choice(["rect", "circle", "line"]), size=(9, 5), position=play.point())


def call_restyle(play):
    looks = [("size", (7, 3)), ("size", None), ("tiled", True), ("outline", "red"), ("filter", "smooth")]
    setattr(play.one(es.SpriteRef).sprite_ref, *play.choice([*looks, ("palette", "ice"), ("palette", None)]))


def look_at_one_off_shapes(play):
    play.world.draw_circle(play.point(), 4)
    play.world.draw_rect((0, 0, 5, 2), on=play.one(es.Transform))
    play.world.draw_polyline([(1, 1), (9, 2), (3, 8)], width=3, alpha=90)
