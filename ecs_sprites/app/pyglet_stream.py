"""One stream to pyglet's audio driver: XAudio2 on Windows, and OpenAL elsewhere. Importing this opens it.

It uses the driver's own player, because pyglet's `Player` buffers most of a second and skips samples to keep
in step with the clock.
"""

import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pyglet
from pyglet.media import Source, drivers
from pyglet.media.codecs import AudioData, AudioFormat
from pyglet.media.drivers.base import AbstractAudioDriver, AbstractAudioPlayer

from ecs_sprites.plugins.audio import RATE

_ALC_CONNECTED = 0x313


class _Owner:
    """Stands in for pyglet's `Player`. XAudio2 calls it when a device is back, so it outlives streams."""

    time = last_seek_time = 0.0

    @staticmethod
    def dispatch_event(*event: object) -> None:
        """Do nothing: `Speaker` opens a new stream."""


class PygletStream(Source):
    """Plays what ``read(frames)`` gives, `latency` seconds ahead. The driver's thread calls that."""

    audio_format: Any

    def __init__(self, driver: Any, read: Callable[[int], bytes], latency: float) -> None:
        self.audio_format, self._read, self._driver = AudioFormat(2, 16, RATE), read, driver
        usual, AbstractAudioPlayer.audio_buffer_length = AbstractAudioPlayer.audio_buffer_length, latency
        try:
            player = self._player = driver.create_audio_player(self, _Owner)
        finally:
            AbstractAudioPlayer.audio_buffer_length = usual
        player._buffered_data_ideal_size = 4 * int(latency * RATE)  # pyglet's least is 0.19 s
        player._buffered_data_comfortable_limit = 4 * int((latency - 0.005) * RATE)
        if hasattr(player, "_buffer_size"):  # DirectSound always fills a ring of that size
            player._buffered_data_comfortable_limit = player._buffer_size // 2
        player.get_audio_time_diff = lambda audio_time: (0, False)
        driver.worker._nap_time = 0.01
        player.prefill_audio()
        player.play()

    def is_precise(self) -> bool:
        return True

    def get_audio_data(self, num_bytes: int, compensation_time: float = 0.0) -> AudioData | None:
        if _is_unplugged(self._driver):  # it would go on taking sound, as fast as it is given
            return None
        data = self._read(num_bytes // 4)
        return AudioData(data, len(data))

    def close(self) -> None:
        """End the stream, whatever has become of the device."""
        with suppress(Exception):
            self._player.delete()


def open_stream(read: Callable[[int], bytes], latency: float) -> PygletStream | None:
    """A new stream, or None while there is no device."""
    with suppress(Exception):  # each driver has its own
        driver = _driver()
        if type(driver).__name__ not in ("SilentDriver", "PulseAudioDriver"):
            return PygletStream(driver, read, latency)
    return None


def _driver() -> AbstractAudioDriver:
    """pyglet's. It opens a device only once, so it would miss one that is plugged in later."""
    driver = drivers.get_audio_driver()
    if _is_unplugged(driver):
        new = type(driver)()  # which raises while there is no device
        with suppress(Exception):
            driver.context.make_current()
            driver.delete()
        driver = drivers._audio_driver = new
    elif (
        sys.platform == "win32"
        and type(driver).__name__ == "SilentDriver"
        and "xaudio2" in pyglet.options.audio
    ):
        from pyglet.media.devices import get_audio_device_manager
        from pyglet.media.drivers import xaudio2

        if get_audio_device_manager().get_default_output() is not None:
            driver = drivers._audio_driver = xaudio2.create_audio_driver()
    return driver


def _is_unplugged(driver: Any) -> bool:
    """Whether it is OpenAL's and has lost its device, which then never works again."""
    if type(driver).__name__ != "OpenALDriver":
        return False
    from pyglet.media.drivers.openal import lib_alc

    if lib_alc.alcIsExtensionPresent(driver.device._al_device, b"ALC_EXT_disconnect") in (0, b"\0"):
        return False
    lib_alc.alcGetIntegerv(driver.device._al_device, _ALC_CONNECTED, 1, connected := ctypes.c_int(1))
    return not connected.value
