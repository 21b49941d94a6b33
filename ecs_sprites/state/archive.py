"""The saved-world file: a zip of ``world.json``, and of ``arrays.bin`` with the bytes of its arrays."""

from __future__ import annotations

import io
import json
import math
import os
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ecs_sprites.assets.files import in_file
from ecs_sprites.atomic import atomic_write
from ecs_sprites.core.component import Component, column_named
from ecs_sprites.core.field import Field, saved_name
from ecs_sprites.core.store import Store
from ecs_sprites.errors import EcsSpritesError, FileError, SaveError
from ecs_sprites.limiting import limits
from ecs_sprites.state.plain import Decoder, Encoder
from ecs_sprites.state.snapshot import Snapshot, TableState, capture

FORMAT = 1
_KIND = "ecs_sprites world"
_ART = "sprites"
"""The one resource that the file keeps apart from the others, as a list of names and values."""


def write_archive(path: str | os.PathLike[str], store: Store, header: dict[str, Any]) -> None:
    """Save the state of `store`, and `header`, which is JSON."""
    arrays: list[np.ndarray] = []
    ends = [0]

    def put_array(array: np.ndarray) -> int:
        arrays.append(array.reshape(-1).view(np.uint8))
        ends.append(ends[-1] + array.nbytes)
        return ends[-2]

    state, encoder = capture(store, borrow=True), Encoder(store, put_array)
    kinds = store.features.resources
    resources = {key: store.resource(kinds[key]).to_plain(each) for key, each in state._resources.items()}
    document = {
        "kind": _KIND,
        "format": FORMAT,
        "header": header,
        _ART: [
            [name, encoder.data(each, f"sprite {name}")] for name, each in resources.pop(_ART, {}).items()
        ],
        "tables": [encoder.data(_table_data(table, encoder), "a group") for table in state._tables],
        "names": state._names,
        "next_serial": state._next_serial,
        "lineage": state._lineage,
        "resources": {key: encoder.data(value, key) for key, value in resources.items()},
        "esper": [
            [
                id,
                serial,
                [[encoder.class_name(kind), encoder.component(each)] for kind, each in plain.items()],
            ]
            for id, serial, plain in state._esper
        ],
        "next_id": state._next_id,
    }
    text = json.dumps(document, separators=(",", ":")).encode()
    limits.check("unpacked_bytes", ends[-1] + len(text), "bytes in the saved world")
    with atomic_write(path) as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("world.json", text)
            with archive.open("arrays.bin", "w", force_zip64=ends[-1] > 2**30) as member:
                for array in arrays:
                    member.write(array.data)
        limits.check("file_bytes", stream.tell(), "bytes in the saved world")  # or it could not be loaded


@contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name the file in errors, and turn whatever a damaged one causes into a `SaveError`."""
    with in_file(path):
        try:
            yield
        except EcsSpritesError:
            raise
        except Exception as error:
            raise SaveError(f"the saved world is damaged ({type(error).__name__}: {error})") from error


class SavedWorld:
    """An opened file. Use it inside `reading`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        try:
            limits.check("file_bytes", os.stat(path).st_size, "bytes in the file")
            data = Path(path).read_bytes() if Path(path).is_file() else b""
        except OSError as error:
            raise FileError(f"cannot be read: {error.strerror or error}") from None
        if not data.startswith(b"PK"):
            raise SaveError("is not a saved world")
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if "world.json" not in archive.namelist():
                raise SaveError("is not a saved world")
            limits.check(
                "unpacked_bytes", sum(i.file_size for i in archive.infolist()), "bytes in the saved world"
            )
            self._document = json.loads(_member(archive, "world.json"))
            if self._document.get("kind") != _KIND:
                raise SaveError("is not a saved world")
            if self._document["format"] != FORMAT:
                raise SaveError(
                    f"has format {self._document['format']}, and this version of ecs_sprites reads format "
                    f"{FORMAT}; upgrade ecs_sprites"
                )
            self._bytes = _member(archive, "arrays.bin")
        self._unread = len(self._bytes)
        self.header: dict[str, Any] = self._document["header"]

    def snapshot(self, store: Store, classes: Iterable[type]) -> Snapshot:
        """The state, with the handles in its plain components belonging to `store`."""
        document, decoder = self._document, Decoder(store, classes, self._array)
        tables = [_table_from(decoder.decode(table), decoder) for table in document["tables"]]
        limits.check("entities", sum(len(table.serials) for table in tables), "entities")
        if unknown := document["resources"].keys() - store.features.resources.keys():
            raise SaveError(f"holds state that this version of ecs_sprites does not know: {min(unknown)}")
        resources = {key: decoder.decode(value) for key, value in document["resources"].items()}
        resources[_ART] = {name: decoder.decode(data) for name, data in document[_ART]}
        return Snapshot(
            tables,
            {name: int(serial) for name, serial in document["names"].items()},
            int(document["next_serial"]),
            tuple((int(first), int(branch)) for first, branch in document["lineage"]),
            {
                key: store.resource(store.features.resources[key]).from_plain(each)
                for key, each in resources.items()
            },
            [
                (int(id), serial, {decoder.class_named(kind): decoder.decode(each) for kind, each in plain})
                for id, serial, plain in document["esper"]
            ],
            int(document["next_id"]),
            id(store),
        )

    def _array(self, dtype: np.dtype, shape: list[int], offset: int) -> np.ndarray:
        count = math.prod(shape)
        self._unread -= count * dtype.itemsize  # so that a small file cannot name the same bytes many times
        if self._unread < 0 or min(shape, default=0) < 0:
            raise ValueError("its arrays are larger than the file")
        return np.frombuffer(self._bytes, dtype, count, offset).reshape(shape).astype(dtype.newbyteorder("="))


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("unknown compression")  # zipfile does not bound what the other methods expand to
    with archive.open(info) as stream:
        return stream.read(info.file_size + 1)


def _table_data(table: TableState, encoder: Encoder) -> dict[str, Any]:
    return {
        "components": [encoder.class_name(kind) for kind in table.components],
        "serial": table.serial,
        "static": table.static,
        "template": table.template,
        "serials": table.serials,
        "values": {saved_name(field): values for field, values in table.values.items()},
    }


def _table_from(data: dict[str, Any], decoder: Decoder) -> TableState:
    components = tuple(map(decoder.class_named, data["components"]))
    if not all(issubclass(kind, Component) for kind in components):
        raise SaveError(f"one of {', '.join(data['components'])} is no longer a subclass of Component")
    kinds = {kind.__name__: kind for kind in components}
    serials = data["serials"].astype(np.int64, casting="equiv", copy=False)
    values: dict[Field, np.ndarray] = {}
    for key, array in data["values"].items():
        owner, _, name = key.partition(".")
        field = column_named(kinds[owner], name) if owner in kinds else None
        if field is None:
            raise SaveError(f"holds values of the field {key}, which its class no longer has")
        if array.shape not in (field.shape, (len(serials), *field.shape)) or not np.can_cast(
            array.dtype, field.dtype
        ):
            raise SaveError(f"holds {key} as {array.dtype} {array.shape}, which {field!r} cannot take")
        values[field] = array.astype(field.dtype, copy=False)
    serial = None if data["serial"] is None else int(data["serial"])
    template = {name: dict(options) for name, options in data["template"].items()}
    return TableState(components, serial, bool(data["static"]), template, serials, values)
