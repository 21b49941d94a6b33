"""Real windows, on Xvfb, with real key presses."""

import json
import shutil
import subprocess
import textwrap

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.app.desktop import first_size
from tests.window import screen, start_screen, unavailable  # noqa: F401

BLUE, RED, GREEN, BLACK = (0, 0, 64), (255, 0, 0), (0, 255, 0), (0, 0, 0)
SCENE = """
[input]
go = ["right", "mouse_left"]
[sprites.box]
source = "box.png"
anchor = "top-left"
[[entities]]
name = "box"
sprite = "box"
position = [20, 60]
{entity}
[window]
size = [160, 90]
background = "#000040"
title = "Boxes"
scale = 2
{window}
"""
RUN = ("-m", "ecs_sprites", "run", "scene.toml")


def write_scene(folder, entity="", window=""):
    Image.new("RGB", (10, 10), RED).save(folder / "box.png")
    (folder / "scene.toml").write_text(SCENE.format(entity=entity, window=window))


def script(screen, folder, code, **options):  # noqa: F811
    start = 'import ecs_sprites as es\nworld = es.load_scene("scene.toml")\n'
    (folder / "game.py").write_text(start + textwrap.dedent(code))
    return screen.run("game.py", cwd=folder, **options)


def extent(image, color):
    """Left, top, right and bottom of the pixels of one colour."""
    return Image.fromarray((np.asarray(image) == color).all(axis=2)).getbbox()


def shows(view, box):
    return lambda image: (extent(image, BLUE), extent(image, RED)) == (view, box)


AT_FIRST = shows((0, 0, 320, 180), (40, 120, 60, 140))


def changed(before):
    return lambda image: image != before


@pytest.fixture
def window(screen, tmp_path):  # noqa: F811
    write_scene(tmp_path)
    return screen


def test_pixels_resizing_overlays_and_escape(window, tmp_path):
    with window.run(*RUN, cwd=tmp_path) as app:
        plain = app.wait_for(AT_FIRST)
        assert app.title == "Boxes" and len(plain.getcolors()) == 2
        for key in ("F3", "F4"):
            app.tap(key)
            app.wait_for(changed(plain))
            app.tap(key)
            app.wait_for(lambda image: image == plain)
        app.resize(640, 500)
        resized = app.wait_for(shows((0, 70, 640, 430), (80, 310, 120, 350)))
        assert resized.getpixel((5, 69)) == resized.getpixel((5, 430)) == BLACK
        app.tap("Escape")
        assert app.wait_exit() == 0 and app.output == ""


@pytest.mark.parametrize("flag", ["--stats", "--boxes"])
def test_overlays_by_flag(window, tmp_path, flag):
    with window.run(*RUN, flag, cwd=tmp_path) as app:
        app.wait_for(lambda image: extent(image, BLUE) and len(image.getcolors(9999)) > 2)
        app.tap("F3" if flag == "--stats" else "F4")
        app.wait_for(lambda image: AT_FIRST(image) and len(image.getcolors(9999)) == 2)


def test_pause_stops_the_steps_but_not_the_drawing(window, tmp_path):
    code = "world.add_system(lambda world, dt: print('step'))\nes.run(world)"
    with script(window, tmp_path, code) as app:
        plain = app.wait_for(AT_FIRST)
        for key in ("p", "Pause"):
            app.tap(key)
            paused = app.wait_for(changed(plain))
            steps = app.output.count("step")
            app.tap("F4")
            app.wait_for(changed(paused))
            app.tap("F4")
            app.wait_for(lambda image, paused=paused: image == paused)
            assert app.output.count("step") == steps
            app.tap(key)
            app.wait_output("step", steps + 3)
            app.wait_for(lambda image: image == plain)


