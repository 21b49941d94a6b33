"""Adding a map's objects, as entities."""

from collections.abc import Mapping
from functools import cache, partial
from typing import Any

import numpy as np

from ecs_sprites.assets.files import in_file, warn
from ecs_sprites.assets.tiled.collision import corners_of, object_segments, placed, segments_between, turned
from ecs_sprites.assets.tiled.documents import color_of
from ecs_sprites.assets.tiled.model import ANIMATION, FLIP_X, FLIP_Y, ID_MASK, Object, Tile, TiledLayer
from ecs_sprites.ecs import Templates, place_of, spawn_described, uid_of
from ecs_sprites.errors import under_key
from ecs_sprites.plugins.solids import checked_kind
from ecs_sprites.plugins.text import Fonts
from ecs_sprites.plugins.tilemap import spawning, texts
from ecs_sprites.plugins.tilemap.building import MapPlan, color_bytes, free_name, look_of
from ecs_sprites.plugins.tilemap.records import CheckedRecord, MapObject, Maps, Record
from ecs_sprites.plugins.tilemap.solidity import solid_kind_in
from ecs_sprites.plugins.tilemap.tiles import is_on, segments_of_tile

_RECORDED = ("id", "name", "kind", "shape", "size", "points", "properties")


class ObjectPlan:
    """The entities that the objects of a planned map will be. Making it leaves the world as it is."""

    def __init__(self, plan: MapPlan) -> None:
        self._plan, self._store = plan, plan.store
        self._faces = cache(partial(texts.faces_of, self._store.resource(Fonts)))
        self._names = set(self._store.uid_named)
        self._planned: list[tuple[Record, dict[str, Any]]] = []
        if plan.options.get("spawn") and not self._store.resource(Templates).named:
            warn(plan.file, "spawn is true, but the world has no templates; add them before the map")
        for layer, on in zip(plan.tiled.layers, plan.record["layers"], strict=True):
            for each in layer.objects:
                with in_file(plan.file), under_key(f"layer {layer.name!r}", f"object {each.id}"):
                    self._add(each, layer, on)
            if any(each.text.get("underline") or each.text.get("strikeout") for each in layer.objects):
                warn(plan.file, f"layer {layer.name!r}: text is not underlined or struck out")

    def carry_out(self) -> None:
        """Add them, once the rest of the map has been."""
        maps, number = self._store.resource(Maps), self._plan.record["number"]
        for index, (record, keys) in enumerate(self._planned):
            entity = spawn_described(self._store, keys, MapObject)
            table, row = place_of(entity)
            table.assign(MapObject._map, row, number)
            table.assign(MapObject._index, row, index)
            record["serial"] = uid_of(entity)
        old = next(each for each in maps.records if each["number"] == number)
        maps.replace(old, CheckedRecord(old, objects=[record for record, _ in self._planned]))

    def _add(self, each: Object, layer: TiledLayer, on: Record) -> None:
        plan, store = self._plan, self._store
        record, given = {**{key: getattr(each, key) for key in _RECORDED}, "layer": on["name"]}, {}
        if plan.options.get("spawn") and each.kind in store.resource(Templates).named:
            given = spawning.template_keys(store, each.kind, each.properties)
        keys, box = self._own_keys(each, layer, on)
        scale = np.where([keys.get(key, False) for key in ("flip_x", "flip_y")], -1, 1) * keys["scale"]
        pose = np.array((*keys["position"], each.rotation, *scale), np.float32).tolist()
        keys = spawning.over_own(store, keys, box, given)
        if solid := _solid_keys(each, {**each.properties, **given}, on):
            if layer.parallax != (1, 1):
                plan.warn_of_parallax(on)
            segments = None if spawning.has_look(given) else self._segments(each)
            if segments is None:
                keys |= solid
            else:  # its shape takes the place of a box
                keys = {key: value for key, value in keys.items() if key not in solid}
                if len(segments):
                    one_way, kind = solid["solid"] == "one_way", solid.get("solid_kind", "")
                    record["solid"] = {"segments": segments, "one_way": one_way, "kind": kind, "pose": pose}
        if given:
            spawning.try_out(store, keys, plan.layers, plan.sprites)
        self._planned.append((record, {**keys, "name": self._name(each)}))

    def _own_keys(self, each: Object, layer: TiledLayer, on: Record) -> tuple[dict[str, Any], np.ndarray]:
        """Spawn options that show it as Tiled does, and two corners of its box from its position."""
        tint = np.multiply(layer.color, (1, 1, 1, each.opacity))
        position = np.add(on["origin"], each.position)
        keys = {**look_of(layer, on), "visible": layer.visible and each.visible, "rotation": each.rotation}
        corners = np.array(each.points or [[0, 0], [*each.size]], float)
        box = np.array((corners.min(axis=0), corners.max(axis=0)))
        if each.shape == "tile":
            tile = self._plan.tiled.tiles[each.gid & ID_MASK]
            keys |= _tile_keys(each, tile)
            keys |= {"sprite": self._plan.tile_sprites[tile.sprite], "color": color_bytes(tint)}
            box += np.multiply(tile.offset, keys["scale"]) - np.multiply(tile.alignment, each.size)
        elif each.shape == "text":
            text, to_anchor = texts.text_keys(each, self._faces())
            keys |= {**text, "color": color_bytes(tint * color_of(each.text.get("color", "#000000")) / 255)}
            position, box = position + turned(to_anchor, each.rotation), box - to_anchor
        else:  # an unseen dot, stretched over its box
            size = box[1] - box[0]
            keys |= {"sprite": self._plan.dot_sprite(), "scale": size, "visible": False}
            if box[0].any():
                keys["anchor"] = np.divide(-box[0], size, out=np.zeros(2), where=size > 1e-9)
        return {**keys, "position": position}, box

    def _segments(self, each: Object) -> np.ndarray | None:
        """Its solid shape from its position, before it is turned; None if that is its upright box."""
        if each.shape != "tile":
            is_box = each.shape == "rectangle" and all(each.size) and not (each.points or each.rotation)
            return None if is_box else object_segments(each)
        tiled, number = self._plan.tiled, each.gid & ID_MASK
        tile, segments = tiled.tiles[number], np.empty((0, 5))
        if self._plan.options.get("shapes", True):
            segments = segments_of_tile(tiled, number)
        if not len(segments):
            if not each.rotation:
                return None
            segments = segments_between(corners_of("rectangle", tile.size))
        scale, anchor, flips = _tile_pose(each, tile)
        scale = np.where(flips, -scale, scale)[None]
        return placed(segments, -anchor * scale, scale, np.zeros(1))

    def _name(self, each: Object) -> str:
        if not (name := each.name) or name in self._names:
            name = f"{name or each.kind or 'object'}#{each.id}"
        if name in self._names:
            name = free_name(self._names, f"{self._plan.name}/{name}", len(self._planned))
        self._names.add(name)
        return name


