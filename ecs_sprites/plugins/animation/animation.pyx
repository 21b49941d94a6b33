"""Playing actions. `columns.py` says what the columns are, and `tracks.py` what the tracks' tables are."""

cimport cython
from libc.math cimport INFINITY, fabs, isnan, rint
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy

from ecs_sprites.kernels.access cimport ViewMemory, fast_method
from ecs_sprites.kernels.tables cimport (
    ColumnMemory, FieldLayout, TableMemory, address, column_at, held_at, look_ahead, prefetch,
    revision_of, value_at,
)

import numpy as np

from ecs_sprites import timebase
from ecs_sprites.kernels.indices import are_rows, distinct

cdef extern from "deadlines.h":
    ctypedef struct NextSlot:
        pass
    ctypedef struct Note:
        int64_t uid, tick, count
        int32_t slot, kind
    int find_due(const int64_t* deadlines, int count, int64_t now, int* due) noexcept
    int step_due(
        int64_t* deadlines, int32_t* slots, int32_t* frames, int* due, int many, const NextSlot* table,
        size_t known, int64_t now, int64_t stops, Note** notes,
    ) noexcept

cdef enum:
    SPRITE, FRAME, FLIP_X, SLOT, DEADLINE, SLACK, RATE, QUEUE, DONE, SPEED, PAUSED, FACING, TRIGGERS, FIELDS
cdef list ROW_BYTES = [4, 4, 1, 4, 8, 8, 4, 4, 1, 8, 1, 1, 8]

cdef enum:
    BLOCK = 1024  # rows that are searched for deadlines at a time
    FACINGS = 9
    MIRRORED = 16

cdef int64_t RATE_ONE = timebase.RATE_ONE
cdef double MAX_SPEED = timebase.MAX_SPEED
cdef object asarray = np.asarray, empty = np.empty, ndarray = np.ndarray
cdef object LONG = np.dtype(np.int64), INT = np.dtype(np.int32), REAL = np.dtype(np.float32), MASK = np.dtype(bool)

include "timeline.pxi"
include "notes.pxi"
include "rows.pxi"
include "machines.pxi"
include "facing.pxi"
include "quick_play.pxi"


cdef struct Each:  # one number for all rows, or one for each
    int64_t* at
    Py_ssize_t step


cdef inline int64_t item(Each each, Py_ssize_t index) noexcept:
    return each.at[index * each.step]


