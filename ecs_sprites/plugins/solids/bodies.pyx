"""Bodies moved against solids, pushed or carried by solid entities; and rays cast among them."""

cimport cython
from libc.math cimport INFINITY, NAN, copysign, fabs, floor, isfinite, sqrt
from libc.string cimport memcmp, memcpy, memset

from ecs_sprites.kernels.tables cimport (
    ColumnMemory, FieldLayout, TableMemory, Watcher, address, column_at, revision_of, value_at
)
from ecs_sprites.plugins.spatial.boxtree cimport DEPTH, Block, BoxTree, Item, Node, is_leaf
from ecs_sprites.plugins.spatial.outlines cimport CIRCLE, UPRIGHT, Outline, Shapes, edges_at, outline_at
from ecs_sprites.stage.sprite.placement cimport (
    PLACING_COLUMNS, Edges, FrameRects, Looks, Placed, Strided, edges_of
)

import numpy as np

cdef enum:
    SLIDE, BOUNCE, TURN, DESPAWN, RESPONSES

# What is solid.
include "cells.pxi"
include "walks.pxi"
include "solid_index.pxi"
include "pieces.pxi"
include "obstacles.pxi"
include "segments.pxi"
include "rays.pxi"
# One box among those.
include "travel.pxi"
include "freeing.pxi"
include "gliding.pxi"
include "pushing.pxi"
# The rows of tables.
include "body_tables.pxi"
include "carrying.pxi"
include "open_ground.pxi"
include "moving.pxi"


