"""Replacing several files so that a failure leaves all the old ones as they were."""

import os
import shutil
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from ecs_sprites.atomic import synced, temporary_prefix
from ecs_sprites.errors import FileError


def replace_together(contents: Mapping[Path, bytes]) -> None:
    """Write every file, or none. They take their places in the order given."""
    targets = {path: Path(os.path.realpath(path)) for path in contents}
    locks = ExitStack()
    prefixes: dict[Path, str] = {}
    staged: dict[Path, Path] = {}
    backups: dict[Path, Path] = {}
    touched: list[Path] = []
    try:
        # All that needs room on the disk comes before the first old file is touched.
        for number, (path, content) in enumerate(contents.items()):
            if (folder := targets[path].parent) not in prefixes:
                prefixes[folder] = locks.enter_context(temporary_prefix(folder))
            staged[path] = Path(f"{prefixes[folder]}{number}.new")
            backups[path] = staged[path].with_suffix(".old")
            with synced(staged[path]) as stream:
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
        if isinstance(error, OSError):
            raise FileError(f"cannot write: {error.strerror or error}", file=os.fspath(path)) from error
        raise
    finally:
        for leftover in (*staged.values(), *backups.values()):
            with suppress(OSError):
                leftover.unlink()
        locks.close()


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
