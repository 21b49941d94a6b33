"""Sprites whose pixels can be painted on while the world runs."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from ecs_sprites.assets.images import check_size, pixels_of
from ecs_sprites.assets.sprite import ANCHORS, FILTERS, Frame, SpriteDef
from ecs_sprites.colors import parse_color
from ecs_sprites.ecs import Match, Pair, Resource, Store
from ecs_sprites.errors import InvalidValueError, SaveError, under_key
from ecs_sprites.spec import Either, Keys, ListOf, Number, String
from ecs_sprites.stage.sprite import Library

if TYPE_CHECKING:
    from PIL import ImageDraw

Box = tuple[int, int, int, int]
"""Left, top, right and bottom."""

CANVAS = "<canvas>"
"""The `SpriteDef.name` by which a canvas is known, also in a saved world."""
_OPTIONS = Keys(
    {
        "size": ListOf(Number(1, whole=True), 2),
        "anchor": Either((String(tuple(ANCHORS)), ListOf(Number(), 2))),
        "filter": String(FILTERS),
    }
)


class Surface:
    """A canvas's pixels, and where they have changed lately."""

    def __init__(self, first: np.ndarray) -> None:
        self.first = first
        self.pixels = first.copy()
        self.revision = 0
        self._boxes: deque[Box] = deque(maxlen=256)
        self._frozen: np.ndarray | None = first

    def put(self, left: int, top: int, patch: np.ndarray) -> None:
        """Replace the pixels under `patch`, which lies inside the canvas."""
        old = self.pixels[top : top + patch.shape[0], left : left + patch.shape[1]]
        differs = old.view(np.uint32)[..., 0] != np.ascontiguousarray(patch).view(np.uint32)[..., 0]
        (rows,), (columns,) = differs.any(axis=1).nonzero(), differs.any(axis=0).nonzero()
        if len(rows):
            old[:] = patch
            x, y = int(columns[0]), int(rows[0])
            self._boxes.append((left + x, top + y, left + int(columns[-1]) + 1, top + int(rows[-1]) + 1))
            self.revision += 1
            self._frozen = None

    def changes_since(self, revision: int) -> list[Box]:
        """Boxes that cover every pixel that has changed."""
        if self.revision - revision > len(self._boxes):
            return [(0, 0, self.pixels.shape[1], self.pixels.shape[0])]
        return list(dict.fromkeys(list(self._boxes)[len(self._boxes) - (self.revision - revision) :]))

    def frozen(self) -> np.ndarray:
        """The pixels in an array that never changes: `first` itself if they are as they began."""
        if self._frozen is None:
            self._frozen = self.first if np.array_equal(self.pixels, self.first) else self.pixels.copy()
        return self._frozen


class Canvases(Resource):
    """The pixels of the canvases. Like any sprite, a canvas outlives a restore; what is on it goes back."""

    state_key = "canvases"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.library = store.resource(Library)
        self.surfaces: dict[str, Surface] = {}

    def surface(self, name: str) -> Surface:
        """That of the canvas called `name`."""
        if name not in self.surfaces:
            self.surfaces[name] = Surface(self.library.sprites[self.library.id_of(name)].frames[0].pixels)
        return self.surfaces[name]

    def names(self) -> list[str]:
        """The names of all canvases."""
        pairs = zip(self.library.names, self.library.sprites, strict=True)
        return [name for name, sprite in pairs if sprite.name == CANVAS]

    def picture(self, source: Any, frame: str | int) -> Image.Image:
        """A sprite's frame, a canvas, an image or an array, as an RGBA image."""
        if isinstance(source, Canvas):
            return source.image()
        if isinstance(source, str):
            sprite = self.library.sprites[self.library.id_of(source)]
            return Canvas(self, source).image() if sprite.name == CANVAS else sprite.image(frame)
        if isinstance(source, SpriteDef):
            return source.image(frame)
        if isinstance(source, Image.Image | np.ndarray):
            return Image.fromarray(pixels_of(source))
        raise InvalidValueError(f"expected a sprite, its name, an image or an array, got {source!r}")

    def add(self, name: str, source: Any, frame: str | int, color: Any, options: dict[str, Any]) -> Canvas:
        """Make a canvas of ``options["size"]``, of `source`, or of both."""
        _OPTIONS.check(options)
        if source is None and "size" not in options:
            raise InvalidValueError("a canvas needs a size, or a source to start from")
        start = None if source is None else self.picture(source, frame)
        width, height = map(int, options["size"] if start is None else options.get("size", start.size))
        check_size(width, height, "canvas")
        with under_key("color"):
            image = Image.new("RGBA", (width, height), parse_color(color))
        if start is not None:
            image.alpha_composite(start.crop((0, 0, width, height)))
        like = self.library.sprites[self.library.id_of(source)] if isinstance(source, str) else source
        if isinstance(like, SpriteDef):
            options = {"anchor": like.anchor_of(frame), "filter": like.filter, **options}
        anchor = options.get("anchor", "center")
        anchor = anchor if isinstance(anchor, str) else (float(anchor[0]), float(anchor[1]))
        frames = (Frame("0", np.asarray(image), (width, height)),)
        self.library.add(name, SpriteDef(frames, {}, CANVAS, anchor, options.get("filter", "nearest")))
        return Canvas(self, name)

    def get_state(self) -> Any:
        painted = {n: s.frozen() for n, s in sorted(self.surfaces.items()) if s.frozen() is not s.first}
        return painted if self.names() else None  # even blank ones must bring this plugin with them

    def hashed_state(self) -> Any:
        return self.get_state() or None

    def set_state(self, state: Any) -> None:
        for name in {*self.surfaces, *(state or ())}:
            if name not in self.surfaces and name not in self.names():
                raise SaveError(f"there are pixels for {name!r}, which is not a canvas")
            surface = self.surface(name)
            pixels = (state or {}).get(name, surface.first)
            if pixels.shape != surface.first.shape or pixels.dtype != np.uint8:
                raise SaveError(f"the pixels of the canvas {name!r} do not fit it")
            if pixels is not surface._frozen:
                surface.put(0, 0, pixels)


