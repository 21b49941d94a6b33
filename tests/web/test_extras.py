"""What the desktop has from compiled libraries: shaped text, WOFF2, emoji as PNG, and zstd in maps."""

import runpy
import shutil
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageFont

from ecs_sprites.assets.fonts.sfnt import Sfnt
from ecs_sprites.web.downloads import node
from tests.assets.tiled.helper import layer, tag, tmx

GAME = """
import random
from pathlib import Path
import ecs_sprites as es

HERE = Path(__file__).parent

def picture(font, text, size=18):
    with es.World((260, 30)) as world:
        world.add_font("font", es.load_font(HERE / "fonts" / font, size=size))
        world.spawn(text=text, font="font", position=(130, 15))
        return world.render_array("software").tolist()

def mixed_directions():
    chance = random.Random(0)
    signs = "ab \\u05d0\\u05d1\\u0628\\u0645\\u064e 12\\u0661-,.!()[]<\\t\\U0001f600\\u200f"
    texts = ("".join(chance.choices(signs, k=14)) + "\\u05d2" for _ in range(60))
    with es.World((260, 1200)) as world:
        world.add_font("font", es.load_font(HERE / "fonts/sans.ttf", size=14))
        for row, text in enumerate(texts):
            world.spawn(text=text, font="font", position=(130, 20 * row + 10))
        return world.render_array("software")[..., 0].tolist()

def tiles():
    with es.World((8, 8)) as world:
        world.add_map(HERE / "level.tmx")
        return world.render_array("software").tolist()

if __name__ == "__main__":
    es.run(es.World())
"""


def as_woff2(font):
    """With its tables as they are, which the format allows."""

    def base128(number):
        groups = [number >> shift & 127 for shift in range((number.bit_length() - 1) // 7 * 7, -1, -7)]
        return bytes([128 | each for each in groups[:-1]] + groups[-1:])

    tables = Sfnt(font).tables
    script = "process.stdout.write(zlib.brotliCompressSync(fs.readFileSync(0), {params: {1: 4}}))"
    packed = subprocess.check_output(node("-e", script), input=b"".join(tables.values()))
    listing = b"".join(
        bytes([255 if name in (b"glyf", b"loca") else 63]) + name + base128(len(table))
        for name, table in tables.items()
    )
    body = listing + packed + bytes(-(len(listing) + len(packed)) % 4)
    sizes = 48 + len(body), len(tables), 0, len(font), len(packed)
    return struct.pack(">4s4sIHHII24x", b"wOF2", font[:4], *sizes) + body


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extras")
    (fonts := folder / "fonts").mkdir()
    (folder / "game.py").write_text(GAME, encoding="utf-8")
    shutil.copy(ImageFont.truetype("DejaVuSans.ttf").path, fonts / "sans.ttf")
    shutil.copy(ImageFont.truetype("NotoColorEmoji.ttf", 109).path, fonts / "emoji.ttf")
    (fonts / "sans.woff2").write_bytes(as_woff2((fonts / "sans.ttf").read_bytes()))
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (4, 8, 3), np.uint8)).save(folder / "tiles.png")
    sizes = {"tilewidth": 4, "tileheight": 4, "tilecount": 2, "columns": 2}
    tileset = tag(
        "tileset", tag("image", source="tiles.png", width=8, height=4), firstgid=1, name="t", **sizes
    )
    tmx(folder, tileset, layer([[1, 2], [2, 0]], encoding="zstd"))
    return folder / "game.py"


@pytest.fixture(scope="module")
def game(visit, script):
    return visit(script)


@pytest.mark.filterwarnings("ignore:a font has no glyph")
@pytest.mark.parametrize(
    "call",
    [
        r"picture('sans.ttf', 'Go \u0645\u0631\u062d\u0628\u0627 (\u05e9\u05dc\u05d5\u05dd 42) on')",
        "mixed_directions()",
        r"picture('sans.woff2', 'Waltz, \u00e9\u0416 42')",
        r"picture('emoji.ttf', '\U0001f600\U0001f34e\U0001f680')",
        "tiles()",
    ],
    ids=["shaping", "directions", "woff2", "emoji", "zstd"],
)
def test_it_has_the_desktops_pixels(game, script, call):
    here = np.array(eval(call, runpy.run_path(str(script))))
    assert len(np.unique(here)) > 50 and np.array_equal(game.python(call), here)
