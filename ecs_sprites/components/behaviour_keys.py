"""The keys of an entity that give it a lifetime, a parent, tweens or an emitter."""

from __future__ import annotations

from ecs_sprites.components.easing import EASINGS
from ecs_sprites.errors import KeyPath
from ecs_sprites.spec import Either, Errors, Flag, Keys, ListOf, Number, Spec, String

PROPERTIES = ("position", "rotation", "scale", "color", "alpha")
MAX_SECONDS = 10**9


def _varied(number: Number, doc: str) -> Spec:
    """A number, a seeded range or choice of them, or one for each member."""
    spread = Keys({"min": number, "max": number, "choice": ListOf(number, least=1)})
    return Either((number, spread, _Many(Spec())), doc=doc)


class _Many(ListOf):
    """A list whose items are left to the field that takes it, which checks them as one array."""

    def describe(self) -> str:
        return "a list with one for each member"

    def _content_errors(self, value: object, key: KeyPath) -> Errors:
        return iter(())


_SECONDS = Number(0, MAX_SECONDS)

TWEEN_SPEC = Keys(
    {
        "property": String(PROPERTIES, doc="What it changes."),
        "to": Spec(doc="The value at its end."),
        "by": Spec(doc="How much it has added at its end, on top of any other change."),
        "start": Spec(doc="With to, the value at its beginning; by default, whatever the value is then."),
        "duration": _varied(_SECONDS, "Seconds for one pass; by default, the rest of the entity's lifetime."),
        "delay": _varied(_SECONDS, "Seconds before it begins."),
        "easing": String(tuple(EASINGS), doc="How it speeds up and slows down; linear by default."),
        "mode": String(("once", "loop", "pingpong"), doc="once by default."),
        "phase": _varied(Number(0, 1), "How far into its cycle it begins, from 0 to 1."),
    },
    required=("property",),
)

_BURST = Keys(
    {
        "count": Number(1, 10**9, whole=True, doc="How many particles."),
        "time": Number(0, MAX_SECONDS, doc="Seconds after the emitter begins; 0 by default."),
        "every": Number(0.001, MAX_SECONDS, doc="Seconds between repeats; by default it happens once."),
    },
    required=("count",),
)

EMITTER_SPEC = Keys(
    {
        "rate": Number(0, 10**6, doc="Particles a second, from 0.001."),
        "bursts": ListOf(_BURST, doc="Many particles at one moment."),
        "duration": Number(0, MAX_SECONDS, doc="Seconds until it stops; by default it never does."),
        "prewarm": Either(
            (Flag(), _SECONDS), doc="Seconds for which it has already run; true for a particle's lifetime."
        ),
        "name": String(doc="A name for the group of particles."),
        "launch": Keys(
            {
                "speed": _varied(Number(), "Pixels a second."),
                "angle": _varied(Number(), "Degrees clockwise from the right; any direction by default."),
            },
            required=("speed",),
            doc="A speed and direction, added to each particle's velocity.",
        ),
    },
    others=Spec(doc="Any key of an entity, for the particles."),
    doc="Makes particles. Other keys are those of an entity; position is an offset from the emitter.",
)

ENTITY_KEYS: dict[str, Spec] = {
    "lifetime": _varied(Number(0), "Seconds until it is despawned."),
    "parent": String(doc="The name of the entity or group that it follows; its transform is then local."),
    "socket": String(doc="The point of the parent's current frame that it follows."),
    "upright": Flag(doc="Follow the parent's position alone, not its rotation, scale and flips."),
    "tweens": ListOf(TWEEN_SPEC, doc="Gradual changes of position, rotation, scale, color or alpha."),
    "emitter": EMITTER_SPEC,
}
