# cython: infer_types=True
"""From many tables' columns to the attributes of the draw list, and the order of its rows.

Attributes are known by their number, and sets of them are bits.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.ecs_sprites.kernels.tables import (
    ColumnMemory,
    FieldLayout,
    TableMemory,
    address,
    column_at,
    prefetch,
    revision_of,
)
from cython.cimports.libc.stdint import int16_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset

LAYER_BIT = 48
"""A row's key is its layer, shifted so far, plus twice its place in spawn order."""
Part = cython.struct(
    attribute=cython.int,
    field=cython.int,
    offset=cython.int,
    shift=cython.int,
    bits=cython.int,
    length=cython.int,
)


@cython.final
@cython.cclass
class Recipe:
    """How attributes are made of fields."""

    fields: tuple
    field: cython.p_void[64]
    field_count: cython.int
    layer: cython.int
    style: cython.int
    parts: Part[64]
    sizes: cython.int[16]
    starts: cython.int[17]
    """Each attribute's first part."""
    attributes: cython.int[64]
    """Those that each field is a part of."""

    def __init__(
        self, fields: tuple[Any, ...], sizes: list[int], parts: list[Any], layer: int, style: int
    ) -> None:
        """Each part is an attribute, a field, a byte in that field, a place in the attribute, bits and bytes.

        A part with bits has a bit as its place. One with none has a byte.

        `layer` is a field. `style` is the attribute that gains a source's own bits.
        """
        if len(sizes) > 16 or max(len(parts), len(fields)) > 64 or max(sizes) > 16:
            raise ValueError("GL promises only 16 attributes, of 16 bytes")
        self.fields, self.layer, self.style = fields, layer, style
        self.field_count = len(fields)
        for index in range(self.field_count):
            field: FieldLayout = fields[index]
            self.field[index] = cython.cast(cython.p_void, field)
        for index, size in enumerate(sizes):
            self.sizes[index] = size
        for index, part in enumerate(sorted(parts)):
            self.parts[index] = Part(part[0], part[1], part[2], part[3], part[4], part[5])
            self.attributes[part[1]] |= 1 << part[0]
        for index in range(17):
            self.starts[index] = len([part for part in parts if part[0] < index])

    @cython.cfunc
    def touched(self) -> uint64_t:
        """The fields that are in use anywhere. No other column need be looked at."""
        fields: uint64_t = 0
        index: cython.int
        for index in range(self.field_count):
            fields |= cython.cast(uint64_t, cython.cast(FieldLayout, self.field[index]).touched > 0) << index
        return fields


