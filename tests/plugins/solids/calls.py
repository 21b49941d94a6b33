"""Random calls: bodies, solids and rays."""

import ecs_sprites as es


def setup(play):
    play.world.add_grid(["#..#", "...."], 8, position=(20, 10), name="walls")


def options(play):
    return {"collide": play.choice(["slide", "bounce", "turn", "despawn"])}


def call_move(play):
    play.world.move(play.target(es.Transform, es.SpriteRef), (play.randrange(-9, 9), play.randrange(20)))


def call_make_solid(play):
    play.target(es.Transform, es.SpriteRef).add(
        es.SolidBox,
        solid=play.choice([True, True, "one_way", False]),
        pushable=play.chance(0.4),
        solid_kind=play.choice([None, "crate"]),
    )


def call_change_a_cell(play):
    play.world.grids["walls"][play.randrange(2), play.randrange(4)] = play.chance(0.5)


def call_swap_the_grid(play):
    play.world.grids["walls"].remove()
    play.world.add_grid([[0, 1, 1, 0]] * 2, 6, position=play.point(), name="walls", one_way=play.chance(0.3))


def call_shoot(play):
    if struck := play.world.raycast(
        play.point(), play.point(), play.target(es.Transform, es.SpriteRef)
    ).entity:
        struck.transform.rotation += 10


def look_at_solids(play):
    play.world.raycast(play.group(es.Transform), play.point(), one_way=True)
    play.world.solid_at(play.point())


def call_knock(play):
    velocity = (play.randrange(-200, 200), play.randrange(-200, 200))
    play.world.knock(play.target(es.Transform, es.Motion), velocity, play.choice([0, 0.02, 0.3]))


def call_pass_a_kind(play):
    play.target(es.Transform, es.SpriteRef).add(
        es.Body, passes=play.choice([[], ["crate"], ["crate", "door"]])
    )
