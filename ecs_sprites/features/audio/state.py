"""The sounds that a world has, and what it has asked to be heard."""

from __future__ import annotations

import heapq
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ecs_sprites.assets.sound import Sound
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.spec import Keys, Number, String

MAX_VOICES = 32
"""Sounds that play at once, music apart."""
VOLUME = Number(0, 1, doc="From 0 to 1; 1 by default.")
_OPTIONS = Keys(
    {
        "volume": VOLUME,
        "bus": String(doc='The bus whose volume it follows: "effects" by default, and "music" as music.'),
        "voices": Number(1, MAX_VOICES, whole=True, doc="How many of it play at once; 4 by default."),
        "reach": Number(above=0, doc="Pixels outside the view at which it has faded to nothing."),
        "loop_from": Number(0, doc="The second that it goes back to when it loops as music."),
    }
)
SOUND_SPEC = Keys(
    {"source": String(doc="A WAV file; or OGG, MP3 or FLAC, with the extra audio."), **_OPTIONS.keys},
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
    volume: float
    """From 0 to 1, before the volume of its bus."""
    pan: float
    """From -1 at the view's left edge to 1 at its right."""
    pitch: float
    bus: str


@dataclass(frozen=True)
class Music:
    """What is to play, or with no name, silence."""

    name: str | None = None
    definition: SoundDef = SoundDef(None)
    loop: bool = True
    fade: float = 0


@dataclass
class Mix:
    """What a device follows. A director's scenes share one, so that music and volumes outlast a scene."""

    volumes: dict[str, float] = field(default_factory=dict)
    music: Music | None = None
    """A new object for each change."""
    waiting: deque[tuple[Played, SoundDef]] = field(default_factory=lambda: deque(maxlen=MAX_VOICES))

    def gain(self, bus: str) -> float:
        """The volume of `bus`, times the master's."""
        return self.volumes.get("master", 1) * (1 if bus == "master" else self.volumes.get(bus, 1))

    def change_music(self, music: Music) -> None:
        """Ask for `music`, unless that very sound is already looping."""
        old, new = self.music and self.music.definition.sound, music.definition.sound
        goes_on = self.music and self.music.loop and music.loop and self.music.name == music.name
        if not (goes_on and old and new and old.data == new.data):
            self.music = music


class AudioState(Resource):
    """Requests gather in a step, and before it. Only the names and options of sounds are saved."""

    state_key = "sounds"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, SoundDef] = {}
        self.mix = Mix()
        self.played: tuple[Played, ...] = ()
        self._asked: dict[str, list[tuple[float, float, float, float]]] = {}
        """By sound: the volume, minus the distance from the view's centre, the pan and the pitch."""

    def add(self, name: str, sound: Sound | None, options: dict[str, Any]) -> None:
        """Add a sound. One with no samples may be replaced."""
        String().check(name, ("name",))
        _OPTIONS.check(options)
        if name in self.named and self.named[name].sound is not None:
            raise UsageError(f"there is already a sound called {name!r}")
        if sound and options.get("loop_from", 0) * sound.rate > sound.length - 1:
            seconds = sound.length / sound.rate
            raise InvalidValueError(f"the sound ends after {seconds:.4g} s", key=("loop_from",))
        self.named[name] = SoundDef(sound, **{key: np.asarray(each).item() for key, each in options.items()})

    def get(self, name: Any) -> SoundDef:
        """The sound called `name`."""
        if not isinstance(name, str) or name not in self.named:
            raise UnknownNameError(f"unknown sound {name!r}{suggest(name, self.named)}")
        return self.named[name]

    def ask(self, name: str, points: np.ndarray | None, volume: float = 1, pitch: float = 1) -> None:
        """Play `name` at each of `points`, in screen pixels; only those nearest the centre can be heard."""
        definition, asked = self.named[name], self._asked.setdefault(name, [])
        volume *= definition.volume
        if points is None:
            asked.append((volume, 0.0, 0.0, pitch))
        else:
            half = np.array(self.store.size) / 2
            offsets = np.nan_to_num(points - half, nan=1e9).clip(-1e9, 1e9)
            distances, volumes = np.hypot(*offsets.T), np.full(len(points), volume, float)
            if definition.reach is not None:
                outside = np.hypot(*np.maximum(abs(offsets) - half, 0).T)
                volumes *= 1 - np.minimum(outside, definition.reach) / definition.reach
                distances += outside * 1e6  # so that the loudest are the nearest
            best = np.argpartition(distances, min(definition.voices, len(points)) - 1)[: definition.voices]
            pans = (offsets[best, 0] / half[0]).clip(-1, 1)
            rows = zip(volumes[best].tolist(), (-distances[best]).tolist(), pans.tolist(), strict=True)
            asked += [(*row, pitch) for row in rows]
        if len(asked) > 4 * MAX_VOICES:
            asked[:] = heapq.nlargest(definition.voices, asked)

    def publish(self) -> None:
        """End a step: of all that was asked for, hand on the loudest few of each sound."""
        if not (self._asked or self.played):
            return
        chosen = []
        for name, asked in self._asked.items():
            definition = self.named[name]
            for rank, (volume, _, pan, pitch) in enumerate(heapq.nlargest(definition.voices, asked)):
                if volume > 0:
                    chosen.append((rank, Played(name, volume, pan, pitch, definition.bus or "effects")))
        # Over the cap, every sound gets its first voice before any gets a second.
        kept = sorted(sorted(range(len(chosen)), key=lambda at: chosen[at][0])[:MAX_VOICES])
        self.played, self._asked = tuple(chosen[at][1] for at in kept), {}
        self.mix.waiting.extend((each, self.named[each.name]) for each in self.played)

    def share(self, mix: Mix) -> None:
        """Use `mix` from now on, and bring to it what this world has asked for."""
        mix.volumes.update(self.mix.volumes)
        if self.mix.music is not None:
            mix.change_music(self.mix.music)
        self.mix = mix

    def get_code(self) -> list[tuple[Any, ...]]:
        return [(self.mix.volumes, self.mix.music)]

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        self.mix.volumes, self.mix.music = code[0]

    def get_state(self) -> Any:
        return dict(self.named) or None

    def hashed_state(self) -> Any:
        return None

    def set_state(self, state: Any) -> None:
        self.named = {**(state or {}), **self.named}

    def to_plain(self, state: Any) -> Any:
        return {
            name: {key: value for key, value in vars(each).items() if key != "sound" and value is not None}
            for name, each in state.items()
        }

    def from_plain(self, data: Any) -> Any:
        Keys(others=_OPTIONS).check(data)
        return {name: SoundDef(None, **options) for name, options in data.items()}
