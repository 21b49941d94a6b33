# build: avx2
"""The pushes that part overlapping circles.

Circles of about one size are sorted into cells as wide as the largest of them. The cells wrap round a table,
so its size follows their number and not how far they are spread. Smaller circles look the larger ones up.

Pushes alone can go to and fro for ever, or hold two fast in a doorway. So walkers that are stuck near a wall form a
queue: each stands still while it touches one that is before it, and takes no notice of those that are after it.
"""

from libc.math cimport copysignf, fabsf, hypot, sqrt, sqrtf
from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from ecs_sprites.kernels.cpu cimport run_in_parts, threads_for
from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, address, column_at
from ecs_sprites.plugins.solids.bodies cimport Box, blocks

import numpy as np

cdef extern from "contacts.h" nogil:
    ctypedef struct Circle:
        float x, y, radius, heading_x, heading_y, rank
        int party
        unsigned char stalls, is_bulky
        short queue
        float push_x, push_y, contacts, ahead, on_top, crossing, aside, offset
    ctypedef struct Run:
        int start, end
        float weight
    ctypedef struct Columns:
        float *xs
        float *ys
        float *radii
        float *ranks
        float *heading_xs
        float *heading_ys
        int *parties
    const float FURTHEST, TINY, HEAD_ON, BRAKING, FRICTION, DAMPING, SWERVE, HEADWAY, SQUEEZE, LEVEL
    void SOON(const void *)
    bint add_contacts(Circle *, int, const Run *, int, const Columns *, bint)

cdef enum:
    SAMPLE = 32  # the most that are looked at in a row of three cells
    SIZES = 8  # classes, each of half the radius of the last; the smallest takes all the rest

cdef enum:  # numbers of stalls
    STALLED = 2
    STUCK = 8
    SETTLED = 10  # it no longer tries to go round others

cdef enum:  # `pushes` takes the fields in this order
    POSITION, VELOCITY, RADIUS, FLOW, RANK, STALLS, STALL, SOLID_BOX, FIELDS

cdef float[3] STILL = [0, 0, 0]

cdef struct Column:
    void *memory
    const char *at
    Py_ssize_t stride

cdef struct Stall:
    float x, y  # where it began
    float rank  # from when it got stuck, so that the order of a queue does not change

cdef struct Bins:
    Circle *circles
    double per_pixel
    uint32_t width, mask
    int count
    int *ends  # of each cell's run, after a 0
    int *order
    uint32_t *cells
    Columns all


cdef inline uint32_t _mixed(uint32_t bits) noexcept nogil:
    bits = (bits ^ bits >> 16) * <uint32_t> 0x45D9F3B
    bits = (bits ^ bits >> 16) * <uint32_t> 0x45D9F3B
    return bits ^ bits >> 16


cdef inline uint32_t _cell(const Bins *bins, float x, float y) noexcept nogil:
    # The sums are positive, so that the casts round down.
    cdef uint32_t column = <uint32_t> <int64_t> (x * bins.per_pixel + 1e12)
    return (<uint32_t> <int64_t> (y * bins.per_pixel + 1e12) * bins.width + column) & bins.mask


cdef inline void _run(const Bins *bins, uint32_t first, uint32_t last, uint32_t salt, Run *run) noexcept nogil:
    run.start, run.end, run.weight = bins.ends[first], bins.ends[last + 1], 1
    cdef int count = run.end - run.start
    if count > SAMPLE:
        run.start += _mixed(salt) % <uint32_t> (count - SAMPLE + 1)
        run.end, run.weight = run.start + SAMPLE, <float> count / SAMPLE


cdef inline int _runs_round(const Bins *bins, uint32_t cell, uint32_t salt, Run *runs) noexcept nogil:
    """Those of the nine cells round one: three, or more where the table wraps."""
    cdef int row, count = 0
    cdef uint32_t first, last
    for row in range(3):
        first = (cell + (row - 1) * bins.width - 1) & bins.mask
        last = (first + 2) & bins.mask
        if last < first:
            _run(bins, first, bins.mask, salt, runs + count)
            first, count = 0, count + 1
        _run(bins, first, last, salt + row, runs + count)
        count += 1
    return count


