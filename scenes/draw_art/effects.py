"""Fire, light, magic and pickups."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from canvas import Canvas, Dice, Point, picture, polar, rim, sheet, wave


def _flame(canvas: Canvas, base: Point, width: float, height: float, turn: float) -> None:
    """Three tongues that ripple upwards; `turn` runs from 0 to 1 over the loop."""
    for color, size in (("R", 1.0), ("o", 0.8), ("y", 0.56), ("Y", 0.32)):
        for side, tall, delay in ((-1, 0.62, 0.3), (1, 0.7, 0.65), (0, 1, 0)):
            reach = height * tall * (0.15 + 0.85 * size) * (0.88 + 0.14 * wave(turn + delay))
            spine = [
                (
                    base[0]
                    + (side * size * (0.4 + up * 0.3) + wave(up * 0.8 - turn + delay) * up * 0.35) * width,
                    base[1] - up * reach,
                )
                for up in (0, 0.25, 0.5, 0.75, 1)
            ]
            canvas.paint(canvas.stroke(spine, width * size * (0.62 if side else 0.9), 0.45), color)


def campfire() -> Canvas:
    """8 frames of 32 px."""
    logs = Canvas(32, 32)
    logs.shade(logs.stroke([(9, 27), (19, 24)], 1.6), "nNt").shade(
        logs.stroke([(22, 27), (13, 25)], 1.6), "nNo"
    )
    for x, y in ((6, 26), (25, 26), (10, 28), (21, 28), (15.5, 28.4)):
        logs.shade(logs.oval(x, y, 2.6, 2.2), "Dm8")
    logs.outline()
    frames = []
    for index in range(8):
        frame = Canvas(32, 32)
        _flame(frame, (15.5, 22), 5.4, 17, index / 8)
        for x, delay in ((11, 0), (20, 3), (16, 6)):
            age = (index + delay) % 8
            frame.dot(x + 1.5 * wave(age / 6), 14 - age * 2, "YYyyooeR"[age])
        frames.append(frame.put(logs))
    return sheet(frames)


def torch() -> Canvas:
    """6 frames of 16x32: a torch on a pole."""
    pole = picture(
        " ".join(["DmM8Mm", ".dDmD.", "..dD..", *["..Nt.."] * 4, "..TT..", *["..nN.."] * 8, ".dDDm."])
    )
    stand = Canvas(16, 32).put(pole, 5, 14).outline()
    frames = [Canvas(16, 32) for _ in range(6)]
    for index, frame in enumerate(frames):
        _flame(frame, (7.5, 11), 3.2, 10, index / 6)
        frame.put(stand)
    return sheet(frames)


def coin() -> Canvas:
    """A half turn in 6 frames of 16 px."""
    frames = []
    for index, width in enumerate((5.4, 4.5, 2.8, 1.2, 2.8, 4.5)):
        frame = Canvas(16, 16)
        side = (0, -1, -1, 0, 1, 1)[index]
        middle = 7.5 - side / 2
        frame.paint(frame.oval(middle + side, 7.5, width, 5.8), "t")
        face = frame.oval(middle, 7.5, width, 5.8)
        frame.paint(face, "y").paint(rim(face, -1, 1), "o").paint(rim(face, 1, -1), "Y")
        if width > 2:
            mark = abs(frame.x - middle) / width * 1.7 + abs(frame.y - 7.5) / 4 <= 1
            frame.paint(mark, "o").paint(mark & (frame.x > middle) & (frame.y > 7), "Y")
            frame.dot(middle + width * 0.5, 4, "w")
        frames.append(frame.outline("n"))
    return sheet(frames)


def sparkle() -> Canvas:
    """6 frames of 16 px, centred on pixel (7, 7)."""
    frames = []
    for arm, gap, core in ((1, 0, 0.5), (3, 0, 1), (7, 0, 2.1), (6, 2, 1), (6, 4, 0.5), (7, 7, 0.1)):
        frame = Canvas(16, 16)
        across, down = abs(frame.x - 7), abs(frame.y - 7)
        far = across + down
        rays = (across * down == 0) & (far <= arm) & (far >= gap)
        frame.paint(rays, "Y").paint(rays & (far < arm - 1), "w").paint(far <= core, "w")
        frame.paint((across == down) & (across == gap // 2 + 2) & (arm > 5), "Y")
        frames.append(frame)
    return sheet(frames)


def explosion() -> Canvas:
    """A flash that cools to smoke, in 8 frames of 32 px."""
    flash = Canvas(32, 32)
    flash.paint(flash.polygon(*(polar((15.5, 15.5), 22.5 * i, 4 if i % 2 else 9) for i in range(16))), "Y")
    frames = [flash.paint(flash.oval(15.5, 15.5, 4.5), "w")]
    stages = [(5, 5.5, "yYw"), (7.5, 6, "oyY"), (9, 5.4, "Roy"), (10, 4.4, "4Ro"), (11, 3.3, "dDm")]
    for age, (distance, radius, ramp) in enumerate([*stages, (11.6, 2.2, "dDm"), (12, 1.2, "DDm")]):
        frame, dice = Canvas(32, 32), Dice(4)
        for index in range(8):
            x, y = polar((15.5, 16 - age * 0.3), 250 + index * 45, distance * dice.between(78, 100) / 100)
            frame.shade(frame.oval(x, y, radius * dice.between(75, 105) / 100), ramp, 2 if radius > 3 else 1)
        if age < 3:
            frame.paint(frame.oval(15.5, 15.5, (6, 5.5, 4)[age]), "ww."[age])
        frames.append(frame)
    return sheet(frames)


def puff() -> Canvas:
    """Dust, in 5 frames of 16 px."""
    frames = []
    for distance, radius in ((1, 2.4), (2.8, 3.2), (4.3, 2.7), (5.4, 1.8), (6, 0.9)):
        frame = Canvas(16, 16)
        for index in range(5):
            frame.shade(frame.oval(*polar((7.5, 7.5), 270 + index * 72, distance), radius), "MWw")
        frames.append(frame)
    return sheet(frames)


def firefly() -> Canvas:
    """A pulse in 6 frames of 8 px."""
    frames = []
    for light in (0.3, 0.6, 0.9, 1, 0.8, 0.5):
        frame = Canvas(8, 8)
        frame.paint(frame.oval(3, 3, 3.3 * light), "L", 40).paint(frame.oval(3, 3, 2.2 * light), "L", 85)
        frames.append(frame.paint(frame.oval(3, 3, 1.2 * light), "L", 200).dot(3, 3, "LYw"[int(light * 2)]))
    return sheet(frames)


def glow() -> Canvas:
    """A white light of 64 px, to tint and add."""
    canvas = Canvas(64, 64)
    across, down = (canvas.x - 31.5) / 32, (canvas.y - 31.5) / 32
    strength = np.clip(1 - across * across - down * down, 0, 1)
    canvas.pixels[..., :3] = 255
    canvas.pixels[..., 3] = np.rint(strength * strength * strength * 255)
    return canvas


def shadow() -> Canvas:
    """16x6, half transparent."""
    canvas = Canvas(16, 6)
    return canvas.paint(canvas.oval(7.5, 2.5, 8, 3), "k", 70).paint(canvas.oval(7.5, 2.5, 6, 2), "k", 120)


def bolt() -> Canvas:
    """A comet flying right, in 4 frames of 24x12."""
    frames = []
    for index in range(4):
        frame = Canvas(24, 12)
        for color, radius, length in (("v", 4.2, 16), ("c", 3.3, 12), ("C", 2.4, 8), ("w", 1.6, 3)):
            tail = [(18 - length * i / 5, 5.5 + wave(i / 5 - index / 4) * i * length / 50) for i in range(6)]
            frame.paint(frame.stroke(tail, radius, 0.5), color)
        frames.append(frame.dot(11 - index * 3, 1, "C").dot(9 - (index + 2) % 4 * 3, 10, "V"))
    return sheet(frames)


def crystal() -> Canvas:
    """A floating gem that turns, in 8 frames of 16x32."""
    frames = []
    for index in range(8):
        frame = Canvas(16, 32)
        y = 13 + round(1.4 * wave(index / 8))
        edges = sorted({-6.0, 6.0, *(6 * wave(max(-0.25, (i + index / 8) / 6 - 1 / 3)) for i in range(3))})
        for left, right in pairwise(edges):
            tone = min(3, int(((left + right) / 2 + 6) / 3))
            waist = (7.5 + left * 0.9, y), (7.5 + right * 0.9, y)
            frame.paint(frame.polygon((7.5, y + 11), *waist), "bvBc"[tone])
            frame.paint(frame.polygon((7.5, y - 10), *waist), "vcCw"[tone])
        frames.append(frame.outline("1"))
    return sheet(frames)


def portal() -> Canvas:
    """A whirl that fills the arch, in 8 frames of 32x48."""
    frames = []
    for index in range(8):
        frame = Canvas(32, 48)
        door = frame.oval(15.5, 15, 15) | frame.box(1, 15, 30, 33)
        frame.paint(door, "b").paint(frame.oval(15.5, 25, 13, 19), "B")
        for color, width in (("v", 3.0), ("c", 1.7), ("C", 0.75)):
            for arm in range(3):
                curl = [polar((0, 0), (arm + index / 8) * 120 - step * 20, step * 1.15) for step in range(17)]
                path = [(15.5 + x, 25 + y * 1.4) for x, y in curl]
                frame.paint(frame.stroke(path, width, width * 0.55) & door, color)
        frame.paint(frame.oval(15.5, 25, 4.5, 6), "C").paint(frame.oval(15.5, 25, 2.8, 4), "w")
        frames.append(frame)
    return sheet(frames)


def heart() -> Canvas:
    """Full, half and empty, in 12 px cells."""
    shape = picture(".ee...ee. ewpe.eeeR epeeeeeRR ReeeeeRRr .RReeRRr. ..RRRRr.. ...RRr... ....r....")
    full = Canvas(12, 12).put(shape, 1, 2).outline()
    empty = full.recolored("wpeRr", "Ddd11")
    return sheet([full, empty.blank().put(empty).put(full.blank().put(full).paint(full.x > 5, ".")), empty])


def health_frame() -> Canvas:
    """64x10, with a well for the fill at (2, 2)."""
    canvas = Canvas(64, 10)
    canvas.shade(canvas.box(1, 1, 62, 8), "tTY").outline()
    return canvas.paint(canvas.box(2, 2, 60, 6), "1").paint(canvas.box(2, 2, 60, 1), "k")


def panel() -> Canvas:
    """16x16, a nine-slice with borders of 6."""
    corner = picture(".kkkkkkk kYYykTTT kYyokttt kyonk111 kkkkk122 kTt11222 kTt12222 kTt12222")
    canvas = Canvas(16, 16).put(corner).put(corner.mirrored(), 8)
    canvas.pixels[8:] = canvas.pixels[7::-1]
    return canvas


def health_fill() -> Canvas:
    """60x6, the same in every column so that it can be scaled in x."""
    return picture(" ".join(color * 60 for color in "epeRRr"))
