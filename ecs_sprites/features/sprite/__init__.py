"""What an entity looks like: the world's sprites and layers, and the boxes and points of frames."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from ecs_sprites.assets.options import SPRITE_SPEC
from ecs_sprites.core.component import Component
from ecs_sprites.core.feature import FAULTS, SPAWNING, Feature, Section
from ecs_sprites.core.lookup import all_below
from ecs_sprites.core.store import Store
from ecs_sprites.features.sprite.component import SPRITE, SpriteRef
from ecs_sprites.features.sprite.layers import LAYER_SPEC, Layers
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.features.sprite.scene import SpriteRules, load_layers, load_sprites
from ecs_sprites.spec import Keys


def _drop_no_sprite(store: Store, parts: dict[type[Component], dict[str, Any]]) -> None:
    looks = parts.get(SpriteRef, {})
    if len(looks) == 1 and looks.get("sprite", "") is None:  # as a template may say
        del parts[SpriteRef]


def _faults(store: Store) -> Iterator[str]:
    for table in store.tables_with(SpriteRef):
        if not all_below(table.read(SPRITE), len(store.resource(Library).sprites)):
            yield "an entity has an unknown sprite"


FEATURE = Feature(
    components=(SpriteRef,),
    resources=(Library, Layers),
    hooks={SPAWNING: _drop_no_sprite, FAULTS: _faults},
    sections=(
        Section(
            "layers",
            Keys(others=LAYER_SPEC, doc="Layers by name, from back to front."),
            load_layers,
            keyword="layer",
            resource=Layers,
        ),
        Section(
            "sprites",
            Keys(others=SPRITE_SPEC, doc="Sprites by name."),
            load_sprites,
            keyword="sprite",
            resource=Library,
        ),
    ),
    rules=SpriteRules,
)
