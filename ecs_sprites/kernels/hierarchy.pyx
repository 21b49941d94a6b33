# cython: auto_pickle=False
# build: avx2
"""Placing children by their parents, and finding the children of those that have gone."""

cimport cython
from libc.math cimport M_PI, cos, fabsf, fmodf, rint, sin
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcmp, memcpy, memset

from ecs_sprites.kernels.chains cimport Chains
from ecs_sprites.kernels.placement cimport FrameRects, Looks, Placed, corners_of, world_origin
from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, column_at

from ecs_sprites.kernels.tables import table_of

cdef enum:
    POSITION, ROTATION, SCALE, FLIP_X, FLIP_Y
    LOCAL_POSITION, LOCAL_ROTATION, LOCAL_SCALE, LOCAL_FLIP_X, LOCAL_FLIP_Y
    MATRIX, PARENT, SOCKET, UPRIGHT, VELOCITY, SPIN, FIELDS

cdef list ROW_BYTES = [8, 4, 8, 1, 1, 8, 4, 8, 1, 1, 24, 8, 4, 1, 8, 4]

cdef struct Columns:
    void* table
    void* of[FIELDS]  # NULL where the table has none
    uint8_t* placed  # a flag for each row, while generations are told apart

cdef struct Parent:
    int64_t serial
    int32_t socket
    float x, y, a, b, c, d, rotation, sign
    float scale[2]
    uint8_t flips[2]
    bint is_turned, is_upright


cdef inline char* at(Columns* columns, int field, Py_ssize_t row) noexcept:
    return (<ColumnMemory>columns.of[field]).at + row * (<ColumnMemory>columns.of[field]).stride


cdef inline bint is_used(Columns* columns, int field) noexcept:
    return columns.of[field] != NULL and not (<ColumnMemory>columns.of[field]).is_default


cdef inline bint is_uniform(Columns* columns, int first, int last) noexcept:
    cdef int field
    for field in range(first, last + 1):
        if columns.of[field] != NULL and (<ColumnMemory>columns.of[field]).stride:
            return False
    return True


cdef inline int change(Columns* columns, int field, Py_ssize_t row, const void* value, size_t size) except -1:
    """Only a new value makes an array, or a new stamp."""
    if memcmp(at(columns, field, row), value, size):
        if not (<ColumnMemory>columns.of[field]).stride:
            (<TableMemory>columns.table).writable(<ColumnMemory>columns.of[field])
        (<ColumnMemory>columns.of[field]).version += 1
        memcpy(at(columns, field, row), value, size)
    return 0


cdef inline void measure(Parent* parent, Columns* columns, Py_ssize_t row) noexcept:
    """As `geometry.affine`. Saved games depend on the order of these sums."""
    cdef float* position = <float*>at(columns, POSITION, row)
    cdef float* scale = <float*>at(columns, SCALE, row)
    cdef float* m = <float*>at(columns, MATRIX, row)
    cdef bint has_matrix = is_used(columns, MATRIX)
    cdef float a, b, c, d, cosine = 1, sine = 0
    parent.x, parent.y = position[0], position[1]
    if has_matrix:
        parent.x, parent.y = parent.x + m[2], parent.y + m[5]
    if parent.is_upright:
        parent.a, parent.d, parent.is_turned, parent.flips[0], parent.flips[1] = 1, 1, False, 0, 0
        return
    parent.flips[0] = columns.of[FLIP_X] != NULL and at(columns, FLIP_X, row)[0] != 0
    parent.flips[1] = columns.of[FLIP_Y] != NULL and at(columns, FLIP_Y, row)[0] != 0
    parent.rotation, parent.scale[0], parent.scale[1] = (<float*>at(columns, ROTATION, row))[0], scale[0], scale[1]
    parent.sign = -1 if parent.flips[0] ^ parent.flips[1] ^ (scale[0] < 0) ^ (scale[1] < 0) else 1
    a, b = -scale[0] if parent.flips[0] else scale[0], 0
    c, d = 0, -scale[1] if parent.flips[1] else scale[1]
    parent.is_turned = has_matrix or is_used(columns, ROTATION)
    if parent.is_turned:
        if parent.rotation != 0:  # rounded, so that quarter turns come out exact
            cosine = <float>(rint(cos(parent.rotation * (M_PI / 180)) * 1e12) / 1e12)
            sine = <float>(rint(sin(parent.rotation * (M_PI / 180)) * 1e12) / 1e12)
        a, b, c, d = a * cosine, -d * sine, a * sine, d * cosine
    if has_matrix:
        a, b, c, d = m[0] * a + m[1] * c, m[0] * b + m[1] * d, m[3] * a + m[4] * c, m[3] * b + m[4] * d
    parent.a, parent.b, parent.c, parent.d = a, b, c, d


