"""`ecs-sprites build --web`, for the author."""

import re
import signal
import subprocess
import sys
import urllib.request
import zipfile
from pathlib import Path

import pytest
from PIL import ImageFont

from ecs_sprites.cli import main
from ecs_sprites.web.checks import problems_in
from ecs_sprites.web.converting import needs_shaping
from ecs_sprites.web.serving import open_server

START = "import ecs_sprites as es\n"


@pytest.fixture
def build(tmp_path, monkeypatch, runtime, capsys):
    """`build(code, *options)` gives the status, and what went to standard error."""
    monkeypatch.chdir(tmp_path)

    def build(code=START, *options):
        (tmp_path / "game.py").write_text(code)
        return main(["build", "game.py", "--web", *options]), capsys.readouterr().err

    return build


def test_the_zip_is_the_folder_with_licences_and_nothing_of_this_machine(build, tmp_path, runtime):
    assert build() == (0, "")
    site = tmp_path / "dist/game-web"
    files = {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }
    with zipfile.ZipFile(tmp_path / "dist/game-web.zip") as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files
    assert zipfile.ZipFile(site / "game.zip").namelist() == ["game/game.py"]
    assert "index.html" in files and all(f"licenses/{x}/LICENSE.txt" in files for x in ("numpy", "freetype"))
    assert not any(
        str(each).encode() in data for data in files.values() for each in (tmp_path, runtime.parent)
    )


def test_a_later_build_starts_no_tool_and_a_given_runtime_needs_no_cache(
    build, runtime, tmp_path, monkeypatch
):
    monkeypatch.setattr(subprocess, "Popen", None)
    assert build() == (0, "")
    monkeypatch.setenv("ECS_SPRITES_CACHE", str(tmp_path / "cache"))
    assert build(START, "--runtime", str(runtime)) == (0, "")
    assert not (tmp_path / "cache").exists()
    status, error = build(START, "--runtime", "game.py")
    assert status and "not a runtime" in error and (tmp_path / "dist/game-web/index.html").exists()


@pytest.mark.parametrize("mine", ["out/notes.txt", "out.zip"])
def test_only_an_earlier_build_is_replaced(build, tmp_path, mine):
    (tmp_path / "out").mkdir()
    (tmp_path / mine).write_text("mine")
    status, error = build(START, "-o", "out")
    assert status and "not an earlier build" in error and (tmp_path / mine).read_text() == "mine"


def test_pure_packages_go_along_and_the_others_are_named(build, tmp_path):
    (tmp_path / "rules.py").write_text("import packaging, json, numpy\n")
    status, error = build(
        "import rules\nimport pyglet\nimport _cffi_backend\nimport tkinter\nimport nowhere\n"
        "import zstandard\n"  # of which a page has only what a map needs
    )
    named = re.findall(r"game.py:(\d): cannot import (\w+)", error)
    assert named == list(
        zip("23456", ["pyglet", "_cffi_backend", "tkinter", "nowhere", "zstandard"], strict=True)
    )
    assert status == 0 and error.count("warning") == 5 and any(tmp_path.glob("dist/*/licenses/packaging/*"))
    assert zipfile.Path(
        tmp_path / "dist/game-web/game.zip", "lib/python3.14/site-packages/packaging/version.py"
    ).exists()


def test_an_import_that_may_fail_is_no_problem(build, tmp_path, monkeypatch):
    code = "try:\n    import packaging, pyglet\nexcept ImportError:\n    import json\n"
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/careful.py").write_text(code)
    monkeypatch.syspath_prepend(tmp_path / "elsewhere")
    status, error = build(f"{code}    import tkinter\nimport careful, uharfbuzz\n")
    assert status == 0 and re.findall(r"cannot import (\w+)", error) == ["tkinter"]
    taken = zipfile.Path(tmp_path / "dist/game-web/game.zip", "lib/python3.14/site-packages/")
    assert {each.name for each in taken.iterdir()} >= {"careful.py", "packaging", "uharfbuzz"}


