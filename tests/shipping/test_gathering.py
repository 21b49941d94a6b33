"""Which files a build takes, and where it puts them."""

import zipfile
from pathlib import Path

import pytest
from PIL import Image

import ecs_sprites as es
from ecs_sprites.shipping.gathering import gather
from ecs_sprites.shipping.privacy import places_in_build

LEVELS = {"levels/level1.txt", "levels/level2.txt"}


@pytest.fixture
def home(tmp_path):
    """The game's folder, which is itself in a hidden one."""
    home = tmp_path / ".ada" / "game [1]"
    for name in (*LEVELS, "notes.md", "passwords", "sfx/ui/a.snd", "intro.lvl", "../common/a.dat"):
        write(home / name)
    return home


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def taken(home, code, *added):
    write(home / "game.py", code)
    files, _ = gather(home / "game.py", [home / each for each in added])
    places_in_build(home / "game.py", files)
    return {path.relative_to(home).as_posix() if home in path.parents else path.name for path in files} - {
        "game.py"
    }


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        ('f"levels/level{n}.txt"', LEVELS),
        ('f"levels/level{a}{n:01d}.txt"', LEVELS),
        (r'f"levels\\level{n}.txt"', LEVELS),
        ('"levels/level%d.txt" % n', LEVELS),
        ('FORM = "levels/level{}.txt"\ndef load(n): FORM.format(n)', LEVELS),
        ('"levels/level" + str(n) + ".txt"', LEVELS),
        ('"".join(["levels/level", n, ".txt"])', LEVELS),
        ('f"{config.HERE}/levels/level{n}.txt"', LEVELS),
        ('f"{folder}/level{n}.txt"', LEVELS),
        ('"sfx/%s.snd" % name', {"sfx/ui/a.snd"}),
        ('f"{name}.lvl"', {"intro.lvl"}),
        ('Path(name).with_suffix(".lvl")', {"intro.lvl"}),
        ('TOP = Path(__file__).resolve().parent.parent\nTOP / "common" / name', {"a.dat"}),
        ('Path(__file__).parents[1].joinpath("common")', {"a.dat"}),
        ('os.path.join(os.path.dirname(__file__), "..", "common", f"{name}.dat")', {"a.dat"}),
        ('Path(__file__).parent.rglob("*.snd")', {"sfx/ui/a.snd"}),
        ('f"{a}", f"{a}s", f"p{n}", f"{a}.{b}", f"{a}/{b}", a / b, Path(__file__).parent / name', set()),
        ("x = " + " + ".join(["a"] * 200), set()),
    ],
)
def test_a_name_that_the_code_works_out_takes_all_that_it_could_be(home, code, wanted):
    assert taken(home, code) == wanted


def test_a_module_that_is_imported_by_name_is_taken_with_what_it_names(home):
    write(home / "rooms/cave.py", 'open("intro.lvl")')
    assert taken(home, 'importlib.import_module(f"rooms.{name}")') == {"rooms/cave.py", "intro.lvl"}


def test_a_path_into_a_zip_takes_the_zip(home):
    with zipfile.ZipFile(home / "pack.zip", "w") as pack:
        pack.writestr("art/notes.txt", "")
    assert taken(home, '"pack.zip/art/notes.txt"') == {"pack.zip"}


@pytest.fixture
def private(home):
    for name in (".env", ".config/key.txt", "levels/.draft.txt", "saves/broken.esw", "env/pyvenv.cfg"):
        write(home / name)
    write(home / ".secrets.toml", "not = toml = at all")
    write(home / "levels/__pycache__/a.pyc")
    es.World().save(home / "levels/quick.sav")
    return home


@pytest.mark.parametrize(
    "code",
    ['".env", ".config", ".config/key.txt", ".secrets.toml", "saves", "levels"', '"[.sel]*/**/*", ".e*"'],
)
def test_hidden_files_and_saves_are_left_out(private, code):
    assert taken(private, code) - {"sfx/ui/a.snd"} == LEVELS
    left_out = gather(private / "game.py")[1]
    assert (left_out[private / ".env"], left_out[private / "levels/quick.sav"]) == ("hidden", "a saved game")


def test_add_takes_what_it_names(private):
    assert taken(private, "", ".env", "levels/quick.sav") == {".env", "levels/quick.sav"}
    assert taken(private, "", "levels", ".config", "saves") == LEVELS | {
        ".config/key.txt",
        "saves/broken.esw",
    }


def test_a_scene_that_needs_a_hidden_file_stops_the_build_until_it_is_added(home):
    Image.new("RGBA", (2, 2), "red").save(home / ".hero.png")
    write(home / "scene.toml", 'sprites.hero.source = ".hero.png"')
    with pytest.raises(es.FileError, match="hidden; name it with --add"):
        taken(home, "")
    assert taken(home, "", ".hero.png") == {".hero.png", "scene.toml"}


@pytest.mark.parametrize("file", ["scene.toml", "game.py"])
def test_a_path_of_this_machine_is_refused_with_its_place(home, file):
    Image.new("RGBA", (2, 2), "red").save(home / "hero.png")
    write(home / "game.py")
    write(home / file, f'\nsprites.hero.source = "{(home / "hero.png").as_posix()}"')
    with pytest.raises(es.FileError, match="a path of this machine") as caught:
        taken(home, (home / "game.py").read_text())
    assert (Path(caught.value.file).name, caught.value.line) == (file, 2)


def test_folders_above_the_game_keep_only_the_names_that_it_spells(tmp_path):
    script, art = tmp_path / "users/ada/projects/game/game.py", tmp_path / "art/a.txt"
    write(script, '"../../projects/game/game.py", "../../../../art/a.txt"')
    write(art)
    places = places_in_build(script, gather(script)[0])
    assert places == {script: Path("_/_/projects/game/game.py"), art: Path("art/a.txt")}
