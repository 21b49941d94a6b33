"""What Pillow does not tell of a TrueType or OpenType file: its characters and its kerning."""

import struct
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice

from ecs_sprites.assets.files import inflate
from ecs_sprites.assets.fonts.glyph import FIRST_NUMBERED
from ecs_sprites.errors import FileError

_MOST_TABLES, _MOST_SUBTABLES = 64, 2048
_SCRIPTS = {"LATIN": b"latn", "CYRIL": b"cyrl", "GREEK": b"grek", "HIRAG": b"kana", "KATAK": b"kana"}
_DAMAGE = (struct.error, KeyError, IndexError, ZeroDivisionError, FileError)
Bytes = bytes | memoryview


class Sfnt:
    """The first font of a file. What is damaged in it counts as absent, as do all the tables of WOFF2."""

    def __init__(self, data: bytes) -> None:
        self.tables: dict[bytes, Bytes] = {}
        with suppress(*_DAMAGE):
            self.tables = dict(islice(_tables(memoryview(data)), _MOST_TABLES))
        self._lookups: dict[bytes, list[list[Bytes]]] = {}

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Each character's glyph number."""
        with suppress(*_DAMAGE):
            cmap = self.tables[b"cmap"]
            found = {
                _word(cmap, start): cmap[start:]
                for platform, encoding, start in _records(cmap, 2, ">HHI")
                if platform == 0 or (platform == 3 and encoding in (1, 10))
            }
            pairs = _wide_ranges(found[12]) if 12 in found else _narrow_ranges(found[4])
            return {chr(code): number for code, number in pairs if number}
        return {}

    @cached_property
    def is_colored(self) -> bool:
        """Whether its glyphs have colours of their own."""
        return bool(self.tables.keys() & {b"CBDT", b"sbix", b"COLR"})

    @cached_property
    def bitmap_sizes(self) -> list[int]:
        """For a font of pictures and not of outlines, the pixels in an em of each set of them."""
        with suppress(*_DAMAGE):
            if table := self.tables.get(b"sbix"):
                return [_word(table, _word(table, 8 + 4 * n, ">I")) for n in range(_word(table, 4, ">I"))]
            if not any(self.tables.get(tag) for tag in (b"glyf", b"CFF ", b"CFF2")):
                table = self.tables.get(b"CBLC") or self.tables[b"EBLC"]
                return [table[8 + 48 * n + 45] for n in range(_word(table, 4, ">I"))]
        return []

    def kerning(self, first: str, second: str) -> float:
        """Ems to add between two characters."""
        with suppress(*_DAMAGE):
            pair, units = (self.numbers[first], self.numbers[second]), _word(self.tables[b"head"], 18)
            names = (unicodedata.name(character, "")[:5] for character in (first, second))
            script = next((_SCRIPTS[name] for name in names if name in _SCRIPTS), b"latn")
            if script not in self._lookups:
                self._lookups[script] = []
                with suppress(*_DAMAGE):
                    self._lookups[script] = _kern_lookups(self.tables[b"GPOS"], script)
            if not self._lookups[script]:
                return _old_kerning(self.tables[b"kern"], *pair) / units
            amounts = ((_pair_value(part, *pair) for part in lookup) for lookup in self._lookups[script])
            return sum(next((value for value in each if value is not None), 0) for each in amounts) / units
        return 0

    def plain(self) -> bytes:
        """The font as a file that is not compressed."""
        return _file(self.tables)

    def numbered(self) -> bytes:
        """The font with a character for every glyph, since Pillow draws only characters."""
        header = struct.pack(">HHHHIHHIII", 0, 1, 3, 10, 12, 12, 0, 28, 0, 1)
        group = struct.pack(">III", FIRST_NUMBERED + 1, FIRST_NUMBERED + 0xFFFF, 1)
        return _file({**self.tables, b"cmap": header + group})


def is_truetype(data: bytes) -> bool:
    """Whether `data` starts as a font that FreeType reads."""
    return data[:4] in (b"\0\1\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2")


def _word(data: Bytes, at: int, kind: str = ">H") -> int:
    return struct.unpack_from(kind, data, at)[0]


def _records(data: Bytes, at: int, kind: str) -> Iterator[tuple]:
    """The records that follow their count."""
    return struct.iter_unpack(kind, data[at + 2 : at + 2 + _word(data, at) * struct.calcsize(kind)])


def _search(data: Bytes, at: int, count: int, size: int, key: int, kind: str = ">H") -> int | None:
    """Where the first record whose leading number is at least `key` starts."""
    index = bisect_left(range(count), key, key=lambda index: _word(data, at + index * size, kind))
    return at + index * size if index < count else None


def _tables(data: memoryview) -> Iterator[tuple[bytes, Bytes]]:
    if data[:4] == b"wOFF":
        for index in range(_word(data, 12)):
            tag, start, packed, size = struct.unpack_from(">4sIII", data, 44 + 20 * index)
            table = data[start : start + packed]
            yield tag, memoryview(inflate(table, size, "a font")) if packed < size else table
    elif data[:4] != b"wOF2":
        at = _word(data, 12, ">I") if data[:4] == b"ttcf" else 0
        for index in range(_word(data, at + 4)):
            tag, _, start, size = struct.unpack_from(">4sIII", data, at + 12 + 16 * index)
            yield tag, data[start : start + size]


