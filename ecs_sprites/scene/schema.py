"""Every key of a scene, gathered from the plugins. The validator and the JSON Schema both come from this."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

from ecs_sprites.ecs.catalog import Plugins, contents
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.varying import Varying
from ecs_sprites.ecs.world import SETTINGS_SPEC
from ecs_sprites.spec import Color, Either, Flag, Keys, ListOf, Number, Spec, String

FORMAT = 1
"""The newest scene format that can be read."""
SETTINGS = ("seed", "step_rate", "time_scale", "hit_stop")
WINDOW_KEYS = {
    "size": SETTINGS_SPEC.keys["size"],
    "background": Color(doc="The colour behind all sprites; black by default."),
    "title": String(doc="The window's caption."),
}
_FIELD, _COUNT = Either((Number(), Flag(), ListOf(Spec()))), Number(0, whole=True)


@lru_cache(32)
def scene_spec(*plugins: Plugin) -> Keys:
    """A whole scene file that has the keys of `plugins`."""
    keywords = {key: each.declared.spec for x in plugins for key, each in contents(x)["keywords"].items()}
    nested = {key: left_out for each in plugins if each.rules for key, left_out in each.rules.nested}
    for key, left_out in nested.items():
        inner = {keyword: spec for keyword, spec in keywords.items() if keyword not in left_out}
        keywords[key] = Keys({**keywords[key].keys, **inner}, doc=keywords[key].doc)
    template = {
        "template": String(doc="A template to take the keys from that are not given here."),
        "count": Varying(_COUNT, _COUNT, listed=False, doc="Makes a group of this many."),
        "static": Flag(doc="For a group that seldom changes: it plays no action unless one is given."),
        **keywords,
        "components": Keys(
            others=Keys(others=Varying(_FIELD, _FIELD, listed=False)),
            doc="Your own array components by class name, each with starting values for its fields.",
        ),
    }
    entity = Keys({"name": String(doc="What world[name] knows it by."), **template})
    keys: dict[str, Any] = {
        "format": Number(1, FORMAT, whole=True, doc="The version of the scene format; 1 when absent."),
        "include": Either((String(), ListOf(String())), doc="Scene files to read before this one."),
        **{key: SETTINGS_SPEC.keys[key] for key in SETTINGS},
        "window": Keys(WINDOW_KEYS, doc="The view, and the window that shows it."),
    }
    for section in (section for each in plugins for section in each.sections):
        spec: Any = section.spec
        known = keys.get(section.name)  # one of a name that is taken adds keys to that table
        keys[section.name] = replace(known, keys={**known.keys, **spec.keys}) if known else spec
    keys["resources"] = Keys(
        others=Keys(others=Varying(_FIELD, _FIELD, listed=False)),
        doc="Your plugins' resources by class name, each with values for its fields.",
    )
    keys["templates"] = Keys(others=Keys(template), doc="Sets of entity keys by name, for reuse.")
    keys["entities"] = ListOf(entity, doc="Entities and groups, in spawn order.")
    return Keys(keys)


def scene_json_schema(plugins: Plugins) -> dict[str, Any]:
    """`scene_spec` as a JSON Schema document, for editors."""
    schema = scene_spec(*plugins.every()).json_schema()
    # Templates, entities and what they nest share their keys, which are spelt out once.
    shared = schema["properties"]["templates"]["additionalProperties"]["properties"]
    start = "#/properties/templates/additionalProperties/properties/"
    nested = [shared[key] for each in plugins.every() if each.rules for key, _ in each.rules.nested]
    for table in (*nested, schema["properties"]["entities"]["items"]):
        for key, each in table["properties"].items():
            if key in shared and (each == shared[key] or table not in nested):
                table["properties"][key] = {"$ref": start + key}
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An ecs_sprites scene", **schema}
