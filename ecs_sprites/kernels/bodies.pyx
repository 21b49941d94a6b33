"""The bodies of a table: moved against solids, and pushed or carried by solid entities."""

cimport cython
from libc.math cimport INFINITY, NAN, copysign, fabs, isfinite, sqrt
from libc.string cimport memcpy

from ecs_sprites.kernels.boxtree cimport Block
from ecs_sprites.kernels.cells cimport Box, Contact, shifted
from ecs_sprites.kernels.obstacles cimport Obstacles, Passage
from ecs_sprites.kernels.pieces cimport Piece, pushed_side
from ecs_sprites.kernels.placement cimport POSITION, Edges, FrameRects, Looks, Placed, edges_of, floats_at
from ecs_sprites.kernels.tables cimport TableMemory
from ecs_sprites.kernels.travel cimport CRUSHED, LEFT, RIGHT, Trip, side_of, slide, travel, widened

import numpy as np

cdef enum:
    SLIDE, BOUNCE, TURN, DESPAWN, RESPONSES

cdef struct Hit:
    long long row, other
    double when
    float point[2]
    float normal[2]

HIT = np.dtype([("row", "i8"), ("other", "i8"), ("when", "f8"), ("point", "f4", 2), ("normal", "f4", 2)])

cdef struct Shove:
    # What the entities that have moved do to one box.
    Box box
    Passage passage
    double slack
    double carried[2]
    long long carrier
    double needs[4]  # by the side that is pushed, how far the box must give way; or -INFINITY
    Piece pushers[4]


