"""The defaults that the reference gives are the real ones.

For those in the tool's own table, a scene must play the same without the key as with the default written out,
and differently with another value.
"""

import json
import re

import pytest

import ecs_sprites as es
from tests.plugins.audio.test_mixer import Ear
from tests.sounds import tone, wav
from tools.reference.keys import DEFAULTS, TABLES, row
from tools.run_examples import ROOT

ART = (ROOT / "scenes").as_posix()
SHEET = f'source = "{ART}/art/hero.png"\ngrid = 32\nactions.a.frames = "6-13"\nactions.b.frames = "14-19"\n'
HERO = '[[entities]]\nname = "hero"\nsprite = "hero"\nposition = [50, 40]\n'
SCENE = f"{HERO}velocity = [20, 0]\n[sprites.hero]\n{SHEET}"
SMALL = f'[sprites.hero]\nsource = "{ART}/art/hero.png"\ngrid = 16\ndirections = ["right", "up"]\n'
TURNING = f'{HERO}facing = "up"\n{SMALL}'
MAP = f'[[maps]]\nsource = "{ART}/platformer/level.tmx"\n'
SOUND = '[sounds.beep]\nsource = "beep.wav"\n'
MENU = '[menus.main]\nitems = [{ name = "a" }, { name = "b" }]\n'
TRANSITION = '[[sprites.hero.machine.transitions]]\nto = "b"\n'
SPARKS = '[[entities]]\n[entities.emitter]\nsprite = "hero"\nvelocity = [50, 50]\n'
SCENES = {
    "top": f"KEY\n{SCENE}",
    "window": f"{SCENE}[window]\nKEY",
    "layers": f"{SCENE}[layers.a]\norder = 4\n[layers.b]\nKEY",
    "camera": f"{SCENE}[camera]\nKEY",
    "camera.smoothing": f'{SCENE}[camera]\nfollow = "hero"\nKEY',
    "camera.dead_zone": f'{SCENE}[camera]\nfollow = "hero"\nKEY',
    "sprites": f"{SCENE}KEY",
    "sprites.directions_in": f'{TURNING}actions.a.frames = [["0-1", "0-1"]]\nKEY',
    "sprites.actions": f'{SCENE}[sprites.hero.actions.c]\nframes = "0-5"\nKEY',
    "sprites.actions.directional": f'{TURNING}[sprites.hero.actions.a]\nframes = "0-5"\nKEY\n'
    '[sprites.hero.actions.b]\nframes = "0-5"',
    "sprites.machine.transitions": f"{SCENE}{TRANSITION}KEY",
    "sprites.machine.transitions.priority": f"{SCENE}{TRANSITION.replace('b', 'a')}{TRANSITION}KEY",
    "fonts": f'[[entities]]\ntext = "a\\naa"\n[fonts.default]\nsource = "{ART}/art/hero.png"\n'
    'grid = [32, 32]\ncharacters = "ba"\nKEY',
    "maps": f"{MAP}KEY",
    "grids": '[[grids]]\ncells = ["#"]\nKEY',
    "flow_fields": '[[grids]]\ncells = [".....", "..#..", "....."]\n[flow_fields.f]\ngoal = [72, 24]\nKEY',
    "sounds": f"{SOUND}KEY",
    "music": f'{SOUND}[music]\nname = "beep"\nKEY',
    "timers": '[[timers]]\nname = "t"\nevery = 0.1\nKEY',
    "dialogue": "[dialogue]\nKEY",
    "menus": f"{MENU}KEY",
    "menus.items": '[[menus.main.items]]\nname = "a"\nKEY',
    "entities": f'[sprites.hero]\n{SHEET}[[entities]]\nshape = "rect"\nsize = 99\n{HERO}scale = 1.5\nKEY',
    "entities.facing": f'{HERO}KEY\n{SMALL}actions.a.frames = "0-5"',
    "entities.tweens": f'{SCENE}[[entities.tweens]]\nproperty = "rotation"\nto = 90\nduration = 0.5\nKEY',
    "entities.emitter": f"{SCENE}{SPARKS}rate = 10\nKEY",
    "entities.emitter.bursts": f"{SCENE}{SPARKS}[[entities.emitter.bursts]]\ncount = 1\nKEY",
}
"""For a table or a single key, a scene in which it matters."""
NEVER = 1000
IN_WORDS = {
    ("layers", "one above the highest so far, from 1"): 5,
    ("camera", "half the window's size"): [320, 180],
    ("camera", "the whole window"): [0, 0, 640, 360],
    ("sprites", "the whole frame"): [0, 0, 32, 32],
    ("fonts", "the font's"): 32,
    ("maps", "-10000, or above the last map"): -10000,
    ("dialogue", "1 for each 180 pixels of the view's shorter side"): 2,
    ("timers", "for ever"): NEVER,
    ("entities", "for ever"): NEVER,
    ("entities", "the frame's"): [32, 32],
    ("entities.action", "the sprite's first"): "a",
    ("entities.facing", "the sprite's first"): "right",
    ("entities.anchor", "the sprite's"): "center",
    ("entities.filter", "the sprite's"): "nearest",
    ("entities.emitter", "for ever"): NEVER,
    ("entities.emitter.bursts", "only once"): NEVER,
}
OTHER = {
    "title": "x", "scaling": "stretch", "anchor": "top", "directions_in": "columns", "from": "b",
    "switch": "end", "bus": "x", "kind": "toggle", "action": "b", "facing": "up", "filter": "linear",
    "mode": "loop", "repeat": 1, "phase": 0.5, "alpha": 9, "layer": -1, "loop_from": 0.05, "clearance": 9,
    "columns": 2, "rect": [0, 0, 99, 99], "dead_zone": [9, 9],
}  # fmt: skip
"""A value that differs from the default, where the test cannot make one up."""
APART = {"directions_in", "size", "antialias"}
"""Keys that only another kind of sprite or font takes."""


