"""Hands a game's mixed sound to the audio device, for as long as there is one."""

from __future__ import annotations

import sys
import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pyglet

from ecs_sprites.app.pulse import PulseStream
from ecs_sprites.plugins.audio import RATE, AudioState, Mixer

if TYPE_CHECKING:
    from ecs_sprites.app.pyglet_stream import PygletStream

LATENCY = 0.07
"""Seconds of sound that the device has in hand."""
_LOST_AFTER = 1.0
"""Seconds in which a device takes nothing."""
_SWITCH_INTERVAL = 0.001
"""Seconds that the device's thread waits for a busy game after each call into C. Python's own is 0.005."""


class Speaker:
    """Plays one stream, which the device's thread reads, so that a slow frame leaves no gap."""

    def __init__(self) -> None:
        self._mixer, self._reading = Mixer(), threading.Lock()
        self._unread = 0.0
        """Seconds since the device last took any sound."""
        self._retry_in = 0.0
        self._pyglet: PygletStream | None = None
        uses_pulse = sys.platform == "linux" and "pulse" in pyglet.options.audio
        self._pulse = PulseStream(self._read, LATENCY) if uses_pulse else None
        self._switch_interval = sys.getswitchinterval()
        sys.setswitchinterval(min(self._switch_interval, _SWITCH_INTERVAL))

    def update(self, scenes: Sequence[AudioState], seconds: float, paused: bool = False) -> None:
        """Follow what the open `scenes` have asked for since the last call, `seconds` ago."""
        self._mixer.update(scenes, paused)
        seconds = min(seconds, 0.1)  # a long frame may have held up the device's thread too
        self._unread += seconds
        self._retry_in -= seconds
        lost = self._unread > _LOST_AFTER
        if lost:  # the sounds go by unheard, or they would all start when the device is back
            with self._reading:
                self._mixer.read(round(seconds * RATE))
        if (
            (lost or self._pyglet is None)
            and self._retry_in <= 0
            and (self._pulse is None or self._pulse.absent)
        ):
            self._open_pyglet()

    def close(self) -> None:
        """Stop everything."""
        for stream in (self._pulse, self._pyglet):
            if stream is not None:
                stream.close()
        sys.setswitchinterval(self._switch_interval)

    def _read(self, count: int) -> bytes:
        self._unread = 0
        with self._reading:
            return self._mixer.read(count).tobytes()

    def _open_pyglet(self) -> None:
        from ecs_sprites.app.pyglet_stream import open_stream

        if self._pyglet is not None:
            self._pyglet.close()
        self._pyglet, self._retry_in = open_stream(self._read, LATENCY), _LOST_AFTER
        if self._pyglet is not None and self._pulse is not None:
            self._pulse.close()
            self._pulse = None
