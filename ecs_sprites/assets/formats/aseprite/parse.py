"""The chunks of an Aseprite file, with their pixels still packed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.files import Cursor
from ecs_sprites.assets.formats.animated import check_animation
from ecs_sprites.assets.formats.tags import DIRECTIONS, Slice, SliceKey, Tag
from ecs_sprites.assets.images import ASEPRITE_MAGIC
from ecs_sprites.errors import FileError
from ecs_sprites.limiting import limits

_FRAME_MAGIC = 0xF1FA
_OLD_PALETTE, _OLD_PALETTE_6_BIT, _PALETTE = 0x0004, 0x0011, 0x2019
_LAYER, _CEL, _TAGS, _SLICE, _TILESET = 0x2004, 0x2005, 0x2018, 0x2022, 0x2023
_LAYER_OPACITY_VALID, _GROUPS_BLEND = 1, 2
VISIBLE, BACKGROUND, REFERENCE = 1, 8, 64
"""A layer's flags."""
_GROUP_LAYER, _TILEMAP_LAYER = 1, 2
_RAW_CEL, _LINKED_CEL, _COMPRESSED_CEL, _TILEMAP_CEL = range(4)


class AsepriteLayer(NamedTuple):
    """An image layer, a tilemap layer or a group. `parent` is its group's place among the layers."""

    name: str
    path: str
    parent: int | None
    is_group: bool
    flags: int
    blend_mode: int
    opacity: int
    tileset: int | None


@dataclass(frozen=True, eq=False)
class Bitmap:
    """Packed pixels or tiles, each of `depth` bytes. `data` is None if they are in another file."""

    what: str
    width: int
    height: int
    depth: int
    data: bytes | None
    compressed: bool = True
    tile_masks: Sequence[int] = ()
    """The bits of a tile that are its id, x flip, y flip and diagonal flip."""


class Cel(NamedTuple):
    """A layer's picture on one frame. Linked cels share theirs."""

    layer: int
    x: int
    y: int
    opacity: int
    z_index: int
    picture: Bitmap


class Tileset(NamedTuple):
    """`tiles` lie one under another, and each is `height` high."""

    tiles: Bitmap
    height: int
    zero_is_empty: bool