@pytest.mark.parametrize(
    ("code", "line", "word"),
    [
        ("es.run(game)\ngame.save('x')", 3, "never runs"),
        ("def main():\n    es.run(game)\nif True:\n    main()\n    print(score)", 6, "never runs"),
        ("from ecs_sprites import run as go\nwhile again():\n    go(game)", 3, "never runs"),
        ("try:\n    es.run(game)\nfinally:\n    save()", 5, "leaves this block"),
        ("try:\n    es.run(game)\nexcept:\n    report()", 4, "leaves this block"),
        ("try:\n    es.run(game)\nexcept Exception:\n    report()", None, None),
        ("try:\n    es.run(game)\nexcept OSError:\n    pass\nelse:\n    save()", 7, "never runs"),
        ("import atexit\natexit.register(save)", 3, "never called"),
        ("with open('log') as log:\n    es.run(game)", 2, "leaves this block"),
        ("es.run(game, on_close=save)", 2, "on_close"),
        ("from threading import Thread\nThread(target=f).start()", 3, "thread"),
        ("import concurrent.futures\nconcurrent.futures.ThreadPoolExecutor()", 3, "thread"),
        ("import subprocess as s\ns.run([])", 3, "process"),
        ("world.add_effect('blur', code='')", 2, "GLSL"),
        ("import threading\nlock = threading.Lock()\nsocket = 1\nsocket.real", None, None),
        ("def main():\n    with es.World() as w:\n        es.run(w)\n    return 0\nexit(main())", None, None),
    ],
)
def test_what_cannot_work_in_a_page_is_named(tmp_path, code, line, word):
    (tmp_path / "game.py").write_text(START + code)
    found = problems_in(tmp_path / "game.py")
    assert [(at, word in message) for at, message in found] == ([(line, True)] if line else [])


def test_glsl_in_a_scene_is_named(tmp_path):
    (tmp_path / "scene.toml").write_text("effects.blur.code = ''")
    assert "GLSL" in problems_in(tmp_path / "scene.toml")[0][1]


@pytest.mark.parametrize(
    ("name", "content", "is_taken"),
    [
        ("words.txt", "Zo\u00eb \u0416".encode(), False),
        ("words.txt", "\u05e9\u05dc".encode("utf-16"), True),
        ("words.json", rb'["\u0645\u0631"]', True),
        ("letters.ttf", "DejaVuSerif.ttf", False),
        ("letters.ttf", "DejaVuSans.ttf", True),  # which has Arabic, for a player to type
    ],
)
@pytest.mark.parametrize("is_zipped", [False, True])
def test_which_files_need_shaping(tmp_path, name, content, is_taken, is_zipped):
    data = Path(ImageFont.truetype(content).path).read_bytes() if isinstance(content, str) else content
    with zipfile.ZipFile(tmp_path / "pack.zip", "w") as pack:
        pack.writestr(name, data)
    assert needs_shaping((tmp_path / "pack.zip").read_bytes() if is_zipped else data) == is_taken


def test_the_server_never_shares_a_port(tmp_path):
    with open_server(tmp_path) as first, open_server(tmp_path) as second:
        assert first.server_address != second.server_address


def test_serve_opens_it_from_this_machine(tmp_path, runtime, monkeypatch):
    (tmp_path / "game.py").write_text(START)
    monkeypatch.setenv("BROWSER", "echo opened %s")
    command = [sys.executable, "-m", "ecs_sprites", "build", "game.py", "--web", "--serve"]
    default_interrupt = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, text=True, preexec_fn=default_interrupt
    ) as server:
        try:
            address = next(line.split()[1] for line in server.stdout if line.startswith("opened"))
            assert address.startswith("http://127.0.0.1:")
            with urllib.request.urlopen(address) as page:
                assert b"<canvas" in page.read()
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0
