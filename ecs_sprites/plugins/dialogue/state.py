"""Speeches, which wait their turn, type themselves and take the player's keys."""

import copy
from collections.abc import Mapping
from typing import Any

from ecs_sprites.assets.fonts.layout import letters_of
from ecs_sprites.ecs import Clock, Reference, Store, System
from ecs_sprites.errors import InvalidValueError, under_key
from ecs_sprites.plugins.audio import AudioState
from ecs_sprites.plugins.dialogue.box import MENU_KEYS, STYLE_SPEC, SpeechBox
from ecs_sprites.plugins.input import KEY, InputState
from ecs_sprites.plugins.menus import MenuLayout, Menus, add_menu, check_menu, is_chosen, plain_keys
from ecs_sprites.plugins.one_offs import OneOffs
from ecs_sprites.plugins.scripts import Wait
from ecs_sprites.spec import Keys, ListOf, Number, String
from ecs_sprites.stage.sprite import Library

_MENU = "<dialogue>"
"""It has the choices. Until then it is empty, and keeps the keys from the menus below."""
_COUNT, _TEXTS = Number(0, whole=True), ListOf(String())
_SPEECH_SPEC = Keys({**STYLE_SPEC.keys, "speaker": String(), "portrait": String(), "choices": _TEXTS})
_QUEUED_SPEC = Keys(
    {"number": _COUNT, "pages": ListOf(String(), least=1), "letters": Number(0), "keys": _SPEECH_SPEC},
    required=("number", "pages", "letters", "keys"),
)
_STATE_SPEC = Keys(
    {"style": STYLE_SPEC, "count": _COUNT, "queue": ListOf(_QUEUED_SPEC), "answers": Keys(others=String())}
)
_MOST_ANSWERS = 64


class Speech(Reference, Wait):
    """What `World.say` returns. A script that yields it is given the answer."""

    __slots__ = ()

    @property
    def done(self) -> bool:
        """Whether the player has read it to its end, or it has been closed."""
        return self._state() is None

    @property
    def result(self) -> str | None:
        """The choice that the player made; None until then, or if it had none."""
        return self._store.resource(Dialogue).answers.get(str(self._key[0]))

    @property
    def text(self) -> str:
        """As much of the present page as has been typed."""
        state = self._state()
        return "" if state is None else letters_of(state["pages"][0], True)[0][: int(state["letters"])]

    def close(self) -> None:
        """End it with no answer. Doing so again is harmless."""
        if (state := self._state()) is not None:
            self._store.resource(Dialogue).end(state)

    def __repr__(self) -> str:
        return f"<Speech {self.text!r}>"

    def _state(self) -> dict[str, Any] | None:
        return next((x for x in self._store.resource(Dialogue).queue if x["number"] == self._key[0]), None)


