"""Writing files so that a failure leaves the old ones whole."""

import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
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
    with _writing(path) as target, temporary_prefix(target.parent) as prefix:
        with _synced(new := Path(f"{prefix}tmp"), target) as stream:
            yield stream
        os.replace(new, target)


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """Write every file, or none. They take their places in the order given."""
    with ExitStack() as locks, ExitStack() as undoing:
        prefix_in, staged = cache(lambda folder: locks.enter_context(temporary_prefix(folder))), {}
        # All that needs room on the disk comes before the first old file is touched.
        for number, (path, content) in enumerate(contents.items()):
            with _writing(path) as target:
                new = staged[path] = Path(f"{prefix_in(target.parent)}{number}.new")
                with _synced(new, target) as stream:
                    stream.write(content)
                undoing.callback(_restore, target, new, new.with_suffix(".old"))
                if target.exists():
                    _back_up(target, new.with_suffix(".old"))
        for path, new in staged.items():
            with _writing(path) as target:
                os.replace(new, target)
        undoing.pop_all()
        for new in staged.values():
            _remove(new.with_suffix(".old"))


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
    """How the paths of one writer's hidden files in `folder` begin. They go at the end, as do dead writers'.

    A writer keeps a lock file open, which the system lets go of however the process ends.
    """
    _clear_leftovers(folder)
    prefix = f".ecs-sprites-{os.urandom(8).hex()}."
    try:
        with open(folder / f"{prefix}lock", "xb") as stream:
            if sys.platform != "win32":
                with suppress(OSError):  # on a disk with no locks, nothing is cleared either
                    fcntl.flock(stream, fcntl.LOCK_EX)
            yield str(folder / prefix)
    finally:
        for name in {*_names(folder), f"{prefix}lock"}:
            # A backup that could not be moved back is the only copy of its file.
            if name.startswith(prefix) and not name.endswith(".old"):
                _remove(folder / name)


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """The file that `path` leads to. The system's errors in the block become ours."""
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise OSError("it is not a regular file")
        yield target
    except OSError as error:
        raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from error


@contextmanager
def _synced(path: Path, like: Path) -> Iterator[BinaryIO]:
    """Open a new file, which is on the disk, with the permissions of `like`, when the block ends."""
    with open(path, "x+b") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    with suppress(OSError):
        path.chmod(stat.S_IMODE(like.stat().st_mode))


def _back_up(file: Path, backup: Path) -> None:
    try:
        os.link(file, backup)
    except OSError:  # FAT and some network disks have no hard links
        import shutil

        shutil.copy2(file, backup)


def _restore(file: Path, new: Path, old: Path) -> None:
    with suppress(OSError):
        if new.exists():
            old.unlink()
        elif old.exists():
            os.replace(old, file)
        else:
            file.unlink()


def _names(folder: Path) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            import shutil  # slow to load, and seldom needed

            shutil.rmtree(path)
        else:
            path.unlink()


def _clear_leftovers(folder: Path) -> None:
    for lock in filter(_LOCK.fullmatch, names := _names(folder)):
        with suppress(OSError):  # its writer is alive
            if sys.platform != "win32":  # Windows refuses to remove an open file
                with open(folder / lock, "r+b") as stream:
                    fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            (folder / lock).unlink()
            for name in names:
                if name.startswith(lock.removesuffix("lock")):
                    _remove(folder / name)
