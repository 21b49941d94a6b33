"""Queueing one-off draws one at a time. What is not plainly right is declined, and left to the caller."""

from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.math cimport M_PI, NAN, atan2, fabs, hypot
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np

DRAW = np.dtype(
    [("serial", "i8"), ("owner", "i8"), ("position", "f4", 2), ("size", "f4", 2), ("rotation", "f4")]
    + [("style", "i4"), ("color", "u1", 4), ("has_color", "?")],
    align=True,
)
cdef struct Draw:
    int64_t uid, owner
    float x, y, width, height, rotation
    int32_t style
    uint8_t color[4]
    uint8_t has_color

cdef tuple NUMPY_NUMBERS = (np.float32, np.float64, np.int32, np.int64)
cdef tuple RECT = ("rect", "top-left"), CIRCLE = ("circle", "center"), LINE = ("line", "left")


cdef inline bint number(object value, double* to) except -1:
    cdef int overflow = 0
    if type(value) is int:
        to[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
    elif type(value) is float or type(value) in NUMPY_NUMBERS:
        to[0] = value
    else:
        return False
    return not overflow and fabs(to[0]) < 1e15


cdef bint numbers(object values, int count, double* to) except -1:
    cdef int index
    if not isinstance(values, (tuple, list)) or len(values) != count:
        return False
    for index in range(count):
        if not number(values[index], to + index):
            return False
    return True


cdef bint channels(object color, uint8_t* to) except -1:
    cdef Py_ssize_t index
    cdef double level
    if (type(color) is not tuple and type(color) is not list) or not 3 <= len(color) <= 4:
        return False
    to[3] = 255
    for index in range(len(color)):
        value = color[index]
        if type(value) is not int or not (number(value, &level) and 0 <= level <= 255):
            return False
        to[index] = <uint8_t>level
    return True


cdef class Waiting:
    """Draws that are not yet rows of a table."""

    cdef readonly Py_ssize_t count
    cdef readonly list texts
    cdef object draws
    cdef uint8_t[::1] memory

    def __init__(self):
        self.draws, self.texts = np.zeros(0, DRAW), []
        self.memory = self.draws.view(np.uint8)

    def take(self):
        """The draws and their texts, which are valid until the next is queued."""
        taken, self.count, self.texts = (self.draws[: self.count], self.texts), 0, []
        return taken

    cdef int add(self, Draw* draw) except -1:
        if (self.count + 1) * <Py_ssize_t>sizeof(Draw) > self.memory.shape[0]:
            self.draws = np.concatenate((self.draws, np.zeros(self.count + 64, DRAW)), dtype=DRAW)
            self.memory = self.draws.view(np.uint8)
        (<Draw*>&self.memory[0])[self.count] = draw[0]
        self.count += 1


cdef class Singles:
    """Each set of options, less a colour in numbers, is checked once, and is then a numbered style.

    ``check(key, what, edge, options, is_text)`` files one in `styles` and gives its number, or else None. For
    a shape, `what` is its name and anchor, and `edge` its line width.
    ``prepare(is_text)`` gives the `Waiting` to add to. It is asked again whenever the step has changed, or
    `room` has run out. ``owner_from(options)`` takes `on` out of them.
    """

    cdef object store, clock, check, prepare, owner_from
    cdef public dict styles
    cdef public int64_t uid, room
    cdef object steps, stepping
    cdef Waiting waiting
    cdef bint has_texts

    def __init__(self, store, clock, check, prepare, owner_from, uid):
        self.store, self.clock, self.check, self.prepare = store, clock, check, prepare
        self.owner_from, self.styles, self.uid = owner_from, {}, uid

    def picture(self, what, position, dict options not None, bint is_text):
        """Queue a sprite or a text, and say whether that could be done."""
        cdef double[2] at
        if not (type(what) is str or type(what) is int or type(what) is float) or not numbers(position, 2, at):
            return False
        if not self.queue(None if is_text else what, None, options, is_text, at, NAN, NAN, 0):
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
        if not (numbers(center, 2, at) and number(radius, at + 2)):
            return False
        return self.shape(CIRCLE, width, options, at, 2 * at[2], 2 * at[2], 0)

    def line(self, start, end, width, dict options not None):
        """As `picture`."""
        cdef double[5] at
        if not (numbers(start, 2, at) and numbers(end, 2, at + 2) and number(width, at + 4) and at[4] >= 0):
            return False
        cdef double x = at[2] - at[0], y = at[3] - at[1]
        return self.shape(LINE, 0, options, at, hypot(x, y), at[4], atan2(y, x) * (180 / M_PI))

    cdef bint shape(
        self, tuple form, edge, dict options, double* at, double width, double height, double angle
    ) except -1:
        cdef double unused
        if not number(edge, &unused):
            return False
        return self.queue(form, edge, options, False, at, max(width, 0), max(height, 0), angle)

    cdef bint queue(
        self, what, edge, dict options, bint is_text, double* at, double width, double height, double angle
    ) except -1:
        cdef Draw draw
        cdef tuple key = (what, type(what), edge)
        owner = -1
        if "on" in options:
            options, owner = self.owner_from(options)
            if type(owner) is not int:
                return False
        draw.has_color = "alpha" not in options and channels(options.get("color"), draw.color)
        if len(options) > draw.has_color:
            for name, value in options.items():
                if not (draw.has_color and name == "color"):
                    key += (name, value, type(value))
        try:
            style = self.styles.get(key)
        except TypeError:  # a list or an array
            return False
        if style is None:
            own = {name: value for name, value in options.items() if not (draw.has_color and name == "color")}
            if (style := self.check(key, what, edge, own, is_text)) is None:
                return False
        steps, stepping = self.clock.steps, self.store.stepping
        if self.room <= 0 or steps is not self.steps or stepping is not self.stepping or is_text != self.has_texts:
            self.waiting = self.prepare(is_text)
            self.steps, self.stepping, self.has_texts = steps, stepping, is_text
        draw.uid, draw.owner, draw.style, draw.x, draw.y = self.uid, owner, style, at[0], at[1]
        draw.width, draw.height, draw.rotation = width, height, angle
        self.waiting.add(&draw)
        self.uid, self.room = self.uid + 1, self.room - 1
        return True
