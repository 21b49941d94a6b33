"""A world's materials and effects, and the handle that users hold."""

from __future__ import annotations

import copy
import zlib
from collections.abc import Mapping
from dataclasses import astuple, replace
from pathlib import PureWindowsPath
from typing import Any, ClassVar

from ecs_sprites.assets.files import read_text
from ecs_sprites.assets.glsl import WIDTHS, Glsl, ShaderDef
from ecs_sprites.ecs import Field, Resource, Store, fields_of, saved_name
from ecs_sprites.errors import InvalidValueError, UnknownNameError, UsageError, suggest, under_key
from ecs_sprites.spec import Flag, Keys, Spec, String

_KEYS: dict[str, Spec] = {
    "source": String(doc="A file of GLSL that defines vec4 shade(vec2 uv)."),
    "code": String(doc="The GLSL itself, in place of a file."),
    "uniforms": Keys(others=Spec(), doc="Values for the uniforms that it declares."),
    "enabled": Flag(doc="Whether it is applied; true by default."),
}
_INPUTS = Keys(others=String(), doc='For each `in` variable, a field such as "Burning.heat" or "velocity".')


def key_of(name: str) -> int:
    """What a column holds for a material, whatever the order that they are added in. 0 is for none."""
    return zlib.crc32(name.encode("utf-8", "surrogatepass")) or 1


def input_field(store: Store, name: str) -> Field | None:
    """The column that a keyword, or ``Component.field``, stands for."""
    if name in store.plugins.keywords:
        field = store.plugins.keywords[name].declared
        return field if isinstance(field, Field) and field.owner is not None else None
    owner, _, own = name.partition(".")
    kind = store.component_named(owner)
    return None if kind is None else fields_of(kind).get(own)


class Shaders(Resource):
    """Shaders by name, in the order that they were added."""

    noun: ClassVar[str]
    SPEC: ClassVar[Keys]

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.named: dict[str, ShaderDef] = {}
        self.left_out: set[str] = set()
        """Those that the software back end has said it leaves out."""

    def add(
        self,
        name: str,
        keys: Mapping[str, Any],
        place: tuple[str, int] | None = None,
        forgiving: bool = False,
    ) -> Shader:
        """`place` is the file and line of `code`. `forgiving` lets inputs name classes that are not known."""
        String().check(name, ("name",))
        keys = {key: value for key, value in keys.items() if value is not None}
        if isinstance(inputs := keys.get("inputs"), Mapping):
            fields = {k: v for k, v in inputs.items() if isinstance(v, Field) and v.owner is not None}
            self.store.register(*(field.owner for field in fields.values()))
            keys["inputs"] = {**inputs, **{key: saved_name(field) for key, field in fields.items()}}
        source = keys.pop("source", None)
        self.SPEC.check(keys)
        if (source is None) == ("code" not in keys):
            raise InvalidValueError("give either source, which is a file of GLSL, or code")
        if isinstance(source, str) and "{" in source and "shade" in source:
            raise InvalidValueError("expected the path of a file; give GLSL itself as code", key=("source",))
        if taken := [each for each in self.named if key_of(each) == key_of(name)]:
            like = "" if taken[0] == name else f", whose checksum is that of {name!r}"
            raise UsageError(f"there is already a {self.noun} called {taken[0]!r}{like}")
        if source is None:
            code = Glsl(keys["code"], *(place or (f"<{self.noun} {name}>", 1)))
        else:
            code = Glsl(read_text(source), str(source))
        code.check()
        with under_key("inputs"):
            self._check_inputs(code, keys.get("inputs", {}), forgiving)
        with under_key("uniforms"):
            values = {key: code.value(key, each) for key, each in keys.get("uniforms", {}).items()}
        enabled = bool(keys.get("enabled", True))
        self.named[name] = ShaderDef(name, code, values, dict(keys.get("inputs", {})), enabled)
        return Shader(self, name)

    def _check_inputs(self, code: Glsl, inputs: Mapping[str, str], forgiving: bool) -> None:
        for key, name in inputs.items():
            if key not in code.inputs:
                message = f"the code does not declare it, as in: in float {key};"
                raise UnknownNameError(message, key=(key,))
            field, kind = input_field(self.store, name), code.inputs[key].kind
            if field is None and not (forgiving and "." in name):
                known = [saved_name(f) for c in self.store.components.values() for f in fields_of(c).values()]
                hint = suggest(
                    name, [*(each for each in known if "._" not in each), *self.store.plugins.keywords]
                )
                raise UnknownNameError(f"unknown field {name!r}{hint}", key=(key,))
            if field is not None and field.default.size != WIDTHS[kind]:
                raise InvalidValueError(
                    f"{name} has {field.default.size} numbers, unlike a {kind}", key=(key,)
                )
        for key in (each for each in code.inputs if each not in inputs):
            lack = "an effect has no inputs" if "inputs" not in self.SPEC.keys else "it needs a field"
            raise InvalidValueError(f"the code declares the input {key}, but {lack}")

    def applied(self) -> list[ShaderDef]:
        """Those that are enabled."""
        return [each for each in self.named.values() if each.enabled]

    def get(self, name: Any) -> ShaderDef:
        """The one called `name`."""
        if not isinstance(name, str) or name not in self.named:
            raise UnknownNameError(f"unknown {self.noun} {name!r}{suggest(name, self.named)}")
        return self.named[name]

    def merged(self, saved: Shaders) -> Any:
        """The state after a load: only this game's code, with the saved values that still suit it."""
        named = dict(self.named)
        for name in self.named.keys() & saved.named.keys():
            own, old = self.named[name], saved.named[name]
            kept = {k: v for k, v in old.values.items() if own.code.uniforms.get(k) == old.code.uniforms[k]}
            named[name] = replace(own, values={**own.values, **kept}, enabled=old.enabled)
        return _state_of(named)

    def get_state(self) -> Any:
        return _state_of(self.named)

    def set_state(self, state: Any) -> None:
        known, self.named = {each.code: each.code for each in self.named.values()}, {}
        for name, shader in (state or {}).items():
            code = Glsl(str(shader["code"]), str(shader["file"]), int(shader["line"]))
            code = known.get(code, code)
            code.check()
            values = {key: code.value(key, each) for key, each in shader["uniforms"].items()}
            inputs = {key: str(shader["inputs"][key]) for key in code.inputs}
            self.named[str(name)] = ShaderDef(str(name), code, values, inputs, bool(shader["enabled"]))

    def to_plain(self, state: Any) -> Any:
        return {name: {**each, "file": PureWindowsPath(each["file"]).name} for name, each in state.items()}

    def hashed_state(self) -> Any:
        return None


