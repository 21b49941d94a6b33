import codecs
import os
import unicodedata
import zipfile
from pathlib import Path

import pytest

from ecs_sprites.assets import files, paths
from ecs_sprites.assets.fonts import load_font
from ecs_sprites.assets.loader import load_sprite, load_sprite_from
from ecs_sprites.assets.tiled.reader import read_map
from ecs_sprites.errors import EcsSpritesWarning, FileError, LimitError
from tests.assets.art import BLUE, GREEN, RED, colors, encoded, save, solid, write

TEXT = "café\nnaïve\n"


def read_toml(path):
    return files.parse_toml(files.read_text(path), path)


def read_xml(path):
    return files.parse_xml(files.read_bytes(path), path)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
def test_text_however_it_was_saved(tmp_path, encoding, newline):
    path = write(tmp_path / "a.txt", TEXT.replace("\n", newline).encode(encoding))
    assert files.read_text(path) == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "a\n", 'a = "é"', 'a = "é"\n', "°a.png", "[\n#£#\n£#£\n]\n"])
def test_short_text(text, encoding):
    assert files.decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("symbols", ["█▓▒░█▓▒░", "♥♥", "→", "😀", "日本語", "ÄÖÜäöü"])
def test_utf8_that_is_mostly_symbols_is_still_utf8(symbols):
    for text in (symbols, f"[\n{symbols}\n{symbols}\n]\n", f'characters = "{symbols}"\n' * 200):
        assert files.decode_text(text.encode()) == text


def test_a_comment_in_another_code_page_does_not_stop_a_file(tmp_path):
    assert read_toml(write(tmp_path / "a.toml", "# 主人公、です\nsize = 1\n".encode("cp932"))) == {"size": 1}


@pytest.mark.parametrize(
    ("declared", "saved", "name"),
    [
        ("ISO-8859-2", "iso-8859-2", "Łódź"),
        ("windows-1251", "cp1251", "Привет"),
        ("Shift_JIS", "shift_jis", "勇者"),
        ("KOI8-U", "koi8_u", "Їжак"),
        ("UTF-8", "cp1252", "café"),
        ("UTF-8", "utf-32", "café"),
        ("UTF-16", "utf-8", "café"),
        ("unheard-of", "utf-8", "café"),
    ],
)
def test_every_xml_reader_honours_a_declared_encoding_and_survives_a_stale_one(
    tmp_path, declared, saved, name
):
    def xml(file, body):
        return write(tmp_path / file, f'\n<?xml version="1.0" encoding="{declared}"?>{body}'.encode(saved))

    save(tmp_path / f"{name}.png", solid(RED))
    cell = 'x="0" y="0" width="1" height="1"'
    atlas = f'<TextureAtlas imagePath="{name}.png"><SubTexture name="{name}" {cell}/></TextureAtlas>'
    assert load_sprite(xml("a.xml", atlas)).frames[0].name == name
    font = f'<font><common lineHeight="7"/><page id="0" file="{name}.png"/><char id="65" {cell}/></font>'
    assert load_font(xml("a.fnt", font)).line_height == 7
    level = f'<map width="1" height="1" tilewidth="1" tileheight="1"><objectgroup name="{name}"/></map>'
    assert read_map(files.Location(xml("a.tmx", level))).layers[0].name == name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_entities_are_refused_in_any_encoding(encoding):
    with pytest.raises(LimitError, match="entity expansion is refused"):
        files.parse_xml('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>'.encode(encoding), "a.xml")


def test_blank_lines_survive_so_that_line_numbers_hold():
    assert files.decode_text(b"a\r\rb\r\n\r\nc") == "a\n\nb\n\nc"


def test_damaged_utf16_is_not_taken_for_another_encoding(tmp_path):
    with pytest.raises(FileError, match=r"a\.txt: is not text in UTF-8, UTF-16"):
        files.read_text(
            write(tmp_path / "a.txt", codecs.BOM_UTF16_LE + "size = [64, 64]\n".encode("utf-16-le")[:-1])
        )


