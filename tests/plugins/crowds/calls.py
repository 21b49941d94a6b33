"""Random calls: separation and flow fields."""

import ecs_sprites as es


def setup(play):
    play.world.flow_field((30, 20), name="home")


def options(play):
    flow = play.choice(list(play.world.flow_fields))
    return {"separation": {"min": 1, "max": 9}, "flow": flow, "flow_speed": {"min": 0, "max": 90}}


def call_name_a_field(play):
    names = sorted(play.world)
    goals = [play.point(), *play.sample(names, min(len(names), 1))]
    play.world.flow_field(
        goals,
        clearance=play.choice([0, 9]),
        passes=play.choice([(), "door"]),
        name=play.choice(["home", "away"]),
    )


def call_follow(play):
    play.target(es.Crowd).get(es.Crowd).flow = play.choice([None, "home", "away"])


def call_steer_by_hand(play):
    target = play.target(es.Transform, es.Motion)
    target.motion.velocity = play.world.flow_field(play.target(es.Transform)).direction(target) * 20


def look_at_ways(play):
    field = play.world.flow_fields["home"]
    path = play.world.find_path(play.point(), play.point(), partial=play.chance(0.5))
    return field.distance(play.target(es.Transform)), path
