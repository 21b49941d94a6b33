# Turning sprites. A direction is a number from 1, in the order of `assets.directions.COMPASS`.
# Turning changes a row's frame and flip and leaves its slot alone, so it keeps its phase.

cdef double S = 0.7071067811865476
cdef double[FACINGS] ACROSS = [0, 1, -1, 0, 0, S, -S, S, -S]
cdef double[FACINGS] DOWN = [0, 0, 0, 1, -1, S, S, -S, -S]
VECTORS = np.column_stack((ACROSS, DOWN)).astype(REAL)


cdef inline int nearest_to(int offered, double x, double y, int current) noexcept:
    """The direction among the bits of `offered` that is nearest to a vector. `current` wins a tie."""
    cdef double margin = 1e-6 * (fabs(x) + fabs(y)), best = x * ACROSS[current] + y * DOWN[current] + margin
    cdef int each
    for each in range(1, FACINGS):
        if offered >> each & 1 and x * ACROSS[each] + y * DOWN[each] > best:
            best, current = x * ACROSS[each] + y * DOWN[each] + margin, each
    return current


def nearest(int offered, int wanted, int current):
    """The same for a direction."""
    if not (0 < wanted < FACINGS and 0 < current < FACINGS):
        raise IndexError("no such direction")
    return nearest_to(offered, ACROSS[wanted], DOWN[wanted], current)


cdef inline uint8_t* compass_of(Rows rows, Py_ssize_t row) noexcept:
    """NULL for a sprite with no directions."""
    cdef size_t sprite = rows.int_at(SPRITE, row)
    return rows.compass + FACINGS * sprite if sprite < rows.sprites and rows.compass[FACINGS * sprite] else NULL


cdef int show_facing(Rows rows, Py_ssize_t row, uint8_t* compass) except -1:
    if rows.turn[rows.slot_of(row)]:
        rows.put(FRAME, row, rows.frame_of(row, rows.slot_of(row)), 4)
    return rows.put_flag(FLIP_X, row, compass[rows.facing_of(row)] >= MIRRORED)


cdef int face_all(Rows rows, int64_t* picked, Py_ssize_t count, float* vectors, Py_ssize_t step) except -1:
    cdef uint8_t* compass
    cdef uint8_t* known = NULL
    cdef Py_ssize_t index, row
    cdef int each, offered = 0
    cdef double x, y
    for index in range(count):
        row, x, y = picked[index] if picked else index, vectors[index * step], vectors[index * step + 1]
        compass = compass_of(rows, row)
        if not compass or not 0 < fabs(x) + fabs(y) < INFINITY:
            continue
        if compass != known:
            known, offered = compass, 0
            for each in range(FACINGS):
                offered |= 1 << (compass[each] & (MIRRORED - 1))
        each = nearest_to(offered, x, y, min(compass[rows.facing_of(row)] & (MIRRORED - 1), FACINGS - 1))
        if each != rows.facing_of(row):
            rows.put_flag(FACING, row, each)
            show_facing(rows, row, compass)
    return 0
