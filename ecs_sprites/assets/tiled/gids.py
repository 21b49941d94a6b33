"""What the bits of a Tiled map's tile numbers mean."""

FLIP_X, FLIP_Y, FLIP_DIAGONAL = 1 << 31, 1 << 30, 1 << 29
TURN_120 = 1 << 28
"""On a hexagonal map, where `FLIP_DIAGONAL` is a turn of 60 degrees."""
ID_MASK = (1 << 28) - 1
ANIMATION = "tile {}"
"""The name of an animated tile's action, given its frame number."""
