import configparser
import io

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import EcsSpritesWarning, FileError
from tests.assets.art import BLUE, CLEAR, GREEN, RED, apng, assert_same, colors, gif, opened, solid, write


def test_short_or_missing_delays_and_no_loop_block(tmp_path):
    data = gif((1, 1), [([[1]], 0, 0, delay, 0) for delay in (None, 0, 1, 2, 50)])
    action = load_sprite(write(tmp_path / "a.gif", data)).actions["default"]
    assert (action.durations, action.mode) == ((0.1, 0.1, 0.1, 0.02, 0.5), "once")


@pytest.mark.parametrize(("repeats", "passes"), [(0, None), (1, 2), (4, 5), (65535, None)])
def test_a_gif_loop_count_is_of_further_passes(tmp_path, repeats, passes):
    data = gif((1, 1), [([[1]], 0, 0, 5, 0)] * 2, repeats)
    action = load_sprite(write(tmp_path / "a.gif", data)).actions["default"]
    assert (action.mode, action.repeat) == ("loop", passes)


@pytest.mark.parametrize(("disposal", "left"), [(0, GREEN), (1, GREEN), (2, CLEAR), (3, RED)])
def test_gif_disposal(tmp_path, disposal, left):
    pictures = [([[1, 1]], 0, 0, 5, 1), ([[2]], 0, 0, 5, disposal), ([[0, 3, 3]], 0, 0, 5, 0)]
    sprite = load_sprite(write(tmp_path / "a.gif", gif((2, 1), pictures)))
    assert (colors(sprite), colors(sprite, (1, 0))) == ([RED, GREEN, left], [RED, RED, BLUE])


def test_timing_options_apply_to_an_animated_image(tmp_path):
    path = write(tmp_path / "a.gif", gif((1, 1), [([[1]], 0, 0, 5, 0)] * 2))
    action = load_sprite(path, fps=4, mode="loop").actions["default"]
    assert (action.durations, action.endless) == ((0.25, 0.25), True)
    assert list(load_sprite(path, actions={"own": {"frames": 1}}).actions) == ["own"]


def test_pygif(samples):
    answers = sorted((samples / "gif/pygif").glob("*.conf"))
    assert len(answers) == 20
    for answer in answers:
        config = configparser.ConfigParser()
        config.read(answer)
        sprite = load_sprite(answer.with_suffix(".gif"))
        expected = [config[name] for name in config["config"]["frames"].split(",")]
        shown = list(range(len(sprite.frames)))
        if answer.stem in ("animation-multi-image", "dispose-restore-previous"):
            shown = [n for n in shown if sprite.frames[n].duration != 0.1]  # the suite merges the others
            assert len(shown) < len(sprite.frames)
        for number, frame in zip(shown, expected, strict=True):
            shape = (int(config["config"]["height"]), int(config["config"]["width"]), 4)
            assert_same(
                sprite.image(number), np.fromfile(answer.parent / frame["pixels"], "u1").reshape(shape)
            )
            if len(expected) > 1:
                assert sprite.frames[number].duration == int(frame.get("delay", "10")) / 100
                assert sprite.actions["default"].endless == (config["config"]["loop-count"] == "infinite")


def test_gifs_from_artists_agree_with_pillow(samples):
    paths = [
        *(samples / "gif/pixelboy-fx").glob("*.gif"),
        samples / "webp/rotating-squares/rotating-squares.gif",
    ]
    for path in paths:
        sprite = load_sprite(path)
        with Image.open(path) as image:
            assert len(sprite.frames) == image.n_frames > 1
            for number in range(image.n_frames):
                image.seek(number)
                assert_same(sprite.image(number), image)


def test_apng_blends_partial_alpha_and_disposes(tmp_path):
    pictures = [
        (solid((255, 0, 0, 128)), 0, 0, 10, 0, 0),
        (solid((0, 0, 255, 128), 1, 1), 0, 0, 0, 2, 1),
        (solid(GREEN, 1, 1), 1, 1, 30, 1, 0),
        (solid(CLEAR), 0, 0, 40, 0, 1),
    ]
    sprite = load_sprite(write(tmp_path / "a.png", apng((2, 2), pictures, plays=3)))
    half_red = (255, 0, 0, 128)
    assert colors(sprite) == [half_red, (85, 0, 170, 192), half_red, half_red]
    assert colors(sprite, (1, 1)) == [half_red, half_red, GREEN, CLEAR]
    action = sprite.actions["default"]
    assert (action.durations, action.repeat) == ((0.01, 0, 0.03, 0.04), 3)


