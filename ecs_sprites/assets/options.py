"""Every key of ``[sprites.NAME]``, which are also the options of `load_sprite`."""

import dataclasses

from ecs_sprites.assets.action import TIMING_KEYS
from ecs_sprites.assets.directions import DIRECTIONS_SPEC
from ecs_sprites.assets.machine import MACHINE_SPEC
from ecs_sprites.assets.sprite import ANCHORS, FILTERS
from ecs_sprites.spec import Color, Either, Flag, Keys, ListOf, Number, Spec, String

MAX_COORDINATE = 10**9

_COUNT = Number(0, MAX_COORDINATE, whole=True)
_SIDE = Number(1, MAX_COORDINATE, whole=True)
_COORDINATE = Number(-MAX_COORDINATE, MAX_COORDINATE)
POINT = ListOf(_COORDINATE, 2)
BOX = ListOf(_COORDINATE, 4)
BORDERS = ListOf(_COUNT, 4)
_RECT = ListOf(Number(-MAX_COORDINATE, MAX_COORDINATE, whole=True), 4)
_ANCHOR = (String(tuple(ANCHORS)), POINT)
_NAMES = (String(), ListOf(String(), least=1))
_PICK = (_COUNT, String())
_CELL = ListOf(Either(_PICK), 2)
_PART = Either(
    (
        _RECT,
        Keys(
            {
                "rect": dataclasses.replace(_RECT, doc="[x, y, width, height] on the image."),
                "anchor": Either(_ANCHOR, doc="This part's own anchor."),
            },
            required=("rect",),
        ),
    )
)
PARTS_SPEC = Either((Keys(others=_PART), ListOf(_PART, least=1)))


def _pair(number: Spec, doc: str) -> Spec:
    return Either((number, ListOf(number, 2)), doc=doc)


_ACTION = Keys(
    {
        "frames": Either(
            (*_PICK, ListOf(Either((*_PICK, _CELL)))),
            doc='A number, a name, a range "2-7" or a pattern "run_*"; or a list of those and of '
            "[column, row] cells. Leave it out to change an action that the file brought.",
        ),
        "source": Either(_NAMES, doc="Art for this action alone; frames then picks from it."),
        "directional": Flag(doc="False if all the sprite's directions show the same frames in it."),
        **TIMING_KEYS,
    }
)
SHARED_TIMING = ("fps", "durations", "holds", "mode", "reverse", "repeat")
"""The timing keys that a sprite can give for all its actions."""

SPRITE_SPEC = Keys(
    {
        "source": Either(
            _NAMES, doc='An art file, a folder, a glob, "art.zip/hero.png", or a list of those.'
        ),
        "grid": _pair(_SIDE, "Cut the image into cells of [width, height] pixels, row by row."),
        "margin": _pair(_COUNT, "Pixels before the grid's first column and row."),
        "spacing": _pair(_COUNT, "Pixels between the grid's cells."),
        "origin": ListOf(_COUNT, 2, doc="Where on the image the grid starts; the margin is added to it."),
        "rows": ListOf(_COUNT, least=1, doc="How many frames each row of the grid has, such as [3, 4]."),
        "rects": ListOf(_RECT, least=1, doc="Frames as [x, y, width, height] on the image."),
        "parts": Either(
            (*PARTS_SPEC.options, String()),
            doc="Named or numbered rectangles of the image, or the path of a file that lists them.",
        ),
        "color_key": Either(
            (Color(), String(("corner",))),
            doc='The colour that stands for transparent; "corner" takes the top left pixel\'s.',
        ),
        "layers": Either(_NAMES, doc='The Aseprite layers or groups to draw, such as "body/arm".'),
        "slice": String(doc="The name of an Aseprite slice: the frames are cut down to it."),
        "nine_slice": Either(
            (_COUNT, BORDERS),
            doc="Pixels at [left, top, right, bottom] that keep their size when an entity has a size.",
        ),
        "anchor": Either(_ANCHOR, doc="The point that lands on the position: a name, or [x, y] in pixels."),
        "filter": String(FILTERS, doc="How it is sampled when scaled; nearest by default."),
        **{
            name: dataclasses.replace(
                TIMING_KEYS[name], doc=f"For actions that have none of their own. {TIMING_KEYS[name].doc}"
            )
            for name in SHARED_TIMING
        },
        "actions": Keys(others=_ACTION, doc="Animations by name."),
        "directions": DIRECTIONS_SPEC,
        "directions_in": String(
            ("rows", "columns"), doc="Whether a sheet has a row for each direction (the default) or a column."
        ),
        "boxes": Keys(
            others=Either((BOX, Keys(others=BOX))),
            doc='Named [x, y, width, height] boxes: one for all frames, or by frame as in { "2-3" = [...] }.',
        ),
        "points": Keys(
            others=Either((POINT, Keys(others=POINT))),
            doc='Named [x, y] points: one for all frames, or by frame as in { "2-3" = [...] }.',
        ),
        "body": Either(
            (BOX, String(("auto",))),
            doc="The box that doesn't change with the frame, on frame 0; auto fits it to the art.",
        ),
        "machine": MACHINE_SPEC,
        "sounds": Keys(others=String(), doc='The sound that each marker plays: hit = "clang".'),
    },
    doc="A sprite: its art, actions and boxes.",
)
