"""Sounds and music, as requests. No device is involved, and nothing here is in the state hash."""

import os

from ecs_sprites.assets.files import resolve
from ecs_sprites.assets.sound import read_sound
from ecs_sprites.ecs import RESTORED, STEPPING, Builder, Entry, Phase, Plugin, Section
from ecs_sprites.plugins.audio.controls import MUSIC_KEYS, Audio, Voice
from ecs_sprites.plugins.audio.mix import SOUND_SPEC, Mix, Music, Played
from ecs_sprites.plugins.audio.mixer import RATE, Mixer
from ecs_sprites.plugins.audio.state import AudioState, Voices
from ecs_sprites.plugins.audio.system import MarkerSounds, SoundSystem, begin_step, start_systems
from ecs_sprites.spec import Keys, String
from ecs_sprites.stage.sprite import Library

_MUSIC_SPEC = Keys(
    {"name": String(doc="The sound to play."), **MUSIC_KEYS}, doc="The music that the scene starts."
)


def _load_sounds(build: Builder, entries: dict[str, Entry]) -> None:
    for name, entry in entries.items():
        if entry.lost:
            continue
        with build.mistakes.noting(entry):
            options = dict(entry.values)
            file = resolve(entry.source.file.parent, options.pop("source"))
            key = ("sound", os.path.realpath(file.path), file.member)
            if key not in build.cache:
                build.cache[key] = read_sound(file)
            build.store.resource(AudioState).add(name, build.cache[key], options)
            start_systems(build.store)
    sprites = build.store.resource(Library).named
    for name, entry in build.declared["sprite"].items():
        for marker, sound in sprites[name].sounds.items() if name in sprites else ():
            if sound not in entries:
                build.mistakes.add_unknown(entry, ("sounds", marker), "sound", sound, entries)


def _load_music(build: Builder, entry: Entry) -> None:
    options, known = dict(entry.values), build.declared["sound"]
    if not options or entry.lost:
        return
    name = options.pop("name", None)
    if name is not None and name not in known:
        build.mistakes.add_unknown(entry, ("name",), "sound", name, known)
    elif name is None or name in build.store.resource(AudioState).named:
        Audio(build.store).music(name, **options)


PLUGIN = Plugin(
    "audio",
    resources=(AudioState, Voices),
    systems={Phase.EVENTS + 1: [MarkerSounds], Phase.EVENTS - 1: [SoundSystem]},
    hooks={RESTORED: start_systems, STEPPING: begin_step},
    sections=(
        Section(
            "sounds", Keys(others=SOUND_SPEC, doc="Sounds by name."), _load_sounds, False, "sound", AudioState
        ),
        Section("music", _MUSIC_SPEC, _load_music),
    ),
)