def match_canvases(store: Store, match: Match) -> None:
    """The saved paint goes on the canvas of the same name, from the top left if that has another size."""
    canvases, painted = match.art.resource(Canvases), {}
    for name, pixels in match.states.get(Canvases.state_key, {}).items():
        if name in canvases.names():
            painted[name] = fitted = canvases.surface(name).first.copy()
            height, width, _ = map(min, fitted.shape, pixels.shape)
            fitted[:height, :width] = pixels[:height, :width]
        else:
            match.lose(f"the canvas {name!r}")
    match.states[Canvases.state_key] = painted or None


class Canvas:
    """A sprite to paint on. Every entity that shows it shows the paint. Make one with `World.add_canvas`."""

    __slots__ = ("_canvases", "_name", "_surface")

    def __init__(self, canvases: Canvases, name: str) -> None:
        self._canvases, self._name, self._surface = canvases, name, canvases.surface(name)

    @property
    def name(self) -> str:
        """The name of its sprite."""
        return self._name

    @property
    def size(self) -> Pair[int]:
        """Width and height in pixels."""
        return Pair(self._surface.pixels.shape[1::-1])

    def image(self) -> Image.Image:
        """Its pixels as a new RGBA image."""
        return Image.fromarray(self._surface.pixels.copy())

    def fill(self, color: Any = "transparent", region: Any = None) -> None:
        """Set all pixels, or those of `region` (x, y, width, height), to `color`; by default, clear them."""
        with under_key("color"):
            rgba = np.array(parse_color(color), np.uint8)
        left, top, right, bottom = self._box(region)
        if right > left and bottom > top:
            self._surface.put(left, top, np.tile(rgba, (bottom - top, right - left, 1)))

    def paste(self, source: Any, at: Any = (0, 0), *, frame: str | int = 0, blend: bool = True) -> None:
        """Put a sprite's `frame`, an image or an array with its top left corner `at` a point.

        With `blend` it goes over what is there; without, it replaces it, alpha included.
        """
        ListOf(Number(), 2).check(at, ("at",))
        image = self._canvases.picture(source, frame)
        x, y = (math.floor(each + 0.5) for each in at)
        left, top, right, bottom = self._box((x, y, *image.size))
        if right > left and bottom > top:
            image = image.crop((left - x, top - y, right - x, bottom - y))
            if blend:
                under = Image.fromarray(self._surface.pixels[top:bottom, left:right])
                image = Image.alpha_composite(under, image)
            self._surface.put(left, top, np.asarray(image))

    @contextmanager
    def draw(self, region: Any = None) -> Iterator[ImageDraw.ImageDraw]:
        """A Pillow `ImageDraw` whose marks go on the canvas when the block ends without an exception.

        With a `region` (x, y, width, height) only that part is copied, and (0, 0) is its top left corner.
        """
        from PIL import ImageDraw

        left, top, right, bottom = self._box(region)
        x, y = (0, 0) if region is None else (math.floor(each + 0.5) for each in region[:2])
        inside = right > left and bottom > top
        size = (right - x, bottom - y) if inside else (1, 1)
        check_size(*size, "region")
        image = Image.new("RGBA", size)
        if inside:
            image.paste(Image.fromarray(self._surface.pixels[top:bottom, left:right]), (left - x, top - y))
            before = np.asarray(image)[top - y :, left - x :]
        yield ImageDraw.Draw(image)
        if inside:
            after = np.asarray(image)[top - y :, left - x :]
            # Only the pen's own marks, so that a paste made inside the block is not undone.
            marked = after.view(np.uint32) != before.view(np.uint32)
            now = self._surface.pixels[top:bottom, left:right].view(np.uint32)
            self._surface.put(left, top, np.where(marked, after.view(np.uint32), now).view(np.uint8))

    def _box(self, region: Any) -> Box:
        if region is None:
            return (0, 0, *self.size)
        ListOf(Number(), 4).check(region, ("region",))
        x, y, width, height = (math.floor(each + 0.5) for each in region)
        if width < 0 or height < 0:
            raise InvalidValueError("expected x, y, width and height, with no negative size", key=("region",))
        return max(x, 0), max(y, 0), min(x + width, self.size[0]), min(y + height, self.size[1])

    def __reduce__(self) -> tuple[Any, ...]:
        return Canvas, (self._canvases, self._name)

    def __repr__(self) -> str:
        return f"<Canvas {self._name!r}: {self.size[0]}x{self.size[1]}>"
