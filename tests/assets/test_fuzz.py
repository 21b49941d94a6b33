"""Damaged art gives a sound sprite or an EcsSpritesError. Set ECS_SPRITES_FUZZ_ROUNDS for a longer run."""

import copy
import faulthandler
import math
import os
import random
import re
import sys

import pytest

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesError
from ecs_sprites.limiting import limits
from tests.assets.art import noise, write
from tests.assets.corpus import FILES, write_corpus

pytestmark = pytest.mark.filterwarnings("ignore::ecs_sprites.errors.EcsSpritesWarning")
ROUNDS = int(os.environ.get("ECS_SPRITES_FUZZ_ROUNDS", "60"))
HANG_SECONDS = 60
ODD_VALUES = [
    *(None, True, False, 0, 1, -1, 2, 7, 65535, 2**31, 10**9, 10**400, 0.5, -0.0, 1e300, math.nan, math.inf),
    *("", "1", "x", "*", "[", "0-1", "..", "/", "\0", "\ud800", "²", "9" * 5000, "page.png"),
    *([], {}, [[]], [0], [1, 1], [0, 0, 1, 1], [[0, 0]], ["x"], {"x": 1}, {"0": [1, 1]}),
]
ODD_WORDS = [
    b"",
    b"-1",
    b"0",
    b"99999",
    b"9" * 5000,
    b"1e999",
    b"nan",
    b"\0",
    b"[",
    b"\n",
    b":",
    b"..",
    b"\xb2",
]


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """So that a mutation that asks for a large but legal picture doesn't slow the run."""
    monkeypatch.setattr(limits, "image_pixels", 2**18)
    monkeypatch.setattr(limits, "total_pixels", 2**20)
    monkeypatch.setattr(limits, "frames", 2000)
    yield
    faulthandler.cancel_dump_traceback_later()


def loads(source, **options):
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True, file=sys.__stderr__)
    try:
        sprite = load_sprite(source, **options)
    except EcsSpritesError as error:
        assert str(error)
        return False
    for number, frame in enumerate(sprite.frames):
        height, width, channels = frame.pixels.shape
        assert (channels, frame.pixels.dtype) == (4, "uint8")
        assert min(frame.size) > 0 and min(frame.offset) >= 0
        assert frame.offset[0] + width <= frame.size[0] and frame.offset[1] + height <= frame.size[1]
        assert sprite.image(number).size == frame.size
        assert all(map(math.isfinite, sprite.anchor_of(number)))
    for marks in (*sprite.boxes.values(), *sprite.points.values()):
        assert all(0 <= number < len(sprite.frames) for number in marks)
    return True


def mutate_bytes(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice((1, 1, 2, 5))):
        at, span = chance.randrange(len(data) + 1), chance.choice((1, 2, 4, 20))
        kind = chance.randrange(8)
        if kind < 5:
            data[at : at + 1] = [chance.choice((0, 1, 2, 3, 0x7F, 0x80, 0xFF, chance.randrange(256)))]
        elif kind == 5:
            data[at : at + span] = bytes([chance.choice((0, 0xFF))]) * span
        else:
            data[at : at + span] = data[at : at + span] * (2 if kind == 6 else 0)
    return bytes(data)


def mutate_words(text, chance):
    pieces = re.split(chance.choice((rb"(\W)", rb"(\n)")), text.encode())
    for _ in range(chance.choice((1, 1, 3))):
        pieces[chance.randrange(len(pieces))] = chance.choice(chance.choice((ODD_WORDS, pieces)))
    return b"".join(pieces)


def mutate_tree(tree, chance):
    tree = copy.deepcopy(tree)
    for _ in range(chance.choice((1, 1, 2))):
        places, holders = [], [tree]
        for holder in holders:
            for key in holder if isinstance(holder, dict) else range(len(holder)):
                places.append((holder, key))
                if isinstance(holder[key], dict | list):
                    holders.append(holder[key])
        holder, key = chance.choice(places or [({0: 0}, 0)])
        if chance.random() < 0.2:
            del holder[key]
        else:
            holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
    return tree


@pytest.mark.parametrize("name", FILES)
def test_mutated_files(tmp_path, name):
    path, content = write_corpus(tmp_path) / name, FILES[name]
    original = path.read_bytes()
    assert loads(path)
    outcomes = set()
    for seed in range(ROUNDS):
        chance = random.Random(f"{name} {seed}")
        if isinstance(content, bytes) or seed % 4 == 0:
            mutated = mutate_bytes(original, chance)
        else:
            mutated = (mutate_words if isinstance(content, str) else mutate_tree)(content, chance)
        outcomes.add(loads(write(path, mutated)))
    assert False in outcomes


@pytest.mark.parametrize("name", FILES)
def test_truncated_files(tmp_path, name):
    path = write_corpus(tmp_path) / name
    original = path.read_bytes()
    lengths = random.Random(name).sample(range(len(original)), min(ROUNDS // 2, len(original)))
    loaded = [length for length in lengths if loads(write(path, original[:length]))]
    if name.endswith((".json", ".ase", ".aseprite")):  # these always know where they end
        assert loaded == []
    assert len(loaded) < len(lengths)


def test_mutated_options():
    options = {
        "grid": [4, 4],
        "margin": 1,
        "spacing": [1, 0],
        "origin": [0, 1],
        "rows": [2, 1],
        "rects": [[0, 0, 2, 2]],
        "parts": {"a": [0, 0, 1, 1], "b": {"rect": [1, 1, 2, 2], "anchor": "top"}},
        "color_key": [1, 2, 3],
        "anchor": [1, 2],
        "filter": "linear",
        "fps": 5,
        "actions": {
            "x": {
                "frames": [0, "a", "1-2", [0, "0-1"], "b*"],
                "mode": "pingpong",
                "repeat": 2,
                "loop_from": 1,
            },
            "y": {"frames": "0-1", "durations": [0.1, 0.2], "markers": {"m": [0]}},
        },
        "boxes": {"p": [0, 0, 1, 1], "q": {"0-1": [0, 0, 1, 1]}},
        "points": {"p": [0, 0], "q": {"a": [1, 1]}},
        "body": [0, 0, 1, 1],
        "machine": {"parameters": {"v": 0}, "transitions": [{"from": ["x"], "to": "y", "when": "v"}]},
    }
    sheet = noise(16, 16)
    assert loads(sheet, **options)
    outcomes = {loads(sheet, **mutate_tree(options, random.Random(seed))) for seed in range(ROUNDS * 3)}
    assert outcomes == {True, False}
