import json
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import FileError, InvalidValueError
from tests.assets.art import CLEAR, RED, assert_same, colors, encoded, noise, png, solid, write


def test_pngsuite(samples):
    answers = sorted((samples / "png/pngsuite/expected").glob("*.json"))
    assert len(answers) == 25
    for answer in answers:
        image = load_sprite(answer.parent.parent / f"{answer.stem.removesuffix('_to8')}.png").image()
        expected = np.array(json.loads(answer.read_text())).reshape(image.height, image.width, 4)
        if answer.stem in ("basn4a16", "basn6a16"):
            expected = np.rint(expected / 257)
        assert_same(image, expected, within=1)


def row_png(tmp_path, width, depth, color_type, row, *chunks):
    data = png(width, 1, depth, color_type, *chunks, (b"IDAT", zlib.compress(b"\0" + row)))
    return np.asarray(load_sprite(write(tmp_path / "a.png", data)).image())[0].tolist()


def test_16_bit_grey_is_scaled(tmp_path):
    row = row_png(tmp_path, 3, 16, 0, struct.pack(">3H", 32768, 65535, 200))
    assert row == [[128, 128, 128, 255], [255] * 4, [1, 1, 1, 255]]


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "key"),
    [
        (1, 0, b"\x80", [1]),
        (1, 0, b"\x40", [0]),
        (2, 0, b"\x90", [2]),
        (4, 0, b"\x75", [7]),
        (8, 0, b"\x07\x08", [7]),
        (16, 0, b"\x12\x34\x12\x35", [0x1234]),
        (8, 2, b"\1\2\3\1\2\4", [1, 2, 3]),
        (16, 2, struct.pack(">6H", 300, 400, 500, 300, 400, 501), [300, 400, 500]),
    ],
)
def test_a_transparent_colour_matches_at_full_depth(tmp_path, depth, color_type, row, key):
    pixels = row_png(tmp_path, 2, depth, color_type, row, (b"tRNS", struct.pack(f">{len(key)}H", *key)))
    assert [pixel[3] for pixel in pixels] == [0, 255]


@pytest.mark.parametrize("form", ["PNG", "BMP", "TGA", "TIFF", "WEBP"])
def test_lossless_formats_keep_colour_and_alpha(tmp_path, form):
    pixels = noise(5, 3, opaque=False)
    path = write(tmp_path / f"a.{form.lower()}", encoded(pixels, form, lossless=True))
    assert_same(load_sprite(path).image(), pixels)


@pytest.mark.parametrize("form", ["BMP", "TGA"])
def test_a_32_bit_file_whose_spare_byte_is_zero_is_opaque(tmp_path, form):
    data = bytearray(encoded(solid((255, 0, 0, 0)), form))
    if form == "TGA":
        data[17] &= 0xF0
    assert colors(load_sprite(write(tmp_path / f"a.{form.lower()}", data))) == [RED]


def test_content_counts_for_more_than_the_extension(tmp_path):
    assert colors(load_sprite(write(tmp_path / "a.tga", encoded(solid(RED))))) == [RED]
    assert colors(load_sprite(write(tmp_path / "a", encoded(solid(RED), "BMP")))) == [RED]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied(tmp_path, form, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = write(tmp_path / "a", encoded(noise(5, 3)[..., :3], form, exif=exif))
    with Image.open(path) as image:
        expected = ImageOps.exif_transpose(image)
    assert expected.size == ((5, 3) if orientation < 5 else (3, 5))
    assert_same(load_sprite(path).image(), expected)


@pytest.mark.parametrize("form", ["PNG", "BMP", "JPEG", "GIF", "WEBP"])
def test_a_truncated_image_is_an_error(tmp_path, form):
    data = encoded(noise(40, 40)[..., :3], form)
    with pytest.raises(FileError, match=r"a\.png"):
        load_sprite(write(tmp_path / "a.png", data[: len(data) * 2 // 3]))


@pytest.mark.parametrize("key", ["magenta", "#ff00ff", (255, 0, 255), "corner"])
def test_color_key(key):
    pixels = solid(RED)
    pixels[0, 0] = (255, 0, 255, 255)
    sprite = load_sprite(pixels[..., :3], color_key=key)
    assert colors(sprite) + colors(sprite, (1, 0)) == [CLEAR, RED]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (np.full((2, 3), 7, np.uint8), (7, 7, 7, 255)),
        (np.full((2, 3, 2), (7, 9)), (7, 7, 7, 9)),
        (np.full((2, 3, 3), (1.0, 0.5, 0.0)), (255, 128, 0, 255)),
        (np.full((2, 3), 32768, np.uint16), (128, 128, 128, 255)),
        (np.ones((2, 3), bool), (255, 255, 255, 255)),
        (Image.new("I;16", (3, 2), 32768), (128, 128, 128, 255)),
        (Image.new("LA", (3, 2), (7, 9)), (7, 7, 7, 9)),
        (Image.new("CMYK", (3, 2), (0, 255, 255, 0)), RED),
    ],
)
def test_images_and_arrays_from_python(source, expected):
    assert_same(load_sprite(source).image(), solid(expected, 3, 2))


def test_an_array_is_copied():
    pixels = solid(RED)
    sprite = load_sprite(pixels)
    pixels[:] = 0
    assert colors(sprite) == [RED]


@pytest.mark.parametrize(
    "source",
    [
        np.zeros(4),
        np.zeros((2, 2, 5)),
        np.zeros((0, 2, 4)),
        np.full((2, 2), 2.0),
        np.full((2, 2), np.nan),
        7,
        [],
    ],
)
def test_what_is_not_a_picture(source):
    with pytest.raises(InvalidValueError):
        load_sprite(source)