def test_an_apng_with_no_delays_warns_and_one_cut_short_is_refused(tmp_path):
    data = apng((2, 2), [(solid(RED), 0, 0, 0, 0, 0)] * 2)
    with pytest.warns(EcsSpritesWarning, match="delay of 0"):
        assert load_sprite(write(tmp_path / "a.png", data)).actions["default"].durations == (0.1, 0.1)
    with pytest.raises(FileError, match="1 of its 2 frames"):
        load_sprite(write(tmp_path / "a.png", data[: data.rindex(b"fcTL") - 4]))


def test_apng_dispose_and_blend_samples(samples):
    paths = sorted((samples / "apng/wpt-dispose-blend").glob("*.png"))
    assert len(paths) == 6
    for path in paths:
        sprite = load_sprite(path)
        answers = sorted((path.parent / "expected").glob(f"{path.name}.anim_*"))
        for number, answer in zip(range(len(sprite.frames)), answers, strict=True):
            assert_same(sprite.image(number), opened(answer))


@pytest.mark.parametrize(
    ("name", "durations", "mode"),
    [
        ("delay", (0.5, 1, 0.5, 1), "loop"),
        ("delay_round", (0.5, 1), "loop"),
        ("delay_zero_denom", (0.5, 1), "loop"),
        ("delay_zero_numer", (0, 0, 0.5, 1), "loop"),
        ("num_plays", (1, 1), "loop"),
        ("num_plays_1", (1, 1), "once"),
    ],
)
def test_apng_timing_samples(samples, name, durations, mode):
    action = load_sprite(samples / f"apng/pillow-timing/{name}.png").actions["default"]
    assert (action.durations, action.mode) == (durations, mode)


def test_an_apng_default_image_is_not_a_frame(samples):
    assert colors(load_sprite(samples / "apng/pillow-timing/single_frame_default.png")) == [GREEN]


def test_webp_frames_times_and_plays(tmp_path):
    first, *rest = (Image.fromarray(solid(color)) for color in (RED, CLEAR, BLUE))
    first.save(
        tmp_path / "a.webp", save_all=True, append_images=rest, duration=[30, 70, 200], loop=2, lossless=True
    )
    sprite = load_sprite(tmp_path / "a.webp")
    action = sprite.actions["default"]
    assert (colors(sprite), action.durations, action.repeat) == ([RED, CLEAR, BLUE], (0.03, 0.07, 0.2), 2)


def test_webp_samples(samples):
    for name, count in (("random_lossless", 3), ("random_lossy", 4)):
        sprite = load_sprite(samples / f"webp/noise/{name}.webp")
        assert len(sprite.frames) == count
        for number in range(count):
            answer = opened(samples / f"webp/noise/expected/{name}-{number + 1}.png")
            # These two answers are up to 1 darker than the opaque, lossless pictures stored in the file.
            assert_same(sprite.image(number), answer, within=name == "random_lossless" and number > 0)
    assert len(load_sprite(samples / "webp/rotating-squares/rotating-squares.webp").frames) == 9


def test_an_open_pillow_animation_is_read_whole_or_at_its_frame(tmp_path):
    path = write(tmp_path / "a.gif", gif((1, 1), [([[1]], 0, 0, 5, 0), ([[2]], 0, 0, 5, 0)]))
    for source in (path, io.BytesIO(path.read_bytes())):
        with Image.open(source) as image:
            assert colors(load_sprite(image)) == [RED, GREEN]
            image.seek(1)
            assert colors(load_sprite(image)) == [GREEN]


def test_junk_at_the_end_of_a_gif_is_a_warning(tmp_path):
    with pytest.warns(EcsSpritesWarning, match="only the pictures before"):
        assert colors(
            load_sprite(write(tmp_path / "a.gif", gif((1, 1), [([[1]], 0, 0, 5, 0)])[:-1] + b"junk"))
        ) == [RED]
