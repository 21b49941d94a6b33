"""What only type checkers see. The part that comes from declarations is in declared_hints.pyi."""

# mypy: disable-error-code="override, overload-overlap"
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Generic, Protocol, TypeAlias, TypeVar, overload

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from ecs_sprites import declared_hints as declared
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.vector import Real as Real
from ecs_sprites.entities import Block, Entity, _Parts, _Registered

_T = TypeVar("_T")
_Read_co = TypeVar("_Read_co", covariant=True)
_Given_contra = TypeVar("_Given_contra", contravariant=True)

Whole: TypeAlias = int | np.integer
Truth: TypeAlias = Whole | np.bool_
Items: TypeAlias = Sequence[_T] | np.ndarray
Keyed: TypeAlias = Mapping[Any, Any]
"""A table of keys; for a field, ``{"min": ..., "max": ...}`` or ``{"choice": [...]}``."""
PerMember: TypeAlias = list[Any] | tuple[Any, ...] | range | np.ndarray
Point: TypeAlias = Sequence[Real]
Points: TypeAlias = Sequence[Items[Real]]
Many: TypeAlias = Block | Sequence[Entity | Block]
Targets: TypeAlias = Entity | Many
Mask: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
Color: TypeAlias = str | Items[Whole]
"""A CSS name, ``"#rrggbb"`` with or without alpha, or three or four numbers from 0 to 255."""
Where: TypeAlias = Truth | Items[Truth]
"""A mask over a group's members, or their indices."""
Numbers: TypeAlias = Real | Items[Real]
"""One for all, or one for each."""
Seconds: TypeAlias = Numbers | Keyed
Coordinates: TypeAlias = Point | Points | np.ndarray
Places: TypeAlias = Coordinates | Entity | Block
"""One point or many. An entity or a group stands for its positions."""
Goal: TypeAlias = Places | str | Sequence[Point | np.ndarray | Entity | Block | str]
Rects: TypeAlias = Items[Numbers] | Entity | Block
Cells: TypeAlias = str | Items[str | Items[Truth]]
"""By row and column: booleans, or strings of "#" and "."."""
Costs: TypeAlias = Items[Items[Real]]
Parent: TypeAlias = Entity | Block | str | tuple[Block | str, Where]
Property: TypeAlias = str | Field
Kinds: TypeAlias = type | Iterable[type]
Picture: TypeAlias = str | SpriteDef | Image | np.ndarray

class Settable(Generic[_Read_co, _Given_contra]):
    """An attribute that reads as one type and can be given others."""

    def __get__(self, view: object, owner: Any = None) -> _Read_co: ...
    def __set__(self, view: object, value: _Given_contra) -> None: ...

class OnEntity(Protocol[_Read_co]):
    """A component, with what it is on one entity."""

    def _on_entity(self) -> _Read_co: ...

class OnBlock(Protocol[_Read_co]):
    """A component, with what it is on a group or a block."""

    def _on_block(self) -> _Read_co: ...

Kind: TypeAlias = type[OnBlock[_T]]

class EntityParts(_Registered):
    @property
    def transform(self) -> declared.EntityTransform: ...
    @property
    def sprite_ref(self) -> declared.EntitySpriteRef: ...
    @property
    def animator(self) -> declared.EntityAnimator: ...
    @property
    def motion(self) -> declared.EntityMotion: ...
    @overload
    def get(self, kind: type[OnEntity[_T]]) -> _T: ...
    @overload
    def get(self, kind: type[_T]) -> _T: ...
    def box(self, name: str = ...) -> tuple[float, float, float, float] | None: ...
    def corners(self, name: str = ...) -> tuple[tuple[float, float], ...] | None: ...
    def point(self, name: str) -> tuple[float, float] | None: ...
    def _on_block(self) -> Block: ...  # `Entity` in a query

class BlockParts(_Parts):
    @property
    def transform(self) -> declared.BlockTransform: ...
    @property
    def sprite_ref(self) -> declared.BlockSpriteRef: ...
    @property
    def animator(self) -> declared.BlockAnimator: ...
    @property
    def motion(self) -> declared.BlockMotion: ...
    @overload
    def get(self, kind: type[OnBlock[_T]]) -> _T: ...
    @overload
    def get(self, kind: type[_T]) -> _T: ...
    def box(self, name: str = ...) -> NDArray[np.floating]: ...
    def corners(self, name: str = ...) -> NDArray[np.floating]: ...
    def point(self, name: str) -> NDArray[np.floating]: ...
