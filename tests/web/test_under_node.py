"""The tests of the core and the plugins, on the runtime that a page has.

Every case runs, but a random test has only its first seed, or as many as ECS_SPRITES_WEB_SEEDS says.
"""

import json
import os
import subprocess
from pathlib import Path

from ecs_sprites.cli import main
from ecs_sprites.web.downloads import node
from ecs_sprites.web.runtime import read_runtime

ROOT = Path(__file__).resolve().parents[2]
FOLDERS = ["tests/ecs", "tests/plugins"]


def test_the_core_and_the_plugins(runtime, tmp_path):
    (tmp_path / "main.py").write_text("import pytest")  # which so goes along, with all that it needs
    assert main(["build", str(tmp_path / "main.py"), "--web", "-o", str(tmp_path / "site")]) == 0
    (tmp_path / "package.json").write_text('{"type": "module"}')
    lock = json.dumps(json.loads(read_runtime(runtime)["runtime.json"])["lock"])
    command = node(Path(__file__).with_name("node.mjs"), tmp_path / "site", lock, ROOT, *FOLDERS)
    command += ["-q", "--capture=sys", "--tb=short", "-p", "tests.web.in_node", "-p", "no:cacheprovider"]
    command += [f"--seeds={os.environ.get('ECS_SPRITES_WEB_SEEDS', 1)}"]
    halves = [
        subprocess.Popen([*command, f"--half={half}"], stdout=file, stderr=subprocess.STDOUT)
        for half in (0, 1)
        for file in [(tmp_path / f"{half}.txt").open("wb")]
    ]
    statuses = [half.wait() for half in halves]
    print(*(path.read_text("utf-8")[-20_000:] for path in tmp_path.glob("*.txt")))
    assert statuses == [0, 0]
