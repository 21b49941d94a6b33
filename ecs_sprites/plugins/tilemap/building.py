"""Adding a map to a world: first a plan, which makes every check, then changes that cannot fail."""

import itertools
import math
from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import Any

import numpy as np

from ecs_sprites.assets.cutting import whole_frame
from ecs_sprites.assets.files import Location, in_file, warn
from ecs_sprites.assets.sprite import Point, Rect, SpriteDef, table_bytes
from ecs_sprites.assets.tiled.model import Map, TiledLayer
from ecs_sprites.ecs import Clock, Store, spawn, uid_of
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest
from ecs_sprites.limiting import limits
from ecs_sprites.plugins.solids import checked_kind
from ecs_sprites.plugins.tilemap.editing import add_tiles
from ecs_sprites.plugins.tilemap.placing import count_overlapping, tile_rows
from ecs_sprites.plugins.tilemap.records import LAYOUT, CheckedRecord, Maps, Record, TileCell, tile_layers
from ecs_sprites.plugins.tilemap.solidity import solid_kind_in, solidity
from ecs_sprites.plugins.tilemap.tiles import add_outlines, is_on, tile_arrays
from ecs_sprites.stage.sprite import Layers, Library, freed_name, is_bare

LOWEST_ORDER, ORDER_STEP = -10_000, 10
_REPEAT_MARGIN = 4
"""How many views' worth of a repeating image lie beyond what a camera on the map sees at zoom 1."""
_SHORTEST_REPEAT = 256