@cython.final
cdef class Bodies:
    """One world's solids, and the calls that move bodies among them. Each call follows one of `update`.

    `fields` are in the order of the enum in body_tables.pxi.
    """

    cdef readonly Obstacles obstacles
    cdef SolidIndex index
    cdef Pusher pusher
    cdef Heap heap
    cdef Block queue
    cdef FrameRects rects
    cdef tuple fields
    cdef list tables, solid_tables, watched, written, with_hits, used
    cdef list changed  # the places among `solid_tables` of those that may have been written to
    cdef dict by_table
    cdef dict partly_solid  # its keys are the tables that have bodies which are not solid just now
    cdef int through  # the flags of the solids that a move passes
    cdef bint is_whole, notes_hits

    def __cinit__(self, tuple fields not None):
        if [(<FieldLayout?> field).size for field in fields] != ROW_BYTES:
            raise ValueError("these are not the fields of bodies and solids")
        self.fields, self.index, self.pusher = fields, SolidIndex(), Pusher()
        self.heap, self.queue = Heap(), Block()
        self.use_grids([])

    def use_grids(self, grids):
        """Take other grids."""
        self.obstacles = Obstacles(grids)
        self.obstacles.entities = self.index
        self.index.wake_all()

    def wake(self):
        """After a change to the cells of a grid."""
        self.index.wake_all()

    def update(self, list tables not None, FrameRects rects not None, bint is_fitted):
        """Take the solid entities as they are. With `is_fitted`, a body has the box it last moved with.

        The list that it was last given stands for the same rows as then.
        """
        self.rects = rects
        _update(self, tables, is_fitted)

    @property
    def pushables(self):
        return self.index.pushables

    @property
    def has_solid_bodies(self):
        return self.index.givers > 0

    @property
    def sleepers(self):
        """How many solid bodies are known to be at rest, and so cost next to nothing."""
        return self.index.sleepers[1] if self.index.present else 0

    @property
    def has_moved(self):
        """Whether `settle` has anything to do."""
        return self.index.listed_count > 0

    def standing(self, const unsigned char[::1] passes not None):
        """The boxes and uids of the solids that stand still, but for platforms and kinds passed."""
        if passes.shape[0] != PASSES_BYTES:
            raise ValueError("the shapes disagree")
        found = np.empty((self.index.present, 4)), np.empty(self.index.present, np.int64)
        cdef double[:, ::1] boxes = found[0]
        cdef long long[::1] uids = found[1]
        cdef const Solid *solid
        cdef const float *speed
        cdef Columns rows
        cdef int n, count = 0
        for n in range(self.index.count):
            solid = self.index.solids + n
            rows = <Columns> self.solid_tables[solid.table]
            speed = <const float *> rows.at(VELOCITY, solid.row) if rows.column[VELOCITY] else NULL
            if solid.flags and not (
                solid.flags & PLATFORM or names(<const char *> &passes[0], solid.kind)
                or rows.byte(MOVED_LATELY, solid.row, 0) or (speed and fabs(speed[0]) + fabs(speed[1]) > 1e-3)
            ):
                memcpy(&boxes[count, 0], &solid.box, sizeof(Box))
                uids[count] = solid.uid
                count += 1
        return found[0][:count], found[1][:count]

    def place_new(self):
        """Note where the new solids are, so that their first move carries and pushes as any other does."""
        cdef const Solid *solid
        cdef Columns rows
        cdef int n
        self.begin(False)
        for n in range(self.index.listed_count):
            solid = self.index.solids + self.index.listed[n]
            rows = <Columns> self.solid_tables[solid.table]
            if solid.flags and not _is_sound(<const Box *> rows.at(SETTLED_BOX, solid.row)):
                _own(self, rows).put(SETTLED_BOX, solid.row, &solid.box)
        self.end()

    def begin_step(self, list tables not None):
        """Free the sides of these bodies."""
        cdef Columns rows
        cdef Py_ssize_t row
        cdef char *sides
        self.begin(False)
        for rows in self.solid_tables:
            sides = rows.write(MOVED_LATELY) if not rows.is_default(MOVED_LATELY) else NULL
            for row in range(rows.table.count if sides else 0):
                sides[row] -= sides[row] != 0
        for table in tables:
            rows = self.columns_of(table)
            if not rows.is_default(SIDES):
                sides = _own(self, rows).write(SIDES)
                memcpy(rows.write(KNOWN_SIDES), sides, rows.table.count)
                for row in range(rows.table.count):
                    sides[row] &= <char> (7 << PINNED_SHIFT)
            elif not rows.is_default(KNOWN_SIDES):
                memset(rows.write(KNOWN_SIDES), 0, rows.table.count)
            if not rows.is_default(FLOOR):
                memset(rows.write(FLOOR), -1, rows.table.count * sizeof(long long))
        self.end()

    def hold(self, list tables not None, float seconds, bint notes_hits):
        """Take each body as far as it can go on the axes where it will hit, and hold it against motion.

        Returns the hits by table. Then, for each table, the uids of those that do more than stop, and
        their velocities afterwards: NaN on an axis that stays.
        """
        self.begin(notes_hits)
        stops = _hold(self, [self.columns_of(table) for table in tables], seconds)
        self.written.clear()  # the index is ahead of the columns, so they must be measured again
        return self.end(), stops

    def move(self, list moves not None, bint is_willed):
        """Move some rows of each table by their own pairs.

        Only a move that `is_willed` pushes, slips round corners, and returns the bits of the sides that hit.
        """
        self.begin(False)
        sides = _move(self, moves, is_willed)
        self.end()
        return sides

    def carry(self, list moves not None, carriers):
        """`move`, through the grids with the numbers `carriers`, and into solid bodies, for `settle` to push."""
        cdef Cells *grids = self.obstacles.grids
        cdef int n
        rows = {n: grids[n].shape[1] for n in range(self.obstacles.grid_count) if n in carriers}
        try:
            self.through = GIVES_WAY
            for n in rows:
                grids[n].shape[1] = 0
            self.move(moves, False)
        finally:
            self.through = 0
            for n in rows:
                grids[n].shape[1] = rows[n]

    def falling(self, TableMemory table not None):
        """A mask of the rows that have gravity."""
        cdef Columns rows = Columns(table, self.fields)
        cdef Py_ssize_t row
        found = np.empty(table.count, bool)
        cdef char *out = address(found, table.count)
        for row in range(table.count):
            out[row] = rows.falls(row)
        return found

    def settle(self, list tables not None, double seconds, bint notes_hits):
        """Carry and push bodies as the solids have moved in `seconds`; if infinite, none has jumped.

        `tables` are those of bodies that are not among the solids'. Returns the hits by table,
        and the tables and uids of those that a push despawns.
        """
        self.begin(notes_hits)
        despawned = _settle(self, tables, seconds)
        return self.end(), despawned

    cdef int begin(self, bint notes_hits) except -1:
        if not self.is_whole:
            raise ValueError("the solids have not been updated")
        self.notes_hits, self.is_whole, self.index.keeps_before = notes_hits, False, False
        self.written, self.with_hits, self.used = [], [], []
        self.pusher.round_mark = _new_mark(self.index)
        return 0

    cdef list end(self):
        cdef Columns rows
        for rows in self.written:
            rows.revision = rows.revision_now()
        hits = [rows.take_hits() for rows in self.with_hits]
        self.written, self.with_hits, self.used, self.is_whole = [], [], [], True
        return hits

    cdef Columns columns_of(self, TableMemory table):
        cdef Columns rows = self.by_table.get(table)
        if rows is None:
            rows = Columns(table, self.fields)
            self.used.append(rows)
        elif rows.epoch != table.epoch:
            raise ValueError("the solids have not been updated")
        return rows

    cdef inline Solid *solid_of(self, Columns rows, Py_ssize_t row) noexcept:
        """NULL for a row that is not solid just now."""
        if rows.first < 0 or not self.index.solids[rows.first + row].flags:
            return NULL
        return self.index.solids + rows.first + row

    cdef inline int touch(self, Columns rows, Py_ssize_t row, const Contact *contact) except -1:
        cdef bint had_none = not rows.hit_count
        rows.touch(row, contact, self.notes_hits)
        if had_none and rows.hit_count:
            self.with_hits.append(rows)
        return 0
