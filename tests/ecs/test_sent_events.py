"""A plugin's own kinds of event."""

import copy

import pytest

import ecs_sprites as es
from ecs_sprites.ecs.events.system import EventSystem
from ecs_sprites.ecs.plugin import EventKind
from tests.sprites import make_sprite


@pytest.fixture
def world():
    world = es.World(plugins=[es.Plugin("wind", events={"gust": EventKind(fatal=True)})])
    world.add_sprite("s", make_sprite())
    return world


def send(world, kind, target=None, name=None, position=None, other=None, where=True):
    world._store.resource(EventSystem).send(kind, target, name, position, other, where)


def test_a_sent_event_reaches_handlers_lists_and_groups(world):
    boats, mast, heard = world.spawn_many("s", 3, position=[(1, 0), (2, 0), (3, 0)]), world.spawn(), []
    world.on("gust", lambda event: heard.append((event.entity, event.position, event.other)), name="north")
    send(world, "gust", boats, "north", other=mast, where=[0, 2])
    send(world, "gust", boats, "south", position=[(7, 7), (8, 8), (9, 9)], where=[1])
    send(world, "gust")
    world.step()
    assert heard == [(boats[0], (1, 0), mast), (boats[2], (3, 0), mast)]
    assert (boats.events("gust").tolist(), boats.events("gust", "south").tolist()) == ([0, 1, 2], [1])
    assert [(e.entity, e.name) for e in world.events][:2] == [(None, None), (boats[0], "north")]
    assert world.event_positions("gust", "south").tolist() == [[8, 8]]
    world.step()
    assert not world.events


def test_it_is_heard_although_its_entity_has_gone(world):
    boat, heard = world.spawn(), []
    world.step()
    world.on("gust", lambda event: heard.append(event.entity), target=boat)
    send(world, "gust", boat)
    boat.despawn()
    world.step()
    assert heard == [boat]


def test_one_that_waits_for_a_step_is_state(world, tmp_path):
    before = world.state_hash()
    send(world, "gust", name="north", position=(1, 2))
    snapshot, waiting = world.snapshot(), world.state_hash()
    world.save(tmp_path / "w")
    assert waiting != before and copy.deepcopy(world).state_hash() == waiting
    for go_back in (lambda: world.restore(snapshot), lambda: world.load(tmp_path / "w")):
        world.step(), world.step()
        go_back()
        world.step()
        assert [(e.kind, e.name, e.position) for e in world.events] == [("gust", "north", (1, 2))]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"kind": "gast"}, "did you mean gust"),
        ({"kind": "finished"}, "cannot be sent"),
        ({"target": "boat"}, "target"),
        ({"other": 3}, "other"),
        ({"name": 3}, "name"),
        ({"position": [(1, 2)] * 2}, "position"),
    ],
)
def test_a_bad_one_is_refused(world, keys, message):
    with pytest.raises(es.EcsSpritesError, match=message):
        send(world, **{"kind": "gust", **keys})
    world.step()
    assert not world.events