@cython.final
cdef class Bodies:
    """The columns of a compacted table, for one call. `last` has the box that each had when it last moved."""

    cdef Obstacles solids
    cdef TableMemory table
    cdef FrameRects rects
    cdef Looks looks
    cdef float[:, ::1] position, last
    cdef const unsigned char[:] response, drop
    cdef unsigned char[::1] sides
    cdef const unsigned char[::1] known
    cdef Block hit_memory
    cdef Py_ssize_t hit_count

    def __init__(
        self,
        Obstacles solids not None,
        TableMemory table not None,
        FrameRects rects not None,
        float[:, ::1] position not None,
        float[:, ::1] last=None,
        const unsigned char[:] response=None,
        const unsigned char[:] drop=None,
    ):
        if (position.shape[0], position.shape[1]) != (table.count, 2) or last is not None and (
            response is None or drop is None or last.shape[1] != 4
            or not table.count == last.shape[0] == response.shape[0] == drop.shape[0]
        ):
            raise ValueError("the shapes disagree")
        self.solids, self.table, self.rects, self.position = solids, table, rects, position
        self.last, self.response, self.drop = last, response, drop

    cdef Py_ssize_t begin(self, unsigned char[::1] sides, const unsigned char[::1] known) except -1:
        """Hits are noted if there are `known` sides, for those that are in neither."""
        cdef Py_ssize_t count = self.table.count
        if self.last is None or sides.shape[0] != count or self.position.shape[0] != count or (
            known is not None and known.shape[0] != count
        ):
            raise ValueError("the shapes disagree")
        self.sides, self.known, self.hit_memory, self.hit_count = sides, known, Block(), 0
        self.rects.read(self.table, &self.looks)
        return count

    cdef inline int touch(self, Py_ssize_t row, const Contact *contact) except -1:
        cdef int side = side_of(contact.axis, contact.normal[contact.axis])
        cdef Hit *hit
        if self.known is not None and (
            not (self.known[row] | self.sides[row]) & side or self.response[row] == DESPAWN
        ):
            hit = <Hit *> self.hit_memory.room((self.hit_count + 1) * sizeof(Hit)) + self.hit_count
            hit.row, hit.other, hit.when = row, contact.other, contact.when
            hit.point = [<float> contact.point[0], <float> contact.point[1]]
            hit.normal = [<float> contact.normal[0] + 0, <float> contact.normal[1] + 0]
            self.hit_count += 1
        self.sides[row] |= side
        return 0

    def hits(self):
        """Those that were noted, as an array of HIT."""
        return np.frombuffer((<char *> self.hit_memory.room(0))[: self.hit_count * sizeof(Hit)], HIT)

    def move(self, const Py_ssize_t[:] rows not None, const double[:, :] by not None):
        """Move each of `rows` by its own pair of `by`, and return the bits of the sides that hit."""
        cdef Py_ssize_t n, row
        if (by.shape[0], by.shape[1], self.position.shape[0]) != (rows.shape[0], 2, self.table.count):
            raise ValueError("the shapes disagree")
        result = np.zeros(rows.shape[0], np.uint8)
        cdef unsigned char[::1] sides = result
        cdef bint has_body = self.last is not None
        cdef double offset[2]
        cdef Passage passage
        cdef Trip trip
        cdef Box own
        self.rects.read(self.table, &self.looks)
        cdef bint alike = self.rects.is_alike(&self.looks)
        for n in range(rows.shape[0]):
            row = rows[n]
            if not 0 <= row < self.table.count:
                raise IndexError(f"no row {row}")
            if n == 0 or not alike:
                own = _own_box(self.rects, &self.looks, row)
            trip.start, offset = [self.position[row, 0], self.position[row, 1]], [by[n, 0], by[n, 1]]
            passage = Passage(has_body and self.drop[row], self.table.serial_at[row], NULL, False)
            travel(self.solids, &own, &self.last[row, 0] if has_body else NULL, offset, passage, True, &trip)
            self.position[row, 0], self.position[row, 1] = <float> trip.end[0], <float> trip.end[1]
            sides[n] = trip.sides
        return result

    def hold(
        self, float[:, ::1] velocity not None, const float[:, :] acceleration not None, float seconds,
        sides, known,
    ):
        """Take each as far as it can go on the axes where it will hit, and keep motion from moving it there.

        Returns the rows that do more than stop, and their velocities afterwards: NaN on an axis that stays.
        """
        cdef Py_ssize_t row, found = 0, count = self.begin(sides, known)
        if not (
            count == velocity.shape[0] == acceleration.shape[0]
            and 2 == velocity.shape[1] == acceleration.shape[1]
        ):
            raise ValueError("the shapes disagree")
        found_rows, found_velocities = np.empty(count, np.intp), np.empty((count, 2), np.float32)
        cdef Py_ssize_t[::1] rows = found_rows
        cdef float[:, ::1] after = found_velocities
        cdef float gain[2]
        cdef float speed[2]
        cdef double offset[2]
        cdef Trip trip
        cdef Box own
        cdef int axis, response, first
        cdef bint alike = self.rects.is_alike(&self.looks)
        for row in range(count):
            if row == 0 or not alike:
                own = _own_box(self.rects, &self.looks, row)
            response = self.response[row]
            if response >= RESPONSES:
                self.last[row, 0] = NAN
                continue
            for axis in range(2):
                gain[axis] = acceleration[row, axis] * seconds
                speed[axis] = velocity[row, axis] + gain[axis]
                trip.start[axis], offset[axis] = self.position[row, axis], <float> (speed[axis] * seconds)
            travel(
                self.solids, &own, &self.last[row, 0], offset,
                Passage(self.drop[row], self.table.serial_at[row], NULL, False), response != BOUNCE, &trip,
            )
            for axis in range(2):
                self.position[row, axis] = <float> (trip.end[axis] if trip.held[axis] else trip.start[axis])
            if not trip.sides:
                continue
            first = _has_contact(&trip, 1)
            if first and _has_contact(&trip, 0):
                first = trip.contacts[1].when < trip.contacts[0].when
            self.touch_all(row, &trip, first)
            if _respond(&trip, first, response, speed, gain, seconds, &after[found, 0]):
                rows[found] = row
                found += 1
            for axis in range(2):
                if trip.held[axis]:
                    velocity[row, axis] = 0 - gain[axis]  # motion adds the gain, which leaves 0
        return found_rows[:found], found_velocities[:found]

    cdef inline int touch_all(self, Py_ssize_t row, const Trip *trip, int first) except -1:
        if _has_contact(trip, first):
            self.touch(row, &trip.contacts[first])
        if _has_contact(trip, 1 - first) and self.response[row] != DESPAWN:
            self.touch(row, &trip.contacts[1 - first])
        self.sides[row] |= trip.sides
        return 0

    def shove(self, sides, known, const unsigned char[:] solid not None):
        """Carry and push them as the solid entities have moved. Returns the rows that a push despawns.

        One whose `solid` is 0 is solid itself, and goes into other bodies, which it is to push in their turn.
        """
        cdef Py_ssize_t row, count = self.begin(sides, known)
        if solid.shape[0] != count:
            raise ValueError("the shapes disagree")
        cdef double[2] still = [0, 0]
        cdef double want[2]
        cdef double whole = 1, least, most
        cdef Shove shove
        cdef Contact contact
        cdef Trip trip
        cdef Box own
        cdef int side, axis
        cdef bint alike = self.rects.is_alike(&self.looks), is_pushed
        cdef list despawned = []
        for row in range(count):
            if row == 0 or not alike:
                own = _own_box(self.rects, &self.looks, row)
            trip.start = [self.position[row, 0], self.position[row, 1]]
            shove.box = _as_last_moved(&own, &self.last[row, 0])
            shove.box = shifted(&shove.box, trip.start[0], trip.start[1])
            if self.response[row] >= RESPONSES or not _is_finite(&shove.box):
                continue
            shove.box, shove.slack = widened(self.solids, &shove.box), self.solids.slack_at(&shove.box)
            shove.passage = Passage(self.drop[row], self.table.serial_at[row], &shove.box, solid[row] == 0)
            shove.carrier, shove.carried = -1, [0, 0]
            shove.needs = [-INFINITY, -INFINITY, -INFINITY, -INFINITY]
            self.solids.each_piece(&shove.box, still, &whole, _feel, &shove)
            for axis in range(2):
                least, most = shove.needs[axis], -shove.needs[axis + 2]
                want[axis] = min(max(shove.carried[axis], least), most)
                if least > most:
                    want[axis] = (least + most) / 2
            is_pushed = max(shove.needs[0], shove.needs[1], shove.needs[2], shove.needs[3]) > -INFINITY
            if not is_pushed and want[0] == 0 and want[1] == 0:
                continue
            slide(self.solids, &shove.box, want, shove.passage, True, &trip)
            self.position[row, 0], self.position[row, 1] = <float> trip.end[0], <float> trip.end[1]
            for side in range(4):
                if shove.needs[side] == -INFINITY:
                    continue
                axis, least = side & 1, 1 if side < 2 else -1
                contact.axis, contact.when, contact.other = axis, 0, shove.pushers[side].serial
                contact.normal[axis], contact.normal[1 - axis] = least, 0
                contact.point[axis] = shove.box.low[axis] if side < 2 else shove.box.high[axis]
                contact.point[1 - axis] = (shove.box.low[1 - axis] + shove.box.high[1 - axis]) / 2
                self.touch(row, &contact)
                most = shove.needs[side] - least * (trip.end[axis] - trip.start[axis])
                if most > 3 * shove.slack and not shove.pushers[side].is_one_way:
                    self.sides[row] |= CRUSHED
            if is_pushed and self.response[row] == DESPAWN:
                despawned.append(row)
        return np.array(despawned, np.intp)


