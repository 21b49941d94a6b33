import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from ecs_sprites.cli import main
from tests.scene.helper import HERO, folder, write  # noqa: F401

SCENE = """
    window = { size = [20, 10], background = "#0000ff" }
    entities = [{ sprite = "hero", anchor = "top-left", velocity = [10, 0] }]
"""


def render(options):
    return main(["render", write(SCENE, tail=HERO), "--backend", "software", *options.split()])


def left_edge(image):
    return int((np.array(image.convert("RGB"))[0, :, 1] > 128).argmax())


def test_a_still_at_a_time_between_steps_and_enlarged(capsys):
    assert render("-o out.png --time 0.305 --scale 3") == 0
    assert capsys.readouterr().out == "out.png: 60x30, at 0.305 s\n"
    with Image.open("out.png") as image:
        assert (image.size, image.n_frames, left_edge(image)) == ((60, 30), 1, 9)
        assert image.getpixel((12, 3)) == (10, 255, 255, 255) and image.getpixel((0, 0)) == (0, 0, 255, 255)


@pytest.mark.parametrize(
    ("name", "kind"), [("a.gif", "GIF"), ("a.WEBP", "WEBP"), ("a.apng", "PNG"), ("a.png", "PNG")]
)
def test_a_recording_starts_at_the_time(name, kind):
    assert render(f"-o {name} --time 0.2 --duration 0.4 --fps 10 --scale 2") == 0
    with Image.open(name) as image:
        assert (image.format, image.size) == (kind, (40, 20))
        assert [left_edge(frame) for frame in ImageSequence.Iterator(image)] == [4, 6, 8, 10]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-o out.jpg", "must end in one of .png, .gif"),
        ("-o none/out.png", "there is no folder none"),
        ("-o hero.png", "is part of the scene"),
        ("-o out.png --fps 10", "give --duration too"),
        ("-o out.png --scale 100000", "limits.image_pixels"),
        ("-o out.png --time 1e30", "--time: expected seconds"),
        ("-o out.gif --fps 0", "fps"),
        ("-o out.gif --duration 0", "duration"),
        ("-o out.gif --duration 80000 --scale 10", "limit"),
    ],
)
def test_a_refusal_writes_nothing(options, expected, capsys):
    art = Path("hero.png").read_bytes()
    assert render(options) == 2
    assert expected in capsys.readouterr().err
    assert sorted(os.listdir()) == ["hero.png", "scene.toml"] and Path("hero.png").read_bytes() == art
