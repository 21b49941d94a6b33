"""Odd, damaged and oversized maps: a result or one of our errors, and after an error an unchanged world."""

import json
import os
import random
import re
import subprocess
import sys
import warnings
import zipfile

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.assets.files import recording_reads
from tests.assets.tiled.helper import encode, everything, layer, load, properties, sheet, tag, tmx
from tests.sprites import assert_sound

ROUNDS = int(os.environ.get("ECS_SPRITES_FUZZ_ROUNDS", "300"))


def contents(world):
    return world.state_hash(), list(world.sprites), list(world.layers), list(world.maps), list(world)


def refusal(path, **options):
    """The message for `path`, which must leave the world as it was."""
    world = es.World()
    before = contents(world)
    with pytest.raises(es.EcsSpritesError) as caught:
        world.add_map(path, **options)
    assert contents(world) == before
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("orthogonal", "oblique", "oblique maps are not supported"),
        ("orthogonal", 'hexagonal" hexsidelength="5', "cannot be 4x4 pixels with sides of 5"),
        ("orthogonal", 'staggered" staggeraxis="z', "staggeraxis: unknown value 'z'"),
        ("1,2,3", "1,9,3", r"layer 'ground': cell \(1, 0\) shows tile 9, which no tileset has"),
        ("1,2,3", "1,2", "3x2 cells need 6 tile ids, but there are 5"),
        ("1,2,3", "1,2,3,4", "but there are more"),
        ("1,2,3", "1,x,3", "expected tile ids and commas, got '1,x"),
        ("1,2,3", "1,4294967296,3", "4294967296 is not a tile id"),
        ('"zlib">', '"zlib">!', "not valid base64"),
        ('"zlib">', '"zlib">AAAA', "damaged zlib data"),
        ('"zlib"', '"lz4"', "compression 'lz4' is not supported"),
        ('offsetx="1"', 'offsetx="nan"', "layer 'upper'.offsetx: expected a finite number"),
        ('offsetx="1"', 'offsetx="1,5"', "got '1,5'"),
        ("#ff8040", "orange", "tintcolor: expected a colour"),
        ("art/sky.png", "art/Sky.PNG", "the real name is sky.png"),
        ("art/sheet.tsx", "art/shet.tsx", "did you mean sheet.tsx"),
        ("art/sheet.tsx", "level.tmx", "is not a Tiled tileset, but a map"),
        ('firstgid="5"', 'firstgid="1"', "two tilesets have the first id 1"),
        ('template="chest.tx"', 'gid="77"', "object 1: shows tile 77, which no tileset has"),
        ('id="7"', 'id="7" width="7"', "7x10 at .* is outside its 6x10 image"),
        ('source="art/sky.png">', "><data>AAAA</data>", "embedded"),
        ("</map>", "", r"level.tmx:\d+: not valid XML"),
    ],
)
def test_mistakes_are_named(tmp_path, old, new, message):
    path, _ = everything(tmp_path)
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
    found = refusal(path)
    assert re.search(message, found), found
    assert "level.tmx" in found


def test_mistakes_in_tilesets_name_their_file(tmp_path):
    path, _ = everything(tmp_path)
    tileset = tmp_path / "art/sheet.tsx"
    text = tileset.read_text()
    tileset.write_text(text.replace('tileid="3"', 'tileid="30"'))
    assert "sheet.tsx: tile 2: its animation shows tile 30" in refusal(path)
    tileset.write_text(text.replace('columns="4"', 'columns="5"'))
    assert "4x4 at (16, 0), is outside its 16x4 image" in refusal(path)


def test_bad_options_are_refused(tmp_path):
    path, _ = everything(tmp_path)
    assert "did you mean ground" in refusal(path, solid="grund")
    assert "did you mean position" in refusal(path, postion=(1, 2))
    assert "too few free layer numbers" in refusal(path, order=32765)
    assert "source" in refusal(None)


