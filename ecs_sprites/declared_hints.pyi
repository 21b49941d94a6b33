# Written by `python tools/write_hints.py`. Do not edit.
# mypy: disable-error-code="assignment, misc, override, overload-overlap"
from os import PathLike
from typing import Any, Generic, Literal, Self, TypedDict, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from ecs_sprites import *
from ecs_sprites.ecs.vector import Vector
from ecs_sprites.hints import *
from ecs_sprites.stage.transform import Transform
from ecs_sprites.stage.sprite.component import SpriteRef
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.motion import Motion
from ecs_sprites.plugins.lifetime import Lifetime
from ecs_sprites.plugins.hierarchy.component import Attachment
from ecs_sprites.plugins.text.component import Text
from ecs_sprites.plugins.emitters.component import Emitter
from ecs_sprites.plugins.solids.component import Body
from ecs_sprites.plugins.solids.component import SolidBox
from ecs_sprites.plugins.crowds.component import Crowd
from ecs_sprites.plugins.lights.lighting import Light

_Many = TypeVar("_Many")

class EntityTransform(Transform):
    position: Settable[Vector[float], Items[Real] | Keyed]
    rotation: Settable[float, Real | Keyed]
    scale: Settable[Vector[float], Real | Items[Real] | Keyed]
    matrix: Settable[NDArray[np.float32], Items[Items[Real]] | Keyed | None]

class EntitySpriteRef(SpriteRef):
    color: Settable[Vector[int], str | Items[Real] | Keyed]
    flip_x: Settable[bool, Truth | Keyed]
    flip_y: Settable[bool, Truth | Keyed]
    visible: Settable[bool, Truth | Keyed]
    layer: Settable[int, str | Real | Keyed]
    sort_offset: Settable[float, Real | Keyed]
    anchor: Settable[str | tuple[float, float] | None, Literal['top-left', 'top', 'top-right', 'left', 'center', 'right', 'bottom-left', 'bottom', 'bottom-right'] | Items[Real] | Keyed | None]
    blend: Settable[Literal['alpha', 'additive', 'opaque', 'cutout', 'multiply', 'screen'], Literal['alpha', 'additive', 'opaque', 'cutout', 'multiply', 'screen'] | Keyed]
    cutoff: Settable[int, Real | Keyed]
    flash: Settable[Vector[int], str | Items[Real] | Keyed]
    filter: Settable[Literal[None, 'nearest', 'linear', 'smooth'], Literal['nearest', 'linear', 'smooth'] | Keyed | None]
    crop: Settable[Vector[float] | None, Items[Real] | Keyed | None]
    outline: Settable[Vector[int], str | Items[Real] | Keyed]
    size: Settable[Vector[float] | None, Real | Items[Real] | Keyed | None]
    tiled: Settable[bool, Truth | Keyed]
    shape: Settable[Literal[None, 'rect', 'circle', 'line'], Literal['rect', 'circle', 'line'] | Keyed | None]
    corner_radius: Settable[float, Real | Keyed]
    line_width: Settable[float, Real | Keyed]
    palette: Settable[str | None, str | Keyed | None]
    material: Settable[str | None, str | Keyed | None]
    sprite: Settable[str, str | Keyed]
    frame: Settable[int, str | Real | Keyed]
    alpha: Settable[int, Real | Keyed]

class EntityAnimator(Animator):
    speed: Settable[float, Real | Keyed]
    paused: Settable[bool, Truth | Keyed]
    despawn_when_finished: Settable[bool, Truth | Keyed]
    face_velocity: Settable[bool, Truth | Keyed]
    facing: Settable[str | None, Literal['right', 'left', 'down', 'up', 'down_right', 'down_left', 'up_right', 'up_left'] | Keyed | None]
    @property
    def facing_vector(self) -> tuple[float, float]: ...
    def get(self, parameter: str) -> float: ...
    def playing(self, *actions: str | int) -> bool: ...
    @property
    def action(self) -> str | None: ...
    @property
    def frame(self) -> int: ...
    @property
    def finished(self) -> bool: ...
    @property
    def time(self) -> float: ...
    @property
    def progress(self) -> float: ...
    @property
    def queue(self) -> tuple[str, ...]: ...

class EntityMotion(Motion):
    velocity: Settable[Vector[float], Items[Real] | Keyed]
    acceleration: Settable[Vector[float], Items[Real] | Keyed]
    spin: Settable[float, Real | Keyed]
    edges: Settable[Literal[None, 'wrap', 'bounce', 'despawn'], Literal['wrap', 'bounce', 'despawn'] | Keyed | None]
    bounds: Settable[Vector[float] | None, Items[Real] | Keyed | None]
    drag: Settable[float, Real | Keyed]
    max_speed: Settable[float, Real | Keyed]

