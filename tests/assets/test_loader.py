import pickle

import numpy as np
import pytest

from ecs_sprites.assets.action import Action
from ecs_sprites.assets.fonts import built_in_font
from ecs_sprites.assets.loader import load_sprite, load_sprite_from
from ecs_sprites.assets.options import SPRITE_SPEC
from ecs_sprites.errors import EcsSpritesError, EcsSpritesWarning, InvalidValueError
from tests.assets import ase
from tests.assets.art import BLUE, CLEAR, GREEN, RED, assert_same, colors, gif, noise, save, solid, write

SHEET = noise(16, 12)


def frames_of(sprite):
    return {name: list(action.frames) for name, action in sprite.actions.items()}


def test_natural_order_and_only_images(tmp_path):
    for number in (100, 2, 10, 1):
        save(tmp_path / f"f{number}.png", solid((number, 0, 0, 255)))
    for junk in ("Thumbs.db", ".DS_Store", "._f1.png", "notes.txt"):
        write(tmp_path / junk, b"junk")
    for source in (tmp_path, tmp_path / "*", tmp_path / "*.png", tmp_path / "**" / "f*.png"):
        sprite = load_sprite(source)
        assert sprite.frame_names == ["f1", "f2", "f10", "f100"]
        assert [color[0] for color in colors(sprite)] == [1, 2, 10, 100]
        assert frames_of(sprite) == {"f": [0, 1, 2, 3]}


def test_a_list_keeps_its_order_and_brackets_may_be_literal(tmp_path):
    save(tmp_path / "b [old].png", solid(RED))
    save(tmp_path / "a.png", solid(BLUE, 3, 5))
    sprite = load_sprite_from(tmp_path, ["b [old].png", "a.png"], {})
    assert (sprite.frame_names, sprite.image("a").size, sprite.actions) == (["b [old]", "a"], (3, 5), {})


def test_numbered_files_and_folders_become_actions(tmp_path):
    for name in ("idle/0", "idle/1", "jump (1)", "jump (2)", "logo", "run/run_01", "run/run_02"):
        save(tmp_path / f"{name}.png", solid(RED))
    sprite = load_sprite(tmp_path, fps=4, actions={"run": {"fps": 20}})
    assert list(frames_of(sprite).items()) == [("run", [5, 6]), ("idle", [0, 1]), ("jump", [2, 3])]
    assert [action.fps for action in sprite.actions.values()] == [20, 4, 4]
    assert frames_of(load_sprite(tmp_path / "idle")) == {"default": [0, 1]}


def test_a_list_of_files_numbered_downwards_plays_as_listed(tmp_path):
    paths = [save(tmp_path / f"f{number}.png", solid(RED)) for number in (3, 1, 2)]
    assert frames_of(load_sprite(paths)) == {"f": [0, 1, 2]}


def test_a_folder_of_animations_has_an_action_for_each(tmp_path):
    for name in ("idle", "run"):
        write(tmp_path / f"{name}.gif", gif((1, 1), [([[1]], 0, 0, 5, 0), ([[2]], 0, 0, 7, 0)], 0))
    sprite = load_sprite(tmp_path)
    assert frames_of(sprite) == {"idle": [0, 1], "run": [2, 3]}
    assert sprite.actions["run"].durations == (0.05, 0.07)


def test_several_arrays_are_an_animation():
    for source in ([solid(RED), solid(BLUE)], np.stack([solid(RED), solid(BLUE)])):
        sprite = load_sprite(source)
        assert (colors(sprite), sprite.frame_names) == ([RED, BLUE], ["0", "1"])
        assert frames_of(sprite) == {"default": [0, 1]}


def test_a_blank_frame_is_kept_with_its_time():
    sheet = np.hstack([solid(RED), solid(CLEAR), solid(BLUE)])
    sprite = load_sprite(sheet, grid=2, actions={"blink": {"frames": "0-2", "durations": [0.1, 0.5, 0.1]}})
    assert colors(sprite) == [RED, CLEAR, BLUE]
    assert sprite.actions["blink"].frame_at(0.55) == 1


