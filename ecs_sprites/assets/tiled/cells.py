"""The tile ids of a layer, from any encoding, never unpacking more than the layer declares."""

import base64
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from ecs_sprites.errors import FileError, under_key

_BAD_CSV = re.compile(r"[^0-9,]|[0-9]{11}|,,|^,")


def chunks_of(layer: Mapping[str, Any], infinite: bool) -> list[Mapping[str, Any]]:
    """The pieces of a tile layer; a finite one is a single piece."""
    if "chunks" in layer:
        return [chunk for chunk in layer["chunks"] if chunk["width"] and chunk["height"]]
    data = layer.get("data")
    if data is None or (infinite and not (data.strip() if isinstance(data, str) else data)):
        return []
    for key in ("width", "height"):
        if key not in layer:
            raise FileError(f"a tile layer needs {key}")
    return [{"x": 0, "y": 0, **layer}]


def decode(layer: Mapping[str, Any], chunk: Mapping[str, Any]) -> np.ndarray:
    """One chunk's ids, as rows x columns."""
    data, width, height = chunk["data"], chunk["width"], chunk["height"]
    with under_key("data"):
        if isinstance(data, str) and layer.get("encoding") == "base64":
            ids = _from_base64(data, layer.get("compression", ""), width * height * 4)
        else:
            ids = _from_csv(data) if isinstance(data, str) else _from_list(data)
            if ids.size and not 0 <= ids.min() <= ids.max() < 2**32:
                raise FileError(f"{ids.min() if ids.min() < 0 else ids.max()} is not a tile id")
        if len(ids) != width * height:
            found = "more" if len(ids) > width * height else f"{len(ids):,}"
            raise FileError(f"{width}x{height} cells need {width * height:,} tile ids, but there are {found}")
    return ids.reshape(height, width)


def _from_csv(text: str) -> np.ndarray:
    pieces = text.split()
    text = "".join(piece if piece[-1] == "," else f"{piece}," for piece in pieces if piece != ",")
    if bad := _BAD_CSV.search(text):
        around = text[max(bad.start() - 8, 0) : bad.end() + 8]
        raise FileError(f"expected tile ids and commas, got {around!r}")
    return np.fromstring(text[:-1], np.int64, sep=",") if text else np.empty(0, np.int64)


def _from_list(data: Any) -> np.ndarray:
    if isinstance(data, list) and set(map(type, data)) <= {int, float}:
        with suppress(OverflowError):
            if ((ids := np.array(data, np.float64)) == np.floor(ids)).all():
                return ids
    raise FileError("expected a list of tile ids")


def _from_base64(text: str, compression: str, size: int) -> np.ndarray:
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise FileError("is not valid base64") from None
    if compression in ("zlib", "gzip"):
        data = _inflate(data, compression, size + 4)
    elif compression == "zstd":
        try:
            import zstandard
        except ImportError:
            raise FileError("zstd needs the tiled extra (pip install zstandard); or save with zlib") from None
        try:
            data = zstandard.ZstdDecompressor().stream_reader(data).read(size + 4)
        except zstandard.ZstdError as error:
            raise FileError(f"is damaged zstd data: {error}") from None
    elif compression:
        raise FileError(f"the compression {compression!r} is not supported; use zlib, gzip or zstd")
    return np.frombuffer(data, "<u4", len(data) // 4)


def _inflate(data: bytes, compression: str, most: int) -> bytes:
    stream = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        unpacked = stream.decompress(data, most)
    except zlib.error as error:
        raise FileError(f"is damaged {compression} data: {error}") from None
    if len(unpacked) < most and not stream.eof:  # only at its end is the checksum compared
        raise FileError(f"is {compression} data that is cut short")
    return unpacked
