"""Paths among solids that are not whole cells, against a model that tries every pixel."""

import os

import numpy as np
import pytest
from PIL import Image, ImageDraw

import ecs_sprites as es
from ecs_sprites.plugins.solids.shapes import ShapeGrid
from ecs_sprites.plugins.solids.solids import Solids

SIDE = 192
SEEDS = range(int(os.environ.get("ECS_SPRITES_RANDOM_GAMES", 12)))


def polygons_for(rng, kind):
    """Clockwise, with a fence all round."""
    rects = [(-8, -8, SIDE + 16, 8), (-8, SIDE, SIDE + 16, 8), (-8, 0, 8, SIDE), (SIDE, 0, 8, SIDE)]
    for _ in range(22 if kind in ("boxes", "mixed") else 0):
        size = [rng.integers(6, 30, 2), (rng.integers(20, 90), 2), (2, rng.integers(20, 90))][rng.integers(3)]
        rects.append((*rng.integers(0, SIDE, 2), *size))
    found = [np.array([(x, y), (x + w, y), (x + w, y + h), (x, y + h)], float) for x, y, w, h in rects]
    for _ in range(16 if kind == "polygons" else 0):
        turns = np.linspace(0, 2 * np.pi, rng.choice([3, 4, 16]), endpoint=False) + rng.random()
        ring = np.c_[np.cos(turns), np.sin(turns)] * rng.uniform(3, 35, 2)
        found.append(ring + rng.uniform(0, SIDE, 2))
    for column, row in np.argwhere(rng.random((13, 25)) < 0.3) if kind == "diamonds" else ():
        if (column + row) % 2:
            found.append(np.add([(0, -8), (16, 0), (0, 8), (-16, 0)], (column * 16.0, row * 8.0)))
    return found


def make_scene(monkeypatch, rng, kind):
    """A world, and which of its pixels have any solid in them."""
    world, polygons = es.World(), polygons_for(rng, kind)
    picture = Image.new("1", (4 * SIDE, 4 * SIDE))
    for points in polygons:
        ImageDraw.Draw(picture).polygon((points * 4 - 0.5).ravel().tolist(), 1)
    filled = np.array(picture).reshape(SIDE, 4, SIDE, 4).any(axis=(1, 3))
    if kind in ("boxes", "mixed"):
        filled[:] = False
        for low, _, high, _ in polygons:
            world.spawn(shape="rect", size=tuple(high - low), position=(low + high) / 2, solid=True)
            (left, top), (right, bottom) = low.clip(0).astype(int), high.clip(0).astype(int)
            filled[top:bottom, left:right] = True
    else:
        segments = np.vstack(
            [np.c_[each, np.roll(each, -1, axis=0), np.ones(len(each))] for each in polygons]
        )
        shapes = ShapeGrid(np.cumsum([0, *map(len, polygons)]), segments)
        monkeypatch.setattr(Solids, "grids", [shapes])
    if kind == "mixed":
        world.add_grid(cells := rng.random((12, 12)) < 0.05)
        filled |= cells.repeat(16, 0).repeat(16, 1)
    return world, filled


def room_for(filled, size):
    """By the pixel of its top left corner, where a body fits."""
    return ~np.lib.stride_tricks.sliding_window_view(filled, size[::-1]).any(axis=(2, 3))


def joined_to(room, corner):
    reached = np.zeros_like(room)
    reached[corner[1], corner[0]] = True
    while True:
        wider = np.pad(reached, 1)
        wider = room & (reached | wider[2:, 1:-1] | wider[:-2, 1:-1] | wider[1:-1, 2:] | wider[1:-1, :-2])
        if (wider == reached).all():
            return reached
        reached = wider


def is_clear(world, path, size):
    spots = np.stack(np.meshgrid(*[np.linspace(-0.48, 0.48, 9)] * 2), axis=-1).reshape(-1, 1, 2) * size
    along = np.linspace(path[:-1], path[1:], 60).reshape(-1, 2)
    return not world.solid_at((along + spots).reshape(-1, 2)).any()


