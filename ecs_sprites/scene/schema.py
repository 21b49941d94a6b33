"""Every key of a scene. The validator and the published JSON Schema both come from `SCENE_SPEC`."""

from __future__ import annotations

import dataclasses
from typing import Any

from ecs_sprites.assets.fonts import FONT_SPEC
from ecs_sprites.assets.options import FILTERS, SPRITE_SPEC
from ecs_sprites.assets.sprite import ANCHORS
from ecs_sprites.components import Motion, SpriteRef
from ecs_sprites.components.behaviour_keys import EMITTER_SPEC
from ecs_sprites.components.behaviour_keys import ENTITY_KEYS as BEHAVIOUR_KEYS
from ecs_sprites.components.camera import CAMERA_SPEC
from ecs_sprites.components.display import DISPLAY_SPEC
from ecs_sprites.components.input import INPUT_SPEC
from ecs_sprites.components.layers import LAYER_SPEC
from ecs_sprites.components.text import ENTITY_KEYS as TEXT_KEYS
from ecs_sprites.scene.varying import Varying
from ecs_sprites.spec import Color, Either, Flag, Keys, ListOf, Number, Spec, String
from ecs_sprites.timebase import MAX_SPEED
from ecs_sprites.world.core import SETTINGS_SPEC
from ecs_sprites.world.maps import ENTITY_KEYS as MAP_KEYS
from ecs_sprites.world.maps import MAP_SPEC

FORMAT = 1
"""The newest scene format that can be read."""


class _Amount(Number):
    """A number that stays finite in a 32-bit column. Its bounds are named only once they are passed."""

    def describe(self) -> str:
        return "a number"

    def _content_errors(self, value: Any, key: Any) -> Any:
        return Number(self.low, self.high)._content_errors(value, key)


_NUMBER = _Amount(-(10**12), 10**12)
_PAIR = ListOf(_NUMBER, 2)
_RECT = ListOf(_NUMBER, 4)
_BYTE = Number(0, 255, whole=True)
_INDEX = Number(0, 2**31 - 1, whole=True)
_ORDER = Number(-32768, 32767, whole=True)
_PICK = Either((String(), _INDEX))
_MATRIX = Either(tuple(ListOf(ListOf(_NUMBER, wide), high) for high, wide in ((2, 3), (2, 2), (3, 3))))
_FIELD = Either((Number(), Flag(), ListOf(Spec())))


def _ranged(value: Spec, doc: str) -> Varying:
    return Varying(value, value, doc=doc)


def _named(field: Any, doc: str) -> Varying:
    return Varying(String(tuple(filter(None, field.choices))), doc=doc)


def _varying(spec: Spec) -> Varying:
    return Varying(_with_doc(spec, ""), doc=spec.doc)


def _with_doc(spec: Any, doc: str) -> Any:
    return dataclasses.replace(spec, doc=doc)


