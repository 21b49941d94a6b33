"""The extension modules of the runtime, compiled to WebAssembly by zig, for the ABI of Pyodide."""

import glob
import hashlib
import inspect
import json
import re
import sys
import zipfile
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from string import Template
from typing import NamedTuple

from ecs_sprites.kernels import sources
from ecs_sprites.shipping.output import write_file
from ecs_sprites.web.downloads import DOWNLOADS, cache_folder, folder_of, run_tool

PACKAGE = Path(__file__).parent.parent
PAGE = PACKAGE / "web" / "page"
_ZIG = [sys.executable, "-m", "ziglang"]
_COMPILE = "clang --target=wasm32-unknown-emscripten -c -fPIC -msimd128 -DNDEBUG -w -nostdinc"
_LINK = (
    "wasm-ld -shared --experimental-pic --unresolved-symbols=import-dynamic --import-memory --strip-all "
    "--export-if-defined=__wasm_call_ctors --export-if-defined=__wasm_apply_data_relocs"
)
_FREETYPE_FILES = (
    "base/ftsystem base/ftinit base/ftdebug base/ftbase base/ftbbox base/ftbitmap base/ftglyph base/ftmm "
    "base/ftstroke gzip/ftgzip autofit/autofit truetype/truetype cff/cff psaux/psaux psnames/psnames "
    "pshinter/pshinter smooth/smooth raster/raster sfnt/sf[dow]* sfnt/[tw]*"
)
_FREETYPE_MODULES = {
    "FT_Driver_ClassRec": "tt_driver cff_driver",
    "FT_Module_Class": "autofit_module psaux_module psnames_module pshinter_module sfnt_module",
    "FT_Renderer_Class": "ft_smooth_renderer ft_raster1_renderer",
}
_LIBRARIES = {
    "PIL/_imagingft.so": (
        "$pillow/src/_imagingft $pillow/src/libImaging/Mode $page/png_glyphs "
        "$brotli/c/dec/* $brotli/c/common/* "
        + " ".join(f"$freetype/vendor/freetype/src/{name}" for name in _FREETYPE_FILES.split()),
        "-Os -DFT2_BUILD_LIBRARY -DFT_CONFIG_MODULES_H=<freetype_modules.h> -DFT_CONFIG_OPTION_USE_PNG "
        "-DFT_CONFIG_OPTION_USE_BROTLI -I$freetype/vendor/freetype/include -I$brotli/c/include "
        "-mexception-handling -mllvm -wasm-enable-sjlj -mllvm -wasm-use-legacy-eh=true",  # for setjmp
    ),
    "PIL/_imaging.so": (
        "$pillow/src/_imaging $pillow/src/libImaging/* $pillow/src/??code $pillow/src/map "
        "$pillow/src/display $pillow/src/outline $pillow/src/path",
        # Pyodide has zlib, and FreeType's source has its header.
        "-O2 -DHAVE_LIBZ -I$freetype/vendor/freetype/src/gzip "
        f'-DPILLOW_VERSION="{DOWNLOADS["pillow"].spec.partition("==")[2]}"',
    ),
    "PIL/_imagingmath.so": ("$pillow/src/_imagingmath $pillow/src/libImaging/Mode", "-O2"),
    "_decoder.so": ("$page/decoder", "-O2 -I$miniaudio/miniaudio"),
}
"""Each one's C files, as patterns with no extension, and its flags. $name is that download's folder."""


class Module(NamedTuple):
    """One binary, which Python finds at `place`. `content` is all else that it is made from."""

    place: str
    files: list[str]
    flags: list[str]
    content: object
    kernel: str = ""
    """Its name among the kernels' sources, if it is one."""

    @property
    def file(self) -> Path:
        """Where it is in the cache."""
        tools = [metadata.version(name) for name in ("Cython", "ziglang")]
        recipe = _COMPILE, _LINK, inspect.getsource(write_headers), DOWNLOADS["python"], DOWNLOADS["pyodide"]
        digest = hashlib.sha256(repr((self, tools, recipe)).encode()).hexdigest()
        return cache_folder() / "modules" / f"{self.stem}-{digest[:16]}.so"

    @property
    def stem(self) -> str:
        """The last part of its name."""
        return Path(self.place).name.partition(".")[0]


