"""A stack of scenes: title, play, pause, game over."""

from __future__ import annotations

import hashlib
import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from ecs_sprites.app.fade import Fade
from ecs_sprites.app.saving import Game, SavedGame, contents_of, digest_of, put_contents, saved_game
from ecs_sprites.app.scenes import Scene, SceneBuilder, SceneDef, Source
from ecs_sprites.colors import parse_color
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.pausing import CURRENT, one_moment
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.world import plugins_of
from ecs_sprites.errors import InvalidValueError, SaveError, UnknownNameError, UsageError, suggest
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.input import Input, input_of, record_input, replay_input
from ecs_sprites.plugins.scripts import Outcome, Wait, go_on_with
from ecs_sprites.spec import Color, Flag, Number
from ecs_sprites.state.archive import SCENES, ArchiveWriter
from ecs_sprites.state.worlds import checked_classes
from ecs_sprites.timebase import ticks_nearest
from ecs_sprites.world import World

if TYPE_CHECKING:
    from PIL import Image

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Change:
    """Take `drops` scenes off the stack, then enter the scene `name`, if there is one."""

    drops: int
    name: str | None = None
    arguments: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    loaded: Game | None = None
    """In place of all that, a whole game."""
    finish: Callable[[], None] | None = None
    outcome: Outcome = field(default_factory=Outcome)
    """What `push` returned."""


def _ignore(changes: Iterable[_Change]) -> None:
    for change in changes:
        change.outcome.done = True  # or a script would wait for it for ever