@pytest.mark.parametrize("seed", SEEDS)
def test_bodies_get_wherever_they_fit(monkeypatch, seed):
    rng, kind = np.random.default_rng(seed), ("boxes", "polygons", "mixed", "diamonds")[seed % 4]
    world, filled = make_scene(monkeypatch, rng, kind)
    size = np.array([(8, 8), (5, 11), (14, 14), (20, 10), (3, 3)][seed % 5])
    room = room_for(filled, size)
    corner = rng.choice(np.argwhere(room))[::-1]
    goal, starts = corner + size / 2, rng.choice(np.argwhere(joined_to(room, corner)), 25)[:, ::-1] + size / 2
    field = world.flow_field(goal, name="home")
    keys = {"shape": "rect", "size": tuple(size), "collide": "slide", "flow": "home", "flow_speed": 150}
    bodies = world.spawn_many(None, 25, position=starts, **keys)
    for body, start in zip(bodies, starts, strict=True):
        path = field.path(body)
        assert path is not None and (path[0] == start).all() and (path[-1] == goal).all()
        assert is_clear(world, path, size)
    for _ in range(400):
        world.step()
    assert np.abs(bodies.transform.position - goal).max() < 0.01


@pytest.mark.parametrize("seed", [*SEEDS[:4], 74, 119, 124, 141, 161, 201, 239, 254, 259])
def test_every_place_that_a_body_fits_has_a_path_out_and_in(monkeypatch, seed):
    """The chosen seeds have nooks, and gaps between thin walls."""
    rng, kind = np.random.default_rng(seed), ("boxes", "polygons", "mixed", "boxes")[seed % 4]
    world, filled = make_scene(monkeypatch, rng, kind)
    size = np.array([(8, 8), (5, 11), (14, 14), (20, 10), (3, 3)][seed % 5])
    room = room_for(filled, size)
    corner = rng.choice(np.argwhere(room))[::-1]
    goal, starts = corner + size / 2, np.argwhere(joined_to(room, corner))[:, ::-1] + size / 2
    keys = {"shape": "rect", "size": tuple(size), "collide": "slide"}
    bodies, field = world.spawn_many(None, len(starts), position=starts, **keys), world.flow_field(goal)
    distances = field.distance(bodies)
    assert np.isfinite(distances).all()
    at_goal = world.spawn(position=goal, **keys)
    around = np.pad(room, 1)
    is_narrow = ~(around[2:, 1:-1] | around[:-2, 1:-1]) | ~(around[1:-1, 2:] | around[1:-1, :-2])
    for start in np.argwhere(is_narrow & joined_to(room, corner))[::8, ::-1] + size / 2:
        path = world.find_path(at_goal, start)
        assert is_clear(world, path, size) or not is_clear(
            world, path[[-1, -1]], size
        )  # the model misses tips


@pytest.mark.parametrize("top", np.arange(40, 48, 1.5))
@pytest.mark.parametrize(("side", "gap"), [(3, 3.5), (5, 5), (4, 3.5)])
def test_a_lane_between_two_thin_fences_is_a_path_for_what_fits(top, side, gap):
    world = es.World()
    rects = [
        (20, top - 1, 60, 1),
        (20, top + gap, 60, 1),
        (20, 0, 1, top),
        (20, top + gap, 1, 100 - top - gap),
    ]
    for x, y, *size in [*rects, (-40, 0, 61, 1), (-40, 99, 61, 1), (-40, 0, 1, 100)]:
        world.spawn(shape="rect", size=size, position=np.divide(size, 2) + np.array((x, y)), solid=True)
    field = world.flow_field((120, 70), name="out")
    body = world.spawn(shape="rect", size=side, position=(0, 20), collide="slide", flow="out", flow_speed=120)
    assert (field.path(body) is not None) == (side <= gap)
    for _ in range(150):
        world.step()
    assert (body.transform.position == (120, 70)) == (side <= gap)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_partial_path_ends_as_near_as_the_body_can_come(monkeypatch, seed):
    rng, kind = np.random.default_rng(seed), ("boxes", "polygons", "mixed", "diamonds")[seed % 4]
    world, filled = make_scene(monkeypatch, rng, kind)
    size = np.array([(8, 8), (5, 11), (14, 14)][seed % 3])
    room = room_for(filled, size)
    corner = rng.choice(np.argwhere(room))[::-1]
    places = np.argwhere(joined_to(room, corner))[:, ::-1] + size / 2
    body = world.spawn(shape="rect", size=tuple(size), position=corner + size / 2, collide="slide")
    for goal in rng.uniform(-30, SIDE + 30, (12, 2)):
        path = world.flow_field(goal).path(body, partial=True)
        assert is_clear(world, path, size)
        spare = 0.1 if kind in ("boxes", "mixed") else 2
        assert np.hypot(*(path[-1] - goal)) < np.hypot(*(places - goal).T).min() + spare
