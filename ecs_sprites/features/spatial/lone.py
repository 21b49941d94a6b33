"""One entity against one, in plain floats: numpy's cost for each call would be most of the time."""

from __future__ import annotations

from ecs_sprites.assets.sprite import body_boxes
from ecs_sprites.core.table import Table
from ecs_sprites.features.sprite.component import FRAME, SPRITE, SpriteRef
from ecs_sprites.features.sprite.geometry import BODY
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.features.transform.component import Transform

Box = tuple[float, float, float, float]
"""The centre's x and y, half the width and half the height."""
_ROTATION, _MATRIX, _ANCHOR = Transform.rotation, Transform.matrix, SpriteRef.anchor
_POSITION, _SCALE, _FLIP_X, _FLIP_Y = Transform.position, Transform.scale, SpriteRef.flip_x, SpriteRef.flip_y


def plain_box(library: Library, table: Table, row: int, name: object) -> Box | None:
    """The box of an entity that is neither turned nor re-anchored and whose frame has it; otherwise None."""
    if _ANCHOR not in table.columns or not (table.untouched(_MATRIX) and table.untouched(_ANCHOR)):
        return None
    if table.cell(_ROTATION, row):
        return None
    sprite = library.sprites[table.cell(SPRITE, row)]
    frame = int(table.cell(FRAME, row))
    if name in (None, BODY) and 0 <= frame < len(sprite.frames):
        (left, top, width, height), (anchor_x, anchor_y) = body_boxes(sprite)[frame], (0.0, 0.0)
    elif isinstance(name, str) and frame in sprite.boxes.get(name, ()):
        (left, top, width, height), (anchor_x, anchor_y) = sprite.boxes[name][frame], sprite.anchor_of(frame)
    else:
        return None
    (x, y), (across, down) = table.cell(_POSITION, row).tolist(), table.cell(_SCALE, row).tolist()
    across, down = (
        -across if table.cell(_FLIP_X, row) else across,
        -down if table.cell(_FLIP_Y, row) else down,
    )
    x, y = x + across * (left + width / 2 - anchor_x), y + down * (top + height / 2 - anchor_y)
    return x, y, abs(across) * width / 2, abs(down) * height / 2


def clear_answer(a: Box, b: Box) -> bool | None:
    """Whether two boxes overlap; None if it is so close that the arrays' rounding has to decide."""
    (x, y, across, down), (other_x, other_y, other_across, other_down) = a, b
    depth = min(across + other_across - abs(x - other_x), down + other_down - abs(y - other_y))
    doubt = 1e-3 + 1e-5 * (abs(x) + abs(y) + abs(other_x) + abs(other_y) + sum(a[2:]) + sum(b[2:]))
    if depth < -doubt:
        return False
    return True if depth > doubt and min(across, down, other_across, other_down) > doubt else None
