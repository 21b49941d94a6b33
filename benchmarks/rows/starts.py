"""Rows that need a new process: starting up, and the worst frame when something is first used."""

from __future__ import annotations

import compileall
import gc
import subprocess
import sys
from time import perf_counter

import numpy as np
import pygame

import ecs_sprites as es
from benchmarks.measure import ROOT
from benchmarks.rows import materials
from benchmarks.rows.racing import OURS, Run, Time, Times, least, timed
from benchmarks.rows.small import Games
from benchmarks.workloads import DT

PEER = "pygame-ce"
IMPORT = {OURS: "import ecs_sprites as es; es.World", PEER: "import pygame"}
FIRST_PICTURE = {
    OURS: """
import ecs_sprites as es, numpy as np
world = es.World((1280, 720))
world.add_sprite("a", es.load_sprite([np.full((32, 32, 4), 255, "u1")]))
world.spawn("a", position=(50, 50))
world.step()
assert world.render_array("software")[50, 50, 0] == 255
""",
    PEER: """
import pygame
pygame.display.init()
screen, art = pygame.display.set_mode((1280, 720)), pygame.Surface((32, 32))
art.fill("white")
screen.fill(0)
screen.blit(art, (34, 34))
pygame.display.flip()
assert screen.get_at((50, 50))[0] == 255
""",
}
_ENDING = "\nimport os, time; print(time.process_time() * 1e3, flush=True); os._exit(0)"


def _figures(*arguments: str) -> list[float]:
    return list(map(float, subprocess.check_output([sys.executable, *arguments], cwd=ROOT).split()))


def start(run: Run, programs: dict[str, str]) -> Times:
    """From starting Python to the end of each side's program."""
    compileall.compile_dir(ROOT / "ecs_sprites", quiet=1)  # as pip has done for pygame-ce
    times: dict[str, list[Time]] = {name: [] for name in programs}
    for _ in range(1 if run.tiny else 7):
        for name, program in programs.items():
            began = perf_counter()
            [processor] = _figures("-c", program + _ENDING)
            times[name].append(Time((perf_counter() - began) * 1e3, processor))
    return {name: least(own) for name, own in times.items()}


def hitch(run: Run, what: str) -> Times:
    best = np.min([_figures("-m", __name__, what) for _ in range(1 if run.tiny else 3)], axis=0).tolist()
    return {OURS: Time(*best[:2]), PEER: Time(*best[2:])}


def first_use(what: str) -> np.ndarray:
    """Our worst frame of a running game of 30, and then theirs, as a text or 100 large sprites come."""
    games, words = Games(30), "The quick brown fox jumps over the lazy dog, 0123456789 TIMES!"
    world, screen, kept = games.world, games.screen, []
    if what == "truetype":  # loaded beforehand, as a game would
        world.add_font("default", es.load_font(materials.FONT, size=24))
    font = pygame.font.Font(materials.FONT, 24 if what == "truetype" else 10)
    art = [materials.creature(256, n) for n in range(100 if what == "art" else 0)]
    for _ in range(5):
        games.check()
    gc.collect()  # or a full collection, which is owed for the imports, would fall on one side

    def ours() -> None:
        if art:
            name = f"s{len(kept)}"
            world.add_sprite(name, es.load_sprite([art[len(kept)]]))
            world.spawn(name, position=(200, 200), lifetime=2 * DT)
        else:
            world.spawn(text=words, position=(4, 4))
        games.our_frame()

    def theirs() -> None:
        games.their_frame()
        kept.append(materials.surface(art[len(kept)]) if art else font.render(words, True, "white"))
        screen.blit(kept[-1], (72, 72))

    return np.max([(*timed(ours), *timed(theirs)) for _ in range(len(art) or 1)], axis=0)


if __name__ == "__main__":
    print(*first_use(sys.argv[1]))