def world_boxes(TableMemory table not None, FrameRects rects not None):
    """Shape (rows, 4): left, top, right and bottom of each body box, as bodies reckon it."""
    result = np.empty((table.count, 4))
    cdef double[:, ::1] out = result
    cdef Py_ssize_t row
    cdef Looks looks
    cdef Box box
    rects.read(table, &looks)
    for row in range(table.count):
        box = _own_box(rects, &looks, row)
        box = shifted(&box, floats_at(&looks, POSITION, row)[0], floats_at(&looks, POSITION, row)[1])
        memcpy(&out[row, 0], &box, sizeof(Box))
    return result


cdef inline Box _own_box(FrameRects rects, const Looks *looks, Py_ssize_t row) noexcept:
    """From the position, which is added in double precision, or a resting box would shiver."""
    cdef Placed placed
    cdef Box box
    rects.place(looks, row, &placed)
    cdef Edges edges = edges_of(&placed, 0, 0)
    box.low[0], box.low[1], box.high[0], box.high[1] = edges.left, edges.top, edges.right, edges.bottom
    return shifted(&box, placed.right, placed.down)


cdef inline Box _as_last_moved(const Box *own, const float *last) noexcept nogil:
    """A box that has changed since is fitted when it next moves."""
    cdef Box box = own[0]
    cdef int axis
    if last[0] <= last[2] and last[1] <= last[3]:
        for axis in range(2):
            if last[axis] != <float> own.low[axis] or last[axis + 2] != <float> own.high[axis]:
                box.low[axis], box.high[axis] = last[axis], last[axis + 2]
    return box