@pytest.mark.parametrize(("stored", "typed"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_backslashes_spaces_and_accents(tmp_path, stored, typed):
    save(tmp_path / unicodedata.normalize(stored, "my art/café/01.bmp"), solid(RED))
    sprite = load_sprite_from(tmp_path, unicodedata.normalize(typed, "my art\\café\\01.bmp"), {})
    assert colors(sprite) == [RED]


@pytest.mark.parametrize(
    ("written", "real"),
    [
        ("Art/hero.png", "Hero.PNG"),
        ("art/Hero.PNG", "Art"),
        ("Art/h*.png", "Hero.PNG"),
        ("a.zip/bat.png", "Bat.png"),
    ],
)
def test_wrong_case_gives_the_real_name(tmp_path, written, real):
    save(tmp_path / "Art" / "Hero.PNG", solid(RED))
    zipped(tmp_path / "a.zip", {"Bat.png": encoded(solid(RED))})
    with pytest.raises(FileError, match=rf"\b{real}, (and|but) case matters"):
        load_sprite_from(tmp_path, written, {})


def test_a_missing_file_suggests_a_near_name(tmp_path):
    save(tmp_path / "hero.png", solid(RED))
    with pytest.raises(FileError, match=r"did you mean hero\.png\?") as caught:
        load_sprite_from(tmp_path, "hreo.png", {})
    assert (caught.value.key, caught.value.file) == (("source",), None)


def test_parent_folders_and_the_working_directory(tmp_path, monkeypatch):
    save(tmp_path / "hero.png", solid(RED))
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    assert colors(load_sprite("./../../hero.png")) == [RED]


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("art.zip/run/2.png", [GREEN]),
        ("art.zip/run", [GREEN, RED]),
        ("art.zip/run/*.png", [GREEN, RED]),
        ("art.zip", [BLUE, GREEN, RED]),
        ("art.zip/sub/a.sprite", [RED, BLUE]),
    ],
)
def test_sources_inside_a_zip(tmp_path, source, expected):
    members = {
        "run/10.png": encoded(solid(RED)),
        "run\\2.png": encoded(solid(GREEN)),
        "idle.png": encoded(solid(BLUE)),
        "__MACOSX/run/._2.png": b"junk",
        "sub/a.sprite": "A\n[\ngo\n5\nloop\n]\n..\\run\\10.png\n../idle.png",
    }
    zipped(tmp_path / "art.zip", members)
    assert colors(load_sprite_from(tmp_path, source, {})) == expected
    assert os.listdir(tmp_path) == ["art.zip"]


def test_bad_archives_are_named(tmp_path):
    write(tmp_path / "bad.zip", b"not a zip")
    zipped(tmp_path / "outer.zip", {"inner.zip": b"PK"})
    zipped(tmp_path / "bz.zip", {"a.png": b"x"}, zipfile.ZIP_BZIP2)
    locked = bytearray(zipped(tmp_path / "locked.zip", {"a.png": b"x"}).read_bytes())
    locked[locked.rindex(b"PK\1\2") + 8] |= 1
    write(tmp_path / "locked.zip", locked)
    for source, message in [
        ("bad.zip/a.png", "cannot be read as a zip"),
        ("outer.zip/inner.zip/a.png", "inside another"),
        ("bz.zip/a.png", "bzip2"),
        ("locked.zip/a.png", "password"),
    ]:
        with pytest.raises(FileError, match=message):
            load_sprite_from(tmp_path, source, {})


def test_recording_has_files_folders_archives_and_what_was_missing(tmp_path):
    save(tmp_path / "run" / "1.png", solid(RED))
    zipped(tmp_path / "a.zip", {"b.png": encoded(solid(RED))})
    with files.recording_reads() as outer:
        load_sprite_from(tmp_path, ["run", "a.zip/b.png"], {})
        with files.recording_reads() as inner:
            assert paths.find(tmp_path, "later/x.png") is None
    assert inner == {tmp_path / "later" / "x.png"}
    assert outer == inner | {tmp_path / "run", tmp_path / "run" / "1.png", tmp_path / "a.zip"}


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (files.read_json, '{\n"a": 1,\n"b": }'),
        (read_toml, "a = 1\n\nb = = 2\n"),
        (read_toml, "a = 1\n\nb = [\n"),
        (read_xml, "\n<a>\n<b></a>"),
    ],
)
def test_syntax_errors_have_file_and_line(tmp_path, read, text):
    with pytest.raises(FileError, match="not valid") as caught:
        read(write(tmp_path / "bad", text))
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "bad"), 3)


