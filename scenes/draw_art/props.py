"""Trees, stones, ruins and things that move in the wind. All stand on their bottom edge."""

from __future__ import annotations

from canvas import Canvas, Dice, Mask, picture, polar, rim, sheet, shifted, wave


def _foliage(canvas: Canvas, clumps: list[tuple[int, int, int]], ramp: str, dice: Dice) -> None:
    """Leafy balls (x, y, radius), back to front, with a ramp of five from dark to light."""
    for x, y, radius in clumps:
        for tone, (size, offset) in enumerate(((1, 0), (0.86, 0.13), (0.64, 0.3), (0.3, 0.56))):
            center = (x + radius * offset * 0.6, y - radius * offset * 0.85)
            mass = canvas.oval(*center, radius * size, radius * size * 0.78)
            for angle in range(0, 360, max(14, int(250 / (radius * size)))):
                leaf_x, leaf_y = polar((0, 0), angle, radius * size + dice.between(-16, 16) / 10)
                stem = (center[0] + leaf_x * 0.85, center[1] + leaf_y * 0.7 - 0.5)
                mass |= canvas.stroke([stem, (center[0] + leaf_x, center[1] + leaf_y * 0.78 + 1.5)], 1.7, 0.6)
            canvas.paint(mass, ramp[tone])
        for _ in range(radius // 3):
            left, top = x + dice.between(0, radius // 2 + 1), y - dice.between(radius // 4, radius * 2 // 3)
            canvas.paint(canvas.box(left, top, 2, 1), ramp[4])


def tree(ramp: str, seed: int) -> Canvas:
    """A broad tree of 96x112."""
    canvas, dice = Canvas(96, 112), Dice(seed)
    _foliage(canvas, [(30, 52, 14), (64, 52, 14), (48, 42, 18)], ramp[0] * 2 + ramp[1] * 3, dice)
    wood = canvas.stroke([(48, 110), (46, 96), (49, 80), (47, 62)], 6.5, 4)
    for limb in ([(48, 80), (37, 69), (27, 56)], [(49, 76), (60, 66), (68, 52)]):
        wood |= canvas.stroke(limb, 3.2, 1.6)
    for root in ([(46, 102), (40, 108), (33, 111)], [(49, 102), (55, 108), (62, 111)]):
        wood |= canvas.stroke(root, 3.5, 1.2)
    canvas.paint(wood, "n").paint(rim(wood, 6, 0) & (canvas.y > 66), "N")
    canvas.paint(rim(wood, 2, 0) & (canvas.y > 74), "t")
    for _ in range(12):
        x, y = dice.between(43, 53), dice.between(74, 104)
        canvas.paint(canvas.line((x, y), (x - 1, y + dice.between(3, 7))) & wood, "n" if x > 46 else "1")
    clumps = [(46, 17, 15), (27, 27, 14), (67, 26, 14), (16, 44, 12), (80, 43, 12), (48, 34, 15)]
    clumps += [(32, 47, 12), (64, 47, 12), (23, 57, 9), (72, 56, 9), (47, 56, 9)]
    _foliage(canvas, [(x + dice.between(-1, 1), y + dice.between(0, 3), r) for x, y, r in clumps], ramp, dice)
    return canvas.outline()


def pine() -> Canvas:
    """A conifer of 48x80."""
    canvas, dice = Canvas(48, 80), Dice(2)
    canvas.shade(canvas.box(21, 60, 6, 19), "nNt", 2)
    for tier in reversed(range(6)):
        top, bottom, half = 2 + tier * 8, 15 + tier * 10, 6 + tier * 3
        hem = [
            (24 + half * i / 4, bottom + (3 if i % 2 == 0 else -1) - abs(i) * 0.7) for i in range(4, -5, -1)
        ]
        bough = canvas.polygon(
            (24, top), (24 + half * 0.45, bottom - 8), *hem, (24 - half * 0.45, bottom - 8)
        )
        canvas.paint(shifted(bough, 0, 3) & canvas.solid, "a").paint(bough, "A")
        canvas.paint(bough & (canvas.x > 21 + dice.between(0, 2) - (canvas.y - top) // 4 + canvas.x % 3), "g")
        canvas.paint(rim(bough, 2, -2) & (canvas.x > 24), "G")
    return canvas.outline()


def bush() -> Canvas:
    """A flowering bush of 40x24."""
    canvas, dice = Canvas(40, 24), Dice(5)
    _foliage(canvas, [(20, 12, 9), (10, 17, 7), (29, 17, 7)], "aAgGl", dice)
    for x, y in ((8, 15), (16, 9), (23, 13), (30, 15), (14, 18)):
        canvas.put(picture("p. 6p"), x, y)
    return canvas.paint(canvas.y > 22, ".").outline()


def _moss(canvas: Canvas, dice: Dice) -> Canvas:
    stone = canvas.solid
    for _ in range(canvas.width // 7):
        patch = canvas.oval(dice.between(0, canvas.width), canvas.height - 2, 4, dice.between(2, 5))
        canvas.shade(patch & stone, "AgG")
    return canvas.outline()


def rock(width: int, height: int) -> Canvas:
    """A mossy boulder."""
    canvas = Canvas(width, height)

    def facet(*corners: tuple[float, float]) -> Mask:
        return canvas.polygon(*((1 + x * (width - 3), 1 + y * (height - 3)) for x, y in corners))

    canvas.paint(facet((0, 1), (0.07, 0.45), (0.3, 0.05), (0.65, 0), (0.9, 0.4), (1, 1)), "d")
    canvas.paint(facet((0.42, 1), (0.35, 0.4), (0.65, 0), (0.9, 0.4), (0.97, 0.9)), "D")
    canvas.paint(facet((0.22, 0.3), (0.3, 0.05), (0.65, 0), (0.85, 0.35), (0.5, 0.42)), "m")
    canvas.paint(facet((0.45, 0.04), (0.65, 0), (0.75, 0.17)), "M")
    return _moss(canvas, Dice(width))


def _block(canvas: Canvas, mask: Mask, dice: Dice) -> None:
    canvas.paint(mask, dice.pick("DDm")).paint(rim(mask, 0, -1), "m").paint(
        rim(mask, 1, -1) & rim(mask, 1, 0), "m"
    )
    canvas.paint(rim(mask, 0, -1) & rim(mask, 3, 0), "M").paint(rim(mask, -1, 0) | rim(mask, 0, 1), "d")


def _ivy(canvas: Canvas, x: int, y: int, length: int, dice: Dice) -> None:
    for down in range(0, length, 2):
        canvas.put(
            picture(dice.pick("Gl") + "G gg"), x + dice.between(-1, 1) + round(wave(down / 14)), y + down
        )


def arch() -> Canvas:
    """A ruined gate of 64x72, whose opening holds the portal."""
    canvas, dice = Canvas(64, 72), Dice(8)
    for row in range(5):
        for left in (7, 46):
            _block(canvas, canvas.box(left + dice.between(-1, 0), 32 + row * 7, 12, 7), dice)
    ring = canvas.oval(31.5, 33, 25) & ~canvas.oval(31.5, 33, 14) & (canvas.y < 33)
    for angle in range(180, 360, 20):
        wedge = canvas.polygon((31.5, 33), polar((31.5, 33), angle, 30), polar((31.5, 33), angle + 20, 30))
        _block(canvas, ring & wedge, dice)
    _block(canvas, canvas.polygon((27, 4), (36, 4), (34, 20), (29, 20)), dice)
    for x, y, width in (
        (4, 31, 15),
        (45, 31, 15),
        (4, 62, 15),
        (45, 62, 15),
        (1, 66, 20),
        (21, 66, 22),
        (43, 66, 20),
    ):
        _block(canvas, canvas.box(x, y, width, 5), dice)
    for x, y, rune in ((30, 9, ".CC. CwwC CwwC .CC."), (11, 41, "C.c CC. c.."), (50, 48, "cCc .C. c.c")):
        canvas.put(picture(rune), x, y)
    for x, y, length in ((17, 12, 14), (12, 17, 20), (6, 30, 22), (21, 10, 6), (54, 29, 14), (47, 15, 8)):
        _ivy(canvas, x, y, length, dice)
    return _moss(canvas, dice)


def pillar(height: int) -> Canvas:
    """A broken column, 20 px wide."""
    canvas, dice = Canvas(20, height), Dice(height)
    shaft = canvas.polygon((4, height - 6), (4, 7), (7, 5), (9, 6), (12, 1), (15, 3), (15, height - 6))
    for x, color in enumerate("ddDdDDmDmmMm", 4):
        canvas.paint(shaft & (canvas.x == x), color)
    canvas.paint(rim(shaft, 0, -2), "m").paint(rim(shaft, 0, -1), "M")
    canvas.paint(shaft & (canvas.y % 13 == 3) & (canvas.y > 8), "d")
    _block(canvas, canvas.box(3, height - 9, 14, 3), dice)
    _block(canvas, canvas.box(1, height - 6, 18, 5), dice)
    _ivy(canvas, 4, 7, height // 2, dice)
    return _moss(canvas, dice)


def tent() -> Canvas:
    """A traveller's tent of 56x36."""
    canvas = Canvas(56, 36)
    side = canvas.polygon((14, 6), (38, 4), (24, 34), (2, 32))
    canvas.paint(side, "r").paint(side & ((canvas.x * 2 + canvas.y) // 9 % 2 == 0), "N")
    canvas.paint(canvas.polygon((38, 4), (44, 20), (53, 33), (24, 34), (32, 20)), "T")
    canvas.paint(canvas.polygon((38, 4), (37, 20), (31, 34), (24, 34), (32, 20)), "t")
    canvas.paint(canvas.polygon((38, 12), (41, 25), (46, 33), (32, 34), (36, 25)), "n")
    canvas.paint(canvas.line((14, 6), (38, 4)), "e").paint(canvas.line((38, 4), (44, 20), (53, 33)), "8")
    return canvas.paint(canvas.line((38, 1), (38, 4)) | canvas.line((14, 3), (14, 5)), "t").outline()


def grass() -> Canvas:
    """Three rows (grass, pink flowers, blue flowers) of a sway in 6 frames of 16 px."""
    rows = []
    for petals in ("", ".p. pYp .6.", ".C. CwC .c."):
        frames = []
        for index in range(6):
            frame = Canvas(16, 16)
            for x, height, lean in ((5, 6, -3), (10, 7, 3), (6, 10, -1), (9, 8, 1), (8, 5, 0)):
                tip = (x + lean + wave(index / 6 + x / 30) * height / 6, 15 - height)
                blade = frame.line((x, 15), (x + lean * 0.3, 15 - height * 0.55), tip)
                frame.paint(blade, "G").paint(blade & (frame.y > 13), "A").paint(
                    blade & (frame.y < tip[1] + 2), "l"
                )
                if petals and height in (7, 10):
                    frame.put(picture(petals), round(tip[0]) - 1, round(tip[1]) - 1)
            frames.append(frame)
        rows.append(frames)
    return sheet(*rows)


def banner() -> Canvas:
    """A pennant on a pole at x = 4, in 6 frames of 32x48."""
    cloth = Canvas(24, 13)
    cloth.paint(cloth.polygon((0, 0), (23, 1), (17, 6), (23, 11), (0, 12)), "R")
    cloth.paint(rim(cloth.solid, 0, 1) & (cloth.y > 9) | rim(cloth.solid, 0, -1) & (cloth.y < 3), "y")
    cloth.put(picture("..y.. .yyy. yyYyy .yyy. ..y.."), 5, 4)
    tones = [cloth.recolored("Ry", "ro"), cloth, cloth.recolored("Ry", "eY")]
    frames = []
    for index in range(6):
        frame = Canvas(32, 48)
        for x in range(cloth.width):
            turn = x / 18 - index / 6
            column = cloth.blank().put(tones[1 + round(wave(turn + 0.25) * 0.65)]).paint(cloth.x != x, ".")
            frame.put(column, 5, 6 + round(wave(turn) * min(2, x / 5)))
        frame.paint(frame.box(3, 4, 1, 43), "N").paint(frame.box(4, 4, 1, 43), "t")
        frames.append(frame.put(picture("yY oy"), 3, 2).outline())
    return sheet(frames)
