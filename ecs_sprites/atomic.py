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
    with _writing(path) as target, _hidden_files(target.parent) as hidden:
        hidden.append(new := hidden[0].with_suffix(".tmp"))
        with _synced(new, target) as stream:
            yield stream
        os.replace(new, target)


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """Write every file, or none. They take their places in the order given."""
    with ExitStack() as cleaning, ExitStack() as undoing:
        hidden_in, staged = cache(lambda folder: cleaning.enter_context(_hidden_files(folder))), {}
        # All that needs room on the disk comes before the first old file is touched.
        for number, (path, content) in enumerate(contents.items()):
            with _writing(path) as target:
                hidden = hidden_in(target.parent)
                new, old = (hidden[0].with_suffix(f".{number}.{age}") for age in ("new", "old"))
                hidden += new, old
                staged[path] = new, old, hidden
                with _synced(new, target) as stream:
                    stream.write(content)
                if target.exists():
                    _back_up(target, old)
        for path, (new, old, hidden) in staged.items():
            with _writing(path) as target:
                undoing.callback(_restore, target, new, old, hidden)
                os.replace(new, target)
        undoing.pop_all()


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


def _restore(file: Path, new: Path, old: Path, leftovers: list[Path]) -> None:
    if not new.exists():
        leftovers.remove(old)  # if it cannot be moved back, it is the only copy, and stays
        with suppress(OSError):
            os.replace(old, file) if old.exists() else file.unlink()


@contextmanager
def _hidden_files(folder: Path) -> Iterator[list[Path]]:
    """A list of one writer's files in `folder`, which are removed at the end. Dead writers' go first.

    The first is a lock file that stays open, and that the system lets go of however the process ends.
    The others differ from it only in their extensions.
    """
    _clear_leftovers(folder)
    files = [folder / f".ecs-sprites-{os.urandom(8).hex()}.lock"]
    try:
        with open(files[0], "xb") as stream:
            if sys.platform != "win32":
                with suppress(OSError):  # on a disk with no locks, nothing is cleared either
                    fcntl.flock(stream, fcntl.LOCK_EX)
            yield files
    finally:
        for file in reversed(files):
            with suppress(OSError):
                file.unlink()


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
