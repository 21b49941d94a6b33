import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites import packing
from tests.sounds import add_sound, tone, wav

ART = Image.new("RGBA", (12, 4), "red")
SWING = {"swing": {"frames": "0-2", "fps": 10, "mode": "once", "markers": {"hit": 1, "end": 2}}}


@pytest.fixture
def world(tmp_path):
    world = es.World((200, 100))
    for name in ("clang", "thud"):
        add_sound(world, tmp_path, name)
    world.add_sprite("knight", es.load_sprite(ART, grid=4, actions=SWING, sounds={"hit": "clang"}))
    world.add_sprite("ogre", es.load_sprite(ART, grid=4, actions=SWING, sounds={"hit": "thud"}))
    world.add_sprite("ghost", es.load_sprite(ART, grid=4, actions=SWING))
    return world


def heard(world, dt=None):
    world.step(dt)
    return sorted((each.name, each.pan) for each in world.audio.played)


def test_a_sound_belongs_to_exactly_one_step(world):
    world.audio.play("clang", volume=0.5, pitch=2)
    assert world.audio.played == []
    world.step()
    (played,) = world.audio.played
    assert vars(played) == {"name": "clang", "volume": 0.5, "pan": 0, "pitch": 2, "bus": "effects"}
    assert heard(world) == []


def test_what_a_handler_plays_belongs_to_its_step(world):
    world.spawn("ghost")
    world.on("marker", lambda event: world.audio.play("thud"), name="hit")
    assert heard(world, 0.1) == [("thud", 0)]


def test_panning_follows_the_camera_and_the_layer(world):
    world.add_layer("hud", screen=True)
    world.camera.position = (1100, 50)
    world.audio.play("clang", at=[(1050, 0), (9000, 0)])
    world.audio.play("clang", at=world.spawn("ghost", position=(1150, 0)))
    world.audio.play("thud", at=world.spawn_many("ghost", 1, position=(0, 0), layer="hud"))
    world.audio.play("thud", at=world.spawn("ghost", position=(150, 0), layer="hud"))
    world.audio.play("thud", at=[])
    assert heard(world) == [("clang", -0.5), ("clang", 0.5), ("clang", 1), ("thud", -1), ("thud", 0.5)]


def test_reach_fades_what_is_outside_the_view(world, tmp_path):
    add_sound(world, tmp_path, "step", reach=100, volume=0.5)
    world.audio.play("step", at=[(200, 0), (250, 50), (300, 50), (np.nan, np.inf)])
    world.step()
    assert [each.volume for each in world.audio.played] == [0.5, 0.25]


def test_each_sprite_has_its_own_sound_for_a_marker(world):
    world.spawn("knight", position=(50, 0))
    world.spawn_many(["ogre", "ghost"], 2, position=(150, 0))
    assert heard(world, 0.05) == []
    assert heard(world, 0.05) == [("clang", -0.5), ("thud", 0.5)]
    assert heard(world, 0.2) == []


def test_a_marker_sounds_even_if_its_handler_despawns_the_entity(world):
    world.spawn("knight", position=(50, 0))
    world.on("marker", lambda event: event.entity.despawn(), name="hit")
    assert heard(world, 0.1) == [("clang", -0.5)]


@pytest.mark.parametrize("by_marker", [True, False])
def test_thousands_of_hits_are_the_few_nearest(world, by_marker):
    points = np.stack([np.random.default_rng(0).permutation(5000) + 110, np.full(5000, 50)], axis=1)
    if by_marker:
        world.spawn_many("knight", 5000, position=points)
    for point in () if by_marker else points:
        world.audio.play("clang", at=point)
    assert heard(world, 0.1) == [("clang", x / 100) for x in range(10, 14)]


def test_over_the_cap_every_sound_keeps_a_voice(tmp_path):
    world = es.World()
    for number in range(20):
        add_sound(world, tmp_path, f"s{number}")
        world.audio.play(f"s{number}", at=np.zeros((9, 2)))
    played = heard(world)
    assert len(played) == 32 and len(set(played)) == 20


