import pytest

import ecs_sprites as es
from tests.scene.helper import Health, folder, load, mistakes, places, write  # noqa: F401

TEMPLATES = """
    [templates.big]
    template = "unit"
    scale = 3
    components.Health.armour = 2

    [templates.unit]
    sprite = "hero"
    scale = 2
    velocity = [1, 0]
    components.Health = { points = 5, armour = 1 }

    [templates.plain]
    sprite = "hero"
    spin = { min = 1, max = 2 }

    [templates.crowd]
    template = "big"
    count = 4
"""


def traits(entity):
    health = entity.get(Health)
    return entity.transform.scale[0], tuple(entity.motion.velocity), health.points, health.armour


def test_an_entity_takes_what_it_lacks_from_a_chain_of_templates():
    entities = (
        'entities = [{ name = "a", template = "big", velocity = [0, 7], components.Health.points = 9 }]'
    )
    world = load(entities + TEMPLATES, components=[Health])
    assert traits(world["a"]) == (3, (0, 7), 9, 2)


def test_checking_unused_templates_leaves_no_trace():
    world = load(TEMPLATES, components=[Health])
    assert world.entity_count == 0
    assert world.random.random() == es.World().random.random()


def test_python_spawns_from_templates():
    world = load(TEMPLATES, components=[Health])
    one = world.spawn_from("big", name="one", scale=4, components={"Health": {"points": 1}})
    assert traits(one) == (4, (1, 0), 1, 2) and world["one"] == one
    assert [traits(member) for member in world.spawn_from("crowd")] == [(3, (1, 0), 5, 2)] * 4
    assert len(world.spawn_from("unit", count=7)) == 7
    assert 1 <= world.spawn(**world.templates["plain"], position=(1, 2)).motion.spin <= 2


def test_python_adds_templates():
    world = load("")
    world.add_template("base", sprite="hero", spin=5)
    world.add_template("more", template="base", rotation=6)
    world.templates["more"]["spin"] = 0
    assert world.templates["more"] == {"sprite": "hero", "spin": 5, "rotation": 6}
    with pytest.raises(es.UnknownNameError, match="did you mean more"):
        world.spawn_from("mor")
    with pytest.raises(es.UnknownNameError, match="did you mean spin"):
        world.add_template("x", spn=1)


def test_a_failed_spawn_leaves_the_world_as_it_was():
    world = load(TEMPLATES, components=[Health])
    before = world.state_hash()
    with pytest.raises(es.UnknownNameError):
        world.spawn_from("plain", count={"min": 1, "max": 5}, action="none")
    assert world.state_hash() == before


def test_templates_are_saved_with_the_world():
    world = load(TEMPLATES, components=[Health])
    world.save("world.save")
    loaded = es.load_world("world.save", components=[Health])
    assert loaded.state_hash() == world.state_hash()
    assert traits(loaded.spawn_from("big")) == (3, (1, 0), 5, 2)


def test_a_mistake_is_reported_once_where_the_template_has_it():
    write('[templates.a]\nsprite = "hero"\naction = "none"\ncomponents.Health.armour = -1', "shared.toml")
    text = """
        include = "shared.toml"
        templates.b = { template = "a" }
        templates.unused = { sprite = "hero", frame = 99 }
        templates.partial = { color = "red", action = "any" }
        entities = [{ template = "a" }, { template = "b", components.Health.pints = 1 }, { template = "b" }]
    """
    assert places(text, components=[Health]) == [
        "scene.toml:3: templates.unused.frame",
        "scene.toml:5: entities[1].components.Health.pints",
        "shared.toml:3: templates.a.action",
        "shared.toml:4: templates.a.components.Health.armour",
    ]


def test_a_cycle_is_spelt_out_once():
    assert mistakes("""
        templates.a.template = "b"
        templates.b.template = "c"
        templates.c.template = "b"
        entities = [{ template = "a", action = "idle" }]
    """) == ["scene.toml:3: templates.c.template: the templates form a cycle: b > c > b"]


def test_a_base_template_may_need_what_those_on_it_add():
    text = """
        templates.prop = { solid = true, shape = "rect" }
        templates.wall = { template = "prop", size = [4, 4] }
        """
    assert load(text).spawn_from("wall").has(es.SolidBox)
    assert places(text.replace("size = [4, 4]", "size = [4, 4], layer = 'x'")) == [
        "scene.toml:2: templates.wall.layer"
    ]
