"""Keys on real X11 layouts, sent by their codes; and what pyglet would report on macOS."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

import ecs_sprites as es
from ecs_sprites.app.keyboard import Keyboard
from ecs_sprites.app.loop import Loop
from tests.window import screen  # noqa: F401

GAME = """
import ecs_sprites as es
from ecs_sprites.plugins.input.names import KEYS

world, text = es.World((200, 100)), ""
world.input.bind("jump", "pad_a")  # so it looks for controllers, perhaps with no /dev/input

@world.add_system
def report(world, dt):
    global text
    text = world.input.edit(text)
    if world.steps == 1:
        print("ready")
    for key in KEYS:
        if world.input.pressed(key) and "shift" not in key:
            print(f"+{key}")
    if world.input.pressed("f9"):
        print("held", [key for key in KEYS if world.input.held(key) and key != "f9"], ascii(text))

es.run(world)
"""
SHIFT, ONE, SIX, EQUAL, Q, W, P, SEMICOLON, BACKSPACE, F9 = 50, 10, 15, 21, 24, 25, 33, 47, 22, 75


@pytest.mark.parametrize(
    ("layout", "steps", "names", "text"),
    [
        ("ru", f"key {W} {SEMICOLON}", "w semicolon", "цж"),
        ("gr", f"key {W}", "w", "ς"),
        ("fr", f"key {ONE} {SIX} {Q}", "1 6 minus a", "&-a"),
        ("us", f"keydown {SHIFT} key {ONE} {EQUAL} keyup {SHIFT}", "1 equal plus", "!+"),
        ("us", f"keydown {ONE} {SHIFT} keyup {ONE} {SHIFT} sleep 0.5 key {ONE}", "1 1", "11"),
        ("us", f"key {P} {Q} {BACKSPACE}", "p q backspace", "p"),
    ],
    ids=["russian", "greek", "french", "shifted", "shift in between", "typing"],
)
def test_keys_on_x11(screen, tmp_path, layout, steps, names, text):  # noqa: F811
    (tmp_path / "game.py").write_text(GAME)
    screen.xdotool("key", SHIFT)  # the server's first key resets its layout
    subprocess.run(["setxkbmap", layout], env=screen.env, check=True)
    with screen.run("game.py", cwd=tmp_path, env={"LC_ALL": "C.UTF-8"}) as app:
        app.wait_output("ready")
        screen.xdotool(*steps.split())
        app.wait_until(lambda: app.output.count("+") >= len(set(names.split())))
        for count in (1, 2):  # the first may share a step with a tap, which counts as held
            screen.xdotool("key", F9)
            app.wait_output("held", count)
        lines = app.output.splitlines()
    assert sorted(line[1:] for line in lines if line[0] == "+" and line != "+f9") == sorted(names.split())
    assert lines[-1] == f"held [] {text!a}"


def test_a_key_that_came_up_in_another_window_can_be_pressed_again(screen, tmp_path):  # noqa: F811
    (tmp_path / "game.py").write_text(GAME)
    with screen.run("game.py", cwd=tmp_path) as app:
        app.wait_output("ready")
        app.key_down("Left")
        app.wait_output("+left")
        app.blur()
        app.move_mouse(1500, 900)
        app.key_up("Left")
        app.focus()
        app.tap("Left")
        app.wait_output("+left", 2)


@pytest.fixture
def bare_window(gl):
    return SimpleNamespace(push_handlers=id, remove_handlers=id)


def test_on_macos_shift_changes_the_symbol_but_not_the_key(bare_window, monkeypatch):
    from pyglet.window import key

    view = SimpleNamespace(getSymbol=lambda event: event.symbol)
    monkeypatch.setitem(sys.modules, "pyglet.window.cocoa.pyglet_view", view)
    loop, own = Loop(es.World()), view.getSymbol
    keyboard = Keyboard(bare_window, loop)

    def event(code, symbol):
        return view.getSymbol(SimpleNamespace(keyCode=lambda: code, symbol=symbol)), 0

    keyboard.on_key_press(*event(0x29, key.SEMICOLON))
    keyboard.on_key_press(*event(0x0D, None))  # a Russian letter
    keyboard.on_key_press(*event(0x12, key.EXCLAMATION))
    keyboard.on_key_release(*event(0x29, key.COLON))
    assert [loop.world.input.held(name) for name in ("semicolon", "w", "1")] == [False, True, True]
    keyboard.close()
    assert view.getSymbol is own


def test_text_arrives_whole_and_only_once_a_game_reads_it(bare_window):
    loop = Loop(es.World())
    keyboard = Keyboard(bare_window, loop)
    for expected in ("", "a\U0001f600"):
        for part in ("a", "\ud83d", "\ude00", "\r"):
            keyboard.on_text(part)
        loop.step()
        assert loop.world.input.typed == expected


def test_esc_cancels_a_rebinding_and_leaves_the_window_open():
    loop = Loop(es.World())
    loop.world.input.bind("jump", "space")
    for key, bound in (("escape", "space"), ("left_ctrl", "left_ctrl")):
        loop.world.input.rebind("jump")
        loop.key_down(key)
        assert not loop.finished and loop.world.input.bindings["jump"] == (bound,)
