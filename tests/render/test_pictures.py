"""Making pictures: which worlds keep their GL objects, owners, threads and limits."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.render import pictures
from ecs_sprites.render.extract.extractor import Extractor
from tests.render.helper import world_with


def rebuilt_in_a_round(worlds):
    before = [
        pictures.store_of(world).resource(pictures.Renderers).offscreen["gl"]._back_end for world in worlds
    ]
    for world in worlds:
        world.render("gl")
    after = [
        pictures.store_of(world).resource(pictures.Renderers).offscreen["gl"]._back_end for world in worlds
    ]
    return sum(old is None or old is not new for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize("count", [5, 6, 13])
def test_any_number_of_worlds_drawn_in_turn_settle_and_keep_their_objects(gl, monkeypatch, count):
    monkeypatch.setattr(pictures, "_recent", pictures.RecentSystems())
    worlds = [world_with() for _ in range(count)]
    for world in worlds:
        world.render("gl")
    assert rebuilt_in_a_round(worlds) == count - 4
    assert rebuilt_in_a_round(worlds) == 0


class Counted:
    closed = 0

    def close(self):
        self.closed += 1


def test_worlds_that_are_drawn_once_never_make_room():
    recent, systems = pictures.RecentSystems(), [Counted() for _ in range(50)]
    for system in systems:
        recent.use(system)
    assert [each.closed for each in systems] == [1] * 46 + [0] * 4


def test_one_world_past_the_most_costs_little():
    recent, systems = pictures.RecentSystems(most=50), [Counted() for _ in range(51)]
    for system in systems * 22:
        recent.use(system)
    assert 47 + 20 <= sum(each.closed for each in systems) < 47 + 20 * 4


def test_no_owner_is_an_index_that_numpy_refuses():
    world = world_with()
    dot = world.spawn("dot")
    owners = world.render_owners()
    assert (owners.index >= 0).sum() == owners.mask(dot).sum() == 16
    with pytest.raises(IndexError):
        np.array([7])[owners.index]


def test_a_second_thread_that_draws_a_world_is_refused_at_once(monkeypatch):
    world, errors, begin = world_with(), [], Extractor.begin
    world.spawn("dot")

    def intrude(*arguments):
        with ThreadPoolExecutor(1) as pool:
            for draw in (
                lambda: world.render("software"),
                world.render_owners,
                lambda: world.render_views([(0, 0)]),
            ):
                errors.append(type(pool.submit(draw).exception(10)))
        begin(*arguments)

    monkeypatch.setattr(Extractor, "begin", intrude)
    assert world.render("software").getpixel((0, 0)) == (255, 255, 255, 255)
    assert errors == [es.UsageError] * 3


def test_a_view_that_is_too_large_to_light_is_refused(backend):
    world = es.World((16_000, 16_000))
    world.lighting.ambient = "gray"
    with pytest.raises(es.LimitError, match="light a 16000x16000"):
        world.render(backend)


@pytest.mark.parametrize(
    ("renderer", "has_glsl", "chosen"),
    [("llvmpipe (LLVM 15)", False, "software"), ("llvmpipe (LLVM 15)", True, "gl"), ("Radeon", False, "gl")],
)
def test_auto_chooses_as_a_window_does(gl, monkeypatch, renderer, has_glsl, chosen):
    monkeypatch.setattr("ecs_sprites.render.gl.pyglet_link.renderer_name", lambda: renderer)
    world = world_with()
    if has_glsl:
        world.add_effect("plain", code="vec4 shade(vec2 uv) { return art(uv); }")
    world.render()
    assert list(pictures.store_of(world).resource(pictures.Renderers).offscreen) == [chosen]
