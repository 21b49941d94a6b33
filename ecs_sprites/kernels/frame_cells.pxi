# Part of packing.pyx: from a frame's pixels to the cell that a back end keeps.


def make_cell(pixels, Py_ssize_t x, Py_ssize_t y, Py_ssize_t across, Py_ssize_t down, bint trims):
    pixels = np.ascontiguousarray(pixels, np.uint8)
    cdef Py_ssize_t lines = pixels.shape[0], step = pixels.shape[1], line, column
    cdef Py_ssize_t left = max(-x, 0), top = max(-y, 0)
    cdef Py_ssize_t right = min(across - x, step), bottom = min(down - y, lines)
    words = <uint32_t *>address(pixels, 4 * lines * step)
    if trims and left < right:
        while top < bottom and is_clear(words + top * step + left, right - left, 1):
            top += 1
        while top < bottom and is_clear(words + (bottom - 1) * step + left, right - left, 1):
            bottom -= 1
        while top < bottom and is_clear(words + top * step + left, bottom - top, step):
            left += 1
        while top < bottom and is_clear(words + top * step + right - 1, bottom - top, step):
            right -= 1
    if left >= right or top >= bottom:
        return (0, 0, 0, 0), np.zeros((2, 2), np.uint32)
    cdef Py_ssize_t width = right - left + 2, height = bottom - top + 2
    cell = np.zeros((height, width), np.uint32)
    first = <uint32_t *>address(cell, 0)
    for line in range(1, height - 1):
        to, given = first + line * width, words + (top + line - 1) * step + left
        for column in range(width - 2):
            to[column + 1] = premultiplied(given[column])
        to[0], to[width - 1] = to[1] * (x + left == 0), to[width - 2] * (x + right == across)
    if y + top == 0:
        memcpy(first, first + width, 4 * width)
    if y + bottom == down:
        memcpy(first + (height - 1) * width, first + (height - 2) * width, 4 * width)
    return (x + left, y + top, x + right, y + bottom), cell


cdef bint is_clear(const uint32_t *words, Py_ssize_t count, Py_ssize_t step) noexcept:
    cdef Py_ssize_t index
    for index in range(count):
        if words[index * step] >> 24:
            return False
    return True


cdef inline uint32_t premultiplied(uint32_t pixel) noexcept:
    """Each colour times the alpha, rounded."""
    cdef uint32_t alpha = pixel >> 24
    if alpha == 255:
        return pixel
    cdef uint32_t outer = (pixel & 0xFF00FF) * alpha + 0x800080, green = (pixel >> 8 & 255) * alpha + 128
    return (outer + (outer >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF | (green + (green >> 8)) & 0xFF00 | alpha << 24
