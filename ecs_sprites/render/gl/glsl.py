"""The shaders' text. Their inputs, and the numbers in them, are written from the declared fields."""

from importlib import resources

import numpy as np

from ecs_sprites.render.attributes import ATTRIBUTES, STYLE_BITS
from ecs_sprites.render.passes import Material

_SCALARS: dict[type, str] = {np.float32: "float", np.int32: "int", np.uint32: "uint", np.uint8: "float"}


def shader_source(stage: str, material: Material, subpixel_bits: int = 7) -> str:
    """The "vertex" or "fragment" shader of a material.

    A small field is read through a macro, such as ``BLEND``, and has constants such as ``BLEND_ADDITIVE``.
    """
    lines = ["#version 330 core", f"#define GRID {2.0 ** (min(subpixel_bits, 7) - 1)}"]
    lines += [f"#define {name.upper()} {int(on)}" for name, on in material._asdict().items()]
    lines += [
        " ".join(["#define EACH_BANK(READ)", *(f"BANK({n}, READ)" for n in range(material.banks)[::-1])])
    ]
    for location, (name, attribute) in enumerate(ATTRIBUTES.items()):
        if stage == "vertex" and getattr(material, attribute.stage, True):
            kind = _SCALARS[attribute.dtype]
            kind = kind if attribute.width == 1 else f"{kind[0].strip('f')}vec{attribute.width}"
            lines.append(f"layout(location = {location}) in {kind} {name};")
        for field in attribute.fields if attribute.fields[0].bits else ():
            macro = field.keyword.upper()
            lines.append(f"#define {macro} (int({name} >> {STYLE_BITS[field] % 32}u) & {2**field.bits - 1})")
            choices = enumerate(getattr(field, "choices", ()))
            lines += [f"#define {macro}_{str(choice).upper()} {code}" for code, choice in choices]
    names = ("sprite", "styled") if material.styled else ("sprite",)
    folder = resources.files(__package__) / "shaders"
    body = "\n".join((folder / f"{name}.{stage}.glsl").read_text("utf-8") for name in names)
    return "\n".join([*lines, "#line 1", body])


def flat_source(name: str, stage: str) -> str:
    """One stage of a file that holds both."""
    body = (resources.files(__package__) / "shaders" / f"{name}.glsl").read_text("utf-8")
    return f"#version 330 core\n#define VERTEX {int(stage == 'vertex')}\n{body}"
