import errno
import itertools
import json
import os
import random

import numpy as np
import pytest
from PIL import Image

from ecs_sprites.assets.loader import load_sprite
from ecs_sprites.errors import FileError
from ecs_sprites.packing import save_atlas
from tests.assets.packing.helper import assert_same_sprite, contents, random_sprite


def squares(count, shade=0):
    """A sprite that takes a page for each frame, at max_size=8."""
    return load_sprite([np.full((6, 6, 4), (shade, n, 0, 255), np.uint8) for n in range(count)])


def test_a_sprite_loads_back_whole(tmp_path):
    for seed in range(30):
        rng = random.Random(seed)
        sprite = random_sprite(rng)
        flags = {name: rng.random() < 0.5 for name in ("trim", "merge", "rotate", "tight")}
        save_atlas(
            sprite, tmp_path / "a.json", padding=rng.randint(0, 2), max_size=rng.choice([32, 512]), **flags
        )
        assert_same_sprite(load_sprite(tmp_path / "a.json"), sprite)


def test_the_standard_part_is_enough_for_another_tool(tmp_path):
    sprite = random_sprite(random.Random(6))
    save_atlas(sprite, tmp_path / "a.json", max_size=32, rotate=True, tight=True)
    first = json.loads((tmp_path / "a.json").read_text("utf-8"))
    others = [
        json.loads((tmp_path / name).read_text("utf-8")) for name in first["meta"]["related_multi_packs"]
    ]
    found, turned = {}, 0
    for document in (first, *others):
        with Image.open(tmp_path / document["meta"]["image"]) as page:
            assert page.size == tuple(document["meta"]["size"].values())
            for key, entry in document["frames"].items():
                x, y, w, h = (entry["frame"][name] for name in "xywh")
                piece = page.crop((x, y, x + h, y + w) if entry["rotated"] else (x, y, x + w, y + h))
                image = Image.new("RGBA", (entry["sourceSize"]["w"], entry["sourceSize"]["h"]))
                offset = entry["spriteSourceSize"]["x"], entry["spriteSourceSize"]["y"]
                image.paste(piece.rotate(90 * entry["rotated"], expand=True), offset)
                found[key] = image, (entry["pivot"]["x"] * image.width, entry["pivot"]["y"] * image.height)
                turned += entry["rotated"]
    keys = [entry["key"] for entry in first["meta"]["ecs_sprites"]["frames"]]
    assert turned and len(found) == len(keys) == len(sprite.frames)
    for number, key in enumerate(keys):
        assert found[key][0].tobytes() == sprite.image(number).tobytes()
        assert found[key][1] == pytest.approx(sprite.anchor_of(number))
    assert sprite.actions
    assert first["animations"] == {
        name: [keys[n] for n in each.frames] for name, each in sprite.actions.items()
    }


def test_an_earlier_atlas_is_replaced_and_its_spare_pages_go(tmp_path):
    save_atlas(squares(3), tmp_path / "out" / "a.json", max_size=8)
    save_atlas(squares(2, 9), tmp_path / "out" / "a.json", max_size=8)
    assert set(contents(tmp_path)) == {"out/a.json", "out/a.png", "out/a-1.json", "out/a-1.png"}


def test_another_atlas_with_the_name_of_a_further_page_is_left_alone(tmp_path):
    save_atlas(squares(1), tmp_path / "level-1.json")
    before = contents(tmp_path)
    with pytest.raises(FileError, match=r"level-1\.json: exists"):
        save_atlas(squares(2), tmp_path / "level.json", max_size=8)
    assert contents(tmp_path) == before
    save_atlas(squares(1), tmp_path / "level.json")
    assert before.items() < contents(tmp_path).items()


@pytest.mark.parametrize("content", [b"", b"[1]", b'{"meta": 1}', b'{"meta": {"app": "ecs-sprites"}}'])
@pytest.mark.parametrize("name", ["a.json", "a.png", "a-1.json", "a-1.png"])
def test_a_users_file_is_replaced_only_by_force(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(FileError, match=f"{name}: exists and is not from this atlas"):
        save_atlas(squares(2), tmp_path / "a.json", max_size=8)
    assert contents(tmp_path) == {name: content}
    save_atlas(squares(2), tmp_path / "a.json", max_size=8, force=True)
    assert len(contents(tmp_path)) == 4 and contents(tmp_path)[name] != content


def test_edits_to_an_atlas_are_kept_but_a_new_layout_of_its_text_is_no_edit(tmp_path):
    file = tmp_path / "a.json"
    save_atlas(squares(1), file)
    document = json.loads(file.read_text("utf-8"))
    file.write_text(json.dumps(document, indent=4), "utf-8-sig", newline="\r\n")
    save_atlas(squares(1), file)
    file.write_text(json.dumps({**document, "notes": "mine"}), "utf-8")
    with pytest.raises(FileError, match="edited"):
        save_atlas(squares(1), file)


def test_names_inside_files_never_steer_the_output(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "keep.png").write_bytes(b"mine")
    meta = {"image": "../keep.png", "related_multi_packs": ["../keep.png"], "ecs_sprites": {"format": 1}}
    (tmp_path / "out" / "a.json").write_text(json.dumps({"frames": {}, "meta": meta}), "utf-8")
    save_atlas(random_sprite(random.Random(1)), tmp_path / "out" / "a.json", force=True)
    assert set(contents(tmp_path)) == {"keep.png", "out/a.json", "out/a.png"}
    assert (tmp_path / "keep.png").read_bytes() == b"mine"


@pytest.mark.parametrize("hard_links", [True, False])
@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("call", ["fsync", "replace"])
def test_a_failure_at_any_step_leaves_the_old_atlas_whole(
    tmp_path, monkeypatch, call, error, after, hard_links
):
    def no_link(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    def failing(*args):
        if next(calls) != step:
            return real(*args)
        if after:
            real(*args)
        raise error

    save_atlas(squares(2), tmp_path / "a.json", max_size=8)
    before, real = contents(tmp_path), getattr(os, call)
    monkeypatch.setattr(os, call, failing)
    if not hard_links:
        monkeypatch.setattr(os, "link", no_link)
    for step in itertools.count():
        calls = itertools.count()
        try:
            save_atlas(squares(3, 9), tmp_path / "a.json", max_size=8)
        except (FileError, KeyboardInterrupt) as raised:
            assert raised is error or (".new" not in str(raised) and "No space left" in str(raised))
            assert contents(tmp_path) == before, step
        else:
            break
    assert step >= 6 and len(contents(tmp_path)) == 6


@pytest.mark.parametrize("name", ["a.png", "a", "", "file/a.json", "folder.json"])
def test_an_output_that_cannot_be_written(tmp_path, name):
    (tmp_path / "file").write_bytes(b"mine")
    (tmp_path / "folder.json").mkdir()
    with pytest.raises(FileError):
        save_atlas(squares(1), tmp_path / name, force=True)
    assert contents(tmp_path) == {"file": b"mine"}
