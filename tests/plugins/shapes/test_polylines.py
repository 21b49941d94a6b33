"""Lines through several points, against each pixel's distance from them."""

import numpy as np
import pytest

import ecs_sprites as es


def depth_inside(points, width, closed, size):
    """How far each pixel's centre is inside the line; negative outside."""
    centres = np.stack(np.mgrid[:size, :size][::-1], axis=-1) + 0.5
    depths = [
        width / 2 - np.hypot(*np.moveaxis(centres - p, -1, 0)) for p in (points if closed else points[1:-1])
    ]
    for start, end in zip(points, np.roll(points, -1, 0)[: None if closed else -1], strict=False):
        length = np.hypot(*(end - start))
        way = (end - start) / length
        along, beside = (centres - start) @ way, (centres - start) @ (way[1], -way[0])
        depths.append(np.minimum.reduce([along, length - along, width / 2 - abs(beside)]))
    return np.max(depths, axis=0)


@pytest.mark.parametrize("alpha", [255, 128])
@pytest.mark.parametrize("seed", range(6))
def test_every_pixel_inside_is_drawn_once(backend, seed, alpha):
    random, world = np.random.default_rng(seed), es.World((64, 64), background="black")
    points = random.uniform(4, 60, (6, 2)) if seed else np.array([(8, 8), (40, 8), (40, 40), (8, 40.0)])
    width, closed = [4, 1, 7.5][seed % 3], seed % 2 == 1
    world.draw_polyline(points, width=width, closed=closed, alpha=alpha)
    red, depth = world.render_array(backend)[..., 0], depth_inside(points, width, closed, 64)
    assert set(np.unique(red)) == {0, alpha}
    assert red[depth > 0.1].all() and not red[depth < -0.1].any()


@pytest.mark.parametrize("zoom", [0.4, 3])
def test_a_translucent_one_is_even_at_any_zoom_and_follows_an_entity(backend, zoom):
    world = es.World((64, 64), background="black")
    world.camera.set(zoom=zoom, snap=True, position=(500, 0))
    world.draw_polyline(
        [(-9, -9), (9, 0), (-9, 9)], width=5, color="#ffffff80", on=world.spawn(position=(500, 0))
    )
    assert set(np.unique(world.render_array(backend)[..., 0])) == {0, 128}


def test_too_few_points_draw_nothing_and_mistakes_are_named():
    world = es.World((16, 16), background="black")
    for points in ([], [(4, 4)], [(4, 4), (4, 4)], [(0, 0), (np.nan, 3), (9, 9)]):
        world.draw_polyline(points, width=3, alpha=99)
    assert not world.render_array("software")[..., :3].any()
    for key, value in {"width": -1, "closed": 3, "scale": 2, "color": "rde"}.items():
        with pytest.raises(es.EcsSpritesError, match=f"^{key}: "):
            world.draw_polyline([(0, 0), (5, 5)], **{key: value})