def test_keys_the_pointer_the_cursor_and_losing_focus(window, tmp_path):
    Image.new("RGB", (4, 4), GREEN).save(tmp_path / "cursor.png")
    code = """
    from ecs_sprites.plugins.input.names import KEYS
    world.add_sprite("cursor", es.load_sprite("cursor.png", anchor="top-left"))
    world.display.set(cursor="cursor", scaling="integer")
    world.camera.set(position=(90, 45))
    world.input.bind("leave", "escape")

    @world.add_system
    def report(world, dt):
        for key in KEYS:
            if world.input.pressed(key):
                print(f"+{key} at", *map(int, world.input.pointer))
            if world.input.released(key):
                print(f"-{key};")
        if world.input.pressed("q"):
            world.quit()
    es.run(world)
    from ecs_sprites.app.keyboard import key_names
    from ecs_sprites.app.view import MOUSE_BUTTONS
    print("no symbol:", *sorted(set(KEYS) - {*key_names().values(), *MOUSE_BUTTONS.values()}))
    """
    with script(window, tmp_path, code) as app:
        app.resize(500, 300)
        app.wait_for(lambda image: extent(image, BLUE) == (10, 15, 490, 285))
        app.move_mouse(10 + 3 * 30 + 1, 15 + 3 * 20 + 1)
        app.wait_for(lambda image: extent(image, GREEN) and extent(image, GREEN)[0] in (100, 101))
        for button, name in ((1, "mouse_left"), (3, "mouse_right"), (4, "wheel_up")):
            app.click(button)
            app.wait_output(f"+{name} at 40 20")
        names = {"Escape": "escape", "7": "7", "Return": "enter", "Prior": "page_up", "Shift_L": "shift"}
        names |= {"bracketleft": "bracket_left", "KP_End": "num_1", "F9": "f9", "Control_L": "left_ctrl"}
        app.tap(*names)
        for name in names.values():
            app.wait_output(f"-{name};")
            assert app.output.count(f"+{name} ") == 1
        app.key_down("Left")
        app.wait_output("+left ")
        assert "-left;" not in app.output
        app.blur()
        app.wait_output("-left;")
        app.key_up("Left")
        app.focus()
        app.tap("q")
        assert app.wait_exit() == 0
        assert app.output.endswith("no symbol: alt ctrl shift wheel_down wheel_up\n")


def test_interpolation_draws_between_steps(window, tmp_path):
    write_scene(tmp_path, 'velocity = [40, 0]\nedges = "wrap"', "interpolate = true")
    scene = tmp_path / "scene.toml"
    scene.write_text("step_rate = 1\n" + scene.read_text())
    with window.run(*RUN, cwd=tmp_path) as app:
        app.wait_for(lambda image: (box := extent(image, RED)) and box[0] % 80 not in (0, 40))


def test_a_dense_screen_gets_a_larger_window(tmp_path):
    if shutil.which("xprop") is None:
        unavailable("xprop is not installed, so the screen's DPI cannot be set")
    write_scene(tmp_path)
    code = """
    world.add_system(lambda world, dt: world.input.pressed("go") and print(*map(int, world.input.pointer)))
    es.run(world)
    """
    with start_screen() as dense:
        resource = ["-format", "RESOURCE_MANAGER", "8s", "-set", "RESOURCE_MANAGER", "Xft.dpi: 192"]
        subprocess.run(["xprop", "-root", *resource], env=dense.env, check=True)
        with script(dense, tmp_path, code) as app:
            app.wait_for(shows((0, 0, 640, 360), (80, 240, 120, 280)))
            app.move_mouse(402, 42)
            app.click()
            app.wait_output("100 10")


def test_a_system_that_raises_closes_the_window_and_run_works_again(window, tmp_path):
    code = """
    import traceback
    def faulty(world, dt):
        raise ZeroDivisionError("mine")
    world.add_system(faulty)
    try:
        es.run(world)
    except ZeroDivisionError:
        traceback.print_exc()
    import pyglet
    print("windows:", len(pyglet.app.windows))
    world.remove_system(faulty)
    es.run(world, frames=5)
    world.render()
    print("ran", world.steps > 0)
    es.run(world)
    """
    with script(window, tmp_path, code, window=False) as app:
        app.wait_output("ran True")
        assert "in faulty" in app.output and "windows: 0" in app.output
        app.wait_window()
        app.wait_for(AT_FIRST)


def test_a_pushed_scene_is_drawn_over_the_one_below(window, tmp_path):
    code = """
    game = es.Director()
    def toggle(change):
        return lambda world: world.add_system(lambda world, dt: world.input.pressed("tab") and change())
    game.add("play", "scene.toml", toggle(lambda: game.push("menu")))
    game.add("menu", lambda: es.World((160, 90), background="#00ff0080", title="Menu"), toggle(game.pop))
    es.run(game)
    """
    with script(window, tmp_path, code) as app:
        app.wait_for(AT_FIRST)
        app.tap("Tab")
        app.wait_for(lambda image: image.getpixel((50, 130)) == pytest.approx((127, 128, 0), abs=1))
        assert app.title == "Menu"
        app.tap("Tab")
        app.wait_for(AT_FIRST)


