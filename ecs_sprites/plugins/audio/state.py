"""The sounds that a world has, and what it has asked to be heard."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.assets.sound import Sound
from ecs_sprites.ecs import Resource, Store, rows_of
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.plugins.audio.hearing import Places, loudest, places_in
from ecs_sprites.plugins.audio.mix import (
    MAX_VOICES,
    OPTIONS,
    PITCH,
    VOLUME,
    Mix,
    Played,
    SoundDef,
    Start,
    Stop,
    makes_way,
)
from ecs_sprites.spec import Keys, String
from ecs_sprites.stage.transform import Transform


class Shot(NamedTuple):
    """An effect that plays once, with the seconds that are `left` of it."""

    number: int
    name: str
    bus: str
    left: float


class Looping(NamedTuple):
    """An effect that repeats: at the entity or group whose uid it `follows`, at `points`, or nowhere."""

    number: int
    name: str
    volume: float
    pitch: float
    follows: int | None
    points: np.ndarray | None


class Voices(Resource):
    """They are in snapshots and saves, because a game can ask whether one is playing."""

    state_key = "voices"
    count: int
    """How many voices there have been, and so the number of the last."""
    shots: list[Shot]
    loops: list[Looping]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.new_loops: set[int] = set()
        """The numbers of those that the next `played` will list."""
        self.set_state(None)

    def advance(self, seconds: float, mix: Mix) -> None:
        """Let time pass."""
        if self.shots:
            self.shots = [
                each if mix.holds(each.bus) else Shot(each.number, each.name, each.bus, each.left - seconds)
                for each in self.shots
                if each.left > seconds + 1e-9 or mix.holds(each.bus)
            ]

    def live_loops(self) -> list[Looping]:
        """The loops, less those whose entity has gone."""
        return [each for each in self.loops if each.follows is None or self._has_position(each.follows)]

    def places_of(self, loop: Looping) -> Places | None:
        """Where a live loop is now."""
        if loop.follows is not None:
            return places_in(*rows_of(self.store.handle(loop.follows)))
        return None if loop.points is None else Places(loop.points)

    def _has_position(self, uid: int) -> bool:
        table = self.store.groups.get(uid)
        if table is None and (place := self.store.locate(uid)) is not None:
            table = place[0]
        return table is not None and Transform in table.components

    def get_state(self) -> Any:
        if not (self.count or self.shots):
            return None
        return {"count": self.count, "shots": [*map(list, self.shots)], "loops": [*map(list, self.loops)]}

    def set_state(self, state: Any) -> None:
        state = state or {"count": 0, "shots": (), "loops": ()}
        self.count = int(state["count"])
        self.shots = [Shot(int(n), str(name), str(bus), float(left)) for n, name, bus, left in state["shots"]]
        self.loops = [_checked(*each) for each in state["loops"]]

    def hashed_state(self) -> Any:
        return None

    def close(self) -> None:
        # An effect outlasts its scene and can still be stopped, but no step will count it down.
        self.shots, self.loops = [each._replace(left=0) for each in self.shots], []


def _checked(
    number: int, name: str, volume: float, pitch: float, follows: int | None, points: Any
) -> Looping:
    """A loop from a file, which may be damaged."""
    VOLUME.check(volume, ("volume",))
    PITCH.check(pitch, ("pitch",))
    points = None if points is None else np.array(points, float).reshape(-1, 2)
    return Looping(int(number), str(name), volume, pitch, None if follows is None else int(follows), points)


class _Request(NamedTuple):
    """Of two, the greater is the one to play."""

    volume: float
    nearness: float
    pan: float
    pitch: float
    number: int
    """Its voice's, or 0 if it has none."""