cdef void _sort(Bins *bins, const Circle *circles, int total, float least, float most) noexcept nogil:
    """Take in the circles whose radii are from `least` to `most`."""
    cdef float left = FURTHEST, top = FURTHEST, right = -FURTHEST, bottom = -FURTHEST
    cdef int n, place
    cdef const Circle *circle
    bins.count, bins.mask, bins.per_pixel = 0, 255, 0.5 / most
    for n in range(total):
        circle = circles + n
        if least <= circle.radius <= most:
            left, right = min(left, circle.x), max(right, circle.x)
            top, bottom = min(top, circle.y), max(bottom, circle.y)
            bins.count += 1
    while bins.mask < 2 * <uint32_t> bins.count:
        bins.mask = 2 * bins.mask + 1
    cdef double shape = (right - left + 6 * <double> most) / (bottom - top + 6 * <double> most)
    bins.width = <uint32_t> sqrt(bins.mask * min(max(shape, 1 / 16.0), 16.0)) | 1
    memset(bins.ends, 0, (bins.mask + <size_t> 3) * sizeof(int))
    for n in range(total):
        bins.cells[n] = bins.mask + 1
        if least <= circles[n].radius <= most:
            bins.cells[n] = _cell(bins, circles[n].x, circles[n].y)
            bins.ends[bins.cells[n] + 2] += 1
    place = 0
    for n in range(2, <int> bins.mask + 3):
        place += bins.ends[n]
        bins.ends[n] = place
    for n in range(total):
        if bins.cells[n] <= bins.mask:
            bins.order[bins.ends[bins.cells[n] + 1]] = n
            bins.ends[bins.cells[n] + 1] += 1
    for n in range(bins.count, bins.count + 32):
        bins.order[n] = bins.order[0]
    for n in range(bins.count + 8):
        SOON(circles + bins.order[n + 24])
        circle = circles + bins.order[n]
        bins.all.xs[n], bins.all.ys[n], bins.all.ranks[n] = circle.x, circle.y, circle.rank
        bins.all.radii[n] = -circle.radius if circle.stalls >= STUCK else circle.radius
        if bins.all.parties:
            bins.all.heading_xs[n], bins.all.heading_ys[n] = circle.heading_x, circle.heading_y
            bins.all.parties[n] = circle.party


cdef inline bint _is_later(const Circle *circle, const Circle *other, float length) noexcept nogil:
    """Whether it has further to go; or if that is not known, whether it is the one behind."""
    if circle.rank and other.rank:
        return fabsf(other.rank) < fabsf(circle.rank) or (fabsf(other.rank) == fabsf(circle.rank) and other < circle)
    cdef float lead = (circle.x - other.x) * (circle.heading_x + other.heading_x)
    lead += (circle.y - other.y) * (circle.heading_y + other.heading_y)
    return lead < (length if other < circle else -length) * LEVEL


