"""Every game in scenes/, unchanged, against itself on the desktop."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import ecs_sprites as es
from ecs_sprites.app import window
from ecs_sprites.app.loop import Loop
from ecs_sprites.app.showing import VisibleScenes
from ecs_sprites.cli import main
from ecs_sprites.render.pictures import SoftwareSystem
from ecs_sprites.render.software.back_end import SoftwareFramebuffer
from ecs_sprites.web.site import zip_of

SCENES = Path(__file__).resolve().parents[2] / "scenes"
# The browser's name for a key, ours, and the frames for which it is held. Each game starts on one of them.
KEYS = [
    ("Enter", "enter", 40),
    ("Space", "space", 40),
    ("ArrowRight", "right", 30),
    ("ArrowDown", "down", 20),
]


def on_the_desktop(script, monkeypatch, keys):
    loops = []
    monkeypatch.setattr(window, "host", lambda loop, frames: loops.append(loop))
    monkeypatch.syspath_prepend(script.parent)
    runpy.run_path(str(script), run_name="__main__")
    (loop,) = loops
    framebuffer = SoftwareFramebuffer()
    scenes = VisibleScenes(loop, lambda world: SoftwareSystem(world, framebuffer))

    def frame(seconds):
        loop.advance(seconds, loop.world.display.interpolate)
        scenes.draw(loop.world.size, False)

    frame(0)
    for _, key, frames in KEYS:
        for change, count in ((loop.key_down, frames), (loop.key_up, 2)):
            if keys:
                change(key)
            for _ in range(count):
                frame(1 / 60)
    return framebuffer.pixels[..., None].view(np.uint8)[..., :3]


@pytest.mark.parametrize("script", sorted(SCENES.glob("*/game.py")), ids=lambda path: path.parent.name)
def test_keys_change_the_game_to_the_desktops_very_picture(script, visit, monkeypatch, capsys):
    played, left_alone = (on_the_desktop(script, monkeypatch, keys) for keys in (True, False))
    assert not np.array_equal(played, left_alone)
    with visit(script, viewport={"width": played.shape[1], "height": played.shape[0]}) as game:
        for key, _, frames in KEYS:
            game.page.keyboard.down(key)
            game.play(frames)
            game.page.keyboard.up(key)
            game.play(2)
        assert np.array_equal(game.canvas(), played)
        assert all(each.startswith((game.address, "blob:", "data:")) for each in game.requests)
    assert "warning" not in capsys.readouterr().err


def test_a_scene_is_a_game(visit):
    world = es.load_scene(SCENES / "showcase.toml")
    loop = Loop(world)
    for seconds in (0, *[1 / 60] * 20):
        loop.advance(seconds)
    with visit(
        SCENES / "showcase.toml", viewport=dict(zip(("width", "height"), world.size, strict=True))
    ) as game:
        game.play(20)
        assert np.array_equal(game.canvas(), world.render_array("software")[..., :3])
        assert game.page.title() == world.title


def test_the_starter_fits_in_12_mb(tmp_path, runtime):
    assert main(["new", str(tmp_path / "new")]) == 0
    assert main(["build", str(tmp_path / "new/game.py"), "--web", "-o", str(tmp_path / "site")]) == 0
    assert zip_of(tmp_path / "site").stat().st_size <= 12e6
