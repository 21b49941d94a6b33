"""Spawning a map's objects from the world's templates."""

import json
from collections.abc import Container, Mapping
from typing import Any

import numpy as np

from ecs_sprites.assets.sprite import ANCHORS
from ecs_sprites.assets.tiled.collision import turned
from ecs_sprites.ecs import (
    SPAWNING,
    PendingSpawn,
    Random,
    Store,
    Templates,
    Transaction,
    gather_parts,
    merge_keys,
    options_of,
    own_component,
)
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.spec import Spec
from ecs_sprites.stage.sprite import Library

Keys = Mapping[str, Any]


def template_keys(store: Store, kind: str, properties: Mapping[str, Any]) -> dict[str, Any]:
    """The keys of the template `kind`, and over them those that an object's `properties` give."""
    template = store.resource(Templates).fill(kind, {})
    keys = merge_keys(template, _keys_among(store, properties, template))
    if "count" in keys or keys.get("static"):
        raise InvalidValueError(f"an object is one entity, but the template {kind!r} makes a group")
    return keys


def has_look(keys: Mapping[str, Any]) -> bool:
    """Whether they say what to draw. Otherwise an object keeps its own tile, text or box."""
    return any(keys.get(key) is not None for key in ("sprite", "shape", "text"))


def over_own(store: Store, own: Keys, box: np.ndarray, keys: Keys) -> dict[str, Any]:
    """`keys` over an object's `own`, placed as it is. A picture that they give lies in its `box`."""
    turns = {key: own[key] for key in ("rotation", "flip_x", "flip_y") if own.get(key)}
    if not has_look(keys):
        return {**own, **keys, **turns, "position": own["position"]}
    keys = {"layer": own["layer"], **keys, **turns}
    point = box[0] + (box[1] - box[0]) * _anchor_share(store, keys)
    return {**keys, "position": own["position"] + turned(point, own["rotation"])}


def try_out(store: Store, keys: Mapping[str, Any], layers: Container[str], sprites: Container[str]) -> None:
    """Raise what a spawn with `keys` would, once the world has those further `layers` and `sprites`."""
    options = dict(keys)
    if str(options.get("layer")) in layers:
        options["layer"] = 0
    if str(options.get("sprite")) in sprites:
        options = {key: value for key, value in options.items() if key not in ("sprite", "frame", "action")}
        options |= {"shape": "rect", "size": 1}
    components = [own_component(store, name)(**own) for name, own in options.pop("components", {}).items()]
    options.pop("static", None)
    parts, _ = gather_parts(store, components, options)
    with Transaction(store) as trial:
        store.send(SPAWNING, parts)
        PendingSpawn(store, parts, None)
        trial.take_back(store.resource(Random))


def _keys_among(store: Store, properties: Mapping[str, Any], template: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the properties that are spawn keys, the user's components or their fields."""
    users = [name for name in store.components if ":" not in name]
    own = [name for name in template.get("components", {}) if name in users]
    owners = {field: name for name in own for field in options_of(own_component(store, name))}
    keys: dict[str, Any] = {}
    components: dict[str, dict[str, Any]] = {}
    for name, value in properties.items():
        owner, _, field = name.partition(".")
        if value is None or value == "":  # Tiled's way to leave one unset
            continue
        if name in store.plugins.keywords:
            keys[name] = _as_key(value, store.plugins.keywords[name].declared.spec)
        elif name in owners:
            components.setdefault(owners[name], {})[name] = _as_key(value)
        elif owner in users and (field or isinstance(value, dict)):
            fields = {field: value} if field else value
            components.setdefault(owner, {}).update({key: _as_key(each) for key, each in fields.items()})
    return {**keys, "components": components} if components else keys


def _as_key(value: Any, spec: Spec | None = None) -> Any:
    """Tiled has no pairs, and new properties are strings: so "3, 4" is a pair, as is a class of x and y."""
    if isinstance(value, dict) and value and value.keys() <= {"x", "y"}:
        return [value.get("x", 0), value.get("y", 0)]
    if not isinstance(value, str) or (spec is not None and not any(spec.errors(value))):
        return value
    try:
        items = json.loads(f"[{value.strip().strip('()')}]")
    except (ValueError, RecursionError):
        items = [each.strip() for each in value.split(",")]
    # A list of names may have only one.
    wants_list = spec is not None and any(spec.errors(items[:1] and items[0])) and not any(spec.errors(items))
    return items[0] if len(items) == 1 and not wants_list else items


def _anchor_share(store: Store, keys: Mapping[str, Any]) -> np.ndarray:
    """Where in its picture the entity's position is, from 0 to 1 across and down."""
    library, anchor, share = store.resource(Library), keys.get("anchor"), np.array((0.5, 0.5))
    if isinstance(anchor, str):
        share = np.array(ANCHORS.get(anchor, share))
    elif isinstance(name := keys.get("sprite"), str) and name in library.ids:
        sprite = library.sprites[library.ids[name]]
        share = np.divide(sprite.anchor_of(), np.maximum(sprite.frames[0].size, 1))
    return np.where([keys.get("flip_x") is True, keys.get("flip_y") is True], 1 - share, share)
