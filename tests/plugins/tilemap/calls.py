"""Random calls: maps."""

from tests.assets.tiled.helper import animation, layer, sheet, tag, tmx

ORIENTATIONS = ("orthogonal", "orthogonal", "isometric", "hexagonal")


def _add_map(play):
    orientation = ORIENTATIONS[play.randrange(4)]
    if not (play.folder / f"{orientation}.tmx").exists():
        ramp = tag("objectgroup", tag("object", tag("polygon", points="0,16 16,0 16,16"), id=1))
        inner = tag("tile", animation((1, 100), (2, 100)), id=1) + tag("tile", ramp, id=2)
        tiles, _ = sheet(play.folder, inner, size=(16, 16))
        things = tag("object", id=1, name="goal", x=8, y=8, width=4, height=4)
        things += tag("object", tag("ellipse"), id=2, name="pond", x=30, y=2, width=12, height=6)
        parts = (
            tiles,
            layer([[0, 0, 0, 0], [0, 0, 0, 2], [1, 1, 2, 3]]),
            tag("objectgroup", things, name="things"),
        )
        how = {"orientation": orientation, "hexsidelength": 8, "name": orientation}
        tmx(play.folder, *parts, cells=(4, 3), size=(16, 16), **how)
    solid = ["ground", "things"][: 1 + play.chance(0.5)]
    play.world.add_map(play.folder / f"{orientation}.tmx", name="level", solid=solid, shapes=play.chance(0.5))


def setup(play):
    _add_map(play)


def call_set_tile(play):
    play.world.maps["level"].layers["ground"].set_tile(
        (play.randrange(4), play.randrange(3)), play.randrange(4)
    )


def call_move_or_despawn_an_object(play):
    for pond in play.world.maps["level"].objects("pond"):
        if play.chance(0.2):
            pond.despawn()
        else:
            pond.transform.rotation = play.randrange(360)


def call_swap_the_map(play):
    if "level" in play.world.maps:
        play.world.maps["level"].remove()
    _add_map(play)
