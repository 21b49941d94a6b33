"""The rooms, people and things of the Quest. Rooms are 480x270, seen from above."""

from __future__ import annotations

import tomllib
from pathlib import Path

import numpy as np
from canvas import Canvas, Dice, Mask, Point, picture, rim, sheet, shifted

_CRYPT = Path(__file__).resolve().parents[1] / "quest" / "crypt.toml"


def _blobs(canvas: Canvas, dice: Dice, count: int, size: int) -> Mask:
    patch, mask = Canvas(3 * size + 2, size + 8), np.pad(np.zeros_like(canvas.solid), 2 * size)
    for _ in range(count):
        x, y = dice.between(size // 2, canvas.width + size // 2), dice.between(size, canvas.height + size)
        for _ in range(7):
            at = 1.5 * size + dice.between(-size, size), size / 2 + 4 + dice.between(-size // 3, size // 3)
            lump = patch.oval(*at, dice.between(size // 4, size // 2), dice.between(2, size // 5))
            mask[y : y + patch.height, x : x + patch.width] |= lump
    return mask[2 * size : -2 * size, 2 * size : -2 * size]


def _scatter(canvas: Canvas, dice: Dice, where: Mask, marks: str, count: int) -> None:
    pictures = [picture(text) for text in marks.split(",")]
    for index in range(count):
        mark, x, y = pictures[index % len(pictures)], dice.between(0, 474), dice.between(0, 264)
        if where[y : y + mark.height, x : x + mark.width].all():
            canvas.put(mark, x, y)


def _masonry(dice: Dice, size: tuple[int, int], colors: str, edges: str, *, staggered: bool = True) -> Canvas:
    """A room full of stones with clear joints. `edges` are the colours of their tops and bottoms."""
    canvas, (width, height) = Canvas(480, 270), size
    across = canvas.x + width // 2 * (canvas.y // height % 2) * staggered
    stones = (across % width < width - 1) & (canvas.y % height < height - 1)
    picks = np.array([[dice.pick(colors) for _ in range(480 // width + 2)] for _ in range(270 // height + 1)])
    for color in sorted(set(colors)):
        canvas.paint(stones & (picks[canvas.y // height, across // width] == color), color)
    return canvas.paint(rim(stones, 0, -1) & canvas.dither(0.75), edges[0]).paint(rim(stones, 0, 1), edges[1])


def _path(canvas: Canvas, dice: Dice, ramp: str, *routes: tuple[list[Point], float]) -> Mask:
    """Trodden earth with a ragged edge, sunk a little into the grass."""
    mask = np.zeros_like(canvas.solid)
    for points, radius in routes:
        mask |= canvas.stroke(points, radius)
    for y, x in np.argwhere(mask & ~(shifted(mask, 0, 1) & shifted(mask, 0, -1) & shifted(mask, 1, 0)))[::7]:
        half = dice.between(1, 4)
        mask[y - 1 : y + 2, max(x - half, 0) : x + half] = mask[y, max(x - half - 1, 0) : x + half + 2] = True
    canvas.paint(shifted(mask, 0, 1), ramp[3]).paint(mask, ramp[1])
    canvas.paint(mask & _blobs(canvas, dice, 70, 16) & canvas.dither(0.5), ramp[2])
    canvas.paint(rim(mask, 0, -2), ramp[2]).paint(rim(mask, 0, -1), ramp[0])
    return mask


def _pond(canvas: Canvas, *ovals: tuple[int, int, int, int]) -> Mask:
    water = np.logical_or.reduce([canvas.oval(*each) for each in ovals])
    canvas.paint(shifted(water, 0, 2) | shifted(water, 2, 0) | shifted(water, -2, 0), "T").paint(water, "B")
    canvas.paint(rim(water, 0, -11) & canvas.dither(0.5), "b").paint(rim(water, 0, -8), "b")
    canvas.paint(rim(water, 0, -4), "N").paint(rim(water, 0, -1), "g").paint(rim(water, 0, 1), "c")
    _scatter(canvas, Dice(3), water & ~rim(water, 0, -8), "cccc,.cc.. c..cc,CC,.lll. llGll .GG..", 1500)
    return water


def village() -> Canvas:
    """A green with a paved round, a pond, and a road to the east."""
    canvas, dice = Canvas(480, 270, "l"), Dice(7)
    shade = _blobs(canvas, dice, 34, 30) | ~canvas.oval(240, 165, 290, 128)
    canvas.paint((shifted(shade, 3, 2) | shifted(shade, -3, -1)) & canvas.dither(0.5), "G").paint(shade, "G")
    _scatter(canvas, dice, ~shade, "G.G .G.,..G G.G .G.,L.L .L.,L", 900)
    _scatter(canvas, dice, shade, "g.g .g.,l.l .l.,..g g.g .g.", 800)
    _scatter(canvas, dice, canvas.solid, ".w. wyw .w. .g.,.p. pYp .p. .g.,y G,w G", 130)
    road = _path(
        canvas,
        dice,
        "NTtL",
        ([(240, 165), (330, 178), (410, 168), (490, 172)], 13),
        ([(240, 165), (160, 162), (116, 146), (108, 118)], 9),
        ([(330, 176), (356, 146), (360, 112)], 8),
    )
    _scatter(canvas, dice, road, "SS tt,t,.S. ttt", 900)
    round_ = canvas.oval(240, 158, 54, 33)
    canvas.paint(shifted(round_, 0, 2), "D").paint(round_, "m")
    canvas.put(_masonry(dice, (10, 6), "M", "WM").paint(~canvas.oval(240, 158, 52, 31), "."))
    _scatter(canvas, dice, round_, "G.G .G.,GG", 500)
    _pond(canvas, (84, 226, 50, 20), (116, 236, 36, 15))
    return canvas


def woods() -> Canvas:
    """A clearing, with a track from the west to a ruin in the north."""
    canvas, dice = Canvas(480, 270, "G"), Dice(21)
    shade = _blobs(canvas, dice, 40, 30) | ~canvas.oval(240, 165, 262, 112)
    canvas.paint((shifted(shade, 3, 2) | shifted(shade, -3, -1)) & canvas.dither(0.5), "g").paint(shade, "g")
    _scatter(canvas, dice, ~shade, "g.g .g.,..g g.g .g.,l.l .l.,l", 1200)
    _scatter(canvas, dice, shade, "A.A .A.,G.G .G.,..A A.A .A.", 1100)
    _scatter(canvas, dice, canvas.solid, ".RR. ReRR .W.. .M..,.cC. cccc .W..,tt. .NN,V g", 90)
    route = [(-10, 172), (90, 170), (170, 190), (270, 184), (346, 150), (368, 84)]
    track = _path(canvas, dice, "ntNl", (route, 11))
    _scatter(canvas, dice, track, "TT NN,N,.m. DDD", 900)
    for _ in range(26):
        slab = canvas.box(326 + 12 * dice.between(0, 6), 84 + 8 * dice.between(0, 4), 11, 7)
        canvas.paint(slab, "m").paint(rim(slab, 0, -1), "M").paint(rim(slab, 0, 1), "D")
    doorway = canvas.box(352, 52, 32, 38) | canvas.oval(367.5, 52, 16, 20)
    canvas.paint(doorway, "k")
    for step, color in enumerate("Ddd11"):
        canvas.paint(canvas.box(352, 87 - 4 * step, 32, 3), color)
    return canvas


def crypt() -> Canvas:
    """Flagstones and walls, on the cells of the scene's grid."""
    (grid,) = tomllib.loads(_CRYPT.read_text(encoding="utf-8"))["grids"]
    canvas, dice, side = Canvas(480, 270, "1"), Dice(9), grid["cell_size"]
    walls = np.array([[cell == "#" for cell in row] for row in grid["cells"]])
    wall = walls[canvas.y // side, canvas.x // side]
    canvas.put(_masonry(dice, (24, 20), "DDDDDD", "md", staggered=False))
    canvas.paint(canvas.having("D") & _blobs(canvas, dice, 30, 24) & canvas.dither(0.5), "d")
    _scatter(canvas, dice, ~wall, "d.. .dd ...d,dd,g.g .g.,m d,.gg ggA", 500)
    _scatter(canvas, dice, ~wall, "M....M .MMMM. M....M,.MMM. MMMMM MkMkM .MMM. .M.M.", 26)
    rug = canvas.box(222, 84, 36, 186)
    canvas.paint(rug, "r").paint(rug & np.isin(canvas.x, (224, 255)), "t")
    canvas.paint(rug & (abs(canvas.x - 239.5) + abs(canvas.y % 24 - 12) == 6.5), "R")
    canvas.paint((shifted(wall, 0, 5) | shifted(wall, -3, 0)) & canvas.dither(0.5), "1")
    face = rim(np.vstack((wall, *[wall[-1:]] * 22)), 0, 22)[:270]
    canvas.paint(wall, "k").paint(wall & _blobs(canvas, dice, 60, 20) & canvas.dither(0.25), "1")
    canvas.put(_masonry(dice, (12, 6), "dd223", "D1").paint(~face, "."))
    cap = wall & ~face
    near = [shifted(~cap, dx, dy) for dx in (-4, 0, 4) for dy in (-4, 0, 4)]
    edge = cap & np.logical_or.reduce(near)
    canvas.paint(edge, "m").paint(rim(edge, 0, -1), "M").paint(rim(edge, 0, 1), "D")
    canvas.paint(edge & ((canvas.x % 12 == 6) | (canvas.y % 12 == 6)), "D")
    _scatter(canvas, dice, face, "g.. gG. .g. .gG ..g,G g g", 500)
    return canvas


def house(roof: str) -> Canvas:
    """96x88: a timbered cottage, under tiles in a ramp of four."""
    canvas, dice = Canvas(96, 88), Dice(4)
    canvas.paint(canvas.box(9, 44, 78, 43), "S").paint(canvas.box(9, 44, 78, 12), "s")
    for x in (9, 36, 57, 84):
        canvas.shade(canvas.box(x, 44, 3, 38), "nNt")
    for left in range(9, 87, 6):
        canvas.paint(canvas.box(left, 80, 6, 7), "d").shade(canvas.box(left, 80, 5, 6), "DmM")
    door = canvas.box(40, 64, 16, 23) | canvas.oval(47.5, 64, 8, 7)
    canvas.paint(door, "t").paint(door & (canvas.x % 4 == 3), "N").paint(rim(door, 0, -2), "n").dot(
        53, 75, "Y"
    )
    for x in (17, 65):
        canvas.paint(canvas.box(x, 58, 14, 14), "N").paint(canvas.box(x + 1, 59, 12, 12), "y")
        canvas.paint(canvas.box(x + 1, 59, 12, 5), "Y").paint(canvas.box(x + 6, 59, 2, 12), "N")
        canvas.paint(canvas.box(x, 64, 14, 1), "N").shade(canvas.box(x - 1, 73, 16, 4), "nNt")
        canvas.put(picture(".e..p...e..w..p. GlGGlGlGGlGGlGlG"), x - 1, 71)
    tiles = canvas.polygon((14, 10), (81, 10), (94, 50), (1, 50))
    canvas.paint(tiles, roof[0])
    for row in reversed(range(7)):
        for x in range(4 * (row % 2), 100, 8):
            tile = canvas.oval(x, 11 + 6 * row, 4.2, 4.6) & tiles
            canvas.paint(tile, roof[dice.between(0, 9) // 8 + 1]).paint(rim(tile, 0, 1), roof[0])
            canvas.paint(shifted(rim(tile, 1, 1), -1, -1) & tile & (canvas.x > x), roof[2 + (row < 2)])
    canvas.shade(canvas.box(12, 8, 72, 4), "nNt").paint(canvas.box(1, 50, 94, 2), "n")
    canvas.shade(canvas.box(66, 3, 10, 17), "DmM", 2).shade(canvas.box(65, 1, 12, 4), "DMW")
    return canvas.put(picture("DDD..... ........ ....DDD. ........ .DDD...."), 67, 8).outline()


def fence() -> Canvas:
    """16x16, to stand in a row."""
    canvas = Canvas(16, 16)
    for y in (5, 10):
        canvas.shade(canvas.box(0, y, 16, 3), "NtT")
    return canvas.shade(canvas.box(6, 2, 4, 13), "NtT").paint(canvas.box(7, 1, 2, 1), "T").outline()


def altar() -> Canvas:
    """28x24: where the Dawnstone stands."""
    canvas = Canvas(28, 24)
    canvas.shade(canvas.box(1, 17, 26, 6), "dDm").shade(canvas.box(6, 8, 16, 11), "DmM", 3)
    canvas.shade(canvas.box(3, 1, 22, 9), "mMW", 2).paint(canvas.oval(13.5, 4, 5, 2), "D")
    return canvas.put(picture("..y.. .yYy. ..y.."), 12, 12).outline()


def block() -> Canvas:
    """22x30: a carved stone to push."""
    canvas = Canvas(22, 30)
    canvas.shade(canvas.box(1, 1, 20, 16), "mMW").paint(canvas.box(1, 17, 20, 12), "m")
    canvas.paint(canvas.box(1, 26, 20, 3) | canvas.box(1, 17, 2, 12), "D")
    canvas.paint(canvas.oval(10.5, 8.5, 6, 5) & ~canvas.oval(10.5, 8.5, 4.4, 3.4), "m")
    canvas.paint(canvas.oval(10.5, 8.5, 2.2), "o").put(picture(".Y yy"), 10, 7)
    return canvas.put(picture("D..D..D..D.. .DD.DD.DD.DD"), 6, 21).outline()


def plate() -> Canvas:
    """28x24: dark, and lit."""
    canvas = Canvas(28, 24)
    canvas.shade(canvas.box(1, 1, 26, 22), "Ntt").paint(canvas.box(3, 3, 22, 18), "1")
    canvas.paint(canvas.oval(13.5, 11.5, 7, 6) & ~canvas.oval(13.5, 11.5, 5.2, 4.2), "o")
    canvas.paint(canvas.oval(13.5, 11.5, 2.2), "o").outline()
    return sheet([canvas, canvas.recolored("Nt1o", "yYow")])


def gate() -> Canvas:
    """48x32: a portcullis."""
    canvas = Canvas(48, 32)
    for x in range(3, 48, 8):
        canvas.paint(canvas.box(x, 1, 2, 30), "m").paint(canvas.box(x + 1, 1, 1, 30), "W")
    for y in (5, 20):
        canvas.shade(canvas.box(0, y, 48, 3), "DmM").paint((canvas.y == y + 1) & (canvas.x % 8 == 3), "y")
    return canvas.outline()


def elder() -> Canvas:
    """32x32, four frames: he leans on his staff, and breathes."""
    head = picture("""
        ....vvVV....
        ..vvvvvVVV..
        .4vvvvvvvVV.
        .4vvWWWWWvV.
        44vWWSSSWWv.
        44vskSSSkSv.
        .4vsSSsSSS..
        .44MWWWWWW..
        ..4MWWsWWW..
        ...MMWWWWW..
        ....MWWWW...
        .....MWW....
        ......W.....
    """)
    frames = []
    for dip in (0, 0, 1, 1):
        canvas = Canvas(32, 32)
        robe = canvas.polygon((12, 17), (19, 17), (21, 30), (9, 30))
        canvas.shade(robe, "4vV", 2).paint(robe & (canvas.y == 29), "y")
        canvas.paint(canvas.line((24, 11), (24, 30)), "t").put(picture(".tT. t..T .yY. .oy."), 23, 7)
        canvas.put(picture("vvVSS 44vss"), 20, 20).put(head, 10, 9 + dip)
        frames.append(canvas.outline())
    return sheet(frames)


def elder_face() -> Canvas:
    """40x40: his portrait."""
    canvas = Canvas(40, 40, "2")
    canvas.paint(canvas.dither(canvas.y / 40), "3")
    man = canvas.blank()
    man.shade(man.oval(20, 43, 19, 14), "4vV", 3).shade(man.oval(19.5, 18, 14, 16), "4vV", 3)
    man.paint(man.oval(20.5, 19, 10, 11), "3").shade(man.oval(20.5, 19, 8.5, 9.5), "sSS", 2)
    beard = man.polygon((12, 21), (16, 24), (25, 24), (29, 21), (28, 30), (21, 38), (13, 30))
    man.shade(beard, "MWw", 2).paint(man.line((18, 30), (19, 34)) | man.line((24, 29), (23, 33)), "M")
    man.put(picture("..www.www.. .wwwwMwwww. wwM.rrr.Mww"), 15, 24).put(picture(".S. sS. sSS sss"), 19, 19)
    man.put(picture(".wwww...wwww. wwM.......Mww ..kk.....kk.. ..kB.....kB.. ..ss.....ss.."), 14, 15)
    man.paint(man.line((18, 12), (23, 12)), "s")
    canvas.put(man.outline())
    return canvas.paint(~canvas.box(1, 1, 38, 38), "t")


def items() -> Canvas:
    """16x16: a sword, a potion, a coin and the Dawnstone."""
    sword, potion, coin, stone = (Canvas(16, 16) for _ in range(4))
    sword.paint(sword.line((6, 10), (14, 2)), "m").paint(sword.line((5, 10), (14, 1)), "W")
    sword.paint(sword.line((5, 9), (13, 1)), "w").paint(sword.stroke([(2, 13), (4, 11)], 0.9), "t")
    sword.paint(sword.stroke([(3, 8), (7, 12)], 0.9), "y")
    flask = potion.oval(7.5, 10, 5.2, 4.8) | potion.box(6, 3, 4, 4)
    potion.paint(flask, "C").shade(flask & (potion.y > 7), "rRe", 2).shade(potion.box(6, 1, 4, 3), "NtT")
    potion.put(picture("w w"), 10, 9)
    coin.shade(coin.oval(7.5, 7.5, 5.6, 6.2), "oyY").put(picture("oY oY oY oY oY oY"), 7, 5)
    gem = stone.polygon((7.5, 1), (12, 7), (7.5, 14), (3, 7))
    stone.paint(gem, "c").paint(gem & (stone.x < 7), "v").paint(gem & (stone.x > 7) & (stone.y < 8), "C")
    stone.paint(gem & (stone.x < 8) & (stone.y > 7), "b").dot(9, 5, "w")
    return sheet(each.outline() for each in (sword, potion, coin, stone))


def pictures() -> dict[str, Canvas]:
    """Every image, by its name."""
    parts = (village, woods, crypt, fence, altar, block, plate, gate, elder, elder_face, items)
    return {"house": house("rRe8"), "cottage": house("1bBc"), **{draw.__name__: draw() for draw in parts}}
