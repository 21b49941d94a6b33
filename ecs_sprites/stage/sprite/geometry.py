"""Boxes and points in world pixels, following each entity's frame, flips, scale and rotation."""

from typing import Any

import numpy as np

import ecs_sprites.stage.sprite.placement as placement
from ecs_sprites.assets.sprite import SpriteDef, body_boxes
from ecs_sprites.ecs import Resource, Store, Table, extended, values
from ecs_sprites.errors import UnknownNameError, suggest
from ecs_sprites.stage.sprite.component import FRAME, SPRITE, SpriteRef
from ecs_sprites.stage.sprite.library import Library
from ecs_sprites.stage.transform import Transform

BODY = "body"
PLACING = (
    *(Transform.position, Transform.scale, Transform.rotation, Transform.matrix),
    *(SpriteRef.flip_x, SpriteRef.flip_y, SpriteRef.anchor, SpriteRef.size, SpriteRef.shape, SPRITE, FRAME),
)


def affine(table: Table, rows: np.ndarray | None = None) -> tuple[Any, ...]:
    """(a, b, c, d, x, y), which take (u, v) from the anchor to (a u + b v + x, c u + d v + y) in the world.

    Each is an array over `rows`, or one number for all. `b` and `c` are None if nothing is turned or sheared.
    """
    position, scale = table.read(Transform.position, rows), values(table, Transform.scale, rows)
    x, y, a, d = position[:, 0], position[:, 1], scale[..., 0], scale[..., 1]
    if SpriteRef in table.components:
        if not table.untouched(SpriteRef.flip_x):
            a = a * (1 - 2 * values(table, SpriteRef.flip_x, rows).astype(np.float32))
        if not table.untouched(SpriteRef.flip_y):
            d = d * (1 - 2 * values(table, SpriteRef.flip_y, rows).astype(np.float32))
    if table.untouched(Transform.rotation) and table.untouched(Transform.matrix):
        return a, None, None, d, x, y
    # Worked in double precision and then rounded, so that quarter turns come out exact.
    angle = np.radians(values(table, Transform.rotation, rows).astype(np.float64))
    with np.errstate(invalid="ignore"):
        cos, sin = (np.round(each(angle), 12).astype(np.float32) for each in (np.cos, np.sin))
    a, b, c, d = a * cos, -d * sin, a * sin, d * cos
    if table.untouched(Transform.matrix):
        return a, b, c, d, x, y
    matrix = values(table, Transform.matrix, rows)
    (p, q, right), (r, s, down) = ([matrix[..., row, column] for column in range(3)] for row in range(2))
    return p * a + q * c, p * b + q * d, r * a + s * c, r * b + s * d, x + right, y + down


def frame_sizes(store: Store, table: Table, rows: np.ndarray) -> np.ndarray:
    """The width and height of the frames that `rows` show."""
    library, sprites = store.resource(Library), table.read(SPRITE, rows)
    frames = table.read(FRAME, rows).clip(0, library.frame_counts(sprites) - 1)
    return store.resource(Geometry).frames[library.first_frames[sprites] + frames, 2:]


def whole_crops(store: Store, table: Table, rows: np.ndarray) -> np.ndarray:
    """For each of `rows`, the crop that leaves all of its frame."""
    sizes = table.read(SpriteRef.size, rows)
    sizes = np.where(np.isnan(sizes), frame_sizes(store, table, rows), sizes)
    return np.hstack((np.zeros_like(sizes), sizes))


class Geometry(Resource):
    """Tables of the sprites' boxes and points over all frames, each built when it is first asked for."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.library = store.resource(Library)
        self._tables: dict[tuple[str, str], tuple[np.ndarray, int]] = {}
        """By kind and name: a table, and how many sprites it covers."""
        self._rects: dict[tuple[str, str], tuple[placement.FrameRects, int]] = {}

    def bounds(self, table: Table, rows: np.ndarray | None, name: str = BODY) -> np.ndarray:
        """Shape (4, rows): left, top, right and bottom of the upright box round box `name`; NaN for none."""
        return self.rects(name).bounds(table, rows)

    def corners(self, table: Table, rows: np.ndarray | None, name: str = BODY) -> np.ndarray:
        """Shape (rows, 4, 2): the corners of each row's box, clockwise on the art from its top left."""
        return self.rects(name).corners(table, rows)

    def points(self, table: Table, rows: np.ndarray | None, name: str) -> np.ndarray:
        """Shape (rows, 2): each row's point `name`; NaN where its frame has none."""
        return self.rects(name, "points").corners(table, rows)[:, 0].copy()

    def rects(self, name: str = BODY, kind: str = "boxes") -> placement.FrameRects:
        """Every frame's box or point `name`, from its anchor."""
        known = self._rects.get((kind, name))
        if known is None or known[1] != len(self.library.sprites):
            table, starts = self._table(kind, name), self.library.first_frames
            firsts, lasts = starts[:-1], starts[1:] - 1
            # A sprite whose frames all have the same body needs only the first, which is quicker.
            if (kind, name) == ("boxes", BODY):
                lasts = np.where(self._table("one body", "")[:, 0] > 0, firsts, lasts)
            rects = placement.FrameRects(table, self.frames, firsts, lasts, PLACING)
            known = self._rects[kind, name] = rects, len(firsts)
        return known[0]

    @property
    def frames(self) -> np.ndarray:
        """Each frame's anchor and size."""
        return self._table("frames", "")

    def _table(self, kind: str, name: str) -> np.ndarray:
        sprites = self.library.sprites
        is_named = kind == "points" or (kind == "boxes" and name != BODY)
        if is_named and (kind, name) not in self._tables:
            names = dict.fromkeys(each for sprite in sprites for each in getattr(sprite, kind))
            if name not in names:
                what, others = ("box", [BODY, *names]) if kind == "boxes" else ("point", list(names))
                raise UnknownNameError(f"no sprite has a {what} {name!r}{suggest(name, others)}")
        rects, known = self._tables.get((kind, name)) or (np.zeros((0, 4), np.float32), 0)
        if known != len(sprites):
            rects = extended(rects, [row for sprite in sprites[known:] for row in _rects(sprite, kind, name)])
            self._tables[kind, name] = rects, len(sprites)
        return rects


def _rects(sprite: SpriteDef, kind: str, name: str) -> Any:
    """A sprite's rows of a table."""
    if kind == "frames":
        return [(*sprite.anchor_of(number), *frame.size) for number, frame in enumerate(sprite.frames)]
    if kind == "one body":
        return [[len(set(body_boxes(sprite))) == 1] * 4]
    if (kind, name) == ("boxes", BODY):
        return body_boxes(sprite)
    rects = np.full((len(sprite.frames), 4), np.nan, np.float32)
    for frame, shape in getattr(sprite, kind).get(name, {}).items():
        rects[frame] = (*shape, 0, 0)[:4]
        rects[frame, :2] -= sprite.anchor_of(frame)
    return rects