cdef inline void shift(Parent* parent, float* origin, float* offset, bint is_offset, float* to) noexcept:
    cdef float x = origin[0], y = origin[1]
    if is_offset:
        x, y = x + parent.a * offset[0], y + parent.d * offset[1]
        if parent.is_turned:
            x, y = x + parent.b * offset[1], y + parent.c * offset[0]
    to[0], to[1] = x, y


cdef inline int follow(Columns* child, Py_ssize_t row, Parent* parent) except -1:
    cdef float* offset = <float*>at(child, LOCAL_POSITION, row)
    cdef float* own = <float*>at(child, LOCAL_SCALE, row)
    cdef float rotation = (<float*>at(child, LOCAL_ROTATION, row))[0]
    cdef float position[2]
    cdef float scale[2]
    cdef uint8_t flip
    cdef int axis
    shift(parent, &parent.x, offset, is_used(child, LOCAL_POSITION), position)
    if not parent.is_upright:
        rotation = (rotation * parent.sign if is_used(child, LOCAL_ROTATION) else rotation) + parent.rotation
    for axis in range(2):
        scale[axis] = own[axis] if parent.is_upright else own[axis] * parent.scale[axis]
        flip = (at(child, LOCAL_FLIP_X + axis, row)[0] != 0) ^ parent.flips[axis]
        if child.of[FLIP_X + axis] != NULL:
            change(child, FLIP_X + axis, row, &flip, 1)
        elif flip:  # with no sprite it has no flips, so they go into its scale, and so reach its own children
            scale[axis] = -scale[axis]
    change(child, POSITION, row, position, 8)
    change(child, ROTATION, row, &rotation, 4)
    return change(child, SCALE, row, scale, 8)


