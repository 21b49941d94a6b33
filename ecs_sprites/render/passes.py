"""What a back end is asked to do with the draw list."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from ecs_sprites.colors import Rgba
from ecs_sprites.limiting import limits
from ecs_sprites.render.attributes import FIELDS
from ecs_sprites.render.extract.extension import Lights, Stretch
from ecs_sprites.render.extract.extractor import Extractor
from ecs_sprites.stage.camera import View
from ecs_sprites.stage.sprite import Layers

if TYPE_CHECKING:
    from ecs_sprites.assets.glsl import ShaderDef
CLEAR = (0, 0, 0, 0)
_START, _END = -(2**15), 2**15
"""The lowest layer, and one above the highest."""
_SHAPING, _SHADING = (
    sum(1 << place for place, field in enumerate(FIELDS) if field.drawn == stage)
    for stage in ("shaped", "shaded")
)


class Material(NamedTuple):
    """A variant of the shader. Each flag adds the fields that are declared as drawn at that stage."""

    shaped: bool = False
    shaded: bool = False
    styled: bool = False
    """It needs both of those, and also adds the smooth filter and the multiply and screen blends."""
    banks: int = 0
    """Not a stage: the further textures that the atlas may be in."""
    user: bool = False
    """Nor this: the user's GLSL follows. It needs `shaded`."""


class Batch(NamedTuple):
    """Rows of the draw list that one call draws."""

    rows: range
    material: Material
    lit: bool = False
    stretch: Stretch | None = None
    """The part of the list with one of the user's materials that holds `rows`."""


