"""Every mistake is reported once, at its own line, and brings no others with it."""

import pickle

import pytest

import ecs_sprites as es
from tests.scene.helper import HERO, Health, folder, load, mistakes, places, write  # noqa: F401


def test_a_misspelt_key_gives_file_line_key_path_and_a_suggestion():
    assert mistakes('[[entities]]\nsprite = "hero"\npostion = [1, 2]\n') == [
        "scene.toml:3: entities[0].postion: unknown key; did you mean position?"
    ]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        (
            'sprite = "hro", action = "idle", color = "red"',
            "sprite: unknown sprite 'hro'; did you mean hero?",
        ),
        ('sprite = { choice = ["hero", "hro"] }', "sprite.choice[1]: unknown sprite 'hro'"),
        ('sprit = "hero", action = "idle", flip_x = true', "sprit: unknown key; did you mean sprite?"),
        ('sprite = 3, action = "idle"', "sprite: expected a string, got 3"),
        (
            'sprite = "hero", action = "atack"',
            "action: sprite 'hero' has no action 'atack'; did you mean attack?",
        ),
        ('sprite = "hero", frame = 9', "frame: "),
        ('sprite = "hero", layer = "top"', "layer: unknown layer 'top'"),
        ('sprite = "hero", color = "rde"', "color: unknown colour 'rde'; did you mean red?"),
        ('text = "a", font = "big", align = "center"', "font: unknown font 'big'"),
        ('txt = "a", align = "center", color = "red"', "txt: unknown key; did you mean text?"),
        ('parent = "nobody", socket = "hand"', "parent: unknown entity 'nobody'"),
        ('template = "none", action = "idle"', "template: unknown template 'none'"),
        ('edges = "warp"', "edges: unknown value 'warp'; did you mean wrap?"),
        ("position = 3", "position: expected a list of 2, each a number, got 3"),
        ("position = [1, 2, 3]", "position: expected a list of 2"),
        ("position = [nan, 0]", "position[0]: expected a finite number"),
        ("rotation = 1e300", "rotation: expected a finite number"),
        ("rotation = true", "rotation: expected a number, got True"),
        ("rotation = 1979-05-27", "rotation: expected a number"),
        ("rotation = { min = 1, mx = 2 }", "rotation.mx: unknown key; did you mean max?"),
        ("rotation = { min = 1 }", "rotation: expected a number, or { choice"),
        ("rotation = { min = 2, max = 1 }", "rotation: min 2 must be finite and no more than max 1"),
        ("rotation = { choice = [] }", "rotation.choice: expected a list of at least 1"),
        (
            "rotation = [1, 2]",
            "rotation: this list has a value for each member of a group, so count must be 2",
        ),
        ("count = -1, rotation = [1, 2], static = true", "count: expected a whole number (at least 0)"),
        ('emitter = { sprite = "hro", rate = 1 }', "emitter.sprite: unknown sprite 'hro'"),
        ('emitter = { sprite = "hero", action = "x" }', "emitter.action: sprite 'hero' has no action 'x'"),
        ("emitter = { rat = 1 }", "emitter.rat: unknown key; did you mean rate?"),
        ('name = "a", emitter.name = "a"', "emitter.name: there is already an entity called 'a'"),
        ('tweens = [{ property = "scale", to = "a", duration = 1 }]', "tweens[0].to: expected numbers"),
        ('lifetime = -1, tweens = [{ property = "scale", to = 2 }]', "lifetime: expected seconds from 0"),
        ("static = true", "static: only a group can be static"),
        ('color = "red"', ": a SpriteRef needs"),
        ("components.Helth = {}", "components.Helth: unknown component 'Helth'; did you mean Health?"),
        ("components.Mana = {}", "components.Mana: unknown component 'Mana'; pass its class to load_scene"),
        ("components.Transform = {}", "components.Transform: Transform is built in"),
        (
            "components.Health.pints = 1",
            "components.Health.pints: Health has no such field; did you mean points?",
        ),
        ("components.Health.armour = 300", "components.Health.armour: expected whole numbers from 0 to 255"),
    ],
)
def test_one_mistake_of_an_entity_is_one_error(keys, expected):
    (line,) = mistakes(f"entities = [\n  {{}},\n  {{ {keys} }},\n]\n", components=[Health])
    assert line.startswith(f"scene.toml:3: entities[1]{'' if expected[0] == ':' else '.'}{expected}")


def test_mistakes_of_every_kind_come_in_one_go_and_in_order():
    assert places("""
        sede = 1
        [window]
        size = [0, 10]
        cursor = "arrow"
        [camera]
        follow = "nobody"
        [sprites.lost]
        source = "lost.png"
        [sprites.short]
        source = "hero.png"
        grid = [8, 8]
        actions.a = { frames = [7] }
        actions.b = { frames = [8] }
        [[entities]]
        name = "a"
        sprite = "hero"
        action = "none"
        layer = "none"
        scale = { min = 2, max = 1 }
        position = [
            1,
            "2",
        ]
        [[entities]]
        name = "a"
        [input]
        jump = ["spaec"]
    """) == [
        "scene.toml:1: sede",
        "scene.toml:3: window.size[0]",
        "scene.toml:4: window.cursor",
        "scene.toml:6: camera.follow",
        "scene.toml:8: sprites.lost.source",
        "scene.toml:12: sprites.short.actions.a.frames[0]",
        "scene.toml:13: sprites.short.actions.b.frames[0]",
        "scene.toml:17: entities[0].action",
        "scene.toml:18: entities[0].layer",
        "scene.toml:19: entities[0].scale",
        "scene.toml:22: entities[0].position[1]",
        "scene.toml:25: entities[1].name",
        "scene.toml:27: input.jump[0]",
    ]


