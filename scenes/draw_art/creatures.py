"""The bat, the moth, the slime and the skeleton. Each faces right or the viewer."""

from __future__ import annotations

from canvas import Canvas, Point, picture, polar, rim, sheet


def _burst(center: Point, age: int, ramp: str) -> Canvas:
    """Droplets flying apart in a 16 px cell; `age` runs from 0 to 2."""
    canvas = Canvas(16, 16)
    for index in range(6):
        x, y = polar(center, 30 + index * 60, (4.4, 5.7, 6.5)[age])
        if age < 2:
            canvas.shade(canvas.oval(x, y, (1.8, 1.3)[age]), ramp)
        else:
            canvas.dot(x, y + 1, ramp[1])
    return canvas


_BAT = picture("""
    .V..V.
    .VVVV.
    vYvvYv
    vvvvvv
    .wvvw.
    ..44..
""")
# Wrist, tip, the notch of the trailing edge and its last point, then how far the body sinks.
_WINGBEAT: list[tuple[Point, Point, Point, Point, int]] = [
    ((4, 3), (2, 1), (2, 4), (3, 7), 1),
    ((3, 4), (1, 3), (2, 6), (2, 8), 1),
    ((3, 6), (1, 7), (3, 8), (4, 9), 0),
    ((3, 7), (1, 11), (3, 10), (4, 10), -1),
    ((4, 8), (3, 13), (4, 11), (5, 10), -2),
    ((3, 6), (2, 11), (4, 9), (5, 9), -2),
    ((3, 4), (1, 8), (3, 7), (4, 8), -1),
    ((4, 3), (1, 4), (3, 6), (3, 8), 0),
]


def _bat(index: int) -> Canvas:
    wrist, tip, notch, last, sink = _WINGBEAT[index]
    wing = Canvas(16, 16)
    shoulder = (5, 7 + sink)
    wing.paint(wing.polygon(shoulder, wrist, tip, notch, last, (6, 9 + sink)), "r")
    wing.paint(rim(wing.solid, 0, 1), "R").paint(wing.line(shoulder, wrist, tip), "v")
    return wing.put(wing.mirrored()).put(_BAT, 5, 5 + sink).outline()


def bat() -> Canvas:
    """Fly 0-7 and die 8-12."""
    pop = Canvas(16, 16)
    pop.shade(pop.oval(7.5, 7.5, 4.2), "Vww").outline("v")
    die = [
        _bat(1).recolored("rR46vVY", "wwwwwwk"),
        pop,
        *(_burst((7.5, 7.5), age, "vVp") for age in range(3)),
    ]
    return sheet([*map(_bat, range(8)), *die])


def _moth(spread: float, lift: int) -> Canvas:
    wing = Canvas(16, 16)

    def at(x: float, y: float) -> Point:
        return 7 - x * spread, y + lift - (1 - spread) * x * 0.2

    hind = wing.polygon(at(0, 8), at(4, 9), at(5, 11), at(4, 13), at(2, 12), at(0, 10))
    fore = wing.polygon(at(0, 7), at(3, 4), at(5, 3), at(6, 3), at(6, 6), at(5, 8), at(0, 8))
    wing.paint(hind, "W").paint(hind & rim(fore | hind, 0, 1), "M").paint(fore, "w")
    wing.paint(rim(fore, 0, 1), "M")
    if spread > 0.5:
        wing.dot(*at(4.4, 5), "m").dot(*at(4.4, 6), "M").dot(*at(3, 11), "w")
    wing.paint(wing.box(7, 5 + lift, 1, 7), "m").dot(7, 5 + lift, "W").outline("d")
    wing.paint(wing.x > 7, ".").dot(6, 3 + lift, "M").dot(5, 2 + lift, "W")
    return wing.put(wing.mirrored())


def moth() -> Canvas:
    """One wingbeat in 8 frames, in greys that take any tint."""
    beat = [(1, 0), (0.95, 0), (0.75, 1), (0.5, 1), (0.3, 1), (0.45, 0), (0.7, -1), (0.9, -1)]
    return sheet(_moth(spread, lift) for spread, lift in beat)