def other_than(key, value):
    if key in OTHER or value == NEVER:
        return OTHER.get(key, 0.3)
    if isinstance(value, list):
        return [*value[:-1], value[-1] + 9]
    return not value if isinstance(value, bool) else value + 1


def play(folder, scene):
    """All that a player or a game would notice in one second of a scene."""
    (folder / "beep.wav").write_bytes(wav(tone(333, 0.1)))
    (folder / "scene.toml").write_text(scene, encoding="utf-8")
    world = es.load_scene(folder / "scene.toml")
    seen = [world.size, world.title, world.display.scaling, world.random.random()]
    seen += [grid.bounds for grid in world.grids.values()]
    seen += [field.distance((8, 24)) for field in world.flow_fields.values()]
    seen += [[action.fps for action in sprite.actions.values()] for sprite in world.sprites.values()]
    if "[dialogue]" in scene:
        world.say("Words " * 20)
    if "beep" in scene:
        world.audio.play("beep", loop=True)
        seen += [Ear(world).hear(10_000).tobytes(), [each.bus for each in world.audio.played]]
    for _ in range(4):
        world.step(0.25)
        seen += [world.time, len(world.events), world.render_array("software").tobytes()]
        if "hero" in world:
            seen += [world["hero"].box(), world.solid_at((50, 40))]
    return seen + [layer.order for layer in world.layers.values()]


@pytest.mark.parametrize(
    ("path", "key"), [(path, key) for path, keys in DEFAULTS.items() for key, text in keys.items() if text]
)
def test_a_scene_without_the_key_plays_as_with_the_default(path, key, tmp_path):
    text, scene = DEFAULTS[path][key], SCENES.get(f"{path}.{key}", SCENES[path])
    value = IN_WORDS.get((f"{path}.{key}", text)) or IN_WORDS.get((path, text)) or json.loads(text.strip("`"))

    def play_with(value):
        return play(tmp_path, scene.replace("KEY", f"{key} = {json.dumps(value)}"))

    without = play(tmp_path, scene.replace("KEY", ""))
    same, differs = play_with(value) == without, play_with(other_than(key, value)) != without
    assert same and differs


@pytest.mark.parametrize("path", sorted(SCENES.keys() & TABLES.keys() - {"entities", "entities.emitter"}))
def test_writing_out_all_the_defaults_of_a_table_changes_nothing(path, tmp_path):
    defaults = ((key, row(path, key)[2].strip("`")) for key in TABLES[path].keys.keys if key not in APART)
    lines = [f"{key} = {text}" for key, text in defaults if re.fullmatch(r'true|false|[\d.]+|["\[].*', text)]
    written, without = (play(tmp_path, SCENES[path].replace("KEY", keys)) for keys in ("\n".join(lines), ""))
    is_same = written == without
    assert is_same, lines
