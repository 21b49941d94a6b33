"""A director's game in one file: its state, and its open and kept scenes."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from copy import deepcopy
from threading import get_ident
from typing import Any

from ecs_sprites.app.game_state import can_refill, changes_since, contents_of, inputs_of, put_contents, undo
from ecs_sprites.app.scenes import Game, Scene, SceneBuilder
from ecs_sprites.app.stack import Change, SceneStack
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.setup import Name, Setup
from ecs_sprites.errors import SaveError
from ecs_sprites.plugins.input import input_of
from ecs_sprites.plugins.one_offs import queue_again, queued_draws
from ecs_sprites.state.archive import SCENES, Archive, ArchiveWriter, reading
from ecs_sprites.state.matching import refuse
from ecs_sprites.state.plain import Decoder, Encoder
from ecs_sprites.state.worlds import checked_keep, new_names, saved_form, state_for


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
        saved |= {"open": scene in game.stack, "kept": scene in game.kept.values()}
        with suppress(SaveError):  # a class may hold things that its `__getstate__` leaves out
            now = inputs_of(game.state, scene.arguments)
            if scene.inputs is not None and any(changes := changes_since(scene.inputs, now)):
                saved["changes"] = encoded(changes, "the game's state")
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
    running, state, before = scenes.game, scenes.game.state, contents_of(scenes.game.state)
    keep = keep if isinstance(keep, str) else list(keep)
    # The saved stack already shows the changes of scene and the saves that the setup functions will ask for.
    # Nor are they heard, as kept rooms are built too, and the load may yet fail.
    mix = scenes.builder.mix
    outer = scenes.busy, scenes.next_fade, scenes.changes, scenes.entering
    heard = mix.music, mix.wanted, mix.asked
    scenes.busy, scenes.next_fade, scenes.changes, scenes.entering = True, None, [], {get_ident(): []}
    mix.asked = {}
    try:
        game = _SavedGame(path, classes, scenes.builder, running).load(keep)
        contents, keys = contents_of(game.state), input_of(game.stack[-1].world).get_state()
    finally:
        running.state = state
        put_contents(state, before)
        scenes.busy, scenes.next_fade, scenes.changes, scenes.entering = outer
        mix.music, mix.wanted, mix.asked = heard

    def finish() -> None:
        running.state = game.state
        put_contents(game.state, contents)
        for music in [each.music for each in game.stack if each.music is not None][-1:]:
            mix.change_music(music)
        if "input" not in keep and game.stack[-1] is running.stack[-1]:
            input_of(game.stack[-1].world).set_state(keys)  # a change of scene has handed over the held keys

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
            is_alike = isinstance(saved, list) and saved[0] == "first" and can_refill(state)
            if is_alike:
                put_contents(state)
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
        game, scenes = Game(self._running.state, self.result), dict[Scene, frozenset[Name]]()
        try:
            for at, saved in enumerate(self._scenes):
                scene, varying = self._build(at)
                scenes[scene] = varying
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

    def _build(self, at: int) -> tuple[Scene, frozenset[Name]]:
        """A saved scene, and what its setup makes only because play has changed the state."""
        saved, builder, running = self._scenes[at], self._builder, self._running
        state = running.state
        scene = builder.build(saved["name"], dict(self._arguments[at]), running)
        if saved.get("untracked") and any(map(can_refill, self._arguments[at].values())):
            return scene, store_of(scene.world).resource(Setup).record().keys
        with reading(self._path):
            new = new_names(scene.world, saved["world"]) if "changes" in saved else None
        if not new:
            return scene, frozenset()
        # Those that it also makes from the state that it first found come from a patch.
        scene.world.close()
        try:
            with reading(self._path):
                self._decode()
                data, parts, attributes = saved["changes"]
                decoder = Decoder(None, self._classes, self._archive.get_array, parts, attributes)
                running.state, arguments = undo(decoder.decode(data), state, self._arguments[at])
            earlier = new
            with suppress(Exception), builder.build(saved["name"], arguments, running).world as world:
                earlier = new_names(world, saved["world"])  # only a patched setup can fail on that state
        finally:
            running.state = state
        with reading(self._path):
            self._decode()
        return builder.build(saved["name"], dict(self._arguments[at]), running), new - earlier

    def _load_worlds(self, scenes: Mapping[Scene, frozenset[Name]], keep: Iterable[str]) -> None:
        # The scenes' components are copied, but not the objects that the setup functions now hold.
        copies: dict[Any, Any] = {id(each): each for refill in self._refills for each in refill.values()}
        errors = []
        for (scene, varying), saved in zip(scenes.items(), self._scenes, strict=True):
            store = store_of(scene.world)
            kept = checked_keep(store, keep)
            _take_settings(scene, self._running, kept)
            try:
                with reading(self._path):
                    found = state_for(
                        scene.world, saved["world"], self._archive, self._classes, kept, self._shared, varying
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
