"""What an entity looks like: the world's sprites and layers, and the boxes and points of frames."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.assets.options import SPRITE_SPEC
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.ecs import (
    DEFINING,
    FAULTS,
    HASHING,
    LABELLING,
    MATCHING,
    SPAWNING,
    Component,
    Plugin,
    Section,
    Store,
    Table,
    all_below,
    qualified_name,
)
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.spec import Keys
from ecs_sprites.stage.sprite.component import (
    ALPHA,
    BLANK,
    FRAME,
    INDEX,
    MATERIALS,
    SHAPE,
    SPRITE,
    SPRITE_CHANGED,
    SpriteRef,
)
from ecs_sprites.stage.sprite.drawing import (
    DRAWING,
    NEEDS_GL,
    OUTLINING,
    PAINTED,
    SortKeys,
    extension,
    sort_keys,
)
from ecs_sprites.stage.sprite.fields import ANCHOR_FRACTION, LENGTH, on_frame, resolve_anchors
from ecs_sprites.stage.sprite.geometry import BODY, Geometry, affine, frame_sizes, whole_crops
from ecs_sprites.stage.sprite.layers import ANY_LAYER, LAYER_SPEC, Layer, Layers
from ecs_sprites.stage.sprite.library import Library
from ecs_sprites.stage.sprite.matching import (
    GONE,
    Renumbering,
    match_art,
    sprites_of_later_members,
)
from ecs_sprites.stage.sprite.palettes import PALETTE_SPEC, Palettes, Swaps, swapped
from ecs_sprites.stage.sprite.saving import freed_name, is_bare
from ecs_sprites.stage.sprite.scene import SpriteRules, load_layers, load_palettes, load_sprites
from ecs_sprites.stage.transform import UNSET


def _settle_sprite(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    looks = parts.get(SpriteRef, {})
    if len(looks) == 1 and looks.get("sprite", "") is None:  # as a template may say
        del parts[SpriteRef]
    elif looks.get("shape") is not None and (looks.get("sprite") is None or str(looks["sprite"]) == BLANK):
        if looks.get("size") is None:
            raise InvalidValueError("a shape needs a size: its width and height in pixels", key=("shape",))
        store.resource(Library).need(SHAPE, _shape_sprite)
        looks["sprite"] = SHAPE


def _shape_sprite() -> SpriteDef:
    return SpriteDef((Frame("0", np.zeros((1, 1, 4), np.uint8), (1, 1)),), name=SHAPE)


def _faults(store: Store) -> Iterator[str]:
    for table in store.tables_with(SpriteRef):
        if not all_below(table.read(SPRITE), len(store.resource(Library).sprites)):
            yield "an entity has an unknown sprite"


def _define(store: Store, defined: dict[str, Any]) -> None:
    defined[Layers.state_key] = store.resource(Layers).get_state() or []


def _hash_sprites(store: Store, components: tuple[type, ...], columns: dict[Any, np.ndarray]) -> None:
    if SpriteRef in components and (numbers := store.resource(Library).hashed_numbers()) is not None:
        columns[SPRITE] = np.asarray(numbers[columns.get(SPRITE, SPRITE.default)])


def _label(store: Store, table: Table) -> Any:
    if SpriteRef not in table.components:
        return None
    if table.uid is None:
        return np.array(store.resource(Library).names, object).take(table.read(SPRITE), mode="clip")
    name = table.template.get(qualified_name(SpriteRef), {}).get("sprite")
    return name if isinstance(name, str) else None


_LAYERS = Keys(others=LAYER_SPEC, doc="Layers by name, from back to front.")
_SPRITES = Keys(others=SPRITE_SPEC, doc="Sprites by name.")
_PALETTES = Keys(others=PALETTE_SPEC, doc="Palettes by name.")
PLUGIN = Plugin(
    "sprite",
    components=(SpriteRef,),
    resources=(Library, Layers, Palettes),
    hooks={
        SPAWNING: _settle_sprite,
        FAULTS: _faults,
        DEFINING: _define,
        MATCHING: match_art,
        HASHING: _hash_sprites,
        LABELLING: _label,
        UNSET: lambda store: {SpriteRef.size: frame_sizes, SpriteRef.crop: whole_crops},
    },
    sections=(
        Section("layers", _LAYERS, load_layers, keyword="layer", resource=Layers),
        Section("sprites", _SPRITES, load_sprites, keyword="sprite", resource=Library),
        Section("palettes", _PALETTES, load_palettes, keyword="palette", resource=Palettes, built_in=("",)),
    ),
    rules=SpriteRules,
)
