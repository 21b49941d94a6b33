"""One small file of each format, using as much of that format as it can."""

import io
import zipfile

from PIL import Image

from tests.assets import ase
from tests.assets.art import BLUE, GREEN, RED, apng, encoded, entry, gif, noise, rect, save, solid, write

SPRITE = (
    "Robot\n[\nréveil // name\n25\nnoloop\n]\npage.png\nmy art\\été.bmp\n\n[\nwalk\n7.5\nloop\n]\npage.png\n"
)
STARLING = """<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="page.png" width="16" height="16">
    <SubTexture name="café_1" x="1" y="2" width="3" height="4" pivotX="1.5" pivotY="2"/>
    <SubTexture name="café_2" x="5" y="2" width="3" height="4" rotated="true"
        frameX="-1" frameY="-2" frameWidth="8" frameHeight="9"/>
</TextureAtlas>
"""
OLD_LIBGDX = """
page.png
size: 16, 16
format: RGBA8888
filter: Nearest, Nearest
repeat: none
café
  rotate: true
  xy: 1, 2
  size: 3, 4
  orig: 8, 9
  offset: 1, 2
  index: 1
café
  rotate: false
  xy: 5, 2
  size: 3, 4
  orig: 3, 4
  offset: 0, 0
  index: 0
"""
NEW_LIBGDX = """page.png
size:16,16
pma:true
run_1
bounds:1,2,3,4
offsets:1,2,8,9
rotate:270

page.png
size:16,16
run_2
bounds:5,2,3,4
"""


def _json_files():
    meta = {"image": "page.png", "size": {"w": 16, "h": 16}, "scale": "1"}
    frames = {
        "café_1.png": entry(1, 2, 3, 4, (8, 9), (1, 2), rotated=True, trimmed=True, pivot={"x": 0.5, "y": 1}),
        "café_2.png": entry(4, 4, 4, 4, verticesUV=[[4, 4], [8, 4], [4, 8]], triangles=[[0, 1, 2]]),
    }
    listed = [{"filename": name, **frame} for name, frame in frames.items()]
    names = ("bat 0.ase", "bat 1.ase", "cat 0.ase", "cat 1.ase")
    timed = [entry(n, 0, 2, 2, filename=name, duration=50 + n) for n, name in enumerate(names)]
    tags = [{"name": name, "from": 0, "to": 1, "direction": "pingpong", "repeat": "2"} for name in "ab"]
    slices = [{"name": "body", "keys": [{"frame": 0, "bounds": rect(0, 0, 1, 1), "pivot": {"x": 1, "y": 1}}]}]
    ours = {
        "format": 1,
        "name": "hero",
        "filter": "linear",
        "frames": [{"key": key, "name": "x", "anchor": [1, 2]} for key in frames],
        "actions": {"go": {"frames": [0, 1], "holds": [1, 2], "step_rate": 60, "markers": {"m": [1]}}},
        "boxes": {"hit": {"1": [1, 2, 3, 4]}},
        "points": {"hand": {"0": [1, 2]}},
        "body": [0, 0, 1, 1],
        "machine": {"parameters": {"v": 0}, "transitions": [{"to": "go", "when": "v > 1"}]},
    }
    return {
        "pixi.json": {
            "frames": frames,
            "animations": {"go": list(frames)},
            "meta": {**meta, "related_multi_packs": ["phaser.json"]},
        },
        "phaser.json": {"textures": [{**meta, "frames": listed}]},
        "aseprite.json": {"frames": timed[:2], "meta": {**meta, "frameTags": tags, "slices": slices}},
        "several.json": {"frames": timed, "meta": {**meta, "frameTags": tags}},
        "packed.json": {"frames": frames, "meta": {**meta, "ecs_sprites": ours}},
    }


def _binary_files():
    layered = [
        ase.tileset([solid(RED), noise(2, 2)]),
        *(ase.layer(), ase.layer(kind=1, opacity=200), ase.layer(level=1, blend=13), ase.layer(kind=2)),
        *(ase.cel(0, noise(3, 3, opaque=False), raw=True), ase.cel(2, noise(2, 2), z=1)),
        ase.tilemap(3, [[1, 0, 1 | ase.FLIP_DIAGONAL]], y=2),
        ase.tags(("a", 0, 1, 2, 3)),
        ase.slice_("s", [(0, 1, 1, 2, 2)], pivot=(1, 1), nine_patch=True),
    ]
    indexed = [ase.old_palette([RED]), ase.palette([GREEN, BLUE]), ase.layer(), ase.cel(0, [[0, 1]])]
    archive, webp = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as members:
        for name in ("a/é1.png", "a/é2.png"):
            members.writestr(zipfile.ZipInfo(name), encoded(solid(RED)), zipfile.ZIP_DEFLATED)
    Image.fromarray(solid(RED)).save(
        webp, "WEBP", save_all=True, append_images=[Image.new("RGBA", (2, 2))], duration=50
    )
    return {
        "layered.aseprite": ase.file((6, 4), layered, [ase.link(2, 0, x=-1)], flags=3),
        "indexed.ase": ase.file((2, 2), indexed, depth=8),
        "a.gif": gif((2, 2), [([[1, 2], [3, 0]], 0, 0, 5, 3), ([[2]], 1, 1, None, 0)], 2),
        "a.apng": apng((2, 2), [(solid(RED), 0, 0, 10, 2, 0), (noise(1, 1, opaque=False), 1, 1, 20, 1, 1)]),
        "a.webp": webp.getvalue(),
        "a.zip": archive.getvalue(),
        **{f"still.{form.lower()}": encoded(noise(3, 2), form) for form in ("PNG", "BMP", "TGA")},
        "still.jpg": encoded(noise(3, 2)[..., :3], "JPEG"),
    }


FILES = {
    "robot.sprite": SPRITE,
    "starling.xml": STARLING,
    "old.atlas": OLD_LIBGDX,
    "new.atlas": NEW_LIBGDX,
    **_json_files(),
    **_binary_files(),
}


def write_corpus(folder):
    save(folder / "page.png", noise(16, 16))
    save(folder / "my art" / "été.bmp", solid(BLUE))
    for name, content in FILES.items():
        write(folder / name, content)
    return folder
