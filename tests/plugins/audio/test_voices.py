"""What a game can know of its sounds, with no device."""

import copy
import pickle
from dataclasses import dataclass

import pytest

import ecs_sprites as es
from tests.sounds import add_sound, tone


@dataclass
class Engine:
    voice: object


@pytest.fixture
def world(tmp_path):
    world = es.World((200, 100))
    add_sound(world, tmp_path, "hum", tone(440, 0.5), voices=2, reach=100)
    return world


def steps_it_plays(world, voice):
    return next(count for count in range(999) if not voice.playing or world.step())


@pytest.mark.parametrize(("pitch", "time_scale", "steps"), [(1, 1, 30), (2, 1, 15), (1, 0, 30)])
def test_a_voice_plays_for_its_length_after_the_step_that_starts_it(world, pitch, time_scale, steps):
    world.time_scale = time_scale
    assert steps_it_plays(world, world.audio.play("hum", pitch=pitch)) == 1 + steps


def test_a_paused_bus_holds_its_voices(world):
    voice = world.audio.play("hum")
    world.step()
    world.audio.pause("effects")
    world.step(9)
    assert world.audio.paused == {"effects"}
    world.audio.resume("effects")
    assert steps_it_plays(world, voice) == 30


def test_a_loop_plays_until_it_is_stopped_whatever_else_plays(world):
    voice = world.audio.play("hum", loop=True)
    world.step()
    assert [each.name for each in world.audio.played] == ["hum"]
    for _ in range(5):
        world.audio.play("hum")
        world.step(0.1)
    assert voice.playing and len(world.audio.played) == 1
    voice.stop(), voice.stop()
    assert not voice.playing


@pytest.mark.parametrize("loop", [True, False])
def test_a_voice_that_makes_way_has_ended(world, loop):
    voices = [(world.audio.play("hum", loop=loop), world.step())[0] for _ in range(3)]
    assert [each.playing for each in voices] == [False, True, True]


def test_what_is_stopped_at_once_or_out_of_reach_never_plays(world):
    far = world.audio.play("hum", at=(999, 0))
    world.audio.play("hum").stop()
    world.step()
    assert not far.playing and world.audio.played == []


def test_a_voice_in_a_component_belongs_to_each_copy_of_the_world(world):
    car = world.spawn(None, Engine(world.audio.play("hum", loop=True)), name="car")
    snapshot, twin = world.snapshot(), copy.deepcopy(world)
    twin["car"].get(Engine).voice.stop()
    assert car.get(Engine).voice.playing
    car.get(Engine).voice.stop()
    twin.restore(snapshot)
    assert twin["car"].get(Engine).voice.playing and not car.get(Engine).voice.playing


def test_a_save_holds_the_voices(world, tmp_path):
    hum, shot = world.audio.play("hum", at=[(1, 2), (3, 4)], loop=True), world.audio.play("hum")
    world.step(), world.step(0.25)
    world.save(tmp_path / "a.esw")
    hum.stop(), shot.stop()
    world.load(tmp_path / "a.esw")
    assert steps_it_plays(world, shot) == 15 and hum.playing


@pytest.fixture
def game(world):
    game = es.Director()
    game.add("farm", lambda: world)
    game.add("house", es.World)
    return game


def heard(game):
    game.step()
    return [each.name for each in game.world.audio.played]


@pytest.mark.parametrize("change", ["switch", "push"])
def test_played_lists_the_sound_of_the_step_that_changes_the_scene(world, game, change):
    world.add_system(lambda world, dt: (world.audio.play("hum"), getattr(game, change)("house")))
    assert [heard(game), heard(game)] == [["hum"], []]
    if change == "push":
        game.pop()
        assert game.world.audio.played == []


def test_a_sound_asked_for_between_steps_survives_a_change_of_scene(game):
    game.world.audio.play("hum")
    game.world.audio.pause("music")
    game.switch("house")
    assert [heard(game), heard(game)] == [["hum"], []] and game.world.audio.paused == {"music"}


def placed(world, at):
    world.audio.play("hum", at=at)
    world.step()
    return [(each.volume, each.pan) for each in world.audio.played]


def test_in_a_split_screen_a_sound_is_heard_by_the_view_nearest_to_it(world):
    world.camera.set(rect=(0, 0, 100, 100), position=(0, 0))
    second = world.add_view("second", (100, 0, 100, 100), position=(5000, 0))
    assert placed(world, (0, 0)) == placed(world, (5000, 0)) == [(1, 0)]
    assert placed(world, (25, 0)) == [(1, 0.5)] and placed(world, (4975, 0)) == [(1, -0.5)]
    assert placed(world, (100, 0)) == [(0.5, 1)] and placed(world, (4900, 0)) == [(0.5, -1)]
    assert placed(world, (2500, 0)) == []
    second.set(shown=False)
    assert placed(world, (5000, 0)) == []


def test_a_minimap_does_not_listen_and_a_close_up_does(world):
    small = world.add_view("small", (0, 0, 40, 20), position=(1000, 0), zoom=0.01)
    assert placed(world, (1000, 0)) == []
    small.set(zoom=1)
    assert placed(world, (1000, 0)) == [(1, 0)]


def test_a_view_does_not_hear_a_layer_that_it_leaves_out(world):
    world.add_layer("sky", order=5)
    world.add_view("panel", (0, 0, 100, 100), position=(150, 50), layers=["sky"])
    assert placed(world, world.spawn(text="x", position=(150, 50), layer=0)) == [(1, 0.5)]
    assert placed(world, world.spawn(text="x", position=(150, 50), layer="sky")) == [(1, 0)]


def test_a_voice_in_a_component_is_saved_and_pickled(world, tmp_path):
    world.spawn(None, Engine(world.audio.play("hum", loop=True)), name="car")
    world.save(tmp_path / "a.esw")
    for other in (es.load_world(tmp_path / "a.esw", components=[Engine]), pickle.loads(pickle.dumps(world))):
        voice = other["car"].get(Engine).voice
        assert voice.playing and other.state_hash() == world.state_hash()
        voice.stop()
        assert not voice.playing and world["car"].get(Engine).voice.playing


def test_a_view_of_the_hud_does_not_listen(world):
    world.add_layer("hud", screen=True)
    world.add_view("hud", (0, 0, 200, 100), layers=["hud"])
    world.camera.position = (5000, 0)
    assert placed(world, (100, 50)) == []