def test_margin_and_spacing():
    sheet = noise(54, 36)
    sprite = load_sprite(sheet, grid=(16, 16), margin=1, spacing=2)
    assert (len(sprite.frames), sprite.actions) == (6, {})
    assert_same(sprite.image(2), sheet[1:17, 37:53])
    assert_same(sprite.image(3), sheet[19:35, 1:17])


def test_ragged_rows_from_an_origin():
    sprite = load_sprite(
        SHEET, grid=3, origin=(2, 5), rows=[3, 4], actions={"a": {"frames": [[3, 1], [0, 1]]}}
    )
    assert (len(sprite.frames), frames_of(sprite)) == (7, {"a": [6, 3]})
    assert_same(sprite.image(6), SHEET[8:11, 11:14])


def test_a_grid_continues_over_several_images():
    second = noise(8, 8, seed=1)
    sprite = load_sprite([SHEET, second], grid=4, actions={"a": {"frames": [[1, 3]]}})
    assert (len(sprite.frames), frames_of(sprite)) == (16, {"a": [13]})
    assert_same(sprite.image(13), second[:4, 4:])
    assert_same(load_sprite([SHEET, second], grid=4, rows=[1, 0, 1, 2]).image(3), second[:4, 4:])


def test_grid_samples(samples):
    caveman = load_sprite(samples / "grid/caveman/caverman.png", grid=(97, 71))
    assert [frame.pixels[..., 3].any() for frame in caveman.frames] == [True] * 40 + [False] * 2
    ninja = load_sprite(samples / "grid/ninja/1.png", grid=16, actions={"down": {"frames": [[0, "0-3"]]}})
    assert (len(ninja.frames), frames_of(ninja)) == (28, {"down": [0, 4, 8, 12]})


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"rects": [[10, 0, 7, 5]]}, "7x5.*16x12"),
        ({"rects": [[-1, 0, 7, 5]]}, "7x5.*16x12"),
        ({"parts": {"a": [0, 8, 7, 5]}}, "7x5.*16x12"),
        ({"grid": [17, 4]}, "17x4.*16x12"),
        ({"grid": 4, "rows": [5]}, "4x4.*16x12"),
        ({"grid": 4, "rows": [1, 1, 1, 1]}, "4x4.*16x12"),
    ],
)
def test_outside_the_image_is_an_error_with_both_sizes(options, sizes):
    with pytest.raises(InvalidValueError, match=sizes):
        load_sprite(SHEET, **options)


def test_rects_and_parts():
    assert_same(load_sprite(SHEET, rects=[(0, 0, 1, 1), (2, 3, 4, 5)]).image(1), SHEET[3:8, 2:6])
    numbered = load_sprite(SHEET, parts={"10": [0, 0, 1, 1], "2": [1, 1, 2, 2]})
    assert (numbered.frame_names, numbered.actions) == (["2", "10"], {})
    assert load_sprite(SHEET, parts=[[0, 0, 1, 1], [1, 1, 2, 2]]).image("1").size == (2, 2)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("p.toml", '[parts]\nhead = [1, 2, 3, 4]\nleg = { rect = [0, 0, 4, 6], anchor = "top" }'),
        ("p.toml", "head = [1, 2, 3, 4]\nleg = { rect = [0, 0, 4, 6], anchor = [2, 0] }"),
        ("p.json", '{"head": [1, 2, 3, 4], "leg": {"rect": [0, 0, 4, 6], "anchor": "top"}}'),
    ],
)
def test_a_parts_file(tmp_path, name, text):
    write(tmp_path / name, text)
    sprite = load_sprite_from(tmp_path, SHEET, {"parts": name})
    assert_same(sprite.image("head"), SHEET[2:6, 1:4])
    assert (sprite.anchor_of("head"), sprite.anchor_of("leg")) == ((1.5, 2), (2, 0))


