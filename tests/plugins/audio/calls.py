"""Random calls: sound. Only one twin hears any, as it must change nothing."""

import tempfile
from pathlib import Path

import ecs_sprites as es
from tests.sounds import add_sound


def setup(play):
    with tempfile.TemporaryDirectory() as folder:
        add_sound(play.world, Path(folder), "beep")


def look_play(play):
    play.world.audio.play("beep", at=(3, 4))
    play.world.audio.music("beep", fade=1)


def look_voices(play):
    audio = play.world.audio
    voice = audio.play("beep", at=play.one(es.Transform), loop=play.random() < 0.7)
    assert voice.playing
    if play.random() < 0.3:
        voice.stop()
    play.choice([audio.pause, audio.resume])("effects")
