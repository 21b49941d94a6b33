import itertools
import random
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.errors import InvalidValueError, LimitError
from ecs_sprites.packing import Page, Region, pack
from tests.assets.packing.helper import blob, unpacked

SOLID = np.full((3, 5, 4), 200, np.uint8)


def random_options(rng):
    flags = {name: rng.random() < 0.6 for name in ("extrude", "trim", "merge", "rotate")}
    return {"padding": rng.randint(0, 3), "method": rng.choice(["maxrects", "skyline", "bisection"]), **flags}


def assert_stored(page, region, image, options):
    assert np.array_equal(unpacked(page, region), image)
    x, y, width, height = region.rect
    pad, page = options["padding"], np.asarray(page)
    expected = np.pad(
        page[y : y + height, x : x + width],
        [(pad, pad), (pad, pad), (0, 0)],
        "edge" if options["extrude"] else "constant",
    )
    assert np.array_equal(page[y - pad : y + height + pad, x - pad : x + width + pad], expected)
    box = Image.fromarray(image).getbbox() or (0, 0, 1, 1)
    kept = (box[2] - box[0], box[3] - box[1]) if options["trim"] else image.shape[1::-1]
    assert region.size == kept and region.page_size == page.shape[1::-1]


def test_every_image_comes_back_with_its_padding_round_it():
    turned = spilled = 0
    for seed in range(40):
        rng = random.Random(seed)
        images, options = [blob(rng) for _ in range(20)], random_options(rng)
        atlas = pack(images, max_size=rng.choice([32, 128]), tight=seed % 4 == 0, **options)
        assert list(atlas.regions) == list(range(20))
        for image, region in zip(images, atlas.regions.values(), strict=True):
            assert_stored(atlas.pages[region.page], region, image, options)
            turned, spilled = turned + region.rotated, spilled + region.page
    assert turned and spilled


def test_an_open_page_says_whether_each_image_fitted_and_never_moves_one():
    for seed in range(30):
        rng = random.Random(seed)
        options = random_options(rng)
        page, added = Page(40, 30, number=3, **options), []
        for image in (blob(rng) for _ in range(60)):
            before = page.pixels.copy()
            if region := page.add(image):
                added.append((image, region))
            else:
                assert np.array_equal(page.pixels, before)
        assert 0 < len(added) < 60
        for image, region in added:
            assert region.page == 3
            assert_stored(page.image(), region, image, options)


def test_frames_that_are_equal_once_trimmed_share_a_place():
    images = {"a": SOLID, "b": np.pad(SOLID, [(2, 0), (1, 1), (0, 0)]), "turned": SOLID.reshape(5, 3, 4)}
    page = Page(32, 32)
    for a, b, other in (pack(images).regions.values(), map(page.add, images.values())):
        assert a.rect == b.rect != other.rect
        assert (b.offset, b.source_size) == ((1, 2), (7, 5))
    assert len({region.rect for region in pack(images, merge=False).regions.values()}) == 3


def test_a_blank_image_keeps_its_size_in_one_clear_pixel():
    atlas = pack([Image.new("RGBA", (30, 20))], padding=0)
    assert (atlas.regions[0].size, atlas.regions[0].source_size) == ((1, 1), (30, 20))
    assert atlas.pages[0].tobytes() == bytes(4)


def test_images_are_converted_as_files_are():
    atlas = pack([Image.new("I;16", (1, 1), 32768)], padding=0)
    assert atlas.pages[0].getpixel((0, 0)) == (128, 128, 128, 255)


@pytest.mark.parametrize("turn", [False, True])
def test_source_coordinates_lead_to_the_same_pixels(turn):
    noise = np.random.default_rng(1).integers(1, 256, (7, 4, 4), np.uint8)
    image = np.pad(noise, [(2, 1), (3, 5), (0, 0)])
    page = Page(*((16, 6) if turn else (6, 16)), rotate=True)
    region = page.add(image)
    assert region.rotated == turn
    for y, x in itertools.product(range(2, 9), range(3, 7)):
        u, v = region.map_uv((x + 0.5) / 12, (y + 0.5) / 10)
        assert np.array_equal(page.pixels[int(v * page.size[1]), int(u * page.size[0])], image[y, x])
    x, y, width, height = region.map_rect(4, 3, 2, 5)
    assert np.array_equal(page.pixels[y : y + height, x : x + width], np.rot90(image[3:8, 4:6], -turn))
    assert region.map_rect(0, 0, 12, 10) == region.rect
    assert region.map_rect(0, 0, 3, 10) is None
    corners = region.map_uv(np.array([3, 7, 7, 3]) / 12, np.array([2, 2, 9, 9]) / 10)
    assert np.allclose(np.transpose(corners), region.uvs)


def test_uvs_run_from_the_top_left():
    region = Region(0, 8, 4, (8, 4), False, (0, 0), (8, 4), (32, 16))
    assert region.uv_rect == (0.25, 0.25, 0.5, 0.5)
    assert region.uvs == ((0.25, 0.25), (0.5, 0.25), (0.5, 0.5), (0.25, 0.5))


def test_progress_only_rises_and_ends_at_one():
    shares = []
    pack([SOLID + n for n in range(9)], max_size=16, rotate=True, progress=shares.append)
    assert shares == sorted(shares) and shares[-1] == 1 and len(set(shares)) > 9


def test_errors_name_the_image_and_the_sizes():
    with pytest.raises(InvalidValueError, match=r"ship: 5x3, with padding of 2, .* 8x8"):
        pack({"ship": SOLID}, max_size=8, padding=2)
    with pytest.raises(InvalidValueError, match=r"images\[1\]: expected a Pillow image"):
        pack([SOLID, "ship.png"])
    for not_a_list in ("art/", Image.fromarray(SOLID), SOLID):
        with pytest.raises(InvalidValueError, match="expected a list"):
            pack(not_a_list)
    with pytest.raises(InvalidValueError, match="padding"):
        pack([SOLID], padding=-1)
    with pytest.raises(LimitError, match="image_pixels"):
        Page(60_000, 60_000)


def test_packing_needs_no_gl():
    code = "import sys, ecs_sprites.packing as p; p.pack_rects([(1, 2)]); sys.exit('pyglet' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
