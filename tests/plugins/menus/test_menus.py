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
        ('items = [{ name = "a", icon = "gem" }]', "unknown sprite 'gem'"),
        ('rows = 2\ndirection = "row"\nitems = []', "give columns"),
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


def test_back_does_not_choose_an_item_that_is_disabled():
    world, menu = make(back="load")
    tap(world, "escape")
    assert (menu.chosen, menu.focus) == (None, "play")
    menu["load"].enabled = True
    tap(world, "escape")
    assert menu.chosen == "load"


@pytest.mark.parametrize("key", ["right", "enter", "mouse_left"])
def test_a_held_key_turns_a_toggle_once(key):
    world, menu = make()
    menu.focus, world.input.screen_pointer, changes = "shake", (60, 100), 0
    world.input.press(key)
    for step in range(90):
        if step == 80:
            world.input.release()
        world.step()
        changes += menu.chosen == "shake"
    assert (changes, menu["shake"].value) == (1, True)


@pytest.mark.parametrize(("end", "chosen"), [((140, 45), "play"), ((60, 160), None), ((5, 5), None)])
def test_a_click_chooses_only_if_it_ends_on_the_item_where_it_began(end, chosen):
    world, menu = make()
    world.input.press("mouse_left")
    point(world, 60, 40)
    assert menu.chosen is None
    point(world, *end)
    world.input.release()
    world.step()
    assert menu.chosen == chosen


@pytest.mark.parametrize("alt", ["alt", "left_alt", "right_alt"])
def test_alt_and_enter_choose_nothing(alt):
    world, menu = make()
    world.input.press(alt)
    tap(world, "enter")
    assert menu.chosen is None


@pytest.mark.parametrize(("down", "right", "after"), [(0.8, 0.6, ("quit", 0.5)), (0.6, 0.8, ("music", 0.6))])
@pytest.mark.parametrize("together", [True, False])
def test_only_the_stronger_direction_of_a_stick_counts(down, right, after, together):
    world, menu = make()
    menu.focus = "music"
    for strength, way in sorted([(down, "down"), (right, "right")], reverse=True):
        world.input.press(f"pad1_left_stick_{way}", strength=strength)
        if not together:
            world.step()
    world.step()
    assert (menu.focus, menu["music"].value) == after


def test_a_key_can_be_scripted_though_an_action_has_its_name():
    world, menu = make()
    world.input.bind("down", "down", "s")
    world.input.press("down")
    world.step()
    assert menu.focus == "shake" and world.input.pressed("down")
    world.input.release("down")
    world.step()
    assert not world.input.held("down")


def focus_box(world):
    ys, xs = (world.render_array("software")[..., :3] == (255, 0, 255)).all(axis=2).nonzero()
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


@pytest.mark.parametrize(
    "keys", [{}, {"position": (20, 170)}, {"direction": "row"}, {"columns": 3}, {"columns": 2, "rows": 2}]
)
def test_a_long_menu_scrolls_so_that_the_focus_shows_and_can_be_clicked(keys):
    world, rng = es.World((320, 180)), random.Random(2)
    items = [{"name": f"level {n}", "enabled": n % 7 != 3} for n in range(40)]
    menu, seen = (
        world.add_menu("levels", items=items, item_size=(90, 16), focus_color="#ff00ff", **keys),
        set(),
    )
    for _ in range(40):
        tap(
            world,
            *rng.choices(["down", "right", "up", "left", "wheel_down", "wheel_up"], [6, 6, 1, 1, 2, 1], k=3),
        )
        left, top, right, bottom = focus_box(world)
        assert (right - left, bottom - top) == (90, 16)
        seen.add(focus := menu.focus)
        world.input.screen_pointer = (left + 1, top + 1)
        tap(world, "mouse_left")
        assert menu.chosen == focus and focus_box(world) == (left, top, right, bottom)
    assert len(seen) > 15


def test_the_wheel_scrolls_by_a_line_and_stops_at_the_ends():
    world = es.World()
    menu = world.add_menu("list", items=[{"name": name} for name in "abcd"], rows=2)
    seen = []
    for key in ["wheel_down"] * 3 + ["wheel_up"] * 3:
        tap(world, key)
        seen.append(menu.focus)
    assert "".join(seen) == "bcccbb"


def test_the_keys_move_through_a_grid():
    world = es.World()
    menu = world.add_menu("bag", columns=3, items=[{"name": x, "enabled": x != "d"} for x in "abcdefg"])
    seen = []
    for key in ("down", "down", "right", "down", "down", "up", "left", "right", "up"):
        tap(world, key)
        seen.append(menu.focus)
    assert "".join(seen) == "gabegagag"


