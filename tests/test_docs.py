"""The manual's examples run, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- not run -->\n)?```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUN_TESTS = "\nfor _name, _test in list(globals().items()):\n    _name.startswith('test_') and _test()\n"


def run(folder, *arguments):
    environment = {**os.environ, "ECS_SPRITES_UPDATE_GOLDEN": "1", "PYTHONPATH": str(ROOT)}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def examples(page):
    return [(kind, code) for skip, kind, code in BLOCK.findall(page.read_text(encoding="utf-8")) if not skip]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page.name != "tutorial.md" and {"python", "toml"} & dict(examples(page)).keys()],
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
                program.append(f"__import__('pathlib').Path('scene.toml').write_text({code!r}, encoding='utf-8')")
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
