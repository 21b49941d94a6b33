"""The one place where input files come in: as bytes, text, JSON, XML or TOML.

Every reader takes a `Location` from `resolve`, or a plain path.
"""

from __future__ import annotations

import io
import os
import re
import stat
import struct
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from ecs_sprites.assets.budget import ENTRY_BYTES, afford, earn, one_load
from ecs_sprites.assets.confinement import require_inside_root
from ecs_sprites.assets.paths import Location, Place, composed, open_archive, record, resolve
from ecs_sprites.assets.paths import recording_reads as recording_reads
from ecs_sprites.errors import EcsSpritesError, EcsSpritesWarning, FileError, LimitError
from ecs_sprites.limiting import limits

if TYPE_CHECKING:
    from xml.etree import ElementTree

# Where several fit, the first is meant. Latin-1 stands for Windows-1252 with bytes that Python's table lacks.
_PREFERRED = ["utf_8", "cp1252", "latin_1"]
_ENCODINGS = [*_PREFERRED, "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LONG_KEY = r"""(?m)^[ \t\[]*+((?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+') *+\. *+){9,})"""
_DECLARED = rb"""(?i)\s*<\?xml[^>]*encoding\s*=\s*["'](?!utf)([\w.-]+)"""


@contextmanager
def in_file(file: Place, line: int | None = None) -> Iterator[None]:
    """Give `file` and `line` to any error of ours from the block that has no file yet."""
    try:
        yield
    except EcsSpritesError as error:
        if error.file is None:
            error.file, error.line = str(file), error.line or line
        raise
    except MemoryError:
        raise FileError("there is not enough memory to read it", file=str(file)) from None


def warn(file: Place, message: str) -> None:
    """Warn that `file` was read, but not quite as it asks."""
    warnings.warn(f"{file}: {message}", EcsSpritesWarning, stacklevel=2)


@one_load()
def read_bytes(file: Place) -> bytes:
    """All of a file or zip member, within `limits.file_bytes` and `limits.unpacked_bytes`."""
    place = resolve(".", file)
    require_inside_root(place, str(place))
    record(place.path)
    with in_file(place):
        if place.is_folder():
            raise FileError("is a folder or archive, where a file is needed")
        try:
            if place.member is not None:
                return _read_member(place, place.member)
            status = os.stat(place.path)
            if not stat.S_ISREG(status.st_mode):
                raise FileError("is not an ordinary file")
            limits.check("file_bytes", status.st_size, "bytes in the file")
            earn((status.st_dev, status.st_ino or place), status.st_size)
            data = place.path.read_bytes()
        except OSError as error:
            raise FileError(f"cannot be read: {error.strerror or error}") from None
        if data.startswith(b"version https://git-lfs"):
            raise FileError("is a Git LFS pointer, not the file itself; run git lfs pull")
        return data


def _read_member(place: Location, member: tuple[str, ...]) -> bytes:
    import zipfile

    archive = open_archive(place.path)
    info = archive.files.get(member)
    if info is None:
        raise FileError("is not in the archive")
    if info.flag_bits & 1:
        raise FileError("is protected by a password, which is not supported")
    limits.check("unpacked_bytes", info.file_size, "bytes in the zip member")
    limits.check("file_bytes", info.file_size, "bytes in the zip member")
    earn((place.path, member), min(info.compress_size, os.path.getsize(place.path)))
    afford(2 * info.file_size, "the zip member")
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile puts no bound on what one read of the other methods expands to.
        method = {9: "Deflate64", 12: "bzip2", 14: "LZMA"}.get(info.compress_type, info.compress_type)
        raise FileError(f"zip compression method {method} is not supported; use Deflate")
    try:
        with archive.zip.open(info) as stream:
            return stream.read(info.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise FileError(f"cannot be unpacked: {error}") from None


class Cursor(io.BytesIO):
    """A little-endian binary file. Taking more than it has is a `FileError`."""

    def take(self, count: int) -> bytes:
        """The next `count` bytes."""
        if len(data := self.read(min(count, 2**31 - 1))) != count:
            raise FileError("is cut short or damaged")
        return data

    def unpack(self, layout: str) -> tuple[Any, ...]:
        """The next values, in the `struct` `layout`."""
        return struct.unpack(f"<{layout}", self.take(struct.calcsize(f"<{layout}")))


def inflate(data: bytes | memoryview, size: int, what: str) -> bytes:
    """Exactly `size` bytes from a zlib or gzip stream; no more than that is ever expanded."""
    limits.check("unpacked_bytes", size, f"bytes in {what}")
    try:
        unpacked = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, size) if size else b""
    except zlib.error as error:
        raise FileError(f"{what} is damaged: {error}") from None
    if len(unpacked) < size:
        raise FileError(f"{what} is cut short: it has {len(unpacked):,} of {size:,} bytes")
    return unpacked


def decode_text(data: bytes) -> str:
    """Text from UTF-8, UTF-16, UTF-32 or Windows-1252, with composed accents and ``\\n`` ending its lines."""
    from charset_normalizer import from_bytes

    # Parsing makes an object for about each of these marks, and a zip can hold millions in a few bytes.
    afford(8 * len(data) + 2 * ENTRY_BYTES * sum(map(data.count, b"<[{\n")), "the text, once it is parsed")
    # Its own threshold and ranking are made for prose, and misread UTF-8 that is mostly symbols.
    fits = from_bytes(data, threshold=3, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    if not fits:
        raise FileError("is not text in UTF-8, UTF-16, UTF-32 or Windows-1252")
    text = str(min(fits, key=lambda fit: [name not in fit.could_be_from_charset for name in _PREFERRED]))
    return re.sub(r"\r\r?\n|\r", "\n", composed(text.lstrip("\ufeff").rstrip("\x1a\0")))


def read_text(file: Place) -> str:
    """A text file, however it was saved; see `decode_text`."""
    with in_file(file):
        return decode_text(read_bytes(file))


def read_json(file: Place) -> Any:
    """A JSON file. Of repeated keys, the last counts."""
    return parse_json(read_text(file), file)


def parse_json(text: str, file: Place, pairs: Callable[[list[tuple[str, Any]]], Any] | None = None) -> Any:
    """Parse the JSON `text` of `file`. `pairs` makes each object from its keys and values."""
    import json

    with _parsing(file):
        try:
            return _shallow(json.loads(text, object_pairs_hook=pairs))
        except json.JSONDecodeError as error:
            cause = error.msg
            if text.startswith(("//", "/*", "#"), error.pos):
                cause = "comments are not allowed; remove them"
            elif text.startswith(("]", "}"), error.pos) and text[: error.pos].rstrip().endswith(","):
                cause = "remove the comma after the last item"
            raise FileError(f"not valid JSON: {cause} (column {error.colno})", line=error.lineno) from None
        except ValueError:
            raise FileError("not valid JSON: a number is too long") from None


def parse_toml(text: str, file: Place) -> dict[str, Any]:
    """Parse the TOML `text` of `file`."""
    import tomllib

    with _parsing(file):
        # tomllib takes quadratic time and memory over the parts of one dotted key.
        for key in re.finditer(_LONG_KEY, text):
            limits.check("nesting", key[1].count("."), "depth of nesting")
        try:
            return _shallow(tomllib.loads(text))
        except ValueError as error:
            found = re.fullmatch(r"(.*) \(at (?:line (\d+), (column \d+)|end of document)\)", str(error))
            if found is None:
                raise FileError(f"not valid TOML: {error}") from None
            line = int(found[2]) if found[2] else text.rstrip("\n").count("\n") + 1
            raise FileError(f"not valid TOML: {found[1]} ({found[3] or 'at the end'})", line=line) from None


def parse_xml(data: bytes, file: Place) -> ElementTree.Element:
    """Parse the XML `data` of `file`, dropping the prefixes of tags. Declaring an entity is an error."""
    from xml.etree import ElementTree
    from xml.parsers import expat

    builder, parser, open_tags = ElementTree.TreeBuilder(), expat.ParserCreate(), list[str]()

    def start(tag: str, attributes: dict[str, str]) -> None:
        open_tags.append(builder.start(tag.rpartition(":")[2], attributes).tag)
        limits.check("nesting", len(open_tags), "depth of nesting")

    def refuse_entity(name: str, *_: object) -> None:
        message = f"declares the XML entity {name}; entity expansion is refused"
        raise LimitError(message, line=parser.CurrentLineNumber + skipped)

    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: builder.end(open_tags.pop())
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    parser.buffer_text = parser.specified_attributes = True
    if declared := re.match(_DECLARED, data):
        with suppress(LookupError, ValueError):  # an editor may have saved it in another encoding since
            data = data.decode(declared[1].decode()).encode()
    with in_file(file):
        text = decode_text(data)
        skipped = text.count("\n", 0, len(text) - len(text.lstrip()))
        try:
            parser.Parse(text.lstrip(), True)
        except expat.ExpatError as error:
            message = f"not valid XML: {expat.ErrorString(error.code)}"
            raise FileError(message, line=error.lineno + skipped) from None
    return builder.close()


@contextmanager
def _parsing(file: Place) -> Iterator[None]:
    try:
        with in_file(file):
            yield
    except RecursionError:
        message = f"nested deeper than the limit of {limits.nesting} (ecs_sprites.limits.nesting)"
        raise LimitError(message, file=str(file)) from None


def _shallow(document: Any) -> Any:
    level, depth = [document], 0
    while level := [each for each in level if isinstance(each, dict | list)]:
        depth += 1
        limits.check("nesting", depth, "depth of nesting")
        level = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
    return document
