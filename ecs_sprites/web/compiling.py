"""The extension modules of the runtime, compiled to WebAssembly by zig, for the ABI of Pyodide."""

from __future__ import annotations

import hashlib
import inspect
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from ecs_sprites.kernels import sources
from ecs_sprites.web.downloads import DOWNLOADS, cache_folder, folder_of, run_tool

PACKAGE = Path(__file__).parent.parent
_ZIG = [sys.executable, "-m", "ziglang"]
_COMPILE = "clang --target=wasm32-unknown-emscripten -c -fPIC -msimd128 -DNDEBUG -w -nostdinc"
_LINK = (
    "wasm-ld -shared --experimental-pic --unresolved-symbols=import-dynamic --import-memory --strip-all "
    "--export-if-defined=__wasm_call_ctors --export-if-defined=__wasm_apply_data_relocs"
)
_SETJMP = "-mexception-handling -mllvm -wasm-enable-sjlj -mllvm -wasm-use-legacy-eh=true"
_FREETYPE_FILES = (
    "base/ftsystem base/ftinit base/ftdebug base/ftbase base/ftbbox base/ftbitmap base/ftglyph base/ftmm "
    "base/ftstroke gzip/ftgzip autofit/autofit truetype/truetype cff/cff psaux/psaux psnames/psnames "
    "pshinter/pshinter sfnt/sfnt smooth/smooth raster/raster"
)
_FREETYPE_MODULES = {
    "FT_Driver_ClassRec": "tt_driver cff_driver",
    "FT_Module_Class": "autofit_module psaux_module psnames_module pshinter_module sfnt_module",
    "FT_Renderer_Class": "ft_smooth_renderer ft_raster1_renderer",
}


class Module(NamedTuple):
    """One binary, which Python finds at `place`. `content` is all that it is made from."""

    place: str
    content: object
    kernel: str | None = None
    """Its name among the kernels' sources, if it is one."""

    @property
    def file(self) -> Path:
        """Where it is in the cache."""
        tools = [metadata.version(name) for name in ("Cython", "ziglang")]
        recipe = _COMPILE, _LINK, inspect.getsource(write_headers), DOWNLOADS["python"], DOWNLOADS["pyodide"]
        digest = hashlib.sha256(repr((self.content, tools, recipe)).encode()).hexdigest()
        return cache_folder() / "modules" / f"{self.stem}-{digest[:16]}.so"

    @property
    def stem(self) -> str:
        """The last part of its name."""
        return Path(self.place).name.partition(".")[0]


def modules() -> Iterator[Module]:
    """All of them, roughly from the slowest to compile."""
    pillow, recipe = DOWNLOADS["pillow"], Path(__file__).read_bytes()
    yield Module("PIL/_imagingft.so", (recipe, pillow, DOWNLOADS["freetype"]))
    yield Module("PIL/_imaging.so", (recipe, pillow))
    yield Module("PIL/_imagingmath.so", (recipe, pillow))
    yield Module(
        "_decoder.so", (recipe, DOWNLOADS["miniaudio"], (PACKAGE / "web/page/decoder.c").read_bytes())
    )
    for name, inputs in sources.modules(sources.read(str(PACKAGE))).items():
        content = inputs, sources.FLAGS, sources.cython_job(name, "")
        yield Module(f"ecs_sprites/{name.partition('.')[0]}.abi3.so", content, name)


def translate(kernels: list[Module], scratch: Path) -> None:
    """Write their C to `scratch`."""
    jobs = []
    for module in kernels:
        (scratch / module.place).mkdir(parents=True)
        jobs.append(sources.cython_job(module.kernel or "", str(scratch / module.place / f"{module.stem}.c")))
    run_tool([sys.executable, "-c", sources.CYTHON], "run Cython", PACKAGE.parent, json.dumps(jobs))


