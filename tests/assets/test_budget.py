"""`limits.load_bytes` bounds a whole load, where each piece is within its own limits."""

import random
import tracemalloc
import zipfile

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites.assets import decoding
from tests.assets.tiled.helper import layer, tag, tmx

LIMIT = 8_000_000


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(es.limits, "load_bytes", LIMIT)
    Image.new("1", (500, 500), 1).save("a.png")
    Image.new("L", (300, 300)).save("a.gif", save_all=True, append_images=[Image.new("L", (300, 300), 9)])
    chars = "".join(f"char id={n} x=0 y=0 width=500 height=500\n" for n in (65, 66))
    (tmp_path / "a.fnt").write_text(f'common lineHeight=9\npage id=0 file="a.png"\n{chars}')
    (tmp_path / "a.tx").write_text(tag("template", tag("object", tag("polygon", points="0,0 " * 100))))
    tmx(tmp_path, layer(np.zeros((500, 500)), encoding="zlib"), name="cells")
    tmx(tmp_path, tag("objectgroup", tag("object", template="a.tx") * 50), name="objects")
    return tmp_path


SPRITE = '[sprites.s]\nsource = "a.png"\ngrid = [10, 10]\n'
PIECES = {
    "repeats in one sprite": (SPRITE, "actions.aN = {frames = [0], repeat = 20000}"),
    "repeats in many": ("", '[sprites.sN]\nsource = "a.png"\nactions.aN = {frames = [0], repeat = 20000}'),
    "listed frames": (SPRITE, 'actions.aN.frames = "0-2499"'),
    "boxes": (SPRITE, "boxes.bN = [0, 0, 1, 1]"),
    "grids": ("", '[sprites.sN]\nsource = "a.png"\ngrid = [10, 10]\nanchor = [N, 0]'),
    "colour keys": ("", '[sprites.sN]\nsource = "a.png"\ncolor_key = [N, 0, 0]\nrects = [[0, 0, 1, 1]]'),
    "animations": ("", '[sprites.sN]\nsource = "a.gif"\nanchor = [N, 0]'),
    "fonts": ("", '[fonts.fN]\nsource = "a.fnt"'),
    "layers": ("", '[[maps]]\nsource = "cells.tmx"'),
    "objects": ("", '[[maps]]\nsource = "objects.tmx"'),
}


def scene(folder, start, piece, count):
    (folder / "s.toml").write_text(start + "\n".join(piece.replace("N", str(n)) for n in range(count)))
    return es.load_scene("s.toml")


@pytest.mark.parametrize("kind", PIECES)
def test_pieces_that_load_alone_are_refused_together_and_in_little_memory(folder, kind):
    scene(folder, *PIECES[kind], 1).close()
    tracemalloc.start()
    try:
        with pytest.raises(es.SceneError, match=r"limits\.load_bytes"):
            scene(folder, *PIECES[kind], 60)
        assert tracemalloc.get_traced_memory()[1] < 2 * LIMIT
    finally:
        tracemalloc.stop()


def test_sprites_that_are_cut_from_one_sheet_share_it(folder):
    piece = '[sprites.sN]\nsource = "a.png"\ncolor_key = "black"\nrects = [[N, 0, 1, 1]]'
    sprites = scene(folder, "", piece, 60).sprites
    assert len(sprites) == 60
    assert sprites["s0"].frames[0].pixels.base is sprites["s59"].frames[0].pixels.base


def test_art_that_is_large_on_the_disk_too_is_let_in(folder):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (1500, 1500), np.uint8)).save("noise.png")
    assert es.load_sprite("noise.png").frames[0].pixels.size > LIMIT


def test_text_that_is_small_only_in_its_zip_is_refused(folder):
    with zipfile.ZipFile("a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.json", "[" + "[]," * 200_000 + "[]]")
    with pytest.raises(es.LimitError, match="load_bytes"):
        es.load_sprite("a.zip/a.json")


def test_a_world_adds_up_sprites_that_were_loaded_apart(folder):
    world, sprite = es.World(), es.load_sprite("a.png", actions={"a": {"frames": [0], "repeat": 50_000}})
    world.add_sprite("one", sprite)
    with pytest.raises(es.LimitError, match="the world's frames and actions"):
        world.add_sprite("two", sprite)
    assert list(world.sprites) == ["one"]


def test_an_action_is_refused_just_when_what_it_plays_takes_no_time():
    dice = random.Random(0)
    for _ in range(300):
        options = {"mode": dice.choice(["loop", "once", "pingpong"]), "reverse": dice.random() < 0.5}
        options.update(repeat=dice.choice([None, 2]), loop_from=dice.choice([None, 0, 1, 2]))
        durations = [dice.choice([0, 0, 1]) for _ in range(3)]
        schedule = es.Action(range(3), **options)._schedule
        if any(durations[place] for place in schedule.places[schedule.loop_slot or 0 :]):
            es.Action(range(3), durations=durations, **options)
        else:
            with pytest.raises(es.InvalidValueError, match="0 seconds"):
                es.Action(range(3), durations=durations, **options)


@pytest.mark.parametrize("step", ["_converted", "read_bytes"])
def test_running_out_of_memory_blames_no_limit(folder, monkeypatch, step):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(decoding, step, exhausted)
    path = tmx(folder, tag("imagelayer", tag("image", source="a.png")), name="m")
    with pytest.raises(es.FileError, match="not enough memory") as caught:
        es.World().add_map(path.name)
    assert "limit" not in caught.value.message


@pytest.mark.parametrize("mode", ["1", "P", "LA", "RGB", "RGBA"])
def test_a_large_image_is_the_same_when_converted_in_bands(folder, monkeypatch, mode):
    noise = np.random.default_rng(0).integers(0, 255, (11, 7, 4), np.uint8)
    Image.fromarray(noise).convert(mode).save("b.png")
    whole = decoding.read_image("b.png")
    monkeypatch.setattr(decoding, "_BAND_PIXELS", 21)
    assert np.array_equal(decoding.read_image("b.png"), whole)
