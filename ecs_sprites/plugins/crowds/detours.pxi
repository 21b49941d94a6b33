# Exact short routes for a box among the solids that are near it.
#
# A box is given by its middle and `half` its size. With a `half` of 0 it is a point, which may start on a surface.

cdef enum:
    MOST_CORNERS = 48  # that one route considers

cdef struct Point:
    double x, y

cdef struct Rect:
    Point low, high

cdef struct Wall:
    # A box; or with a normal, the slanted segment across it.
    Point low, high, normal
    double offset

cdef struct Route:
    int count
    Point corners[MOST_CORNERS]  # between its ends


cdef inline double apart(Point a, Point b) noexcept nogil:
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y))


cdef inline Point between(Point a, Point b, double share) noexcept nogil:
    return Point(a.x + (b.x - a.x) * share, a.y + (b.y - a.y) * share)


cdef inline Rect spanning(Point a, Point b) noexcept nogil:
    return Rect(Point(min(a.x, b.x), min(a.y, b.y)), Point(max(a.x, b.x), max(a.y, b.y)))


cdef inline Rect grown(Rect rect, double x, double y) noexcept nogil:
    return Rect(Point(rect.low.x - x, rect.low.y - y), Point(rect.high.x + x, rect.high.y + y))


cdef inline bint holds(Rect rect, Point point) noexcept nogil:
    return rect.low.x <= point.x < rect.high.x and rect.low.y <= point.y < rect.high.y


cdef inline bint narrow(double start, double move, double low, double high, double *shares) noexcept nogil:
    """Keep the part of a move, from `shares[0]` to `shares[1]`, that is between two bounds. Say if any is left."""
    if move == 0:
        return low < start < high
    low, high = (low - start) / move, (high - start) / move
    shares[0], shares[1] = max(shares[0], min(low, high)), min(shares[1], max(low, high))
    return shares[0] < shares[1]


cdef inline bint clip(Rect rect, Point start, Point end, double *shares) noexcept nogil:
    """Whether a line crosses a rectangle, and the shares of it at which it enters and leaves."""
    shares[0], shares[1] = 0, 1
    return narrow(start.x, end.x - start.x, rect.low.x, rect.high.x, shares) and narrow(
        start.y, end.y - start.y, rect.low.y, rect.high.y, shares
    )


cdef struct Line:
    double x, y, offset  # its normal, and how far it is along that

cdef struct Found:
    Wall *walls
    Py_ssize_t count, room


