import numpy as np
import pytest

from ecs_sprites.ecs.table import Table
from ecs_sprites.kernels.indices import are_rows, distinct, missing_pairs


@pytest.mark.parametrize("dtype", [np.intp, np.int32, np.uint8])
def test_distinct_is_numpys_unique(dtype):
    rng = np.random.default_rng(0)
    for count in range(40):
        values = rng.integers(0, 30, 2 * count).astype(dtype)[::2]
        for given in (values, np.sort(values), np.unique(values)):
            before, found = given.copy(), distinct(given)
            assert found.tolist() == np.unique(given).tolist() and found.dtype == dtype
            assert (given == before).all()


def test_only_indices_in_range_are_plainly_rows():
    assert are_rows(np.array([2, 0, 2]), 3) and are_rows(np.arange(6)[::2], 5)
    for other in ([0], np.array([3]), np.array([-1]), np.array([True]), np.zeros((1, 1), int), np.zeros(1)):
        assert not are_rows(other, 3)


def test_find_many_matches_a_dictionary():
    rng = np.random.default_rng(1)
    for count in range(20):
        table, uids = Table(()), np.sort(rng.choice(30, count, replace=False))
        table.append(uids, {})
        rows = {uid: row for row, uid in enumerate(uids.tolist())}
        for asked in (np.arange(-1, 32), rng.integers(-2, 33, 50)):
            assert table.find_many(asked).tolist() == [rows.get(each, -1) for each in asked.tolist()]


def test_missing_pairs_match_sets():
    rng = np.random.default_rng(2)
    for count in range(30):
        pairs, others = (np.unique(rng.integers(0, 5, (2, size)), axis=1) for size in (count, 29 - count))
        known = set(map(tuple, others.T.tolist()))
        wanted = [place for place, pair in enumerate(pairs.T.tolist()) if tuple(pair) not in known]
        assert missing_pairs(pairs, others).tolist() == wanted
