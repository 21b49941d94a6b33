"""The ground and the walls of Horde."""

from __future__ import annotations

from canvas import Canvas, Dice, picture, rim


def wall() -> Canvas:
    """32x44: a top of 32x32 flagstones over a face of bricks, which the next block down hides."""
    canvas, dice = Canvas(32, 44, "1"), Dice(5)
    for row in range(4):
        for left in range(-8 * (row % 2), 32, 16):
            stone = canvas.box(left, 8 * row, 15, 7)
            canvas.paint(stone, "D").paint(rim(stone, 0, -1), "m").paint(rim(stone, 0, 1), "d")
            canvas.dot(left + dice.between(2, 12), 8 * row + dice.between(2, 4), dice.pick("ddg"))
    for row in range(3):
        for left in range(-4 * (row % 2), 32, 8):
            canvas.paint(canvas.box(left, 32 + 4 * row, 7, 3), dice.pick("ddd2"))
    return canvas


def ground() -> Canvas:
    """256x256 and seamless: dark moor, with the remains of paving."""
    canvas, dice = Canvas(256, 256, "H"), Dice(12)

    def scatter(mark: Canvas) -> None:
        canvas.put(mark, dice.between(0, 255), dice.between(0, 255), wrap="xy")

    for color in "hj" * 13:
        patch = Canvas(80, 48)
        for _ in range(26):
            lump = patch.oval(
                dice.between(14, 66), dice.between(12, 36), dice.between(3, 12), dice.between(1, 4)
            )
            patch.paint(lump & patch.dither(0.5 if color == "h" else 1), color)
        scatter(patch)
    tufts = [
        picture(text) for text in ("J.J .J.", "..J J.J .JJ hhh", "j...j .j.j. .hhh.", "h.h .h.", "J h", "jj")
    ]
    for index in range(420):
        scatter(tufts[index % len(tufts)])
    for left, top in ((20, 30), (150, 90), (60, 170), (215, 205)):
        for row in range(5):
            for column in range(4):
                if dice.between(0, 9) > abs(row - 2) * 2 + abs(column * 2 - 3):
                    slab = Canvas(12, 9)
                    stone = slab.box(0, 0, 11, 8) & slab.oval(5, 3.5, 6.6, 5)
                    slab.paint(stone, "j").paint(rim(stone, 0, -1), "J").paint(rim(stone, 0, 1), "h")
                    slab.dot(dice.between(2, 8), dice.between(2, 5), "H")
                    canvas.put(slab, left + column * 12 + row % 2 * 6, top + row * 8, wrap="xy")
    for text in (
        "J.....J .JJJJJ. Jhhhhhj",
        ".JJJ. JJJJJ JhJhJ .JJJ. .J.J.",
        ".dd. dddd .hh.",
        "3 A",
        "A.A .A.",
    ) * 4:
        scatter(picture(text))
    return canvas
