from libc.stdint cimport int32_t, int64_t


cdef extern from "deadlines.h":
    ctypedef struct NextSlot:
        pass
    int find_due(const int64_t* deadlines, int count, int64_t now, int* due) noexcept
    int step_due(
        int64_t* deadlines, int32_t* slots, int32_t* frames, int* due, int many, const NextSlot* table,
        size_t known, int64_t now, int64_t stops, int64_t** notes,
    ) noexcept
