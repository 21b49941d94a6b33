"""Small Tiled maps, written by the tests that use them."""

import base64
import gzip
import json
import zlib

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es

H, V, D = 1 << 31, 1 << 30, 1 << 29


def noise(width, height, seed=0):
    """An opaque picture in which every turn and flip looks different."""
    pixels = np.random.default_rng(seed).integers(1, 255, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path)
    return pixels


def attributes(**given):
    return "".join(f' {key.rstrip("_")}="{value}"' for key, value in given.items())


def tag(name_, inner="", /, **given):
    return f"<{name_}{attributes(**given)}>{inner}</{name_}>\n"


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    each = (
        tag("property", name=name, type=kinds[type(value)], value=json.dumps(value).strip('"'))
        for name, value in values.items()
    )
    return tag("properties", "".join(each))


def animation(*steps):
    return tag("animation", "".join(tag("frame", tileid=tile, duration=ms) for tile, ms in steps))


def sheet(folder, inner="", size=(4, 4), count=4, name="sheet", seed=0, **given):
    """A tileset of `count` tiles in a row, and their pixels."""
    pixels = save(folder / f"{name}.png", noise(size[0] * count, size[1], seed))
    given = {"firstgid": 1, "name": name, "tilewidth": size[0], "tileheight": size[1], **given}
    text = tag("tileset", tag("image", source=f"{name}.png") + inner, tilecount=count, columns=count, **given)
    return text, np.split(pixels, count, axis=1)


def encode(grid, encoding):
    """The attributes and text of a data element."""
    ids = np.asarray(grid, "<u4")
    if encoding == "csv":
        return {"encoding": "csv"}, "\n" + ",\n".join(",".join(map(str, row)) for row in ids.tolist()) + "\n"
    if encoding == "xml":
        return {}, "".join(f'<tile gid="{each}"/>' if each else "<tile/>" for each in ids.ravel())
    if encoding == "base64":
        return {"encoding": "base64"}, base64.b64encode(ids.tobytes()).decode()
    module = {"zlib": zlib, "gzip": gzip}.get(encoding) or pytest.importorskip("zstandard")
    text = base64.b64encode(module.compress(ids.tobytes())).decode()
    return {"encoding": "base64", "compression": encoding}, text


def layer(grid, name="ground", inner="", encoding="csv", **given):
    how, text = encode(grid, encoding)
    height, width = np.shape(grid)
    return tag("layer", inner + tag("data", text, **how), name=name, width=width, height=height, **given)


def tmx(folder, *parts, cells=(2, 2), size=(4, 4), name="level", **given):
    given = {"orientation": "orthogonal", "width": cells[0], "height": cells[1], **given}
    text = tag("map", "\n" + "".join(parts), tilewidth=size[0], tileheight=size[1], **given)
    path = folder / f"{name}.tmx"
    path.write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', encoding="utf-8")
    return path


def load(path, view=(16, 16), **options):
    world = es.World(view, background="transparent")
    return world, world.add_map(path, **options)


def picture(world, backend="software"):
    pixels = np.array(world.render(backend=backend))
    pixels[pixels[..., 3] == 0] = 0
    return pixels


def collage(view, *placed):
    """Pictures, each with the x and y of its top left corner, drawn in turn."""
    canvas = Image.new("RGBA", view)
    for pixels, x, y in placed:
        one = Image.new("RGBA", view)
        one.paste(Image.fromarray(np.ascontiguousarray(pixels)), (x, y))
        canvas.alpha_composite(one)
    return np.array(canvas)


def flipped(pixels, gid):
    """A tile as Tiled's documentation turns it: diagonally first, then across, then down."""
    pixels = pixels.swapaxes(0, 1) if gid & D else pixels
    return pixels[:: -1 if gid & V else 1, :: -1 if gid & H else 1]


