"""The platformer's robot, its shot and the beetle that it shoots at."""

from __future__ import annotations

from typing import NamedTuple

from canvas import Canvas, Point, picture, polar, sheet, wave
from effects import puff
from hero import STRIDE, Leg

_HEAD = picture("""
    ...MWWWww...
    .MMWWWWWwww.
    .MMW1111111w
    toM11111111W
    oyo11111111W
    toM11111111M
    .mMM1111111M
    ..mmMMMMMMm.
""")
_EYES = {
    "open": picture(".w..w. .C..C. .c..c."),
    "shut": picture("...... ...... cC.cC."),
    "fierce": picture("C....C .C..C. .c..c."),
}
_CHEST = picture("""
    ...dddd..
    DmtooyyY.
    DmtoooCy.
    Dmtooocy.
    .dttoooo.
    ...dDDd..
""")
_CANNON = picture("mMWWwy. DmMMWoC dDmmMoc .dDDmt.")
_STAND: tuple[Leg, Leg] = (((14, 27), (13, 29)), ((18, 27), (19, 29)))
_CROUCH: tuple[Leg, Leg] = (((12, 27), (12, 29)), ((21, 27), (20, 29)))
_RUN_BOB = (0, 1, 0, -1)


class Clip(NamedTuple):
    """One action of the .sprite file."""

    fps: int
    mode: str
    frames: list[Canvas]


def _robot(
    dip: int = 0,
    legs: tuple[Leg, Leg] = _STAND,
    *,
    hand: Point = (11, 23),
    eyes: str = "open",
    antenna: int = 0,
    recoil: int | None = None,  # None lowers the cannon
    thrust: int = 0,
) -> Canvas:
    canvas = Canvas(32, 32)
    far, near = (17, legs[1], "D", "mMMM. DmmmM"), (15, legs[0], "m", "MWww. mMWWw")
    for hip, (knee, (x, y)), steel, boot in (far, near):
        canvas.paint(
            canvas.stroke([(hip - 0.5, 24 + dip), (knee[0] - 0.5, knee[1]), (x - 0.5, y)], 1.0), steel
        )
        canvas.put(picture(boot), round(x) - 2, round(y))
    if recoil is None:
        canvas.put(picture("mM. mMW DmM toy"), 20 - round((hand[0] - 11) / 3), 20 + dip)
    canvas.put(_CHEST, 11, 19 + dip).paint(
        canvas.stroke([(13.5, 20.5 + dip), (hand[0], hand[1] + dip)], 1.0), "m"
    )
    canvas.put(picture("Ww MW"), round(hand[0]) - 1, round(hand[1]) + dip)
    if recoil is not None:
        canvas.put(_CANNON, 20 - recoil, 20 + dip)
        eyes = "fierce"
    canvas.paint(canvas.line((14, 11 + dip), (14 + antenna, 8 + dip)), "m")
    canvas.put(picture("ep Re"), 13 + antenna, 6 + dip).put(_HEAD, 10, 11 + dip)
    canvas.put(_EYES[eyes], 15 - (eyes == "fierce"), 14 + dip).outline()
    if thrust:
        for color, radius in (("o", 1.7), ("Y", 0.8)):
            jet = canvas.stroke([(9.5, 24 + dip), (8, 24 + dip + thrust * radius)], radius, 0.5)
            canvas.paint(jet, color)
    return canvas


def _run(recoil: int | None) -> list[Canvas]:
    return [
        _robot(
            _RUN_BOB[index % 4],
            (STRIDE[index], STRIDE[(index + 4) % 8]),
            hand=(round(13 - 4 * wave(index / 8 + 0.3)), 22),
            antenna=-1 - index % 4 // 2,
            recoil=recoil,
        )
        for index in range(8)
    ]


def _jump(recoil: int | None) -> list[Canvas]:
    return [
        _robot(-1, (((14, 26), (13, 29)), ((20, 24), (19, 27))), antenna=-2, recoil=recoil, thrust=4),
        _robot(-1, (((15, 26), (12, 27)), ((20, 24), (20, 26))), hand=(9, 21), recoil=recoil, thrust=2),
        _robot(-1, (((14, 26), (11, 28)), ((19, 26), (20, 29))), hand=(8, 19), antenna=1, recoil=recoil),
    ]


def _flash(frame: Canvas, size: int) -> Canvas:
    frame.paint(frame.oval(28, 21.5, size, size + 1) & (frame.x > 26), "C")
    return frame.paint(frame.oval(27.5, 21.5, size - 0.8), "w")


def _beam(top: int, bottom: int, width: float, splash: float = 0) -> Canvas:
    canvas = Canvas(32, 32)
    for color, share in (("B", 1), ("c", 0.8), ("C", 0.55), ("w", 0.3)):
        canvas.paint(
            canvas.stroke([(15.5, top), (15.5, bottom)], 0.6 * share + 0.3, width * share + 0.3), color
        )
        if splash:
            canvas.paint(canvas.oval(15.5, 31, splash * share, 4 * share), color)
    return canvas


