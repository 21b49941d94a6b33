import pytest

import ecs_sprites as es
from tests.scene.helper import HERO, folder, load, mistakes, places, save_art, write  # noqa: F401


def test_an_included_file_comes_first_and_has_its_own_folder():
    save_art("shared/hero.png", frames=6)
    write(
        'seed = 3\nwindow = { size = [10, 20], title = "a" }\nentities = [{ name = "b" }]',
        "shared/a.toml",
        HERO,
    )
    world = load('include = "shared/a.toml"\nwindow.title = "mine"\nentities = [{ name = "a" }]', tail="")
    assert len(world.sprites["hero"].frames) == 6
    assert (world.size, world.title, list(world)) == ((10, 20), "mine", ["b", "a"])


def test_a_table_of_the_same_name_is_replaced_whole():
    write('[sprites.hero]\nsource = "gone.png"\nanchor = "top"', "shared.toml")
    assert load('include = ["shared.toml"]').sprites["hero"].anchor == "center"


def test_a_file_that_two_include_is_read_once():
    write("[[entities]]", "base.toml")
    write('include = "../base.toml"', "left/a.toml")
    write('include = "base.toml"', "b.toml")
    assert load('include = ["left/a.toml", "b.toml", "base.toml"]').entity_count == 1


def test_mistakes_are_placed_in_the_file_that_has_them():
    write(
        '\n[camera]\nfollow = "nobody"\n[[entities]]\nspin = "fast"\n[[entities]]\nsprite = "x"', "sub/a.toml"
    )
    assert places('include = "sub/a.toml"\ncamera.zoom = 2\n[[entities]]\nsprite = "y"') == [
        "scene.toml:4: entities[0].sprite",
        "sub/a.toml:2: camera.follow",
        "sub/a.toml:4: entities[0].spin",
        "sub/a.toml:6: entities[1].sprite",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (None, "scene.toml:2: include[0]: cannot find art.toml"),
        ("seed = 1\n[sprites", "art.toml:2: not valid TOML"),
        ("format = 2", "art.toml:1: format: this is a format 2 scene"),
    ],
)
def test_what_an_unreadable_file_may_have_declared_is_not_missed(text, expected):
    if text is not None:
        write(text, "art.toml")
    lines = mistakes("""
        include = [
            "art.toml",
        ]
        camera.follow = "tree"
        entities = [
            { sprite = "oak", action = "sway", layer = "back", parent = "hill" },
            { template = "rock" },
            { text = "a", font = "big" },
            { sprite = "hero", action = "none" },
        ]
    """)
    assert len(lines) == 2
    assert any(line.startswith(expected) for line in lines)
    assert any(line.startswith("scene.toml:9: entities[3].action") for line in lines)


def test_a_cycle_is_spelt_out():
    write('include = "b.toml"', "a.toml")
    write('seed = 1\ninclude = "a.toml"', "b.toml")
    assert mistakes('include = "a.toml"') == [
        "b.toml:2: include: the includes form a cycle: a.toml > b.toml > a.toml"
    ]


def test_the_number_of_files_is_limited(monkeypatch):
    names = [write("seed = 1", f"{number}.toml") for number in range(6)]
    monkeypatch.setattr(es.limits, "includes", 3)
    load(f"include = {names[:3]}")
    (line,) = mistakes(f"include = {names}")
    assert line.startswith("scene.toml:1: include[3]: ") and "limits.includes" in line
