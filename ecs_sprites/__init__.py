"""An entity-component-system sprite runtime: exact animation on numpy arrays, drawn in one call.

The public interface is `__all__` here and in `ecs_sprites.render`, `.testing` and `.packing`. Each name is
imported on first use, so that a program pays only for what it needs.
"""

import importlib as _importlib

__version__ = "2.0.0"
_EXPORTS = {
    "app.director": "Director",
    "app.user_data": "UserData",
    "app.view": "GameView",
    "app.window": "run",
    "assets.action": "Action",
    "assets.fonts": "Font load_font",
    "assets.loader": "load_sprite",
    "assets.sprite": "Frame SpriteDef",
    "ecs": "NOBODY Component Event Field Pair Phase Plugin Resource Vector",
    "entities": "Block Entity Group",
    "errors": "DeadEntityError EcsSpritesError EcsSpritesWarning FileError InvalidValueError LimitError "
    "RenderError SaveError SceneError UnknownNameError UsageError",
    "limiting": "limits",
    "loading": "load_scene load_world saved_version",
    "plugins.animation": "Animator",
    "plugins.audio": "Audio Played Voice",
    "plugins.canvas": "Canvas",
    "plugins.crowds": "Crowd FlowField",
    "plugins.dialogue": "Speech",
    "plugins.emitters": "Emitter",
    "plugins.hierarchy": "Attachment",
    "plugins.input": "Input",
    "plugins.lifetime": "Lifetime",
    "plugins.lights": "Light Lighting",
    "plugins.menus": "Menu MenuItem",
    "plugins.motion": "Motion",
    "plugins.scripts": "Script Wait",
    "plugins.shaders": "Shader",
    "plugins.solids": "Body Hits RayHits SolidBox SolidGrid",
    "plugins.spatial": "Pairs",
    "plugins.text": "Text",
    "plugins.tilemap": "MapLayer MapObject TileMap",
    "render.owners": "Owners",
    "stage.camera": "Camera",
    "stage.display": "Display",
    "stage.sprite": "Layer SpriteRef",
    "stage.transform": "Transform",
    "state.snapshot": "Snapshot",
    "world": "World",
}
"""By module. tools/write_hints.py writes __init__.pyi from this."""
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> object:
    if name in ("packing", "render", "testing"):
        return _importlib.import_module(f"{__name__}.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _importlib.import_module(f"{__name__}.{_MODULE_OF[name]}")
    return globals().setdefault(name, getattr(module, name))


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
