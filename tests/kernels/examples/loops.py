"""Typed Python with a shared inline helper, and a second build for AVX2."""

# build: avx2
import cython
from cython.cimports.ecs_sprites.kernels.clamping import clamp


def advance(
    position: cython.float[::1],
    velocity: cython.const[cython.float][::1],
    seconds: cython.float,
    start: cython.Py_ssize_t,
    stop: cython.Py_ssize_t,
) -> None:
    count: cython.Py_ssize_t = min(position.shape[0], velocity.shape[0])
    row: cython.Py_ssize_t
    with cython.nogil:
        for row in range(clamp(start, 0, count), clamp(stop, 0, count)):
            position[row] += velocity[row] * seconds


def unguarded(values: cython.int[:, ::1], row: cython.Py_ssize_t) -> int:
    return values[row, 0]
