"""The easings in numpy, as a model for the kernel's."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

Curve = Callable[[np.ndarray], np.ndarray]


def _bounce(t: np.ndarray) -> np.ndarray:
    """Four hops, each twice as long and four times as high as the last; the final one stops at its top."""
    x = t * 11
    tops = ((0.5, 0.25), (2, 1), (5, 4), (11, 16))
    return np.maximum.reduce([height - (x - middle) ** 2 for middle, height in tops]) / 16


_SLOW_STARTS: dict[str, Curve] = {
    "sine": lambda t: 1 - np.cos(t * (np.pi / 2)),
    "quad": lambda t: t * t,
    "cubic": lambda t: t * t * t,
    "expo": lambda t: (np.exp2(10 * t) - 1) / 1023,
    "back": lambda t: t * t * (2.70158 * t - 1.70158),
    "elastic": lambda t: (np.exp2(10 * t) - 1) / 1023 * np.cos((1 - t) * (20 * np.pi / 3)),
    "bounce": _bounce,
}


def _family(name: str, curve: Curve) -> dict[str, Curve]:
    def both(t: np.ndarray) -> np.ndarray:
        half = curve(1 - np.abs(2 * t - 1)) / 2
        return np.where(t < 0.5, half, 1 - half)

    return {f"{name}_in": curve, f"{name}_out": lambda t: 1 - curve(1 - t), f"{name}_in_out": both}


EASINGS: dict[str, Curve] = {"linear": lambda t: t}
for _name, _curve in _SLOW_STARTS.items():
    EASINGS.update(_family(_name, _curve))