cdef inline void _touch(Circle *circle, const Circle *other, float length, float weight) noexcept nogil:
    cdef float x = circle.x - other.x, y = circle.y - other.y, reach = circle.radius + other.radius
    cdef float share, towards, depth = reach - length
    cdef bint in_queue = circle.party == other.party and max(circle.stalls, other.stalls) >= STUCK
    if in_queue and circle.is_bulky and other.is_bulky:  # one that stood still to wait could bar the other's way
        return
    if length > <float> 1e-6:
        # In a tight place too, the later takes the whole push, or two would wedge in any doorway.
        if in_queue or (circle.rank and other.rank and min(circle.rank, other.rank) < 0):
            weight *= 2 * _is_later(circle, other, length)
        if in_queue and circle.stalls >= STUCK:
            depth = max(reach * SQUEEZE - length, <float> 0)
        if in_queue and weight and (
            x * circle.heading_x + y * circle.heading_y < (length / 2 if depth else 0)
            or (circle.stalls >= STUCK and circle.rank and other.rank)  # beside a wall, its heading may swing about
        ):
            circle.queue = min(circle.queue + (1 if other.stalls >= STUCK else 2), 2)
            circle.offset += y * circle.heading_x - x * circle.heading_y
        share = weight * depth / (length * reach)
        circle.push_x += x * reach * share
        circle.push_y += y * reach * share
        towards = max((x * circle.heading_x + y * circle.heading_y) * -share, <float> 0)
        circle.ahead += towards
        if (
            other.party != circle.party and (other.heading_x != 0 or other.heading_y != 0) if circle.party
            else other.heading_x * circle.heading_x + other.heading_y * circle.heading_y < HEAD_ON
        ):
            circle.crossing += towards
            circle.aside += towards * (y * circle.heading_x - x * circle.heading_y)
    else:
        circle.on_top += weight * reach
    circle.contacts += weight


cdef void _meet(void *job, int thread, int start, int stop) noexcept nogil:
    """Sum the contacts that some of the sorted circles have with the others."""
    cdef const Bins *bins = <const Bins *> job
    cdef Run runs[6]
    cdef Circle *circle
    cdef int n, count
    for n in range(start, stop):
        SOON(bins.circles + bins.order[n + 8])
        count = _runs_round(bins, _cell(bins, bins.all.xs[n], bins.all.ys[n]), 3 * <uint32_t> n, runs)
        circle = bins.circles + bins.order[n]
        if circle.stalls >= STUCK or not (
            # Two calls, so that each is compiled for its case.
            add_contacts(circle, n, runs, count, &bins.all, True) if bins.all.parties
            else add_contacts(circle, n, runs, count, &bins.all, False)
        ):
            _meet_singly(bins, circle, runs, count, False)


cdef void _meet_singly(const Bins *bins, Circle *circle, const Run *runs, int count, bint is_mutual) noexcept nogil:
    cdef float x, y, reach
    cdef Circle *other
    cdef int run, place
    for run in range(count):
        for place in range(runs[run].start, runs[run].end):
            x, y = circle.x - bins.all.xs[place], circle.y - bins.all.ys[place]
            reach, other = circle.radius + fabsf(bins.all.radii[place]), bins.circles + bins.order[place]
            if x * x + y * y < reach * reach and other != circle:
                _touch(circle, other, sqrtf(x * x + y * y), runs[run].weight)
                if is_mutual:
                    _touch(other, circle, sqrtf(x * x + y * y), runs[run].weight)


cdef void _meet_smaller(const Bins *bins, Circle *circles, int total, float least) noexcept nogil:
    """Sum the contacts between the sorted circles and the smaller ones."""
    cdef Run runs[6]
    cdef int n, count
    cdef uint32_t salt = 0  # not from `n`, which counts rows that have no radius if their column has an array
    for n in range(total):
        if 0 < circles[n].radius < least:
            salt += 3
            count = _runs_round(bins, _cell(bins, circles[n].x, circles[n].y), salt, runs)
            _meet_singly(bins, circles + n, runs, count, True)


