# Rays against solids, and against the shapes of entities.

cdef struct Ray:
    Box start
    double way[2]
    bint one_way
    long long own, target  # the entities that it goes from and to, or -1
    double when  # the fraction of the way at which it first hits
    double normal[2]
    long long uid
    Py_ssize_t index
    int place[4]  # the grid or -1, and there the column, the row and the segment
    const Cells *grids


def cast(
    Obstacles solids,
    Shapes shapes,
    const long long[:] uids,
    const double[:, :] starts not None,
    const double[:, :] ends not None,
    const long long[:] owners not None,
    const long long[:] targets not None,
    const double[:, :] owner_boxes,
    const double[:, :] target_boxes,
    bint one_way,
    const unsigned char[::1] passes not None,
):
    """For each ray: the fraction before a hit or inf, the normal, the uid hit, its index in `shapes`, and
    its grid, column, row and segment.

    No ray hits the entity that owns it, and its target is no solid to it. With the boxes of those two, a
    ray that is free from one box to the other hits no solid. `shapes` come with their `uids`.
    """
    cdef Py_ssize_t n, total = starts.shape[0]
    if (ends.shape[0], owners.shape[0], starts.shape[1], ends.shape[1]) != (total, total, 2, 2) or (
        shapes is not None and (uids is None or uids.shape[0] != shapes.count or shapes.kind == UPRIGHT)
    ):
        raise ValueError("the shapes disagree")
    if targets.shape[0] != total or passes.shape[0] != PASSES_BYTES or target_boxes is not None and (
        owner_boxes is None
        or not (target_boxes.shape[0], target_boxes.shape[1]) == (owner_boxes.shape[0], owner_boxes.shape[1])
        == (total, 4)
    ):
        raise ValueError("the shapes disagree")
    result = (
        np.empty(total), np.empty((total, 2)), np.empty(total, np.int64), np.empty(total, np.intp),
        np.empty((total, 4), np.intc),
    )
    cdef int[:, ::1] places = result[4]
    cdef double[::1] whens = result[0]
    cdef double[:, ::1] normals = result[1]
    cdef long long[::1] hit = result[2]
    cdef Py_ssize_t[::1] indices = result[3]
    cdef Block memory = Block()
    cdef BoxTree tree = BoxTree()
    cdef Item *items = NULL
    cdef int axis, count = 0
    if shapes is not None:
        items = <Item *> memory.room(shapes.count * sizeof(Item))
        for n in range(shapes.count):
            items[count].index = n
            count += edges_at(shapes, n, items[count].edge)
    if count:
        tree.build(items, count, total > 32)  # fewer don't repay the sorting
    cdef Ray ray, other
    cdef double first[2]
    cdef double last[2]
    cdef Passage passage = plain_passage()
    passage.drop, passage.passes, ray.one_way = not one_way, <const char *> &passes[0], one_way
    for n in range(total):
        ray.own, ray.target = owners[n], targets[n]
        first, last = [starts[n, 0], starts[n, 1]], [ends[n, 0], ends[n, 1]]
        if _aim(&ray, first, last):
            if solids is not None:
                _through_solids(&ray, solids, &passage)
            if ray.when <= 1 and target_boxes is not None:  # a floor under the feet hides nobody
                other = ray
                _bring_inside(solids, first, owner_boxes, n)
                _bring_inside(solids, last, target_boxes, n)
                if _aim(&other, first, last):
                    _through_solids(&other, solids, &passage)
                    if other.when > 1 - 1e-9:
                        _miss(&ray)
            if count:
                _through_shapes(&ray, tree, shapes, uids)
        whens[n], normals[n, 0], normals[n, 1], hit[n], indices[n] = (
            ray.when, ray.normal[0] + 0, ray.normal[1] + 0, ray.uid, ray.index
        )
        for axis in range(4):
            places[n, axis] = ray.place[axis]
    return result


cdef inline void _miss(Ray *ray) noexcept nogil:
    ray.when, ray.normal, ray.uid, ray.index, ray.place = INFINITY, [0, 0], -1, -1, [-1, 0, 0, 0]


cdef bint _aim(Ray *ray, const double *start, const double *end) noexcept nogil:
    """Start it afresh, and say whether it is finite."""
    cdef int axis
    _miss(ray)
    for axis in range(2):
        ray.start.low[axis] = ray.start.high[axis] = start[axis]
        ray.way[axis] = end[axis] - start[axis]
    if ray.way[1] == 0:  # so that it can run along a floor
        ray.start.low[1] = ray.start.high[1] = start[1] - _nudge(start[1])
    return isfinite(ray.way[0] * ray.way[0] + ray.way[1] * ray.way[1])


cdef void _bring_inside(
    Obstacles solids, double *point, const double[:, :] boxes, Py_ssize_t n
) noexcept nogil:
    """Move a position, which may be at the feet or below them, to the nearest place well within its box."""
    cdef Box box
    cdef int axis
    box.low, box.high = [boxes[n, 0], boxes[n, 1]], [boxes[n, 2], boxes[n, 3]]
    box = grown(&box, -4 * solids.slack_at(&box))
    for axis in range(2):
        if box.low[axis] <= box.high[axis]:
            point[axis] = min(max(point[axis], box.low[axis]), box.high[axis])


