import random
import string
import struct
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

import ecs_sprites as es
from ecs_sprites.assets.fonts import built_in_font

CHARS = [(65, 0, 0, 3, 4, 1, 2, 5, 0, 15), (66, 4, 0, 2, 4, 0, 0, 3, 0, 15), (32, 0, 0, 0, 0, 0, 0, 2, 0, 15)]
KEYS = ("id", "x", "y", "width", "height", "xoffset", "yoffset", "xadvance", "page", "chnl")
LINES = [
    'info face="A Face" size=8',
    'common lineHeight="7" pages="1"',
    'page id="0" file="my page.png"',
    *("char " + " ".join(f'{key}="{value}"' for key, value in zip(KEYS, c, strict=True)) for c in CHARS),
    'kerning first="65" second="66" amount="-1"',
]
BLOCKS = [
    struct.pack("<H13x", 7),
    b"my page.png\0",
    b"".join(struct.pack("<I4H3h2B", *char) for char in CHARS),
    struct.pack("<IIh", 65, 66, -1),
]
FORMS = {
    "text": "\r\n".join([*LINES[:3], *(line.replace('"', "") for line in LINES[3:])]).encode(),
    "xml": ('<?xml version="1.0"?><font>' + "".join(f"<{line}/>" for line in LINES[1:]) + "</font>").encode(),
    "binary": b"BMF\3" + b"".join(struct.pack("<BI", n + 2, len(b)) + b for n, b in enumerate(BLOCKS)),
}


def drawn(font, text, size=(24, 16)):
    """The alpha of `text` with its top left corner at (0, 0)."""
    world = es.World(size, background="transparent")
    world.add_font("it", font)
    world.spawn(text=text, font="it")
    return world.render_array("software")[..., 3]


@pytest.fixture
def bmfont(tmp_path):
    Image.new("RGBA", (8, 4), "red").save(tmp_path / "my page.png")
    return tmp_path / "font.fnt"


@pytest.fixture
def truetype(tmp_path):
    """The font that comes inside Pillow, as a file."""
    (tmp_path / "font.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    return tmp_path / "font.ttf"


def test_the_built_in_font_has_a_different_glyph_for_all_printable_ascii():
    font = built_in_font()
    assert font.characters == "".join(map(chr, range(32, 127)))
    assert len({drawn(font, character).tobytes() for character in font.characters}) == 95
    assert len({font.measure(digit) for digit in string.digits}) == 1


def test_a_missing_character_has_a_stand_in():
    font = built_in_font()
    assert np.array_equal(drawn(font, "é\u6728\u200b\r\nx\tx"), drawn(font, "e?\nx   x"))
    capitals = es.load_font(np.full((4, 4, 4), 255, np.uint8), grid=(4, 4), characters="A")
    assert drawn(capitals, "a").any()
    assert not drawn(capitals, "z").any()


@pytest.mark.parametrize("form", FORMS)
def test_bmfont_offsets_advances_kerning_and_lines(bmfont, form):
    bmfont.write_bytes(FORMS[form])
    font, expected = es.load_font(bmfont), np.zeros((16, 24), np.uint8)
    expected[2:6, 1:4] = expected[0:4, 4:6] = expected[7:11, 2:4] = 255
    assert np.array_equal(drawn(font, "AB\n B"), expected)
    assert font.measure("AB\n B") == (7, 14)
    assert es.load_font(bmfont, letter_spacing=2, line_height=9).measure("AB") == (11, 9)


def test_a_grey_bmfont_page_is_coverage(bmfont):
    bmfont.write_bytes(FORMS["text"])
    Image.new("L", (8, 4), 90).save(bmfont.parent / "my page.png")
    assert drawn(es.load_font(bmfont), "B").max() == 90


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"x=4", b"x=7", "outside its 8x4 page"),
        (b"lineHeight", b"height", "lacks lineHeight"),
        (b"width=3", b"width=wide", "damaged"),
        (b"page=0", b"page=3", "page 3"),
        (b"my page", b"no page", "no page.png"),
    ],
)
def test_a_damaged_bmfont_says_what_is_wrong(bmfont, old, new, message):
    bmfont.write_bytes(FORMS["text"].replace(old, new))
    with pytest.raises(es.FileError, match=message):
        es.load_font(bmfont)


@pytest.mark.filterwarnings("ignore::ecs_sprites.EcsSpritesWarning")
@pytest.mark.parametrize("form", FORMS)
def test_any_damage_gives_a_font_or_an_error_of_ours(bmfont, form):
    dice, refused = random.Random(0), 0
    for _ in range(150):
        data = bytearray(FORMS[form])
        data[dice.randrange(len(data))] = dice.randrange(256)
        bmfont.write_bytes(data[: dice.choice([None, dice.randrange(len(data))])])
        try:
            es.load_font(bmfont).measure("AB")
        except es.EcsSpritesError:
            refused += 1
    assert 0 < refused < 150


def test_a_grid_with_margin_spacing_a_key_colour_and_own_widths(tmp_path):
    sheet = Image.new("RGB", (12, 6), "magenta")
    sheet.paste("white", (2, 1, 3, 5))
    sheet.paste("white", (7, 1, 11, 2))
    sheet.save(tmp_path / "font.bmp")
    keys = {"grid": (4, 4), "margin": 1, "spacing": 2, "characters": "i-", "color_key": "magenta"}
    fixed, own = (es.load_font(tmp_path / "font.bmp", proportional=flag, **keys) for flag in (False, True))
    assert drawn(fixed, "i -")[0].nonzero()[0].tolist() == [1, 8, 9, 10, 11]
    assert drawn(own, "i -")[0].nonzero()[0].tolist() == [0, 4, 5, 6, 7]


def test_truetype_matches_pillows_own_drawing(truetype):
    font = es.load_font(truetype, size=20)
    face, expected = (
        ImageFont.truetype(truetype, 20, layout_engine=ImageFont.Layout.BASIC),
        Image.new("L", (120, 30)),
    )
    ImageDraw.Draw(expected).text((0, 0), "Hop 109", 255, face)
    assert np.abs(drawn(font, "Hop 109", (120, 30)) - np.array(expected, int)).max() <= 2
    assert font.measure("Hop 109") == (round(face.getlength("Hop 109")), sum(face.getmetrics()))
    assert "\u0416" not in font.characters
    assert set(np.unique(drawn(es.load_font(truetype, antialias=False), "g"))) == {0, 255}


def test_mistakes_are_named(truetype):
    image = np.zeros((4, 8, 4), np.uint8)
    for source, keys, message in (
        (image, {}, "grid: .*size of a cell"),
        (image, {"grid": (4, 4), "characters": "abc"}, "2 cells"),
        (image, {"grid": (9, 9)}, "0 cells"),
        (image, {"grid": (4, 4), "size": 9}, "size: does not apply"),
        (truetype, {"sise": 9}, "did you mean size"),
        (truetype.with_name("none.ttf"), {}, "none.ttf"),
        (7, {}, "expected a path"),
    ):
        with pytest.raises(es.EcsSpritesError, match=message):
            es.load_font(source, **keys)
    truetype.write_bytes(truetype.read_bytes()[:200])
    with pytest.raises(es.FileError, match=r"font\.ttf"):
        es.load_font(truetype)


def test_the_built_in_font_needs_no_pillow_and_no_reader():
    program = (
        "import sys; from ecs_sprites.assets.fonts import built_in_font; built_in_font().measure('Hi');"
        "print([name for name in ('PIL', 'ecs_sprites.assets.files') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
