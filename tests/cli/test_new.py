import os
import subprocess
import sys
from pathlib import Path

import pytest

from ecs_sprites.cli import main
from tests.scene.helper import ROOT


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def everything():
    return {path.as_posix(): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def test_the_starter_checks_renders_and_passes_its_tests(capsys):
    assert main(["new", "my games/first"]) == 0
    assert 'cd "my games' in capsys.readouterr().out
    assert main(["check", "my games/first/scene.toml"]) == 0
    assert main(["render", "my games/first/scene.toml", "-o", "first.png", "--backend", "software"]) == 0
    assert capsys.readouterr().err == ""
    command, environment = [sys.executable, "-m", "pytest", "-q"], {**os.environ, "PYTHONPATH": str(ROOT)}
    result = subprocess.run(command, cwd="my games/first", capture_output=True, text=True, env=environment)
    assert "4 passed in" in result.stdout, result.stdout


def test_other_files_in_the_folder_are_left_alone():
    Path("notes.txt").write_bytes(b"mine")
    assert main(["new", "."]) == 0
    assert everything()["notes.txt"] == b"mine" and "art/hero.png" in everything()


@pytest.mark.parametrize("mine", ["game/game.py", "game/art/coin.png", "game/art", "game"])
def test_nothing_is_written_if_a_file_is_in_the_way(mine, capsys):
    Path(mine).parent.mkdir(parents=True, exist_ok=True)
    Path(mine).write_bytes(b"mine")
    before = everything()
    assert main(["new", "game"]) == 2
    assert "nothing was written" in capsys.readouterr().err
    assert everything() == before


@pytest.mark.parametrize(
    ("failure", "status"), [(OSError(28, "No space left"), 2), (KeyboardInterrupt(), 130)]
)
def test_a_failure_half_way_leaves_nothing(monkeypatch, failure, status):
    written = []

    def fsync(descriptor):
        written.append(descriptor)
        if len(written) == 5:
            raise failure

    monkeypatch.setattr(os, "fsync", fsync)
    assert main(["new", "deep/game"]) == status
    assert everything() == {}
