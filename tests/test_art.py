"""The committed art is what scenes/draw_art draws."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ROOT = Path(__file__).resolve().parents[1]
ROBOT = ROOT / "scenes/platformer/robot"


def pixels(path):
    with Image.open(path) as image:
        return np.asarray(image.convert("RGBA"))


def pngs(root, folder=""):
    return {path.relative_to(root).as_posix() for path in (root / folder).rglob("*.png")}


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    folder = tmp_path_factory.mktemp("art")
    subprocess.run([sys.executable, ROOT / "scenes/draw_art", folder], check=True, cwd=folder)
    return folder


def test_the_script_reproduces_every_image(drawn):
    names = sorted(pngs(drawn))
    assert "scenes/art/hero.png" in names
    changed = [name for name in names if not np.array_equal(pixels(drawn / name), pixels(ROOT / name))]
    assert not changed, "run `python scenes/draw_art`"


@pytest.mark.parametrize("folder", ["scenes/art", "scenes/platformer/robot", "ecs_sprites/starter/art"])
def test_no_image_is_left_over(drawn, folder):
    assert pngs(ROOT, folder) == pngs(drawn, folder)


def test_the_sprite_file_is_reproduced_and_lists_every_frame(drawn):
    name = "scenes/platformer/robot.sprite"
    text = (ROOT / name).read_text(encoding="ascii")
    assert text == (drawn / name).read_text(encoding="ascii")
    listed = {line for line in text.splitlines() if line.endswith(".png")}
    assert listed == {path.replace("/", "\\") for path in pngs(ROBOT.parent, "robot")}


def test_the_readme_names_every_sheet(drawn):
    readme = (ROOT / "scenes/art/README.md").read_text(encoding="utf-8")
    sheets = {Path(name).name for name in pngs(drawn) if "/robot/" not in name}
    assert [name for name in sheets if f"`{name}`" not in readme and f"/{name}`" not in readme] == []


def test_the_swarm_is_a_row_of_eight_different_frames():
    sheet = pixels(ROOT / "scenes/art/swarm.png")
    assert sheet.shape == (16, 128, 4)
    assert len({frame.tobytes() for frame in np.hsplit(sheet, 8)}) == 8


def test_the_robot_keeps_its_stride_while_it_shoots():
    def legs(action):
        return [pixels(path)[27:].tobytes() for path in sorted((ROBOT / action).glob("*.png"))]

    assert legs("run") == legs("run_shoot")
    assert len(set(legs("run"))) == 8
