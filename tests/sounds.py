import struct

import numpy as np

RATE = 44100


def wav(samples, rate=RATE, kind=1, width=None, extensible=False, before=b""):
    """A WAV file of `samples`, which are frames x channels, or one channel."""
    samples = np.asarray(samples)
    channels, data = samples.shape[1] if samples.ndim > 1 else 1, samples.tobytes()
    if width == 3:
        data = samples.view(np.uint8).reshape(-1, 4)[:, 1:].tobytes()
    width = width or samples.itemsize
    tag = 0xFFFE if extensible else kind
    header = struct.pack("<HHIIHH", tag, channels, rate, rate * channels * width, channels * width, width * 8)
    header += struct.pack("<HHIH14x", 22, width * 8, 0, kind) if extensible else b""
    body = b"WAVE" + chunk(b"fmt ", header) + before + chunk(b"data", data)
    return chunk(b"RIFF", body)


def chunk(name, data):
    return name + struct.pack("<I", len(data)) + data + b"\0" * (len(data) % 2)


def tone(hertz, seconds, loudness=8000):
    return (np.sin(np.arange(round(seconds * RATE)) * 2 * np.pi * hertz / RATE) * loudness).astype("<i2")


def add_sound(world, folder, name, samples=None, **options):
    (folder / f"{name}.wav").write_bytes(wav(tone(440, 0.1) if samples is None else samples))
    world.audio.add(name, folder / f"{name}.wav", **options)
