"""The choice of what draws a window, and the rasteriser's frames beside GL's."""

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.app.painter import Painter
from ecs_sprites.cli import main
from tests.render.helper import difference, noise, world_with


@pytest.mark.parametrize(
    ("renderer", "software"),
    [
        ("llvmpipe (LLVM 15.0.6, 256 bits)", True),
        ("zink Vulkan 1.3(llvmpipe (LLVM 17.0.6, 256 bits))", True),
        ("Apple Software Renderer", True),
        ("D3D12 (Microsoft Basic Render Driver)", True),
        ("AMD Radeon RX 6600 (navi23, LLVM 15.0.6, DRM 3.49)", False),
        ("NVIDIA GeForce RTX 3060/PCIe/SSE2", False),
    ],
)
def test_auto_rasterises_where_gl_is_software(gl, monkeypatch, renderer, software):
    monkeypatch.setattr("ecs_sprites.render.gl.pyglet_link.renderer_name", lambda: renderer)
    painter = Painter("auto")
    assert ("software back end" in painter.name) == software
    painter.close()


@pytest.mark.parametrize("size", [(64, 48), (100, 48), (64, 91), (1, 1)])
def test_one_world_veiled_over_another_looks_the_same_from_both(gl, size):
    from pyglet.image.buffer import Framebuffer, Renderbuffer

    below, above = world_with(background="navy", art=noise(9, 7)), world_with((16, 24), "#80000080")
    below.spawn("art", position=(3, 2))
    above.spawn("dot", position=(5, 15), color="#00ff00c0")
    above.display.scaling = below.display.scaling = "integer"
    target, storage = Framebuffer(), Renderbuffer(*size, gl.GL_RGBA8)
    target.attach_renderbuffer(storage)
    target.bind()
    frames = np.zeros((2, size[1], size[0], 4), np.uint8)
    for frame, painter in zip(frames, map(Painter, ("gl", "software")), strict=True):
        gl.glClearColor(1, 0, 1, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        for world in (below, above):
            system = painter.system(world)
            system.veil = world.background if world is above else None
            system.draw(size, clear=world is below)
        painter.finish()
        painter.close()
        gl.glReadPixels(0, 0, *size, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, frame.ctypes.data)
    gl.glClearColor(0, 0, 0, 0)
    target.unbind()
    assert difference(*frames).max() <= 2


def test_an_unknown_back_end_is_refused_before_a_window_opens():
    with pytest.raises(es.EcsSpritesError, match=r"backend.*vulkan"):
        es.run(es.World(), backend="vulkan")


@pytest.mark.parametrize("backend", ["gl", "software"])
def test_the_stress_test_says_what_draws(gl, capsys, backend):
    assert main(["stress", "--headless", "--fps", "1", "--max-count", "40", "--backend", backend]) == 0
    assert ("software back end" in capsys.readouterr().out) == (backend == "software")
