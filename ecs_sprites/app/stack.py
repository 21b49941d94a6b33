"""A director's open and kept scenes, and the changes of scene that wait for a step's end or for a fade."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from threading import get_ident
from typing import Any

from ecs_sprites.app.game_state import digest_of
from ecs_sprites.app.scenes import Game, Scene, SceneBuilder, check_keywords
from ecs_sprites.colors import Rgba
from ecs_sprites.ecs import store_of
from ecs_sprites.ecs.pausing import CURRENT
from ecs_sprites.errors import UsageError
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.input import input_of
from ecs_sprites.plugins.scripts import Outcome, Scripts, go_on_with
from ecs_sprites.world import World


@dataclass(frozen=True)
class Change:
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


@dataclass
class Fade:
    """To a colour and back. Times are in ticks, so that the scenes change in the same step in every run."""

    color: Rgba
    half: int
    elapsed: int = 0
    changes: list[Change] = field(default_factory=list)
    """Those that wait for the middle."""
    _curtain: World | None = None

    def curtain(self, top: World) -> World:
        """An empty world whose background is what covers `top` now."""
        if self._curtain is None or self._curtain.size != top.size:
            self._curtain = World(top.size)
        cover = max(1 - abs(self.elapsed - self.half) / self.half, 0)
        self._curtain.background = (*self.color[:3], round(self.color[3] * cover))
        self._curtain.display.scaling = top.display.scaling
        return self._curtain


class SceneStack:
    """Makes all the changes that one step asks for, or none."""

    def __init__(self, builder: SceneBuilder, state: Any) -> None:
        self.builder, self.game = builder, Game(state)
        self.changes: list[Change] = []
        self.fade: Fade | None = None
        self.next_fade: Fade | None = None
        """The one whose ``with`` block is running, and gathers the changes."""
        self.busy = False
        self.entering: dict[int, list[Scene]] = {}
        """By thread, the stack for a save that a scene's setup or `enter` makes."""
        self._unclosed: list[Scene] = []

    def start(self) -> Game:
        """The game, whose first scene is opened if none is."""
        if not self.game.stack and not self.busy:
            if not self.builder.defs:
                raise UsageError("the director has no scenes; add one first")
            self.request(Change(1, next(iter(self.builder.defs))))
        return self.game

    def visible(self) -> list[World]:
        """The worlds to draw, from the bottom."""
        worlds = [scene.world for scene in self.start().stack]
        opaque = [at for at, world in enumerate(worlds) if world.background[3] == 255]
        return worlds[max(opaque, default=0) :]

    def curtains(self) -> list[World]:
        """What is drawn over all the scenes."""
        return [] if self.fade is None else [self.fade.curtain(self.game.stack[-1].world)]

    def request(self, *changes: Change) -> None:
        """Make those changes now, or as soon as that is safe."""
        if self.next_fade is not None:
            self.next_fade.changes += changes
        elif self.fade is not None and self.fade.changes:
            for change in changes:
                change.outcome.done = True  # it is ignored, and a script must not wait for it for ever
        elif self.busy:
            self.changes += changes
        elif self.game.stack and store_of(self.game.stack[-1].world).stepping:
            raise UsageError("step the director, not its world, so that scenes can change between steps")
        else:
            with self.changing():
                self.changes += changes

    def begin_fade(self) -> None:
        """End the block of `next_fade`."""
        old, new, self.next_fade = self.fade, self.next_fade, None
        assert new is not None
        if not new.half or (old is not None and old.changes):
            self.request(*new.changes)
        else:
            # One that begins as another ends goes on from the cover that that has reached.
            new.elapsed = 0 if old is None else new.half * (2 * old.half - old.elapsed) // old.half
            self.fade = new

    def advance_fade(self, ticks: int) -> None:
        """At the end of a step."""
        if (fade := self.fade) is not None:
            fade.elapsed += ticks
            if fade.changes and fade.elapsed >= fade.half:
                self.changes += fade.changes
                fade.changes, fade.elapsed = [], fade.half
            elif fade.elapsed >= 2 * fade.half:
                self.fade = None

    @contextmanager
    def changing(self) -> Iterator[None]:
        """Gather the changes that the block asks for, and then make them."""
        CURRENT.thread.before_step()  # a save from another thread has its turn now, or after the changes
        self.busy, outer = True, self.next_fade
        try:
            with self.game.stack[-1].world.activate() if self.game.stack else nullcontext():
                yield
                self._end_yielded_block(outer)
                if self.changes:
                    self._make_changes(outer)
        finally:
            self.busy, self.entering = False, {}
            self.changes.clear()

    def reload(self, changed: Collection[Path]) -> None:
        """Build again the scenes that read any of those files; if that fails, keep them."""
        game, fresh = self.game, dict[Scene, Scene]()
        stale = [scene for scene in game.scenes if not scene.reads.isdisjoint(changed)]
        self.builder.forget_art()
        with self.changing():
            try:
                for scene in (each for each in stale if each in game.stack):
                    fresh[scene] = self._build(scene.name, scene.arguments)
                    self._enter(fresh[scene], scene.entry)
                game.kept = {
                    key: fresh.get(x, x) for key, x in game.kept.items() if x in fresh or x not in stale
                }
                self._set_stack([fresh.get(scene, scene) for scene in game.stack])
            finally:
                self.close_unused()
            self.changes.clear()  # the stack already shows what the setup functions asked for

    def close_unused(self) -> None:
        """Free the scenes that are neither open nor kept, and their art."""
        before, self._unclosed = self._unclosed, self.game.scenes
        for scene in before:
            if scene not in self._unclosed:
                scene.world.close()
        self.builder.forget_art(self._unclosed)

    def _end_yielded_block(self, outer: Fade | None) -> None:
        """A script that yields inside the block of a fade would gather every later change of scene."""
        if self.next_fade is not None and self.next_fade is not outer:
            self.begin_fade()

    def _make_changes(self, outer: Fade | None) -> None:
        game, kept = self.game, dict(self.game.kept)
        stack, outcomes = list(game.stack), [scene.outcome for scene in game.stack]
        ended: list[tuple[Outcome, Any]] = []
        try:
            for count, change in enumerate(self.changes):  # a setup function may add more
                limits.check("nesting", count, "changes of scene in one step")
                left = max(len(stack) - change.drops, 0)
                # A scene that takes the place of a pushed one answers for it.
                outcome = outcomes[-1] if change.name is not None and outcomes[left:] else change.outcome
                ended += [(each, change.result) for each in outcomes[left:] if each is not outcome]
                del stack[left:], outcomes[left:]
                if change.loaded is not None:
                    self._unclosed += change.loaded.scenes
                    stack, game.kept = list(change.loaded.stack), change.loaded.kept
                    outcomes = [scene.outcome for scene in stack]
                elif change.name is not None:
                    self._open(change.name, change.arguments, stack)
                    outcomes.append(outcome)
                    self._end_yielded_block(outer)
            if not stack:
                raise UsageError("cannot pop the only scene; call quit() to end the game")
        except BaseException:
            game.kept = kept
            self.close_unused()
            raise
        game.result = self.changes[-1].result
        for scene, outcome in zip(stack, outcomes, strict=True):
            scene.outcome = outcome
        for outcome, given in ended:
            outcome.done, outcome.result = True, given
        self._set_stack(stack)
        self.close_unused()
        for change in self.changes:
            if change.finish is not None:
                change.finish()

    def _open(self, name: str, keywords: dict[str, Any], stack: list[Scene]) -> None:
        """Put the kept scene of that name, or else a new one, on `stack`, and enter it."""
        made, scene = self.builder.defs[name], self.game.kept.get(name)
        self.entering = {get_ident(): stack} if made.save else {}
        check_keywords(made.enter, keywords, f"the enter of the scene {name!r}")
        if scene is None:
            scene = self._build(name, {} if made.enter else keywords)
            if made.keep:
                self.game.kept[name] = scene
        elif scene in stack:
            raise UsageError(f"the scene {name!r} is kept, so it cannot be open twice")
        elif made.enter is None and keywords and not _are_alike(keywords, scene.arguments):
            raise UsageError(f"the scene {name!r} is kept, so it needs enter= to take {', '.join(keywords)}")
        elif scene.music is not None:
            self.builder.mix.change_music(scene.music)
        stack.append(scene)
        self._enter(scene, keywords)

    def _enter(self, scene: Scene, keywords: Mapping[str, Any] | None) -> None:
        if keywords is not None and (enter := self.builder.defs[scene.name].enter) is not None:
            scene.entry = keywords
            store_of(scene.world).resource(Scripts).is_set_up = True
            with scene.world.activate():
                go_on_with(store_of(scene.world), enter(scene.world, **keywords))

    def _build(self, name: str, arguments: dict[str, Any]) -> Scene:
        self._unclosed.append(self.builder.build(name, arguments, self.game))
        return self._unclosed[-1]

    def _set_stack(self, stack: list[Scene]) -> None:
        """The new top scene takes over the input."""
        old, self.game.stack = self.game.stack, stack
        if old and old[-1] is not stack[-1]:
            input_of(stack[-1].world).take_over(input_of(old[-1].world))


def _are_alike(one: dict[str, Any], other: dict[str, Any]) -> bool:
    try:
        return one == other
    except ValueError:  # they hold arrays
        return digest_of(one) == digest_of(other)
