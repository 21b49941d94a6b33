"""Custom properties, over the defaults of classes, which Tiled saves only in the project."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from ecs_sprites.assets.budget import spend
from ecs_sprites.assets.files import Location, in_file, warn
from ecs_sprites.assets.paths import files_above, find
from ecs_sprites.assets.tiled import schema
from ecs_sprites.assets.tiled.documents import color_of, read_document
from ecs_sprites.errors import FileError, InvalidValueError, under_key
from ecs_sprites.limiting import limits
from ecs_sprites.spec import Spec

_MEMBER_BYTES = 150
Definition = Mapping[str, Any]


class Classes:
    """Those of the project that the map `file` is in. It is looked for when a class is first met."""

    def __init__(self, file: Location) -> None:
        self._file = file
        self._defaults: dict[tuple[str, str], dict[str, Any]] = {}

    def defaults(self, name: str, use: str) -> dict[str, Any]:
        """The properties that class `name` gives a map, layer, object, tile or tileset, as `use` says."""
        if name and (name, use) not in self._defaults:
            definition = self._definitions.get(name, {})
            members = definition.get("members", []) if use in definition.get("useAs", [use]) else []
            self._defaults[name, use] = self.over({}, {"properties": members}, self._file)
        found = self._defaults.get((name, use), {})
        spend(_MEMBER_BYTES * len(found), "the map's properties")
        return found

    def over(self, base: Mapping[str, Any], raw: Mapping[str, Any], file: Location) -> dict[str, Any]:
        """The properties of `raw` over `base`. One that is not of its type is left out, with a warning."""
        declared, values = raw.get("properties") or [], dict(base)
        if isinstance(declared, dict):  # before Tiled 1.2
            return values | declared
        for each in declared if isinstance(declared, list) else [declared]:
            try:
                schema.PROPERTY.check(each)
                with under_key(each["name"]):
                    value = _value_of(each)
            except InvalidValueError as error:
                warn(file, f"a custom property is left out: {error}")
            else:
                values[each["name"]] = self._filled(each, value, 0) if each.get("type") == "class" else value
        return values

    def of(self, raw: Mapping[str, Any], use: str, file: Location) -> dict[str, Any]:
        """The properties of a map, layer or tileset, over those of its class."""
        return self.over(self.defaults(raw.get("class", ""), use), raw, file)

    def _filled(self, declared: Definition, value: Any, depth: int) -> Any:
        """A property that is of a class, with all the members of that class."""
        name = declared.get("propertytype") or declared.get("propertyType")
        if not (isinstance(name, str) and isinstance(value, dict)):
            return value
        limits.check("nesting", depth, "depth of classes within classes")
        value = dict(value)
        for member in self._definitions.get(name, {}).get("members", ()):
            spend(_MEMBER_BYTES, "the map's properties")
            default = member.get("value")
            own = value.get(member["name"], default)
            own = default | own if isinstance(default, dict) and isinstance(own, dict) else own
            value[member["name"]] = self._filled(member, own, depth + 1)
        return value

    @cached_property
    def _definitions(self) -> dict[str, Definition]:
        found: dict[str, Definition] = {}
        for project in reversed(files_above(self._file.parent, ".tiled-project")):
            try:
                found |= _read_project(project)
            except (FileError, InvalidValueError) as error:
                warn(self._file, f"its classes have no default properties: {error}")
        return found


def _value_of(declared: Mapping[str, Any]) -> Any:
    """Colours become "#rrggbbaa", and files stay as they are written."""
    kind, value = str(declared.get("type")), declared.get("value", "")
    if kind == "color" and value == "":
        return None
    schema.PROPERTY_VALUES.get(kind, Spec()).check(value)
    if kind == "list":
        return [_value_of(item) for item in value]
    if kind == "color":
        return f"#{bytes(color_of(value) or ()).hex()}"
    return float(value) if kind == "float" else round(value) if kind == "int" else value


def _read_project(file: Location) -> dict[str, Definition]:
    with in_file(file):
        project = read_document(file, "project")
        schema.PROJECT.check(project)
        classes = [each for each in project.get("propertyTypes", ()) if each.get("type") == "class"]
        if project.get("objectTypesFile") and (types := find(file.parent, project["objectTypesFile"])):
            classes = [*_object_types(types), *classes]
        schema.CLASSES.check(classes)
    return {each["name"]: each for each in classes}


def _object_types(file: Location) -> list[Definition]:
    """The classes of a project from before Tiled 1.9."""
    with in_file(file):
        document = read_document(file, "objecttypes")
        schema.OBJECT_TYPES.check(document)
    return [
        {"name": each.get("name"), "members": each.get("properties", []), "useAs": ["object", "tile"]}
        for each in document["types"]
    ]