def _slime(width: float, height: int, rise: int = 0, lean: float = 0, face: str = "k..k k..k") -> Canvas:
    canvas = Canvas(16, 16)
    base = 14 - rise
    top = base - height + 1
    belly = base - height * (0.42 if rise else 0.25)
    across = (canvas.x - 7.5 - lean * (belly - canvas.y) / height) / width
    down = (canvas.y - belly) / (belly - top + 0.6)
    body = (across * across + down * down <= 1) & (canvas.y <= base)
    canvas.paint(body, "l").paint(rim(body, -1, 2), "G").paint(rim(body, 1, -1) & (canvas.y < belly), "L")
    canvas.paint(rim(body, 0, 1) & (canvas.x < 9), "g")
    if height > 3:
        canvas.put(picture(".w wL"), round(5 + lean / 2), top + 1)
        canvas.put(picture(face), round(7 + lean / 2), top + height // 2 - (height < 8))
    return canvas.outline()


def slime() -> Canvas:
    """Hop 0-7, attack 8-12 and die 13-17."""
    squint, bite = "..... kk.kk", "k..k .... rwrw rrrr .Re."
    hop = [
        _slime(5.6, 8),
        _slime(6.4, 7),
        _slime(7, 5, face=squint),
        _slime(4.2, 11, 1, 1),
        _slime(4.8, 9, 4, 1),
        _slime(5.4, 8, 5),
        _slime(4.5, 10, 2, -1),
        _slime(7, 6, face=squint),
    ]
    attack = [
        _slime(6, 7, lean=-2),
        _slime(6.4, 6, lean=-4, face=squint),
        _slime(5.2, 12, 1, 4, bite),
        _slime(5.8, 10, 0, 4, bite),
        _slime(6.6, 7, lean=1),
    ]
    puddle = Canvas(16, 16).put(picture(".lL..llLl..l. GGlG.GGGGG.GG"), 1, 13)
    die = [
        _slime(5, 10, face=squint).recolored("gGlL", "LYww"),
        _slime(7, 5, face=squint),
        _slime(7, 3).put(_burst((7.5, 8), 0, "GlL")),
        _slime(7, 2).put(_burst((7.5, 7), 1, "GlL")),
        puddle.put(_burst((7.5, 8), 2, "GlL")),
    ]
    return sheet([*hop, *attack, *die])


_SKULL = picture("""
    .MWWww..
    MWWWWww.
    MWkkWkk.
    MWkeWke.
    mMWWkWW.
    .mMWWW..
    ..MkWk..
""")
_RIBS = picture("""
    MWWWW
    ddMdd
    MWWWM
    .dMd.
    45554
    4.54.
""")


def _skeleton(body: tuple[int, int], feet: tuple[Point, Point], hand: Point, blade: float) -> Canvas:
    canvas = Canvas(24, 24)
    dx, dy = body
    for hip, (x, y), color in ((13, feet[1], "M"), (10, feet[0], "W")):
        knee = ((hip + dx + x) / 2 + 0.6, (17 + dy + y) / 2)
        canvas.paint(canvas.line((hip + dx, 17 + dy), knee, (x, y), (x + 1, y)), color)
    canvas.paint(canvas.line((13 + dx, 12 + dy), hand), "M")
    guard = polar(hand, blade, 1.5)
    canvas.paint(canvas.stroke([guard, polar(hand, blade, 6)], 0.8, 0.9), "T")
    canvas.paint(canvas.line(guard, polar(hand, blade, 6.5)), "t").dot(*hand, "W")
    canvas.put(_RIBS, 9 + dx, 12 + dy).put(_SKULL, 8 + dx, 4 + dy).dot(11 + dx, 11 + dy, "m")
    canvas.paint(
        canvas.line((8 + dx, 12 + dy), (7 + dx, 14 + dy), (7 + dx + (feet[1][0] > 13), 16 + dy)), "W"
    )
    return canvas.outline()


def _bones(skull: tuple[int, int], ribs: int, spread: int) -> Canvas:
    canvas = Canvas(24, 24)
    canvas.put(_RIBS, 8, ribs).paint(canvas.y > 22, ".")
    canvas.paint(canvas.line((9 - spread, 22 - 6 // spread), (10, 22)), "M")
    canvas.paint(canvas.line((12, 22), (13 + spread, 22 - 6 // spread)), "W")
    return canvas.put(_SKULL.recolored("e", "k"), *skull).outline()


def skeleton() -> Canvas:
    """Walk 0-5, attack 6-10 and die 11-15, in 24 px cells."""
    steps: list[Point] = [(14, 22), (12, 22), (10, 22), (8, 22), (9, 20), (13, 20)]
    walk = [
        _skeleton((0, dip), (steps[index], steps[(index + 3) % 6]), (16, 15 + dip), -55 + 8 * dip)
        for index, dip in enumerate([1, 0, 0, 1, 0, 0])
    ]
    stance = ((8, 22), (14, 22))
    attack = [
        _skeleton((-1, 0), stance, (16, 11), -85),
        _skeleton((-2, 0), stance, (15, 7), -125),
        _skeleton((2, 1), stance, (16, 15), 10),
        _skeleton((2, 2), stance, (17, 17), 40),
        _skeleton((0, 1), stance, (16, 16), -20),
    ]
    swipe = attack[2]
    swipe.paint(swipe.oval(13, 12, 10.4) & ~swipe.oval(11, 13, 10.4) & (swipe.y < 18) & (swipe.x > 14), "W")
    die = [
        _skeleton((-1, 0), stance, (16, 12), -50).recolored("mMWd45tT", "wwwwwwww"),
        _bones((8, 2), 14, 1),
        _bones((10, 7), 17, 2),
        _bones((12, 16), 19, 4),
        _bones((14, 16), 20, 7),
    ]
    return sheet([*walk, *attack, *die])
