"""TexturePacker JSON, Starling XML and libGDX text, which all rebuild frames from regions of pages."""

import json

import numpy as np
import pytest

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesError, EcsSpritesWarning, FileError
from tests.assets.art import (
    BLUE,
    CLEAR,
    RED,
    assert_same,
    colors,
    entry,
    noise,
    opened,
    placed,
    save,
    solid,
    visible,
    write,
)

ART = noise(5, 3)
WHOLE = placed(ART, (9, 8), (1, 2))


def texturepacker(image, rotated=False):
    frames = {"a": entry(2, 1, 5, 3, (9, 8), (1, 2), rotated=rotated, trimmed=True)}
    return "s.json", {"frames": frames, "meta": {"image": image, "scale": "1"}}


def starling(image, rotated=False):
    size = 'width="3" height="5" rotated="true"' if rotated else 'width="5" height="3"'
    trim = 'frameX="-1" frameY="-2" frameWidth="9" frameHeight="8"'
    return (
        "s.xml",
        f'<TextureAtlas imagePath="{image}"><SubTexture name="a" x="2" y="1" {size} {trim}/></TextureAtlas>',
    )


def old_libgdx(image, rotate="false"):
    region = f"a\n  rotate: {rotate}\n  xy: 2, 1\n  size: 5, 3\n  orig: 9, 8\n  offset: 1, 3\n  index: -1\n"
    return "s.atlas.txt", f"\n{image}\nformat: RGBA8888\nrepeat: none\n{region}"


def new_libgdx(image, rotate="0"):
    return "s.atlas", f"{image}\nsize:8,8\na\nbounds:2,1,5,3\noffsets:1,3,9,8\nrotate:{rotate}\n"


def load(folder, name, content, **options):
    return load_sprite(write(folder / name, content), **options)


