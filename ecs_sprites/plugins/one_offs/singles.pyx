"""Queueing one-off draws one at a time. What is not plainly right is declined, and left to the caller."""

from cpython.dict cimport PyDict_Next
from cpython.list cimport PyList_GetItem
from cpython.object cimport PyObject
from cpython.tuple cimport PyTuple_GetItem
from libc.math cimport M_PI, atan2, fabs, hypot
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy

import numpy as np

DRAW = np.dtype(
    [("uid", "i8"), ("owner", "i8"), ("position", "f4", 2), ("size", "f4", 2), ("rotation", "f4")]
    + [("style", "i4"), ("color", "u1", 4)],
    align=True,
)
cdef struct Draw:
    int64_t uid, owner
    float x, y, width, height, rotation
    int32_t style
    uint8_t color[4]

cdef enum:
    MOST_STYLES = 1024

cdef str COLOR = "color"
cdef tuple NUMPY_NUMBERS = (np.float32, np.float64, np.int32, np.int64)
cdef tuple RECT = ("rect", "top-left"), CIRCLE = ("circle", "center"), LINE = ("line", "left")


# These take borrowed references, since in the stable ABI even counting one is a call.
cdef extern from "Python.h":
    Py_ssize_t Py_SIZE(PyObject* values)
    bint PyLong_CheckExact(PyObject* value)
    long long PyLong_AsLongLongAndOverflow(PyObject* value, int* overflow)