_PARTICLE_KEYS: dict[str, Spec] = {
    "position": _ranged(_PAIR, "Where the anchor lands, as [x, y] in pixels; y is down."),
    "rotation": _ranged(_NUMBER, "Degrees, clockwise."),
    "scale": _ranged(Either((_NUMBER, _PAIR)), "A factor, or one each for x and y."),
    "matrix": _ranged(_MATRIX, "An affine map, as [[a, b, x], [c, d, y]], after scale and rotation."),
    "sprite": Varying(String(), doc="The name of one of the scene's sprites."),
    "frame": Varying(_PICK, _INDEX, doc="A frame's name or number. With no action, it stays on it."),
    "color": _ranged(Color(), "Multiplies the art, alpha included."),
    "alpha": _ranged(_BYTE, "Opacity from 0 to 255, in place of the colour's."),
    "flip_x": Varying(Flag(), doc="Mirror left and right, about the anchor."),
    "flip_y": Varying(Flag(), doc="Mirror top and bottom, about the anchor."),
    "visible": Varying(Flag(), doc="Whether it is drawn; true by default."),
    "layer": Varying(Either((String(), _ORDER)), _ORDER, doc="A layer's name or number; higher is on top."),
    "anchor": Varying(
        Either((String(tuple(ANCHORS)), _PAIR)), _PAIR, doc="In place of the sprite's: a name, or [x, y]."
    ),
    "blend": _named(SpriteRef.blend, "How it is mixed with what is behind it; alpha by default."),
    "cutoff": _ranged(_BYTE, "With the cutout blend, the least alpha that is drawn; 128 by default."),
    "flash": _ranged(Color(), "A colour that replaces the art's, as far as its alpha says."),
    "filter": Varying(String(FILTERS), doc="How it is sampled, in place of the sprite's filter."),
    "crop": Varying(_RECT, _PAIR, doc="The only part of the frame that is drawn: [x, y, width, height]."),
    "action": Varying(
        Either((*_PICK.options, ListOf(_PICK, least=1))),
        listed=False,
        doc="An action's name or number, or a list to play in turn; the sprite's first by default.",
    ),
    "phase": _ranged(Number(0, 1), "How far into the action it starts, from 0 to 1."),
    "speed": _ranged(Number(0, MAX_SPEED), "A factor on the animation's time."),
    "paused": Varying(Flag(), doc="Start with the animation paused."),
    "despawn_when_finished": Varying(Flag(), doc="Despawn when the last action has finished."),
    "velocity": _ranged(_PAIR, "Pixels a second."),
    "acceleration": _ranged(_PAIR, "Pixels a second, each second."),
    "spin": _ranged(_NUMBER, "Degrees a second, clockwise."),
    "edges": _named(Motion.edges, "What happens when the position leaves the bounds."),
    "bounds": Varying(_RECT, _PAIR, doc="[x, y, width, height] for edges; the window by default."),
    "text": Varying(String(), doc=TEXT_KEYS["text"].doc),
    **{key: _varying(TEXT_KEYS[key]) for key in ("font", "align")},
    "lifetime": _ranged(Number(0), BEHAVIOUR_KEYS["lifetime"].doc),
    "tweens": BEHAVIOUR_KEYS["tweens"],
    **{key: _varying(spec) for key, spec in MAP_KEYS.items()},
}
SPAWN_KEYS: dict[str, Spec] = {
    **_PARTICLE_KEYS,
    **{key: BEHAVIOUR_KEYS[key] for key in ("parent", "socket", "upright")},
    "emitter": Keys({**EMITTER_SPEC.keys, **_PARTICLE_KEYS}, doc=EMITTER_SPEC.doc),
}
"""The keywords of `spawn`."""

_TEMPLATE_KEYS: dict[str, Spec] = {
    "template": String(doc="A template to take the keys from that are not given here."),
    "count": Varying(
        Number(0, whole=True), Number(0, whole=True), listed=False, doc="Makes a group of this many."
    ),
    "static": Flag(doc="For a group that seldom changes: it plays no action unless one is given."),
    **SPAWN_KEYS,
    "components": Keys(
        others=Keys(others=Varying(_FIELD, _FIELD, listed=False)),
        doc="Your own array components by class name, each with starting values for its fields.",
    ),
}
ENTITY_SPEC = Keys({"name": String(doc="What world[name] knows it by."), **_TEMPLATE_KEYS})

WINDOW_SPEC = Keys(
    {
        "size": SETTINGS_SPEC.keys["size"],
        "background": Color(doc="The colour behind all sprites; black by default."),
        "title": String(doc="The window's caption."),
        **DISPLAY_SPEC.keys,
    },
    doc="The view, and the window that shows it.",
)

SCENE_SPEC = Keys(
    {
        "format": Number(1, FORMAT, whole=True, doc="The version of the scene format; 1 when absent."),
        "include": Either((String(), ListOf(String())), doc="Scene files to read before this one."),
        **{key: SETTINGS_SPEC.keys[key] for key in ("seed", "step_rate", "time_scale")},
        "window": WINDOW_SPEC,
        "camera": _with_doc(CAMERA_SPEC, "What part of the world is in view."),
        "input": INPUT_SPEC,
        "layers": Keys(others=LAYER_SPEC, doc="Layers by name, from back to front."),
        "fonts": Keys(others=FONT_SPEC, doc="Fonts by name."),
        "sprites": Keys(others=SPRITE_SPEC, doc="Sprites by name."),
        "templates": Keys(others=Keys(_TEMPLATE_KEYS), doc="Sets of entity keys by name, for reuse."),
        "maps": ListOf(MAP_SPEC, doc="Tiled maps, which are added before the entities."),
        "entities": ListOf(ENTITY_SPEC, doc="Entities and groups, in spawn order."),
    }
)


def scene_json_schema() -> dict[str, Any]:
    """`SCENE_SPEC` as a JSON Schema document, for editors."""
    schema = SCENE_SPEC.json_schema()
    # Templates, entities and particles share their keys, which are spelt out once.
    shared = schema["properties"]["templates"]["additionalProperties"]["properties"]
    start = "#/properties/templates/additionalProperties/properties/"
    shared["emitter"]["properties"].update({key: {"$ref": start + key} for key in _PARTICLE_KEYS})
    schema["properties"]["entities"]["items"]["properties"].update(
        {key: {"$ref": start + key} for key in shared}
    )
    return {"$schema": "http://json-schema.org/draft-07/schema#", "title": "An ecs_sprites scene", **schema}