FORMATS = [texturepacker, starling, old_libgdx, new_libgdx]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("make", "rotation", "anticlockwise"),
    [
        (texturepacker, False, 0),
        (texturepacker, True, -1),
        (starling, False, 0),
        (starling, True, -1),
        (old_libgdx, "false", 0),
        (old_libgdx, "true", 1),
        *((new_libgdx, degrees, degrees // 90) for degrees in (0, 90, 180, 270)),
    ],
)
def test_rotated_and_trimmed_frames_come_back_upright(tmp_path, make, rotation, anticlockwise):
    save(tmp_path / "page.png", placed(np.rot90(ART, anticlockwise), (8, 8), (2, 1)))
    sprite = load(tmp_path, *make("page.png", rotation))
    assert (sprite.name, sprite.frame_names) == ("s", ["a"])
    assert_same(sprite.image("a"), WHOLE)


@pytest.mark.parametrize("make", FORMATS)
@pytest.mark.parametrize(
    ("written", "real"),
    [("C:\\Users\\me\\page.png", "page.png"), ("out/page.png", "page.png"), ("old.png", "s.png")],
)
def test_a_wrongly_named_image_is_found_beside_the_atlas(tmp_path, make, written, real):
    save(tmp_path / "s.png", solid(RED, 8, 8))
    save(tmp_path / real, placed(ART, (8, 8), (2, 1)))
    with pytest.warns(EcsSpritesWarning, match=f"using {real}"):
        assert_same(load(tmp_path, *make(written)).image(), WHOLE)


@pytest.mark.parametrize("make", FORMATS)
def test_a_missing_image_is_named(tmp_path, make):
    with pytest.raises(FileError, match=r"cannot find page\.png"):
        load(tmp_path, *make("page.png"))


def test_a_missing_second_page_is_never_replaced_by_the_first(tmp_path):
    save(tmp_path / "s.png", solid(RED))
    with pytest.raises(FileError, match=r"s\.atlas:5: cannot find s2\.png"):
        load(tmp_path, "s.atlas", "s.png\na\nbounds:0,0,1,1\n\ns2.png\nb\nbounds:0,0,1,1")


@pytest.mark.filterwarnings("ignore:.*says that")
@pytest.mark.parametrize("make", FORMATS)
def test_a_frame_outside_its_page(tmp_path, make):
    save(tmp_path / "page.png", solid(RED, 6, 7))
    with pytest.raises(EcsSpritesError, match=r"frame a, 5x3 at \(2, 1\), is outside its 6x7 image"):
        load(tmp_path, *make("page.png"))


@pytest.fixture
def folder(tmp_path):
    save(tmp_path / "s.png", np.hstack([solid(RED), solid(BLUE)]))
    save(tmp_path / "t.png", solid(BLUE))
    return tmp_path


META = {"image": "s.png"}


def test_duplicate_frame_keys_are_both_kept(folder):
    red, blue = json.dumps(entry(0, 0, 2, 2)), json.dumps(entry(2, 0, 2, 2))
    sprite = load(
        folder, "s.json", f'{{"frames": {{"a": {red}, "a": {blue}}}, "meta": {{"image": "s.png"}}}}'
    )
    assert (sprite.frame_names, colors(sprite)) == (["a", "a"], [RED, BLUE])


def test_numbered_names_become_actions_and_patterns_pick(folder):
    names = ["run/10.png", "run/9.png", "logo.png", "die0001", "die0000", "solo1"]
    document = {"frames": [entry(0, 0, 1, 1, filename=name) for name in names], "meta": META}
    sprite = load(folder, "s.json", document, fps=5, actions={"all": {"frames": "*.png", "fps": 2}})
    assert sprite.frame_names == names
    assert sprite.actions == {
        "all": Action([2, 1, 0], fps=2),
        "run": Action([1, 0], fps=5),
        "die": Action([4, 3], fps=5),
    }


def test_phaser_pages_and_pivots(folder):
    frame = entry(0, 0, 2, 2, (10, 20), filename="a", pivot={"x": 0.2, "y": 1})
    sprite = load(
        folder, "s.json", {"textures": [{"image": name, "frames": [frame]} for name in ("s.png", "t.png")]}
    )
    assert (colors(sprite), sprite.anchor_of(1)) == ([RED, BLUE], (2, 20))


def test_related_packs_may_name_each_other_and_share_animations(folder):
    for own, other in ("st", "ts"):
        meta = {"image": f"{own}.png", "related_multi_packs": [f"{other}.json", f"./{own}.json"]}
        frames = {own: entry(0, 0, 2, 2, anchor={"x": 0, "y": 0.5})}
        write(folder / f"{own}.json", {"frames": frames, "animations": {"go": ["t", "s", "t"]}, "meta": meta})
    sprite = load_sprite(folder / "s.json")
    assert (colors(sprite), sprite.actions["go"].frames, sprite.anchor_of("t")) == (
        [RED, BLUE],
        (1, 0, 1),
        (0, 1),
    )


def test_polygon_packing_leaves_the_neighbours_out(folder):
    frame = entry(0, 0, 4, 2, verticesUV=[[0, 0], [2, 0], [2, 2], [0, 2]], triangles=[[0, 1, 2], [0, 3, 2]])
    sprite = load(folder, "s.json", {"frames": {"a": frame}, "meta": META})
    assert_same(sprite.image(), np.hstack([solid(RED), solid(CLEAR)]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.json", {"frames": {"a": entry(0, 0, 1, 1)}, "meta": {**META, "scale": "0.5"}}, "scale 0.5"),
        (
            "s.json",
            {"frames": {"a": entry(0, 0, 1, 1)}, "meta": {**META, "size": {"w": 8, "h": 4}}},
            "8x4.*4x2",
        ),
        ("s.atlas", "s.png\na\nbounds:0,0,2,2\nsplit:2,1,1,1", "nine-slice borders are left out"),
    ],
)
def test_what_is_not_honoured_is_a_warning(folder, name, content, message):
    with pytest.warns(EcsSpritesWarning, match=message):
        assert colors(load(folder, name, content)) == [RED]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.json", {"frames": {"a": {"frame": {"x": 0}}}, "meta": META}, r"frames\.a\.frame: needs y"),
        (
            "s.json",
            {"frames": {"a": entry(0, 0, 1, 1)}, "animations": {"go": ["b"]}, "meta": META},
            "go: unknown",
        ),
        ("s.json", {"frames": {}, "meta": {"ecs_sprites": {"format": 2}}}, "format 2 is newer"),
        ("s.xml", '<TextureAtlas><SubTexture name="a" x="1,5"/></TextureAtlas>', r"a\.x: expected a number"),
        ("s.xml", '<TextureAtlas><sprite n="a"/></TextureAtlas>', "generic XML"),
        ("s.atlas", "s.png\na\nbounds:0,0,1,1\nrotate:45", r"atlas:4: a\.rotate: .*90 degrees"),
        ("s.atlas", "s.png\na\nbounds:0,0,1", r"atlas:3: a\.bounds: expected 4"),
        ("s.atlas", "s.png\na\nbounds:0,0,1,1\nb", "atlas:4: region b needs bounds"),
    ],
)
def test_mistakes_are_located(folder, name, content, message):
    with pytest.raises(FileError, match=message):
        load(folder, name, content)


