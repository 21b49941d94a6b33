"""The races, and the targets that their results are held to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from benchmarks.measure import Entry

US, ARCADE = "ecs_sprites", "Arcade"
ALL = (US, ARCADE, "pyglet", "pygame-ce")
MILLION = 1_000_000


class Race(NamedTuple):
    entries: list[Entry]
    rounds: int
    frames: int


class Target(NamedTuple):
    """`value` must be at least `least`, or at most `most`; with neither it is only reported."""

    name: str
    value: float
    least: float | None = None
    most: float | None = None

    @property
    def met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (
            self.most is None or self.value <= self.most
        )


def _each(workload: str, size: int, contenders: tuple[str, ...] = ALL) -> list[Entry]:
    return [Entry(contender, workload, size) for contender in contenders]


RACES = {
    "swarm": Race(
        [*_each("Swarm", 100_000), Entry(US, "Swarm", MILLION), Entry(ARCADE, "Swarm", 10_000)], 10, 5
    ),
    "window": Race([Entry(US, "WindowSwarm", 100_000), Entry("pygame-ce", "Swarm", 100_000)], 10, 5),
    "memory": Race([Entry(US, "UndrawnSwarm", size) for size in (100_000, MILLION)], 3, 60),
    "features": Race([Entry(US, kind, 100_000) for kind in ("FullSwarm", "StrippedSwarm")], 40, 3),
    "horde": Race([*_each("Horde", 20_000), Entry(ARCADE, "PooledHorde", 20_000)], 10, 12),
    "siege": Race(
        [*(Entry(US, "Siege", size) for size in (20_000, 100_000, 200_000)), Entry(ARCADE, "Swarm", 20_000)],
        10,
        12,
    ),
    "lone": Race(_each("Lone", 200), 10, 100),
    "script": Race(_each("Script", 300, ALL[:2]), 10, 100),
    "groups": Race(_each("Groups", 10_000, ALL[:2]), 10, 12),
    "position": Race(_each("Position", 10_000, ALL[:3]), 10, 5),
    "spawn": Race(_each("Spawn", 100_000), 5, 1),
    "static": Race(
        [Entry(US, kind, size) for kind in ("Static", "TileMap") for size in (MILLION, 10_000)], 10, 20
    ),
    "step": Race(_each("Step", 100_000, (US, "bare numpy")), 20, 30),
    "snapshot": Race(
        [Entry(US, kind, size) for kind in ("Snapshot", "Restore") for size in (100_000, MILLION)], 4, 5
    ),
    "soak": Race([Entry(US, "Soak", 5_000)], 10, 3600),
}


def targets(results: dict[Entry, dict[str, Any]]) -> Iterator[Target]:
    """Each target whose races were run. `results` is keyed by the entries of `RACES`."""

    def get(contender: str, workload: str, size: int, part: str = "update") -> Any:
        return results[Entry(contender, workload, size)][part]

    def speed(workload: str, size: int, part: str = "update") -> float:
        return get(ARCADE, workload, size, part) / get(US, workload, size, part)

    def memory(size: int, kind: str = "UndrawnSwarm") -> float:
        return get(US, kind, size, "rss")[-1] - get(US, kind, size, "empty")

    def million() -> float:
        return get(US, "Swarm", MILLION)

    def in_view(kind: str) -> float:
        return get(US, kind, MILLION, "frame") / get(US, kind, 10_000, "frame")

    rows: list[tuple[str, Any, float | None, float | None]] = [
        ("swarm 100,000: update, times Arcade's speed", lambda: speed("Swarm", 100_000), 200, None),
        (
            "swarm 1,000,000: update, share of Arcade's time for 10,000",
            lambda: million() / get(ARCADE, "Swarm", 10_000),
            None,
            1,
        ),
        (
            "swarm 100,000: whole frame, times Arcade's speed",
            lambda: speed("Swarm", 100_000, "frame"),
            1.6,
            None,
        ),
        (
            "swarm 100,000: whole frame in the window, times pygame-ce's speed",
            lambda: get("pygame-ce", "Swarm", 100_000, "frame") / get(US, "WindowSwarm", 100_000, "frame"),
            2.5,
            None,
        ),
        ("horde 20,000: update, times Arcade's speed", lambda: speed("Horde", 20_000), 30, None),
        (
            "the same, where Arcade recycles sprites and we despawn",
            lambda: get(ARCADE, "PooledHorde", 20_000) / get(US, "Horde", 20_000),
            None,
            None,
        ),
        (
            "horde 20,000: update, times pygame-ce's speed",
            lambda: get("pygame-ce", "Horde", 20_000) / get(US, "Horde", 20_000),
            25,
            None,
        ),
        ("300 scripted entities: update, times Arcade's speed", lambda: speed("Script", 300), 1.5, None),
        ("1,000 groups of 10: update, times Arcade's speed", lambda: speed("Groups", 10_000), 5, None),
        (
            "siege 20,000: update, times the speed of Arcade's plain swarm",
            lambda: get(ARCADE, "Swarm", 20_000) / get(US, "Siege", 20_000),
            4,
            None,
        ),
        (
            "siege from 20,000 to 200,000: times the update",
            lambda: get(US, "Siege", 200_000) / get(US, "Siege", 20_000),
            None,
            15,
        ),
        ("siege 100,000: updates a second", lambda: 1000 / get(US, "Siege", 100_000), None, None),
        ("200 lone entities: update, times Arcade's speed", lambda: speed("Lone", 200), 1, None),
        (
            "one position read and written, times Arcade's cost",
            lambda: 1 / speed("Position", 10_000),
            None,
            3,
        ),
        ("spawning 100,000, times Arcade's speed", lambda: speed("Spawn", 100_000), 50, None),
        (
            "bytes for each of 1,000,000 swarm sprites, vertex list included",
            lambda: memory(MILLION) / get(US, "UndrawnSwarm", MILLION, "size"),
            None,
            256,
        ),
        (
            "the same, with what the GL driver holds for drawing",
            lambda: memory(MILLION, "Swarm") / get(US, "Swarm", MILLION, "size"),
            None,
            None,
        ),
        (
            "1,000,000 static: update, share of the swarm's",
            lambda: get(US, "Static", MILLION) / million(),
            None,
            0.1,
        ),
        (
            "1,000x1,000 tiles: update, share of the swarm's",
            lambda: get(US, "TileMap", MILLION) / million(),
            None,
            0.1,
        ),
        ("1,000,000 static: whole frame, times that of 10,000", lambda: in_view("Static"), None, 2),
        ("1,000x1,000 tiles: whole frame, times that of 100x100", lambda: in_view("TileMap"), None, 2),
        (
            "swarm from 100,000 to 1,000,000: times the update",
            lambda: million() / get(US, "Swarm", 100_000),
            None,
            15,
        ),
        (
            "swarm from 100,000 to 1,000,000: times the memory",
            lambda: memory(MILLION) / memory(100_000),
            None,
            10,
        ),
        (
            "swarm 100,000: update, times that with unused features stripped out",
            lambda: get(US, "FullSwarm", 100_000) / get(US, "StrippedSwarm", 100_000),
            None,
            1.1,
        ),
        (
            "swarm 100,000: step, times a featureless numpy step",
            lambda: get(US, "Step", 100_000) / get("bare numpy", "Step", 100_000),
            None,
            None,
        ),
        (
            "10 minutes of churn: memory at the end, times that at 1 minute",
            lambda: get(US, "Soak", 5_000, "rss")[-1] / get(US, "Soak", 5_000, "rss")[0],
            None,
            1.02,
        ),
        (
            "10 minutes of churn: 99th percentile step, times the median",
            lambda: get(US, "Soak", 5_000, "update_p99") / get(US, "Soak", 5_000),
            None,
            3,
        ),
    ]
    for name, value, least, most in rows:
        try:
            yield Target(name, value(), least, most)
        except KeyError:
            continue
