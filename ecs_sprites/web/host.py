"""`run` in a page. It does for page.js what `app.window` and `app.view` do for a pyglet window."""

import json
import math
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType

import page

from ecs_sprites.app import window
from ecs_sprites.app.director import Director
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.pads import Pad
from ecs_sprites.app.showing import VisibleScenes, audio_of
from ecs_sprites.assets.images import png_bytes
from ecs_sprites.loading import load_scene
from ecs_sprites.plugins.audio import Mixer
from ecs_sprites.plugins.input import KEYS, PAD_NUMBERS, input_of
from ecs_sprites.render.pictures import SoftwareSystem
from ecs_sprites.render.software.back_end import SoftwareFramebuffer
from ecs_sprites.render.viewport import Viewport
from ecs_sprites.world import World

MOST_PIXELS = 1920 * 1200
"""One thread draws no more than this. On a larger screen each drawn pixel fills a whole square."""
_PAD_BUTTONS = (
    "a b x y left_shoulder right_shoulder left_trigger right_trigger back start left_stick right_stick "
    "up down left right guide"
)
"""In the order of a browser's standard layout."""


class _Started(BaseException):
    """Ends the script at `run`, since a page draws nothing until Python has returned to it."""


class PagePlayer:
    """Turns the page's events into input, and gives it pictures and sound."""

    def __init__(self, loop: Loop, frames: int | None) -> None:
        self.loop, self._frames_left = loop, frames
        self._framebuffer, self._mixer = SoftwareFramebuffer(), Mixer()
        self._scenes = VisibleScenes(loop, lambda world: SoftwareSystem(world, self._framebuffer))
        self._pads: dict[int, Pad] = {}
        self._drawn: World | None = None
        self._just_loaded = self._pointing = False
        self._size = (1, 1)
        self._dress: dict[str, object] = {}
        self._icon: object = None

    def frame(self, seconds: float, width: int, height: int, events: str) -> bool:
        """Play on for `seconds`, on a canvas of that many device pixels. False if that was the last frame."""
        loop = self.loop
        self._fit(width, height)
        for kind, *details in json.loads(events):
            getattr(self, f"_on_{kind}")(*details)
        if self._just_loaded:  # the time that a new scene took to load is not time for it to catch up on
            seconds = min(seconds, 1 / loop.world.step_rate)
        loop.advance(seconds, loop.world.display.interpolate)
        if loop.finished:
            return False
        self._play_sound()
        self._dress_page(loop.world)
        square = self._fit(width, height)  # the step may have changed the scene
        self._scenes.draw(self._size, self._pointing)
        page.show(self._framebuffer.pixels, *self._size, square)
        self._just_loaded, self._drawn = self._drawn is not loop.world, loop.world
        if self._frames_left is not None:
            self._frames_left -= 1
        return self._frames_left != 0

    def _fit(self, width: int, height: int) -> int:
        """Choose the size to draw at. Returns the side of the square that each drawn pixel fills."""
        across, down = self.loop.world.size
        needed = math.ceil(math.sqrt(width * height / MOST_PIXELS))
        square = max(min(needed, width // across, height // down), 1)
        self._size = max(width // square, 1), max(height // square, 1)  # a frame may have no size yet
        return square

    def _play_sound(self) -> None:
        scenes = audio_of(self.loop)
        mix = scenes[-1].mix
        if mix.music or mix.waiting or any(each.named for each in scenes):
            if (count := page.soundWanted()) < 0:
                mix.waiting.clear()  # or they would all start at the player's first gesture
            self._mixer.update(scenes, self.loop.paused)
            if count > 0:
                page.playSound(self._mixer.read(count))

    def _dress_page(self, world: World) -> None:
        display, state = world.display, input_of(self.loop.game)
        dress = {
            "title": str(world.title),
            "fullscreen": display.fullscreen,
            "hideCursor": display.hide_cursor or display.cursor is not None,
            "wantsText": state.wants_text,
            "wantsPads": state.wants_pads,
        }
        if dress != self._dress:
            self._dress = dress
            page.dress(json.dumps(dress))
        if display.icon is not None and (icon := world.sprites[display.icon]) is not self._icon:
            self._icon = icon
            page.setIcon(png_bytes(icon.image()))

    def _on_key(self, name: str, down: bool) -> None:
        if name in KEYS:
            (self.loop.key_down if down else self.loop.key_up)(name)

    def _on_text(self, text: str) -> None:
        self.loop.type(text)

    def _on_point(self, x: float, y: float) -> None:
        """In shares of the canvas."""
        world, (width, height), self._pointing = self.loop.world, self._size, True
        viewport = Viewport.fit(world.size, self._size, world.display.scaling)
        self.loop.point(viewport.to_logical(x * width, (1 - y) * height))

    def _on_leave(self) -> None:
        self._pointing = False

    def _on_fullscreen(self, on: bool) -> None:
        self.loop.world.display.fullscreen = on

    def _on_pad(self, index: int, buttons: list[float] | None, axes: list[float]) -> None:
        if buttons is None:
            if index in self._pads:
                self.loop.set_pad(self._pads.pop(index).number, None)
            return
        free = sorted(set(PAD_NUMBERS) - {pad.number for pad in self._pads.values()})
        if index in self._pads or free:
            pad = self._pads[index] if index in self._pads else self._pads.setdefault(index, Pad(free[0]))
            for name, travel in zip(_PAD_BUTTONS.split(), buttons, strict=False):
                (pad.triggers if name.endswith("trigger") else pad.buttons)[name] = travel
            left_x, left_y, right_x, right_y, *_ = [*axes, 0, 0, 0, 0]
            pad.sticks = {"left_stick": (left_x, -left_y), "right_stick": (right_x, -right_y)}
            pad.send(self.loop)


player: PagePlayer | None = None


def start(script: str) -> Callable[[float, int, int, str], bool] | None:
    """Run the game's script, or open its scene, as far as `run`. Returns what plays a frame."""
    path, window.host = Path(script), _run
    os.chdir(path.parent)
    sys.path.insert(0, str(path.parent))
    sys.argv, sys.frozen = [script], True  # type: ignore[attr-defined]
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = script
    for kind in (World, Director):
        kind.__exit__ = _close_unless_started  # type: ignore[assignment, method-assign]

    def open_game() -> bool:
        if path.suffix == ".toml":
            window.run(load_scene(path))
        exec(compile(path.read_bytes(), script, "exec", dont_inherit=True), vars(main))
        return False

    if not _guarded(open_game) or (playing := player) is None:
        return None
    return lambda *arguments: _guarded(playing.frame, *arguments)


def _run(loop: Loop, frames: int | None) -> None:
    global player
    player = PagePlayer(loop, frames)
    raise _Started


def _close_unless_started(game: World | Director, kind: type | None, *_: object) -> None:
    if kind is not _Started:
        game.close()


def _guarded(call: Callable[..., bool], *arguments: object) -> bool:
    """Whether the game goes on after `call`. An error is shown in the page."""
    try:
        return call(*arguments)
    except _Started:
        return True
    except SystemExit as stop:
        if isinstance(stop.code, str):
            page.fail(stop.code)
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [each for each in report.stack if each.filename != _guarded.__code__.co_filename]
        page.fail("".join(report.format()))
    return False
