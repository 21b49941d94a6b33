import os
import shutil
import subprocess
import sys
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

import pytest

import ecs_sprites as es
from ecs_sprites import packing
from ecs_sprites.cli import main
from ecs_sprites.shipping.gathering import gather
from tests.sounds import tone, wav
from tests.window import ROOT, screen, unavailable  # noqa: F401

GAME = """
import sys
from pathlib import Path

import ecs_sprites as es
from rules import control

game = es.Director()

@game.scene("play", Path(__file__).with_name("scene.toml"))
def play(world):
    world.add_sprite("boss", es.load_sprite("packed/boss.json"))
    world.add_system(control)

if __name__ == "__main__":
    from ecs_sprites import kernels
    assert game.render("gl").tobytes() == game.render("software").tobytes()
    from ecs_sprites.assets.fonts import layout
    print("joins scripts:", bool(layout._libraries() and layout._mirrors()))
    print("avx2", kernels.AVX2, "from", kernels.__path__[0], flush=True)
    es.run(game, backend=sys.argv[1])
"""
RULES = """
from pathlib import Path

def control(world, dt):
    if world.input.pressed("go"):
        world.audio.play("beep")
        print((Path(__file__).parent / "words" / "hello.txt").read_text(), ".", "/", "..", "*", flush=True)
        world.quit()
"""
SCENE = """
include = "parts/hero.toml"
window = { size = [64, 64], background = "#204060" }
input.go = ["space", "pad_a"]
sounds.beep.source = "beep.wav"
sprites.hero = { source = "../../shared art/hero.png", grid = 32 }
"""
NEEDED = {"game.py", "rules.py", "scene.toml", "parts/hero.toml", "beep.wav", "words/hello.txt"}
NEEDED |= {"packed/boss.json", "packed/boss.png"}


@pytest.fixture
def game(tmp_path, monkeypatch):
    folder = tmp_path / "source" / "games" / "jeu é"
    files = {"game.py": GAME, "rules.py": RULES, "scene.toml": SCENE, "words/hello.txt": "hello"}
    files["parts/hero.toml"] = 'entities = [{ sprite = "hero", position = [32, 32] }]'
    files |= {"pyproject.toml": "[project]", "notes.txt": "", "test_game.py": "", "words/.secret": ""}
    files |= {"env/pyvenv.cfg": "", "env/x.toml": "entities = 3", "packed/old.png": ""}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    (folder / "beep.wav").write_bytes(wav(tone(440, 0.1)))
    (art := tmp_path / "source" / "shared art").mkdir()
    for name in ("hero.png", "unused.png"):
        shutil.copy(ROOT / "scenes/art/hero.png", art / name)
    packing.save_atlas(es.load_sprite(art / "hero.png", grid=32), folder / "packed/boss.json")
    monkeypatch.chdir(folder)
    return folder


def test_it_gathers_what_the_game_reads_and_no_more(game):
    wanted = {game / name for name in NEEDED} | {game.parents[1] / "shared art/hero.png"}
    assert gather(game / "game.py") == (wanted, {game / "words/.secret": "hidden"})
    assert gather(game / "game.py", [Path("notes.txt")])[0] == wanted | {game / "notes.txt"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gone.py", "cannot be read"),
        ("scene.toml", "the game's Python script"),
        ("game.py -o words", "is not an earlier build"),
        ("game.py -o notes.txt", "is not an earlier build"),
        ("game.py --name a/b", "a name that a file can have"),
        ("game.py --add gone", "no such file"),
        ("game.py", "beep.wav"),
    ],
)
def test_mistakes_stop_it_before_anything_is_written(game, capsys, arguments, message):
    pytest.importorskip("PyInstaller")
    (game / "beep.wav").unlink()
    assert main(["build", *arguments.split()]) == 2
    assert message in capsys.readouterr().err and not (game / "dist").exists()


def files_that_name(folder, *paths):
    """With the modules that are compressed inside the program."""
    from PyInstaller.archive.readers import CArchiveReader

    contents = {str(path): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    program = CArchiveReader(str(folder / "game"))
    contents |= {name: program.extract(name) for name in program.toc}
    modules = program.open_embedded_archive(next(name for name in program.toc if name.endswith(".pyz")))
    contents |= {name: modules.extract(name, raw=True) or b"" for name in modules.toc}
    return [name for name, data in contents.items() if any(os.fsencode(path) in data for path in paths)]


def test_a_built_game_plays_elsewhere_with_an_empty_environment(game, screen, tmp_path):  # noqa: F811
    pytest.importorskip("PyInstaller")
    from ecs_sprites import kernels

    (game / "dist/game/_internal/game_files").mkdir(parents=True)  # an earlier build
    assert main(["build", "game.py"]) == 0
    assert [path.name for path in (game / "dist").iterdir()] == ["game"]
    program = Path(shutil.move(game / "dist/game", tmp_path / "elsewhere")) / "game"
    shutil.rmtree(tmp_path / "source")
    pythons = [each for each in {sys.prefix, sys.base_prefix} if Path.home() in Path(each).parents]
    assert files_that_name(program.parent, tmp_path, ROOT, *pythons) == []
    for backend in ("gl", "software"):
        with screen.start(
            [program, backend], {"DISPLAY": screen.display, "PULSE_SERVER": f"unix:{tmp_path}/none"}
        ) as app:
            app.wait_for(lambda image: image.getpixel((0, 0)) == (32, 64, 96) and len(image.getcolors()) > 4)
            app.tap("Escape", "p", "space")  # the developer keys are off
            assert app.wait_exit() == 0 and "hello" in app.output
            assert f"avx2 {kernels.AVX2}" in app.output
            assert f"joins scripts: {all(map(find_spec, ('uharfbuzz', 'bidi')))}" in app.output
    blind = subprocess.run([program, "auto"], env={}, cwd=tmp_path, capture_output=True, text=True)
    assert blind.returncode == 1 and "there is no display" in blind.stderr
    assert "GIF" not in blind.stderr


def test_plain_pyinstaller_finds_the_hook(tmp_path, gl):
    pytest.importorskip("PyInstaller")
    if not any(each.module == "ecs_sprites.shipping" for each in entry_points(group="pyinstaller40")):
        unavailable("ecs-sprites is not installed, so PyInstaller cannot know of its hook")
    (tmp_path / "game.py").write_text(
        "import ecs_sprites as es\n"
        "game = es.Director()\n"
        "game.add('a', lambda: es.World((8, 8), background='red'))\n"
        "game.world.spawn(text='.', position=(6, 6))\n"
        "print(*(game.render(backend).getpixel((0, 0)) for backend in ('gl', 'software')))\n"
    )
    done = subprocess.run([sys.executable, "-m", "PyInstaller", "game.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr
    done = subprocess.run([tmp_path / "dist/game/game"], capture_output=True, text=True)
    assert done.stdout.count("(255, 0, 0, 255)") == 2, done.stdout + done.stderr
