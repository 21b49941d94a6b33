"""Extension types: a descriptor, and a subclass of list."""


cdef class Cell:
    cdef float[::1] values

    def __init__(self, float[::1] values):
        self.values = values

    def __get__(self, instance, owner):
        return self if instance is None else self.values[0]

    def __set__(self, instance, float value):
        self.values[0] = value


cdef class Tagged(list):
    cdef public object tag

    def __setitem__(self, index, value):
        list.__setitem__(self, index, value)
        self.tag = index
