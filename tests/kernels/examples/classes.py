"""Extension types: a descriptor, and a subclass of list."""

import cython


@cython.cclass
class Cell:
    values: cython.float[::1]

    def __init__(self, values: cython.float[::1]) -> None:
        self.values = values

    def __get__(self, instance: object, owner: object) -> object:
        return self if instance is None else self.values[0]

    def __set__(self, instance: object, value: cython.float) -> None:
        self.values[0] = value


@cython.cclass
class Tagged(list):
    tag = cython.declare(object, visibility="public")

    def __setitem__(self, index: object, value: object) -> None:
        list.__setitem__(self, index, value)
        self.tag = index
