"""Seeded random worlds that reach each way that the rasteriser has of drawing."""

import random

import ecs_sprites as es
from ecs_sprites.assets.sprite import ANCHORS
from tests.render.helper import noise

KINDS = ("plain", "shaded", "whole scales", "warped", "crowd")


def add_styled(world, seed):
    """Give a world of `random_scene` rows with sizes, shapes, outlines and the rest, in any mixture."""
    dice = random.Random(seed)
    art = [noise(13, 11, seed, (0, 90, 255, 255)), noise(13, 11, seed + 1)]
    art[1][:2] = art[1][:, -1] = 0
    world.add_sprite("panel", es.load_sprite(art, nine_slice=(3, 2, 4, 5), anchor=(3, 7)))
    for _ in range(dice.randrange(3, 12)):
        options = {
            "color": tuple(dice.randrange(256) for _ in range(4)),
            "outline": tuple(dice.randrange(256) for _ in range(4)),
            "flash": (255, 200, 0, 99),
            "blend": dice.choice(["additive", "multiply", "screen"]),
            "filter": dice.choice(["nearest", "linear", "smooth", "smooth"]),
            "tiled": True,
            "flip_x": True,
            "anchor": dice.choice([*ANCHORS, (3, -2)]),
            "crop": (2, -3, 30, 17),
            "corner_radius": dice.uniform(0, 12),
            "line_width": dice.uniform(0.5, 5),
            "rotation": dice.uniform(0, 360),
            "scale": (dice.uniform(0.1, 2), dice.uniform(0.1, 2)),
            "layer": 2,
        }
        options = {key: value for key, value in options.items() if dice.random() < 0.3}
        if dice.random() < 0.8:
            options["size"] = (dice.randrange(1, 60), dice.uniform(0, 60))
        if "size" in options and dice.random() < 0.4:
            options["shape"] = dice.choice(["rect", "circle", "line"])
        else:
            options |= {"sprite": dice.choice(["panel", "1"]), "frame": dice.randrange(2)}
        world.spawn(position=[dice.uniform(0, side) for side in world.size], **options)


def random_scene(seed):
    """A world, and the options to render it with. Its kind is `KINDS[seed % 5]`."""
    dice, kind = random.Random(seed), KINDS[seed % 5]
    size = (
        dice.randrange(1, 40 if kind == "crowd" else 150),
        dice.randrange(1, 30 if kind == "crowd" else 110),
    )
    world = es.World(size, background=(dice.randrange(256), 40, 90, dice.choice([255, 255, 100, 0])))
    world.add_layer("sorted", order=1, y_sort=True)
    world.add_layer("far", order=-1, parallax=(0.5, 0.25))
    world.add_layer("hud", order=2, screen=True)
    for number in range(5):
        width, height = (dice.randrange(1, (120, 70, 18, 18, 18)[number]) for _ in range(2))
        alphas = dice.choice([(255,), (0, 255), (0, 1, 70, 180, 255)])
        frames = [noise(width, height, seed * 99 + number * 2 + n, alphas) for n in range(2)]
        frames[1][: height // 3] = frames[1][:, -1] = 0  # so that there is something to trim
        smooth = kind == "warped" and dice.random() < 0.2
        world.add_sprite(str(number), es.load_sprite(frames, filter="linear" if smooth else "nearest"))

    def color(*alphas):
        return (*(dice.randrange(256) for _ in range(3)), dice.choice([dice.randrange(256), *alphas]))

    for _ in range(dice.randrange(100, 200) if kind == "crowd" else dice.randrange(1, 25)):
        options = {"flip_x": True, "flip_y": True, "layer": dice.randrange(-2, 4), "color": color(255, 255)}
        options["anchor"] = dice.choice([*ANCHORS, (3, -2.5)])
        if kind != "plain":
            options |= {
                "visible": dice.random() < 0.7,
                "blend": dice.choice(["additive", "opaque", "cutout"]),
                "cutoff": dice.choice([0, 70, 71, 255]),
                "flash": color(255),
                "crop": (dice.uniform(-1, 4), dice.randrange(4), dice.randrange(70), dice.uniform(0, 70)),
            }
        if kind in ("whole scales", "crowd"):
            options |= {
                "scale": (dice.randrange(-2, 6), dice.randrange(1, 6)),
                "rotation": 90 * dice.randrange(4),
            }
        if kind == "warped":
            options |= {"filter": "linear", "matrix": [[1, dice.uniform(-1, 1), 2], [0.2, 0.9, -3]]}
        options = {key: value for key, value in options.items() if dice.random() < 0.25}
        if kind == "warped":
            options["rotation"] = dice.choice([0, dice.uniform(-400, 400)])
            options["scale"] = dice.choice(
                [1, dice.uniform(0.1, 3), dice.uniform(0.1, 3), 10 ** dice.uniform(0, 4)]
            )
        position = [dice.randrange(-9, side + 9) + dice.choice([0, 0.5, dice.random()]) for side in size]
        world.spawn(str(dice.randrange(5)), frame=dice.randrange(2), position=position, **options)
    if dice.random() < 0.5:
        world.camera.set(
            position=(dice.uniform(0, size[0]), dice.uniform(0, size[1])), snap=dice.random() < 0.5
        )
        if kind == "warped":
            world.camera.set(zoom=dice.uniform(0.5, 2), rotation=dice.choice([0, 90, dice.uniform(0, 360)]))
    return world, {"scale": dice.choice([1, 1, 2, 3])}