class EntityLifetime(Lifetime):
    remaining: Settable[float, Real | Keyed | None]

class EntityAttachment(Attachment):
    position: Settable[Vector[float], Items[Real] | Keyed]
    rotation: Settable[float, Real | Keyed]
    scale: Settable[Vector[float], Real | Items[Real] | Keyed]
    flip_x: Settable[bool, Truth | Keyed]
    flip_y: Settable[bool, Truth | Keyed]
    upright: Settable[bool, Truth | Keyed]
    @property
    def parent(self) -> Entity | None: ...

class EntityText(Text):
    text: Settable[str, str | Keyed | Real]
    font: Settable[str, str | Keyed | None]
    align: Settable[Literal['left', 'center', 'right'], Literal['left', 'center', 'right'] | Keyed]
    wrap: Settable[float, Real | Keyed | None]
    markup: Settable[bool, Truth | Keyed]
    shadow: Settable[Vector[int], str | Items[Real] | Keyed]
    shadow_offset: Settable[Vector[float], Items[Real] | Keyed]
    reveal: Settable[float, Real | Keyed]
    @property
    def size(self) -> tuple[int, int]: ...
    @property
    def length(self) -> int: ...

class EntityEmitter(Emitter):
    emitting: Settable[bool, Truth | Keyed]

class EntityBody(Body):
    collide: Settable[Literal['slide', 'bounce', 'turn', 'despawn', None], Literal['slide', 'bounce', 'turn', 'despawn'] | Keyed | None]
    drop: Settable[bool, Truth | Keyed]
    passes: Settable[tuple[str, ...], str | Items[str] | Keyed | None]
    @property
    def floor(self) -> Entity | None: ...
    @property
    def on_floor(self) -> bool: ...
    @property
    def on_ceiling(self) -> bool: ...
    @property
    def on_left(self) -> bool: ...
    @property
    def on_right(self) -> bool: ...
    @property
    def on_wall(self) -> bool: ...
    @property
    def crushed(self) -> bool: ...

class EntitySolidBox(SolidBox):
    solid: Settable[Literal[True, 'one_way', False], Truth | Literal['one_way'] | Keyed]
    pushable: Settable[bool, Truth | Keyed]
    solid_kind: Settable[str | None, str | Keyed | None]

class EntityCrowd(Crowd):
    separation: Settable[float, Real | Keyed]
    flow_speed: Settable[float, Real | Keyed]
    flow: Settable[str | None, str | Keyed | None]

class EntityLight(Light):
    radius: Settable[float, Real | Keyed]
    color: Settable[Vector[int], str | Items[Real] | Keyed]
    intensity: Settable[float, Real | Keyed]

class BlockTransform(Transform):
    position: Settable[NDArray[np.float32], Items[Real] | Keyed | PerMember]
    rotation: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    scale: Settable[NDArray[np.float32], Real | Items[Real] | Keyed | PerMember]
    matrix: Settable[NDArray[np.float32], Items[Items[Real]] | Keyed | None | PerMember]

class BlockSpriteRef(SpriteRef):
    color: Settable[NDArray[np.uint8], str | Items[Real] | Keyed | PerMember]
    flip_x: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    flip_y: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    visible: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    layer: Settable[NDArray[np.int16], str | Real | Keyed | PerMember]
    sort_offset: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    anchor: Settable[NDArray[np.float32], Literal['top-left', 'top', 'top-right', 'left', 'center', 'right', 'bottom-left', 'bottom', 'bottom-right'] | Items[Real] | Keyed | None | PerMember]
    blend: Settable[NDArray[Any], Literal['alpha', 'additive', 'opaque', 'cutout', 'multiply', 'screen'] | Keyed | PerMember]
    cutoff: Settable[NDArray[np.uint8], Real | Keyed | PerMember]
    flash: Settable[NDArray[np.uint8], str | Items[Real] | Keyed | PerMember]
    filter: Settable[NDArray[Any], Literal['nearest', 'linear', 'smooth'] | Keyed | None | PerMember]
    crop: Settable[NDArray[np.float32], Items[Real] | Keyed | None | PerMember]
    outline: Settable[NDArray[np.uint8], str | Items[Real] | Keyed | PerMember]
    size: Settable[NDArray[np.float32], Real | Items[Real] | Keyed | None | PerMember]
    tiled: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    shape: Settable[NDArray[Any], Literal['rect', 'circle', 'line'] | Keyed | None | PerMember]
    corner_radius: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    line_width: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    palette: Settable[NDArray[Any], str | Keyed | None | PerMember]
    material: Settable[NDArray[Any], str | Keyed | None | PerMember]
    sprite: Settable[NDArray[Any], str | Keyed | PerMember]
    frame: Settable[NDArray[np.integer], str | Real | Keyed | PerMember]
    alpha: Settable[NDArray[np.integer], Real | Keyed | PerMember]

