"""Random calls: text."""

import ecs_sprites as es


def _look(play):
    return {
        "wrap": play.choice([0, 12, 30.5]),
        "markup": play.chance(0.5),
        "shadow": play.choice(["transparent", "navy"]),
        "shadow_offset": (play.randrange(3), 1),
        "reveal": play.randrange(9),
    }


def options(play):
    return {"outline": play.choice(["black", "transparent"])}


def call_spawn_text(play):
    look = {key: value for key, value in {**_look(play), **options(play)}.items() if play.chance(0.5)}
    texts = {"choice": ["a", "two\nlines", "some [color=red]red words[/color]"]}
    if play.chance(0.7):
        play.world.spawn(text=texts, position=play.point(), align="center", **look)
    else:
        play.world.spawn_many(None, 3, text=texts, position=play.point(), **look)


def call_change_text(play):
    play.target(es.Text).get(es.Text).text = play.randrange(1000)


def call_change_the_look_of_text(play):
    setattr(play.target(es.Text).get(es.Text), *play.choice(list(_look(play).items())))


def call_reveal_text(play):
    play.world.tween(play.target(es.Text), "reveal", start=0, to=12, duration=0.2)


def look_at_text(play):
    text = play.target(es.Text).get(es.Text)
    return text.size, text.length


def look_with_one_off_text(play):
    play.world.draw_text("once [color=red]only", play.point(), **_look(play), **options(play))


def look_as_a_notebook_does(play):
    return play.world._repr_png_(), repr(play.group())
