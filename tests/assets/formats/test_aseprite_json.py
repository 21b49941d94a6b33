import pytest

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesWarning, FileError
from tests.assets.art import assert_same, entry, noise, placed, rect, save, write

PAGE = noise(12, 8)


@pytest.fixture
def load(tmp_path):
    def load(frames, tags=(), **meta):
        if isinstance(frames, list):
            frames = [entry(0, 0, 1, 1, filename=name, duration=50) for name in frames]
        tags = [dict(zip(("name", "from", "to", "direction", "repeat"), tag, strict=False)) for tag in tags]
        save(tmp_path / "s.png", PAGE)
        document = {"frames": frames, "meta": {"image": "s.png", "frameTags": tags, **meta}}
        return load_sprite(write(tmp_path / "s.json", document))

    return load


def frames_of(sprite):
    return {name: list(action.frames) for name, action in sprite.actions.items()}


@pytest.mark.filterwarnings("ignore:.*names its image")
def test_sample_sheets_equal_their_sources(samples):
    sources = [path for path in (samples / "aseprite-json").glob("*/*.ase*") if path.suffix != ".json"]
    assert len(sources) == 7
    for source in sources:
        native, sheet = load_sprite(source), load_sprite(next(source.parent.glob(f"{source.stem}.*json")))
        assert (sheet.actions, sheet.boxes, len(sheet.frames)) == (
            native.actions,
            native.boxes,
            len(native.frames),
        )
        for number in range(len(native.frames)):
            assert_same(sheet.image(number), native.image(number))


def test_a_sample_without_tags(samples):
    action = load_sprite(samples / "aseprite-json/pixi-durations/0123456789.json").actions["default"]
    assert (action.frames, len(set(action.durations)), action.endless) == (tuple(range(10)), 10, True)


def test_directions_and_repeats(load):
    tags = [("a", 0, 2, "pingpong_reverse", "2"), ("b", 0, 1, "reverse", "0"), ("c", 1, 2, "forward", "1")]
    a, b, c = load(["0", "1", "2"], tags).actions.values()
    assert [a.frame_at(0.05 * n + 0.01) for n in range(6)] == [2, 1, 0, 1, 2, 2]
    assert (b.endless, b.frame_at(0), c.mode, c.frames) == (True, 1, "once", (1, 2))


def test_a_tag_past_the_last_frame(load):
    with pytest.raises(FileError, match="tag 'run' covers frames 1 to 2"):
        load(["a 0.ase", "a 1.ase"], [("run", 1, 2)])


def test_inner_padding_enlarges_only_the_frame(load):
    padded = {**entry(0, 0, 3, 2, (9, 9), (4, 5), duration=10), "frame": rect(1, 0, 7, 6)}
    assert_same(load({"a": padded}).image(), placed(PAGE[2:4, 3:6], (9, 9), (4, 5)))


def test_a_slice_key_holds_and_its_pivot_is_relative(load):
    keys = [{"frame": n, "bounds": rect(n, 2, 3, 4), "pivot": {"x": 1, "y": 1}} for n in (0, 2)]
    sprite = load(["0", "1", "2"], slices=[{"name": "hit", "keys": keys}])
    assert sprite.boxes == {"hit": {0: (0, 2, 3, 4), 1: (0, 2, 3, 4), 2: (2, 2, 3, 4)}}
    assert [sprite.anchor_of(n) for n in range(3)] == [(1, 3), (1, 3), (3, 3)]


TWO = ["bat 0.ase", "bat 1.ase", "bat 2.ase", "cat 0.ase", "cat 1.ase"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("names", "tags", "expected"),
    [
        (TWO, [("fly", 0, 1), ("die", 2, 2), ("sit", 0, 1)], {"fly": [0, 1], "die": [2], "sit": [3, 4]}),
        (TWO, [("go", 0, 2), ("go", 0, 1)], {"bat/go": [0, 1, 2], "cat/go": [3, 4]}),
        (TWO, [("cat_go", 0, 1)], {"cat_go": [3, 4]}),
        (TWO, [("bat", 0, 2), ("cat", 0, 1)], {"bat": [0, 1, 2], "cat": [3, 4]}),
        (TWO, [("bat", 0, 2), ("cat", 3, 4)], {"bat": [0, 1, 2], "cat": [3, 4]}),
        (TWO, [], {"bat": [0, 1, 2], "cat": [3, 4]}),
        (
            ["a (x) 0.ase", "a (x) 1.ase", "a (y) 0.ase", "a (y) 1.ase"],
            [("go", 1, 1)],
            {"x/go": [1], "y/go": [3]},
        ),
        (["a #x 0.ase", "a #x 1.ase", "a #y 0.ase"], [("x", 1, 2), ("y", 2, 2)], {"x": [0, 1], "y": [2]}),
    ],
)
def test_tags_count_within_each_sprite(load, names, tags, expected):
    assert frames_of(load(names, tags)) == expected


def test_tags_that_could_be_anyones_are_a_warning(load):
    with pytest.warns(EcsSpritesWarning, match="does not say whose each tag is"):
        assert frames_of(load(TWO, [("go", 0, 1)])) == {"go": [0, 1]}


def test_keys_that_a_json_tool_has_sorted_keep_their_frame_order(load):
    frames = {f"a {n}.ase": entry(n, 0, 1, 1, duration=10 + n) for n in range(12)}
    sprite = load(dict(sorted(frames.items())), [("go", 1, 2)])
    assert (sprite.frame_names, sprite.actions["go"].durations) == (list(frames), (0.011, 0.012))