class BlockAnimator(Animator):
    speed: Settable[NDArray[np.float64], Real | Keyed | PerMember]
    paused: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    despawn_when_finished: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    face_velocity: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    facing: Settable[NDArray[Any], Literal['right', 'left', 'down', 'up', 'down_right', 'down_left', 'up_right', 'up_left'] | Keyed | None | PerMember]
    @property
    def facing_vector(self) -> NDArray[Any]: ...
    def get(self, parameter: str) -> NDArray[np.floating]: ...
    def playing(self, *actions: str | int) -> Mask: ...
    @property
    def action(self) -> NDArray[Any]: ...
    @property
    def frame(self) -> NDArray[np.integer]: ...
    @property
    def finished(self) -> Mask: ...
    @property
    def time(self) -> NDArray[np.floating]: ...
    @property
    def progress(self) -> NDArray[np.floating]: ...
    @property
    def queue(self) -> NDArray[Any]: ...

class BlockMotion(Motion):
    velocity: Settable[NDArray[np.float32], Items[Real] | Keyed | PerMember]
    acceleration: Settable[NDArray[np.float32], Items[Real] | Keyed | PerMember]
    spin: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    edges: Settable[NDArray[Any], Literal['wrap', 'bounce', 'despawn'] | Keyed | None | PerMember]
    bounds: Settable[NDArray[np.float32], Items[Real] | Keyed | None | PerMember]
    drag: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    max_speed: Settable[NDArray[np.float32], Real | Keyed | PerMember]

class BlockLifetime(Lifetime):
    remaining: Settable[NDArray[np.floating], Real | Keyed | None | PerMember]

class BlockAttachment(Attachment):
    position: Settable[NDArray[np.float32], Items[Real] | Keyed | PerMember]
    rotation: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    scale: Settable[NDArray[np.float32], Real | Items[Real] | Keyed | PerMember]
    flip_x: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    flip_y: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    upright: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    @property
    def parent(self) -> list[Entity | None]: ...

class BlockText(Text):
    text: Settable[NDArray[Any], str | Keyed | Real | PerMember]
    font: Settable[NDArray[Any], str | Keyed | None | PerMember]
    align: Settable[NDArray[Any], Literal['left', 'center', 'right'] | Keyed | PerMember]
    wrap: Settable[NDArray[np.float32], Real | Keyed | None | PerMember]
    markup: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    shadow: Settable[NDArray[np.uint8], str | Items[Real] | Keyed | PerMember]
    shadow_offset: Settable[NDArray[np.float32], Items[Real] | Keyed | PerMember]
    reveal: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    @property
    def size(self) -> NDArray[Any]: ...
    @property
    def length(self) -> NDArray[np.integer]: ...

class BlockEmitter(Emitter):
    emitting: Settable[NDArray[np.bool], Truth | Keyed | PerMember]

class BlockBody(Body):
    collide: Settable[NDArray[Any], Literal['slide', 'bounce', 'turn', 'despawn'] | Keyed | None | PerMember]
    drop: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    passes: Settable[NDArray[Any], str | Items[str] | Keyed | None | PerMember]
    @property
    def floor(self) -> NDArray[Any]: ...
    @property
    def on_floor(self) -> Mask: ...
    @property
    def on_ceiling(self) -> Mask: ...
    @property
    def on_left(self) -> Mask: ...
    @property
    def on_right(self) -> Mask: ...
    @property
    def on_wall(self) -> Mask: ...
    @property
    def crushed(self) -> Mask: ...

class BlockSolidBox(SolidBox):
    solid: Settable[NDArray[Any], Truth | Literal['one_way'] | Keyed | PerMember]
    pushable: Settable[NDArray[np.bool], Truth | Keyed | PerMember]
    solid_kind: Settable[NDArray[Any], str | Keyed | None | PerMember]

class BlockCrowd(Crowd):
    separation: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    flow_speed: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    flow: Settable[NDArray[Any], str | Keyed | None | PerMember]

class BlockLight(Light):
    radius: Settable[NDArray[np.float32], Real | Keyed | PerMember]
    color: Settable[NDArray[np.uint8], str | Items[Real] | Keyed | PerMember]
    intensity: Settable[NDArray[np.float32], Real | Keyed | PerMember]

