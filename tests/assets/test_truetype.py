"""Glyphs on demand, kerning, fallbacks and shaping, against Pillow and HarfBuzz."""

import copy
import itertools
import random
import struct
import warnings
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, features

import ecs_sprites as es
from ecs_sprites.assets.fonts.sfnt import Sfnt
from tests.assets.test_fonts import drawn

SIZE = (260, 40)


def installed(name):
    try:
        return Path(ImageFont.truetype(name, 109).path)  # the only size of the emoji
    except OSError:
        pytest.skip(f"{name} is not installed")


@pytest.fixture
def dejavu():
    return installed("DejaVuSans.ttf")


@pytest.fixture
def extra():
    pytest.importorskip("bidi")
    return pytest.importorskip("uharfbuzz")


def by_pillow(file, text, engine=ImageFont.Layout.BASIC, at=(0, 0), anchor="la", size=24):
    image = Image.new("L", SIZE)
    ImageDraw.Draw(image).text(at, text, 255, ImageFont.truetype(file, size, layout_engine=engine), anchor)
    return np.array(image, int)


def blocks(characters, **keys):
    """A font whose glyphs are single pixels with the alphas 1, 2, 3 and so on."""
    sheet = np.full((1, len(characters), 4), 255, np.uint8)
    sheet[..., 3] = np.arange(1, len(characters) + 1)
    return es.load_font(sheet, grid=(1, 1), characters=characters, **keys)


def spelt(characters, text):
    return "".join(f" {characters}"[alpha] for alpha in drawn(blocks(characters), text)[0]).rstrip()


@pytest.mark.parametrize("character", "ếșґҚ≠½☃Ⅷ\U0001f600")
def test_any_glyph_that_the_file_has_is_drawn(dejavu, character):
    font = es.load_font(dejavu, size=24)
    assert character in font.characters
    assert np.abs(drawn(font, " " + character, SIZE) - by_pillow(dejavu, " " + character)).max() <= 1


def woff(data):
    tables = {tag: bytes(table) for tag, table in Sfnt(data).tables.items()}
    head, body, total = b"", b"", 12 + sum(16 + len(table) + -len(table) % 4 for table in tables.values())
    for tag, table in sorted(tables.items()):
        packed = min(zlib.compress(table, 1), table, key=lambda each: (len(each), each is not table))
        head += struct.pack(">4sIIII", tag, 44 + 20 * len(tables) + len(body), len(packed), len(table), 0)
        body += packed + bytes(-len(packed) % 4)
    length = 44 + len(head) + len(body)
    return struct.pack(">4s4sIHHI24x", b"wOFF", data[:4], length, len(tables), 0, total) + head + body


def without(data, tag):
    sfnt = Sfnt(data)
    del sfnt.tables[tag]
    return sfnt.plain()


@pytest.mark.parametrize(
    "change", [bytes, woff, lambda d: without(d, b"GPOS"), lambda d: without(d, b"kern")]
)
def test_kerning_comes_from_either_table_of_any_wrapping(dejavu, tmp_path, change):
    (tmp_path / "f").write_bytes(change(dejavu.read_bytes()))
    font = es.load_font(tmp_path / "f", size=64)
    # Unkerned it is 440; HarfBuzz, whose advances are not hinted, gives 401.
    assert abs(font.measure("AVAVAVAVAV")[0] - 401) <= 2
    assert font.measure("ÀV")[0] < font.measure("À")[0] + font.measure("V")[0] - 2


@pytest.mark.parametrize("name", ["DejaVuSans.ttf", "DejaVuSerif.ttf"])
def test_every_pair_is_kerned_as_harfbuzz_does(extra, name):
    data = installed(name).read_bytes()
    sfnt, font, kerned = Sfnt(data), extra.Font(extra.Face(data)), 0
    for letters in ("AVTWYLoeyr.,-ÀŤ", "ГДТУАоу", "ΑΥΤΛο"):
        for pair in itertools.product(letters, repeat=2):
            widths = []
            for kern in (True, False):
                buffer = extra.Buffer()
                buffer.add_str("".join(pair))
                buffer.guess_segment_properties()
                buffer.script = buffer.script or "Latn"
                extra.shape(font, buffer, {"kern": kern})
                widths.append(sum(place.x_advance for place in buffer.glyph_positions))
            assert sfnt.kerning(*pair) * font.face.upem == widths[0] - widths[1], pair
            kerned += widths[0] != widths[1]
    assert kerned > 30


