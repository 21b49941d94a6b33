# build: avx2
"""All the tweens of one property, in the order in which they were started, whichever tables they are in."""

cimport cython
from libc.math cimport INFINITY, NAN, fabs, floor, isnan
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint8_t
from libc.string cimport memcmp

from ecs_sprites.kernels.chains cimport Chains
from ecs_sprites.plugins.tweens.easing cimport ease
from ecs_sprites.plugins.tweens.numbers cimport F4, U1, keep, load
from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, column_at, value_at
from ecs_sprites.plugins.tweens.tween_runs cimport (
    ONCE, PINGPONG, RUN, Record, Run, Source, Steady, examine, read, whole, wholes, write
)

import numpy as np

CURVES = ("sine", "quad", "cubic", "expo", "back", "elastic", "bounce")
EASINGS = (*[f"{curve}_{way}" for curve in CURVES for way in ("in", "out", "in_out")], "linear")
MODES = ("once", "loop", "pingpong")
NUMBERS = ("f4", "u1", "f8", "i1", "u2", "i2", "u4", "i4", "u8", "i8")
RECORD = np.dtype(
    [(name, "i8") for name in ("uid", "begin", "zero", "duration", "cutoff")]
    + [(name, "i4") for name in ("place", "row", "rank", "repeat")]
    + [(name, "u1") for name in ("relative", "easing", "mode", "gone")],
    align=True,
)
cdef object contiguous = np.ascontiguousarray, REAL = np.dtype(np.float64)


@cython.final
cdef class Place:
    """A table that has tweens."""

    cdef TableMemory table
    cdef Py_ssize_t number, tweens, count
    cdef int64_t epoch, opened, searched  # the last two are rounds; the pointers hold only in `opened`
    cdef char* values
    cdef char* locals
    cdef ColumnMemory parents


