"""The dusk landscape for a 480x270 view, in layers that repeat every 480 px."""

from __future__ import annotations

import numpy as np
from canvas import Canvas, Dice, Mask, Point, picture, rim, shifted, wave

WIDTH = 480


def _wrapped_oval(canvas: Canvas, x: float, y: float, radius_x: float, radius_y: float) -> Mask:
    return np.roll(canvas.oval(WIDTH // 2, y, radius_x, radius_y), round(x) - WIDTH // 2, axis=1)


def _swell(*waves: tuple[int, float, float]) -> list[float]:
    """A height for each column, from (cycles across the layer, amplitude, phase)."""
    return [
        round(sum(size * wave(cycles * x / WIDTH + phase) for cycles, size, phase in waves), 6)
        for x in range(WIDTH)
    ]


def sky() -> Canvas:
    """480x270, opaque, with the moon and stars."""
    canvas, dice = Canvas(WIDTH, 270, "1"), Dice(3)
    across, down = canvas.x - 338, canvas.y - 62
    halo = np.clip(1 - np.sqrt(across * across + down * down) / 84, 0, 1)
    level = np.interp(canvas.y, [0, 28, 54, 76, 94, 109, 123, 138], range(8)) + halo * halo * 5.5
    level = level.round(6)  # the last bits of interp depend on the processor
    for tone, color in enumerate("2345678", 1):
        canvas.paint(canvas.dither((level - tone + 0.68) / 0.36), color)
    for _ in range(190):
        x, y = dice.between(2, WIDTH - 3), dice.between(2, 95)
        if level[y, x] < dice.between(10, 32) / 10:
            canvas.dot(x, y, dice.pick("455mmMWY"))
            if dice.between(0, 13) == 0:
                canvas.put(picture(".m. mwm .m."), x - 1, y - 1)
    moon = canvas.oval(338, 62, 33.4)
    canvas.paint(moon, "S").paint(moon & canvas.oval(342, 59, 32), "Y")
    seas = [
        (324, 50, 7, 6),
        (331, 44, 6, 4),
        (319, 66, 4, 5),
        (350, 74, 6, 5),
        (355, 51, 3, 3),
        (333, 82, 4, 3),
    ]
    for x, y, radius_x, radius_y in [*seas, (343, 38, 2, 2), (362, 64, 2, 2), (338, 62, 2, 2)]:
        canvas.paint(canvas.oval(x + 0.5, y + 0.5, radius_x, radius_y), "S")
    return canvas


def clouds() -> Canvas:
    """480x128: long clouds lit from below."""
    canvas, dice = Canvas(WIDTH, 128), Dice(11)
    banks = [(70, 42, 52, "456"), (205, 70, 46, "567"), (440, 44, 42, "456"), (20, 76, 40, "567")]
    for x, y, reach, ramp in [*banks, (268, 96, 34, "788"), (178, 94, 26, "788"), (410, 88, 36, "678")]:
        mass = _wrapped_oval(canvas, x, y, reach + 14, 2.2)
        for offset in range(-reach + 8, reach - 8, 8):
            size = (1 - abs(offset) / reach) * dice.between(5, 11) + 1.5
            mass |= _wrapped_oval(canvas, x + offset, y - size * 0.3, size * 1.5 + 3, size) & (canvas.y <= y)
        mass |= _wrapped_oval(canvas, x + reach * 0.6, y + 5, reach * 0.6, 1.3)
        core = mass & np.roll(mass, (-4, 3), (0, 1)) & np.roll(mass, (-3, -4), (0, 1))
        canvas.paint(mass, ramp[1]).paint(core, ramp[0])
        canvas.paint(rim(mass, 0, 1), ramp[2])
    return canvas


def _jagged(start: Point, end: Point, dice: Dice, roughness: int) -> list[Point]:
    def nudge() -> int:
        return dice.between(-roughness, roughness)

    (x0, y0), (x1, y1) = start, end
    return [
        start,
        *((x0 + (x1 - x0) * i / 8 + nudge(), y0 + (y1 - y0) * i / 8 + nudge()) for i in range(1, 8)),
        end,
    ]


def mountains() -> Canvas:
    """480x110: far peaks that fade into the haze."""
    canvas, dice = Canvas(WIDTH, 110), Dice(6)
    far = [(20, 30), (175, 26), (255, 42), (400, 34)]
    for peaks, (shade, light, snow) in ((far, "555"), ([(108, 4), (452, 22), (52, 34), (205, 40)], "34S")):
        for x, top in peaks:
            peak = Canvas(280, 110)
            summit, reach = (140, top), (110 - top) * 1.25
            left, right = (_jagged(summit, (140 + side * reach, 112), dice, 3) for side in (-1, 1))
            spine = _jagged(summit, (150, 112), dice, 6)
            body = peak.polygon(*reversed(left), *right)
            lit = peak.polygon(*reversed(spine), *right) & body
            for x0, y0 in right[1:5]:
                lit &= ~peak.polygon(
                    (x0 - 2, y0 + 2), (x0 - 9, y0 + 13), (x0 - 3, y0 + 24), (x0 - 5, y0 + 12)
                )
            peak.paint(body, shade).paint(lit, light)
            cap = body & (peak.y < 25 + top // 2 + abs(peak.x % 11 - 5) + abs(peak.x % 7 - 3))
            if snow != light:
                peak.paint(cap, "m").paint(cap & lit, snow)
            canvas.put(peak, x - 140, wrap="x")
    canvas.paint(canvas.solid & canvas.dither((canvas.y - 50) / 12), "4")
    return canvas.paint(canvas.solid & canvas.dither((canvas.y - 62) / 12) | (canvas.y > 90), "5")


def _keep() -> Canvas:
    canvas = Canvas(80, 84)
    walls = [(10, 58, 60), (26, 42, 28)]
    for x, top, width in walls:
        canvas.paint(
            canvas.box(x, top, width, 40) | canvas.box(x, top - 2, width, 2) & (canvas.x % 4 < 2), "2"
        )
    for x, top, half, roof in (
        (40, 22, 4, 15),
        (28, 35, 3, 11),
        (53, 33, 3, 12),
        (11, 50, 4, 11),
        (68, 52, 4, 10),
    ):
        tower = canvas.box(x - half, top, half * 2 + 1, 70) | canvas.box(
            x - half - 1, top + 1, half * 2 + 3, 4
        )
        canvas.paint(tower, "2").paint(rim(tower, 2, 0) & (canvas.y < top + 24), "3")
        cone = canvas.polygon(
            (x, top - roof), (x + 2, top - 5), (x + half + 2, top), (x - half - 2, top), (x - 2, top - 5)
        )
        canvas.paint(cone, "1").paint(cone & (canvas.x > x + 1), "3").put(picture("y y o"), x, top + 6)
    canvas.paint(canvas.line((40, 2), (40, 8)), "1").put(picture("RRRr. rRRRR"), 41, 2)
    for x, y in ((35, 48), (45, 48), (40, 40), (20, 63), (59, 63), (53, 51)):
        canvas.put(picture("y o"), x, y)
    return canvas.put(picture(".oo. oyyo oYYo oYYo oyyo"), 38, 66)


def castle() -> Canvas:
    """480x170: hills, and a castle on a crag."""
    canvas, dice = Canvas(WIDTH, 170), Dice(9)
    hills = canvas.y > 133 + np.array(_swell((2, 6, 0.1), (5, 3, 0.4), (13, 1, 0)))
    canvas.paint(hills, "4").paint(rim(hills, 0, -1), "5")
    canvas.put(_keep(), 312, 20)
    left, right = _jagged((284, 140), (316, 95), dice, 3), _jagged((388, 95), (428, 142), dice, 3)
    crag = canvas.polygon((255, 156), *left, (350, 93), *right, (452, 156))
    canvas.paint(crag, "2").paint(rim(crag, 4, -2) & (canvas.x > 372), "3").paint(rim(crag, 0, -1), "3")
    for _ in range(16):
        x, y = dice.between(305, 400), dice.between(97, 126)
        canvas.paint(canvas.polygon((x, y), (x + 5, y + 2), (x + 3, y + dice.between(7, 15))) & crag, "3")
    canvas.paint(crag & canvas.dither((canvas.y - 112) / 14), "3")
    return canvas.paint(crag & canvas.dither((canvas.y - 130) / 12), "4")


def _fir(height: int, color: str, light: str) -> Canvas:
    canvas = Canvas(41, 80)
    half = canvas.y * 0.22 + (canvas.y % 5) * np.minimum(0.6, canvas.y / 22) - 0.2
    shape = (abs(canvas.x - 20) <= np.maximum(half, 0)) & (canvas.y < height)
    return canvas.paint(shape, color).paint(rim(shape, 1, -1) & (canvas.x > 20) & (canvas.y < 22), light)


def forest() -> Canvas:
    """480x72: three ranks of firs."""
    canvas, dice = Canvas(WIDTH, 72), Dice(14)
    for base, gap, color, light in ((23, 6, "3", "3"), (28, 9, "2", "3"), (34, 13, "a", "A")):
        canopy = _swell((1, 7, 0.74), (3, 4, base / 10))
        for x in range(0, WIDTH, gap):
            top = base + round(canopy[x]) + dice.between(-7, 5)
            canvas.put(_fir(60, color, light), x + dice.between(-3, 3) - 20, top, wrap="x")
        canvas.paint(canvas.y > base + 26, color)
    return canvas


def ground() -> Canvas:
    """480x96: a meadow with a path."""
    canvas, dice = Canvas(WIDTH, 96), Dice(21)
    blades = np.array([dice.between(0, 2) + dice.between(0, 1) * (x % 2) for x in range(WIDTH)])

    def below(y: float, *waves: tuple[int, float, float]) -> Mask:
        return canvas.y > y + np.array(_swell(*waves)) - blades

    canvas.paint(below(5, (3, 1.5, 0), (8, 1, 0.3)), "A").paint(below(15, (2, 3, 0.2), (9, 1.5, 0)), "g")
    for _ in range(26):
        x, y = dice.between(0, WIDTH), dice.between(14, 84)
        patch = _wrapped_oval(canvas, x, y, dice.between(12, 30), dice.between(2, 4))
        canvas.paint(patch[np.minimum(canvas.y + blades, 95), canvas.x], "A" if y < 22 or y > 66 else "G")
    canvas.paint(below(86, (2, 3, 0.6), (7, 2, 0)), "A")
    path = below(45, (1, 5, 0.1), (4, 2, 0), (11, 1, 0)) & ~below(64, (1, 6, 0.05), (5, 2, 0.3), (13, 1, 0))
    canvas.paint(shifted(path, 0, -2) | shifted(path, 0, 1), "G").paint(path, "N").paint(
        rim(path, 0, -2), "n"
    )
    marks = [
        picture(text) for text in ("G.G .G.", "..G G.G .GG", "A.A .A.", "A...A .A.A. .AAA.", "l G", "G G")
    ]
    stones = [picture(text) for text in ("tt nn", "ttt", "n", ".ttt. ttttN .nnn.", "t", "nn", "Dm nn")]
    for _ in range(620):
        x, y = dice.between(0, WIDTH - 1), dice.between(9, 92)
        if path[y - 3 : y + 4, x].all():
            canvas.put(stones[dice.between(0, len(stones) - 1)], x, y, wrap="x")
        elif not path[y - 1 : y + 4, x].any():
            if y > 20 and dice.between(0, 11) == 0:
                canvas.put(picture(dice.pick("pYCV") + " A"), x, y)
            elif canvas.having("A")[y, x]:
                canvas.put(picture("g.g .g."), x, y, wrap="x")
            else:
                canvas.put(marks[dice.between(0, len(marks) - 1)], x, y, wrap="x")
    return canvas


def foreground() -> Canvas:
    """480x28: dark grass in front of everything."""
    canvas, dice = Canvas(WIDTH, 28), Dice(17)
    heights = _swell((1, 6, 0.25), (5, 3, 0.1))
    for color, extra in (("a", 3), ("k", -2)):
        for x in range(0, WIDTH, 3):
            blade = Canvas(24, 28)
            height, lean = max(2, 8 + extra + heights[x] + dice.between(-4, 6)), dice.between(-5, 5)
            spine = [(12, 28), (12 + lean * 0.3, 28 - height * 0.6), (12 + lean, 28 - height)]
            canvas.put(blade.paint(blade.stroke(spine, 1.8, 0.5), color), x - 12, wrap="x")
    return canvas
