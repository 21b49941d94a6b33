"""Making a `World` from a scene's sections, going on after each mistake to find the rest."""

from __future__ import annotations

from collections.abc import MutableMapping
from typing import Any

from ecs_sprites.animation.library import Library
from ecs_sprites.assets.files import resolve
from ecs_sprites.errors import EcsSpritesError, under_key
from ecs_sprites.scene.art import STAND_IN, load_entry
from ecs_sprites.scene.entries import Entry, Mistakes
from ecs_sprites.scene.reading import Scene
from ecs_sprites.scene.spawning import Names, Spawner
from ecs_sprites.scene.templates import Templates
from ecs_sprites.world import World
from ecs_sprites.world.templates import TemplateBook

_WORLD_KEYS = ("size", "background", "title")


class Builder:
    """Builds `world`, which is only of use if no mistake has been noted by the end."""

    def __init__(
        self,
        scene: Scene,
        mistakes: Mistakes,
        components: tuple[Any, ...],
        seed: int | None,
        sprite_cache: MutableMapping[Any, Any] | None,
    ) -> None:
        self._scene, self._mistakes, self._components = scene, mistakes, components
        self._sprite_cache = {} if sprite_cache is None else sprite_cache
        self._names = Names({kind: scene.named[f"{kind}s"] for kind in ("sprite", "layer", "font")})
        self._fonts: dict[str, Any] = {}
        settings, window = scene.merged["settings"].values, scene.merged["window"].values
        self.world = World(
            seed=settings.get("seed", 0) if seed is None else seed,
            step_rate=settings.get("step_rate", 60),
            **{key: window[key] for key in _WORLD_KEYS if key in window},
        )
        self.world.time_scale = settings.get("time_scale", 1)
        self.world.register(*components)

    def build(self, skip_components: bool) -> list[str]:
        """Add everything. Return the names of the unknown components that `skip_components` let pass."""
        scene, world = self._scene, self.world
        self._add_layers()
        self._add_fonts()
        self._add_sprites()
        self._set_window_and_input()
        self._add_maps()
        templates = Templates(scene.named["templates"], self._mistakes)
        named = {entry.values.get("template") for entry in scene.listed["entities"]}
        entities = [templates.apply(entry) for entry in scene.listed["entities"]]
        spawner = Spawner(world, self._names, self._mistakes, skip_components)
        filled = templates.filled()
        for entry in filled.values():
            spawner.check_components(entry)
        world._store.resource(TemplateBook).named = {name: dict(e.values) for name, e in filled.items()}
        spawner.spawn_all(entities)
        self._try_out([entry for name, entry in filled.items() if name not in named])
        self._set_camera(spawner)
        return list(spawner.skipped)

    def _set_window_and_input(self) -> None:
        window, bindings = self._scene.merged["window"], self._scene.merged["input"]
        if "cursor" in window.values and window.values["cursor"] not in self.world.sprites:
            cursor, known = window.values.pop("cursor"), self._names.declared["sprite"]
            if cursor not in known:
                self._mistakes.add_unknown(window, ("cursor",), "sprite", cursor, known)
        display = {key: value for key, value in window.values.items() if key not in _WORLD_KEYS}
        if display:
            with self._mistakes.noting(window):
                self.world.display.set(**display)
        for action, keys in bindings.values.items():
            with self._mistakes.noting(bindings):
                self.world.input.bind(action, *([keys] if isinstance(keys, str) else keys))

    def _add_layers(self) -> None:
        for name, entry in self._scene.named["layers"].items():
            try:
                self.world.add_layer(name, **entry.values)
            except EcsSpritesError as error:
                self._mistakes.add(entry, error)
                self._names.broken.add(("layer", name))

    def _add_fonts(self) -> None:
        for name, entry in self._scene.named["fonts"].items():
            from ecs_sprites.assets.fonts import load_font_from

            if not entry.lost:
                keys = {key: value for key, value in entry.values.items() if key != "source"}
                with self._mistakes.noting(entry):
                    font = load_font_from(entry.source.file.parent, entry.values.get("source"), keys)
                    self.world.add_font(name, font)
                    self._fonts[name] = font
            if name not in self._fonts:
                self._names.broken.add(("font", name))

    def _add_sprites(self) -> None:
        for name, entry in self._scene.named["sprites"].items():
            sprite = load_entry(entry, self._mistakes, self._sprite_cache)
            try:
                self.world.add_sprite(name, sprite)
            except EcsSpritesError as error:
                self._mistakes.add(entry, error)
                sprite = STAND_IN
            if sprite is STAND_IN:
                self._names.broken.add(("sprite", name))

    def _add_maps(self) -> None:
        for entry in self._scene.listed["maps"]:
            keys = dict(entry.values)
            try:
                if "source" in keys:
                    with under_key("source"):
                        file = resolve(entry.source.file.parent, keys.pop("source"))
                    if not entry.lost:
                        self.world.add_map(file, **keys)
                        continue
            except EcsSpritesError as error:
                self._mistakes.add(entry, error)
            self._names.map_failed = True

    def _try_out(self, templates: list[Entry]) -> None:
        """Check templates that no entity names, by spawning them in a world that is thrown away."""
        if not templates:
            return
        with World(self.world.size, step_rate=self.world.step_rate) as scratch:
            scratch.register(*self._components)
            for name, layer in self.world.layers.items():
                scratch.add_layer(name, order=layer.order)
            for name, font in self._fonts.items():
                scratch.add_font(name, font)
            for name, sprite in self.world.sprites.items():
                if name not in scratch._store.resource(Library).ids:
                    scratch.add_sprite(name, sprite)
            spawner = Spawner(scratch, self._names, self._mistakes, True)
            for entry in templates:
                spawner.try_template(entry)

    def _set_camera(self, spawner: Spawner) -> None:
        camera = self._scene.merged["camera"]
        if "follow" in camera.values and not spawner.knows(camera, "follow"):
            camera.lose("follow")
        if camera.values:
            with self._mistakes.noting(camera):
                self.world.camera.set(**camera.values)