def test_starling_pivots_carry_on_and_overhanging_frames_lose_nothing(folder):
    text = """<TextureAtlas imagePath="s.png">
        <SubTexture name="a0000" x="0" y="0" width="2.0" height="2" pivotX="0.5" pivotY="3"/>
        <SubTexture name="a0001" x="0" y="0" width="0" height="0" frameWidth="2" frameHeight="2"/>
        <SubTexture name="b" x="0" y="0" width="4" height="2" frameX="1" frameWidth="2" frameHeight="2"/>
    </TextureAtlas>"""
    with pytest.warns(EcsSpritesWarning, match="overhangs"):
        sprite = load(folder, "s.xml", text)
    assert [sprite.anchor_of(n) for n in range(3)] == [(0.5, 3), (0.5, 3), (2, 1)]
    assert (colors(sprite), sprite.image("b").size) == ([RED, CLEAR, RED], (4, 2))


def test_libgdx_indices_pages_and_premultiplied_alpha(folder):
    save(folder / "p.png", solid((100, 50, 0, 100)))
    text = "s.png\ngo\nindex:10\nbounds:0,0,1,1\n\np.png\n\tpma: true\ngo\n\tindex: 2\n\tbounds: 0, 0, 1, 1\n"
    sprite = load(folder, "s.atlas", text, actions={"one": {"frames": "go_10"}, "all": {"frames": "go"}})
    assert (sprite.frame_names, colors(sprite)) == (["go", "go"], [RED, (255, 127, 0, 100)])
    assert [action.frames for action in sprite.actions.values()] == [(0,), (1, 0), (1, 0)]


def test_our_own_metadata_rules(folder):
    action = Action([1, 0], holds=[2, 3], mode="once", markers={"hit": 1})
    ours = {
        "format": 1,
        "name": "hero",
        "filter": "linear",
        "frames": [{"key": key, "name": "x", "anchor": [1, 7]} for key in ("f2", "f1", "f2")],
        "actions": {"go": action.options()},
        "boxes": {"hit": {"2": [1, 2, 3, 4]}},
        "points": {"hand": {"0": [1, 2]}},
        "body": None,
        "machine": {"transitions": [{"to": "go", "trigger": "t"}]},
    }
    frames = {"f1": entry(0, 0, 2, 2), "f2": entry(2, 0, 2, 2)}
    sprite = load(folder, "s.json", {"frames": frames, "meta": {**META, "ecs_sprites": ours}})
    assert (sprite.name, sprite.filter, sprite.frame_names) == ("hero", "linear", ["x"] * 3)
    assert (colors(sprite), sprite.anchor_of(1), sprite.actions) == (
        [BLUE, RED, BLUE],
        (1, 7),
        {"go": action},
    )
    assert (sprite.boxes, sprite.points) == ({"hit": {2: (1, 2, 3, 4)}}, {"hand": {0: (1, 2)}})
    assert (sprite.body, sprite.machine.triggers) == (None, ("t",))
    ours["actions"]["go"]["step_rate"] = None
    with pytest.raises(EcsSpritesError, match=r"meta\.ecs_sprites\.actions\.go\.step_rate: expected"):
        load(folder, "s.json", {"frames": frames, "meta": {**META, "ecs_sprites": ours}})


