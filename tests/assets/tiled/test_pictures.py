"""Maps look as Tiled draws them: each is compared with a picture put together tile by tile."""

import itertools

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.assets.tiled.helper import (
    D,
    H,
    V,
    animation,
    collage,
    encode,
    everything,
    flipped,
    layer,
    load,
    noise,
    picture,
    save,
    sheet,
    tag,
    tmx,
)

VIEW = (16, 16)
FLIPS = [h | v | d for h, v, d in itertools.product((0, H), (0, V), (0, D))]


@pytest.mark.parametrize("encoding", ["csv", "xml", "base64", "zlib", "gzip", "zstd"])
def test_every_encoding(tmp_path, encoding):
    tileset, tiles = sheet(tmp_path)
    world, _ = load(tmx(tmp_path, tileset, layer([[1, 0], [4, 2 | H]], encoding=encoding)))
    expected = collage(VIEW, (tiles[0], 0, 0), (tiles[3], 0, 4), (tiles[1][:, ::-1], 4, 4))
    assert_array_equal(picture(world), expected)


@pytest.mark.parametrize("order", ["right-down", "right-up", "left-down", "left-up"])
@pytest.mark.parametrize(("size", "offset"), [((4, 4), (0, 0)), ((7, 10), (0, 0)), ((3, 5), (-2, 3))])
def test_flips_of_tiles_of_any_size_in_any_render_order(tmp_path, order, size, offset):
    tileset, tiles = sheet(tmp_path, tag("tileoffset", x=offset[0], y=offset[1]), size)
    # The fourth bit from the top turns hexagons, and means nothing here.
    grid = np.array([flip | n % 4 + 1 | n % 2 << 28 for n, flip in enumerate(FLIPS)]).reshape(2, 4)
    path = tmx(tmp_path, tileset, layer(grid), cells=(4, 2), renderorder=order)
    world, _ = load(path, (32, 24), position=(3, 8))
    placed = []
    for row in range(2)[:: 1 if "down" in order else -1]:
        for column in range(4)[:: 1 if "right" in order else -1]:
            gid = int(grid[row, column])
            pixels = flipped(tiles[(gid & 15) - 1], gid)
            placed.append((pixels, 3 + column * 4 + offset[0], 8 + (row + 1) * 4 - len(pixels) + offset[1]))
    assert_array_equal(picture(world), collage((32, 24), *placed))


def test_margin_and_spacing_with_a_colour_key(tmp_path):
    pixels = noise(54, 18)
    pixels[3, 40] = (255, 0, 255, 255)
    save(tmp_path / "a.png", pixels)
    image = tag("image", source="a.png", trans="ff00ff")
    tileset = tag("tileset", image, firstgid=1, tilewidth=16, tileheight=16, margin=1, spacing=2)
    world, _ = load(tmx(tmp_path, tileset, layer([[3]]), cells=(1, 1), size=(16, 16)))
    pixels[3, 40] = 0
    assert_array_equal(picture(world), pixels[1:17, 37:53])


def test_collection_with_gaps_in_its_ids_and_parts_of_images(tmp_path):
    one, two = save(tmp_path / "set/a.png", noise(3, 6, 1)), save(tmp_path / "set/b.png", noise(9, 9, 2))
    tiles = tag("tile", tag("image", source="a.png") + animation((2, 100), (900, 100)), id=2)
    tiles += tag("tile", tag("image", source="..\\set\\b.png"), id=900, x=1, y=2, width=4, height=3)
    (tmp_path / "set/c.tsx").write_text(tag("tileset", tiles, tilewidth=9, tileheight=9, tilecount=2))
    world, _ = load(
        tmx(tmp_path, tag("tileset", firstgid=10, source="set/c.tsx"), layer([[0, 0], [12, 910]]))
    )
    part = two[2:5, 1:5]
    assert_array_equal(picture(world), collage(VIEW, (one, 0, 2), (part, 4, 5)))
    world.step(0.1)
    assert_array_equal(picture(world), collage(VIEW, (part, 0, 5), (part, 4, 5)))


@pytest.mark.parametrize(("fill", "across", "x"), [("stretch", 4, 0), ("preserve-aspect-fit", 2, 2)])
def test_tiles_drawn_at_the_size_of_the_grid(tmp_path, fill, across, x):
    tileset, tiles = sheet(tmp_path, size=(2, 4), tilerendersize="grid", fillmode=fill)
    world, _ = load(tmx(tmp_path, tileset, layer([[2]]), cells=(1, 1), size=(8, 8)))
    assert_array_equal(picture(world), collage(VIEW, (tiles[1].repeat(2, 0).repeat(across, 1), x, 0)))


def test_animated_tiles_keep_time_and_a_frame_with_no_duration_is_the_last(tmp_path):
    inner = tag("tile", animation((1, 100), (2, 50)), id=0) + tag(
        "tile", animation((0, 100), (1, 0), (2, 9)), id=3
    )
    tileset, tiles = sheet(tmp_path, inner)
    world, _ = load(tmx(tmp_path, tileset, layer([[1 | V, 4], [3, 0]])))
    for dt, looping, halting in [(0, 1, 0), (0.099, 1, 0), (0.001, 2, 1), (0.05, 1, 1), (3.1, 2, 1)]:
        world.step(dt)
        expected = collage(VIEW, (tiles[looping][::-1], 0, 0), (tiles[halting], 4, 0), (tiles[2], 0, 4))
        assert_array_equal(picture(world), expected)


