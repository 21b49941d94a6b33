"""The saved world in tests/fixtures/format1 must open whole in every later version. Never write it again.

It is the format-1 scene 0.12 s in, with a map, a body, a canvas, plain components and a held key added. The
two pictures were drawn by the world that was saved.
"""

import warnings
from collections import deque
from fractions import Fraction

import esper
import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.state.game import SAVED, SAVED_CLASSES, Brain, Mood


@pytest.fixture
def world():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return es.load_world(SAVED, SAVED_CLASSES)


def looks_like(world, name):
    with Image.open(SAVED.with_name(name)) as expected:
        differs = np.abs(world.render_array("software").astype(int) - np.array(expected)).max(axis=-1) > 1
    return differs.sum() <= 3  # the last bit of a sine can move a turned sprite's edge


def test_its_settings_and_clock(world):
    assert (world.size, world.title, world.step_rate, world.time_scale) == ((64, 48), "Format 1", 50, 0.5)
    assert (world.time, world.steps, world.entity_count) == (0.12, 12, 42)
    assert (world.camera.target, world.camera.smoothing) == (world["hero"], 0.25)
    assert (world.display.scaling, world.layers["stage"].y_sort) == ("integer", True)
    assert world.input.held("left") and not world.input.held("jump")


def test_its_entities(world):
    hero, crowd = world["hero"], world["crowd"]
    assert (hero.animator.action, hero.animator.queue) == ("attack", ("idle",))
    assert (len(crowd), hero.get(SAVED_CLASSES[0]).armour) == (18, 3)
    assert world.children(hero) == [world["torch"]] and world["torch"].transform.position == (36, 20)
    assert (world["score"].get(es.Text).text, world["score"].get(es.Text).font) == ("0123", "digits")
    assert [(event.kind, event.action) for event in world.events] == [("looped", "sway")] * 2


def test_its_plain_components(world):
    brain = world["hero"].get(Brain)
    table, queue, array, group = brain.notes
    assert (brain.target, brain.mood, group) == (world["crowd"][2], Mood.ANGRY, world["crowd"])
    assert (table, queue, array.tolist()) == ({"a": (1, 2.5)}, deque([Fraction(1, 3)]), [[1, 0], [0, 1]])
    with world.activate():
        assert {each.target for _, each in esper.get_component(Brain)} == {brain.target, world["hero"]}


def test_its_map_and_canvas(world):
    level = world.maps["level"]
    assert (dict(level.properties), dict(level.tile_properties(2))) == ({"music": "cave"}, {"heat": 3})
    assert dict(world["goal"].get(es.MapObject).properties) == {"next": "two"}
    assert world.solid_at([(4, 44), (4, 36)]).tolist() == [True, False]
    assert world.canvases["decal"].image().getpixel((1, 1)) == (255, 165, 0, 255)


def test_it_looks_the_same_and_goes_on_the_same(world):
    assert looks_like(world, "at_once.png") and not looks_like(world, "later.png")
    for _ in range(100):
        world.step()
    assert looks_like(world, "later.png")
    assert (world["crate"].transform.position, len(world["sparks"])) == ((20, 40), 5)
    assert world.random.random() == 0.05070405527227051
