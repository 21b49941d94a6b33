"""Sound as games ask for it."""

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from ecs_sprites.assets.files import resolve
from ecs_sprites.assets.sound import read_sound
from ecs_sprites.ecs import Handle, Reference, Store, uid_of
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.plugins.audio.hearing import Places, places_in
from ecs_sprites.plugins.audio.mix import PITCH, VOLUME, Music, Played, SoundDef
from ecs_sprites.plugins.audio.state import AudioState, Looping
from ecs_sprites.plugins.audio.system import start_systems
from ecs_sprites.spec import Flag, Keys, Number, String, as_points
from ecs_sprites.stage.transform import select

MUSIC_KEYS = {
    "loop": Flag(doc="Whether it starts again at its end; true by default."),
    "fade": Number(0, doc="Seconds over which the old music fades out and this fades in."),
}


class Voice(Reference):
    """A sound effect that `Audio.play` has started."""

    __slots__ = ()

    @property
    def playing(self) -> bool:
        """Whether it has yet to end. Steps measure that, so the answer is the same with no device."""
        return self._store.resource(AudioState).is_playing(*self._key)

    def stop(self) -> None:
        """End it, if it is still playing."""
        self._store.resource(AudioState).stop(*self._key)

    def __repr__(self) -> str:
        return f"<Voice {self._key[1]!r}>"


class Audio:
    """A world's sounds and music. With no device they are only noted, in `played` and `current_music`."""

    __slots__ = ("_state",)

    def __init__(self, store: Store) -> None:
        self._state = store.resource(AudioState)

    def add(self, name: str, source: str | os.PathLike[str], **options: Any) -> None:
        """Load a sound file as `name`. Options: `volume`, `bus`, `voices`, `reach` and `loop_from`."""
        if not isinstance(source, str | os.PathLike):
            raise InvalidValueError(f"expected the path of a sound file, got {source!r}", key=("source",))
        self._state.add(name, read_sound(resolve(".", source)), options)
        start_systems(self._state.store)

    def play(
        self, name: str, at: Any = None, *, volume: float = 1, pitch: float = 1, loop: bool = False
    ) -> Voice:
        """Start a sound when this step ends. `at` pans it: a point, an array of them, an entity or a group.

        `volume` is from 0 to 1, and `pitch` a factor on the speed from 0.5 to 2. With `loop` it repeats
        until its voice is stopped, and follows the entity or group `at` for as long as that exists.
        """
        state, places = self._state, None
        state.get(name)
        VOLUME.check(volume, ("volume",))
        PITCH.check(pitch, ("pitch",))
        MUSIC_KEYS["loop"].check(loop, ("loop",))
        if isinstance(at, Handle):
            places = places_in(*select(state.store, at, True, "at"))
        elif at is not None:
            places = Places(as_points(at, "at").reshape(-1, 2))
        state.voices.count += 1
        number = state.voices.count
        if not loop:
            state.ask(name, places, float(volume), float(pitch), number)
        else:
            follows = uid_of(at) if isinstance(at, Handle) and uid_of(at) >= 0 else None
            points = places.points.astype(float) if places is not None and follows is None else None
            state.start_loop(Looping(number, name, float(volume), float(pitch), follows, points))
        return Voice(state.store, number, name)

    def music(self, name: str | None, *, loop: bool = True, fade: float = 0) -> None:
        """Change the music over `fade` seconds; None stops it. Music that is already looping goes on."""
        Keys(MUSIC_KEYS).check({"loop": loop, "fade": fade})
        definition = SoundDef(None) if name is None else self._state.get(name)
        self._state.mix.change_music(Music(name, definition, bool(loop), float(fade)))

    @property
    def current_music(self) -> str | None:
        """The name of the music that was last asked for."""
        music = self._state.mix.music
        return None if music is None else music.name

    @property
    def played(self) -> list[Played]:
        """The sounds that the last step started, each with `name`, `volume`, `pan`, `pitch` and `bus`."""
        return list(self._state.mix.played)

    @property
    def volumes(self) -> Mapping[str, float]:
        """The volume of "master", "music", "effects" and any other bus that has been set."""
        return MappingProxyType({"master": 1.0, "music": 1.0, "effects": 1.0, **self._state.mix.volumes})

    def set_volume(self, bus: str, volume: float) -> None:
        """Set a bus from 0 to 1, for what is playing too. "master" multiplies all the others."""
        String().check(bus, ("bus",))
        VOLUME.check(volume, ("volume",))
        self._state.mix.volumes[bus] = float(volume)

    @property
    def paused(self) -> frozenset[str]:
        """The buses that are paused."""
        return self._state.mix.paused

    def pause(self, bus: str = "master") -> None:
        """Hold the sounds of a bus where they are, and any that start on it. "master" holds them all."""
        String().check(bus, ("bus",))
        self._state.mix.paused |= {bus}

    def resume(self, bus: str = "master") -> None:
        """Let a paused bus go on."""
        String().check(bus, ("bus",))
        self._state.mix.paused -= {bus}
