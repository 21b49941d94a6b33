"""BMFont files as their tools write them."""

import json
import struct

import numpy as np
import pytest
from PIL import Image

import ecs_sprites as es

CHAR = "char id=65 x=0 y=0 width=3 height=1 xoffset=0 yoffset=0 xadvance=4 page=0 chnl=15"
PLAIN = f'info face="f" size=8\ncommon lineHeight=8 base=6 pages=1\npage id=0 file="my p.png"\n{CHAR}\n'
CHAR_VALUES = {key: int(value) for key, value in (pair.split("=") for pair in CHAR.split()[1:])}
XML_CHAR = " ".join(f'{key}="{value}"' for key, value in CHAR_VALUES.items())
WHITE, BLACK, BLUE = (255, 255, 255), (0, 0, 0), (0, 0, 255)


def shown(folder, file, page=None, text="A"):
    """The first three pixels of `text`, over blue."""
    Image.fromarray(
        np.array([page or [(255, 255, 255, 255), (0, 0, 0, 0), (255, 0, 0, 255)]], np.uint8)
    ).save(folder / "my p.png")
    (folder / "f.fnt").write_bytes(file if isinstance(file, bytes) else file.encode())
    world = es.World((3, 1), background="blue")
    world.add_font("default", es.load_font(folder / "f.fnt"))
    world.spawn(text=text)
    return [tuple(pixel[:3]) for pixel in world.render_array("software")[0].tolist()]


@pytest.mark.parametrize(
    "file",
    [
        PLAIN.replace("=", "=  "),
        PLAIN.replace("=", " = "),
        PLAIN.replace(" x", "\tx").replace("\n", "\r"),
        PLAIN.replace('"my p.png"', "my p.png"),
        PLAIN.replace("lineHeight", "lineheight").replace("xadvance=4", "xadvance=4,0"),
        PLAIN.replace(" x=0", ' letter=""" x=0').replace("page=0", "note= page=0"),
        PLAIN + "char id=-1 x=0 y=0 width=1 height=1\nkerning first=-1 second=65 amount=1",
        PLAIN + "char id=32 x=-1 y=-1 width=0 height=0 xadvance=3",
        PLAIN.encode("utf-16"),
        f'<font><common lineHeight="8"/><page id="0" file="my p.png"/><char {XML_CHAR} letter="<"/></font>',
        json.dumps({"pages": ["my p.png"], "chars": [CHAR_VALUES], "common": {"lineHeight": 8}}),
    ],
)
def test_ways_of_writing_one_font(tmp_path, file):
    assert shown(tmp_path, file) == [WHITE, BLUE, (255, 0, 0)]


@pytest.mark.parametrize(
    ("alpha", "colors", "channel", "page", "expected"),
    [
        (2, (0, 0, 0), 15, [0, 127, 255], [BLUE, BLACK, WHITE]),
        (2, (4, 4, 4), 15, [(*WHITE, 0), (*WHITE, 127), (*WHITE, 255)], [BLUE, BLACK, WHITE]),
        (2, (2, 2, 2), 2, [(9, 0, 9, 9), (9, 127, 9, 9), (9, 255, 9, 0)], [BLUE, BLACK, WHITE]),
        (1, (0, 0, 0), 15, [(*BLACK, 0), (*BLACK, 255), (*WHITE, 255)], [BLUE, BLACK, WHITE]),
        (4, (0, 1, 3), 15, [(0, 0, 0), (0, 255, 0), (255, 255, 0)], [BLUE, BLACK, WHITE]),
        (3, (0, 0, 0), 15, [(*BLACK, 0), (*WHITE, 0), (*BLACK, 0)], [BLUE, WHITE, BLUE]),
        (4, (3, 0, 3), 15, [(0, 0, 0), (0, 255, 0), (0, 0, 0)], [BLUE, WHITE, BLUE]),
    ],
)
@pytest.mark.parametrize("binary", [False, True])
def test_what_the_channels_hold(tmp_path, alpha, colors, channel, page, expected, binary):
    line = "alphaChnl={} redChnl={} greenChnl={} blueChnl={}".format(alpha, *colors)
    file = PLAIN.replace("pages=1", line).replace("chnl=15", f"chnl={channel}")
    if binary:
        char = struct.pack("<I4H3h2B", *{**CHAR_VALUES, "chnl": channel}.values())
        blocks = [struct.pack("<HH7x4B", 8, 6, alpha, *colors), b"my p.png\0", char]
        file = b"BMF\3" + b"".join(struct.pack("<BI", n + 2, len(b)) + b for n, b in enumerate(blocks))
    assert shown(tmp_path, file, page) == expected


@pytest.mark.parametrize(
    ("kind", "page"),
    [
        ("msdf", [(200, 20, 60), (230, 200, 40), (0, 255, 0)]),
        ("mtsdf", [(200, 20, 60, 60), (230, 200, 40, 200), (0, 255, 0, 9)]),
        ("sdf", [60, 200, 0]),
        ("sdf", [(*WHITE, 60), (*WHITE, 200), (*WHITE, 0)]),
    ],
)
def test_a_distance_field_becomes_plain_glyphs(tmp_path, kind, page):
    file = f"{PLAIN}distanceField fieldType={kind} distanceRange=4"
    assert shown(tmp_path, file, page) == [BLUE, WHITE, BLUE]


def test_ids_are_in_the_fonts_code_page(tmp_path):
    file = PLAIN.replace("size=8", 'charset="RUSSIAN" unicode=0').replace("id=65", "id=198")
    assert shown(tmp_path, file, text="Ж")[0] == WHITE
    assert es.load_font(tmp_path / "f.fnt").characters == "Ж"


@pytest.mark.parametrize(
    ("file", "name"),
    [
        (b"STARTFONT 2.1\n", "BDF"),
        (b"\0\2" + bytes(200), "Windows raster font"),
        (b"BMF\2" + bytes(20), "version 3"),
        ('{"atlas": {"type": "msdf"}, "glyphs": []}', "msdf-atlas-gen"),
        (PLAIN + "distanceField fieldType=other", "distance field of the type 'other'"),
    ],
)
def test_other_fonts_are_refused_by_name(tmp_path, file, name):
    with pytest.raises(es.FileError, match=name):
        shown(tmp_path, file)


@pytest.mark.parametrize("region", ["skin-font", "fonts/sheet"])
def test_a_page_may_be_a_trimmed_region_of_a_libgdx_skins_atlas(tmp_path, region):
    page = np.zeros((4, 6, 4), np.uint8)
    page[2, 3:5] = (255, 255, 255, 255), (255, 0, 0, 255)
    Image.fromarray(page).save(tmp_path / "ui.png")
    (tmp_path / "ui.atlas").write_text(
        f"ui.png\nsize: 6, 4\nbutton\n bounds: 0,0,2,2\n{region}\n bounds: 3,2,2,1\n offsets: 1,0,3,1\n"
    )
    (tmp_path / "skin-font.fnt").write_text(PLAIN.replace("my p.png", "sheet.png"))
    world = es.World((3, 1), background="blue")
    world.add_font("default", es.load_font(tmp_path / "skin-font.fnt"))
    world.spawn(text="A")
    assert world.render_array("software")[0, :, :3].tolist() == [[*BLUE], [*WHITE], [255, 0, 0]]
    (tmp_path / "other.fnt").write_text(PLAIN)
    with pytest.raises(es.FileError, match=r"my p\.png"):
        es.load_font(tmp_path / "other.fnt")