cdef inline bint _push(
    const Circle *circle, uint32_t salt, const float *velocity, float seconds, double *out
) noexcept:
    """Write what is to be added to the step that it is about to take. Say if the sum is no move at all."""
    cdef float x = circle.push_x, y = circle.push_y, across, down, length
    if circle.on_top:  # those on one spot each take a direction of their own
        salt = _mixed(salt + 1)
        across, down = <float> ((salt & 0xFFFF) - 32767.5), <float> ((salt >> 16) - 32767.5)
        length = circle.on_top / sqrtf(across * across + down * down)
        x, y = x + across * length, y + down * length
    # Half of each overlap; less among many contacts, or a packed crowd would shiver.
    cdef float scale = <float> 1.875 / max(circle.contacts, <float> 3.75)
    scale = min(scale, circle.radius / max(sqrtf(x * x + y * y), TINY * TINY))
    x, y = x * scale, y * scale
    out[0], out[1] = x, y
    cdef bint goes_round = (
        circle.queue == 1 and circle.rank >= 0 and (circle.stalls < STALLED or STUCK <= circle.stalls < SETTLED)
    )
    if goes_round or (circle.queue and circle.stalls >= STUCK):
        if goes_round:  # or those who come in a line would stay in one
            length = copysignf(seconds * <float> 0.5, circle.offset)
            x, y = x - velocity[1] * length, y + velocity[0] * length
        elif x * x + y * y < (circle.radius / 64) ** 2:
            x = y = 0
        out[0], out[1] = x - velocity[0] * seconds, y - velocity[1] * seconds
        return x == 0 and y == 0
    if not circle.ahead:
        return False
    # It also gives up some of the step that it is about to take into others, or those behind would crush them.
    # A long step is given up more gradually, or it would overshoot and come back for ever.
    cdef float step = (velocity[0] * circle.heading_x + velocity[1] * circle.heading_y) * seconds
    cdef float time = seconds, longest = max(circle.radius / 3, fabsf(circle.rank) / 8)
    if circle.rank and step > longest:  # all who meet at a goal close in on each other, so they slow down there
        time, step = seconds * longest / step, longest
    cdef float waits = min(min(BRAKING, 2 * circle.radius / step) * circle.ahead, <float> 1), aside, grip, kept = 1
    x, y = x + velocity[0] * time * (1 - waits), y + velocity[1] * time * (1 - waits)
    if circle.crossing:
        # It steps further to the side that it is on, and on a tie to its right. One that steers itself might be at
        # its goal, so it leans only just enough to break the tie.
        aside = circle.radius / 4 if circle.party else 2 * TINY + (fabsf(circle.x) + fabsf(circle.y)) * <float> 2e-7
        aside, length = aside + SWERVE * circle.aside / circle.crossing, step * min(3 * waits, <float> 0.75)
        aside = min(max(aside, -length), length)
        x, y = x - circle.heading_y * aside, y + circle.heading_x * aside
    if not circle.crossing or (not circle.party and circle.contacts > 2):  # friction brings a packed crowd to rest
        across, down = x - velocity[0] * time, y - velocity[1] * time
        length, grip = sqrtf(x * x + y * y), min((across * across + down * down) / (step * step), <float> 1)
        kept = (length - FRICTION * grip * step) * (1 - DAMPING * grip)
        kept = kept / length if kept > step * <float> 0.02 else 0
    out[0], out[1] = x * kept - velocity[0] * seconds, y * kept - velocity[1] * seconds
    return not kept


cdef inline int _count_stalls(
    const Circle *circle, const float *velocity, float seconds, solids, int stalls, Stall *stall
) noexcept:
    """Only near a wall, or behind one that is stuck, does it get stuck. In the open, pushes pack a crowd better."""
    cdef float x = circle.x - stall.x, y = circle.y - stall.y
    cdef float headway = (velocity[0] * circle.heading_x + velocity[1] * circle.heading_y) * max(HEADWAY, 3 * seconds)
    if not (stalls and x * x + y * y < headway * headway):
        stall[0] = Stall(circle.x, circle.y, 0) if headway > 0 else Stall(0, 0, 0)
        return headway > 0
    if not STALLED <= stalls < STUCK:
        return min(stalls + 1, SETTLED)
    cdef double reach = 4 * circle.radius + headway
    cdef Box near = Box([circle.x - reach, circle.y - reach], [circle.x + reach, circle.y + reach])
    cdef bint has_tried = stalls == STUCK - 1 or not circle.party  # followers take turns at doors anyway
    if circle.queue or (has_tried and (circle.rank < 0 or blocks(solids, &near))):
        stall.rank = circle.rank
        return STUCK
    return min(stalls + 1, STUCK - 1)