class ComponentViews:
    @overload
    def _on_entity(self: Transform) -> EntityTransform: ...
    @overload
    def _on_entity(self: SpriteRef) -> EntitySpriteRef: ...
    @overload
    def _on_entity(self: Animator) -> EntityAnimator: ...
    @overload
    def _on_entity(self: Motion) -> EntityMotion: ...
    @overload
    def _on_entity(self: Lifetime) -> EntityLifetime: ...
    @overload
    def _on_entity(self: Attachment) -> EntityAttachment: ...
    @overload
    def _on_entity(self: Text) -> EntityText: ...
    @overload
    def _on_entity(self: Emitter) -> EntityEmitter: ...
    @overload
    def _on_entity(self: Body) -> EntityBody: ...
    @overload
    def _on_entity(self: SolidBox) -> EntitySolidBox: ...
    @overload
    def _on_entity(self: Crowd) -> EntityCrowd: ...
    @overload
    def _on_entity(self: Light) -> EntityLight: ...
    @overload
    def _on_entity(self) -> Self: ...
    @overload
    def _on_block(self: Transform) -> BlockTransform: ...
    @overload
    def _on_block(self: SpriteRef) -> BlockSpriteRef: ...
    @overload
    def _on_block(self: Animator) -> BlockAnimator: ...
    @overload
    def _on_block(self: Motion) -> BlockMotion: ...
    @overload
    def _on_block(self: Lifetime) -> BlockLifetime: ...
    @overload
    def _on_block(self: Attachment) -> BlockAttachment: ...
    @overload
    def _on_block(self: Text) -> BlockText: ...
    @overload
    def _on_block(self: Emitter) -> BlockEmitter: ...
    @overload
    def _on_block(self: Body) -> BlockBody: ...
    @overload
    def _on_block(self: SolidBox) -> BlockSolidBox: ...
    @overload
    def _on_block(self: Crowd) -> BlockCrowd: ...
    @overload
    def _on_block(self: Light) -> BlockLight: ...
    @overload
    def _on_block(self) -> Self: ...

