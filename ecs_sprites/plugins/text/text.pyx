"""From a table of texts to the columns of a table of sprites, with a row for each glyph."""

cimport cython
from libc.math cimport fabs, floorf
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, address, column_at

import numpy as np

cdef enum:
    SPRITE, COLOR, ANCHOR, CROP  # the glyphs' own fields
    OUTLINE, TEXT, FONT, WRAP, MARKUP, ALIGN, SHADOW, SHADOW_OFFSET, REVEAL, FIELDS

cdef list ROW_BYTES = [4, 4, 12, 16, 4, 8, 8, 4, 1, 1, 4, 8, 4]

cdef enum:
    OWN_INK, MARKED_INK, OUTLINE_INK, SHADOW_INK

cdef enum:
    ALIGNMENT = 3  # the bits of a text's style
    OUTLINED = 4
    SHADOWED = 8
    ANCHOR_FRACTION = 1
    ANCHOR_PIXELS = 2

cdef struct Glyph:
    int32_t sprite, x, y, letter, ink, color

cdef struct Run:
    int64_t key, start, length, room
    float width, height

RUN = np.dtype([("key", "i8"), ("start", "i8"), ("length", "i8"), ("room", "i8"), ("size", "f4", 2)])

include "typesetting.pxi"


@cython.final
cdef class GlyphRows:
    """Writes the `sprites` of `texts`. `fields` are in the order of the enum; `blank` is a sprite that is clear."""

    cdef readonly object runs, glyphs
    cdef TableMemory texts, sprites
    cdef tuple fields
    cdef int32_t blank
    cdef Run* run_at
    cdef Glyph* glyph_at
    cdef Py_ssize_t run_count, glyph_count
    cdef char* at[FIELDS]
    cdef Py_ssize_t stride[FIELDS]

    def __init__(self, TableMemory texts not None, TableMemory sprites not None, tuple fields, int32_t blank):
        if [(<FieldLayout?>field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields of text")
        self.texts, self.sprites, self.fields, self.blank = texts, sprites, fields, blank
        self.hold(np.zeros(0, RUN), np.zeros((0, 6), np.int32))

    def hold(self, runs, glyphs):
        """Take a `RUN` for each text, and the glyphs that they index."""
        cdef Py_ssize_t row, count = len(runs), total = len(glyphs)
        cdef Run* run = <Run*>address(runs, count * sizeof(Run))
        for row in range(count):
            if not (0 <= run[row].length <= run[row].room <= total and 0 <= run[row].start <= total - run[row].room):
                raise IndexError("a run lies outside the glyphs")
        self.glyph_at, self.run_at = <Glyph*>address(glyphs, total * sizeof(Glyph)), run
        self.runs, self.glyphs, self.run_count, self.glyph_count = runs, glyphs, count, total

    def keys(self):
        """For each text, a digest of all that its layout depends on, and its style; and the rows that changed."""
        cdef Py_ssize_t row, count = self.texts.count, changed = 0
        keys, styles, rows = np.empty(count, np.int64), np.empty(count, np.uint8), np.empty(count, np.intp)
        cdef int64_t* key = <int64_t*>address(keys, 0)
        cdef uint8_t* style = <uint8_t*>address(styles, 0)
        cdef Py_ssize_t* row_at = <Py_ssize_t*>address(rows, 0)
        self.read()
        for row in range(count):
            style[row] = min(self.bytes_of(ALIGN, row)[0], 2) + OUTLINED * (self.bytes_of(OUTLINE, row)[3] > 0)
            style[row] += SHADOWED * (self.bytes_of(SHADOW, row)[3] > 0)
            key[row] = <int64_t>(<int32_t*>self.bytes_of(WRAP, row))[0] * 2 + (self.bytes_of(MARKUP, row)[0] != 0)
            # Texts and fonts are digests, so sums differ too.
            key[row] = key[row] * 64 + style[row] + (<int64_t*>self.bytes_of(TEXT, row))[0]
            key[row] += 3 * (<int64_t*>self.bytes_of(FONT, row))[0]
            row_at[changed] = row
            changed += row >= self.run_count or key[row] != self.run_at[row].key
        return keys, styles, rows[:changed]

    def replace(self, rows, keys, glyphs, starts, counts, sizes):
        """Put new glyphs in the runs of `rows`, if they all fit. The last three are for each of `rows`."""
        cdef Py_ssize_t index, place, many = len(rows), total = len(glyphs)
        cdef Py_ssize_t* row = <Py_ssize_t*>address(rows, many * sizeof(Py_ssize_t))
        cdef int64_t* key = <int64_t*>address(keys, 8 * self.run_count)
        cdef Glyph* laid = <Glyph*>address(glyphs, total * sizeof(Glyph))
        cdef int64_t* start = <int64_t*>address(starts, 8 * many)
        cdef int64_t* count = <int64_t*>address(counts, 8 * many)
        cdef float* size = <float*>address(sizes, 8 * many)
        cdef Run* run
        for index in range(many):
            if not (0 <= row[index] < self.run_count and 0 <= start[index] <= start[index] + count[index] <= total):
                raise IndexError("no such text or glyphs")
            if count[index] > self.run_at[row[index]].room:
                return False
        for index in range(many):
            run = self.run_at + row[index]
            run.key, run.length, run.width, run.height = key[row[index]], count[index], size[2 * index], size[2 * index + 1]
            memcpy(self.glyph_at + run.start, laid + start[index], run.length * sizeof(Glyph))
            for place in range(run.start + run.length, run.start + run.room):
                self.glyph_at[place] = Glyph(self.blank, 0, 0, 0, OWN_INK, 0)
        return True

    def write(self, rows, int fields):
        """Work out the own fields whose bits are in `fields`, for the texts `rows` or with None for all.

        For `rows`, a column that has an array gets no new revision, and the runs that were written are returned.
        """
        cdef Py_ssize_t index, many = self.run_count if rows is None else len(rows)
        cdef Py_ssize_t* row = NULL if rows is None else <Py_ssize_t*>address(rows, many * sizeof(Py_ssize_t))
        cdef int64_t versions[CROP + 1]
        cdef void* columns[CROP + 1]
        cdef ColumnMemory column
        cdef list written = []
        cdef Run* run
        if self.run_count != self.texts.count or self.glyph_count != self.sprites.count:
            raise IndexError("the tables have changed")
        self.read()
        for index in range(CROP + 1):
            column = self.sprites.need(self.fields[index])
            columns[index], versions[index] = <void*>column, column.version if column.stride else -1
        for index in range(many):
            if row and not 0 <= row[index] < self.run_count:
                raise IndexError("no such text")
            self.write_text(row[index] if row else index, fields, columns)
            if row:
                run = self.run_at + row[index]
                written.append(range(run.start, run.start + run.room))
        for index in range(CROP + 1 if row else 0):
            if versions[index] >= 0:
                (<ColumnMemory>columns[index]).version = versions[index]
        return written

    cdef int write_text(self, Py_ssize_t row, int fields, void** columns) except -1:
        cdef Run* run = self.run_at + row
        cdef float* given = <float*>self.bytes_of(ANCHOR, row)
        cdef float* offset = <float*>self.bytes_of(SHADOW_OFFSET, row)
        cdef float* whole = <float*>self.bytes_of(CROP, row)
        cdef float reveal = (<float*>self.bytes_of(REVEAL, row))[0], x, y
        cdef float pivot_x = floorf(run.width * self.bytes_of(ALIGN, row)[0] / 2), pivot_y = 0
        cdef float values[4]
        cdef uint8_t color[4]
        cdef Py_ssize_t place
        cdef Glyph* glyph
        if given[2] == <int>ANCHOR_FRACTION:
            pivot_x, pivot_y = floorf(given[0] * run.width), floorf(given[1] * run.height)
        elif given[2] == <int>ANCHOR_PIXELS:
            pivot_x, pivot_y = given[0], given[1]
        for place in range(run.start, run.start + run.room):
            glyph = self.glyph_at + place
            x, y = glyph.x, glyph.y
            if glyph.ink == SHADOW_INK:
                x, y = x + offset[0], y + offset[1]
            if fields >> SPRITE & 1:
                self.put(columns[SPRITE], place, &glyph.sprite if glyph.letter + 1.0 <= reveal else &self.blank, 4)
            if fields >> COLOR & 1:
                self.find_color(row, glyph, color)
                self.put(columns[COLOR], place, color, 4)
            if fields >> ANCHOR & 1:
                values[0], values[1], values[2] = pivot_x - x, pivot_y - y, <int>ANCHOR_PIXELS
                self.put(columns[ANCHOR], place, values, 12)
            if fields >> CROP & 1:
                memcpy(values, whole, 16)
                if whole[0] == whole[0]:
                    values[0], values[1] = whole[0] - x, whole[1] - y
                self.put(columns[CROP], place, values, 16)
        return 0

    cdef inline int put(self, void* column, Py_ssize_t place, const void* value, size_t size) except -1:
        if not (<ColumnMemory>column).stride:
            return self.sprites.put(<ColumnMemory>column, place, value)
        memcpy((<ColumnMemory>column).at + place * size, value, size)
        (<ColumnMemory>column).version += 1
        return 0

    cdef inline void find_color(self, Py_ssize_t row, Glyph* glyph, uint8_t* to) noexcept:
        """Markup, outline and shadow take the place of the entity's colour, and fade with its alpha."""
        cdef uint8_t* own = self.bytes_of(COLOR, row)
        if glyph.ink == OWN_INK:
            memcpy(to, own, 4)
            return
        if glyph.ink == MARKED_INK:
            memcpy(to, &glyph.color, 4)
        else:
            memcpy(to, self.bytes_of(OUTLINE if glyph.ink == OUTLINE_INK else SHADOW, row), 4)
        to[3] = (to[3] * own[3] + 127) // 255

    cdef inline uint8_t* bytes_of(self, int field, Py_ssize_t row) noexcept:
        return <uint8_t*>self.at[field] + row * self.stride[field]

    cdef void read(self) noexcept:
        """Find the texts' columns. One that they lack holds its default."""
        cdef void* column
        cdef int field
        for field in range(FIELDS):
            column = column_at(self.texts, <FieldLayout>self.fields[field])
            self.at[field] = (<ColumnMemory>column).at if column else (<FieldLayout>self.fields[field]).initial_at
            self.stride[field] = (<ColumnMemory>column).stride if column else 0


@cython.final
cdef class Watch:
    """Tells which of some fields of a table may have been written."""

    cdef TableMemory table
    cdef tuple fields
    cdef int64_t revisions[64]

    def __init__(self, TableMemory table not None, tuple fields not None):
        if len(fields) > 64:
            raise ValueError("there are too many fields")
        self.table, self.fields = table, fields

    def changed(self):
        """The set of those that may have been since the last call."""
        cdef set found = set()
        cdef Py_ssize_t index
        cdef int64_t revision
        cdef void* column
        for index in range(len(self.fields)):
            if (column := column_at(self.table, <FieldLayout?>self.fields[index])):
                revision = (<ColumnMemory>column).revision()
                if revision != self.revisions[index]:
                    self.revisions[index] = revision
                    found.add(self.fields[index])
        return found
