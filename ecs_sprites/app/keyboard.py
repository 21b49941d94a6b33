"""A window's keys by our names, whatever the layout and the modifiers, and its typed text.

pyglet reports only the symbol that a key makes, which changes with both. Which key it was is known only
inside pyglet, so `Keyboard` listens there.
"""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple

from ecs_sprites.app.loop import Loop
from ecs_sprites.plugins.input import KEYS

_KEYPAD_WITHOUT_NUM_LOCK = ("INSERT", "END", "DOWN", "NEXT", "LEFT", "BEGIN", "RIGHT", "HOME", "UP", "PRIOR")
_SIGNS = {
    **{"-": "minus", "=": "equal", "[": "bracket_left", "]": "bracket_right", ";": "semicolon"},
    **{"'": "apostrophe", "`": "grave", "\\": "backslash", ",": "comma", ".": "period", "/": "slash"},
}
# What a US keyboard has at each key code. X11's codes are a PC's plus 8.
_PC = "  1234567890-=  qwertyuiop[]  asdfghjkl;'` \\zxcvbnm,./"
_MAC = "asdfhgzxcv bqweryt123465=97-80]ou[ip lj'k;\\,/nm.  `"
_EXTENDED_ENTER = 0x11C
_WINDOWS_KEY_MESSAGES = (0x100, 0x101, 0x104, 0x105)


class PhysicalKey(NamedTuple):
    """A key's code, the name of its place on a US keyboard, and if known its symbol with no modifier."""

    code: int
    place: str | None
    plain: int | None = None


def key_names() -> dict[int, str]:
    """Our name for each of pyglet's key symbols."""
    from pyglet.window import key

    names = {}
    for name in KEYS:
        short = name.replace("left_", "l").replace("right_", "r").replace("_", "")
        for spelling in (name, short, f"_{name}"):
            if hasattr(key, spelling.upper()):
                names[getattr(key, spelling.upper())] = name
    # X11 reports the keypad's unshifted symbols, and macOS calls Alt Option.
    names.update({getattr(key, f"NUM_{each}"): f"num_{n}" for n, each in enumerate(_KEYPAD_WITHOUT_NUM_LOCK)})
    names.update({key.NUM_DELETE: "num_decimal", key.LOPTION: "left_alt", key.ROPTION: "right_alt"})
    return names


def _place(layout: str, code: int) -> str | None:
    sign = layout[code] if 0 <= code < len(layout) else " "
    return None if sign == " " else _SIGNS.get(sign, sign)


class Keyboard:
    """Handles a window's keys until `close`. A key comes up under the names that it went down with."""

    def __init__(self, window: Any, loop: Loop) -> None:
        self._window, self._loop, self._names = window, loop, key_names()
        self._physical: PhysicalKey | None = None
        """Of the event that pyglet is about to dispatch."""
        self._down: dict[Any, set[str]] = {}
        self._x11_symbols: dict[int, int] = {}
        self._half = ""
        self._undo: list[Callable[[], Any]] = []
        if hasattr(window, "_event_text_symbol"):
            self._listen_on_x11()
        elif hasattr(window, "_hwnd"):
            self._listen_on_windows()
        elif view := sys.modules.get("pyglet.window.cocoa.pyglet_view"):
            self._listen_on_macos(view)
        window.push_handlers(self)

    def close(self) -> None:
        """Leave the window as it was."""
        self._window.remove_handlers(self)
        while self._undo:
            self._undo.pop()()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        key, self._physical = self._physical, None
        names = {self._names.get(symbol)}
        if key is not None:
            own = self._names.get(key.plain or symbol)
            by_place = own is None or (key.place or "").isdigit() or key.place == "num_enter"
            names.add(key.place if by_place else own)
        self._change(("symbol", symbol) if key is None else key.code, set(filter(None, names)))

    def on_key_release(self, symbol: int, modifiers: int) -> None:
        key, self._physical = self._physical, None
        self._change(("symbol", symbol) if key is None else key.code, set())

    def on_text(self, text: str) -> None:
        # Windows sends a character beyond 16 bits in two halves.
        text, self._half = self._half + text, ""
        if "\ud800" <= text[-1:] < "\udc00":
            self._half = text
        else:
            whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
            self._loop.type(whole.replace("\r", "").replace("\n", ""))

    def on_text_motion(self, motion: int) -> None:
        if self._names.get(motion) == "backspace":
            self._loop.type("\b")

    on_text_motion_select = on_text_motion

    def on_deactivate(self) -> None:
        self._down.clear()
        self._x11_symbols.clear()
        getattr(self._window, "pressed_keys", set()).clear()  # or X11's next press would pass for a repeat
        self._loop.release_keys()

    def _change(self, key: Any, names: set[str]) -> None:
        before = set().union(*self._down.values())
        self._down[key] = names
        after = set().union(*self._down.values())
        for name in sorted(before - after):
            self._loop.key_up(name)
        for name in sorted(after - before):
            self._loop.key_down(name)

    def _replace(self, table: dict[Any, Any], name: Any, new: Any) -> None:
        old = {name: table[name]} if name in table else {}
        self._undo.append(lambda: (table.pop(name, None), table.update(old)))
        table[name] = new

    def _listen_on_x11(self) -> None:
        from pyglet.libs.x11 import xlib

        look_up = self._window._event_text_symbol

        def text_and_symbol(event: Any) -> tuple[str | None, int]:
            (text, symbol), code = look_up(event), event.xkey.keycode
            if not code:  # text from an input method
                return text, symbol
            self._physical = PhysicalKey(code, _place(_PC, code - 8), xlib.XLookupKeysym(event.xkey, 0))
            # pyglet tells a repeat from a press by its symbol, so that must not change while the key is down.
            if event.type == xlib.KeyPress:
                return text, self._x11_symbols.setdefault(code, symbol)
            return text, self._x11_symbols.pop(code, symbol)

        self._replace(vars(self._window), "_event_text_symbol", text_and_symbol)

    def _listen_on_windows(self) -> None:
        handle = self._window._event_key

        def note_and_handle(message: int, virtual_key: int, details: int) -> Any:
            code = details >> 16 & 0x1FF
            place = "num_enter" if code == _EXTENDED_ENTER else _place(_PC, code)
            self._physical = PhysicalKey(code, place) if code else None
            try:
                return handle(message, virtual_key, details)
            finally:
                self._physical = None

        for message in _WINDOWS_KEY_MESSAGES:
            self._replace(self._window._event_handlers, message, note_and_handle)

    def _listen_on_macos(self, view: Any) -> None:
        look_up = view.getSymbol

        def symbol_of(event: Any) -> Any:
            self._physical = PhysicalKey(event.keyCode(), _place(_MAC, event.keyCode()))
            return look_up(event)

        self._replace(vars(view), "getSymbol", symbol_of)
