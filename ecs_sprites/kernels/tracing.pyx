"""A trace function in C, as Python 3.11 needs one to trace another thread."""


cdef int call(object function, void* frame, int event, void* argument) except -1:
    function()
    return 0


TRACE_FUNCTION = <size_t>&call
