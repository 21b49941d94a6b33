import numpy as np
import pytest

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesWarning, FileError, UnknownNameError
from tests.assets import ase
from tests.assets.art import BLUE, CLEAR, GREEN, RED, assert_same, colors, noise, opened, placed, solid, write


@pytest.fixture
def load(tmp_path):
    def load(*frames, size=(2, 2), layers=None, **header):
        return load_sprite(write(tmp_path / "a.aseprite", ase.file(size, *frames, **header)), layers=layers)

    return load


def test_samples_match_their_renders_exactly(samples):
    compared = 0
    for path in sorted((samples / "aseprite").glob("*/*.aseprite")):
        sprite = load_sprite(path)
        answers = {int(each.stem[-2:]) - 1: each for each in path.parent.glob(f"{path.stem}_0?.png")}
        if path.with_suffix(".png").exists() and path.stem not in ("layers_and_tags", "tileset"):
            answers[0] = path.with_suffix(".png")
        for number, answer in answers.items():
            image, expected = np.array(sprite.image(number)), np.array(opened(answer))
            if layer := {"blend_hue": "Layer 2", "blend_saturation_bug": "Layer 1"}.get(path.stem):
                # These were exported before Aseprite mended its colours with two equal channels.
                colours = np.sort(np.array(load_sprite(path, layers=layer).image())[..., :3])
                tied = (np.diff(colours) == 0).any(axis=-1)
                image[tied] = expected[tied]
            assert_same(image, expected)
            compared += 1
    assert compared == 26


def test_sample_layers_alone(samples):
    folder = samples / "aseprite"
    for number in (1, 2):
        sprite = load_sprite(folder / "asefile-tilemaps/tilemap_multi.aseprite", layers=f"Tilemap {number}")
        assert_same(sprite.image(), opened(folder / f"asefile-tilemaps/tilemap_multi_map{number}.png"))
    sprite = load_sprite(folder / "asefile-core/layers_and_tags.aseprite", layers="Layer 1")
    assert_same(sprite.image(2), opened(folder / "asefile-core/single_layer.png"))


def mixed(mode, back, source):
    """The blend modes as the W3C defines them, on colours from 0 to 1."""

    def lum(color):
        return color @ (0.3, 0.59, 0.11)

    def with_lum(color, level):
        color = color + level - lum(color)
        if color.min() < 0:
            color = level + (color - level) * level / (level - color.min())
        if color.max() > 1:
            color = level + (color - level) * (1 - level) / (color.max() - level)
        return color

    def with_sat(color, like):
        return (color - color.min()) * np.ptp(like) / (np.ptp(color) or 1)

    def hard(b, s):
        return np.where(s <= 0.5, 2 * b * s, 1 - 2 * (1 - b) * (1 - s))

    b, s = back, source
    lifted = np.where(b <= 0.25, ((16 * b - 12) * b + 4) * b, np.sqrt(b))
    return [
        *(s, b * s, b + s - b * s, hard(s, b), np.minimum(b, s), np.maximum(b, s)),
        *(b / (1 - s), 1 - (1 - b) / s, hard(b, s)),
        np.where(s <= 0.5, b - (1 - 2 * s) * b * (1 - b), b + (2 * s - 1) * (lifted - b)),
        *(abs(b - s), b + s - 2 * b * s),
        *(with_lum(with_sat(s, b), lum(b)), with_lum(with_sat(b, s), lum(b))),
        *(with_lum(s, lum(b)), with_lum(b, lum(s)), b + s, b - s, b / s),
    ][mode].clip(0, 1)


@pytest.mark.parametrize("mode", range(19))
def test_blend_modes_against_their_definitions(load, mode):
    random = np.random.default_rng(mode)
    back, source = (np.array([[[*random.permutation(254)[:3] + 1, 255] for _ in range(60)]]) for _ in "bs")
    chunks = [ase.layer(), ase.layer(blend=mode), ase.cel(0, back), ase.cel(1, source)]
    expected = [
        [*255 * mixed(mode, b[:3] / 255, s[:3] / 255), 255] for b, s in zip(back[0], source[0], strict=True)
    ]
    assert_same(load(chunks, size=(60, 1)).image(), np.rint([expected]), within=1)
    assert_same(load([*chunks[:2], chunks[3]], size=(60, 1)).image(), source)


