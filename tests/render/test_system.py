"""`RenderSystem` in real GL contexts."""

import ctypes
import gc
import runpy
import threading

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites.render import RenderSystem, Viewport
from ecs_sprites.render.extract.extension import Extension
from ecs_sprites.stage.sprite.drawing import DRAWING
from tests.render.helper import (
    BLACK,
    BLUE,
    DRAW_CALLS,
    GREEN,
    RED,
    ROOT,
    WHITE,
    difference,
    inked,
    noise,
    solid,
    world_with,
)


@pytest.fixture
def framebuffer(gl):
    """Binds a framebuffer of the test's own, 100x60 and grey. The result reads it as an image."""
    names = gl.GLuint(), gl.GLuint()
    gl.glGenFramebuffers(1, names[0])
    gl.glGenRenderbuffers(1, names[1])
    gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, names[0])
    gl.glBindRenderbuffer(gl.GL_RENDERBUFFER, names[1])
    gl.glRenderbufferStorage(gl.GL_RENDERBUFFER, gl.GL_RGBA8, 100, 60)
    gl.glFramebufferRenderbuffer(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_RENDERBUFFER, names[1])
    gl.glViewport(0, 0, 100, 60)
    gl.glClearBufferfv(gl.GL_COLOR, 0, (ctypes.c_float * 4)(0.4, 0.4, 0.4, 1))

    def read():
        pixels = np.empty((60, 100, 4), np.uint8)
        gl.glReadPixels(0, 0, 100, 60, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
        return Image.fromarray(pixels[::-1].copy())

    yield read
    gl.glDeleteFramebuffers(1, names[0])
    gl.glDeleteRenderbuffers(1, names[1])


GREY = (102, 102, 102, 255)


def test_a_scene_on_several_pages_is_one_draw_call(small_pages, calls):
    arts = [noise(40, 40, seed) for seed in range(5)]
    world = world_with((200, 40), art=arts)
    world.spawn_many("art", 5, position=[(x * 40, 0) for x in range(5)], frame=range(5))
    system, draws = RenderSystem(world), calls(*DRAW_CALLS)
    system.process(0)
    assert len(system._back_end.objects.atlas.pages) == 5
    assert [call[-1] for call in draws] == [5]
    assert np.array_equal(world.render_array("gl"), np.concatenate(arts, axis=1))


def test_every_feature_but_light_and_views_is_one_draw_call(calls, framebuffer):
    world = runpy.run_path(str(ROOT / "scenes" / "features.py"))["make_world"]()
    world["walker"].transform.position, world["mist"].transform.rotation = (99, 150), 3
    world.camera.set(zoom=1.2, rotation=4)
    assert (difference(world.render("gl"), world.render("software")) > 4).mean() < 0.01
    world.views["map"].shown, world.lighting.ambient = False, "white"
    for light in [block[row] for block, _ in world.query(es.Entity, es.Light) for row in range(len(block))]:
        light.despawn()
    system = RenderSystem(world)
    system.show_stats = system.show_boxes = True
    system.message, system.pointer, system.fraction, system.veil = "paused", (9, 9), 0.5, "#00000080"
    draws = calls(*DRAW_CALLS)
    for frame in range(3):
        world.step()
        world.canvases["tracks"].fill("red", (frame, 0, 1, 4))
        system.process(0)
        assert len(draws) == frame + 1
    assert (
        difference(world.render("gl", boxes=True), world.render("software", boxes=True)) > 4
    ).mean() < 0.01


@pytest.mark.parametrize(
    ("scaling", "box"), [("fit", (10, 0, 80, 60)), ("integer", (18, 6, 64, 48)), ("stretch", (0, 0, 100, 60))]
)
def test_the_view_is_letterboxed(framebuffer, scaling, box):
    world = world_with(background="blue")
    world.display.scaling = scaling
    world.spawn("dot", position=(-50, 12), scale=(99, 99), color="red")
    system = RenderSystem(world)
    system.pack()
    system.draw((100, 60), clear=True)
    expected = Image.new("RGBA", (100, 60), BLACK)
    x, y, width, height = box
    expected.paste(BLUE, (x, y, x + width, y + height))
    expected.paste(RED, (x, y + height // 2, x + width, y + height))
    assert system.viewport[:4] == box
    assert np.array_equal(framebuffer(), expected)
    assert system.viewport.to_logical(x, 60 - y) == (0, 0)
    assert system.viewport.to_window(32, 24) == (x + width, 60 - y - height)


def test_a_window_smaller_than_the_view_still_shows_all_of_it():
    assert Viewport.fit((320, 180), (160, 160), "integer")[:4] == (0, 35, 160, 90)
    assert Viewport.fit((320, 180), (0, 0))[2:4] == (1, 1)


def test_it_draws_in_the_users_viewport_over_what_is_there(gl, framebuffer):
    world = world_with((10, 10), "blue")
    world.spawn("dot")
    gl.glViewport(50, 10, 20, 20)
    system = RenderSystem(world)
    system.draw()
    assert [framebuffer().getpixel(at) for at in ((50, 30), (57, 37), (58, 37))] == [WHITE, WHITE, GREY]
    system.veil = "#00000080"
    system.process(0)
    assert [framebuffer().getpixel(at)[0] for at in ((50, 30), (60, 40), (9, 9))] == [255, 51, 102]


STATE = """ACTIVE_TEXTURE ARRAY_BUFFER_BINDING BLEND BLEND_DST_ALPHA BLEND_DST_RGB BLEND_EQUATION_ALPHA
BLEND_EQUATION_RGB BLEND_SRC_ALPHA BLEND_SRC_RGB COLOR_CLEAR_VALUE COLOR_WRITEMASK CULL_FACE CURRENT_PROGRAM
DEPTH_TEST DITHER DRAW_FRAMEBUFFER_BINDING MULTISAMPLE PACK_ALIGNMENT PACK_ROW_LENGTH
PIXEL_PACK_BUFFER_BINDING PIXEL_UNPACK_BUFFER_BINDING READ_FRAMEBUFFER_BINDING RENDERBUFFER_BINDING
SCISSOR_BOX SCISSOR_TEST UNPACK_ALIGNMENT UNPACK_ROW_LENGTH UNPACK_SKIP_ROWS
VERTEX_ARRAY_BINDING VIEWPORT"""
UNIT_STATE = "TEXTURE_BINDING_2D TEXTURE_BINDING_2D_ARRAY SAMPLER_BINDING"


def gl_state(gl):
    def read(names):
        values = {name: (ctypes.c_float * 4)() for name in names.split()}
        for name, array in values.items():
            gl.glGetFloatv(getattr(gl, f"GL_{name}"), array)
        return {name: array[:] for name, array in values.items()}

    state = read(STATE)
    for unit in range(3):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        state[unit] = read(UNIT_STATE)
    gl.glActiveTexture(int(state["ACTIVE_TEXTURE"][0]))
    return state


@pytest.fixture
def window(gl):
    """A window of the test's own, whose state need not be put back."""
    import pyglet

    before, window = gl.current_context, pyglet.window.Window(64, 48, visible=False)
    yield window
    window.close()
    before.set_current()


def test_the_users_gl_state_is_left_as_it_was_and_does_not_spoil_the_picture(gl, window):
    import pyglet

    def name(generate):
        made = gl.GLuint()
        generate(1, made)
        return made

    pyglet.graphics.get_default_shader().use()
    gl.glBindVertexArray(name(gl.glGenVertexArrays))
    for target in (gl.GL_ARRAY_BUFFER, gl.GL_PIXEL_UNPACK_BUFFER, gl.GL_PIXEL_PACK_BUFFER):
        gl.glBindBuffer(target, name(gl.glGenBuffers))
    for unit in range(3):
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindSampler(unit, name(gl.glGenSamplers))
        for target in (gl.GL_TEXTURE_2D, gl.GL_TEXTURE_2D_ARRAY):
            gl.glBindTexture(target, name(gl.glGenTextures))
    for capability in (gl.GL_DEPTH_TEST, gl.GL_CULL_FACE, gl.GL_SCISSOR_TEST):
        gl.glEnable(capability)
    gl.glBlendFuncSeparate(gl.GL_DST_COLOR, gl.GL_ZERO, gl.GL_SRC_ALPHA, gl.GL_ONE)
    gl.glBlendEquationSeparate(gl.GL_FUNC_SUBTRACT, gl.GL_MAX)
    gl.glScissor(1, 2, 3, 4)
    gl.glColorMask(1, 0, 1, 0)
    for key in (gl.GL_UNPACK_ROW_LENGTH, gl.GL_UNPACK_SKIP_ROWS, gl.GL_PACK_ROW_LENGTH, gl.GL_PACK_ALIGNMENT):
        gl.glPixelStorei(key, 8)
    before = gl_state(gl)
    world = world_with(art=noise(9, 7, alphas=(99, 255)))
    world.spawn_many("art", 2, position=[(9, 0), (12, 3)], flip_x=[True, False])
    system = RenderSystem(world)
    for action in (system.pack, system.draw, lambda: system.draw(clear=True), world.render, system.close):
        action()
        assert gl_state(gl) == before
        assert gl.current_context is window.context
    assert difference(world.render("gl"), world.render("software")).max() <= 1


def test_clearing_reaches_a_windows_own_framebuffer(gl, window):
    world = world_with((64, 48), "blue")
    world.spawn("dot", velocity=(600, 0))
    system, pixels = RenderSystem(world), np.empty((48, 64, 4), np.uint8)
    for _ in range(3):
        world.step()
        system.pack()
        system.draw((64, 48), clear=True)
    gl.glReadPixels(0, 0, 64, 48, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    assert np.array_equal(pixels[::-1], world.render_array("software"))


def test_pictures_work_before_in_and_after_a_window(gl):
    import pyglet

    world = world_with()
    world.spawn("dot", position=(3, 3))
    boxes, before = [inked(world, "gl")], gl.current_context
    for _ in range(2):
        window = pyglet.window.Window(32, 24, visible=False)
        boxes.append(inked(world, "gl"))
        window.close()
        boxes.append(inked(world, "gl"))
    before.set_current()
    assert boxes == [(3, 3, 4, 4)] * 5


def gl_objects(gl):
    kinds = (gl.glIsBuffer, gl.glIsTexture, gl.glIsVertexArray, gl.glIsFramebuffer, gl.glIsRenderbuffer)
    newest = gl.GLuint()
    gl.glGenBuffers(1, newest)
    gl.glDeleteBuffers(1, newest)
    return sum(
        bool(kind(name)) for kind in (*kinds, gl.glIsProgram) for name in range(1, newest.value + 2000)
    )


@pytest.mark.parametrize("ending", ["closed", "dropped", "kept"])
def test_gl_objects_stay_flat_over_100_worlds(gl, ending):
    worlds, counts = [], []
    for number in range(100):
        world = world_with((8, 8))
        world.spawn("dot")
        assert world.render("gl").getpixel((0, 0)) == WHITE
        if ending == "closed":
            world.close()
        elif ending == "kept":
            worlds.append(world)
        if number in (9, 99):
            counts.append(gl_objects(gl))
    assert counts[1] <= counts[0] + (0 if ending != "dropped" else 3 * 17)  # the collector may take a few
    assert not worlds or worlds[0].render("gl").getpixel((0, 0)) == WHITE


def test_a_render_system_frees_its_objects_when_closed_or_collected(gl, framebuffer):
    world = world_with()
    world.spawn("dot")
    gc.collect()
    system = RenderSystem(world)
    system.process(0)
    system.close()
    before = gl_objects(gl)
    RenderSystem(world).process(0)
    gc.collect()
    system.process(0)
    assert gl_objects(gl) > before
    world.close()
    assert gl_objects(gl) == before


def test_it_can_be_one_of_the_worlds_systems(framebuffer):
    world = world_with((100, 60))
    world.spawn("dot", velocity=(600, 0))
    world.add_system(RenderSystem(world))
    world.step()
    assert [framebuffer().getpixel((x, 0)) for x in (9, 10)] == [GREY, WHITE]


def test_another_thread_is_refused_clearly(gl):
    errors = []

    def draw():
        with pytest.raises(es.RenderError, match="thread") as caught:
            world_with().render("gl")
        errors.append(caught.value)

    thread = threading.Thread(target=draw)
    thread.start()
    thread.join()
    assert errors


def test_a_picture_past_the_gpus_limit_says_so(gl):
    with pytest.raises(es.RenderError, match="limit"):
        es.World((32768, 2)).render("gl", scale=2)


def test_the_cursor_is_a_sprite_on_top_that_ignores_the_camera(framebuffer):
    world = world_with((100, 60))
    actions = {"blink": {"frames": [0, 1], "fps": 10}}
    world.add_sprite("arrow", es.load_sprite([solid(RED), solid(GREEN)], anchor="top-left", actions=actions))
    world.spawn("dot", scale=999, layer=32767, position=(-999, -999))
    world.display.cursor, world.camera.zoom = "arrow", 3
    system = RenderSystem(world)
    for pointer, expected in (((20.7, 30), RED), ((20, 30), GREEN), (None, WHITE)):
        system.pointer = pointer
        system.process(0)
        assert [framebuffer().getpixel((x, 30)) for x in (19, 20, 24)] == [WHITE, expected, WHITE]
        world.step(0.1)


def test_the_statistics_name_each_system_and_are_switched_off_cleanly(framebuffer, monkeypatch):
    from ecs_sprites.render.overlays import Overlay

    def think(world, dt):
        sum(range(9999))

    world, shown, figures = world_with((100, 60)), [], Overlay.figures
    monkeypatch.setattr(
        Overlay, "figures", lambda self, rows: (shown.append(dict(rows)), figures(self, rows))
    )
    world.add_system(think)
    world.spawn_many("dot", 1200, position=(90, 50))
    system = RenderSystem(world)
    system.show_stats = True
    for _ in range(3):
        world.step()
        system.process(0)
    assert {"FPS", "think", "pack", "draw"} <= shown[-1].keys()
    assert shown[-1]["sprites"] == "1,200"
    assert float(shown[-1]["FPS"]) > 0
    assert WHITE in {color for _, color in framebuffer().crop((0, 0, 40, 12)).getcolors()}
    system.show_stats = False
    system.pack()
    assert world._store.timings is None


@pytest.mark.parametrize("message", ["paused", "scene.toml:7: a long complaint " * 40])
def test_a_message_is_a_banner_across_the_bottom(framebuffer, message):
    system = RenderSystem(world_with((100, 60)))
    system.message = message
    system.process(0)
    picture = framebuffer()
    assert picture.getpixel((0, 0)) == GREY
    assert picture.getpixel((0, 59))[0] < 40
    assert WHITE in {color for _, color in picture.getcolors()}


def test_the_boxes_overlay_shows_bodies_boxes_and_anchors_and_changes_no_state(backend):
    world = es.World((64, 48))
    sprite = es.load_sprite(solid(BLUE, 20))
    world.add_sprite("s", es.SpriteDef(sprite.frames, boxes={"hit": {0: (2, 2, 5, 5)}}))
    world.spawn("s", position=(130, 24), flip_x=True)
    world.camera.position = (132, 24)
    before, picture = world.state_hash(), world.render(backend, boxes=True)
    seen = [picture.getpixel(at)[:3] for at in ((19, 20), (20, 20), (39, 20), (33, 18), (30, 24), (25, 30))]
    assert seen == [(0, 0, 0), (64, 255, 112), (64, 255, 112), (255, 64, 80), (255, 224, 64), BLUE[:3]]
    assert inked(world, backend) == (20, 14, 20, 20)
    assert world.state_hash() == before


def test_a_plugin_can_join_a_world_that_has_been_drawn(backend):
    class Shift(Extension):
        def prepare(self):
            for table in self.scene.tables:
                self.scene.drawn_as(table)[es.Transform.position] = self.scene.positions_of(table) + 5

    world = world_with()
    world.spawn("dot")
    assert inked(world, backend) == (0, 0, 4, 4)
    world._store.hooks.setdefault(DRAWING, []).append(lambda store, scene: Shift(scene))
    assert inked(world, backend) == (5, 5, 4, 4)
