"""Writing a file so that a failure leaves the old one whole."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ecs_sprites.errors import FileError


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` only if the block ends without an exception."""
    target = Path(os.path.realpath(path))
    temporary = target.parent / f".{target.name[:100]}.{os.urandom(4).hex()}.tmp"
    try:
        if target.exists() and not target.is_file():
            raise FileError("cannot write: it is not a regular file", file=os.fspath(path))
        with open(temporary, "x+b") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        with suppress(OSError):
            temporary.chmod(stat.S_IMODE(target.stat().st_mode))
        os.replace(temporary, target)
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()
