# Taking transitions, for the state machines of all sprites at once.

SWITCHES = ("now", "phase", "end")
COMPARISONS = {"<": 1, "==": 2, "<=": 3, ">": 4, "!=": 5, ">=": 6}  # a bit each for less, equal and greater

cdef enum:
    NOW, IN_PHASE, AT_END

cdef struct Transition:
    int64_t first_source, first_condition  # each range ends where the next transition's begins
    int64_t target, trigger, switch, from_any  # the trigger is -1 for none

cdef struct Condition:
    double comparison, number, unset  # the last is the parameter's value until it is set


@cython.final
cdef class Machines:
    """`firsts` has each sprite's first transition. Both have a row more, which ends the last range.

    `sources` are tracks, and `parameters` has the field that each condition tests.
    """

    cdef tuple arrays
    cdef list parameters
    cdef size_t sprites
    cdef int64_t* firsts
    cdef int64_t* sources
    cdef Transition* transitions
    cdef Condition* conditions

    def __init__(self, firsts, transitions, sources, conditions, list parameters):
        self.arrays, self.parameters = (firsts, transitions, sources, conditions), parameters
        self.sprites, self.firsts = len(firsts) - 1, <int64_t*>address(firsts, 8 * len(firsts))
        self.sources = <int64_t*>address(sources, 8 * len(sources))
        self.transitions = <Transition*>address(transitions, sizeof(Transition) * len(transitions))
        self.conditions = <Condition*>address(conditions, sizeof(Condition) * len(conditions))

    def run(self, FrameTimers timers not None, list tables):
        """Take the transitions that are due now. Returns a dict of itself by each table that has machines."""
        cdef TableMemory table
        cdef ColumnMemory sprites
        cdef Py_ssize_t row
        cdef dict found = {}
        timers.now = timers.owner.clock.now
        for table in tables:
            sprites = <ColumnMemory>timers.need(table, SPRITE)
            if sprites.stride:
                if not table.derive("has a machine", (sprites.field,), lambda _: self.any_in(sprites, table.count)):
                    continue
            elif not self.any_in(sprites, 1):
                continue
            found[table] = self
            timers.open(table)
            for row in range(table.count):
                if not timers.at(PAUSED, row)[0] and self.has_machine(timers.int_at(SPRITE, row)):
                    self.evaluate(timers, row)
        timers.log(None)
        return found

    cdef inline bint has_machine(self, size_t sprite) noexcept:
        return sprite < self.sprites and self.firsts[sprite] < self.firsts[sprite + 1]

    cdef bint any_in(self, ColumnMemory sprites, Py_ssize_t count) noexcept:
        cdef Py_ssize_t row
        for row in range(count):
            if self.has_machine((<int32_t*>value_at(sprites, row))[0]):
                return True
        return False

    cdef inline int evaluate(self, Rows rows, Py_ssize_t row) except -1:
        """Take a row's best transition if it is due, and drop the triggers that nothing waits for."""
        cdef int32_t track = rows.track[rows.slot_of(row)]
        cdef Transition* best = self.winner(rows, row, track, False)
        cdef uint64_t kept = 0
        cdef int64_t ticks = -1, old, new
        if best and best.switch == AT_END and not rows.at(DONE, row)[0]:
            kept = 0 if best.trigger < 0 else <uint64_t>1 << best.trigger
        elif best:
            if best.switch == IN_PHASE:  # equal lengths carry the time over exactly; others to within a tick
                ticks, old, new = rows.ticks_into(row), max(rows.length(track), 1), rows.length(best.target)
                ticks = ticks if old == new else <int64_t>(min(ticks, old) * (<double>new / old) + 0.5)
            rows.put_int(QUEUE, row, 0)
            rows.switch(row, best.target, ticks)
        return 0 if kept == <uint64_t>rows.long_at(TRIGGERS, row) else rows.put(TRIGGERS, row, &kept, 8)

    cdef int32_t at_end(self, Rows rows, Py_ssize_t row, int32_t track, bint* is_triggered) except -1:
        """The track that follows a row's ending `track`; 0 for none."""
        cdef uint64_t none = 0
        cdef Transition* best = self.winner(rows, row, track, True) if self.has_machine(rows.int_at(SPRITE, row)) else NULL
        if not best:
            return 0
        is_triggered[0] = best.trigger >= 0
        rows.put(TRIGGERS, row, &none, 8)
        return best.target

    cdef Transition* winner(self, Rows rows, Py_ssize_t row, int32_t track, bint at_end) noexcept:
        """The first transition that matches; NULL if none does or it changes nothing."""
        cdef int32_t sprite = rows.int_at(SPRITE, row)
        cdef uint64_t raised = rows.long_at(TRIGGERS, row)
        cdef Py_ssize_t number, index
        cdef Transition* each
        cdef Condition* test
        cdef bint matches, waits
        cdef double value
        cdef void* column
        for number in range(self.firsts[sprite], self.firsts[sprite + 1] if track > 0 else 0):
            each = self.transitions + number
            matches, waits = each.from_any, each.switch == AT_END
            for index in range(each.first_source, each[1].first_source):
                matches |= self.sources[index] == track
            if not matches or (at_end and not waits) or (each.trigger >= 0 and not raised >> each.trigger & 1):
                continue
            for index in range(each.first_condition, each[1].first_condition):
                test, column = self.conditions + index, column_at(rows.table, <FieldLayout>self.parameters[index])
                value = (<double*>value_at(<ColumnMemory>column, row))[0] if column else test.unset
                value = test.unset if isnan(value) else value
                matches &= <int>test.comparison & (1 if value < test.number else 2 if value == test.number else 4) != 0
            if matches:
                # Only a trigger restarts the current action; a condition that holds keeps it playing.
                return NULL if each.trigger < 0 and (each.from_any or not waits) and track == each.target else each
        return NULL
