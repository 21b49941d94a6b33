import argparse
import hashlib
import json
import random
import shlex
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.assets.contact_sheet import contact_sheet, frame_ranges
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.assets.sprite import Frame, SpriteDef
from ecs_sprites.cli import inspect as command
from ecs_sprites.errors import FileError, LimitError
from ecs_sprites.limiting import limits
from ecs_sprites.packing import save_atlas
from tests.assets.packing.helper import random_sprite

GREEN = (0, 200, 0, 255)


@pytest.fixture
def inspect(tmp_path, monkeypatch, capsys):
    def run(line):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        assert command.run(parser.parse_args(shlex.split(line))) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    Path("art").mkdir()
    image = Image.new("RGBA", (96, 32), (9, 9, 9, 0))
    image.paste(GREEN, (0, 0, 32, 32))
    image.save("art/hero.png")
    return run


def hero():
    return load_sprite(
        "art/hero.png",
        grid=32,
        anchor="bottom",
        actions={"hit": {"frames": [0, 1, 2, 0], "fps": 8, "mode": "once", "markers": {"ow": 1}}},
        boxes={"hurt": {0: [4, 8, 16, 8]}},
        points={"hand": {0: [24, 24]}},
    )


def test_the_listing_has_frames_marks_and_actions(inspect):
    save_atlas(hero(), "hero.json")
    lines = [" ".join(line.split()) for line in inspect("hero.json").splitlines()]
    assert lines[0] == "hero: 3 frames, 1 action"
    assert lines[3] == f"0 {hero().frame_names[0]} 32x32 16, 32 hurt [4, 8, 16, 8]; hand [24, 24]"
    assert lines[-1] == "hit once 8 fps 0.5 s ow at 1 0-2, 0"


def test_json_has_a_digest_of_what_shows_and_packing_does_not_change_it(inspect):
    printed = inspect("art/hero.png --grid 32 --fps 4 --json")
    data = json.loads(printed)
    expected = [bytes(GREEN) * 1024, bytes(4096), bytes(4096)]
    assert [frame["sha256"] for frame in data["frames"]] == [hashlib.sha256(e).hexdigest() for e in expected]
    assert [action["durations"] for action in data["actions"].values()] == [[0.25] * 3]
    save_atlas(load_sprite("art/hero.png", grid=32, fps=4), "hero.json")
    assert inspect("hero.json --json") == printed


def test_control_characters_in_names_do_not_reach_the_terminal(inspect):
    save_atlas(SpriteDef((Frame("a\x1b[2J\n", np.ones((1, 1, 4), np.uint8), (1, 1)),)), "odd.json")
    assert r"a\x1b[2J\n" in inspect("odd.json --sheet odd-sheet.png")


def test_the_example_draws_a_sheet(inspect):
    assert "3 frames" in inspect(command.EXAMPLE.removeprefix("ecs-sprites inspect"))
    with Image.open("frames.png") as sheet:
        assert sheet.tobytes() == contact_sheet(load_sprite("art/hero.png", grid=32)).tobytes()


def test_marks_are_drawn_where_they_lie_on_the_frame(inspect):
    sheet = np.array(contact_sheet(hero()))
    rows, columns = (sheet == GREEN[:3]).all(axis=2).nonzero()
    art = sheet[rows.min() :, columns.min() :]
    zoom = (columns.max() + 1 - columns.min()) // 32
    assert zoom > 1
    box = np.argwhere((art == (255, 107, 107)).all(axis=2))
    assert (*box.min(axis=0), *box.max(axis=0) + 1) == (8 * zoom, 4 * zoom, 16 * zoom, 20 * zoom)
    assert tuple(art[32 * zoom, 16 * zoom]) == (255, 255, 255)
    assert tuple(art[24 * zoom, 24 * zoom]) == (79, 216, 255)


def test_any_sprite_gets_a_sheet_of_modest_size():
    empty = np.zeros((0, 0, 4), np.uint8)
    odd = SpriteDef(
        (Frame("n" * 5000, empty, (0, 0), anchor=(1e9, -1e9)), Frame("wide", empty, (17_000, 1))),
        boxes={"far": {0: (-1e9, 0, 1e9, 0)}},
    )
    for sprite in (odd, *(random_sprite(random.Random(seed)) for seed in range(4))):
        assert 100 < max(contact_sheet(sprite).size) < 2000


def test_a_sheet_never_replaces_its_source_and_has_a_limit(inspect, monkeypatch):
    before = Path("art/hero.png").read_bytes()
    with pytest.raises(FileError, match="one of the inputs"):
        inspect("art --sheet art/hero.png")
    with pytest.raises(FileError, match=r"\.png"):
        inspect("art --sheet sheet.toml")
    monkeypatch.setattr(limits, "image_pixels", 10_000)
    with pytest.raises(LimitError, match="contact sheet"):
        inspect("art --sheet sheet.png")
    assert Path("art/hero.png").read_bytes() == before and not Path("sheet.png").exists()


def test_a_bad_option_is_explained(inspect, capsys):
    with pytest.raises(SystemExit):
        inspect("art --grid big")
    assert "such as 32x32" in capsys.readouterr().err


def test_frame_ranges():
    assert frame_ranges((0, 1, 2, 5, 4, 4, 5)) == "0-2, 5, 4, 4-5"
