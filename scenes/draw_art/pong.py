"""Every part of Pong, packed into one image."""

from __future__ import annotations

from canvas import Canvas, Point, picture, polar, rim, shifted


def _paddle(ramp: str) -> Canvas:
    canvas = Canvas(8, 32)
    body = canvas.stroke([(3.5, 3), (3.5, 28)], 2.9)
    canvas.shade(body, ramp).paint(canvas.box(4, 7, 1, 18), ramp[2]).paint(canvas.box(4, 8, 1, 5), "w")
    canvas.shade(body & (abs(canvas.y - 15.5) > 10), "mWw").paint(body & (abs(canvas.y - 15.5) == 10.5), "d")
    return canvas.outline()


def _ball(index: int) -> Canvas:
    canvas = Canvas(8, 8)
    ball = canvas.oval(3.5, 3.5, 4)
    canvas.paint(ball, "y").paint(canvas.oval(3.5, 3.5, 3), "w")
    return canvas.paint(ball & canvas.oval(*polar((3.5, 3.5), 45 + index * 90, 3.6), 2.4), "o")


def _logo() -> Canvas:
    canvas = Canvas(128, 40)
    letters: list[list[Point]] = [
        [(6, 30), (6, 6), (20, 6), (24, 10), (24, 16), (20, 20), (6, 20)],
        [(42, 6), (52, 6), (56, 10), (56, 26), (52, 30), (42, 30), (38, 26), (38, 10), (42, 6)],
        [(70, 30), (70, 6), (72, 6), (86, 30), (88, 30), (88, 6)],
        [(119, 6), (106, 6), (102, 10), (102, 26), (106, 30), (116, 30), (120, 26), (120, 19), (113, 19)],
    ]
    for path in letters:
        canvas.paint(canvas.stroke(path, 3.7), "Y")
    face = canvas.solid
    for depth in range(1, 5):
        canvas.paint(shifted(face, depth // 2, depth) & ~canvas.solid, "4" if depth < 3 else "3")
    for top, color in ((9, "y"), (17, "o"), (23, "e"), (29, "6")):
        canvas.paint(face & ((canvas.y >= top) | (canvas.y == top - 2)), color)
    return canvas.paint(rim(face, 0, -1) & (canvas.y < 18), "w").outline()


def parts() -> Canvas:
    """128x76."""
    canvas = Canvas(128, 76).put(_logo()).put(_paddle("BcC"), 0, 42).put(_paddle("Rep"), 10, 42)
    for index in range(4):
        canvas.put(_ball(index), 20 + index * 10, 42)
    canvas.put(picture("55 44 44 44 44 44 44 33"), 60, 42)
    return canvas.put(picture(" ".join(color * 16 for color in "3VV3")), 64, 42)
