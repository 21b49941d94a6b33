"""Synthesise the Horde's sounds and music: `python scenes/make_sounds.py [FOLDER]`."""

from __future__ import annotations

import sys
import wave
from pathlib import Path

import numpy as np

RATE = 16000
BEAT = 0.4  # seconds
CHORDS = [(0, 3, 7), (-4, 0, 3), (-2, 2, 5), (-5, -1, 2)]  # Am, F, G and E, in semitones from A
TUNE = [
    *(12, None, 15, 14, 12, None, 7, None, 8, None, 12, 15, 17, 15, 12, None),
    *(14, None, 10, 14, 17, None, 14, 10, 11, None, 14, 11, 7, None, None, None),
    *(19, None, 15, 19, 24, None, 22, 19, 20, None, 19, 17, 15, None, 12, 15),
    *(17, None, 14, 17, 22, 20, 19, 17, 19, None, 14, None, 11, 14, 11, None),
]


def tone(
    semitones: float, seconds: float, *, slide: float = 0, bright: float = 0.5, decay: float = 4
) -> np.ndarray:
    """A note, counted from the A at 220 Hz, that slides by `slide` semitones and dies away."""
    along = np.linspace(0, 1, round(seconds * RATE), endpoint=False)
    hertz = 220 * 2 ** ((semitones + slide * along) / 12)
    angle = 2 * np.pi * np.cumsum(hertz) / RATE
    odd = [n for n in (1, 3, 5, 7) if n * hertz.max() < RATE / 2]  # higher ones would alias
    return sum(np.sin(n * angle) * bright ** (n // 2) / n for n in odd) * envelope(along, decay)


def noise(seconds: float, *, dull: int = 1, decay: float = 6) -> np.ndarray:
    """A hiss, averaged over `dull` samples."""
    count = round(seconds * RATE)
    hiss = np.convolve(np.random.default_rng(dull).random(count) * 2 - 1, np.ones(dull), "same")
    return hiss / np.sqrt(dull) * envelope(np.linspace(0, 1, count), decay)


def envelope(along: np.ndarray, decay: float) -> np.ndarray:
    """It starts and ends at zero, or there would be a click."""
    return (
        np.exp(-decay * along) * np.minimum(np.arange(len(along)) / 40, 1) * np.minimum((1 - along) * 10, 1)
    )


def mix(seconds: float, parts: list[tuple[float, np.ndarray]]) -> np.ndarray:
    """Each part from its second. What runs past the end goes to the start, so that a loop has no seam."""
    samples = np.zeros(round(seconds * RATE))
    for start, part in parts:
        samples[(round(start * RATE) + np.arange(len(part))) % len(samples)] += part
    return samples


def run(notes: list[int], pace: float) -> np.ndarray:
    """Notes in turn, each ringing on."""
    return mix(pace * len(notes) + 0.4, [(pace * n, tone(note, 0.4)) for n, note in enumerate(notes)])


def battle() -> np.ndarray:
    parts = []
    for eighth, note in enumerate(TUNE):
        at, chord = eighth * BEAT / 2, CHORDS[eighth // 8 % 4]
        parts.append((at, 0.6 * tone(chord[0] - 12 + 12 * (eighth % 4 == 3), BEAT / 2, bright=0.8, decay=2)))
        parts.append((at + BEAT / 4, 0.14 * tone(chord[eighth % 3] + 12, BEAT / 3)))
        drum = [tone(-10, 0.12, slide=-20, bright=0), None, 0.4 * noise(0.14, dull=2), None][eighth % 4]
        parts.append((at, 0.12 * noise(0.04) if drum is None else drum))
        if note is not None:
            lead = tone(note, BEAT, bright=0.9, decay=3)
            parts += [(at, 0.4 * lead), (at + 0.75 * BEAT, 0.12 * lead)]
    return mix(len(TUNE) * BEAT / 2, parts)


def calm() -> np.ndarray:
    parts = []
    for bar, chord in enumerate(CHORDS):
        parts.append((bar * 6 * BEAT, tone(chord[0] - 12, 7 * BEAT, bright=0.3, decay=2)))
        for beat, note in enumerate((*chord, chord[0] + 12, *chord[:0:-1])):
            parts.append(((bar * 6 + beat) * BEAT, 0.5 * tone(note + 12, 3 * BEAT, bright=0.2, decay=5)))
    return mix(24 * BEAT, parts)


def sounds() -> dict[str, np.ndarray]:
    """Every sound, by name."""
    return {
        "move": tone(19, 0.05),
        "choose": run([19, 24], 0.06),
        "swing": noise(0.18, dull=5, decay=3) + 0.4 * tone(22, 0.18, slide=-14),
        "slay": noise(0.12, dull=14) + tone(2, 0.12, slide=-16, bright=0.9),
        "hurt": noise(0.3, dull=30) + 1.5 * tone(-5, 0.3, slide=-12, bright=1),
        "level": run([12, 16, 19, 24, 28], 0.07),
        "win": run([12, 16, 19, 24, 19, 24, 28, 31], 0.13),
        "lose": run([7, 6, 3, 0, -5, -12], 0.2),
        "battle": battle(),
        "calm": calm(),
    }


def main() -> None:
    """Write each as a WAV file."""
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "horde" / "sounds"
    folder.mkdir(parents=True, exist_ok=True)
    for name, samples in sounds().items():
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(np.rint(samples / abs(samples).max() * 26000).astype("<i2").tobytes())


if __name__ == "__main__":
    main()
