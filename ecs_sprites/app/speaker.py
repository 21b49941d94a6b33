"""Hands a game's sounds to pyglet's audio device. Importing this opens the device."""

from __future__ import annotations

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from pyglet import media
from pyglet.media.codecs import AudioData, AudioFormat

from ecs_sprites.assets.sound import Sound
from ecs_sprites.errors import EcsSpritesWarning, FileError
from ecs_sprites.features.audio.state import MAX_VOICES, Mix, Music, Played, SoundDef


class _Samples(media.Source):
    """Blocks of frames as a source. The device's own thread reads it, so a slow frame leaves no gap."""

    audio_format: Any

    def __init__(self, blocks: Iterator[np.ndarray], rate: int) -> None:
        self.audio_format = AudioFormat(2, 16, rate)
        self._blocks, self._left = blocks, bytearray()

    def is_precise(self) -> bool:
        return True

    def seek(self, timestamp: float) -> None:
        """pyglet rewinds a source that has ended, but this one plays only once."""

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> AudioData | None:
        try:
            while len(self._left) < num_bytes and (block := next(self._blocks, None)) is not None:
                self._left += block.tobytes()
        except FileError as error:  # raised, it would end the thread and with it all sound
            warnings.warn(f"a sound {error.message}", EcsSpritesWarning, stacklevel=1)
        data = bytes(self._left[: num_bytes - num_bytes % 4])
        del self._left[: len(data)]
        return AudioData(data, len(data), 0, 0, []) if data else None


@dataclass
class _Voice:
    player: Any
    name: str
    bus: str
    volume: float
    level: float = 1
    """How far music has faded in, from 0 to 1."""
    slope: float = 0
    """The change of `level` in a second."""

    def follow(self, mix: Mix) -> None:
        if self.player.volume != (volume := self.volume * self.level * mix.gain(self.bus)):
            self.player.volume = volume


class Speaker:
    """A pyglet player for each sound that is heard. Where there is no device, pyglet's are silent."""

    def __init__(self) -> None:
        self._effects: list[_Voice] = []
        self._tunes: list[_Voice] = []
        self._music: Music | None = None
        self._paused = False

    def update(self, mix: Mix, seconds: float, paused: bool = False) -> None:
        """Start what `mix` has asked for since the last call, `seconds` ago, and follow its volumes."""
        if paused != self._paused:
            self._paused = paused
            for voice in (*self._effects, *self._tunes):
                voice.player.pause() if paused else voice.player.play()
        if paused:
            return
        for voice in self._tunes:
            voice.level = min(max(voice.level + voice.slope * seconds, 0), 1)
        if mix.music is not self._music:
            self._change_music(mix)
        together = Counter(played.name for played, _ in mix.waiting)
        while mix.waiting:
            played, definition = mix.waiting.popleft()
            self._start_effect(mix, played, definition, together[played.name])
        for voices in (self._effects, self._tunes):
            for voice in list(voices):
                if voice.player.source is None or (voice.slope < 0 and not voice.level):
                    _end(voices, voice)
                else:
                    voice.follow(mix)

    def close(self) -> None:
        """Stop everything."""
        for voices in (self._effects, self._tunes):
            while voices:
                _end(voices, voices[0])

    def _change_music(self, mix: Mix) -> None:
        music = self._music = mix.music
        fade = music.fade if music else 0
        for voice in self._tunes:
            voice.level, voice.slope = (voice.level, min(voice.slope, -1 / fade)) if fade else (0, -1)
        if music and music.name is not None and (sound := _samples_of(music.name, music.definition)):
            options = music.definition
            voice = _Voice(media.Player(), music.name, options.bus or "music", options.volume)
            voice.level, voice.slope = (0, 1 / fade) if fade else (1, 0)
            blocks = _looped(sound, int(options.loop_from * sound.rate)) if music.loop else sound.blocks()
            _start(self._tunes, voice, _Samples(blocks, sound.rate), mix)

    def _start_effect(self, mix: Mix, played: Played, definition: SoundDef, together: int) -> None:
        if (sound := _samples_of(played.name, definition)) is None:
            return
        same = [voice for voice in self._effects if voice.name == played.name]
        if len(same) >= definition.voices:
            _end(self._effects, same[0])
        elif len(self._effects) >= MAX_VOICES:
            _end(self._effects, self._effects[0])
        # Copies that start at one instant add up in phase, and would be far louder than a crowd.
        volume = played.volume / math.sqrt(min(together, definition.voices))
        voice = _Voice(media.Player(), played.name, played.bus, volume)
        # Drivers place only mono sounds, each in its own way, so the balance is in the samples.
        sides = np.sqrt(np.minimum([1 - played.pan, 1 + played.pan], 1))
        blocks = ((block * sides).astype(np.int16) for block in sound.blocks())
        rate = min(max(round(sound.rate * played.pitch), 1000), 192_000)
        _start(self._effects, voice, _Samples(blocks, rate), mix)


def _samples_of(name: str, definition: SoundDef) -> Sound | None:
    if definition.sound is None:
        message = f"a saved world holds no samples, so {name!r} is silent until world.audio.add loads it"
        warnings.warn(message, EcsSpritesWarning, stacklevel=1)
    return definition.sound


def _looped(sound: Sound, start: int) -> Iterator[np.ndarray]:
    yield from sound.blocks()
    while (first := next(lap := sound.blocks(start), None)) is not None:
        yield first
        yield from lap


def _start(voices: list[_Voice], voice: _Voice, source: _Samples, mix: Mix) -> None:
    voice.follow(mix)
    voice.player.queue(source)
    try:
        voice.player.play()
    except Exception as error:  # each driver has its own, for a device that is unplugged or full
        warnings.warn(f"the audio device refused a sound: {error!r}", EcsSpritesWarning, stacklevel=1)
    else:
        voices.append(voice)


def _end(voices: list[_Voice], voice: _Voice) -> None:
    voices.remove(voice)
    voice.player.pause()
    voice.player.delete()
