import io
import random
import sys

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.assets.sound import Sound
from tests.sounds import RATE, chunk, tone, wav

STEREO = np.stack([tone(440, 0.5), tone(660, 0.5)], axis=1) // 256 * 256


def frames(sound, start=0):
    return np.concatenate(list(sound.blocks(start)))


def encoded(samples, kind):
    soundfile, file = pytest.importorskip("soundfile"), io.BytesIO()
    with soundfile.SoundFile(file, "w", RATE, samples.ndim, format=kind) as stream:
        for at in range(0, len(samples), RATE):
            stream.write(samples[at : at + RATE])
    return file.getvalue()


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize(
    ("samples", "options"),
    [
        (STEREO, {"before": chunk(b"LIST", b"odd")}),
        ((STEREO // 256 + 128).astype("u1"), {}),
        (STEREO.astype("<i4") << 16, {"width": 3}),
        (STEREO.astype("<i4") << 16, {}),
        (STEREO.astype("<f4") / 32768, {"kind": 3}),
        (STEREO.astype("<f8") / 32768, {"kind": 3}),
    ],
)
def test_every_plain_wav_gives_the_same_frames_with_no_decoder(samples, options, extensible, monkeypatch):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    sound = Sound(wav(samples, extensible=extensible, **options))
    assert sound.rate == RATE and np.array_equal(frames(sound), STEREO)


@pytest.mark.parametrize("size", [b"\0\0\0\0", b"\xff\xff\xff\xff"])
def test_a_wav_that_was_written_to_a_pipe(size):
    data = wav(STEREO[:, 0].copy())
    assert np.array_equal(frames(Sound(data[:40] + size + data[44:])), STEREO[:, [0, 0]])


@pytest.mark.parametrize("seconds", [0.5, 11])
@pytest.mark.parametrize("kind", ["OGG", "MP3", "FLAC"])
def test_compressed_sounds_decode_from_any_frame(kind, seconds):
    samples = tone(440, seconds)
    sound = Sound(encoded(samples, kind))
    assert sound.length == len(samples)
    error = frames(sound, 5000)[:, 1] - samples[5000:].astype(float)
    assert error.std() <= (0 if kind == "FLAC" else 400)


def test_a_compressed_sound_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "soundfile", None)
    with pytest.raises(es.FileError, match="extra `audio`"):
        Sound(b"OggS" + bytes(100))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is not a WAV"),
        (b"\x89PNG", "is not a WAV"),
        (wav(STEREO)[:30], "is damaged"),
        (wav(STEREO[:0]), "no samples"),
        (wav(np.zeros((9, 6), "<i2")), "6 channels"),
        (wav(STEREO, rate=0), "0 samples a second"),
    ],
    ids=range(6),
)
def test_what_cannot_be_played_is_refused(data, message):
    with pytest.raises(es.FileError, match=message):
        Sound(data)


@pytest.mark.parametrize("kind", ["WAV", "OGG", "FLAC"])
def test_damaged_files_load_or_are_refused(kind):
    whole, rng = encoded(STEREO[:2000], kind), random.Random(1)
    refused = 0
    for _ in range(150):
        data = bytearray(whole[: rng.choice([len(whole), rng.randrange(60, len(whole))])])
        data[rng.randrange(60)] = rng.randrange(256)
        try:
            assert next(Sound(bytes(data)).blocks(), STEREO).shape[1] == 2
        except es.FileError:
            refused += 1
    assert refused
