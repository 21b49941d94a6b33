"""A game in Chromium, against itself on one thread of the desktop.

    python -m benchmarks.web [--tiny]

It needs what tests/web needs. A frame is a step and a picture at the game's own size, and in the page also
the copy to the canvas. The two sides take turns, and each figure is the median of their frames.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from ecs_sprites.cli import main as command
from ecs_sprites.web.site import zip_of
from tests.web.browser import Visit, open_chromium, serving

SCENES = Path(__file__).resolve().parent.parent / "scenes"
# Each with the frames that come first. Enter starts Horde, and the timing ends before its idle hero dies.
SETUPS = {
    "swarm": (SCENES / "swarm.toml", 10),
    "horde": (SCENES / "horde/game.py", 120),
}
TIMED_FRAMES = """(count) => Array.from({ length: count }, () => {
  const start = performance.now();
  playFrames(1);
  return performance.now() - start;
})"""
FIRST_FRAME = """
const put = CanvasRenderingContext2D.prototype.putImageData;
CanvasRenderingContext2D.prototype.putImageData = function (...given) {
  put.apply(this, given);
  window.firstFrame ??= performance.now();
};
window.requestAnimationFrame = (frame) => ((window.nextFrame = frame), window.firstFrame || frame(0));
"""


def quietly(*arguments: object) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        assert command([str(each) for each in arguments]) == 0


def frames(
    browser: object, address: str, script: Path, warm_up: int, rounds: int
) -> tuple[float, float, int]:
    """Milliseconds on the desktop and in the page, and how many entities there are."""
    import runpy

    import ecs_sprites as es
    from ecs_sprites.app.loop import Loop
    from ecs_sprites.app.showing import VisibleScenes
    from ecs_sprites.render.pictures import SoftwareSystem
    from ecs_sprites.render.software.back_end import SoftwareFramebuffer

    loop = Loop(es.load_scene(script) if script.suffix == ".toml" else runpy.run_path(str(script))["game"])
    framebuffer, size = SoftwareFramebuffer(), loop.world.size
    scenes = VisibleScenes(loop, lambda world: SoftwareSystem(world, framebuffer))

    def frame() -> float:
        start = perf_counter()
        loop.step()
        scenes.draw(size, False)
        return (perf_counter() - start) * 1000

    native, paged = [], []
    with Visit(browser, address, viewport={"width": size[0], "height": size[1]}) as game:
        game.page.keyboard.press("Enter")
        loop.key_down("enter")
        loop.key_up("enter")
        game.play(warm_up)
        for _ in range(warm_up):
            frame()
        for _ in range(rounds):
            native += [frame() for _ in range(20)]
            paged += game.page.evaluate(TIMED_FRAMES, 20)
        assert not game.error, game.error
    return median(native), median(paged), loop.world.entity_count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tiny", action="store_true", help="only check that it runs")
    tiny = parser.parse_args().tiny
    os.environ["ECS_SPRITES_THREADS"] = "1"
    with tempfile.TemporaryDirectory() as folder, serving(folder) as address, open_chromium() as browser:
        root = Path(folder)
        os.environ["ECS_SPRITES_DATA"] = str(root / "data")
        quietly("new", root / "source")
        quietly("build", root / "source/game.py", "--web", "-o", root / "starter")  # which makes the runtime
        start = perf_counter()
        quietly("build", root / "source/game.py", "--web", "-o", root / "starter")
        print(f"a later build      {perf_counter() - start:6.1f} s   (at most 15)")
        print(f"the starter's zip  {zip_of(root / 'starter').stat().st_size / 1e6:6.1f} MB  (at most 12)")
        waits = []
        for _ in range(1 if tiny else 3):
            with Visit(browser, f"{address}starter/", before=FIRST_FRAME) as game:
                waits.append(game.page.evaluate("firstFrame") / 1000)
        print(f"its first frame    {median(waits):6.1f} s   (at most 4)", flush=True)
        for name, (script, warm_up) in SETUPS.items():
            quietly("build", script, "--web", "-o", root / name)
            native, paged, count = frames(
                browser, f"{address}{name}/", script, *((2, 1) if tiny else (warm_up, 5))
            )
            times = f"{paged:.1f} ms against {native:.1f}, with {count:,} entities"
            print(f"{name:18} {paged / native:6.2f} x   (at most 2.5): {times}", flush=True)


if __name__ == "__main__":
    main()
