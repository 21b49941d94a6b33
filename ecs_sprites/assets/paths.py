"""Finding input files, on disk or in zip archives, in the same way on every operating system."""

from __future__ import annotations

import fnmatch
import itertools
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path, PurePath, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from ecs_sprites.assets.budget import kept_open, one_load, shared
from ecs_sprites.assets.confinement import is_inside_root, real_path, require_inside_root, require_searchable
from ecs_sprites.errors import FileError, suggest
from ecs_sprites.limiting import limits

if TYPE_CHECKING:
    import zipfile


@dataclass(frozen=True)
class Location:
    """A file or folder: `path` on disk or, if `member` is not None, those names inside the zip at `path`."""

    path: Path
    member: tuple[str, ...] | None = None

    @property
    def name(self) -> str:
        """The last part of the path, with accents composed."""
        return composed(self.member[-1] if self.member else self.path.name)

    @property
    def stem(self) -> str:
        """The name without its extension."""
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        """The extension in lower case, with its dot."""
        return PurePosixPath(self.name).suffix.lower()

    @property
    def parent(self) -> Location:
        """The folder that holds this."""
        if self.member:
            return Location(self.path, self.member[:-1])
        return Location(self.path / ".." if self.path.name in ("", "..") else self.path.parent)

    def is_folder(self) -> bool:
        """Whether it is a folder or a whole zip archive."""
        if self.member is None:
            return os.path.isdir(self.path)
        with one_load():
            return not self.member or self.member in open_archive(self.path).folders

    def __str__(self) -> str:
        return str(self.path.joinpath(*self.member or ()))


Place = Location | str | os.PathLike[str]


class OpenZip(NamedTuple):
    """An open zip file and its index."""

    zip: zipfile.ZipFile
    files: dict[tuple[str, ...], zipfile.ZipInfo]
    folders: dict[tuple[str, ...], set[str]]


_Recorder = tuple[set[Path], Callable[[], object]]
_recorders: ContextVar[tuple[_Recorder, ...]] = ContextVar("recorders", default=())


@contextmanager
def recording_reads(on_new: Callable[[], object] = lambda: None) -> Iterator[set[Path]]:
    """Collect the absolute on-disk path of every file and folder that the block reads or looks for."""
    paths: set[Path] = set()
    token = _recorders.set((*_recorders.get(), (paths, on_new)))
    try:
        yield paths
    finally:
        _recorders.reset(token)


def record(path: Path) -> None:
    """Tell every open `recording_reads` of `path`."""
    for paths, on_new in _recorders.get():
        if (absolute := Path(os.path.abspath(path))) not in paths:
            paths.add(absolute)
            on_new()


def open_archive(path: Path) -> OpenZip:
    """The zip file at `path`, which is opened once in a load, so that many members cost linear time."""
    return shared(("archive", path), lambda: _indexed(path))


def _indexed(path: Path) -> OpenZip:
    import zipfile

    record(path)
    try:
        archive = OpenZip(kept_open(zipfile.ZipFile(path)), {}, {(): set()})
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise FileError(f"cannot be read as a zip archive: {error}", file=str(path)) from None
    for info in archive.zip.infolist():
        name = info.filename
        with suppress(UnicodeError):  # macOS writes UTF-8 names without the flag that says so
            name = name if info.flag_bits & 0x800 else name.encode("cp437").decode()
        parts = tuple(part for part in re.split(r"[/\\]", name) if part not in ("", "."))
        limits.check("nesting", len(parts), f"depth of folders in {path}")
        for depth, part in enumerate(parts):
            archive.folders.setdefault(parts[:depth], set()).add(part)
        if name.endswith(("/", "\\")):
            archive.folders.setdefault(parts, set())
        else:
            archive.files[parts] = info
    return archive


