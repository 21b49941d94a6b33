"""A stack of scenes: title, play, pause, game over."""

from __future__ import annotations

import hashlib
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from ecs_sprites.app.fade import Fade
from ecs_sprites.assets.files import recording_reads
from ecs_sprites.colors import parse_color
from ecs_sprites.core.component import Component
from ecs_sprites.core.handles import store_of
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.features.audio.state import AudioState, Mix
from ecs_sprites.features.display.display import DisplayState, Screen
from ecs_sprites.features.input.controls import Input
from ecs_sprites.features.input.recording import input_of, record_input, replay_input
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Color, Number
from ecs_sprites.timebase import ticks_nearest
from ecs_sprites.world import World

if TYPE_CHECKING:
    from PIL import Image

F = TypeVar("F", bound=Callable[..., Any])
Source = str | os.PathLike[str] | Callable[..., World]


@dataclass(frozen=True)
class _Change:
    """Take `drops` scenes off the stack, then put on the scene `name`, if there is one."""

    drops: int
    name: str | None
    arguments: dict[str, Any]
    loaded: _Scene | None = None
    """The scene, if it is built already."""
    finish: Callable[[], None] | None = None


@dataclass(frozen=True)
class _Scene:
    name: str
    arguments: dict[str, Any]
    world: World
    art: frozenset[Any]
    """Its keys in the cache of art."""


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

    def get(self, key: Any, default: Any = None) -> Any:
        self.used.add(key)
        return super().get(key, default)


