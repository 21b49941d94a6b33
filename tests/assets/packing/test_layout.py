import random
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.assets.packing.layout import best_fit
from ecs_sprites.errors import InvalidValueError, LimitError
from ecs_sprites.limiting import limits
from ecs_sprites.packing import Place, pack_rects
from tests.assets.packing.helper import assert_apart


def random_sizes(rng, count, largest=30):
    return [(rng.randint(1, largest), rng.randint(1, largest)) for _ in range(count)]


@pytest.mark.parametrize("method", ["auto", "maxrects", "skyline", "bisection"])
def test_layouts_are_valid_under_any_options(method):
    for seed in range(40):
        rng = random.Random(seed)
        sizes = random_sizes(rng, rng.randint(1, 25))
        tight, rotate, max_size = rng.random() < 0.5, rng.random() < 0.5, rng.choice([32, 50, 64, 4096])
        layout = pack_rects(sizes, method=method, tight=tight, rotate=rotate, max_size=max_size)
        assert_apart(sizes, layout.places, layout.page_sizes)
        sides = [side for page in layout.page_sizes for side in page]
        assert max(sides) <= max_size
        assert tight or all(side.bit_count() == 1 for side in sides)
        assert rotate or not any(place.rotated for place in layout.places)
        assert layout.fill == sum(w * h for w, h in sizes) / sum(w * h for w, h in layout.page_sizes)


@pytest.mark.parametrize("rotate", [False, True])
def test_best_fit_places_everything_or_nothing(rotate):
    outcomes = set()
    for seed in range(150):
        rng = random.Random(seed)
        sizes = random_sizes(rng, rng.randint(1, 30), 8)
        page = (rng.randint(4, 30), rng.randint(4, 30))
        placed = best_fit(Counter(sizes), *page, rotate=rotate, greed=2)
        outcomes.add(placed is None)
        if placed is not None:
            assert sorted(size for size, *_ in placed) == sorted(sizes)
            assert_apart([size for size, *_ in placed], [Place(*at) for _, *at in placed], [page])
    assert outcomes == {False, True}


def test_the_default_is_never_worse_than_maxrects_and_turning_never_hurts():
    gains = []
    for seed in range(6):
        sizes = random_sizes(random.Random(seed), 20)
        plain = pack_rects(sizes, tight=True, method="maxrects").fill
        default = pack_rects(sizes, tight=True).fill
        assert plain <= default <= pack_rects(sizes, tight=True, rotate=True).fill
        gains.append(default - plain)
    assert max(gains) > 0


def test_the_order_given_does_not_change_the_layout():
    sizes = random_sizes(random.Random(3), 40)
    forwards, backwards = pack_rects(sizes, tight=True), pack_rects(sizes[::-1], tight=True)
    assert set(zip(sizes, forwards.places, strict=True)) == set(
        zip(sizes[::-1], backwards.places, strict=True)
    )


@pytest.mark.parametrize(
    ("sizes", "options", "pages"),
    [
        ([], {}, []),
        ([(5, 3)], {}, [(8, 4)]),
        ([(5, 3)], {"tight": True}, [(5, 3)]),
        ([(16, 16)] * 100, {"tight": True}, [(160, 160)]),
        ([(16, 16)] * 9, {"max_size": 32}, [(32, 32), (32, 32), (16, 16)]),
        ([(16, 16)] * 5, {"max_size": 63}, [(32, 32), (16, 16)]),
        ([(1000, 2), (2, 2)], {}, [(1024, 2)]),
        ([(2, 1000), (2, 2)], {}, [(2, 1024)]),
        (np.array([(4, 4), (4, 4)]), {}, [(8, 4)]),
    ],
)
def test_page_sizes(sizes, options, pages):
    assert pack_rects(sizes, **options).page_sizes == pages


def test_the_largest_goes_first():
    assert pack_rects([(2, 2), (9, 9), (4, 4)], method="bisection").places[1] == (0, 0, False, 0)


def test_bad_input_is_named():
    with pytest.raises(InvalidValueError, match=r"sizes\[1\]: 70x3 does not fit on a page of 64x64"):
        pack_rects([(1, 1), (70, 3)], max_size=64)
    for size in [(0, 4), (4,), (1.5, 2), None, (True, 2)]:
        with pytest.raises(InvalidValueError, match=r"sizes\[0\]"):
            pack_rects([size])


def test_the_page_limit(monkeypatch):
    monkeypatch.setattr(limits, "atlas_pages", 2)
    assert len(pack_rects([(5, 5)] * 2, max_size=8).page_sizes) == 2
    with pytest.raises(LimitError, match="atlas_pages"):
        pack_rects([(5, 5)] * 3, max_size=8)


def test_the_kenney_set_packs_tighter_than_the_usual_tools(samples):
    sizes = []
    for file in (samples / "loose" / "kenney-space-shooter").rglob("*.png"):
        with Image.open(file) as image:
            sizes.append(image.size)
    layout = pack_rects(sizes, tight=True)
    assert_apart(sizes, layout.places, layout.page_sizes)
    assert len(layout.page_sizes) == 1 and layout.fill > 0.985
