# Laying out texts that need no wrapping, markup or shaping. `assets/fonts/layout.py` gives the same places.

cdef enum:
    MOST_KEPT = 65536


cdef class Letter:
    """What is drawn for a character: the number of a sprite, or 0 for none, and its place from the pen."""

    cdef str character
    cdef int32_t sprite, x, y
    cdef double advance
    cdef dict kerning  # by the character before

    def __init__(self, character, sprite, x, y, advance):
        self.character, self.sprite, self.x, self.y, self.advance = character, sprite, x, y, advance
        self.kerning = {}


cdef class Typesetter:
    """One font. ``find(character, width)`` gives a `Letter`, or None if the character needs the full layout.

    A `width` of 0 or more asks for its silhouette, so many pixels larger. ``kern((a, b))`` gives pixels.
    """

    cdef object find, kern
    cdef int32_t line_height, outline_width
    cdef dict letters, silhouettes, outlines
    cdef Py_ssize_t kept

    def __init__(self, find, kern, line_height, outline_width):
        self.find, self.kern, self.line_height, self.outline_width = find, kern, line_height, outline_width
        self.letters, self.silhouettes, self.outlines = {}, {}, {}

    cdef Py_ssize_t place(
        self, str text, int align, int ink, int width, Glyph* out, Py_ssize_t end, float* size
    ) except -2:
        """Write one ink of `text` from row `end` on. Gives the new end, or -1 if it needs the full layout."""
        cdef dict known = self.letters if ink == OWN_INK else self.outlines if width else self.silhouettes
        cdef Py_ssize_t index = 0, start = end, at, line
        cdef double pen = 0, top = 0
        cdef int64_t widest = 0
        cdef Letter letter
        cdef list lines = text.split("\n"), ends = []
        if self.kept > MOST_KEPT:
            self.letters, self.silhouettes, self.outlines, self.kept = {}, {}, {}, 0
        for written in lines:
            pen, last = 0, None
            for character in <object>written:
                found = known.get(character, self)
                if found is self:
                    found = known[character] = self.find(character, -1 if ink == OWN_INK else width)
                    self.kept += 1
                if found is None:
                    return -1
                letter = found
                if last is not None:
                    if (amount := letter.kerning.get(last)) is None:
                        amount = letter.kerning[last] = float(self.kern((last, letter.character)))
                        self.kept += 1
                    pen += <double>amount
                if not fabs(pen) + top < 1e9:
                    return -1
                if letter.sprite:
                    out[end] = Glyph(letter.sprite, letter.x - 1 - width, letter.y - 1 - width, index, ink, 0)
                    out[end].x += <int32_t>(pen + 0.5)
                    out[end].y += <int32_t>top
                    end += 1
                pen, last, index = pen + letter.advance, letter.character, index + 1
            widest = <int64_t>(pen + 0.5) if top == 0 else max(widest, <int64_t>(pen + 0.5))
            top, index = top + self.line_height, index + 1
            if align:
                ends.append((end, <int64_t>(pen + 0.5)))
        for line, own in ends:
            for at in range(start, line):
                out[at].x += (widest - <int64_t>own) * align // 2
            start = line
        size[0], size[1] = widest, top
        return end


def lay_out_plain(list texts not None, list setters not None, style_array):
    """The glyphs of all `texts`, each one's first glyph, count of them and size; and those that were left out.

    A glyph is its sprite, x, y, letter, ink and colour. A text is left out if it needs the full layout, or
    has None for its setter.
    """
    cdef Py_ssize_t many = len(texts), room = 0, end = 0, at, index
    cdef uint8_t* styles = <uint8_t*>address(style_array, many)
    if many != len(setters):
        raise ValueError("the lengths differ")
    for index in range(many):
        if setters[index] is not None:
            room += len(<str?>texts[index]) * (1 + (styles[index] & OUTLINED > 0) + (styles[index] & SHADOWED > 0))
    glyphs, counts, sizes = np.empty((room, 6), np.int32), np.empty(many, np.int64), np.empty((many, 2), np.float32)
    starts, others = np.empty(many, np.int64), []
    cdef Glyph* out = <Glyph*>address(glyphs, 0)
    cdef int64_t* counted = <int64_t*>address(counts, 0)
    cdef int64_t* started = <int64_t*>address(starts, 0)
    cdef float* size = <float*>address(sizes, 0)
    cdef Typesetter setter
    cdef int style, width
    for index in range(many):
        setter, style = setters[index], styles[index]
        at = -1 if setter is None else end
        width = setter.outline_width if at >= 0 and style & OUTLINED else 0
        if at >= 0 and style & SHADOWED:
            at = setter.place(texts[index], style & ALIGNMENT, SHADOW_INK, width, out, at, size + 2 * index)
        if at >= 0 and style & OUTLINED:
            at = setter.place(texts[index], style & ALIGNMENT, OUTLINE_INK, width, out, at, size + 2 * index)
        if at >= 0:
            at = setter.place(texts[index], style & ALIGNMENT, OWN_INK, 0, out, at, size + 2 * index)
        if at < 0:
            others.append(index)
        started[index], counted[index] = end, max(at - end, 0)
        end = max(at, end)
    return glyphs[:end], starts, counts, sizes, others
