"""Maps look as Tiled's own `tmxrasterizer` draws them."""

import gzip
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.assets.tiled.helper import D, H, V, layer, load, picture, save, sheet, tag, tmx

EXAMPLES = Path("/usr/share/doc/tiled/examples")
STAGGERS = [{"staggeraxis": axis, "staggerindex": index} for axis in "xy" for index in ("odd", "even")]
LAYOUTS = [
    {"orientation": "orthogonal"},
    {"orientation": "isometric"},
    *({"orientation": "staggered", **each} for each in STAGGERS),
    *({"orientation": "hexagonal", "hexsidelength": 4, **each} for each in STAGGERS),
]
each_layout = pytest.mark.parametrize("layout", LAYOUTS, ids=lambda each: "-".join(map(str, each.values())))


def need(is_there, what):
    if not is_there:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def by_tiled(path, folder):
    need(shutil.which("tmxrasterizer"), "tmxrasterizer")
    settings = {"QT_QPA_PLATFORM": "offscreen", "XDG_RUNTIME_DIR": str(folder), "HOME": str(folder)}
    command = ["tmxrasterizer", "--no-smoothing", path, folder / "by_tiled.png"]
    subprocess.run(command, env={**os.environ, **settings}, check=True, capture_output=True, timeout=120)
    return np.array(Image.open(folder / "by_tiled.png").convert("RGBA"))


def share_unlike(path, folder, corner=None):
    """The share of Tiled's drawn pixels that ours are unlike. Its picture begins at the map's bounds."""
    theirs = by_tiled(path, folder)
    world, level = load(path, theirs.shape[1::-1], background=False)
    if corner is None:
        assert level.bounds[2:] == theirs.shape[1::-1]
    world.camera.position = np.add(corner or level.bounds[:2], np.divide(theirs.shape[1::-1], 2))
    one, other = (each[..., :4] * (each[..., 3:] / 255) for each in (theirs, picture(world)))
    assert theirs[..., 3].any()
    return (np.abs(one - other).max(axis=2) > 4).sum() / np.count_nonzero(theirs[..., 3])


@each_layout
def test_overlapping_tiles_of_many_sizes_with_flips_on_two_layers(tmp_path, layout):
    rng = np.random.default_rng(0)
    tilesets = sheet(tmp_path, size=(12, 8))[0]
    tilesets += sheet(tmp_path, tag("tileoffset", x=-2, y=3), (12, 18), name="tall", firstgid=5, seed=1)[0]
    wide = sheet(tmp_path, size=(20, 6), name="wide", firstgid=9, seed=2)[0]
    flips = [0, H, V, H | V] + ([] if layout["orientation"] == "hexagonal" else [D, D | H, D | V, D | H | V])
    ground = rng.integers(0, 13, (5, 7)) | rng.choice(flips, (5, 7))
    top = rng.integers(1, 9, (5, 7)) * (rng.random((5, 7)) < 0.3)
    path = tmx(
        tmp_path, tilesets, wide, layer(ground), layer(top, "top"), cells=(7, 5), size=(12, 8), **layout
    )
    assert share_unlike(path, tmp_path) == 0


@each_layout
def test_tile_objects_and_images(tmp_path, layout):
    tileset, tiles = sheet(tmp_path, tag("tileoffset", x=1, y=-2), (6, 10))
    save(tmp_path / "sky.png", tiles[0])
    things = tag("object", id=1, gid=1, x=16, y=24, width=6, height=10)
    things += tag("object", id=2, gid=2 | H, x=40, y=32, width=12, height=20)
    things += tag("object", id=3, gid=3 | V, x=24, y=8, width=6, height=10, rotation=90)
    parts = tag("imagelayer", tag("image", source="sky.png")), tag("objectgroup", things, draworder="index")
    assert share_unlike(tmx(tmp_path, tileset, *parts, cells=(8, 8), size=(12, 8), **layout), tmp_path) == 0


@each_layout
def test_an_infinite_map_with_a_chunk_before_the_origin(tmp_path, layout):
    cells = ",".join(map(str, np.random.default_rng(0).integers(1, 5, 256)))
    chunks = "".join(tag("chunk", cells, x=at, y=at, width=16, height=16) for at in (-16, 0))
    ground = tag("layer", tag("data", chunks, encoding="csv"), name="ground", width=9, height=5)
    tileset = sheet(tmp_path, size=(12, 8))[0]
    # With any other height, Tiled 1.8 crops its picture of an isometric map wrongly.
    path = tmx(tmp_path, tileset, ground, cells=(9, 0), size=(12, 8), infinite=1, **layout)
    assert share_unlike(path, tmp_path) == 0


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """Those that come with Tiled, some of which Debian compresses."""
    need(EXAMPLES.is_dir(), "Tiled's folder of examples")
    folder = Path(shutil.copytree(EXAMPLES, tmp_path_factory.mktemp("tiled") / "examples"))
    for path in folder.rglob("*.gz"):
        path.with_suffix("").write_bytes(gzip.decompress(path.read_bytes()))
    return folder


@pytest.mark.parametrize(
    ("name", "share"),
    [
        ("desert", 0),
        ("sewers", 0),
        ("perspective_walls", 0),
        ("hexagonal-mini", 0),
        ("isometric_grass_and_water", 0),
        ("isometric_staggered_grass_and_water", 0),
        ("test_hexagonal_tile_60x60x30", 0.02),  # turned by sixths, so some texels round the other way
    ],
)
def test_tiled_s_examples(examples, tmp_path, name, share):
    assert share_unlike(examples / f"{name}.tmx", tmp_path) <= share


@pytest.mark.filterwarnings("ignore::ecs_sprites.EcsSpritesWarning")
def test_all_of_tiled_s_examples_load(examples):
    paths = list(examples.rglob("*.tmx"))
    assert len(paths) >= 20
    for path in paths:
        assert load(path)[0].entity_count, path
