"""Linked programs: ours, and those that hold the user's GLSL, whose errors name the user's file and line."""

import ctypes
import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from ecs_sprites.assets.glsl import WIDTHS, Glsl, ShaderDef
from ecs_sprites.errors import RenderError
from ecs_sprites.render.gl.glsl import flat_source, shader_source
from ecs_sprites.render.gl.pyglet_link import gl, shared_programs
from ecs_sprites.render.gl.state import integers
from ecs_sprites.render.passes import Material

_OUR_LINES = 30_000
"""Our lines are numbered from here on, as drivers differ in how they report the number of a source string."""
_PREFIX = "own0_"
"""For the user's names that our shaders have too."""
_GLOBAL = re.compile(r"(?m)^(?:layout\(.*?\) )?(?:(?:flat|uniform|in|out|const) )*\w+ (\w+)[ ]*[;(\[=]")
_REPORT = re.compile(
    r"^(?:ERROR: )?\d+[:(](\d+)\)?(?:\(\d+\))? ?: *(?:(?:preprocessor )?error(?: C\d+)?: *)?(.*)"
)


class Program(NamedTuple):
    """A linked program."""

    id: int
    ours: Callable[[str], int]
    """The location of one of our uniforms."""
    theirs: Callable[[str], int]
    given: set[str]
    """The user's uniforms that no longer have the values that the code starts them with."""


def built_in(which: Material | str) -> Program:
    """A variant of the sprites' shader, or a file in ``shaders/`` that holds both stages."""
    programs = shared_programs()
    if which not in programs:
        programs[which] = _linked(_source("vertex", which), _source("fragment", which), _refused, str)
    return programs[which]


def subpixel_bits() -> int:
    """To how many binary places the driver keeps a corner's position. GL promises only 4."""
    return max(*integers(gl.GL_SUBPIXEL_BITS), 4)


class UserPrograms:
    """One world's. A material has one for each variant of the sprites' shader, and an effect one for None."""

    def __init__(self) -> None:
        self._programs: dict[tuple[Glsl, Material | None], Program] = {}

    def get(self, shader: ShaderDef, variant: Material | None) -> Program:
        """Compile it if that has not been done."""
        key = (shader.code, variant)
        if key in self._programs and not self._programs[key].given <= shader.values.keys():
            gl.glDeleteProgram(self._programs.pop(key).id)
        if key not in self._programs:
            try:
                self._programs[key] = _with_code(shader.code, variant)
            except RenderError as error:
                error.key = ("effects" if variant is None else "materials", shader.name)
                raise
        return self._programs[key]

    def check(self, materials: list[ShaderDef]) -> None:
        """Compile those that have not been used yet, so that a mistake shows at the start of a game."""
        known = {code for code, _ in self._programs}
        for shader in (each for each in materials if each.code not in known):
            self.get(shader, Material(shaded=True, user=True))

    def free(self) -> None:
        """Delete them all."""
        while self._programs:
            gl.glDeleteProgram(self._programs.popitem()[1].id)


def set_uniforms(program: Program, shader: ShaderDef, time: float) -> None:
    """Give the program that is in use the user's values."""
    gl.glUniform1f(program.theirs("time"), time)
    program.given.update(shader.values)
    for name, value in shader.values.items():
        kind, length = shader.code.uniforms[name]
        is_whole = kind[0] in "ib"
        numbers = np.array(value, np.int32 if is_whole else np.float32)
        pointer = numbers.ctypes.data_as(ctypes.POINTER(ctypes.c_int if is_whole else ctypes.c_float))
        setter = getattr(gl, f"glUniform{WIDTHS[kind]}{'i' if is_whole else 'f'}v")
        setter(program.theirs(name), length or 1, pointer)


def _source(stage: str, which: Material | str) -> str:
    if isinstance(which, str):
        return flat_source(which, stage)
    return shader_source(stage, which, subpixel_bits())


