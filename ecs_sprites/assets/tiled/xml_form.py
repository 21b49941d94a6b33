"""Tiled's XML, put in the shape of its JSON, so that the two are checked and read by the same code."""

import re
from typing import Any
from xml.etree.ElementTree import Element

from ecs_sprites.assets.tiled import schema
from ecs_sprites.spec import Flag, Keys, Number, Spec

_LAYER_TYPES = {"layer": "tilelayer"} | {tag: tag for tag in ("objectgroup", "imagelayer", "group")}
_NUMBER = re.compile(r"\s*[-+]?(?:[0-9]{1,40}(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]+)?\s*")


def from_xml(root: Element) -> dict[str, Any]:
    """A map, tileset, template or list of object types. Any other root gives only its ``type``."""
    readers = {"map": _map, "tileset": _tileset, "template": _template, "objecttypes": _object_types}
    convert = readers.get(root.tag)
    return {**(convert(root) if convert else {}), "type": root.tag}


def _typed(text: str, spec: Spec | None) -> Any:
    """`text` as the type that `spec` asks for. If it is not one, it is left for the check to report."""
    if isinstance(spec, Flag):
        return {"1": True, "true": True, "0": False, "false": False}.get(text.strip().lower(), text)
    if isinstance(spec, Number) and (match := _NUMBER.fullmatch(text)):
        number = float(text) if any(match.groups()) else int(text)
        return int(number) if spec.whole and number % 1 == 0 else number
    return text


def _fields(element: Element, spec: Keys) -> dict[str, Any]:
    fields = {key: _typed(text, spec.keys.get(key)) for key, text in element.attrib.items()}
    if (properties := element.find("properties")) is not None:
        fields["properties"] = [_property(each) for each in properties.findall("property")]
    if (image := element.find("image")) is not None:
        fields["image"] = image.get("source", "") if image.find("data") is None else "data:"
        if "trans" in image.attrib:
            fields["transparentcolor"] = image.get("trans")
    return fields


def _property(element: Element) -> dict[str, Any]:
    kind = element.get("type", "string")
    value: Any
    if kind == "class":
        members = map(_property, element.findall("properties/property"))
        value = {member.get("name", ""): member["value"] for member in members}
    elif kind == "list":
        value = [_property(item) for item in element.findall("item")]
    else:
        text = element.get("value", element.get("default", element.text or ""))
        value = _typed(text, schema.PROPERTY_VALUES.get(kind))
    return {**element.attrib, "type": kind, "value": value}


def _map(element: Element) -> dict[str, Any]:
    tilesets = [_tileset(each) for each in element.findall("tileset")]
    return {**_fields(element, schema.MAP), "tilesets": tilesets, "layers": _layers(element)}


def _template(element: Element) -> dict[str, Any]:
    readers = {"tileset": _tileset, "object": _object}
    return {child.tag: readers[child.tag](child) for child in element if child.tag in readers}


def _object_types(element: Element) -> dict[str, Any]:
    kinds = element.findall("objecttype")
    return {"types": [{**x.attrib, "properties": list(map(_property, x.findall("property")))} for x in kinds]}


def _tileset(element: Element) -> dict[str, Any]:
    tileset = _fields(element, schema.TILESET)
    if "firstgid" in tileset:
        tileset["firstgid"] = _typed(tileset["firstgid"], Number(whole=True))
    if (offset := element.find("tileoffset")) is not None:
        tileset["tileoffset"] = {axis: _typed(offset.get(axis, "0"), Number()) for axis in "xy"}
    if (grid := element.find("grid")) is not None:
        tileset["grid"] = _fields(grid, schema.GRID)
    return {**tileset, "tiles": [_tile(each) for each in element.findall("tile")]}


def _tile(element: Element) -> dict[str, Any]:
    tile = _fields(element, schema.TILE)
    if shapes := element.findall("objectgroup/object"):
        tile["objectgroup"] = {"objects": [_object(each) for each in shapes]}
    return {**tile, "animation": [_fields(each, schema.FRAME) for each in element.findall("animation/frame")]}


def _layers(parent: Element) -> list[dict[str, Any]]:
    return [_layer(child) for child in parent if child.tag in _LAYER_TYPES]


def _layer(element: Element) -> dict[str, Any]:
    layer = {**_fields(element, schema.LAYER), "type": _LAYER_TYPES[element.tag]}
    if (data := element.find("data")) is not None:
        layer.update({key: data.get(key) for key in ("encoding", "compression") if data.get(key)})
        chunks = [{**_fields(each, schema.CHUNK), "data": _cells(each)} for each in data.findall("chunk")]
        layer.update({"chunks": chunks} if chunks else {"data": _cells(data)})
    return {**layer, "objects": list(map(_object, element.findall("object"))), "layers": _layers(element)}


def _cells(element: Element) -> str:
    return ",".join([tile.get("gid", "0") for tile in element.findall("tile")]) or element.text or ""


def _object(element: Element) -> dict[str, Any]:
    fields = _fields(element, schema.OBJECT)
    for child in element:
        if child.tag in ("ellipse", "capsule", "point"):
            fields[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            pairs = (pair.partition(",") for pair in child.get("points", "").split())
            fields[child.tag] = [{"x": _typed(x, Number()), "y": _typed(y, Number())} for x, _, y in pairs]
        elif child.tag == "text":
            fields["text"] = {**_fields(child, schema.TEXT), "text": child.text or ""}
    return fields