@cython.final
cdef class TweenPool:
    """It changes `width` numbers, from the `first`, of `field`; or of `local` on rows that have a `parent`.

    A tween's values are its goal and then its memo. For `to` that is the starting value, NaN until it is
    known. For `by` it is exactly what has been added so far. If the field's default stands for "unset",
    ``fill_unset(table, rows)`` gives such rows a value to start from.
    """

    cdef FieldLayout field, local, parent
    cdef object record_memory, value_memory, steady_memory, scratch, fill_unset
    cdef Steady* steady
    cdef Record* records
    cdef double* values
    cdef Py_ssize_t first, width, numbers, size, used, capacity, absolutes
    cdef readonly Py_ssize_t count, drops
    cdef readonly bint moved_a_child
    cdef int kind
    cdef double low, high
    cdef int64_t round, newest
    cdef bint is_unplaced, may_be_unset, rows_moved
    cdef Source room
    cdef list places
    cdef dict place_of
    cdef Chains chains  # which lag behind the records until they are asked for

    def __init__(self, field, local, parent, fill_unset, Py_ssize_t first, Py_ssize_t width, double low, double high):
        self.fill_unset = fill_unset
        self.field, self.local, self.parent, self.first, self.width = field, local, parent, first, width
        self.kind, self.numbers = NUMBERS.index(field.dtype.str[1:]), field.default.size
        self.size, self.low, self.high = field.default.nbytes, low, high
        if first < 0 or width < 1 or first + width > self.numbers or RECORD.itemsize != sizeof(Record):
            raise ValueError("the field has no such part")
        self.places, self.place_of, self.chains, self.newest = [], {}, Chains(), -1
        self.may_be_unset = not np.isfinite(field.default).all()
        self.scratch = np.empty(RUN)
        read(&self.room, self.scratch, 8, RUN)
        self.hold(np.empty(0, RECORD), np.empty((0, 2, width)), 0)

    def add(self, TableMemory table not None, rows, born, tween, int easing, int mode):
        """Start a `Tween` on distinct rows, or on one. Returns where its records begin, for `show`."""
        cdef Py_ssize_t index, part, other, count = 1 if type(rows) is int else len(rows), start = self.used
        cdef Source row, birth, delay, duration, skipped, repeat, goal, memo
        cdef bint relative = tween.relative, has_start = tween.start is not None
        cdef Record* new
        cdef double* values
        goals = contiguous(tween.goal, REAL)
        starts = contiguous(tween.start, REAL) if has_start else goals
        kept = (
            *(wholes(&row, rows, count), wholes(&birth, born, count), wholes(&delay, tween.delay, count)),
            *(wholes(&duration, tween.duration, count), wholes(&skipped, tween.skipped, count)),
            wholes(&repeat, tween.repeat, count),
        )
        read(&goal, goals, 8 * self.width, count)
        read(&memo, starts, 8 * self.width, count)
        cdef bint all_new = True
        for index in range(count):
            if not 0 <= whole(&row, index) < table.count:
                raise IndexError("no such row")
            all_new &= table.uid_at[whole(&row, index)] > self.newest
        if not all_new:
            self.index()
        if start + count > self.capacity:
            self.hold(self.record_memory[:start], self.value_memory[:start], max(start + count, 2 * start, 8))
        cdef Place place = self.place(table)
        for index in range(count):
            new = &self.records[start + index]
            new.place, new.row = place.number, whole(&row, index)
            new.uid, new.begin = table.uid_at[new.row], whole(&birth, index) + whole(&delay, index)
            # One with no duration lasts a tick, and begins at its end.
            new.zero = new.begin - whole(&skipped, index) - (whole(&duration, index) == 0)
            new.duration, new.cutoff, new.repeat = max(whole(&duration, index), 1), INT64_MAX, whole(&repeat, index)
            new.relative, new.easing, new.mode, new.gone = relative, easing, mode, False
            other = -1 if all_new else self.living(self.chains.latest(new.uid))
            new.rank = 0 if other < 0 else self.records[other].rank + 1
            # A `to` ends the earlier ones when it begins. Their cutoffs never fall from one to the next.
            while not relative and other >= 0 and self.records[other].cutoff > new.begin:
                self.records[other].cutoff, self.steady[other // RUN].until = new.begin, 0
                other = self.living(self.chains.earlier[other])
            values = self.values + 2 * self.width * (start + index)
            for part in range(self.width):
                values[part] = (<double*>(goal.at + index * goal.stride))[part]
                values[self.width + part] = (
                    (<double*>(memo.at + index * memo.stride))[part] if has_start else 0 if relative else NAN
                )
            self.newest = max(self.newest, new.uid)
        self.used, self.count, place.tweens = start + count, self.count + count, place.tweens + count
        self.absolutes += 0 if relative else count
        return start

    def show(self, Py_ssize_t start, int64_t now, bint reporting):
        """Set the values of the tweens that have just been added. Returns as `run` does."""
        self.round += 1
        self.moved_a_child = False
        return self.apply(max(start, 0), now, reporting)

    def run(self, int64_t now, tables, bint reporting):
        """Set every value for the tick `now`. `tables(field)` gives the compacted tables that have it.

        If `reporting`, it returns the tables, and for each tween that finished its table, uid and tick.
        """
        cdef bint is_overwritten = self.absolutes > 0
        self.round += 1
        if 4 * self.count < 3 * self.used:
            self.close_gaps()
        self.rows_moved = False
        self.aim(tables)
        if is_overwritten and self.absolutes < self.count:
            self.undo(now)
        return self.apply(0, now, reporting)

    def find(self, const int64_t[::1] uids, uint8_t[::1] found, bint stop):
        """Mark in `found` the uids that have tweens; and with `stop`, end those."""
        cdef Py_ssize_t index, entry
        self.index()
        for index in range(min(uids.shape[0], found.shape[0])):
            entry = self.living(self.chains.latest(uids[index]))
            found[index] |= entry >= 0
            while stop and entry >= 0:
                self.drop(&self.records[entry])
                entry = self.living(self.chains.earlier[entry])

    def contents(self):
        """Copies of the records and the values."""
        living = self.record_memory["gone"][: self.used] == 0
        return self.record_memory[: self.used][living], self.value_memory[: self.used][living]

    def fill(self, records, values):
        """Give a new pool what `contents` gave, each entity's tweens by rank. Their rows are found later."""
        if self.used or (records["duration"] <= 0).any():
            raise ValueError("malformed tweens")
        self.hold(records, values, len(records))
        self.record_memory["place"], self.record_memory["gone"] = -1, 0
        self.used = self.count = len(records)
        self.absolutes, self.newest = (records["relative"] == 0).sum(), records["uid"].max(initial=-1)
        self.is_unplaced = True

    cdef int hold(self, records, values, Py_ssize_t capacity) except -1:
        cdef Source one, other, third
        steady = np.zeros((capacity // RUN + 1) * sizeof(Steady), np.uint8)
        read(&third, steady, 1, len(steady))
        new_records, new_values = np.zeros(capacity, RECORD), np.empty((capacity, 2, self.width))
        new_records[: len(records)], new_values[: len(records)] = records, values
        read(&one, new_records, sizeof(Record), capacity)
        read(&other, new_values, 16 * self.width, capacity)
        self.record_memory, self.value_memory, self.capacity = new_records, new_values, capacity
        self.steady_memory, self.steady = steady, <Steady*>third.at
        self.records, self.values = <Record*>one.at, <double*>other.at
        return 0

    cdef int index(self) except -1:
        while self.chains.count < self.used:
            self.chains.add(self.records[self.chains.count].uid)
        return 0

    cdef Py_ssize_t living(self, Py_ssize_t entry) noexcept:
        """`entry`, or the first before it in its chain that has not gone; or -1."""
        cdef Py_ssize_t found = entry, following
        while found >= 0 and self.records[found].gone:
            found = self.chains.earlier[found]
        while entry != found:  # so that none is passed twice
            following = self.chains.earlier[entry]
            self.chains.earlier[entry] = found
            entry = following
        return found

    cdef Place place(self, TableMemory table):
        cdef Place place = self.place_of.get(table)
        if place is None:
            place = self.place_of[table] = Place.__new__(Place)
            place.table, place.number, place.epoch = table, len(self.places), table.epoch
            self.places.append(place)
        return place

    cdef inline void drop(self, Record* tween) noexcept:
        tween.gone, self.steady[(tween - self.records) // RUN].until = True, 0
        self.count, self.drops = self.count - 1, self.drops + 1
        self.absolutes -= not tween.relative
        if tween.place >= 0:
            (<Place>self.places[tween.place]).tweens -= 1

    cdef int close_gaps(self) except -1:
        cdef Py_ssize_t index, part, kept = 0, size = 2 * self.width
        cdef Place place
        cdef Chains chains = Chains()
        old, self.places = self.places, [place for place in self.places if place.tweens]
        self.place_of, self.chains = {place.table: place for place in self.places}, chains
        for index, place in enumerate(self.places):
            place.number = index
        for index in range(self.used):
            if not self.records[index].gone:
                self.records[kept] = self.records[index]
                if self.records[kept].place >= 0:
                    self.records[kept].place = (<Place>old[self.records[kept].place]).number
                for part in range(size):
                    self.values[kept * size + part] = self.values[index * size + part]
                kept += 1
        for index in range(self.used // RUN + 1):
            self.steady[index].until = 0
        self.used = kept
        if 8 * kept < self.capacity > 1024:
            self.hold(self.record_memory[:kept], self.value_memory[:kept], 2 * kept)
        return 0

    cdef bint settle(self, Record* tween, Place place, Py_ssize_t guess) noexcept:
        """Find its row in `place`, if it is there."""
        if column_at(place.table, self.field) == NULL:
            return False
        if not (0 <= guess < place.table.count and place.table.uid_at[guess] == tween.uid):
            guess = place.table.search(tween.uid)
            if guess < 0:
                return False
        if tween.place != place.number:
            if tween.place >= 0:
                (<Place>self.places[tween.place]).tweens -= 1
            place.tweens += 1
        if tween.place != place.number or tween.row != guess:
            tween.place, tween.row, self.rows_moved = place.number, guess, True
            self.steady[(tween - self.records) // RUN].until = 0
        return True

    cdef int aim(self, tables) except -1:
        """Bring the rows up to date, dropping the tweens of entities that have gone."""
        cdef Py_ssize_t index, entry, shift = 0
        cdef bint any_moved = self.is_unplaced
        cdef Place place
        cdef Record* tween
        cdef list lone = None
        for place in self.places:
            if place.tweens:
                place.table.compact()
                if place.epoch != place.table.epoch:
                    place.epoch, place.searched, any_moved = place.table.epoch, self.round, True
        if self.is_unplaced:
            self.index()
            for table in tables(self.field):
                place = self.place(table)
                for index in range(place.table.count):
                    entry = self.living(self.chains.latest(place.table.uid_at[index]))
                    while entry >= 0:
                        self.settle(&self.records[entry], place, index)
                        entry = self.living(self.chains.earlier[entry])
        for index in range(self.used if any_moved else 0):
            tween = &self.records[index]
            if tween.gone:
                continue
            if tween.place >= 0:
                place, entry = self.places[tween.place], tween.row
                if place.searched != self.round:
                    continue
                if self.settle(tween, place, entry + shift):
                    shift = tween.row - entry  # its neighbours have mostly moved as far
                    continue
            if lone is None:  # no row ever moves into a group
                lone = [self.place(table) for table in tables(self.field) if table.uid is None]
            for place in lone:
                if self.settle(tween, place, -1):
                    break
            else:
                self.drop(tween)
        self.is_unplaced = False
        return 0

    cdef int open(self, Place place) except -1:
        cdef TableMemory table = place.table
        place.count, place.locals = table.count, NULL
        if self.local is not None and column_at(table, self.parent) != NULL:
            place.parents = table.need(self.parent)
            if not place.parents.is_default:
                place.locals = table.writable(table.need(self.local))
        place.values, place.opened = table.writable(table.need(self.field)), self.round
        return 0

    cdef inline char* cell(self, Record* tween, Place place) except NULL:
        if place.opened != self.round:
            self.open(place)
        if <size_t>tween.row >= <size_t>place.count:
            raise IndexError("a tween has lost its row")
        cdef bint is_child = place.locals != NULL and (<int64_t*>value_at(place.parents, tween.row))[0] != -1
        return (place.locals if is_child else place.values) + tween.row * self.size

    cdef int undo(self, int64_t now) except -1:
        """Take back what `by` tweens have added."""
        cdef Py_ssize_t index, part, at
        cdef double* memo
        cdef char* cell
        index = self.used
        while index:
            index -= 1
            if self.steady[index // RUN].until > now and not self.records[index].relative:
                index -= index % RUN
            elif self.records[index].relative and not self.records[index].gone:
                memo = self.values + (2 * index + 1) * self.width
                for part in range(self.width):
                    if memo[part] != 0:
                        cell = self.cell(&self.records[index], <Place>self.places[self.records[index].place])
                        at = self.first + part
                        keep(cell, self.kind, at, load(cell, self.kind, at) - memo[part], self.low, self.high)
                    memo[part] = 0
        return 0

    cdef int find_unset(self, Py_ssize_t start, int64_t now) except -1:
        """Fill the unset rows of the tweens that have begun and have no value of their own to start from."""
        cdef dict found = {}
        cdef Py_ssize_t index
        cdef Record* tween
        cdef Place place
        for index in range(start, self.used):
            tween = &self.records[index]
            if tween.gone or tween.begin > now or tween.begin >= tween.cutoff:
                continue
            if tween.relative or isnan(self.values[(2 * index + 1) * self.width]):
                place = self.places[tween.place]
                if not memcmp(self.cell(tween, place), self.field.initial_at, self.size):
                    found.setdefault(place.table, []).append(tween.row)
        for table in found:
            self.fill_unset(table, found[table])
        return 0

    def exp2(self, count):
        """By numpy, as C's differs from it in the last bit."""
        np.exp2(self.scratch[:count], self.scratch[:count])

    cdef int flush(self, Run* run) except -1:
        cdef Py_ssize_t i, count = run.count
        cdef int mode = run.like.mode
        cdef double cycles
        for i in range(count):
            cycles = run.eased[i] / (2 * run.durations[i] if mode == PINGPONG else run.durations[i])
            cycles = min(max(cycles, 0), 1) if mode == ONCE else cycles - floor(cycles)
            run.eased[i] = 1 - fabs(2 * cycles - 1) if mode == PINGPONG else cycles
        ease(run.like.easing, run.eased, <double*>self.room.at, count, self)
        for i in range(run.finished):
            run.eased[run.last[i]] = mode != PINGPONG or run.like.repeat & 1
        # The usual kinds are spelt out, so that the compiler makes a loop for each.
        if self.kind == F4 and self.low == -INFINITY and self.high == INFINITY:
            write(run, F4, self.first, self.width, -INFINITY, INFINITY)
        elif self.kind == U1:
            write(run, U1, self.first, self.width, self.low, self.high)
        else:
            write(run, self.kind, self.first, self.width, self.low, self.high)
        run.count = run.finished = 0
        return 0

    cdef bint go_on(self, Run* run, Py_ssize_t start, int64_t now) except -1:
        """Do the steady run at `start`, unless it has children."""
        cdef Steady* steady = self.steady + start // RUN
        cdef Place place = self.places[self.records[start].place]
        cdef Py_ssize_t i, size = self.size, numbers = 2 * self.width
        self.cell(self.records + start, place)
        if place.locals != NULL or steady.last_row >= place.count:
            return False
        cdef char* cells = place.values
        cdef double* values = self.values + numbers * start
        run.like, run.count = self.records[start], RUN
        for i in range(RUN):
            run.eased[i], run.durations[i] = now - steady.zeros[i], steady.durations[i]
            run.values[i], run.cells[i] = values + numbers * i, cells + steady.rows[i] * size
        self.flush(run)
        return True

    cdef object apply(self, Py_ssize_t start, int64_t now, bint reporting):
        cdef Py_ssize_t index, ended = 0, count = 0, size = self.size, numbers = 2 * self.width, rows = 0
        cdef int32_t number = -1
        cdef int64_t ticks
        cdef int64_t[:, ::1] endings = None
        cdef Record* tween
        cdef Record* like = NULL
        cdef Place place = None
        cdef char* cells = NULL  # of `place`, if it has no children
        cdef Run run
        if self.fill_unset is not None:
            self.find_unset(start, now)
        run.finished, run.may_be_unset = 0, self.may_be_unset
        index = start - 1
        while index + 1 < self.used:
            index += 1
            tween = &self.records[index]
            if not index % RUN and index + RUN <= self.used:
                if self.steady[index // RUN].until <= now and not (start or self.rows_moved):
                    examine(self.steady + index // RUN, tween, now)
                if self.steady[index // RUN].until > now:
                    if count:
                        run.count, count = count, 0
                        self.flush(&run)
                    like = NULL
                    if self.go_on(&run, index, now):
                        index += RUN - 1
                        continue
            if tween.gone:
                continue
            if tween.begin > now or tween.begin >= tween.cutoff:
                if tween.cutoff <= now:
                    self.drop(tween)
                continue
            if like == NULL or count == RUN or memcmp(&tween.repeat, &like.repeat, 8):
                if count:
                    run.count = count
                    self.flush(&run)
                run.like, like, count = tween[0], &run.like, 0
            if tween.place != number:
                place, number = self.places[tween.place], tween.place
                self.cell(tween, place)
                cells, rows = place.values, place.count if place.locals == NULL else 0
            ticks = min(tween.cutoff, now) - tween.zero
            run.eased[count], run.durations[count] = ticks, tween.duration
            run.values[count] = self.values + numbers * index
            if <size_t>tween.row < <size_t>rows:
                run.cells[count] = cells + tween.row * size
            else:
                run.cells[count] = self.cell(tween, place)
                self.moved_a_child |= ticks != 0 or not (tween.relative or isnan(run.values[count][self.width]))
            count += 1
            if ticks >= tween.duration and (
                tween.mode == ONCE or (tween.repeat and ticks // tween.duration >= tween.repeat)
            ):
                run.last[run.finished] = count - 1
                run.finished += 1
                self.drop(tween)
                if reporting:
                    if endings is None:
                        endings = np.empty((self.used - index, 3), np.int64)
                    endings[ended, 0], endings[ended, 1] = tween.place, tween.uid
                    endings[ended, 2] = max(tween.zero + tween.duration * max(tween.repeat, 1), tween.begin)
                    ended += 1
            elif tween.cutoff <= now:
                self.drop(tween)
        if count:
            run.count = count
            self.flush(&run)
        return ([place.table for place in self.places], np.asarray(endings[:ended])) if ended else None
