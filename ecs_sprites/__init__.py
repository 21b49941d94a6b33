"""An entity-component-system sprite runtime: exact animation on numpy arrays, drawn in one call.

The public interface is `__all__` here and in `ecs_sprites.render`, `.testing` and `.packing`.
"""

import importlib as _importlib
import typing as _typing

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.fonts import load_font
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.ecs.component import Component
from ecs_sprites.ecs.field import Field
from ecs_sprites.ecs.handles import NOBODY
from ecs_sprites.ecs.plugin import Plugin
from ecs_sprites.ecs.resource import Resource
from ecs_sprites.ecs.schedule import Phase
from ecs_sprites.entities import Block, Entity, Group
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
from ecs_sprites.plugins.animation.component import Animator
from ecs_sprites.plugins.animation.events import Event
from ecs_sprites.plugins.audio.controls import Voice
from ecs_sprites.plugins.crowds.component import Crowd
from ecs_sprites.plugins.emitters.component import Emitter
from ecs_sprites.plugins.hierarchy.component import Attachment
from ecs_sprites.plugins.lifetime.component import Lifetime
from ecs_sprites.plugins.lights.component import Light
from ecs_sprites.plugins.motion.component import Motion
from ecs_sprites.plugins.solids.component import Body, SolidBox
from ecs_sprites.plugins.text.component import Text
from ecs_sprites.plugins.tilemap.records import MapObject
from ecs_sprites.stage.sprite.component import SpriteRef
from ecs_sprites.stage.transform.component import Transform
from ecs_sprites.state.snapshot import Snapshot
from ecs_sprites.world import World

if _typing.TYPE_CHECKING:
    from ecs_sprites.app.director import Director
    from ecs_sprites.app.user_data import UserData
    from ecs_sprites.app.view import GameView
    from ecs_sprites.app.window import run
    from ecs_sprites.assets.loader import load_sprite
    from ecs_sprites.loading import load_scene, load_world, saved_version
else:
    # These load on first use, so that a program pays only for what it needs.
    _MODULE_OF = {
        "Director": "app.director",
        "UserData": "app.user_data",
        "GameView": "app.view",
        "run": "app.window",
        "load_sprite": "assets.loader",
        "load_scene": "loading",
        "load_world": "loading",
        "saved_version": "loading",
    }

    def __getattr__(name: str) -> object:
        if name in ("packing", "render", "testing"):
            return _importlib.import_module(f"{__name__}.{name}")
        if name not in _MODULE_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals().setdefault(
            name, getattr(_importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
        )

    def __dir__() -> list[str]:
        return __all__


__version__ = "2.0.0"
__all__ = [
    "NOBODY",
    "Action",
    "Animator",
    "Attachment",
    "Block",
    "Body",
    "Component",
    "Crowd",
    "DeadEntityError",
    "Director",
    "EcsSpritesError",
    "EcsSpritesWarning",
    "Emitter",
    "Entity",
    "Event",
    "Field",
    "FileError",
    "GameView",
    "Group",
    "InvalidValueError",
    "Lifetime",
    "Light",
    "LimitError",
    "MapObject",
    "Motion",
    "Phase",
    "Plugin",
    "RenderError",
    "Resource",
    "SaveError",
    "SceneError",
    "Snapshot",
    "SolidBox",
    "SpriteDef",
    "SpriteRef",
    "Text",
    "Transform",
    "UnknownNameError",
    "UsageError",
    "UserData",
    "Voice",
    "World",
    "limits",
    "load_font",
    "load_scene",
    "load_sprite",
    "load_world",
    "run",
    "saved_version",
]
