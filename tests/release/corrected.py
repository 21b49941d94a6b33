"""A game in which release 1.0 gave results that have since been corrected.

``python -m tests.release.corrected FILE``, run with that release installed, wrote the recording.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import ecs_sprites as es

ROWS = ["#....#"] * 4 + ["#----#"] + ["#....#"] * 3 + ["######"]


def new_world(folder):
    Image.new("RGBA", (32, 16), "red").save(folder / "t.png")
    cells = ",".join(str(".#-".index(cell)) for row in ROWS for cell in row)
    (folder / "m.tmx").write_text(
        '<map version="1.10" orientation="orthogonal" width="6" height="9" tilewidth="16" tileheight="16">'
        '<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="2" columns="2">'
        '<image source="t.png" width="32" height="16"/><tile id="1"><properties>'
        '<property name="one_way" type="bool" value="true"/></properties></tile></tileset>'
        f'<layer id="1" name="g" width="6" height="9"><data encoding="csv">{cells}</data></layer></map>'
    )
    world = es.World((96, 144))
    world.add_map(folder / "m.tmx", solid="g")
    frames = [Image.new("RGBA", (12, height), "white") for height in (20, 24)]
    world.add_sprite("s", es.load_sprite(frames, actions={"idle": {"frames": [0]}, "run": {"frames": [1]}}))
    falling = {"position": (40, 20), "acceleration": (50, 900), "velocity": (70, 0), "action": "idle"}
    hero = world.spawn("s", collide="slide", **falling)
    for response in ("bounce", "turn"):
        world.spawn("s", collide=response, **falling)
    world.spawn(parent=world.spawn(velocity=(900, 0)), emitter={"sprite": "s", "rate": 200, "lifetime": 0.5})
    world.add_system(lambda world, dt: world.input.pressed("r") and hero.animator.play("run"))
    return world


def play(world):
    for step in range(150):
        if step == 60:
            world.input.tap("r")
        world.step()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        world = new_world(Path(scratch))
        with world.record_input(sys.argv[1]):
            play(world)
