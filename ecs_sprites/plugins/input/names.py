"""The names of keys, mouse buttons and the controls of pads. All of them count as keys."""

import string

from ecs_sprites.spec import String

KEYS = (
    *("left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace", "delete", "insert"),
    *("home", "end", "page_up", "page_down", "pause", "caps_lock"),
    *(side + name for name in ("shift", "ctrl", "alt") for side in ("", "left_", "right_")),
    *string.ascii_lowercase,
    *string.digits,
    *(f"f{number}" for number in range(1, 13)),
    *("minus", "equal", "comma", "period", "slash", "backslash", "semicolon", "apostrophe", "grave"),
    *("bracket_left", "bracket_right", "plus"),
    *(
        f"num_{name}"
        for name in (*string.digits, "enter", "add", "subtract", "multiply", "divide", "decimal")
    ),
    *("mouse_left", "mouse_middle", "mouse_right", "mouse_4", "mouse_5", "wheel_up", "wheel_down"),
)
_DIRECTIONS = ("left", "right", "up", "down")
PAD_CONTROLS = (
    *("a", "b", "x", "y", "back", "start", "guide", *_DIRECTIONS),
    *(f"{side}_{part}" for side in ("left", "right") for part in ("shoulder", "trigger", "stick")),
    *(f"{side}_stick_{way}" for side in ("left", "right") for way in _DIRECTIONS),
)
PAD_NUMBERS = (1, 2, 3, 4)
PAD_KEYS = {f"pad{number}_{each}": (number, each) for number in ("", *PAD_NUMBERS) for each in PAD_CONTROLS}
"""Each with its pad's number, which is "" for any pad, and its control."""
KEY_SPEC = String((*KEYS, *PAD_KEYS))

KEY, ACTION = "key:", "action:"
"""The prefixes of signals. An action may well have a key's name, such as "left"."""
ANY_PAD = {KEY + key: f"{KEY}pad_{control}" for key, (number, control) in PAD_KEYS.items() if number}
"""For the signal of one pad's control, that of any pad's."""
