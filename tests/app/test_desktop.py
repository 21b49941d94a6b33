"""The window's own features, in real windows on any system."""

import os
import signal
import subprocess
import sys
import textwrap
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from ecs_sprites.app import desktop, view
from tests.window import ROOT, start_screen

START = """
import ctypes, sys, time
import ecs_sprites as es
from PIL import Image

world = es.World((64, 32), background="red")

def pixel(window):
    from pyglet import gl
    found, (width, height) = (ctypes.c_ubyte * 4)(), window.get_framebuffer_size()
    gl.glReadPixels(width // 2, height // 2, 1, 1, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, found)
    return tuple(found)[:3]
"""
windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has it")


@pytest.fixture(scope="module")
def env():
    if sys.platform != "linux":
        yield {**os.environ, "PYTHONPATH": str(ROOT)}
    else:
        with start_screen() as screen:
            yield screen.env


@pytest.fixture
def run(env, tmp_path):
    def run(code, **variables):
        (tmp_path / "game.py").write_text(START + textwrap.dedent(code), encoding="utf-8")
        # Not a pipe, which Wine's desktop would inherit and keep open.
        with open(tmp_path / "output.txt", "wb") as log:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "timeout": 300}
            done = subprocess.run([sys.executable, "game.py"], cwd=tmp_path, env=env | variables, **options)
        output = (tmp_path / "output.txt").read_text(encoding="utf-8", errors="replace")
        assert done.returncode == 0 and "Traceback" not in output, output
        assert variables or "No window" not in output
        return output

    return run


@pytest.mark.parametrize("backend", ["gl", "software"])
def test_the_window_shows_a_fade(run, backend):
    run(f"""
        game, seen = es.Director(), []
        game.add("title", lambda: world)
        game.add("play", lambda: es.World((64, 32), background="blue"))
        with game.fade(0.5):
            game.switch("play")

        def on_draw(window):
            seen.append(pixel(window))
            if seen[-1] == (0, 0, 255):
                game.quit()

        es.run(game, backend="{backend}", on_draw=on_draw)
        reds, blues = [each[0] for each in seen], [each[2] for each in seen]
        assert reds == sorted(reds, reverse=True) and blues == sorted(blues), seen
        assert (0, 0, 0) in seen and len(set(reds)) > 2 and len(set(blues)) > 2, seen
    """)


def test_the_hook_on_closing_can_refuse_and_the_developer_keys_can_be_off(run):
    run("""
        from pyglet.window import key
        answers = [None, False]

        def on_draw(window):
            if world.steps < 3:
                window.dispatch_event("on_key_press", key.ESCAPE, 0)
                window.dispatch_event("on_key_press", key.P, 0)
                assert len(answers) == 2
            else:
                window.dispatch_event("on_close")

        es.run(world, developer_keys=False, on_draw=on_draw, on_close=answers.pop)
        assert answers == [] and world.input.held("escape")
    """)


def test_fullscreen_the_icon_and_a_hidden_cursor(run):
    run("""
        world.add_sprite("logo", es.load_sprite(Image.new("RGBA", (16, 8), "lime")))
        world.display.set(icon="logo", hide_cursor=True, scale=2)
        sizes, icons = [], []

        def on_open(window):
            real = window.set_icon
            window.set_icon = lambda *images: (icons.append(images[0].get_bytes("RGBA")), real(*images))

        def on_draw(window):
            assert not window._mouse_visible and window.fullscreen == world.display.fullscreen
            sizes.append((window.get_size(), (window.screen.width, window.screen.height), pixel(window)))
            world.display.fullscreen = 10 <= len(sizes) < 20

        es.run(world, frames=40, on_open=on_open, on_draw=on_draw)
        assert sizes[9][0] == sizes[39][0] != sizes[19][0] == sizes[19][1], sizes
        assert {sizes[at][2] for at in (9, 19, 39)} == {(255, 0, 0)}, sizes
        assert len(icons) == 3 and icons[0] == bytes(256) + b"\\0\\xff\\0\\xff" * 128 + bytes(256)
    """)


