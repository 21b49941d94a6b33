"""The atlas in tests/fixtures/format1 must open whole in every later version. Never write it again."""

from pathlib import Path

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.assets.machine import Machine
from ecs_sprites.assets.packing.saving import origin_of
from ecs_sprites.assets.sprite import Frame, SpriteDef
from tests.assets.packing.helper import assert_same_sprite

FOLDER = Path(__file__).resolve().parents[2] / "fixtures" / "format1" / "atlas"


def ramp(width, height, blue):
    return np.array(
        [[(x * 16, y * 16, blue, 255 - x) for x in range(width)] for y in range(height)], np.uint8
    )


def original():
    """What was packed: two pages, with trimmed, turned, merged and blank frames, and a repeated name."""
    actions = {
        "walk": Action([0, 1, 2], fps=12, mode="pingpong", repeat=3),
        "hit": Action([3, 4], durations=[0.05, 0.3], mode="once", markers={"ow": 1}),
        "idle": Action([5, 0, 1], holds=[2, 3, 4], reverse=True, loop_from=1),
    }
    machine = {"parameters": {"speed": 0}, "transitions": [{"to": "walk", "when": "speed > 0"}]}
    return SpriteDef(
        (
            Frame("walk", ramp(14, 8, 0), (16, 16), (1, 5)),
            Frame("walk", ramp(4, 14, 50), (16, 16), (6, 2)),
            Frame("épée", ramp(14, 8, 0), (20, 10), (0, 0), anchor=(2.5, -1.0)),
            Frame("blank", np.zeros((0, 0, 4), np.uint8), (16, 16)),
            Frame("large", ramp(10, 14, 100), (10, 14)),
            Frame("small", ramp(2, 3, 150), (2, 3)),
        ),
        actions,
        name="ramps",
        anchor="bottom",
        filter="linear",
        boxes={"hurt": {0: (1.0, 2.0, 3.0, 4.0), 4: (0.0, 0.0, 10.0, 7.5)}},
        points={"hand": {1: (8.0, 3.0)}},
        body=(4.0, 4.0, 8.0, 12.0),
        machine=Machine(machine, actions),
    )


def test_a_format_1_atlas_opens_whole():
    assert_same_sprite(load_sprite(FOLDER / "ramps.json"), original())


def test_a_format_1_atlas_is_still_known_as_earlier_output():
    pages = {"ramps.json": 0, "ramps.png": 0, "ramps-1.json": 1, "ramps-1.png": 1}
    assert {origin_of(FOLDER / name, page) for name, page in pages.items()} == {"ours"}
