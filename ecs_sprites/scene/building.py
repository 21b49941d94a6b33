"""Making a world from a scene's sections, going on after each mistake to find the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from contextlib import contextmanager
from typing import Any, TypeVar

from ecs_sprites.assets.budget import one_load
from ecs_sprites.assets.confinement import Root, reading_scene
from ecs_sprites.assets.files import warn
from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.handles import store_of
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.resource import USERS
from ecs_sprites.ecs.templates import Templates
from ecs_sprites.ecs.world import BaseWorld, plugins_of
from ecs_sprites.errors import EcsSpritesError, InvalidValueError, UnknownNameError, suggest
from ecs_sprites.scene.entries import Entry, Mistakes, SceneTemplates
from ecs_sprites.scene.reading import read_scene
from ecs_sprites.scene.schema import WINDOW_KEYS
from ecs_sprites.scene.spawning import Spawner

W = TypeVar("W", bound=BaseWorld)


def build_scene(
    kind: type[W],
    path: str | os.PathLike[str],
    components: Iterable[type[Component]] = (),
    seed: int | None = None,
    cache: MutableMapping[Any, Any] | None = None,
    skip_components: bool = False,
    root: Root = None,
    plugins: Iterable[Plugin] = (),
) -> W:
    """`load_scene`. Scenes share art through `cache`. `skip_components` only warns of unknown classes."""
    if not isinstance(path, str | os.PathLike):
        raise InvalidValueError(f"expected the path of a scene file, got {path!r}")
    classes, mistakes = tuple(components) if isinstance(components, Iterable) else (components,), Mistakes()
    with one_load(), reading_scene(root):
        scene, used = read_scene(path, known := plugins_of(kind).plus(plugins), mistakes)
        settings, window = scene["settings"].values, scene["window"].values
        world = kind(
            seed=settings.get("seed", 0) if seed is None else seed,
            step_rate=settings.get("step_rate", 60),
            plugins=known.added,
            **{key: window[key] for key in WINDOW_KEYS if key in window},
        )
        try:
            world.time_scale = settings.get("time_scale", 1)
            world.hit_stop(settings.get("hit_stop", 0))
            world.register(*classes)
            builder = Builder(world, scene, used, mistakes, {} if cache is None or root else cache)
            builder.build(skip_components)
            mistakes.raise_if_any()
        except BaseException:
            world.close()
            raise
    if skipped := builder.spawner.skipped:
        warn(path, f"left out and not checked, as only Python code can define them: {', '.join(skipped)}")
    return world


class Builder:
    """What a plugin's section is loaded with. The world is only of use if no mistake is noted by the end."""

    def __init__(
        self,
        world: BaseWorld,
        scene: dict[str, Any],
        plugins: list[Plugin],
        mistakes: Mistakes,
        cache: MutableMapping[Any, Any],
    ) -> None:
        self.store, self.mistakes, self.cache = store_of(world), mistakes, cache
        self._world, self._scene, self.plugins = world, scene, plugins
        self.sections = [section for each in plugins for section in each.sections]
        self.declared = {each.keyword: scene[each.name] for each in self.sections if each.keyword}
        """The scene's tables that entities name, by the key that names one."""
        self.broken: set[tuple[str, str]] = set()
        """The keys and names of those that have mistakes."""
        self.is_incomplete = False
        """Whether something is missing that would have brought names of its own."""
        self.after_templates: list[Callable[[], None]] = []
        """What sections put off until the world has the scene's templates."""

    @contextmanager
    def naming(self, keyword: str, name: str, entry: Entry) -> Iterator[None]:
        """Note any error of ours that ends the block, and that what has this name is broken."""
        try:
            yield
        except EcsSpritesError as error:
            self.mistakes.add(entry, error)
            self.broken.add((keyword, name))

    def build(self, skip_components: bool) -> None:
        """Add everything."""
        scene, self.skips_components = self._scene, skip_components
        self._load_sections(after_entities=False)
        used = {entry.values.get("template") for entry in (*scene["entities"], *scene["templates"].values())}
        templates = SceneTemplates(scene["templates"], self.mistakes)
        entities = [templates.apply(entry) for entry in scene["entities"]]
        self.spawner, filled = Spawner(self, self.store, skip_components), templates.filled
        for entry in filled.values():
            self.spawner.check_components(entry)
        self.store.resource(Templates).named = {name: dict(entry.values) for name, entry in filled.items()}
        for finish in self.after_templates:
            finish()
        self._set_resources()
        self.spawner.spawn_all(entities)
        self._try_out([entry for name, entry in filled.items() if name not in used])
        self._load_sections(after_entities=True)

    def _set_resources(self) -> None:
        kinds = self.store.plugins.resources
        for name, entry in self._scene["resources"].items():
            with self.mistakes.noting(entry):
                if USERS + name in kinds:
                    for key, value in entry.values.items():
                        setattr(self.store.resource(kinds[USERS + name]), key, value)
                elif self.skips_components:
                    self.spawner.skipped[name] = None
                else:
                    hint = suggest(name, [key.removeprefix(USERS) for key in kinds if key.startswith(USERS)])
                    advice = hint if hint.endswith("?") else "; pass its plugin in plugins=[...]"
                    raise UnknownNameError(f"unknown resource {name!r}{advice}")

    def _load_sections(self, after_entities: bool) -> None:
        for section in self.sections:
            if section.after_entities == after_entities:
                section.load(self, self._scene[section.name])

    def _try_out(self, templates: list[Entry]) -> None:
        """Check templates that nothing builds on, by spawning them in a world that is thrown away."""
        if not templates:
            return
        world, plugins = self._world, self.store.plugins.added
        with type(world)(world.size, step_rate=world.step_rate, plugins=plugins) as scratch:
            store = store_of(scratch)
            store.register(*self.store.components.values())
            for kind in (section.resource for section in self.sections if section.keyword):
                state = self.store.resource(kind).get_state()
                store.resource(kind).prepare(state)
                store.resource(kind).set_state(state)
            spawner = Spawner(self, store, True)
            for entry in templates:
                spawner.try_template(entry)
