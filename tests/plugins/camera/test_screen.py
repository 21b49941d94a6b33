"""The pointer and `pick` go by the view in question, and a camera starts on its target."""

import pytest

import ecs_sprites as es


def box(world, x, y, **keys):
    return world.spawn(shape="rect", size=10, position=(x, y), **keys)


def clicked(world, x, y):
    world.input.screen_pointer = (x, y)
    return world.pick(world.input.pointer)


def split_screen():
    world = es.World((200, 100))
    one, two = box(world, 0, 0), box(world, 2000, 0)
    world.camera.follow(one, rect=(0, 0, 100, 100))
    world.add_view("right", (100, 0, 100, 100), follow=two, zoom=2)
    return world, one, two


def test_the_pointer_goes_by_the_view_under_it():
    world, one, two = split_screen()
    unseen = box(world, 100, 0)
    assert (clicked(world, 50, 50), clicked(world, 154, 50)) == (one, two)
    assert world.input.pointer == (2002, 0)
    world.input.pointer = (1995, 5)
    assert world.input.screen_pointer == (140, 60)
    world.input.screen_pointer = (210, 50)  # dragged out of the window
    assert world.input.pointer == (2030, 0)
    assert (world.pick((0, 0)), world.pick((2000, 0)), world.pick((100, 0))) == (one, two, unseen)


def test_a_click_finds_the_owner_of_its_pixel_in_every_view_and_layer():
    world, _, _ = split_screen()
    world.add_layer("sky", order=-2, screen=True)
    world.add_layer("hills", order=-1, parallax=0.5)
    world.add_layer("own", screen=True), world.add_layer("hud", screen=True)
    box(world, 20, 20, layer="sky"), box(world, 1010, 10, layer="hills"), box(world, 100, 80, layer="hud")
    box(world, 10, 90, layer="own")
    world.add_view("map", (80, 0, 40, 20), position=(0, 0), layers=[0], background="black")
    world.add_view("score", (100, 0, 100, 100), layers=["own"], background="transparent")
    owners = world.render_owners()
    assert len(owners.entities) == 6
    for y in range(1, 100, 6):
        assert [clicked(world, x + 0.5, y + 0.5) for x in range(1, 200, 6)] == [
            owners.at(x, y) for x in range(1, 200, 6)
        ]


@pytest.mark.parametrize(
    "keys", [{"smoothing": 0.5}, {"dead_zone": (80, 80)}, {"smoothing": 1, "snap": True}]
)
def test_a_camera_starts_where_its_target_is_when_the_game_starts(keys):
    world = es.World((200, 100))
    hero = box(world, 0, 0)
    world.camera.bounds = (500, 0, 5000, 5000)
    world.camera.follow(hero, **keys)
    view = world.add_view("small", (0, 0, 20, 20), follow=hero, **keys)
    world.render_owners()
    hero.transform.position = (1000, 500)
    assert world.render_owners().at(100, 50) == hero
    world.step()
    assert world.camera.position == view.position == (1000, 500)
    hero.transform.position = (1030, 500)
    world.step()
    assert world.camera.position.x < 1010


def test_a_view_and_the_lighting_can_be_tweened_and_go_on_after_a_save(tmp_path):
    world, _, _ = split_screen()
    world.tween(world.views["right"], "zoom", to=4, duration=1)
    world.tween(world.lighting, "ambient", to=(55, 155, 255), duration=1)
    world.step(0.25)
    world.save(tmp_path / "a.esw")
    for each in (world, es.load_world(tmp_path / "a.esw")):
        each.step(0.25)
        assert (each.camera.zoom, each.views["right"].zoom) == (1, 3)
        assert each.lighting.ambient == (155, 205, 255, 255)
        assert each.tweening(each.lighting) and not each.tweening(each.camera)


def test_a_tween_takes_the_camera_from_its_target_and_gives_it_back():
    world, _, _ = split_screen()
    world.tween(world.camera, "position", to=(80, 0), duration=1)
    world.step(0.5)
    assert world.camera.position == (40, 0)
    world.step(0.5), world.step()
    assert world.camera.position == (0, 0)