def _file(tables: dict[bytes, Bytes]) -> bytes:
    kind = b"OTTO" if tables.keys() & {b"CFF ", b"CFF2"} else b"\0\1\0\0"
    head, body, start = [struct.pack(">4sH6x", kind, len(tables))], [], 12 + 16 * len(tables)
    for tag, table in sorted(tables.items()):
        head.append(struct.pack(">4sIII", tag, 0, start, len(table)))
        body += [table, bytes(-len(table) % 4)]
        start += len(table) + len(body[-1])
    return b"".join([*head, *body])


def _wide_ranges(table: Bytes) -> Iterator[tuple[int, int]]:
    free = 0
    for first, last, number in struct.iter_unpack(">III", table[16 : 16 + 12 * _word(table, 12, ">I")]):
        if free <= first <= last < 0x110000:
            yield from ((code, number + code - first) for code in range(first, last + 1))
            free = last + 1


def _narrow_ranges(table: Bytes) -> Iterator[tuple[int, int]]:
    size, free = _word(table, 6), 0
    for at in range(0, size, 2):
        last, first = _word(table, 14 + at), _word(table, 16 + size + at)
        delta, offset = _word(table, 16 + 2 * size + at), _word(table, 16 + 3 * size + at)
        for code in range(max(first, free), min(last, 0xFFFE) + 1):
            number = _word(table, 16 + 3 * size + at + offset + 2 * (code - first)) if offset else code
            yield code, number and (number + delta) & 0xFFFF
        free = max(free, last + 1)


def _old_kerning(table: Bytes, first: int, second: int) -> int:
    """From the `kern` table, as Windows and as Apple write it."""
    is_apple, total, key = _word(table, 0) == 1, 0, first << 16 | second
    at, header = (8, 8) if is_apple else (4, 6)
    for _ in range(min(_word(table, at - 2), _MOST_TABLES)):
        count, coverage = _word(table, at + header), _word(table, at + 4)
        if coverage != (0 if is_apple else 1):  # not plain horizontal pairs
            at += _word(table, at, ">I") if is_apple else _word(table, at + 2)
            continue
        found = _search(table, at + header + 8, count, 6, key, ">I")
        if found is not None and _word(table, found, ">I") == key:
            total += _word(table, found + 4, ">h")
        at += header + 8 + 6 * count  # its own length overflows in large tables
    return total


def _kern_lookups(gpos: Bytes, script: bytes) -> list[list[Bytes]]:
    """The pair subtables of each lookup of the `kern` feature."""
    scripts, features, lookups = (gpos[_word(gpos, at) :] for at in (4, 6, 8))
    starts = dict(_records(scripts, 0, ">4sH"))
    table = scripts[starts.get(script) or starts.get(b"DFLT") or starts[b"latn"] :]
    used: set[int] = set()
    for (index,) in islice(_records(table[_word(table, 0) :], 4, ">H"), 256):
        tag, start = struct.unpack_from(">4sH", features, 2 + 6 * index)
        if tag == b"kern":
            used.update(number for (number,) in islice(_records(features[start:], 2, ">H"), _MOST_SUBTABLES))
    found, room = [], _MOST_SUBTABLES
    for number in sorted(used):
        lookup, parts = lookups[_word(lookups, 2 + 2 * number) :], []
        for (start,) in islice(_records(lookup, 4, ">H"), room):
            kind, part, room = _word(lookup, 0), lookup[start:], room - 1
            if kind == 9:
                kind, part = _word(part, 2), part[_word(part, 4, ">I") :]
            if kind == 2:
                parts.append(part)
        found += [parts] if parts else []
    return found


def _pair_value(part: Bytes, first: int, second: int) -> int | None:
    """The change of the first glyph's advance; None if this subtable does not have the pair."""
    form, coverage, own, other = struct.unpack_from(">4H", part)
    if (index := _covered(part[coverage:], first)) is None:
        return None
    size = 2 * (own.bit_count() + other.bit_count())
    if form == 1:
        start = _word(part, 10 + 2 * index)
        at = _search(part, start + 2, _word(part, start), 2 + size, second)
        if at is None or _word(part, at) != second:
            return None
        at += 2
    else:
        firsts, seconds, _, columns = struct.unpack_from(">4H", part, 8)
        at = 16 + size * (_class_of(part, firsts, first) * columns + _class_of(part, seconds, second))
    return _word(part, at + 2 * (own & 3).bit_count(), ">h") if own & 4 else 0


def _covered(table: Bytes, glyph: int) -> int | None:
    if _word(table, 0) == 1:
        at = _search(table, 4, _word(table, 2), 2, glyph)
        return (at - 4) // 2 if at is not None and _word(table, at) == glyph else None
    at = _range_of(table, glyph)
    return None if at is None else _word(table, at + 4) + glyph - _word(table, at)


def _class_of(part: Bytes, start: int, glyph: int) -> int:
    table = part[start:]
    if not start:
        return 0
    if _word(table, 0) == 1:
        index = glyph - _word(table, 2)
        return _word(table, 6 + 2 * index) if 0 <= index < _word(table, 4) else 0
    at = _range_of(table, glyph)
    return 0 if at is None else _word(table, at + 4)


def _range_of(table: Bytes, glyph: int) -> int | None:
    """Where the record of first glyph, last glyph and value that holds `glyph` starts."""
    at = _search(table, 6, _word(table, 2), 6, glyph)
    return at - 2 if at is not None and _word(table, at - 2) <= glyph else None
