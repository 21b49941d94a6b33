"""Pads, from the raw controls of a device through pyglet's own Controller and its events."""

import sys

import pytest

import ecs_sprites as es
from ecs_sprites.app import pads
from ecs_sprites.app.loop import Loop

WAYS = ("left", "right", "up", "down")
BUTTONS = ("a", "start", "leftshoulder", "rightstick", "dpup", "dpleft")
AXES = ("leftx", "lefty", "righttrigger")


class Desk:
    """A loop, and controllers to plug in."""

    def __init__(self, monkeypatch):
        from pyglet.input.base import ControllerManager

        self.plugged, self.manager = [], ControllerManager()
        self.manager.get_controllers = lambda: self.plugged
        monkeypatch.setattr(pads, "controller_manager", lambda: self.manager)
        self.world = new_game()
        self.input, self.loop = self.world.input, Loop(self.world)
        self.pads = pads.Pads(self.loop)

    def plug(self, written=""):
        from pyglet.input import AbsoluteAxis, Button, Controller, Device
        from pyglet.input.controller import Relation, _parse_mapping

        device = Device(None, "pad")
        device.raw = {name: Button(name) for name in BUTTONS}
        device.raw |= {name: AbsoluteAxis(name, 0 if "trigger" in name else -100, 100) for name in AXES}
        device.get_controls = device.raw.values
        mapping = {name: Relation("button", at) for at, name in enumerate(BUTTONS)}
        mapping |= {name: Relation("axis", at) for at, name in enumerate(AXES)}
        mapping |= _parse_mapping(f"guid,name,{written}")
        self.plugged.append(Controller(device, mapping))
        self.manager.dispatch_event("on_connect", self.plugged[-1])
        return self.plugged[-1]

    def unplug(self, controller):
        self.plugged.remove(controller)
        self.manager.dispatch_event("on_disconnect", controller)

    def frame(self, controller=None, **values):
        for name, value in values.items():
            controller.device.raw[name].value = value
        self.pads.update()
        self.loop.step()


def new_game():
    world = es.World()
    for way in WAYS:
        world.input.bind(way, f"pad_left_stick_{way}", f"pad_{way}")
    hero = world.spawn(name="hero")
    world.add_system(lambda world, dt: setattr(hero.motion, "velocity", world.input.vector(*WAYS) * 60))
    return world


@pytest.fixture
def desk(monkeypatch, gl):
    if sys.platform == "linux":
        import pyglet.window.xlib  # noqa: F401  pyglet.input needs it, even with no display
    else:
        pads.controller_manager()  # which knows how to load pyglet.input here
    desk = Desk(monkeypatch)
    desk.frame()
    yield desk
    desk.pads.close()


def test_buttons_and_a_tap_within_one_frame(desk):
    pad = desk.plug()
    pad.device.raw["a"].value = True
    desk.frame(pad, a=False, leftshoulder=True, rightstick=True, dpup=True)
    names = ("a", "left_shoulder", "right_stick", "up", "down", "start")
    assert [desk.input.pressed(f"pad1_{name}") for name in names] == [True] * 4 + [False] * 2
    desk.frame(pad, dpleft=True)
    assert not desk.input.held("pad_a") and desk.input.axis("left", "right") == -1


@pytest.mark.parametrize(
    ("x", "y", "vector"), [(14, 14, (0, 0)), (60, 0, (0.5, 0)), (-36, -48, (-0.3, -0.4)), (0, 100, (0, 1))]
)
def test_the_dead_zone_is_round_and_the_rest_is_stretched(desk, x, y, vector):
    desk.frame(desk.plug(), leftx=x, lefty=y)
    assert list(desk.input.vector(*WAYS)) == pytest.approx(vector)


def test_a_mapping_can_invert_a_stick(desk):
    desk.frame(desk.plug("leftx:a0~,lefty:a1~"), leftx=-36, lefty=-48)
    assert list(desk.input.vector(*WAYS)) == pytest.approx((0.3, 0.4))


@pytest.mark.parametrize(
    ("written", "value", "strengths"),
    [
        ("lefttrigger:+a1,righttrigger:-a1", 0, (0, 0)),
        ("lefttrigger:+a1,righttrigger:-a1", 50, (0.5, 0)),
        ("lefttrigger:+a1,righttrigger:-a1", -100, (0, 1)),
        ("lefttrigger:a1~", 100, (0, 0)),
        ("lefttrigger:a1~", -50, (0.75, 0)),
        ("righttrigger:a1", 100, (0, 1)),
    ],
)
def test_a_trigger_can_be_half_an_axis_or_inverted_or_signed(desk, written, value, strengths):
    desk.input.dead_zone = 0
    desk.frame(desk.plug(written), lefty=value)
    assert tuple(desk.input.strength(f"pad_{side}_trigger") for side in ("left", "right")) == strengths


def test_a_trigger_that_trembles_at_half_way_presses_once(desk):
    pad, presses = desk.plug(), []
    desk.input.dead_zone = 0
    for travel in (30, 51, 49, 51, 20, 90):
        desk.frame(pad, righttrigger=travel)
        presses.append(desk.input.pressed("pad_right_trigger"))
        assert desk.input.strength("pad_right_trigger") == travel / 100
    assert presses == [False, True, False, False, False, True]


def test_pads_keep_their_numbers_and_an_unplugged_one_lets_go(desk):
    first, second, _, _, fifth = (desk.plug() for _ in range(5))
    desk.frame(first, a=True, leftx=100)
    desk.frame(second, start=True)
    assert desk.input.pads == (1, 2, 3, 4) and not fifth.device.is_open
    desk.unplug(first)
    desk.frame(fifth, start=True)
    assert desk.input.released("pad1_a") and desk.input.vector(*WAYS) == (0, 0)
    assert desk.input.held("pad1_start") and desk.input.held("pad2_start")
    desk.unplug(second)
    assert desk.input.pads == (1, 3, 4)
    desk.pads.close()
    assert not any(each.device.is_open for each in (first, second, *desk.plugged))


def test_a_restore_does_not_bring_back_where_a_stick_was(desk):
    pad = desk.plug()
    desk.frame(pad, leftx=60, a=True)
    snapshot = desk.world.snapshot()
    desk.frame(pad, leftx=-40, a=False)
    desk.world.restore(snapshot)
    desk.frame()
    assert (desk.input.axis("left", "right"), desk.input.held("pad_a")) == (-0.25, False)


def test_a_session_replays_with_no_pad(desk, tmp_path):
    with desk.world.record_input(tmp_path / "run.json"):
        pad = desk.plug()
        for x in range(-100, 100, 7):
            desk.frame(pad, leftx=x, lefty=x // 2 + 40)
        desk.unplug(pad)
        desk.frame()
    again = new_game()
    again.step()
    assert again.replay_input(tmp_path / "run.json") and again["hero"].transform.position.y > 1


def test_a_game_that_names_no_pad_never_sees_one(desk):
    pad, world = desk.plug(), es.World()
    desk.pads.close()
    others, before = pads.Pads(Loop(world)), world.state_hash()
    others.update()
    assert not pad.device.is_open and world.state_hash() == before
    world.input.held("pad_a")
    others.update()
    assert world.input.pads == (1,)
