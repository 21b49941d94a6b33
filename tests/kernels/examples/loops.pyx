"""A loop with a shared inline helper, and a second build for AVX2."""

# build: avx2
from ecs_sprites.kernels.clamping cimport clamp


def advance(float[::1] position, const float[::1] velocity, float seconds, Py_ssize_t start, Py_ssize_t stop):
    cdef Py_ssize_t row, count = min(position.shape[0], velocity.shape[0])
    with nogil:
        for row in range(clamp(start, 0, count), clamp(stop, 0, count)):
            position[row] += velocity[row] * seconds


def unguarded(int[:, ::1] values, Py_ssize_t row):
    return values[row, 0]