def _solid_keys(each: Object, properties: Mapping[str, Any], layer: Record) -> dict[str, Any]:
    """The spawn options that would make its box solid, if it is. Its own word comes before its layer's."""
    solid, one_way = (is_on(properties[key]) if key in properties else None for key in ("solid", "one_way"))
    if one_way is None:
        one_way = layer["one_way"] if solid is None else properties["solid"] == "one_way"
    if each.shape in ("point", "text") or not (one_way or (layer["solid"] if solid is None else solid)):
        return {}
    kind = solid_kind_in(properties, layer["properties"])
    return {"solid": "one_way" if one_way else True, **({"solid_kind": checked_kind(kind)} if kind else {})}


def _tile_pose(each: Object, tile: Tile) -> tuple[np.ndarray, np.ndarray, tuple[bool, bool]]:
    """The scale, anchor and flips that put the tile's alignment point on the object's position."""
    own, flips = np.array(tile.size), (bool(each.gid & FLIP_X), bool(each.gid & FLIP_Y))
    scale = (each.size / own).min().repeat(2) if tile.keeps_aspect else each.size / own
    point = np.subtract(tile.alignment, 0.5) * each.size / np.maximum(scale, 1e-9) + own / 2 - tile.offset
    return scale, np.where(flips, own - point, point), flips  # Tiled flips within the box, not at the anchor


def _tile_keys(each: Object, tile: Tile) -> dict[str, Any]:
    scale, anchor, flips = _tile_pose(each, tile)
    shown = {"action": ANIMATION.format(tile.frame)} if tile.animated else {"frame": tile.frame}
    # The sprite's own anchor suits frames of any size.
    own_anchor = {} if anchor.tolist() == [0, tile.size[1]] else {"anchor": anchor}
    return {"scale": scale, "flip_x": flips[0], "flip_y": flips[1], **own_anchor, **shown}