@pytest.mark.parametrize("backend", ["gl", "software"])
def test_a_game_in_a_window_of_ones_own(run, backend):
    run(f"""
        import pyglet
        window, game, own = pyglet.window.Window(128, 64), es.Director(), []
        window.push_handlers(on_key_press=lambda symbol, modifiers: own.append(symbol))
        game.add("play", lambda: world)
        game.add("pause", lambda: es.World((64, 32), background="#0000ff80"))
        world.add_system(lambda world, dt: world.input.pressed("p") and game.push("pause"))
        view = es.GameView(window, game, backend="{backend}")
        window.dispatch_event("on_key_press", pyglet.window.key.P, 0)
        window.dispatch_events()
        view.update(1 / 60)
        view.draw()
        assert own == [pyglet.window.key.P] and pixel(window) == (127, 0, 128), pixel(window)
        game.quit()
        view.update(1 / 60)
        assert view.finished
        if "{backend}" == "software":
            window.close()
        view.close()
    """)


def test_too_old_a_gl_gives_the_documented_message(run):
    output = run("es.run(world, frames=2)", MESA_GL_VERSION_OVERRIDE="3.2", MESA_GLSL_VERSION_OVERRIDE="150")
    if sys.platform != "linux" and "No window" not in output:
        pytest.skip("only Mesa can pretend to be old")
    assert "No window: no OpenGL 3.3" in output and "Wrote" in output


@windows
def test_windows_has_vsync_and_tells_keys_by_their_places(run):
    run("""
        seen = []
        # Russian ж, a French digit, the keypad's Enter: virtual key and scan code.
        keys = [(0xE2, 0x27), (0x31, 0x02), (0x0D, 0x11C)]
        world.input.bind("jump", "pad_a")

        def on_open(window):
            from pyglet.gl import wgl_info, wglext_arb
            if wgl_info.have_extension("WGL_EXT_swap_control"):
                assert wglext_arb.wglGetSwapIntervalEXT() == 1
            for message, state in ((0x100, 0), (0x101, 3 << 30)):
                for virtual, code in keys:
                    details = ctypes.c_ssize_t(state | code << 16 | 1)
                    ctypes.windll.user32.PostMessageW(window._hwnd, message, virtual, details)

        @world.add_system
        def watch(world, dt):
            seen.extend(key for key in ("semicolon", "1", "num_enter", "enter") if world.input.released(key))
            if len(seen) == 4:
                world.quit()

        es.run(world, frames=600, on_open=on_open)
        assert len(seen) == 4, seen
    """)


@pytest.mark.parametrize("late", [0, 0.001, 0.01])
def test_late_wake_ups_do_not_add_up(late):
    now = deadline = 0.0
    for _ in range(600):
        deadline = desktop.next_deadline(deadline, now + 0.004, 1 / 60)
        now = max(deadline, now + 0.004) + late
    assert now == pytest.approx(10 + late)


def test_a_stall_is_not_followed_by_a_burst_of_frames():
    assert desktop.next_deadline(desktop.next_deadline(0, 5, 1), 5, 1) == 5


def test_on_macos_quitting_ends_the_run_and_not_the_process(monkeypatch):
    methods, stops = {}, []
    delegate = SimpleNamespace(
        method=lambda types: lambda function: methods.update({function.__name__: function})
    )
    cocoa = type("cocoa", (), {"_AppDelegate_Implementation": SimpleNamespace(_AppDelegate=delegate)})
    monkeypatch.setitem(sys.modules, "pyglet.app.cocoa", cocoa)
    usual, guarded = signal.getsignal(signal.SIGINT), []
    with desktop._instead_of_terminating(guarded.append, stops):
        assert methods["applicationShouldTerminate_"](None, None) == 0
        signal.raise_signal(signal.SIGINT)
    assert methods["applicationShouldTerminate_"](None, None) == 1 and guarded[0] is stops
    assert signal.getsignal(signal.SIGINT) is usual
    with pytest.raises(KeyboardInterrupt):
        guarded[1]()


def test_loading_pyglet_leaves_the_signals_alone(run):
    run("""
        import signal

        class AsOnMacos:
            def find_spec(self, name, *rest):
                if name == "pyglet.app":
                    signal.signal(signal.SIGINT, print), signal.signal(signal.SIGTERM, print)

        before = signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)
        sys.meta_path.insert(0, AsOnMacos())
        world.render("gl")
        assert "pyglet.app" in sys.modules
        assert (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)) == before
    """)