cdef void _through_solids(Ray *ray, Obstacles solids, const Passage *passage) noexcept nogil:
    cdef Box wider = grown(&ray.start, solids.slack_at(&ray.start))
    cdef Piece piece
    cdef Walk walk
    cdef int n
    ray.grids = solids.grids
    solids.walk_grids(&walk)
    while (n := next_item(&walk, &wider, ray.way, ray.when)) >= 0:
        if names(passage.passes, solids.grids[n].solid_kind):
            continue
        if (
            _starts_in(ray, solids, solids.grids + n, &piece)
            and (piece.uid < 0 or piece.uid != ray.target)
        ):
            if _stop(ray, 0, 0, 0, piece.uid):
                _note_cell(ray, n, &piece)
        _through_cells(ray, solids.grids + n)
    solids.each_segment(&ray.start, ray.way, &ray.when, passage, _at_piece, ray)
    solids.each_entity(&ray.start, ray.way, &ray.when, passage, NULL, _at_piece, ray)


cdef inline bint _stop(Ray *ray, double when, double x, double y, long long uid) noexcept nogil:
    """Take a hit with the normal (x, y) if it is the first. On a tie, the oldest entity wins."""
    if not (0 <= when <= 1 and when <= ray.when) or (uid >= 0 and uid == ray.own):
        return False
    if when == ray.when and <unsigned long long> uid >= <unsigned long long> ray.uid:
        return False
    cdef double length = sqrt(x * x + y * y)
    ray.when, ray.uid, ray.index, ray.place[0] = when + 0, uid, -1, -1
    ray.normal[0], ray.normal[1] = x / length if length else 0, y / length if length else 0
    return True


cdef inline double _nudge(double pixel) noexcept nogil:
    return 1e-9 + fabs(pixel) * 1e-14


cdef bint _starts_in(const Ray *ray, Obstacles solids, const Cells *grid, Piece *found) noexcept nogil:
    """One that starts on a surface is not inside: it hits that or leaves it."""
    cdef double x = ray.start.low[0], y = ray.start.low[1]
    cdef double across = _nudge(x) * ((ray.way[0] > 0) - (ray.way[0] < 0))
    cdef double down = _nudge(y) * ((ray.way[1] > 0) - (ray.way[1] < 0))
    return solids.covers(grid, x - across, y - down, SOLID, found) and solids.covers(
        grid, x + across, y + down, SOLID, found
    )


cdef void _through_cells(Ray *ray, const Cells *grid) noexcept nogil:
    """From one grid line to the next, and one at a time, so that none slips between two corners."""
    cdef double cell[2]
    cdef double end[2]
    cdef double times[2]
    cdef int axis
    for axis in range(2):
        cell[axis] = (ray.start.low[axis] - grid.origin[axis]) / grid.size[axis]
        # From a line, it starts in the cell behind it.
        cell[axis] = -whole_below(-cell[axis]) - 1 if ray.way[axis] > 0 else whole_below(cell[axis])
        cell[axis] = min(max(cell[axis], -1.0), grid.shape[axis])
    while True:
        for axis in range(2):
            times[axis] = INFINITY
            if cell[axis] < grid.shape[axis] if ray.way[axis] > 0 else ray.way[axis] < 0 and cell[axis] >= 0:
                times[axis] = grid.origin[axis] + (cell[axis] + (ray.way[axis] > 0)) * grid.size[axis]
                times[axis] = max((times[axis] - ray.start.low[axis]) / ray.way[axis], 0.0)
            elif not 0 <= cell[axis] < grid.shape[axis]:
                return
        axis = times[1] < times[0]
        if not (times[axis] <= 1 and times[axis] < ray.when):
            return
        cell[axis] += 1 if ray.way[axis] > 0 else -1
        end[0], end[1] = cell[0] + 1, cell[1] + 1
        if times[1 - axis] == 0:
            continue
        if blocked(grid, cell, end, SOLID | ONE_WAY if ray.one_way and axis and ray.way[1] > 0 else SOLID):
            if _stop(ray, times[axis], 0 if axis else -ray.way[0], -ray.way[1] if axis else 0, -1):
                ray.place = [<int> (grid - ray.grids), <int> cell[0], <int> cell[1], 0]
            return


