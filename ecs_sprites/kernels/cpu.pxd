# Sharing a loop among threads. `work` gets the number of its thread, from 0 up, and a range of the items. It
# must write only what belongs to those, and give the same result whichever thread takes them.

ctypedef void (*Work)(void *job, int thread, int start, int stop) noexcept nogil

cdef int threads_for(double nanoseconds) except -1
cdef void run_in_parts(Work work, void *job, int count, int step, int threads) noexcept
