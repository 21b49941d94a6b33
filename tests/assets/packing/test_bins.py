import random

import numpy as np
import pytest

from ecs_sprites.assets.packing import bins
from ecs_sprites.errors import InvalidValueError
from ecs_sprites.packing import Bin
from tests.assets.packing.helper import assert_apart

METHODS = ["maxrects", "skyline", "bisection"]


@pytest.mark.parametrize("rotate", [False, True])
@pytest.mark.parametrize("method", METHODS)
def test_rectangles_stay_apart_and_on_the_page(method, rotate):
    for seed in range(30):
        rng = random.Random(seed)
        page = Bin(rng.randint(20, 90), rng.randint(20, 90), method=method, rotate=rotate)
        sizes = [(rng.randint(1, 20), rng.randint(1, 20)) for _ in range(120)]
        placed = [(size, place) for size in sizes if (place := page.insert(*size))]
        assert_apart(*zip(*placed, strict=True), [(page.width, page.height)])
        assert page.fill == sum(w * h for (w, h), _ in placed) / (page.width * page.height) > 0.5
        assert rotate or not any(place.rotated for _, place in placed)


def test_maxrects_takes_the_highest_free_place_and_refuses_only_when_there_is_none():
    for seed in range(20):
        rng = random.Random(seed)
        page, used = Bin(24, 20), np.zeros((20, 24), bool)
        for _ in range(50):
            width, height = rng.randint(1, 8), rng.randint(1, 8)
            free = np.argwhere(~np.lib.stride_tricks.sliding_window_view(used, (height, width)).any((2, 3)))
            place = page.insert(width, height)
            assert (place and [place.y, place.x]) == (free[0].tolist() if len(free) else None)
            if place:
                used[place.y : place.y + height, place.x : place.x + width] = True


def test_maxrects_stays_right_when_it_forgets_free_space(monkeypatch):
    monkeypatch.setattr(bins, "MOST_FREE", 16)
    rng, page = random.Random(1), Bin(200, 200)
    sizes = [(rng.randint(1, 12), rng.randint(1, 12)) for _ in range(500)]
    assert_apart(sizes, [page.insert(*size) for size in sizes], [(200, 200)])


@pytest.mark.parametrize("method", [*METHODS, "guillotine"])
def test_a_page_fills_exactly_and_a_refusal_changes_nothing(method):
    page = Bin(32, 16, method=method)
    assert page.insert(33, 1) is None and page.insert(1, 17) is None
    assert all(page.insert(8, 8) for _ in range(8))
    assert page.fill == 1 and page.insert(1, 1) is None


@pytest.mark.parametrize("method", METHODS)
def test_a_rectangle_that_fits_only_turned(method):
    assert Bin(10, 4, method=method).insert(4, 10) is None
    assert Bin(10, 4, method=method, rotate=True).insert(np.int32(4), 10) == (0, 0, True, 0)


@pytest.mark.parametrize("size", [(0, 1), (1, -1), (1.5, 1), ("1", 1), (True, 1)])
def test_bad_sizes_are_refused(size):
    with pytest.raises(InvalidValueError):
        Bin(*size)
    with pytest.raises(InvalidValueError):
        Bin(8, 8).insert(*size)


def test_a_misspelt_method_gets_a_suggestion():
    with pytest.raises(InvalidValueError, match="did you mean skyline"):
        Bin(8, 8, method="skylin")
