"""A stack of scenes: title, play, pause, game over."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from copy import deepcopy
from threading import get_ident
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from ecs_sprites.app.game_state import digest_of
from ecs_sprites.app.saving import load_game, saved_game
from ecs_sprites.app.scenes import Game, SceneBuilder, SceneDef, Source
from ecs_sprites.app.stack import Change, Fade, SceneStack
from ecs_sprites.colors import parse_color
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.pausing import one_moment
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.world import plugins_of
from ecs_sprites.errors import InvalidValueError, SaveError, UnknownNameError, UsageError, suggest
from ecs_sprites.plugins.input import Input, input_of, record_input, replay_input
from ecs_sprites.plugins.scripts import Wait
from ecs_sprites.spec import Color, Flag, Number
from ecs_sprites.state.archive import SCENES, ArchiveWriter
from ecs_sprites.state.worlds import checked_classes
from ecs_sprites.timebase import ticks_nearest
from ecs_sprites.world import World

if TYPE_CHECKING:
    from PIL import Image

F = TypeVar("F", bound=Callable[..., Any])


class Director:
    """Named scenes, and a stack of those that are open. Only the top one steps and gets input.

    The first scene that is added is where it starts. `components` are the user's classes that scene files
    and saves name. `state` is any object that can be saved, and outlives the scenes.
    """

    def __init__(
        self, components: Iterable[type] = (), *, state: Any = None, plugins: Iterable[Plugin] = ()
    ) -> None:
        self._builder = SceneBuilder(checked_classes(components), plugins_of(World).plus(plugins).added)
        with suppress(Exception):  # a game that is never saved may hold anything
            first = state.items() if isinstance(state, dict) else ()
            self._builder.first_state = {key: deepcopy(each) for key, each in first if type(key) is str}
        self._scenes = SceneStack(self._builder, state)
        self._game = self._scenes.game
        self._quitting = False

    @property
    def state(self) -> Any:
        """Your own object, which outlives scenes. It is saved with the game, and loaded in place."""
        return self._game.state

    @state.setter
    def state(self, state: Any) -> None:
        self._game.state = state

    def add(
        self,
        name: str,
        source: Source,
        setup: Callable[..., object] | None = None,
        *,
        enter: Callable[..., object] | None = None,
        keep: bool = False,
        save: bool = True,
        root: str | os.PathLike[str] | None = None,
    ) -> None:
        """Name a scene. `source` is a TOML file, or a function that returns a new `World`.

        ``setup(world)`` runs when the scene is built, and adds its systems. ``enter(world)`` runs on each
        visit. The keywords of `switch` and `push` are passed to `enter` if there is one, otherwise to
        `setup`, and otherwise to the `source` function. With `keep`, the scene stays as it was left. With
        ``save=False``, saves leave it out. `root` is as for `load_scene`.
        """
        if not isinstance(name, str):
            raise InvalidValueError(f"expected a name for the scene, got {name!r}")
        if name in self._builder.defs:
            raise UsageError(f"there is already a scene called {name!r}")
        if not (isinstance(source, str | os.PathLike) or callable(source)):
            raise InvalidValueError(f"expected a scene file or a function that makes a World, got {source!r}")
        for key, function in (("setup", setup), ("enter", enter)):
            if not (function is None or callable(function)):
                raise InvalidValueError(f"expected a function of the world, got {function!r}", key=(key,))
        Flag().check(keep, ("keep",))
        Flag().check(save, ("save",))
        if root is not None and callable(source):
            raise InvalidValueError("it confines a file; a function gives it to load_scene", key=("root",))
        self._builder.defs[name] = SceneDef(source, setup, enter, keep, save, root)

    def scene(
        self,
        name: str,
        source: Source,
        *,
        enter: Callable[..., object] | None = None,
        keep: bool = False,
        save: bool = True,
        root: str | os.PathLike[str] | None = None,
    ) -> Callable[[F], F]:
        """A decorator for a scene's setup function, with the arguments of `add`."""

        def add(setup: F) -> F:
            self.add(name, source, setup, enter=enter, keep=keep, save=save, root=root)
            return setup

        return add

    def switch(self, name: str, /, **arguments: Any) -> None:
        """Replace the top scene with the scene `name`. Called during a step, it does so when that ends."""
        self._scenes.request(Change(1, self._known(name), arguments))

    def push(self, name: str, /, **arguments: Any) -> Wait:
        """Put the scene `name` on top. The one below waits, and shows through a translucent background.

        A script that yields what it returns is given the result of `pop`.
        """
        self._known(name)
        self._scenes.start()
        self._scenes.request(change := Change(0, name, arguments))
        return change.outcome

    def pop(self, result: Any = None) -> None:
        """Close the top scene and go back to the one below. In its next step, `game.result` is `result`."""
        self._scenes.request(Change(1, result=result))

    @property
    def result(self) -> Any:
        """What was given to `pop`, until the step after it has ended; otherwise None."""
        return self._game.result

    def forget(self, *names: str) -> None:
        """Drop these kept scenes, or all of them, so that they are built afresh on their next entry."""
        for name in [self._known(name) for name in names] or list(self._game.kept):
            self._game.kept.pop(name, None)
        if not self._scenes.busy:
            self._scenes.close_unused()

    @contextmanager
    def fade(self, seconds: float = 0.5, color: Any = "black") -> Iterator[None]:
        """Fade to `color` and back in `seconds` of steps, and make the block's changes of scene half way.

        The scenes go on stepping. Until the middle, any other change of scene is ignored.
        """
        Number(0, 3600).check(seconds, ("seconds",))
        Color().check(color, ("color",))
        scenes, fade = self._scenes, Fade(parse_color(color), ticks_nearest(seconds / 2))
        scenes.start()
        scenes.next_fade = scenes.next_fade or fade  # a block inside another joins that
        try:
            yield
            if scenes.next_fade is fade:
                scenes.begin_fade()
        finally:
            if scenes.next_fade is fade:
                scenes.next_fade = None

    def quit(self) -> None:
        """Make `es.run` close its window and return, after this step."""
        self._quitting = True

    @property
    def stack(self) -> tuple[str, ...]:
        """The names of the open scenes, from the bottom to the top."""
        return tuple(scene.name for scene in self._scenes.start().stack)

    @property
    def world(self) -> World:
        """The top scene."""
        if not self._scenes.start().stack:
            raise UsageError("no scene is open yet; in a setup function, use the world that it is given")
        return self._game.stack[-1].world

    @property
    def input(self) -> Input:
        """The top scene's input."""
        return self.world.input

    @property
    def step_rate(self) -> float:
        """The top scene's fixed steps a second."""
        return self.world.step_rate

    def step(self, dt: float | None = None) -> None:
        """Step the top scene, then make the changes of scene that it asked for."""
        if self._scenes.busy:
            raise UsageError("a director cannot be stepped from inside its own step or a setup function")
        world = self.world
        with self._scenes.changing():
            world.step(dt)
            self._game.result = None
            if input_of(world).quitting:
                input_of(world).quitting, self._quitting = False, True
            self._scenes.advance_fade(ticks_nearest(1 / world.step_rate if dt is None else dt))

    def render(
        self,
        backend: str = "auto",
        *,
        scale: int = 1,
        background: Any = None,
        stats: bool = False,
        boxes: bool = False,
    ) -> Image.Image:
        """The picture of the top scene, over those that show through it; as from `World.render`."""
        from PIL import Image

        bottom, *above = self._scenes.visible()
        overlays: dict[str, Any] = {"stats": stats, "boxes": boxes}
        picture = bottom.render(backend, scale=scale, background=background, **({} if above else overlays))
        for world in above:
            over = world.render(backend, scale=scale, **(overlays if world is above[-1] else {}))
            picture = Image.alpha_composite(picture.resize(over.size, Image.Resampling.NEAREST), over)
        for curtain in self._scenes.curtains():
            picture = Image.alpha_composite(picture, Image.new("RGBA", picture.size, curtain.background))
        return picture

    def render_array(self, backend: str = "auto", *, scale: int = 1, background: Any = None) -> np.ndarray:
        """The picture that `render` gives, as height x width x 4 bytes."""
        return np.array(self.render(backend, scale=scale, background=background))

    def state_hash(self) -> str:
        """A digest of `state`, and of the names and states of the open and the kept scenes."""
        with one_moment(store_of(self.world)):
            game, fade = self._game, self._scenes.fade
            states = [(each.name, each in game.stack, each.world.state_hash()) for each in game.scenes]
            if fade is not None and fade.changes:
                waiting = [(each.drops, each.name) for each in fade.changes]
                states.append((str(waiting), True, str(fade.half - fade.elapsed)))
            return hashlib.sha256(repr((states, digest_of(game.state, game.result))).encode()).hexdigest()

    @property
    def can_save(self) -> bool:
        """False if `save` would fail now, because a scene that it would write is running a script."""
        return all(scene.world.can_save for scene in self._to_save().scenes)

    def save(
        self, path: str | os.PathLike[str], *, version: int | str | None = None, art: bool | None = None
    ) -> None:
        """Write `state` and the open and kept scenes to one file, as `World.save` does one world.

        It holds only the art that was added in play, since `load` builds the scenes again. With `art` it
        holds all of it, and with ``art=False`` none.
        """
        writer = ArchiveWriter(SCENES, version)
        if (entering := self._scenes.entering.get(get_ident())) == []:  # its only scene is still being built
            self._scenes.changes.append(Change(0, finish=lambda: self.save(path, version=version, art=art)))
            return
        with one_moment(store_of(entering[-1].world if entering else self.world)):
            if not (game := self._to_save()).stack:
                raise SaveError("there is nothing to save, as every open scene has save=False")
            document = saved_game(game, writer, art) | {"first keys": list(self._builder.first_state)}
        writer.write(path, document)

    def load(
        self, path: str | os.PathLike[str], components: Iterable[type] = (), *, keep: Iterable[str] = ()
    ) -> None:
        """Build the saved scenes and load each, as `World.load` does; then they replace the running ones.

        Asked in a step, an error is raised at once, and the scenes and `state` change when the step ends.
        """
        load_game(self._scenes, path, checked_classes(components), keep)

    def record_input(self, path: str | os.PathLike[str]) -> AbstractContextManager[None]:
        """As `World.record_input`, across changes of scene."""
        return record_input(self, path)

    def replay_input(self, path: str | os.PathLike[str]) -> bool | None:
        """As `World.replay_input`, across changes of scene."""
        return replay_input(self, path)

    def close(self) -> None:
        """Close every scene, also the kept ones. The next use starts again from the first."""
        if self._scenes.busy:
            raise UsageError("a director cannot be closed during a step; call quit()")
        self._scenes.fade, self._game.result, self._game.stack = None, None, []
        self.forget()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Director: {' > '.join(scene.name for scene in self._game.stack) or 'no scene open'}>"

    def _to_save(self) -> Game:
        game, defs = self._scenes.start(), self._builder.defs
        kept = {name: scene for name, scene in game.kept.items() if defs[name].save}
        stack = self._scenes.entering.get(get_ident(), game.stack)
        return Game(game.state, game.result, [x for x in stack if defs[x.name].save], kept)

    def _known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self._builder.defs:
            raise UnknownNameError(f"no scene is called {name!r}{suggest(name, self._builder.defs)}")
        return name