class AudioState(Resource):
    """Requests gather in a step, and before it. Only the names and options of sounds are saved."""

    state_key = "sounds"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, SoundDef] = {}
        self.mix = Mix()
        self.voices = store.resource(Voices)
        self._token = object()
        """Stands for this world in the mixer, which must not keep it alive."""

    def add(self, name: str, sound: Sound | None, options: dict[str, Any]) -> None:
        """Add a sound. One with no samples may be replaced."""
        String().check(name, ("name",))
        OPTIONS.check(options)
        if name in self.named and self.named[name].sound is not None:
            raise UsageError(f"there is already a sound called {name!r}")
        if sound and options.get("loop_from", 0) * sound.rate > sound.length - 1:
            seconds = sound.length / sound.rate
            raise InvalidValueError(f"the sound ends after {seconds:.4g} s", key=("loop_from",))
        self.named[name] = SoundDef(sound, **{key: np.asarray(each).item() for key, each in options.items()})

    def get(self, name: Any) -> SoundDef:
        """The sound called `name`."""
        if not isinstance(name, str) or name not in self.named:
            hint = suggest(name, self.named)
            raise UnknownNameError(f"unknown sound {name!r} (each scene has its own sounds){hint}")
        return self.named[name]

    def ask(
        self, name: str, places: Places | None, volume: float = 1, pitch: float = 1, number: int = 0
    ) -> None:
        """Play `name` at each of `places`, of which only the loudest can be heard."""
        definition, asked = self.named[name], self._asked(name)
        for share, nearness, pan in loudest(self.store, places, definition.reach, definition.voices):
            asked.append(_Request(volume * definition.volume * share, nearness, pan, pitch, number))
        if len(asked) > 4 * MAX_VOICES:
            asked[:] = heapq.nlargest(definition.voices, asked)

    def cue(self, name: str | None) -> None:
        """Play a sound of a menu or a dialogue, if the world has one of that name."""
        if name is not None and name in self.named:
            self.ask(name, None)

    def start_loop(self, loop: Looping) -> None:
        """Loop a sound from now on."""
        loops = self.voices.loops = self.voices.live_loops()
        oldest = makes_way([each.name for each in loops], loop.name, self.named[loop.name].voices)
        if oldest is not None:
            del loops[oldest]
        loops.append(loop)
        self._asked(loop.name)  # so that the step's end looks for it
        self.voices.new_loops.add(loop.number)

    def loops(self) -> list[Start]:
        """The loops, each as it is heard now."""
        return [self._heard(each) for each in self.voices.live_loops() if each.name in self.named]

    def is_playing(self, number: int, name: str) -> bool:
        """Whether that voice is about to start, or has yet to end."""
        shots = [(each.number, each.name) for each in self.voices.shots if each.left > 0]
        loops = [(each.number, each.name) for each in self.voices.live_loops()]
        asked = self.mix.asked.get(self, {}).get(name, ())
        return (number, name) in shots + loops or any(x.number == number and x.volume > 0 for x in asked)

    def stop(self, number: int, name: str) -> None:
        """End that voice."""
        voices, voice = self.voices, (number, name)
        if asked := self.mix.asked.get(self, {}).get(name):
            asked[:] = [each for each in asked if each.number != number]
        if any((each.number, each.name) == voice for each in voices.shots):
            self.mix.waiting.append(Stop((self._token, *voice)))
        voices.shots = [each for each in voices.shots if (each.number, each.name) != voice]
        voices.loops = [each for each in voices.loops if (each.number, each.name) != voice]

    def publish(self) -> None:
        """End a step: start what this scene has asked for, and what one that it replaced had left."""
        mix = self.mix
        if mix.asked or mix.played:
            asked, mix.asked = mix.asked, {}
            mix.played = tuple(each for scene, requests in asked.items() for each in scene._start(requests))

    def _start(self, requests: dict[str, list[_Request]]) -> list[Played]:
        """Hand on the loudest few requests for each sound."""
        chosen = [
            (rank, name, request)
            for name, asked in requests.items()
            for rank, request in enumerate(heapq.nlargest(self.named[name].voices, asked))
            if request.volume > 0
        ]
        played, shots = [], self.voices.shots
        # Over the cap, every sound gets its first voice before any gets a second.
        for at in sorted(sorted(range(len(chosen)), key=lambda at: chosen[at][0])[:MAX_VOICES]):
            _, name, request = chosen[at]
            definition = self.named[name]
            bus = definition.bus or "effects"
            played.append(Played(name, request.volume, request.pan, request.pitch, bus))
            self.mix.waiting.append(Start((self._token, request.number, name), played[-1], definition))
            if (oldest := makes_way([each.name for each in shots], name, definition.voices)) is not None:
                del shots[oldest]
            seconds = definition.sound.length / definition.sound.rate if definition.sound else 0
            shots.append(Shot(request.number, name, bus, seconds / request.pitch))
        if new := self.voices.new_loops:
            played += [self._heard(each).played for each in self.voices.live_loops() if each.number in new]
            new.clear()
        return played

    def _heard(self, loop: Looping) -> Start:
        definition = self.named[loop.name]
        found = loudest(self.store, self.voices.places_of(loop), definition.reach, 1)
        share, _, pan = found[0] if found else (0.0, 0.0, 0.0)
        volume = loop.volume * definition.volume * share
        played = Played(loop.name, volume, pan, loop.pitch, definition.bus or "effects")
        return Start((self._token, loop.number, loop.name, loop.pitch), played, definition)

    def _asked(self, name: str) -> list[_Request]:
        return self.mix.asked.setdefault(self, {}).setdefault(name, [])

    def share(self, mix: Mix) -> None:
        """Use `mix` from now on, and bring to it what this world has asked for."""
        mix.volumes.update(self.mix.volumes)
        mix.asked.update(self.mix.asked)
        mix.paused |= self.mix.paused
        if self.mix.music is not None:
            mix.change_music(self.mix.music)
        self.mix = mix

    def get_code(self) -> list[tuple[Any, ...]]:
        return [(self.mix.volumes, self.mix.music, self.mix.paused)]

    def set_code(self, code: list[tuple[Any, ...]]) -> None:
        self.mix.volumes, self.mix.music, self.mix.paused = code[0]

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
        Keys(others=OPTIONS).check(data)
        return {name: SoundDef(None, **options) for name, options in data.items()}