cdef inline const void *_at(const Column *columns, int field, Py_ssize_t row) noexcept:
    return columns[field].at + row * columns[field].stride


cdef inline int _find_columns(TableMemory table, tuple fields, Column *columns) except -1:
    """One that is missing, or that no table uses, reads as 0."""
    cdef void *found
    cdef int n
    for n in range(FIELDS):
        found = column_at(table, <FieldLayout> fields[n]) if (<FieldLayout> fields[n]).touched else NULL
        columns[n] = Column(NULL, <char *> STILL, 0)
        if found:
            columns[n] = Column(found, (<ColumnMemory> found).at, (<ColumnMemory> found).stride)
    return 0


cdef inline void _read(Circle *circle, const Column *columns, Py_ssize_t row, int party) noexcept:
    cdef const float *pair = <const float *> _at(columns, POSITION, row)
    memset(circle, 0, sizeof(Circle))
    circle.x, circle.y, circle.radius = pair[0], pair[1], (<const float *> _at(columns, RADIUS, row))[0]
    circle.party = party
    if not (fabsf(circle.x) < FURTHEST and fabsf(circle.y) < FURTHEST and TINY <= circle.radius < FURTHEST):
        circle.radius = 0
        return
    pair = <const float *> _at(columns, VELOCITY, row)
    cdef float length = sqrtf(pair[0] * pair[0] + pair[1] * pair[1])
    if TINY < length < FURTHEST:
        length = 1 / length
        circle.heading_x, circle.heading_y = pair[0] * length, pair[1] * length
        circle.stalls = (<const unsigned char *> _at(columns, STALLS, row))[0]
        if circle.party:
            circle.rank = (<const float *> _at(columns, RANK, row))[0]
            if circle.stalls >= STUCK:
                circle.rank = (<const Stall *> _at(columns, STALL, row)).rank
        if columns[SOLID_BOX].memory:
            box = <const Box *> _at(columns, SOLID_BOX, row)
            circle.is_bulky = hypot(box.high[0] - box.low[0], box.high[1] - box.low[1]) > 2 * SQUEEZE * circle.radius


cdef int _meet_all(Bins *bins, int total, float smallest, float most) except -1:
    """Sum the contacts of all circles, whose radii are from `smallest` to `most`."""
    cdef float least
    cdef int size, n
    for size in range(SIZES):
        if not most:
            break
        least = most / 2 if size < SIZES - 1 else smallest
        _sort(bins, bins.circles, total, least, most)
        run_in_parts(_meet, bins, bins.count, 1024, threads_for(25.0 * bins.count))
        if smallest < least:
            _meet_smaller(bins, bins.circles, total, least)
        most = 0
        for n in range(total if smallest < least else 0):
            if bins.circles[n].radius < least:
                most = max(most, bins.circles[n].radius)
    return 0


cdef int _check_stalls(TableMemory table, tuple fields, const Circle *circles, float seconds, solids) except -1:
    cdef Column columns[FIELDS]
    cdef unsigned char *counts = NULL
    cdef Stall *stalls = NULL
    cdef Py_ssize_t row
    _find_columns(table, fields, columns)
    for row in range(table.count):
        if counts == NULL and (circles[row].contacts or (<const char *> _at(columns, STALLS, row))[0]):
            counts = <unsigned char *> table.writable(table.need(fields[STALLS]))
            stalls = <Stall *> table.writable(table.need(fields[STALL]))
        if counts and (circles[row].contacts or counts[row]):
            counts[row] = _count_stalls(
                circles + row, <const float *> _at(columns, VELOCITY, row), seconds, solids, counts[row], stalls + row
            )
    return 0


