"""The platformer's tileset: 16 px tiles, 8 to a row."""

from __future__ import annotations

import numpy as np
from canvas import Canvas, Dice, picture, rim, sheet, shifted, wave
from props import rock

_TURF = np.array([4, 5, 5, 4, 3, 4, 6, 5, 4, 4, 5, 6, 6, 4, 3, 3])


def _soil() -> Canvas:
    tile = Canvas(16, 16, "N")
    for x, y, text in (
        (2, 3, ".tt. tttN .nn."),
        (10, 10, "tt nn"),
        (11, 2, "nn"),
        (4, 12, "nnn"),
        (7, 8, "n"),
    ):
        tile.put(picture(text), x, y)
    return tile.dot(14, 6, "t").dot(1, 9, "n").dot(13, 14, "n")


def _earth(open_sides: str) -> Canvas:
    """Soil that meets the air at the sides named by l, r, t and b, with turf on top."""
    tile = _soil()
    far = np.full((16, 16), 99)
    sides = {"l": tile.x, "r": 15 - tile.x, "t": tile.y, "b": 15 - tile.y}
    across = np.minimum.reduce([far, *(sides[side] for side in open_sides if side in "lr")])
    down = np.minimum.reduce([far, *(sides[side] for side in open_sides if side in "tb")])
    depth = np.minimum(np.minimum(across, down), across + down - 2)
    tile.paint(depth <= 1 + _TURF[(tile.x + tile.y) % 16] // 5, "n")
    if "r" in open_sides:
        tile.paint((tile.x >= 13) & (depth >= 1) & (depth <= _TURF[tile.y] // 3) & (down > 2), "t")
    if "t" in open_sides:
        tile.paint(tile.y <= _TURF + 2, "n").paint(tile.y <= _TURF + 1, "g").paint(tile.y <= _TURF, "G")
        tile.paint(tile.y <= _TURF // 2 + 1, "l").paint((tile.y == 1) & (tile.x % 8 != 3), "L")
    return tile.paint(depth == 0, "k").paint(depth < 0, ".")


def _inner_corner(x: int, y: int) -> Canvas:
    tile = _soil()
    tile.paint(tile.oval(x, y, 3, 6.5 if y == 0 else 3), "n")
    if y == 0:
        tile.paint(tile.oval(x, y, 2.5, 5), "g").paint(tile.oval(x, y, 1.8, 3.5), "G").dot(x, 1, "l")
    return tile.dot(x, y, "k")


def _slope(row: int) -> Canvas:
    """Turf that rises to the right; row 1 is the tile beneath it."""
    tile = _soil()
    depth = tile.x + tile.y - 15 + 16 * row
    turf = _TURF[tile.x] + 1
    tile.paint(depth <= turf + 2, "n").paint(depth <= turf + 1, "g").paint(depth <= turf, "G")
    tile.paint(depth <= turf // 2 + 1, "l").paint((depth == 1) & (tile.x % 8 != 3), "L")
    return tile.paint(depth == 0, "k").paint(depth < 0, ".")


def _bricks(ramp: str, mortar: str) -> Canvas:
    tile = Canvas(16, 16, mortar)
    for x, y in ((0, 0), (8, 8)):
        brick = Canvas(15, 7)
        brick.shade(brick.box(0, 0, 15, 7), ramp).paint(brick.box(3, 3, 2, 1), ramp[0]).dot(10, 2, ramp[2])
        tile.put(brick, x, y, wrap="x")
    return tile


def _crate() -> Canvas:
    tile = Canvas(16, 16)
    tile.shade(tile.box(1, 1, 14, 14), "NtT").paint(tile.box(3, 3, 10, 10), "n")
    tile.paint(tile.box(4, 4, 8, 8) & (tile.x % 3 != 0), "N")
    return tile.shade(tile.stroke([(4, 11), (11, 4)], 1.5), "ttT").outline()


def _platform() -> list[Canvas]:
    deck = Canvas(48, 16)
    deck.shade(deck.box(1, 1, 46, 4), "NtT").paint(deck.solid & (deck.x % 8 == 7), "N")
    for x in (5, 22, 39):
        deck.put(picture("dMmd dmDd .nN. .nN."), x, 3)
    deck.outline()
    return [Canvas(16, 16).put(deck, -16 * index) for index in range(3)]


def lift() -> Canvas:
    """48x8: a steel deck with two lamps."""
    deck = Canvas(48, 8)
    deck.shade(deck.box(1, 1, 46, 4), "DmM").paint(deck.solid & (deck.x % 8 == 7), "D")
    for x in (8, 36):
        deck.put(picture("dyyd .oo."), x, 5)
    return deck.outline()


def _standing(text: str) -> Canvas:
    thing = picture(text)
    return Canvas(16, 16).put(thing, (16 - thing.width) // 2, 16 - thing.height)


def _liquid(ramp: str, index: int | None) -> Canvas:
    """Frame `index` of the surface, or with None the depths."""
    tile = Canvas(16, 16, ramp[0])
    tile.paint(tile.box(2, 13, 4, 1) | tile.box(11, 11, 2, 1), ramp[1])
    if index is None:
        return tile.paint(tile.box(8, 4, 3, 1), ramp[1])
    level = np.array([4 + round(1.3 * wave(x / 16 + index / 4)) for x in range(16)])
    tile.paint(tile.dither((10 - tile.y) / 3), ramp[1]).paint(tile.y <= level + 1, ramp[2])
    return tile.paint(tile.y == level, ramp[3]).paint(tile.y < level, ".")


def _flag(index: int) -> Canvas:
    tile = Canvas(16, 16)
    for x in range(11):
        top = 4 + round(wave(x / 11 - index / 4) * min(1.2, x / 3))
        for y in range(9):
            tile.dot(4 + x, top + y, "wR"[(x // 3 + y // 3) % 2] if y < 8 else "Mr"[x // 3 % 2])
    tile.paint(tile.box(2, 3, 1, 13), "m").paint(tile.box(3, 3, 1, 13), "W")
    return tile.put(picture("yY oy"), 2, 1).outline()


def _decorations() -> dict[str, Canvas]:
    spike = ["..w..", "..W..", ".mWw.", ".mMW.", ".DMW.", "DmMMW", "DmmMW"]
    spikes = _standing(" ".join(row * 3 for row in spike)).outline()
    pole = Canvas(16, 16).put(picture(" ".join([".mW."] * 13 + ["DmmM", "dDDm", "dDDm"])), 1).outline()
    fence = Canvas(16, 16)
    fence.shade(fence.box(0, 8, 16, 2) | fence.box(0, 12, 16, 2), "nNN")
    fence.shade(fence.box(2, 5, 3, 11) | fence.box(10, 5, 3, 11), "NtT").outline()
    sign = Canvas(16, 16)
    sign.paint(sign.box(7, 10, 2, 6), "N").shade(sign.box(2, 3, 12, 8), "NtT")
    sign.put(picture("....Y.. ....YY. YYYYYYY ....YY. ....Y.."), 5, 4).outline()
    vine, dice = Canvas(16, 16), Dice(3)
    for y in range(0, 16, 2):
        vine.put(picture(dice.pick("Gl") + "G gg"), 7 + round(2 * wave(y / 16)) + dice.between(-1, 1), y)
    shrub = Canvas(16, 16)
    for x, y, radius in ((8, 10, 4.6), (4, 13, 3.4), (11, 13, 3.6)):
        shrub.shade(shrub.oval(x, y, radius), "gGl")
    shrub.paint(shifted(rim(shrub.solid, 0, -1), 0, 2) & (shrub.x % 4 == 1), "p").outline()
    return {
        "spikes": spikes,
        "grass": _standing("....l....... .l..l.....l. .l..G..l..G. ..G.G..G.G.l l.GGG..GGG.G"),
        "flowers": _standing(
            "..p........ .pYp....C.. ..6....CwC. ..G.....c.. l.G.l...G.. .GGG..l.G.l ..G....GGG."
        ),
        "mushrooms": _standing(
            "..eeew...... .Rweeee..... RRRRewRR.... rrrrrrrr.ew. ...sS...RRRR ...sS....S.. ...sS....S.."
        ).outline(),
        "pole": pole,
        "sign": sign,
        "fence": fence,
        "rock": Canvas(16, 16).put(rock(14, 10), 1, 7),
        "vine": vine,
        "shrub": shrub,
    }


def tileset() -> Canvas:
    """128x112; scenes/art/README.md numbers the tiles."""
    extra = _decorations()
    stone = _bricks("DmM", "d")
    mossy = (
        _bricks("DmM", "d")
        .put(picture("lllLll.l GGlGGG.G gG.gG... .g..g..."), 1)
        .put(picture("lG Gg"), 11, 8)
    )
    fossil = _soil().put(picture("..DmM. .DDmmM dDDDmm ndDDDn .nnnn."), 7, 6)
    water, lava = "bBcC", "RoyY"
    return sheet(
        [*map(_earth, ("lt", "t", "rt", "lrt")), _inner_corner(0, 0), _inner_corner(15, 0), stone, mossy],
        [
            *map(_earth, ("l", "", "r", "lr")),
            _inner_corner(0, 15),
            _inner_corner(15, 15),
            _crate(),
            _bricks("1dd", "1"),
        ],
        [*map(_earth, ("lb", "b", "rb", "lrb")), fossil, *_platform()],
        [
            *map(_earth, ("ltb", "tb", "rtb", "lrtb")),
            extra["spikes"],
            extra["grass"],
            extra["flowers"],
            extra["mushrooms"],
        ],
        [_liquid(ramp, index) for ramp in (water, lava) for index in range(4)],
        [*map(_flag, range(4)), extra["pole"], _liquid(water, None), _liquid(lava, None), extra["sign"]],
        [extra[name] for name in ("fence", "rock", "vine", "shrub")] + [_slope(0), _slope(1)],
    )
