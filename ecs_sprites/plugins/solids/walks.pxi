# The items of a tree that a moving box touches.


cdef struct Core:
    float edge[4]

cdef enum:
    NEARBY = 8

cdef struct Nearby:
    # All the items that touch a box, in the tree's order, which spares later walks within it the tree.
    Box box
    int count  # -1 if that is not known
    Item items[NEARBY]

cdef struct Walk:
    const Nearby *nearby  # or NULL
    const Node *nodes
    const Item *items
    const Core *cores  # NULL, or what all the items of each node cover; one that `deep` overlaps is skipped
    Box deep
    bint is_lone  # its one item is given whether it is touched or not
    int top, at, stop
    int stack[DEPTH]


cdef inline void begin_walk(Walk *walk, const Node *nodes, const Item *items, int count) noexcept nogil:
    walk.nodes, walk.items, walk.cores, walk.at, walk.stop = nodes, items, NULL, 0, 0
    walk.top, walk.stack[0], walk.is_lone, walk.nearby = count > 0, 1, False, NULL


cdef inline int next_item(Walk *walk, const Box *box, const double *move, double until) noexcept nogil:
    """The index of another item that the box touches before the fraction `until` of its move, or -1."""
    cdef const Node *node
    cdef const float *core
    cdef int number
    if walk.is_lone:
        walk.top -= 1
        return walk.top
    if walk.nearby:
        if walk.nearby.count >= 0 and _stays_in(box, move, &walk.nearby.box):
            walk.items, walk.stop, walk.top = <Item *> walk.nearby.items, walk.nearby.count, 0
        walk.nearby = NULL
    while until >= 0:
        while walk.at < walk.stop:
            walk.at += 1
            if crosses(walk.items[walk.at - 1].edge, box, move, until):
                return walk.items[walk.at - 1].index
        if not walk.top:
            break
        walk.top -= 1
        number = walk.stack[walk.top]
        node = walk.nodes + number
        if not crosses(node.edge, box, move, until):
            continue
        if walk.cores:
            core = &walk.cores[number].edge[0]
            if (
                core[0] < walk.deep.high[0] and core[1] < walk.deep.high[1]
                and core[2] > walk.deep.low[0] and core[3] > walk.deep.low[1]
            ):
                continue
        if is_leaf(node):
            walk.at, walk.stop = node.start, node.stop
        else:
            walk.stack[walk.top], walk.stack[walk.top + 1] = 2 * number + 1, 2 * number
            walk.top += 2
    return -1


cdef inline bint _stays_in(const Box *box, const double *move, const Box *area) noexcept nogil:
    return (
        box.low[0] + min(move[0], 0.0) >= area.low[0] and box.high[0] + max(move[0], 0.0) <= area.high[0]
        and box.low[1] + min(move[1], 0.0) >= area.low[1] and box.high[1] + max(move[1], 0.0) <= area.high[1]
    )


cdef inline bint touches(const float *edge, const Box *box) noexcept nogil:
    return (
        (edge[0] <= box.high[0]) & (edge[1] <= box.high[1])
        & (edge[2] >= box.low[0]) & (edge[3] >= box.low[1])
    )


cdef inline bint crosses(const float *edge, const Box *box, const double *move, double until) noexcept nogil:
    """Whether a box touches those edges before the fraction `until` of its move."""
    cdef double enter = 0, leave = min(until, 1.0), near, far
    cdef int axis
    if move[0] == 0 and move[1] == 0:
        return touches(edge, box)
    for axis in range(2):
        near, far = edge[axis] - box.high[axis], edge[axis + 2] - box.low[axis]
        if near > max(move[axis], 0.0) or far < min(move[axis], 0.0):
            return False
    if move[0] == 0 and until >= 1:
        return True
    for axis in range(2):
        if move[axis] != 0:
            near, far = (
                (edge[axis] - box.high[axis]) / move[axis], (edge[axis + 2] - box.low[axis]) / move[axis]
            )
            enter, leave = max(enter, min(near, far)), min(leave, max(near, far))
    return enter <= leave


cdef inline void set_edges(float *edge, const Box *box) noexcept nogil:
    """Rounded outwards."""
    cdef int axis
    for axis in range(2):
        edge[axis] = <float> (box.low[axis] - abs(box.low[axis]) * 2e-7)
        edge[axis + 2] = <float> (box.high[axis] + abs(box.high[axis]) * 2e-7)
