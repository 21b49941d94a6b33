"""Spatial queries and bodies, each beside a peer in the same run.

    python -m benchmarks.space [--tiny]

Each time is the best of several. Ours and the peer must give the same answer.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterator
from time import perf_counter
from typing import Any

import numpy as np

import ecs_sprites as es
from benchmarks import workloads as work

Race = tuple[str, Callable[[], Any], str, Callable[[], Any], float | None]
"""What is done, our call, the peer and its call, and how many times its speed we aim for."""


def new_world() -> es.World:
    world = es.World((work.WIDTH, work.HEIGHT))
    world.add_sprite("moth", es.load_sprite(work.art()))
    return world


def agree(ours: Any, theirs: Any) -> None:
    if not np.array_equal(ours, theirs) or not np.any(ours):
        raise SystemExit("the answers differ, or are empty")


def searches(count: int) -> Iterator[Race]:
    from scipy.spatial import cKDTree

    world = new_world()
    group = world.spawn_many("moth", count, position=work.swarm_start(count)[0])
    points = group.transform.position.astype(float)

    def pairs() -> Any:
        return world.overlaps(group, radius_a=6)

    def peer_pairs() -> Any:
        return cKDTree(points).query_pairs(12, output_type="ndarray")

    agree(np.transpose(pairs()), sorted(peer_pairs().tolist()))
    yield f"all pairs within 12 px among {count:,}", pairs, "SciPy's `cKDTree`", peer_pairs, 3

    def nearest() -> Any:
        return world.nearest(group, group, k=3)

    def peer_nearest() -> Any:
        return cKDTree(points).query(points, k=4)[1][:, 1:]

    agree(nearest(), peer_nearest())
    yield f"the 3 nearest to each of {count:,}", nearest, "SciPy's `cKDTree`", peer_nearest, None


def bodies(count: int) -> Iterator[Race]:
    walls = np.pad(np.random.default_rng(0).random((88, 158)) < 0.05, 1, constant_values=True)
    free = np.argwhere(~walls)[:, ::-1] * 16 + 8
    start = {"position": np.resize(free, (count, 2)), "velocity": work.swarm_start(count)[1], "scale": 0.5}
    world, plain = new_world(), new_world()
    world.add_grid(walls)
    group = world.spawn_many("moth", count, collide="bounce", **start)
    plain.spawn_many("moth", count, **start)
    yield f"a step of {count:,} bodies among walls", world.step, "ours with no bodies", plain.step, None
    if world.solid_at(group.transform.position).any():
        raise SystemExit("a body is in a wall")


def best(call: Callable[[], Any], repeats: int) -> float:
    """Milliseconds."""
    times = []
    for _ in range(repeats):
        start = perf_counter()
        call()
        times.append(perf_counter() - start)
    return min(times) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="small sizes, to see that all runs")
    tiny = parser.parse_args().tiny
    print("| Work | Ours | Peer | Its time | Times its speed | Target |\n|---|--:|---|--:|--:|--:|")
    missed = False
    for races, count in ((searches, 20_000), (bodies, 100_000)):
        for what, ours, peer, theirs, target in races(count // 50 if tiny else count):
            mine, other = (best(call, 2 if tiny else 25) for call in (ours, theirs))
            print(
                f"| {what} | {mine:.2f} ms | {peer} | {other:.2f} ms | {other / mine:.2f} | {target or ''} |"
            )
            missed |= other / mine < (target or 0)
    if missed and not tiny:
        raise SystemExit("a target was missed")


if __name__ == "__main__":
    main()
