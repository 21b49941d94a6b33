"""What a game asks to be heard, as plain records."""

from collections import deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ecs_sprites.assets.sound import Sound
from ecs_sprites.spec import Keys, Number, String

MAX_VOICES = 32
"""Effects that play at once. As many again can loop."""
VOLUME = Number(0, 1, doc="From 0 to 1; 1 by default.")
PITCH = Number(0.5, 2)
OPTIONS = Keys(
    {
        "volume": VOLUME,
        "bus": String(doc='The bus whose volume it follows: "effects" by default, and "music" as music.'),
        "voices": Number(1, MAX_VOICES, whole=True, doc="How many of it play at once; 4 by default."),
        "reach": Number(above=0, doc="Pixels outside the view at which it has faded to nothing."),
        "loop_from": Number(0, doc="The second that it goes back to when it loops."),
    }
)
SOUND_SPEC = Keys(
    {"source": String(doc="A WAV file; or OGG, MP3 or FLAC, with the extra audio."), **OPTIONS.keys},
    required=("source",),
)


@dataclass(frozen=True)
class SoundDef:
    """A sound and how it is played. A saved world holds no samples, so its sounds have None."""

    sound: Sound | None
    volume: float = 1
    bus: str | None = None
    voices: int = 4
    reach: float | None = None
    loop_from: float = 0


@dataclass(frozen=True)
class Played:
    """A sound that a step started."""

    name: str
    """The name of the sound."""
    volume: float
    """From 0 to 1, before the volume of its bus."""
    pan: float
    """From -1 at the view's left edge to 1 at its right."""
    pitch: float
    """The factor on its speed."""
    bus: str
    """The bus whose volume it follows."""


@dataclass(frozen=True)
class Music:
    """What is to play, or with no name, silence."""

    name: str | None = None
    definition: SoundDef = SoundDef(None)
    loop: bool = True
    fade: float = 0


class Start(NamedTuple):
    """An effect for the mixer to start, or a loop for it to keep up."""

    voice: Hashable
    played: Played
    definition: SoundDef


class Stop(NamedTuple):
    """An effect for the mixer to end."""

    voice: Hashable


@dataclass
class Mix:
    """What a device follows. A director's scenes share one, so that music and volumes outlast a scene."""

    volumes: dict[str, float] = field(default_factory=dict)
    music: Music | None = None
    """A new object for each change."""
    wanted: Music | None = None
    """The last that was asked for, even if it was playing already."""
    paused: frozenset[str] = frozenset()
    asked: dict[Any, Any] = field(default_factory=dict)
    """For each scene's `AudioState`, the effects that it has asked for since a step last ended."""
    played: tuple[Played, ...] = ()
    waiting: deque[Start | Stop] = field(default_factory=lambda: deque(maxlen=4 * MAX_VOICES))

    def gain(self, bus: str) -> float:
        """The volume of `bus`, times the master's."""
        return self.volumes.get("master", 1) * (1 if bus == "master" else self.volumes.get(bus, 1))

    def holds(self, bus: str) -> bool:
        """Whether `bus` or the master is paused."""
        return bus in self.paused or "master" in self.paused

    def change_music(self, music: Music) -> None:
        """Ask for `music`, unless that very sound is already looping."""
        self.wanted = music
        old, new = self.music and self.music.definition.sound, music.definition.sound
        goes_on = self.music and self.music.loop and music.loop and self.music.name == music.name
        if not (goes_on and old and new and old.data == new.data):
            self.music = music


def makes_way(playing: Sequence[str], name: str, voices: int) -> int | None:
    """Which of the sounds `playing`, oldest first, must end so that `name` can start."""
    if playing.count(name) >= voices:
        return playing.index(name)
    return 0 if len(playing) >= MAX_VOICES else None
