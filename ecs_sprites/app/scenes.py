"""How a director builds its scenes, and what they share."""

import inspect
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ecs_sprites.app.game_state import Inputs, copy_of, inputs_of
from ecs_sprites.assets.confinement import Root
from ecs_sprites.assets.files import recording_reads
from ecs_sprites.ecs import Component, Plugin, store_of
from ecs_sprites.ecs.catalog import giving
from ecs_sprites.errors import InvalidValueError, UsageError
from ecs_sprites.plugins.audio import AudioState, Mix, Music
from ecs_sprites.plugins.scripts import Outcome, go_on_with
from ecs_sprites.plugins.text import Fonts
from ecs_sprites.stage.display import DisplayState, Screen
from ecs_sprites.stage.sprite import Library
from ecs_sprites.world import World

Source = str | os.PathLike[str] | Callable[..., World]


@dataclass(frozen=True)
class SceneDef:
    """The arguments of `Director.add`."""

    source: Source
    setup: Callable[..., object] | None
    enter: Callable[..., object] | None
    keep: bool
    save: bool
    root: Root


@dataclass(eq=False)
class Scene:
    """A scene that is open, or kept."""

    name: str
    arguments: dict[str, Any]
    """The keywords that it was built with."""
    world: World
    reads: set[Path]
    art_keys: frozenset[Any]
    """Its keys in the cache of art."""
    own_art: Mapping[str, frozenset[str]]
    """By resource, the names of the art that building it again would bring."""
    music: Music | None
    inputs: Inputs | None
    """A copy of the game's state and the keywords, as its setup found them."""
    entry: Mapping[str, Any] | None = None
    """The keywords of its last entry."""
    outcome: Outcome = field(default_factory=Outcome)
    """Ends when it is popped."""


@dataclass
class Game:
    """All that a director saves."""

    state: Any
    result: Any = None
    stack: list[Scene] = field(default_factory=list)
    kept: dict[str, Scene] = field(default_factory=dict)
    """Those with ``keep=True``, open or not."""

    @property
    def scenes(self) -> list[Scene]:
        """The open ones from the bottom, and then the others."""
        return list(dict.fromkeys((*self.stack, *(self.kept[name] for name in sorted(self.kept)))))


def check_keywords(function: object, keywords: Mapping[str, Any], what: str) -> None:
    """Refuse keywords that a function of the world does not take."""
    if inspect.isfunction(function):
        try:
            inspect.signature(function, follow_wrapped=False).bind(None, **keywords)
        except TypeError as error:
            raise UsageError(f"{what}: {error}") from None


class _ArtCache(dict[Any, Any]):
    """The loader's cache, noting the keys that each load uses."""

    def __init__(self) -> None:
        super().__init__()
        self.used: set[Any] = set()

    def __getitem__(self, key: Any) -> Any:
        self.used.add(key)
        return super().__getitem__(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self.used.add(key)
        super().__setitem__(key, value)


class SceneBuilder:
    """Builds scenes that share loaded art, the mixer and the screen."""

    def __init__(self, components: list[type], plugins: list[Plugin]) -> None:
        self.plugins = plugins
        self.components, self.defs = components, dict[str, SceneDef]()
        self.art, self.mix = _ArtCache(), Mix()
        self.first_state: dict[str, Any] = {}
        """If the state is a dict, what it began with. An older save gains the keys that are new."""
        self.reads: dict[Path, int] = {}
        """The files that scenes were built from, and `time_ns` from just before each was first read."""
        self._art_files: dict[Any, set[Path]] = {}
        self._screen: Screen | None = None

    def build(self, name: str, arguments: dict[str, Any], game: Game) -> Scene:
        """A new world from the scene's source and setup."""
        made, began, inputs, self.art.used = self.defs[name], time.time_ns(), None, set()
        check_keywords(made.setup, arguments, f"the setup of the scene {name!r}")
        with suppress(Exception):  # a game that is never saved may hold anything
            inputs = copy_of(inputs_of(game.state, arguments)) if made.save else None
        with recording_reads() as reads:
            try:
                world = self._make_world(name, {} if made.setup else arguments, game.scenes)
                store = store_of(world)
                self.mix.wanted = None
                self._set_up(world, made, arguments)
                music = self.mix.wanted
            finally:
                self.reads = {**dict.fromkeys(reads, began), **self.reads}
        for key in self.art.used:  # a scene that finds art in the cache reads none of its files
            reads |= self._art_files.setdefault(key, {each for each in reads if each.suffix != ".toml"})
        own_art = {
            Library.state_key: frozenset(store.resource(Library).names),
            Fonts.state_key: frozenset(store.resource(Fonts).named),
        }
        return Scene(name, arguments, world, reads, frozenset(self.art.used), own_art, music, inputs)

    def forget_art(self, but: Iterable[Scene] = ()) -> None:
        """Free the cached art that none of those scenes uses."""
        for key in self.art.keys() - {key for scene in but for key in scene.art_keys}:
            del self.art[key]
            self._art_files.pop(key, None)

    def _set_up(self, world: World, made: SceneDef, arguments: dict[str, Any]) -> None:
        store_of(world).resource(AudioState).share(self.mix)
        display = store_of(world).resource(DisplayState)
        display.screen = self._screen = self._screen or display.screen
        if made.setup is not None:
            try:
                with world.activate():
                    go_on_with(store_of(world), made.setup(world, **arguments))
            except BaseException:
                world.close()
                raise

    def _make_world(self, name: str, arguments: dict[str, Any], living: Iterable[Scene]) -> World:
        made = self.defs[name]
        if not callable(made.source):
            from ecs_sprites.scene.building import build_scene

            if arguments:
                raise UsageError(f"the scene {name!r} has no setup function to take {', '.join(arguments)}")
            arrays = [kind for kind in self.components if issubclass(kind, Component)]
            return build_scene(
                World, made.source, arrays, cache=self.art, root=made.root, plugins=self.plugins
            )
        with giving(self.plugins):
            world = made.source(**arguments)
        if not isinstance(world, World):
            raise InvalidValueError(f"the function for the scene {name!r} returned {world!r}, not a World")
        if missing := [each.name for each in self.plugins if each not in store_of(world).plugins.added]:
            raise UsageError(
                f"the function for the scene {name!r} must give its World the plugin {missing[0]!r}"
            )
        if any(world is scene.world for scene in living):
            raise UsageError(f"the function for the scene {name!r} must make a new World each time")
        return world
