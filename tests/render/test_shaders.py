"""The user's materials and effects, on real GL, beside pictures that are worked out with Pillow."""

import runpy
import warnings

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageOps

import ecs_sprites as es
from ecs_sprites.app.painter import Painter
from ecs_sprites.app.watching import Watcher
from ecs_sprites.assets.glsl import Glsl
from ecs_sprites.render import RenderSystem
from tests.render.helper import (
    BLUE,
    DRAW_CALLS,
    GREEN,
    RED,
    ROOT,
    WHITE,
    difference,
    noise,
    solid,
    world_with,
)

pytestmark = pytest.mark.usefixtures("gl")
SAME = "vec4 shade(vec2 uv) { return art(uv); }"
INVERT = "vec4 shade(vec2 uv) { vec4 c = art(uv); return vec4(1.0 - c.rgb, c.a); }"
MIRROR = "vec4 shade(vec2 uv) { return art(vec2(1.0 - uv.x, uv.y)); }"
DIM = "in float heat; in vec2 spare; vec4 shade(vec2 uv) { return art(uv) * vec4(vec3(heat), 1); }"


class Hot(es.Component):
    heat = es.Field(default=0.5)


def inverted(image):
    return Image.merge("RGBA", (*ImageOps.invert(image.convert("RGB")).split(), image.getchannel("A")))


@pytest.mark.parametrize("seed", range(4))
def test_each_sprite_of_a_sorted_crowd_has_its_own_material_and_inputs(seed):
    random, art = np.random.default_rng(seed), noise(8, 6, seed, (0, 140, 255))
    art[:, :2] = 0  # trimmed off, yet the mirror paints there
    world, image = world_with((64, 48), "navy", art=art), Image.fromarray(art)
    world.add_layer("stage", y_sort=True)
    for name, code in (("invert", INVERT), ("mirror", MIRROR)):
        world.add_material(name, code=code)
    world.add_material("dim", code=DIM, inputs={"heat": Hot.heat, "spare": "position"})
    rows = []
    for layer, count, has_heat in (("stage", 30, True), (0, 1100, True), ("stage", 20, False), (3, 5, True)):
        places, heats = (
            random.integers(0, 42, (count, 2)),
            random.random(count) if has_heat else [0.5] * count,
        )
        names = random.choice(np.array([None, "invert", "mirror", "dim"]), count)
        names[50:900] = None
        world.spawn_many("art", count, *[Hot(heats)] * has_heat, position=places, layer=layer, material=names)
        keys = [(1, y) if layer == "stage" else (layer, 0) for y in places[:, 1]]
        rows += zip(keys, places.tolist(), names, heats, strict=True)
    expected = Image.new("RGBA", (64, 48), "navy")
    for _, place, name, heat in sorted(rows, key=lambda row: row[0]):
        grey = Image.new("RGBA", image.size, (*[round(255 * heat)] * 3, 255))
        looks = {
            "invert": inverted(image),
            "mirror": ImageOps.mirror(image),
            "dim": ImageChops.multiply(image, grey),
        }
        expected.alpha_composite(looks.get(name, image), tuple(place))
    assert difference(world.render("gl"), expected).max() <= 4


@pytest.mark.parametrize(
    "keys",
    [
        {"sprite": "art", "rotation": 30, "scale": 2, "color": "#80ff40c0", "flash": "#f004"},
        {"sprite": "art", "size": (20, 11), "outline": "red", "blend": "multiply"},
        {"sprite": "art", "crop": (1, 1, 4, 3), "blend": "additive", "filter": "linear", "scale": 3},
        {"shape": "circle", "size": (14, 14)},
        {"text": "Hi"},
    ],
)
def test_a_material_applies_to_every_kind_of_row_before_its_other_looks(keys):
    world = world_with(background="gray", art=noise(8, 6, 1, (0, 255)))
    world.add_material("same", code=SAME)
    world.add_material("clear", code="vec4 shade(vec2 uv) { return vec4(0); }")
    world.lighting.ambient = "#c0ffff"
    empty, entity = world.render("gl"), world.spawn(position=(9, 6), **keys)
    plain = world.render("gl")
    entity.sprite_ref.material = "same"
    assert entity.sprite_ref.material == "same" and difference(world.render("gl"), plain).max() <= 1
    entity.sprite_ref.material = "clear"
    assert world.render("gl") != plain and (world.render("gl") == empty or "outline" in keys)


