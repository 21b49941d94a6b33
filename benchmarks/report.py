"""Results as Markdown tables and as a chart."""

from __future__ import annotations

import os
import platform
from importlib.metadata import version
from pathlib import Path
from typing import Any

from benchmarks.suite import US, Target


def machine(results: list[dict[str, Any]]) -> dict[str, Any]:
    """What the results were measured on."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text(encoding="utf-8").splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    packages = ("numpy", "pyglet", "arcade", "pygame-ce")
    return {
        "processor": f"{names[0] if names else platform.processor()}, {os.cpu_count()} cores",
        "system": f"{platform.system()} {platform.machine()}",
        "GL renderer": next((result["renderer"] for result in results if result["renderer"]), "none"),
        "versions": ", ".join(
            [f"Python {platform.python_version()}", *(f"{p} {version(p)}" for p in packages)]
        ),
    }


def markdown(document: dict[str, Any]) -> str:
    """The whole report."""
    lines = [f"- {name}: {value}" for name, value in document["machine"].items()]
    lines += ["", "| Measure | Result | Target | |", "|---|--:|--:|---|"]
    for target in (Target(**each) for each in document["targets"]):
        goal = f"≥ {target.least}" if target.least else f"≤ {target.most}" if target.most else ""
        verdict = "" if not goal else "met" if target.met else "**missed**"
        lines.append(f"| {target.name} | {_figure(target.value)} | {goal} | {verdict} |")
    lines += ["", "| Workload | Size | Library | Update, ms | 99th | Whole frame, ms | 99th | Peak MB |"]
    lines.append("|---|--:|---|--:|--:|--:|--:|--:|")
    for result in document["results"]:
        times = [_figure(result[part]) for part in ("update", "update_p99", "frame", "frame_p99")]
        if result["frame"] - result["update"] < 0.02:  # it draws nothing
            times[2:] = "", ""
        cells = [result["workload"], f"{result['size']:,}", result["contender"], *times]
        lines.append(f"| {' | '.join(cells)} | {result['peak'] / 1e6:.0f} |")
    if document["start"]:
        lines += ["", "| Library | Import, ms | First frame, ms |", "|---|--:|--:|"]
        lines += [
            f"| {name} | {t['import']:.0f} | {t['first frame']:.0f} |"
            for name, t in document["start"].items()
        ]
    return "\n".join(lines) + "\n"


def chart(document: dict[str, Any], path: Path) -> None:
    """Update and whole-frame times of the swarm and the horde, as bars."""
    from matplotlib.figure import Figure

    kinds = {"WindowSwarm": "swarm in the window", "Swarm": "swarm", "Horde": "horde"}
    results = [result for kind in kinds for result in document["results"] if result["workload"] == kind]
    labels = [f"{each['contender']}: {kinds[each['workload']]}, {each['size']:,}" for each in results]
    colors = ["#d9553b" if result["contender"] == US else "#8a93a6" for result in results]
    figure = Figure(figsize=(10, 4.2), dpi=110, layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, part, title in zip(panels, ("update", "frame"), ("Update", "Whole frame"), strict=True):
        times = [result[part] for result in results]
        axes.bar_label(axes.barh(labels, times, color=colors), list(map(_figure, times)), padding=3)
        axes.set(title=f"{title}, median ms (less is better)", xlim=(0, max(times, default=1) * 1.15))
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.supxlabel(f"{document['machine']['processor']}; {document['machine']['GL renderer']}", fontsize=9)
    figure.savefig(path)


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
