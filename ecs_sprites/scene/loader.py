"""`load_scene`: from a TOML file to a `World`."""

from __future__ import annotations

import os
from collections.abc import Iterable, MutableMapping
from typing import Any

from ecs_sprites.assets.files import caching_folders, warn
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.scene.building import Builder
from ecs_sprites.scene.entries import Mistakes
from ecs_sprites.scene.reading import read_scene
from ecs_sprites.storage.component import Component
from ecs_sprites.world import World


def load_scene(
    path: str | os.PathLike[str],
    components: Iterable[type[Component]] = (),
    *,
    seed: int | None = None,
    _sprite_cache: MutableMapping[Any, Any] | None = None,
    _skip_components: bool = False,
) -> World:
    """Build a world from the scene file at `path`, or raise a `SceneError` that lists all of its mistakes.

    `components` are the classes of your own array components that the scene names. `seed` replaces the
    scene's. No code is imported or run, and no window or GL is needed.
    """
    if not isinstance(path, str | os.PathLike):
        raise InvalidValueError(f"expected the path of a scene file, got {path!r}")
    classes = tuple(components) if isinstance(components, Iterable) else (components,)
    mistakes = Mistakes()
    with caching_folders():
        builder = Builder(read_scene(path, mistakes), mistakes, classes, seed, _sprite_cache)
        try:
            skipped = builder.build(_skip_components)
            mistakes.raise_if_any()
        except BaseException:
            builder.world.close()
            raise
    if skipped:
        warn(path, f"left out and not checked, as only Python code can define them: {', '.join(skipped)}")
    return builder.world
