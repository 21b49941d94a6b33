"""The sprites that a world knows."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import SpriteDef, table_bytes
from ecs_sprites.core.growing import extended
from ecs_sprites.core.resource import Resource
from ecs_sprites.core.store import Store
from ecs_sprites.errors import InvalidValueError, SaveError, UnknownNameError, UsageError, suggest
from ecs_sprites.features.sprite.saving import sprite_data, sprite_from
from ecs_sprites.limiting import limits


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

    @property
    def named(self) -> dict[str, SpriteDef]:
        """The sprites by name."""
        return dict(zip(self.names, self.sprites, strict=True))

    def frame_counts(self, sprites: np.ndarray) -> np.ndarray:
        """How many frames each of `sprites` has."""
        return self.first_frames[sprites + 1] - self.first_frames[sprites]

    def add(self, name: str, sprite: SpriteDef) -> SpriteDef:
        """Add `sprite`, and return it with its held frames timed by this world's step rate."""
        if not isinstance(name, str) or not isinstance(sprite, SpriteDef):
            raise InvalidValueError(f"expected a name and a SpriteDef, got {name!r} and {sprite!r}")
        if name in self.ids:
            raise UsageError(f"there is already a sprite called {name!r}")
        pixels = self.pixel_count + sum(frame.pixels.size // 4 for frame in sprite.frames)
        limits.check("total_pixels", pixels, "pixels in the world's sprites")
        tables = self.table_bytes + table_bytes(sprite)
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
        self.first_frames = extended(self.first_frames, [self.first_frames[-1] + len(sprite.frames)])
        self.pixel_count, self.table_bytes = pixels, tables
        return sprite

    def id_of(self, name: Any) -> int:
        """The number of the sprite called `name`."""
        if not isinstance(name, str) or name not in self.ids:
            raise UnknownNameError(f"unknown sprite {name!r}{suggest(name, self.ids)}")
        return self.ids[name]

    def get_state(self) -> Any:
        return self.named or None

    def hashed_state(self) -> Any:
        return None

    def prepare(self, state: Any) -> None:
        sprites = list((state or {}).items())
        for (name, sprite), own_name, own in zip(sprites, self.names, self.sprites, strict=False):
            if name != own_name or not _plays_alike(sprite, own):
                raise SaveError(
                    f"this world's sprite {own_name!r} is not the {name!r} that the state was made with"
                )
        for name, sprite in sprites[len(self.sprites) :]:
            self.add(name, sprite)

    def set_state(self, state: Any) -> None:
        """Sprites that were added since stay, and `prepare` has added the others."""

    def to_plain(self, state: Any) -> Any:
        return {name: sprite_data(sprite) for name, sprite in state.items()}

    def from_plain(self, data: Any) -> Any:
        return {name: sprite_from(each) for name, each in data.items()}


def _plays_alike(one: SpriteDef, other: SpriteDef) -> bool:
    """Whether frame, slot and trigger numbers mean the same in both. Their pixels may differ."""
    triggers = [sprite.machine.triggers if sprite.machine else () for sprite in (one, other)]
    return one is other or (
        len(one.frames) == len(other.frames)
        and list(one.actions.items()) == list(other.actions.items())
        and triggers[0] == triggers[1]
    )
