"""One stream to PulseAudio or PipeWire, through libpulse's simple API.

pyglet's own driver buffers a fifth of a second, and cannot connect again once the server has gone.
"""

import ctypes
import os
import sys
import threading
from collections.abc import Callable

from ecs_sprites.plugins.audio import RATE

_LIBRARY = "libpulse-simple.so.0"  # PyInstaller would bundle one that was spelt out in the call
_PLAYBACK, _S16, _DEFAULT = 1, 3 if sys.byteorder == "little" else 4, 2**32 - 1
_BLOCK = 512
"""Frames that are written at a time."""
_RETRY = 0.5
"""Seconds between attempts to connect."""


class PulseStream:
    """A thread that plays what ``read(frames)`` gives, `latency` seconds ahead, while there is a server."""

    def __init__(self, read: Callable[[int], bytes], latency: float) -> None:
        self._read, self._latency = read, latency
        self.absent = False
        """Whether it has looked for a server and never found one."""
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="sound", daemon=True)
        self._thread.start()

    def close(self) -> None:
        """End the stream. A server that hangs is not waited for."""
        self._closed.set()
        self._thread.join(0.2)

    def _run(self) -> None:
        try:
            pulse = ctypes.CDLL(_LIBRARY)
        except OSError:
            self.absent = True
            return
        pulse.pa_simple_new.restype = ctypes.c_void_p
        name = os.path.basename(sys.argv[0] if sys.argv else "").encode(errors="replace") or b"game"
        spec = (ctypes.c_uint32 * 3)(_S16, RATE, int.from_bytes(b"\2\0\0\0", sys.byteorder))  # 2 channels
        # In bytes: the most, the amount to keep, the amount to start with, the least to ask for, and unused.
        sizes = (ctypes.c_uint32 * 5)(_DEFAULT, 4 * int(self._latency * RATE), _DEFAULT, 4 * _BLOCK, _DEFAULT)
        found = False
        while not self._closed.is_set():
            address = pulse.pa_simple_new(None, name, _PLAYBACK, None, b"sound", spec, None, sizes, None)
            found |= bool(address)
            self.absent = not found
            if address:
                self._play(pulse, ctypes.c_void_p(address))
            self._closed.wait(_RETRY)

    def _play(self, pulse: ctypes.CDLL, stream: ctypes.c_void_p) -> None:
        """Until the server is lost. Each write waits for room, which paces the mixing."""
        try:
            while not self._closed.is_set():
                data = self._read(_BLOCK)
                if pulse.pa_simple_write(stream, data, ctypes.c_size_t(len(data)), None) < 0:
                    return
        finally:
            pulse.pa_simple_free(stream)
