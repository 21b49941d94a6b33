"""Running workers in turn, so that a slow spell of the machine falls on all of them alike."""

from __future__ import annotations

import compileall
import json
import math
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from benchmarks.worker import headless_variables

ROOT = Path(__file__).resolve().parent.parent


class Entry(NamedTuple):
    contender: str
    workload: str
    size: int


class Worker:
    def __init__(self, entry: Entry, stack: ExitStack) -> None:
        command = [sys.executable, "-m", "benchmarks.worker", *map(str, entry)]
        pipe = subprocess.PIPE
        self.entry = entry
        self.process: Any = stack.enter_context(
            subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, cwd=ROOT)
        )
        stack.callback(self.process.kill)

    def run(self, frames: int) -> dict[str, Any]:
        print(frames, file=self.process.stdin, flush=True)
        return self._answer()

    def finish(self) -> dict[str, Any]:
        self.process.stdin.close()
        return self._answer()

    def _answer(self) -> dict[str, Any]:
        line = self.process.stdout.readline()
        if not line:
            raise SystemExit(f"{self.entry} failed")
        return json.loads(line)


def race(entries: Sequence[Entry], rounds: int, frames: int) -> list[dict[str, Any]]:
    """Warm each entry up, then give each `frames` frames in turn, `rounds` times over."""
    with ExitStack() as stack:
        workers = [Worker(entry, stack) for entry in entries]
        for worker in workers:
            worker.run(min(frames, 60))
        bursts = list(zip(*([worker.run(frames) for worker in workers] for _ in range(rounds)), strict=True))
        results = [_summary(worker, own) for worker, own in zip(workers, bursts, strict=True)]
    for result in results:
        first = next(other for other in results if other["size"] == result["size"])
        for name, tally in result["tallies"].items():
            # Positions are single precision in one library and double in the others.
            if not math.isclose(tally, first["tallies"][name], rel_tol=0.01, abs_tol=1):
                raise SystemExit(f"{result['contender']} has {name} {tally}, not {first['tallies'][name]}")
    return results


def _summary(worker: Worker, bursts: Sequence[dict[str, Any]]) -> dict[str, Any]:
    result = {**worker.entry._asdict(), **worker.finish(), "rss": [burst["rss"] for burst in bursts]}
    for part in ("update", "frame"):
        milliseconds = np.concatenate([burst[part] for burst in bursts]) * 1000
        result[part] = float(np.median(milliseconds))
        result[f"{part}_p99"] = float(np.percentile(milliseconds, 99))
        result["samples"] = len(milliseconds)
    return result


def start_times(repeats: int) -> dict[str, dict[str, float]]:
    """Median milliseconds from starting Python to the import's end, and to a first frame of 200 sprites."""
    modules = {
        "ecs_sprites": "ecs_sprites.world",  # the package by itself imports nothing
        "Arcade": "arcade",
        "pyglet": "pyglet.sprite",
        "pygame-ce": "pygame",
    }
    compileall.compile_dir(ROOT / "ecs_sprites", quiet=1)  # as pip has done for the others
    environment = {**os.environ, **headless_variables()}
    times: dict[str, dict[str, list[float]]] = {name: {"import": [], "first frame": []} for name in modules}
    for _ in range(repeats):
        for name, module in modules.items():
            began = perf_counter()
            subprocess.run([sys.executable, "-c", f"import {module}"], check=True, env=environment)
            times[name]["import"].append(perf_counter() - began)
            with ExitStack() as stack:
                began = perf_counter()
                Worker(Entry(name, "Swarm", 200), stack).run(1)
                times[name]["first frame"].append(perf_counter() - began)
    return {
        name: {part: float(np.median(each)) * 1000 for part, each in own.items()}
        for name, own in times.items()
    }
