"""The sprites that a world knows."""

import dataclasses
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import Frame, SpriteDef, table_bytes
from ecs_sprites.ecs import Resource, Store, extended
from ecs_sprites.errors import InvalidValueError, SaveError, UnknownNameError, UsageError, suggest
from ecs_sprites.limiting import limits
from ecs_sprites.stage.sprite.saving import LEFT_OUT, bare, freed_name, is_bare, sprite_data, sprite_from


class Library(Resource):
    """Sprites, numbered in the order that they were added. It only grows, so numbers stay valid."""

    state_key = "sprites"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.sprites: list[SpriteDef] = []
        self.names: list[str] = []
        self.ids: dict[str, int] = {}
        self.first_frames = np.zeros(1, np.int32)
        """Where each sprite begins in the run of all sprites' frames; one more entry ends the last."""
        self.pixel_count = self.table_bytes = 0
        self.order: list[str] = []
        """The names in the order that this history added them, which is what the state hash goes by."""
        self.revision = 0
        """Rises when a sprite is freed or refilled."""
        self._taken_back: dict[str, str | None] = {}
        """The world's own sprites that only another history needed, each with the sprite that came next."""
        self._freed: dict[str, tuple[Frame, ...]] = {}
        self._usable: tuple[int, int, dict[str, SpriteDef]] = (0, 0, {})

    @property
    def named(self) -> dict[str, SpriteDef]:
        """The sprites by name."""
        return dict(zip(self.names, self.sprites, strict=True))

    @property
    def usable(self) -> dict[str, SpriteDef]:
        """Those that have not been freed, in a new dict."""
        revision, count, usable = self._usable if self._usable[0] == self.revision else (self.revision, 0, {})
        added = zip(self.names[count:], self.sprites[count:], strict=True)
        usable.update((name, sprite) for name, sprite in added if not is_bare(sprite))
        self._usable = revision, len(self.names), usable
        return usable.copy()

    def frame_counts(self, sprites: np.ndarray) -> np.ndarray:
        """How many frames each of `sprites` has."""
        return self.first_frames[sprites + 1] - self.first_frames[sprites]

    def add(self, name: str, sprite: SpriteDef) -> SpriteDef:
        """Add `sprite`, and return it with its held frames timed by this world's step rate."""
        if not isinstance(name, str) or not isinstance(sprite, SpriteDef):
            given = f"{name!r} and a {type(sprite).__name__}"
            raise InvalidValueError(f"expected a name and a SpriteDef from es.load_sprite(...), got {given}")
        if name in self.ids:
            raise UsageError(f"there is already a sprite called {name!r}")
        pixels = self.pixel_count + sum(frame.pixels.size // 4 for frame in sprite.frames)
        limits.check("total_pixels", pixels, "pixels in the world's sprites")
        tables = self.table_bytes + (0 if is_bare(sprite) else table_bytes(sprite))
        limits.check("load_bytes", tables, "bytes in the world's frames and actions, with repeats")
        rate = self.store.step_rate
        retimed = {
            key: action.replace(step_rate=rate)
            for key, action in sprite.actions.items()
            if action.options().get("step_rate", rate) != rate
        }
        if retimed:
            sprite = dataclasses.replace(sprite, actions={**sprite.actions, **retimed})
        self.ids[name] = len(self.sprites)
        self.sprites.append(sprite)
        self.names.append(name)
        self.order.append(name)
        self.first_frames = extended(self.first_frames, [self.first_frames[-1] + len(sprite.frames)])
        self.pixel_count, self.table_bytes = pixels, tables
        return sprite

    def need(self, name: str, make: Callable[[], SpriteDef]) -> None:
        """Add a sprite of the world's own, whose `name` is in angle brackets, when it is first needed."""
        if name not in self.ids:
            self.add(name, make())
        elif name in self._taken_back:
            before = self._taken_back.pop(name)
            self.order.insert(self.order.index(before) if before in self.order else len(self.order), name)

    def free(self, name: str) -> None:
        """Give up the pixels of a sprite that nothing shows. It keeps its number, for a restore to refill."""
        mark = freed_name(self.sprites[self.ids[name]])
        sprite = bare(self.sprites[self.ids[name]], mark)
        self.replace(name, dataclasses.replace(sprite, frames=self._freed.setdefault(mark, sprite.frames)))

    def replace(self, name: str, sprite: SpriteDef) -> None:
        """Put in the place of a sprite one that differs only in its pixels."""
        old, self.sprites[self.ids[name]] = self.sprites[self.ids[name]], sprite
        for sign, each in ((-1, old), (1, sprite)):
            self.pixel_count += sign * sum(frame.pixels.size // 4 for frame in each.frames)
            self.table_bytes += 0 if is_bare(each) else sign * table_bytes(each)
        self.revision += 1

    def id_of(self, name: Any) -> int:
        """The number of the sprite called `name`."""
        if not isinstance(name, str) or name not in self.ids or is_bare(self.sprites[self.ids[name]]):
            raise UnknownNameError(f"unknown sprite {name!r}{suggest(name, self.usable)}")
        return self.ids[name]

    def hashed_numbers(self) -> np.ndarray | None:
        """Each sprite's number in the state hash, unless they all have their own."""
        if self.order == self.names:
            return None
        places = {name: place for place, name in enumerate((*self.order, *self._taken_back))}
        return np.array([places[name] for name in self.names], np.int32)

    def get_state(self) -> Any:
        return {"sprites": self.named, "order": list(self.order)} if self.names else None

    def hashed_state(self) -> Any:
        return None

    def fits(self, state: Any) -> bool:
        named, own = state["sprites"], self.named
        for (name, sprite), own_name in zip(_users(named).items(), _users(own), strict=False):
            if name != own_name or not plays_alike(sprite, own[name]):
                raise SaveError(
                    f"this world's sprite {own_name!r} is not the {name!r} that the state was made with"
                )
        return all(name == own_name for name, own_name in zip(named, own, strict=False))

    def prepare(self, state: Any) -> None:
        for name, sprite in state["sprites"].items() if state else ():
            if name not in self.ids:
                self.add(name, sprite)
            elif is_bare(self.sprites[self.ids[name]]) and not is_bare(sprite):
                self.replace(name, sprite)

    def set_state(self, state: Any) -> None:
        """Sprites that were added since stay, but the world's own count as not yet needed."""
        order = list(state["order"]) if state else []
        if order != self.order:
            known, following = set(order), None
            later = [name for name in self.order if name not in known]
            for name in reversed(later):
                if _is_own(name, self.sprites[self.ids[name]]):
                    self._taken_back[name] = following
                else:
                    following = name
            self._taken_back = {name: x for name, x in self._taken_back.items() if name not in known}
            self.order = order + [name for name in later if name not in self._taken_back]

    def without_art(self, state: Any) -> Any:
        return self.without(state, state["sprites"])

    def without(self, state: Any, names: Collection[str]) -> Any:
        named = state["sprites"]
        left_out = {
            k: bare(x, LEFT_OUT) for k, x in named.items() if k in names and not x.name.startswith("<")
        }
        return {**state, "sprites": named | left_out}

    def to_plain(self, state: Any) -> Any:
        return {**state, "sprites": {name: sprite_data(sprite) for name, sprite in state["sprites"].items()}}

    def from_plain(self, data: Any) -> Any:
        named, order = data["sprites"], data["order"]
        if len(set(order)) != len(order) or not named.keys() >= set(order):
            raise ValueError("malformed sprites")
        return {"sprites": {name: sprite_from(each) for name, each in named.items()}, "order": order}


def _is_own(name: str, sprite: SpriteDef) -> bool:
    return name.startswith("<") and sprite.name == name


def _users(named: dict[str, SpriteDef]) -> dict[str, SpriteDef]:
    return {name: sprite for name, sprite in named.items() if not _is_own(name, sprite)}


def plays_alike(one: SpriteDef, other: SpriteDef) -> bool:
    """Whether frame, slot and trigger numbers mean the same in both. Their pixels may differ."""
    triggers = [sprite.machine.triggers if sprite.machine else () for sprite in (one, other)]
    return one is other or (
        len(one.frames) == len(other.frames)
        and list(one.actions.items()) == list(other.actions.items())
        and triggers[0] == triggers[1]
    )
