# Boxes against single pieces: a solid entity's box, or one segment of a tile's outline. They overlap when
# they do along x, along y and, if the piece slants, along its normal.


cdef struct Spans:
    # On each axis, a box overlaps the piece once it has moved by more than `low` and less than `high`.
    int count
    double low[3]
    double high[3]


cdef inline Spans spans_of(const Piece *piece, const Box *box) noexcept nogil:
    cdef Spans spans
    cdef double middle = 0, reach = 0
    cdef int axis
    spans.count = 3 if piece.slants else 2
    for axis in range(2):
        spans.low[axis] = piece.box.low[axis] - box.high[axis]
        spans.high[axis] = piece.box.high[axis] - box.low[axis]
        middle += piece.normal[axis] * (box.low[axis] + box.high[axis]) / 2
        reach += fabs(piece.normal[axis]) * (box.high[axis] - box.low[axis]) / 2
    spans.low[2], spans.high[2] = piece.offset - middle - reach, piece.offset - middle + reach
    return spans


cdef inline bint overlaps_piece(const Piece *piece, const Box *box, double slack) noexcept nogil:
    cdef Spans spans = spans_of(piece, box)
    cdef int axis
    for axis in range(spans.count):
        if not spans.low[axis] + slack < 0 < spans.high[axis] - slack:
            return False
    return True


cdef inline double instant(const double *move, double slack) noexcept nogil:
    """A fraction of a move that does no more than break a tie."""
    return slack / 1024 / (fabs(move[0]) + fabs(move[1]) + slack)


cdef inline void hit_piece(
    const Piece *piece, const Box *box, const double *move, double slack, Contact *hit
) noexcept nogil:
    """Make `hit` this piece, if the box runs into it no later. It can leave one that it starts deep in."""
    cdef Spans spans = spans_of(piece, box)
    cdef double[3] speed = [move[0], move[1], move[0] * piece.normal[0] + move[1] * piece.normal[1]]
    cdef double[3] gap = [-INFINITY, -INFINITY, -INFINITY]
    cdef double enter = -INFINITY, leave = INFINITY, when = 0, widest = -INFINITY, sign
    cdef int axis, face = 0, touching = 0
    cdef bint is_floor = fabs(piece.normal[1]) >= 0.55  # or a ceiling; up to 56 degrees can be walked on
    for axis in range(spans.count):
        if speed[axis] != 0:
            gap[axis] = spans.low[axis] if speed[axis] > 0 else -spans.high[axis]
            enter = max(enter, (gap[axis] + slack) / fabs(speed[axis]))
            leave = min(leave, (gap[axis] + spans.high[axis] - spans.low[axis] - slack) / fabs(speed[axis]))
            if gap[axis] > slack:
                when = max(when, gap[axis] / fabs(speed[axis]))
        elif not spans.low[axis] + slack < 0 < spans.high[axis] - slack:
            return
    if not (enter < leave and leave > 0 and when <= 1):
        return
    for axis in range(spans.count):
        gap[axis] -= fabs(speed[axis]) * when
        widest = max(widest, gap[axis])
    if widest < -3 * slack:
        return
    for axis in range(spans.count):  # at a corner, a slope comes before a floor, and that before a wall
        if gap[axis] >= min(widest, -slack):
            face = axis
            touching |= 2 if axis == 1 or (axis == 2 and is_floor) else 1
    sign = -1 if speed[face] > 0 else 1
    if piece.is_one_way and (face == 0 or sign * (piece.normal[1] if face == 2 else 1) > 0):
        return
    # Where a floor meets a wall may be a seam, so any face that is met before the box is past it comes first.
    cdef double rank = when if touching == 2 else when + instant(move, slack)
    if touching == 3:
        rank = max(enter, when + 3 * instant(move, slack))
    if rank > hit.rank or (rank == hit.rank and hit.other > piece.uid):
        return
    hit.when, hit.rank, hit.is_slope, hit.other = when, rank, face == 2, piece.uid
    hit.solid = piece.solid
    if face == 2:
        hit.normal[0], hit.normal[1], hit.line = sign * piece.normal[0], sign * piece.normal[1], gap[2]
        hit.axis = is_floor
    else:
        hit.axis, hit.normal[face], hit.normal[1 - face] = face, sign, 0
        hit.line = piece.box.low[face] if sign < 0 else piece.box.high[face]
        hit.span[0], hit.span[1] = piece.box.low[1 - face], piece.box.high[1 - face]
        if piece.slants:  # only one of its ends is in the way
            hit.span[0] = hit.span[1] = hit.span[(piece.normal[0] * piece.normal[1] > 0) == (sign < 0)]
    for axis in range(2):
        sign = hit.normal[axis]
        widest = (box.low[axis] + box.high[axis]) / 2
        if sign != 0:
            widest = box.high[axis] if sign < 0 else box.low[axis]
        hit.point[axis] = min(max(widest + move[axis] * when, piece.box.low[axis]), piece.box.high[axis])


cdef inline int pushed_side(const Solid *solid, const Box *box, double slack) noexcept nogil:
    """The side of `box` that an entity ran into as it moved: 0 to 3, clockwise from the left; or -1."""
    cdef double start, end, time, enter = -INFINITY, leave = 1
    cdef int side, found = -1
    for side in range(4):  # how far the entity reaches past that side
        if side < 2:
            start, end = solid.before.high[side] - box.low[side], solid.box.high[side] - box.low[side]
        else:
            start = box.high[side - 2] - solid.before.low[side - 2]
            end = box.high[side - 2] - solid.box.low[side - 2]
        if max(start, end) <= slack:
            return -1
        if end < start:
            leave = min(leave, (slack - start) / (end - start))
        elif start < end and start <= 3 * slack:
            time = (slack - start) / (end - start)
            if time >= enter:
                enter, found = time, side
    side = 1 - (found & 1)
    if solid.flags & GIVES_WAY:  # its way need not have been straight, so only what it is level with counts
        if min(solid.box.high[side] - box.low[side], box.high[side] - solid.box.low[side]) <= slack:
            return -1
        side = found & 1
        start = solid.box.low[side] - box.high[side] if found < 2 else box.low[side] - solid.box.high[side]
        if fabs(start) <= 3 * slack:  # the box has pushed it from behind, further than their sizes
            return -1
    return found if enter < leave and (found == 3 or not solid.flags & PLATFORM) else -1
