"""The music of a director's kept and loaded scenes."""

import wave
from functools import partial

import pytest

import ecs_sprites as es
from tests.sounds import tone, wav


def test_a_kept_scene_has_its_music_again(tmp_path):
    with wave.open(str(tmp_path / "tune.wav"), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
        file.writeframes(bytes(400))
    game = es.Director()
    (tmp_path / "farm.toml").write_text("sounds.farm.source = 'tune.wav'\nmusic.name = 'farm'")
    game.add("farm", tmp_path / "farm.toml", keep=True)
    game.add(
        "cave",
        es.World,
        lambda w: (w.audio.add("cave", tmp_path / "tune.wav"), w.audio.music("cave")),
        keep=True,
    )
    heard = [game.world.audio.current_music]
    for name in ("cave", "farm", "cave"):
        game.switch(name)
        heard.append(game.world.audio.current_music)
    assert heard == ["farm", "cave", "farm", "cave"]


def musical(folder, **tunes):
    def setup(tune, world):
        world.audio.add(tune, folder / "tune.wav")
        world.audio.music(tune)
        world.audio.play(tune)

    (folder / "tune.wav").write_bytes(wav(tone(440, 0.1)))
    game = es.Director()
    for name, tune in tunes.items():
        game.add(name, es.World, partial(setup, tune), keep=True)
    return game


def test_a_kept_scene_has_its_music_again_though_that_was_playing_when_it_was_built(tmp_path):
    game = musical(tmp_path, farm="calm", barn="calm", cave="dark")
    for name in ("farm", "barn", "cave", "barn"):
        game.switch(name)
    assert game.world.audio.current_music == "calm"


@pytest.mark.parametrize(("first", "last"), [("farm", "cave"), ("cave", "farm")])
def test_a_load_plays_the_music_of_the_open_scene_and_nothing_of_the_kept_ones(tmp_path, slot, first, last):
    game = musical(tmp_path, farm="farm", cave="cave")
    game.switch(first)
    game.switch(last)
    game.save(slot)
    game.switch(first)
    game.step()
    game.load(slot)
    game.step()
    assert (game.world.audio.current_music, game.world.audio.played) == (last, [])
