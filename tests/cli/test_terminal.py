import json
import sys

import pytest
from PIL import Image

from ecs_sprites.cli import main

ODD = "a\x1b[2J\x9b\nb"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names")
@pytest.mark.parametrize(
    ("line", "status", "lines"),
    [
        ("check ODD.toml", 0, 2),
        ("check bad.toml", 2, 2),
        ("render ODD.toml -o ODD.png --backend software", 0, 2),
        ("simulate ODD.toml --steps 0", 0, 3),
        ("inspect ODD.json", 0, 5),
        ("pack ODD.json -o out/ODD.json", 0, 2),
        ("new ODD", 0, None),
        ("schema ODD", 2, 2),
    ],
)
def test_text_from_files_reaches_the_terminal_as_text(tmp_path, monkeypatch, capsys, line, status, lines):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (2, 2)).save("page.png")
    frames = {ODD: {"frame": {"x": 0, "y": 0, "w": 2, "h": 2}}}
    atlas = {"frames": frames, "meta": {"image": "page.png", "scale": 2}}  # the scale gives a warning
    (tmp_path / f"{ODD}.json").write_text(json.dumps(atlas))
    name, source = json.dumps(ODD), json.dumps(f"{ODD}.json")
    scene = f"[sprites.s]\nsource = {source}\n[[entities]]\nsprite = 's'\nname = {name}\n"
    (tmp_path / f"{ODD}.toml").write_text(scene)
    (tmp_path / "bad.toml").write_text(f"[[entities]]\n{name} = 1\n[sprites.s]\nsource = {name}\n")
    assert main([word.replace("ODD", ODD) for word in line.split()]) == status
    printed = "".join(capsys.readouterr())
    assert "[2J" in printed and all(each.isprintable() for each in printed.split("\n"))
    assert lines in (None, printed.count("\n"))
