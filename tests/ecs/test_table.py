import random

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.table import Table


class Pair(es.Component):
    value = es.Field(np.int64, 2)


def table_of(count):
    table = Table([Pair], 0)
    table.append(np.arange(count), {Pair.value: np.arange(count * 2).reshape(-1, 2)})
    return table


@pytest.mark.parametrize("gone", [1, 3, 500, 19_990, 20_000])
def test_removal_keeps_order_and_gives_memory_back(gone):
    table, rows = table_of(20_000), sorted(random.Random(gone).sample(range(20_000), gone))
    before = table.uids
    table.remove(np.array(rows))
    kept = np.delete(np.arange(20_000), rows)
    assert np.array_equal(table.uids[: table.count], kept)
    assert np.array_equal(table.read(Pair.value), np.stack((kept * 2, kept * 2 + 1), axis=1))
    assert np.array_equal(before, np.arange(20_000)) and table.capacity <= max(4 * table.count, 1024)


def test_the_stamp_changes_for_as_long_as_any_part_of_a_users_view_lives():
    table = table_of(4)
    assert table.revision(Pair.value) == table.revision(Pair.value)
    part = table.columns[Pair.value].user_view(4, table.capacity, [])[1:, 0][::2]
    revisions = [table.revision(Pair.value), table.revision(Pair.value)]
    part[0] = 99
    del part
    revisions.append(table.revision(Pair.value))
    assert len(set(revisions)) == 3 and table.revision(Pair.value) == revisions[-1]
    assert table.read(Pair.value)[1, 0] == 99


def test_a_column_has_no_array_until_rows_differ():
    table = Table([Pair], 0)
    table.append(np.arange(3), {Pair.value: np.array([1, 2])})
    table.append(3, {Pair.value: np.array([1, 2])})
    table.assign(Pair.value, [0], (1, 2))
    assert table.uniform(Pair.value).tolist() == [1, 2]
    table.append(4, {})
    assert table.read(Pair.value).tolist() == [[1, 2]] * 4 + [[0, 0]]


@pytest.mark.parametrize(
    "arguments", [{"dtype": object}, {"dtype": "nonsense"}, {"dtype": np.uint8, "default": 300}]
)
def test_an_impossible_field(arguments):
    with pytest.raises(es.InvalidValueError):
        es.Field(**arguments)


def test_a_column_that_is_removed_and_added_again_never_repeats_a_stamp():
    table, revisions = table_of(3), []
    for _ in range(3):
        for _ in range(10):
            table.write(Pair.value)
            revisions.append(table.revision(Pair.value))
        table.remove_component(Pair)
        table.add_component(Pair)
    assert len(set(revisions)) == len(revisions)