def test_a_mistake_in_a_parts_file_names_that_file(tmp_path):
    with pytest.raises(InvalidValueError, match=r"^parts: .*p\.toml: head: expected"):
        load_sprite(SHEET, parts=write(tmp_path / "p.toml", "head = [1, 2]"))


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        (2, [2]),
        ("2", [2]),
        ("idle", [3]),
        ("1-3", [1, 2, 3]),
        ("3-1", [3, 2, 1]),
        ("run_*", [2, 1, 0]),
        ("run_1", [2]),
        (["idle", "0-1", 0], [3, 0, 1, 0]),
        (range(2), [0, 1]),
        (np.array([1, 0]), [1, 0]),
    ],
)
def test_picking_frames(wanted, expected):
    parts = dict.fromkeys(("run_10.png", "run_2.png", "run_1.png", "idle"), (0, 0, 1, 1))
    assert frames_of(load_sprite(SHEET, parts=parts, actions={"a": {"frames": wanted}})) == {"a": expected}


def test_a_grid_is_animated_only_when_asked():
    assert load_sprite(SHEET, grid=8, fps=5).actions == {"default": Action([0, 1], fps=5)}
    own = {"a": {"frames": 0}, "b": {"frames": 1, "durations": 2, "mode": "loop"}, "c": Action([1, 0], fps=3)}
    assert load_sprite(SHEET, grid=8, fps=5, mode="once", actions=own).actions == {
        "a": Action([0], fps=5, mode="once"),
        "b": Action([1], durations=2),
        "c": Action([1, 0], fps=3),
    }


@pytest.fixture
def tagged(tmp_path):
    first = [ase.layer(), ase.cel(0, solid(RED)), ase.tags(("a", 0, 1, 0, 3), ("b", 1, 2, 0, 1))]
    first.append(ase.slice_("hit", [(0, 0, 0, 1, 1)], pivot=(1, 1)))
    return write(tmp_path / "t.ase", ase.file((2, 2), first, [], [], durations=[10, 20, 30]))


def test_overriding_what_a_file_brought(tagged):
    changes = {"c": {"frames": "2-0"}, "b": {"fps": 4, "markers": {"step": 1}}, "a": {"mode": "loop"}}
    sprite = load_sprite(tagged, actions=changes, anchor="bottom")
    assert list(sprite.actions.items()) == [
        ("a", Action([0, 1], durations=[0.01, 0.02])),
        ("b", Action([1, 2], fps=4, mode="once", markers={"step": 1})),
        ("c", Action([2, 1, 0], durations=[0.03, 0.02, 0.01])),
    ]
    assert (load_sprite(tagged).anchor_of(0), sprite.anchor_of(0)) == ((1, 1), (1, 2))


def test_timing_that_changes_nothing_is_a_warning(tagged):
    with pytest.warns(EcsSpritesWarning, match="fps has no effect"):
        assert load_sprite(tagged, fps=3).actions == load_sprite(tagged).actions


def test_each_action_may_have_its_own_source(tmp_path):
    save(tmp_path / "idle.png", np.hstack([solid(RED), solid(GREEN)]))
    save(tmp_path / "run.png", np.hstack([solid(BLUE), solid(RED), solid(BLUE)]))
    actions = {"idle": {"source": "idle.png"}, "run": {"source": "run.png", "frames": "1-0", "fps": 3}}
    sprite = load_sprite_from(tmp_path, None, {"grid": 2, "actions": actions})
    assert colors(sprite) == [RED, GREEN, BLUE, RED, BLUE]
    assert frames_of(sprite) == {"idle": [0, 1], "run": [3, 2]}


def test_boxes_points_body_and_machine_survive_a_changed_copy_and_pickling():
    first = load_sprite(
        SHEET,
        grid=(4, 12),
        actions={"idle": {"frames": 0}, "hit": {"frames": "1-3"}},
        boxes={"hurt": [0, 0, 4, 9], "sword": {"1-2": [1, 2, 3, 4], 3: (5, 6, 7, 8)}},
        points={"hand": {"0": [1, 2.5]}},
        body=[1, 1, 2, 2],
        machine={"transitions": [{"to": "hit", "trigger": "go"}]},
        anchor=(1, 2),
    )
    second = pickle.loads(pickle.dumps(load_sprite(first, filter="linear", points={"eye": (0, 0)})))
    assert second.boxes == {
        "hurt": dict.fromkeys(range(4), (0, 0, 4, 9)),
        "sword": {1: (1, 2, 3, 4), 2: (1, 2, 3, 4), 3: (5, 6, 7, 8)},
    }
    assert (second.points["hand"], second.body, second.anchor) == ({0: (1, 2.5)}, (1, 1, 2, 2), (1, 2))
    assert (second.machine.triggers, second.filter, second.actions) == (("go",), "linear", first.actions)
    assert (first.filter, list(first.points)) == ("nearest", ["hand"])


