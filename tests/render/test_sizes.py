"""Sized sprites, against pictures that Pillow puts together from the pieces."""

import itertools
import json
import random

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es
from tests.render.helper import WHITE, difference, inked, noise, solid, world_with
from tests.render.software.scenes import add_styled, random_scene


def by_pillow(art, borders, size, tiled):
    image, out = Image.fromarray(art), Image.new("RGBA", size)

    def parts(axis):
        low, high = borders[axis::2]
        cuts = ([0, low, length - high, length] for length in (image.size[axis], size[axis]))
        return zip(*map(itertools.pairwise, cuts), strict=True)

    for ((left, right), (x0, x1)), ((top, bottom), (y0, y1)) in itertools.product(parts(0), parts(1)):
        if x1 > x0 and y1 > y0:
            piece, filled = image.crop((left, top, right, bottom)), Image.new("RGBA", (x1 - x0, y1 - y0))
            for at in itertools.product(range(0, x1 - x0, piece.width), range(0, y1 - y0, piece.height)):
                filled.paste(piece, at)
            out.paste(filled if tiled else piece.resize(filled.size, Image.Resampling.NEAREST), (x0, y0))
    return out


@pytest.mark.parametrize("seed", range(24))
def test_a_sized_sprite_is_what_pillow_makes_of_its_nine_pieces(seed, backend):
    dice = random.Random(seed)
    borders = [dice.randrange(5) * (seed % 3 > 0) for _ in range(4)]
    # With an odd middle, no pixel's centre falls on the line between two texels.
    width, height = (sum(borders[axis::2]) + dice.randrange(1, 9, 2) for axis in range(2))
    size = tuple(sum(borders[axis::2]) + dice.randrange(1, 40) for axis in range(2))
    art, tiled, flip = noise(width, height, seed, (0, 128, 255)), seed % 2 == 1, dice.random() < 0.3
    art[0] = art[:, -1] = art[0, 0] * (seed % 4 > 1)
    world = es.World((110, 60), background="#305070")
    world.add_sprite("panel", es.load_sprite(art, nine_slice=borders, anchor="top-left"))
    world.spawn("panel", position=(55, 4), size=size, tiled=tiled, flip_x=flip)
    wanted, panel = Image.new("RGBA", world.size, "#305070"), by_pillow(art, borders, size, tiled)
    panel = panel.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if flip else panel
    wanted.alpha_composite(panel, (55 - size[0] * flip, 4))
    assert difference(world.render(backend), wanted).max() <= 2
    ink = np.argwhere(world.render_owners(1).index >= 0).tolist()
    for y, x in dice.sample(list(np.ndindex(60, 110)), 100):
        assert (world.pick((x + 0.5, y + 0.5), pixels=True) is not None) == ([y, x] in ink)


@pytest.mark.parametrize("seed", range(40))
def test_the_back_ends_agree_on_any_mixture_of_styles(seed, gl):
    world, options = random_scene(seed * 5)
    add_styled(world, seed)
    pictures = [world.render_array(each, **options, background="#406080") for each in ("gl", "software")]
    assert (difference(*pictures) > 4).sum() <= 2 + pictures[0][..., 0].size // 200


def test_borders_shrink_together_where_they_do_not_fit(backend):
    art = solid(WHITE, 12)
    art[:, :8, 1] = 0
    world = world_with()
    world.add_sprite("panel", es.load_sprite(art, nine_slice=(8, 0, 2, 0), anchor="top-left"))
    world.spawn("panel", size=(5, 1))
    assert world.render_array(backend)[0, :6, 1].tolist() == [0, 0, 0, 0, 255, 0]


def test_anchors_boxes_and_crops_follow_the_size(backend):
    world = world_with(anchor="bottom")
    panel = world.spawn("dot", position=(16, 20), size=(20, 6), scale=(1, 2))
    assert inked(world, backend) == tuple(panel.box()) == (6, 8, 20, 12)
    panel.sprite_ref.anchor = (2, 1)
    assert inked(world, backend) == (14, 18, 18, 6) and tuple(panel.box()) == (14, 18, 20, 12)
    assert world.pick((33, 29)) == panel and world.pick((34.5, 29)) is None
    panel.sprite_ref.crop = (1, 0, 9, 2)
    assert inked(world, backend) == (15, 18, 9, 4)
    panel.sprite_ref.size = panel.sprite_ref.crop = panel.sprite_ref.anchor = None
    assert panel.sprite_ref.size is None and inked(world, backend) == (14, 12, 4, 8)


def test_each_member_has_its_own_size_and_none_is_culled_while_it_shows(backend):
    world = world_with()
    group = world.spawn_many("dot", 300, static=True, position=(-5000, 3), size=(4, 4))
    assert inked(world, backend) is None
    group.sprite_ref.size[7] = (5010, 2)
    group.sprite_ref.size[8] = (-9000, 5)
    assert inked(world, backend) == (0, 3, 10, 2)


