from ecs_sprites.plugins.spatial.boxtree cimport Block, BoxTree, Item
from ecs_sprites.plugins.solids.cells cimport Box
from ecs_sprites.plugins.solids.walks cimport Core

cdef enum:  # the bits of a solid's flags
    PRESENT = 1  # it is switched on, and has a sound box
    PLATFORM = 2  # it is one-way
    GIVES_WAY = 4  # it is a body too, or can be pushed
    PUSHABLE = 8
    FALLS = 16  # something pulls it down
    DROPS = 32  # through platforms
    WALKS = 64  # it slides, and nothing pulls it down

cdef enum:
    KIND_BYTES = 32
    PASSES_BYTES = 128

cdef struct Solid:
    Box box
    Box before  # where it has moved from, while solids carry and push; otherwise `box`
    long long uid
    const char *kind
    const char *passes
    int flags
    int pinned  # 0, or 1 + the side by which it is crushed
    Box own  # `box`, from its position
    float at[2]  # its position, once motion has moved it
    float stored[2]  # what its column is to hold
    double move[2]  # what it sets out to do in this step
    int table, row, slot, leaf
    bint is_listed, is_unwritten
    # While it sleeps, the move `rest` is known to leave it where it is, on `floor`.
    bint sleeps
    double rest
    long long floor
    # What a call keeps for it, which counts only while the mark is that call's.
    long long row_mark, round_mark, step_mark
    double need
    int mover, moves
    Box origin
    double forced[2]
    bint is_queued, is_short


cdef class SolidIndex:
    cdef Block solid_memory, item_memory, core_memory, sleeper_memory, list_memory
    cdef BoxTree tree
    cdef Solid *solids
    cdef Item *items
    cdef Core *cores
    cdef int *sleepers  # how many each node has
    cdef int *listed  # those that may have moved since they last carried and pushed
    cdef int count, present, givers, pushables, listed_count, changes
    cdef double wear
    cdef bint keeps_before
    cdef long long marks

    cdef int clear(self, int count) except -1
    cdef int build(self) except -1
    cdef int tidy(self) except -1
    cdef void refit(self, int number) noexcept nogil
    cdef void list_one(self, Solid *solid) noexcept nogil
    cdef void stretch(self, Solid *solid) noexcept nogil
    cdef void put(self, Solid *solid, const Box *box) noexcept nogil
    cdef void shift(self, Solid *solid, double x, double y) noexcept nogil
    cdef void set_sleep(self, Solid *solid, bint sleeps) noexcept nogil
    cdef void wake_near(self, const Box *box, int number) noexcept nogil
    cdef void wake_all(self) noexcept nogil


cdef inline bint names(const char *passes, const char *kind) noexcept nogil:
    """Whether `kind` is among `passes`, in which a zero ends each name, and an empty name ends them all."""
    cdef int at = 0, n
    while kind[0] and at < PASSES_BYTES and passes[at]:
        n = 0
        while n < KIND_BYTES and at + n < PASSES_BYTES and passes[at + n] == kind[n]:
            if not kind[n]:
                return True
            n += 1
        while at < PASSES_BYTES and passes[at]:
            at += 1
        at += 1
    return False
