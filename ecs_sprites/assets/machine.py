"""A state machine as it is declared: transitions between a sprite's actions."""

import copy
import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest, under_key
from ecs_sprites.spec import Either, Flag, Keys, ListOf, Number, String

MAX_TRIGGERS = 64

_TRANSITION = Keys(
    {
        "from": Either(
            (String(), ListOf(String())), doc='The action or actions it leaves; "*" or absent: any.'
        ),
        "to": String(doc="The action it starts."),
        "when": String(doc='Conditions on parameters, joined by "and": "speed > 0 and not grounded".'),
        "trigger": String(doc="The trigger that it needs."),
        "priority": Number(doc="The highest wins; ties go to the first listed. 0 by default."),
        "switch": String(("now", "end", "phase"), doc="At once, at the action's end, or keeping the phase."),
    },
    required=("to",),
)
MACHINE_SPEC = Keys(
    {
        "parameters": Keys(others=Either((Number(), Flag())), doc="Each parameter's starting value."),
        "transitions": ListOf(_TRANSITION, doc="The ways from one action to another."),
    },
    required=("transitions",),
    doc="A state machine that chooses the action.",
)
_CLAUSE = re.compile(r"(?:not\s+(\w+))|(\w+)(?:\s*(<=|>=|==|!=|<|>)\s*(\S+))?")


class Transition(NamedTuple):
    """One way out of `sources` (any action, if None). Conditions are (parameter, operator, number)."""

    sources: tuple[str, ...] | None
    target: str
    conditions: tuple[tuple[str, str, float], ...]
    trigger: str | None
    switch: str


class Machine:
    """A checked state machine, with its transitions in order of precedence."""

    def __init__(self, options: Mapping[str, Any], actions: Collection[str]) -> None:
        MACHINE_SPEC.check(options)
        self.options: dict[str, Any] = copy.deepcopy(dict(options))
        """The declaration, as plain data."""
        self.parameters = {name: float(value) for name, value in options.get("parameters", {}).items()}
        ranked = []
        for index, declared in enumerate(options["transitions"]):
            with under_key("transitions", index):
                ranked.append((-declared.get("priority", 0), index, self._transition(declared, actions)))
        self.transitions = tuple(transition for *_, transition in sorted(ranked))
        self.triggers = tuple(dict.fromkeys(t.trigger for t in self.transitions if t.trigger is not None))
        if len(self.triggers) > MAX_TRIGGERS:
            raise InvalidValueError(f"a machine has at most {MAX_TRIGGERS} triggers", key=("transitions",))

    def _transition(self, declared: Mapping[str, Any], actions: Collection[str]) -> Transition:
        source: str | Sequence[str] = declared.get("from", "*")
        sources = None if source == "*" else (source,) if isinstance(source, str) else tuple(source)
        for key, name in [*(("from", name) for name in sources or ()), ("to", declared["to"])]:
            if name not in actions:
                raise UnknownNameError(f"unknown action {name!r}{suggest(name, actions)}", key=(key,))
        clauses = re.split(r"\sand\s", declared["when"]) if "when" in declared else []
        with under_key("when"):
            conditions = tuple(self._condition(clause.strip()) for clause in clauses)
        return Transition(
            sources, declared["to"], conditions, declared.get("trigger"), declared.get("switch", "now")
        )

    def _condition(self, clause: str) -> tuple[str, str, float]:
        match = _CLAUSE.fullmatch(clause)
        if match is None:
            raise InvalidValueError(f'cannot read {clause!r}; write "name", "not name" or "name > 1"')
        negated, plain, operator, literal = match.groups()
        name = negated or plain
        if name not in self.parameters:
            raise UnknownNameError(f"unknown parameter {name!r}{suggest(name, self.parameters)}")
        if operator is None:
            return (name, "==" if negated else "!=", 0.0)
        try:
            number = float({"true": "1", "false": "0"}.get(literal.lower(), literal))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InvalidValueError(f"expected a number, true or false after {operator}, got {literal!r}")
        return (name, operator, number)