@pytest.mark.parametrize("depth", [70, 50_000])
@pytest.mark.parametrize(
    ("read", "make"),
    [
        (files.read_json, lambda n: "[" * n + "]" * n),
        (read_toml, lambda n: "a = " + "[" * n + "]" * n),
        (read_toml, lambda n: "a." * n + "b = 1"),
        (read_xml, lambda n: "<a>" * n + "</a>" * n),
    ],
)
def test_deep_nesting_is_refused(tmp_path, read, make, depth):
    with pytest.raises(LimitError, match=r"limits\.nesting"):
        read(write(tmp_path / "deep", make(depth)))


def test_xml_may_have_a_doctype_namespaces_and_a_wrong_declared_encoding(tmp_path):
    text = (
        '<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE a SYSTEM "a.dtd"><n:a xmlns:n="u" v="é&amp;">t</n:a>'
    )
    root = read_xml(write(tmp_path / "a.xml", text.encode("utf-16")))
    assert (root.tag, root.get("v"), root.text) == ("a", "é&", "t")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_instead_of_waited_on(tmp_path):
    os.mkfifo(tmp_path / "a.png")
    with pytest.raises(FileError, match="not an ordinary file"):
        load_sprite(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.png", b"", "is empty"),
        ("a.png", b"version https://git-lfs.example/spec/v1\n", "Git LFS"),
        ("a.png", b"<html>404</html>", "not an image"),
        ("a.psd", b"8BPS\0\1", "Photoshop"),
        ("a.bin", b"\0\1\2\xff" * 9, "not art of a supported format"),
        ("a.ase", b"ASEF\0\1\0\0", "swatch"),
        ("a.json", b'{"bones": []}', "skeletal"),
        ("a.plist", b"<plist/>", "property list"),
    ],
)
def test_files_that_are_not_art(tmp_path, name, content, message):
    with pytest.raises(FileError, match=f"{name}.*{message}"):
        load_sprite(write(tmp_path / name, content))


def test_a_glob_that_misses_a_file_by_its_case_warns(tmp_path):
    save(tmp_path / "f1.png", solid(RED))
    save(tmp_path / "f2.PNG", solid(BLUE))
    with pytest.warns(EcsSpritesWarning, match=r"f2\.PNG, but case matters"):
        assert colors(load_sprite(tmp_path / "*.png")) == [RED]


def test_accents_are_composed_in_text_and_in_names_from_an_ascii_locale():
    assert files.decode_text("cafe\u0301".encode()) == "caf\xe9"
    assert files.Location(Path("caf\udcc3\udca9.png")).stem == "caf\xe9"


def test_case_is_not_checked_on_what_was_typed_to_start_the_program(tmp_path, monkeypatch):
    save(tmp_path / "MyGame" / "Art" / "hero.png", solid(RED))
    if not (tmp_path / "mygame").exists():  # pretend that the file system ignores case
        (tmp_path / "mygame").symlink_to("MyGame")
        (tmp_path / "MyGame" / "art").symlink_to("Art")
        real = os.listdir
        monkeypatch.setattr(os, "listdir", lambda path: [n for n in real(path) if n not in ("mygame", "art")])
    with pytest.raises(FileError, match="the real name is MyGame"):
        load_sprite(tmp_path / "mygame" / "Art" / "hero.png")
    monkeypatch.setattr("__main__.__file__", str(tmp_path / "mygame" / "game.py"), raising=False)
    assert colors(load_sprite(tmp_path / "mygame" / "Art" / "hero.png")) == [RED]
    with pytest.raises(FileError, match="the real name is Art"):
        load_sprite(tmp_path / "mygame" / "art" / "hero.png")
