"""Aseprite's 19 blend modes, with its rounding, so that a frame has the very bytes that it exports.

A mode takes the backdrop's and the source's colours, as rows of red, green and blue from 0 to 255.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Mode = Callable[[np.ndarray, np.ndarray], np.ndarray]
_BLOCK_PIXELS = 2**18


def draw(
    area: np.ndarray, pixels: np.ndarray, mode: Mode | None, cel_opacity: int, layer_opacity: int
) -> None:
    """Blend RGBA `pixels` onto `area`, which has their shape. A `mode` of None is normal."""
    opacity = _times(cel_opacity, layer_opacity)
    step = max(_BLOCK_PIXELS // area.shape[1], 1)
    for row in range(0, len(area), step):
        under, over = area[row : row + step], pixels[row : row + step]
        mixed = over[..., 3] != 0
        if opacity == 255:  # most pixel art needs no arithmetic at all
            covers = under[..., 3] == 0 if mode else (under[..., 3] == 0) | (over[..., 3] == 255)
            np.copyto(under, over, where=(covers & mixed)[..., None])
            mixed &= ~covers
        if mixed.any():
            under[mixed] = _blend(under[mixed].astype(np.int32), over[mixed].astype(np.int32), mode, opacity)


def _times(a: Any, b: Any) -> Any:
    """a * b / 255, rounded."""
    product = a * b + 128
    return (product + (product >> 8)) >> 8


def _blend(back: np.ndarray, source: np.ndarray, mode: Mode | None, opacity: int) -> np.ndarray:
    back_color, back_alpha = back[:, :3], back[:, 3:]
    alpha = _times(source[:, 3:], opacity)
    total = alpha + back_alpha - _times(back_alpha, alpha)

    def over(color: np.ndarray) -> np.ndarray:
        change = (color - back_color) * alpha
        return back_color + np.sign(change) * (np.abs(change) // np.maximum(total, 1))

    color = over(source[:, :3])
    if mode is not None:
        # The mode counts only as far as there is a backdrop; Aseprite eases towards it twice.
        blended = over(mode(back_color, source[:, :3]))
        for weight in (back_alpha, _times(back_alpha, alpha)):
            color = color + _times(blended - color, weight)
    return np.hstack([color, total])


def _screen(back: np.ndarray, source: np.ndarray) -> np.ndarray:
    return back + source - _times(back, source)


def _hard_light(back: np.ndarray, source: np.ndarray) -> np.ndarray:
    return np.where(source < 128, _times(back, 2 * source), _screen(back, 2 * source - 255))


def _divide(back: np.ndarray, source: np.ndarray) -> np.ndarray:
    quotient = (back * 255 + source // 2) // np.maximum(source, 1)
    return np.where(back == 0, 0, np.where(back >= source, 255, quotient))


def _soft_light(back: np.ndarray, source: np.ndarray) -> np.ndarray:
    b, s = back / 255, source / 255
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    result = np.where(s <= 0.5, b - (1 - 2 * s) * b * (1 - b), b + (2 * s - 1) * (lifted - b))
    return (result * 255 + 0.5).astype(np.int32)


def _luminosity(color: np.ndarray) -> np.ndarray:
    return 0.3 * color[:, 0:1] + 0.59 * color[:, 1:2] + 0.11 * color[:, 2:3]


def _with_luminosity(color: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`color` (0 to 1) made as bright as `like` (0 to 255), and brought back into range as bytes."""
    color = color + (_luminosity(like / 255) - _luminosity(color))
    level = _luminosity(color)
    low, high = color.min(axis=1, keepdims=True), color.max(axis=1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        color = np.where(low < 0, level + (color - level) * level / (level - low), color)
        color = np.where(high > 1, level + (color - level) * (1 - level) / (high - level), color)
    return (255 * np.nan_to_num(color)).clip(0, 255).astype(np.int32)


def _with_saturation(color: np.ndarray, like: np.ndarray) -> np.ndarray:
    """`color` (0 to 255) given the saturation of `like`, from 0 to 1."""
    color, saturation = color / 255, np.ptp(like / 255, axis=1, keepdims=True)
    above = color - color.min(axis=1, keepdims=True)
    spread = above.max(axis=1, keepdims=True)
    return np.where(
        above < spread, above * saturation / np.maximum(spread, 1 / 510), saturation * (spread > 0)
    )


_BY_NAME: dict[str, Mode | None] = {
    "normal": None,
    "multiply": _times,
    "screen": _screen,
    "overlay": lambda back, source: _hard_light(source, back),
    "darken": np.minimum,
    "lighten": np.maximum,
    "color dodge": lambda back, source: _divide(back, 255 - source),
    "color burn": lambda back, source: 255 - _divide(255 - back, source),
    "hard light": _hard_light,
    "soft light": _soft_light,
    "difference": lambda back, source: np.abs(back - source),
    "exclusion": lambda back, source: back + source - 2 * _times(back, source),
    "hue": lambda back, source: _with_luminosity(_with_saturation(source, back), back),
    "saturation": lambda back, source: _with_luminosity(_with_saturation(back, source), back),
    "color": lambda back, source: _with_luminosity(source / 255, back),
    "luminosity": lambda back, source: _with_luminosity(back / 255, source),
    "addition": lambda back, source: np.minimum(back + source, 255),
    "subtract": lambda back, source: np.maximum(back - source, 0),
    "divide": _divide,
}
BLEND_MODES = tuple(_BY_NAME.values())
"""By the number that a file gives."""
