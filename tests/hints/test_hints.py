"""What mypy and pyright tell a user."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import ecs_sprites as es
from tests.test_docs import PAGES, examples

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).with_name("sample.py")
GAMES = {path.parent.name: path for path in ROOT.glob("scenes/*/game.py")}
GAMES["starter"] = ROOT / "ecs_sprites/starter/game.py.in"
OF_A_CALL = r'(?is)^(?!.*("\*\*dict|Buffer")).*(argument|overload|parameter)'
"""Less what is no matter of ours: mypy's guess at a dict of keywords, and an array given to `wave`."""


def output_of(folder, *command):
    environment = {**os.environ, "MYPYPATH": str(ROOT), "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"}
    done = subprocess.run(
        [sys.executable, "-m", *command], cwd=folder, env=environment, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 1 and done.stdout, done.stdout + done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()] if "mypy" in command else done.stdout


def mypy(folder):
    found = output_of(folder, "mypy", "--check-untyped-defs", "--follow-imports=silent", "--output=json", ".")
    return {(each["file"], each["line"]): each["message"] for each in found if each["severity"] == "error"}


def pyright(folder):
    (folder / "pyrightconfig.json").write_text(json.dumps({"extraPaths": [str(ROOT)]}), encoding="utf-8")
    report = json.loads(output_of(folder, "pyright", "--outputjson", "--pythonpath", sys.executable))
    return {
        (Path(each["file"]).name, each["range"]["start"]["line"] + 1): each["message"]
        for each in report["generalDiagnostics"]
    }


def with_types(program):
    """Left as it is, a game's `world` has no type, and next to nothing would be checked."""
    return re.sub(r"(def \w+\(world)\b(?!:)", r"\1: es.World", program)


@pytest.mark.parametrize("checker", [mypy, pyright])
def test_a_checker_flags_the_planted_mistakes_and_nothing_in_the_games_or_the_manual(checker, tmp_path):
    pytest.importorskip(checker.__name__)
    sample = SAMPLE.read_text(encoding="utf-8")
    (tmp_path / "sample.py").write_text(sample, encoding="utf-8")
    for name, path in GAMES.items():
        typed = with_types(path.read_text(encoding="utf-8"))
        assert "world: es.World" in typed
        (tmp_path / f"{name}.py").write_text(typed, encoding="utf-8")
    for page in PAGES:
        code = "\n".join(text for kind, text in examples(page) if kind == "python")
        if page.stem != "tutorial":  # whose examples are fragments
            (tmp_path / f"page_{page.parent.name}_{page.stem}.py".replace("-", "_")).write_text(
                with_types(code), encoding="utf-8"
            )
    planted = {("sample.py", n) for n, line in enumerate(sample.splitlines(), 1) if line.endswith("# wrong")}
    # The manual's examples reuse names and know what is not None, so only their arguments are judged.
    flagged = {
        place: message
        for place, message in checker(tmp_path).items()
        if not place[0].startswith("page_") or re.search(OF_A_CALL, message)
    }
    assert {place: message for place, message in flagged.items() if place not in planted} == {}
    assert planted - flagged.keys() == set()


def test_the_right_lines_of_the_sample_run():
    assert runpy.run_path(str(SAMPLE))["hero"].transform.scale == (3, 3)


def test_the_written_hints_are_those_of_the_declarations():
    tool = runpy.run_path(str(ROOT / "tools/write_hints.py"))
    written = {tool["TARGET"]: "hints", tool["INDEX"]: "index", ROOT / "ecs_sprites/__init__.pyi": "exports"}
    stale = [path.name for path, text in written.items() if path.read_text(encoding="utf-8") != tool[text]()]
    assert not stale, "run: python tools/write_hints.py"


def test_a_name_of_the_other_kind_is_refused():
    world = es.World()
    hero, bats = world.spawn(name="hero"), world.spawn_many(None, 0, name="bats")
    assert (world.entity_named("hero"), world.group_named("bats")) == (hero, bats)
    with pytest.raises(es.InvalidValueError, match=r"'bats' is a group.*group_named"):
        world.entity_named("bats")
    with pytest.raises(es.InvalidValueError, match=r"'hero' is an entity.*entity_named"):
        world.group_named("hero")
    with pytest.raises(es.UnknownNameError, match="hero"):
        world.entity_named("herro")