class Dialogue(System):
    """Runs between the menus and the game's systems. It goes on while the world's time is stopped."""

    state_key, wakes_for = "dialogue", ()
    style: dict[str, Any]
    answers: dict[str, str]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.set_state(None)

    @property
    def speech(self) -> Speech | None:
        """`World.speech`."""
        return Speech(self.store, self.queue[0]["number"]) if self.queue else None

    def set_style(self, keys: Mapping[str, Any]) -> None:
        """`World.style_dialogue`."""
        self.style = self._checked(keys, STYLE_SPEC)

    def say(self, text: Any, keys: Mapping[str, Any]) -> Speech:
        """`World.say`."""
        keys, texts = self._checked(keys, _SPEECH_SPEC), text if isinstance(text, list | tuple) else [text]
        if not texts or not all(isinstance(each, str | int | float) for each in texts):
            raise InvalidValueError(f"expected a string, or a list of pages, got {text!r}", key=("text",))
        pages = [page for each in texts for page in SpeechBox(self.store, keys).pages(str(each))]
        self.queue.append({"number": self.count, "pages": pages, "letters": 0, "keys": keys})
        self.count += 1
        self._show()
        return Speech(self.store, self.count - 1)

    def end(self, speech: dict[str, Any]) -> None:
        """Take `speech` away, and show the next."""
        if speech is self.queue[0]:
            self.store.resource(Menus).named.pop(_MENU, None)
        self.queue.remove(speech)
        self._show()

    def process(self, dt: float) -> None:
        keys, menus = self.store.resource(InputState), self.store.resource(Menus).named
        self._show()
        if not self.queue:
            return keys.hide(None)
        speech, menu = self.queue[0], menus[_MENU]
        keys.hide(speech["keys"].get("passes", ("escape", "pad_start")))
        if menu is not self.store.resource(Menus).top:
            return None
        before, length = speech["letters"], len(letters_of(speech["pages"][0], True)[0])
        is_pressed = is_chosen(keys) or KEY + "mouse_left" in keys.pressed
        speed, sounds = speech["keys"].get("speed", 40), speech["keys"].get("sounds", {})
        cue = self.store.resource(AudioState).cue
        if is_pressed:  # or the hero would swing while the key that closed the box is still down
            keys.spend(keys.pressed & (keys.signals_of("menu_choose") | {KEY + "mouse_left"}))
        if menu.chosen is not None:
            self.answers[str(speech["number"])] = speech["keys"]["choices"][menu.focus]
            self.answers = dict(list(self.answers.items())[-_MOST_ANSWERS:])
            self.end(speech)
        elif before < length:
            typed = before + speed * (dt or 1 / self.store.step_rate)
            speech["letters"] = length if is_pressed or not speed else min(round(typed, 6), length)
            cue(sounds.get("type") if before // 3 != speech["letters"] // 3 else None)
        elif is_pressed and speech["pages"][1:]:
            speech["pages"], speech["letters"] = speech["pages"][1:], 0
            cue(sounds.get("move"))
        elif is_pressed and not speech["keys"].get("choices"):
            cue(sounds.get("move"))
            self.end(speech)
        return self._show()

    def get_state(self) -> Any:
        state = {key: each for key in _STATE_SPEC.keys if (each := getattr(self, key))}
        return copy.deepcopy(state) or None

    def set_state(self, state: Any) -> None:
        _STATE_SPEC.check(state := copy.deepcopy(state or {}))
        self.style = state.get("style", {})
        self.count: int = state.get("count", 0)
        self.queue: list[dict[str, Any]] = state.get("queue", [])
        self.answers = state.get("answers", {})

    def start(self) -> None:
        """Have it run and be drawn, under the menus."""
        if _draw not in (painters := self.store.resource(OneOffs).painters):
            self.store.wake(Dialogue)
            painters.insert(0, _draw)

    def _checked(self, keys: Mapping[str, Any], spec: Keys) -> dict[str, Any]:
        """The style with `keys` over it, as plain data. None is the default."""
        keys = {key: each for key, each in sorted({**self.style, **keys}.items()) if each is not None}
        spec.check(keys)
        check_menu(self.store, {**{key: keys[key] for key in MENU_KEYS if key in keys}, "items": []})
        for key, sound in keys.get("sounds", {}).items():
            with under_key("sounds", key):
                self.store.resource(AudioState).get(sound)
        if "portrait" in keys:
            with under_key("portrait"):
                self.store.resource(Library).id_of(keys["portrait"])
        return plain_keys(keys)

    def _show(self) -> None:
        """Make the menu what the first speech needs."""
        menus = self.store.resource(Menus).named
        if not self.queue:
            menus.pop(_MENU, None)
            return
        self.start()
        if _MENU not in menus:
            add_menu(self.store, _MENU, {"items": [], "panel_color": "transparent"})
        keys, (page, *more) = self.queue[0]["keys"], self.queue[0]["pages"]
        if more or menus[_MENU].items or self.queue[0]["letters"] < len(letters_of(page, True)[0]):
            return
        if keys.get("choices"):
            box, named = SpeechBox(self.store, keys), self.store.resource(AudioState).named
            (x, y, width, height), unit = box.rect, box.scale
            texts = [box.wrapped(text, width - 16 * unit) for text in keys["choices"]]
            items = [{"name": str(at), "text": text} for at, text in enumerate(texts)]
            widest = max(box.font.measure(text)[0] for text in texts)
            lines = 1 + max(text.count("\n") for text in texts)
            size = min((widest + 16) * unit, width - 12 * unit), lines * box.line + 4 * unit
            room = self.store.size[1] - height - x - 12 * unit
            options = {key: keys[key] for key in MENU_KEYS if key in keys} | {
                "sounds": {k: x for k, x in keys.get("sounds", {}).items() if k != "type" and x in named},
                "rows": max(min(len(items), int(room // (size[1] + 3 * unit))), 1),
            }
            del menus[_MENU]
            options |= {"items": items, "scale": unit, "item_size": size, "gap": 3 * unit}
            menu = add_menu(self.store, _MENU, options)
            _, _, across, down = MenuLayout(menus[_MENU], self.store.size).panel
            middle = y + height + unit + down / 2 if keys.get("side") == "top" else y - unit - down / 2
            menu.set(position=(x + width - across / 2, middle))


def _draw(store: Store) -> None:
    for speech in store.resource(Dialogue).queue[:1]:
        page, letters = speech["pages"][0], int(speech["letters"])
        is_asking = speech["keys"].get("choices") and not speech["pages"][1:]
        is_typed = letters >= len(letters_of(page, True)[0]) and not is_asking
        bob = int(store.resource(Clock).steps * 3 / store.step_rate) % 2
        SpeechBox(store, speech["keys"]).draw(page, letters, bob if is_typed else None)