def test_overlapping_tiles_keep_their_order_in_a_large_layer_with_animated_ones(tmp_path):
    tileset, tiles = sheet(tmp_path, tag("tile", animation((0, 100), (3, 100)), id=0), (7, 4))
    world, _ = load(tmx(tmp_path, tileset, layer(np.tile([1, 2], (150, 75))), cells=(150, 150)), (16, 4))
    world.step(0.1)
    assert_array_equal(
        picture(world), collage((16, 4), *((tiles[3 - n % 2 * 2], n * 4, 0) for n in range(4)))
    )


@pytest.mark.parametrize("backend", ["software", "auto"])
@pytest.mark.parametrize(
    ("mode", "blend"),
    [
        ("add", lambda under, over: np.minimum(under + over, 1)),
        ("multiply", lambda under, over: under * over),
        ("screen", lambda under, over: under + over - under * over),
    ],
)
def test_blend_modes_of_tiles_objects_and_images(tmp_path, mode, blend, backend):
    tileset, tiles = sheet(tmp_path)
    save(tmp_path / "one.png", tiles[1])
    how = {"mode": mode, "opacity": 0.5}
    things = tag("objectgroup", tag("object", gid=2, x=4, y=4), **how)
    image = tag("imagelayer", tag("image", source="one.png"), offsetx=8, **how)
    path = tmx(tmp_path, tileset, layer([[1, 1, 1]]), layer([[2, 0, 0]], "over", **how), things, image)
    under, over = tiles[0][..., :3] / 255, tiles[1][..., :3] / 255
    half = blend(under, over / 2) if mode == "add" else (under + blend(under, over)) / 2
    assert (
        np.abs(picture(load(path, (12, 4))[0], backend)[..., :3] - np.tile(half, (1, 3, 1)) * 255).max() <= 3
    )


def test_the_first_overlapping_tile_of_a_layer_goes_over_an_animated_one_before_it(tmp_path):
    tileset, tiles = sheet(tmp_path, tag("tile", animation((0, 100)), id=0))
    wide, others = sheet(tmp_path, tag("tileoffset", x=-2, y=0), name="wide", firstgid=5, seed=1)
    world, level = load(tmx(tmp_path, tileset, wide, layer([[1, 2]]), cells=(2, 1)))
    level.layers["ground"].set_tile((1, 0), 5)
    assert_array_equal(picture(world), collage(VIEW, (tiles[0], 0, 0), (others[0], 2, 0)))


def test_overlapping_tiles_keep_their_order_when_some_animate_or_change(tmp_path):
    tileset, tiles = sheet(tmp_path, tag("tile", animation((0, 100)), id=0), (7, 4))
    world, level = load(tmx(tmp_path, tileset, layer([[1, 2, 1]]), cells=(3, 1)))
    assert_array_equal(picture(world), collage(VIEW, (tiles[0], 0, 0), (tiles[1], 4, 0), (tiles[0], 8, 0)))
    level.layers["ground"].set_tile((0, 0), 4)
    assert_array_equal(picture(world), collage(VIEW, (tiles[3], 0, 0), (tiles[1], 4, 0), (tiles[0], 8, 0)))


@pytest.mark.parametrize("encoding", ["csv", "zlib"])
def test_infinite_map_with_chunks_left_of_and_above_the_origin(tmp_path, encoding):
    tileset, tiles = sheet(tmp_path)
    how, text = encode([[1, 0], [0, 2]], encoding)
    chunks = "".join(tag("chunk", text, x=at, y=at, width=2, height=2) for at in (-2, 0))
    layers = tag("layer", tag("data", chunks, **how), name="a") + tag(
        "layer", tag("data", **how), name="empty"
    )
    world, level = load(tmx(tmp_path, tileset, layers, infinite=1, cells=(30, 20)), position=(8, 8))
    assert_array_equal(picture(world), collage(VIEW, *((tiles[n % 2], n * 4, n * 4) for n in range(4))))
    assert level.bounds == (0, 0, 16, 16)
    assert level.layers["a"].cell_at((5, 1)) == (-1, -2)
    assert level.layers["a"].get_tile((-1, -1)) == 2


def test_groups_combine_offset_opacity_tint_visibility_and_parallax(tmp_path):
    save(tmp_path / "white.png", np.full((4, 4, 4), 255, np.uint8))
    tileset = tag("tileset", tag("image", source="white.png"), firstgid=1, tilewidth=4, tileheight=4)
    shown = layer([[1]], "shown", offsetx=1, opacity=0.5, tintcolor="#ff80ff", parallaxx=0.5)
    inner = tag("group", shown, offsety=3, tintcolor="#80ffff00") + tag(
        "group", layer([[1]], "hidden"), visible=0
    )
    path = tmx(
        tmp_path, tileset, tag("group", inner, offsetx=2, opacity=0.8, parallaxx=0.5), parallaxoriginx=-8
    )
    world, _ = load(path)
    pixels = picture(world).astype(int)
    assert_array_equal(pixels[..., 3] > 0, collage(VIEW, (noise(4, 4), 3, 3))[..., 3] > 0)
    assert np.abs(pixels[4, 4] - (255, 128, 0, 51)).max() <= 3
    assert world.layers["shown"].parallax == (0.25, 1)


