"""The manual's examples run, and its links lead somewhere."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.window import screen  # noqa: F401

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- (?:not run|opens a window) -->\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUN_TESTS = "\nfor _name, _test in list(globals().items()):\n    _name.startswith('test_') and _test()\n"


def run(folder, *arguments):
    environment = {**os.environ, "ECS_SPRITES_UPDATE_GOLDEN": "1", "PYTHONPATH": str(ROOT)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def examples(page):
    return [(kind, code) for skip, kind, code in BLOCK.findall(page.read_text(encoding="utf-8")) if not skip]


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if page.name != "tutorial.md" and {"python", "toml"} & dict(examples(page)).keys()
    ],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path):
    """A block that starts with a comment naming a file is that file; other Python blocks are one program."""
    shutil.copytree(ROOT / "scenes", tmp_path / "scenes")
    program = []
    for kind, code in examples(page):
        if named := re.match(r"# ([\w/]+\.(?:py|toml))\n", code):
            (tmp_path / named[1]).write_text(code, encoding="utf-8")
            if named[1] == "scene.toml":
                run(tmp_path, "-m", "ecs_sprites", "check", "scene.toml")
                program.append(
                    f"__import__('pathlib').Path('scene.toml').write_text({code!r}, encoding='utf-8')"
                )
            elif kind == "python":
                run(tmp_path, named[1])
        elif kind == "python":
            program.append(code)
    (tmp_path / "page.py").write_text("\n".join(program) + RUN_TESTS, encoding="utf-8")
    run(tmp_path, "page.py")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    for path, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_tutorial_leads_to_a_tested_game(tmp_path):
    folder = tmp_path
    for kind, code in examples(ROOT / "docs" / "tutorial.md"):
        for command in code.splitlines() if kind == "sh" else ():
            program, *arguments = command.split()
            if program == "cd":
                folder /= arguments[0]
            else:
                run(folder, *(["-m", "ecs_sprites"] if program == "ecs-sprites" else []), *arguments)
        if kind != "sh":
            path = folder / (
                "scene.toml" if kind == "toml" else "game.py" if code[0] == " " else "test_game.py"
            )
            text = path.read_text(encoding="utf-8")
            if path.name == "game.py":
                text = text.replace("    return world\n", f"{code}\n    return world\n")
                text = text.replace("import ecs_sprites", "import numpy as np\nimport ecs_sprites")
            path.write_text(text if path.name == "game.py" else f"{text}\n{code}", encoding="utf-8")
    assert "cut_chasers" in (folder / "game.py").read_text(encoding="utf-8")


@pytest.mark.parametrize("library", ["pyglet", "arcade", "view", "gui"])
def test_the_examples_with_a_window_of_their_own(library, screen, tmp_path):  # noqa: F811
    if library == "arcade" and importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed; the bench extra has it")
    blocks = BLOCK.findall((ROOT / "docs" / "integration.md").read_text(encoding="utf-8"))
    (code,) = (code for _, _, code in blocks if code.startswith(f"# in_{library}.py"))
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    with screen.run(tmp_path / "example.py", cwd=ROOT) as app:
        app.wait_for(lambda image: len(set(image.convert("RGB").resize((96, 54), 0).tobytes())) > 60)