cdef inline bint number(PyObject* value, double* to) except -1:
    cdef int overflow = 0
    if PyLong_CheckExact(value):
        to[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    elif type(<object>value) is float or type(<object>value) in NUMPY_NUMBERS:
        to[0] = <object>value
    else:
        return False
    return not overflow and fabs(to[0]) < 1e15


cdef Py_ssize_t items_of(object values, PyObject** items) except -1:
    """Borrow up to four items of a tuple or a list, and give its length; for anything else, 0."""
    cdef bint is_tuple = type(values) is tuple or (type(values) is not list and isinstance(values, tuple))
    cdef Py_ssize_t index, count = Py_SIZE(<PyObject*>values) if is_tuple or isinstance(values, list) else 0
    for index in range(min(count, 4)):
        items[index] = PyTuple_GetItem(values, index) if is_tuple else PyList_GetItem(values, index)
    return count


cdef bint numbers(object values, int count, double* to) except -1:
    cdef PyObject* items[4]
    cdef int index
    if items_of(values, items) != count:
        return False
    for index in range(count):
        if not number(items[index], to + index):
            return False
    return True


cdef bint channels(object color, uint8_t* to) except -1:
    cdef PyObject* items[4]
    cdef Py_ssize_t index, count = items_of(color, items)
    cdef double level
    to[3] = 255
    for index in range(min(count, 4)):
        if not (PyLong_CheckExact(items[index]) and number(items[index], &level) and 0 <= level <= 255):
            return False
        to[index] = <uint8_t>level
    return 3 <= count <= 4


cdef class Style:
    """A set of options that has been checked: the columns' `values`, and those that a draw may replace."""

    cdef readonly object values
    cdef Draw draw

    def __init__(self, values, color, size, float rotation):
        self.values, self.draw.rotation = values, rotation
        self.draw.width, self.draw.height = size
        channels(color, self.draw.color)


cdef class Waiting:
    """Draws that are not yet rows of a table."""

    cdef readonly Py_ssize_t count
    cdef readonly list texts
    cdef readonly dict styles  # each, with its number
    cdef readonly bint has_colors, has_shapes  # whether any draw has a colour of its own, or a size
    cdef object memory
    cdef Draw* first
    cdef Py_ssize_t room
    cdef Style last

    def __init__(self):
        self.memory = np.zeros(0, DRAW)
        self.clear()

    @property
    def draws(self):
        """Valid until the next is queued."""
        return self.memory[: self.count]

    def clear(self):
        self.count = self.has_colors = self.has_shapes = 0
        self.texts, self.styles, self.last = [], {}, None

    cdef int add(self, Draw* draw, Style style) except -1:
        if self.count == self.room:
            self.memory = np.concatenate((self.memory, np.zeros(self.count + 64, DRAW)), dtype=DRAW)
            self.first, self.room = <Draw*><size_t>self.memory.ctypes.data, len(self.memory)
        if style is self.last:
            draw.style = self.first[self.count - 1].style
        else:
            draw.style = self.styles.setdefault(style, len(self.styles))
        self.first[self.count], self.last = draw[0], style
        self.count += 1


cdef class Singles:
    """Each set of options, less a colour in numbers, is checked once, and is then a `Style`.

    ``check(what, edge, options, is_text)`` gives one, or else None. For a shape, `what` is its name and
    anchor, and `edge` its line width.
    ``prepare(is_text)`` gives the `Waiting` to add to. It is asked again whenever the step has changed, or
    `room` has run out. ``owner_from(options)`` takes `on` out of them.
    """

    cdef object store, clock, check, prepare, owner_from
    cdef dict styles
    cdef tuple last_key
    cdef Style last_style
    cdef bint last_has_color
    cdef public int64_t uid, room
    cdef object steps, stepping
    cdef Waiting waiting
    cdef bint has_texts

    def __init__(self, store, clock, check, prepare, owner_from, uid):
        self.store, self.clock, self.check, self.prepare = store, clock, check, prepare
        self.owner_from, self.uid = owner_from, uid
        self.forget_styles()

    def forget_styles(self):
        self.styles, self.last_key = {}, (None,)

    def picture(self, what, position, dict options not None, bint is_text):
        """Queue a sprite or a text, and say whether that could be done."""
        cdef double[2] at
        if not ((type(what) is str or type(what) is int or type(what) is float) and numbers(position, 2, at)):
            return False
        if not self.queue(None if is_text else what, None, options, is_text, at, 0, 0, 0):
            return False
        if is_text:
            self.waiting.texts.append(str(what))
        return True

    def rect(self, rect, width, dict options not None):
        """As `picture`, for x, y, width and height."""
        cdef double[4] at
        return numbers(rect, 4, at) and self.shape(RECT, width, options, at, at[2], at[3], 0)

    def circle(self, center, radius, width, dict options not None):
        """As `picture`."""
        cdef double[3] at
        if not (numbers(center, 2, at) and number(<PyObject*>radius, at + 2)):
            return False
        return self.shape(CIRCLE, width, options, at, 2 * at[2], 2 * at[2], 0)

    def line(self, start, end, width, dict options not None):
        """As `picture`."""
        cdef double[5] at
        if not (numbers(start, 2, at) and numbers(end, 2, at + 2) and number(<PyObject*>width, at + 4)):
            return False
        cdef double x = at[2] - at[0], y = at[3] - at[1]
        return at[4] >= 0 and self.shape(LINE, 0, options, at, hypot(x, y), at[4], atan2(y, x) * (180 / M_PI))

    cdef bint shape(
        self, tuple form, edge, dict options, double* at, double width, double height, double angle
    ) except -1:
        cdef double unused
        if not number(<PyObject*>edge, &unused):
            return False
        return self.queue(form, edge, options, False, at, max(width, 0), max(height, 0), angle)

    cdef bint queue(
        self, what, edge, dict options, bint is_text, double* at, double width, double height, double angle
    ) except -1:
        cdef uint8_t color[4]
        cdef int64_t owner = -1
        cdef bint has_color = self.last_has_color
        cdef Style style = self.last_style
        if not self.is_as_last(what, edge, options, color):
            if "on" in options:
                options, uid = self.owner_from(options)
                if type(uid) is not int:
                    return False
                owner = uid
            has_color = channels(options.get("color"), color) and "alpha" not in options
            if (style := self.style_of(what, edge, options, has_color, is_text)) is None:
                return False
        steps, stepping = self.clock.steps, self.store.stepping
        cdef bint is_same = steps is self.steps and stepping is self.stepping and is_text == self.has_texts
        if self.room <= 0 or not is_same:
            self.waiting = self.prepare(is_text)
            self.steps, self.stepping, self.has_texts = steps, stepping, is_text
        cdef Draw draw = style.draw
        draw.uid, draw.owner, draw.x, draw.y = self.uid, owner, at[0], at[1]
        if has_color:
            memcpy(draw.color, color, 4)
            self.waiting.has_colors = True
        if edge is not None:
            draw.width, draw.height, draw.rotation = width, height, draw.rotation + <float>angle
            self.waiting.has_shapes = True
        self.waiting.add(&draw, style)
        self.uid, self.room = self.uid + 1, self.room - 1
        return True

    cdef Style style_of(self, what, edge, dict options, bint has_color, bint is_text):
        cdef tuple key = (what, type(what), edge)
        for name, value in options.items():
            if not (has_color and name == "color"):
                key += (name, value, type(value))
        try:
            style = self.styles.get(key)
        except TypeError:  # a list or an array
            return None
        if style is None:
            own = {name: value for name, value in options.items() if not (has_color and name == "color")}
            if (style := self.check(what, edge, own, is_text)) is None:
                return None
            if len(self.styles) >= MOST_STYLES:
                self.styles = {}
            self.styles[key] = style
        self.last_key, self.last_style, self.last_has_color = key, style, has_color
        return self.last_style

    cdef bint is_as_last(self, what, edge, dict options, uint8_t* color) except -1:
        """Whether they are the last call's very objects, but for a colour, as they mostly are in a loop."""
        cdef tuple key = self.last_key
        cdef Py_ssize_t at = 3, place = 0, length = len(key)
        cdef PyObject *name
        cdef PyObject *value
        if length != 3 * (len(options) - self.last_has_color + 1):
            return False
        if PyTuple_GetItem(key, 0) != <PyObject*>what or PyTuple_GetItem(key, 2) != <PyObject*>edge:
            return False
        while PyDict_Next(options, &place, &name, &value):
            if at < length and PyTuple_GetItem(key, at) == name and PyTuple_GetItem(key, at + 1) == value:
                at += 3
            elif not (self.last_has_color and name == <PyObject*>COLOR and channels(<object>value, color)):
                return False
        return True