class SpawnKeywords(TypedDict, Generic[_Many], total=False):
    position: Items[Real] | Keyed | _Many
    """Where the anchor lands, as [x, y] in pixels; y is down."""
    rotation: Real | Keyed | _Many
    """Degrees, clockwise."""
    scale: Real | Items[Real] | Keyed | _Many
    """A factor, or one each for x and y."""
    matrix: Items[Items[Real]] | Keyed | None | _Many
    """An affine map, as [[a, b, x], [c, d, y]], after scale and rotation; or 2x2, or 3x3."""
    frame: str | Real | Keyed | _Many
    """A frame's name or number. With no action, it stays on it."""
    color: str | Items[Real] | Keyed | _Many
    """Multiplies the art, alpha included."""
    alpha: Real | Keyed | _Many
    """Opacity from 0 to 255, in place of the colour's."""
    flip_x: Truth | Keyed | _Many
    """Mirror left and right, about the anchor."""
    flip_y: Truth | Keyed | _Many
    """Mirror top and bottom, about the anchor."""
    visible: Truth | Keyed | _Many
    """Whether it is drawn; true by default."""
    layer: str | Real | Keyed | _Many
    """A layer's name or number; higher is on top."""
    anchor: Literal['top-left', 'top', 'top-right', 'left', 'center', 'right', 'bottom-left', 'bottom', 'bottom-right'] | Items[Real] | Keyed | None | _Many
    """In place of the sprite's: a name, or [x, y] in pixels."""
    blend: Literal['alpha', 'additive', 'opaque', 'cutout', 'multiply', 'screen'] | Keyed | _Many
    """How it is mixed with what is behind it; alpha by default."""
    cutoff: Real | Keyed | _Many
    """With the cutout blend, the least alpha that is drawn; 128 by default."""
    flash: str | Items[Real] | Keyed | _Many
    """A colour that replaces the art's, as far as its alpha says."""
    filter: Literal['nearest', 'linear', 'smooth'] | Keyed | None | _Many
    """How it is sampled, in place of the sprite's filter."""
    crop: Items[Real] | Keyed | None | _Many
    """The only part of the frame that is drawn: [x, y, width, height]."""
    outline: str | Items[Real] | Keyed | _Many
    """The colour of a line round it; transparent by default."""
    size: Real | Items[Real] | Keyed | None | _Many
    """Width and height in pixels, that the frame is stretched, sliced or tiled to, before scaling."""
    tiled: Truth | Keyed | _Many
    """Fill its size by repeating the art."""
    shape: Literal['rect', 'circle', 'line'] | Keyed | None | _Many
    """A shape of its size and colour, in place of art."""
    corner_radius: Real | Keyed | _Many
    """Pixels by which a rect's or a line's corners are rounded."""
    line_width: Real | Keyed | _Many
    """Pixels of a shape's edge that are drawn, or that have the outline's colour; 0 fills it."""
    palette: str | Keyed | None | _Many
    """The name of a palette whose colours take the place of the art's."""
    material: str | Keyed | None | _Many
    """The name of a material: GLSL that colours it."""
    sort_offset: Real | Keyed | _Many
    """World pixels added to the y by which a y-sorted layer sorts it."""
    action: str | Real | Items[str | Real] | Keyed | None
    """An action's name or number, or a list to play in turn; the sprite's first by default."""
    phase: Real | Keyed | _Many
    """How far into the action it starts, from 0 to 1."""
    speed: Real | Keyed | _Many
    """A factor on the animation's time, from 0 to 1000."""
    paused: Truth | Keyed | _Many
    """Whether the animation is paused."""
    despawn_when_finished: Truth | Keyed | _Many
    """Despawn at the end of the step in which the last action finishes."""
    facing: Literal['right', 'left', 'down', 'up', 'down_right', 'down_left', 'up_right', 'up_left'] | Keyed | None | _Many
    """Which way it faces, or the nearest of its sprite's directions."""
    face_velocity: Truth | Keyed | _Many
    """Turn to face its velocity in every step."""
    velocity: Items[Real] | Keyed | _Many
    """Pixels a second."""
    acceleration: Items[Real] | Keyed | _Many
    """Pixels a second, each second; added to the velocity before the move."""
    spin: Real | Keyed | _Many
    """Degrees a second, clockwise."""
    edges: Literal['wrap', 'bounce', 'despawn'] | Keyed | None | _Many
    """What happens when the position leaves the bounds."""
    bounds: Items[Real] | Keyed | None | _Many
    """[x, y, width, height] in pixels, for edges; the window by default."""
    drag: Real | Keyed | _Many
    """How fast the velocity dies away: to 37% in 1 / drag seconds."""
    max_speed: Real | Keyed | _Many
    """The top speed in pixels a second; none by default."""
    lifetime: Real | Keyed | None | _Many
    """Seconds until it is despawned."""
    parent: str | Entity | Block | tuple[Block, Any] | None
    """The name of the entity or group that it follows; its transform is then local."""
    socket: str | None
    """The point of the parent's current frame that it follows."""
    upright: Truth | Keyed | _Many
    """Follow the parent's position alone, not its rotation, scale and flips."""
    tweens: Items[Keyed] | None
    """Gradual changes of its numeric fields."""
    text: str | Keyed | Real | _Many
    """Text to show; a line ends at each newline."""
    font: str | Keyed | None | _Many
    """The name of its font; the built-in one by default."""
    align: Literal['left', 'center', 'right'] | Keyed | _Many
    """How its lines line up; with no anchor, also which side is at its position."""
    wrap: Real | Keyed | None | _Many
    """The most pixels that a line may be wide, before scaling; 0 for no limit."""
    markup: Truth | Keyed | _Many
    """Read [color=red] and [/color] in its text; false by default."""
    shadow: str | Items[Real] | Keyed | _Many
    """The colour of its text's shadow; transparent by default."""
    shadow_offset: Items[Real] | Keyed | _Many
    """Pixels from the text to its shadow; [1, 1] by default."""
    reveal: Real | Keyed | _Many
    """How many of its text's characters are shown; all by default."""
    emitter: Keyed | None
    """Makes particles. Other keys are those of an entity; position is an offset from the emitter."""
    collide: Literal['slide', 'bounce', 'turn', 'despawn'] | Keyed | None | _Many
    """What a hit on a solid does: slide along it, bounce off it, turn back at walls, or despawn."""
    passes: str | Items[str] | Keyed | None | _Many
    """The kinds of solid that it goes through; see solid_kind."""
    solid: Truth | Literal['one_way'] | Keyed | _Many
    """Its body box stops, pushes and carries bodies; with one_way, from above."""
    pushable: Truth | Keyed | _Many
    """A body that walks into it pushes it, and any row of such behind it."""
    solid_kind: str | Keyed | None | _Many
    """A name by which bodies, rays and paths can go through it; see passes."""
    timers: Items[Keyed] | None
    """Timers that are tied to it."""
    separation: Real | Keyed | _Many
    """A radius in pixels about its position, which others that have one keep out of."""
    flow: str | Keyed | None | _Many
    """The name of a flow field, which sets its velocity in every step."""
    flow_speed: Real | Keyed | _Many
    """Pixels a second along its flow field; 60 by default."""
    light_radius: Real | Keyed | _Many
    """World pixels that its light reaches; 64 by default."""
    light_color: str | Items[Real] | Keyed | _Many
    """The colour of its light; white by default."""
    light_intensity: Real | Keyed | _Many
    """Multiplies the colour of its light; 1 by default."""

class MemberKeywords(SpawnKeywords[_Many], total=False):
    sprite: str | Keyed | _Many
    """The name of one of the world's sprites."""

