"""How a world's logical pixels are shown in a window."""

from __future__ import annotations

from typing import Any, ClassVar

from ecs_sprites.core.settings import Settings, setting
from ecs_sprites.core.store import Store
from ecs_sprites.errors import under_key
from ecs_sprites.features.sprite.library import Library
from ecs_sprites.spec import Flag, Keys, Number, String

DISPLAY_SPEC = Keys(
    {
        "scaling": String(
            ("fit", "integer", "stretch"),
            doc="How the view fills the window: as large as fits, by a whole number, or out of shape.",
        ),
        "scale": Number(None, 64, above=0, doc="The window's first size, as a multiple of the logical size."),
        "interpolate": Flag(doc="Draw between the last two steps, for screens faster than the step rate."),
        "cursor": String(doc="The name of a sprite to show as the mouse cursor."),
    }
)


class DisplayState(Settings):
    """The display's settings. They are saved, but have no effect on a simulation and so are not hashed."""

    state_key, may_keep = "display", True

    DEFAULTS: ClassVar[dict[str, Any]] = {
        "scaling": "fit",
        "scale": None,
        "interpolate": False,
        "cursor": None,
    }

    STATE_SPEC = DISPLAY_SPEC

    def hashed_state(self) -> Any:
        return None


class Display:
    """How a world is shown in a window. Each attribute may be assigned, or several at once with `set`."""

    __slots__ = ("_settings",)

    def __init__(self, store: Store) -> None:
        self._settings = store.resource(DisplayState)

    scaling = setting("scaling", 'How the view fills the window: "fit", "integer" or "stretch".')
    scale = setting("scale", "The window's first size as a multiple of the logical size; None to choose.")
    interpolate = setting("interpolate", "Whether sprites are drawn between their last two steps.")
    cursor = setting("cursor", "The name of the sprite that is the mouse cursor, or None.")

    def set(self, **keys: Any) -> None:
        """Change any of the attributes. If one is wrong, none changes."""
        DISPLAY_SPEC.check({k: v for k, v in keys.items() if v is not None or k not in ("scale", "cursor")})
        if keys.get("cursor") is not None:
            with under_key("cursor"):
                self._settings.store.resource(Library).id_of(keys["cursor"])
        plain = {key: value.item() if hasattr(value, "item") else value for key, value in keys.items()}
        self._settings.values = {**self._settings.values, **plain}

    def __repr__(self) -> str:
        return f"<Display {self._settings.values}>"
