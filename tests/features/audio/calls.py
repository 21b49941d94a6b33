"""Random calls: sound. Only one twin hears any, as it must change nothing."""

import tempfile
from pathlib import Path

from tests.sounds import add_sound


def setup(play):
    with tempfile.TemporaryDirectory() as folder:
        add_sound(play.world, Path(folder), "beep")


def look_play(play):
    play.world.audio.play("beep", at=(3, 4))
    play.world.audio.music("beep", fade=1)
