"""What a piece of the user's GLSL declares, which is read with no GL."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ecs_sprites.colors import parse_color
from ecs_sprites.errors import InvalidValueError, UnknownNameError, suggest, under_key
from ecs_sprites.spec import as_numbers

BUILT_IN = ("time", "size")
"""Uniforms that are given to all."""
WIDTHS = {"float": 1, "int": 1, "bool": 1, **{f"{k}vec{n}": n for k in ("", "i") for n in (2, 3, 4)}}
# Not compiled here, which would slow every start.
_COMMENT = r"(?s)//[^\n]*|/\*.*?\*/"
_DECLARATION = r"\b(uniform|(?:flat\s+)?in)\s+(?:(?:low|medium|high)p\s+)?(\w+)\s+([^;{}]*);"
_NAME = r"(?:^|,)\s*(\w+)\s*(?:\[\s*(\w+)\s*\])?"


class Variable(NamedTuple):
    """A uniform or an input. An array has a `length`."""

    kind: str
    length: int | None = None


@dataclass(unsafe_hash=True)
class Glsl:
    """GLSL, which starts at `line` of `file`."""

    text: str
    file: str
    line: int = 1

    def __post_init__(self) -> None:
        text = re.sub(_COMMENT, lambda found: " " + "\n" * found[0].count("\n"), self.text)
        text = re.sub(r"(?m)^[ \t]*#[ \t]*version.*", "", text)
        numbers = dict(re.findall(r"(?:#\s*define|const\s+int)\s+(\w+)[\s=]+(\d{1,6})\b", text))
        self.uniforms, self.inputs = dict[str, Variable](), dict[str, Variable]()
        """Those that it declares, and its ``in`` variables."""

        def note(found: re.Match[str]) -> str:
            is_uniform, names = found[1] == "uniform", found[3]
            while (bare := re.sub(r"\([^()]*\)", "", names)) != names:
                names = bare
            if ")" in names:  # a prototype's parameter
                return found[0]
            for name, length in re.findall(_NAME, names):
                length = numbers.get(length, length)
                variable = Variable(found[2], int(length) if re.fullmatch(r"\d{1,6}", length) else None)
                (self.uniforms if is_uniform else self.inputs)[name] = variable
            # An input becomes a plain variable, which is filled for each sprite.
            return found[0] if is_uniform else "\n" * found[1].count("\n") + found[0][len(found[1]) :]

        self.body = re.sub(_DECLARATION, note, text)
        """The text, line for line, made fit to be part of a shader."""

    def check(self) -> None:
        """Refuse what no compiler is needed to see."""
        if not re.search(r"\bvec4\s+shade\s*\(", self.body):
            raise InvalidValueError("it needs a function vec4 shade(vec2 uv)", file=self.file)
        for name, (kind, length) in (*self.uniforms.items(), *self.inputs.items()):
            wanted = {"time": "float", "size": "vec2"}.get(name, kind) if name in self.uniforms else kind
            if kind not in WIDTHS or (name in self.inputs and length):
                what = "an array" if kind in WIDTHS else f"a {kind}"
                message = f"{name} is {what}; expected one of {', '.join(WIDTHS)}"
            elif kind != wanted:
                message = f"{name} is built in, and is a {wanted}"
            else:
                continue
            found = re.search(rf"\b{kind}\b[^;]*\b{name}\b", self.body)
            line = self.line + self.body.count("\n", 0, found.start() if found else 0)
            raise InvalidValueError(message, file=self.file, line=line)

    def value(self, name: str, given: Any) -> Any:
        """A value for a uniform, checked, as plain numbers. A vec3 or vec4 takes a colour's name."""
        known = [each for each in self.uniforms if each not in BUILT_IN]
        if name not in known:
            raise UnknownNameError(f"the code has no such uniform{suggest(name, known)}", key=(name,))
        kind, length = self.uniforms[name]
        shape = tuple(side for side in (length, WIDTHS[kind] > 1 and WIDTHS[kind]) if side)

        def unnamed(each: Any) -> Any:
            is_color = isinstance(each, str) and kind in ("vec3", "vec4")
            return [channel / 255 for channel in parse_color(each)[: WIDTHS[kind]]] if is_color else each

        with under_key(name):
            given = [unnamed(each) for each in given] if isinstance(given, list | tuple) else unnamed(given)
        dtype = np.dtype(bool if kind == "bool" else np.int32 if kind[0] == "i" else np.float64)
        numbers = as_numbers(given, dtype, (name,))
        if numbers.shape != shape or not (np.abs(numbers.astype(float)) < 3e38).all():
            what = f"{length} of {kind}" if length else f"one {kind}"
            message = f"expected finite numbers for {what}, got {numbers.tolist()}"
            raise InvalidValueError(message, key=(name,))
        return numbers.tolist()


@dataclass(frozen=True, eq=False, repr=False)
class ShaderDef:
    """A material or an effect. It is replaced on every change."""

    name: str
    code: Glsl
    values: dict[str, Any]
    inputs: dict[str, str]
    enabled: bool = True
