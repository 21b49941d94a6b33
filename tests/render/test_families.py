"""What children take from their parents in a picture: being hidden, and their place in a y-sort."""

import random

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.render.pictures import picture
from tests.render.helper import BLUE, RED, inked, pixel, world_with


def test_a_hidden_parent_hides_all_its_descendants_with_no_step(backend):
    world = world_with()
    hero = world.spawn("dot", position=(2, 2))
    hand = world.spawn(parent=hero, position=(6, 0))
    world.spawn_many("dot", 2, parent=hand, position=[(0, 0), (0, 6)])
    label = world.spawn(text="Hi", parent=hand, position=(8, 0))
    before = world.render_array(backend)
    hero.sprite_ref.visible = False
    assert inked(world, backend) is None and world.render_owners().entities == []
    assert world.pick((9, 3)) is None and world.pick((17, 5), among=label) is None
    hero.sprite_ref.visible = True
    assert (world.render_array(backend) == before).all() and world.pick((17, 5)) == label


def test_a_light_goes_out_with_an_ancestor_and_not_with_its_own_sprite(backend):
    world = world_with(background="white")
    world.lighting.ambient = "black"
    lamp = world.spawn("dot", position=(4, 4), light_radius=8)
    world.spawn(parent=lamp, position=(20, 10), light_radius=8)
    assert min(pixel(world, backend, 3, 3)[0], pixel(world, backend, 24, 14)[0]) > 200
    lamp.sprite_ref.visible = False
    assert pixel(world, backend, 3, 3)[0] > 200 and pixel(world, backend, 24, 14)[0] == 0
    lamp.sprite_ref.visible = True
    world.spawn("dot", parent=lamp, position=(20, 0), light_radius=4, visible=False)
    assert pixel(world, backend, 24, 4)[0] > 200


def test_sort_offset_moves_an_entity_in_the_sort_alone(backend):
    world = world_with()
    world.add_layer("actors", y_sort=True)
    tree = world.spawn("dot", position=(4, 4), layer="actors", color=RED, sort_offset=3)
    hero = world.spawn("dot", position=(4, 6), layer="actors", color=BLUE)
    assert pixel(world, backend, 5, 7) == RED and world.pick((5, 7)) == tree
    tree.sprite_ref.sort_offset = 1
    assert pixel(world, backend, 5, 7) == BLUE and world.pick((5, 7)) == hero
    assert inked(world, backend) == (4, 4, 4, 6)


def test_a_hat_stays_on_its_wearer_between_steps():
    world = world_with()
    world.add_layer("actors", y_sort=True)
    world.display.interpolate = True
    hero = world.spawn("dot", position=(4, 8), layer="actors", color=RED, velocity=(0, -240))
    world.spawn("dot", parent=hero, position=(0, -1), layer="actors", color=BLUE)
    world.step()
    assert tuple(picture(world, "software", fraction=0.5)[7, 5]) == BLUE


@pytest.mark.parametrize("seed", range(12))
def test_random_families_are_drawn_and_picked_as_a_slow_model_says(seed):
    rng, world = random.Random(seed), world_with((16, 16))
    world.add_layer("low", y_sort=True), world.add_layer("high", y_sort=True)
    groups, parents, order = [world.spawn_many("dot", 0, parent=None) for _ in range(2)], {}, {}
    for number in range(30):
        keys = {"position": (rng.randrange(12), rng.randrange(4))}
        group = rng.choice([0, 1, None, None])
        looks = {"layer": rng.choice([1, 1, 2]), "sort_offset": rng.choice([0, 0, 0, -1, 2])}
        if rng.random() < 0.15:
            new, group = world.spawn(**keys), None
        elif group is None:
            new = world.spawn("dot", **keys, **looks)
        else:
            new = groups[group][groups[group].spawn(**keys, **looks)[0]]
        parents[new], order[new] = None, (number + 2 if group is None else group, number)
    shuffled = rng.sample(list(parents), len(parents))
    for place, child in enumerate(shuffled):
        if place and rng.random() < 0.6:
            parents[child] = rng.choice(shuffled[:place])
            world.attach(child, parents[child])
    drawn = [each for each in parents if each.has(es.SpriteRef)]

    def shown(entity):
        return entity is None or (
            (entity not in drawn or entity.sprite_ref.visible) and shown(parents[entity])
        )

    def layer(entity):
        return entity.sprite_ref.layer if entity in drawn else entity and layer(parents[entity])

    def key(entity):
        offset, parent = entity.sprite_ref.sort_offset if entity in drawn else 0, parents[entity]
        if parent is None or layer(parent) not in (None, layer(entity)):
            return entity.transform.position.y + offset, order[entity]
        return key(parent)[0] + offset, key(parent)[1]

    for _ in range(3):
        expected = np.full((16, 16), None)
        for each in sorted(filter(shown, drawn), key=lambda each: (layer(each), key(each), order[each])):
            x, y = map(int, each.transform.position)
            expected[y : y + 4, x : x + 4] = each
        owners = world.render_owners()
        assert [[owners.at(x, y) for x in range(16)] for y in range(16)] == expected.tolist()
        assert [world.pick((x + 0.5, 3.5)) for x in range(16)] == expected[3].tolist()
        rng.choice(drawn).sprite_ref.visible ^= True
        rng.choice(drawn).sprite_ref.sort_offset += 1


def test_a_member_that_has_lost_its_sprite_is_not_hidden(backend):
    world = world_with()
    root = world.spawn("dot", position=(20, 0), flip_x=True)
    arms = world.spawn_many("dot", 2, parent=root, position=[(0, 8), (0, 16)], light_radius=8)
    hand = world.spawn("dot", parent=arms[0], position=(8, 0))
    arms[0].remove(es.SpriteRef)
    arms[1].sprite_ref.visible = False
    world.step(), world.step()
    assert hand.transform.position == (12, 8) and world.render_owners().entities == [root, hand]
    world.background, world.lighting.ambient = "white", "black"
    assert pixel(world, backend, 20, 8)[0] > 200
    root.sprite_ref.visible = False
    assert pixel(world, backend, 20, 8)[0] == 0
