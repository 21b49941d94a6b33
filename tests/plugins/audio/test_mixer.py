"""The samples that a device would be given."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.app.loop import Loop
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.plugins.audio import mixing
from ecs_sprites.plugins.audio.mixer import Mixer
from ecs_sprites.plugins.audio.state import AudioState
from tests.sounds import RATE, add_sound, tone, wav

RAMP = np.arange(1, 20001, dtype="<i2")


class Ear:
    def __init__(self, game):
        self.loop, self.mixer = Loop(game), Mixer()

    def hear(self, count=1, paused=False):
        """Take a step, and give the next frames."""
        self.loop.step()
        self.mixer.update([store_of(each).resource(AudioState) for each in self.loop.open_worlds], paused)
        return self.mixer.read(count)

    def settled(self, **options):
        """Left and right, once a change has been spread over a few frames."""
        self.hear(10, **options)
        return self.mixer.read(1)[0].tolist()


@pytest.fixture
def world(tmp_path):
    world = es.World((200, 100))
    add_sound(world, tmp_path, "ramp", RAMP, loop_from=15000 / RATE + 1e-9)
    add_sound(world, tmp_path, "flat", np.full(RATE, 1000, "<i2"), voices=2)
    return world


@pytest.fixture
def ear(world):
    return Ear(world)


def test_a_sound_arrives_as_it_is_and_is_freed_at_its_end(world, ear):
    world.audio.play("ramp")
    heard = np.concatenate([ear.hear(777), ear.hear(19222), ear.hear(9)])
    assert np.array_equal(heard[:20000], np.stack([RAMP, RAMP], 1)) and not heard[20000:].any()
    assert not ear.hear(5).any() and ear.mixer._channels == []


@pytest.mark.parametrize(("rate", "pitch"), [(48000, 1), (22050, 1), (8000, 0.5), (RATE, 1.37), (192000, 2)])
def test_any_rate_and_pitch_give_the_right_wave_however_it_is_read(world, ear, tmp_path, rate, pitch):
    (tmp_path / "a.wav").write_bytes(
        wav((np.sin(np.arange(rate) * 600 * np.pi / rate) * 9000).astype("<i2"), rate)
    )
    world.audio.add("a", tmp_path / "a.wav")
    world.audio.play("a", pitch=pitch)
    heard = np.concatenate([ear.hear(n) for n in np.random.default_rng(0).integers(0, 900, 40)])[:, 0]
    wanted = np.sin(np.arange(len(heard)) * 600 * np.pi * pitch / RATE) * 9000
    assert abs(heard - wanted)[20:].max() < 6


@pytest.mark.parametrize(("x", "sides"), [(0, [1000, 0]), (100, [1000, 1000]), (175, [500, 1000])])
def test_panning(world, ear, x, sides):
    world.audio.play("flat", at=(x, 0))
    assert ear.hear().tolist() == [sides]


def test_volumes_multiply_and_reach_what_is_playing_with_no_jump(world, ear):
    world.audio.set_volume("effects", 0.5)
    world.audio.set_volume("music", 0)
    world.audio.play("flat", volume=0.5)
    assert ear.hear()[0, 0] == 250
    world.audio.set_volume("master", 0.2)
    assert ear.hear(4)[:, 0].tolist() == [250, 200, 150, 100] and ear.hear()[0, 0] == 50


@pytest.mark.parametrize("bus", [None, "master", "voices"])
@pytest.mark.parametrize("how", ["once", "loop", "music"])
def test_the_master_volume_counts_once_on_any_bus(world, ear, tmp_path, bus, how):
    add_sound(world, tmp_path, "a", np.full(99, 1000, "<i2"), **({"bus": bus} if bus else {}))
    world.audio.set_volume("master", 0.5)
    world.audio.music("a") if how == "music" else world.audio.play("a", loop=how == "loop")
    assert ear.hear().tolist() == [[500, 500]]
    assert all(each.volume == 1 for each in world.audio.played)


def test_a_new_sound_ends_the_oldest(world, ear, tmp_path):
    for volume in (0.1, 0.2, 0.4):
        world.audio.play("flat", volume=volume)
        heard = ear.settled()
    assert heard == [600, 600]
    for number in range(40):
        add_sound(world, tmp_path, f"s{number}", np.full(RATE, number, "<i2"))
        world.audio.play(f"s{number}")
        heard = ear.settled()
    assert heard[0] == sum(range(8, 40))


def test_a_crowd_is_not_as_loud_as_its_sum_and_too_much_does_not_wrap(world, ear, tmp_path):
    world.audio.play("ramp", at=np.full((5000, 2), 100))
    assert ear.hear(100)[-1, 0] == 200
    add_sound(world, tmp_path, "loud", np.array([30000, -30000], "<i2"))
    world.audio.play("loud", at=np.full((4, 2), 100))
    assert ear.hear(2)[:, 0].tolist() == [32767, -32768]


@pytest.mark.parametrize("as_music", [True, False])
def test_a_loop_has_no_gap_after_its_intro(world, ear, as_music):
    world.audio.music("ramp") if as_music else world.audio.play("ramp", loop=True)
    assert np.array_equal(ear.hear(35000)[:, 0], np.concatenate([RAMP, *[RAMP[15000:]] * 3]))


def test_music_goes_on_when_asked_for_again_and_can_play_once(world, ear):
    world.audio.music("ramp")
    ear.hear(100)
    world.audio.music("ramp")
    assert ear.hear()[0, 0] == 101
    world.audio.music("flat", loop=False)
    assert ear.settled() == [1000, 1000] and ear.hear(RATE)[-1, 0] == 0


def test_music_cross_fades_and_waits_in_a_pause(world, ear, tmp_path):
    add_sound(world, tmp_path, "high", np.full(9, 5000, "<i2"))
    world.audio.music("flat")
    ear.hear()
    world.audio.music("high", fade=2)
    assert ear.hear(RATE // 2)[[0, -1], 0].tolist() == [1000, 2000]
    assert ear.settled(paused=True) == [0, 0] and not ear.hear(RATE, paused=True).any()
    assert ear.settled()[0] == pytest.approx(2000, abs=2)
    assert ear.hear(RATE * 3 // 2)[-1, 0] == 5000
    world.audio.music(None, fade=1)
    assert ear.hear(RATE)[RATE // 2, 0] == 2500 and not ear.hear(9).any() and ear.mixer._channels == []


@pytest.mark.parametrize("loop", [True, False])
def test_a_voice_stops_alone(world, ear, loop):
    voice, _ = world.audio.play("flat", loop=loop), world.audio.play("flat", volume=0.1, loop=True)
    assert ear.settled() == [1100, 1100]
    voice.stop()
    world.audio.play("ramp", loop=loop).stop()
    assert ear.settled() == [100, 100]


def test_a_paused_bus_goes_on_from_where_it_was(world, ear):
    world.audio.music("ramp")
    world.audio.play("flat")
    ear.hear(100)
    world.audio.pause("music")
    assert ear.settled() == [1000, 1000] and (ear.hear(5000) == 1000).all()
    world.audio.resume("music")
    assert ear.settled() == [1121, 1121]
    world.audio.pause()
    assert ear.settled() == [0, 0]


def test_a_loop_follows_its_entity_and_ends_with_it(world, ear, tmp_path):
    add_sound(world, tmp_path, "hum", np.full(9, 1000, "<i2"), reach=100)
    car = world.spawn(position=(900, 50))
    voice = world.audio.play("hum", at=car, loop=True)
    assert ear.settled() == [0, 0] and voice.playing
    car.transform.position = (250, 50)
    assert ear.settled() == [0, 500]
    world.camera.position = (250, 50)
    assert ear.settled() == [1000, 1000]
    car.despawn()
    assert not voice.playing and ear.settled() == [0, 0]


def test_a_restore_brings_back_the_loops_of_its_moment(world, ear):
    hum = world.audio.play("flat", loop=True)
    snapshot = world.snapshot()
    hum.stop()
    world.audio.play("flat", volume=0.1, loop=True)
    assert ear.settled() == [100, 100]
    world.restore(snapshot)
    assert ear.settled() == [1000, 1000] and hum.playing


def test_a_scenes_effects_outlast_it_and_its_loops_do_not(world):
    game = es.Director()
    game.add("title", lambda: world)
    game.add("other", es.World)
    ear = Ear(game)
    game.world.audio.play("flat", volume=0.1, loop=True)
    game.push("other")
    assert ear.settled() == [100, 100]
    game.pop()
    world.add_system(lambda world, dt: (world.audio.play("flat"), game.switch("other")))
    assert ear.settled() == [1000, 1000] and game.stack == ("other",)


def test_a_sound_with_no_samples_warns_and_is_heard_once_it_has_them(world, tmp_path):
    world.audio.play("flat", loop=True)
    world.save(tmp_path / "a.esw")
    ear = Ear(loaded := es.load_world(tmp_path / "a.esw"))
    with pytest.warns(es.EcsSpritesWarning, match="holds no samples"):
        assert ear.settled() == [0, 0]
    loaded.audio.add("flat", tmp_path / "flat.wav")
    assert ear.settled() == [1000, 1000]


@pytest.mark.parametrize(("start", "step"), [(-1, 1), (0, 2), (np.nan, 1), (0, np.inf), (7, 1)])
def test_the_kernel_never_reads_past_its_frames(start, step):
    frames = np.stack([tone(440, 20 / RATE)] * 2, 1)
    with pytest.raises(IndexError):
        mixing.add_frames(np.zeros((10, 2), np.float32), frames, start, step, (1, 1), (1, 1))
