import random

import numpy as np
import pytest

import ecs_sprites as es

ITEMS = [
    {"name": "play"},
    {"name": "load", "enabled": False},
    {"name": "shake", "kind": "toggle"},
    {"name": "music", "kind": "slider", "value": 0.5},
    {"name": "quit"},
]


def make(**keys):
    """Items are 100 by 20 from x = 50, and the first one's top is at y = 30; each next is 30 lower."""
    world = es.World((200, 200))
    return world, world.add_menu("main", **{"items": ITEMS, "item_size": (100, 20), "gap": 10, **keys})


def tap(world, *keys):
    for key in keys:
        world.input.tap(key)
        world.step()


def point(world, x, y):
    world.input.screen_pointer = (x, y)
    world.step()


@pytest.mark.parametrize("down", ["down", "pad_down", "pad3_left_stick_down"])
def test_the_focus_skips_what_is_disabled_and_goes_round(down):
    world, menu = make()
    seen = []
    for _ in range(5):
        seen.append(menu.focus)
        tap(world, down)
    assert seen == ["play", "shake", "music", "quit", "play"]


@pytest.mark.parametrize("key", ["enter", "space", "pad_a"])
def test_one_step_sees_a_choice(key):
    world, menu = make()
    seen = []
    world.add_system(lambda world, dt: seen.append(menu.chosen))
    world.input.press(key)
    world.step()
    world.step()
    assert seen == ["play", None]


@pytest.mark.parametrize("direction", ["column", "row"])
def test_random_keys_match_a_model(direction):
    world, menu = make(direction=direction, back="quit")
    moves = {"down": 1, "up": -1} if direction == "column" else {"right": 1, "left": -1}
    names, place, shake, tenths, rng = ["play", "shake", "music", "quit"], 0, False, 5, random.Random(1)
    for _ in range(400):
        key, chosen = rng.choice(["up", "down", "left", "right"] * 3 + ["enter", "escape"]), None
        if key in moves:
            place = (place + moves[key]) % 4
        elif key == "escape":
            place, chosen = 3, "quit"
        elif names[place] == "shake":
            shake, chosen = not shake, "shake"
        elif names[place] == "music" and key != "enter":
            before, tenths = tenths, min(max(tenths + (1 if key in ("right", "up") else -1), 0), 10)
            chosen = "music" if tenths != before else None
        elif names[place] != "music" and key == "enter":
            chosen = names[place]
        tap(world, key)
        got = (menu.focus, menu.chosen, menu["shake"].value, menu["music"].value)
        assert got == (names[place], chosen, shake, tenths / 10)


def test_a_held_direction_repeats_while_time_is_stopped():
    world, menu = make(items=[{"name": "level", "kind": "slider", "max": 100, "step": 1}])
    world.time_scale = 0
    world.input.press("right")
    for _ in range(60):
        world.step()
    assert menu["level"].value == 7 and type(menu["level"].value) is int  # at 0 s, then 0.4 s to 0.9 s


def test_a_key_that_was_down_before_the_menu_opened_does_nothing():
    world, menu = make(visible=False)
    world.input.press("down")
    world.step()
    menu.visible = True
    for _ in range(40):
        world.step()
        assert menu.focus == "play"


def test_the_pointer_takes_the_focus_only_by_moving():
    world, menu = make()
    point(world, 100, 160)
    assert menu.focus == "play"
    point(world, 101, 160)
    assert menu.focus == "quit"
    tap(world, "up")
    world.step()
    assert menu.focus == "music"


@pytest.mark.parametrize(
    ("at", "chosen"), [((50, 30), "play"), ((60, 70), None), ((60, 55), None), ((149, 109), "shake")]
)
def test_a_click_chooses_what_is_under_it(at, chosen):
    world, menu = make()
    world.camera.position = (900, 900)
    world.input.screen_pointer = at
    tap(world, "mouse_left")
    assert menu.chosen == chosen


