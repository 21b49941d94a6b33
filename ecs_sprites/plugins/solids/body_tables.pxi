# The columns of bodies and solids, and the index that is kept in step with them.

cdef enum:  # `Bodies` takes the fields in this order; the index is made from those up to LAST_BOX
    KIND, PASSES, SOLIDITY, PUSHABILITY, SETTLED_BOX, RESPONSE, DROP, SIDES, ACCELERATION, DRAG, STEERING
    PARENT, LOCATION, LAST_BOX, KNOWN_SIDES, FLOOR, MOVED_LATELY, VELOCITY, RANK, FIELDS

cdef enum:  # see `STEERING` in component.py
    PULLED, UNDECIDED, STEERED

cdef Py_ssize_t[FIELDS] ROW_BYTES = [KIND_BYTES, PASSES_BYTES, 1, 1, 32, 1, 1, 1, 8, 4, 1, 8, 8, 16, 1, 8, 1, 8, 4]

cdef struct Hit:
    long long row, other
    double when
    float point[2]
    float normal[2]

HIT = np.dtype([("row", "i8"), ("other", "i8"), ("when", "f8"), ("point", "f4", 2), ("normal", "f4", 2)])


@cython.final
cdef class Columns:
    """Those of one compacted table, for as long as its epoch lasts. A field that it lacks is NULL."""

    cdef TableMemory table
    cdef object held
    cdef void *column[FIELDS]
    cdef void *watched[<int> FIELDS + <int> PLACING_COLUMNS]  # the columns whose changes the index must follow
    cdef int watched_count
    cdef Watcher watcher
    cdef bint has_views  # as of the last `revision_now`
    cdef long long epoch, revision, name_revision
    cdef int first  # where its rows begin in the index, or -1
    cdef bint is_fitted, has_misfits  # whether the index has the boxes as they last moved; whether any differ
    cdef bint is_stale  # a row has gone where the index cannot follow
    cdef FrameRects rects
    cdef Looks looks
    cdef bint is_alike
    cdef Box shared_box
    cdef Block hit_memory
    cdef Py_ssize_t hit_count

    def __cinit__(self, TableMemory table not None, tuple fields not None):
        cdef int n
        self.table, self.held, self.epoch = table, table.index_memory, table.epoch
        self.first = self.revision = -1
        for n in range(FIELDS):
            self.column[n] = column_at(table, <FieldLayout> fields[n])
        if not self.column[LOCATION] or table.removed:
            raise ValueError("expected a compacted table with positions")

    cdef inline const char *at(self, int field, Py_ssize_t row) noexcept:
        return value_at(<ColumnMemory> self.column[field], row)

    cdef inline Strided strided(self, int field) noexcept:
        return (
            Strided((<ColumnMemory> self.column[field]).at, (<ColumnMemory> self.column[field]).stride, False)
        )

    cdef inline int byte(self, int field, Py_ssize_t row, int otherwise) noexcept:
        return <unsigned char> self.at(field, row)[0] if self.column[field] else otherwise

    cdef inline char *write(self, int field) except NULL:
        return self.table.writable(<ColumnMemory> self.column[field])

    cdef inline int put(self, int field, Py_ssize_t row, const void *value) except -1:
        return self.table.put(<ColumnMemory> self.column[field], row, value)

    cdef inline bint is_default(self, int field) noexcept:
        return not self.column[field] or (<ColumnMemory> self.column[field]).is_default

    cdef inline bint falls(self, Py_ssize_t row) noexcept:
        """Whether it has gravity."""
        if not (self.column[ACCELERATION] and (<const float *> self.at(ACCELERATION, row))[1] > 0):
            return False
        cdef int steering = self.byte(STEERING, row, PULLED)
        return steering == PULLED or (steering == UNDECIDED and not (<const float *> self.at(DRAG, row))[0] > 0)

    cdef int note_steering(self) except -1:
        cdef const float *acceleration
        cdef unsigned char steered = STEERED
        cdef Py_ssize_t row
        for row in range(0 if self.is_default(STEERING) or self.is_default(ACCELERATION) else self.table.count):
            acceleration = <const float *> self.at(ACCELERATION, row)
            if self.at(STEERING, row)[0] == UNDECIDED and (
                acceleration[1] < 0 or (acceleration[1] == 0 and acceleration[0] != 0)
            ):
                self.put(STEERING, row, &steered)
        return 0

    cdef inline Passage passage(self, Py_ssize_t row) noexcept:
        cdef Passage passage = plain_passage()
        passage.own = self.table.uid_at[row]
        if self.column[RESPONSE]:
            passage.drop, passage.passes = self.at(DROP, row)[0] != 0, self.at(PASSES, row)
        if self.column[KIND]:
            passage.kind = self.at(KIND, row)
        return passage

    cdef int look(self, FrameRects rects) except -1:
        """Get ready for `own_box`."""
        self.rects = rects
        rects.read(self.table, &self.looks)
        self.is_alike = rects.is_alike(&self.looks) and self.table.count
        if self.is_alike:
            self.shared_box = _own_box(rects, &self.looks, 0)
        return 0

    cdef inline Box own_box(self, Py_ssize_t row) noexcept:
        return self.shared_box if self.is_alike else _own_box(self.rects, &self.looks, row)

    cdef inline Box fitted_box(self, Py_ssize_t row) noexcept:
        cdef Box own = self.own_box(row)
        return as_last_moved(&own, <const float *> self.at(LAST_BOX, row)) if self.column[LAST_BOX] else own

    cdef int watch(self, list fields) except -1:
        self.revision, self.watched_count = -1, 0
        for field in fields:
            self.watched[self.watched_count] = column_at(self.table, <FieldLayout> field)
            if self.watched[self.watched_count]:
                (<ColumnMemory> self.watched[self.watched_count]).watcher = self.watcher
                self.watched_count += 1
        return self.watcher.tell()

    cdef inline long long revision_now(self) except -1:
        cdef long long total = 0
        cdef int n
        self.has_views = False
        for n in range(self.watched_count):
            if (<ColumnMemory> self.watched[n]).views is None:  # `revision_of` would count a reference
                total += (<ColumnMemory> self.watched[n]).version
            else:
                total, self.has_views = total + revision_of(<ColumnMemory> self.watched[n]), True
        return total

    cdef inline bint is_measured(self, bint is_fitted) except -1:
        return (
            self.revision_now() == self.revision and not self.is_stale
            and (self.is_fitted == is_fitted or not self.has_misfits)
        )

    cdef int touch(self, Py_ssize_t row, const Contact *contact, bint notes_hit) except -1:
        """Set a body's side. A hit is noted only if that side was free in this step and the last."""
        cdef int side = side_of(contact.axis, contact.normal[contact.axis])
        cdef char *sides = self.write(SIDES) + row
        cdef Hit *hit
        if (
            notes_hit
            and (not (self.at(KNOWN_SIDES, row)[0] | sides[0]) & side or self.at(RESPONSE, row)[0] == DESPAWN)
        ):
            self.hit_memory = self.hit_memory or Block()
            hit = <Hit *> self.hit_memory.room((self.hit_count + 1) * sizeof(Hit)) + self.hit_count
            hit.row, hit.other, hit.when = row, contact.other, contact.when
            hit.point = [<float> contact.point[0], <float> contact.point[1]]
            hit.normal = [<float> contact.normal[0] + 0, <float> contact.normal[1] + 0]
            self.hit_count += 1
        if side == BOTTOM and contact.other >= 0:
            self.put(FLOOR, row, &contact.other)
        sides[0] |= side
        return 0

    cdef take_hits(self):
        hits = np.frombuffer((<char *> self.hit_memory.room(0))[: self.hit_count * sizeof(Hit)], HIT)
        self.hit_count = 0
        return self.table, hits


