"""Layers: numbers that order drawing, some with a name and settings."""

from collections.abc import Collection
from dataclasses import asdict, astuple, dataclass
from typing import Any

import numpy as np

from ecs_sprites.ecs import Declared, Resource, Store, without_defaults
from ecs_sprites.errors import UnknownNameError, UsageError, suggest, under_key
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, Spec, String

ANY_LAYER = Either((String(), Number(-32768, 32767, whole=True)))
LAYER_SPEC = Keys(
    {
        "order": Number(-32768, 32767, whole=True, doc="Its number; by default, one above 0 and all so far."),
        "y_sort": Flag(doc="Draw sprites with a larger y on top."),
        "parallax": Either(
            (Number(), ListOf(Number(), 2)), doc="How far it follows the camera; 1 by default."
        ),
        "screen": Flag(doc="Fixed to the screen, for a HUD: the camera has no effect on it."),
    }
)


@dataclass(frozen=True)
class Layer:
    """The settings of layer number `order`. Higher numbers are drawn on top."""

    name: str
    order: int
    y_sort: bool = False
    parallax: tuple[float, float] = (1.0, 1.0)
    screen: bool = False


class Layers(Resource):
    """The named layers. A number that has no name is a plain layer."""

    state_key = "layers"

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, Layer] = {}
        self.revision = 0

    def add(self, name: str, **options: Any) -> Layer:
        """Name a layer; `options` are those of `LAYER_SPEC`."""
        String().check(name, ("name",))
        LAYER_SPEC.check(options)
        orders = {layer.order: layer.name for layer in self.named.values()}
        order = int(options.pop("order", max([0, *orders]) + 1))
        LAYER_SPEC.check({"order": order})
        if name in self.named:
            raise UsageError(f"there is already a layer called {name!r}")
        if order in orders:
            raise UsageError(f"layer {order} is already called {orders[order]!r}", key=("order",))
        across, down = np.broadcast_to(np.asarray(options.pop("parallax", 1), float), 2).tolist()
        flags = {key: bool(value) for key, value in options.items()}
        self.named[name] = Layer(name, order, parallax=(across, down), **flags)
        self.revision += 1
        return self.named[name]

    def order_of(self, name: str) -> int:
        """The number of the layer called `name`."""
        if name not in self.named:
            raise UnknownNameError(f"unknown layer {name!r}{suggest(name, self.named)}")
        return self.named[name].order

    def checked(self, layers: Any) -> tuple[str | int, ...]:
        """The option `layers`: a list of names and numbers. Names are kept, as a patch may renumber them."""
        ListOf(ANY_LAYER).check(layers, ("layers",))
        with under_key("layers"):
            for name in (each for each in layers if isinstance(each, str)):
                self.order_of(name)
        names = {layer.order: name for name, layer in self.named.items()}
        return tuple(str(e) if isinstance(e, str) else names.get(e, int(e)) for e in layers)

    def orders_of(self, layers: Collection[str | int]) -> set[int]:
        """The numbers of those of `layers` that there are."""
        names = {self.named[each].order for each in layers if each in self.named}
        return names | {int(each) for each in layers if not isinstance(each, str)}

    def get_state(self) -> Any:
        return [astuple(layer) for layer in self.named.values()] or None

    def hashed_state(self) -> Any:
        plain = {"name": None, "order": None, "y_sort": False, "parallax": (1, 1), "screen": False}
        return [without_defaults(asdict(each), plain) for each in self.named.values()] or None

    def set_state(self, state: Any) -> None:
        self.named = {}
        self.revision += 1
        for name, order, y_sort, parallax, screen in state or ():
            self.add(name, order=order, y_sort=y_sort, parallax=parallax, screen=screen)


class LayerField(Declared):
    """A layer's number, which may be given by its name."""

    _stores_numbers = True

    def _written(self) -> tuple[Spec, Spec | None]:
        number, _ = super()._written()
        return Either((String(), number)), number

    def _parse(self, value: Any, store: Store | None) -> Any:
        if isinstance(value, str) and store is not None:
            with under_key(self.name):
                return store.resource(Layers).order_of(value)
        return value
