"""In a page, as much of the package python-bidi as the shaping of text uses. bidi-js does the work."""

import sys
import unicodedata
from pathlib import Path

from pyodide.code import run_js

_library = run_js(Path(__file__).with_name("bidi.js").read_text("utf-8") + ";bidi_js()")
_OF_KIND = {
    "L": "a",
    "R": "\u05d0",
    "AL": "\u0627",
    "EN": "0",
    "AN": "\u0660",
    "NSM": "\u0300",
    "BN": "\u200b",
}
_OF_KIND |= {"ET": "#", "S": " "}

sys.modules["bidi.mirror"] = sys.modules[__name__]
_MIRRORING = filter(unicodedata.mirrored, map(chr, range(0x10000)))
MIRRORED = {sign: image for sign in _MIRRORING if (image := _library.getMirroredCharacter(sign))}


def get_display(text: str, debug: bool) -> str:
    """The part of that package's report which gives the embedding level of each byte."""
    # bidi-js knows only characters of 16 bits, and unlike that package it resets the level of a tab.
    plain = (
        x if x <= "\uffff" and x != "\t" else _OF_KIND.get(unicodedata.bidirectional(x), "!") for x in text
    )
    levels = _library.getEmbeddingLevels("".join(plain)).levels
    of_bytes = [level for character, level in zip(text, levels, strict=True) for _ in character.encode()]
    return f"levels: {of_bytes} paragraphs: []"
