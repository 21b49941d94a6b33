"""Mixes all that a game plays into one stream of samples. It knows no device."""

import math
import warnings
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from ecs_sprites.errors import EcsSpritesWarning, FileError
from ecs_sprites.plugins.audio import mixing  # type: ignore[attr-defined]
from ecs_sprites.plugins.audio.mix import Music, Played, SoundDef, Start, Stop, makes_way
from ecs_sprites.plugins.audio.state import AudioState

RATE = 44100
"""Frames a second. A frame is a 16-bit sample for the left and one for the right."""
_SILENT = (0.0, 0.0)


class _Channel:
    """One sound on its way out. The game's thread sets the public attributes, but for `level` and `done`."""

    def __init__(self, played: Played, definition: SoundDef, loop: bool, voice: Hashable = None) -> None:
        self.played, self.voice = played, voice
        self.share = 1.0
        """A factor on the volume."""
        self.sides: tuple[float, float] = _SILENT
        """The gains of left and right."""
        self.level, self.slope = 1.0, 0.0
        """How far music has faded in, from 0 to 1, and the change of that in a second."""
        self.held = self.stopped = self.done = False
        self._blocks = _blocks_of(played.name, definition, loop)
        self._step = (definition.sound.rate if definition.sound else RATE) * played.pitch / RATE
        self._frames, self._start = np.zeros((1, 2), np.int16), 0.0  # interpolation looks one frame back
        self._gains: tuple[float, float] | None = None

    def add_to(self, out: np.ndarray) -> None:
        """Play on. A change of volume, a pause and a stop are spread over `out`, since a jump would click."""
        stopped, held, (left, right) = self.stopped, self.held, self.sides
        if (held or stopped) and self._gains in (None, _SILENT):
            self.done = stopped
            return
        before = self._gains or (left * self.level, right * self.level)
        self.level = min(max(self.level + self.slope * len(out) / RATE, 0), 1)
        self._gains = _SILENT if held or stopped else (left * self.level, right * self.level)
        end = self._start + len(out) * self._step
        real = self._fill(int(end) + 4)
        mixing.add_frames(out, self._frames, self._start, self._step, before, self._gains)
        self._frames, self._start = self._frames[int(end) : real], end % 1
        self.done = stopped or len(self._frames) < 2 or (self.slope < 0 and not self.level)

    def _fill(self, needed: int) -> int:
        """Have `needed` frames ready, with silence after the sound's end. Returns how many are its own."""
        parts, count = [self._frames], len(self._frames)
        while count < needed and (block := next(self._blocks, None)) is not None:
            parts.append(block)
            count += len(block)
        if count < needed:
            parts.append(np.zeros((needed - count, 2), np.int16))
        if len(parts) > 1:
            self._frames = np.concatenate(parts)
        return count


class Mixer:
    """`update` follows the game, and `read` gives the samples. Each may have its own thread, with no lock."""

    def __init__(self) -> None:
        self._effects: list[_Channel] = []
        self._loops: dict[Hashable, _Channel] = {}
        self._tunes: list[_Channel] = []
        self._music: Music | None = None
        self._channels: list[_Channel] = []
        """All that `read` plays, with those that are dying away. It is replaced, never changed."""

    def update(self, scenes: Sequence[AudioState], paused: bool = False) -> None:
        """Start and stop what the open `scenes` have asked for since the last call, and follow volumes."""
        mix = scenes[-1].mix
        self._tunes = [each for each in self._tunes if not each.done]
        if mix.music is not self._music:
            self._change_music(mix.music)
        self._change_effects([mix.waiting.popleft() for _ in range(len(mix.waiting))])
        self._change_loops([loop for scene in scenes for loop in scene.loops()])
        channels = [*self._tunes, *self._effects, *self._loops.values()]
        for channel in channels:
            played = channel.played
            gain = played.volume * channel.share * mix.gain(played.bus)
            channel.sides = gain * math.sqrt(min(1 - played.pan, 1)), gain * math.sqrt(min(1 + played.pan, 1))
            channel.held = paused or mix.holds(played.bus)
        self._channels = [each for each in dict.fromkeys(self._channels + channels) if not each.done]

    def read(self, count: int) -> np.ndarray:
        """The next `count` frames."""
        mixed, out = np.zeros((count, 2), np.float32), np.empty((count, 2), np.int16)
        for channel in self._channels:
            if not channel.done:
                channel.add_to(mixed)
        mixing.to_samples(mixed, out)
        return out

    def _change_music(self, music: Music | None) -> None:
        self._music, fade = music, music.fade if music else 0
        for tune in self._tunes:
            if fade and not tune.held:
                tune.slope = min(tune.slope, -1 / fade)
            else:
                tune.stopped = True
        if music and music.name is not None:
            definition = music.definition
            played = Played(music.name, definition.volume, 0, 1, definition.bus or "music")
            self._tunes.append(tune := _Channel(played, definition, music.loop))
            if fade:
                tune.level, tune.slope = 0, 1 / fade

    def _change_effects(self, changes: list[Start | Stop]) -> None:
        effects = [each for each in self._effects if not each.done]
        together = Counter(each.played.name for each in changes if isinstance(each, Start))
        for change in changes:
            if isinstance(change, Stop):
                for effect in effects:
                    effect.stopped |= effect.voice == change.voice
            else:
                name, voices = change.played.name, change.definition.voices
                if (oldest := makes_way([each.played.name for each in effects], name, voices)) is not None:
                    effects[oldest].stopped = True
                effects.append(_Channel(change.played, change.definition, False, change.voice))
                # Copies that start at one instant add up in phase, and would be far louder than a crowd.
                effects[-1].share = 1 / math.sqrt(min(together[name], voices))
            effects = [each for each in effects if not each.stopped]
        self._effects = effects

    def _change_loops(self, loops: list[Start]) -> None:
        old, self._loops = self._loops, {}
        for voice, played, definition in loops:
            key = (voice, definition.sound)  # a sound that was silent may have been given its samples
            self._loops[key] = old.pop(key) if key in old else _Channel(played, definition, True)
            self._loops[key].played = played
        for channel in old.values():
            channel.stopped = True


def _blocks_of(name: str, definition: SoundDef, loop: bool) -> Iterator[np.ndarray]:
    if (sound := definition.sound) is None:
        message = f"a saved world holds no samples, so {name!r} is silent until world.audio.add loads it"
        warnings.warn(message, EcsSpritesWarning, stacklevel=1)
        return
    loop_from = int(definition.loop_from * sound.rate)
    try:
        yield from sound.blocks()
        while loop and (first := next(lap := sound.blocks(loop_from), None)) is not None:
            yield first
            yield from lap
    except FileError as error:  # raised, it would end the device's thread and with it all sound
        warnings.warn(f"the sound {name!r} {error.message}", EcsSpritesWarning, stacklevel=1)