class Pass(NamedTuple):
    """Batches drawn in order, through one view, into the window or into an off-screen picture."""

    view: View
    batches: tuple[Batch, ...]
    size: tuple[int, int] | None = None
    """The target's pixels; None for the current viewport."""
    scaling: str = "stretch"
    background: Rgba | None = None
    """What the target is cleared to first. An inner pass lays it over what is there."""
    lights: Lights | None = None
    inner: tuple[Pass, ...] = ()
    """Drawn next, each in the rectangle that its view's origin and size give."""
    effects: tuple[ShaderDef, ...] = ()
    """Applied in turn to all that."""

    def composites(self) -> list[tuple[Rgba | None, tuple[Batch, ...], bool]]:
        """Its parts in turn: a background, batches, and whether they are lit.

        A lit part is drawn by itself, multiplied by the light, and then laid on the rest.
        """
        if self.lights is None:
            return [(self.background, self.batches, False)]
        runs = [(None, tuple(run), lit) for lit, run in groupby(self.batches, lambda batch: batch.lit)]
        if self.background is None:
            return [*runs]
        lit = self.lights.layers is None
        return [(self.background, runs.pop(0)[1] if runs and runs[0][2] == lit else (), lit), *runs]

    def parts(self, width: int, height: int) -> Iterator[tuple[Pass, int, int, int, int]]:
        """Each inner pass that shows, and its left, top, right and bottom when this has so many pixels."""
        for inner in self.inner:
            (x, y), (across, down), size = inner.view.origin, inner.view.size, self.view.size
            left, right = ((2 * each * width + size[0]) // (2 * size[0]) for each in (x, x + across))
            top, bottom = ((2 * each * height + size[1]) // (2 * size[1]) for each in (y, y + down))
            if right > left and bottom > top:
                yield inner, left, top, right, bottom


@lru_cache(64)
def premultiplied(color: Rgba) -> bytes:
    """A colour as it is in a picture."""
    *channels, alpha = map(int, color)
    return bytes([*(round(channel * alpha / 255) for channel in channels), alpha])


def sprite_pass(
    scene: Extractor, size: tuple[int, int] | None, scaling: str, background: Rgba | None
) -> Pass:
    """The whole window. With one camera, and no light or GLSL, that is one batch."""
    everything = range(scene.rows.count)
    if not scene.effects:
        return _window_pass(scene, everything, background, size, scaling)
    start, end = scene.rows.start_of(_START), scene.rows.start_of(_END)
    world = _window_pass(scene, everything[start:end], background)._replace(effects=tuple(scene.effects))
    inner = (world, Pass(world.view, _batches(scene, [everything[end:]])))
    under = _batches(scene, [everything[:start]])
    return Pass(world.view, under, size, scaling, background and CLEAR, inner=inner)


def _window_pass(
    scene: Extractor,
    rows: range,
    background: Rgba | None,
    size: tuple[int, int] | None = None,
    scaling: str = "stretch",
) -> Pass:
    """`rows` is all of the world's, and perhaps the overlays under and over them."""
    cameras = scene.cameras
    own = cameras[0][0] if len(cameras) == 1 and cameras[0][1] is scene.view else None
    if own and own["rect"] is own["layers"] is own["background"] is None:
        return Pass(
            scene.view, _batches(scene, [rows]), size, scaling, background, _lights(scene, scene.view)
        )
    inner = []
    for values, view in cameras:
        # The first camera's background is there already, and is only laid again to be lit.
        is_there = view is scene.view and not (scene.lights and background and background[3] == 255)
        color = values["background"] or (None if is_there else background or scene.background)
        inner.append(camera_pass(scene, view, values["layers"], color))
    window, start_of = _widened(scene.view, scene.store.size), scene.rows.start_of
    taken = scene.store.resource(Layers).orders_of([n for each, _ in cameras for n in each["layers"] or ()])
    rest = [*_spans(scene, set(_hud(scene)) - taken), range(start_of(_END), rows.stop)]
    inner.append(Pass(window, _batches(scene, rest), lights=_lights(scene, window)))
    under = _batches(scene, [range(rows.start, start_of(_START))])
    return Pass(window, under, size, scaling, background, inner=tuple(inner))


def camera_pass(
    scene: Extractor, view: View, layers: Collection[str | int] | None, background: Rgba | None
) -> Pass:
    """What one view shows of `layers`; for None, of all but the HUD."""
    start_of = scene.rows.start_of
    if layers is None:
        spans = [range(start_of(_START), start_of(min(_hud(scene), default=_END)))]
    else:
        spans = _spans(scene, layers)
    return Pass(view, _batches(scene, spans), background=background, lights=_lights(scene, view))


def _lights(scene: Extractor, view: View) -> Lights | None:
    if scene.lights is not None:  # a pixel of GL's light map takes as much memory as four of a picture
        width, height = view.size
        limits.check(
            "image_pixels", 4 * width * height, f"pixels to light a {width}x{height} view, at four each"
        )
    return scene.lights


def _hud(scene: Extractor) -> list[int]:
    """The layers that are fixed to the screen, and above all that are not."""
    orders: list[int] = []
    for order in sorted(scene.layers, reverse=True):
        above = scene.rows.start_of(orders[-1] if orders else _END) - scene.rows.start_of(order + 1)
        if above or not scene.layers[order].screen:
            break
        orders.append(order)
    return orders


def _widened(view: View, size: tuple[int, int]) -> View:
    """A view of the whole window that has the world where `view` has it."""
    x, y = view.to_world(size[0] / 2, size[1] / 2)
    return view._replace(size=size, shift=(x - size[0] / 2, y - size[1] / 2), origin=(0, 0))


def _spans(scene: Extractor, layers: Collection[str | int]) -> list[range]:
    orders = sorted(scene.store.resource(Layers).orders_of(layers))
    return [range(scene.rows.start_of(order), scene.rows.start_of(order + 1)) for order in orders]


def _batches(scene: Extractor, spans: Sequence[range]) -> tuple[Batch, ...]:
    """As few as will draw `spans`, in the simplest material that shows the whole list."""
    material = _simplest(scene.rows.used)
    if scene.lights is None and len(spans) == 1 and not (scene.stretches or scene.styled):
        return (Batch(spans[0], material),) if spans[0] else ()
    edges, batches = _lit_edges(scene), list[Batch]()
    for span in spans:
        for number, (low, high) in enumerate(pairwise([0, *edges, span.stop])):
            if rows := range(max(low, span.start), min(high, span.stop)):
                lit = bool(number % 2)
                if batches and (batches[-1].rows.stop, batches[-1].lit) == (rows.start, lit):
                    rows = range(batches.pop().rows.start, rows.stop)
                batches.append(Batch(rows, material, lit))
    if not (scene.styled or scene.stretches):
        return tuple(batches)
    parts = []
    for batch in batches:
        for rows, styled in _cut(batch.rows, scene.styled):
            own = material if styled is None else Material(True, True, True)
            for part, user in _cut(rows, (stretch.rows for stretch in scene.stretches)):
                stretch = None if user is None else scene.stretches[user]
                variant = own._replace(shaded=True, user=True) if stretch else own
                parts.append(Batch(part, variant, batch.lit, stretch))
    return tuple(parts)


@lru_cache(64)
def _simplest(used: int) -> Material:
    return Material(bool(used & _SHAPING), bool(used & _SHADING))


def _cut(rows: range, runs: Iterable[range]) -> Iterator[tuple[range, int | None]]:
    """The parts of `rows`, each with the number of the one of `runs` that holds it."""
    at = rows.start
    for number, run in enumerate(runs):
        if part := range(max(run.start, at), min(run.stop, rows.stop)):
            if part.start > at:
                yield range(at, part.start), None
            yield part, number
            at = part.stop
    if rows.stop > at:
        yield range(at, rows.stop), None


def _lit_edges(scene: Extractor) -> list[int]:
    """The rows at which light starts, stops, starts and so on."""
    if scene.lights is None:
        return []
    if scene.lights.layers is not None:
        return [edge for span in _spans(scene, scene.lights.layers) for edge in (span.start, span.stop)]
    unlit = _spans(scene, [order for order, layer in scene.layers.items() if layer.screen])
    edges = [edge for span in unlit for edge in (span.start, span.stop)]
    return [scene.rows.start_of(_START), *edges, scene.rows.start_of(_END)]
