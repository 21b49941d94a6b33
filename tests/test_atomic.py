import os
import subprocess
import sys
from pathlib import Path

import pytest

from ecs_sprites.atomic import atomic_write, replace_together
from ecs_sprites.errors import FileError

# Each stops just before its file would take its place, and says so.
WRITER = """
import os, sys
from pathlib import Path
from ecs_sprites.atomic import atomic_write, replace_together

replace = os.replace
os.replace = lambda *paths: (print(flush=True), sys.stdin.read(), replace(*paths))
if sys.argv[1] == "save":
    with atomic_write(sys.argv[2]) as stream:
        stream.write(b"theirs")
else:
    replace_together({Path(sys.argv[2]): b"theirs"})
"""


def write(kind, path, content):
    if kind == "pack":
        replace_together({path: content})
    else:
        with atomic_write(path) as stream:
            stream.write(content)


def paused_writer(kind, path):
    writer = subprocess.Popen([sys.executable, "-c", WRITER, kind, path], stdin=-1, stdout=-1)
    assert writer.stdout.readline()
    return writer


@pytest.mark.parametrize("kind", ["save", "pack"])
def test_the_longest_name_can_be_written(tmp_path, kind):
    path = tmp_path / ("丰" * 83 + ".esw")
    write(kind, path, b"old")
    write(kind, path, b"new")
    assert path.read_bytes() == b"new" and os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("kind", ["save", "pack"])
def test_the_next_write_clears_what_a_killed_writer_left_and_nothing_else(tmp_path, kind):
    for name in ("a", ".a.tmp", ".mine.lock"):
        (tmp_path / name).write_bytes(b"old")
    with paused_writer(kind, tmp_path / "a") as writer:
        writer.kill()
    assert len(os.listdir(tmp_path)) > 3
    write(kind, tmp_path / "b", b"new")
    assert sorted(os.listdir(tmp_path)) == [".a.tmp", ".mine.lock", "a", "b"]
    assert (tmp_path / "a").read_bytes() == b"old"


@pytest.mark.parametrize("kind", ["save", "pack"])
def test_a_live_writer_keeps_its_files(tmp_path, kind):
    with paused_writer(kind, tmp_path / "a") as writer:
        write(kind, tmp_path / "a", b"ours")
        writer.communicate()
    assert writer.returncode == 0
    assert (tmp_path / "a").read_bytes() == b"theirs" and os.listdir(tmp_path) == ["a"]


def test_a_live_writer_in_this_process_keeps_its_file(tmp_path):
    with atomic_write(tmp_path / "a") as stream:
        write("save", tmp_path / "a", b"inner")
        stream.write(b"outer")
    assert (tmp_path / "a").read_bytes() == b"outer"


def test_a_dead_writers_folder_is_cleared(tmp_path):
    prefix = tmp_path / f".ecs-sprites-{'0' * 16}"
    Path(f"{prefix}.lock").touch()
    Path(f"{prefix}.site/inner").mkdir(parents=True)
    write("save", tmp_path / "a", b"new")
    assert os.listdir(tmp_path) == ["a"]


def test_an_old_file_that_cannot_be_moved_back_is_kept(tmp_path, monkeypatch):
    def once(*paths):
        monkeypatch.setattr(os, "replace", refuse)
        real(*paths)

    def refuse(*paths):
        raise OSError("the disk has gone")

    (tmp_path / "a").write_bytes(b"old")
    real = os.replace
    monkeypatch.setattr(os, "replace", once)
    with pytest.raises(FileError, match="b: cannot write: the disk has gone"):
        replace_together({tmp_path / "a": b"new", tmp_path / "b": b"new"})
    assert sorted(file.read_bytes() for file in tmp_path.iterdir()) == [b"new", b"old"]