def test_a_window_session_replays_to_the_same_hash(window, tmp_path):
    code = """
    import sys
    @world.add_system
    def control(world, dt):
        world["box"].motion.velocity = (60 * world.input.held("go"), 0)
    if sys.argv[1:]:
        world.replay_input("run.json")
    else:
        es.run(world, record="run.json")
    print(world.state_hash())
    """
    with script(window, tmp_path, code) as app:
        app.wait_for(AT_FIRST)
        app.move_mouse(50, 50)
        app.key_down("Right")
        app.wait_for(lambda image: not AT_FIRST(image))
        app.key_up("Right")
        app.tap("Escape")
        assert app.wait_exit() == 0
        played = app.output
    with window.run("game.py", "replay", cwd=tmp_path, window=False) as app:
        assert app.wait_exit() == 0 and app.output == played


def test_the_command_records_and_replays(window, tmp_path):
    with window.run(*RUN, "--record", "run.json", cwd=tmp_path) as app:
        app.wait_for(AT_FIRST)
        app.click()
        app.tap("Right", "Escape")
        assert app.wait_exit() == 0
    recording = json.loads((tmp_path / "run.json").read_text())
    assert "key:right" in str(recording["events"])
    with window.run(*RUN, "--replay", "run.json", cwd=tmp_path, window=False) as app:
        assert app.wait_exit() == 0 and recording["state_hash"] in app.output


def test_watch_reloads_and_shows_a_broken_save(window, tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text(scene.read_text().replace("[20, 60]", "[20, 0]"))  # clear of the message
    with window.run(*RUN, "--watch", cwd=tmp_path) as app:
        plain = app.wait_for(lambda image: extent(image, RED))
        scene.write_text(scene.read_text().replace("box.png", "later.png"))
        app.wait_output("later.png")
        broken = app.wait_for(changed(plain))
        assert broken.getpixel((50, 5)) == RED and len(broken.getcolors(9999)) > 2
        for color in (GREEN, RED):
            Image.new("RGB", (10, 10), color).save(tmp_path / "later.png")
            app.wait_for(lambda image, color=color: {c for _, c in image.getcolors(9999)} == {BLUE, color})


def test_with_a_display_but_no_gl_it_records_a_gif(tmp_path):
    write_scene(tmp_path)
    with start_screen(extra=("-extension", "GLX")) as bare, bare.run(*RUN, cwd=tmp_path, window=False) as app:
        assert app.process.wait(60) == 0, app.output
        assert "no OpenGL 3.3 window" in app.output and (tmp_path / "boxes.gif").exists()


@pytest.mark.parametrize(
    ("size", "scale", "screen_size", "density", "expected"),
    [
        ((320, 180), None, (1920, 1080), 1, (1280, 720)),
        ((480, 270), None, (1920, 1080), 1, (960, 540)),
        ((320, 180), None, (1024, 768), 1, (960, 540)),
        ((320, 180), None, (3840, 2160), 2, (2560, 1440)),
        ((1600, 900), None, (1920, 1080), 1, (1600, 900)),
        ((4000, 2000), None, (1000, 1000), 1, (1000, 500)),
        ((320, 180), 1.5, (1920, 1080), 1, (480, 270)),
    ],
)
def test_the_first_size(size, scale, screen_size, density, expected):
    assert first_size(size, scale, screen_size, density) == expected


@pytest.mark.parametrize("backend", ["auto", "gl", "software"])
def test_each_back_end_shows_the_scene_letterboxed_and_only_gl_makes_draw_calls(window, tmp_path, backend):
    code = f"""
    from ecs_sprites.render.gl import pyglet_link
    calls, draw, rasterised = [], pyglet_link.draw_instances, []
    pyglet_link.draw_instances = lambda count: (calls.append(count), draw(count))
    is_software, renderer_name = pyglet_link.is_software, pyglet_link.renderer_name
    world.add_system(lambda world, dt: rasterised.append(is_software(renderer_name())))
    es.run(world, backend="{backend}")
    assert bool(calls) == {{"auto": not rasterised[0], "gl": True, "software": False}}["{backend}"]
    """
    with script(window, tmp_path, code) as app:
        app.wait_for(AT_FIRST)
        app.resize(480, 400)
        shown = app.wait_for(shows((0, 65, 480, 335), (60, 245, 90, 275)))
        assert shown.getpixel((0, 0)) == shown.getpixel((479, 399)) == BLACK
        app.tap("Escape")
        assert app.wait_exit() == 0, app.output
