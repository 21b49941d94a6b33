"""Writing a file so that a failure leaves the old one whole."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from ecs_sprites.errors import FileError

if sys.platform == "win32":
    import msvcrt
else:
    import fcntl

_LOCK = re.compile(r"\.ecs-sprites-[0-9a-f]{16}\.lock")


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of `path` only if the block ends without an exception."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise FileError("cannot write: it is not a regular file", file=os.fspath(path))
        with temporary_prefix(target.parent) as prefix:
            temporary = Path(f"{prefix}tmp")
            try:
                with synced(temporary) as stream:
                    yield stream
                with suppress(OSError):
                    temporary.chmod(stat.S_IMODE(target.stat().st_mode))
                os.replace(temporary, target)
            finally:
                with suppress(OSError):
                    temporary.unlink()
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from error


@contextmanager
def synced(path: Path) -> Iterator[BinaryIO]:
    """Open a new file, whose content is on the disk when the block ends."""
    with open(path, "x+b") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())


@contextmanager
def taking_turns(lock: Path) -> Iterator[None]:
    """A block that only one thread or process is in at a time, of those that name the file `lock`."""
    with open(lock, "ab") as stream:
        if sys.platform == "win32":
            msvcrt.locking(stream.fileno(), msvcrt.LK_LOCK, 1)
        else:
            with suppress(OSError):  # some network disks have no locks
                fcntl.flock(stream, fcntl.LOCK_EX)
        yield


@contextmanager
def temporary_prefix(folder: Path) -> Iterator[str]:
    """How the paths of one writer's hidden files in `folder` begin. Those of dead writers are removed first.

    A writer keeps a lock file open, which the system lets go of however the process ends.
    """
    _clear_leftovers(folder)
    lock = folder / f".ecs-sprites-{os.urandom(8).hex()}.lock"
    try:
        with open(lock, "xb") as stream:
            if sys.platform != "win32":
                with suppress(OSError):  # on a disk with no locks, nothing is cleared either
                    fcntl.flock(stream, fcntl.LOCK_EX)
            yield str(lock).removesuffix("lock")
    finally:
        with suppress(OSError):
            lock.unlink()


def _clear_leftovers(folder: Path) -> None:
    try:
        names = os.listdir(folder)
    except OSError:
        return
    for lock in filter(_LOCK.fullmatch, names):
        with suppress(OSError):  # its writer is alive
            if sys.platform != "win32":  # Windows refuses to remove an open file
                with open(folder / lock, "r+b") as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            (folder / lock).unlink()
            for name in names:
                if name != lock and name.startswith(lock.removesuffix("lock")):
                    (folder / name).unlink(missing_ok=True)