@pytest.mark.filterwarnings("ignore::ecs_sprites.EcsSpritesWarning")
def test_damaged_tables_cost_only_what_they_hold(dejavu, tmp_path):
    dice, widths = random.Random(0), set()
    for _ in range(40):
        sfnt = Sfnt(dejavu.read_bytes())
        for tag in (b"GPOS", b"kern", b"cmap"):
            table = bytearray(sfnt.tables[tag])
            for _ in range(6):
                table[dice.randrange(dice.choice([60, 1000, len(table)]))] = dice.randrange(256)
            sfnt.tables[tag] = table
        damaged = Sfnt(sfnt.plain())
        widths.add(sum(damaged.kerning(*pair) for pair in ("AV", "To", "ГА")))
    assert len(widths) > 1 and all(abs(width) < 100 for width in widths)


def test_fallbacks_are_tried_in_order_on_one_baseline(dejavu, tmp_path):
    (tmp_path / "small.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    serif = installed("DejaVuSerif.ttf")
    baseline = ImageFont.truetype(tmp_path / "small.ttf", 24).getmetrics()[0]
    font = es.load_font(tmp_path / "small.ttf", size=24, fallback=[serif, es.load_font(dejavu, size=12)])
    for character, file, size in (("H", tmp_path / "small.ttf", 24), ("Ж", serif, 24), ("☃", dejavu, 12)):
        expected = by_pillow(file, character, at=(0, baseline), anchor="ls", size=size)
        assert expected.any() and np.abs(drawn(font, character, SIZE) - expected).max() <= 1


def test_a_saved_or_copied_font_has_its_fallbacks(dejavu, tmp_path):
    (tmp_path / "big.ttf").write_bytes(dejavu.read_bytes())
    (tmp_path / "s.toml").write_text(
        '[fonts.big]\nsource = "big.ttf"\n'
        '[fonts.it]\nsource = "small.ttf"\nfallback = "big"\noutline_width = 2\n'
    )
    (tmp_path / "small.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    world = es.load_scene(tmp_path / "s.toml")
    world.add_template("later", text="Ж☃")
    world.save(tmp_path / "w.esw")
    (tmp_path / "big.ttf").unlink()
    expected = drawn(world.fonts["it"], "aЖ☃", SIZE)
    assert not np.array_equal(expected, drawn(world.fonts["it"], "a??", SIZE))
    for font in (es.load_world(tmp_path / "w.esw").fonts["it"], copy.deepcopy(world.fonts["it"])):
        assert np.array_equal(drawn(font, "aЖ☃", SIZE), expected)


@pytest.mark.parametrize("text", ["AVATAR To é“ÿ”", "Гл ΓΔ ☃", "abc \u0633\u0644\u0627\u0645 12"])
def test_a_save_has_the_glyphs_as_pixels_and_not_the_file(dejavu, extra, tmp_path, text):
    world = es.World(SIZE)
    world.add_font("default", es.load_font(dejavu, size=17, letter_spacing=0.5))
    world.spawn(text=text, outline="red")
    for name in ("first.esw", "second.esw"):
        expected = world.render("software")
        world.save(tmp_path / name)
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert dejavu.read_bytes()[:400] not in archive.read("arrays.bin")
        world = es.load_world(tmp_path / name)
        assert world.render("software") == expected
    assert "Ж" not in world.fonts["default"].characters
    assert "Ж" in world.add_font("default", es.load_font(dejavu)).characters


@pytest.mark.parametrize("size", [16, 40, 200])
@pytest.mark.parametrize("as_fallback", [False, True])
def test_a_colour_bitmap_font_has_its_colours_at_any_size(dejavu, size, as_fallback):
    file = installed("NotoColorEmoji.ttf")
    font = es.load_font(dejavu, size=size, fallback=file) if as_fallback else es.load_font(file, size=size)
    world = es.World((2 * size, 2 * size), background="transparent")
    world.add_font("default", font)
    world.spawn(text="\N{RED APPLE}", color="blue", position=(0, size // 4))
    pixels = world.render_array("software")
    ys, xs = (pixels[..., 3] > 127).nonzero()
    assert size * 0.85 < np.ptp(xs) + 1 < size * 1.3 and size * 0.85 < np.ptp(ys) + 1 < size * 1.3
    red, green, blue = pixels[ys, xs, :3].mean(axis=0)
    assert red > 180 and max(green, blue) < 110


def test_what_a_word_processor_puts_in_is_shown_as_it_was_typed():
    pasted = "\u201cIt\u2019s 3\u20134\u2014\u2018no\u2019\u2026\u201d \u2022\xab\xa9\xbb"
    with warnings.catch_warnings(action="error"):
        font = es.World().fonts["default"]
        assert np.array_equal(drawn(font, pasted, SIZE), drawn(font, '"It\'s 3-4--\'no\'..." *"(C)"', SIZE))


def test_bad_fallbacks_are_named(dejavu):
    for fallback, message in (("none.ttf", "none.ttf"), ([7], "fallback: expected a font")):
        with pytest.raises(es.EcsSpritesError, match=message):
            es.load_font(dejavu, fallback=fallback)


@pytest.mark.parametrize("character", "≠½²™≮йガ①ℝµ\ue000")
def test_no_character_is_shown_as_one_that_means_something_else(character):
    with pytest.warns(es.EcsSpritesWarning, match=f"U\\+{ord(character):04X}.*fallback"):
        assert spelt("?=12T<иカR\u039c", character) == "?"


def test_stand_ins_that_mean_the_same_are_whole_and_silent():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert spelt("?.fiA!", "…ﬁa\uff01\ufe0f") == "...fiA!"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("אב a", "a בא"),
        ("a אב 12 ג b", "a ג 12 בא b"),
        ("א (ב)!", "!(ב) א"),
        ("א a (b)", "a (b) א"),
        ("a \u2067b!\u2069", "a !b"),
    ],
)
def test_the_order_of_mixed_directions(extra, text, expected):
    assert spelt("אבגab12()!", text) == expected


def test_right_to_left_lines_wrap_and_are_revealed_in_reading_order(extra):
    world = es.World((4, 2), background="transparent")
    world.add_font("default", blocks("אבג"))
    label = world.spawn(text="אב גא", wrap=3).get(es.Text)
    assert world.render_array("software")[:, :2, 3].tolist() == [[2, 1], [1, 3]]
    label.reveal = 4
    assert world.render_array("software")[:, :2, 3].tolist() == [[2, 1], [0, 3]]


@pytest.mark.skipif(not features.check("raqm"), reason="this Pillow cannot shape text")
@pytest.mark.parametrize("text", ["مرحبا بالعالم", "لا إله", "שָׁלוֹם עולם", "ab سلام 12"])
def test_joined_letters_are_what_pillow_shapes(extra, dejavu, text):
    ours = drawn(es.load_font(dejavu, size=24), text, SIZE).astype(int)
    shaped, unshaped = by_pillow(dejavu, text, ImageFont.Layout.RAQM), by_pillow(dejavu, text[::-1])
    # Pillow rounds the place of a glyph otherwise, so ink may be a pixel away.
    for one, other in ((ours, shaped), (shaped, ours)):
        near = np.max([np.roll(other, (y, x), (0, 1)) for y in (-1, 0, 1) for x in (-1, 0, 1)], axis=0)
        assert (one - near > 64).sum() == 0
    assert np.abs(ours - shaped).sum() < np.abs(ours - unshaped).sum()


def test_without_the_extra_there_is_one_warning(monkeypatch):
    monkeypatch.setattr("ecs_sprites.assets.fonts.layout._libraries", lambda: None)
    with pytest.warns(es.EcsSpritesWarning, match="extra 'text'") as said:
        assert spelt("אבגa", "a אב ג\nא") == "a ג בא"
    assert len(said) == 1


def test_a_bitmap_font_says_that_it_cannot_join(extra):
    with pytest.warns(es.EcsSpritesWarning, match="join"):
        blocks("سلام").measure("سلام")
