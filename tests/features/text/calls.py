"""Random calls: text."""

import ecs_sprites as es


def call_spawn_text(play):
    play.world.spawn(text={"choice": ["a", "two\nlines"]}, position=play.point(), align="center")


def call_change_text(play):
    play.target(es.Text).get(es.Text).text = play.randrange(1000)
