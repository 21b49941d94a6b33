"""A program written for release 1.0 may use any name that 1.0 did not."""

import pytest

import ecs_sprites as es
from ecs_sprites.features import FEATURES

RELEASED = "Transform SpriteRef Animator Motion Lifetime Attachment Tweens Text Emitter Body"
RELEASED += " TileCell MapObject"
NEWER = sorted({kind.__qualname__ for kind in FEATURES.components.values()} - set(RELEASED.split()))
PROPERTIES = "sprites layers templates events maps input camera display fonts canvases"


@pytest.mark.parametrize("name", NEWER)
def test_a_users_component_may_have_the_name_of_a_newer_built_in(name, tmp_path):
    own = type(es.Component)(name, (es.Component,), {"radius": es.Field(float)})
    (tmp_path / "scene.toml").write_text(f'[[entities]]\nname = "a"\ncomponents.{name}.radius = 3')
    world = es.load_scene(tmp_path / "scene.toml", components=[own])
    world.spawn(None, own(radius=4), name="b", light_radius=9, separation=2)
    world.tween(world["b"], f"{name}.radius", to=6, duration=1)
    world.save(tmp_path / "world.esw")
    world = es.load_world(tmp_path / "world.esw", components=[own])
    world.step(1)
    assert [world[each].get(own).radius for each in "ab"] == [3, 6] and world["b"].get(es.Light).radius == 9


def test_a_program_may_keep_its_own_things_on_a_world():
    newer = {name for name, each in vars(es.World).items() if name[0] != "_" and not callable(each)}
    newer -= set(PROPERTIES.split())
    assert "audio" in newer
    world = es.World((8, 8))
    for name in newer:
        setattr(world, name, name)
    world.step()
    world.render("software")
    assert all(getattr(world, name) == name for name in newer)
