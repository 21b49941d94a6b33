"""What must not reach players: the author's hidden files and saves, and the paths of their machine."""

import os
import re
import stat
import sys
import zipfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from ecs_sprites.errors import FileError


def why_private(path: Path, base: Path) -> str | None:
    """Why the file is private, if it is. Folders on the way to it from `base` can make it hidden."""
    for each in (path, *path.parents):
        if base.is_relative_to(each) or each == each.parent:
            break
        attributes = getattr(each.stat(), "st_file_attributes", 0)
        if each.name.startswith(".") or attributes & stat.FILE_ATTRIBUTE_HIDDEN:
            return "hidden"
    return "a saved game" if _is_save(path) else None


def _is_save(path: Path) -> bool:
    if ".esw" in path.name.lower():  # also a damaged one, or a backup
        return True
    with suppress(OSError, ValueError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return sorted(archive.namelist()) == ["arrays.bin", "world.json"]
    return False


def places_in_build(script: Path, files: Collection[Path]) -> dict[Path, Path]:
    """Where each file goes, so that relative paths lead where they did. An absolute one is refused.

    A folder above the script keeps its name only if one of the files spells it, since it may be the user's.
    """
    try:
        root = Path(os.path.commonpath([path.parent for path in files]))
    except ValueError:
        raise FileError("reads files on another drive; move them beside it", file=str(script)) from None
    absolute = _absolute_paths({Path.home(), *(path.parent for path in files)})
    unspelt = {folder for folder in {*script.parent.parents, Path.home()} if root in folder.parents}
    for path in sorted(files):
        text = text_of(path.read_bytes())
        if found := absolute.search(text):
            message = f"names {found[0]}, a path of this machine, which players do not have; make it relative"
            raise FileError(message, file=str(path), line=text.count("\n", 0, found.start()) + 1)
        unspelt = {folder for folder in unspelt if folder.name not in text}

    def place(path: Path) -> Path:
        return Path() if path == root else place(path.parent) / ("_" if path in unspelt else path.name)

    return {path: place(path) for path in files}


def _absolute_paths(folders: Collection[Path]) -> re.Pattern[str]:
    """Finds a path that starts as one of `folders` does, such as /home/ada."""
    starts = {(each.drive, *each.parts[1:3]) for each in folders if len(each.parts) > 2}
    spelt = "|".join(r"[/\\]+".join(map(re.escape, start)) for start in starts) or "(?!)"
    return re.compile(
        rf"(?<![\w./\\}}])(?:{spelt})(?![\w.-])[^\"'\s<]*", re.IGNORECASE if os.name == "nt" else 0
    )


def text_of(data: bytes) -> str:
    """A text file's content, and nothing for any other."""
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16", "replace")
    return "" if b"\0" in data[:1024] else data.decode("utf-8", "replace")


def hide_home(folder: Path) -> None:
    """In the frozen Python in `folder`, blank the user's name where it says where it was installed."""
    home, prefix = os.fsencode(Path.home()), os.fsencode(sys.base_prefix)
    if not prefix.startswith(home + b"/"):
        return
    blanked = b"/".ljust(len(home), b"_") + prefix[len(home) :]  # as long, so that a library stays whole
    # A library of macOS is signed, and cannot be changed.
    libraries = folder.rglob("*.so*") if sys.platform == "linux" else ()
    for path in (*folder.glob("_sysconfigdata*.py"), *libraries):
        if not path.is_symlink() and path.is_file() and prefix in (data := path.read_bytes()):
            path.write_bytes(data.replace(prefix, blanked))
