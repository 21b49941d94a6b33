# cython: infer_types=True
"""From many tables' columns to the attributes of the draw list.

Attributes and fields are known by their numbers, and sets of them are bits.
"""

cimport cython
from libc.stdint cimport int16_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from ecs_sprites.kernels.tables cimport (
    ColumnMemory, FieldLayout, TableMemory, address, column_at, prefetch, revision_of,
)

import numpy as np

include "ordering.pxi"
include "frame_cells.pxi"


cdef struct Part:
    int attribute, field
    int offset, length  # in the field, in bytes
    int shift, bits  # in the attribute; with no `bits`, `shift` is in bytes


@cython.final
cdef class Recipe:
    """How attributes are made of fields."""

    cdef tuple fields
    cdef void *field[64]
    cdef int field_count, layer, style
    cdef Part parts[64]
    cdef int sizes[16]
    cdef int starts[17]  # each attribute's first part
    cdef int attributes[64]  # those that each field is a part of

    def __init__(self, tuple fields, list sizes, list parts, int layer, int style):
        """`parts` are as in `Part`, in the order of their attributes.

        `layer` is a field. `style` is the attribute that gains a source's own bits.
        """
        cdef Part *part
        cdef int index, later
        if len(sizes) > 16 or len(parts) > 64 or len(fields) > 64 or max(sizes) > 16:
            raise ValueError("GL promises only 16 attributes, of 16 bytes")
        self.fields, self.field_count, self.layer, self.style = fields, len(fields), layer, style
        for index in range(len(fields)):
            self.field[index] = <void *><FieldLayout?>fields[index]
        for index in range(len(parts)):
            part, given = &self.parts[index], <tuple?>parts[index]
            part.attribute, part.field, part.offset, part.length, part.shift, part.bits = given
            self.attributes[part.field] |= 1 << part.attribute
            self.sizes[part.attribute] = sizes[part.attribute]
            for later in range(part.attribute + 1, 17):
                self.starts[later] += 1

    cdef uint64_t touched(self) noexcept:
        """The fields that are in use anywhere. No other column need be looked at."""
        cdef uint64_t fields = 0
        cdef int index
        for index in range(self.field_count):
            fields |= <uint64_t>((<FieldLayout>self.field[index]).touched > 0) << index
        return fields


