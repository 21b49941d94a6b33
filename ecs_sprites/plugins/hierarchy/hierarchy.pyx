"""Placing children by their parents, and finding the children of those that have gone."""

cimport cython
from libc.math cimport M_PI, cos, fabsf, fmodf, isfinite, isnan, rint, sin
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t
from libc.string cimport memchr, memcmp, memcpy, memset

from ecs_sprites.kernels.chains cimport Chains
from ecs_sprites.stage.sprite.placement cimport FrameRects, Looks, Placed, corners_of, world_origin
from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, address, column_at, held_at, revision_of

import numpy as np

from ecs_sprites.kernels.tables import table_of

include "children.pxi"


cdef inline float* _positions_of(TableMemory table, dict positions) except? NULL:
    given = positions.get(table) if positions else None
    return NULL if given is None else <float*>address(given, 8 * table.count)


@cython.final
cdef class Placer:
    """`fields` are in the order of the enum. `socket_rects(number)` gives a socket's `FrameRects`."""

    cdef tuple fields
    cdef object socket_rects
    cdef dict sockets, homes, flags
    cdef dict revisions  # of the tables in which no child differed from what is remembered of it
    cdef bytearray flag_memory
    cdef list everything
    cdef TableMemory home  # of the last parent that was found, whose columns are `above`
    cdef Columns above
    cdef Py_ssize_t home_row
    cdef Parent parent

    def __init__(self, tuple fields, socket_rects):
        if [(<FieldLayout?>field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields of the hierarchy")
        self.fields, self.socket_rects, self.homes, self.revisions = fields, socket_rects, {}, {}

    def any_written(self, list tables):
        """Whether a child's values in the world have been written since it was placed."""
        cdef TableMemory table
        cdef Columns columns
        for table in tables:
            self.read(table, &columns)
            if self.is_written(&columns):
                return True
        return False

    def forget_writes(self, list tables):
        """Have the next placing undo what has been written."""
        cdef TableMemory table
        cdef Columns columns
        for table in tables:
            self.read(table, &columns)
            if is_used(&columns, PARENT) and revision_of_all(&columns) != self.revisions.get(table):
                remember_all(&columns, table.count)
                self.revisions[table] = revision_of_all(&columns)

    def move(self, list tables, float step):
        """Add velocity and spin to the local values."""
        cdef TableMemory table
        cdef Columns columns
        cdef Py_ssize_t row
        cdef float* values
        cdef float* rate
        for table in tables:
            self.read(table, &columns)
            if is_used(&columns, PARENT) and is_used(&columns, VELOCITY):
                values = <float*>table.writable(<ColumnMemory>columns.of[LOCAL_POSITION])
                for row in range(table.count):
                    rate = <float*>at(&columns, VELOCITY, row)
                    values[2 * row] += rate[0] * step
                    values[2 * row + 1] += rate[1] * step
            if is_used(&columns, PARENT) and is_used(&columns, SPIN):
                values = <float*>table.writable(<ColumnMemory>columns.of[LOCAL_ROTATION])
                for row in range(table.count):
                    rate = <float*>at(&columns, SPIN, row)
                    if rate[0] != 0:  # -0 plus 0 is 0, which a column with no array would not give
                        values[row] += rate[0] * step
                        if fabsf(values[row]) > 3600:
                            values[row] = fmodf(values[row], 360)

    def place_rows(self, TableMemory table not None, const Py_ssize_t[:] rows, list everything):
        """Place some rows by their parents as those are. `everything` is all the world's tables."""
        cdef Columns columns
        cdef Py_ssize_t index
        self.begin(everything, {})
        self.read(table, &columns)
        for index in range(rows.shape[0] if is_used(&columns, PARENT) and columns.of[POSITION] != NULL else 0):
            if 0 <= rows[index] < table.count and self.find((<int64_t*>at(&columns, PARENT, rows[index]))[0]):
                self.place(&columns, rows[index])
                remember(&columns, rows[index])

    def place_all(self, list tables, list everything):
        """Place the rows of compacted `tables`, each after its parent."""
        cdef TableMemory table
        cdef Columns columns
        cdef Py_ssize_t row
        cdef bint alike
        cdef uint8_t* placed = self.begin_all(tables, everything)
        for table in tables:
            self.read(table, &columns)
            columns.placed, placed, columns.is_written = placed, placed + table.count, self.is_written(&columns)
            row = -1 if is_used(&columns, PARENT) and columns.of[POSITION] != NULL else table.count
            alike = table.count > 16 and is_uniform(&columns, LOCAL_ROTATION, LOCAL_FLIP_Y)
            alike = alike and is_uniform(&columns, SOCKET, UPRIGHT) and not columns.is_written
            alike = alike and (columns.of[FLIP_X] == NULL or (<ColumnMemory>columns.of[FLIP_X]).mask is None)
            while row + 1 < table.count:
                row += 1
                if not columns.placed[row]:
                    columns.placed[row] = True
                    if not self.find((<int64_t*>at(&columns, PARENT, row))[0]):
                        continue
                    if self.above.placed != NULL and not self.above.placed[self.home_row]:
                        self.place_ancestors()
                        self.find((<int64_t*>at(&columns, PARENT, row))[0])
                    self.place(&columns, row)
                    if alike and self.above.placed == NULL:
                        row += self.place_alike(&columns, row, table.count - row - 1)
            if columns.is_written:
                self.revisions.pop(table, None)
        self.forget_writes(tables)

    def looks(self, list tables, list everything, dict positions):
        """For each of compacted `tables`, a `LOOK` for each row. `positions` stand for some tables' own."""
        cdef TableMemory table, other
        cdef Columns columns, ancestor
        cdef Py_ssize_t row, index
        cdef uint8_t* placed = self.begin_all(tables, everything)
        cdef float* drawn
        found, result = np.empty(len(self.flag_memory), LOOK), {}
        cdef Look* looks = <Look*>address(found, len(self.flag_memory) * sizeof(Look))
        cdef Look* own
        for table in tables:
            self.read(table, &columns)
            index, drawn = self.flags[table], _positions_of(table, positions)
            result[table] = found[index : index + table.count]
            for row in range(table.count):
                own_look(&columns, row, drawn, looks + index + row)
        for table in tables:
            self.read(table, &columns)
            index = self.flags[table]
            for row in range(table.count):
                if not placed[index + row]:
                    placed[index + row] = True
                    if not self.find((<int64_t*>at(&columns, PARENT, row))[0]):
                        continue
                    if self.above.placed != NULL and not self.above.placed[self.home_row]:
                        for other, place in self.ancestors():
                            self.read(other, &ancestor)
                            self.find((<int64_t*>at(&ancestor, PARENT, place))[0])
                            own = looks + <Py_ssize_t>(self.flags[other] + place)
                            self.hand_down(&ancestor, place, looks, own, positions)
                        self.find((<int64_t*>at(&columns, PARENT, row))[0])
                    self.hand_down(&columns, row, looks, looks + index + row, positions)
        return result

    cdef inline int hand_down(self, Columns* child, Py_ssize_t row, Look* looks, Look* to, dict positions) except -1:
        """Give a row what it inherits from the parent that was last found."""
        cdef Look root
        if self.above.placed != NULL:
            inherit(child, row, looks + (self.above.placed - <uint8_t*><char*>self.flag_memory) + self.home_row, to)
        else:
            own_look(&self.above, self.home_row, _positions_of(self.home, positions), &root)
            inherit(child, row, &root, to)
        return 0

    cdef bint is_written(self, Columns* columns) except -1:
        cdef TableMemory table = <TableMemory>columns.table
        if not is_used(columns, PARENT) or revision_of_all(columns) == self.revisions.get(table):
            return False
        return any_differs(columns, table.count)

    cdef Py_ssize_t place_alike(self, Columns* child, Py_ssize_t row, Py_ssize_t most) except -1:
        """Place the next rows that differ from `row` in nothing but where they are, and say how many."""
        cdef ColumnMemory parents = <ColumnMemory>child.of[PARENT], column
        cdef int64_t* uids = <int64_t*>at(child, PARENT, row)
        cdef int64_t* own = self.home.uid_at + self.home_row
        cdef Py_ssize_t i, count = 0 if parents.stride else most
        cdef int field
        while count < most and uids[count + 1] == uids[0]:
            count += 1
        cdef bint each = not count and self.parent.socket < 0 and not is_used(&self.above, MATRIX)
        if each and not self.home.removed and (self.parent.is_upright or is_uniform(&self.above, ROTATION, FLIP_Y)):
            most = min(most, self.home.count - self.home_row - 1)
            while count < most and uids[count + 1] == own[count + 1]:
                count += 1
        if not count:
            return 0
        cdef float* to = <float*>(<TableMemory>child.table).writable(<ColumnMemory>child.of[POSITION]) + 2 * row
        cdef Parent parent = self.parent
        cdef float* origins = <float*>at(&self.above, POSITION, self.home_row) if each else &self.parent.x
        cdef float* offsets = <float*>at(child, LOCAL_POSITION, row)
        cdef Py_ssize_t origin_step = (<ColumnMemory>self.above.of[POSITION]).stride // 4 if each else 0
        cdef Py_ssize_t offset_step = (<ColumnMemory>child.of[LOCAL_POSITION]).stride // 4
        cdef bint is_offset = is_used(child, LOCAL_POSITION)
        for i in range(1, count + 1):
            shift(&parent, origins + i * origin_step, offsets + i * offset_step, is_offset, to + 2 * i)
        for field in range(ROTATION, FLIP_Y + 1):
            if not is_uniform(child, field, field):
                column = <ColumnMemory>child.of[field]
                # Each row equals the one before it if the stretch equals itself one row on.
                if memcmp(at(child, field, row), at(child, field, row + 1), count * column.size):
                    (<TableMemory>child.table).writable(column)
                    i = 1
                    while i <= count:
                        memcpy(at(child, field, row + i), at(child, field, row), min(i, count + 1 - i) * column.size)
                        i *= 2
        memset(child.placed + row + 1, True, count)
        return count

    cdef uint8_t* begin_all(self, list tables, list everything) except NULL:
        """Returns a clear flag for each row of `tables`."""
        cdef TableMemory table
        cdef Py_ssize_t total = 0
        cdef dict flags = {}
        for table in tables:
            flags[table] = total
            total += table.count
        self.flag_memory = bytearray(total + 1)
        if len(self.homes) > 2 * total + 1024 or len(self.revisions) > 2 * len(tables) + 16:
            self.homes, self.revisions = {}, {}
        self.begin(everything, flags)
        return <uint8_t*><char*>self.flag_memory

    cdef int begin(self, list everything, dict flags) except -1:
        self.everything, self.flags, self.sockets, self.parent.uid = everything, flags, {}, -1
        if self.home is not None:
            self.visit(self.home)
        return 0

    cdef void read(self, TableMemory table, Columns* columns) noexcept:
        cdef int field
        columns.table, columns.placed, columns.is_written = <void*>table, NULL, False
        columns.group = -1 if table.uid is None else table.uid
        for field in range(FIELDS):
            columns.of[field] = column_at(table, <FieldLayout>self.fields[field])

    cdef int visit(self, TableMemory table) except -1:
        self.home, self.home_row = table, -1
        self.read(table, &self.above)
        if is_used(&self.above, PARENT) and (start := self.flags.get(table)) is not None:
            self.above.placed = <uint8_t*><char*>self.flag_memory + <Py_ssize_t>start
        return 0

    cdef inline bint find(self, int64_t uid) except -1:
        """Make `home` and `home_row` those of the entity, if there is one and it has a position."""
        cdef Py_ssize_t row
        if uid < 0:
            return False
        if self.home is not None and not self.home.removed:  # mostly it is the last one again, or the next
            for row in range(max(self.home_row, 0), min(self.home_row + 2, self.home.count)):
                if self.home.uid_at[row] == uid:
                    self.home_row = row
                    return self.above.of[POSITION] != NULL
        return self.search(uid)

    cdef bint search(self, int64_t uid) except -1:
        cdef Py_ssize_t row = -1 if self.home is None else self.home.search(uid)
        cdef TableMemory table
        if row < 0:
            table = self.homes.get(uid)
            if table is None or table.search(uid) < 0:
                table = table_of(self.everything, uid)
                if table is None:
                    return False
                self.homes[uid] = table
            self.visit(table)
            row = table.search(uid)
        self.home_row = row
        return self.above.of[POSITION] != NULL

    cdef int place_ancestors(self) except -1:
        """Place the entity that was last found, after those of its ancestors that are still to be placed."""
        cdef Columns columns
        cdef TableMemory table
        cdef Py_ssize_t row
        for table, row in self.ancestors():
            self.read(table, &columns)
            columns.is_written = True  # which only has it checked
            self.find((<int64_t*>at(&columns, PARENT, row))[0])
            self.place(&columns, row)
            remember(&columns, row)
        return 0

    cdef list ancestors(self):
        """Flag the entity that was last found and its ancestors, and give the children among them, oldest first."""
        cdef list line = []
        cdef TableMemory table
        cdef Py_ssize_t row
        while self.above.placed != NULL and not self.above.placed[self.home_row]:
            self.above.placed[self.home_row] = True
            table, row = self.home, self.home_row
            if not self.find((<int64_t*>at(&self.above, PARENT, row))[0]):
                break
            line.append((table, row))
        return line[::-1]

    cdef inline int place(self, Columns* child, Py_ssize_t row) except -1:
        """Place a row by the parent that was last found."""
        cdef int64_t uid = self.home.uid_at[self.home_row]
        cdef int32_t socket = (<int32_t*>at(child, SOCKET, row))[0]
        cdef bint is_upright = at(child, UPRIGHT, row)[0] != 0
        if uid != self.parent.uid or socket != self.parent.socket or is_upright != self.parent.is_upright:
            self.parent.uid, self.parent.socket, self.parent.is_upright = uid, socket, is_upright
            measure(&self.parent, &self.above, self.home_row)
            if socket >= 0 and self.above.of[FLIP_X] != NULL:
                self.go_to_socket(socket)
        if child.is_written:
            take_writes(child, row, &self.parent)
        return follow(child, row, &self.parent)

    cdef int go_to_socket(self, int32_t socket) except -1:
        cdef FrameRects rects = self.sockets.get(socket)
        cdef Looks looks
        cdef Placed placed
        cdef float origin[2]
        cdef float corners[8]
        if rects is None:
            rects = self.sockets[socket] = self.socket_rects(socket)
        rects.read(self.home, &looks)
        rects.place(&looks, self.home_row, &placed)
        world_origin(&looks, self.home_row, &placed, origin)
        corners_of(&placed, origin, corners)
        self.parent.x, self.parent.y = corners[0], corners[1]
        return 0


@cython.final
cdef class Kin:
    """Who has been made a child of whom. It may be out of date, so what it finds is checked."""

    cdef FieldLayout parent
    cdef Chains chains
    cdef list tables
    cdef bytearray uids

    def __init__(self, FieldLayout parent not None):
        if parent.size != 8:
            raise ValueError("this is not a field of uids")
        self.parent, self.chains, self.tables, self.uids = parent, Chains(), [], bytearray()

    def __len__(self):
        return self.chains.count

    def add(self, TableMemory table not None, const Py_ssize_t[:] rows):
        """Note the parents that `rows` have now; with None, all rows."""
        cdef ColumnMemory column = table.need(self.parent)
        cdef Py_ssize_t index, row, count = table.count if rows is None else rows.shape[0]
        cdef int64_t parent
        if len(self.uids) < 8 * (self.chains.count + count):
            self.uids = self.uids + bytes(max(8 * count, len(self.uids)))
        cdef int64_t* uids = <int64_t*><char*>self.uids
        for index in range(0 if column.is_default else count):
            row = index if rows is None else rows[index]
            if 0 <= row < table.count and (parent := (<int64_t*>(column.at + row * column.stride))[0]) >= 0:
                self.tables.append(table)
                uids[self.chains.add(parent)] = table.uid_at[row]

    def children(self, const int64_t[:] parents, list everything):
        """For each table that has living children of `parents`, their rows: in any order, and maybe twice."""
        cdef dict found = {}
        cdef list lone = None
        cdef Py_ssize_t index, entry, row
        cdef int64_t uid
        cdef TableMemory table
        cdef void* column
        for index in range(parents.shape[0]):
            entry = self.chains.latest(parents[index])
            while entry >= 0:
                table, uid = self.tables[entry], (<int64_t*><char*>self.uids)[entry]
                entry, row = self.chains.earlier[entry], table.search(uid)
                if row < 0:  # it may have moved, but never into a group
                    if lone is None:
                        lone = [each for each in everything if (<TableMemory?>each).uid is None]
                    table = table_of(lone, uid)
                    row = -1 if table is None else table.search(uid)
                column = NULL if row < 0 else column_at(table, self.parent)
                if column != NULL and parents[index] == (
                    <int64_t*>((<ColumnMemory>column).at + row * (<ColumnMemory>column).stride)
                )[0]:
                    found.setdefault(table, []).append(row)
        return found
