"""Race ecs_sprites against Arcade, pyglet and pygame-ce, and write JSON, a table and a chart.

    python -m benchmarks [RACE...] [--tiny] [--out FOLDER]

It exits with 1 if a target is missed, except with --tiny, whose figures mean nothing.
"""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path

from benchmarks import report
from benchmarks.measure import ROOT, race, start_times
from benchmarks.suite import RACES, targets


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    names = [*RACES, "start"]
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument(
        "--tiny", action="store_true", help="small sizes and few frames, to see that all runs"
    )
    parser.add_argument(
        "--out", type=Path, default=ROOT / "benchmarks" / "out", help="folder for the results"
    )
    args = parser.parse_args()
    if unknown := set(args.races) - set(names):
        parser.error(f"no race is called {min(unknown)}")

    results, start = {}, {}
    for name in args.races or names:
        print(f"running {name}", file=sys.stderr)
        if name == "start":
            start = start_times(1 if args.tiny else 7)
            continue
        entries, rounds, frames = RACES[name]
        if args.tiny:
            found = race([entry._replace(size=max(entry.size // 200, 200)) for entry in entries], 2, 6)
        else:
            found = race(entries, rounds, frames)
        results.update(zip(entries, found, strict=True))

    measured = list(targets(results))
    document = {
        "machine": report.machine(list(results.values())),
        "targets": [target._asdict() for target in measured],
        "results": list(results.values()),
        "start": start,
    }
    table = report.markdown(document)
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "results.json").write_text(json.dumps(document, indent=1), encoding="utf-8")
    (args.out / "results.md").write_text(table, encoding="utf-8")
    report.chart(document, args.out / "chart.png")
    sys.stdout.buffer.write(table.encode())
    return 0 if args.tiny or all(target.met for target in measured) else 1


if __name__ == "__main__":
    sys.exit(main())