@cython.cclass
class SourceMemory:
    """One table's rows, as `poll` last found them."""

    table = cython.declare(TableMemory, visibility="readonly")
    rows = cython.declare(object, visibility="readonly")
    count = cython.declare(cython.Py_ssize_t, visibility="readonly")
    changed = cython.declare(cython.int, visibility="readonly")
    varying = cython.declare(cython.int, visibility="readonly")
    used = cython.declare(uint64_t, visibility="readonly")
    moved = cython.declare(cython.bint, visibility="readonly")
    layer = cython.declare(object, visibility="readonly")
    rank = cython.declare(int64_t, visibility="readonly")
    owners = cython.declare(object, visibility="public")
    blended = cython.declare(dict, visibility="readonly")
    recipe: Recipe
    own_style: uint32_t
    epoch: int64_t
    blended_fields: uint64_t
    picked: cython.p_Py_ssize_t
    columns: list
    column: cython.p_void[64]
    revisions: int64_t[64]

    def __init__(self, recipe: Recipe, table: TableMemory, own_style: uint32_t) -> None:
        self.recipe, self.table, self.own_style, self.epoch = recipe, table, own_style, -1
        self.columns, self.blended, self.moved, self.layer = [None] * len(recipe.fields), {}, True, 0

    def poll(self, blended: Any = None):
        """Catch up with the table. `blended` has columns to draw in place of its own."""
        self._poll(blended, self.recipe.touched())

    @cython.cfunc
    def _poll(self, blended: object, touched: uint64_t) -> cython.int:
        table, recipe = self.table, self.recipe
        self.moved, self.epoch, self.changed = self.epoch != table.epoch, table.epoch, 0
        fields: uint64_t = self.blended_fields
        index: cython.int
        if blended is not None or self.blended_fields:
            self.blended, self.blended_fields = blended or {}, 0
            for field in self.blended:
                self.blended_fields |= cython.cast(uint64_t, 1) << cython.cast(
                    cython.int, recipe.fields.index(field)
                )
            fields |= self.blended_fields
        watched: uint64_t = touched | self.used | fields
        for index in range(recipe.field_count if self.moved else 0):
            found = column_at(table, cython.cast(FieldLayout, recipe.field[index]))
            if not found or found != self.column[index]:
                column = table.need(recipe.fields[index])
                self.columns[index] = column  # which keeps it alive
                self.column[index], self.revisions[index] = cython.cast(cython.p_void, column), -1
                watched |= cython.cast(uint64_t, 1) << index
        self.varying = self.used = 0
        for index in range(recipe.field_count):
            if not watched >> index & 1:
                continue
            column = cython.cast(ColumnMemory, self.column[index])
            revision: int64_t = revision_of(column)
            if revision != self.revisions[index] or fields >> index & 1:
                fields |= cython.cast(uint64_t, 1) << index
                self.changed |= recipe.attributes[index]
                self.revisions[index] = revision
            varies: cython.bint = column.stride or self.blended_fields >> index & 1
            self.varying |= recipe.attributes[index] if varies else 0
            self.used |= cython.cast(uint64_t, varies or not column.is_default) << index
        if self.moved:
            self.changed |= self.varying
            self.count = table.count if self.rows is None else len(self.rows)
        if self.moved or fields >> recipe.layer & 1:
            self._find_layer()
        return 0

    def show(self, rows: Any) -> None:
        """Draw only `rows`, or all for None."""
        if rows is not self.rows:
            if rows is not None and (rows.dtype != np.intp or rows.ndim != 1):
                raise TypeError("expected row numbers")
            self.picked = cython.NULL if rows is None else cython.cast(cython.p_Py_ssize_t, address(rows, 0))
            self.rows, self.moved = rows, True
            self.count = self.table.count if rows is None else len(rows)
            self.changed |= self.varying

    def value(self, attribute: cython.int) -> Any:
        """The bytes of the one value that all rows have of an attribute; None if they may differ."""
        if self.epoch < 0 or self.varying >> attribute & 1:
            return None
        one = cython.declare(uint32_t[4])
        self._write(attribute, cython.cast(cython.p_char, one), cython.NULL, 1)
        return cython.cast(cython.p_char, one)[: self.recipe.sizes[attribute]]

    @cython.cfunc
    def _find_layer(self):
        column = cython.cast(ColumnMemory, self.column[self.recipe.layer])
        layers, differs = cython.cast(cython.pointer(int16_t), column.at), cython.cast(cython.int, 0)
        for row in range(self.table.count if column.stride else 0):
            differs |= layers[row] ^ layers[0]
        is_one: cython.bint = not column.stride or (self.table.count and not differs)
        first: int64_t = (
            self.table.uid if self.table.uid is not None else self.table.uid_at[0] if self.table.count else 0
        )
        self.moved, self.layer = True, layers[0] if is_one else None
        self.rank = (layers[0] if is_one else 0) * (cython.cast(int64_t, 1) << 48) + 2 * first

    @cython.cfunc
    def _check(self) -> cython.int:
        """Its rows must still be in the table."""
        last = self.count - 1 if self.picked == cython.NULL or not self.count else self.picked[self.count - 1]
        if self.epoch != self.table.epoch or last >= self.table.count:
            raise IndexError("the table has changed since it was polled")
        return 0

    @cython.cfunc
    def _write(
        self, attribute: cython.int, to: cython.p_char, places: cython.p_Py_ssize_t, count: cython.Py_ssize_t
    ) -> cython.int:
        """Write an attribute of the first `count` rows to `to`, each at its place if there are `places`."""
        recipe, size, picked = self.recipe, self.recipe.sizes[attribute], self.picked
        words, is_packed = cython.cast(cython.pointer(uint32_t), to), False
        common: uint32_t = self.own_style if attribute == recipe.style else 0
        index: cython.int
        for index in range(recipe.starts[attribute], recipe.starts[attribute + 1]):
            part = recipe.parts[index]
            column = cython.cast(ColumnMemory, self.column[part.field])
            at, stride = column.at + part.offset, column.stride
            if part.bits:
                is_packed = True
                varies: cython.bint = stride or self.blended_fields >> part.field & 1
                common |= 0 if varies else _bits(at, column.size, part)
                continue
            if self.blended_fields >> part.field & 1:
                at, stride = (
                    address(self.blended[recipe.fields[part.field]], self.table.count * column.size)
                    + part.offset,
                    column.size,
                )
            if part.length != size:
                _copy_part(to + part.shift, size, places, at, stride, picked, count, part.length)
            elif size == 4:  # a constant size makes each copy one instruction
                _copy(to, places, at, stride, picked, count, 4)
            elif size == 8:
                _copy(to, places, at, stride, picked, count, 8)
            else:
                _copy(to, places, at, stride, picked, count, size)
        if not is_packed:
            return 0
        _copy(to, places, cython.cast(cython.p_char, cython.address(common)), 0, cython.NULL, count, 4)
        for index in range(recipe.starts[attribute], recipe.starts[attribute + 1]):
            part = recipe.parts[index]
            column = cython.cast(ColumnMemory, self.column[part.field])
            at, stride = column.at, column.stride
            if self.blended_fields >> part.field & 1:
                stride = column.size
                at = address(self.blended[recipe.fields[part.field]], self.table.count * stride)
            for row in range(count if stride else 0):
                value = _bits(at + (picked[row] if picked else row) * stride, stride, part)
                words[places[row] if places else row] |= value
        return 0


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _bits(at: cython.p_char, size: cython.Py_ssize_t, part: Part) -> uint32_t:
    value: uint32_t = (
        cython.cast(cython.pointer(uint8_t), at)[0]
        if size == 1
        else cython.cast(cython.pointer(uint16_t), at)[0]
    )
    return (value & ((1 << part.bits) - 1)) << part.shift


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _copy(
    to: cython.p_char,
    places: cython.p_Py_ssize_t,
    at: cython.p_char,
    stride: cython.Py_ssize_t,
    picked: cython.p_Py_ssize_t,
    count: cython.Py_ssize_t,
    size: cython.Py_ssize_t,
) -> cython.void:
    if not places and not picked and stride == size:
        memcpy(to, at, count * size)
        return
    for row in range(count):
        memcpy(
            to + (places[row] if places else row) * size,
            at + (picked[row] if picked and stride else row) * stride,
            size,
        )


