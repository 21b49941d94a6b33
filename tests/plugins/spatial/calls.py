"""Random calls: searches, whose results change the world."""

import ecs_sprites as es


def call_despawn_what_is_near(play):
    group = play.group(es.Transform)
    group.despawn(play.world.within(group, play.point(), 9))


def call_mark_overlaps(play):
    group, other = play.group(es.Transform, es.SpriteRef), play.target(es.Transform, es.SpriteRef)
    mine, _ = play.world.overlaps(group, other)
    group.sprite_ref.flip_y[mine] = True


def call_mark_exact_overlaps_with_a_list(play):
    group, others = (
        play.group(es.Transform, es.SpriteRef),
        [play.target(es.Transform, es.SpriteRef) for _ in "ab"],
    )
    group.sprite_ref.flip_x[play.world.overlaps(group, others, exact=True).a] = True


def call_despawn_the_nearest_two(play):
    group = play.group(es.Transform)
    group.despawn(play.world.nearest(group, play.point(), k=2))


def call_despawn_what_is_picked(play):
    if found := play.world.pick(play.point()):
        found.despawn()
