# What the hierarchy does with one child, once its parent has been found.

cdef enum:
    POSITION, ROTATION, SCALE, FLIP_X, FLIP_Y
    LOCAL_POSITION, LOCAL_ROTATION, LOCAL_SCALE, LOCAL_FLIP_X, LOCAL_FLIP_Y
    LAST, LAST_ROTATION, LAST_SCALE, LAST_FLIP_X, LAST_FLIP_Y  # the first five, as they were placed
    STATE, MATRIX, PARENT, SOCKET, UPRIGHT, VELOCITY, SPIN, VISIBLE, LAYER, SORT_OFFSET, FIELDS

cdef enum:
    NEW, PLACED, STAYING  # the values of STATE

cdef enum:
    NO_LAYER = 1 << 16

cdef list ROW_BYTES = [8, 4, 8, 1, 1] * 3 + [1, 24, 8, 4, 1, 8, 4, 1, 2, 4]

cdef struct Columns:
    void* table
    void* of[FIELDS]  # NULL where the table has none
    uint8_t* placed  # a flag for each row, while generations are told apart
    int64_t group  # its uid, or -1
    bint is_written

cdef struct Look:
    int64_t group, uid  # of the ancestor that it is sorted with
    float y
    int32_t layer
    uint8_t is_shown, is_parent_shown

LOOK = np.dtype(
    [("head", "i8", 2), ("y", "f4"), ("layer", "i4"), ("is_shown", "?"), ("is_parent_shown", "?")], align=True
)

cdef struct Parent:
    int64_t uid
    int32_t socket
    float x, y, a, b, c, d, rotation, sign
    float scale[2]
    uint8_t flips[2]
    bint is_turned, is_upright


cdef inline char* at(Columns* columns, int field, Py_ssize_t row) noexcept:
    return (<ColumnMemory>columns.of[field]).at + row * (<ColumnMemory>columns.of[field]).stride


cdef inline bint has(Columns* columns, int field, Py_ssize_t row) noexcept:
    """Whether a row has the field's component, which some members of a group may lack."""
    cdef void* column = columns.of[field]
    return column != NULL and held_at(<TableMemory>columns.table, (<ColumnMemory>column).field, row) != NULL


cdef inline bint is_used(Columns* columns, int field) noexcept:
    return columns.of[field] != NULL and not (<ColumnMemory>columns.of[field]).is_default


cdef inline bint is_uniform(Columns* columns, int first, int last) noexcept:
    cdef int field
    for field in range(first, last + 1):
        if columns.of[field] != NULL and (<ColumnMemory>columns.of[field]).stride:
            return False
    return True


cdef inline int change(Columns* columns, int field, Py_ssize_t row, const void* value, size_t size) except -1:
    """Only a new value makes an array, or a new revision."""
    if memcmp(at(columns, field, row), value, size):
        (<TableMemory>columns.table).writable(<ColumnMemory>columns.of[field])
        memcpy(at(columns, field, row), value, size)
    return 0


cdef inline void measure(Parent* parent, Columns* columns, Py_ssize_t row) noexcept:
    """As `geometry.affine`."""
    cdef float* position = <float*>at(columns, POSITION, row)
    cdef float* scale = <float*>at(columns, SCALE, row)
    cdef float* m = <float*>at(columns, MATRIX, row)
    cdef bint has_matrix = is_used(columns, MATRIX)
    cdef float a, b, c, d, cosine = 1, sine = 0
    parent.x, parent.y = position[0], position[1]
    if has_matrix:
        parent.x, parent.y = parent.x + m[2], parent.y + m[5]
    if parent.is_upright:
        parent.a, parent.d, parent.is_turned, parent.flips[0], parent.flips[1] = 1, 1, False, 0, 0
        return
    parent.flips[0] = columns.of[FLIP_X] != NULL and at(columns, FLIP_X, row)[0] != 0
    parent.flips[1] = columns.of[FLIP_Y] != NULL and at(columns, FLIP_Y, row)[0] != 0
    parent.rotation, parent.scale[0], parent.scale[1] = (<float*>at(columns, ROTATION, row))[0], scale[0], scale[1]
    parent.sign = -1 if parent.flips[0] ^ parent.flips[1] ^ (scale[0] < 0) ^ (scale[1] < 0) else 1
    a, b = -scale[0] if parent.flips[0] else scale[0], 0
    c, d = 0, -scale[1] if parent.flips[1] else scale[1]
    parent.is_turned = has_matrix or is_used(columns, ROTATION)
    if parent.is_turned:
        if parent.rotation != 0:  # rounded, so that quarter turns come out exact
            cosine = <float>(rint(cos(parent.rotation * (M_PI / 180)) * 1e12) / 1e12)
            sine = <float>(rint(sin(parent.rotation * (M_PI / 180)) * 1e12) / 1e12)
        a, b, c, d = a * cosine, -d * sine, a * sine, d * cosine
    if has_matrix:
        a, b, c, d = m[0] * a + m[1] * c, m[0] * b + m[1] * d, m[3] * a + m[4] * c, m[3] * b + m[4] * d
    parent.a, parent.b, parent.c, parent.d = a, b, c, d