def modules() -> Iterator[Module]:
    """All of them, roughly from the slowest to compile."""
    for place, (files, flags) in _LIBRARIES.items():
        downloads = [download for name, download in DOWNLOADS.items() if f"${name}/" in files + flags]
        ours = [path.read_bytes() for path in sorted(PAGE.glob("*.c")) if f"$page/{path.stem}" in files]
        common = ["-fvisibility=hidden", "-ffp-contract=off"]
        yield Module(place, files.split(), [*flags.split(), *common], (downloads, ours, _FREETYPE_MODULES))
    for name, inputs in sources.modules(sources.read(str(PACKAGE))).items():
        flags_of_kernel = ["-O3" if sources.is_vectorised(name, inputs) else "-O2", *sources.FLAGS]
        flags_of_kernel += [each.replace("-I", "-I$root/", 1) for each in sources.include_flags(inputs)]
        place, content = (
            f"ecs_sprites/{name.partition('.')[0]}.abi3.so",
            (inputs, sources.cython_job(name, "")),
        )
        yield Module(place, ["$work/*"], flags_of_kernel, content, name)


def translate(kernels: list[Module], scratch: Path) -> None:
    """Write their C to `scratch`."""
    jobs = []
    for module in kernels:
        (scratch / module.place).mkdir(parents=True)
        jobs.append(sources.cython_job(module.kernel, str(scratch / module.place / f"{module.stem}.c")))
    run_tool([sys.executable, "-c", sources.CYTHON], "run Cython", PACKAGE.parent, json.dumps(jobs))


def write_headers(scratch: Path) -> list[str]:
    """Make up the headers of Emscripten and of its Python from others, and return the flags that use them."""
    zig = Path(str(metadata.distribution("ziglang").locate_file("ziglang/lib")))
    libc, python, ours = zig / "libc/include", folder_of("python") / "include/python3.14", scratch / "include"
    # Emscripten's C library is musl, laid out as on any 32-bit processor, except that size_t is a long.
    types = (libc / "riscv32-linux-musl/bits/alltypes.h").read_text("utf-8")
    texts = {"bits/alltypes.h": types.replace("#define _Addr int", "#define _Addr long")}
    texts |= {path.relative_to(python).as_posix(): path.read_text("utf-8") for path in python.rglob("*.h")}
    settings: dict[str, dict[str, object]] = {}
    with zipfile.ZipFile(folder_of("pyodide") / "python_stdlib.zip") as stdlib:
        exec(stdlib.read("_sysconfigdata__emscripten_wasm32-emscripten.py"), settings)
    names = dict.fromkeys(re.findall(r"#\s*(?:define|undef) (\w+)", texts["pyconfig.h"]))
    lines = [
        f"#define {name} {value}\n" for name in names if (value := settings["build_time_vars"].get(name))
    ]
    texts["pyconfig.h"] = "".join(["#pragma once\n#define _GNU_SOURCE 1\n", *lines])
    texts["freetype_modules.h"] = "".join(
        f"FT_USE_MODULE({kind}, {name}_class)\n"
        for kind, names in _FREETYPE_MODULES.items()
        for name in names.split()
    )
    for name, text in texts.items():
        write_file(ours / name, text.encode())
    folders = ours, zig / "include", libc / "riscv32-linux-musl", libc / "generic-musl"
    return [f"-isystem{folder}" for folder in folders]


def compile_module(module: Module, scratch: Path, headers: list[str]) -> None:
    """Put it in the cache. A kernel must have been translated."""
    work, task = scratch / module.place, f"compile {module.place}"
    work.mkdir(parents=True, exist_ok=True)
    folders = {name: folder_of(name) for name in DOWNLOADS} | {
        "root": PACKAGE.parent,
        "page": PAGE,
        "work": work,
    }
    escaped = {name: glob.escape(str(folder)) for name, folder in folders.items()}
    files = [
        file for each in module.files for file in sorted(glob.glob(Template(each).substitute(escaped) + ".c"))
    ]
    flags = [Template(flag).substitute(folders) for flag in module.flags]
    run_tool([*_ZIG, *_COMPILE.split(), *headers, *flags, *files], task, work)
    exported = "--export-dynamic" if module.stem == "_decoder" else f"--export=PyInit_{module.stem}"
    objects = [f"{Path(file).stem}.o" for file in files]
    run_tool([*_ZIG, *_LINK.split(), exported, *objects, "-o", "linked"], task, work)
    module.file.parent.mkdir(exist_ok=True)
    (work / "linked").replace(module.file)
