import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.assets.packing.layout import DEFAULT_MAX_SIZE, METHODS
from ecs_sprites.cli import pack as command
from ecs_sprites.errors import FileError, InvalidValueError
from tests.assets.packing.helper import assert_same_sprite, blob, contents

ROOT = Path(__file__).resolve().parents[2]


def parse(line):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return parser.parse_args(shlex.split(line))


def pack(line):
    assert command.run(parse(line)) == 0


def entries(file="atlas.json"):
    return list(json.loads(Path(file).read_bytes())["frames"].values())


@pytest.fixture(autouse=True)
def art(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(2)
    for name in ("run/1", "run/2", "run/10", "walk/1", "walk/2", "tree é"):
        Path("art", name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(blob(rng)).save(f"art/{name}.png")
    Path("art/Thumbs.db").write_bytes(b"junk")


def test_the_example_packs_a_folder_with_its_subfolders(capsys):
    pack(command.EXAMPLE.removeprefix("ecs-sprites pack"))
    printed = capsys.readouterr()
    assert printed.out.startswith("atlas.json: 6 frames on 1 page (") and printed.err == ""
    assert_same_sprite(load_sprite("atlas.json"), load_sprite("art"))
    assert list(load_sprite("atlas.json").actions) == ["run", "walk"]


def test_the_options_match_the_packers():
    assert parse("art -o a.json").max_size == DEFAULT_MAX_SIZE
    for method in METHODS:
        pack(f"art -o atlas.json --method {method} --rotate --max-size 32")
        assert_same_sprite(load_sprite("atlas.json"), load_sprite("art"))


def test_padding_trimming_and_merging_can_be_turned_off():
    image = Image.new("RGBA", (6, 5))
    image.paste("red", (1, 1, 4, 3))
    image.save("a.png")
    pack("a.png a.png -o atlas.json --tight --padding 2")
    assert [entry["frame"] for entry in entries()] == [{"x": 2, "y": 2, "w": 3, "h": 2}] * 2
    assert load_sprite("atlas.png").image().getcolors() == [(7 * 6, (255, 0, 0, 255))]
    pack("a.png -o atlas.json --tight --padding 2 --no-extrude")
    assert load_sprite("atlas.png").image().getbbox() == (2, 2, 5, 4)
    pack("a.png a.png -o atlas.json --tight --padding 0 --no-trim --no-merge")
    assert [entry["trimmed"] for entry in entries()] == [False, False]
    assert load_sprite("atlas.png").image().size in ((12, 5), (6, 10))


def test_a_grid_is_cut_first():
    Image.effect_mandelbrot((24, 16), (-2, -1, 1, 1), 20).save("sheet.png")
    pack("sheet.png -o atlas.json --grid 8x8 --anchor bottom --fps 12")
    assert_same_sprite(
        load_sprite("atlas.json"), load_sprite("sheet.png", grid=(8, 8), anchor="bottom", fps=12)
    )


@pytest.mark.parametrize("source", ["art", "'art/**/*.png'", "'art/**/*'", "."])
def test_running_again_inside_the_source_does_not_swallow_the_old_atlas(source):
    pack(f"{source} -o art/atlas.json --max-size 16 --padding 0")
    first = contents(Path())
    assert "art/atlas-1.png" in first
    pack(f"{source} -o art/atlas.json --max-size 16 --padding 0")
    assert contents(Path()) == first


@pytest.mark.parametrize(
    "line",
    [
        "art -o art/run/1.json",
        "art/run/1.png -o art/walk/../run/1.json",
        "atlas.json -o atlas.json",
        "atlas.json art -o atlas.json",
        "atlas.png art -o atlas.json",
    ],
)
def test_inputs_are_never_overwritten(line):
    pack("art -o atlas.json")
    before = contents(Path())
    with pytest.raises(FileError, match="one of the inputs"):
        pack(f"{line} --force")
    assert contents(Path()) == before


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege on Windows")
def test_an_input_is_known_through_a_link():
    os.symlink("art/run/1.png", "atlas.png")
    with pytest.raises(FileError, match="one of the inputs"):
        pack("art -o atlas.json --force")


def test_a_users_file_needs_force():
    Path("atlas.json").write_text("{}", "utf-8")
    with pytest.raises(FileError, match="--force"):
        pack("art -o atlas.json")
    pack("art -o atlas.json --force")
    assert len(entries()) == 6


def test_art_in_a_zip():
    with zipfile.ZipFile("art.zip", "w") as archive:
        for name, content in contents(Path("art")).items():
            archive.writestr(name, content)
    pack("art.zip -o atlas.json")
    assert_same_sprite(load_sprite("atlas.json"), load_sprite("art"))


def test_bad_input_writes_nothing():
    with pytest.raises(FileError, match="did you mean art"):
        pack("arts -o out/atlas.json")
    with pytest.raises(InvalidValueError, match=r"frame \d.* does not fit on a page of 4x4"):
        pack("art -o out/atlas.json --max-size 4")
    assert os.listdir() == ["art"]


def test_every_process_writes_the_same_bytes():
    code = (
        "import sys; from ecs_sprites.assets.loader import load_sprite;"
        "from ecs_sprites.packing import save_atlas;"
        "save_atlas(load_sprite('art'), sys.argv[1], tight=True, rotate=True)"
    )
    for seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": seed, "PYTHONPATH": str(ROOT)}
        subprocess.run([sys.executable, "-c", code, f"{seed}/atlas.json"], check=True, env=environment)
    assert contents(Path("1")) == contents(Path("2")) != {}


@pytest.mark.filterwarnings("ignore::ecs_sprites.errors.EcsSpritesWarning")
@pytest.mark.parametrize(
    "pattern",
    [
        "aseprite-json/*/*.json",
        "texturepacker/**/*.json",
        "libgdx/**/*.atlas*",
        "gif/pixelboy-fx/*.gif",
        "loose/*",
    ],
)
def test_samples_load_back_the_same(samples, pattern):
    sources = sorted(samples.glob(pattern))[:5]
    assert sources
    for source in sources:
        pack(f"{shlex.quote(str(source))} -o atlas.json --rotate")
        assert_same_sprite(load_sprite("atlas.json"), load_sprite(source))


def test_the_benchmark_runs():
    line = [sys.executable, "-m", "benchmarks.packing", str(Path("art").resolve()), "--tiny"]
    assert "pack command" in subprocess.run(line, cwd=ROOT, check=True, capture_output=True, text=True).stdout


def test_timing_options_mean_the_same_before_and_after_packing():
    for number in range(3):
        Image.new("RGB", (4, 4), (number, 0, 0)).save(f"walk_{number}.png")
    frames = [Image.new("RGB", (4, 4), color) for color in ("red", "green", "blue")]
    frames[0].save("timed.gif", save_all=True, append_images=frames[1:], duration=[50, 200, 70], loop=0)
    for source, options, durations in (
        ("walk_*.png", {"fps": 4}, (0.25, 0.25, 0.25)),
        ("timed.gif", {"actions": {"end": {"frames": [1, 2]}}}, (0.2, 0.07)),
    ):
        pack(f"{source} -o atlas.json")
        for each in (source, "atlas.json"):
            assert list(load_sprite(each, **options).actions.values())[-1].durations == durations


def test_sorting_the_keys_keeps_the_order_of_actions():
    for name in ("zoom_0", "zoom_1", "aim_0", "aim_1"):
        Image.new("RGB", (4, 4), "red").save(f"{name}.png")
    pack("zoom_0.png zoom_1.png aim_0.png aim_1.png -o atlas.json")
    before, path = load_sprite("atlas.json"), Path("atlas.json")
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")), sort_keys=True), "utf-8")
    assert list(load_sprite(path).actions) == list(before.actions) != sorted(before.actions)
