"""Random calls: maps."""

from tests.assets.tiled.helper import animation, layer, sheet, tag, tmx


def setup(play):
    if not (play.folder / "level.tmx").exists():
        ramp = tag("objectgroup", tag("object", tag("polygon", points="0,16 16,0 16,16"), id=1))
        inner = tag("tile", animation((1, 100), (2, 100)), id=1) + tag("tile", ramp, id=2)
        tiles, _ = sheet(play.folder, inner, size=(16, 16))
        goal = tag(
            "objectgroup", tag("object", id=1, name="goal", x=8, y=8, width=4, height=4), name="things"
        )
        grid = [[0, 0, 0, 0], [0, 0, 0, 2], [1, 1, 2, 3]]
        tmx(play.folder, tiles, layer(grid), goal, cells=(4, 3), size=(16, 16))
    play.world.add_map(play.folder / "level.tmx", solid="ground", shapes=play.chance(0.5))


def call_set_tile(play):
    play.world.maps["level"].layers["ground"].set_tile(
        (play.randrange(4), play.randrange(3)), play.randrange(4)
    )


def call_swap_the_map(play):
    if "level" in play.world.maps:
        play.world.maps["level"].remove()
    play.world.add_map(play.folder / "level.tmx", solid="ground", shapes=play.chance(0.5))
