cimport cython
from libc.stdint cimport int32_t, int64_t

from ecs_sprites.plugins.animation.deadlines cimport NextSlot
from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, TableMemory, value_at


@cython.final
cdef class FrameTimers:
    cdef FieldLayout sprite_field, frame_field, slot_field, deadline_field, slack_field, rate_field
    cdef FieldLayout queue_field, done_field, speed_field, paused_field, facing_field
    cdef object owner
    cdef list library
    cdef Py_ssize_t known
    cdef dict lookups
    cdef int64_t rate_one
    cdef double most_speed
    cdef list arrays
    cdef size_t slots, tracks
    cdef int32_t* track
    cdef int32_t* frame
    cdef int32_t* following
    cdef int64_t* ticks
    cdef char* is_last
    cdef char* is_marked
    cdef int32_t* turn
    cdef int32_t* turned
    cdef NextSlot* next_slots
    cdef int32_t* first
    cdef int32_t* loop
    cdef object notes
    cdef int64_t* note_at
    cdef Py_ssize_t noted, room
    # The table in hand, and its columns:
    cdef TableMemory table
    cdef ColumnMemory sprites, frames, shown, deadlines, slacks, rates, queues, done, speeds
    cdef ColumnMemory paused, facings

    cdef int _open(self, TableMemory table) except -1
    cdef int32_t _track_of(self, Py_ssize_t row) noexcept
    cdef int _note(self, int kind, Py_ssize_t row, int64_t slot, int64_t tick) except -1
    cdef int _grow_notes(self) except -1
    cdef int _set_timer(self, Py_ssize_t row, int64_t now, int64_t remaining, int64_t rate) except -1
    cdef int _show(self, Py_ssize_t row, int32_t slot) except -1
    cdef int32_t* _frame_of(self, Py_ssize_t row, size_t slot) noexcept
    cdef int _start(self, Py_ssize_t row, int32_t track, int64_t now, bint resumes) except -1
    cdef int _step_simple(
        self, TableMemory table, Py_ssize_t start, int* due, int many, int64_t now, bint has_machine
    ) except -1
    cdef bint _step(self, Py_ssize_t row, int64_t now, int32_t* lists, size_t nodes, bint has_machine) except -1
    cdef bint _retime(self, TableMemory table, Py_ssize_t start, Py_ssize_t end, int64_t now) except -1


cdef inline int32_t int_at(ColumnMemory column, Py_ssize_t row) noexcept:
    return (<int32_t*>value_at(column, row))[0]


cdef inline int64_t long_at(ColumnMemory column, Py_ssize_t row) noexcept:
    return (<int64_t*>value_at(column, row))[0]
