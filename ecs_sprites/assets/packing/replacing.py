"""Replacing several files so that a failure leaves all the old ones as they were."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from ecs_sprites.atomic import atomic_write
from ecs_sprites.errors import FileError


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """Write every file, or none. They take their places in the order given."""
    token = os.urandom(4).hex()
    targets = {path: Path(os.path.realpath(path)) for path in contents}
    staged = {
        path: to.with_name(f".{to.name[:100]}.{token}.{n}.new")
        for n, (path, to) in enumerate(targets.items())
    }
    backups = {path: new.with_suffix(".old") for path, new in staged.items()}
    touched: list[Path] = []
    try:
        # All that needs room on the disk comes before the first old file is touched.
        for path, content in contents.items():
            with atomic_write(staged[path]) as stream:
                stream.write(content)
            if targets[path].exists():
                _back_up(targets[path], backups[path])
                with suppress(OSError):
                    shutil.copymode(targets[path], staged[path])
        for path in contents:
            touched.append(path)
            os.replace(staged[path], targets[path])
    except BaseException as error:
        for undone in reversed(touched):
            if not staged[undone].exists() and not _restore(targets[undone], backups[undone]):
                del backups[undone]  # now the only copy of the old file, so it stays
        if isinstance(error, FileError):
            error.file = os.fspath(path)
        elif isinstance(error, OSError):
            raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from error
        raise
    finally:
        for leftover in (*staged.values(), *backups.values()):
            with suppress(OSError):
                leftover.unlink()


def _back_up(file: Path, backup: Path) -> None:
    try:
        os.link(file, backup)
    except OSError:  # FAT and some network disks have no hard links
        shutil.copy2(file, backup)


def _restore(file: Path, backup: Path) -> bool:
    try:
        if backup.exists():
            os.replace(backup, file)
        else:
            file.unlink()
    except OSError:
        return False
    return True