@pytest.mark.parametrize(
    ("origin", "centre", "corner"), [((0, 0), (0, 0), (8, 8)), ((-4, 2), (10, 2), (1, 8))]
)
def test_parallax_layers_are_in_place_when_the_view_is_centred_on_minus_the_origin(
    tmp_path, origin, centre, corner
):
    tileset, tiles = sheet(tmp_path)
    far = layer([[1]], parallaxx=0.5, parallaxy=0.5)
    path = tmx(tmp_path, tileset, far, parallaxoriginx=origin[0], parallaxoriginy=origin[1])
    world, _ = load(path, position=(100, 50))
    world.camera.position = (100 + centre[0], 50 + centre[1])
    assert_array_equal(picture(world), collage(VIEW, (tiles[0], *corner)))


@pytest.mark.parametrize("repeat", list(itertools.product((0, 1), repeat=2)))
@pytest.mark.parametrize("camera", [0, 4000])
def test_image_layers_repeat_wherever_the_camera_is_on_the_map(tmp_path, repeat, camera):
    pixels = save(tmp_path / "sky.png", noise(5, 3))
    image = tag("image", source="sky.png")
    sky = tag("imagelayer", image, offsetx=2, offsety=1, parallaxx=1.5, repeatx=repeat[0], repeaty=repeat[1])
    world, _ = load(tmx(tmp_path, sky, tag("imagelayer", name="blank"), cells=(1000, 4)))
    world.camera.position = (camera, 8)
    x = 10 - camera * 3 // 2
    across, down = range(x % 5 - 5, 16, 5) if repeat[0] else [x], range(-2, 16, 3) if repeat[1] else [1]
    assert_array_equal(picture(world), collage(VIEW, *((pixels, x, y) for x in across for y in down)))


def test_an_image_layer_of_an_old_file_is_placed_by_x_and_y_and_has_a_colour_key(tmp_path):
    pixels = save(tmp_path / "sky.png", noise(5, 3))
    image = tag("image", source="sky.png", trans=pixels[0, 0, :3].tobytes().hex())
    world, _ = load(tmx(tmp_path, tag("imagelayer", image, x=3, y=2)))
    pixels[0, 0] = 0
    assert_array_equal(picture(world), collage(VIEW, (pixels, 3, 2)))


def test_background_colour_fills_the_map_unless_turned_off(tmp_path):
    path = tmx(tmp_path, backgroundcolor="#102030")
    assert_array_equal(
        picture(load(path)[0]), collage(VIEW, (np.full((8, 8, 4), (16, 32, 48, 255), "u1"), 0, 0))
    )
    assert not picture(load(path, background=False)[0]).any()


@pytest.mark.parametrize(
    ("alignment", "x", "y"),
    [("unspecified", 0, 12), ("topleft", 0, 0), ("center", 4, 6), ("right", 8, 6), ("bottom", 4, 12)],
)
@pytest.mark.parametrize("flip", [0, H, V, H | V])
def test_tile_objects_are_aligned_scaled_and_flipped_in_place(tmp_path, alignment, x, y, flip):
    tileset, tiles = sheet(tmp_path, tag("tileoffset", x=1, y=-1), objectalignment=alignment)
    things = tag("objectgroup", tag("object", id=1, gid=2 | flip, x=12, y=16, width=8, height=12))
    world, _ = load(tmx(tmp_path, tileset, things), (32, 32))
    expected = flipped(tiles[1], flip).repeat(3, 0).repeat(2, 1)
    assert_array_equal(picture(world), collage((32, 32), (expected, 12 - x + 2, 16 - y - 3)))


@pytest.mark.parametrize(("order", "in_turn"), [("topdown", [1, 0]), ("index", [0, 1])])
def test_draw_order_of_objects(tmp_path, order, in_turn):
    tileset, tiles = sheet(tmp_path)
    things = "".join(tag("object", id=n, gid=n + 1, x=n, y=6 - n) for n in range(2))
    things += tag("object", id=3, gid=1, y=16, visible=0) + tag("object", id=4, width=9, height=9)
    world, _ = load(tmx(tmp_path, tileset, tag("objectgroup", things, draworder=order)))
    assert_array_equal(picture(world), collage(VIEW, *((tiles[n], n, 2 - n) for n in in_turn)))


def test_tmx_and_tmj_give_the_same_world_on_both_back_ends(tmp_path):
    one, other = (load(path)[0] for path in everything(tmp_path))
    assert one.state_hash() == other.state_hash()
    assert_array_equal(picture(one), picture(other))
    assert np.abs(picture(one, "auto").astype(int) - picture(one)).max() <= 2