class SpriteKeywords(TypedDict, total=False):
    grid: Whole | Items[Whole] | None
    """Cut the image into cells of [width, height] pixels, row by row."""
    margin: Whole | Items[Whole] | None
    """Pixels before the grid's first column and row."""
    spacing: Whole | Items[Whole] | None
    """Pixels between the grid's cells."""
    origin: Items[Whole] | None
    """Where on the image the grid starts; the margin is added to it."""
    rows: Items[Whole] | None
    """How many frames each row of the grid has, such as [3, 4]."""
    rects: Items[Items[Whole]] | None
    """Frames as [x, y, width, height] on the image."""
    parts: Keyed | Items[Items[Whole] | Keyed] | str | PathLike[str] | None
    """Named or numbered rectangles of the image, or the path of a file that lists them."""
    color_key: str | Items[Whole] | Literal['corner'] | None
    'The colour that stands for transparent; "corner" takes the top left pixel\'s.'
    layers: str | Items[str] | PathLike[str] | None
    'The Aseprite layers or groups to draw, such as "body/arm".'
    slice: str | None
    """The name of an Aseprite slice: the frames are cut down to it."""
    nine_slice: Whole | Items[Whole] | None
    """Pixels at [left, top, right, bottom] that keep their size when an entity has a size."""
    anchor: Literal['top-left', 'top', 'top-right', 'left', 'center', 'right', 'bottom-left', 'bottom', 'bottom-right'] | Items[Real] | None
    """The point that lands on the position: a name, or [x, y] in pixels."""
    filter: Literal['nearest', 'linear', 'smooth'] | None
    """How it is sampled when scaled; nearest by default."""
    fps: Real | None
    """For actions that have none of their own. Frames a second; 10 if no timing is given."""
    durations: Real | Items[Real] | None
    """For actions that have none of their own. Seconds for every frame, or for each."""
    holds: Whole | Items[Whole] | None
    """For actions that have none of their own. Fixed steps for every frame, or for each."""
    mode: Literal['loop', 'once', 'pingpong'] | None
    """For actions that have none of their own. What happens after the last frame; loop by default."""
    reverse: Truth | None
    """For actions that have none of their own. Start from the far end."""
    repeat: Whole | None
    """For actions that have none of their own. Finish after this many passes; each way of a ping-pong is one."""
    actions: Keyed | None
    """Animations by name."""
    directions: Items[Literal['right', 'left', 'down', 'up', 'down_right', 'down_left', 'up_right', 'up_left']] | None
    """The directions that the art shows, in its order. A side that is left out is the other, mirrored."""
    directions_in: Literal['rows', 'columns'] | None
    """Whether a sheet has a row for each direction (the default) or a column."""
    boxes: Keyed | None
    'Named [x, y, width, height] boxes: one for all frames, or by frame as in { "2-3" = [...] }.'
    points: Keyed | None
    'Named [x, y] points: one for all frames, or by frame as in { "2-3" = [...] }.'
    body: Items[Real] | Literal['auto'] | None
    """The box that doesn't change with the frame, on frame 0; auto fits it to the art."""
    machine: Keyed | None
    """A state machine that chooses the action."""
    sounds: Keyed | None
    'The sound that each marker plays: hit = "clang".'

class CanvasKeywords(TypedDict, total=False):
    anchor: Literal['top-left', 'top', 'top-right', 'left', 'center', 'right', 'bottom-left', 'bottom', 'bottom-right'] | Items[Real]
    """"""
    filter: Literal['nearest', 'linear', 'smooth']
    """"""

class DialogueKeywords(TypedDict, total=False):
    font: str | None
    """The font of its text."""
    scale: Real | None
    """The scale of its text; 1 by default."""
    panel: str | None
    """A nine-slice sprite behind it all, in place of a plain rectangle."""
    button: str | None
    """A nine-slice sprite behind each item, in place of a plain rectangle."""
    color: str | Items[Whole] | None
    """The colour of its text."""
    focus_color: str | Items[Whole] | None
    """The colour of the item that has the focus."""
    button_color: str | Items[Whole] | None
    """The colour, or the tint, behind each item."""
    panel_color: str | Items[Whole] | None
    """The colour, or the tint, of the panel."""
    speaker_color: str | Items[Whole] | None
    """The colour of the speaker's name; focus_color by default."""
    side: Literal['bottom', 'top'] | None
    """Where the box is; at the bottom by default."""
    lines: Whole | None
    """The lines of a page; 3 by default."""
    margin: Real | None
    """Pixels between the box and the view's edges."""
    speed: Real | None
    """Letters a second; 40 by default, and 0 for all at once."""
    markup: Truth | None
    """Read [color=red] and [/color] in its text; false by default."""
    sounds: Keyed | None
    """Sounds, by their cause."""
    passes: Items[str] | None
    """Keys and actions that the game still sees; Esc and Start by default."""

class EffectKeywords(TypedDict, total=False):
    code: str | None
    """The GLSL itself, in place of a file."""
    uniforms: Keyed | None
    """Values for the uniforms that it declares."""
    enabled: Truth | None
    """Whether it is applied; true by default."""

