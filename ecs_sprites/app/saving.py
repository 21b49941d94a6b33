"""A director's game in one file: its state, and its open and kept scenes."""

import math
import os
import sys
from collections import deque
from collections.abc import Iterable, Mapping
from copy import deepcopy
from types import SimpleNamespace
from typing import Any

from ecs_sprites.app.scenes import Game, Scene, SceneBuilder
from ecs_sprites.app.stack import Change, SceneStack
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.errors import SaveError
from ecs_sprites.plugins.input import input_of
from ecs_sprites.plugins.one_offs import queue_again, queued_draws
from ecs_sprites.state.archive import SCENES, Archive, ArchiveWriter, reading
from ecs_sprites.state.matching import refuse
from ecs_sprites.state.plain import Decoder, Encoder
from ecs_sprites.state.worlds import checked_keep, saved_form, state_for

_CONTAINERS = (dict, list, set, deque)


def saved_game(game: Game, writer: ArchiveWriter, art: bool | None) -> dict[str, Any]:
    """The document of `game`. Objects that its parts share are in it once."""
    first, shared = Encoder(None, writer.put_array), dict[int, Any]()

    def encoded(value: Any, what: str) -> list[Any]:
        encoder = Encoder(None, writer.put_array)
        encoder.follow(first)
        try:
            data: list[Any] = [encoder.component(value), encoder.parts, encoder.attributes()]
            Decoder(None, encoder.classes.values(), writer.get_array, data[1], data[2], shared).decode(
                data[0]
            )
        except SaveError as error:
            raise SaveError(f"{what}: {error}") from error
        except Exception as error:
            raise SaveError(f"{what} was not saved, as the file would not load: {error!r}") from error
        return data

    document = {
        "state": encoded(game.state, "the game's state"),
        "result": encoded(game.result, "the result"),
    }
    scenes: list[dict[str, Any]] = [
        {"name": each.name, "arguments": encoded(each.arguments, f"the arguments of the scene {each.name!r}")}
        for each in game.scenes
    ]
    for scene, saved in zip(game.scenes, scenes, strict=True):
        saved |= {"open": scene in game.stack, "kept": scene in game.kept.values(), "inputs": scene.inputs}
        try:
            with scene.world.activate():
                own_art = scene.own_art if art is None else bool(art)
                saved["world"] = saved_form(scene.world, writer, own_art, first, shared)
        except SaveError as error:
            raise SaveError(f"the scene {scene.name!r}: {error}") from error
        if scene in game.stack:
            saved["draws"] = first.data(queued_draws(store_of(scene.world)), "the one-off draws")
    return {**document, "scenes": scenes}


def load_game(
    scenes: SceneStack, path: str | os.PathLike[str], classes: list[type], keep: Iterable[str]
) -> None:
    """Read all of a file now, and ask for its scenes and its state to replace the running ones."""
    running, state, before = scenes.game, scenes.game.state, _contents_of(scenes.game.state)
    keep = keep if isinstance(keep, str) else list(keep)
    # The saved stack already shows the changes of scene that the setup functions will ask for.
    outer = scenes.busy, scenes.next_fade, scenes.changes
    scenes.busy, scenes.next_fade, scenes.changes = True, None, []
    try:
        game = _SavedGame(path, classes, scenes.builder, running).load(keep)
        contents, keys = _contents_of(game.state), input_of(game.stack[-1].world).get_state()
    finally:
        running.state = state
        _put_contents(state, before)
        scenes.busy, scenes.next_fade, scenes.changes = outer

    def finish() -> None:
        running.state = game.state
        _put_contents(game.state, contents)
        if "input" not in keep and game.stack[-1] is running.stack[-1]:
            input_of(game.stack[-1].world).set_state(
                keys
            )  # a change of scene hands over the keys that are down

    scenes.request(Change(sys.maxsize, result=game.result, loaded=game, finish=finish))


