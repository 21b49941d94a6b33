"""A new world from a saved one."""

from __future__ import annotations

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from ecs_sprites.errors import EcsSpritesWarning
from ecs_sprites.world import World
from ecs_sprites.world.state import open_world


def load_world(
    path: str | os.PathLike[str], components: Iterable[type] = (), setup: Callable[[World], Any] | None = None
) -> World:
    """Open a file that `World.save` wrote. It runs no code and imports nothing that the file names.

    `components` are the user's classes that it holds. `setup` adds the world's systems and handlers again; a
    warning names any that the saved world had and the new one lacks.
    """
    world, code = open_world(World, path, components)
    if setup is not None:
        setup(world)
    if missing := Counter(code) - Counter(world._code()):
        message = f"{os.fspath(path)}: was saved with {', '.join(missing)}, which setup= did not add again"
        warnings.warn(message, EcsSpritesWarning, stacklevel=2)
    return world
