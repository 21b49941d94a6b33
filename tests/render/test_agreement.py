"""Random scenes: the back ends against each other, and against pictures made with Pillow alone."""

import math
import random

import numpy as np
import pytest
from PIL import Image, ImageChops

import ecs_sprites as es
from ecs_sprites.assets.sprite import ANCHORS
from tests.render.helper import difference, noise

SIZE = (96, 72)


def random_world(seed, warped):
    """A world, and for each entity in spawn order the options that it has."""
    dice = random.Random(seed)
    world = es.World(SIZE, background=(dice.randrange(256), 40, 90))
    world.add_layer("sorted", order=1, y_sort=True)
    for number in range(5):
        width, height = (dice.randrange(1, 9 if number else 45) * 2 for _ in range(2))
        alphas = dice.choice([(255,), (0, 255), (0, 70, 180, 255)])
        frames = [noise(width, height, seed * 99 + number * 2 + n, alphas) for n in range(2)]
        frames[1][: height // 3] = frames[1][:, -1] = 0  # so that there is something to trim
        world.add_sprite(str(number), es.load_sprite(frames))

    def options():
        extras = {
            "color": tuple(dice.randrange(256) for _ in range(4)),
            "flip_x": True,
            "flip_y": True,
            "visible": dice.random() < 0.7,
            "layer": dice.randrange(-1, 3),
            "anchor": dice.choice([*ANCHORS, (3, -2)]),
            "blend": dice.choice(["additive", "opaque", "cutout"]),
            "cutoff": dice.choice([0, 70, 71, 255]),
            "flash": (255, 240, 9, dice.randrange(256)),
            "crop": (dice.randrange(-1, 4), dice.randrange(4), dice.randrange(12), dice.randrange(12)),
        }
        position = (dice.randrange(-9, SIZE[0] + 9), dice.randrange(-9, SIZE[1] + 9))
        if warped:
            position = (position[0] + dice.random(), position[1] + dice.random())
            extras |= {"filter": "linear", "matrix": [[1, dice.uniform(-1, 1), 2], [0.2, 0.9, -3]]}
        chosen = {key: value for key, value in extras.items() if dice.random() < 0.25}
        if warped:
            chosen |= {"rotation": dice.choice([0, dice.uniform(-400, 400)]), "scale": dice.uniform(0.5, 3)}
        return {"sprite": str(dice.randrange(5)), "frame": dice.randrange(2), "position": position, **chosen}

    entities = []
    for _ in range(dice.randrange(1, 25)):
        first = options()
        if dice.random() < 0.3:
            members = [{**first, "position": options()["position"]} for _ in range(dice.randrange(1, 6))]
            world.spawn_many(count=len(members), **{**first, "position": [m["position"] for m in members]})
            entities += members
        else:
            world.spawn(**first)
            entities.append(first)
    return world, entities


def prepared(image, options):
    """A frame with its blend mode, crop, tint and flash applied, still with straight alpha."""
    pixels = np.array(image, float)
    alpha, blend = pixels[..., 3].copy(), options.get("blend")
    if blend in ("opaque", "cutout"):
        pixels[alpha == 0] = 0
        pixels[..., 3] = 255 * (alpha >= (0 if blend == "opaque" else options.get("cutoff", 128)))
    x, y, width, height = options.get("crop", (0, 0, *image.size))
    outside = np.ones(alpha.shape, bool)
    outside[max(y, 0) : max(y + height, 0), max(x, 0) : max(x + width, 0)] = False
    pixels[outside] = 0
    pixels *= np.array(options.get("color", [255] * 4)) / 255
    *flash, share = options.get("flash", (0, 0, 0, 0))
    pixels[..., :3] += (np.array(flash) - pixels[..., :3]) * share / 255
    return Image.fromarray(pixels.round().astype(np.uint8))


def by_pillow(world, entities):
    picture = Image.new("RGBA", SIZE, world.background)
    for each in sorted(entities, key=lambda e: (e.get("layer", 0), e["position"][1] * (e.get("layer") == 1))):
        if not each.get("visible", True):
            continue
        image = prepared(world.sprites[each["sprite"]].image(each["frame"]), each)
        anchor = each.get("anchor", "center")
        anchor = np.multiply(ANCHORS[anchor], image.size) if isinstance(anchor, str) else anchor
        angle, scale = math.radians(each.get("rotation", 0)), each.get("scale", 1)
        cos, sin = math.cos(angle), math.sin(angle)
        steps = [
            [[1, 0, each["position"][0]], [0, 1, each["position"][1]]],
            each.get("matrix", np.eye(3)[:2]),
            [[cos, -sin, 0], [sin, cos, 0]],
            [[scale * (-1) ** ("flip_x" in each), 0, 0], [0, scale * (-1) ** ("flip_y" in each), 0]],
            [[1, 0, -anchor[0]], [0, 1, -anchor[1]]],
        ]
        backwards = np.linalg.inv(np.linalg.multi_dot([np.vstack([step, (0, 0, 1)]) for step in steps]))
        resampling = Image.Resampling.BILINEAR if "filter" in each else Image.Resampling.NEAREST
        placed = image.transform(SIZE, Image.Transform.AFFINE, backwards[:2].ravel().tolist(), resampling)
        if each.get("blend") == "additive":
            light = Image.alpha_composite(Image.new("RGBA", SIZE, "black"), placed)
            picture = ImageChops.add(picture, light)
        else:
            picture.alpha_composite(placed)
    return picture


@pytest.mark.parametrize("seed", range(40))
def test_whole_pixel_scenes_agree_within_2_levels(gl, seed):
    world, _ = random_world(seed, warped=False)
    assert difference(world.render("gl"), world.render("software")).max() <= 2


@pytest.mark.parametrize("seed", range(40))
def test_turned_and_scaled_scenes_agree_but_for_1_percent_of_pixels_at_edges(gl, seed):
    world, _ = random_world(seed, warped=True)
    if seed % 2:
        world.camera.set(position=(50.3, 30.9), zoom=1.3, rotation=seed * 9, snap=seed % 4 == 1)
    assert (difference(world.render("gl"), world.render("software")) > 4).mean() < 0.01


@pytest.mark.parametrize("seed", range(25))
def test_whole_pixel_scenes_meet_pillows_picture(backend, seed):
    world, entities = random_world(seed, warped=False)
    assert difference(world.render(backend), by_pillow(world, entities)).max() <= 3


@pytest.mark.parametrize("seed", range(25))
def test_turned_and_scaled_scenes_meet_pillows_picture(backend, seed):
    world, entities = random_world(seed, warped=True)
    # Pillow filters after the cut-out and the crop, and not before, so those are compared unfiltered.
    for entity, options in zip(_in_spawn_order(world), entities, strict=True):
        if "filter" in options and options.keys() & {"blend", "crop"}:
            del options["filter"]
            entity.sprite_ref.filter = None
    assert (difference(world.render(backend), by_pillow(world, entities)) > 8).mean() < 0.05


def _in_spawn_order(world):
    return sorted((each for (block,) in world.query(es.Entity) for each in block), key=hash)


@pytest.mark.parametrize("alpha", [255, 90])
@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize("color", ["white", {"choice": ["white", "orange", "teal"]}])
def test_a_crowd_that_spans_many_batches_agrees(gl, alpha, turned, color):
    world = es.World((200, 150))
    world.add_sprite("s", es.load_sprite([noise(6, 6, n, (0, alpha)) for n in range(4)]))
    places = world.random.integers(-10, 210, (40_000, 2))
    turns = world.random.integers(0, 4, 40_000) * 90 * turned
    world.spawn_many("s", 40_000, position=places, frame={"min": 0, "max": 3}, rotation=turns, color=color)
    assert difference(world.render("gl"), world.render("software")).max() <= 2
