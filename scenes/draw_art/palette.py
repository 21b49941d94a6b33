"""The one palette. A colour is one character, so that small pictures can be written as text.

Each ramp runs from dark to light; shadows lean to violet and lights to yellow.
"""

INK = "k"
CLEAR = "."

_RAMPS = {
    INK: "191126",
    "12345678": "221a3f 322458 4a2e6f 6b3a80 964887 c65c86 ec807b ffb183",  # dusk
    "rRe": "7f2048 c9314b f75f54",  # red
    "oyYw": "f58b38 ffc94d fff0a6 fffaf0",  # fire
    "nNtT": "42263c 71403f ab6946 d9a062",  # wood and earth
    "sS": "e3927c ffd0a8",  # skin
    "aAgGlL": "16263c 1b3c49 245852 368059 62b45d b7e374",  # leaves
    "bBcC": "29357f 3763bd 4ca6e3 a2ecf2",  # blue
    "dDmMW": "353352 524f76 7f7ea5 b5b7d2 e4e4f1",  # stone and steel
    "vVp": "8b50d2 c98ef2 ffa3c8",  # magic
    "hHjJ": "1b2130 1f2836 23303b 293a41",  # night ground, close in value so that sprites stand out
}

COLORS: dict[str, tuple[int, ...]] = {CLEAR: (0, 0, 0, 0)} | {
    key: (*bytes.fromhex(code), 255)
    for keys, codes in _RAMPS.items()
    for key, code in zip(keys, codes.split(), strict=True)
}