def test_uniforms_of_every_kind_with_names_that_our_shaders_have_too():
    world = world_with()
    code = """#version 330
    #define LINEAR 2
    uniform vec3 tint, tables[LINEAR];  // uniform mat4 unused; é
    uniform int mode = 0; uniform bool snap; uniform float time; uniform vec2 size;
    in vec4 color;
    vec4 texel(in vec3 rgb);
    vec4 texel(in vec3 rgb) { return vec4(rgb, 1); }
    vec4 shade(vec2 uv) { return snap ? vec4(time, size.x / 8.0, color.b, 1) : texel(tint + tables[mode]); }
    """
    uniforms = {"tint": "red", "tables": [(0, 0, 0), "lime"]}
    shader = world.add_material("m", code=code, uniforms=uniforms, inputs={"color": "flash"})
    world.draw_sprite("dot", (9, 9), material="m")
    world.spawn("dot", material="m", flash=(0, 0, 51, 0))
    start, before = world.snapshot(), world.state_hash()
    assert [world.render("gl").getpixel(at) for at in ((9, 9), (1, 1))] == [RED, RED]
    shader["mode"] = 1
    assert world.render("gl").getpixel((1, 1)) == (255, 255, 0, 255) and world.state_hash() == before
    shader.set(snap=True)
    world.step(0.4)
    assert world.render("gl").getpixel((1, 1)) == (102, 128, 51, 255)
    world.restore(start)
    assert world.render("gl").getpixel((1, 1)) == RED and shader["tint"] == [1, 0, 0]
    assert tuple(world.render_views([(1, 1)], (2, 2))[0, 0, 0]) == RED
    shader.enabled = False
    assert world.render("gl").getpixel((1, 1)) == WHITE


@pytest.mark.parametrize("scale", [1, 2])
def test_effects_apply_in_order_to_views_and_the_hud_but_not_the_overlays(scale):
    world = world_with(background="navy", art=noise(20, 15))
    world.add_layer("hud", screen=True)
    world.spawn("art", position=(2, 3))
    world.spawn("dot", layer="hud")
    world.add_view("inset", (20, 10, 10, 10), zoom=0.5)
    plain = world.render("gl", scale=scale)
    world.add_effect("invert", code=INVERT)
    world.add_effect("mirror", code=MIRROR)
    world.add_effect("cut", code="vec4 shade(vec2 uv) { return uv.y * size.y < 2.0 ? vec4(1) : art(uv); }")
    expected = ImageOps.mirror(inverted(plain))
    expected.paste(WHITE, (0, 0, 32 * scale, 2 * scale))
    assert difference(world.render("gl", scale=scale), expected).max() <= 1
    world.add_effect("red", code="vec4 shade(vec2 uv) { return vec4(1, 0, 0, 1); }")
    assert (
        world.render_array("gl")[..., 1].max() == 0 < np.array(world.render("gl", boxes=True))[..., 1].max()
    )


def test_only_a_change_of_material_costs_a_draw_call(calls):
    world = world_with()
    world.add_material("same", code=SAME)
    crowd, system, draws = world.spawn_many("dot", 100), RenderSystem(world), calls(*DRAW_CALLS)
    system.process()
    crowd.sprite_ref.material = ["same", None] * 50
    system.process()
    assert [call[-1] for call in draws] == [100, 99, 1]


def test_software_says_once_what_it_leaves_out_and_a_window_takes_gl(monkeypatch):
    monkeypatch.setattr("ecs_sprites.render.gl.pyglet_link.renderer_name", lambda: "llvmpipe")
    world, painters = world_with(), [Painter("auto"), Painter("software")]
    assert not painters[0].changes_for([world])
    world.add_material("invert", code=INVERT)
    world.add_effect("mirror", code=MIRROR)
    world.spawn("dot", material="invert")
    assert [each.changes_for([world]) for each in painters] == [True, False]
    assert type(painters[0].system(world)) is RenderSystem
    painters[1].close()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert [world.render("software").getpixel((0, 0)) for _ in range(3)] == [WHITE] * 3
    assert len(caught) == 1 and "the material 'invert', the effect 'mirror'" in str(caught[0].message)


def test_the_features_scene_gives_each_crystal_its_own_hue():
    scene = runpy.run_path(str(ROOT / "scenes" / "features.py"))
    world = scene["add_shaders"](scene["make_world"]())
    (crystals, _), picture = next(world.query(es.Entity, scene["Charm"])), world.render_array("gl")
    masks = [world.render_owners().mask(each) for each in crystals]
    assert [picture[mask][:, :3].mean(axis=0).argmax() for mask in masks] == [0, 1, 2]