cdef inline void shift(Parent* parent, float* origin, float* offset, bint is_offset, float* to) noexcept:
    cdef float x = origin[0], y = origin[1]
    if is_offset:
        x, y = x + parent.a * offset[0], y + parent.d * offset[1]
        if parent.is_turned:
            x, y = x + parent.b * offset[1], y + parent.c * offset[0]
    to[0], to[1] = x, y


cdef inline int follow(Columns* child, Py_ssize_t row, Parent* parent) except -1:
    cdef float* offset = <float*>at(child, LOCAL_POSITION, row)
    cdef float* own = <float*>at(child, LOCAL_SCALE, row)
    cdef float rotation = (<float*>at(child, LOCAL_ROTATION, row))[0]
    cdef float position[2]
    cdef float scale[2]
    cdef uint8_t flip
    cdef int axis
    shift(parent, &parent.x, offset, is_used(child, LOCAL_POSITION), position)
    if not parent.is_upright:
        rotation = (rotation * parent.sign if is_used(child, LOCAL_ROTATION) else rotation) + parent.rotation
    for axis in range(2):
        scale[axis] = own[axis] if parent.is_upright else own[axis] * parent.scale[axis]
        flip = (at(child, LOCAL_FLIP_X + axis, row)[0] != 0) ^ parent.flips[axis]
        if has(child, FLIP_X + axis, row):
            change(child, FLIP_X + axis, row, &flip, 1)
        elif flip:  # with no sprite it has no flips, so they go into its scale, and so reach its own children
            scale[axis] = -scale[axis]
    change(child, POSITION, row, position, 8)
    change(child, ROTATION, row, &rotation, 4)
    return change(child, SCALE, row, scale, 8)


cdef inline bint is_child(Columns* columns, Py_ssize_t row) noexcept:
    return (<int64_t*>at(columns, PARENT, row))[0] >= 0


cdef inline bint differs(Columns* child, int field, Py_ssize_t row) noexcept:
    """Whether a child's value in the world has been written since it was placed."""
    cdef uint8_t state = at(child, STATE, row)[0]
    if not has(child, field, row) or state != PLACED:
        return has(child, field, row) and state == STAYING
    if field >= FLIP_X:
        return (at(child, field, row)[0] != 0) != (at(child, LAST + field, row)[0] != 0)
    cdef float* now = <float*>at(child, field, row)
    cdef float* last = <float*>at(child, LAST + field, row)
    cdef int axis
    for axis in range(1 if field == ROTATION else 2):
        if now[axis] != last[axis] and not (isnan(now[axis]) and isnan(last[axis])):
            return True
    return False


cdef inline bint is_same(ColumnMemory a, ColumnMemory b, Py_ssize_t count) noexcept:
    """Whether two columns have the same bytes in every row."""
    if a.stride == b.stride:
        return not memcmp(a.at, b.at, count * a.stride or a.size)
    cdef char* rows = a.at if a.stride else b.at
    return not count or not (memcmp(a.at, b.at, a.size) or memcmp(rows, rows + a.size, (count - 1) * a.size))


cdef bint any_differs(Columns* columns, Py_ssize_t count) noexcept:
    cdef ColumnMemory now, last, states = <ColumnMemory>columns.of[STATE]
    cdef bint some_stay = memchr(states.at, STAYING, count if states.stride else 1) != NULL
    cdef Py_ssize_t row
    cdef int field
    for field in range(FLIP_Y + 1):
        if columns.of[field] != NULL:
            now, last = <ColumnMemory>columns.of[field], <ColumnMemory>columns.of[LAST + field]
            if some_stay or not is_same(now, last, count):
                for row in range(count):
                    if is_child(columns, row) and differs(columns, field, row):
                        return True
    return False