def composed(name: str) -> str:
    """`name` with each accent joined to its letter, as it is typed; macOS may store them apart."""
    if name.isascii():
        return name
    with suppress(UnicodeError):  # in an ASCII locale, the bytes of a UTF-8 file name come escaped
        name = name.encode("utf-8", "surrogateescape").decode("utf-8")
    return unicodedata.normalize("NFC", name)


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """A sort key that puts f2 before f10, and ignores case."""
    pieces = re.split(r"([0-9]+)", name.casefold())
    return [(len(p.lstrip("0")), p.lstrip("0")) if odd % 2 else p for odd, p in enumerate(pieces)], name


@one_load()
def resolve(folder: Place, written: Place) -> Location:
    """Find the file or folder that a user wrote as `written`, relative to `folder`.

    Either slash works, and a path may go on into a zip archive. Case must match on every system. A missing
    file is a `FileError` that suggests a near name.
    """
    if isinstance(written, Location):
        return written
    here = _descend(*_start(folder, written), os.fspath(written))
    require_inside_root(here, os.fspath(written))
    return here


def find(folder: Place, written: Place) -> Location | None:
    """As `resolve`, but None if there is no such file."""
    try:
        return resolve(folder, written)
    except FileError as error:
        if error.file is not None:
            raise
        return None


def is_pattern(written: str) -> bool:
    """Whether `written` has a wildcard in it."""
    return any(mark in written for mark in "*?[")


@one_load()
def glob(folder: Place, pattern: Place) -> list[Location]:
    """The files that match `pattern`, in natural order, without hidden ones. ``**`` is any folders."""
    start, parts = _start(folder, written := str(pattern))
    named = tuple(itertools.takewhile(lambda part: not is_pattern(part), parts))
    level, rest = [_descend(start, named, written)], parts[len(named) :]
    picks_from_named_folder = len(rest) == 1 and named[-1:] not in ((), ("..",))
    for index, part in enumerate(rest, 1):
        for here in level if is_pattern(part) and not picks_from_named_folder else ():
            require_searchable(here, folder, written)
        if part == "**":
            level = [each for here in level for each in _walk(here, folder, written)]
            level = [here for here in level if index == len(rest) or here.is_folder()]
        elif is_pattern(part):
            level = [each for here in level for each in _matches(here, part)]
        else:
            level = [found for here in level if (found := _child(here, part, written))]
            for here in level if part == ".." else ():
                require_searchable(here, folder, written)
        level = list(dict.fromkeys(level))
    return [here for here in level if not here.is_folder()]


def children(folder: Location) -> list[Location]:
    """What is in `folder`, in natural order, without hidden files."""
    if not folder.is_folder():
        return []
    require_inside_root(folder, str(folder))
    record(folder.path)
    listing = _listing(folder)
    names = [name for name in listing if not name.startswith(".") and name != "__MACOSX"]
    names.sort(key=lambda name: (natural_key(name.rpartition(".")[0] or name), name))
    return [_join(folder, listing[name]) for name in names]


@one_load()
def files_under(folder: Location, asked_in: Place = ".") -> list[Location]:
    """As `children`, but every file at any depth. `asked_in` is the folder of the scene that names it."""
    return [each for each in _walk(folder, asked_in, str(folder)) if not each.is_folder()]


def files_above(folder: Location, suffix: str) -> list[Location]:
    """The files with that extension in `folder`, or else in the nearest folder above it that has any."""
    here, below = Location(Path(os.path.abspath(folder.path)), folder.member), None
    while here != below and is_inside_root(here):
        found = [_join(here, name) for name in _listing(here).values() if name.lower().endswith(suffix)]
        if found := [each for each in found if not each.name.startswith(".") and not each.is_folder()]:
            return found
        here, below = here.parent if here.member or here.path.name else here, here
    return []


def _descend(here: Location, parts: tuple[str, ...], written: str) -> Location:
    for index, part in enumerate(parts):
        if (found := _child(here, part, written)) is None:
            record(here.path if here.member is not None else here.path.joinpath(*parts[index:]))
            why = _why_missing(here, part) if is_inside_root(here) else ""
            raise FileError(f"cannot find {written}{why}")
        here = found
    return here


