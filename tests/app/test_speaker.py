"""Sound through pyglet's drivers: one that comes and goes, then OpenAL, writing a file."""

import ctypes.util
import importlib
import sys
import time
from unittest.mock import Mock

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.plugins.audio.state import AudioState
from tests.sounds import RATE, add_sound, tone, wav
from tests.window import PATIENCE, screen, unavailable  # noqa: F401


def test_sound_comes_back_with_the_device_and_what_was_missed_stays_unheard(monkeypatch, gl, tmp_path):
    import pyglet

    from ecs_sprites.app.speaker import Speaker

    monkeypatch.setattr(pyglet.options, "audio", ("silent",))
    driver, interval = Mock(), sys.getswitchinterval()
    monkeypatch.setattr("pyglet.media.drivers.get_audio_driver", lambda: driver)
    opened = driver.create_audio_player
    opened.return_value = player = Mock(spec=["prefill_audio", "play", "delete"])
    world, speaker = es.World(), Speaker()
    add_sound(world, tmp_path, "theme", np.full(9, 100, "<i2"))
    add_sound(world, tmp_path, "shot", np.full(RATE // 2, 1000, "<i2"))

    def play_for(seconds, *, reading):
        for _ in range(round(seconds * 10)):
            world.step(0.1)
            speaker.update([store_of(world).resource(AudioState)], 0.1)
            data = opened.call_args.args[0].get_audio_data(400).data if reading else b""
        return set(np.frombuffer(data, "<i2").tolist())

    world.audio.music("theme")
    assert play_for(3, reading=True) == {100} and opened.call_count == 1
    opened.side_effect = player.delete.side_effect = AttributeError("unplugged")
    world.audio.play("shot")
    play_for(3, reading=False)
    assert player.delete.call_count == 1 and opened.call_count <= 4
    opened.side_effect = None
    play_for(1.1, reading=False)
    assert player.play.call_count >= 2 and play_for(0.1, reading=True) == {100}
    speaker.close()
    assert sys.getswitchinterval() == interval


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has these drivers")
@pytest.mark.parametrize("name", ["xaudio2", "directsound"])
def test_a_driver_of_windows_keeps_taking_sound_and_holds_little(gl, monkeypatch, name):
    from ecs_sprites.app import pyglet_stream

    try:
        driver = importlib.import_module(f"pyglet.media.drivers.{name}").create_audio_driver()
    except Exception as error:
        pytest.skip(f"no audio device: {error!r}")
    monkeypatch.setattr(pyglet_stream, "_driver", lambda: driver)
    counts, deadline = [], time.monotonic() + PATIENCE

    def read(count):
        counts.append(count)
        return np.full((count, 2), 500, "<i2").tobytes()

    stream = pyglet_stream.open_stream(read, 0.07)
    while sum(counts) < 2 * RATE:
        assert stream is not None and time.monotonic() < deadline
        time.sleep(0.02)
    stream.close()
    driver.delete()
    assert max(counts) <= 0.2 * RATE


GAME = """
import time
import ecs_sprites as es

world, times = es.World((200, 100)), []
world.audio.add("high", "high.wav")
world.audio.add("low", "low.wav")
world.audio.music("low")
world.audio.play("high", at=(0, 0))
world.add_system(lambda world, dt: (times.append(time.time()), times[-1] - times[0] > 2 and world.quit()))
es.run(world)
"""


@pytest.mark.parametrize("driver", ["openal", "none"])
def test_a_window_plays_through_a_real_driver_or_goes_on_without(screen, tmp_path, driver):  # noqa: F811
    if not ctypes.util.find_library("openal"):
        unavailable("OpenAL is not installed")
    (tmp_path / "high.wav").write_bytes(wav(tone(2000, 0.5)))
    (tmp_path / "low.wav").write_bytes(wav(tone(200, 0.1)))
    (tmp_path / "game.py").write_text(GAME)
    (tmp_path / "al.conf").write_text(
        f"drivers={'wave' if driver == 'openal' else 'none'}\nfrequency={RATE}\nchannels=stereo\n"
        f"sample-type=int16\n[wave]\nfile={tmp_path / 'out.wav'}\n"
    )
    env = {"PYGLET_AUDIO": "openal", "ALSOFT_CONF": str(tmp_path / "al.conf")}
    with screen.run("game.py", cwd=tmp_path, env=env, window=False) as app:
        assert app.wait_exit() == 0 and "Traceback" not in app.output
    if driver == "openal":
        out = np.frombuffer((tmp_path / "out.wav").read_bytes().partition(b"data")[2][4:], "<i2")
        spectrum = abs(np.fft.rfft(out.reshape(-1, 2), axis=0))
        hertz = np.fft.rfftfreq(len(out) // 2, 1 / RATE)
        low, high = (spectrum[abs(hertz - each) < 5].max(axis=0) for each in (200, 2000))
        assert high[0] > 20 * high[1] and high[0] > 8000 * RATE * 0.5 / 2 * 0.5
        assert low[0] == pytest.approx(low[1], rel=0.05) and low[0] > 8000 * RATE * 0.3 / 2  # it looped
