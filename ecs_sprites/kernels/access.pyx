# cython: infer_types=True
"""Reading and writing one entity's values at the cost of an attribute.

Only plain numbers that are plainly right are handled here. All else goes to the subclasses in `ecs`, which
give the same results, and the errors.
"""

cimport cython
from cpython.float cimport PyFloat_AsDouble
from cpython.list cimport PyList_Append, PyList_SetItem, PyList_Size
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.ref cimport Py_INCREF
from cpython.tuple cimport PyTuple_GetItem, PyTuple_Size
from libc.math cimport fabs, isinf
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from ecs_sprites.kernels.tables cimport ColumnMemory, FieldLayout, address, held_at, value_at

import numpy as np

# The dtypes that are handled, in the order of `Accessor.kind`.
KINDS = ("f4", "f8", "b1", "u1", "u2", "u4", "i1", "i2", "i4", "i8")
cdef int LONGEST = 4
cdef double EXACT = 9007199254740992.0
cdef tuple NUMPY_NUMBERS = (np.float32, np.integer, np.bool_)
cdef object DOUBLE = np.dtype(float)
cdef object empty = np.empty
cdef object slow_get = None


cdef class HandleMemory:
    """Where a handle last found its row."""

    def __init__(self, store, uid, generation, table):
        self._store, self._uid, self._generation, self._table = store, uid, generation, table
        if self._views is None:  # a load may point it elsewhere
            self._views = {}
        self._epoch = self._row = -1
        self.got_kind = NULL
        self.number = uid if -(2**62) < uid < 2**62 else -1

    @cython.final
    cdef Py_ssize_t row(self) noexcept:
        """Its row, if it is one entity that is still in the table that it was last found in; else -1."""
        if self._row < 0 or self._table is None:
            return -1
        if self._epoch == self._table.epoch and not self._table.lent and self._row < self._table.count:
            return self._row
        return self.find_row()

    @cython.final
    cdef Py_ssize_t find_row(self) noexcept:
        if self._table.lent:
            self._table._settle()
        if self._epoch != self._table.epoch:
            # Most often it has stayed, or a few rows before it have gone.
            row = self._row if self._row < self._table.count else self._table.count - 1
            least = max(row - 8, 0)
            while row > least and self._table.uid_at[row] > self.number:
                row -= 1
            if (
                row < 0
                or self._table.uid_at[row] != self.number
                or (self._table.removed and self._table.gone[row])
            ):
                row = self._table.search(self.number)
            if row < 0:
                return -1
            self._row, self._epoch = row, self._table.epoch
        return self._row if self._row < self._table.count else -1

    def _is_in_place(self):
        return self.row() >= 0


cdef class ViewMemory:
    """The handle that a component reads through."""


cdef class ViewOf:
    """A handle's attribute that is its view of one component. There are four, each with its `place`."""

    cdef object kind
    cdef int place
    cdef object checked
    cdef dict __dict__

    def __init__(self, int place, kind, doc):
        self.place, self.kind, self.__doc__ = place & 3, kind, doc

    def __get__(self, handle, owner):
        if handle is None:
            return self
        if type_of(handle) != <void*>self.checked:
            self.checked = type(<HandleMemory?>handle)
        if not (<HandleMemory>handle).lent[self.place]:
            view = (<HandleMemory>handle)._views.get(self.kind)
            if view is None:
                return handle._view(self.kind)
            (<HandleMemory>handle).lent[self.place] = <void*>view
        for place in range(4):  # a script that wants one most often wants the others next
            prefetch((<HandleMemory>handle).lent[place])
        return <object>(<HandleMemory>handle).lent[self.place]

    def __set__(self, handle, value):
        raise AttributeError("a component cannot be assigned; set its fields, or use add()")