@cython.final
cdef class Walls:
    """Those of `grids` and of the `boxes` of entities, none further than `reach` pixels from the origin."""

    cdef object solids
    cdef Block memory
    cdef Wall *near
    cdef int count
    cdef double slack

    def __cinit__(self, grids, boxes, double reach):
        self.solids, self.memory = Obstacles(grids, boxes), Block()
        self.slack = 1.0 / 512 + reach / 2097152  # more than bodies sink into what they rest on

    cdef int gather(self, Rect middles, Point half) except -1:
        """Find what a box could touch with its middle in a rectangle. The other methods know only of that."""
        cdef Rect area = grown(middles, half.x + self.slack, half.y + self.slack)
        cdef Found found = Found(self.near, 0, self.memory.size // sizeof(Wall))
        cdef Box box
        box.low, box.high = [area.low.x, area.low.y], [area.high.x, area.high.y]
        each_wall(self.solids, &box, _take, &found)
        if found.count > found.room:
            self.near = <Wall *> self.memory.room(found.count * sizeof(Wall))
            return self.gather(middles, half)
        self.count = found.count
        return 0

    cdef double free_share(self, Point start, Point end, Point half) noexcept:
        """How much of a straight move can be made; 1 if all of it."""
        cdef double shares[2]
        cdef double free = 1, reach, excused = -1
        cdef const Wall *wall
        cdef int n
        if half.x:
            half = Point(half.x - self.slack, half.y - self.slack)
        else:
            half, excused = Point(self.slack / 64, self.slack / 64), 2 * self.slack / (apart(start, end) + 1e-30)
        cdef Rect swept = grown(spanning(start, end), half.x, half.y)
        for n in range(self.count):
            wall = self.near + n
            if not (
                (wall.low.x < swept.high.x) & (wall.low.y < swept.high.y)
                & (swept.low.x < wall.high.x) & (swept.low.y < wall.high.y)
            ) or not clip(grown(Rect(wall.low, wall.high), half.x, half.y), start, end, shares):
                continue
            reach = _reach(wall, half)
            if reach and not narrow(
                _along(wall, start), _along(wall, end) - _along(wall, start), -reach, reach, shares
            ):
                continue
            if shares[1] > excused:
                free = min(free, shares[0])
        return free

    cdef bint is_free(self, Point point, Point half) noexcept:
        """Whether a box there is clear of every wall, and not within a closed outline."""
        cdef Box box
        if self.free_share(point, point, half) < 1:
            return False
        box.low, box.high = [point.x, point.y], [point.x, point.y]
        return not blocks(self.solids, &box)

    cdef bint nearest_free(self, Rect area, Point half, Point *point) noexcept:
        """Move `point` to the nearest place in `area` where the box is free, and say if there is one."""
        if holds(area, point[0]) and self.is_free(point[0], half):
            return True
        cdef Point middle = point[0], each
        cdef Line lines[MOST_CORNERS]  # the place is on one of these, or where two cross
        cdef double turn, least = INFINITY
        cdef int n, other, count = 4
        cdef const Wall *wall
        lines[0], lines[1] = Line(1, 0, area.low.x), Line(1, 0, area.high.x - self.slack / 16)
        lines[2], lines[3] = Line(0, 1, area.low.y), Line(0, 1, area.high.y - self.slack / 16)
        for n in range(self.count):
            wall = self.near + n
            count = _note(lines, count, Line(1, 0, wall.low.x - half.x), area)
            count = _note(lines, count, Line(1, 0, wall.high.x + half.x), area)
            count = _note(lines, count, Line(0, 1, wall.low.y - half.y), area)
            count = _note(lines, count, Line(0, 1, wall.high.y + half.y), area)
            for other in range(-1, 2 if _slants(wall) else -1, 2):
                count = _note(
                    lines, count, Line(wall.normal.x, wall.normal.y, wall.offset + other * _reach(wall, half)), area
                )
        for n in range(count):
            for other in range(n + 1):
                turn = lines[n].x * lines[other].y - lines[n].y * lines[other].x
                if other == n:
                    turn = lines[n].offset - middle.x * lines[n].x - middle.y * lines[n].y
                    each = Point(middle.x + turn * lines[n].x, middle.y + turn * lines[n].y)
                elif fabs(turn) > 1e-6:
                    each.x = (lines[n].offset * lines[other].y - lines[other].offset * lines[n].y) / turn
                    each.y = (lines[other].offset * lines[n].x - lines[n].offset * lines[other].x) / turn
                else:
                    continue
                if holds(area, each) and apart(each, middle) < least and self.is_free(each, half):
                    point[0], least = each, apart(each, middle)
        return least < INFINITY

    cdef bint route(self, Point start, Point end, Point half, Rect area, Route *route) noexcept:
        """Find the shortest route that turns only at corners in `area`, and say if there is one."""
        route.count = 0
        if self.free_share(start, end, half) == 1:
            return True
        if not half.x or self.free_share(start, start, half) < 1 or self.free_share(end, end, half) < 1:
            return False
        cdef Point places[MOST_CORNERS]
        cdef double left[MOST_CORNERS]  # the length from there to the end
        cdef int after[MOST_CORNERS]
        cdef bint is_done[MOST_CORNERS]
        cdef int n, side, at = 1, count = 2
        cdef double length
        places[0], places[1], area = start, end, grown(area, self.slack, self.slack)
        for n in range(self.count):
            for side in range(8 if _slants(self.near + n) else 4):
                if count < MOST_CORNERS:
                    places[count] = _corner(self.near + n, half, side)
                    if holds(area, places[count]) and _is_new(places, count, self.slack / 4):
                        count += self.free_share(places[count], places[count], half) == 1
        for n in range(count):
            left[n], is_done[n] = 0 if n == 1 else INFINITY, False
        while at > 0:
            is_done[at] = True
            for n in range(count):
                length = left[at] + apart(places[n], places[at])
                if length < left[n] - 1e-9 and self.free_share(places[n], places[at], half) == 1:
                    left[n], after[n] = length, at
            at, length = -1, INFINITY
            for n in range(count):
                if not is_done[n] and left[n] < length:
                    at, length = n, left[n]
        if at < 0:
            return False
        while after[at] != 1:
            at = after[at]
            route.corners[route.count] = places[at]
            route.count += 1
        return True


cdef void _take(const Piece *piece, void *found) noexcept nogil:
    if piece.is_one_way:
        return
    cdef Wall wall = Wall(
        Point(piece.box.low[0], piece.box.low[1]), Point(piece.box.high[0], piece.box.high[1]), Point(0, 0), 0
    )
    if piece.slants:
        wall.normal, wall.offset = Point(piece.normal[0], piece.normal[1]), piece.offset
    _add(<Found *> found, wall)


cdef inline void _add(Found *found, Wall wall) noexcept nogil:
    if found.count < found.room:
        found.walls[found.count] = wall
    found.count += 1


cdef inline bint _slants(const Wall *wall) noexcept:
    return wall.normal.x != 0


cdef inline double _along(const Wall *wall, Point point) noexcept:
    return point.x * wall.normal.x + point.y * wall.normal.y - wall.offset


cdef inline double _reach(const Wall *wall, Point half) noexcept:
    """How near a box's middle can come to a slanted wall's line."""
    return fabs(wall.normal.x) * half.x + fabs(wall.normal.y) * half.y


cdef inline Point _corner(const Wall *wall, Point half, int number) noexcept:
    """Where a box's middle is as it rounds a corner: one of 4, or of 8 for a slanted wall."""
    cdef bint is_right = number & 1, is_lower = number & 2
    if _slants(wall):
        is_right = number >= 4
        is_lower = is_right == (wall.normal.x * wall.normal.y < 0)
    return Point(
        (wall.high.x if is_right else wall.low.x) + (half.x if number & 1 else -half.x),
        (wall.high.y if is_lower else wall.low.y) + (half.y if number & 2 else -half.y),
    )


cdef inline int _note(Line *lines, int count, Line line, Rect area) noexcept:
    """Add a line that is new and crosses `area`, if there is room, and give the new count."""
    cdef Point middle = between(area.low, area.high, 0.5)
    cdef double reach = fabs(line.x) * (area.high.x - middle.x) + fabs(line.y) * (area.high.y - middle.y)
    cdef int n
    if count == MOST_CORNERS or fabs(middle.x * line.x + middle.y * line.y - line.offset) > reach:
        return count
    for n in range(count):
        if fabs(lines[n].x - line.x) + fabs(lines[n].y - line.y) + fabs(lines[n].offset - line.offset) < 1e-9:
            return count
    lines[count] = line
    return count + 1


cdef inline bint _is_new(const Point *places, int last, double slack) noexcept:
    cdef int n
    for n in range(last):
        if fabs(places[n].x - places[last].x) + fabs(places[n].y - places[last].y) < slack:
            return False
    return True
