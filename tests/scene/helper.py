"""Scenes written by the tests."""

import textwrap
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites.built_in import PLUGINS
from ecs_sprites.scene.schema import scene_spec

ROOT = Path(__file__).resolve().parents[2]
FIXTURE = ROOT / "tests" / "fixtures" / "format1" / "scene"

HERO = """
[sprites.hero]
source = "hero.png"
grid = [8, 8]
points.hand = [6, 4]
actions.idle = { frames = [0, 1], fps = 10 }
actions.attack = { frames = "2-3", fps = 10, mode = "once", markers = { hit = 1 } }
"""
"""Goes after a scene's own text, so that line numbers are easy to count."""


class Health(es.Component):
    points = es.Field(np.float32, default=10)
    armour = es.Field(np.uint8)


def save_art(path, frames=4):
    """A strip of 8x8 frames, each of one colour."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    pixels = np.full((8, 8 * frames, 4), 255, np.uint8)
    pixels[..., 0] = np.repeat(np.arange(frames) * 10, 8)
    Image.fromarray(pixels).save(path)


def write(text, name="scene.toml", tail=""):
    """Write a scene in the current folder. The first line of `text` that is not empty is line 1."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n") + tail, encoding="utf-8")
    return name


def load(text, tail=HERO, **options):
    return es.load_scene(write(text, tail=tail), **options)


def mistakes(text, tail=HERO, **options):
    """The lines of the error that loading raises, with forward slashes."""
    with pytest.raises(es.SceneError) as caught:
        load(text, tail, **options)
    lines = str(caught.value).replace("\\", "/").splitlines()
    assert len(lines) == len(caught.value.errors)
    return lines


def places(text, tail=HERO, **options):
    """Each mistake's "file:line: key"."""
    return [": ".join(line.split(": ")[:2]) for line in mistakes(text, tail, **options)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty current folder with hero.png in it."""
    monkeypatch.chdir(tmp_path)
    save_art("hero.png")
    return tmp_path


SCENE_SPEC = scene_spec(*PLUGINS.every())
ENTITY_SPEC = SCENE_SPEC.keys["entities"].item