def everything(folder):
    """A map that uses most of the format, as level.tmx and as level.tmj, each with files of its own kind."""
    save(folder / "art" / "sheet.png", noise(16, 4))
    save(folder / "art" / "tree.png", noise(6, 10, 1))
    save(folder / "art" / "sky.png", noise(8, 8, 2))
    basics = {"name": "sheet", "tilewidth": 4, "tileheight": 4, "tilecount": 4, "columns": 4}
    tiles = tag("tile", properties(solid=True), id=0, type="rock") + tag(
        "tile", animation((2, 100), (3, 50)), id=2
    )
    texts = {
        "art/sheet.tsx": tag("tileset", tag("image", source="sheet.png") + tiles, **basics),
        "chest.tx": tag(
            "template",
            tag("tileset", firstgid=1, source="art/sheet.tsx")
            + tag("object", properties(gold=5), name="chest", gid=2, width=4, height=4),
        ),
    }
    rock = {"id": 0, "type": "rock", "properties": [{"name": "solid", "type": "bool", "value": True}]}
    water = {"id": 2, "animation": [{"tileid": 2, "duration": 100}, {"tileid": 3, "duration": 50}]}
    gold = [{"name": "gold", "type": "int", "value": 5}]
    ground, top = [[1, 2, 3], [4, 1 | H, 2 | D]], [[0, 0, 0], [0, 12, 0]]
    how, packed = encode(top, "zlib")
    trees = {"firstgid": 5, "name": "trees", "tilewidth": 6, "tileheight": 10, "tilecount": 1, "columns": 0}
    sky = {"name": "sky", "parallaxx": 0.5, "opacity": 0.5}
    upper = {"name": "upper", "offsetx": 1, "offsety": 2.0, "tintcolor": "#ff8040"}
    zone = {"id": 2, "name": "zone", "type": "trap", "x": 1.5, "y": 2, "rotation": 30}
    documents = {
        "art/sheet.tsj": {"type": "tileset", **basics, "image": "sheet.png", "tiles": [rock, water]},
        "chest.tj": {
            "type": "template",
            "tileset": {"firstgid": 1, "source": "art/sheet.tsj"},
            "object": {"name": "chest", "gid": 2, "width": 4, "height": 4, "properties": gold},
        },
        "level.tmj": {
            **{"type": "map", "width": 3, "height": 2, "tilewidth": 4, "tileheight": 4},
            **{"orientation": "orthogonal", "backgroundcolor": "#102030"},
            "properties": [{"name": "title", "type": "string", "value": "Caf\u00e9"}],
            "tilesets": [
                {"firstgid": 1, "source": "art/sheet.tsj"},
                {**trees, "tiles": [{"id": 7, "image": "art/tree.png"}]},
            ],
            "layers": [
                {"type": "imagelayer", **sky, "image": "art/sky.png", "repeatx": True},
                {
                    "type": "tilelayer",
                    "name": "ground",
                    "width": 3,
                    "height": 2,
                    "data": ground[0] + ground[1],
                },
                {
                    **{"type": "group", **upper},
                    "layers": [
                        {"type": "tilelayer", "name": "top", "width": 3, "height": 2, **how, "data": packed}
                    ],
                },
                {
                    **{"type": "objectgroup", "name": "things"},
                    "objects": [
                        {"id": 1, "template": "chest.tj", "x": 8, "y": 12},
                        {**zone, "polygon": [{"x": 0, "y": 0}, {"x": 3, "y": -1}, {"x": 2, "y": 4}]},
                    ],
                },
            ],
        },
    }
    texts.update({name: json.dumps(each, indent=1, ensure_ascii=False) for name, each in documents.items()})
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    things = tag("object", id=1, template="chest.tx", x=8, y=12)
    things += tag("object", tag("polygon", points="0,0 3,-1 2,4"), **zone)
    path = tmx(
        folder,
        tag("properties", tag("property", name="title", value="Caf\u00e9")),
        tag("tileset", firstgid=1, source="art/sheet.tsx"),
        tag("tileset", tag("tile", tag("image", source="art/tree.png"), id=7), **trees),
        tag("imagelayer", tag("image", source="art/sky.png"), **sky, repeatx=1),
        layer(ground),
        tag("group", layer(top, "top", encoding="zlib"), **upper),
        tag("objectgroup", things, name="things"),
        cells=(3, 2),
        backgroundcolor="#102030",
    )
    return path, folder / "level.tmj"
