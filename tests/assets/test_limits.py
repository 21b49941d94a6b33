"""Small files that ask for a great deal are refused, by the name of a limit, before it is allocated."""

import json
import os
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import LimitError
from ecs_sprites.limiting import limits
from tests.assets import ase
from tests.assets.art import RED, apng, encoded, entry, gif, png, save, solid, write
from tests.assets.corpus import write_corpus

CAPPED = """
import json, resource, sys
import PIL.WebPImagePlugin
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesError

with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 100 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for name, options in json.loads(sys.argv[1]).items():
    try:
        outcome = f"loaded {len(load_sprite(name, **options).frames)}"
    except EcsSpritesError as error:
        outcome = f"{type(error).__name__} {error}"
    print(json.dumps([name, outcome]))
"""
OVER = "is over the limit of"
EXPECTED = {
    "huge.png": (OVER, "limits.image_pixels"),
    "huge.bmp": (OVER, "limits.image_pixels"),
    "huge.webp": (OVER, "limits.image_pixels"),
    "huge.gif": (OVER, "limits.image_pixels"),
    "long.gif": (OVER, "limits.total_pixels"),
    "long.apng": (OVER, "limits.total_pixels"),
    "declared.zip/a.png": (OVER, "limits.unpacked_bytes"),
    "lying.zip/a.png": ("FileError", "cannot be unpacked"),
    "cel.ase": (OVER, "limits.image_pixels"),
    "lying.ase": ("loaded 1",),
    "long.ase": (OVER, "limits.total_pixels"),
    "tiles.ase": (OVER, "limits.image_pixels"),
    "groups.ase": (OVER, "limits.nesting"),
    "entities.xml": ("LimitError", "entity expansion is refused"),
    "untrimmed.json": (OVER, "limits.image_pixels"),
    "cycle0.json": ("loaded 2",),
    "pages.atlas": (OVER, "limits.atlas_pages"),
    "grid.png": (OVER, "limits.frames"),
    "rows.png": (OVER, "limits.frames"),
    "repeat.png": (OVER, "limits.frames"),
}
OPTIONS = {
    "grid.png": {"grid": 1},
    "rows.png": {"grid": 1, "rows": [10**9] * 9},
    "repeat.png": {"fps": 1, "repeat": 10**12},
}


def zeros(megabytes, window_bits=15):
    """The start of a deflate stream of that many zeros."""
    packer = zlib.compressobj(wbits=window_bits)
    first, each = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return first + each * megabytes


def zip_bomb(path, declared_size):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.png", zeros(300, -15))
    data = bytearray(path.read_bytes())
    central = data.rindex(b"PK\1\2")
    struct.pack_into("<H", data, central + 10, zipfile.ZIP_DEFLATED)
    struct.pack_into("<I", data, central + 24, declared_size)
    write(path, data)


def write_bombs(folder):
    dot = solid(RED, 1, 1)
    bmp = bytearray(encoded(dot, "BMP"))
    struct.pack_into("<ii", bmp, 18, 60_000, 60_000)
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    meta = {"image": "rows.png"}
    contents = {
        "huge.png": png(60_000, 60_000, 8, 6, (b"IDAT", zeros(1))),
        "huge.bmp": bmp,
        "huge.webp": b"RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\2\0\0\0" + (60_000).to_bytes(3, "little") * 2,
        "huge.gif": gif((60_000, 60_000), [([[1]], 0, 0, 5, 0)]),
        "long.gif": gif((4000, 4000), [([[1]], 0, 0, 5, 0)] * 100),
        "long.apng": apng((4000, 4000), [(dot, 0, 0, 5, 0, 0)] * 100),
        "cel.ase": ase.file((1, 1), [ase.layer(), ase.any_cel(0, 2, b"\xff" * 4 + zeros(300))]),
        "lying.ase": ase.file((1, 1), [ase.layer(), ase.any_cel(0, 2, b"\1\0\1\0" + zeros(300))]),
        "long.ase": ase.file((4000, 4000), *[[]] * 100),
        "tiles.ase": ase.file(
            (1, 1),
            [ase.tileset([dot]), ase.layer(kind=2), ase.any_cel(0, 3, b"\xff" * 4 + b"\x20" + bytes(27))],
        ),
        "groups.ase": ase.file((1, 1), [ase.layer(kind=1, level=level) for level in range(2000)]),
        "entities.xml": f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><TextureAtlas imagePath="&e12;"/>',
        "untrimmed.json": {"frames": {"a": entry(0, 0, 1, 1, (10**6, 10**6))}, "meta": meta},
        "pages.atlas": "rows.png\na\nbounds:0,0,1,1\n\n" * 300,
    }
    for number in (0, 1):
        related = {**meta, "related_multi_packs": ["cycle0.json", "cycle1.json"]}
        contents[f"cycle{number}.json"] = {"frames": {"a": entry(0, 0, 1, 1)}, "meta": related}
    for name, content in contents.items():
        write(folder / name, content)
    zip_bomb(folder / "declared.zip", 2**32 - 2)
    zip_bomb(folder / "lying.zip", 100)
    save(folder / "grid.png", solid(RED, 1000, 1000))
    save(folder / "rows.png", dot)
    save(folder / "repeat.png", dot)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    pytest.importorskip("resource")
    if not os.path.exists("/proc/self/statm"):
        pytest.skip("a memory cap is only enforced on Linux")
    folder = tmp_path_factory.mktemp("bombs")
    write_bombs(folder)
    command = [sys.executable, "-c", CAPPED, json.dumps({name: OPTIONS.get(name, {}) for name in EXPECTED})]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("name", EXPECTED)
def test_under_a_memory_cap(outcomes, name):
    for words in EXPECTED[name]:
        assert words in outcomes[name]


@pytest.mark.parametrize(
    ("limit", "value", "source"),
    [
        ("file_bytes", 10, "page.png"),
        ("image_pixels", 255, "page.png"),
        ("total_pixels", 257, "robot.sprite"),
        ("total_pixels", 10, "still.*"),
        ("frames", 1, "starling.xml"),
        ("frames", 1, "a.zip"),
        ("includes", 0, "pixi.json"),
        ("unpacked_bytes", 40, "layered.aseprite"),
    ],
)
def test_limits_can_be_changed(tmp_path, monkeypatch, limit, value, source):
    path = write_corpus(tmp_path) / source
    load_sprite(path)
    monkeypatch.setattr(limits, limit, value)
    with pytest.raises(LimitError, match=f"limits.{limit}"):
        load_sprite(path)