def write_headers(scratch: Path) -> list[str]:
    """Make up the headers of Emscripten and of its Python from others, and return the flags that use them."""
    zig = Path(find_spec("ziglang").origin).parent / "lib"  # type: ignore[arg-type, union-attr]
    libc, python, ours = zig / "libc/include", folder_of("python") / "include/python3.14", scratch / "include"
    # Emscripten's C library is musl, laid out as on any 32-bit processor, except that size_t is a long.
    types = (libc / "riscv32-linux-musl/bits/alltypes.h").read_text("utf-8")
    texts = {"bits/alltypes.h": types.replace("#define _Addr int", "#define _Addr long")}
    texts |= {path.relative_to(python).as_posix(): path.read_text("utf-8") for path in python.rglob("*.h")}
    settings: dict[str, dict[str, object]] = {}
    with zipfile.ZipFile(folder_of("pyodide") / "python_stdlib.zip") as stdlib:
        exec(stdlib.read("_sysconfigdata__emscripten_wasm32-emscripten.py"), settings)
    names, values = (
        re.findall(r"#\s*(?:define|undef) (\w+)", texts["pyconfig.h"]),
        settings["build_time_vars"],
    )
    lines = [f"#define {name} {values[name]}\n" for name in dict.fromkeys(names) if values.get(name)]
    texts["pyconfig.h"] = "".join(["#pragma once\n#define _GNU_SOURCE 1\n", *lines])
    texts["freetype_modules.h"] = "".join(
        f"FT_USE_MODULE({kind}, {name}_class)\n"
        for kind, names in _FREETYPE_MODULES.items()
        for name in names.split()
    )
    for name, text in texts.items():
        (ours / name).parent.mkdir(parents=True, exist_ok=True)
        (ours / name).write_text(text, "utf-8")
    folders = ours, zig / "include", libc / "riscv32-linux-musl", libc / "generic-musl"
    return [f"-isystem{folder}" for folder in folders]


def compile_module(module: Module, scratch: Path, headers: list[str]) -> None:
    """Put it in the cache. A kernel must have been translated."""
    work, task = scratch / module.place, f"compile {module.place}"
    work.mkdir(parents=True, exist_ok=True)
    files, flags = _recipe(module, work)
    run_tool([*_ZIG, *_COMPILE.split(), *headers, *flags, *files], task, work)
    exported = "--export-dynamic" if module.stem == "_decoder" else f"--export=PyInit_{module.stem}"
    objects = [f"{file.stem}.o" for file in files]
    run_tool([*_ZIG, *_LINK.split(), exported, *objects, "-o", "linked"], task, work)
    module.file.parent.mkdir(exist_ok=True)
    (work / "linked").replace(module.file)


def _recipe(module: Module, work: Path) -> tuple[list[Path], list[str]]:
    if module.kernel is not None:
        inputs = module.content[0]  # type: ignore[index]
        includes = [f"-I{PACKAGE / folder}" for folder in sorted({Path(name).parent for name in inputs})]
        effort = "-O3" if sources.is_vectorised(module.kernel, inputs) else "-O2"
        return [work / f"{module.stem}.c"], [effort, *sources.FLAGS, *includes]
    flags, pillow = ["-O2", "-fvisibility=hidden", "-ffp-contract=off"], folder_of("pillow") / "src"
    if module.stem == "_decoder":
        return [PACKAGE / "web/page/decoder.c"], [*flags, f"-I{folder_of('miniaudio') / 'miniaudio'}"]
    files = [pillow / f"{module.stem}.c"]
    if module.stem == "_imaging":
        files += [pillow / f"{name}.c" for name in ("decode", "encode", "map", "display", "outline", "path")]
        files += sorted(pillow.glob("libImaging/*.c"))
        version = DOWNLOADS["pillow"].spec.partition("==")[2]
        flags += ["-DHAVE_LIBZ", f'-DPILLOW_VERSION="{version}"', f"-I{folder_of('zlib') / 'include'}"]
    elif module.stem == "_imagingft":
        freetype = folder_of("freetype") / "vendor/freetype"
        files += [freetype / f"src/{name}.c" for name in _FREETYPE_FILES.split()]
        flags += ["-Os", "-DFT2_BUILD_LIBRARY", "-DFT_CONFIG_MODULES_H=<freetype_modules.h>"]
        flags += [f"-I{freetype / 'include'}", *_SETJMP.split()]
    return files + [pillow / "libImaging/Mode.c"] * (module.stem != "_imaging"), flags
