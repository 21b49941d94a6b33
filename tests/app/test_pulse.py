"""Sound on a real PulseAudio server of the test's own, whose output is recorded."""

import ctypes.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.plugins.audio.state import AudioState
from tests.sounds import RATE, add_sound, wav
from tests.window import PATIENCE, stop, unavailable


class Server:
    def __init__(self, folder):
        self.socket, self.recording, self.processes = folder / "socket", folder / "heard.raw", []

    def start(self):
        self.socket.unlink(missing_ok=True)
        options = ("-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm", "--realtime=no")
        # With no rewinds, all that the sink plays reaches the recording once.
        sink = f"-Lmodule-null-sink sink_name=out rate={RATE} format=s16le norewinds=1"
        protocol = f"-Lmodule-native-protocol-unix auth-anonymous=1 socket={self.socket}"
        self.processes = [
            subprocess.Popen(["pulseaudio", *options, sink, protocol], stderr=subprocess.DEVNULL)
        ]
        wait_until(lambda: subprocess.run(["pactl", "info"], capture_output=True).returncode == 0)
        form = ("--latency-msec=20", "--format=s16le", f"--rate={RATE}", "--channels=2")
        with self.recording.open("wb") as file:
            self.processes.append(subprocess.Popen(["parec", "-d", "out.monitor", *form], stdout=file))
        wait_until(lambda: len(self.heard()))

    def stop(self):
        while self.processes:
            stop(self.processes.pop())

    def heard(self):
        """The left channel."""
        return np.fromfile(self.recording, "<i2")[::2]

    def streams(self):
        return subprocess.check_output(["pactl", "list", "short", "sink-inputs"]).count(b"\n")


def wait_until(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        meanwhile()
        time.sleep(1 / 60)


class Game:
    def __init__(self, folder):
        from ecs_sprites.app.speaker import Speaker

        self.world, self.speaker = es.World(), Speaker()
        add_sound(self.world, folder, "theme", np.full(9, 100, "<i2"))
        add_sound(self.world, folder, "click", np.full(200, 1000, "<i2"))
        self.world.audio.music("theme")

    def frame(self):
        self.world.step()
        self.speaker.update([store_of(self.world).resource(AudioState)], 1 / 60)


@pytest.fixture
def server(monkeypatch):
    import pyglet

    if not all(map(shutil.which, ("pulseaudio", "parec", "pactl"))):
        unavailable("pulseaudio and pulseaudio-utils are not installed")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        server = Server(Path(folder))
        for name in ("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"):
            monkeypatch.setenv(name, folder)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
        monkeypatch.setenv("PULSE_SERVER", f"unix:{server.socket}")
        monkeypatch.setattr(pyglet.options, "audio", ("pulse",))
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture
def game(server, tmp_path):
    server.start()
    game = Game(tmp_path)
    try:
        wait_until(lambda: 100 in server.heard(), game.frame)
        yield game
    finally:
        game.speaker.close()


def test_effects_of_five_milliseconds_are_heard_whole_in_one_stream(server, game):
    for count in (1, 2, 3):
        game.world.audio.play("click")
        wait_until(lambda count=count: (server.heard() == 1100).sum() >= 200 * count, game.frame)
    assert (server.heard() == 1100).sum() == 600 and server.streams() == 1
    game.speaker.close()
    wait_until(lambda: server.streams() == 0)


def test_music_goes_on_while_the_game_is_busy(server, game):
    before, deadline = (server.heard() == 100).sum(), time.monotonic() + PATIENCE
    while (server.heard() == 100).sum() < before + RATE // 2:
        assert time.monotonic() < deadline
        for _ in range(10**6):
            pass


def test_starting_sounds_never_waits_for_the_server(server, game):
    os.kill(server.processes[0].pid, signal.SIGSTOP)
    try:
        for _ in range(100):  # a call that waited for an answer would raise or hang
            game.world.audio.play("click")
            game.frame()
    finally:
        os.kill(server.processes[0].pid, signal.SIGCONT)
    game.world.audio.set_volume("music", 0.5)
    wait_until(lambda: 50 in server.heard(), game.frame)


def test_sound_comes_back_with_the_server_and_what_was_missed_stays_unheard(server, game):
    server.stop()
    game.world.audio.play("click")
    game.world.audio.set_volume("music", 0.5)
    wait_until(lambda: game.speaker._unread > 1.1, game.frame)
    server.start()
    wait_until(lambda: 50 in server.heard(), game.frame)
    assert server.heard().max() == 50


def test_a_server_that_starts_after_the_game_is_found(server, tmp_path, monkeypatch, gl):
    monkeypatch.setattr("ecs_sprites.app.pyglet_stream._driver", lambda: None)
    game = Game(tmp_path)
    try:
        wait_until(lambda: game.speaker._pulse.absent, game.frame)
        game.frame()
        server.start()
        wait_until(lambda: 100 in server.heard(), game.frame)
    finally:
        game.speaker.close()


THROUGH_OPENAL = """
import os, time, pyglet
pyglet.options.audio, pyglet.options.shadow_window = ("openal",), False
import ecs_sprites as es
from ecs_sprites.app.speaker import Speaker
from ecs_sprites.ecs import store_of
from ecs_sprites.plugins.audio import AudioState

world, speaker = es.World(), Speaker()
world.audio.add("theme", "theme.wav")
world.audio.music("theme")
while not os.path.exists("end"):
    speaker.update([store_of(world).resource(AudioState)], 0.05)
    time.sleep(0.02)
speaker.close()
"""


def test_openal_is_opened_again_after_its_device_has_gone(server, tmp_path, monkeypatch):
    if not ctypes.util.find_library("openal"):
        unavailable("OpenAL is not installed")
    monkeypatch.setenv("ALSOFT_DRIVERS", "pulse")
    (tmp_path / "theme.wav").write_bytes(wav(np.full(900, 8000, "<i2")))
    server.start()
    game = subprocess.Popen([sys.executable, "-c", THROUGH_OPENAL], cwd=tmp_path, stderr=subprocess.PIPE)
    try:
        for away in (1, 0, None):
            wait_until(lambda: (server.heard() > 4000).sum() > RATE // 10 or game.poll() is not None)
            if away is not None:
                server.stop()
                time.sleep(away)
                server.start()
        assert game.poll() is None and server.streams() == 1
        (tmp_path / "end").touch()
        assert b"Traceback" not in game.communicate(timeout=PATIENCE)[1] and game.returncode == 0
    finally:
        stop(game)
