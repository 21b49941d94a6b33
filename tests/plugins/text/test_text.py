import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.plugins.text.component import Strings
from tests.render.helper import BLUE, GREEN, RED, WHITE, difference, inked, pixel, solid, world_with


def lettered(size=(48, 32)):
    """A world whose default font has 4x4 blocks: r, g, b, and w for white."""
    world = world_with(size)
    sheet = np.concatenate([solid(color) for color in (RED, GREEN, BLUE, WHITE)], axis=1)
    world.add_font("default", es.load_font(sheet, grid=(4, 4), characters="rgbw"))
    return world


def reading(world, backend):
    """The picture as lines of those letters."""
    letters = {RED: "r", GREEN: "g", BLUE: "b", WHITE: "w"}
    lines = (
        "".join(letters.get(tuple(p), " ") for p in line) for line in world.render_array(backend)[1::4, 1::4]
    )
    return "\n".join(line.rstrip() for line in lines).rstrip()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "\n\n\n     rg b\n     bw"),
        ({"align": "center"}, "\n\n\n   rg b\n    bw"),
        ({"align": "right"}, "\n\n\n rg b\n   bw"),
        ({"anchor": "bottom-right"}, "\n rg b\n bw"),
        ({"anchor": (4, 4)}, "\n\n    rg b\n    bw"),
        ({"flip_x": True}, "\n\n\n b gr\n   wb"),
        ({"rotation": 90}, "\n\n\n   br\n   wg\n\n    b"),
        ({"scale": (1, 2)}, "\n\n\n     rg b\n     rg b\n     bw\n     bw"),
        ({"crop": (4, 0, 99, 4)}, "\n\n\n      g b"),
        ({"color": "blue"}, "\n\n\n        b\n     bb"),
        ({"visible": False}, ""),
    ],
)
def test_text_is_placed_as_one_picture(backend, options, expected):
    world = lettered()
    entity = world.spawn(text="rg b\nbw", position=(20, 12), **options)
    assert reading(world, backend) == expected
    assert entity.get(es.Text).size == (16, 8)


def test_text_follows_every_change_of_its_entity(backend):
    world = lettered()
    entity = world.spawn(text="w", velocity=(240, 0))
    world.spawn("dot", position=(8, 0), color="lime")
    label, seen = entity.get(es.Text), [reading(world, backend)]
    for change in (
        world.step,
        lambda: setattr(label, "text", "wwww"),
        lambda: setattr(entity.sprite_ref, "color", "red"),
        lambda: setattr(entity.sprite_ref, "layer", 1),
        lambda: setattr(label, "text", ""),
        lambda: setattr(label, "text", "r"),
        entity.despawn,
    ):
        change()
        seen.append(reading(world, backend))
    assert seen == ["w g", " wg", " wgww", " rgrr", " rrrr", "  g", " rg", "  g"]


def test_a_group_has_a_text_for_each_member(backend):
    world = lettered()
    group = world.spawn_many(None, 4, text=["rg", "", "b", "rg"], position=[(0, y * 4) for y in range(4)])
    assert reading(world, backend) == "rg\n\nb\nrg"
    group.despawn([0])
    group[0].get(es.Text).text = "www"
    group.spawn(text="g", position=(20, 0))
    assert reading(world, backend) == "     g\nwww\nb\nrg"
    assert group.get(es.Text).text.tolist() == ["www", "b", "rg", "g"]
    assert group.get(es.Text).size[:, 0].tolist() == [12, 4, 8, 4]


def test_text_goes_over_its_own_sprite_and_under_later_ones(backend):
    world = lettered()
    world.spawn("dot", text="rg")
    world.spawn("dot", position=(4, 0))
    world.spawn(position=(8, 0)).add(es.Text("b"))
    world.spawn(None, es.Text("g"), position=(12, 0))
    assert reading(world, backend) == "rwbg"


def test_the_built_in_font_is_crisp_and_needs_no_sprites(backend):
    world = es.World((64, 16))
    label = world.spawn(text=10, position=(31, 2), align="center").get(es.Text)
    assert (label.text, label.font, dict(world.sprites)) == ("10", "default", {})
    assert inked(world, backend) == (26, 3, 10, 7)
    assert set(np.unique(world.render_array(backend))) == {0, 255}


def test_text_in_a_static_group_is_culled_without_loss(backend):
    world = lettered()
    world.spawn_many(None, 400, text="w" * 30, position=[(x * 200, 0) for x in range(400)], static=True)
    world.camera.position = (5100, 16)
    assert pixel(world, backend, 0, 0) == WHITE


def test_text_and_fonts_survive_restore_and_saving(tmp_path):
    world = world_with()
    world.add_font("blocks", es.load_font(solid(RED), grid=(4, 4), characters="é"))
    label = world.spawn(text="éé", font="blocks", name="label").get(es.Text)
    world.spawn(text="Hi", position=(9, 9))
    snapshot, digest, picture = world.snapshot(), world.state_hash(), world.render("software")
    world.save(tmp_path / "world.save")
    for number in range(1000):
        label.text = f"é{number}"
    assert world.state_hash() != digest
    assert len(world._store.resource(Strings).known) < 600
    world.restore(snapshot)
    other = world_with()
    other.restore(snapshot)
    for each in (world, other, es.load_world(tmp_path / "world.save")):
        assert each.state_hash() == digest
        assert (each["label"].get(es.Text).text, each["label"].get(es.Text).font) == ("éé", "blocks")
        assert difference(each.render("software"), picture).max() == 0


def test_the_hash_depends_on_what_text_says_and_not_on_what_it_said():
    first, second = world_with(), world_with()
    first.spawn(text="a").get(es.Text).text = "b"
    second.spawn(text="b")
    assert first.state_hash() == second.state_hash()


def test_many_one_off_texts_outlast_the_tidying_of_strings():
    world = lettered()
    world.draw_text("rgb", (0, 0))
    for number in range(600):
        world.draw_text(str(number), (999, 0))
    assert reading(world, "software") == "rgb"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"font": "defalt"}, "font: unknown font 'defalt'; did you mean default"),
        ({"align": "centre"}, "did you mean center"),
        ({"text": None}, "text: expected a string"),
        ({"text": ["a", "b"]}, "text: expected shape"),
        ({"text": {"min": "a", "max": "z"}}, "text: expected a string"),
    ],
)
def test_bad_text_is_refused_and_nothing_is_spawned(options, message):
    world = world_with()
    before = world.state_hash()
    with pytest.raises(es.EcsSpritesError, match=message):
        world.spawn(**{"text": "a", **options})
    assert world.state_hash() == before
