"""The adventurer: a head and a tunic, with limbs, scarf and sword posed for each frame."""

from __future__ import annotations

from dataclasses import dataclass, replace

from canvas import Canvas, Point, picture, polar, rim, sheet, wave

_HEAD = picture("""
    ....y..Yy...
    .y.yYyYYYy..
    .oyyYYYYYYy.
    ooyyyYYyyYYy
    .oyyyyyyyyyy
    ooyyoysyysyo
    .toosSSSSSS.
    .toSsSSSSSS.
    ..tssSSSSSS.
    ....ssSSSs..
""")
_EYES = {
    "open": picture("k..k b..b"),
    "shut": picture("..... kk.kk"),
    "fierce": picture("kk.kk .b..b"),
}
_TUNIC = picture("""
    .bBBBc.
    bbBBBcc
    bbBBBBc
    .bBBBB.
    .nNNyN.
    bbBBBBc
    bbB.bBB
""")
_COLLAR = picture("rRReeeeR .rrRRRr.")

Leg = tuple[Point, Point]  # knee and ankle
STRIDE: list[Leg] = [
    ((19, 26), (21, 29)),  # contact
    ((18, 27), (17, 29)),  # down
    ((15, 27), (13, 29)),  # push
    ((13, 25), (10, 26)),  # off the ground
    ((14, 26), (10, 25)),
    ((16, 27), (12, 26)),
    ((19, 25), (17, 27)),
    ((21, 23), (22, 26)),  # reach
]


@dataclass(frozen=True)
class Pose:
    """One frame. Hands are relative to the body, legs to the cell."""

    body: tuple[int, int] = (0, 0)
    head: tuple[int, int] = (0, 0)
    near_leg: Leg = ((14, 27), (13, 29))
    far_leg: Leg = ((18, 27), (18, 29))
    sword_hand: Point = (20, 22)
    free_hand: Point = (12, 23)
    sword: float = -46  # degrees
    wind: float = 0.35  # 0 lets the scarf hang, 1 streams it level
    flutter: float = 0
    eyes: str = "open"
    smear: tuple[int, int, float] | None = None  # first and last angle, thickness
    gleam: int = 0
    armed: bool = True


def _scarf(pose: Pose) -> Canvas:
    layer = Canvas(32, 32)
    for length, droop, colors in ((5, 28, "rr"), (7, 0, "Re")):
        points: list[Point] = [(13 + pose.body[0], 18 + pose.body[1])]
        for joint in range(length):
            ripple = wave(joint / 6 - pose.flutter + droop / 100) * (14 + 5 * joint)
            points.append(polar(points[-1], 125 + 65 * pose.wind - droop + ripple, 1.45))
        tail = layer.stroke(points, 1.25, 0.85)
        layer.paint(tail, colors[0]).paint(rim(tail, 0, -1), colors[1])
    return layer


def _leg(canvas: Canvas, hip: Point, leg: Leg, colors: str) -> None:
    knee, (x, y) = leg
    canvas.paint(canvas.stroke([(hip[0] - 0.5, hip[1]), (knee[0] - 0.5, knee[1])], 1.2), colors[0])
    shin = canvas.stroke([((knee[0] + x) / 2 - 0.5, (knee[1] + y) / 2 + 0.5), (x - 0.5, y)], 1.1)
    canvas.paint(shin, colors[1])
    canvas.paint(canvas.line((x - 1, y + 1), (x + 1, y + 1)), colors[1]).dot(x + 1, y + 1, colors[2])


def _sword(hand: Point, angle: float) -> Canvas:
    layer = Canvas(32, 32)
    guard, tip = polar(hand, angle, 2), polar(hand, angle, 10)
    beside = (0, 1) if abs(wave(angle / 360)) < 0.7 else (1, 0)
    layer.put(layer.blank().paint(layer.line(guard, tip), "M").dot(*tip, "."), *beside)
    layer.paint(layer.line(guard, tip), "w")
    middle = (guard[0] + beside[0] / 2, guard[1] + beside[1] / 2)
    return layer.paint(layer.line(polar(middle, angle + 90, 1.8), polar(middle, angle - 90, 1.8)), "y")


def _smear(first: int, last: int, thickness: float) -> Canvas:
    layer = Canvas(32, 32)
    angles = [first + (last - first) * step / 16 for step in range(17)]
    outer = [polar((17, 17), angle, 14.2) for angle in angles]
    for share, color in ((1, "c"), (0.75, "C"), (0.42, "w")):
        widths = [thickness * share * wave((step / 16) * (step / 16) * 0.48) for step in range(17)]
        inner = [polar((17, 17), angle, 14.2 - width) for angle, width in zip(angles, widths, strict=True)]
        layer.paint(layer.polygon(*outer, *reversed(inner)), color)
    return layer


