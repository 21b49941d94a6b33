"""Which worlds keep their GL objects between pictures."""

import pytest

from ecs_sprites.render import pictures
from tests.render.helper import world_with


def rebuilt_in_a_round(worlds):
    before = [
        pictures.store_of(world).resource(pictures.Renderers).offscreen["gl"]._back_end for world in worlds
    ]
    for world in worlds:
        world.render("gl")
    after = [
        pictures.store_of(world).resource(pictures.Renderers).offscreen["gl"]._back_end for world in worlds
    ]
    return sum(old is None or old is not new for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("count", [5, 6, 13])
def test_any_number_of_worlds_drawn_in_turn_settle_and_keep_their_objects(gl, monkeypatch, count):
    monkeypatch.setattr(pictures, "_recent", pictures.RecentSystems())
    worlds = [world_with() for _ in range(count)]
    for world in worlds:
        world.render("gl")
    assert rebuilt_in_a_round(worlds) == count - 4
    assert rebuilt_in_a_round(worlds) == 0


class Counted:
    closed = 0

    def close(self):
        self.closed += 1


def test_worlds_that_are_drawn_once_never_make_room():
    recent, systems = pictures.RecentSystems(), [Counted() for _ in range(50)]
    for system in systems:
        recent.use(system)
    assert [each.closed for each in systems] == [1] * 46 + [0] * 4


def test_one_world_past_the_most_costs_little():
    recent, systems = pictures.RecentSystems(most=50), [Counted() for _ in range(51)]
    for system in systems * 22:
        recent.use(system)
    assert 47 + 20 <= sum(each.closed for each in systems) < 47 + 20 * 4