def test_a_slider_is_dragged_until_the_button_is_let_go():
    world, menu = make()  # its track is from x = 100 to 140
    point(world, 60, 130)
    tap(world, "mouse_left")
    assert menu["music"].value == 0.5  # on its text
    world.input.press("mouse_left")
    point(world, 108, 130)
    assert (menu["music"].value, menu.chosen) == (0.2, "music")
    point(world, 190, 40)
    assert (menu["music"].value, menu.focus) == (1, "music")
    world.input.release()
    point(world, 100, 130)
    assert menu["music"].value == 1


def test_only_the_last_visible_menu_gets_input():
    world, menu = make()
    sure = world.add_menu("sure", items=[{"name": "yes"}], direction="row")
    tap(world, "enter")
    assert (menu.chosen, sure.chosen) == (None, "yes")
    sure.visible = False
    tap(world, "enter")
    assert (menu.chosen, sure.chosen) == ("play", None)


def test_a_menu_with_nothing_enabled_has_no_focus():
    world, menu = make()
    for item in menu:
        item.enabled = False
    tap(world, "down", "enter")
    assert (menu.focus, menu.chosen) == (None, None)


def test_the_games_own_bindings_stay_and_escape_is_left_alone_without_back():
    world = es.World()
    world.input.bind("menu_choose", "z")
    menu = world.add_menu("main", items=ITEMS)
    tap(world, "enter")
    assert menu.chosen is None and "menu_back" not in world.input.bindings
    tap(world, "z")
    assert menu.chosen == "play"


def test_a_saved_world_goes_on_with_its_menu(tmp_path):
    world, menu = make(color="red", position=np.array([90, 80]))
    menu["play"].text = "Jouer à"
    tap(world, "down", "enter", "down", "right")
    world.save(tmp_path / "menu.esw")
    again = es.load_world(tmp_path / "menu.esw")
    for each in (world, again):
        tap(each, "right")
    assert again.menu("main")["music"].value == 0.7 and again.state_hash() == world.state_hash()
    assert np.array_equal(again.render("software"), world.render("software"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('items = [{ name = "a" }, { name = "a" }]', "already an item called 'a'"),
        ('items = [{ name = "a", value = 3 }]', "a button has no value"),
        ('items = [{ name = "a", kind = "slider", value = 3 }]', "at most 1"),
        ('items = [{ name = "a", kind = "slider", min = 3 }]', "more than min"),
        ('items = [{ name = "a", kind = "toggle", value = 1 }]', "true or false"),
        ("items = []", "at least 1"),
        ('back = "don"\nitems = [{ name = "done" }]', "did you mean done"),
        ('panel = "wood"\nitems = [{ name = "a" }]', "wood"),
        ('font = "big"\nitems = [{ name = "a" }]', "unknown font"),
        ('sounds.move = "tick"\nitems = [{ name = "a" }]', "tick"),
    ],
)
def test_a_mistake_is_named_with_its_line(tmp_path, text, message):
    (tmp_path / "scene.toml").write_text(f"[menus.main]\n{text}")
    with pytest.raises(es.EcsSpritesError, match=f"(?s)scene.toml:2.*{message}"):
        es.load_scene(tmp_path / "scene.toml")


def test_unknown_names_are_refused():
    world, menu = make()
    with pytest.raises(es.UnknownNameError, match="mean main"):
        world.menu("mian")
    with pytest.raises(es.UnknownNameError, match="mean music"):
        menu["musik"]


def test_it_is_drawn_on_the_screen_before_any_step():
    world, menu = make(button_color="blue", panel_color="green", focus_color="red", color="white")
    world.camera.position = (900, 900)
    picture = world.render("software").convert("RGB")
    assert picture.getpixel((35, 100)) == (0, 128, 0) and picture.getpixel((52, 62)) == (0, 0, 255)
    assert picture.getpixel((50, 40)) == (255, 0, 0)
    assert picture.getpixel((120, 127)) == (255, 255, 255) and picture.getpixel((136, 100)) == (0, 0, 255)
    menu["shake"].value = True
    assert world.render("software").getpixel((136, 100)) == (255, 255, 255, 255)
    menu.visible = False
    assert len(world.render("software").getcolors()) == 1