def _walk(top: Location, asked_in: Place, written: str) -> Iterator[Location]:
    seen, waiting = set(), [top]
    while waiting:
        here = waiting.pop()
        if here.is_folder():
            if (real := real_path(here)) in seen:  # a link back to a folder already listed
                continue
            seen.add(real)
            require_searchable(here, asked_in, written)
            waiting += reversed(children(here))
        yield here


def _matches(folder: Location, part: str) -> list[Location]:
    if "[" in part and (literal := _child(folder, part, part)):
        return [literal]
    pattern = re.compile(fnmatch.translate(composed(part)))
    return [_entered(each) for each in children(folder) if pattern.match(each.name)]


def _start(folder: Place, written: str | os.PathLike[str]) -> tuple[Location, tuple[str, ...]]:
    text = os.fspath(written)
    if not isinstance(text, str) or not text or "\0" in text:
        raise FileError(f"{text!r} is not a file name")
    path = PurePath(text.replace("\\", "/"))
    if path.anchor:
        return Location(Path(path.anchor)), path.parts[1:]
    if isinstance(folder, Location):
        return folder, path.parts
    return Location(Path(folder)) if os.path.isdir(folder) else resolve(".", folder), path.parts


def _child(folder: Location, name: str, written: str) -> Location | None:
    require_inside_root(os.path.join(str(folder), name), written, passing=True)
    if name == "..":
        is_link = folder.member is None and os.path.islink(folder.path)
        return Location(folder.path / "..") if is_link else folder.parent
    listing = _listing(folder)
    if composed(name) in listing:
        return _entered(_join(folder, listing[composed(name)]))
    # An unlisted name may still open: a Windows short name, or one in a folder that can't be listed.
    opens = folder.member is None and os.path.exists(folder.path / name)
    if opens and (not _other_case(folder, name) or _typed_at_start(folder.path / name)):
        return _entered(_join(folder, name))
    return None


def _typed_at_start(path: Path) -> bool:
    """Whether `path` was spelt by whoever started the program, as in ``__file__``, and not by its author."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    typed = (script, os.getcwd(), *sys.argv, *sys.path, *os.environ.values())
    return any(PurePath(each).parts[: len(path.parts)] == path.parts for each in typed if each)


def _join(folder: Location, name: str) -> Location:
    if folder.member is None:
        return Location(folder.path / name)
    return Location(folder.path, (*folder.member, name))


def _entered(place: Location) -> Location:
    """`place`, or the top folder inside it if it is a zip archive."""
    if place.member is None and os.path.isfile(place.path):
        with suppress(OSError), open(place.path, "rb") as stream:
            if stream.read(4) == b"PK\3\4":
                return Location(place.path, ())
            if place.suffix == ".zip":  # it may have a program in front of it
                import zipfile

                return Location(place.path, () if zipfile.is_zipfile(stream) else None)
    return place


def _listing(folder: Location) -> dict[str, str]:
    """Each name in `folder` as it would be typed, with the name as it is stored. A load lists it once."""
    return shared(folder, lambda: {composed(name): name for name in sorted(_stored_names(folder))})


@one_load()
def _stored_names(folder: Location) -> Iterable[str]:
    if folder.member is not None:
        return open_archive(folder.path).folders.get(folder.member, ())
    with suppress(OSError):
        return os.listdir(folder.path)
    return ()


def _other_case(folder: Location, name: str) -> str | None:
    wanted = composed(name).casefold()
    return next((each for each in _listing(folder) if each.casefold() == wanted), None)


def _why_missing(folder: Location, name: str) -> str:
    if real := _other_case(folder, name):
        return f": the real name is {real}, and case matters"
    if not folder.is_folder():
        if folder.member and folder.suffix == ".zip":
            return ": an archive inside another cannot be read"
        return f": {folder} is not a folder, and cannot be read as a zip archive"
    hint = suggest(name, (each for each in _listing(folder) if not each.startswith(".")))
    return ("" if str(folder) == "." else f" (no {name} in {folder})") + (hint if hint.endswith("?") else "")