cdef int take_writes(Columns* child, Py_ssize_t row, Parent* parent) except -1:
    """The reverse of `follow`, for the values that differ. A parent's scale of 0 counts as 1."""
    cdef float* given = <float*>at(child, POSITION, row)
    cdef double u = <double>given[0] - parent.x, v = <double>given[1] - parent.y
    cdef double b = parent.b if parent.is_turned else 0, c = parent.c if parent.is_turned else 0
    cdef double area = <double>parent.a * parent.d - b * c
    cdef float pair[2]
    cdef float rotation = (<float*>at(child, ROTATION, row))[0]
    cdef uint8_t flip
    cdef int axis
    if differs(child, POSITION, row) and isfinite(parent.x + parent.y + area):
        pair[0] = (parent.d * u - b * v) / area if area else u
        pair[1] = (parent.a * v - c * u) / area if area else v
        change(child, LOCAL_POSITION, row, pair, 8)
    if differs(child, ROTATION, row):
        rotation = rotation if parent.is_upright else (rotation - parent.rotation) * parent.sign
        change(child, LOCAL_ROTATION, row, &rotation, 4)
    for axis in range(2):
        if differs(child, FLIP_X + axis, row):
            flip = (at(child, FLIP_X + axis, row)[0] != 0) ^ parent.flips[axis]
            change(child, LOCAL_FLIP_X + axis, row, &flip, 1)
        pair[axis] = (<float*>at(child, SCALE, row))[axis]
        if not parent.is_upright and parent.scale[axis] != 0:
            pair[axis] /= parent.scale[axis]
        if not has(child, FLIP_X + axis, row) and (at(child, LOCAL_FLIP_X + axis, row)[0] != 0) ^ parent.flips[axis]:
            pair[axis] = -pair[axis]
    return change(child, LOCAL_SCALE, row, pair, 8) if differs(child, SCALE, row) else 0


cdef int remember(Columns* child, Py_ssize_t row) except -1:
    """Note a child's values in the world, so that a write to them can be told later."""
    cdef uint8_t state = PLACED
    cdef int field
    for field in range(FLIP_Y + 1):
        if child.of[field] != NULL:
            change(child, LAST + field, row, at(child, field, row), (<ColumnMemory>child.of[field]).size)
    return change(child, STATE, row, &state, 1)


cdef int remember_all(Columns* columns, Py_ssize_t count) except -1:
    cdef TableMemory table = <TableMemory>columns.table
    cdef ColumnMemory now, last, parents = <ColumnMemory>columns.of[PARENT]
    cdef int64_t signs = (<int64_t*>parents.at)[0]
    cdef Py_ssize_t row
    cdef int field
    cdef ColumnMemory states = <ColumnMemory>columns.of[STATE]
    cdef size_t flags = count if states.stride else 1
    cdef bint all_placed = not (memchr(states.at, NEW, flags) or memchr(states.at, STAYING, flags))
    for row in range(count if parents.stride and not all_placed else 0):
        signs |= (<int64_t*>parents.at)[row]
    if signs < 0 or count < 16:
        for row in range(count):
            if is_child(columns, row):
                remember(columns, row)
        return 0
    for field in range(FLIP_Y + 1):
        if columns.of[field] != NULL:
            now, last = <ColumnMemory>columns.of[field], <ColumnMemory>columns.of[LAST + field]
            if now.stride:
                memcpy(table.writable(last), now.at, count * now.size)
            elif not is_same(now, last, count):
                table.assign(last.field, None, now.fill)
    if not all_placed:
        table.assign(states.field, None, PLACED)
    return 0


cdef inline int64_t revision_of_all(Columns* columns) except -1:
    """It rises whenever `any_differs` may give another answer."""
    cdef int64_t revision = (<TableMemory>columns.table).epoch + revision_of(<ColumnMemory>columns.of[STATE])
    cdef int field
    revision += revision_of(<ColumnMemory>columns.of[PARENT])
    for field in range(FLIP_Y + 1):
        revision += 0 if columns.of[field] == NULL else revision_of(<ColumnMemory>columns.of[field])
    return revision


cdef inline void own_look(Columns* columns, Py_ssize_t row, const float* positions, Look* to) noexcept:
    """`positions`, unless NULL, stand for the table's own."""
    cdef bint is_drawn = has(columns, LAYER, row)
    to.uid = (<TableMemory>columns.table).uid_at[row]
    to.group = to.uid if columns.group < 0 else columns.group
    to.y = positions[2 * row + 1] if positions else (<float*>at(columns, POSITION, row))[1]
    to.y += (<float*>at(columns, SORT_OFFSET, row))[0] if is_drawn else 0
    to.layer = <int32_t>(<int16_t*>at(columns, LAYER, row))[0] if is_drawn else <int32_t>NO_LAYER
    to.is_shown = not is_drawn or at(columns, VISIBLE, row)[0] != 0
    to.is_parent_shown = True


cdef inline void inherit(Columns* child, Py_ssize_t row, const Look* parent, Look* to) noexcept:
    to.is_shown &= parent.is_shown
    to.is_parent_shown = parent.is_shown
    if to.layer == parent.layer or to.layer == NO_LAYER or parent.layer == NO_LAYER:
        to.y = parent.y + (0 if to.layer == NO_LAYER else (<float*>at(child, SORT_OFFSET, row))[0])
        to.group, to.uid = parent.group, parent.uid
        to.layer = parent.layer if to.layer == NO_LAYER else to.layer
