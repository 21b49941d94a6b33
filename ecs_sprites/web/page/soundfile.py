"""In a page, as much of the package soundfile as `ecs_sprites.assets.sound` uses."""

import ctypes
import io
import os

import numpy as np

_library = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "_decoder.so"))


class SoundFile:
    def __init__(self, file: io.BytesIO) -> None:
        self._data, facts = file.getvalue(), (ctypes.c_uint64 * 3)()
        self._decoder = _library.decoder_open(self._data, len(self._data), facts)
        if not self._decoder:
            raise RuntimeError("a page decodes OGG Vorbis, MP3 and FLAC")
        self.samplerate, self.channels, self.frames = facts

    def __enter__(self) -> "SoundFile":
        return self

    def __exit__(self, *_: object) -> None:
        _library.decoder_close(self._decoder)

    def seek(self, frame: int) -> int:
        if frame and _library.decoder_seek(self._decoder, frame):
            raise RuntimeError("it cannot be played from the middle")
        return frame

    def read(self, frames: int, dtype: str, always_2d: bool = True) -> np.ndarray:
        samples = np.empty((frames, self.channels), np.float32)
        return samples[: _library.decoder_read(self._decoder, ctypes.c_void_p(samples.ctypes.data), frames)]
