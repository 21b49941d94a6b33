"""How the cost of tweens, parents, emitters, machines, handlers, timers and solids grows with their number.

    python -m benchmarks.growth [--tiny] [CASE ...]

Each case runs at two sizes, the second ten times the first. A cost that follows the size grows about 10
times, and one that should not depend on it about once. It exits with 1 if a growth is past its limit.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from time import thread_time

import numpy as np

import ecs_sprites as es

Work = Callable[[], object]
LINEAR, FLAT = 30, 3
"""The most that each kind of cost may grow, with room for the processor's caches. Quadratic is 100."""
SOLIDS = 13
"""The most for bodies and solids."""
CASES: dict[str, tuple[Callable[[es.World, int], Work], int, float]] = {}
ART = [np.full((8, 8, 4), 255, np.uint8)] * 4
ANYWHERE = {"min": (0, 0), "max": (640, 360)}
RANDOM = {"min": 0, "max": 1}


def case(size: int, limit: float) -> Callable[[Callable[[es.World, int], Work]], None]:
    """Register a function that fills a world and returns what to time, with its larger size."""
    return lambda build: CASES.update({build.__name__: (build, size, limit)})


@case(100_000, LINEAR)
def two_tweens_each(world: es.World, size: int) -> Work:
    """a step, with two tweens on every member"""
    group = world.spawn_many("s", size, position=ANYWHERE)
    world.tween(group, "position", by=(0, 9), duration=1, mode="pingpong", easing="quad_out", phase=RANDOM)
    world.tween(group, "alpha", to=0, duration=2, mode="loop", phase=RANDOM)
    return world.step


@case(3000, LINEAR)
def queued_tweens(world: es.World, size: int) -> Work:
    """starting so many tweens in a row on one entity"""

    def start() -> None:
        entity = world.spawn("s")
        for turn in range(size):
            world.tween(entity, "position", to=(turn, 0), duration=0.5, delay=turn / 2)

    return start