def test_sound_never_changes_the_hash(world):
    silent = es.World((200, 100))
    silent.add_sprite("knight", es.load_sprite(ART, grid=4, actions=SWING))
    for each in (world, silent):
        each.spawn("knight")
    world.audio.music("thud", fade=1)
    world.audio.set_volume("master", 0.3)
    world.audio.play("thud", at=(3, 4))
    for _ in range(10):
        assert world.state_hash() == silent.state_hash()
        world.step(0.05), silent.step(0.05)


def test_a_saved_world_keeps_names_and_markers_and_takes_samples_again(world, tmp_path):
    world.spawn("knight", position=(100, 0))
    world.save(tmp_path / "a.esw")
    loaded = es.load_world(tmp_path / "a.esw")
    assert heard(loaded, 0.1) == [("clang", 0)]
    add_sound(loaded, tmp_path, "clang")
    world.load(tmp_path / "a.esw")
    for each in (world, loaded):
        with pytest.raises(es.UsageError, match="already a sound"):
            add_sound(each, tmp_path, "clang")


def test_a_packed_sprite_keeps_its_sounds(world, tmp_path):
    packing.save_atlas(world.sprites["knight"], tmp_path / "knight.json")
    assert es.load_sprite(tmp_path / "knight.json").sounds == {"hit": "clang"}


def test_scenes_share_music_and_volumes(tmp_path):
    (tmp_path / "a.wav").write_bytes(wav(tone(440, 0.1)))
    (tmp_path / "title.toml").write_text('music.name = "theme"\nsounds.theme.source = "a.wav"')
    game = es.Director()
    game.add("title", tmp_path / "title.toml", lambda world: world.audio.set_volume("music", 0.5))
    game.add("pause", es.World)
    game.push("pause")
    assert (game.world.audio.current_music, game.world.audio.volumes["music"]) == ("theme", 0.5)
    game.world.audio.music(None)
    game.pop()
    assert game.world.audio.current_music is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda audio: audio.play("clank"), "did you mean clang"),
        (lambda audio: audio.music("tud"), "did you mean thud"),
        (lambda audio: audio.play("clang", volume=80), "volume: expected"),
        (lambda audio: audio.play("clang", pitch=0), "pitch: expected"),
        (lambda audio: audio.play("clang", at="hero"), "at: expected x and y"),
        (lambda audio: audio.music("clang", fade=-1), "fade: expected"),
        (lambda audio: audio.set_volume("music", float("nan")), "volume: expected"),
        (lambda audio: audio.add("x", "missing.wav"), "missing.wav"),
    ],
)
def test_bad_calls_are_refused(world, call, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        call(world.audio)
    assert heard(world) == [] and world.audio.current_music is None


def test_a_marker_with_a_missing_sound_warns(world):
    world.add_sprite("elf", es.load_sprite(ART, grid=4, actions=SWING, sounds={"hit": "ping"}))
    world.spawn("elf")
    with pytest.warns(es.EcsSpritesWarning, match="'ping'"):
        world.step(0.1)


def test_a_scene_locates_its_mistakes(tmp_path):
    ART.save(tmp_path / "a.png")
    (tmp_path / "a.wav").write_bytes(wav(tone(440, 0.1)))
    art = 'source = "a.png", actions.a = { frames = 0, markers.hit = 0 }'
    (tmp_path / "scene.toml").write_text(f"""music.name = "them"
        sounds.theme = {{ source = "a.wav", loop_from = 3 }}
        sounds.clang = {{ source = "a.png" }}
        sprites.one = {{ {art}, sounds.hit = "clank" }}
        sprites.two = {{ {art}, sounds.hat = "clang" }}""")
    with pytest.raises(es.SceneError) as caught:
        es.load_scene(tmp_path / "scene.toml")
    wanted = ["mean theme", "ends after 0.1 s", "is not a WAV", "mean clang", "mean hit"]
    assert [each.line for each in caught.value.errors] == [1, 2, 3, 4, 5]
    assert all(words in str(each) for words, each in zip(wanted, caught.value.errors, strict=True))


def test_a_sound_of_another_scene_is_explained():
    with pytest.raises(es.UnknownNameError, match=r"'ping' \(each scene has its own sounds\)"):
        es.World().audio.play("ping")
