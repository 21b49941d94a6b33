"""What is drawn, and from where. These are plugins too, but the renderer is written in their terms."""

import importlib
from types import ModuleType

NAMES = ("transform", "sprite", "camera", "display")


def __getattr__(name: str) -> ModuleType:
    if name not in NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
