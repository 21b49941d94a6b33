"""The chunks of an Aseprite file, with their pixels still packed."""

from collections.abc import Iterator
from dataclasses import dataclass, field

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
_VISIBLE, _BACKGROUND, _REFERENCE = 1, 8, 64
_GROUP_LAYER, _TILEMAP_LAYER = 1, 2
_RAW_CEL, _LINKED_CEL, _COMPRESSED_CEL, _TILEMAP_CEL = range(4)


@dataclass(frozen=True)
class AsepriteLayer:
    """An image layer, a tilemap layer or a group. `parent` is its group's place among the layers."""

    name: str
    path: str
    parent: int | None
    is_group: bool
    visible: bool
    is_background: bool
    is_reference: bool
    blend_mode: int
    opacity: int
    tileset: int | None


@dataclass(frozen=True, eq=False)
class CelImage:
    """What a cel shows, which linked cels share: pixels or, if it has `tile_masks`, tiles."""

    width: int
    height: int
    data: bytes
    compressed: bool
    tile_bits: int = 0
    tile_masks: tuple[int, ...] = ()
    """The bits of a tile that are its id, x flip, y flip and diagonal flip."""


@dataclass(frozen=True)
class Cel:
    """A layer's picture on one frame."""

    layer: int
    x: int
    y: int
    opacity: int
    z_index: int
    picture: CelImage


@dataclass(frozen=True, eq=False)
class Tileset:
    """`count` tiles, one under another; `data` is None if they are in another file."""

    name: str
    count: int
    width: int
    height: int
    zero_is_empty: bool
    data: bytes | None


@dataclass
class StoredFrame:
    """A frame's time, its cels by layer, and its 256 RGBA colours."""

    milliseconds: int
    palette: bytes
    cels: dict[int, Cel] = field(default_factory=dict)


@dataclass
class Document:
    """A whole file."""

    size: tuple[int, int]
    bytes_per_pixel: int
    transparent_index: int
    pixel_ratio: tuple[int, int]
    flags: int
    layers: list[AsepriteLayer] = field(default_factory=list)
    frames: list[StoredFrame] = field(default_factory=list)
    tilesets: dict[int, Tileset] = field(default_factory=dict)
    tags: list[Tag] = field(default_factory=list)
    slices: list[Slice] = field(default_factory=list)

    @property
    def groups_blend(self) -> bool:
        """Whether a group is flattened by itself, then drawn with its own opacity and blend mode."""
        return bool(self.flags & _GROUPS_BLEND)


def parse(data: bytes) -> Document:
    """Read the structure of a file."""
    if data[4:6] != ASEPRITE_MAGIC:
        swatches = ", but an Adobe swatch library" if data.startswith(b"ASEF") else ""
        raise FileError(f"is not an Aseprite file{swatches}")
    cursor = Cursor(data)
    count, width, height, depth, flags, speed, transparent, *ratio = cursor.unpack("6xHHHHIH8xB5xBB92x")
    if depth not in (8, 16, 32):
        raise FileError(f"a colour depth of {depth} bits is not supported")
    check_animation(width, height, count)
    document = Document((width, height), depth // 8, transparent, (ratio[0], ratio[1]), flags)
    palette = np.zeros((256, 4), np.uint8)
    has_new_palette = False
    groups: list[int] = []
    for _ in range(count):
        length, magic, old_chunks, milliseconds, chunks = cursor.unpack("IHHH2xI")
        if magic != _FRAME_MAGIC:
            raise FileError(f"is damaged: frame {len(document.frames)} does not start where it should")
        frame = StoredFrame(milliseconds or speed or 100, b"")
        for kind, chunk in _chunks(Cursor(cursor.take(length - 16)), chunks or old_chunks):
            if kind == _LAYER:
                _add_layer(chunk, document, groups)
            elif kind == _CEL:
                _add_cel(chunk, document, frame)
            elif kind == _PALETTE:
                has_new_palette = True
                _change_palette(chunk, palette)
            elif kind in (_OLD_PALETTE, _OLD_PALETTE_6_BIT) and not has_new_palette:
                _change_old_palette(chunk, palette, kind == _OLD_PALETTE_6_BIT)
            elif kind == _TAGS:
                document.tags += _tags(chunk)
            elif kind == _SLICE:
                document.slices.append(_slice(chunk))
            elif kind == _TILESET:
                _add_tileset(chunk, document)
        frame.palette = palette.tobytes() if depth == 8 else b""
        document.frames.append(frame)
    return document


def _chunks(frame: Cursor, count: int) -> Iterator[tuple[int, Cursor]]:
    for _ in range(count):
        length, kind = frame.unpack("IH")
        yield kind, Cursor(frame.take(length - 6))


def _text(chunk: Cursor) -> str:
    return chunk.take(*chunk.unpack("H")).decode("utf-8", "replace")


def _add_layer(chunk: Cursor, document: Document, groups: list[int]) -> None:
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
    if flags & _BACKGROUND or (is_group and not document.groups_blend):
        blend_mode, opacity = 0, 255
    elif not is_group and not document.flags & _LAYER_OPACITY_VALID:
        opacity = 255
    if is_group:
        groups.append(len(document.layers))
    layer = AsepriteLayer(
        name=name,
        path=name if parent is None else f"{document.layers[parent].path}/{name}"[-1000:],
        parent=parent,
        is_group=is_group,
        visible=bool(flags & _VISIBLE),
        is_background=bool(flags & _BACKGROUND),
        is_reference=bool(flags & _REFERENCE),
        blend_mode=blend_mode,
        opacity=opacity,
        tileset=chunk.unpack("I")[0] if kind == _TILEMAP_LAYER else None,
    )
    document.layers.append(layer)


def _add_cel(chunk: Cursor, document: Document, frame: StoredFrame) -> None:
    layer, x, y, opacity, kind, z_index = chunk.unpack("HhhBHh5x")
    where = f"a cel of frame {len(document.frames)}"
    if layer >= len(document.layers) or document.layers[layer].is_group:
        raise FileError(f"is damaged: {where} is on layer {layer}, which is not an image layer")
    if kind == _LINKED_CEL:
        (origin,) = chunk.unpack("H")
        if origin >= len(document.frames) or layer not in document.frames[origin].cels:
            raise FileError(f"is damaged: {where} is linked to frame {origin}, which has none")
        picture = document.frames[origin].cels[layer].picture
    elif kind in (_RAW_CEL, _COMPRESSED_CEL):
        width, height = chunk.unpack("HH")
        picture = CelImage(width, height, chunk.read(), kind == _COMPRESSED_CEL)
    elif kind == _TILEMAP_CEL:
        width, height, bits, *masks = chunk.unpack("HHHIIII10x")
        if bits not in (8, 16, 32):
            raise FileError(f"{where} has {bits} bits for each tile, which is not supported")
        picture = CelImage(width, height, chunk.read(), True, bits, tuple(masks))
    else:
        raise FileError(f"{where} is of type {kind}, which is not supported")
    frame.cels[layer] = Cel(layer, x, y, opacity, z_index, picture)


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
    return Slice(name, keys)


def _add_tileset(chunk: Cursor, document: Document) -> None:
    identity, flags, count, width, height = chunk.unpack("IIIHH16x")
    name = _text(chunk)
    if not width or not height:
        raise FileError(f"is damaged: tileset {name!r} has tiles of {width}x{height}")
    chunk.take(8 if flags & 1 else 0)  # which other file has the tiles
    data = chunk.take(*chunk.unpack("I")) if flags & 2 else None
    document.tilesets[identity] = Tileset(name, count, width, height, bool(flags & 4), data)
