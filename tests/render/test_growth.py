"""What is added or changed while a world runs is drawn as if it had always been there, and little is sent."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.ecs.lookup import extended
from ecs_sprites.render import RenderSystem
from ecs_sprites.render.pictures import system_for
from tests.render.helper import difference, noise, world_with


def afresh(world, backend):
    kept = world.render_array(backend)
    other = es.World(world.size)
    other.restore(world.snapshot())
    return kept, other.render_array(backend)


def test_an_extended_array_moves_seldom_and_leaves_earlier_ones_alone():
    arrays = [np.zeros((0, 2), np.int32)]
    for number in range(1000):
        arrays.append(extended(arrays[-1], [(number, -number)] * (number % 3)))
    model = np.array([(number, -number) for number in range(1000) for _ in range(number % 3)])
    assert len(arrays[-1]) == len(model)
    assert all(np.array_equal(array, model[: len(array)]) for array in arrays)
    assert len({id(array.base) for array in arrays}) < 20


@pytest.mark.parametrize("seed", range(3))
def test_texts_that_change_in_place_are_drawn_as_new_ones_are(monkeypatch, backend, seed):
    monkeypatch.setattr("ecs_sprites.render.draw_list.LARGE_GROUP", 8)
    monkeypatch.setattr("ecs_sprites.render.extract.extractor.LEAST_STATIC", 8)
    monkeypatch.setattr("ecs_sprites.render.extract.culling._SAMPLES", 2)
    random, world = np.random.default_rng(seed), world_with((96, 64))
    world.add_layer("sorted", y_sort=True)

    def words():
        return "".join(random.choice([*"abW \n"], random.integers(0, 9)))

    def options():
        return {"layer": int(random.integers(2)), "color": random.integers(60, 256, 3).tolist()}

    entities = [world.spawn("dot", text=words(), position=(n * 9, 50 - n * 5), **options()) for n in range(8)]
    for static in (False, True):
        places, texts = random.integers(-90, 90, (12, 2)), [words() for _ in range(12)]
        entities += world.spawn_many(None, 12, text=texts, position=places, static=static, **options())
    for _ in range(30):
        entity = entities[random.integers(len(entities))]
        match random.integers(10):
            case 0:
                entity.get(es.Text).align = str(random.choice(["left", "center", "right"]))
            case 1:
                entity.sprite_ref.crop = (2, 1, 20, 12)
            case 2:
                entity.transform.position += (3, -7)
            case 3:
                entities.append(world.spawn(text=words(), position=(30, 30), anchor="center"))
        entity.get(es.Text).text = words()
        assert np.array_equal(*afresh(world, backend))


def test_a_culled_text_that_grows_into_view_is_drawn(backend):
    world = world_with((64, 16))
    group = world.spawn_many(
        None, 100, text="abc", position=[(-900, y * 20) for y in range(100)], static=True
    )
    assert not world.render_array(backend)[..., :3].any()
    group[0].get(es.Text).text = " " * 920 + "W"
    width = group[0].get(es.Text).size[0]
    world.camera.position = (width - 900, 8)
    assert world.render_array(backend)[..., :3].any()


def test_one_changed_text_sends_only_its_own_rows(calls):
    world = world_with()
    labels = [world.spawn(text=f"unit {number}").get(es.Text) for number in range(300)]
    system = RenderSystem(world)
    system.pack()
    labels[0].text = "it outgrows its run"
    system.pack()
    sent = calls("glBufferSubData")
    labels[150].text = "unit 15000"
    system.pack()
    assert 0 < sum(call[-2] for call in sent) < 500


@pytest.mark.parametrize("filter", ["nearest", "linear"])
def test_pages_that_come_late_go_in_further_textures(small_pages, monkeypatch, calls, filter):
    monkeypatch.setattr("ecs_sprites.render.gl.atlas.BANK_PIXELS", 2 * 64 * 64)
    world, made = world_with((240, 200)), calls("glTexImage3D")
    for number in range(30):
        side = 100 if number == 9 else 40  # one is in pieces
        world.add_sprite(str(number), es.load_sprite(noise(side, side, number), anchor="top-left"))
        world.spawn(str(number), position=(number % 6 * 40, number // 6 * 40), filter=filter)
        assert difference(world.render("gl"), world.render("software")).max() <= 2 * (filter == "linear")
    assert len(system_for(world, "gl")._back_end.objects.atlas.banks) > 8
    assert max(call[-5] for call in made[:9]) <= 4


def test_small_pages_give_way_to_large_ones_when_they_run_out(gl, monkeypatch):
    monkeypatch.setattr("ecs_sprites.render.gl.back_end.PAGE_SIDES", (64, 256))
    monkeypatch.setattr(es.limits, "atlas_pages", 3)
    world = world_with((40, 40))
    for number in range(6):
        world.add_sprite(str(number), es.load_sprite(noise(40, 40, number), anchor="top-left"))
        world.spawn(str(number))
        assert np.array_equal(world.render_array("gl"), noise(40, 40, number))


def test_a_new_sprite_sends_a_few_lines_of_the_table(calls):
    world = world_with(many=[noise(2, 2, seed) for seed in range(5000)])
    system = RenderSystem(world)
    system.pack()
    made, sent = calls("glTexImage2D"), calls("glTexSubImage2D")
    world.add_sprite("late", es.load_sprite(noise(4, 4), anchor="top-left"))
    system.pack()
    assert not made and 0 < sum(call[-4] for call in sent) <= 4


def test_sprites_added_one_by_one_play_and_measure_as_those_added_at_once():
    def sprite(number):
        actions = {"run": {"frames": [0, 1, 2], "fps": 5 + number, "markers": {f"m{number % 2}": [1]}}}
        actions[f"own{number}"] = {"frames": [2, 1], "fps": 9, "repeat": 2}
        return es.load_sprite(noise(3 * (2 + number), 4), grid=(2 + number, 4), actions=actions)

    stories = []
    for early in (True, False):
        world, entities, story = es.World(), [], []
        for number in range(9 * early):
            world.add_sprite(str(number), sprite(number))
        for number in range(9):
            if not early:
                world.add_sprite(str(number), sprite(number))
            entities.append(world.spawn(str(number), action=[f"own{number}", "run"]))
            for _ in range(20):
                world.step()
                story.append([(each.sprite_ref.frame, each.box()) for each in entities])
                story.append([(event.kind, event.name) for event in world.events])
        stories.append(story)
    assert stories[0] == stories[1] and [("marker", "m1")] in stories[0]


def test_single_one_off_draws_keep_their_order_among_those_of_arrays(backend):
    worlds = world_with((64, 24)), world_with((64, 24))
    for world, point in zip(worlds, (tuple, np.array), strict=True):
        for number in range(30):
            at = (np.array if number % 7 == 0 else point)((number * 2, number % 5))
            options = [{}, {"color": "red", "alpha": 128}, {"color": (0, 255, 9), "scale": 2}][number % 3]
            world.draw_text(number, at, **options)
            world.draw_sprite("dot", at, **options)
    first, second = (world.render_array(backend) for world in worlds)
    assert first[..., :3].any() and np.array_equal(first, second)


def test_the_software_texels_grow_without_harm_to_a_reader():
    world = world_with((40, 40))
    world.render("software")
    held = system_for(world, "software")._back_end.texels.words[:36]
    before = held.copy()
    for number in range(9):
        world.add_sprite(str(number), es.load_sprite(noise(40, 40, number), anchor="top-left"))
        world.spawn(str(number))
        assert np.array_equal(world.render_array("software"), noise(40, 40, number))
    assert np.array_equal(held, before)


def test_the_sprites_of_a_world_are_those_that_it_had_when_asked():
    world = world_with()
    before = world.sprites
    world.spawn(text="a")
    world.add_sprite("late", es.load_sprite(noise(2, 2)))
    assert (list(before), list(world.sprites)) == (["dot"], ["dot", "late"])
