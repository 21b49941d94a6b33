"""One contender on one workload, in a process of its own.

It reads a number of frames from each line of standard input, and answers with their times as a line of JSON.
At the end of the input it checks its work.
"""

from __future__ import annotations

import importlib
import json
import os
import sys
from time import perf_counter
from typing import Any

MODULES = {
    "ecs_sprites": "ours",
    "Arcade": "with_arcade",
    "pyglet": "with_pyglet",
    "pygame-ce": "with_pygame",
    "bare numpy": "bare_numpy",
}


def headless_variables() -> dict[str, str]:
    """The environment in which every library works with or without a display."""
    variables = {"PYGAME_HIDE_SUPPORT_PROMPT": "1"}
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        variables.update(SDL_VIDEODRIVER="dummy", ARCADE_HEADLESS="True", PYGLET_HEADLESS="True")
    return variables


def load(contender: str) -> Any:
    """The contender's module."""
    os.environ.update(headless_variables(), PYGLET_DEBUG_GL="False")
    return importlib.import_module(f"benchmarks.contenders.{MODULES[contender]}")


def make_scene(module: Any, workload: str, count: int) -> Any:
    if hasattr(module, "Library"):
        return getattr(module.objects, workload)(count, module.Library())
    return getattr(module, workload)(count)


def peak_bytes() -> int:
    import psutil

    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":  # where getrusage would count the parent's peak too
        with open("/proc/self/status", encoding="ascii") as status:
            return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def main(contender: str, workload: str, count: str) -> None:
    import psutil

    module, process = load(contender), psutil.Process()
    window = module.open_window() if hasattr(module, "open_window") else None
    empty = process.memory_info().rss
    scene, steps = make_scene(module, workload, int(count)), 0
    for line in sys.stdin:
        updates, frames = [], []
        for _ in range(int(line)):
            scene.prepare()
            start = perf_counter()
            scene.update()
            updated = perf_counter()
            scene.draw()
            frames.append(perf_counter() - start)
            updates.append(updated - start)
        steps += len(frames)
        print(json.dumps({"update": updates, "frame": frames, "rss": process.memory_info().rss}), flush=True)
    renderer = window.context.get_info().get_renderer() if hasattr(window, "context") else None
    peak = peak_bytes()
    print(json.dumps({"peak": peak, "empty": empty, "renderer": renderer, "tallies": scene.check(steps)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
