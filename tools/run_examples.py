"""Run the manual's examples, and draw its pictures: python tools/run_examples.py [PAGE...]

The Python blocks of a page are one program, in which `es.run` opens no window. A block that starts with a
comment naming a file is that file. A comment of the form ``<!-- then ... -->`` holds Python that the reader
does not see: it plays the example with `play`, checks it, and draws it with `picture`. A page of the
reference starts with the example of its index.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
BLOCK = re.compile(
    r"(<!-- (?:not run|opens a window) -->\n)?(?:```(\w+)\n(.*?)^```|<!-- then\n(.*?)^-->)",
    re.DOTALL | re.MULTILINE,
)
GENERATED = re.compile(r"^<!-- generated: .*?^<!-- end -->", re.DOTALL | re.MULTILINE)
BEFORE = """\
import ecs_sprites as _es

def _run(game, **options):
    global _game
    _game = game

def play(seconds, *keys):
    _game.input.press(*keys)
    for _ in range(round(seconds * 60)):
        _game.step()
    _game.input.release()

def picture(name, game=None, scale=2, **options):
    image = (game or _game).render("software", scale=scale, **options).convert("RGB")
    image = image.quantize(256) if image.getcolors(256) else image
    image.save(f"pictures/{name}.png", optimize=True)

_es.run, _play, _picture = _run, play, picture
"""
AFTER = "\nfor _name, _test in list(globals().items()):\n    _name.startswith('test_') and _test()\n"


def run(folder: Path, *arguments: str) -> None:
    """Run Python in `folder`, and fail with what it printed."""
    environment = {**os.environ, "ECS_SPRITES_UPDATE_GOLDEN": "1", "PYTHONPATH": str(ROOT)}
    environment["ECS_SPRITES_DATA"] = str(folder / "player")
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def examples(page: Path) -> list[tuple[str, str]]:
    """The language and the text of each block that is to be run. The unseen ones are "then"."""
    blocks = BLOCK.findall(GENERATED.sub("", page.read_text(encoding="utf-8")))
    return [(kind or "then", code or unseen) for skip, kind, code, unseen in blocks if not skip]


def run_program(folder: Path, parts: list[tuple[str, str]]) -> None:
    """Run blocks as one program. Its pictures go to `folder`/pictures."""
    (folder / "pictures").mkdir(exist_ok=True)
    lines = [
        re.sub(r"(?<![\w.])(play|picture)\(", r"_\1(", code) if kind == "then" else code
        for kind, code in parts
    ]
    (folder / "page.py").write_text("\n".join((BEFORE, *lines, AFTER)), encoding="utf-8")
    run(folder, "page.py")


def run_page(page: Path, folder: Path) -> None:
    """Run the examples of a page in `folder`, beside a copy of `scenes`."""
    if page.name == "tutorial.md":
        return follow_tutorial(page, folder)
    shutil.copytree(ROOT / "scenes", folder / "scenes")
    program = examples(page.with_name("index.md")) if page.parent.name == "reference" else []
    for kind, code in examples(page):
        if named := re.match(r"# ([\w/]+\.(?:py|toml))\n", code):
            (folder / named[1]).write_text(code, encoding="utf-8")
            if named[1] == "scene.toml":
                write = f"__import__('pathlib').Path('scene.toml').write_text({code!r}, encoding='utf-8')"
                check = "assert __import__('ecs_sprites.cli').cli.main(['check', 'scene.toml']) == 0"
                program.append(("python", f"{write}\n{check}"))
            elif kind == "python":
                run(folder, named[1])
        elif kind in ("python", "then"):
            program.append((kind, code))
    return run_program(folder, program)


def follow_tutorial(page: Path, start: Path) -> None:
    """Type the tutorial's commands, and make its edits where it says."""
    folder = start
    for kind, code in examples(page):
        if kind == "sh":
            for program, *arguments in map(str.split, code.splitlines()):
                if program == "cd":
                    folder /= arguments[0]
                else:
                    run(folder, *(["-m", "ecs_sprites"] if program == "ecs-sprites" else []), *arguments)
        elif kind == "then":
            opening = "from game import make_game\nworld = make_game()\n_es.run(world)"
            run_program(folder, [("python", opening), (kind, code)])
            shutil.copytree(folder / "pictures", start / "pictures", dirs_exist_ok=True)
        elif kind == "python" and code[0] == " ":
            text = (folder / "game.py").read_text(encoding="utf-8")
            text = text.replace("    return world\n", f"{code}\n    return world\n")
            text = text.replace("import ecs_sprites", "import numpy as np\nimport ecs_sprites")
            (folder / "game.py").write_text(text, encoding="utf-8")
        else:
            path = folder / ("scene.toml" if kind == "toml" else "test_game.py")
            path.write_text(f"{path.read_text(encoding='utf-8')}\n{code}", encoding="utf-8")


if __name__ == "__main__":
    drawn = [page for page in PAGES if "picture(" in str(examples(page))]
    for page in [Path(name).resolve() for name in sys.argv[1:]] or drawn:
        print(page.relative_to(ROOT), flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            run_page(page, Path(scratch))
            shutil.copytree(Path(scratch, "pictures"), DOCS / "pictures", dirs_exist_ok=True)