cdef class SourceMemory:
    """One table's rows, as `poll` last found them. packing.pyi describes the members."""

    cdef readonly TableMemory table
    cdef readonly object rows, layer
    cdef readonly Py_ssize_t count
    cdef readonly int changed
    cdef readonly uint64_t used
    cdef readonly bint moved
    cdef readonly int64_t rank
    cdef readonly dict blended
    cdef public object owners
    cdef Recipe recipe
    cdef int varying  # the attributes that may differ from row to row
    cdef uint32_t own_style
    cdef int64_t epoch
    cdef uint64_t blended_fields
    cdef Py_ssize_t *picked  # `rows`, or NULL
    cdef list columns  # which keeps those of `column` alive
    cdef void *column[64]
    cdef int64_t revisions[64]

    def __init__(self, Recipe recipe not None, TableMemory table not None, uint32_t own_style):
        self.recipe, self.table, self.own_style, self.epoch = recipe, table, own_style, -1
        self.columns, self.blended, self.moved, self.layer = [None] * recipe.field_count, {}, True, 0

    def poll(self):
        self._poll(None, self.recipe.touched())

    cdef int _poll(self, dict blended, uint64_t touched) except -1:
        cdef ColumnMemory column
        cdef uint64_t fields = self.blended_fields
        cdef int index
        cdef bint varies
        table, recipe = self.table, self.recipe
        self.moved, self.epoch, self.changed = self.epoch != table.epoch, table.epoch, 0
        if blended is not None or self.blended_fields:
            self.blended, self.blended_fields = blended or {}, 0
            for field in self.blended:
                self.blended_fields |= <uint64_t>1 << <int>recipe.fields.index(field)
            fields |= self.blended_fields
        cdef uint64_t watched = touched | self.used | fields
        for index in range(recipe.field_count if self.moved else 0):
            found = column_at(table, <FieldLayout>recipe.field[index])
            if not found or found != self.column[index]:
                self.columns[index] = column = table.need(<FieldLayout>recipe.field[index])
                self.column[index], self.revisions[index] = <void *>column, -1
                watched |= <uint64_t>1 << index
        self.varying = self.used = 0
        for index in range(recipe.field_count):
            if not watched >> index & 1:
                continue
            column = <ColumnMemory>self.column[index]
            revision = revision_of(column)
            if revision != self.revisions[index] or fields >> index & 1:
                fields |= <uint64_t>1 << index
                self.changed |= recipe.attributes[index]
                self.revisions[index] = revision
            varies = column.stride != 0 or self.blended_fields >> index & 1 != 0
            self.varying |= recipe.attributes[index] if varies else 0
            self.used |= <uint64_t>(varies or not column.is_default) << index
        if self.moved:
            self.changed |= self.varying
            self.count = table.count if self.rows is None else len(self.rows)
        if self.moved or fields >> recipe.layer & 1:
            self._find_layer()

    cpdef show(self, rows):
        if rows is not self.rows:
            if rows is not None and (rows.dtype != np.intp or rows.ndim != 1):
                raise TypeError("expected row numbers")
            self.picked = NULL if rows is None else <Py_ssize_t *>address(rows, 0)
            self.rows, self.moved = rows, True
            self.count = self.table.count if rows is None else len(rows)
            self.changed |= self.varying

    def value(self, int attribute):
        return shared_value([self], attribute)

    cdef int _find_layer(self) except -1:
        table, column = self.table, <ColumnMemory>self.column[self.recipe.layer]
        cdef const int16_t *layers = <int16_t *>column.at
        cdef int differs = 0
        cdef Py_ssize_t row
        for row in range(table.count if column.stride else 0):
            differs |= layers[row] ^ layers[0]
        cdef bint is_one = not column.stride or (table.count > 0 and not differs)
        cdef int64_t first = table.uid_at[0] if table.count else 0
        if table.uid is not None:
            first = table.uid
        self.moved, self.layer = True, layers[0] if is_one else None
        self.rank = key_of(layers[0] if is_one else 0, first)

    cdef int _check(self) except -1:
        """Its rows must still be in the table."""
        last = self.picked[self.count - 1] if self.picked != NULL and self.count > 0 else self.count - 1
        if self.epoch != self.table.epoch or last >= self.table.count:
            raise IndexError("the table has changed since it was polled")

    cdef char *_values(self, int field, Py_ssize_t *stride) except NULL:
        """A field as it is drawn. The `stride` is 0 if it has one value."""
        column = <ColumnMemory>self.column[field]
        if not self.blended_fields >> field & 1:
            stride[0] = column.stride
            return column.at
        stride[0] = column.size
        return address(self.blended[self.recipe.fields[field]], self.table.count * column.size)

    cdef int _write(self, int attribute, char *to, Py_ssize_t *places, Py_ssize_t count) except -1:
        """Write an attribute of the first `count` rows to `to`, each at its place if there are `places`."""
        cdef const Part *first = &self.recipe.parts[self.recipe.starts[attribute]]
        cdef const Part *part
        cdef int parts = self.recipe.starts[attribute + 1] - self.recipe.starts[attribute], index, word
        cdef Py_ssize_t size = self.recipe.sizes[attribute], stride, row
        cdef uint32_t common = self.own_style if attribute == self.recipe.style else 0
        cdef uint64_t varying = 0
        picked = self.picked
        for index in range(parts):
            part = first + index
            at = self._values(part.field, &stride) + part.offset
            if part.bits and stride:
                varying |= <uint64_t>1 << index
            elif part.bits:
                common |= bits_of(at, (<ColumnMemory>self.column[part.field]).size, part)
            elif part.length == size == 8:  # a constant size makes each copy one instruction
                copy_rows(to, size, places, at, stride, picked, count, 8)
            elif part.length == size == 16:
                copy_rows(to, size, places, at, stride, picked, count, 16)
            elif part.length == size == stride and not places and not picked:
                memcpy(to, at, count * size)
            else:
                for word in range(part.length // 4):
                    own = to + part.shift + 4 * word
                    copy_rows(own, size, places, at + 4 * word, stride, picked, count, 4)
        if not first.bits:
            return 0
        copy_rows(to, 4, places, <char *>&common, 0, NULL, count, 4)
        for index in range(parts):
            if varying >> index & 1:
                at = self._values(first[index].field, &stride)
                for row in range(count):
                    value = bits_of(at + (picked[row] if picked else row) * stride, stride, first + index)
                    (<uint32_t *>to)[places[row] if places else row] |= value


cdef inline uint32_t bits_of(const char *at, Py_ssize_t size, const Part *part) noexcept:
    cdef uint32_t value = (<uint8_t *>at)[0] if size == 1 else (<uint16_t *>at)[0]
    return (value & ((1 << part.bits) - 1)) << part.shift


cdef inline void copy_rows(
    char *to, Py_ssize_t step, const Py_ssize_t *places, const char *at, Py_ssize_t stride,
    const Py_ssize_t *picked, Py_ssize_t count, Py_ssize_t length,
) noexcept:
    cdef Py_ssize_t row
    if not places and not picked and step == stride == length:
        memcpy(to, at, count * length)
        return
    for row in range(count):
        memcpy(
            to + (places[row] if places else row) * step,
            at + (picked[row] if picked and stride else row) * stride,
            length,
        )


def poll_all(list sources, dict blended, Py_ssize_t least_static, Py_ssize_t least_moving):
    cdef SourceMemory source
    cdef uint64_t touched = (<SourceMemory?>sources[0]).recipe.touched() if sources else 0
    large = []
    for source in sources:
        source._poll(blended.get(source.table) if blended else None, touched)
        if source.table.count >= (least_static if source.table.static else least_moving):
            large.append(source)
        elif source.rows is not None:
            source.show(None)
    return large


def changes(list sources):
    cdef SourceMemory source
    cdef int changed = 0
    cdef bint moved = False
    cdef uint64_t used = 0
    for source in sources:
        changed, moved, used = changed | source.changed, moved or source.moved, used | source.used
    return changed, moved, used


cpdef bytes shared_value(list sources, int attribute):
    cdef SourceMemory source
    cdef uint32_t values[2][4]
    cdef int size = 0
    for source in sources:
        if source.epoch < 0 or source.varying >> attribute & 1:
            return None
        source._write(attribute, <char *>values[size > 0], NULL, 1)
        if size and memcmp(values[0], values[1], size):
            return None
        size = source.recipe.sizes[attribute]
    return (<char *>values[0])[:size]


def gather(list sources, int attribute, out, places=None):
    cdef SourceMemory source
    cdef Py_ssize_t start = 0, total = len(out), size = out.itemsize
    cdef Py_ssize_t *at = NULL if places is None else <Py_ssize_t *>address(places, total * sizeof(size))
    if at and len(places) != total:
        raise IndexError("expected a place for each row")
    to = address(out, 0)
    for source in sources:
        source._check()
        if start + source.count > total or size != source.recipe.sizes[attribute]:
            raise IndexError("the rows do not fit")
        source._write(attribute, to if at else to + start * size, at + start if at else at, source.count)
        start += source.count
    return out


def inside(positions, edges):
    positions = np.ascontiguousarray(positions, np.float32)
    cdef Py_ssize_t many = len(positions), count = 0, start = 0, row
    found = np.empty(many + 1, np.intp)
    xy, to = <float *>address(positions, 8 * many), <Py_ssize_t *>address(found, 0)
    cdef float box[4]
    cdef float least[512]
    cdef float most[512]
    cdef uint32_t within[512]
    for row in range(4):
        box[row] = min(max(<double>edges[row], -3e38), 3e38)
    for row in range(512):
        least[row], most[row] = box[row & 1], box[2 + (row & 1)]
    while start < many:
        length = min(many - start, <Py_ssize_t>256)
        for row in range(2 * length):  # apart from the next loop, so that this one is vectorised
            within[row] = (xy[2 * start + row] >= least[row]) & (xy[2 * start + row] <= most[row])
        for row in range(length):
            to[count] = start + row
            count += within[2 * row] & within[2 * row + 1]
        start += length
    return found[:count].copy()