def test_texturepacker_samples_equal_their_originals(samples):
    folder = samples / "texturepacker"
    pairs = [(folder / "array-rotated/Sprite.json", folder / "array-rotated/Sprite")]
    for name in ("coin", "hero", "npc_01"):
        pairs.append(
            (folder / f"phaser-textures/generated/{name}.json", folder / f"phaser-textures/sources/{name}")
        )
    for atlas, originals in pairs:
        sprite = load_sprite(atlas)
        assert len(sprite.frames) == len(list(originals.glob("*.png")))
        for name in sprite.frame_names:
            assert_same(sprite.image(name), opened(originals / f"{name.removesuffix('.png')}.png"))


def difference(image, other):
    """The mean error of two pictures that were resized or quantised apart."""
    a, b = visible(image), visible(other.convert("RGBA").resize(image.size))
    return np.abs(a[..., :3] * a[..., 3:] - b[..., :3] * b[..., 3:]).mean() / 255


@pytest.mark.filterwarnings("ignore:.*scale")
def test_pixi_samples_agree_with_each_other(samples):
    plain = load_sprite(samples / "texturepacker/pixi-building/building1-0.json")
    assert (len(plain.frames), plain.actions["star"].frames) == (5, (0, 1, 2, 3))
    for name in ("building1-1", "building1", "building1@2x"):
        sprite = load_sprite(samples / f"texturepacker/pixi-building/{name}.json")
        assert max(difference(sprite.image(f"star{n}.png"), plain.image(n - 1)) for n in range(1, 5)) < 3


def test_libgdx_samples_rebuild_the_plain_atlas(samples):
    def in_order(sprite):
        return sorted(range(12), key=lambda n: (sprite.frames[n].name, sprite.frames[n].index))

    plain = load_sprite(samples / "libgdx/robot-old-syntax/singlePage/SinglePageAtlasMap.atlas")
    paths = list((samples / "libgdx").glob("*/*/*.atlas"))
    assert (len(paths), plain.image().size) == (5, (192, 256))
    for sprite in map(load_sprite, paths):
        assert [sprite.frames[n].index for n in sprite.actions["robot_walk"].frames] == list(range(8))
        for mine, theirs in zip(in_order(sprite), in_order(plain), strict=True):
            assert_same(sprite.image(mine), plain.image(theirs))


def test_starling_samples(samples):
    small, large = (
        load_sprite(samples / f"starling/starling-demo/{size}/atlas.xml") for size in ("1x", "2x")
    )
    assert len(small.actions["flight"].frames) == 14
    assert max(difference(small.image(name), large.image(name)) for name in small.frame_names) < 8
    with pytest.warns(EcsSpritesWarning, match=r"sheet\.png"):
        assert (
            len(load_sprite(samples / "starling/kenney-wrong-imagepath/spritesheet_stone.xml").frames) == 55
        )


def test_the_kenney_sheet_matches_its_loose_files(samples):
    sheet = load_sprite(samples / "starling/kenney-space-shooter/sheet.xml")
    loose = load_sprite(samples / "loose/kenney-space-shooter")
    assert (len(sheet.frames), len(loose.frames)) == (294, 298)
    for name in sheet.frame_names:
        if "_damage" not in name:
            assert difference(sheet.image(name), loose.image(name.removesuffix(".png"))) < 8
