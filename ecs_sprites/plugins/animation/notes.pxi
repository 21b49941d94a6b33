# What happens is noted as plain numbers, and becomes events only if they are read.

cdef enum:
    INTERRUPTED, FINISHED, LOOPED  # as `tracks.PLAIN_EVENTS`; each marker's name is a further kind


cdef class Notebook(Timeline):
    cdef bytearray memory
    cdef Note* notes
    cdef Py_ssize_t noted, room

    @cython.final
    cdef inline Note* room_for(self, Py_ssize_t more) except NULL:
        if self.noted + more > self.room:
            self.grow(2 * self.room + more + 64)
        return self.notes + self.noted

    @cython.final
    cdef int grow(self, Py_ssize_t room) except -1:
        cdef bytearray memory = bytearray(room * sizeof(Note))
        if self.noted:
            memcpy(<char*>memory, self.notes, self.noted * sizeof(Note))
        self.memory, self.notes, self.room = memory, <Note*><char*>memory, room
        return 0

    def take_notes(self):
        """What has happened since the last call, as bytes for `pick_notes`."""
        cdef Py_ssize_t many = self.noted
        self.noted = 0
        return (<char*>self.notes)[:many * sizeof(Note)] if many else b""


def pick_notes(bytes notes not None, int32_t kind, track_of):
    """The uids, tracks, ticks and counts of the notes of one kind; None if there are none."""
    cdef Py_ssize_t index, count = 0, many = len(notes) // sizeof(Note), known = len(track_of)
    cdef Note* note = <Note*>address(notes, 0)
    cdef int32_t* track = <int32_t*>address(track_of, 4 * known)
    for index in range(many):
        count += note[index].kind == kind
    if not count:
        return None
    found = empty(count, LONG), empty(count, INT), empty(count, LONG), empty(count, LONG)
    cdef int64_t* uids = <int64_t*>address(found[0], 0)
    cdef int32_t* tracks = <int32_t*>address(found[1], 0)
    cdef int64_t* ticks = <int64_t*>address(found[2], 0)
    cdef int64_t* counts = <int64_t*>address(found[3], 0)
    index = 0
    while index < count:  # always written, and kept only if it is of that kind: a branch could not be predicted
        uids[index], ticks[index], counts[index] = note.uid, note.tick, note.count
        tracks[index] = track[note.slot] if 0 <= note.slot < known else 0
        index += note.kind == kind
        note += 1
    return found