@pytest.mark.parametrize(
    ("limit", "value"),
    [
        ("entities", 8),
        ("total_pixels", 300),
        ("frames", 4),
        ("includes", 1),
        ("unpacked_bytes", 47),
        ("nesting", 3),
    ],
)
def test_limits(tmp_path, monkeypatch, limit, value):
    path, _ = everything(tmp_path)
    monkeypatch.setattr(es.limits, limit, value)
    assert f"limits.{limit}" in refusal(path)


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        (lambda: layer([[1]], mode="darken"), "blend mode darken"),
        (lambda: layer([[1]], inner=properties(solid=True), parallaxx=2), "has parallax"),
        (lambda: layer([[1]], inner=properties(solid=True)), "collision shapes of tile 2 cannot be read"),
        (lambda: tag("imagelayer", properties(solid=True) + tag("image", source="sheet.png")), "stops no"),
        (lambda: tag("objectgroup", properties(solid=True) + tag("object", gid=1), parallaxx=2), "parallax"),
        (lambda: tag("objectgroup", tag("object", tag("text", "a", underline=1))), "not underlined"),
        (lambda: tag("objectgroup", tag("object", gid=1 | 1 << 29)), "diagonal flip"),
    ],
)
def test_what_cannot_be_honoured_is_a_warning_that_comes_before_any_change(tmp_path, parts, message):
    inner = tag("tile", tag("objectgroup", tag("object", x="left")), id=1) * ("tile 2" in message)
    path = tmx(tmp_path, sheet(tmp_path, inner, (5, 4))[0], parts())
    world = es.World()
    before = contents(world)
    with warnings.catch_warnings(action="error"), pytest.raises(es.EcsSpritesWarning, match=message):
        world.add_map(path)
    assert contents(world) == before


def test_only_zstd_needs_the_extra(tmp_path, monkeypatch):
    path = tmx(tmp_path, layer([[0]], encoding="zstd"))
    monkeypatch.setitem(sys.modules, "zstandard", None)
    assert "needs the tiled extra" in refusal(path)
    assert es.World().add_map(tmx(tmp_path, layer([[0]], encoding="zlib"))).layers


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    paths = everything(tmp_path)
    clean = load(paths[0])[0].state_hash()
    for path in tmp_path.rglob("*.t*"):
        slash = "\\\\" if path.suffix.endswith("j") else "\\"
        text = "\n" + path.read_text(encoding="utf-8").replace("art/", f"art{slash}")
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert [load(path)[0].state_hash() for path in paths] == [clean, clean]


def test_a_map_in_a_zip_and_the_files_to_watch(tmp_path):
    path, _ = everything(tmp_path / "loose")
    with recording_reads() as read:
        clean = load(path)[0].state_hash()
    assert {each.name for each in read} >= {
        "level.tmx",
        "sheet.tsx",
        "chest.tx",
        "sheet.png",
        "tree.png",
        "sky.png",
    }
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for each in path.parent.rglob("*.*"):
            archive.write(each, each.relative_to(path.parent))
    assert load(tmp_path / "all.zip/level.tmx")[0].state_hash() == clean