class GridKeywords(TypedDict, total=False):
    position: Items[Real]
    """Where its top left corner goes, in world pixels."""
    name: str
    """Its key in world.grids."""
    one_way: Truth
    """Its cells only stop bodies that are falling."""
    solid_kind: str
    """A name by which bodies, rays and paths can go through it; see passes."""

class LayerKeywords(TypedDict, total=False):
    order: Whole
    """Its number; by default, one above 0 and all so far."""
    y_sort: Truth
    """Draw sprites with a larger y on top."""
    parallax: Real | Items[Real]
    """How far it follows the camera; 1 by default."""
    screen: Truth
    """Fixed to the screen, for a HUD: the camera has no effect on it."""

class MapKeywords(TypedDict, total=False):
    name: str
    """Its key in world.maps; the file's stem by default."""
    position: Items[Real]
    """Where the map's (0, 0) goes, in world pixels."""
    order: Whole
    """The number of its lowest layer; by default, all are below 0."""
    solid: str | Items[str]
    """The layers or groups whose tiles and objects stop bodies."""
    one_way: str | Items[str]
    """The layers or groups that only stop bodies that are falling."""
    shapes: Truth
    """Solid tiles stop bodies by their collision shapes; true by default."""
    spawn: Truth
    """Spawn each object whose class names a template from it, with its properties as keys."""
    y_sort: str | Items[str]
    """The layers or groups that draw sprites with a larger y on top."""
    background: Truth
    """Fill the map's area with its background colour, if it has one; true by default."""

class MaterialKeywords(TypedDict, total=False):
    code: str | None
    """The GLSL itself, in place of a file."""
    uniforms: Keyed | None
    """Values for the uniforms that it declares."""
    enabled: Truth | None
    """Whether it is applied; true by default."""
    inputs: Keyed | None
    'For each `in` variable, a field such as "Burning.heat" or "velocity".'

class MenuKeywords(TypedDict, total=False):
    items: Items[Keyed | str]
    """Its buttons, toggles and sliders. A string is a button's name."""
    position: Items[Real]
    """Its centre on the screen; the view's centre by default."""
    direction: Literal['column', 'row']
    """How the items line up; a column by default."""
    columns: Whole
    """How many items lie side by side."""
    rows: Whole
    """How many rows show at once; by default, all that fit."""
    item_size: Items[Real]
    """Each item's width and height; by default they suit the items."""
    gap: Real
    """Pixels between the items; twice that lies round them."""
    scale: Real
    """The scale of its text; 1 by default."""
    font: str
    """The font of its text."""
    panel: str
    """A nine-slice sprite behind it all, in place of a plain rectangle."""
    button: str
    """A nine-slice sprite behind each item, in place of a plain rectangle."""
    color: str | Items[Whole]
    """The colour of its text."""
    focus_color: str | Items[Whole]
    """The colour of the item that has the focus."""
    button_color: str | Items[Whole]
    """The colour, or the tint, behind each item."""
    panel_color: str | Items[Whole]
    """The colour, or the tint, of the panel."""
    sounds: Keyed
    """Sounds for moving and for choosing."""
    back: str
    """The item that Esc or a pad's B chooses."""
    visible: Truth
    """A hidden menu takes no input."""

class TweenKeywords(TypedDict, total=False):
    to: Any | None
    """The value at its end."""
    by: Any | None
    """How much it has added at its end, on top of any other change."""
    start: Any | None
    """With to, the value at its beginning; by default, whatever the value is then."""
    duration: Real | Keyed | PerMember | None
    """Seconds for one pass; by default, the rest of the entity's lifetime."""
    delay: Real | Keyed | PerMember | None
    """Seconds before it begins."""
    easing: Literal['linear', 'sine_in', 'sine_out', 'sine_in_out', 'quad_in', 'quad_out', 'quad_in_out', 'cubic_in', 'cubic_out', 'cubic_in_out', 'expo_in', 'expo_out', 'expo_in_out', 'back_in', 'back_out', 'back_in_out', 'elastic_in', 'elastic_out', 'elastic_in_out', 'bounce_in', 'bounce_out', 'bounce_in_out'] | None
    """How it speeds up and slows down; linear by default."""
    mode: Literal['once', 'loop', 'pingpong'] | None
    """once by default, or loop if there is a repeat."""
    repeat: Real | Keyed | PerMember | None
    """Passes until it ends; each way of a ping-pong is one."""
    phase: Real | Keyed | PerMember | None
    """How far into its cycle it begins, from 0 to 1."""