@pytest.mark.parametrize("mode", [12, 13])
def test_hue_and_saturation_of_colours_with_equal_channels(load, mode):
    pairs = np.take((40, 128, 200), list(np.ndindex((3,) * 6))).reshape(-1, 2, 3)
    back, source = (np.c_[pairs[:, side], np.full(len(pairs), 255)][None] for side in (0, 1))
    chunks = [ase.layer(), ase.layer(blend=mode), ase.cel(0, back), ase.cel(1, source)]
    expected = [[*255 * mixed(mode, b / 255, s / 255), 255] for b, s in pairs]
    assert_same(load(chunks, size=(len(pairs), 1)).image(), np.rint([expected]), within=1)


def test_raw_linked_clipped_and_blank_cels(load):
    pixels = noise(3, 3)
    first = [ase.layer(), ase.cel(0, pixels, raw=True, x=-1, y=2)]
    sprite = load(
        first,
        [],
        [ase.link(0, 0, x=-1, y=2)],
        [ase.cel(0, pixels, x=9)],
        size=(4, 4),
        durations=[10, 20, 0, 5],
    )
    for number in (0, 2):
        assert_same(sprite.image(number), placed(pixels[:2, 1:], (4, 4), (0, 2)))
    for number in (1, 3):
        assert_same(sprite.image(number), solid(CLEAR, 4, 4))
    assert sprite.actions == {"default": Action(range(4), durations=[0.01, 0.02, 0.07, 0.005])}


@pytest.mark.parametrize(
    ("z", "top"), [((0, 0, 0), BLUE), ((1, 0, 0), BLUE), ((2, 0, 0), RED), ((0, 0, -1), GREEN)]
)
def test_z_index(load, z, top):
    cels = [ase.cel(n, solid(color), z=z[n]) for n, color in enumerate((RED, GREEN, BLUE))]
    assert colors(load([ase.layer()] * 3 + cels)) == [top]


@pytest.mark.parametrize(("flags", "alpha"), [(0, 128), (1, 64), (3, 32)])
def test_header_flags_say_which_opacities_count(load, flags, alpha):
    layers = [ase.layer(kind=1, opacity=128), ase.layer(level=1, opacity=128)]
    assert colors(load([*layers, ase.cel(1, solid(RED), opacity=128)], flags=flags)) == [(255, 0, 0, alpha)]


def test_a_blended_group_is_flattened_first(load):
    layers = [ase.layer(), ase.layer(kind=1, blend=16), ase.layer(level=1), ase.layer(level=1)]
    cels = [ase.cel(0, solid(RED)), ase.cel(2, solid(GREEN)), ase.cel(3, solid(BLUE))]
    assert colors(load(layers + cels, flags=3)) + colors(load(layers + cels)) == [(255, 0, 255, 255), BLUE]


GROUPED = [
    ase.layer("base"),
    ase.layer("hat", kind=1, flags=0),
    ase.layer("brim", level=1),
    ase.layer("feather", level=1, flags=0),
    ase.layer("sketch", flags=65),
    *(ase.cel(n, solid(color)) for n, color in ((0, RED), (2, GREEN), (3, BLUE), (4, (9, 9, 9, 255)))),
]


@pytest.mark.parametrize(
    ("layers", "top"),
    [(None, RED), ("hat", GREEN), ("hat/feather", BLUE), (["base", "feather"], BLUE), ("b*", GREEN)],
)
def test_hidden_reference_and_chosen_layers(load, layers, top):
    assert colors(load(GROUPED, layers=layers)) == [top]


def test_an_unknown_layer(load):
    with pytest.raises(UnknownNameError, match=r"^layers: unknown layer 'bsae'; did you mean base"):
        load(GROUPED, layers="bsae")