def _our_source(stage: str, variant: Material | None) -> str:
    parts: list[Material | str] = ["effect"] if variant is None else [variant, "material"]
    return re.sub(r"(?m)^#(version|line).*", "", "\n".join(_source(stage, part) for part in parts))


def _with_code(code: Glsl, variant: Material | None) -> Program:
    vertex, fragment = _our_source("vertex", variant), _our_source("fragment", variant)
    clashing = set(_GLOBAL.findall(vertex + "\n" + fragment)) - {"art"}

    def own(name: str) -> str:
        return _PREFIX + name if name in clashing else name

    reads = (
        f"{own(name)} = {each.kind}(row_input({at}));"
        for at, (name, each) in enumerate(code.inputs.items(), 1)
    )
    lines = [
        *("#version 330 core", "vec4 art(vec2 uv);", "vec2 size;"),
        *["uniform float time;"] * ("time" not in code.uniforms),
        *(f"#define {name} {own(name)}" for name in clashing),
        *("#line 1", re.sub(r"\buniform\s+vec2\s+size\s*;", "", code.body), f"#line {_OUR_LINES}"),
        *(f"#undef {name}" for name in (*clashing, *re.findall(r"#[ \t]*define\s+(\w+)", code.body))),
        *(f"#define READ_INPUTS {' '.join(reads)}", fragment),
    ]
    vertex = f"#version 330 core\n#line {_OUR_LINES}\n{vertex}"
    return _linked(vertex, "\n".join(lines), lambda log: located(log, code), own)


def _linked(
    vertex: str, fragment: str, error_of: Callable[[str], RenderError], own: Callable[[str], str]
) -> Program:
    """`error_of` is given a compiler's log. `own` gives the name that one of the user's has in the text."""
    program = gl.glCreateProgram()

    def check(name: int, status: int, query: Callable[..., None], read_log: Callable[..., None]) -> None:
        is_sound, log = ctypes.c_int(), ctypes.create_string_buffer(8192)
        query(name, status, is_sound)
        if not is_sound.value:
            read_log(name, len(log), None, log)
            gl.glDeleteProgram(program)
            raise error_of(log.value.decode(errors="replace"))

    for stage, text in ((gl.GL_VERTEX_SHADER, vertex), (gl.GL_FRAGMENT_SHADER, fragment)):
        shader = gl.glCreateShader(stage)
        source = ctypes.create_string_buffer(text.encode("ascii", "replace"))
        gl.glShaderSource(shader, 1, ctypes.pointer(ctypes.cast(source, ctypes.POINTER(ctypes.c_char))), None)
        gl.glCompileShader(shader)
        gl.glAttachShader(program, shader)
        gl.glDeleteShader(shader)  # which waits until the program goes
        check(shader, gl.GL_COMPILE_STATUS, gl.glGetShaderiv, gl.glGetShaderInfoLog)
    gl.glLinkProgram(program)
    check(program, gl.GL_LINK_STATUS, gl.glGetProgramiv, gl.glGetProgramInfoLog)
    ours = cache(lambda name: gl.glGetUniformLocation(program, name.encode()))
    return Program(program, ours, lambda name: ours(own(name)), set())


def _refused(log: str) -> RenderError:
    return RenderError(f"this OpenGL driver refused the shaders: {log}")


def located(log: str, code: Glsl) -> RenderError:
    """The first error in a compiler's log, at its line of the user's file."""
    lines = [line for line in log.replace(_PREFIX, "").splitlines() if line.strip()]
    errors = [line for line in lines if not re.search(r"(^|: ?)warning\b", line, re.IGNORECASE)]
    found = next(filter(None, map(_REPORT.match, errors)), None)
    if found is None:
        return RenderError(" ".join(errors) or "the driver refused it", file=code.file)
    # A bracket that is left open is only noticed among our lines, which follow the user's last.
    line = min(max(int(found[1]), 1), code.text.rstrip().count("\n") + 1)
    return RenderError(found[2].strip(), file=code.file, line=code.line + line - 1)