def test_items_can_be_changed_and_a_menu_removed():
    world, menu = make(back="quit")
    menu.focus, menu["shake"].value = "music", True
    menu.items = [{"name": "new"}, *menu.items]
    assert (menu.focus, menu["shake"].value, menu["music"].value) == ("music", True, 0.5)
    menu.items = [item for item in menu if item.name != "music"]
    assert menu.focus == "quit"
    before = world.state_hash()
    with pytest.raises(es.UnknownNameError, match="quit"):
        menu.items = []
    assert world.state_hash() == before
    menu.set(items=[], back=None)
    tap(world, "enter", "down", "mouse_left", "wheel_down")
    assert (menu.focus, menu.chosen, menu.items) == (None, None, ())
    world.restore(world.snapshot())
    menu.remove()
    assert len(world.render("software").getcolors()) == 1
    assert world.add_menu("main", items=ITEMS).focus == "play"


def test_an_icon_is_drawn_and_a_load_needs_its_sprite(tmp_path):
    world = es.World((80, 80))
    world.add_sprite("gem", es.load_sprite(np.full((64, 64, 4), (0, 255, 0, 255), np.uint8)))
    world.add_menu("bag", columns=2, items=[{"name": "gem", "icon": "gem"}])
    assert (world.render_array("software") == (0, 255, 0, 255)).all(axis=2).sum() == 22 * 22
    world.save(tmp_path / "slot", art=False)
    with pytest.raises(es.SaveError, match="the sprite 'gem'"):
        es.World((80, 80)).load(tmp_path / "slot")


def test_items_grow_to_fit_their_text():
    world = es.World((320, 180))
    world.add_menu(
        "main", items=[{"name": "Return to the title screen without saving"}], focus_color="#ff00ff"
    )
    left, _, right, _ = focus_box(world)
    assert right - left == 41 * 6 + 8


def game_beneath():
    """A world, and a function that takes a step and says what its system saw."""
    world, seen = es.World((320, 180)), set()
    world.input.bind("walk", "down", "s", "pad1_down")
    world.input.bind("swing", "space")
    names = ("walk", "swing", "left", "tab", "escape", "mouse_left", "menu_down")

    @world.add_system
    def look(world, dt):
        seen.clear()
        for how in ("held", "pressed", "released"):
            seen.update(
                f"{x} {how}"
                for x in names[: 6 + bool(world.input.bindings.get(names[6]))]
                if getattr(world.input, how)(x)
            )

    def step(*keys):
        world.input.press(*keys)
        world.step()
        return seen

    return world, step


TWO = [{"name": "a"}, {"name": "b"}]


def test_the_key_that_closed_a_dialogue_is_unseen_until_its_next_press_also_after_a_restore():
    world, step = game_beneath()
    world.say("Hello", speed=0)
    step()
    assert not step("space") and world.speech is None
    world.restore(world.snapshot())
    assert not step()
    world.input.release()
    assert not step()
    assert step("space") == {"swing held", "swing pressed"}


def test_a_menu_shares_the_keys_and_takes_only_the_clicks_on_it():
    world, step = game_beneath()
    world.add_menu("tools", items=TWO, position=(60, 30))
    assert {"walk held", "swing pressed"} <= step("down", "space")
    for at, is_seen in (((60, 30), False), ((300, 170), True)):
        world.input.release()
        world.input.screen_pointer = at
        assert ("mouse_left pressed" in step("mouse_left")) == is_seen


def test_an_item_may_be_just_a_name_and_a_menu_that_was_removed_chooses_nothing(tmp_path):
    (tmp_path / "scene.toml").write_text('menus.main.items = ["Play", { name = "Quit" }]')
    world = es.load_scene(tmp_path / "scene.toml")
    menu, bag = world.menu("main"), world.add_menu("bag", visible=False)
    assert "Play" in menu and menu["Quit"] in menu and "Play" not in bag
    world.input.tap("enter")
    world.step()
    assert menu.chosen == "Play"
    menu.remove()
    assert menu.chosen is None and not menu.visible


def test_a_row_of_short_items_shows_them_all():
    world = es.World((320, 180))
    menu, seen = world.add_menu("sure", items=["Yes", "No", "Maybe"], direction="row"), []
    for x in (0, 300, 160, 20):
        point(world, x, 90)
        seen.append(menu.focus)
    assert seen == ["Yes", "Maybe", "No", "Yes"]