USERS = """
window.cursor = "hero"
camera.follow = "hero"
layers.front = { y_sort = true }
templates.base = { sprite = "hero", action = "attack", layer = "front" }
templates.unused = { template = "base", frame = 1 }
entities = [
    { parent = "hero", socket = "hand" },
    { name = "hero", template = "base", action = "idle" },
    { sprite = "hero", frame = 3, parent = "hero", socket = "hand" },
    { emitter = { sprite = "hero", action = "attack", rate = 1 } },
]
"""


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"hero.png"', '"her.png"'),
        ("source =", "sorce ="),
        ("grid = [8, 8]", 'grid = "8x8"'),
        ("grid =", "gird ="),
        ("actions.idle =", "action.idle ="),
        ("[sprites.hero]", "[sprite.hero]"),
        ("y_sort = true", "y_sort = 1"),
        ("{ y_sort = true }", "3"),
        ("layers.front", "layer.front"),
        ('{ name = "hero",', '{ nmae = "hero",'),
        ('{ name = "hero", template', '{ name = "hero", templte'),
        ('base = { sprite = "hero"', 'base = { sprite = "hro"'),
        ('base = { sprite = "hero", action = "attack", layer = "front" }', "base = 3"),
    ],
)
def test_one_cause_is_one_error_however_much_depends_on_it(right, wrong):
    load(USERS)
    assert right in USERS + HERO
    assert len(mistakes((USERS + HERO).replace(right, wrong), tail="")) == 1


@pytest.mark.parametrize("other", ['title = "a"', "windw.size = [9, 9]", "seed = 'a'", "camera = 3"])
def test_a_mistake_that_declares_no_names_hides_no_unknown_one(other):
    assert places(f"{other}\nentities = [{{ sprite = 'none' }}]")[1] == "scene.toml:2: entities[0].sprite"


def test_a_repeated_name_points_at_the_first():
    assert mistakes('[[entities]]\nname = "a"\n[[entities]]\nname = "a"\n') == [
        "scene.toml:4: entities[1].name: there is already an entity called 'a', at scene.toml:2"
    ]


def test_parents_in_a_cycle():
    (line,) = mistakes('entities = [{ name = "a", parent = "b" }, { name = "b", parent = "a" }]')
    assert line == "scene.toml:1: entities[0].parent: the parents form a cycle: a > b > a"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[window]\nseed = 1", "scene.toml:2: window.seed: unknown key here; it goes at the top of the file"),
        (
            "#\n[entities]\nname = 'a'",
            "scene.toml:2: entities: expected a list of tables; write [[entities]]",
        ),
        ("seed = 1\nseed = 2\n", "scene.toml:2: not valid TOML: "),
        (
            "[[maps]]\nsource = 'no.tmx'\n[[entities]]\nparent = 'door'",
            "scene.toml:2: maps[0].source: cannot find",
        ),
        (
            "[fonts.a]\nsource = 'no.ttf'\n[[entities]]\ntext = ''\nfont = 'a'",
            "scene.toml:2: fonts.a.source: ",
        ),
        ("[sprites.a]\n\nsource = 'scene.toml'", "scene.toml:3: sprites.a.source: "),
        ("layers.a.order = 1\nlayers.b.order = 1", "scene.toml:2: layers.b.order: layer 1 is already called"),
        (
            "#\nformat = 2\nnew = 1",
            "scene.toml:2: format: this is a format 2 scene, and this ecs_sprites reads format 1",
        ),
        ("size = [9, 9]", "scene.toml:1: size: unknown key here; it goes under [window]"),
        ("format = 0", "scene.toml:1: format: expected a whole number"),
    ],
)
def test_mistakes_outside_entities(text, expected):
    (line,) = mistakes(text, tail="")
    assert line.startswith(expected)


@pytest.mark.parametrize(
    ("path", "expected"), [("scen.toml", r"did you mean scene\.toml"), (".", "is a folder")]
)
def test_a_path_that_is_no_scene(path, expected):
    write("")
    with pytest.raises(es.SceneError, match=expected):
        es.load_scene(path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("```toml\nseed = 1\n```", "Markdown fence"),
        ("<<<<<<< HEAD", "merge conflict"),
        ("seed =\u00a01", "no-break space (U+00A0)"),
        ("window.title = \u201cA\u201d", "left double quotation mark"),
        ('sprites.a.source = "art\\hero.png"', "write paths with /"),
        ("window.interpolate = True", "lower case"),
        ("window.background = #000000", "quotes"),
        ("window.background = red", "quotes"),
    ],
)
def test_a_syntax_error_names_its_likely_cause(text, cause):
    (line,) = mistakes(f"format = 1\n{text}")
    assert line.startswith("scene.toml:2: not valid TOML") and cause in line


def test_the_error_holds_each_mistake_and_can_be_pickled():
    with pytest.raises(es.SceneError) as caught:
        load("\nsede = 1\nseed = 'a'")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert [(type(e), e.file, e.line, e.key) for e in copy.errors] == [
        (es.UnknownNameError, "scene.toml", 1, ("sede",)),
        (es.InvalidValueError, "scene.toml", 2, ("seed",)),
    ]