cdef void _at_piece(const Piece *piece, void *context) noexcept nogil:
    cdef Ray *ray = <Ray *> context
    cdef const Box *box = &piece.box
    if piece.uid == ray.target and piece.uid >= 0:
        return
    cdef double[8] corners = [
        box.low[0], box.low[1], box.high[0], box.low[1], box.high[0], box.high[1], box.low[0], box.high[1]
    ]
    if piece.solid and not piece.is_one_way:
        _at_corners(ray, corners, piece.uid)
        return
    # A segment is a diagonal of its box, and a one-way entity is the top of its own.
    cdef bint rises = piece.slants and piece.normal[0] * piece.normal[1] > 0
    cdef double x = box.low[0] - ray.start.low[0]
    cdef double y = (box.high[1] if rises else box.low[1]) - ray.start.low[1]
    cdef double run = box.high[0] - box.low[0]
    cdef double rise = 0 if piece.solid else (box.high[1] - box.low[1]) * (-1 if rises else 1)
    cdef double turn = ray.way[0] * rise - ray.way[1] * run
    if turn == 0 or (piece.is_one_way and turn > 0):
        return
    cdef double along = (x * ray.way[1] - y * ray.way[0]) / turn, when = (x * rise - y * run) / turn
    # One that starts on a surface may leave it; had it started inside, that would be known.
    cdef bint leaves = when <= 0 and ray.way[0] * piece.normal[0] + ray.way[1] * piece.normal[1] > 0
    if -1e-9 <= along <= 1 + 1e-9 and not leaves:
        if _stop(ray, when, -rise * turn, run * turn, piece.uid) and not piece.solid:
            _note_cell(ray, piece.grid, piece)


cdef inline void _note_cell(Ray *ray, int grid, const Piece *piece) noexcept nogil:
    cdef Py_ssize_t columns = <Py_ssize_t> ray.grids[grid].shape[0]
    ray.place = [grid, <int> (piece.cell % columns), <int> (piece.cell // columns), piece.segment]


cdef bint _at_corners(Ray *ray, const double *corners, long long uid) noexcept nogil:
    """Cut the ray along each edge of a parallelogram."""
    cdef double area = (corners[2] - corners[0]) * (corners[5] - corners[1])
    area -= (corners[3] - corners[1]) * (corners[4] - corners[0])
    cdef double enter = 0, leave = INFINITY, best_x = 0, best_y = 0, x, y, outside, speed
    cdef int side
    if not (area < 0 or area > 0):
        return False
    for side in range(4):
        x = (corners[2 * side + 3 & 7] - corners[2 * side + 1]) * (1 if area > 0 else -1)  # outwards
        y = (corners[2 * side] - corners[2 * side + 2 & 7]) * (1 if area > 0 else -1)
        outside = x * (ray.start.low[0] - corners[2 * side]) + y * (ray.start.low[1] - corners[2 * side + 1])
        speed = x * ray.way[0] + y * ray.way[1]
        if speed < 0 and outside / -speed >= enter:
            enter, best_x, best_y = outside / -speed, x, y
        elif speed > 0:
            leave = min(leave, -outside / speed)
        elif speed == 0 and (outside > 0 or (outside == 0 and x + y > 0)):  # as with a cell's right edge
            return False
    return enter < leave and _stop(ray, enter, best_x, best_y, uid)


cdef bint _at_circle(Ray *ray, const Outline *circle, long long uid) noexcept nogil:
    cdef double x = ray.start.low[0] - circle.x, y = ray.start.low[1] - circle.y
    cdef double squared = ray.way[0] * ray.way[0] + ray.way[1] * ray.way[1], radius = circle.radius
    if x * x + y * y < radius * radius:
        return _stop(ray, 0, 0, 0, uid)
    cdef double aside = x * ray.way[1] - y * ray.way[0]
    cdef double spare = radius * radius * squared - aside * aside, ahead = -(x * ray.way[0] + y * ray.way[1])
    if not (spare > 0 and ahead > 0):
        return False
    cdef double when = max((ahead - sqrt(spare)) / squared, 0.0)
    return _stop(ray, when, x + ray.way[0] * when, y + ray.way[1] * when, uid)


cdef void _through_shapes(Ray *ray, BoxTree tree, Shapes shapes, const long long[:] uids) noexcept:
    cdef Py_ssize_t stack[DEPTH]
    cdef Py_ssize_t number, near
    cdef const Node *node
    cdef const Node *pair
    cdef Outline outline
    cdef double corners[8]
    cdef int n, index, side, top = 1
    cdef bint is_hit
    stack[0] = 1
    while top:
        top -= 1
        number = stack[top]
        node = tree.nodes + number
        if not crosses(node.edge, &ray.start, ray.way, ray.when * 1.000001):
            continue
        if not is_leaf(node):
            pair = tree.nodes + 2 * number
            near = (
                (pair[1].edge[0] - pair[0].edge[0]) * ray.way[0]
                < (pair[0].edge[1] - pair[1].edge[1]) * ray.way[1]
            )
            stack[top], stack[top + 1] = 2 * number + 1 - near, 2 * number + near
            top += 2
            continue
        for n in range(node.start, node.stop):
            if not crosses(tree.items[n].edge, &ray.start, ray.way, 1):
                continue
            index = tree.items[n].index
            outline_at(shapes, index, &outline)
            if outline.kind == CIRCLE:
                is_hit = _at_circle(ray, &outline, uids[index])
            else:
                for side in range(8):
                    corners[side] = outline.corners[side]
                is_hit = _at_corners(ray, corners, uids[index])
            if is_hit:
                ray.index = index
