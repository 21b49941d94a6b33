"""The built-in plugins. Each is a folder here and a name in `NAMES`, and is imported on first use."""

import importlib
from types import ModuleType

NAMES = """
    ecs transform sprite shaders animation motion lifetime hierarchy camera tweens text emitters canvas
    display one_offs input spatial solids tilemap audio timers crowds lights menus
    patches triggers dialogue scripts
""".split()  # noqa: SIM905
"""In the order of starting values, of hooks, and of the systems within one phase. The first is the core."""


def __getattr__(name: str) -> ModuleType:
    if name not in NAMES[1:]:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.{name}")