CAPPED = """
import json, resource, sys
import zstandard, charset_normalizer, PIL.Image
import ecs_sprites as es

es.World().maps  # the cap is on what a file takes, and not on the library's own code

with open("/proc/self/statm") as status:
    cap = int(status.read().split()[0]) * resource.getpagesize() + 60 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for name in sys.argv[1:]:
    try:
        es.World().add_map(name + ".tmx")
    except es.EcsSpritesError as error:
        print(json.dumps([name, str(error)]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory in a way that only Linux has")
def test_small_files_that_ask_for_much_are_refused_under_a_memory_cap(tmp_path):
    def data(encoding, side, grid):
        how, text = encode(grid, encoding)
        return tag("layer", tag("data", text, **how), width=side, height=side)

    zeros, tileset = np.zeros((5000, 5000), np.uint32), sheet(tmp_path)[0]
    chunks = "".join(tag("chunk", "1", x=at, y=at, width=1, height=1) for at in (0, 100_000))
    sky = tag("imagelayer", tag("image", source="sheet.png"), repeatx=1, repeaty=1)
    tmx(tmp_path, data("zlib", 100_000, [[0]]), name="declared")
    tmx(tmp_path, data("zlib", 10_000, [[0]]), name="cells")
    tmx(tmp_path, data("zlib", 4000, [[0]]) * 40, name="layers")
    tmx(tmp_path, data("zlib", 2, zeros), name="zlib")
    tmx(tmp_path, data("zstd", 2, zeros), name="zstd")
    tmx(tmp_path, tileset, tag("layer", tag("data", chunks, encoding="csv")), infinite=1, name="far")
    tmx(tmp_path, sky, cells=(4000, 4000), size=(10**6, 10**6), name="repeat")
    tmx(tmp_path, "<group>" * 5000, "</group>" * 5000, name="deep")
    (tmp_path / "entities.tmx").write_text(
        '<!DOCTYPE map [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><map>&b;</map>'
    )
    expected = {
        **dict.fromkeys(("declared", "layers", "far"), "limits.unpacked_bytes"),
        **dict.fromkeys(("cells", "repeat"), "limits.entities"),
        **dict.fromkeys(("zlib", "zstd"), "need 4 tile ids, but there are more"),
        **{"deep": "limits.nesting", "entities": "entity expansion is refused"},
    }
    result = subprocess.run(
        [sys.executable, "-c", CAPPED, *expected], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    found = dict(map(json.loads, result.stdout.splitlines()))
    for name, message in expected.items():
        assert message in found[name]
        assert f"{name}.tmx" in found[name]


ODD = [
    0,
    -1,
    1,
    2,
    7,
    0.5,
    1e-300,
    1e9,
    1e39,
    2**31,
    2**32,
    10**30,
    float("nan"),
    "",
    "x",
    "..",
    "#",
    "\ud800",
]
ODD += [
    True,
    None,
    [],
    {},
    [1],
    [{}],
    {"x": 1},
    "list",
    "class",
    "color",
    "group",
    "tilelayer",
    "objectgroup",
]
EXTRA_KEYS = (
    "gid width height x y text point polyline infinite repeaty tileoffset parallaxy chunks image margin"
)


def mutated(text, rng):
    if rng.random() < 0.2:
        start = rng.randrange(len(text))
        return text[:start] + rng.choice(["", text[start + rng.randrange(30) :], text[start // 2 :]])
    if text.startswith("<"):
        found = rng.choice(list(re.finditer(r' (\w+)="[^"]*"', text)))
        key, value = (
            rng.choice([found[1], found[1], *rng.sample(EXTRA_KEYS.split(), 1)]),
            ascii(rng.choice(ODD)),
        )
        value = value.strip("'")
        return text[: found.start()] + rng.choice(["", *[f' {key}="{value}"'] * 5]) + text[found.end() :]
    nodes = [json.loads(text)]
    for node in nodes:
        nodes += [
            each
            for each in (node.values() if isinstance(node, dict) else node)
            if isinstance(each, dict | list)
        ]
    node = rng.choice(nodes)
    keys = [*node, rng.choice(EXTRA_KEYS.split())] if isinstance(node, dict) else range(len(node))
    node[rng.choice(keys)] = rng.choice(ODD)
    return json.dumps(nodes[0])


@pytest.mark.filterwarnings("ignore::ecs_sprites.EcsSpritesWarning")
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_mutated_files_give_a_sound_world_or_an_error_of_ours(tmp_path, monkeypatch):
    monkeypatch.setattr(es.limits, "entities", 100_000)
    paths, loaded = everything(tmp_path), 0
    files = {path: path.read_text(encoding="utf-8") for path in sorted(tmp_path.rglob("*.t*"))}
    untouched = contents(es.World((16, 16)))
    for seed in range(ROUNDS):
        rng, world = random.Random(seed), es.World((16, 16))
        file = rng.choice([*files, *paths, *paths])
        file.write_text(mutated(files[file], rng), encoding="utf-8")
        try:
            world.add_map(paths[file.suffix.endswith("j")])
        except es.EcsSpritesError as error:
            assert "level.tm" in str(error), f"seed {seed}"
            assert contents(world) == untouched, f"seed {seed}"
        else:
            loaded += 1
            world.move(world.spawn(position=(2, -9)), (1, 50))
            world.step(0.2)
            world.render(backend="software")
            world.state_hash()
            assert_sound(world)
        file.write_text(files[file], encoding="utf-8")
    assert ROUNDS / 10 < loaded < ROUNDS * 0.9