def test_bad_sizes_and_borders_are_refused():
    with pytest.raises(es.InvalidValueError, match=r"size.*negative"):
        world_with().spawn("dot", size=(3, -1))
    with pytest.raises(es.InvalidValueError, match=r"nine_slice.*do not fit.*4x4"):
        es.load_sprite(solid(WHITE), nine_slice=(2, 0, 3, 0))


def test_borders_survive_saving_and_packing(tmp_path):
    from ecs_sprites.cli import main

    Image.fromarray(noise(9, 9)).save(tmp_path / "p.png")
    (tmp_path / "p.atlas").write_text("p.png\npanel\nbounds:0,0,9,9\nsplit:1,2,3,4\npad:0,0,0,0")
    (tmp_path / "s.toml").write_text(
        'sprites.p.source = "p.atlas"\nsprites.q = { source = "p.png", nine_slice = 2 }\n'
        'entities = [{ sprite = "p", size = [30, 20], tiled = true }, { sprite = "q", size = 40 }]'
    )
    world = es.load_scene(tmp_path / "s.toml")
    assert [each.frames[0].nine_slice for each in world.sprites.values()] == [(1, 3, 2, 4), (2, 2, 2, 2)]
    world.save(tmp_path / "w.esw")
    assert es.load_world(tmp_path / "w.esw").render("software") == world.render("software")
    assert main(["pack", str(tmp_path / "p.atlas"), "-o", str(tmp_path / "out.json")]) == 0
    assert es.load_sprite(tmp_path / "out.json").frames[0].nine_slice == (1, 3, 2, 4)


def sheet(tmp_path, art, entry=(), **meta):
    Image.fromarray(art).save(tmp_path / "ui.png")
    frame = {"frame": dict(zip("xywh", (0, 0, *art.shape[1::-1]), strict=True)), **dict(entry)}
    (tmp_path / "ui.json").write_text(
        json.dumps({"frames": {"ui": frame}, "meta": {"image": "ui.png", **meta}})
    )
    return tmp_path / "ui.json"


@pytest.mark.parametrize(
    "entry",
    [
        {"borders": {"left": 1, "top": 2, "right": 3, "bottom": 4}},
        {"scale9Borders": {"x": 1, "y": 2, "w": 5, "h": 3}},
    ],
)
def test_texturepackers_borders_are_read(tmp_path, entry):
    assert es.load_sprite(sheet(tmp_path, noise(9, 9), entry)).frames[0].nine_slice == (1, 2, 3, 4)


def test_an_aseprite_slice_gives_borders_and_can_be_cut_out(tmp_path):
    def sliced(name, *rects):
        bounds, center = (dict(zip("xywh", rect, strict=True)) for rect in rects)
        return {"name": name, "keys": [{"frame": 0, "bounds": bounds, "center": center}]}

    art, panel = noise(20, 10), sliced("panel", (0, 0, 20, 10), (2, 3, 14, 2))
    file = sheet(tmp_path, art, {"duration": 100}, slices=[panel])
    assert es.load_sprite(file).frames[0].nine_slice == (2, 3, 4, 5)
    file = sheet(
        tmp_path, art, {"duration": 100}, slices=[panel, sliced("button", (8, 1, 9, 6), (1, 2, 5, 3))]
    )
    button = es.load_sprite(file, slice="button")
    assert button.frames[0].nine_slice == (1, 2, 3, 1) and np.array_equal(button.image(), art[1:7, 8:17])
    with pytest.raises(es.UnknownNameError, match="did you mean"):
        es.load_sprite(file, slice="buton")


@pytest.mark.parametrize("seed", range(6))
def test_small_views_show_styles_as_the_window_does(seed):
    world, _ = random_scene(seed * 5)
    add_styled(world, seed)
    world.camera.set(position=(20, 16), snap=False)
    small = world.render_views([(20, 16)], size=world.size, layers=list(range(-2, 4)))
    assert difference(small[0], world.render_array("software")).max() == 0


@pytest.mark.parametrize("zoom", [0.5, 0.3, 0.11])
@pytest.mark.parametrize("kind", ["line", "upright line", "rect", "edge", "outline"])
def test_zooming_out_leaves_thin_shapes_a_pixel_wide(backend, zoom, kind):
    world = es.World((40, 40), background="black")
    world.camera.set(zoom=zoom, position=(0, 0))
    for at in range(10):
        if kind == "line":
            world.draw_line((-500, at), (500, at))
        elif kind == "upright line":
            world.draw_line((at, -500), (at, 500))
        elif kind == "rect":
            world.draw_rect((-500, at, 1000, 1))
        else:
            look = {"width": 1} if kind == "edge" else {"color": "black", "outline": "white"}
            world.draw_rect((-500, at, 1000, 1000), **look)
        assert (world.render_array(backend)[..., 0] == 255).sum() == 40
