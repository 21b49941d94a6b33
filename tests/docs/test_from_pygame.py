"""Each call in the table of docs/from-pygame.md runs in its own library, and the main ones do their job."""

import importlib.util
import re
import subprocess
import sys

import pytest

from tests.window import screen  # noqa: F401
from tools.run_examples import DOCS, ROOT

SHARED = """
import sys
size, p = (320, 180), (40, 30)
path, wav, level = "scenes/art/bat.png", "scenes/horde/sounds/swing.wav", sys.argv[1]
"""
MAP = """<map version="1.10" tiledversion="1.10.2" orientation="orthogonal" renderorder="right-down" width="1"
height="1" tilewidth="16" tileheight="16" infinite="0" nextlayerid="2" nextobjectid="1">
<layer id="1" name="ground" width="1" height="1"><data encoding="csv">0</data></layer></map>"""
PYGAME = """
from pygame import *
init()
screen, art, font, rect = display.set_mode(size), Surface((16, 16)), font.Font(), Rect(100, 100, 20, 20)
hero, bat, other = sprites = [sprite.Sprite() for _ in range(3)]
for each in sprites:
    each.rect = art.get_rect(center=p)
bats = sprite.Group(bat, other)
art.set_at((0, 0), "red")
CALLS
assert hero.rect.center == (42, 30) and done["find collisions"] == [other]
assert done["turn it"].get_at((15, 0)) == Color("red")  # clockwise
assert screen.get_at((110, 110)) == Color("red")
"""
ARCADE = """
import pyglet
pyglet.options.audio = ("silent",)
from arcade import *
window = Window(*size)
texture, rect, title, wave = load_texture(path), LBWH(100, 100, 20, 20), View(), print
hero, bat, other = Sprite(texture), Sprite(texture, 1, *p), Sprite(texture, 1, *p)
bats, walls = SpriteList(), SpriteList()
bats.extend([bat, other])
CALLS
hero.update()
assert hero.position == (42, 30) and list(bats) == [other] and window.current_view is title
assert done["find collisions"] == [other] and "ground" in done["load a Tiled map"].sprite_lists
"""
OURS = """
import functools
import ecs_sprites as es
es.run = functools.partial(es.run, frames=1)
world, game, rect, update = es.World(size), es.Director(), (100, 100, 20, 20), lambda world, dt: None
game.add("level", es.World)
game.add("title", es.World)
art = es.load_sprite(path, grid=16, actions={"idle": {"frames": 0}, "run": {"frames": 1}})
for name in ("hero", "bat"):
    world.add_sprite(name, art)
world.audio.add("hit", wav)
hero, bats = world.spawn("hero"), world.spawn_many("bat", 2, position=p)
bat = bats[0]
CALLS
world.step()
assert hero.transform.position == (42, 30) and done["find collisions"].b.tolist() == [0] and len(bats) == 1
assert hero.animator.action == "run" and game.stack == ("title",) and world.audio.played[0].name == "hit"
"""
PROGRAMS = {"pygame": PYGAME, "arcade": ARCADE, "ecs_sprites": OURS}


def calls_of(library):
    rows = re.findall(r"^\| (.*) \|$", (DOCS / "from-pygame.md").read_text(encoding="utf-8"), re.MULTILINE)
    head, *rows = (row.split(" | ") for row in rows)
    column = [title.lower() for title in head].index(library)
    for row in rows:
        for code in re.findall(r"`(.*?)`", row[column]):
            yield code if re.match(r"[\w.]+ \+?= ", code) else f"done[{row[0]!r}] = {code}"


@pytest.mark.parametrize("library", PROGRAMS)
def test_the_calls_of_each_library_run(library, screen, tmp_path):  # noqa: F811
    if importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed; the bench extra has it")
    (tmp_path / "level.tmx").write_text(MAP, encoding="utf-8")
    program = SHARED + PROGRAMS[library].replace("CALLS", "\n".join(["done = {}", *calls_of(library)]))
    command, env = (
        [sys.executable, "-c", program, tmp_path / "level.tmx"],
        {**screen.env, "SDL_AUDIODRIVER": "dummy"},
    )
    done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
