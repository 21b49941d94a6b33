# Part of packing.pyx: the order of the draw list's rows.

LAYER_BIT = 48


cdef inline int64_t key_of(int16_t layer, int64_t uid) noexcept:
    """The uid is doubled, so that an entity's text can come just after its sprite."""
    return layer * (<int64_t>1 << 48) + 2 * uid


def split(list sources, y_sorted, Py_ssize_t large):
    cdef SourceMemory source
    cdef bint is_large
    whole, pool = [], []
    for source in sources:
        is_large = len(sources) == 1 or (source.count >= large and source.table.uid is not None)
        if is_large and source.layer is not None and source.layer not in y_sorted:
            whole.append(source)
        elif source.count:
            pool.append(source)
    return whole, pool


def draw_keys(list sources):
    cdef SourceMemory source
    cdef Py_ssize_t total = 0, index, row
    cdef int64_t group
    cdef bint falls = False, is_text
    for source in sources:
        source._check()
        total += source.count
    keys = np.empty(total, np.int64)
    at = to = <int64_t *>address(keys, 0)
    for source in sources:
        layers = <ColumnMemory>source.column[source.recipe.layer]
        group, is_text = -1 if source.table.uid is None else source.table.uid, source.owners is not None
        for index in range(source.count):
            row = source.picked[index] if source.picked else index
            layer = (<int16_t *>(layers.at + row * layers.stride))[0]
            to[index] = key_of(layer, source.table.uid_at[row] if group < 0 else group) + is_text
        to += source.count
    for index in range(1, total):
        falls |= at[index] < at[index - 1]
    return keys, not falls


def sort_keys(list sources, positions, dict given):
    cdef SourceMemory source
    cdef Py_ssize_t total = len(positions), start = 0, index, row
    cdef int64_t group
    cdef int64_t *to = NULL
    ties, xy = None, <float *>address(positions, 8 * total)
    for keys in given.values():
        if keys[1] is not None and ties is None:
            ties = np.empty((total, 2), np.int64)
            to = <int64_t *>address(ties, 0)
    for source in sources:
        source._check()
        if start + source.count > total:
            raise IndexError("the rows do not fit")
        keys = given.get(source)
        if keys is not None:
            ys = np.ascontiguousarray(keys[0], np.float32)
            y = <float *>address(ys, 4 * source.count)
            for index in range(source.count):
                xy[2 * (start + index) + 1] = y[index]
        if keys is not None and keys[1] is not None:
            ties[start : start + source.count] = keys[1]
        elif to:
            group, owners = -1 if source.table.uid is None else source.table.uid, source.table.uid_at
            if source.owners is not None:
                owners = <int64_t *>address(source.owners, 8 * source.table.count)
            for index in range(source.count):
                row = source.picked[index] if source.picked else index
                to[2 * (start + index)] = source.table.uid_at[row] if group < 0 else group
                to[2 * (start + index) + 1] = owners[row]
        start += source.count
    return ties


def sort_by_y(positions, order, Py_ssize_t low, Py_ssize_t high, ties=None):
    cdef Py_ssize_t many = len(positions), count = high - low, index, first = 0, tied
    if not 0 <= low <= high <= len(order) or <uint64_t>high >> 32:
        raise IndexError("no such rows")
    memory = np.empty(3 * count, np.uint64)
    keys = <uint64_t *>address(memory, 0)
    spare, old = keys + count, keys + 2 * count
    xy = <float *>address(positions, 8 * many)
    rows = <Py_ssize_t *>address(order, high * sizeof(Py_ssize_t)) + low
    # A radix sort of the floats' bits, in three digits of 11.
    cdef uint32_t starts[3 * 2048]
    cdef uint32_t totals[3]
    cdef uint32_t bits = 0
    cdef uint64_t key
    cdef size_t place
    cdef float y
    cdef int digit
    memset(starts, 0, sizeof(starts))
    memset(totals, 0, sizeof(totals))
    for index in range(count):
        if not 0 <= rows[index] < many:
            raise IndexError("no such position")
        y = xy[2 * rows[index] + 1] + <float>0  # which turns -0.0 into 0.0
        memcpy(&bits, &y, 4)
        bits ^= (0 - (bits >> 31)) | (<uint32_t>1 << 31)  # so that they sort as the floats do
        keys[index], old[index] = <uint64_t>bits << 32 | index, rows[index]
        for digit in range(3):
            starts[2048 * digit + (bits >> 11 * digit & 2047)] += 1
    for index in range(2048):
        for digit in range(3):
            bits, starts[2048 * digit + index] = starts[2048 * digit + index], totals[digit]
            totals[digit] += bits
    for digit in range(3):
        for index in range(count):
            key = keys[index]
            place = 2048 * digit + (key >> 32 + 11 * digit & 2047)
            spare[starts[place]] = key
            starts[place] += 1
        keys, spare = spare, keys
    if ties is not None:
        pairs = <int64_t *>address(ties, 16 * many)
        for index in range(1, count + 1):
            if index + 16 < count:
                prefetch(pairs + 2 * old[<uint32_t>keys[index + 16]])
            if index == count or keys[index] >> 32 != keys[first] >> 32:
                tied = index - first
                if tied > 2 or (tied == 2 and is_after(keys[first], keys[first + 1], old, pairs)):
                    break_ties(keys + first, spare, tied, old, pairs)
                first = index
    for index in range(count):
        rows[index] = old[<uint32_t>keys[index]]


cdef void break_ties(
    uint64_t *keys, uint64_t *spare, Py_ssize_t count, uint64_t *rows, int64_t *ties
) noexcept:
    """A merge sort of `keys` by the ties of their `rows`."""
    if count < 2:
        return
    cdef Py_ssize_t half = count // 2, left = half, right = half, taken = 0, to
    break_ties(keys, spare, half, rows, ties)
    break_ties(keys + half, spare, count - half, rows, ties)
    while left and is_after(keys[left - 1], keys[half], rows, ties):
        left -= 1
    memcpy(spare, keys + left, (half - left) * 8)
    while left + taken < half:
        to = left + taken + right - half
        if right < count and is_after(spare[taken], keys[right], rows, ties):
            keys[to] = keys[right]
            right += 1
        else:
            keys[to] = spare[taken]
            taken += 1


cdef inline bint is_after(uint64_t a, uint64_t b, uint64_t *rows, int64_t *ties) noexcept:
    first, second = ties + 2 * rows[<uint32_t>a], ties + 2 * rows[<uint32_t>b]
    return first[0] > second[0] or (first[0] == second[0] and first[1] > second[1])


def inverse(order):
    cdef Py_ssize_t count = len(order), index
    places = np.zeros(count, np.intp)
    rows, to = <Py_ssize_t *>address(order, count * sizeof(Py_ssize_t)), <Py_ssize_t *>address(places, 0)
    for index in range(count):
        if 0 <= rows[index] < count:
            to[rows[index]] = index
    return places