class Document:
    """The structure of a whole file."""

    def __init__(self, data: bytes) -> None:
        if data[4:6] != ASEPRITE_MAGIC:
            swatches = ", but an Adobe swatch library" if data.startswith(b"ASEF") else ""
            raise FileError(f"is not an Aseprite file{swatches}")
        cursor = Cursor(data)
        count, width, height, bits, self._flags, speed = cursor.unpack("6xHHHHIH8x")
        self.transparent_index, *self.pixel_ratio = cursor.unpack("B5xBB92x")
        if bits not in (8, 16, 32):
            raise FileError(f"a colour depth of {bits} bits is not supported")
        check_animation(width, height, count)
        self.size, self._depth = (width, height), bits // 8
        self.groups_blend = bool(self._flags & _GROUPS_BLEND)
        """Whether a group is flattened by itself, then drawn with its own opacity and blend mode."""
        self.layers, self.tilesets = list[AsepriteLayer](), dict[int | None, Tileset]()
        self.tags, self.slices = list[Tag](), list[Slice]()
        self.frames: list[tuple[dict[int, Cel], bytes, float]] = []
        """Each frame's cels by layer, its 256 RGBA colours, and its seconds."""
        palette, has_new_palette, groups = np.zeros((256, 4), np.uint8), False, list[int]()
        for _ in range(count):
            length, magic, old_chunks, milliseconds, chunks = cursor.unpack("IHHH2xI")
            if magic != _FRAME_MAGIC:
                raise FileError(f"is damaged: frame {len(self.frames)} does not start where it should")
            frame, cels = Cursor(cursor.take(length - 16)), dict[int, Cel]()
            for _ in range(chunks or old_chunks):
                length, kind = frame.unpack("IH")
                chunk = Cursor(frame.take(length - 6))
                if kind == _LAYER:
                    self._add_layer(chunk, groups)
                elif kind == _CEL:
                    self._add_cel(chunk, cels)
                elif kind == _PALETTE:
                    has_new_palette = True
                    _change_palette(chunk, palette)
                elif kind in (_OLD_PALETTE, _OLD_PALETTE_6_BIT) and not has_new_palette:
                    _change_old_palette(chunk, palette, kind == _OLD_PALETTE_6_BIT)
                elif kind == _TAGS:
                    self.tags += _tags(chunk)
                elif kind == _SLICE:
                    self.slices.append(_slice(chunk))
                elif kind == _TILESET:
                    self._add_tileset(chunk)
            colors = palette.tobytes() if bits == 8 else b""
            self.frames.append((cels, colors, (milliseconds or speed or 100) / 1000))

    def _add_layer(self, chunk: Cursor, groups: list[int]) -> None:
        """`groups` are the groups that are still open, outermost first."""
        flags, kind, level, blend_mode, opacity = chunk.unpack("HHH4xHB3x")
        name = _text(chunk)
        if kind > _TILEMAP_LAYER:
            raise FileError(f"layer {name!r} is of type {kind}, which is not supported")
        if level > len(groups):
            raise FileError(f"is damaged: layer {name!r} is inside a group that is not there")
        limits.check("nesting", level, "depth of layer groups")
        del groups[level:]
        parent = groups[-1] if groups else None
        is_group = kind == _GROUP_LAYER
        if flags & BACKGROUND or (is_group and not self.groups_blend):
            blend_mode, opacity = 0, 255
        elif not is_group and not self._flags & _LAYER_OPACITY_VALID:
            opacity = 255
        if is_group:
            groups.append(len(self.layers))
        path = name if parent is None else f"{self.layers[parent].path}/{name}"[-1000:]
        tileset = chunk.unpack("I")[0] if kind == _TILEMAP_LAYER else None
        self.layers.append(AsepriteLayer(name, path, parent, is_group, flags, blend_mode, opacity, tileset))

    def _add_cel(self, chunk: Cursor, cels: dict[int, Cel]) -> None:
        layer, x, y, opacity, kind, z_index = chunk.unpack("HhhBHh5x")
        where = f"a cel of frame {len(self.frames)}"
        if layer >= len(self.layers) or self.layers[layer].is_group:
            raise FileError(f"is damaged: {where} is on layer {layer}, which is not an image layer")
        if kind == _LINKED_CEL:
            (origin,) = chunk.unpack("H")
            if origin >= len(self.frames) or layer not in self.frames[origin][0]:
                raise FileError(f"is damaged: {where} is linked to frame {origin}, which has none")
            picture = self.frames[origin][0][layer].picture
        elif kind in (_RAW_CEL, _COMPRESSED_CEL):
            width, height = chunk.unpack("HH")
            picture = Bitmap("cel", width, height, self._depth, chunk.read(), kind == _COMPRESSED_CEL)
        elif kind == _TILEMAP_CEL:
            width, height, bits, *masks = chunk.unpack("HHHIIII10x")
            if bits not in (8, 16, 32):
                raise FileError(f"{where} has {bits} bits for each tile, which is not supported")
            picture = Bitmap("cel", width, height, bits // 8, chunk.read(), tile_masks=masks)
        else:
            raise FileError(f"{where} is of type {kind}, which is not supported")
        cels[layer] = Cel(layer, x, y, opacity, z_index, picture)

    def _add_tileset(self, chunk: Cursor) -> None:
        identity, flags, count, width, height = chunk.unpack("IIIHH16x")
        name = _text(chunk)
        if not width or not height:
            raise FileError(f"is damaged: tileset {name!r} has tiles of {width}x{height}")
        chunk.take(8 if flags & 1 else 0)  # which other file has the tiles
        data = chunk.take(*chunk.unpack("I")) if flags & 2 else None
        tiles = Bitmap(f"tileset {name!r}", width, height * count, self._depth, data)
        self.tilesets[identity] = Tileset(tiles, height, bool(flags & 4))


def _text(chunk: Cursor) -> str:
    return chunk.take(*chunk.unpack("H")).decode("utf-8", "replace")


def _change_palette(chunk: Cursor, palette: np.ndarray) -> None:
    first, last = chunk.unpack("4xII8x")
    for index in range(first, min(last + 1, len(palette))):
        has_name, *palette[index] = chunk.unpack("HBBBB")
        if has_name & 1:
            _text(chunk)


def _change_old_palette(chunk: Cursor, palette: np.ndarray, six_bit: bool) -> None:
    index = 0
    for _ in range(*chunk.unpack("H")):
        skip, count = chunk.unpack("BB")
        colors = np.frombuffer(chunk.take(3 * (count or 256)), np.uint8).reshape(-1, 3)
        index += skip
        changed = palette[index : index + len(colors)]
        changed[:, :3] = (colors << 2 | colors >> 4 if six_bit else colors)[: len(changed)]
        changed[:, 3] = 255
        index += len(colors)


def _tags(chunk: Cursor) -> Iterator[Tag]:
    for _ in range(*chunk.unpack("H8x")):
        first, last, direction, repeat = chunk.unpack("HHBH10x")
        named = DIRECTIONS[direction] if direction < len(DIRECTIONS) else str(direction)
        yield Tag(_text(chunk), first, last, named, repeat)


def _slice(chunk: Cursor) -> Slice:
    count, flags = chunk.unpack("II4x")
    name = _text(chunk)
    keys = []
    for _ in range(count):
        frame, x, y, width, height = chunk.unpack("IiiII")
        center = chunk.unpack("iiII") if flags & 1 else None
        keys.append(SliceKey(frame, (x, y, width, height), chunk.unpack("ii") if flags & 2 else None, center))
    return name, keys