cdef inline Box _own_box(FrameRects rects, const Looks *looks, Py_ssize_t row) noexcept:
    """From the position, which is added in double precision, or a resting box would shiver."""
    cdef Placed placed
    cdef Box box
    rects.place(looks, row, &placed)
    cdef Edges edges = edges_of(&placed, 0, 0)
    box.low[0], box.low[1], box.high[0], box.high[1] = edges.left, edges.top, edges.right, edges.bottom
    return shifted(&box, placed.right, placed.down)


cdef inline bint _are_same(const Box *one, const Box *other) noexcept nogil:
    return not memcmp(one, other, sizeof(Box))


cdef inline bint _is_sound(const Box *box) noexcept nogil:
    return -1e30 < box.low[0] < box.high[0] < 1e30 and -1e30 < box.low[1] < box.high[1] < 1e30


cdef int _flags_of(Columns rows, Py_ssize_t row, const Box *box) noexcept:
    cdef int solidity = rows.byte(SOLIDITY, row, 2), response = rows.byte(RESPONSE, row, RESPONSES)
    if solidity > 1 or not _is_sound(box):
        return 0
    return (
        PRESENT | PLATFORM * solidity | (GIVES_WAY | PUSHABLE) * (rows.byte(PUSHABILITY, row, 0) != 0)
        | GIVES_WAY * (response < RESPONSES) | DROPS * (rows.byte(DROP, row, 0) != 0)
        | (FALLS if rows.falls(row) else WALKS * (response == SLIDE))
    )


