"""Sound files, as 16-bit stereo frames. WAV is read here, and everything else by soundfile."""

import io
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from ecs_sprites.assets.files import Location, in_file, read_bytes
from ecs_sprites.errors import FileError

BLOCK = 16384
"""Frames that are decoded at a time."""
_SHORT = 10
"""Seconds. A compressed sound up to this long is decoded once, and a longer one as it plays."""
_MOST_CHUNKS = 1000
_PCM, _FLOAT, _EXTENSIBLE = 1, 3, 0xFFFE
_COMPRESSED = (b"OggS", b"fLaC", b"ID3", b"\xff", b"RIFF", b"FORM")


class Sound:
    """`length` frames at `rate` a second."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self._frames: np.ndarray | None = None
        if (wav := _read_wav(data)) is not None:
            self.rate, self._frames = wav
        else:
            with self._open() as stream:
                self.rate, self.length, channels = stream.samplerate, stream.frames, stream.channels
            _check_format(channels, self.rate)
            if self.length <= _SHORT * self.rate:
                self._frames = np.concatenate([np.empty((0, 2), np.int16), *self.blocks()])
        if self._frames is not None:
            self.length = len(self._frames)
        if not self.length:
            raise FileError("has no samples")

    def blocks(self, start: int = 0) -> Iterator[np.ndarray]:
        """The frames from `start` on, as arrays of left and right."""
        if self._frames is not None:
            for at in range(start, len(self._frames), BLOCK):
                yield _stereo(self._frames[at : at + BLOCK])
            return
        with self._open() as stream:
            try:
                # An MP3 needs a run-up after a seek, and soundfile seeks after each read unless it cannot.
                run_up = start - stream.seek(max(start - BLOCK, 0))
                stream.seekable = lambda: False
                stream.read(run_up, "float32")
                # Read as floats: asked for integers, libsndfile wraps the peaks of loud lossy files.
                while len(block := stream.read(BLOCK, "float32", always_2d=True)):
                    yield _stereo(_from_floats(block))
            except RuntimeError as error:
                raise _damaged(error) from None

    def _open(self) -> Any:
        if not self.data.startswith(_COMPRESSED):
            raise FileError("is not a WAV, OGG, MP3 or FLAC sound")
        try:
            import soundfile
        except (ImportError, OSError):
            raise FileError("only plain WAV plays without the extra `audio`; pip install soundfile") from None
        try:
            return soundfile.SoundFile(io.BytesIO(self.data))
        except RuntimeError as error:
            raise _damaged(error) from None


def read_sound(file: Location) -> Sound:
    """The sound in `file`, whose format is known by its content."""
    with in_file(file):
        return Sound(read_bytes(file))


def _read_wav(data: bytes) -> tuple[int, np.ndarray] | None:
    """The rate and frames of a WAV of integers or floats. Python's `wave` refuses much that editors write."""
    if data[:4] != b"RIFF" or data[8:12] != b"WAVE":
        return None
    chunks: dict[bytes, memoryview] = {}
    at = 12
    for _ in range(_MOST_CHUNKS):
        if at + 8 > len(data):
            break
        name, size = struct.unpack_from("<4sI", data, at)
        # A recorder that wrote to a pipe leaves the size of the samples at 0, or too large.
        end = len(data) if name == b"data" and not size else at + 8 + size
        chunks.setdefault(name, memoryview(data)[at + 8 : end])
        at = end + size % 2
    if len(header := chunks.get(b"fmt ", b"")) < 16 or b"data" not in chunks:
        raise FileError("is damaged: the WAV file lacks its format or its samples")
    kind, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", header)
    if kind == _EXTENSIBLE:
        kind = int.from_bytes(header[24:26], "little")
    if bits not in {_PCM: (8, 16, 24, 32), _FLOAT: (32, 64)}.get(kind, ()):
        return None
    _check_format(channels, rate)
    raw, width = np.frombuffer(chunks[b"data"], np.uint8), bits // 8
    raw = raw[: len(raw) - len(raw) % (width * channels)]
    if kind == _FLOAT:
        samples = _from_floats(raw.view(f"<f{width}"))
    elif width == 1:
        samples = (raw.astype(np.int16) - 128) * 256
    else:
        samples = np.ascontiguousarray(raw.reshape(-1, width)[:, -2:]).view("<i2")
    return rate, samples.reshape(-1, channels)


def _check_format(channels: int, rate: int) -> None:
    if channels not in (1, 2):
        raise FileError(f"has {channels} channels; export it as mono or stereo")
    if not 1000 <= rate <= 192_000:
        raise FileError(f"has {rate:,} samples a second; export it with 1,000 to 192,000")


def _from_floats(samples: np.ndarray) -> np.ndarray:
    return np.rint(np.nan_to_num(samples).clip(-1, 32767 / 32768) * 32768).astype(np.int16)


def _stereo(frames: np.ndarray) -> np.ndarray:
    return np.broadcast_to(frames, (len(frames), 2))


def _damaged(error: Exception) -> FileError:
    return FileError(
        f"is damaged, or in a codec that is not supported: {getattr(error, 'error_string', error)}"
    )