def test_indexed_transparency_backgrounds_and_palettes(load):
    def pixel(palettes, index, flags=1):
        return colors(
            load([*palettes, ase.layer(flags=flags), ase.cel(0, [[index]])], depth=8, transparent=1)
        )[0]

    new = [ase.palette([RED, GREEN]), ase.old_palette([BLUE, BLUE])]
    assert [pixel(new, 0), pixel(new, 1), pixel(new, 1, flags=9)] == [RED, CLEAR, GREEN]
    assert [pixel(new[1:], 0), pixel([ase.old_palette([(63, 0, 0)], six_bit=True)], 0)] == [BLUE, RED]


def test_a_palette_may_change_between_frames(load):
    first = [ase.palette([RED, GREEN]), ase.layer(), ase.cel(0, [[1]])]
    assert colors(load(first, [ase.palette([BLUE], first=1), ase.link(0, 0)], depth=8)) == [GREEN, BLUE]


def test_greyscale(load):
    assert colors(load([ase.layer(), ase.cel(0, [[(70, 200)]])], depth=16)) == [(70, 70, 70, 200)]


def test_tiles_with_flips(load):
    tile = noise(2, 2)
    codes = [1, 0, 1 | ase.FLIP_X, 1 | ase.FLIP_Y, 1 | ase.FLIP_DIAGONAL | ase.FLIP_X]
    chunks = [ase.tileset([solid(RED), tile]), ase.layer(kind=2), ase.tilemap(0, [codes], x=-1)]
    expected = np.hstack([tile, solid(CLEAR), tile[:, ::-1], tile[::-1], np.rot90(tile, -1)])
    assert_same(load(chunks, size=(9, 2)).image(), expected[:, 1:])


def test_tags(load):
    tags = ase.tags(("a", 0, 1, 0, 0), ("b", 1, 2, 1, 1), ("c", 0, 2, 3, 3), ("a", 2, 2, 2, 0))
    assert load([tags], [], []).actions == {
        "a": Action([0, 1]),
        "b": Action([1, 2], reverse=True, mode="once"),
        "c": Action([0, 1, 2], reverse=True, mode="pingpong", repeat=3),
        "a_2": Action([2], mode="pingpong"),
    }


def test_slices_become_boxes_points_anchors_and_the_body(load):
    slices = [
        ase.slice_("hit", [(1, -1, 2, 3, 4), (3, 0, 0, 0, 0)], pivot=(1, 1), nine_patch=True),
        ase.slice_("body", [(0, 1, 1, 2, 2)]),
    ]
    sprite = load(slices, [], [], [], size=(8, 8))
    assert sprite.boxes["hit"] == {1: (-1, 2, 3, 4), 2: (-1, 2, 3, 4)}
    assert (sprite.points, sprite.body) == ({"hit": {1: (0, 3), 2: (0, 3)}}, (1, 1, 2, 2))
    assert [sprite.anchor_of(n) for n in range(4)] == [(4, 4), (0, 3), (0, 3), (4, 4)]
    assert [frame.nine_slice for frame in sprite.frames] == [None, (0, 4, 7, 3), (0, 4, 7, 3), None]
    named = load([*slices, ase.slice_("Anchor", [(0, 4, 6, 2, 2)])], [], size=(8, 8))
    assert named.anchor_of(1) == (5, 7)


@pytest.mark.parametrize(
    ("chunks", "message"),
    [
        ([ase.tags(("late", 0, 1, 0, 0))], "tag 'late'"),
        ([ase.layer("odd", blend=19), ase.cel(0, solid(RED))], "'odd' has blend mode 19"),
        ([ase.layer("odd", kind=3)], "'odd' is of type 3"),
        ([ase.layer(), ase.any_cel(0, 4, b"")], "type 4"),
        ([ase.layer(), ase.link(0, 0)], "linked to frame 0"),
        ([ase.tileset([solid(RED)], external=True), ase.layer(kind=2), ase.tilemap(0, [[1]])], "external"),
    ],
)
def test_what_cannot_be_honoured_is_named(load, chunks, message):
    with pytest.raises(FileError, match=message):
        load(chunks)


def test_oblong_pixels_are_a_warning(load):
    with pytest.warns(EcsSpritesWarning, match="pixel ratio of 2:1"):
        load([], ratio=(2, 1))