@cython.final
cdef class Placer:
    """`fields` are in the order of the enum. `socket_rects(number)` gives a socket's `FrameRects`."""

    cdef tuple fields
    cdef object socket_rects
    cdef dict sockets, homes, flags
    cdef list everything
    cdef TableMemory home  # of the last parent that was found, whose columns are `above`
    cdef Columns above
    cdef Py_ssize_t home_row
    cdef Parent parent

    def __init__(self, tuple fields, socket_rects):
        if [(<FieldLayout?>field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields of the hierarchy")
        self.fields, self.socket_rects, self.homes = fields, socket_rects, {}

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

    def place_all(self, list tables, list everything):
        """Place the rows of compacted `tables`, each after its parent."""
        cdef TableMemory table
        cdef Columns columns
        cdef Py_ssize_t row, total = 0
        cdef dict flags = {}
        cdef bint alike
        for table in tables:
            flags[table] = total
            total += table.count
        memory = bytearray(total + 1)
        cdef uint8_t* placed = <uint8_t*><char*>memory
        flags[None] = <size_t>placed
        if len(self.homes) > 2 * total + 1024:
            self.homes = {}
        self.begin(everything, flags)
        for table in tables:
            self.read(table, &columns)
            columns.placed, placed = placed, placed + table.count
            row = -1 if is_used(&columns, PARENT) and columns.of[POSITION] != NULL else table.count
            alike = table.count > 16 and is_uniform(&columns, LOCAL_ROTATION, LOCAL_FLIP_Y)
            alike = alike and is_uniform(&columns, SOCKET, UPRIGHT)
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

    cdef Py_ssize_t place_alike(self, Columns* child, Py_ssize_t row, Py_ssize_t most) except -1:
        """Place the next rows that differ from `row` in nothing but where they are, and say how many."""
        cdef ColumnMemory parents = <ColumnMemory>child.of[PARENT], column
        cdef int64_t* serials = <int64_t*>at(child, PARENT, row)
        cdef int64_t* own = self.home.serial_at + self.home_row
        cdef Py_ssize_t i, count = 0 if parents.stride else most
        cdef int field
        while count < most and serials[count + 1] == serials[0]:
            count += 1
        cdef bint each = not count and self.parent.socket < 0 and not is_used(&self.above, MATRIX)
        if each and not self.home.removed and (self.parent.is_upright or is_uniform(&self.above, ROTATION, FLIP_Y)):
            most = min(most, self.home.count - self.home_row - 1)
            while count < most and serials[count + 1] == own[count + 1]:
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
                    column.version += 1
                    i = 1
                    while i <= count:
                        memcpy(at(child, field, row + i), at(child, field, row), min(i, count + 1 - i) * column.size)
                        i *= 2
        memset(child.placed + row + 1, True, count)
        return count

    cdef int begin(self, list everything, dict flags) except -1:
        self.everything, self.flags, self.sockets, self.parent.serial = everything, flags, {}, -1
        if self.home is not None:
            self.visit(self.home)
        return 0

    cdef void read(self, TableMemory table, Columns* columns) noexcept:
        cdef int field
        columns.table, columns.placed = <void*>table, NULL
        for field in range(FIELDS):
            columns.of[field] = column_at(table, <FieldLayout>self.fields[field])

    cdef int visit(self, TableMemory table) except -1:
        self.home, self.home_row = table, -1
        self.read(table, &self.above)
        if is_used(&self.above, PARENT) and (start := self.flags.get(table)) is not None:
            self.above.placed = <uint8_t*><size_t>self.flags[None] + <Py_ssize_t>start
        return 0

    cdef inline bint find(self, int64_t serial) except -1:
        """Make `home` and `home_row` those of the entity, if there is one and it has a position."""
        cdef Py_ssize_t row
        if serial < 0:
            return False
        if self.home is not None and not self.home.removed:  # mostly it is the last one again, or the next
            for row in range(max(self.home_row, 0), min(self.home_row + 2, self.home.count)):
                if self.home.serial_at[row] == serial:
                    self.home_row = row
                    return self.above.of[POSITION] != NULL
        return self.search(serial)

    cdef bint search(self, int64_t serial) except -1:
        cdef Py_ssize_t row = -1 if self.home is None else self.home.search(serial)
        cdef TableMemory table
        if row < 0:
            table = self.homes.get(serial)
            if table is None or table.search(serial) < 0:
                table = table_of(self.everything, serial)
                if table is None:
                    return False
                self.homes[serial] = table
            self.visit(table)
            row = table.search(serial)
        self.home_row = row
        return self.above.of[POSITION] != NULL

    cdef int place_ancestors(self) except -1:
        """Place the entity that was last found, after those of its ancestors that are still to be placed."""
        cdef list line = []
        cdef Columns columns
        cdef TableMemory table
        cdef Py_ssize_t row
        while self.above.placed != NULL and not self.above.placed[self.home_row]:
            self.above.placed[self.home_row] = True
            table, row = self.home, self.home_row
            if not self.find((<int64_t*>at(&self.above, PARENT, row))[0]):
                break
            line.append((table, row))
        for table, row in reversed(line):
            self.read(table, &columns)
            self.find((<int64_t*>at(&columns, PARENT, row))[0])
            self.place(&columns, row)
        return 0

    cdef inline int place(self, Columns* child, Py_ssize_t row) except -1:
        """Place a row by the parent that was last found."""
        cdef int64_t serial = self.home.serial_at[self.home_row]
        cdef int32_t socket = (<int32_t*>at(child, SOCKET, row))[0]
        cdef bint is_upright = at(child, UPRIGHT, row)[0] != 0
        if serial != self.parent.serial or socket != self.parent.socket or is_upright != self.parent.is_upright:
            self.parent.serial, self.parent.socket, self.parent.is_upright = serial, socket, is_upright
            measure(&self.parent, &self.above, self.home_row)
            if socket >= 0 and self.above.of[FLIP_X] != NULL:
                self.go_to_socket(socket)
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
    cdef bytearray serials

    def __init__(self, FieldLayout parent not None):
        if parent.size != 8:
            raise ValueError("this is not a field of serials")
        self.parent, self.chains, self.tables, self.serials = parent, Chains(), [], bytearray()

    def __len__(self):
        return self.chains.count

    def add(self, TableMemory table not None, const Py_ssize_t[:] rows):
        """Note the parents that `rows` have now; with None, all rows."""
        cdef ColumnMemory column = table.need(self.parent)
        cdef Py_ssize_t index, row, count = table.count if rows is None else rows.shape[0]
        cdef int64_t parent
        if len(self.serials) < 8 * (self.chains.count + count):
            self.serials = self.serials + bytes(max(8 * count, len(self.serials)))
        cdef int64_t* serials = <int64_t*><char*>self.serials
        for index in range(0 if column.is_default else count):
            row = index if rows is None else rows[index]
            if 0 <= row < table.count and (parent := (<int64_t*>(column.at + row * column.stride))[0]) >= 0:
                self.tables.append(table)
                serials[self.chains.add(parent)] = table.serial_at[row]

    def children(self, const int64_t[:] parents, list everything):
        """For each table that has living children of `parents`, their rows: in any order, and maybe twice."""
        cdef dict found = {}
        cdef list lone = None
        cdef Py_ssize_t index, entry, row
        cdef int64_t serial
        cdef TableMemory table
        cdef void* column
        for index in range(parents.shape[0]):
            entry = self.chains.latest(parents[index])
            while entry >= 0:
                table, serial = self.tables[entry], (<int64_t*><char*>self.serials)[entry]
                entry, row = self.chains.earlier[entry], table.search(serial)
                if row < 0:  # it may have moved, but never into a group
                    if lone is None:
                        lone = [each for each in everything if (<TableMemory?>each).serial is None]
                    table = table_of(lone, serial)
                    row = -1 if table is None else table.search(serial)
                column = NULL if row < 0 else column_at(table, self.parent)
                if column != NULL and parents[index] == (
                    <int64_t*>((<ColumnMemory>column).at + row * (<ColumnMemory>column).stride)
                )[0]:
                    found.setdefault(table, []).append(row)
        return found
