"""Drivers that keep no more than GL 3.3 promises, played by changing the shaders' text."""

import numpy as np
import pytest

from tests.render.helper import noise, world_with

# What a rasteriser with 4 subpixel bits does to each corner.
ROUND = "pixel = floor(pixel * 16.0 + 0.5) / 16.0;\nbool drawn ="


@pytest.fixture
def driver(gl, monkeypatch):
    from ecs_sprites.render.gl import programs

    def change(edit, bits):
        real = programs.shader_source
        monkeypatch.setattr(programs, "shader_source", lambda *arguments: edit(real(*arguments)))
        monkeypatch.setattr(programs, "subpixel_bits", lambda: bits)
        monkeypatch.setitem(vars(gl.current_context.object_space), "ecs_sprites_programs", {})

    return change


@pytest.mark.parametrize(("reported", "exact"), [(4, True), (8, False)])
def test_four_subpixel_bits_lose_no_line_of_texels(driver, reported, exact):
    driver(lambda text: text.replace("bool drawn =", ROUND), reported)
    world = world_with(art=noise(7, 5))
    world.spawn_many("art", 3, position=[(1.5, 1.5), (12, 2.5), (20.5, 12)])
    assert np.array_equal(world.render_array("gl"), world.render_array("software")) == exact


def test_nan_is_known_where_isnan_is_always_false(driver):
    driver(lambda text: text.replace("#line 1", "#define isnan(x) ((x) != (x) && false)\n#line 1"), 8)
    world = world_with(art=noise(7, 5))
    group = world.spawn_many("art", 4, position=[(1, 1), (12, 2), (20, 12), (2, 12)])
    group[1].sprite_ref.crop = (0, 0, 3, 3)
    group.transform.rotation[2], group.transform.position[3] = np.nan, np.inf
    picture = world.render_array("gl")
    assert picture[..., :3].any(axis=2).sum() == 7 * 5 + 3 * 3
    assert np.array_equal(picture, world.render_array("software"))


@pytest.mark.parametrize(("renderer", "expected"), [("Radeon RX 6600", 1), ("llvmpipe (LLVM 15)", 0)])
def test_only_a_whole_rewrite_on_a_gpu_orphans_a_buffer(gl, calls, monkeypatch, renderer, expected):
    from ecs_sprites.render.gl.pyglet_link import VertexRows

    monkeypatch.setattr("ecs_sprites.render.gl.pyglet_link.renderer_name", lambda: renderer)
    rows, frames = VertexRows(), np.zeros(300, np.int32)
    rows.reserve(300)
    rows.write("frame", 0, frames)
    orphaned = calls("glBufferData")
    rows.write("frame", 0, frames[1:])
    rows.write("frame", 1, frames[1:])
    assert not orphaned
    rows.write("frame", 0, frames)
    assert len(orphaned) == expected
    rows.free(True)