class ViewKeywords(TypedDict, total=False):
    position: Items[Real] | None
    """The world point at the view's centre."""
    zoom: Real | None
    """Screen pixels for each world pixel."""
    rotation: Real | None
    """Degrees that the camera is turned clockwise; the world turns the other way."""
    follow: str | Entity | None
    """The name of an entity to keep in view."""
    smoothing: Real | None
    """Seconds in which it closes 63% of the way to what it follows."""
    dead_zone: Items[Real] | None
    """Width and height, in world pixels, in which what it follows moves freely."""
    bounds: Items[Real] | None
    """x, y, width and height that the view stays inside."""
    snap: Truth | None
    """Draw the camera and every sprite at whole world pixels."""
    layers: Items[str | Whole] | None
    """The layers that it shows; by default, all but the HUD."""
    background: str | Items[Whole] | None
    """The colour behind what it shows; by default, the world's."""
    shown: Truth | None
    """Whether it is drawn; true by default."""

class DrawKeywords(TypedDict, total=False):
    rotation: Real | Keyed | PerMember
    """Degrees, clockwise."""
    scale: Real | Items[Real] | Keyed | PerMember
    """A factor, or one each for x and y."""
    matrix: Items[Items[Real]] | Keyed | None | PerMember
    """An affine map, as [[a, b, x], [c, d, y]], after scale and rotation; or 2x2, or 3x3."""
    frame: str | Real | Keyed | PerMember
    """A frame's name or number. With no action, it stays on it."""
    color: str | Items[Real] | Keyed | PerMember
    """Multiplies the art, alpha included."""
    alpha: Real | Keyed | PerMember
    """Opacity from 0 to 255, in place of the colour's."""
    flip_x: Truth | Keyed | PerMember
    """Mirror left and right, about the anchor."""
    flip_y: Truth | Keyed | PerMember
    """Mirror top and bottom, about the anchor."""
    visible: Truth | Keyed | PerMember
    """Whether it is drawn; true by default."""
    layer: str | Real | Keyed | PerMember
    """A layer's name or number; higher is on top."""
    anchor: Literal['top-left', 'top', 'top-right', 'left', 'center', 'right', 'bottom-left', 'bottom', 'bottom-right'] | Items[Real] | Keyed | None | PerMember
    """In place of the sprite's: a name, or [x, y] in pixels."""
    blend: Literal['alpha', 'additive', 'opaque', 'cutout', 'multiply', 'screen'] | Keyed | PerMember
    """How it is mixed with what is behind it; alpha by default."""
    cutoff: Real | Keyed | PerMember
    """With the cutout blend, the least alpha that is drawn; 128 by default."""
    flash: str | Items[Real] | Keyed | PerMember
    """A colour that replaces the art's, as far as its alpha says."""
    filter: Literal['nearest', 'linear', 'smooth'] | Keyed | None | PerMember
    """How it is sampled, in place of the sprite's filter."""
    crop: Items[Real] | Keyed | None | PerMember
    """The only part of the frame that is drawn: [x, y, width, height]."""
    outline: str | Items[Real] | Keyed | PerMember
    """The colour of a line round it; transparent by default."""
    size: Real | Items[Real] | Keyed | None | PerMember
    """Width and height in pixels, that the frame is stretched, sliced or tiled to, before scaling."""
    tiled: Truth | Keyed | PerMember
    """Fill its size by repeating the art."""
    shape: Literal['rect', 'circle', 'line'] | Keyed | None | PerMember
    """A shape of its size and colour, in place of art."""
    corner_radius: Real | Keyed | PerMember
    """Pixels by which a rect's or a line's corners are rounded."""
    line_width: Real | Keyed | PerMember
    """Pixels of a shape's edge that are drawn, or that have the outline's colour; 0 fills it."""
    palette: str | Keyed | None | PerMember
    """The name of a palette whose colours take the place of the art's."""
    material: str | Keyed | None | PerMember
    """The name of a material: GLSL that colours it."""
    sort_offset: Real | Keyed | PerMember
    """World pixels added to the y by which a y-sorted layer sorts it."""
    on: Entity | Block | None

class DrawTextKeywords(DrawKeywords, total=False):
    font: str | Keyed | None | PerMember
    """The name of its font; the built-in one by default."""
    align: Literal['left', 'center', 'right'] | Keyed | PerMember
    """How its lines line up; with no anchor, also which side is at its position."""
    wrap: Real | Keyed | None | PerMember
    """The most pixels that a line may be wide, before scaling; 0 for no limit."""
    markup: Truth | Keyed | PerMember
    """Read [color=red] and [/color] in its text; false by default."""
    shadow: str | Items[Real] | Keyed | PerMember
    """The colour of its text's shadow; transparent by default."""
    shadow_offset: Items[Real] | Keyed | PerMember
    """Pixels from the text to its shadow; [1, 1] by default."""
    reveal: Real | Keyed | PerMember
    """How many of its text's characters are shown; all by default."""
