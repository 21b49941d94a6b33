# What is done to one row of the table in hand.

cdef class Rows(Notebook):
    cdef tuple fields
    cdef void* field[FIELDS]
    cdef TableMemory table
    cdef void* column[FIELDS]
    cdef object pairs
    cdef int32_t* queues
    cdef size_t nodes

    def __init__(self, tuple fields):
        cdef int index
        if [(<FieldLayout?>field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields of animation")
        self.fields = fields
        for index in range(FIELDS):
            self.field[index] = <void*>fields[index]

    @cython.final
    cdef inline void* need(self, TableMemory table, int field) except NULL:
        """A `ColumnMemory`. Among many small tables, counting references would cost the most."""
        cdef void* column = column_at(table, <FieldLayout>self.field[field])
        if not column:
            raise KeyError(self.fields[field])
        return column

    @cython.final
    cdef inline bint is_used(self, int field) noexcept:
        return (<FieldLayout>self.field[field]).touched > 0

    @cython.final
    cdef inline bint is_plain(self, TableMemory table, int field) except -1:
        return not self.is_used(field) or (<ColumnMemory>self.need(table, field)).is_default

    @cython.final
    cdef inline char* writable(self, TableMemory table, int field) except NULL:
        return table.writable(<ColumnMemory>self.need(table, field))

    @cython.final
    cdef int open(self, TableMemory table) except -1:
        cdef int index
        self.table = table
        for index in range(FIELDS):
            self.column[index] = self.need(table, index)
        return 0

    @cython.final
    cdef int use_queues(self, object pairs) except -1:
        self.pairs = asarray(pairs, INT, "C")
        self.queues, self.nodes = <int32_t*>address(self.pairs, 8 * len(pairs)), len(pairs)
        return 0

    @cython.final
    cdef inline char* at(self, int field, Py_ssize_t row) noexcept:
        return (<ColumnMemory>self.column[field]).at + row * (<ColumnMemory>self.column[field]).stride

    @cython.final
    cdef inline int32_t int_at(self, int field, Py_ssize_t row) noexcept:
        return (<int32_t*>self.at(field, row))[0]

    @cython.final
    cdef inline int64_t long_at(self, int field, Py_ssize_t row) noexcept:
        return (<int64_t*>self.at(field, row))[0]

    @cython.final
    cdef inline int put(self, int field, Py_ssize_t row, const void* value, size_t size) except -1:
        """As `TableMemory.put`, but with a size that the compiler knows."""
        if not (<ColumnMemory>self.column[field]).stride:
            return self.table.put(<ColumnMemory>self.column[field], row, value)
        memcpy(self.table.writable(<ColumnMemory>self.column[field]) + row * size, value, size)
        return 0

    @cython.final
    cdef inline int put_int(self, int field, Py_ssize_t row, int32_t value) except -1:
        return self.put(field, row, &value, 4)

    @cython.final
    cdef inline int put_flag(self, int field, Py_ssize_t row, char value) except -1:
        return 0 if self.at(field, row)[0] == value else self.put(field, row, &value, 1)

    @cython.final
    cdef inline int32_t slot_of(self, Py_ssize_t row) noexcept:
        return self.int_at(SLOT, row) if <size_t>self.int_at(SLOT, row) < self.slots else 0

    @cython.final
    cdef inline int facing_of(self, Py_ssize_t row) noexcept:
        return min(<uint8_t>self.at(FACING, row)[0], FACINGS - 1)

    @cython.final
    cdef inline int32_t* frame_of(self, Py_ssize_t row, int32_t slot) noexcept:
        if (<ColumnMemory>self.column[FACING]).is_default or not self.turn[slot]:
            return self.frame + slot
        return self.turned + FACINGS * <size_t>self.turn[slot] + self.facing_of(row)

    @cython.final
    cdef inline int64_t remaining(self, Py_ssize_t row) noexcept:
        """What its slot has left to show, in 1/RATE_ONE ticks."""
        cdef int64_t deadline = self.long_at(DEADLINE, row), slack = self.long_at(SLACK, row)
        return slack if deadline == INT64_MAX else (deadline - self.now) * self.int_at(RATE, row) - slack

    @cython.final
    cdef int64_t ticks_into(self, Py_ssize_t row) noexcept:
        cdef int32_t slot = self.slot_of(row)
        cdef int64_t left = self.remaining(row)
        return self.end[slot] - self.start[self.first[self.track[slot]]] - left // RATE_ONE - (left % RATE_ONE > 0)

    @cython.final
    cdef inline int note(self, int kind, Py_ssize_t row, int32_t slot, int64_t tick, int64_t count) except -1:
        self.room_for(1)[0] = Note(self.table.uid_at[row], tick, count, slot, kind)
        self.noted += 1
        return 0

    @cython.final
    cdef inline int note_marks(self, Py_ssize_t row, int32_t first, int32_t last, int64_t times, Playhead* head) except -1:
        """It has entered the slots from `first` to `last` so many `times`: first as `head` says, or else now."""
        cdef Py_ssize_t low, high, at = self.first_marks[self.track[last]], end = self.first_marks[self.track[last] + 1]
        cdef int64_t kind
        cdef int32_t slot
        while at < end and times:
            kind = self.marks[at] >> 32
            low = first_above(self.marks, at, end, (kind << 32) + first - 1)
            high = first_above(self.marks, low, end, (kind << 32) + last)
            if high > low:
                slot = <int32_t>self.marks[low]
                self.note(kind, row, slot, self.when(head, self.start[slot]) if head else self.now, (high - low) * times)
            at = first_above(self.marks, high, end, (kind + 1 << 32) - 1)
        return 0

    @cython.final
    cdef inline int set_timer(self, Py_ssize_t row, int64_t remaining, int64_t rate) except -1:
        cdef int64_t deadline = deadline_of(self.now, &remaining, rate)
        self.put(DEADLINE, row, &deadline, 8)
        return self.put(SLACK, row, &remaining, 8)

    @cython.final
    cdef inline int show(self, Py_ssize_t row, int32_t slot) except -1:
        self.put_int(SLOT, row, slot)
        return self.put(FRAME, row, self.frame_of(row, slot), 4)

    @cython.final
    cdef int32_t place(self, Py_ssize_t row, size_t track, int64_t ticks) except -1:
        """Put it at `ticks` into `track`, with no events, and return its slot."""
        cdef int64_t left
        cdef int32_t slot = self.slot_in(track, ticks, &left)
        self.show(row, slot)
        self.put_flag(DONE, row, False)
        self.set_timer(row, left * RATE_ONE, self.int_at(RATE, row))
        return slot

    @cython.final
    cdef inline int interrupt(self, Py_ssize_t row) except -1:
        if self.slot_of(row) and not self.at(DONE, row)[0]:
            self.note(INTERRUPTED, row, self.slot_of(row), self.now, 1)
        return 0

    @cython.final
    cdef int switch(self, Py_ssize_t row, size_t track, int64_t ticks) except -1:
        """Change to `track`: `ticks` into it with no markers, or with -1 from its start."""
        self.interrupt(row)
        cdef int32_t slot = self.place(row, track, max(ticks, 0))
        return self.note_marks(row, self.first[track], slot, ticks < 0, NULL)

    @cython.final
    cdef inline int32_t dequeue(self, Py_ssize_t row) except -1:
        """Take the first track off its queue; 0 if there is none."""
        cdef size_t node = self.int_at(QUEUE, row)
        if not (0 < node < self.nodes and 0 < <size_t>self.queues[2 * node] < self.tracks):
            return 0
        self.put_int(QUEUE, row, self.queues[2 * node + 1] if <size_t>self.queues[2 * node + 1] < node else 0)
        return self.queues[2 * node]

    @cython.final
    cdef inline int start_waiting(self, Py_ssize_t row) except -1:
        cdef int32_t track = self.dequeue(row) if self.at(DONE, row)[0] or not self.slot_of(row) else 0
        return self.switch(row, track, -1) if track else 0

    @cython.final
    cdef bint retime(self, TableMemory table, Py_ssize_t start, Py_ssize_t end) except -1:
        """Apply changes of speed and pause to these rows, unless a speed is out of range."""
        self.open(table)
        cdef ColumnMemory speeds = <ColumnMemory>self.column[SPEED], rates = <ColumnMemory>self.column[RATE]
        cdef bint differ = speeds.stride or rates.stride or (<ColumnMemory>self.column[PAUSED]).stride
        cdef bint is_shared = not differ and end - start == table.count
        cdef Py_ssize_t row
        cdef int32_t rate = 0
        for row in range(start, end if speeds.stride else min(end, start + 1)):
            if not 0 <= (<double*>self.at(SPEED, row))[0] <= MAX_SPEED:
                return False
        for row in range(start, end):
            rate = 0 if self.at(PAUSED, row)[0] else <int32_t>rint((<double*>self.at(SPEED, row))[0] * RATE_ONE)
            if rate == self.int_at(RATE, row):
                if is_shared:
                    return True
                continue
            if self.int_at(SLOT, row) > 0 and not self.at(DONE, row)[0]:
                self.set_timer(row, self.remaining(row), rate)
            if not is_shared:
                self.put_int(RATE, row, rate)
        if is_shared and end > start:
            rates.refill(asarray(rate, INT))
        return True
