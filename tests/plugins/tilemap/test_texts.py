"""Text objects."""

import numpy as np
import pytest
from PIL import ImageFont

import ecs_sprites as es
from tests.assets.tiled.helper import load, picture, tag, tmx


def sign(folder, words="HH", rotation=0, **given):
    box = {"name": "sign", "x": 70, "y": 10, "width": 60, "height": 50, "rotation": rotation}
    return tmx(folder, tag("objectgroup", tag("object", tag("text", words, color="#ff0000", **given), **box)))


def inked(world):
    rows, columns = (picture(world) == (255, 0, 0, 255)).all(axis=2).nonzero()
    return np.array((columns.min(), rows.min(), columns.max() + 1, rows.max() + 1))


@pytest.mark.parametrize(("halign", "across"), [("left", 0), ("justify", 0), ("center", 0.5), ("right", 1)])
@pytest.mark.parametrize(("valign", "down"), [("top", 0), ("center", 0.5), ("bottom", 1)])
def test_size_and_alignments(tmp_path, halign, across, valign, down):
    world, _ = load(sign(tmp_path, pixelsize=20, halign=halign, valign=valign), (140, 80))
    width, height = np.multiply(world["sign"].get(es.Text).size, 2)
    left, top, _, bottom = inked(world)
    assert (height, bottom - top) == (20, 14)  # capitals are 0.7 of the size
    assert (left, top) == pytest.approx((70 + (60 - width) * across, 12 + 30 * down), abs=1)


def test_a_text_turns_about_the_corner_of_its_box(tmp_path):
    how = {"pixelsize": 20, "halign": "right", "valign": "bottom"}
    left, top, right, bottom = inked(load(sign(tmp_path, **how), (140, 80))[0]) - (70, 10, 70, 10)
    turned = inked(load(sign(tmp_path, rotation=90, **how), (140, 80))[0]) - (70, 10, 70, 10)
    assert turned.tolist() == [-bottom, left, -top, right]


@pytest.mark.parametrize(
    ("given", "font", "scale"),
    [
        ({"fontfamily": "Aileron", "pixelsize": 30}, "large", 30 / 32),
        ({"fontfamily": "Aileron", "pixelsize": 10}, "small", 10 / 12),
        ({"fontfamily": "Old Stone", "pixelsize": 32}, "old_stone", 4),
        ({"fontfamily": "Old Stone", "bold": 1}, "old-stone-bold", 2),
        ({"fontfamily": "Unheard Of", "pixelsize": 10}, "default", 1),
        ({"pixelsize": 40}, "large", 1.25),
    ],
)
def test_the_nearest_font_is_taken_by_family_then_style_then_size(tmp_path, given, font, scale):
    (tmp_path / "a.ttf").write_bytes(ImageFont.load_default(10).font_bytes)
    world = es.World()
    for name, size in (("small", 12), ("large", 32)):
        world.add_font(name, es.load_font(tmp_path / "a.ttf", size=size))
    for name in ("old-stone-bold", "old_stone"):
        world.add_font(name, es.load_font(np.full((8, 8, 4), 255, np.uint8), grid=(8, 8), characters="H"))
    world.add_map(sign(tmp_path, **given))
    assert world["sign"].get(es.Text).font == font
    assert world["sign"].transform.scale == pytest.approx((scale, scale))
