import numpy as np
import pytest
from PIL import Image, ImageSequence

import ecs_sprites as es
from ecs_sprites.render import recording
from ecs_sprites.render.recording import record
from tests.render.helper import noise, world_with


def moving(background="black"):
    world = world_with((140, 8), background, art=noise(4, 4))
    world.spawn("art", velocity=(60, 0))
    return world


def frames_of(path):
    with Image.open(path) as image:
        return [(frame.convert("RGBA"), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png", ".APNG"])
@pytest.mark.parametrize(("duration", "fps"), [(1, 30), (0.7, 60), (0.5, 240), (2, 7), (0.33, 24)])
def test_the_total_time_is_kept_and_no_frame_is_too_short_for_a_browser(tmp_path, suffix, duration, fps):
    world, path = moving(), tmp_path / f"out{suffix}"
    record(world, path, duration, fps, "software")
    delays = [delay for _, delay in frames_of(path)]
    assert sum(delays) == pytest.approx(duration * 1000, abs=0.5)
    assert min(delays) > 10
    assert world.time == pytest.approx(duration, abs=1 / 60)


@pytest.mark.parametrize("suffix", [".gif", ".webp", ".png"])
@pytest.mark.parametrize("background", ["navy", "transparent"])
def test_each_frame_is_the_picture_of_its_time(tmp_path, suffix, background):
    assert record(moving(background), tmp_path / f"out{suffix}", 0.5, 10, "software", scale=2) == 5
    world = moving(background)
    for image, _ in frames_of(tmp_path / f"out{suffix}"):
        expected = world.render_array("software").repeat(2, axis=0).repeat(2, axis=1)
        pixels = np.array(image)
        pixels[pixels[..., 3] == 0] = 0
        assert np.array_equal(pixels, expected)
        world.step(0.1)


def test_a_world_that_holds_still_keeps_its_time_too(tmp_path):
    record(world_with(), tmp_path / "still.gif", 2, 10, "software")
    assert sum(delay for _, delay in frames_of(tmp_path / "still.gif")) == 2000


def test_progress_is_shown(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("ecs_sprites.progress._QUIET_SECONDS", 0)
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    recording.record(moving(), tmp_path / "out.gif", 0.2, 10, "software")
    assert "recording: " in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "duration", "fps", "message"),
    [
        ("out.mp4", 1, 30, "gif"),
        ("out.gif", 0, 30, "duration"),
        ("out.gif", 1, float("nan"), "fps"),
        ("out.gif", 80_000, 50, "limit"),
        ("missing/out.gif", 1, 30, "cannot write"),
    ],
)
def test_a_bad_request_is_refused_before_the_world_runs(tmp_path, name, duration, fps, message):
    world = moving()
    with pytest.raises(es.EcsSpritesError, match=message):
        record(world, tmp_path / name, duration, fps, "software")
    assert world.steps == 0
    assert not list(tmp_path.iterdir())