class Director:
    """Named scenes, and a stack of those that are open. Only the top one steps and gets input.

    The first scene that is added is where it starts. A scene is built anew each time it is entered, and
    closed when it is left. `components` are the user's own, for the scene files to use.
    """

    def __init__(self, components: Iterable[type[Component]] = ()) -> None:
        self._components = tuple(components)
        self._sources: dict[str, tuple[Source, Callable[..., Any] | None]] = {}
        self._stack: list[_Scene] = []
        self._changes: list[_Change] = []
        self._art = _ArtCache()
        self._reads: dict[Path, int] = {}
        """The files that scenes were built from, and `time_ns` from just before each was first read."""
        self._mix = Mix()
        self._screen: Screen | None = None
        self._fade: Fade | None = None
        self._deferred: list[_Change] | None = None
        """The changes asked for in the block of `fade`."""
        self._busy = False
        self._quitting = False

    def add(self, name: str, source: Source, setup: Callable[..., Any] | None = None) -> None:
        """Name a scene. `source` is a TOML file, or a function that returns a new `World`.

        ``setup(world)`` then adds the systems. The keywords of `switch` and `push` go to it, or if there is
        none, to the function.
        """
        if not isinstance(name, str):
            raise InvalidValueError(f"expected a name for the scene, got {name!r}")
        if name in self._sources:
            raise UsageError(f"there is already a scene called {name!r}")
        if not (isinstance(source, str | os.PathLike) or callable(source)):
            raise InvalidValueError(f"expected a scene file or a function that makes a World, got {source!r}")
        if not (setup is None or callable(setup)):
            raise InvalidValueError(f"expected a function of the world, got {setup!r}", key=("setup",))
        self._sources[name] = (source, setup)

    def scene(self, name: str, source: Source) -> Callable[[F], F]:
        """`add` as a decorator of the setup function."""

        def add(setup: F) -> F:
            self.add(name, source, setup)
            return setup

        return add

    def switch(self, name: str, /, **arguments: Any) -> None:
        """Put the scene `name` in the place of the top one. Asked in a step, it happens when that ends."""
        self._request(_Change(1, self._known(name), arguments))

    def push(self, name: str, /, **arguments: Any) -> None:
        """Put the scene `name` on top. The one below waits, and shows through a translucent background."""
        self._known(name)
        self._start()
        self._request(_Change(0, name, arguments))

    def pop(self) -> None:
        """Close the top scene and go on with the one below."""
        self._request(_Change(1, None, {}))

    @contextmanager
    def fade(self, seconds: float = 0.5, color: Any = "black") -> Iterator[None]:
        """Fade to `color` and back in `seconds` of steps, and make the block's changes of scene half way.

        The scenes go on stepping. Until the middle, any other change of scene is ignored.
        """
        Number(0, 3600).check(seconds, ("seconds",))
        Color().check(color, ("color",))
        self._start()
        outer, self._deferred = self._deferred, []
        try:
            yield
        finally:
            changes, self._deferred = self._deferred or [], outer
        if outer is not None or not (half := ticks_nearest(seconds / 2)):
            self._request(*changes)
        elif not self._fading_out:
            # One that begins as another ends goes on from the cover that that has reached.
            old = self._fade
            start = 0 if old is None else half * (2 * old.half - old.elapsed) // old.half
            self._fade = Fade(parse_color(color), half, start, changes)

    def quit(self) -> None:
        """Make `es.run` close its window and return, after this step."""
        self._quitting = True

    @property
    def stack(self) -> tuple[str, ...]:
        """The names of the open scenes, from the bottom to the top."""
        self._start()
        return tuple(scene.name for scene in self._stack)

    @property
    def world(self) -> World:
        """The top scene."""
        self._start()
        if not self._stack:
            raise UsageError("no scene is open yet; in a setup function, use the world that it is given")
        return self._stack[-1].world

    @property
    def input(self) -> Input:
        """The top scene's input."""
        return self.world.input

    def step(self, dt: float | None = None) -> None:
        """Step the top scene, then make the changes of scene that it asked for."""
        if self._busy:
            raise UsageError("a director cannot be stepped from inside its own step or a setup function")
        world = self.world
        with self._changing():
            world.step(dt)
            if input_of(world).quitting:
                input_of(world).quitting, self._quitting = False, True
            if (fade := self._fade) is not None:
                fade.elapsed += ticks_nearest(1 / world.step_rate if dt is None else dt)
                if fade.changes and fade.elapsed >= fade.half:
                    self._changes += fade.changes
                    fade.changes, fade.elapsed = [], fade.half
                elif fade.elapsed >= 2 * fade.half:
                    self._fade = None

    def render(self, backend: str = "auto") -> Image.Image:
        """The picture of the top scene, over those that show through it; RGBA, as from `World.render`."""
        return self._picture(backend)

    def state_hash(self) -> str:
        """A digest of the open scenes' names and states."""
        self._start()
        states = [(scene.name, scene.world.state_hash()) for scene in self._stack]
        if self._fade is not None and self._fading_out:
            waiting = [(each.drops, each.name) for each in self._fade.changes]
            states.append((str(waiting), str(self._fade.half - self._fade.elapsed)))
        return hashlib.sha256(repr(states).encode()).hexdigest()

    def save(
        self, path: str | os.PathLike[str], *, version: int | str | None = None, art: bool = True
    ) -> None:
        """Write every open scene, with its name and arguments, to one file, as `World.save` does one."""
        from ecs_sprites.app.saving import save_scenes

        self._start()
        save_scenes(self._stack, path, version, art)

    def load(
        self, path: str | os.PathLike[str], components: Iterable[type] = (), *, keep: Iterable[str] = ()
    ) -> None:
        """Build the saved scenes and load each, as `World.load` does; then they replace the open ones.

        Asked in a step, an error is raised at once, and the scenes change when the step ends.
        """
        from ecs_sprites.app.saving import load_scenes

        busy, asked, self._busy = self._busy, len(self._changes), True
        deferred, self._deferred = self._deferred, None
        try:
            scenes, finish = load_scenes(
                path, (*self._components, *components), keep, self._sources, self._build, self._stack
            )
        finally:
            self._busy, self._deferred = busy, deferred
            del self._changes[asked:]  # the saved stack already shows what the setup functions asked for
        drops = [sys.maxsize] + [0] * (len(scenes) - 1)
        self._request(
            *(_Change(n, s.name, s.arguments, s, finish) for n, s in zip(drops, scenes, strict=True))
        )

    def record_input(self, path: str | os.PathLike[str]) -> AbstractContextManager[None]:
        """As `World.record_input`, across changes of scene."""
        return record_input(self, path)

    def replay_input(self, path: str | os.PathLike[str]) -> bool | None:
        """As `World.replay_input`, across changes of scene."""
        return replay_input(self, path)

    def close(self) -> None:
        """Close every open scene. The next use starts again from the first."""
        if self._busy:
            raise UsageError("a director cannot be closed during a step; call quit()")
        self._fade = None
        self._install([])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Director: {' > '.join(scene.name for scene in self._stack) or 'no scene open'}>"

    @property
    def _fading_out(self) -> bool:
        return self._fade is not None and bool(self._fade.changes)

    def _curtains(self) -> list[World]:
        """What is drawn over all the scenes."""
        return [] if self._fade is None else [self._fade.curtain(self.world)]

    def _picture(self, backend: str, **overlays: Any) -> Image.Image:
        from PIL import Image

        *below, top = self._visible()
        picture = top.render(backend, **overlays)
        for world in reversed(below):
            under = world.render(backend).resize(top.size, Image.Resampling.NEAREST)
            picture = Image.alpha_composite(under, picture)
        for curtain in self._curtains():
            picture = Image.alpha_composite(picture, Image.new("RGBA", picture.size, curtain.background))
        return picture

    def _visible(self) -> list[World]:
        """The worlds to draw, from the bottom."""
        self._start()
        worlds = [scene.world for scene in self._stack]
        opaque = [at for at, world in enumerate(worlds) if world.background[3] == 255]
        return worlds[max(opaque, default=0) :]

    def _reload(self) -> None:
        """Build the open scenes again from their files; if that fails, keep them."""
        art, reads = self._art, self._reads
        self._art, self._reads = _ArtCache(), {}
        try:
            with self._changing():
                drops = [len(self._stack)] + [0] * (len(self._stack) - 1)
                self._changes += [
                    _Change(n, s.name, s.arguments) for n, s in zip(drops, self._stack, strict=True)
                ]
        except BaseException:
            self._art, self._reads = art, {**reads, **self._reads}
            raise

    def _known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self._sources:
            raise UnknownNameError(f"no scene is called {name!r}{suggest(name, self._sources)}")
        return name

    def _start(self) -> None:
        if not self._stack and not self._busy:
            if not self._sources:
                raise UsageError("the director has no scenes; add one first")
            self.switch(next(iter(self._sources)))

    def _request(self, *changes: _Change) -> None:
        if self._deferred is not None:
            self._deferred += changes
        elif self._fading_out:
            return
        elif self._busy:
            self._changes += changes
        elif self._stack and store_of(self._stack[-1].world).stepping:
            raise UsageError("step the director, not its world, so that scenes can change between steps")
        else:
            with self._changing():
                self._changes += changes

    @contextmanager
    def _changing(self) -> Iterator[None]:
        """Gather the changes that the block asks for, then make all of them or none."""
        self._busy = True
        stack, built = list(self._stack), []
        try:
            yield
            if not self._changes:
                return
            for count, change in enumerate(self._changes):  # a setup function may add more
                limits.check("nesting", count, "changes of scene in one step")
                del stack[max(len(stack) - change.drops, 0) :]
                if change.name is not None:
                    built.append(change.loaded or self._build(change.name, change.arguments))
                    stack.append(built[-1])
            if not stack:
                raise UsageError("cannot pop the only scene; call quit() to end the game")
        except BaseException:
            self._install(self._stack, built)
            raise
        else:
            self._install(stack, built)
            for change in self._changes:
                if change.finish is not None and change.loaded is stack[-1]:
                    change.finish()
        finally:
            self._busy = False
            self._changes.clear()

    def _build(self, name: str, arguments: dict[str, Any]) -> _Scene:
        source, setup = self._sources[name]
        self._art.used = set()
        began = time.time_ns()
        with recording_reads() as reads:
            try:
                world = self._make_world(name, source, {} if setup else arguments)
                store_of(world).resource(AudioState).share(self._mix)
                display = store_of(world).resource(DisplayState)
                display.screen = self._screen = self._screen or display.screen
                if setup is not None:
                    try:
                        with world.activate():
                            setup(world, **arguments)
                    except BaseException:
                        world.close()
                        raise
            finally:
                self._reads = {**dict.fromkeys(reads, began), **self._reads}
        return _Scene(name, arguments, world, frozenset(self._art.used))

    def _make_world(self, name: str, source: Source, arguments: dict[str, Any]) -> World:
        if not callable(source):
            from ecs_sprites.scene.building import build_scene

            if arguments:
                raise UsageError(f"the scene {name!r} has no setup function to take {', '.join(arguments)}")
            return build_scene(World, source, self._components, cache=self._art)
        world = source(**arguments)
        if not isinstance(world, World):
            raise InvalidValueError(f"the function for the scene {name!r} returned {world!r}, not a World")
        if any(world is scene.world for scene in self._stack):
            raise UsageError(f"the function for the scene {name!r} must make a new World each time")
        return world

    def _install(self, stack: list[_Scene], built: Iterable[_Scene] = ()) -> None:
        """Make `stack` the stack, hand over the input, and free whatever is no longer on it."""
        old, self._stack = self._stack, stack
        if old and stack and old[-1] is not stack[-1]:
            before, after = input_of(old[-1].world), input_of(stack[-1].world)
            after.take_over(before)
            before.recording, after.recording = None, before.recording
        for scene in (*old, *built):
            if not any(scene is kept for kept in stack):
                scene.world.close()
        for key in self._art.keys() - {key for scene in stack for key in scene.art}:
            del self._art[key]