def _state_of(named: Mapping[str, ShaderDef]) -> Any:
    state = {
        name: dict(zip(("code", "file", "line"), astuple(each.code), strict=True))
        | {"uniforms": each.values, "inputs": each.inputs, "enabled": each.enabled}
        for name, each in named.items()
    }
    return copy.deepcopy(state) or None


class Materials(Shaders):
    """Those for sprites."""

    state_key, noun, SPEC = "materials", "material", Keys({**_KEYS, "inputs": _INPUTS})


class Effects(Shaders):
    """Those for the whole picture."""

    state_key, noun, SPEC = "effects", "effect", Keys(_KEYS)


class Shader:
    """A material or an effect. ``shader["amount"]`` reads and assigns a uniform."""

    __slots__ = ("_name", "_shaders")

    def __init__(self, shaders: Shaders, name: str) -> None:
        self._shaders, self._name = shaders, name

    @property
    def enabled(self) -> bool:
        """Whether it is applied."""
        return self._shaders.get(self._name).enabled

    @enabled.setter
    def enabled(self, enabled: bool) -> None:
        Flag().check(enabled, ("enabled",))
        self._shaders.named[self._name] = replace(self._shaders.get(self._name), enabled=bool(enabled))

    def set(self, /, **uniforms: Any) -> None:
        """Change any of its uniforms. If one is wrong, none changes."""
        old = self._shaders.get(self._name)
        values = {name: old.code.value(name, each) for name, each in uniforms.items()}
        self._shaders.named[self._name] = replace(old, values={**old.values, **values})

    def __setitem__(self, name: str, value: Any) -> None:
        self.set(**{name: value})

    def __getitem__(self, name: str) -> Any:
        values = self._shaders.get(self._name).values
        if name not in values:
            raise UnknownNameError(f"the uniform {name!r} has not been given a value{suggest(name, values)}")
        return copy.deepcopy(values[name])

    def __repr__(self) -> str:
        return f"<Shader: the {self._shaders.noun} {self._name!r}>"
