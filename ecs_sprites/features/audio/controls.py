"""Sound as games ask for it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

from ecs_sprites.assets.files import resolve
from ecs_sprites.assets.sound import read_sound
from ecs_sprites.core.handles import Handle
from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.features.audio.state import VOLUME, AudioState, Music, Played, SoundDef
from ecs_sprites.features.audio.system import on_screen, rows_on_screen, start_systems
from ecs_sprites.features.transform.targets import select
from ecs_sprites.spec import Flag, Keys, Number, String, as_points

MUSIC_KEYS = {
    "loop": Flag(doc="Whether it starts again at its end; true by default."),
    "fade": Number(0, doc="Seconds over which the old music fades out and this fades in."),
}
_PITCH = Number(0.5, 2)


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

    def play(self, name: str, at: Any = None, *, volume: float = 1, pitch: float = 1) -> None:
        """Start a sound when this step ends. `at` pans it: a point, an array of them, an entity or a group.

        `volume` is from 0 to 1, and `pitch` a factor on the speed from 0.5 to 2.
        """
        store, points = self._state.store, None
        self._state.get(name)
        VOLUME.check(volume, ("volume",))
        _PITCH.check(pitch, ("pitch",))
        if isinstance(at, Handle):
            points = rows_on_screen(store, *select(store, at, True, "at", to_read=True))
        elif at is not None:
            points = on_screen(store, as_points(at, "at").reshape(-1, 2))
        if points is None or len(points):
            self._state.ask(name, points, float(volume), float(pitch))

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
        return list(self._state.played)

    @property
    def volumes(self) -> Mapping[str, float]:
        """The volume of "master", "music", "effects" and any other bus that has been set."""
        return MappingProxyType({"master": 1.0, "music": 1.0, "effects": 1.0, **self._state.mix.volumes})

    def set_volume(self, bus: str, volume: float) -> None:
        """Set a bus from 0 to 1, for what is playing too. "master" multiplies all the others."""
        String().check(bus, ("bus",))
        VOLUME.check(volume, ("volume",))
        self._state.mix.volumes[bus] = float(volume)