cdef int _measure(Columns rows, int number, SolidIndex index, bint is_fitted, bint is_built) except -1:
    """Bring a table's solids up to date, and say whether the index must be built for that."""
    cdef Py_ssize_t row
    cdef Solid *solid
    cdef const float *position
    cdef const Box *settled
    cdef Box own, fitted, box
    cdef int flags
    rows.is_fitted, rows.has_misfits, rows.is_stale = is_fitted, False, False
    for row in range(rows.table.count):
        solid, position = index.solids + rows.first + row, <const float *> rows.at(LOCATION, row)
        own, fitted = rows.own_box(row), rows.fitted_box(row)
        if rows.byte(RESPONSE, row, RESPONSES) < RESPONSES and not _are_same(&own, &fitted):
            rows.has_misfits, own = True, fitted if is_fitted else own
            index.set_sleep(solid, False)
        box = shifted(&own, position[0], position[1])
        flags = _flags_of(rows, row, &box)
        if is_built and (flags ^ solid.flags) & (PRESENT | GIVES_WAY | PUSHABLE):
            index.wake_all()
            is_built = False
        if is_built and flags and (flags != solid.flags or not _are_same(&box, &solid.box)):
            index.put(solid, &box)
        solid.box = solid.before = box
        solid.own, solid.flags, solid.pinned = own, flags, rows.byte(SIDES, row, 0) >> PINNED_SHIFT
        solid.at = [position[0], position[1]]
        solid.stored = [position[0], position[1]]
        solid.uid, solid.table, solid.row = rows.table.uid_at[row], number, <int> row
        solid.kind, solid.passes = rows.at(KIND, row), rows.passage(row).passes
        solid.parent = (<const long long *> rows.at(PARENT, row))[0] if rows.column[PARENT] else -1
        settled = <const Box *> rows.at(SETTLED_BOX, row)
        if not _are_same(&box, settled) if flags else settled.low[0] == settled.low[0]:
            index.list_one(solid)
    return not is_built


cdef bint _has_tables(Bodies bodies, list tables) except -1:
    """Whether the index has the rows of just these."""
    cdef Columns rows
    cdef Py_ssize_t number
    if len(tables) != len(bodies.solid_tables):
        return False
    for number, rows in enumerate(bodies.solid_tables):
        if rows.table is not tables[number] or rows.epoch != rows.table.epoch:
            return False
    return True


cdef int _take_tables(Bodies bodies, list tables) except -1:
    cdef Columns rows
    cdef Py_ssize_t count = 0
    bodies.solid_tables = [Columns(table, bodies.fields) for table in tables]
    bodies.by_table, bodies.changed, bodies.watched = {}, [], None
    for number, rows in enumerate(bodies.solid_tables):
        if not rows.column[SOLIDITY]:
            raise ValueError("expected tables of solids")
        rows.first, bodies.by_table[rows.table], rows.watcher = <int> count, rows, Watcher()
        rows.watcher.changed, rows.watcher.number, rows.table.is_watched = bodies.changed, number, True
        count += rows.table.count
    bodies.index.clear(<int> count)
    return bodies.pusher.reserve(<int> count)


cdef int _update(Bodies bodies, list tables, bint is_fitted) except -1:
    """Bring the index up to date with the tables of solids. It looks only at those that were written to."""
    cdef SolidIndex index = bodies.index
    cdef Columns rows
    cdef long long revision
    cdef int number
    cdef bint is_built = bodies.is_whole and (tables is bodies.tables or _has_tables(bodies, tables))
    bodies.is_whole, bodies.tables = False, tables  # it stays so, should it be interrupted
    if not is_built:
        _take_tables(bodies, tables)
    # Among many small tables, each column that need not be looked at saves a cache miss.
    cdef tuple fields = bodies.fields[: LAST_BOX + 1] + bodies.rects.fields if tables else ()
    cdef list watched = [field for field in fields if (<FieldLayout> field).touched]
    if watched != bodies.watched:
        for rows in bodies.solid_tables:
            rows.watch(watched)
        bodies.watched = watched
    cdef list changed = sorted(bodies.changed)
    del bodies.changed[:]
    for number in changed:
        rows = bodies.solid_tables[number]
        if not rows.is_measured(is_fitted):
            rows.revision, revision = rows.revision_now(), revision_of(<ColumnMemory> rows.column[KIND])
            revision += revision_of(<ColumnMemory> rows.column[PASSES]) if rows.column[PASSES] else 0
            if revision != rows.name_revision:
                index.wake_all()
            rows.name_revision = revision
            rows.look(bodies.rects)
            is_built &= not _measure(rows, number, index, is_fitted, is_built)
        rows.watcher.is_told = False
        if rows.has_misfits or rows.has_views:  # nothing tells of a write through a view
            rows.watcher.tell()
    if is_built:
        index.tidy()
    else:
        index.build()
        bodies.partly_solid = {}
        for number in range(index.count if index.present < index.count else 0):
            rows = bodies.solid_tables[index.solids[number].table]
            if rows.column[RESPONSE] and not index.solids[number].flags:
                bodies.partly_solid[rows.table] = None
    bodies.is_whole = True
    return 0


cdef int _write_positions(Bodies bodies) except -1:
    cdef Solid *solid
    cdef int n
    for n in range(bodies.index.listed_count):
        solid = bodies.index.solids + bodies.index.listed[n]
        if solid.is_unwritten:
            solid.is_unwritten = False
            _own(bodies, <Columns> bodies.solid_tables[solid.table]).put(LOCATION, solid.row, solid.stored)
    return 0


cdef inline Columns _own(Bodies bodies, Columns rows):
    """Note that a table of solids is written to only as the index already has it, to spare measuring it."""
    if rows.revision >= 0:
        bodies.written.append(rows)
        rows.revision = -1
    return rows