cdef class Numbers(list):
    """A short vector that remembers where it was read from."""

    cdef public object _view
    cdef public object _field

    def __init__(self, *numbers):
        list.__init__(self, numbers[0] if len(numbers) == 1 else numbers)

    @property
    def x(self):
        """The first number."""
        return self[0]

    @x.setter
    def x(self, value):
        self.put(0, value) or self.__setitem__(0, value)

    @property
    def y(self):
        """The second number."""
        return self[1]

    @y.setter
    def y(self, value):
        self.put(1, value) or self.__setitem__(1, value)

    def _assign(self, index, value):
        """Set one number here and on the entity, and say whether that could be done."""
        return type(index) is int and 0 <= index < LONGEST and self.put(index, value)

    @cython.final
    cdef bint put(self, Py_ssize_t place, value) except -1:
        if not isinstance(self._field, Accessor):
            return False
        cdef Accessor field = self._field
        target = (<ViewMemory?>self._view)._target
        row = (
            -1
            if target is None or not field.writes or place >= min(field.width, PyList_Size(self))
            else target.row()
        )
        found = held_at(target._table, field, row) if row >= 0 else NULL
        if found == NULL:
            return False
        column = <ColumnMemory>found
        cdef double memory[4]
        memcpy(memory, value_at(column, row), field.size)
        if not field.store(value, <char*>memory, place):
            return False
        target._table.put(column, row, memory)
        number = field.load(<char*>memory, place)
        Py_INCREF(number)  # which the list takes over
        PyList_SetItem(self, place, number)
        return True

    def _combine(self, other, int operation):
        """It plus (0), minus (1) or times (2) a number or a tuple of them; None for anything else."""
        cdef bint is_one = type(other) is float or type(other) is int
        if not is_one and (
            (type(other) is not tuple and type(other) is not type(self)) or len(other) != len(self)
        ):
            return None
        cdef Numbers result = Numbers.__new__(type(self))
        for index in range(len(self)):
            a, b = self[index], other if is_one else other[index]
            list.append(result, a + b if operation == 0 else a - b if operation == 1 else a * b)
        return result