def _frame(pose: Pose) -> Canvas:
    dx, dy = pose.body
    hand = (pose.sword_hand[0] + dx, pose.sword_hand[1] + dy)
    free = (pose.free_hand[0] + dx, pose.free_hand[1] + dy)
    canvas = _scarf(pose)
    canvas.paint(canvas.stroke([(18 + dx, 20 + dy), hand], 1.1), "b")
    if pose.armed:
        canvas.put(_sword(hand, pose.sword))
    _leg(canvas, (18 + dx, 24 + dy), pose.far_leg, "mNt")
    _leg(canvas, (15 + dx, 24 + dy), pose.near_leg, "MtT")
    canvas.put(_TUNIC, 13 + dx, 19 + dy)
    canvas.put(picture("SS ss"), round(hand[0]) - 1, round(hand[1]))
    canvas.paint(canvas.stroke([(13.5 + dx, 20 + dy), (free[0] - 0.5, free[1])], 1.0), "c")
    canvas.put(picture("SS ss"), round(free[0]) - 1, round(free[1]))
    head_x, head_y = 10 + dx + pose.head[0], 8 + dy + pose.head[1]
    canvas.put(_HEAD, head_x, head_y)
    canvas.put(_EYES[pose.eyes], head_x + (6 if pose.eyes == "open" else 5), head_y + 6)
    canvas.put(_COLLAR, 12 + dx, 18 + dy).outline()
    if pose.smear:
        canvas.put(_smear(*pose.smear))
    if pose.gleam:
        x, y = (round(value) for value in polar(hand, pose.sword, 9))
        size = pose.gleam
        canvas.paint(
            canvas.line((x - size, y), (x + size, y)) | canvas.line((x, y - size), (x, y + size)), "C"
        )
        canvas.paint(canvas.oval(x, y, size / 2), "w")
    return canvas


def _idle() -> list[Pose]:
    return [
        Pose(body=(0, dip), sword_hand=(21, 22 - dip + lag), flutter=index / 6, wind=0.55)
        for index, (dip, lag) in enumerate([(0, 0), (0, 0), (1, 0), (1, 1), (1, 1), (0, 1)])
    ]


def _run() -> list[Pose]:
    poses = []
    for index in range(8):
        swing = wave(index / 8 + 0.3)
        poses.append(
            Pose(
                body=(1, (0, 1, -1, -2)[index % 4]),
                head=(1, 0),
                near_leg=STRIDE[index],
                far_leg=STRIDE[(index + 4) % 8],
                sword_hand=(round(20.4 + swing), 22),
                free_hand=(round(13.5 - 3 * swing), 22),
                wind=1,
                flutter=index / 4,
            )
        )
    return poses


def _attack() -> list[Pose]:
    coil = Pose(near_leg=((13, 27), (11, 29)), far_leg=((18, 27), (19, 29)), eyes="fierce")
    lunge = replace(coil, near_leg=((14, 28), (11, 29)), far_leg=((21, 26), (21, 29)), free_hand=(10, 21))
    return [
        replace(coil, body=(-1, 0), sword_hand=(23, 17), sword=-88, flutter=0.1),
        replace(coil, body=(-2, 1), sword_hand=(12, 17), free_hand=(12, 18), sword=-125, wind=0, gleam=2),
        replace(
            lunge, body=(2, 1), head=(1, 0), sword_hand=(19, 22), sword=15, wind=1, smear=(-125, 62, 5.5)
        ),
        replace(lunge, body=(2, 2), head=(1, 0), sword_hand=(19, 22), sword=32, wind=1.3, smear=(-20, 70, 2)),
        replace(lunge, body=(1, 1), sword_hand=(20, 22), sword=25, wind=0.9, flutter=0.4),
        replace(coil, sword_hand=(20, 22), sword=-25, wind=0.6, flutter=0.7, eyes="open"),
    ]


def _cast() -> list[Pose]:
    raised = Pose(sword_hand=(24, 15), sword=-90, free_hand=(10, 21), wind=1.1)
    return [
        Pose(body=(0, 2), sword_hand=(22, 22), sword=-70, eyes="shut", wind=0.3),
        Pose(body=(0, 1), sword_hand=(23, 19), sword=-85, eyes="shut", flutter=0.3),
        replace(raised, body=(0, -1), gleam=2, flutter=0.5),
        replace(raised, body=(0, -1), gleam=5, flutter=0.75),
        replace(raised, gleam=3),
        replace(raised, gleam=1, wind=0.8, flutter=0.25),
    ]


def unarmed() -> Canvas:
    """Idle 0-5 and run 6-13, with no sword."""
    return sheet(_frame(replace(pose, armed=False)) for pose in (*_idle(), *_run()))


def hero() -> Canvas:
    """Idle 0-5, run 6-13, attack 14-19, hurt 20-21, jump 22, fall 23 and cast 24-29, six to a row."""
    hurt = Pose(body=(-2, 0), head=(-1, 0), eyes="shut", sword=-35, free_hand=(10, 19), wind=1.3)
    hurt = replace(hurt, far_leg=((18, 26), (20, 28)))
    jump = Pose(body=(0, -2), near_leg=((14, 26), (13, 29)), far_leg=((20, 23), (19, 26)), wind=0.1)
    fall = Pose(body=(0, -2), near_leg=((14, 25), (11, 27)), far_leg=((19, 25), (20, 28)), wind=1.6)
    frames = [
        *map(_frame, [*_idle(), *_run(), *_attack()]),
        _frame(hurt).recolored("toyYsSbBcrRNmMT", "pwwwpwpwwepppww"),
        _frame(replace(hurt, body=(-1, 1), wind=0.8, flutter=0.4)),
        _frame(replace(jump, sword_hand=(21, 21))),
        _frame(replace(fall, sword_hand=(22, 19), free_hand=(9, 20))),
        *map(_frame, _cast()),
    ]
    return sheet(*(frames[start : start + 6] for start in range(0, len(frames), 6)))