cdef inline bint _is_finite(const Box *box) noexcept nogil:
    return isfinite(box.low[0] + box.low[1] + box.high[0] + box.high[1])


cdef inline bint _has_contact(const Trip *trip, int axis) noexcept nogil:
    return (trip.sides & (LEFT | RIGHT) << axis) != 0


cdef bint _respond(
    const Trip *trip, int first, int response, const float *speed, const float *gain, float seconds,
    float *after,
) noexcept nogil:
    """Write the velocity that a body has once motion is over, and say whether anything is left to do then."""
    cdef double arriving[2]
    cdef double into
    cdef const double *normal
    cdef int axis, turn
    for axis in range(2):
        # Motion keeps (velocity + gain / 2)**2 - 2 * acceleration * position the same, and so must a bounce.
        arriving[axis], after[axis] = speed[axis], NAN
        if gain[axis] != 0 and (response == BOUNCE or response == TURN):
            into = <double> speed[axis] - gain[axis] / 2
            into = into * into + 2.0 * gain[axis] / seconds * (trip.end[axis] - trip.start[axis])
            arriving[axis] = copysign(sqrt(max(into, 0.0)), speed[axis])
    for turn in range(2):
        axis = turn ^ first
        if not _has_contact(trip, axis):
            continue
        normal = &trip.contacts[axis].normal[0]
        if response == BOUNCE:
            into = min(arriving[0] * normal[0] + arriving[1] * normal[1], 0.0)
            arriving[0] -= 2 * into * normal[0]
            arriving[1] -= 2 * into * normal[1]
        elif speed[axis] * normal[axis] > 0:  # a slope turned it further the way that it was going
            after[axis] = speed[axis]
        elif response == TURN and axis == 0:
            after[0] = <float> (-arriving[0] - gain[0] / 2)
    for axis in range(2):
        if response == BOUNCE and trip.held[axis]:
            after[axis] = <float> (arriving[axis] - gain[axis] / 2)
    return after[0] == after[0] or after[1] == after[1] or (response == DESPAWN and trip.sides != CRUSHED)


cdef inline bint _beats(double one, long long serial, double other, long long other_serial) noexcept nogil:
    return one > other or (one == other and serial < other_serial)


cdef void _feel(const Piece *piece, void *context) noexcept nogil:
    cdef Shove *shove = <Shove *> context
    cdef const Box *was = piece.before
    cdef const Box *box = &shove.box
    if not was or piece.serial == shove.passage.own or (piece.is_one_way and shove.passage.drop):
        return
    cdef double across = (piece.box.low[0] - was.low[0] + piece.box.high[0] - was.high[0]) / 2
    cdef double need = piece.box.low[1] - box.high[1]
    if (
        (across != 0 or piece.box.low[1] != was.low[1])
        and fabs(box.high[1] - was.low[1]) <= 3 * shove.slack
        and min(box.high[0] - was.low[0], was.high[0] - box.low[0]) > shove.slack
        and (shove.carrier < 0 or _beats(-need, piece.serial, -shove.carried[1], shove.carrier))
    ):  # of those that it stood on, the highest carries it
        shove.carrier, shove.carried[0], shove.carried[1] = piece.serial, across, need
    cdef int axis, side = pushed_side(piece, box, shove.slack)
    if side >= 0:
        axis = side & 1
        need = piece.box.high[axis] - box.low[axis] if side < 2 else box.high[axis] - piece.box.low[axis]
        if _beats(need, piece.serial, shove.needs[side], shove.pushers[side].serial):
            shove.needs[side], shove.pushers[side] = need, piece[0]
