# The quick way, which most bodies take: nothing is near their move.

cdef struct Ground:
    # The one grid that is all there is to hit. Otherwise it has no cells.
    const unsigned char *kinds
    Py_ssize_t columns
    double wide, high, across, down  # in cells, and cells in a pixel
    double left, top, margin


cdef Ground _ground(Obstacles solids) noexcept nogil:
    if solids.grid_count != 1 or solids.entities.present:
        return Ground(NULL, 0, 0, 0, 0, 0, 0, 0, 0)
    cdef const Cells *grid = solids.grids
    cdef Box box
    cdef int axis
    for axis in range(2):
        box.low[axis], box.high[axis] = grid.origin[axis], grid.origin[axis] + grid.size[axis] * grid.shape[axis]
    return Ground(
        grid.kinds, <Py_ssize_t> grid.shape[0], grid.shape[0], grid.shape[1], grid.per_pixel[0],
        grid.per_pixel[1], grid.origin[0], grid.origin[1], 8 * solids.slack_at(&box) + grid.margin,
    )


cdef inline bint _has_box(const float *last, const Box *own) noexcept nogil:
    return last == NULL or (
        (last[0] == <float> own.low[0]) & (last[1] == <float> own.low[1])
        & (last[2] == <float> own.high[0]) & (last[3] == <float> own.high[1])
    )


cdef bint _is_clear(
    Obstacles solids, const Box *own, const float *at, double x, double y, long long uid
) noexcept nogil:
    cdef Box box = shifted(own, at[0], at[1])
    cdef double[2] move = [x, y]
    return solids.is_clear(&box, move, uid)


cdef inline bint _is_open(
    Obstacles solids, const Ground *ground, const Box *own, const float *at, double x, double y
) noexcept nogil:
    """`_is_clear` for a body that is not solid, with no call or loop if it meets two cells each way at most."""
    cdef double across = at[0] - ground.left + x / 2, wider = fabs(x) / 2 + ground.margin
    cdef double down = at[1] - ground.top + y / 2, higher = fabs(y) / 2 + ground.margin
    cdef double left = (across - wider + own.low[0]) * ground.across
    cdef double right = (across + wider + own.high[0]) * ground.across
    cdef double top = (down - higher + own.low[1]) * ground.down
    cdef double bottom = (down + higher + own.high[1]) * ground.down
    cdef Py_ssize_t first, last, upper, lower
    if (0 <= left) & (left <= right) & (right < ground.wide) & (0 <= top) & (top <= bottom) & (bottom < ground.high):
        first, last, upper, lower = <Py_ssize_t> left, <Py_ssize_t> right, <Py_ssize_t> top, <Py_ssize_t> bottom
        if (last - first) | (lower - upper) <= 1:
            upper, lower = upper * ground.columns, lower * ground.columns
            return not (
                ground.kinds[upper + first] | ground.kinds[upper + last]
                | ground.kinds[lower + first] | ground.kinds[lower + last]
            )
    return _is_clear(solids, own, at, x, y, -1)


cdef Py_ssize_t _skip_free(
    Obstacles solids, const Ground *ground, Columns rows, Py_ssize_t row, float seconds
) except -1:
    """The first row from `row` on that needs more than the quick way, in a table that has no solids."""
    cdef const float *position = <const float *> rows.at(LOCATION, 0)
    cdef const float *last = <const float *> rows.at(LAST_BOX, 0)
    cdef Strided velocities = rows.strided(VELOCITY), pulls = rows.strided(ACCELERATION)
    cdef Strided responses = rows.strided(RESPONSE), sides = rows.strided(SIDES)
    cdef const float *velocity
    cdef const float *pull
    cdef Box own = rows.shared_box
    cdef float x, y
    while row < rows.table.count and not sides.data[row * sides.step]:
        if <unsigned char> responses.data[row * responses.step] >= RESPONSES:
            if last[4 * row] == last[4 * row]:  # it has only just stopped colliding
                break
            row += 1
            continue
        velocity = <const float *> (velocities.data + row * velocities.step)
        pull = <const float *> (pulls.data + row * pulls.step)
        x = <float> (velocity[0] + <float> (pull[0] * seconds)) * seconds
        y = <float> (velocity[1] + <float> (pull[1] * seconds)) * seconds
        if not rows.is_alike:
            own = rows.own_box(row)
        if not (_has_box(last + 4 * row, &own) and _is_open(solids, ground, &own, position + 2 * row, x, y)):
            break
        row += 1
    return row
