"""The folder that a build writes, which only ever takes the place of an earlier build."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ecs_sprites.atomic import temporary_prefix
from ecs_sprites.errors import FileError

NOT_A_BUILD = "exists and is not an earlier build; choose another with -o"


def check_output(folder: Path, mark: str | Path) -> None:
    """Refuse a `folder` that is in use, unless it has the file or folder `mark`, which every build has."""
    if folder.exists() and not (folder / mark).exists() and (folder.is_file() or any(folder.iterdir())):
        raise FileError(NOT_A_BUILD, file=str(folder))


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A hidden folder in `parent` for this block. If the process is killed, the next one removes it."""
    parent.mkdir(parents=True, exist_ok=True)
    with temporary_prefix(parent.absolute()) as prefix:
        (folder := Path(f"{prefix}work")).mkdir()
        yield folder


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """A new folder in a scratch folder. It takes the place of `folder` if the block ends well."""
    with scratch_folder(folder.parent) as scratch:
        yield scratch / "new"
        if folder.exists():
            folder.rename(scratch / "old")
        (scratch / "new").rename(folder)


def write_file(path: Path, data: bytes) -> None:
    """Write a file, and make the folders that lead to it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
