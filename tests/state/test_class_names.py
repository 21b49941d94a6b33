import pytest

import ecs_sprites as es
from ecs_sprites.built_in import PLUGINS


@pytest.mark.parametrize("name", sorted(kind.__name__ for kind in PLUGINS.components.values()))
def test_a_users_component_may_have_the_name_of_a_built_in(name, tmp_path):
    own = type(es.Component)(name, (es.Component,), {"radius": es.Field(float)})
    (tmp_path / "scene.toml").write_text(f'[[entities]]\nname = "a"\ncomponents.{name}.radius = 3')
    world = es.load_scene(tmp_path / "scene.toml", components=[own])
    world.spawn_many(None, 1, own(radius=4), name="b", light_radius=9, separation=2, position=(1, 2))
    world.tween(world["b"], f"{name}.radius", to=6, duration=1)
    world.save(tmp_path / "world.esw")
    world = es.load_world(tmp_path / "world.esw", components=[own])
    world.step(1)
    world["b"].spawn(1)
    assert (world["a"].get(own).radius, world["b"].get(own).radius.tolist()) == (3, [6, 4])
    assert (world["b"][1].get(es.Light).radius, world["b"][1].transform.position) == (9, (1, 2))


def test_a_worlds_own_parts_cannot_be_replaced():
    with pytest.raises(AttributeError):
        es.World().audio = 3