class _SavedGame:
    """A file on its way into a director."""

    def __init__(
        self, path: str | os.PathLike[str], classes: list[type], builder: SceneBuilder, running: Game
    ) -> None:
        """The saved state goes into the running game's object, if that is of the same class."""
        state, self._builder, self._running = running.state, builder, running
        self._path, self._classes = path, [type(state), *builder.components, *classes]
        with reading(path):
            self._archive = Archive(path, SCENES)
            self._scenes = self._archive.document["scenes"]
            if not any(each["open"] for each in self._scenes):
                raise ValueError("it has no scenes")
            saved, self._shared = self._archive.document["state"][0], dict[int, Any]()
            is_alike = isinstance(saved, list) and saved[0] == "first"
            is_alike &= isinstance(state, _CONTAINERS) or _is_open(state)
            if is_alike:
                _put_contents(state, None)
            self._refills: list[Mapping[int, Any]] = [{0: state} if is_alike else {}]
            had = self._archive.document.get("first keys", ())
            self._gained = {key: deepcopy(x) for key, x in builder.first_state.items() if key not in had}
            gone = self._decode()
            refuse(
                [*gone, *(f"the scene {x['name']!r}" for x in self._scenes if x["name"] not in builder.defs)]
            )
        if self.state is not None:  # or the game had none when it was saved
            running.state = self.state  # for the setup functions

    def _decode(self) -> dict[str, None]:
        """Read the state, the result and the arguments; the second time, into the same objects."""
        document, values, refills, gone = self._archive.document, [], [], dict[str, None]()
        self._archive.rewind()
        for at, (data, *rest) in enumerate(
            (document["state"], document["result"], *(x["arguments"] for x in self._scenes))
        ):
            decoder = Decoder(None, self._classes, self._archive.get_array, rest[0], rest[1], self._shared)
            decoder.refill = self._refills[at] if at < len(self._refills) else {}
            values.append(decoder.decode(data))
            refills.append(dict(self._shared))
            gone |= decoder.gone
        self._refills, (self.state, self.result, *self._arguments) = list(refills), values
        if isinstance(self.state, dict):
            self.state |= {key: each for key, each in self._gained.items() if key not in self.state}
        return gone

    def load(self, keep: Iterable[str]) -> Game:
        """Build each scene, and load it. The player's settings are those of the running game."""
        game, scenes = Game(self._running.state, self.result), list[Scene]()
        try:
            for saved, arguments in zip(self._scenes, self._arguments, strict=True):
                scenes.append(scene := self._builder.build(saved["name"], dict(arguments), self._running))
                if saved["open"]:
                    game.stack.append(scene)
                if self._builder.defs[scene.name].keep and (saved["open"] or saved["kept"]):
                    game.kept[scene.name] = scene
            with reading(self._path):
                self._decode()  # to undo whatever the setup functions have done to those objects
            self._load_worlds(scenes, keep)
        except BaseException:
            for scene in scenes:
                scene.world.close()
            raise
        return game

    def _load_worlds(self, scenes: list[Scene], keep: Iterable[str]) -> None:
        # The scenes' components are copied, but not the objects that the setup functions now hold.
        copies: dict[Any, Any] = {id(each): each for refill in self._refills for each in refill.values()}
        errors = []
        for scene, saved in zip(scenes, self._scenes, strict=True):
            store = store_of(scene.world)
            kept = checked_keep(store, keep)
            _take_settings(scene, self._running, kept)
            is_same_setup = scene.inputs is not None and saved.get("inputs") == scene.inputs
            below = math.inf if is_same_setup else scene.from_file
            try:
                with reading(self._path):
                    found = state_for(
                        scene.world, saved["world"], self._archive, self._classes, kept, self._shared, below
                    )
                    found.apply(store, copies)
                    if "draws" in saved:
                        decoder = Decoder(None, (), self._archive.get_array, (), {})
                        queue_again(store, decoder.decode(saved["draws"]))
            except SaveError as error:
                errors.append(f"the scene {scene.name!r}: {error.message}")
        if errors:
            raise SaveError("; ".join(errors), file=os.fspath(self._path))


def _take_settings(scene: Scene, running: Game, kept: list[str]) -> None:
    """Give a new scene the player's choices, and the parts that are `kept`, from those that it replaces."""
    world, store = scene.world, store_of(scene.world)
    for top in running.stack[-1:]:
        for action, keys in top.world.input.rebound.items():
            world.input.rebind(action, *keys)
    for twin in [each.world for each in running.scenes if each.name == scene.name][-1:]:
        for action, bound in twin.input.bindings.items():
            world.input.bind(action, *world.input.rebound.get(action, bound))
        world.display.set(**{key: getattr(twin.display, key) for key in ("scaling", "scale", "interpolate")})
        for kind in (store.plugins.resources[key] for key in kept):
            store.resource(kind).set_state(store_of(twin).resource(kind).get_state())


def _contents_of(value: Any) -> tuple[Any, Any]:
    """What a container or an ordinary object holds now, one level deep."""
    items = value.copy() if isinstance(value, _CONTAINERS) else None
    state = object.__getstate__(value) if _is_open(value) and items is None else None
    return items, dict(state) if isinstance(state, dict) else state


def _put_contents(value: Any, contents: tuple[Any, Any] | None) -> None:
    """Make `value` hold what `_contents_of` gave; with None, nothing."""
    items, state = contents or (None, None)
    if isinstance(value, _CONTAINERS):
        value.clear()
        if items:
            value.update(items) if isinstance(value, dict | set) else value.extend(items)
    elif _is_open(value):
        getattr(value, "__dict__", {}).clear()
        attributes, slots = state if isinstance(state, tuple) else (state, None)
        for name, each in {**(attributes or {}), **(slots or {})}.items():
            object.__setattr__(value, name, each)


def _is_open(value: Any) -> bool:
    return type(value).__new__ is object.__new__ or isinstance(value, SimpleNamespace)
