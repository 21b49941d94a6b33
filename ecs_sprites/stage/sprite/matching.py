"""A saved world's sprites, frames and layers, found by name in the running game."""

from collections import Counter
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs import Match, Resource, Store, Table, leaves, leaves_of, qualified_name
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.stage.sprite.component import FRAME, SPRITE, SpriteRef
from ecs_sprites.stage.sprite.layers import Layers
from ecs_sprites.stage.sprite.library import Library, plays_alike
from ecs_sprites.stage.sprite.saving import LEFT_OUT, is_bare

GONE = -1


class Renumbering(Resource):
    """Kept by a match's `saved` store, for later plugins' hooks: the new number of each saved thing."""

    sprites: np.ndarray
    frames: np.ndarray
    """For the run of all saved sprites' frames."""

    def frames_of(self, sprites: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """The new numbers of those frames of those saved sprites."""
        library = self.store.resource(Library)
        frames = np.clip(frames, 0, library.frame_counts(sprites) - 1)
        return self.frames[library.first_frames[sprites] + frames]

    def require(self, match: Match, sprites: np.ndarray, frames: np.ndarray | None = None) -> None:
        """Have `match` list those of the saved `sprites`, and of their `frames`, that are gone."""
        library, lost = self.store.resource(Library), self.sprites[sprites] == GONE
        for sprite in distinct(sprites[lost]).tolist():
            match.lose(f"the sprite {library.names[sprite]!r}")
        if frames is not None:
            lost = ~lost & (self.frames_of(sprites, frames) == GONE)
            for sprite, frame in np.unique(np.stack((sprites[lost], frames[lost]), 1), axis=0).tolist():
                name = library.sprites[sprite].frames[frame].name
                match.lose(f"the frame {name!r} of the sprite {library.names[sprite]!r}")


def match_art(store: Store, match: Match) -> None:
    """The `MATCHING` hook."""
    _match_sprites(store, match)
    _match_layers(match)


def _match_sprites(store: Store, match: Match) -> None:
    """The running game's sprites serve. One that it lacks, as one added in play, comes from the save."""
    own, saved, art = (each.resource(Library) for each in (store, match.saved, match.art))
    for name, sprite in own.named.items():
        theirs = saved.sprites[saved.ids[name]] if name in saved.ids else sprite
        refills = is_bare(sprite) and theirs.name != LEFT_OUT and plays_alike(theirs, sprite)
        art.add(name, theirs if refills else sprite)
    for name, sprite in saved.named.items():
        if name not in art.ids and sprite.name != LEFT_OUT:
            art.add(name, sprite)
    order = [name for name in saved.order if name in art.ids]
    match.states[Library.state_key] = {"sprites": art.named, "order": order}

    numbers, usable = match.saved.resource(Renumbering), art.usable
    numbers.sprites = np.array([art.ids[name] if name in usable else GONE for name in saved.names], np.int32)
    frames = (_frame_numbers(sprite, usable.get(name)) for name, sprite in saved.named.items())
    numbers.frames = np.array([number for each in frames for number in each], np.int32)
    shown = {}
    for table in match.saved.tables_with(SpriteRef):
        sprites, old = shown[table] = table.read(SPRITE).copy(), table.read(FRAME).copy()
        numbers.require(match, sprites)
        match.put(table, SPRITE, numbers.sprites[sprites])
        match.put(table, FRAME, numbers.frames_of(sprites, old))

    def check() -> None:  # by then, rows that play an action have the frame that it shows now
        for table, (sprites, old) in shown.items():
            lost = table.read(FRAME) == GONE
            numbers.require(match, sprites[lost], old[lost])

    match.checks.append(check)
    for table, options in match.options(SpriteRef):
        later = sprites_of_later_members(match, table)
        numbers.require(match, np.array(later, np.int32))
        if "frame" in options and len(later) == 1:
            options["frame"] = leaves(options["frame"], partial(_frame_option, match, later[0]))


def sprites_of_later_members(match: Match, table: Table) -> list[int]:
    """The saved numbers of the sprites that a saved group's new members may start with."""
    ids = match.saved.resource(Library).ids
    names = table.template.get(qualified_name(SpriteRef), {}).get("sprite")
    return [ids[name] for name in leaves_of(names) if isinstance(name, str) and name in ids]


def _frame_option(match: Match, sprite: int, frame: Any) -> Any:
    numbers, saved = match.saved.resource(Renumbering), match.saved.resource(Library).sprites[sprite]
    if not isinstance(frame, str | int):
        return frame
    old = np.array([sprite]), np.array([saved.frame_number(frame)])
    numbers.require(match, *old)
    new = int(numbers.frames_of(*old)[0])
    if new == GONE or isinstance(frame, int):
        return new
    return match.art.resource(Library).sprites[numbers.sprites[sprite]].frames[new].name


def _frame_numbers(old: SpriteDef, new: SpriteDef | None) -> list[int]:
    if new is None:
        return [GONE] * len(old.frames)
    before, after = _keys(old.frame_names), _keys(new.frame_names)
    numbers = [after.get(key, GONE) for key in before]
    if len(before) == len(after):  # one that was renamed where it lies is still the same frame
        taken = set(numbers)
        numbers = [at if number == GONE and at not in taken else number for at, number in enumerate(numbers)]
    return numbers


def _keys(names: Iterable[str]) -> dict[tuple[str, int], int]:
    """Each frame's number, by its name and its place among those of that name."""
    seen, keys = Counter[str](), dict[tuple[str, int], int]()
    for name in names:
        seen[name] += 1
        keys[name, seen[name]] = len(keys)
    return keys


def _match_layers(match: Match) -> None:
    """The layers of the running game's setup are as it has them. Any others come from the save."""
    saved = match.states.get(Layers.state_key, ())
    own = {each[0]: each for each in match.defined.get(Layers.state_key, ())}
    taken = {each[1] for each in own.values()}
    clashing = [each for each in saved if each[0] not in own and each[1] in taken]
    taken |= {each[1] for each in saved if each[0] not in own}
    for name, order, *settings in clashing:
        nearest = (n for step in range(1, 2**16) for n in (order + step, order - step))
        free = next(n for n in nearest if abs(n) < 2**15 and n not in taken)
        own[name] = (name, free, *settings)
        taken.add(free)
    match.states[Layers.state_key] = list(({each[0]: each for each in saved} | own).values()) or None
    moves = {each[1]: own[each[0]][1] for each in saved if each[0] in own and own[each[0]][1] != each[1]}
    if moves:
        orders = np.arange(2**16, dtype=np.uint16).view(np.int16).copy()
        orders[list(moves)] = list(moves.values())
        for table in match.saved.tables_with(SpriteRef):
            match.put(table, SpriteRef.layer, orders[table.read(SpriteRef.layer)])
        for _, options in match.options(SpriteRef):
            if "layer" in options:
                options["layer"] = leaves(
                    options["layer"], lambda x: moves.get(x, x) if isinstance(x, int) else x
                )
