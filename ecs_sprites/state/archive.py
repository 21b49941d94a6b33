"""The file of saved worlds: a zip of ``world.json``, and of ``arrays.bin`` with the bytes of its arrays."""

import io
import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ecs_sprites.assets.files import in_file
from ecs_sprites.atomic import atomic_write
from ecs_sprites.errors import EcsSpritesError, FileError, InvalidValueError, SaveError
from ecs_sprites.limiting import limits
from ecs_sprites.state.migrations import migrate

FORMAT = 3
WORLD, SCENES = "ecs_sprites world", "ecs_sprites scenes"
_LOADED_BY = {
    WORLD: "one world; open it with load_world or World.load",
    SCENES: "a director's scenes; open it with Director.load",
}


class ArchiveWriter:
    """Gathers arrays, and then writes them with the document that refers to them."""

    def __init__(self, kind: str, version: int | str | None) -> None:
        if isinstance(version, bool) or not isinstance(version, int | str | None):
            raise InvalidValueError(f"expected a whole number or a string, got {version!r}", key=("version",))
        self._head = {"kind": kind, "format": FORMAT, "version": version}
        self._arrays: dict[int, np.ndarray] = {}
        self._size = 0

    def put_array(self, array: np.ndarray) -> int:
        """Take a copy of a little-endian array, and return its offset."""
        offset, self._size = self._size, self._size + array.nbytes
        self._arrays[offset] = array.reshape(-1).view(np.uint8).copy()
        return offset

    def get_array(self, dtype: np.dtype, shape: list[int], offset: int) -> np.ndarray:
        """What `Archive.get_array` will give."""
        data = self._arrays[offset][: math.prod(shape) * dtype.itemsize]
        return data.view(dtype).reshape(shape).astype(dtype.newbyteorder("="))

    def write(self, path: str | os.PathLike[str], document: dict[str, Any]) -> None:
        """Write the file, atomically."""
        _require_replaceable(path)
        text = json.dumps({**self._head, **document}, separators=(",", ":")).encode()
        limits.check("unpacked_bytes", self._size + len(text), "bytes in the saved world")
        with atomic_write(path) as stream:
            with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                archive.writestr("world.json", text)
                with archive.open("arrays.bin", "w", force_zip64=self._size > 2**30) as member:
                    for array in self._arrays.values():
                        member.write(array.data)
            limits.check("file_bytes", stream.tell(), "bytes in the saved world")  # or it could not be loaded


def _require_replaceable(path: str | os.PathLike[str]) -> None:
    """Refuse a file that is neither empty nor a save, whole or damaged."""
    if not os.path.isfile(path):
        return
    try:
        with open(path, "rb") as stream:
            head = stream.read(64)
            try:
                is_save = sorted(zipfile.ZipFile(stream).namelist()) == ["arrays.bin", "world.json"]
            except (zipfile.BadZipFile, ValueError, NotImplementedError):
                is_save = head.startswith(b"PK") and b"world.json".startswith(head[30:40])
                stream.seek(0)
                is_save |= not (any(head) or stream.read().strip(b"\0"))  # as a power cut may leave it
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from None
    if not is_save:
        raise FileError("exists and is not a saved game; choose another name", file=os.fspath(path))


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


class Archive:
    """An opened file. Use it inside `reading`."""

    def __init__(self, path: str | os.PathLike[str], kind: str | None) -> None:
        """With no `kind`, any will do, and of any format, but its arrays are not read."""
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
            size = sum(each.file_size for each in archive.infolist())
            limits.check("unpacked_bytes", size, "bytes in the saved world")
            self.document: dict[str, Any] = json.loads(_member(archive, "world.json"))
            found, number = self.document.get("kind"), self.document.get("format")
            if found not in (WORLD, SCENES):
                raise SaveError("is not a saved world")
            if kind is None:
                return
            if number not in range(1, FORMAT + 1):
                known = f"this version of ecs_sprites reads formats up to {FORMAT}"
                raise SaveError(f"has format {number}, and {known}; upgrade ecs_sprites")
            if kind != found:
                raise SaveError(f"holds {_LOADED_BY[found]}")
            migrate(self.document)
            self._bytes = _member(archive, "arrays.bin")
        self.rewind()

    def rewind(self) -> None:
        """Let its arrays be read once more."""
        self._unread = len(self._bytes)

    def get_array(self, dtype: np.dtype, shape: list[int], offset: int) -> np.ndarray:
        """A copy of one of its arrays."""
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