@pytest.mark.parametrize(
    ("options", "key", "message"),
    [
        ({"gird": 4}, ("gird",), "did you mean grid"),
        ({"anchor": "botom"}, ("anchor",), "did you mean bottom"),
        ({"margin": 1}, ("margin",), "needs grid"),
        ({"layers": "a"}, ("layers",), "only .aseprite"),
        ({"fps": 1, "holds": 2}, ("holds",), "only one"),
        ({"actions": {"run": {"frames": 0, "fps": 0}}}, ("actions", "run", "fps"), "at least"),
        ({"actions": {"run": {"frames": []}}}, ("actions", "run", "frames"), "at least one frame"),
        ({"actions": {"run": {"frames": 0, "durations": 0}}}, ("actions", "run", "durations"), "0 seconds"),
        ({"actions": {"run": {"frames": [0, 1]}}}, ("actions", "run", "frames", 1), "no frame 1"),
        ({"actions": {"run": {"frames": "0-99999999999"}}}, ("actions", "run", "frames"), "no frame 9"),
        ({"actions": {"run": {"frames": "x*"}}}, ("actions", "run", "frames"), "no frame matches"),
        ({"actions": {"run": {"frames": [[0, 0]]}}}, ("actions", "run", "frames", 0), "needs grid"),
        ({"grid": 4, "actions": {"a": {"frames": [[4, 0]]}}}, ("actions", "a", "frames", 0), "4 columns"),
        ({"actions": {"run": {"fps": 3}}}, ("actions", "run"), "needs frames"),
        ({"actions": {"run": {"source": "nope.png"}}}, ("actions", "run", "source"), "cannot find"),
        ({"boxes": {"hit": {"5": [0, 0, 1, 1]}}}, ("boxes", "hit", "5"), "no frame 5"),
        ({"body": [0, 0, -1, 1]}, ("body",), "negative"),
        ({"machine": {"transitions": [{"to": "x"}]}}, ("machine", "transitions", 0, "to"), "unknown action"),
    ],
)
def test_errors_have_key_paths(options, key, message):
    with pytest.raises(EcsSpritesError, match=message) as caught:
        load_sprite(SHEET, **options)
    assert caught.value.key == key


def test_a_file_with_its_own_actions_is_not_cut(tagged):
    with pytest.raises(InvalidValueError, match="grid: the source brings its own"):
        load_sprite(tagged, grid=1)


def test_every_option_is_described():
    assert [name for name, spec in SPRITE_SPEC.keys.items() if not spec.doc] == []


def test_a_loaded_sprite_and_a_list_keep_the_middles_of_their_nine_slices(tmp_path):
    slices = [ase.slice_(name, [(0, 1, 1, 4, 5)], nine_patch=True) for name in ("button", "panel")]
    file = write(tmp_path / "ui.aseprite", ase.file((8, 8), slices))
    for source, count in ((file, 1), (load_sprite(file), 1), ([file, file], 2)):
        frames = load_sprite(source, slice="button").frames
        assert [frame.nine_slice for frame in frames] == [(1, 2, 2, 2)] * count


def test_a_list_of_sprites_keeps_the_sounds_of_each():
    walk, swing = (
        load_sprite(SHEET, actions={name: {"frames": 0, "markers": {marker: 0}}}, sounds={marker: sound})
        for name, marker, sound in (("walk", "step", "thud"), ("swing", "hit", "clang"))
    )
    assert load_sprite([walk, swing]).sounds == {"step": "thud", "hit": "clang"}


def test_the_sizes_of_frames_and_texts_have_a_pairs_arithmetic():
    assert load_sprite(SHEET).frames[0].size * 2 == (32, 24)
    assert built_in_font().measure("hi") * 2 == (14, 20)
