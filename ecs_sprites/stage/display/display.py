"""How a world's logical pixels are shown in a window."""

from dataclasses import dataclass
from typing import Any, ClassVar

from ecs_sprites.ecs import Settings, Store, setting
from ecs_sprites.errors import under_key
from ecs_sprites.spec import Flag, Keys, Number, String
from ecs_sprites.stage.sprite import Library

SPRITE_KEYS = ("cursor", "icon")
DISPLAY_SPEC = Keys(
    {
        "scaling": String(
            ("fit", "integer", "stretch"),
            doc="How the view fills the window: as large as fits, by a whole number, or out of shape.",
        ),
        "scale": Number(None, 64, above=0, doc="The window's first size, as a multiple of the logical size."),
        "interpolate": Flag(doc="Draw between the last two steps, for screens faster than the step rate."),
        "cursor": String(doc="The name of a sprite to show as the mouse cursor."),
        "hide_cursor": Flag(doc="Show no mouse cursor in the window."),
        "icon": String(doc="The name of a sprite whose first frame is the window's icon."),
        "fullscreen": Flag(doc="Fill the screen. Of a director's scenes, only the first one's key counts."),
    }
)


@dataclass
class Screen:
    """What is the player's choice and no part of a game: never saved, and shared by a director's scenes."""

    fullscreen: bool = False


class DisplayState(Settings):
    """The display's settings. They are saved, but have no effect on a simulation and so are not hashed."""

    state_key, may_keep = "display", True

    DEFAULTS: ClassVar[dict[str, Any]] = {
        "scaling": "fit",
        "scale": None,
        "interpolate": False,
        "cursor": None,
        "hide_cursor": False,
        "icon": None,
    }

    STATE_SPEC = Keys({key: DISPLAY_SPEC.keys[key] for key in DEFAULTS})

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.screen = Screen()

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
    hide_cursor = setting("hide_cursor", "Whether the window shows no mouse cursor at all.")
    icon = setting("icon", "The name of the sprite that is the window's icon; None leaves it as it is.")

    @property
    def fullscreen(self) -> bool:
        """Whether the window fills the screen. It holds from scene to scene, and is not saved."""
        return self._settings.screen.fullscreen

    @fullscreen.setter
    def fullscreen(self, on: bool) -> None:
        self.set(fullscreen=on)

    def set(self, **keys: Any) -> None:
        """Change any of the attributes. If one is wrong, none changes."""
        DISPLAY_SPEC.check(
            {k: v for k, v in keys.items() if v is not None or k not in ("scale", *SPRITE_KEYS)}
        )
        for key in SPRITE_KEYS:
            if keys.get(key) is not None:
                with under_key(key):
                    self._settings.store.resource(Library).id_of(keys[key])
        self._settings.screen.fullscreen = bool(keys.pop("fullscreen", self.fullscreen))
        plain = {key: value.item() if hasattr(value, "item") else value for key, value in keys.items()}
        self._settings.values = {**self._settings.values, **plain}

    def __repr__(self) -> str:
        return f"<Display {self._settings.values}>"
