"""A fade to a colour and back, with changes of scene at its middle."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from ecs_sprites.colors import Rgba
from ecs_sprites.world import World


@dataclass
class Fade:
    """Times are in ticks, so that the scenes change in the same step in every run."""

    color: Rgba
    half: int
    elapsed: int = 0
    changes: list[Any] = field(default_factory=list)
    """Those that wait for the middle."""
    _curtain: World | None = None

    def curtain(self, top: World) -> World:
        """An empty world whose background is what covers `top` now."""
        if self._curtain is None or self._curtain.size != top.size:
            self._curtain = World(top.size)
        cover = max(1 - abs(self.elapsed - self.half) / self.half, 0)
        self._curtain.background = (*self.color[:3], round(self.color[3] * cover))
        self._curtain.display.scaling = top.display.scaling
        return self._curtain
