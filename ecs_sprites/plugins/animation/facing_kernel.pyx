"""Turning sprites. A direction is a number from 1, in the order of `assets.directions.COMPASS`."""

from libc.math cimport INFINITY, fabs

from ecs_sprites.kernels.tables cimport ColumnMemory, TableMemory, value_at

cdef enum:
    FACINGS = 9
    MIRRORED = 16

cdef double S = 0.7071067811865476
cdef double[FACINGS] ACROSS = [0, 1, -1, 0, 0, S, -S, S, -S]
cdef double[FACINGS] DOWN = [0, 0, 0, 1, -1, S, S, -S, -S]


cdef inline int _nearest(int offered, double x, double y, int current) noexcept:
    """The direction among the bits of `offered` that is nearest to a vector. `current` wins a tie."""
    cdef double margin = 1e-6 * (fabs(x) + fabs(y)), best = x * ACROSS[current] + y * DOWN[current] + margin
    cdef int each
    if not 0 < margin < INFINITY:
        return current
    for each in range(1, FACINGS):
        if offered >> each & 1 and x * ACROSS[each] + y * DOWN[each] > best:
            best, current = x * ACROSS[each] + y * DOWN[each] + margin, each
    return current


def nearest(int offered, int wanted, int current):
    """The same for a direction."""
    if not (0 < wanted < FACINGS and 0 < current < FACINGS):
        raise IndexError("no such direction")
    return _nearest(offered, ACROSS[wanted], DOWN[wanted], current)


cdef class Compass:
    """`fields` are sprite, slot, frame, flip_x and facing. The arrays are those of `Tracks`."""

    cdef tuple fields
    cdef const unsigned char[:, ::1] shown
    cdef const int[::1] turn
    cdef const int[:, ::1] turned
    cdef TableMemory table
    cdef ColumnMemory sprites, slots, frames, flips, facings

    def __init__(self, tuple fields, compass, turn, turned):
        if compass.shape[1] != FACINGS or turned.shape[1] != FACINGS or turn.max() >= len(turned) or turn.min() < 0:
            raise ValueError("the shapes disagree")
        self.fields, self.shown, self.turn, self.turned = fields, compass, turn, turned

    cdef int open(self, TableMemory table) except -1:
        self.table, self.sprites, self.slots = table, table.need(self.fields[0]), table.need(self.fields[1])
        self.frames, self.flips = table.need(self.fields[2]), table.need(self.fields[3])
        self.facings = table.need(self.fields[4])
        return 0

    cdef inline const unsigned char *compass_of(self, Py_ssize_t row) except? NULL:
        """NULL for a sprite with no directions."""
        if not 0 <= row < self.table.count:
            raise IndexError(f"no row {row}")
        cdef int sprite = (<const int *> value_at(self.sprites, row))[0]
        if 0 <= sprite < self.shown.shape[0] and self.shown[sprite, 0]:
            return &self.shown[sprite, 0]
        return NULL

    cdef inline int facing_of(self, Py_ssize_t row) noexcept:
        return min(<unsigned char> value_at(self.facings, row)[0], FACINGS - 1)

    cdef int show(self, Py_ssize_t row, const unsigned char *compass, int facing) except -1:
        cdef int slot = (<const int *> value_at(self.slots, row))[0]
        cdef char is_mirrored = compass[facing] >= MIRRORED
        if 0 <= slot < self.turn.shape[0] and self.turn[slot]:
            self.table.put(self.frames, row, &self.turned[self.turn[slot], facing])
        return self.table.put(self.flips, row, &is_mirrored)

    def refresh(self, TableMemory table not None, const Py_ssize_t[:] rows not None):
        """Give those of `rows` that have been turned the frame and the flip of their directions."""
        cdef const unsigned char *compass
        cdef Py_ssize_t n
        self.open(table)
        for n in range(rows.shape[0]):
            compass = self.compass_of(rows[n])
            if compass and self.facing_of(rows[n]):
                self.show(rows[n], compass, self.facing_of(rows[n]))

    def face(self, TableMemory table not None, const Py_ssize_t[:] rows, const float[:, :] vectors not None):
        """Turn `rows` (None for all) to the direction nearest to each one's vector."""
        cdef bint is_all = rows is None
        cdef Py_ssize_t n, row, count = table.count if is_all else rows.shape[0]
        if vectors.shape[0] != count or vectors.shape[1] != 2:
            raise ValueError("the shapes disagree")
        cdef const unsigned char *compass
        cdef const unsigned char *known = NULL
        cdef int each, offered = 0
        cdef unsigned char facing
        self.open(table)
        for n in range(count):
            row = n if is_all else rows[n]
            compass = self.compass_of(row)
            if not compass or not 0 < fabs(vectors[n, 0]) + fabs(vectors[n, 1]) < INFINITY:
                continue
            if compass != known:
                known, offered = compass, 0
                for each in range(FACINGS):
                    offered |= 1 << (compass[each] & (MIRRORED - 1))
            each = min(compass[self.facing_of(row)] & (MIRRORED - 1), FACINGS - 1)
            facing = _nearest(offered, vectors[n, 0], vectors[n, 1], each)
            if facing != self.facing_of(row):
                table.put(self.facings, row, &facing)
                self.show(row, compass, facing)