class MapPlan:
    """The art, layers and tiles that the map `tiled` will add. Making the plan leaves the world as it is."""

    def __init__(self, store: Store, tiled: Map, file: Location, options: Mapping[str, Any]) -> None:
        self.store, self.tiled, self.file, self.options = store, tiled, file, options
        self.library, self.others = self.store.resource(Library), self.store.resource(Maps).records
        taken = {record["name"] for record in self.others}
        self.name = options.get("name") or free_name(taken, file.stem)
        if self.name in taken:
            raise UsageError(f"there is already a map called {self.name!r}", key=("name",))
        self.sprites: dict[str, SpriteDef] = {}
        self._sprite_names: set[str] = set()
        self.layers: dict[str, dict[str, Any]] = {}
        self.spawns: list[Callable[[], None]] = []
        self.entities, self.pixels = self.store.entity_count(), self.library.pixel_count
        self.table_bytes = self.library.table_bytes
        self.position = tuple(map(float, options.get("position", (0, 0))))
        self.tile_sprites = [self._sprite(sprite.name, sprite) for sprite in tiled.sprites]
        self.record = self._record()
        self._may_be_solid: set[int] = set()
        self._are_solid: set[int] = set()
        """The ids of the tiles that some layer would make solid, and of those that are so in a cell."""
        self._warned: set[str] = set()
        self._check_names()
        self._orders = self._free_orders()
        self._dot: str | None = None
        if tiled.background is not None and options.get("background", True):
            self._plan_background(tiled.background)
        for layer in tiled.layers:
            self._plan_layer(layer)
        with in_file(file):
            for each in (*self.record["layers"], *self.record["described"].values()):
                if kind := solid_kind_in(each["properties"]):
                    checked_kind(kind)
            if options.get("shapes", True):
                add_outlines(self.record, tiled, self._may_be_solid, self._are_solid, file)

    def carry_out(self) -> Record:
        """Add it all."""
        for name, sprite in self.sprites.items():
            (self.library.replace if name in self.library.ids else self.library.add)(name, sprite)
        numbers = np.array([self.library.ids[name] for name in self.tile_sprites], np.int32)
        self.record["tiles"]["sprite"][1:] = numbers[self.record["tiles"]["sprite"][1:]]
        for name, settings in self.layers.items():
            self.store.resource(Layers).add(name, **settings)
        for add in self.spawns:
            add()
        self.store.resource(Maps).records += (CheckedRecord(self.record),)
        return self.record

    def warn_of_parallax(self, layer: Record) -> None:
        """Say once that a layer with something solid on it has parallax."""
        if layer["name"] not in self._warned:
            self._warned.add(layer["name"])
            cause = "is solid, but has parallax, so bodies will not stop where it is seen"
            warn(self.file, f"layer {layer['name']!r} {cause}")

    def _record(self) -> Record:
        tiled, (x, y), layout = self.tiled, self.position, self.tiled.layout
        left, top, width, height = layout.bounds(tiled.cells)
        slant = {key: getattr(layout, key) for key in LAYOUT.keys}
        described = ((number, tile) for number, tile in tiled.tiles.items() if tile.kind or tile.properties)
        return {
            # Rises with the uids, so that a handle to a removed map does not name a later one.
            "number": max([self.store.next_uid, *(record["number"] + 1 for record in self.others)]),
            "name": self.name,
            "start": self.store.resource(Clock).now,
            "tile_size": layout.tile_size,
            **({} if layout.is_upright else {"layout": slant, "cell_counts": tiled.cells[2:]}),
            "first_cell": tiled.cells[:2],
            "bounds": (x + left, y + top, width, height),
            "render_order": tiled.render_order,
            "properties": tiled.properties,
            "tiles": tile_arrays(tiled),
            "described": {
                number: {"kind": tile.kind, "properties": tile.properties} for number, tile in described
            },
            "layers": [],
            "objects": [],
            "own_layers": {},
            "background": [],
        }

    def _sprite(self, name: str, sprite: SpriteDef) -> str:
        """The name that `sprite` will have. One left by an earlier load of this map serves again."""
        for number in itertools.count(len(self._sprite_names)):
            free = f"{self.name}/{name}" + (f"#{number}" if number > len(self._sprite_names) else "")
            known = self.library.sprites[self.library.ids[free]] if free in self.library.ids else None
            if free in self._sprite_names or (known is not None and not _same(known, sprite)):
                continue
            self._sprite_names.add(free)
            if known is None or is_bare(known):
                self.sprites[free] = sprite
                self.pixels += sum(frame.pixels.size // 4 for frame in sprite.frames)
                limits.check("total_pixels", self.pixels, "pixels in the world's sprites, with the map's")
                self.table_bytes += table_bytes(sprite)
                limits.check("load_bytes", self.table_bytes, "bytes in the world's frames, with the map's")
            break
        return free

    def _count(self, entities: int) -> None:
        self.entities += entities
        limits.check("entities", self.entities, "entities, with the map's")

    def dot_sprite(self) -> str:
        """The name of one white pixel. Scaled, it is the background, and gives shapes a body box."""
        if self._dot is None:
            frame = whole_frame("dot", np.full((1, 1, 4), 255, np.uint8))
            self._dot = self._sprite("dot", SpriteDef((frame,), anchor="top-left"))
        return self._dot

    def _listed(self, key: str) -> list[str]:
        names = self.options.get(key, ())
        return [names] if isinstance(names, str) else list(names)

    def _check_names(self) -> None:
        for key in ("solid", "one_way", "y_sort"):
            layers = [layer for layer in self.tiled.layers if key == "y_sort" or layer.kind != "image"]
            known = dict.fromkeys(name for layer in layers for name in (*layer.groups, layer.name))
            for name in self._listed(key):
                if name not in known:
                    what = "layer" if key == "y_sort" else "tile or object layer"
                    message = f"{self.file.name} has no {what} {name!r}{suggest(name, known)}"
                    raise UnknownNameError(message, key=(key,))

    def _says(self, layer: TiledLayer, key: str) -> bool:
        listed = not {layer.name, *layer.groups}.isdisjoint(self._listed(key))
        return listed or is_on(layer.properties.get(key))

    def _sorts_by_y(self, layer: TiledLayer, is_lowest: bool) -> bool:
        """Unless told, a slanted map sorts what stands above its ground, so that actors go among it."""
        if self.tiled.layout.is_upright or "y_sort" in self.options or "y_sort" in layer.properties:
            return self._says(layer, "y_sort")
        return layer.is_top_down or (layer.grid is not None and not is_lowest)

    def _free_orders(self) -> Any:
        taken = {layer.order for layer in self.store.resource(Layers).named.values()}
        above = [n + ORDER_STEP for record in self.others for n in record["own_layers"].values() if n < 0]
        first = int(self.options.get("order", max(above, default=LOWEST_ORDER)))
        end, needed = 32768 if "order" in self.options else 0, len(self.tiled.layers) + 1
        step = ORDER_STEP if first + needed * ORDER_STEP < end else 1
        return (order for order in range(first, end, step) if order not in taken)

    def _is_taken(self, name: str) -> bool:
        return any(name in record["own_layers"] for record in self.others)

    def _world_layer(self, name: str, parallax: Point = (1.0, 1.0), y_sort: bool = False) -> str:
        """The world layer for the map's layer `name`: the user's of that name, or a new one."""
        named = self.store.resource(Layers).named
        if name in named and not self._is_taken(name):
            if named[name].parallax != parallax != (1, 1) or y_sort > named[name].y_sort:
                cause = "takes its parallax and y_sort from the world's layer of that name"
                warn(self.file, f"layer {name!r} {cause}")
            return name
        if name in named or name in self.layers:
            name = free_name({*named, *self.layers}, f"{self.name}/{name}")
        if (order := next(self._orders, None)) is None:
            message = "there are too few free layer numbers for this map; give a lower one"
            raise InvalidValueError(message, key=("order",))
        self.layers[name] = {"order": order, "parallax": parallax, "y_sort": y_sort}
        self.record["own_layers"][name] = order
        return name

    def _plan_background(self, color: tuple[int, ...]) -> None:
        bounds, layer = self.record["bounds"], self._world_layer(f"{self.name}/background")
        keys = {"sprite": self.dot_sprite(), "position": bounds[:2], "scale": bounds[2:]}
        keys |= {"color": color, "layer": layer}
        self._count(1)
        self.spawns.append(lambda: self.record["background"].append(uid_of(spawn(self.store, (), keys))))

    def _plan_layer(self, layer: TiledLayer) -> None:
        keys = {each["name"] for each in self.record["layers"]}
        key = layer.name
        if not key or key in keys:
            key = free_name(keys, f"{key or 'layer'}#{layer.id}")
        is_lowest, is_asked = not tile_layers(self.record), self._says(layer, "y_sort")
        is_declared = key in self.store.resource(Layers).named and not self._is_taken(key)
        y_sort = is_asked or (not is_declared and self._sorts_by_y(layer, is_lowest))
        world_layer = self._world_layer(key, layer.parallax, y_sort)
        # The editor's layers are in place when the view's centre is at minus the parallax origin, though its
        # manual says plus. The world's are when it is on the window's centre.
        parallax = layer.parallax if world_layer in self.layers else (1.0, 1.0)
        centre = np.divide(self.store.size, 2) - self.position + self.tiled.parallax_origin
        x, y = (np.add(self.position, layer.offset) + np.subtract(1, parallax) * centre).tolist()
        record = {
            **{"name": key, "layer": world_layer, "properties": layer.properties, "origin": (x, y)},
            **{name: self._says(layer, name) for name in ("solid", "one_way")},
            **{"grid": layer.grid, "groups": [], "mixed": False},
        }
        self.record["layers"].append(record)
        look = {**look_of(layer, record), "color": color_bytes(layer.color)}
        if layer.grid is not None:
            self._plan_tiles(layer, record, look)
        elif layer.image is not None:
            if record["solid"] or record["one_way"]:
                warn(self.file, f"layer {key!r} is marked solid, but an image stops no bodies")
            sprite, places = _image_copies(layer, (x, y), self.record["bounds"], self.store.size)
            self._count(len(places))
            name = self._sprite(key, sprite)
            self.spawns.append(partial(self._spawn_group, record, name, len(places), position=places, **look))
        self._count(len(layer.objects))
        if any(each.shape not in ("tile", "text") for each in layer.objects):
            self.dot_sprite()

    def _spawn_group(self, layer: Record, sprite: str, count: int, /, *parts: Any, **options: Any) -> None:
        group = spawn(self.store, parts, {**options, "sprite": sprite}, None, count, static=True)
        layer["groups"].append(uid_of(group))

    def _plan_tiles(self, layer: TiledLayer, record: Record, look: dict[str, Any]) -> None:
        assert layer.grid is not None
        grid, ids = layer.grid, self.record["tiles"]["id"]
        record["origin"] = tuple(
            (record["origin"] + self.tiled.layout.corners(self.tiled.cells[:2])).tolist()
        )
        record["mixed"] = count_overlapping(self.record, grid) > 0
        self._count(int(np.count_nonzero(grid)))
        used, stops = np.zeros(len(ids), bool), solidity(self.record, record) > 0
        used[tile_rows(self.record, grid)] = True
        self._may_be_solid.update(ids[stops].tolist())
        self._are_solid.update(ids[stops & used].tolist())
        if (stops & used).any() and layer.parallax != (1, 1):
            self.warn_of_parallax(record)
        sprite = self.tile_sprites[0] if self.tile_sprites else self.dot_sprite()
        self.spawns += [partial(self._spawn_group, record, sprite, 0, TileCell, frame=0, **look)] * 2
        grid.flags.writeable = False
        self.spawns.append(partial(add_tiles, self.store, self.record, record, None))


def _image_copies(layer: TiledLayer, origin: Point, bounds: Rect, view: Point) -> tuple[SpriteDef, Any]:
    """An image layer's sprite, and where its copies go."""
    assert layer.image is not None
    pixels, runs = layer.image, []
    for axis in range(2):
        side = pixels.shape[1 - axis]
        if not layer.repeat[axis]:
            runs.append((origin[axis], 1, side))
            continue
        times = -(-_SHORTEST_REPEAT // side)  # a small image would need a great many copies
        if times > 1:
            limits.check("image_pixels", times * pixels.size // 4, "pixels in a repeated image")
            pixels, side = np.tile(pixels, (times, 1, 1) if axis else (1, times, 1)), side * times
        ends = [layer.parallax[axis] * (bounds[axis] + n - view[axis] / 2) for n in (0, bounds[axis + 2])]
        low, high = min(ends) - _REPEAT_MARGIN * view[axis], max(ends) + (_REPEAT_MARGIN + 1) * view[axis]
        start = origin[axis] + (low - origin[axis]) // side * side
        runs.append((start, math.ceil((high - start) / side), side))
    limits.check("entities", runs[0][1] * runs[1][1], "copies of a repeated image")
    places = np.meshgrid(*(start + side * np.arange(count) for start, count, side in runs))
    sprite = SpriteDef((whole_frame(layer.name, pixels),), name=layer.name, anchor="top-left")
    return sprite, np.stack(places, axis=-1).reshape(-1, 2).astype(np.float32)


def look_of(layer: TiledLayer, record: Record) -> dict[str, Any]:
    """The spawn options of all that is on a layer."""
    return {"layer": record["layer"], "visible": layer.visible, "blend": layer.blend}


def free_name(taken: Container[str], name: str, first: int = 2) -> str:
    """`name`, or else that with a number from `first`."""
    names = itertools.chain([name], (f"{name}#{number}" for number in itertools.count(first)))
    return next(each for each in names if each not in taken)


def color_bytes(factors: Any) -> tuple[int, ...]:
    """A colour from factors of 0 to 1."""
    return tuple(round(each * 255) for each in factors)


def _same(one: SpriteDef, other: SpriteDef) -> bool:
    return (one.anchor, one.actions, freed_name(one)) == (other.anchor, other.actions, freed_name(other))