@case(100_000, FLAT)
def one_more_tween(world: es.World, size: int) -> Work:
    """100 calls of `tween` on one entity, among so many that have one"""
    group = world.spawn_many("s", size, tweens=[{"property": "rotation", "by": 9, "duration": 99}])
    entity = group[size // 2]
    return lambda: [world.tween(entity, "rotation", to=90, duration=1) for _ in range(100)]


@case(100_000, LINEAR)
def a_shadow_each(world: es.World, size: int) -> Work:
    """a step, with a child for each of so many members"""
    group = world.spawn_many("s", size, position=ANYWHERE, velocity=(9, 0))
    world.spawn_many("s", size, parent=group, position=(0, 4))
    return world.step


@case(1000, LINEAR)
def groups_with_parents(world: es.World, size: int) -> Work:
    """a step, with so many groups of 4, each with a moving parent"""
    for _ in range(size):
        parent = world.spawn("s", position=ANYWHERE, velocity=(9, 0), spin=30)
        world.spawn_many("s", 4, parent=parent, position={"min": (-9, -9), "max": (9, 9)})
    return world.step


@case(1000, FLAT)
def despawns_among_families(world: es.World, size: int) -> Work:
    """100 parents spawned with a child and despawned, among so many other families"""
    for _ in range(size):
        world.spawn_many("s", 4, parent=world.spawn("s"))

    def come_and_go() -> None:
        parents = [world.spawn("s") for _ in range(100)]
        for parent in parents:
            world.spawn("s", parent=parent)
        for parent in parents:
            parent.despawn()

    return come_and_go


@case(1000, LINEAR)
def lone_emitters(world: es.World, size: int) -> Work:
    """three steps, in which each of so many emitters makes a particle"""
    fading = [{"property": "alpha", "to": 0}]
    emitter = {"sprite": "s", "rate": 20, "lifetime": 0.2, "launch": {"speed": 40}, "tweens": fading}
    for _ in range(size):
        world.spawn(position=ANYWHERE, emitter={**emitter, "prewarm": True})
    return lambda: [world.step() for _ in range(3)]


@case(1000, FLAT)
def sprites_with_machines(world: es.World, size: int) -> Work:
    """a step of 10,000 entities with state machines, of so many sprites"""
    actions = {"idle": {"frames": [0, 1], "fps": 8}, "run": {"frames": [2, 3], "fps": 8}}
    ways = [{"to": "run", "when": "speed > 0.5"}, {"to": "idle", "when": "speed <= 0.5"}]
    sprite = es.load_sprite(ART, actions=actions, machine={"parameters": {"speed": 0}, "transitions": ways})
    for number in range(size):
        world.add_sprite(f"m{number}", sprite)
    group = world.spawn_many([f"m{row % size}" for row in range(10_000)], 10_000)
    return lambda: (group.animator.set(speed=world.random.random(len(group))), world.step())


@case(1000, LINEAR)
def live_handlers(world: es.World, size: int) -> Work:
    """a step, with a handler for each of so many entities"""
    for _ in range(size):
        world.on("looped", lambda event: None, target=world.spawn("s", phase=RANDOM))
    return world.step


@case(1000, LINEAR)
def handlers_of_groups(world: es.World, size: int) -> Work:
    """a step, with a handler for each of so many groups of 10"""
    for _ in range(size):
        world.on("looped", lambda event: None, target=world.spawn_many("s", 10, phase=RANDOM))
    return world.step


@case(100_000, LINEAR)
def a_timer_each(world: es.World, size: int) -> Work:
    """a step, with a timer on each of so many members"""
    world.every(1, "tick", target=world.spawn_many("s", size), after=RANDOM)
    return world.step


@case(3000, LINEAR)
def starting_timers(world: es.World, size: int) -> Work:
    """starting so many timers, one by one"""
    entity = world.spawn("s")
    return lambda: ([world.after(1, "tick", target=entity) for _ in range(size)], world.cancel_timers())


def spread(size: int) -> dict[str, tuple[float, float]]:
    """Random positions, as dense for any `size`."""
    return {"min": (0, 0), "max": (40 * size**0.5, 40 * size**0.5)}


def crates(world: es.World, size: int, gap: int) -> es.Group:
    """Stacks of ten on a floor."""
    world.add_grid(np.ones((1, size // 10 + 1), bool), 9)
    places = [(9 * (n // 10) + 4, -4 - (8 + gap) * (n % 10) - gap) for n in range(size)]
    return world.spawn_many("s", size, position=places, solid=True, collide="slide", acceleration=(0, 900))


@case(3000, SOLIDS)
def falling_crates(world: es.World, size: int) -> Work:
    """20 steps, in which so many crates fall into stacks"""
    crates(world, size, 3)
    start = world.snapshot()
    return lambda: (world.restore(start), [world.step() for _ in range(20)])


@case(10_000, SOLIDS)
def resting_crates(world: es.World, size: int) -> Work:
    """a step, with so many crates in stacks"""
    crates(world, size, 0)
    return world.step


@case(1000, SOLIDS)
def stuck_bodies(world: es.World, size: int) -> Work:
    """a step, with so many solid bodies on one spot"""
    world.add_grid(["#"], position=(-8, 4))
    world.spawn_many("s", size, solid=True, collide="slide", acceleration=(0, 900))
    return world.step


@case(1000, SOLIDS)
def many_grids(world: es.World, size: int) -> Work:
    """a step, with so many grids and a body on each"""
    places = [(40 * (n % 30), 40 * (n // 30)) for n in range(size)]
    for x, y in places:
        world.add_grid(["##"], position=(x - 8, y + 4))
    world.spawn_many("s", size, position=places, collide="slide", acceleration=(0, 900))
    return world.step


@case(3000, SOLIDS)
def moving_solids(world: es.World, size: int) -> Work:
    """a step, with so many solids that move among as many bodies"""
    speeds = {"min": (-30, -30), "max": (30, 30)}
    area = {"edges": "bounce", "bounds": spread(size)}
    world.spawn_many("s", size, position=spread(size), velocity=speeds, solid=True, **area)
    world.spawn_many("s", size, position=spread(size), velocity=speeds, collide="bounce", **area)
    return world.step


@case(300, SOLIDS)
def solid_groups(world: es.World, size: int) -> Work:
    """a step, with so many solid groups of 3 that keep apart"""
    keys = {"separation": 12, "velocity": (9, 9), "edges": "wrap", "bounds": spread(3 * size)}
    for _ in range(size):
        world.spawn_many("s", 3, position=spread(3 * size), solid=True, **keys)
    return world.step


@case(1000, SOLIDS)
def moves_of_solids(world: es.World, size: int) -> Work:
    """a call of `move` for each of so many solid entities"""
    movers = [world.spawn("s", position=spread(size), solid=True, collide="slide") for _ in range(size)]
    return lambda: [world.move(each, (way, way)) for way in (1, -1) for each in movers]


@case(1000, SOLIDS)
def moves_of_groups(world: es.World, size: int) -> Work:
    """a call of `move` for each of so many solid groups of 3"""
    keys = {"position": spread(3 * size), "solid": True, "collide": "slide"}
    movers = [world.spawn_many("s", 3, **keys) for _ in range(size)]
    return lambda: [world.move(each, (way, way)) for way in (1, -1) for each in movers]


def measure(build: Callable[[es.World, int], Work], sizes: tuple[int, int], rounds: int) -> list[float]:
    """The least milliseconds of the work at each size. They take turns, as a machine's speed drifts."""
    with es.World() as small, es.World() as large:
        works, least = [], [np.inf, np.inf]
        for world, size in zip((small, large), sizes, strict=True):
            world.add_sprite("s", es.load_sprite(ART, fps=8))
            works.append(build(world, size))
        for _ in range(rounds):
            for place, work in enumerate(works):
                calls, start = 0, thread_time()
                while not calls or thread_time() - start < 0.002 * rounds:
                    work()
                    calls += 1
                least[place] = min(least[place], (thread_time() - start) / calls * 1000)
        return least


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tiny", action="store_true", help="small sizes and no limits, to see that all runs")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}")
    options, past = parser.parse_args(), []
    if unknown := set(options.cases) - CASES.keys():
        parser.error(f"unknown case {min(unknown)}")
    print("| Case | Sizes | ms | Growth | Limit |\n|---|---|---|--:|--:|")
    for name in options.cases or CASES:
        build, size, limit = CASES[name]
        size = 20 if options.tiny else size
        small, large = measure(build, (size // 10, size), 1 if options.tiny else 7)
        cells = (f"{size // 10:,}, {size:,}", f"{small:.3g}, {large:.3g}", f"{large / small:.1f}", limit)
        print(f"| {build.__doc__} | {' | '.join(map(str, cells))} |", flush=True)
        past += [name] * (large / small > limit and not options.tiny)
    if past:
        raise SystemExit(f"grew too much: {', '.join(past)}")


if __name__ == "__main__":
    main()
