"""An entity-component-system sprite runtime: exact animation on numpy arrays, drawn in one call."""

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.components import Animator, Motion, SpriteRef, Transform
from ecs_sprites.errors import (
    DeadEntityError,
    EcsSpritesError,
    EcsSpritesWarning,
    FileError,
    InvalidValueError,
    LimitError,
    RenderError,
    SaveError,
    SceneError,
    UnknownNameError,
    UsageError,
)
from ecs_sprites.limiting import limits
from ecs_sprites.storage.component import Component
from ecs_sprites.storage.field import Field
from ecs_sprites.systems.events import Event
from ecs_sprites.world import World
from ecs_sprites.world.entities import Block, Entity, Group

_LAZY = {
    "load_scene": "scene.loader",
    "load_world": "world.loading",
    "load_font": "assets.fonts",
    "Text": "components.text",
    "Lifetime": "components.lifetime",
    "Body": "components.body",
    "MapObject": "components.maps",
    "Attachment": "components.attachment",
    "Emitter": "components.emitter",
    "Director": "app.director",
    "run": "app.window",
}


def __getattr__(name: str) -> object:
    import importlib

    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LAZY[name]}"), name)
