"""New worlds from files: scenes and saved worlds."""

import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.schedule import check_result
from ecs_sprites.ecs.setup import Setup
from ecs_sprites.errors import EcsSpritesWarning
from ecs_sprites.scene.building import build_scene
from ecs_sprites.world import World


def load_scene(
    path: str | os.PathLike[str],
    components: Iterable[type[Component]] = (),
    *,
    seed: int | None = None,
    root: str | os.PathLike[str] | None = None,
    plugins: Iterable[Plugin] = (),
) -> World:
    """Build a world from the scene file at `path`, or raise a `SceneError` that lists all of its mistakes.

    `components` are the classes of your own array components that the scene names. `seed` replaces the
    scene's. No code is imported or run, and no window or GL is needed. `root` is a folder or zip file
    that confines a stranger's scene: neither the scene nor anything that it pulls in may lie outside.
    """
    world = build_scene(World, path, components, seed, root=root, plugins=plugins)
    store_of(world).resource(Setup).scene = os.path.basename(path)
    return world


def load_world(
    path: str | os.PathLike[str],
    components: Iterable[type] = (),
    setup: Callable[[World], Any] | None = None,
    *,
    plugins: Iterable[Plugin] = (),
) -> World:
    """Open a file that `World.save` wrote. It runs no code and imports nothing that the file names.

    `components` are the user's classes that it holds. `setup` adds the world's systems and handlers again; a
    warning names any that the saved world had and the new one lacks.
    """
    from ecs_sprites.state.worlds import open_world, user_code

    world, code = open_world(partial(World, plugins=plugins), path, components)
    if setup is not None:
        check_result(setup, setup(world))
    if missing := Counter(code) - Counter(user_code(store_of(world))):
        message = f"{os.fspath(path)}: was saved with {', '.join(missing)}, which setup= did not add again"
        warnings.warn(message, EcsSpritesWarning, stacklevel=2)
    return world


def saved_version(path: str | os.PathLike[str]) -> int | str | None:
    """The `version` that `World.save` or `Director.save` was given, or None. Nothing is loaded."""
    from ecs_sprites.state.archive import Archive, reading

    with reading(path):
        version = Archive(path, None).document.get("version")
        if not isinstance(version, int | str | None):
            raise ValueError("malformed version")
        return version
