"""Drawing in fresh processes: with no display, after a fork, and with no GL at all."""

import sys
from importlib.util import find_spec

import pytest

from tests.render.helper import run_python
from tests.window import screen  # noqa: F401

WORLD = """
import sys, numpy as np, ecs_sprites as es
world = es.World((8, 8))
world.add_sprite("dot", es.load_sprite(np.full((4, 4, 4), 255, np.uint8)))
world.spawn("dot")
world.spawn(text="I", position=(4, 0))
"""
NO_LIBRARIES = """
import ctypes
real = ctypes.CDLL.__init__
def load(self, name, *rest, **options):
    if "gl" in str(name).lower().rpartition("/")[2]:
        raise OSError(f"{name}: cannot open shared object file")
    real(self, name, *rest, **options)
ctypes.CDLL.__init__ = load
"""
linux = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display and GL")


def test_importing_and_drawing_in_software_leave_pyglet_unimported():
    run_python(
        WORLD
        + """
import ecs_sprites.render, ecs_sprites.render.recording
assert world.render("software").getpixel((0, 0)) == (255,) * 4
try:
    ecs_sprites.render.RenderSystem(world).pack()
except es.RenderError as error:
    assert "window" in str(error)
else:
    sys.exit("packed with no context")
assert "pyglet" not in sys.modules
"""
    )


@linux
def test_gl_works_with_no_display(gl):
    done = run_python(WORLD + "assert world.render('gl').tobytes() == world.render('software').tobytes()")
    assert done.stderr == ""


@linux
def test_with_no_gl_libraries_auto_falls_back_and_says_so_once():
    done = run_python(
        NO_LIBRARIES
        + WORLD
        + """
import warnings
warnings.simplefilter("always")
assert world.render().tobytes() == world.render().tobytes() == world.render("software").tobytes()
try:
    world.render("gl")
except es.RenderError as error:
    print(error)
"""
    )
    assert done.stderr.count("drawing with the software back end") == 1
    assert "OpenGL is not available" in done.stdout


@linux
def test_a_forked_child_falls_back_and_does_not_hang(gl):
    done = run_python(
        WORLD
        + """
import os
first = world.render("gl").tobytes()
if not (child := os.fork()):
    os._exit(world.render().tobytes() != first)
assert os.waitpid(child, 0)[1] == 0
"""
    )
    assert "forked" in done.stderr


@linux
def test_pictures_work_under_a_display_before_and_after_a_run(screen):  # noqa: F811
    code = """
expected = world.render("software").tobytes()
assert world.render("gl").tobytes() == expected
world.add_system(lambda world, dt: world.steps > 2 and world.quit())
es.run(world)
assert world.render("gl").tobytes() == expected
import pyglet
assert not pyglet.options.headless and not pyglet.app.windows
"""
    run_python(WORLD + code, DISPLAY=screen.display)


@pytest.mark.skipif(not find_spec("arcade"), reason="Arcade is not installed")
def test_inside_an_arcade_window_both_libraries_draw(gl):
    code = """
import arcade
from ecs_sprites.render import RenderSystem
window = arcade.Window(64, 64, antialiasing=False)
theirs = arcade.SpriteList()
theirs.append(arcade.SpriteSolidColor(8, 8, 60, 4, (255, 0, 0, 128)))
system = RenderSystem(world)
for _ in range(3):
    window.clear(color=(0, 0, 255))
    system.process(0)
    assert world.render("gl").tobytes() == world.render("software").tobytes()
    theirs.draw()
    seen = [arcade.get_image().getpixel(at)[:3] for at in ((0, 0), (20, 60), (60, 60))]
    assert np.allclose(seen, [(255, 255, 255), (0, 0, 255), (128, 0, 127)], atol=9), seen
"""
    run_python(WORLD + code, **({"ARCADE_HEADLESS": "True"} if sys.platform == "linux" else {}))


THREADS = """
import threading, time, warnings
from concurrent.futures import ThreadPoolExecutor
expected = world.render("software").tobytes()
def draw(backend, delay=0):
    time.sleep(delay)
    with es.World((8, 8)) as own:
        own.add_sprite("dot", world.sprites["dot"])
        own.spawn("dot")
        own.spawn(text="I", position=(4, 0))
        return own.render(backend).tobytes()
def on_a_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()
"""


@linux
@pytest.mark.parametrize("backends", [["auto"], ["gl"], ["auto", "gl", "software"]])
def test_threads_that_draw_for_the_first_time_at_once_all_get_their_pictures(gl, backends):
    code = f"""
with ThreadPoolExecutor(12) as pool:
    pictures = [pool.submit(draw, backend, n * 0.02) for n, backend in enumerate(({backends} * 12)[:12])]
assert {{each.result() for each in pictures}} == {{expected}}
"""
    run_python(WORLD + THREADS + code)


@linux
@pytest.mark.parametrize("display", [False, True])
def test_a_thread_that_draws_first_leaves_gl_to_the_main_one(gl, screen, display):  # noqa: F811
    code = """
assert on_a_thread(world.render).tobytes() == expected and "pyglet" not in sys.modules
for _ in range(3):
    assert on_a_thread(world.render, "gl").tobytes() == expected
assert world.render("gl").tobytes() == on_a_thread(world.render).tobytes() == expected
assert world.render("gl").tobytes() == expected
"""
    run_python(WORLD + THREADS + code, **({"DISPLAY": screen.display} if display else {}))


@linux
def test_a_thread_that_draws_while_the_main_one_loads_gl_gets_its_picture(gl):
    code = """
with ThreadPoolExecutor(8) as pool:
    pictures = [pool.submit(draw, "auto", n * 0.03) for n in range(8)]
    assert draw("gl") == expected
assert {each.result() for each in pictures} == {expected}
"""
    run_python(WORLD + THREADS + code)
