"""What the kernels are built from and how, and whether the build is up to date.

The build script runs this file alone, and the browser's runtime is compiled by it too.
"""

import os
import zlib

PLUGIN_FOLDERS = ("plugins", "stage")
"""Each folder in these may hold kernels of its own."""
STAMP = "kernels/built.txt"
"""The build leaves `stamp` of its sources in this file. All such names are paths within the package."""
HEADERS = (".pxd", ".pxi", ".h")
SUFFIX = ".pyd" if os.name == "nt" else ".abi3.so"
SHARED = "kernels/_cython"
"""The module with Cython's own code for memoryviews and functions, which every kernel would else repeat."""
FLAGS = [
    *("-fPIC", "-fvisibility=hidden", "-DPy_LIMITED_API=0x030B0000", "-fwrapv", "-fno-strict-aliasing"),
    # With no contraction and no fast-math, floats match numpy's to the bit on every processor.
    *("-ffp-contract=off", "-fno-trapping-math", "-fno-math-errno"),
    # The stable ABI hides a list's fields, which take five words. A subclass only needs room for them.
    "-DPyListObject=struct { void *hidden[7]; }",
]
CYTHON = """
import gc, json, sys
gc.disable()  # collecting took a quarter of the time
from Cython.Compiler.Main import main
for sys.argv in json.load(sys.stdin):
    main(command_line=1)
"""
"""A program that takes many `cython_job`s as JSON, since starting Cython takes the longest."""


def read(package: str) -> dict[str, bytes]:
    """The text of each kernel and header."""
    folders = ["kernels"]
    for parent in PLUGIN_FOLDERS:
        plugins = sorted(os.listdir(f"{package}/{parent}"))
        folders += [f"{parent}/{each}" for each in plugins if "." not in each and each[0] != "_"]
    texts = {}
    for folder in folders:
        for name in sorted(os.listdir(f"{package}/{folder}")):
            if name.endswith((".pyx", *HEADERS)) and not name.startswith("."):
                with open(f"{package}/{folder}/{name}", "rb", buffering=0) as file:
                    texts[f"{folder}/{name}"] = b"\n" + file.read()
    return texts


def modules(texts: dict[str, bytes]) -> dict[str, dict[str, bytes]]:
    """For each module, its source and the headers that it uses, however indirectly. The longest is first."""
    import re

    naming = re.compile(rb"^.*(?:\bcimports?\b(?: *\([^)]*)?|\binclude *[\"']|\bextern from).*", re.MULTILINE)
    stems = {name: name.rpartition("/")[2].partition(".")[0].encode() for name in texts}
    headers, uses = [name for name in texts if name.endswith(HEADERS)], {}
    for name, text in texts.items():
        words = {stems[name], *re.findall(rb"\w+", b" ".join(naming.findall(text)))}
        uses[name] = [header for header in headers if stems[header] in words]
    inputs: dict[str, dict[str, bytes]] = {SHARED: {}}
    for name in texts.keys() - headers:
        found = [name]
        for each in found:
            found += [header for header in uses[each] if header not in found]
        inputs[name] = {each: texts[each] for each in found}
    return dict(sorted(inputs.items(), key=lambda item: (-sum(map(len, item[1].values())), item[0])))


def cython_job(name: str, code: str, checks: bool = False) -> list[str]:
    """The command that writes a module's C to the file `code`, when run in the folder above the package."""
    if name == SHARED:
        return ["cython", "-3", f"--generate-shared={code}"]
    directives = "wraparound=False,cdivision=True,binding=False,auto_pickle=False"
    directives += f",boundscheck={checks},initializedcheck={checks},show_performance_hints={not checks}"
    shared = f"--shared=ecs_sprites.{SHARED.replace('/', '.')}"
    return ["cython", "-3", "-X", directives, shared, "-I.", f"ecs_sprites/{name}", "-o", code]


def include_flags(inputs: dict[str, bytes]) -> list[str]:
    """Where the compiler finds a module's C headers, from that same folder."""
    return sorted({f"-Iecs_sprites/{name.rpartition('/')[0]}" for name in inputs})


def is_vectorised(name: str, inputs: dict[str, bytes]) -> bool:
    """Whether a module asks for a build with AVX2, and so for the compiler's longer efforts."""
    return b"\n# build: avx2" in inputs.get(name, b"")


def mode() -> str:
    """The kind of build that is asked for."""
    return os.environ.get("ECS_SPRITES_BUILD") or "fast"


def stamp(texts: dict[str, bytes]) -> str:
    """The kind of build, so that a slow one is never run by mistake, and each source's checksum."""
    return f"{mode()}\n" + "".join(f"{name} {zlib.crc32(text):08x}\n" for name, text in texts.items())


def check_built(package: str) -> None:
    """Raise ImportError unless each kernel was compiled, and from the text that it has now."""
    if not os.path.isfile(f"{package}/kernels/sources.py"):
        return  # a frozen program has the binaries alone
    texts = read(package)
    binaries = (f"{package}/{name.partition('.')[0]}{SUFFIX}" for name in texts if not name.endswith(HEADERS))
    if was_built := os.path.isfile(f"{package}/{STAMP}"):
        with open(f"{package}/{STAMP}", encoding="utf-8") as file:
            if file.read() == stamp(texts) and all(map(os.path.isfile, binaries)):
                return
    raise ImportError(
        f"The kernels of ecs_sprites are {'out of date' if was_built else 'not built'} "
        f"(as a {mode()} build). In {os.path.dirname(package)}, run `pip install -e .`, "
        "or with Cython installed, `python tools/build_kernels.py`."
    )
