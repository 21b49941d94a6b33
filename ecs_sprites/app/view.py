"""A game in a window of the user's own."""

from __future__ import annotations

from typing import Any

from ecs_sprites.app.director import Director
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.player import Player
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.render.pictures import OPTIONS
from ecs_sprites.spec import Number
from ecs_sprites.world import World


class GameView:
    """Gives `game` the keys, mouse and pads of a pyglet or Arcade `window`, plays its sound and draws it.

    The window's own handlers still get every event. `backend` and `developer_keys` are those of `run`.
    """

    def __init__(
        self, window: Any, game: World | Director, *, backend: str = "auto", developer_keys: bool = False
    ) -> None:
        if not hasattr(window, "get_framebuffer_size"):
            raise InvalidValueError(f"expected a pyglet or Arcade window, got {window!r}")
        OPTIONS.check({"backend": backend})
        self._loop = Loop(game)
        self._loop.developer_keys = bool(developer_keys)
        window.switch_to()
        self._player = Player(window, self._loop, backend)

    @property
    def finished(self) -> bool:
        """Whether the game has called `quit`. It then steps no more."""
        return self._loop.finished

    def update(self, dt: float) -> None:
        """Take the fixed steps that `dt` seconds are worth."""
        Number(0).check(dt, ("dt",))
        self._player.update(dt)

    def draw(self) -> None:
        """Fill the window with the game's picture."""
        self._player.draw()

    def close(self) -> None:
        """Stop its sound, free its GL objects and take its handlers off the window."""
        self._player.close()
