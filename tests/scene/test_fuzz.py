"""Damaged scenes give a world or one of our errors. ECS_SPRITES_FUZZ_ROUNDS makes the run longer."""

import copy
import datetime
import json
import os
import random
import shutil
import tomllib
import warnings

import pytest

import ecs_sprites as es
from tests.scene.helper import ENTITY_SPEC, FIXTURE, SCENE_SPEC, Health

ROUNDS = int(os.environ.get("ECS_SPRITES_FUZZ_ROUNDS", "150"))
FILES = ("scene.toml", "shared/art.toml")
NUMBERS = [
    0,
    1,
    -1,
    2,
    3,
    255,
    256,
    40_000,
    2**31,
    2**63,
    -(10**30),
    0.5,
    -0.0,
    1e-9,
    1e-320,
    1e9,
    1e39,
    1e300,
]
ODD = [
    *(float("nan"), float("inf"), True, False, datetime.date(2000, 1, 1), [], {}, [[]], [{}], [1, [2]]),
    *(
        "",
        "*",
        "\0",
        "é\n",
        ".",
        "..",
        "hero",
        "crowd",
        "sparks",
        "actor",
        "idle",
        "0-99",
        "scene.toml",
        "default",
    ),
]
KEYS = [*SCENE_SPEC.keys, *ENTITY_SPEC.keys, "min", "max", "choice", "source", "", "self", "cls", "serial"]


@pytest.fixture
def outcome(tmp_path, monkeypatch):
    """Loads, steps and draws the scene with one file replaced, and says whether that worked."""
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    monkeypatch.setattr(es.limits, "entities", 5_000)
    monkeypatch.setattr(es.limits, "image_pixels", 1_000_000)

    def run(name, data):
        (tmp_path / name).write_bytes(data)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                warnings.simplefilter("ignore", es.EcsSpritesWarning)
                with es.load_scene(tmp_path / "scene.toml", [Health]) as world:
                    world.step()
                    world.step(0.7)
                    world.state_hash()
                    world.render(backend="software")
            return True
        except es.SceneError as error:
            assert error.errors and all(each.file and each.line for each in error.errors), data
            return False
        except es.EcsSpritesError:
            return False
        except Exception as error:
            error.add_note(f"{name}:\n{data.decode(errors='replace')}")
            raise
        finally:
            shutil.copy(FIXTURE / name, tmp_path / name)

    return run


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {as_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[\n" + ", ".join(map(as_toml, value)) + "]"
    return json.dumps(value) if isinstance(value, str | bool) else str(value)


def slots(holder):
    for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from slots(holder[key])


def with_changed_values(text, rng):
    document = tomllib.loads(text)
    for _ in range(rng.choice([1, 1, 1, 2, 4])):
        places = list(slots(document))
        (holder, key), (other, other_key) = rng.choice(places), rng.choice(places)
        old, borrowed = holder[key], copy.deepcopy(other[other_key])
        change = rng.choice(["number", "number", "odd", "borrow", "wrap", "delete", "add"])
        if change == "delete":
            del holder[key]
        elif change == "add" and isinstance(holder, dict):
            holder[other_key if isinstance(other_key, str) and rng.random() < 0.7 else rng.choice(KEYS)] = (
                borrowed
            )
        elif change == "wrap":
            forms = [[old], [old, old], {"choice": [old]}, {"min": old, "max": old}, {"min": 0, "max": old}]
            holder[key] = copy.deepcopy(rng.choice(forms))
        else:
            holder[key] = copy.deepcopy(rng.choice({"number": NUMBERS, "odd": ODD}.get(change, [borrowed])))
    return "\n".join(f"{json.dumps(key)} = {as_toml(value)}" for key, value in document.items()).encode()


def with_changed_bytes(text, rng):
    data = bytearray(text.encode())
    for _ in range(rng.choice([1, 1, 3])):
        at, other = rng.randrange(len(data)), rng.randrange(len(data))
        new = rng.choice(
            [b"", rng.randbytes(1), bytes([rng.choice(b"[]{}\"'#=.,\n\\-09")]), data[other : other + 30]]
        )
        data[at : at + rng.choice([0, 1, 1, 12])] = new
    return bytes(data)


def cut_short(text, rng):
    data = text.encode()
    end = rng.randrange(len(data))
    return data[: rng.choice([end, data.rfind(b"\n", 0, end) + 1])]


@pytest.mark.parametrize(
    ("damage", "share"), [(with_changed_values, 1), (with_changed_bytes, 0.4), (cut_short, 0.2)]
)
def test_only_a_result_or_our_error_comes_out(outcome, damage, share):
    texts = {name: (FIXTURE / name).read_text(encoding="utf-8") for name in FILES}
    outcomes = set()
    for seed in range(round(ROUNDS * share)):
        rng = random.Random(seed)
        (name,) = rng.choices(FILES, (3, 1))
        outcomes.add(outcome(name, damage(texts[name], rng)))
    assert outcomes == {True, False}