cdef class Accessor(FieldLayout):
    """A field as a descriptor. A subclass gives `_get(view)` and `_set(view, value)` for the rest."""

    @cython.final
    cdef HandleMemory target_of(self, object view):
        if type_of(view) != <void*>self.checked:
            if not isinstance(view, ViewMemory):
                raise TypeError("a field belongs in a Component")
            self.checked = type(view)
        return (<ViewMemory>view)._target

    def _allow(self, reads, writes, spreads, low, high, vector):
        """Say whether stored numbers are shown as they are, and whether those in range are stored so."""
        name, self.vector = self.numbers.str[1:], vector
        if name in KINDS and (self.axes == 0 or (self.axes == 1 and 0 < self.row_shape[0] <= LONGEST)):
            self.kind, self.width = KINDS.index(name), self.row_shape[0] if self.axes else 0
            self.reads, self.writes, self.spreads = reads, writes, spreads
            if self.kind >= 2:
                least, most = (0, 1) if self.kind == 2 else (np.iinfo(name).min, np.iinfo(name).max)
                low, high = max(low, least, -EXACT), min(high, most, EXACT)
            self.low, self.high = low, high

    def __get__(self, view, kind):
        if view is None:
            return self
        target = self.target_of(view)
        row = target.row() if self.reads and target is not None else -1
        column = held_at(target._table, self, row) if row >= 0 else NULL
        if column == NULL:
            return self._get(view)
        at = value_at(<ColumnMemory>column, row)
        if not self.width:
            return self.load(at, 0)
        cdef double memory[4]
        memcpy(memory, at, self.size)  # making the vector may run the garbage collector, and so anything
        cdef Numbers vector
        # The last vector serves again if nobody has kept it, as in ``x, y = position``.
        cdef bint is_free = (
            target._table.spare is not None
            and references_to(<void*>target._table.spare) == 1
        )
        if is_free and PyList_Size(target._table.spare) == self.width:
            vector = <Numbers>target._table.spare
            for index in range(self.width):
                number = self.load(<char*>memory, index)
                Py_INCREF(number)  # which the list takes over
                PyList_SetItem(vector, index, number)
        else:
            owner = target._table
            vector = Numbers.__new__(self.vector)
            for index in range(self.width):
                PyList_Append(vector, self.load(<char*>memory, index))
            owner.spare = vector
        vector._view = view
        if vector._field is not self:
            vector._field = self
        return vector

    def __set__(self, view, value):
        target = self.target_of(view)
        cdef double memory[4]
        row = -1
        if target is not None and target._row >= 0 and self.encode(value, <char*>memory):
            row = target.row()
        column = held_at(target._table, self, row) if row >= 0 else NULL
        if column == NULL:
            self._set(view, value)
        else:
            target._table.put(<ColumnMemory>column, row, memory)

    def _vector_of(self, numbers, view):
        """`numbers` as a vector that was read from `view`."""
        cdef Numbers vector = self.vector(numbers)
        vector._view, vector._field = view, self
        return vector

    def _plainly(self, value):
        """One entity's `value` as an array; None unless it is plainly right."""
        cdef double memory[4]
        if not self.encode(value, <char*>memory):
            return None
        array = empty(self.row_shape, self.numbers)
        memcpy(address(array, self.size), memory, self.size)
        return array

    def _plainly_each(self, value, Py_ssize_t count):
        """An array of doubles, with a value for each of `count` entities, as float32; or None, as above."""
        if not self.writes or self.kind or type(value) is not np.ndarray or value.dtype != DOUBLE:
            return None
        if value.shape != (count, *self.row_shape):
            return None
        value, array, many = (
            np.ascontiguousarray(value),
            empty(value.shape, self.numbers),
            count * max(self.width, 1),
        )
        at = <double*>address(value, 8 * many)
        to = <float*>address(array, 4 * many)
        low, high = max(self.low, -3e38), min(self.high, 3e38)
        cdef bint is_right, wrong = False
        for index in range(many):
            is_right = (at[index] >= low) & (at[index] <= high)
            to[index] = <float>(at[index] if is_right else 0)
            wrong |= not is_right
        return None if wrong else array

    @cython.final
    cdef bint encode(self, object value, char* to) except -1:
        if not self.writes:
            return False
        if not self.width:
            return self.store(value, to, 0)
        if type(value) is tuple:
            if PyTuple_Size(value) != self.width:
                return False
            for index in range(self.width):
                if not self.store(<object>PyTuple_GetItem(value, index), to, index):
                    return False
            return True
        cdef bint is_many = isinstance(value, list)
        if (len(value) != self.width) if is_many else not self.spreads:
            return False
        for index in range(self.width):
            if not self.store(value[index] if is_many else value, to, index):
                return False
        return True

    @cython.final
    cdef bint store(self, object value, char* to, Py_ssize_t index) except -1:
        cdef double number
        cdef int overflow = 0
        if type(value) is float:
            number = PyFloat_AsDouble(value)
        elif type(value) is int or isinstance(value, int):
            number = PyLong_AsLongLongAndOverflow(value, &overflow)
            if overflow or fabs(number) >= EXACT:
                return False
        elif isinstance(value, float):
            number = value
        elif isinstance(value, NUMPY_NUMBERS):
            number = value
            if fabs(number) >= EXACT:
                return False
        else:
            return False
        if not self.low <= number <= self.high:
            return False
        if self.kind == 0:
            (<float*>to)[index] = <float>number
            return not isinf((<float*>to)[index])
        if self.kind == 1:
            (<double*>to)[index] = number
            return True
        whole = <int64_t>number
        if self.kind == 2 or self.kind == 3 or self.kind == 6:
            (<uint8_t*>to)[index] = <uint8_t>whole
        elif self.kind == 4 or self.kind == 7:
            (<uint16_t*>to)[index] = <uint16_t>whole
        elif self.kind == 9:
            (<int64_t*>to)[index] = whole
        else:
            (<uint32_t*>to)[index] = <uint32_t>whole
        return whole == number

    @cython.final
    cdef object load(self, char* at, Py_ssize_t index):
        if self.kind == 0:
            return (<float*>at)[index]
        if self.kind == 1:
            return (<double*>at)[index]
        if self.kind == 2:
            return at[index] != 0
        if self.kind == 3:
            return (<uint8_t*>at)[index]
        if self.kind == 4:
            return (<uint16_t*>at)[index]
        if self.kind == 5:
            return (<uint32_t*>at)[index]
        if self.kind == 6:
            return (<int8_t*>at)[index]
        if self.kind == 7:
            return (<int16_t*>at)[index]
        if self.kind == 8:
            return (<int32_t*>at)[index]
        return (<int64_t*>at)[index]


def quick_get(handle, method):
    """A `get` for the class `handle` that needs no Python frame for a known view. `method` does the rest."""
    global slow_get
    slow_get = method
    cdef const char* text = (
        b"get($self, /, kind)\n--\n\nThe component of class `kind`: one of ours, or a plain esper one."
    )
    return fast_method(handle, b"get", <void*>_get, text)


cdef object _get(HandleMemory handle, void** given, Py_ssize_t count, void* names):
    if count == 1 and not names and handle.row() >= 0:
        for place in range(4):
            prefetch(handle.lent[place])
        if handle.got_kind == given[0] and handle.got_layout == handle._table.layout:
            return <object>handle.got
        kind = <object>given[0]
        view = handle._views.get(kind)
        if view is not None and kind in handle._table.components and kind not in handle._table.uneven:
            handle.got_kind, handle.got = given[0], <void*>view
            handle.got_layout = handle._table.layout
            return view
    keywords = <tuple>names if names else ()
    values = [<object>given[index] for index in range(count + len(keywords))]
    return slow_get(handle, *values[:count], **dict(zip(keywords, values[count:], strict=True)))