class Director:
    """Named scenes, and a stack of those that are open. Only the top one steps and gets input.

    The first scene that is added is where it starts. `components` are the user's classes that scene files
    and saves name. `state` is any object that can be saved, and outlives the scenes.
    """

    def __init__(
        self, components: Iterable[type] = (), *, state: Any = None, plugins: Iterable[Plugin] = ()
    ) -> None:
        self.state = state
        """The game's own object. It is in each save and hash once, and a load fills it in place."""
        self._builder = SceneBuilder(checked_classes(components), plugins_of(World).plus(plugins).added)
        self._stack: list[Scene] = []
        self._kept: dict[str, Scene] = {}
        self._result: Any = None
        self._changes: list[_Change] = []
        self._fade: Fade | None = None
        self._deferred: list[_Change] | None = None
        """The changes asked for in the block of `fade`."""
        self._busy = False
        self._quitting = False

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

        ``setup(world)`` adds the systems when it is built, and ``enter(world)`` runs on each entry. The
        keywords of `switch` and `push` go to `enter`, or else to `setup`, or else to the function. With
        `keep`, it stays as it was left. Without `save`, saves leave it out. `root` is as for `load_scene`.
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
        """`add` as a decorator of the setup function."""

        def add(setup: F) -> F:
            self.add(name, source, setup, enter=enter, keep=keep, save=save, root=root)
            return setup

        return add

    def switch(self, name: str, /, **arguments: Any) -> None:
        """Put the scene `name` in the place of the top one. Asked in a step, it happens when that ends."""
        self._request(_Change(1, self._known(name), arguments))

    def push(self, name: str, /, **arguments: Any) -> Wait:
        """Put the scene `name` on top. The one below waits, and shows through a translucent background.

        A script that yields what it returns is given the result of `pop`.
        """
        self._known(name)
        self._start()
        self._request(change := _Change(0, name, arguments))
        return change.outcome

    def pop(self, result: Any = None) -> None:
        """Leave the top scene and go on with the one below, whose next step finds `result`."""
        self._request(_Change(1, result=result))

    @property
    def result(self) -> Any:
        """What was given to `pop`, until the step after it has ended; otherwise None."""
        return self._result

    def forget(self, *names: str) -> None:
        """Have these kept scenes, or with no names all of them, built anew on their next entry."""
        for name in [self._known(name) for name in names] or list(self._kept):
            if name in self._kept:
                self._kept[name].is_forgotten = True
        if not self._busy:
            self._install(self._stack, self._kept)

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
        elif self._fading_out:
            _ignore(changes)
        else:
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

    @property
    def step_rate(self) -> float:
        """The top scene's fixed steps a second."""
        return self.world.step_rate

    def step(self, dt: float | None = None) -> None:
        """Step the top scene, then make the changes of scene that it asked for."""
        if self._busy:
            raise UsageError("a director cannot be stepped from inside its own step or a setup function")
        world = self.world
        with self._changing():
            world.step(dt)
            self._result = None
            if input_of(world).quitting:
                input_of(world).quitting, self._quitting = False, True
            if (fade := self._fade) is not None:
                fade.elapsed += ticks_nearest(1 / world.step_rate if dt is None else dt)
                if fade.changes and fade.elapsed >= fade.half:
                    self._changes += fade.changes
                    fade.changes, fade.elapsed = [], fade.half
                elif fade.elapsed >= 2 * fade.half:
                    self._fade = None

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

        bottom, *above = self._visible()
        overlays: dict[str, Any] = {"stats": stats, "boxes": boxes}
        picture = bottom.render(backend, scale=scale, background=background, **({} if above else overlays))
        for world in above:
            over = world.render(backend, scale=scale, **(overlays if world is above[-1] else {}))
            picture = Image.alpha_composite(picture.resize(over.size, Image.Resampling.NEAREST), over)
        for curtain in self._curtains():
            picture = Image.alpha_composite(picture, Image.new("RGBA", picture.size, curtain.background))
        return picture

    def render_array(self, backend: str = "auto", *, scale: int = 1, background: Any = None) -> np.ndarray:
        """The picture that `render` gives, as height x width x 4 bytes."""
        return np.array(self.render(backend, scale=scale, background=background))

    def state_hash(self) -> str:
        """A digest of `state`, and of the names and states of the open and the kept scenes."""
        with one_moment(store_of(self.world)):
            game = self._game()
            states = [(each.name, each in game.stack, each.world.state_hash()) for each in game.scenes]
            if self._fade is not None and self._fading_out:
                waiting = [(each.drops, each.name) for each in self._fade.changes]
                states.append((str(waiting), True, str(self._fade.half - self._fade.elapsed)))
            return hashlib.sha256(repr((states, digest_of(game.state, game.result))).encode()).hexdigest()

    @property
    def can_save(self) -> bool:
        """False while a script is running, in a scene that `save` would write, that a save could not hold."""
        self._start()
        return all(x.world.can_save for x in self._game().scenes if self._builder.defs[x.name].save)

    def save(
        self, path: str | os.PathLike[str], *, version: int | str | None = None, art: bool | None = None
    ) -> None:
        """Write `state` and the open and kept scenes to one file, as `World.save` does one world.

        It holds only the art that was added in play, since `load` builds the scenes again. With `art` it
        holds all of it, and with ``art=False`` none.
        """
        writer, defs = ArchiveWriter(SCENES, version), self._builder.defs
        with one_moment(store_of(self.world)):
            game = self._game()
            game.stack, game.kept = (
                [x for x in part if defs[x.name].save] for part in (game.stack, game.kept)
            )
            if not game.stack:
                raise SaveError("there is nothing to save, as every open scene has save=False")
            document = saved_game(game, writer, art)
        writer.write(path, document)

    def load(
        self, path: str | os.PathLike[str], components: Iterable[type] = (), *, keep: Iterable[str] = ()
    ) -> None:
        """Build the saved scenes and load each, as `World.load` does; then they replace the running ones.

        Asked in a step, an error is raised at once, and the scenes and `state` change when the step ends.
        """
        classes, running = [*self._builder.components, *checked_classes(components)], self._game()
        keep = keep if isinstance(keep, str) else list(keep)
        busy, asked, self._busy = self._busy, len(self._changes), True
        deferred, self._deferred, before = self._deferred, None, contents_of(self.state)
        try:
            saved = SavedGame(path, classes, self._builder.defs, self.state)
            self.state = saved.state  # for the setup functions
            game = saved.load(self._build, keep, running)
            contents, keys = contents_of(game.state), input_of(game.stack[-1].world).get_state()
        finally:
            self.state = running.state
            put_contents(self.state, before)
            self._busy, self._deferred = busy, deferred
            del self._changes[asked:]  # the saved stack already shows what the setup functions asked for

        def finish() -> None:
            self.state = game.state
            put_contents(game.state, contents)
            if "input" not in keep and game.stack[-1] is self._stack[-1]:
                input_of(self.world).set_state(keys)  # a change of scene hands over the keys that are down

        self._request(_Change(sys.maxsize, result=game.result, loaded=game, finish=finish))

    def record_input(self, path: str | os.PathLike[str]) -> AbstractContextManager[None]:
        """As `World.record_input`, across changes of scene."""
        return record_input(self, path)

    def replay_input(self, path: str | os.PathLike[str]) -> bool | None:
        """As `World.replay_input`, across changes of scene."""
        return replay_input(self, path)

    def close(self) -> None:
        """Close every scene, also the kept ones. The next use starts again from the first."""
        if self._busy:
            raise UsageError("a director cannot be closed during a step; call quit()")
        self._fade = None
        self._result = None
        self._install([], {})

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

    def _game(self) -> Game:
        kept = [scene for _, scene in sorted(self._kept.items()) if not scene.is_forgotten]
        return Game(self.state, self._result, self._stack, kept)

    def _visible(self) -> list[World]:
        """The worlds to draw, from the bottom."""
        self._start()
        worlds = [scene.world for scene in self._stack]
        opaque = [at for at, world in enumerate(worlds) if world.background[3] == 255]
        return worlds[max(opaque, default=0) :]

    def _reload(self, changed: Collection[Path]) -> None:
        """Build again the scenes that read any of those files; if that fails, keep them."""
        stale = [scene for scene in self._game().scenes if not scene.reads.isdisjoint(changed)]
        self._builder.forget_art()
        with self._changing():
            fresh: dict[Scene, Scene] = {}
            try:
                for scene in (each for each in stale if each in self._stack):
                    fresh[scene] = self._build(scene.name, scene.arguments)
                    self._enter(fresh[scene], scene.entry)
            except BaseException:
                self._install(self._stack, self._kept, fresh.values())
                raise
            kept = {name: fresh.get(x, x) for name, x in self._kept.items() if x in fresh or x not in stale}
            self._install([fresh.get(scene, scene) for scene in self._stack], kept)
            self._changes.clear()  # the stack already shows what the setup functions asked for

    def _known(self, name: str) -> str:
        if not isinstance(name, str) or name not in self._builder.defs:
            raise UnknownNameError(f"no scene is called {name!r}{suggest(name, self._builder.defs)}")
        return name

    def _start(self) -> None:
        if not self._stack and not self._busy:
            if not self._builder.defs:
                raise UsageError("the director has no scenes; add one first")
            self.switch(next(iter(self._builder.defs)))

    def _request(self, *changes: _Change) -> None:
        if self._deferred is not None:
            self._deferred += changes
        elif self._fading_out:
            _ignore(changes)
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
        CURRENT.thread.before_step()  # a save from another thread has its turn now, or after the changes
        self._busy = True
        try:
            with self._stack[-1].world.activate() if self._stack else nullcontext():
                yield
                if self._changes:
                    self._make_changes()
        finally:
            self._busy = False
            self._changes.clear()

    def _make_changes(self) -> None:
        stack, kept, built, result = list(self._stack), dict(self._kept), list[Scene](), None
        covered, ended = [scene.outcome for scene in stack], list[tuple[Outcome, Any]]()
        try:
            for count, change in enumerate(self._changes):  # a setup function may add more
                limits.check("nesting", count, "changes of scene in one step")
                left, result = max(len(stack) - change.drops, 0), change.result
                # A scene that takes the place of a pushed one answers for it.
                outcome = covered[-1] if change.name is not None and covered[left:] else change.outcome
                ended += [(each, result) for each in covered[left:] if each is not outcome]
                del stack[left:], covered[left:]
                if change.loaded is not None:
                    built += change.loaded.scenes
                    stack = list(change.loaded.stack)
                    covered = [scene.outcome for scene in stack]
                    kept = {x.name: x for x in change.loaded.scenes if self._builder.defs[x.name].keep}
                elif change.name is not None:
                    stack.append(self._open(change.name, change.arguments, stack, kept, built))
                    covered.append(outcome)
            if not stack:
                raise UsageError("cannot pop the only scene; call quit() to end the game")
        except BaseException:
            self._install(self._stack, self._kept, built)
            raise
        self._result = result
        for scene, outcome in zip(stack, covered, strict=True):
            scene.outcome = outcome
        for outcome, given in ended:
            outcome.done, outcome.result = True, given
        self._install(stack, kept, built)
        for change in self._changes:
            if change.finish is not None:
                change.finish()

    def _open(
        self,
        name: str,
        keywords: dict[str, Any],
        stack: list[Scene],
        kept: dict[str, Scene],
        built: list[Scene],
    ) -> Scene:
        """Enter the kept scene of that name, or else a new one, which joins `built` and perhaps `kept`."""
        made, scene = self._builder.defs[name], kept.get(name)
        if scene is None or scene.is_forgotten:
            built.append(scene := self._build(name, {} if made.enter else keywords))
            if made.keep:
                kept[name] = scene
        elif scene in stack:
            raise UsageError(f"the scene {name!r} is kept, so it cannot be open twice")
        elif made.enter is None and keywords and keywords != scene.arguments:
            raise UsageError(f"the scene {name!r} is kept, so it needs enter= to take {', '.join(keywords)}")
        elif scene.music is not None:
            self._builder.mix.change_music(scene.music)
        self._enter(scene, keywords)
        return scene

    def _enter(self, scene: Scene, keywords: Mapping[str, Any] | None) -> None:
        if keywords is not None and (enter := self._builder.defs[scene.name].enter) is not None:
            scene.entry = keywords
            with scene.world.activate():
                go_on_with(store_of(scene.world), enter(scene.world, **keywords))

    def _build(self, name: str, arguments: dict[str, Any]) -> Scene:
        inputs = None
        with suppress(Exception):  # a game that is never saved may hold anything
            inputs = digest_of(self.state, arguments)
        return self._builder.build(name, arguments, inputs, self._game().scenes)

    def _install(self, stack: list[Scene], kept: dict[str, Scene], built: Iterable[Scene] = ()) -> None:
        """Make those the scenes, hand over the input, and free whatever is no longer among them."""
        old = Game(None, None, self._stack, list(self._kept.values()))
        self._stack, self._kept = stack, {name: x for name, x in kept.items() if not x.is_forgotten}
        if old.stack and stack and old.stack[-1] is not stack[-1]:
            before, after = input_of(old.stack[-1].world), input_of(stack[-1].world)
            after.take_over(before)
            before.recording, after.recording = None, before.recording
        living = self._game().scenes
        for scene in (*old.scenes, *built):
            if scene not in living:
                scene.world.close()
        self._builder.forget_art(living)
