"""Programs in real windows, on an X server of the test's own.

    from tests.window import screen  # noqa: F401

    def test_it(screen):
        with screen.run("scenes/pong/game.py") as app:
            app.tap("space")
            app.wait_for(lambda image: image.getpixel((0, 0)) == (34, 26, 63))

Keys have xdotool's names: "a", "space", "Left", "Return", "Escape", "F3".
"""

import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import ImageGrab

ROOT = Path(__file__).resolve().parent.parent
PATIENCE = 60
"""Seconds to wait for anything. Only a failure waits that long."""


def unavailable(reason):
    if os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def stop(process):
    process.terminate()
    try:
        process.wait(5)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class App:
    """A running program and its window."""

    def __init__(self, screen, process, log):
        self.screen, self.process, self.log = screen, process, log
        self.window = None
        self.last_image = None

    @property
    def output(self):
        """All that it has printed, to either stream."""
        return self.log.read_text(encoding="utf-8", errors="replace")

    def wait_until(self, condition, what="the condition"):
        """Poll until `condition()` is true, and return its value. Fails at once if the program ends."""
        deadline = time.monotonic() + PATIENCE
        while True:
            ended = self.process.poll() is not None
            if result := condition():
                return result
            if "no OpenGL" in self.output:
                unavailable(f"no OpenGL on Xvfb: {self.output}")
            if ended or time.monotonic() > deadline:
                note = f"ended with {self.process.returncode}" if ended else "timed out"
                if self.last_image is not None:
                    picture = Path(tempfile.mkdtemp()) / "last.png"
                    self.last_image.save(picture)
                    note += f" (last screenshot: {picture})"
                pytest.fail(f"waiting for {what}: {note}\n{self.output}")
            time.sleep(0.02)

    def wait_for(self, condition, what="the picture"):
        """The first screenshot for which `condition(image)` is true."""
        self.wait_until(lambda: self.process.poll() is None and condition(self.screenshot()), what)
        return self.last_image

    def wait_output(self, text, count=1):
        self.wait_until(lambda: self.output.count(text) >= count, repr(text))

    def wait_exit(self):
        """The exit status."""
        self.wait_until(lambda: self.process.poll() is not None, "the program to end")
        return self.process.returncode

    def wait_window(self):
        """Wait for its window, and give that the keyboard, as a window manager would."""
        search = ("search", "--onlyvisible", "--name", ".")
        self.window = self.wait_until(lambda: self.screen.xdotool(*search, check=False).split(), "a window")[
            0
        ]
        self.focus()

    def focus(self):
        self.screen.xdotool("windowfocus", "--sync", self.window)

    def blur(self):
        """Take the keyboard away from the window."""
        root = self.screen.xdotool("search", "--maxdepth", "0", "--name", "").split()[0]
        self.screen.xdotool("windowfocus", root)

    @property
    def title(self):
        return self.screen.xdotool("getwindowname", self.window).strip()

    @property
    def geometry(self):
        """x, y, width and height on the screen."""
        lines = self.screen.xdotool("getwindowgeometry", "--shell", self.window).split()
        values = dict(line.split("=") for line in lines)
        return tuple(int(values[name]) for name in ("X", "Y", "WIDTH", "HEIGHT"))

    def screenshot(self):
        """The window's pixels, as an RGB image."""
        x, y, width, height = self.geometry
        self.last_image = ImageGrab.grab((x, y, x + width, y + height), xdisplay=self.screen.display)
        return self.last_image

    def resize(self, width, height):
        self.screen.xdotool("windowmove", self.window, 0, 0, "windowsize", self.window, width, height)

    def tap(self, *keys):
        self.screen.xdotool("key", *keys)

    def key_down(self, key):
        self.screen.held.add(key)
        self.screen.xdotool("keydown", key)

    def key_up(self, key):
        self.screen.held.discard(key)
        self.screen.xdotool("keyup", key)

    def move_mouse(self, x, y):
        """To window pixels from the top left."""
        self.screen.xdotool("mousemove", "--window", self.window, x, y)

    def click(self, button=1):
        self.screen.xdotool("click", button)


class Screen:
    """One Xvfb."""

    def __init__(self, display):
        self.display = display
        self.env = {**os.environ, "DISPLAY": display, "PYTHONUNBUFFERED": "1"}
        self.env["PYTHONPATH"] = os.pathsep.join(filter(None, (str(ROOT), os.environ.get("PYTHONPATH"))))
        for name in ("WAYLAND_DISPLAY", "PYGLET_HEADLESS"):
            self.env.pop(name, None)
        self.held = set()

    def xdotool(self, *arguments, check=True):
        command = ["xdotool", *map(str, arguments)]
        options = {"capture_output": True, "text": True, "timeout": PATIENCE}
        return subprocess.run(command, env=self.env, check=check, **options).stdout

    def run(self, *arguments, cwd=None, window=True, env=None):
        """Run ``python ARGUMENTS`` and, unless `window` is false, wait for its window.

        It runs in an empty folder unless `cwd` is given. A script may be named from the project's root.
        """
        first, *rest = map(str, arguments)
        if cwd is None and first.endswith(".py"):
            first = str(ROOT / first)
        return self.start([sys.executable, first, *rest], {**self.env, **(env or {})}, cwd, window)

    @contextmanager
    def start(self, command, env, cwd=None, window=True):
        """As `run`, for any command, with `env` as its whole environment."""
        with tempfile.TemporaryDirectory() as folder:
            log = Path(folder) / "output.txt"
            with open(log, "wb") as stream:
                process = subprocess.Popen(
                    command,
                    cwd=cwd or folder,
                    env=env,
                    stdin=subprocess.DEVNULL,
                    stdout=stream,
                    stderr=stream,
                )
            app = App(self, process, log)
            try:
                if window:
                    app.wait_window()
                yield app
            finally:
                stop(process)
                for key in sorted(self.held):
                    app.key_up(key)


@contextmanager
def start_screen(size=(1600, 1000), extra=()):
    """Start an Xvfb on a free display number, and stop it afterwards."""
    if sys.platform != "linux":
        pytest.skip("these windows are driven through X11")
    for program in ("Xvfb", "xdotool"):
        if shutil.which(program) is None:
            unavailable(f"{program} is not installed, so no real window can be tested")
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", f"{size[0]}x{size[1]}x24"]
    server = subprocess.Popen(
        [*command, "-nolisten", "tcp", "-noreset", *extra],
        pass_fds=[writer],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    os.close(writer)
    try:
        with open(reader, "rb") as pipe:
            number = pipe.readline().strip() if select.select([pipe], [], [], PATIENCE)[0] else b""
        if not number:
            unavailable("Xvfb did not start")
        yield Screen(f":{int(number)}")
    finally:
        stop(server)


@pytest.fixture(scope="module")
def screen():
    with start_screen() as started:
        yield started
