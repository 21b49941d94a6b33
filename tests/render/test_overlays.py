"""What the overlays of boxes and statistics show."""

import json

import numpy as np
from PIL import Image

import ecs_sprites as es
from ecs_sprites.render.overlays import Statistics
from tests.render.helper import world_with


def test_boxes_show_the_edges_of_a_maps_walls_and_leave_its_floor_alone(tmp_path):
    Image.new("RGBA", (16, 16), "gray").save(tmp_path / "tile.png")
    tiles = {"tilewidth": 16, "tileheight": 16}
    tileset = {"firstgid": 1, "name": "t", "image": "tile.png", "columns": 1, "tilecount": 1, **tiles}
    layers = [
        {"type": "tilelayer", "id": number, "name": name, "width": 4, "height": 3, "data": data}
        for number, (name, data) in enumerate(
            {"floor": [1] * 12, "walls": [0] * 5 + [1, 1] + [0] * 5}.items()
        )
    ]
    level = {"type": "map", "orientation": "orthogonal", "width": 4, "height": 3, "layers": layers, **tiles}
    level["tilesets"] = [{**tileset, "imagewidth": 16, "imageheight": 16}]
    (tmp_path / "room.tmj").write_text(json.dumps(level))
    world = es.World((64, 48))
    world.add_map(tmp_path / "room.tmj", solid=["walls"])
    expected = np.zeros((48, 64), bool)
    expected[16:32, 16:48] = True
    expected[17:31, 17:47] = False
    changed = np.array(world.render("software", boxes=True)) != world.render_array("software")
    assert (changed.any(axis=2) == expected).all()


def test_boxes_are_shown_in_each_half_of_a_split_screen():
    world = world_with((64, 32))
    world.camera.set(rect=(0, 0, 32, 32))
    world.add_view("right", (32, 0, 32, 32), follow=world.spawn("dot", position=(900, 0)))
    assert world.render("software", boxes=True).getpixel((51, 19)) == (0x40, 0xFF, 0x70, 255)


def test_statistics_fit_a_small_view_and_keep_the_slowest_systems(monkeypatch):
    world, rows, shown = es.World((320, 180), background="red"), Statistics.rows, []
    timings = {f"a_system_with_a_name_that_is_far_too_long_to_fit_{n}": 1e-4 for n in range(40)} | {
        "slow": 0.01
    }
    monkeypatch.setattr(
        Statistics, "rows", lambda self, scene, _: shown.extend(rows(self, scene, timings)) or shown
    )
    picture = np.array(world.render("software", stats=True))
    assert shown[3] == ("slow", "10.00 ms")
    assert (picture[-1, :, 0] == 255).all() and (picture[:, 240:, 0] == 255).all() and picture[0, 0, 0] < 99