@pytest.mark.parametrize("platform", ["win32", "darwin", "linux"])
def test_one_step_of_the_loop_takes_all_waiting_input(monkeypatch, gl, platform):
    import pyglet.app

    pads, keys = ["pad"] * 5 * (platform != "darwin"), ["key"] * 12

    def step(timeout):
        """As each system's: Cocoa takes one event, and the others serve a pad or else the window."""
        if platform == "darwin":
            return not (keys and keys.pop())
        found = bool(pads or keys)
        pads.pop() if pads else keys.clear()
        return found

    monkeypatch.setattr(pyglet.app.platform_event_loop, "step", step)
    monkeypatch.setattr(desktop, "sys", SimpleNamespace(platform=platform))
    window = SimpleNamespace(context=True, dispatch_events=None if platform == "win32" else keys.clear)
    with desktop._taking_all_events(window):
        pyglet.app.platform_event_loop.step(0)
    assert pads == keys == [] and pyglet.app.platform_event_loop.step is step


def test_the_refresh_rate_follows_the_window_to_another_screen(monkeypatch):
    def screen(x, rate):
        return SimpleNamespace(x=x, y=0, width=1000, height=800, get_mode=lambda: SimpleNamespace(rate=rate))

    screens, listed = [screen(0, 60), screen(1000, 144), screen(-1000, None)], []
    display = SimpleNamespace(get_screens=lambda: (listed.append(1), screens)[1])
    window = SimpleNamespace(
        screen=screens[0], display=display, get_size=lambda: (200, 100), _width=200, _height=100
    )
    clock = iter(range(1, 99))
    monkeypatch.setattr(desktop, "time", SimpleNamespace(perf_counter=lambda: next(clock)))
    rate, found = desktop.RefreshRate(window), []
    for x in (0, 850, 950, 1500, 9000, 9000, -500):
        window.get_location = lambda x=x: (x, 0)
        found.append(rate())
    assert found == [60, 60, 144, 144, 144, 144, 60] and len(listed) == 4


def test_a_retina_window_keeps_its_size_through_fullscreen(run):
    run("""
        from types import SimpleNamespace
        from ecs_sprites.app import desktop
        sizes = []

        def on_open(window):
            desktop.sys = SimpleNamespace(platform="darwin", modules=sys.modules)
            window.get_size = lambda: (window._width * 2, window._height * 2)

        def on_draw(window):
            sizes.append((window._width, window._height))
            world.display.fullscreen = 5 <= len(sizes) < 10

        world.display.set(scale=2)
        es.run(world, frames=20, on_open=on_open, on_draw=on_draw)
        assert sizes[4] == sizes[19] != sizes[9], sizes
    """)


@pytest.mark.parametrize(("number", "name"), [(2, "mouse_middle"), (3, "mouse_4"), (4, "mouse_5")])
def test_on_macos_the_side_buttons_are_not_the_middle_one(monkeypatch, number, name):
    cocoa = Mock()
    cocoa.NSApplication.sharedApplication().currentEvent().buttonNumber.return_value = number
    monkeypatch.setitem(sys.modules, "pyglet.window.cocoa", cocoa)
    assert view._button_name(2) == name and view._button_name(1) == "mouse_left"


@pytest.mark.parametrize("variables", [{}, {"DISPLAY": ""}])
def test_a_replay_can_be_recorded_anew_with_or_without_a_display(run, variables):
    code = """
        def game():
            world = es.World((64, 32), step_rate=1000)
            world.add_system(lambda world, dt: world.input.pressed("a") and world.spawn())
            return world

        with (first := game()).record_input("old.json"):
            for step in range(400):
                first.input.tap("a" if step % 7 else "b")
                first.step()
        es.run(game(), replay="old.json", record="new.json", frames=1 if "DISPLAY" in VARIABLES else None)
        assert (again := game()).replay_input("new.json") and again.state_hash() == first.state_hash()
    """
    if variables and sys.platform != "linux":
        pytest.skip("only X11 can be taken away")
    run(code.replace("VARIABLES", repr(variables)), **variables)


def test_gl_objects_made_in_a_run_outlive_its_window(run):
    run("""
        made = []
        def make(window):
            import pyglet
            made.append(pyglet.image.Texture.create(2, 2))
        es.run(world, frames=1, on_open=make)
        import pyglet
        assert pyglet.gl.glIsTexture(made[0].id) and pyglet.options.shadow_window
    """)