BROKEN = "// one\r\n/* two\r\n*/\r\nvec4 shade(vec2 uv) {\r\n    return tint;\r\n}\r\n"


@pytest.mark.parametrize("section", ["materials", "effects"])
def test_a_compile_error_gives_the_users_file_and_line(tmp_path, section):
    (tmp_path / "bad.glsl").write_bytes(BROKEN.encode("utf-8-sig"))
    for keys, place in (('source = "bad.glsl"', "bad.glsl:5"), (f'code = """\n{BROKEN}"""', "s.toml:8")):
        (tmp_path / "s.toml").write_bytes(f"\n[{section}.bad]\n{keys}\n".encode())
        world = es.load_scene(tmp_path / "s.toml")
        for _ in range(2):
            with pytest.raises(es.RenderError, match=rf"{place}: {section}.bad: .*\Wtint"):
                world.render("gl")


@pytest.mark.parametrize(
    "log",
    [
        "0:1(2): warning: unused\n0:2(9): error: no x\n0:3(1): error: more",
        "0(2) : error C1008: no x",
        "WARNING: 0:1: unused\nERROR: 0:2: no x\nERROR: 1 compilation errors.",
    ],
)
def test_the_logs_of_other_drivers(log):
    from ecs_sprites.render.gl.programs import located

    assert str(located(log, Glsl("a\nb\nc", "f.toml", 10))) == "f.toml:11: no x"


def test_watching_reports_a_mistake_and_reloads_the_mended_file(tmp_path):
    shader = tmp_path / "e.glsl"
    shader.write_text(BROKEN)
    (tmp_path / "s.toml").write_text('window.size = [8, 8]\neffects.e.source = "e.glsl"')
    director = es.Director()
    director.add("s", tmp_path / "s.toml")
    world, watcher = director.world, Watcher(director)
    with pytest.raises(es.RenderError) as caught:
        world.render("gl")
    assert watcher.excuses(caught.value, [world]) and "e.glsl:5" in watcher.error
    assert world.render("gl").getpixel((0, 0)) == world.background
    assert not watcher.excuses(es.RenderError("the driver failed"), [world])
    shader.write_text("vec4 shade(vec2 uv) { return vec4(0, 1, 0, 1); }")
    assert watcher.check() or watcher.check()
    assert watcher.error is None and director.world.render("gl").getpixel((0, 0)) == GREEN


def test_a_load_keeps_the_running_code_and_the_saved_values(tmp_path):
    def game(result):
        world = world_with()
        world.add_material("m", code=f"uniform vec4 c; vec4 shade(vec2 uv) {{ return {result}; }}")
        return world

    old, new = game("c"), game("c.bgra")
    old.spawn("dot", material="m")
    old.materials["m"]["c"] = "red"
    old.save(tmp_path / "w.esw")
    new.load(tmp_path / "w.esw")
    worlds = (es.load_world(tmp_path / "w.esw"), new)
    assert [each.render("gl").getpixel((0, 0)) for each in worlds] == [RED, BLUE]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "either source"),
        ({"source": SAME}, "give GLSL itself as code"),
        ({"source": "missing.glsl"}, "missing.glsl"),
        ({"code": "void main() {}"}, "needs a function vec4 shade"),
        ({"code": "\nuniform sampler2D x;" + SAME}, "<material m>:2: x is a sampler2D"),
        ({"code": "uniform float amount;" + SAME, "uniforms": {"amont": 1}}, "did you mean amount"),
        ({"code": "uniform vec2 a;" + SAME, "uniforms": {"a": 1}}, "uniforms.a: .*one vec2"),
        ({"code": "uniform float a;" + SAME, "uniforms": {"a": np.nan}}, "finite"),
        ({"code": DIM}, "declares the input heat"),
        ({"code": SAME, "inputs": {"heat": Hot.heat}}, "inputs.heat: the code does not declare it"),
        ({"code": DIM, "inputs": {"heat": "Hot.het"}}, "unknown field 'Hot.het'"),
        ({"code": DIM, "inputs": {"heat": "position"}}, "2 numbers, unlike a float"),
    ],
)
def test_a_wrong_material_is_refused_with_no_gl(keys, message):
    world = world_with(art=solid(RED))
    with pytest.raises(es.EcsSpritesError, match=message):
        world.add_material("m", **keys)
    with pytest.raises(es.UnknownNameError, match="unknown material 'm'"):
        world.spawn("art", material="m")
