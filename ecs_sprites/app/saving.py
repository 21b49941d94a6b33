"""A director's stack of scenes in one file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from typing import Any

from ecs_sprites.core.handles import store_of
from ecs_sprites.errors import SaveError
from ecs_sprites.features.input.recording import input_of
from ecs_sprites.features.input.state import InputState
from ecs_sprites.state.archive import SCENES, Archive, ArchiveWriter, reading
from ecs_sprites.state.matching import refuse
from ecs_sprites.state.plain import Decoder, Encoder
from ecs_sprites.state.worlds import checked_classes, checked_keep, saved_form, state_for


def save_scenes(stack: list[Any], path: str | os.PathLike[str], version: int | str | None, art: bool) -> None:
    """`Director.save`."""
    writer, scenes = ArchiveWriter(SCENES, version), []
    for scene in stack:
        encoder = Encoder(None, writer.put_array)
        try:
            arguments = [encoder.component(scene.arguments), encoder.parts, encoder.attributes()]
        except SaveError as error:
            raise SaveError(f"the arguments of the scene {scene.name!r}: {error}") from error
        with scene.world.activate():
            scenes.append(
                {"name": scene.name, "arguments": arguments, "world": saved_form(scene.world, writer, art)}
            )
    writer.write(path, {"scenes": scenes})


def load_scenes(
    path: str | os.PathLike[str],
    components: Iterable[type],
    keep: str | Iterable[str],
    known: Iterable[str],
    build: Callable[[str, dict[str, Any]], Any],
    stack: list[Any],
) -> tuple[list[Any], Callable[[], None]]:
    """The saved scenes, each from ``build(name, arguments)``; and a call for when they replace `stack`."""
    classes, keep = checked_classes(components), keep if isinstance(keep, str) else list(keep)
    with reading(path):
        archive = Archive(path, SCENES)
        saved, gone = [], []
        for each in archive.document["scenes"]:
            arguments, *rest = each["arguments"]
            decoder = Decoder(None, classes, archive.get_array, *rest)
            saved.append((str(each["name"]), dict(decoder.decode(arguments)), each["world"]))
            gone += [*decoder.gone, *([] if each["name"] in known else [f"the scene {each['name']!r}"])]
        refuse(dict.fromkeys(gone))
        if not saved:
            raise ValueError("it has no scenes")
    scenes, errors, inputs = [], [], []
    try:
        for name, arguments, document in saved:
            scenes.append(build(name, arguments))
            world = scenes[-1].world
            store, kept = store_of(world), checked_keep(store_of(world), keep)
            for twin in [scene for scene in stack if scene.name == name][-1:]:
                for kind in (store.features.resources[key] for key in kept):
                    store.resource(kind).set_state(store_of(twin.world).resource(kind).get_state())
            try:
                with reading(path):
                    state_for(world, document, archive, classes, kept).apply(store)
            except SaveError as error:
                errors.append(f"the scene {name!r}: {error.message}")
            inputs.append(input_of(world).get_state())
        if errors:
            raise SaveError("; ".join(errors), file=os.fspath(path))
    except BaseException:
        for scene in scenes:
            scene.world.close()
        raise

    def finish() -> None:
        if InputState.state_key not in kept:  # a change of scene hands over the keys that are down
            input_of(scenes[-1].world).set_state(inputs[-1])

    return scenes, finish
