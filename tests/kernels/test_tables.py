"""Tables, field access, motion and frame timers: against obvious models, and under wild values."""

import contextlib
import random

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.table import Table
from ecs_sprites.spec import as_numbers
from tests.sprites import CLIP, ONCE, make_world

WILD = [0, 1, -1, 2, 255, 256, -129, 2**31, -(2**31), 2**53 + 1, 2**63 - 1, -(2**63), 10**40]
WILD += [0.5, -0.0, 1e30, 1e39, -1e300, np.nan, np.inf, True, np.float32(0.1), np.int64(7), np.uint64(2**63)]


class Mark(es.Component):
    number = es.Field(np.int64)


@pytest.mark.parametrize("seed", range(6))
def test_a_table_equals_a_list(seed):
    dice, table, model, uid = random.Random(seed), Table([Mark], 0), [], 0
    for _ in range(400):
        choice = dice.random()
        if choice < 0.1:
            added = np.arange(uid, uid := uid + dice.choice([1, 5, 1500]))
            table.append(added, {Mark.number: added * 3})
            model += added.tolist()
        elif choice < 0.9 and model:
            index = dice.choice([0, len(model) - 1, dice.randrange(len(model))])
            row, gone = table.living(index), model.pop(index)
            assert table.find(gone) == row
            table.remove_later(row)
            assert table.find(gone) is None
        else:
            assert table.compact() == len(model)
            assert table.uids[: table.count].tolist() == (table.read(Mark.number) // 3).tolist() == model


@pytest.mark.parametrize("shape", [(), 2, 5])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8"])
def test_one_entitys_field_takes_and_refuses_what_numpy_would(dtype, shape):
    kind = type("Own", (es.Component,), {"value": es.Field(dtype, shape)})
    world = es.World()
    view, neighbour = world.spawn(None, kind).get(kind), world.spawn(None, kind).get(kind)
    for number in WILD:
        for value in (number, (number,) * shape) if shape else (number,):
            before = np.array(view.value, dtype)
            try:
                expected = np.broadcast_to(as_numbers(value, np.dtype(dtype), ()), before.shape)
            except es.InvalidValueError:
                expected = before
                with pytest.raises(es.InvalidValueError):
                    view.value = value
            else:
                view.value = value
            assert np.array(view.value, dtype).tobytes() == expected.tobytes(), value
    assert not np.any(neighbour.value)


def test_a_large_group_animates_as_its_members_do_alone():
    actions = {"a": {**CLIP, "markers": {"m": 1}}, "b": {**ONCE, "fps": 33}}
    phases, sample = np.linspace(0, 1, 2500), range(0, 2500, 93)
    world = make_world(**actions)
    group = world.spawn_many("s", 2500, phase=phases, action=["b", "b", "a"])
    alone = [world.spawn("s", phase=phases[index], action=["b", "b", "a"]) for index in sample]
    for dt in (0.02, 0.05, 0.3, 0.11, 3):
        world.step(dt)
        assert group.sprite_ref.frame[sample].tolist() == [each.sprite_ref.frame for each in alone]
        marked = {event.entity for event in world.events if event.kind == "marker"}
        assert np.isin(sample, group.events("marker")).tolist() == [each in marked for each in alone]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("seed", range(20))
def test_wild_values_in_any_column_reach_no_other_memory(seed):
    dice, world = random.Random(seed), make_world(a={**CLIP, "markers": {"m": 0}}, b=ONCE)
    edges = dice.choice(["wrap", "bounce", "despawn"])
    groups = [
        world.spawn_many("s", count, edges=edges, velocity=(9, 9), action=["b", "a"]) for count in (0, 1, 50)
    ]
    witness = world.spawn_many("s", 40, position=(3, 4))
    for _ in range(30):
        group = dice.choice(groups)
        view = group.get(dice.choice([es.Transform, es.Motion, es.Animator, es.SpriteRef]))
        column = group._select()[0].write(dice.choice(list(view._fields.values()))).reshape(-1)
        if len(column):
            column[dice.randrange(len(column)) :] = np.array(dice.choice(WILD[:12] + WILD[13:])).astype(
                column.dtype
            )
        for call in (lambda: world.step(dice.choice([0.01, 0.5])), lambda g=group: g[0].animator.play("a")):
            with contextlib.suppress(es.EcsSpritesError, LookupError):
                call()
    assert witness.transform.position.tolist() == [[3, 4]] * 40