@cython.final
cdef class FrameTimers(Rows):
    """The animator's calls on `rows` of a table. Their other arrays may be one number for all.

    `owner` gives `clock`, `tracks`, `queues` and `log`. `library` is the list of sprites, which may have
    grown since `use`. `fields` are in the order of the enum.
    """

    cdef object owner
    cdef list library, held
    cdef Py_ssize_t known
    cdef dict lookups

    def __init__(self, owner, list library, tuple fields):
        Rows.__init__(self, fields)
        self.owner, self.library, self.known = owner, library, -1

    def refresh(self):
        """Take the tracks as they are now, if there are new sprites."""
        if self.known != len(self.library):
            self.use(self.owner.tracks)
            self.known, self.lookups = len(self.library), {}

    cdef Each each(self, object given, Py_ssize_t count) except *:
        array = asarray(given, LONG, "C")
        cdef Py_ssize_t step = array.ndim > 0
        self.held.append(array)
        return Each(<int64_t*>address(array, 8 * (count if step else 1)), step)

    cdef int64_t* begin(self, TableMemory table, object rows) except NULL:
        """Take `table` in hand, and check `rows`."""
        cdef Py_ssize_t index, count = len(rows)
        self.held, self.now = [], self.owner.clock.now
        cdef int64_t* row = self.each(rows, count).at
        self.open(table)
        for index in range(count):
            if not 0 <= row[index] < table.count:
                raise IndexError("no such row")
            prefetch(self.at(SLOT, row[index]))
            prefetch(self.at(QUEUE, row[index]))
            prefetch(self.at(DEADLINE, row[index]))
        return row

    cdef int log(self, object uid) except -1:
        if self.noted:
            self.owner.log.add(self.take_notes(), uid)
        return 0

    def sync(self, list tables, int64_t now):
        """Apply changes of speed and pause. Returns the first table with a speed that is out of range."""
        cdef TableMemory table
        cdef int64_t revision
        self.now = now
        if not (self.is_used(SPEED) or self.is_used(PAUSED) or self.is_used(RATE)):
            return None
        for table in tables:
            if not (self.is_plain(table, SPEED) and self.is_plain(table, PAUSED) and self.is_plain(table, RATE)):
                revision = revision_of(<ColumnMemory>self.need(table, SPEED)) + table.epoch
                revision += revision_of(<ColumnMemory>self.need(table, PAUSED))
                if table.synced != revision:
                    if not self.retime(table, 0, table.count):
                        return table
                    table.synced = revision

    def sync_row(self, TableMemory table not None, Py_ssize_t row, int64_t now):
        """The same for one row."""
        self.now = now
        return None if 0 <= row < table.count and self.retime(table, row, row + 1) else table

    def advance(self, list tables, int64_t now, pairs, with_machines):
        """Bring all rows up to `now`. `pairs` are the queues', and `with_machines` is from `Machines.run`."""
        cdef TableMemory table
        cdef ColumnMemory deadlines
        cdef Machines machines = None
        cdef Py_ssize_t place, block, start, index
        cdef int due[BLOCK + 4]
        cdef int many
        cdef bint any_machines = len(with_machines)
        self.now = now
        self.use_queues(pairs)
        for place, table in enumerate(tables):
            look_ahead(
                tables, place, <FieldLayout>self.field[DEADLINE], <FieldLayout>self.field[SLOT],
                <FieldLayout>self.field[FRAME],
            )
            deadlines = <ColumnMemory>self.need(table, DEADLINE)
            if not deadlines.stride and (<int64_t*>deadlines.at)[0] > now:
                continue
            if table.static and table.idle_until > now and table.idle_revision == deadlines.version + table.epoch:
                continue
            if any_machines:
                machines = with_machines.get(table)
            if not deadlines.stride:
                table.writable(deadlines)
            for block in range((table.count + BLOCK - 1) // BLOCK):
                start = block * BLOCK
                many = find_due(<int64_t*>deadlines.at + start, min(<Py_ssize_t>BLOCK, table.count - start), now, due)
                if many and self.is_plain(table, RATE):
                    many = self.step_plainly(table, start, due, many, machines is not None)
                if many:
                    self.open(table)
                for index in range(many):
                    self.catch_up(start + due[index], machines)
            if table.static:
                table.idle_until, table.idle_revision = INT64_MAX, deadlines.version + table.epoch
                for index in range(table.count):
                    table.idle_until = min(table.idle_until, (<int64_t*>deadlines.at)[index])

    cdef int step_plainly(self, TableMemory table, Py_ssize_t start, int* due, int many, bint has_machine) except -1:
        """Move on those of `due` that need only their next slot at speed 1; keep and count the others."""
        cdef int64_t* deadlines = <int64_t*>self.writable(table, DEADLINE) + start
        cdef int32_t* slots = <int32_t*>self.writable(table, SLOT) + start
        cdef int32_t* frames = <int32_t*>self.writable(table, FRAME) + start
        cdef int moved[BLOCK]
        cdef int row, turned = 0 if self.is_plain(table, FACING) else many
        cdef bint stops = has_machine or not self.is_plain(table, QUEUE)
        cdef Note* note = self.room_for(many + 1)
        cdef Note* end = note
        memcpy(moved, due, turned * sizeof(int))
        many = step_due(deadlines, slots, frames, due, many, self.next_slots, self.slots, self.now, stops, &end)
        self.noted += end - note
        # Uids with no gaps need not be fetched.
        cdef bint is_run = end > note and table.uid_at[table.count - 1] - table.uid_at[0] == table.count - 1
        while note < end:
            note.uid = table.uid_at[0] + start + note.uid if is_run else table.uid_at[start + note.uid]
            note.kind, note.count = LOOPED, 1
            note += 1
        if turned:
            self.open(table)
        for row in moved[:turned]:
            if deadlines[row] > self.now and <size_t>slots[row] < self.slots:
                frames[row] = self.frame_of(start + row, slots[row])[0]
        return many

    cdef int catch_up(self, Py_ssize_t row, Machines machines) except -1:
        """Take a row that is due through all that has passed. Each round of the loop is one action."""
        cdef int32_t slot = self.slot_of(row), track = self.track[slot], unseen = slot + 1, last, loop, following
        cdef int64_t rate = self.int_at(RATE, row), late = self.now - self.long_at(DEADLINE, row)
        if not slot or rate <= 0:  # only a damaged column can have such a row due
            return self.set_timer(row, 0, 0)
        cdef int64_t part = late % RATE_ONE * rate + self.long_at(SLACK, row)  # so that no product overflows
        cdef Playhead head = Playhead(self.end[slot] + late // RATE_ONE * rate + part // RATE_ONE, part % RATE_ONE, rate)
        cdef Ring ring = Ring(1, 0, 0, 0)
        cdef int64_t past, cycle
        cdef bint is_forced
        while True:
            last, loop = self.last[track], self.loop[track]
            past, slot = head.at - self.end[last], self.slot_at(min(unseen, last), last, head.at)
            self.note_marks(row, unseen, slot, ring.laps, &head)
            if past < 0:
                break
            following = self.dequeue(row)
            is_forced = following != 0
            if not following and machines is not None:
                following = machines.at_end(self, row, track, &is_forced)
            if not following and loop >= 0:
                cycle = max(self.end[last] - self.start[loop], 1)
                self.note(LOOPED, row, last, self.when(&head, self.end[last]), past // cycle + 1)
                head.at -= cycle
                self.note_marks(row, loop, last, past // cycle, &head)
                head.at -= past // cycle * cycle
                slot = self.slot_at(loop, last, head.at)
                self.note_marks(row, loop, slot, 1, &head)
                break
            self.note(FINISHED, row, last, self.when(&head, self.end[last]), ring.laps)
            if not following:
                self.show(row, last)
                self.put_flag(DONE, row, True)
                return self.set_timer(row, 0, 0)
            track, unseen = following, self.first[following]
            head.at = self.start[unseen] + skip_laps(&ring, track, past, is_forced)
        self.show(row, slot)
        return self.set_timer(row, (self.end[slot] - head.at) * RATE_ONE - head.fraction, rate)

    def play(self, TableMemory table not None, rows, tracks, queues, bint restart):
        """Give `rows` these `queues`, and start `tracks` where they are new, or with `restart` anyway."""
        cdef int64_t* row = self.begin(table, rows)
        cdef Py_ssize_t index, count = len(rows)
        cdef Each track = self.each(tracks, count), queue = self.each(queues, count)
        self.use_queues(self.owner.queues.pairs)
        for index in range(count):
            self.put_int(QUEUE, row[index], item(queue, index))
            if restart or self.track[self.slot_of(row[index])] != item(track, index):
                self.put_flag(PAUSED, row[index], False)
                self.switch(row[index], item(track, index), -1)
            else:
                self.start_waiting(row[index])
        self.log(None)

    def restart(self, TableMemory table not None, rows, tracks):
        """Start `tracks` on `rows`, whose queues and pauses stay as they are."""
        cdef int64_t* row = self.begin(table, rows)
        cdef Py_ssize_t index
        cdef Each track = self.each(tracks, len(rows))
        for index in range(len(rows)):
            self.switch(row[index], item(track, index), -1)
        self.log(None)

    def enqueue(self, TableMemory table not None, rows, queues):
        """Give `rows` these `queues`. One that has nothing to play starts on its queue at once."""
        cdef int64_t* row = self.begin(table, rows)
        cdef Py_ssize_t index
        cdef Each queue = self.each(queues, len(rows))
        self.use_queues(self.owner.queues.pairs)
        for index in range(len(rows)):
            self.put_int(QUEUE, row[index], item(queue, index))
            self.start_waiting(row[index])
        self.log(None)

    def stop(self, TableMemory table not None, rows):
        """Leave `rows` with no action and no queue, on the frame that they show."""
        cdef int64_t row
        for row in self.begin(table, rows)[:len(rows)]:
            self.interrupt(row)
            self.put_int(SLOT, row, 0)
            self.put_int(QUEUE, row, 0)
            self.put_flag(DONE, row, False)
            self.set_timer(row, 0, 0)
        self.log(None)

    def seek(self, TableMemory table not None, rows, ticks):
        """Put those of `rows` that have an action at `ticks` into it, with no events."""
        cdef int64_t* row = self.begin(table, rows)
        cdef Py_ssize_t index
        cdef Each tick = self.each(ticks, len(rows))
        for index in range(len(rows)):
            if self.slot_of(row[index]):
                self.place(row[index], self.track[self.slot_of(row[index])], item(tick, index))

    def elapsed(self, TableMemory table not None, rows):
        """The whole ticks that each row is into its action."""
        cdef int64_t* row = self.begin(table, rows)
        cdef Py_ssize_t index
        found = empty(len(rows), LONG)
        cdef int64_t* ticks = <int64_t*>address(found, 0)
        for index in range(len(rows)):
            ticks[index] = self.ticks_into(row[index])
        return found

    def first_state(self, tracks, ticks, rates):
        """SLOT, DEADLINE and SLACK of new rows that begin `ticks` into `tracks`; with no axis if all are alike."""
        shape = np.broadcast(tracks, ticks, rates).shape
        cdef Py_ssize_t index, count = shape[0] if shape else 1
        cdef int64_t left
        self.held, self.now = [], self.owner.clock.now
        cdef Each track = self.each(tracks, count), tick = self.each(ticks, count), rate = self.each(rates, count)
        found = empty(shape, INT), empty(shape, LONG), np.zeros(shape, LONG)
        cdef int32_t* slots = <int32_t*>address(found[0], 0)
        cdef int64_t* deadlines = <int64_t*>address(found[1], 0)
        cdef int64_t* slacks = <int64_t*>address(found[2], 0)
        for index in range(count):
            slots[index] = self.slot_in(item(track, index), item(tick, index), &left)
            left *= RATE_ONE
            deadlines[index] = deadline_of(self.now, &left, item(rate, index) if slots[index] else 0)
            if left:  # mostly none has any, and their memory is never touched
                slacks[index] = left
        return found

    def note_start(self, TableMemory table not None, rows):
        """Note the markers of new rows that have just begun their actions."""
        cdef int64_t row
        for row in self.begin(table, rows)[:len(rows)]:
            self.note_marks(row, self.first[self.track[self.slot_of(row)]], self.slot_of(row), 1, NULL)
        self.log(None)

    def face(self, TableMemory table not None, rows, vectors):
        """Turn `rows` (None for all) to the direction nearest to one vector, or to each one's."""
        cdef int64_t* row = self.begin(table, () if rows is None else rows)
        cdef Py_ssize_t count = table.count if rows is None else len(rows)
        vectors = asarray(vectors, REAL, "C")
        cdef Py_ssize_t step = 2 * (vectors.ndim > 1)
        face_all(self, NULL if rows is None else row, count, <float*>address(vectors, 8 * count if step else 8), step)

    def show_facings(self, TableMemory table not None, rows):
        """Give those of `rows` that have been turned the frame and the flip of their directions."""
        cdef int64_t row
        if not self.is_plain(table, FACING):
            for row in self.begin(table, rows)[:len(rows)]:
                if compass_of(self, row) and self.facing_of(row):
                    show_facing(self, row, compass_of(self, row))
