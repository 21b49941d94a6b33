"""Pictures, small games, starting up and game logic, beside pygame-ce at its best.

    python -m benchmarks.rows [ROW...] [--tiny] [--save FOLDER]

A ROW may be a pattern, such as "turned*". Each time is the least of several turns, in milliseconds, by the
clock and then of the processor. "Speed" is theirs over ours by the clock, so run it on an idle machine.

It exits with 1 if a target is missed, except with --tiny, whose figures mean nothing.
"""

from __future__ import annotations

import argparse
import gc
import sys
from collections.abc import Callable
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

from benchmarks.rows import logic, scenery, small, sprites, starts, swarms
from benchmarks.rows.racing import EXACT, OURS, Run, Time, Times

crowd, scales = partial(sprites.crowd, count=20_000, side=16), (0.75, 2.25)
large = partial(sprites.crowd, count=200, side=256)

ROWS: dict[str, tuple[Callable[[Run], Times], float | None]] = {
    # Each has what measures it, and the least that our speed may be.
    "upright": (crowd, 1.5),
    "upright_100k": (partial(crowd, count=100_000), 3.3),
    "upright_100k_zoom_1.25": (partial(sprites.zoomed, zoom=1.25), 2),
    "tinted": (partial(crowd, tint=True), None),
    "faded": (partial(crowd, tint=True, fade=True), None),
    "additive": (partial(crowd, additive=True), None),
    "outlined": (partial(crowd, outline=True), 1.3),
    "scaled": (partial(crowd, scales=scales), 1.2),
    "scaled_filtered": (partial(crowd, scales=scales, linear=True), 1),
    "turned": (partial(crowd, turn=True), 0.7),
    "turned_moving": (partial(crowd, turn=True, moving=True), None),
    "turned_32px": (partial(crowd, side=32, turn=True), 1),
    "turned_filtered": (partial(crowd, turn=True, linear=True), 0.5),
    "large": (partial(large, soft=True), None),
    "large_hard": (large, 1),
    "large_turned_filtered": (partial(large, soft=True, turn=True, linear=True), 0.8),
    "backdrops": (scenery.backdrops, 1),
    "tiles_zoom_1": (partial(scenery.tiles, zoom=1), 1),
    "tiles_zoom_2.5": (partial(scenery.tiles, zoom=2.5), 1),
    "tiles_zoom_3": (partial(scenery.tiles, zoom=3), None),
    "lights": (scenery.lights, 1),
    "texts": (partial(scenery.texts, as_entities=True), 1),
    "texts_one_off": (partial(scenery.texts, as_entities=False), None),
    "shapes": (partial(scenery.shapes, count=5000), None),
    "shapes_soft": (partial(scenery.shapes, count=5000, soft=True), None),
    "shapes_300_singly": (partial(scenery.shapes, count=300, singly=True), 0.7),
    "swarm_1k": (partial(swarms.swarm, count=1000), None),
    "swarm_10k": (partial(swarms.swarm, count=10_000), None),
    "swarm_100k": (partial(swarms.swarm, count=100_000), 2),
    "swarm_100k_translucent": (partial(swarms.swarm, count=100_000, alpha=128), 1.5),
    "swarm_1m_beside_100k": (partial(swarms.swarm, count=1_000_000, their_count=100_000), 1),
    "swarm_in_1000x563": (partial(swarms.resized, size=(1000, 563)), 1 / 1.25),
    "swarm_in_1344x756": (partial(swarms.resized, size=(1344, 756)), 1 / 1.25),
    "swarm_in_1600x900": (partial(swarms.resized, size=(1600, 900)), 1 / 1.25),
    "swarm_in_1920x1080": (partial(swarms.resized, size=(1920, 1080)), 1 / 1.25),
    "views_256": (partial(swarms.many_views, raw=False), 3),
    "views_256_raw": (partial(swarms.many_views, raw=True), None),
    **{f"step_{count}": (partial(small.step, count=count), None) for count in (3, 30, 200)},
    "frame_3": (partial(small.frame, count=3), None),
    "frame_3_320x180": (partial(small.frame, count=3, size=(320, 180)), None),
    "frame_30": (partial(small.frame, count=30), 1),
    "frame_30_score": (small.frame_with_score, 0.8),
    "frame_200": (partial(small.frame, count=200), None),
    "frame_200_spawning": (partial(small.spawn_despawn, drawn=True), None),
    "read_x": (small.read_x, None),
    "add_to_x": (small.add_to_x, None),
    "spawn_despawn": (partial(small.spawn_despawn, drawn=False), 0.3),
    "overlap_lone_200": (partial(small.overlap, lone=True), 1),
    "overlap_group_200": (partial(small.overlap, lone=False), None),
    "logic_entities": (partial(logic.enemies, system=logic.by_entity), 0.5),
    "logic_indexing": (partial(logic.enemies, system=logic.by_index), None),
    "logic_lists": (partial(logic.enemies, system=logic.by_list), None),
    "logic_masks": (partial(logic.enemies, system=logic.by_mask), None),
    "logic_numba": (partial(logic.enemies, system=logic.by_numba), 15),
    "import": (partial(starts.start, programs=starts.IMPORT), None),
    "first_picture": (partial(starts.start, programs=starts.FIRST_PICTURE), 0.5),
    **{f"hitch_{what}": (partial(starts.hitch, what=what), None) for what in ("text", "truetype", "art")},
}


def figures(time: Time) -> list[str]:
    return [f"{each:.0f}" if each >= 100 else f"{each:#.3g}" for each in time]


def print_row(name: str, times: Times, least: float | None) -> bool:
    """Returns whether the target is met."""
    ours, exact = times.pop(OURS), times.pop(EXACT, None)
    peer = min(times, key=times.__getitem__)
    speed = times[peer].clock / ours.clock
    met = least is None or speed >= least
    target = "" if least is None else f"≥ {least:.2g}{'' if met else ', **missed**'}"
    cells = [f"`{name}`", *figures(ours), peer, *figures(times[peer]), f"{speed:.2f}", target]
    cells.append(f"{exact.clock / ours.clock:.1f}" if exact else "")
    sys.stdout.buffer.write(f"| {' | '.join(cells)} |\n".encode())
    sys.stdout.flush()
    return met


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; all by default")
    parser.add_argument("--tiny", action="store_true", help="small sizes and one turn, to see that all runs")
    parser.add_argument("--save", type=Path, metavar="FOLDER", help="for the pictures that are compared")
    args = parser.parse_args()
    for pattern in args.rows:
        if not any(fnmatch(name, pattern) for name in ROWS):
            parser.error(f"no row is called {pattern}")
    if args.save:
        args.save.mkdir(parents=True, exist_ok=True)
    print("| Row | Ours | Processor | Beside | Theirs | Processor | Speed | Target | Times Skia's speed |")
    print("|---|--:|--:|---|--:|--:|--:|---|--:|", flush=True)
    met = True
    for name, (measure, least) in ROWS.items():
        if any(fnmatch(name, pattern) for pattern in args.rows or ["*"]):
            gc.collect()
            met &= print_row(name, measure(Run(name, args.tiny, args.save)), least)
    return 0 if met or args.tiny else 1


if __name__ == "__main__":
    sys.exit(main())
