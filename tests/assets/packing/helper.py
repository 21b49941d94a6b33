"""Seeded art, and slow, obvious checks on what the packer makes of it."""

import numpy as np

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.machine import Machine
from ecs_sprites.assets.sprite import Frame, SpriteDef


def blob(rng, largest=12):
    """Noise inside transparent margins; now and then wholly transparent."""
    width, height = rng.randint(1, largest), rng.randint(1, largest)
    pixels = np.frombuffer(rng.randbytes(width * height * 4), np.uint8).reshape(height, width, 4).copy()
    pixels[pixels[..., 3] < 40] = 0
    if rng.random() < 0.1:
        pixels[:] = 0
    return np.pad(pixels, [(rng.randint(0, 3), rng.randint(0, 3)) for _ in "yx"] + [(0, 0)])


def random_sprite(rng):
    pictures = [blob(rng) for _ in range(rng.randint(1, 25))]
    frames = []
    for picture in pictures + rng.choices(pictures, k=3):
        left, top = rng.randint(0, 2), rng.randint(0, 2)
        size = (picture.shape[1] + left + rng.randint(0, 2), picture.shape[0] + top)
        name = rng.choice(["walk", "walk~2", "é 1", "../up", "a.png", "", f"run_{len(frames)}"])
        anchor = rng.choice([None, (rng.uniform(-5, 20), rng.uniform(-5, 20))])
        frames.append(Frame(name, picture, size, (left, top), anchor))
    numbers = range(len(frames))
    choices = {
        "walk": Action(rng.choices(numbers, k=3), fps=rng.uniform(1, 30), mode="pingpong", repeat=3),
        "hit": Action(rng.choices(numbers, k=2), durations=[0.05, 1 / 3], mode="once", markers={"ow": 1}),
        "idle": Action(rng.choices(numbers, k=4), holds=[1, 2, 3, 4], reverse=True, loop_from=1),
    }
    actions = dict(rng.sample(list(choices.items()), rng.randint(0, 3)))
    transitions = [{"to": name, "when": "speed > 1"} for name in actions]
    return SpriteDef(
        tuple(frames),
        actions,
        name=rng.choice(["hero", "../../villain"]),
        anchor=rng.choice(["center", "bottom", (1.5, 2.0)]),
        filter=rng.choice(["nearest", "linear"]),
        boxes={"hurt": {rng.choice(numbers): (1.0, -2.5, 3.0, 4.0)}},
        points={"hand": dict.fromkeys(rng.sample(numbers, 2), (2.0, 0.25))},
        body=rng.choice([None, (0.0, 1.0, 2.0, 3.0)]),
        machine=Machine({"parameters": {"speed": 0}, "transitions": transitions}, actions)
        if actions
        else None,
    )


def visible(image):
    pixels = np.array(image)
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def assert_same_sprite(loaded, original):
    assert loaded.frame_names == original.frame_names
    for number in range(len(original.frames)):
        assert np.array_equal(visible(loaded.image(number)), visible(original.image(number))), number
        assert tuple(loaded.anchor_of(number)) == tuple(original.anchor_of(number))
    assert list(loaded.actions.items()) == list(original.actions.items())
    for field in ("name", "filter", "boxes", "points", "body"):
        assert getattr(loaded, field) == getattr(original, field)
    assert getattr(loaded.machine, "options", None) == getattr(original.machine, "options", None)


def assert_apart(sizes, places, page_sizes):
    """Every rectangle is wholly on its page, and no pixel is covered twice."""
    pages = [np.zeros((height, width), int) for width, height in page_sizes]
    for size, place in zip(sizes, places, strict=True):
        width, height = size[::-1] if place.rotated else size
        assert place.x >= 0 and place.y >= 0
        pages[place.page][place.y : place.y + height, place.x : place.x + width] += 1
    assert all(page.max() <= 1 for page in pages)
    assert sum(page.sum() for page in pages) == sum(width * height for width, height in sizes)


def unpacked(page, region):
    """The source image, from a page and the region's plain fields."""
    x, y, width, height = region.rect
    stored = np.asarray(page)[y : y + height, x : x + width]
    upright = np.rot90(stored) if region.rotated else stored
    image = np.zeros((*region.source_size[::-1], 4), np.uint8)
    left, top = region.offset
    image[top : top + region.size[1], left : left + region.size[0]] = upright
    return image


def contents(folder):
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }
