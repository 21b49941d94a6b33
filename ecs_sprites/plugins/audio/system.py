"""Sounds on markers, and the end of a step's requests."""

import warnings

import numpy as np

from ecs_sprites.ecs import Store, System
from ecs_sprites.errors import EcsSpritesWarning
from ecs_sprites.plugins.animation import EventLog
from ecs_sprites.plugins.audio.hearing import places_in
from ecs_sprites.plugins.audio.state import AudioState
from ecs_sprites.stage.sprite import SPRITE, Library, SpriteRef
from ecs_sprites.stage.transform import Transform


def start_systems(store: Store) -> None:
    """Wake the systems once a world has a sound, so that a silent one pays nothing for them."""
    if store.resource(AudioState).named:
        store.wake(MarkerSounds, SoundSystem)


def begin_step(store: Store, dt: float | None, ticks: int) -> None:
    """Move the voices on by the step's own length, since sound does not follow `time_scale`."""
    if (audio := store.resources.get(AudioState)) is not None:
        if audio.named:
            audio.voices.advance(1 / store.step_rate if dt is None else float(dt), audio.mix)
        else:  # it has no systems, but the scene before it may have left sounds
            audio.publish()


class MarkerSounds(System):
    """Plays the sounds of this step's markers, before a handler can despawn their entities."""

    wakes_for = ()

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self._audio, self._log = store.resource(AudioState), store.resource(EventLog)
        self._library = store.resource(Library)
        self._sprites_seen = 0
        self._by_marker: dict[str, dict[str, list[int]]] = {}
        """For each marker and sound, the sprites that link the two."""

    def process(self, dt: float) -> None:
        for number in range(self._sprites_seen, len(self._library.sprites)):
            for marker, name in self._library.sprites[number].sounds.items():
                self._by_marker.setdefault(marker, {}).setdefault(name, []).append(number)
        self._sprites_seen = len(self._library.sprites)
        for marker, sounds in self._by_marker.items() if self._log.pending else ():
            if batches := self._log.find(self._log.pending, "marker", marker):
                self._play(np.concatenate([each.uids for each in batches]), sounds)

    def _play(self, uids: np.ndarray, sounds: dict[str, list[int]]) -> None:
        for table in self.store.tables_with(SpriteRef, Transform):
            found = table.find_many(uids)
            if not len(found := found[found >= 0]):
                continue
            for name, sprites in sounds.items():
                rows = found[np.isin(table.read(SPRITE, found), sprites)]
                if len(rows) and name in self._audio.named:
                    self._audio.ask(name, places_in(table, rows))
                elif len(rows):
                    message = f"a marker is to play the sound {name!r}, which this world does not have"
                    warnings.warn(message, EcsSpritesWarning, stacklevel=1)


class SoundSystem(System):
    """Runs after the handlers, so that what they play belongs to this step."""

    wakes_for = ()

    def process(self, dt: float) -> None:
        self.store.resource(AudioState).publish()