@cython.cfunc
@cython.exceptval(check=False)
def _copy_part(
    to: cython.p_char,
    step: cython.Py_ssize_t,
    places: cython.p_Py_ssize_t,
    at: cython.p_char,
    stride: cython.Py_ssize_t,
    picked: cython.p_Py_ssize_t,
    count: cython.Py_ssize_t,
    length: cython.Py_ssize_t,
) -> cython.void:
    for word in range(length // 4):
        for row in range(count):
            memcpy(
                to + (places[row] if places else row) * step + 4 * word,
                at + (picked[row] if picked and stride else row) * stride + 4 * word,
                4,
            )


def poll_all(sources: list[Any], blended: dict[Any, Any]) -> None:
    """Poll them all. `blended` has, for some tables, columns to draw in place of their own."""
    source: SourceMemory
    touched: uint64_t = (
        cython.cast(SourceMemory, sources[0], typecheck=True).recipe.touched() if sources else 0
    )
    for source in sources:
        source._poll(blended.get(source.table) if blended else None, touched)


def worth_culling(
    sources: list[Any], least_static: cython.Py_ssize_t, least_moving: cython.Py_ssize_t
) -> list[Any]:
    """Those whose tables have so many rows. The others are made to show all theirs."""
    large = []
    source: SourceMemory
    for source in sources:
        if source.table.count >= (least_static if source.table.static else least_moving):
            large.append(source)
        elif source.rows is not None:
            source.show(None)
    return large


def changes(sources: list[Any]) -> tuple[int, bool, int]:
    """The attributes that any has changed, whether any has moved, and the fields that any uses."""
    changed, moved, used = cython.cast(cython.int, 0), False, cython.cast(uint64_t, 0)
    source: SourceMemory
    for source in sources:
        changed, moved, used = changed | source.changed, moved or source.moved, used | source.used
    return changed, moved, used


def shared_value(sources: list[Any], attribute: cython.int) -> Any:
    """The bytes of the one value of an attribute that all rows of all sources have; or None."""
    first = cython.declare(uint32_t[4], [0, 0, 0, 0])
    other = cython.declare(uint32_t[4], [0, 0, 0, 0])
    is_first = True
    source: SourceMemory
    for source in sources:
        if source.epoch < 0 or source.varying >> attribute & 1:
            return None
        source._write(
            attribute,
            cython.cast(cython.p_char, first) if is_first else cython.cast(cython.p_char, other),
            cython.NULL,
            1,
        )
        if not is_first and (
            first[0] ^ other[0] | first[1] ^ other[1] | first[2] ^ other[2] | first[3] ^ other[3]
        ):
            return None
        is_first = False
    return sources[0].value(attribute)


def gather(sources: list[Any], attribute: cython.int, out: np.ndarray, places: Any = None) -> np.ndarray:
    """Fill `out` with an attribute of all the sources' rows: in turn, or each at its item of `places`.

    `places` is a permutation, as `inverse` gives.
    """
    start: cython.Py_ssize_t = 0
    total: cython.Py_ssize_t = len(out)
    to, size = address(out, 0), cython.cast(cython.Py_ssize_t, out.itemsize)
    at = cython.cast(cython.p_Py_ssize_t, cython.NULL)
    if places is not None:
        at = cython.cast(cython.p_Py_ssize_t, address(places, total * cython.sizeof(cython.Py_ssize_t)))
    source: SourceMemory
    for source in sources:
        source._check()
        if (
            start + source.count > total
            or size != source.recipe.sizes[attribute]
            or (at and len(places) != total)
        ):
            raise IndexError("the rows do not fit")
        source._write(attribute, to if at else to + start * size, at + start if at else at, source.count)
        start += source.count
    return out


def split(sources: list[Any], y_sorted: Any, large: cython.Py_ssize_t) -> tuple[list[Any], list[Any]]:
    """The sources that are one run of the list each, and those whose rows must be sorted among others'."""
    whole, pool = [], []
    source: SourceMemory
    for source in sources:
        is_large: cython.bint = len(sources) == 1 or (source.count >= large and source.table.uid is not None)
        if is_large and source.layer is not None and source.layer not in y_sorted:
            whole.append(source)
        elif source.count:
            pool.append(source)
    return whole, pool


def draw_keys(sources: list[Any]) -> tuple[np.ndarray, bool]:
    """Each row's key, in turn, and whether they are in order as they are."""
    total: cython.Py_ssize_t = 0
    source: SourceMemory
    for source in sources:
        source._check()
        total += source.count
    keys = np.empty(total, np.int64)
    falls: cython.int = 0
    at = to = cython.cast(cython.pointer(int64_t), address(keys, 0))
    for source in sources:
        layers = cython.cast(ColumnMemory, source.column[source.recipe.layer])
        is_group: cython.bint = source.table.uid is not None
        is_text: int64_t = source.owners is not None
        group: int64_t = source.table.uid if is_group else 0
        for index in range(source.count):
            row = source.picked[index] if source.picked else index
            layer = cython.cast(cython.pointer(int16_t), layers.at + row * layers.stride)[0]
            # Doubled, so that an entity's text can come just after its sprite.
            place: int64_t = 2 * (group if is_group else source.table.uid_at[row]) + is_text
            to[index] = layer * (cython.cast(int64_t, 1) << 48) + place
        to += source.count
    for index in range(1, total):
        falls |= at[index] < at[index - 1]
    return keys, not falls


def sort_keys(sources: list[Any], positions: np.ndarray, given: dict[Any, Any]) -> Any:
    """Put in the sources' gathered `positions` the y of each row that is `given` for some, with ties or None.

    Returns two numbers for each row that decide its ties; or None if no source has such.
    """
    total: cython.Py_ssize_t = len(positions)
    ties = None
    for _, own in given.values():
        if own is not None and ties is None:
            ties = np.empty((total, 2), np.int64)
    to = cython.cast(cython.pointer(int64_t), cython.NULL if ties is None else address(ties, 16 * total))
    start: cython.Py_ssize_t = 0
    xy = cython.cast(cython.p_float, address(positions, 8 * total))
    y: cython.const[cython.float][:]
    heads: cython.const[int64_t][:, :]
    source: SourceMemory
    for source in sources:
        source._check()
        end: cython.Py_ssize_t = start + source.count
        if end > total:
            raise IndexError("the rows do not fit")
        keys = given.get(source)
        if keys is not None:
            y = keys[0]
            for index in range(min(source.count, y.shape[0])):
                xy[2 * (start + index) + 1] = y[index]
        if keys is not None and keys[1] is not None:
            heads = keys[1]
            if heads.shape[0] != source.count or heads.shape[1] != 2:
                raise IndexError("expected two numbers for each row")
            for index in range(source.count):
                to[2 * (start + index)], to[2 * (start + index) + 1] = heads[index, 0], heads[index, 1]
        elif to:
            group: int64_t = -1 if source.table.uid is None else source.table.uid
            owners = source.table.uid_at
            if source.owners is not None:
                owners = cython.cast(cython.pointer(int64_t), address(source.owners, 8 * source.table.count))
            for index in range(source.count):
                row = source.picked[index] if source.picked else index
                to[2 * (start + index)] = source.table.uid_at[row] if group < 0 else group
                to[2 * (start + index) + 1] = owners[row]
        start = end
    return ties


def sort_by_y(
    positions: np.ndarray,
    order: np.ndarray,
    low: cython.Py_ssize_t,
    high: cython.Py_ssize_t,
    ties: Any = None,
) -> None:
    """Sort ``order[low:high]``, which indexes `positions`, by their y; then by `ties`; then as they are."""
    many: cython.Py_ssize_t = len(positions)
    if not 0 <= low <= high <= min(len(order), 2**32 - 1):
        raise IndexError("no such rows")
    count = high - low
    memory = np.empty(3 * count, np.uint64)
    keys = cython.cast(cython.pointer(uint64_t), address(memory, 0))
    spare, old = keys + count, keys + 2 * count
    xy = cython.cast(cython.p_float, address(positions, 8 * many))
    rows = cython.cast(cython.p_Py_ssize_t, address(order, high * cython.sizeof(cython.Py_ssize_t))) + low
    # A radix sort of the floats' bits, in three digits of 11.
    starts = cython.declare(uint32_t[3 * 2048])
    memset(starts, 0, 3 * 2048 * 4)
    bits: uint32_t = 0
    index: cython.Py_ssize_t
    digit: cython.int
    for index in range(count):
        if not 0 <= rows[index] < many:
            raise IndexError("no such position")
        y: cython.float = xy[2 * rows[index] + 1] + cython.cast(cython.float, 0)  # which turns -0.0 into 0.0
        memcpy(cython.address(bits), cython.address(y), 4)
        bits ^= (0 - (bits >> 31)) | (cython.cast(uint32_t, 1) << 31)  # so that they sort as the floats do
        keys[index], old[index] = cython.cast(uint64_t, bits) << 32 | index, rows[index]
        for digit in range(3):
            starts[2048 * digit + (bits >> 11 * digit & 2047)] += 1
    totals = cython.declare(uint32_t[3], [0, 0, 0])
    for index in range(2048):
        for digit in range(3):
            bits, starts[2048 * digit + index] = starts[2048 * digit + index], totals[digit]
            totals[digit] += bits
    for digit in range(3):
        for index in range(count):
            key: uint64_t = keys[index]
            place: cython.size_t = 2048 * digit + (key >> 32 + 11 * digit & 2047)
            spare[starts[place]] = key
            starts[place] += 1
        keys, spare = spare, keys
    if ties is not None:
        pairs = cython.cast(cython.pointer(int64_t), address(ties, 16 * many))
        first: cython.Py_ssize_t = 0
        for index in range(1, count + 1):
            if index + 16 < count:
                prefetch(pairs + 2 * old[cython.cast(uint32_t, keys[index + 16])])
            if index == count or keys[index] >> 32 != keys[first] >> 32:
                if index - first > 2 or (
                    index - first == 2 and _is_after(keys[first], keys[first + 1], old, pairs)
                ):
                    _break_ties(keys + first, spare, index - first, old, pairs)
                first = index
    for index in range(count):
        rows[index] = old[cython.cast(uint32_t, keys[index])]


@cython.cfunc
@cython.exceptval(check=False)
def _break_ties(
    keys: cython.pointer(uint64_t),
    spare: cython.pointer(uint64_t),
    count: cython.Py_ssize_t,
    rows: cython.pointer(uint64_t),
    ties: cython.pointer(int64_t),
) -> cython.void:
    """A merge sort of `keys` by the ties of their `rows`."""
    if count < 2:
        return
    half: cython.Py_ssize_t = count // 2
    _break_ties(keys, spare, half, rows, ties)
    _break_ties(keys + half, spare, count - half, rows, ties)
    left: cython.Py_ssize_t = half
    while left and _is_after(keys[left - 1], keys[half], rows, ties):
        left -= 1
    memcpy(spare, keys + left, (half - left) * 8)
    taken: cython.Py_ssize_t = 0
    right: cython.Py_ssize_t = half
    while left + taken < half:
        to = left + taken + right - half
        if right < count and _is_after(spare[taken], keys[right], rows, ties):
            keys[to] = keys[right]
            right += 1
        else:
            keys[to] = spare[taken]
            taken += 1


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_after(
    a: uint64_t, b: uint64_t, rows: cython.pointer(uint64_t), ties: cython.pointer(int64_t)
) -> cython.bint:
    first, second = ties + 2 * rows[cython.cast(uint32_t, a)], ties + 2 * rows[cython.cast(uint32_t, b)]
    return first[0] > second[0] or (first[0] == second[0] and first[1] > second[1])


def inverse(order: cython.Py_ssize_t[::1]) -> np.ndarray:
    """Where each index is in `order`."""
    places = np.zeros(order.shape[0], np.intp)
    to = cython.cast(cython.p_Py_ssize_t, address(places, 0))
    for index in range(order.shape[0]):
        if 0 <= order[index] < order.shape[0]:
            to[order[index]] = index
    return places


def inside(positions: np.ndarray, edges: tuple[float, ...]) -> np.ndarray:
    """The numbers of the float32 `positions` that are within left, top, right and bottom."""
    positions, many = (
        np.ascontiguousarray(positions, np.float32),
        cython.cast(cython.Py_ssize_t, len(positions)),
    )
    found = np.empty(many + 1, np.intp)
    xy, to = (
        cython.cast(cython.p_float, address(positions, 8 * many)),
        cython.cast(cython.p_Py_ssize_t, address(found, 0)),
    )
    box = cython.declare(cython.float[4])
    for index in range(4):
        edge: cython.double = edges[index]
        box[index] = cython.cast(cython.float, min(max(edge, -3e38), 3e38))
    count: cython.Py_ssize_t = 0
    least, most, within = (
        cython.declare(cython.float[512]),
        cython.declare(cython.float[512]),
        cython.declare(uint32_t[512]),
    )
    row: cython.Py_ssize_t
    start: cython.Py_ssize_t
    for row in range(512):
        least[row], most[row] = box[row & 1], box[2 + (row & 1)]
    for start in range(0, many, 256):
        length: cython.Py_ssize_t = min(256, many - start)
        for row in range(2 * length):  # apart from the next loop, so that this one is vectorised
            within[row] = (xy[2 * start + row] >= least[row]) & (xy[2 * start + row] <= most[row])
        for row in range(length):
            to[count] = start + row
            count += within[2 * row] & within[2 * row + 1]
    return found[:count].copy()
