"""What reaches the audio device: first a driver that keeps it, then OpenAL, writing a file."""

import ctypes.util
from unittest.mock import Mock

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.core.handles import store_of
from ecs_sprites.features.audio.state import AudioState
from tests.sounds import RATE, add_sound, tone, wav
from tests.window import screen, unavailable  # noqa: F401

RAMP = np.arange(1, 20001, dtype="<i2")


class Channel(Mock):
    def read(self, count=10**6):
        """The next frames, as the device would hear them."""
        data = self.source.get_audio_data(count * 4)
        frames = np.frombuffer(data.data if data else b"", "<i2").reshape(-1, 2)
        return frames * self.set_volume.call_args.args[0]


class Device:
    def __init__(self, world):
        from ecs_sprites.app.speaker import Speaker

        self.game, self.speaker, self.channels = world, Speaker(), []

    def create_audio_player(self, source, player):
        self.channels.append(Channel(source=source, player=player))
        return self.channels[-1]

    def frame(self, seconds=0, paused=False):
        self.game.step()
        world = getattr(self.game, "world", self.game)
        self.speaker.update(store_of(world).resource(AudioState).mix, seconds, paused)
        return [each for each in self.channels if not each.delete.called]


@pytest.fixture
def world(tmp_path):
    world = es.World((200, 100))
    add_sound(world, tmp_path, "ramp", RAMP, loop_from=15000 / RATE + 1e-9)
    add_sound(world, tmp_path, "flat", np.full(100, 1000, "<i2"), voices=2)
    return world


@pytest.fixture
def device(world, monkeypatch, gl):
    import pyglet

    monkeypatch.setattr(pyglet.options, "audio", ("silent",))
    device = Device(world)
    monkeypatch.setattr("pyglet.media.player.get_audio_driver", lambda: device)
    yield device
    device.speaker.close()
    assert all(each.delete.called for each in device.channels)


def test_a_sound_arrives_as_it_is_and_is_freed_at_its_end(world, device):
    world.audio.play("ramp")
    (channel,) = device.frame()
    assert np.array_equal(np.concatenate([channel.read(777), channel.read()]), np.stack([RAMP, RAMP], 1))
    assert channel.source.audio_format.sample_rate == RATE and not len(channel.read())
    channel.player.dispatch_event("on_eos")
    assert device.frame() == []


@pytest.mark.parametrize(("x", "sides"), [(0, [1000, 0]), (100, [1000, 1000]), (175, [500, 1000])])
def test_panning(world, device, x, sides):
    world.audio.play("flat", at=(x, 0))
    assert device.frame()[0].read(1).tolist() == [sides]


def test_volumes_multiply_and_reach_what_is_playing(world, device):
    world.audio.set_volume("effects", 0.5)
    world.audio.set_volume("music", 0)
    world.audio.play("flat", volume=0.5, pitch=0.5)
    (channel,) = device.frame()
    assert channel.read(1)[0, 0] == 250 and channel.source.audio_format.sample_rate == RATE / 2
    world.audio.set_volume("master", 0.2)
    device.frame()
    assert channel.read(1)[0, 0] == 50


def test_a_new_sound_ends_the_oldest(world, device, tmp_path):
    for _ in range(3):
        world.audio.play("flat")
        playing = device.frame()
    assert playing == device.channels[1:]
    for number in range(40):
        add_sound(world, tmp_path, f"s{number}")
        world.audio.play(f"s{number}")
        playing = device.frame()
    assert playing == device.channels[-32:]


def test_a_crowd_is_not_as_loud_as_its_sum(world, device):
    world.audio.play("ramp", at=np.full((5000, 2), 100))
    assert sum(each.read(100)[-1, 0] for each in device.frame()) == 200


def test_music_loops_with_no_gap_after_its_intro(world, device):
    world.audio.music("ramp")
    (channel,) = device.frame()
    assert np.array_equal(channel.read(35000)[:, 0], np.concatenate([RAMP, *[RAMP[15000:]] * 3]))
    world.audio.music("ramp")
    assert device.frame() == [channel]
    world.audio.music("flat", loop=False)
    assert [len(each.read()) for each in device.frame()] == [100]


def test_music_cross_fades_and_waits_in_a_pause(world, device):
    world.audio.music("ramp")
    device.frame()
    world.audio.music("flat", fade=2)
    assert [each.player.volume for each in device.frame(9)] == [1, 0]
    assert [each.player.playing for each in device.frame(9, paused=True)] == [False, False]
    assert [(each.player.volume, each.player.playing) for each in device.frame(0.5)] == [
        (0.75, True),
        (0.25, True),
    ]
    assert [each.read(1)[0, 0] for each in device.frame(1.5)] == [1000]
    world.audio.music(None, fade=1)
    device.frame()
    assert device.frame(1) == []


def test_the_click_that_changes_the_scene_is_heard(world, device):
    device.game = game = es.Director()
    game.add("title", lambda: world)
    game.add("play", es.World)
    world.add_system(lambda world, dt: (world.audio.play("flat"), game.switch("play")))
    assert len(device.frame()) == 1 and game.stack == ("play",)


def test_a_device_that_fails_does_not_end_the_game(world, device):
    device.create_audio_player = Mock(side_effect=OSError("unplugged"))
    world.audio.play("flat")
    with pytest.warns(es.EcsSpritesWarning, match="unplugged"):
        assert device.frame() == []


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
