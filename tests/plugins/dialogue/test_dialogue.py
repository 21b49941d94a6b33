import numpy as np
import pytest

import ecs_sprites as es

LONG = " ".join(f"word{n}" for n in range(60))


def tap(world, *keys):
    for key in keys:
        world.input.tap(key)
        world.step()


def pages_of(world, speech):
    pages = []
    while not speech.done:
        tap(world, "enter")
        pages.append(speech.text)
        tap(world, "enter")
    return pages


def count(world, color):
    return (world.render_array("software")[..., :3] == color).all(axis=2).sum()


def test_it_types_itself_while_time_stands_still_and_a_key_skips_and_then_closes():
    world = es.World((320, 180))
    world.time_scale = 0
    speech = world.say("Good morning", speed=20, color="#ff00ff")
    assert count(world, (255, 0, 255)) == 0
    for _ in range(13):
        world.step()
    some = count(world, (255, 0, 255))
    assert speech.text == "Good" and some
    tap(world, "space")
    assert speech.text == "Good morning" and count(world, (255, 0, 255)) > 2 * some
    tap(world, "mouse_left")
    assert speech.done and world.speech is None and count(world, (0, 0, 0)) == 320 * 180


@pytest.mark.parametrize("text", [LONG, LONG.replace(" ", "\n"), "x" * 500, LONG.replace("5 ", "5\n\n")])
def test_pages_lose_no_letter_and_stay_in_the_box(text):
    world = es.World((200, 120))
    pages = pages_of(world, world.say(text, lines=2))
    assert len(pages) > 2 and "".join("".join(pages).split()) == "".join(text.split())
    font = world.fonts["default"]
    assert all(font.measure(page, wrap=174)[1] <= 2 * font.line_height for page in pages)


def test_brackets_are_text_unless_markup_is_asked_for_and_then_colour_crosses_pages():
    world, text = es.World((320, 180)), f"[color=#ff0000][[{LONG}[/color]"
    assert " ".join(pages_of(world, world.say(text))) == text
    speech = world.say(text, markup=True, color="white")
    tap(world, "enter")
    assert speech.text.startswith("[word0")
    tap(world, "enter", "enter")
    assert count(world, (255, 0, 0)) > 100


def test_a_script_gets_the_answer_and_a_press_that_skips_chooses_nothing():
    def ask(world):
        yield world.say("Well")
        return (yield world.say("Again?", choices=["Yes", "No", "No"]))

    world = es.World((320, 180))
    script = world.start(ask)
    tap(world, *["enter"] * 4, "down")
    assert script.running
    tap(world, "enter")
    assert script.result == "No"


def test_the_game_sees_no_key_but_those_that_pass_until_the_box_has_gone():
    world, seen = es.World((320, 180)), []
    world.input.bind("talk", "space")
    world.input.bind("pause", "escape")
    menu = world.add_menu("below", items=[{"name": "go"}])

    @world.add_system
    def play(world, dt):
        seen.extend(x for x in ("talk", "pause", "d") if world.input.held(x) or world.input.strength(x))
        seen.extend([menu.chosen] * bool(menu.chosen))

    world.say("A fairly long greeting")
    tap(world, "d", "escape", "space", "space")
    assert seen == ["pause"] and world.speech is None
    tap(world, "space")
    assert seen == ["pause", "talk", "go"]


def test_speeches_wait_their_turn_and_a_cancelled_script_takes_its_own_away():
    world = es.World((320, 180))
    script = world.start(lambda world: (yield world.say("first")))
    world.step()
    second = world.say("second", speed=0)
    assert world.speech != second
    script.cancel()
    world.step()
    assert world.speech == second and second.text == "second"


def test_an_open_question_is_saved_and_a_restarted_script_asks_it_once(tmp_path):
    def ask(world):
        return (yield world.say("Stay?", choices=["Yes", "No"], speed=0))

    world = es.World((320, 180))
    script = world.start(ask, restart=True)
    tap(world, "x", "x", "down")
    world.save(tmp_path / "a")
    other = es.load_world(tmp_path / "a")
    assert other.state_hash() == world.state_hash()
    assert np.array_equal(other.render_array("software"), world.render_array("software"))
    world.load(tmp_path / "a")
    tap(world, "x", "x", "enter")
    assert world.speech is None and not script.running


def test_a_scene_styles_it_and_many_choices_stay_in_view(tmp_path):
    (tmp_path / "s.toml").write_text(
        'window.size = [320, 180]\n[dialogue]\nfocus_color = "#ff00ff"\nspeed = 0'
    )
    world = es.load_scene(tmp_path / "s.toml")
    world.add_sprite("face", es.load_sprite(np.full((16, 16, 4), (0, 255, 0, 255), np.uint8)))
    speech = world.say("Which?", choices=[f"number {n}" for n in range(30)], portrait="face")
    tap(world, "x", "up")
    assert count(world, (255, 0, 255)) > 100 and count(world, (0, 255, 0)) >= 256
    tap(world, "enter")
    assert speech.result == "number 29"


@pytest.mark.parametrize(
    "keys", [{"portrait": "x"}, {"choices": "yes"}, {"font": "x"}, {"sped": 1}, {"sounds": {"type": "x"}}]
)
def test_a_mistake_is_refused_and_opens_nothing(keys):
    world = es.World()
    with pytest.raises(es.EcsSpritesError, match=next(iter(keys))):
        world.say("Hello", **keys)
    assert world.speech is None


@pytest.mark.parametrize("choice", ["I have come a long way, and I would like a room for the night", "a\nb"])
def test_a_long_choice_is_wrapped_inside_its_button(choice):
    world = es.World((200, 160))
    speech = world.say("", choices=[choice], focus_color="#ff00ff")
    tap(world, "up", "up")
    lit = (world.render_array("software")[..., :3] == (255, 0, 255)).all(axis=2)
    rows, columns = lit.nonzero()
    button = lit[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    assert button[[0, -1]].all() and button[:, [0, -1]].all()  # its frame is round all the letters
    assert len(button) > 2 * world.fonts["default"].line_height and button[1:-1, 1:-1].any()
    tap(world, "enter")
    assert speech.result == choice
