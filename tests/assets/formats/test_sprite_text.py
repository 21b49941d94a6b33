import pytest

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesError
from tests.assets.art import BLUE, RED, colors, save, solid, write

ROBOT = """// a comment
Robot
[
réveil    // name
25
noloop
]
my art\\é0.bmp

my art\\01.bmp // second

[
walk
7.5
LOOP
]
my art/01.bmp
"""


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "my art" / "é0.bmp", solid(RED)[..., :3])
    save(tmp_path / "my art" / "01.bmp", solid(BLUE)[..., :3])
    return tmp_path


@pytest.mark.parametrize("name", ["robot.sprite", "robot.txt"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_sprite_file_however_it_was_saved(folder, name, encoding):
    sprite = load_sprite(write(folder / name, ROBOT.replace("\n", "\r\n").encode(encoding)))
    assert (sprite.name, sprite.frame_names, colors(sprite)) == ("Robot", ["é0", "01"], [RED, BLUE])
    assert sprite.actions == {"réveil": Action([0, 1], fps=25, mode="once"), "walk": Action([1], fps=7.5)}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("7.5", "0", ":14: walk.fps: expected"),
        ("7.5", "7,5", ":14: walk: expected frames a second"),
        ("LOOP", "lop", ":15: walk: expected loop or noloop"),
        ("my art/01.bmp", "", ":13: walk.frames: an action needs at least one frame"),
        ("my art/01.bmp", "my art/1.bmp", ":17: walk: cannot find .*did you mean 01.bmp"),
        ("walk\n", "", ":12: expected three lines"),
        ("walk", "réveil", ":13: there are two actions called réveil"),
        ("Robot", "", ":3: expected the sprite's name"),
    ],
)
def test_mistakes_give_the_line_and_the_action(folder, old, new, message):
    with pytest.raises(EcsSpritesError, match=f"robot.sprite{message}"):
        load_sprite(write(folder / "robot.sprite", ROBOT.replace(old, new)))