def pushes(list tables not None, tuple fields not None, const int[::1] parties not None, goals, float seconds, solids):
    """For each table with rows to push: it, the rows and their pushes. Followers who are held lose their velocity.

    A table need not have velocities. `parties` has a number for each flow field, after a 0 for none. `goals` are
    triples of a table's place, a row and a party. Unless `solids` is None, it is the `Obstacles`, and walkers are
    checked for stalls.
    """
    cdef TableMemory table
    cdef Py_ssize_t row, total = 0, n = 0
    starts = []
    for table in tables:
        starts.append(total)
        total += table.count
    if total >= 2**28 or [(<FieldLayout?> field).size for field in fields] != [8, 8, 4, 4, 4, 1, sizeof(Stall), 32]:
        raise ValueError("too many circles, or other fields")
    cdef Py_ssize_t room = total + 32
    held = np.empty(room * sizeof(Circle), np.uint8), np.empty(9 * room + 4 * total + 260, np.int32)
    cdef Circle *circles = <Circle *> (<size_t> address(held[0], 0) + 63 >> 6 << 6)  # each fills a cache line
    cdef Circle *circle
    cdef Bins bins
    bins.circles, bins.order = circles, <int *> address(held[1], 0)
    bins.cells, bins.ends = <uint32_t *> (bins.order + room), bins.order + 9 * room
    cdef float *floats = <float *> (bins.order + 2 * room)
    bins.all = Columns(
        floats, floats + room, floats + 2 * room, floats + 3 * room, floats + 4 * room, floats + 5 * room, NULL
    )
    cdef Column columns[FIELDS]
    cdef int party, sole_party = -1
    cdef bint may_cross = False
    cdef float smallest = FURTHEST, most = 0
    for table in tables:
        _find_columns(table, fields, columns)
        for row in range(table.count):
            circle, n = circles + n, n + 1
            party = (<const int *> _at(columns, FLOW, row))[0]
            _read(circle, columns, row, parties[party] if 0 <= party < parties.shape[0] else 0)
            if circle.radius:
                smallest, most = min(smallest, circle.radius), max(most, circle.radius)
            if circle.heading_x or circle.heading_y:
                may_cross |= (circle.party == 0) | ((circle.party != sole_party) & (sole_party >= 0))
                sole_party = circle.party
    if may_cross:
        bins.all.parties = bins.order + 8 * room
    awaited = []
    for place, row, party in goals:
        if not 0 <= row < (<TableMemory?> tables[place]).count:
            raise IndexError(row)
        circle = circles + <Py_ssize_t> starts[place] + row
        if not circle.party:
            circle.party, circle.stalls = party, 0
        if not (circle.heading_x or circle.heading_y):
            awaited.append(circle - circles)
    _meet_all(&bins, total, smallest, most)
    for n in awaited:  # or those who come to it would push it ahead of them for ever
        circles[n].contacts = 0

    found_rows, found_pushes, found = np.empty(total + 1, np.intp), np.empty((total + 1, 2)), []
    cdef Py_ssize_t *rows = <Py_ssize_t *> address(found_rows, 0)
    cdef double *by = <double *> address(found_pushes, 0)
    cdef const float *velocity
    cdef Py_ssize_t start, touching, end = 0
    for table in tables:
        if solids is not None:
            _check_stalls(table, fields, circles, seconds, solids)
        start = end
        for row in range(table.count):
            rows[end] = row
            end += circles[row].contacts > 0
        touching, end = end, start
        if touching > start:
            _find_columns(table, fields, columns)
        for n in range(start, touching):
            rows[end] = row = rows[n]
            velocity = <const float *> _at(columns, VELOCITY, row)
            if (
                _push(circles + row, <uint32_t> table.uid_at[row], velocity, seconds, by + 2 * end)
                and circles[row].party and (<const int *> _at(columns, FLOW, row))[0]
            ):
                table.put(<ColumnMemory> columns[VELOCITY].memory, row, STILL)
            else:
                end += 1
        circles += table.count
        if end > start:
            found.append((table, found_rows[start:end], found_pushes[start:end]))
    return found