def _sparks(frame: Canvas, distance: int) -> Canvas:
    for angle in (190, 215, 245, 295, 325, 350):
        frame.paint(
            frame.line(polar((15.5, 28), angle, distance), polar((15.5, 28), angle, distance + 1)), "C"
        )
    return frame


def clips() -> dict[str, Clip]:
    """The robot's actions, in 32 px frames."""
    colors = "kdDmMWtoyYeRp1"
    idle = [(0, 0, "open"), (0, 0, "open"), (1, 1, "open"), (1, 0, "open"), (1, -1, "shut"), (0, 0, "open")]
    beam = [_beam(0, 4, 2), _beam(0, 14, 3), _beam(0, 25, 4), _beam(2, 28, 5, 9), _beam(10, 27, 7, 13)]
    land = [
        _sparks(_robot(4, _CROUCH, eyes="shut").recolored(colors, "cwwwwwwwwwwwwC"), 11),
        _sparks(_robot(3, _CROUCH, eyes="shut").recolored(colors, "bccCCwcCwwCcwB"), 14),
        _robot(2, _CROUCH, eyes="shut", antenna=2),
        _robot(-1, antenna=-1, hand=(10, 22)),
        _robot(),
    ]
    return {
        "idle": Clip(6, "loop", [_robot(dip, antenna=sway, eyes=eyes) for dip, sway, eyes in idle]),
        "run": Clip(14, "loop", _run(None)),
        "jump": Clip(6, "noloop", _jump(None)),
        "run_shoot": Clip(14, "loop", _run(0)),
        "jump_shoot": Clip(6, "noloop", _jump(0)),
        "shoot": Clip(
            14,
            "noloop",
            [_flash(_robot(recoil=0), 3), _robot(recoil=2, antenna=1), _robot(recoil=1), _robot(recoil=0)],
        ),
        "beam": Clip(12, "noloop", beam),
        "land": Clip(12, "noloop", land),
    }


def sprite_file(actions: dict[str, Clip]) -> str:
    """The text of robot.sprite."""
    lines = ["Robot"]
    for name, clip in actions.items():
        lines += ["", "[", name, f"{clip.fps}    // frames a second", clip.mode, "]"]
        lines += [f"robot\\{name}\\{index:02}.png" for index in range(len(clip.frames))]
    return "\n".join(lines) + "\n"


def shot() -> Canvas:
    """Fly 0-3 and hit 4-6, in 16x8 cells."""
    frames = [Canvas(16, 8) for _ in range(7)]
    for index, frame in enumerate(frames[:4]):
        for color, radius, length in (("B", 3, 9), ("C", 2.3, 6), ("w", 1.6, 2)):
            frame.paint(frame.stroke([(11.5, 3.5), (11.5 - length - index % 2, 3.5)], radius, 0.7), color)
        frame.dot(6 - index * 2, 1 + index % 2 * 5, "C")
    for age, frame in enumerate(frames[4:]):
        ring = frame.oval(11.5, 3.5, 3 + age * 0.6) & ~frame.oval(11.5, 3.5, 0.1 + age * 1.7)
        frame.paint(ring & frame.dither(1 - age // 2 * 0.5), "wCc"[age])
    return sheet(frames)


def _beetle(turn: float, squash: int = 0) -> Canvas:
    canvas = Canvas(16, 16)
    lift = squash - (wave(turn * 2) > 0.1)
    for index, x in enumerate((3, 7, 10)):
        phase = turn + index / 2
        foot = (x + 1.4 * wave(phase), 14 - (wave(phase + 0.25) > 0.6))
        canvas.paint(canvas.line((x, 11), foot), "M")
    canvas.shade(canvas.oval(11.5, 9.5 + lift / 2, 2.9, 2.6), "DmM")
    canvas.paint(canvas.line((13, 7 + lift), (14, 6 + lift), (14, 4 + lift)), "W")
    canvas.shade(canvas.oval(6, 10, 5.4, 6.4 - lift) & (canvas.y < 12), "rRe", 2)
    canvas.put(picture("pw. ..p"), 6, 5 + lift).put(picture("y"), 4, 8 + lift // 2).dot(8, 9, "y")
    return canvas.put(picture("Yk Yk"), 12, 8 + max(lift, 0)).outline()


def beetle() -> Canvas:
    """Walk 0-5 and die 6-11, in 16 px cells."""
    dust = puff().recolored("MW", "ey")
    die = [_beetle(0).recolored("rReDmMy", "pwwpwww"), _beetle(0, 3)]
    die += [Canvas(16, 16).put(dust, -16 * index, 1) for index in range(1, 5)]
    return sheet([*(_beetle(index / 6) for index in range(6)), *die])
