# Part of raster.pyx: the memory that pictures are drawn with. Fresh memory would cost a small picture more
# than its drawing does, so it is kept. Nothing that it holds is used for a second picture.

cdef enum:
    KEPT_BYTES = 1 << 23  # of the lists for each thread, between pictures


cdef class Workspace:
    cdef Scratch *scratches  # one for each thread
    cdef char *lists
    cdef void *memory
    cdef int threads
    cdef size_t room

    def __dealloc__(self):
        free(self.memory)
        free(self.lists)


cdef list spare_workspaces = []


cdef Workspace take_workspace(int threads, uint64_t room):
    """One whose `lists` has so many bytes."""
    cdef Workspace workspace = spare_workspaces.pop() if spare_workspaces else Workspace()
    cdef int thread
    if threads > workspace.threads:
        free(workspace.memory)
        workspace.memory, workspace.threads = calloc(1, threads * sizeof(Scratch) + 64), threads
        workspace.scratches = <Scratch *>(<uintptr_t>workspace.memory // 64 * 64 + 64)
    if room > workspace.room:
        free(workspace.lists)
        workspace.lists, workspace.room = <char *>malloc(room) if <size_t>room == room else NULL, room
    if not (workspace.memory and workspace.lists):
        raise MemoryError
    for thread in range(threads):
        workspace.scratches[thread].is_started = False
    return workspace


cdef int put_back(Workspace workspace) except -1:
    if workspace.room > <size_t>KEPT_BYTES * workspace.threads:
        free(workspace.lists)
        workspace.lists, workspace.room = NULL, 0
    spare_workspaces.append(workspace)


cdef inline bint start_scratch(Scratch *scratch, Scratch *first) noexcept nogil:
    """Empty a thread's caches, if this is its first part of the work. Says whether it is."""
    if scratch.is_started:
        return False
    scratch.is_started = True
    start_looks(&scratch.looks)
    start_cache(&scratch.cache, &first.cache)
    return True
