"""The user's GLSL: materials for sprites, and effects on the whole picture."""

from functools import partial

from ecs_sprites.assets.files import resolve
from ecs_sprites.ecs import MATCHING, Builder, Entry, Match, Plugin, Section, Store
from ecs_sprites.plugins.shaders.shaders import Effects, Materials, Shader, Shaders, key_of
from ecs_sprites.spec import Keys
from ecs_sprites.stage.sprite import DRAWING, MATERIALS, NEEDS_GL, extension


def _load(kind: type[Shaders], build: Builder, entries: dict[str, Entry]) -> None:
    for name, entry in entries.items():
        keys, (scene, key) = dict(entry.values), entry.origin_of(("code",))
        if entry.lost:
            build.broken.add((kind.noun, name))
            continue
        with build.naming(kind.noun, name, entry):
            place = None
            if "source" in keys:
                keys["source"] = resolve(entry.source.file.parent, keys["source"])
            elif "code" in keys and (line := scene.lines.line_of(key)):
                starts_below = scene.text.split("\n")[line - 1].endswith(('"""', "'''"))
                place = (str(scene.file), line + (starts_below and "\n" in keys["code"]))
            build.store.resource(kind).add(name, keys, place, forgiving=build.skips_components)


def _match(store: Store, match: Match) -> None:
    for kind in (Materials, Effects) if match.is_load else ():
        match.states[kind.state_key] = store.resource(kind).merged(match.saved.resource(kind))


PLUGIN = Plugin(
    "shaders",
    resources=(Materials, Effects),
    hooks={
        MATCHING: _match,
        MATERIALS: lambda store: {key_of(name): name for name in store.resource(Materials).named},
        NEEDS_GL: lambda store: bool(store.resource(Materials).named or store.resource(Effects).named),
        DRAWING: extension(f"{__name__}.extracting.ShadersExtension"),
    },
    sections=(
        Section(
            "materials",
            Keys(others=Materials.SPEC, doc="GLSL that colours sprites, by name."),
            partial(_load, Materials),
            keyword="material",
            resource=Materials,
        ),
        Section(
            "effects",
            Keys(others=Effects.SPEC, doc="GLSL that changes the whole picture, by name and in order."),
            partial(_load, Effects),
        ),
    ),
)
