from ecs_sprites.plugins.solids.cells cimport Box, Contact
from ecs_sprites.plugins.solids.obstacles cimport Obstacles, Passage

cdef enum:  # the bits of a body's sides
    LEFT = 1
    TOP = 2
    RIGHT = 4
    BOTTOM = 8
    CRUSHED = 16
    PINNED_SHIFT = 5  # the rest hold 0, or 1 + the side by which it is crushed

cdef enum:  # the bits of a gait; with none, a box climbs slopes and keeps its speed across
    BOUNCES = 1  # it stops at a slope
    GLIDES = 2  # it has no down, and loses the part of its move that goes into a surface
    SLIPS = 4  # as it glides, it goes round a corner that it nearly misses
    PUSHES = 8  # it does not slip round what can be pushed
    SIDEWAYS = 16  # it keeps its speed up or down instead
    STEPS = 32  # this is its own move in a step
    AVOIDS = 64  # as it slips, it steps round a walker that comes straight at it

cdef struct Trip:
    double start[2]
    double end[2]
    double move[2]  # what it set out to do
    double heading[2]  # what is left of that for later steps
    Box box  # at the start
    int sides
    bint held[2]  # whether the move was cut short or bent on that axis
    bint is_calm  # its box was free and unchanged at the start
    Contact contacts[2]  # the first on each axis that has a bit in `sides`; `when` is of the whole move


cdef inline int side_of(int axis, double normal) noexcept nogil:
    return (RIGHT if normal < 0 else LEFT) << axis


cdef inline bint has_contact(const Trip *trip, int axis) noexcept nogil:
    return (trip.sides & (LEFT | RIGHT) << axis) != 0


cdef inline void contact_at(const Box *box, int side, long long other, Contact *contact) noexcept nogil:
    """A hit at the middle of a side: 0 to 3, clockwise from the left."""
    cdef int axis = side & 1
    contact.axis, contact.when, contact.other, contact.solid, contact.is_slope = axis, 0, other, NULL, False
    contact.normal[axis], contact.normal[1 - axis] = 1 if side < 2 else -1, 0
    contact.point[axis] = box.low[axis] if side < 2 else box.high[axis]
    contact.point[1 - axis] = (box.low[1 - axis] + box.high[1 - axis]) / 2


cdef inline Box as_last_moved(const Box *own, const float *last) noexcept nogil:
    """A box that has changed since is fitted when it next moves."""
    cdef Box box = own[0]
    cdef int axis
    if last[0] <= last[2] and last[1] <= last[3]:
        for axis in range(2):
            if last[axis] != <float> own.low[axis] or last[axis + 2] != <float> own.high[axis]:
                box.low[axis], box.high[axis] = last[axis], last[axis + 2]
    return box


cdef Box widened(Obstacles solids, const Box *box) noexcept nogil
cdef double room(
    Obstacles solids, const Box *box, int axis, double distance, const Passage *passage
) noexcept nogil
cdef void note(Trip *trip, const Contact *hit) noexcept nogil
cdef void slide(Obstacles solids, const Passage *passage, int gait, Trip *trip) noexcept nogil
cdef void travel(
    Obstacles solids, const Box *own, float *last, int pinned, const Passage *passage, int gait, Trip *trip
) noexcept nogil
